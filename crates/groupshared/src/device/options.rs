//! Choosing and opening a device.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use groupshared_backend::{Backend, CheckOptions};

use super::{Device, Inner};
use crate::error::ensure;
use crate::{DeviceInfo, DeviceKind, Error, Feature, Isa, Limit, Result};

/// Which device to open, and how. An option that does not concern the device is ignored.
///
/// ```
/// use groupshared::{DeviceKind, DeviceOptions, Feature};
///
/// let device = DeviceOptions::new(DeviceKind::Auto).require(Feature::Doubles).open()?;
/// assert!(device.info().supports(Feature::Doubles));
/// # Ok::<(), groupshared::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DeviceOptions {
    kind: DeviceKind,
    features: Vec<Feature>,
    limits: Vec<(Limit, u64)>,
    wave_size: Option<u32>,
    timeout: Option<Duration>,
    adapter: Option<String>,
    bound_loops: bool,
    isa: Option<Isa>,
    threads: Option<usize>,
    check: CheckOptions,
}

impl DeviceOptions {
    /// The defaults for a kind of device.
    pub fn new(kind: DeviceKind) -> Self {
        Self {
            kind,
            features: Vec::new(),
            limits: Vec::new(),
            wave_size: None,
            timeout: None,
            adapter: None,
            bound_loops: false,
            isa: None,
            threads: None,
            check: CheckOptions::default(),
        }
    }

    /// Asks for another kind of device, with the same options.
    pub fn kind(self, kind: DeviceKind) -> Self {
        Self { kind, ..self }
    }

    /// Accepts only a device with this feature.
    pub fn require(mut self, feature: Feature) -> Self {
        self.features.push(feature);
        self
    }

    /// Accepts only a device whose limit is at least this.
    pub fn require_limit(mut self, limit: Limit, at_least: u64) -> Self {
        self.limits.push((limit, at_least));
        self
    }

    /// The lanes in a wave: a power of two from 4 to 128. `cpu` and `check` run any and default to
    /// 32; a GPU is accepted only if it has this size.
    pub fn wave_size(mut self, lanes: impl Into<Option<u32>>) -> Self {
        self.wave_size = lanes.into();
        self
    }

