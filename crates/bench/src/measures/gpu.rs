//! The `gpu` device: against CUDA and glslang, and on many small dispatches.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use groupshared::{Device, DeviceKind, Shader};

use super::{Options, introduce, require_complete};
use crate::contenders::cuda::Cuda;
use crate::contenders::ours::Ours;
use crate::contenders::vulkan::Vulkan;
use crate::contenders::{Contender, spirv};
use crate::materials::Access;
use crate::race::{Race, Timing};
use crate::table::figure;
use crate::workloads::{self, CORE, Scale};

pub fn kernels(options: &Options, with_cuda: bool) -> Result<()> {
    compare(options, &["core"], with_cuda, Scale::Gpu, Timing::GpuClock)
}

/// At this scale, each of these takes an H100 from 5 to 30 µs.
pub fn graph(options: &Options, with_cuda: bool) -> Result<()> {
    let short = ["matmul", "blur", "reduce", "scan", "histogram", "saxpy", "resample", "bitonic"];
    compare(options, &short, with_cuda, Scale::Check, Timing::Chain(1000))
}

fn compare(
    options: &Options,
    default: &[&str],
    with_cuda: bool,
    scale: Scale,
    timing: Timing,
) -> Result<()> {
    let sets = options.sets(default)?;
    let ours = Ours::open(DeviceKind::Gpu)?;
    let glslang = Vulkan::named(ours.device.info().name(), options.spirv.clone())?;
    let cuda = with_cuda.then(Cuda::build).transpose()?;
    let mut contenders: Vec<&dyn Contender> = vec![&ours, &glslang];
    contenders.extend(cuda.as_ref().map(|cuda| cuda as &dyn Contender));
    introduce(&contenders);

    // The largest sizes are past lavapipe's limits.
    let scale =
        if scale == Scale::Gpu && ours.device.info().is_software() { Scale::Cpu } else { scale };
    let race = Race { timing, ..options.race(scale) };
    let tables = sets.into_iter().map(|set| {
        let has_ports = CORE.iter().any(|core| core.name == set[0].name);
        let contenders = if has_ports { &contenders } else { &contenders[..2] };
        let table = race.run(&set, contenders);
        table.print(&(1..contenders.len()).map(|peer| (0, peer)).collect::<Vec<_>>());
        table
    });
    require_complete(&tables.collect::<Vec<_>>())
}

pub fn write_spirv(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut workloads = workloads::all().chain([&super::cpu::EMPTY]);
    workloads.try_for_each(|it| spirv::compile(it.name, it.source, folder).map(drop))?;
    Access::ALL.iter().try_for_each(|it| spirv::compile(it.name(), &it.glsl(), folder).map(drop))
}

const CHAIN_LENGTH: u32 = 10_000;

pub fn chain(options: &Options) -> Result<()> {
    let device = Device::new(DeviceKind::Gpu)?;
    let race = options.race(Scale::Gpu);
    let times = (0..race.runs).map(|_| time_chain(&device)).collect::<Result<_>>()?;
    let microseconds = (race.summary(times) / CHAIN_LENGTH).as_secs_f64() * 1e6;
    println!("- gpu: {}\n", device.info());
    println!("{CHAIN_LENGTH} dependent dispatches: {} µs each\n", figure(Some(microseconds)));
    Ok(())
}

/// Each dispatch has a constant of its own, and reads what another group wrote in the one before.
fn time_chain(device: &Device) -> Result<Duration> {
    const SOURCE: &str = "
        RWStructuredBuffer<uint> Values;
        uint Turn;
        [numthreads(64, 1, 1)]
        void main(uint i : SV_DispatchThreadID)
        {
            uint from = (Turn & 1) * 256;
            Values[256 - from + i] = Values[from + (i + 64) % 256] * 3 + Turn;
        }";
    let mut expected: Vec<u32> = (0..256).collect();
    let values = device.buffer(&expected.repeat(2))?;
    let kernel = device.kernel(&Shader::from_source("chain.hlsl", SOURCE), "main")?;
    let mut pass = kernel.bind("Values", &values);
    let mut run = |turns: Range<u32>| {
        for turn in turns {
            pass.try_set("Turn", turn)?;
            pass.dispatch([4, 1, 1])?;
        }
        device.wait()
    };
    // The first dispatch creates the pipeline.
    run(0..2)?;
    let start = Instant::now();
    run(2..2 + CHAIN_LENGTH)?;
    let time = start.elapsed();

    for turn in 0..2 + CHAIN_LENGTH {
        expected.rotate_left(64);
        expected.iter_mut().for_each(|value| *value = value.wrapping_mul(3).wrapping_add(turn));
    }
    ensure!(values.read()?[..256] == expected, "the chain of dispatches gave wrong values");
    Ok(time)
}
