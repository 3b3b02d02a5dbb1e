//! The devices that can be compared with `check`.

use clap::ValueEnum;
use groupshared_backend::Backend;

use crate::{Feature, Features};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DeviceName {
    Avx512,
    Avx2,
    Portable,
    /// A software Vulkan driver. A miscompiled loop must not hang a real card.
    Gpu,
}

pub struct Device {
    pub name: DeviceName,
    pub(crate) backend: Box<dyn Backend>,
}

impl Device {
    /// Fails with the reason if this machine or build lacks the device.
    pub fn open(name: DeviceName) -> Result<Self, String> {
        let backend = if name == DeviceName::Gpu { gpu() } else { cpu(name) }?;
        Ok(Self { name, backend })
    }

    /// The lane IR that a `cpu` device makes of a case.
    #[cfg(feature = "cpu")]
    pub fn lane_ir(&self, case: &crate::Case) -> Result<String, String> {
        let module = case.compile()?;
        let reports = crate::run::run(&*self.backend, case, &module, case.wave_size)
            .and_then(|(kernel, _)| groupshared_cpu::inspect(&kernel))
            .map_err(|error| error.to_string())?;
        Ok(reports.into_iter().map(|report| report.lane_ir).collect())
    }

    /// What programs for this device may use.
    pub fn features(&self) -> Features {
        let device = self.backend.info().features;
        Features::ALL.filter(|feature| match feature {
            Feature::Precise => device.precise,
            Feature::Waves | Feature::Derivatives => device.waves,
            Feature::Tables => device.buffer_tables,
            Feature::Int16 => device.int16,
            Feature::Float16 => device.float16,
            Feature::Int64 => device.int64 && device.int64_atomics,
            Feature::Doubles => device.doubles && device.double_fma,
            _ => true,
        })
    }
}

#[cfg(feature = "cpu")]
fn cpu(name: DeviceName) -> Result<Box<dyn Backend>, String> {
    use groupshared_cpu::{CpuOptions, Isa};
    let isa = match name {
        DeviceName::Avx512 => Isa::Avx512,
        DeviceName::Avx2 => Isa::Avx2,
        _ => Isa::Portable,
    };
    let options =
        CpuOptions { isa: Some(isa), threads: None, guard_pages: cfg!(unix), verify: true };
    Ok(Box::new(groupshared_cpu::device(options).map_err(|error| error.to_string())?))
}

#[cfg(not(feature = "cpu"))]
fn cpu(_: DeviceName) -> Result<Box<dyn Backend>, String> {
    Err("built without the `cpu` feature".into())
}

#[cfg(feature = "gpu")]
fn gpu() -> Result<Box<dyn Backend>, String> {
    let options = groupshared_gpu::GpuOptions { allow_software: true, ..Default::default() };
    let gpu = groupshared_gpu::Gpu::new(&options).map_err(|error| error.to_string())?;
    match gpu.info() {
        info if info.is_software => Ok(Box::new(gpu)),
        info => Err(format!("{} is not a software driver", info.name)),
    }
}

#[cfg(not(feature = "gpu"))]
fn gpu() -> Result<Box<dyn Backend>, String> {
    Err("built without the `gpu` feature".into())
}
