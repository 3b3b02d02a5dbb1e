//! Programs that a device can run.

use std::fmt;
use std::sync::{Arc, Mutex};

use groupshared_backend::{self as backend, KernelOptions};
use groupshared_ir::{self as ir, Log, Module, ResourceKind};
use groupshared_passes::Usage;

use super::binding::Slot;
use super::names::Names;
use super::tables::Ranges;
use crate::reflect::Resource;
use crate::shader::on_one_thread;
use crate::{Bindable, Buffer, Constant, Device, Error, Limit, Pass, Program, Result, Shader};

/// An entry point compiled for one device. It holds no bindings: a [`Pass`] does.
#[derive(Clone)]
pub struct Kernel(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub device: Device,
    pub program: Program,
    pub code: backend::Kernel,
    pub names: Names,
    pub ranges: Ranges,
    /// What each used resource has before anything is bound. For debugging, the others follow.
    pub initial_slots: Vec<Slot>,
    pub used_count: usize,
    /// The names of the textures and typed buffers that atomics reach.
    pub atomic_texels: Vec<String>,
    /// For `printf` and `assert`: a position among the bindings, and the buffer that goes there.
    pub log: Option<(usize, Mutex<Buffer>)>,
}

impl Device {
    /// Compiles an entry point of `shader` for this device. `None` stands for the only one.
    pub fn kernel<'a>(
        &self,
        shader: &Shader,
        entry_point: impl Into<Option<&'a str>>,
    ) -> Result<Kernel> {
        let entry_point = entry_point.into();
        on_one_thread(|| self.load(&shader.compile(entry_point)?))
    }

    /// Finishes compiling `program` for this device. If it needs something that the device lacks,
    /// [`Error::Unsupported`] names that.
    pub fn load(&self, program: &Program) -> Result<Kernel> {
        let (name, module) = (program.name(), program.module());
        let (threads, bytes) = (module.threads_per_group(), module.groupshared_bytes());
        self.info().check_limit(
            Limit::ThreadsPerGroup,
            threads.into(),
            format_args!("`{name}`, with {threads} threads in a group,"),
        )?;
        self.info().check_limit(
            Limit::GroupsharedBytes,
            bytes.into(),
            format_args!("`{name}`, with {bytes} bytes of groupshared memory,"),
        )?;
        let options = KernelOptions { wave_size: self.wave_size() };
        let code = self.backend().create_kernel(module.clone(), &options);
        let used = program.resources().iter().filter(|resource| resource.used);
        let is_shown = |resource: &&Resource| resource.used || program.debuggable().is_some();
        let log = match module.resources.as_slice().iter().position(|r| r.name == Log::RESOURCE) {
            Some(position) => {
                Some((position, Mutex::new(self.zeroed_buffer(Log::BYTES as usize)?)))
            }
            None => None,
        };
        Ok(Kernel(Arc::new(Inner {
            device: self.clone(),
            program: program.clone(),
            code: code.map_err(Error::from_backend)?,
            names: Names::new(program),
            ranges: Ranges::of(program.resources()),
            initial_slots: program.resources().iter().filter(is_shown).map(Slot::initial).collect(),
            used_count: used.count(),
            atomic_texels: atomic_texels(module),
            log,
        })))
    }
}

fn atomic_texels(module: &Module) -> Vec<String> {
    let resources = module.resources.as_slice().iter().zip(Usage::of(module).resources);
    let is_texels = |resource: &ir::Resource| matches!(resource.kind, ResourceKind::Texels { .. });
    let atomic = resources.filter(|(resource, used)| is_texels(resource) && used.atomic.is_some());
    atomic.map(|(resource, _)| resource.name.clone()).collect()
}

impl Kernel {
    /// The device that runs it.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Its name, group size, resources and warnings.
    pub fn program(&self) -> &Program {
        &self.0.program
    }

    /// A pass with nothing bound and every constant at its declared default, or else zero.
    pub fn pass(&self) -> Pass<'static> {
        Pass::new(self.clone())
    }

    /// Starts a [pass](Self::pass) with [`Pass::bind`].
    pub fn bind<'a>(&self, name: &str, resource: impl Bindable<'a>) -> Pass<'a> {
        Pass::new(self.clone()).bind(name, resource)
    }

    /// Starts a [pass](Self::pass) with [`Pass::set`].
    pub fn set(&self, path: &str, value: impl Constant) -> Pass<'static> {
        self.pass().set(path, value)
    }

    pub(super) fn resources(&self) -> &[Resource] {
        self.0.program.resources()
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.program().name()).field(self.device()).finish()
    }
}
