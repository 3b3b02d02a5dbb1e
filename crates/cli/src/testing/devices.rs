//! The devices that tests run on.

use std::collections::HashMap;

use groupshared::{Device, DeviceKind, DeviceOptions, Isa};

use crate::args::TestDevice;
use crate::error::Result;
use crate::terminal;

/// One device, opened once for each wave size that a test asks for.
pub struct Bench {
    pub label: String,
    options: DeviceOptions,
    opened: HashMap<Option<u32>, Device>,
}

impl Bench {
    pub fn open_all(choices: &[TestDevice]) -> Result<Vec<Self>> {
        let mut benches: Vec<Self> = Vec::new();
        for choice in choices {
            let (kinds, isa): (&[_], _) = match choice {
                TestDevice::Auto => (&[DeviceKind::Auto], None),
                TestDevice::Gpu => (&[DeviceKind::Gpu], None),
                TestDevice::Cpu => (&[DeviceKind::Cpu], None),
                TestDevice::Check => (&[DeviceKind::Check], None),
                TestDevice::All => (&[DeviceKind::Check, DeviceKind::Cpu, DeviceKind::Gpu], None),
                TestDevice::Avx512 => (&[DeviceKind::Cpu], Some(Isa::Avx512)),
                TestDevice::Avx2 => (&[DeviceKind::Cpu], Some(Isa::Avx2)),
                TestDevice::Portable => (&[DeviceKind::Cpu], Some(Isa::Portable)),
            };
            for &kind in kinds {
                let device = match DeviceOptions::new(kind).isa(isa).open() {
                    Err(error) if *choice == TestDevice::All && kind == DeviceKind::Gpu => {
                        terminal::warn(format_args!("skipped `gpu`: {error}"));
                        continue;
                    }
                    opened => opened?,
                };
                let label = isa.map_or(device.kind().name(), Isa::name).to_owned();
                if benches.iter().all(|bench| bench.label != label) {
                    let options = DeviceOptions::new(device.kind()).isa(isa);
                    benches.push(Self { label, options, opened: [(None, device)].into() });
                }
            }
        }
        Ok(benches)
    }

    pub fn device(&mut self, wave_size: Option<u32>) -> groupshared::Result<Device> {
        if let Some(device) = self.opened.get(&wave_size) {
            return Ok(device.clone());
        }
        let device = self.options.clone().wave_size(wave_size).open()?;
        self.opened.insert(wave_size, device.clone());
        Ok(device)
    }

    /// Makes the next test start afresh, after one that may have left a device unusable.
    pub fn reset(&mut self) {
        self.opened.clear();
    }
}
