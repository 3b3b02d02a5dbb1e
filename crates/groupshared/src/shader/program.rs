//! A compiled entry point that belongs to no device.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use groupshared_ir::{self as ir, Log, ValidModule};

use super::describe;
use super::directory::Directory;
use crate::reflect::Resource;
use crate::{Diagnostic, Error, Result};

/// One entry point of a [`Shader`](crate::Shader), compiled as far as no device is needed: to
/// inspect, to export, or to [load](crate::Device::load) on any number of devices.
#[derive(Clone)]
pub struct Program(Arc<Inner>);

struct Inner {
    module: ValidModule,
    /// Those of the module first, in its order and without its log.
    resources: Vec<Resource>,
    directory: OnceLock<Directory>,
    warnings: Vec<Diagnostic>,
    debuggable: Option<Box<Debuggable>>,
}

/// The module for debugging, and the options with which to read expressions about it.
pub(crate) type Debuggable = (ValidModule, groupshared_hlsl::Options);

impl Program {
    pub(super) fn new(
        module: ValidModule,
        warnings: Vec<ir::Diagnostic>,
        debuggable: Option<Debuggable>,
    ) -> Self {
        let used = module.resources.as_slice().iter().filter(|used| used.name != Log::RESOURCE);
        let used = used.map(|used| describe::resource(used, true));
        let unused = module.unused_resources.iter().map(|unused| describe::resource(unused, false));
        Self(Arc::new(Inner {
            resources: used.chain(unused).collect(),
            directory: OnceLock::new(),
            warnings: warnings.into_iter().map(|w| Diagnostic::new(w, &module.sources)).collect(),
            debuggable: debuggable.map(Box::new),
            module,
        }))
    }

    pub(crate) fn module(&self) -> &ValidModule {
        &self.0.module
    }

    pub(crate) fn debuggable(&self) -> Option<&Debuggable> {
        self.0.debuggable.as_deref()
    }

    /// The entry point's name.
    pub fn name(&self) -> &str {
        &self.0.module.name
    }

    /// The threads in a group along each axis, from `[numthreads]`.
    pub fn group_size(&self) -> [u32; 3] {
        self.0.module.group_size
    }

    /// The wave sizes that `[WaveSize]` allows, if it is there.
    pub fn wave_sizes(&self) -> Option<RangeInclusive<u32>> {
        self.0.module.wave_size.map(|(least, greatest)| least..=greatest)
    }

    /// The bytes of `groupshared` memory that the entry point reaches.
    pub fn groupshared_bytes(&self) -> u64 {
        self.0.module.groupshared_bytes()
    }

    /// Every resource that the file declares, those that the entry point uses first.
    pub fn resources(&self) -> &[Resource] {
        &self.0.resources
    }

    /// The includes that were read from disk. A kernel's macros may bring in some that
    /// [`Shader::files`](crate::Shader::files) does not know of.
    pub fn includes(&self) -> impl Iterator<Item = PathBuf> {
        self.0.module.sources.files_on_disk().map(PathBuf::from)
    }

    /// The resource with a name, or else at a register such as `"t1, space2"`. Of several, a used one.
    pub fn resource(&self, name: &str) -> Option<&Resource> {
        let directory = self.directory();
        let position = directory.named(name).first().or_else(|| directory.at(name).first())?;
        Some(&self.0.resources[*position])
    }

    /// The unbounded array or heap, and the index in it, that a name such as `"maps[3000]"` or a
    /// register in its range stands for. Of the resources of a heap, this is the first.
    pub fn element(&self, name: &str) -> Option<(&Resource, u32)> {
        let (position, index) = self.directory().element(&self.0.resources, name)?;
        Some((&self.0.resources[position], index))
    }

    pub(crate) fn directory(&self) -> &Directory {
        self.0.directory.get_or_init(|| Directory::new(&self.0.resources))
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Translates to SPIR-V for Vulkan. This needs the cargo feature `gpu`, but no GPU.
    pub fn to_spirv(&self) -> Result<Vec<u32>> {
        export::to_spirv(self.module()).map_err(Error::from_backend)
    }

    /// Translates to the Metal Shading Language. This needs the cargo feature `gpu`, but no GPU.
    pub fn to_msl(&self) -> Result<String> {
        export::to_msl(self.module()).map_err(Error::from_backend)
    }

    /// Translates to WGSL. This needs the cargo feature `gpu`, but no GPU.
    pub fn to_wgsl(&self) -> Result<String> {
        export::to_wgsl(self.module()).map_err(Error::from_backend)
    }
}

#[cfg(feature = "gpu")]
use groupshared_gpu as export;

#[cfg(not(feature = "gpu"))]
mod export {
    use groupshared_backend::{Error, Result};
    pub use {left_out as to_msl, left_out as to_spirv, left_out as to_wgsl};

    pub fn left_out<T>(_: &super::ValidModule) -> Result<T> {
        Err(Error::Unsupported("exporting needs the cargo feature `gpu`".to_owned()))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.name()).finish()
    }
}
