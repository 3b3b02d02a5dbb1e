//! Kernels from FXC's bytecode, against the same from source.

use std::path::Path;

use anyhow::Result;
use groupshared::DeviceKind;

use super::{Options, introduce, require_complete};
use crate::contenders::Contender;
use crate::contenders::bytecode::FromBytecode;
use crate::contenders::ours::Ours;
use crate::race::{Race, Timing};
use crate::workloads::Scale;

pub fn kernels(options: &Options, folder: &Path, devices: &[DeviceKind]) -> Result<()> {
    let (workloads, mut tables) = (options.sets(&["core", "extra"])?.concat(), Vec::new());
    for &kind in devices {
        let ours = Ours::open(kind)?;
        let contenders: [&dyn Contender; 2] = [&ours, &FromBytecode { ours: &ours, folder }];
        introduce(&contenders);
        let by_gpu_clock = kind == DeviceKind::Gpu;
        let scale = match kind {
            DeviceKind::Check => Scale::Small,
            _ if by_gpu_clock && !ours.device.info().is_software() => Scale::Gpu,
            _ => Scale::Cpu,
        };
        let timing = if by_gpu_clock { Timing::GpuClock } else { Timing::HostClock };
        let table = Race { timing, ..options.race(scale) }.run(&workloads, &contenders);
        table.print(&[(1, 0)]);
        tables.push(table);
    }
    require_complete(&tables)
}