    /// See [`Device::set_timeout`]. There is none by default.
    pub fn timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.timeout = timeout.into();
        self
    }

    /// On `gpu`, takes the adapter whose name contains this.
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.adapter = Some(name.into());
        self
    }

    /// On `gpu`, stops a dispatch once the loops of a thread have done about 2^30 operations, and
    /// fails the next wait or read. It is for shaders that are not trusted. Loops get slower.
    pub fn bound_loops(mut self, bound: bool) -> Self {
        self.bound_loops = bound;
        self
    }

    /// On `cpu`, the instructions to generate. The default is what the environment variable
    /// `GROUPSHARED_ISA` names, or else the best that the processor has.
    pub fn isa(mut self, isa: impl Into<Option<Isa>>) -> Self {
        self.isa = isa.into();
        self
    }

    /// On `cpu` and `check`, the threads that run groups. The default is one for each logical core.
    pub fn threads(mut self, threads: impl Into<Option<usize>>) -> Self {
        self.threads = threads.into();
        self
    }

    /// On `check`, also reports the operation that makes a NaN or an infinity which reaches a resource.
    pub fn find_non_finite(mut self, find: bool) -> Self {
        self.check.non_finite = find;
        self
    }

    /// On `check`, also reports elements of an output that a dispatch never writes.
    pub fn find_unwritten_outputs(mut self, find: bool) -> Self {
        self.check.unwritten_outputs = find;
        self
    }

    /// Opens the device. [`Error::Unavailable`] says why there is none.
    pub fn open(&self) -> Result<Device> {
        if let Some(lanes) = self.wave_size {
            ensure!(
                lanes.is_power_of_two() && (4..=128).contains(&lanes),
                "a wave size is a power of two from 4 to 128, not {lanes}"
            );
        }
        if let Some(threads) = self.threads {
            ensure!((1..=4096).contains(&threads), "a device has 1 to 4096 threads, not {threads}");
        }
        match self.kind {
            DeviceKind::Auto => self.open_gpu(false).or_else(|no_gpu| {
                self.open_cpu().map_err(|no_cpu| Error::Unavailable(format!("{no_gpu}; {no_cpu}")))
            }),
            DeviceKind::Gpu => self.open_gpu(true),
            DeviceKind::Cpu => self.open_cpu(),
            DeviceKind::Check => self.open_check(),
        }
    }

    fn open_check(&self) -> Result<Device> {
        let mut options = groupshared_check::Options::default();
        options.threads = self.threads.and_then(NonZeroUsize::new).unwrap_or(options.threads);
        self.adopt(DeviceKind::Check, groupshared_check::device_with(options))
    }

    #[cfg(feature = "gpu")]
    fn open_gpu(&self, allow_software: bool) -> Result<Device> {
        claim_drivers()?;
        let gpu = groupshared_gpu::Gpu::new(&self.for_gpu(allow_software));
        self.adopt(DeviceKind::Gpu, gpu.map_err(Error::from_backend)?)
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn for_gpu(&self, allow_software: bool) -> groupshared_gpu::GpuOptions {
        let (adapter, bound_loops) = (self.adapter.clone(), self.bound_loops);
        groupshared_gpu::GpuOptions { allow_software, adapter, bound_loops, ..Default::default() }
    }

    #[cfg(not(feature = "gpu"))]
    fn open_gpu(&self, _allow_software: bool) -> Result<Device> {
        Err(left_out(DeviceKind::Gpu))
    }

    #[cfg(feature = "cpu")]
    fn open_cpu(&self) -> Result<Device> {
        use groupshared_cpu as cpu;
        let isa = self.isa.map(|isa| match isa {
            Isa::Avx512 => cpu::Isa::Avx512,
            Isa::Avx2 => cpu::Isa::Avx2,
            Isa::Portable => cpu::Isa::Portable,
        });
        let threads = self.threads.and_then(NonZeroUsize::new);
        let device = cpu::device(cpu::CpuOptions { isa, threads, ..Default::default() });
        self.adopt(DeviceKind::Cpu, device.map_err(Error::from_backend)?)
    }

    #[cfg(not(feature = "cpu"))]
    fn open_cpu(&self) -> Result<Device> {
        Err(left_out(DeviceKind::Cpu))
    }

    pub(crate) fn adopt(&self, kind: DeviceKind, backend: impl Backend) -> Result<Device> {
        let info = DeviceInfo { kind, inner: backend.info().clone() };
        if let Some(lack) = self.unmet_by(&info) {
            return Err(Error::Unavailable(format!("{info} {lack}")));
        }
        backend.set_timeout(self.timeout);
        backend.set_check_options(self.check);
        let backend = Box::new(backend);
        let (wave_size, messages) = (self.wave_size, Default::default());
        Ok(Device(Arc::new(Inner { backend, info, wave_size, messages })))
    }

    fn unmet_by(&self, info: &DeviceInfo) -> Option<String> {
        let features = self.features.iter().filter(|&&feature| !info.supports(feature));
        let limits = self.limits.iter().filter(|&&(limit, least)| info.limit(limit) < least);
        let wave_size = self.wave_size.filter(|lanes| !info.wave_sizes().contains(lanes));
        (features.map(|feature| format!("lacks the feature {feature}")))
            .chain(limits.map(|&(limit, least)| {
                format!("has a {limit} limit of {}, not {least}", info.limit(limit))
            }))
            .chain(wave_size.map(|lanes| format!("has no waves of {lanes} lanes")))
            .next()
    }
}

/// Fails in a child of the process that loaded the GPU drivers, where they may wait for ever.
#[cfg(feature = "gpu")]
fn claim_drivers() -> Result<()> {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static LOADER: AtomicU32 = AtomicU32::new(0);
    let process = std::process::id();
    match LOADER.compare_exchange(0, process, Relaxed, Relaxed) {
        Err(loader) if loader != process => Err(Error::Unavailable(
            "GPU drivers do not survive a fork, and this process's parent had loaded them".into(),
        )),
        _ => Ok(()),
    }
}

#[cfg(not(all(feature = "cpu", feature = "gpu")))]
fn left_out(kind: DeviceKind) -> Error {
    Error::Unavailable(format!("this build lacks the cargo feature `{kind}`"))
}

pub(super) fn list() -> Vec<DeviceInfo> {
    let mut list = Vec::new();
    #[cfg(feature = "gpu")]
    for inner in claim_drivers().map(|()| groupshared_gpu::adapters()).unwrap_or_default() {
        list.push(DeviceInfo { kind: DeviceKind::Gpu, inner });
    }
    let cpus = Isa::ALL.iter().map(|&isa| DeviceOptions::new(DeviceKind::Cpu).isa(isa));
    let hosts = cpus.chain([DeviceOptions::new(DeviceKind::Check)]);
    list.extend(hosts.filter_map(|options| Some(options.open().ok()?.info().clone())));
    list
}
