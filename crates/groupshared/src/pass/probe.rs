//! Running a pass on `check` only to look at it.

use std::any::Any;

use groupshared_backend::{self as backend, Binding, KernelOptions};
use groupshared_check::{self as check, CheckBackend, Probe};
use groupshared_ir::Module;

use super::Pass;
use super::binding::{buffer_binding, texture_binding};
use crate::debug::{Debugger, LineCost, Symbols, Trace};
use crate::error::ensure;
use crate::{Error, Finding, Result, Texture, ThreadId};

/// These need the device [`Check`](crate::DeviceKind::Check). Each runs a dispatch of so many groups,
/// or as much of it as it needs, and then leaves the resources and the device as they were.
impl Pass<'_> {
    /// The first `most_lines` lines that the thread with an `SV_DispatchThreadID` runs, with their
    /// assignments. The shader must be [debuggable](crate::Shader::debuggable).
    pub fn trace(&self, groups: [u32; 3], thread: [u32; 3], most_lines: usize) -> Result<Trace> {
        self.step(groups, thread, Some(Vec::new()), &mut |debugger| {
            Trace::of(debugger, most_lines)
        })?
    }

    /// Lends `work` a debugger at the start of the group that has a thread. It will stop at what that
    /// group does wrong by itself. The shader must be [debuggable](crate::Shader::debuggable).
    ///
    /// The device is busy meanwhile, so `work` must not call it.
    pub fn debug<T>(
        &self,
        groups: [u32; 3],
        thread: [u32; 3],
        work: impl FnOnce(&mut Debugger) -> T,
    ) -> Result<T> {
        let mut work = Some(work);
        self.step(groups, thread, None, &mut |debugger| {
            work.take().expect("it runs once")(debugger)
        })
    }

    /// The same for the first thread of a finding of this very dispatch, and to stop at that alone.
    pub fn debug_finding<T>(
        &self,
        groups: [u32; 3],
        finding: &Finding,
        work: impl FnOnce(&mut Debugger) -> T,
    ) -> Result<T> {
        ensure!(
            !finding.threads.is_empty(),
            "no one thread is to blame for {}",
            finding.kind.name()
        );
        let thread = finding.threads[0].in_dispatch(self.kernel.program().group_size());
        let (awaited, mut work) = (vec![backend::Finding::clone(&finding.original)], Some(work));
        self.step(groups, thread, Some(awaited), &mut |it| work.take().expect("it runs once")(it))
    }

    /// What the dispatch would add to [`Device::take_findings`](crate::Device::take_findings), except
    /// that a failed `assert` lacks its text.
    pub fn foresee_findings(&self, groups: [u32; 3]) -> Result<Vec<Finding>> {
        let found = self.probe(groups, None, |probe, plain, _| probe.findings(plain))?;
        Ok(found.unwrap_or_default().into_iter().map(Finding::new).collect())
    }

    /// What each line that runs would cost a GPU, the dearest first.
    pub fn line_costs(&self, groups: [u32; 3]) -> Result<Vec<LineCost>> {
        let costs = self.probe(groups, None, |probe, plain, _| probe.costs(plain))?;
        Ok(LineCost::of(costs.unwrap_or_default(), self.kernel.program().module()))
    }

    /// The `SV_DispatchThreadID` of the thread that would last write a texel of the first mip of a view.
    pub fn writer_of(
        &self,
        groups: [u32; 3],
        texture: &Texture,
        texel: [u32; 3],
    ) -> Result<Option<[u32; 3]>> {
        let size = texture.size();
        ensure!(texture.device() == self.kernel.device(), "the texture belongs to another device");
        ensure!(
            (0..3).all(|axis| texel[axis] < size[axis]),
            "texel {texel:?} is outside a size of {size:?}"
        );
        let writer = self.probe(groups, Some(Extra::Texture(texture)), |probe, plain, extra| {
            probe.writer(plain, extra, texel)
        })?;
        Ok(writer.flatten().map(|id| id.in_dispatch(self.kernel.program().group_size())))
    }

    fn step<T>(
        &self,
        groups: [u32; 3],
        thread: [u32; 3],
        awaited: Option<Vec<backend::Finding>>,
        work: &mut dyn FnMut(&mut Debugger) -> T,
    ) -> Result<T> {
        let program = self.kernel.program();
        let Some((module, language)) = program.debuggable() else {
            return Err(Error::Invalid(format!(
                "`{}` is not from a `debuggable` shader",
                program.name()
            )));
        };
        program.require_thread(groups, thread)?;
        let id = ThreadId::of(thread, module.group_size);
        let options = KernelOptions { wave_size: self.kernel.device().wave_size() };
        let stepped =
            check::Program::for_stepping(module.clone(), &options).map_err(Error::from_backend)?;
        let symbols = &Symbols::of(module);
        let outcome = self.probe(groups, Some(Extra::Module(module)), |probe, plain, extra| {
            probe.step_through([plain, (&stepped, extra)], id.group, awaited, |stepper| {
                work(&mut Debugger::new(symbols, stepper, language, id, probe.timeout()))
            })
        });
        Ok(outcome?.expect("a dispatch that has the thread is not empty"))
    }

    /// `work` also gets the kernel, and the position of the extra bindings. It is not called for an
    /// empty dispatch.
    fn probe<T>(
        &self,
        groups: [u32; 3],
        extra: Option<Extra>,
        work: impl FnOnce(&Probe, check::Bound, usize) -> backend::Result<T>,
    ) -> Result<Option<T>> {
        let (kernel, device) = (&self.kernel.0, self.kernel.device());
        let (Some(backend), Some(plain)) = (
            (device.backend() as &dyn Any).downcast_ref::<CheckBackend>(),
            kernel.code.downcast_ref::<check::Program>(),
        ) else {
            return Err(Error::Unsupported(format!(
                "this needs the device `check`, not `{}`",
                device.kind().name()
            )));
        };
        self.validate_for(groups)?;
        if groups.contains(&0) {
            return Ok(None);
        }
        let log = kernel.log.as_ref().map(|(_, log)| backend::lock_unless_interrupted(log));
        let log = log.transpose().map_err(Error::from_backend)?;
        let outcome = self.with_bindings(|slots| {
            let log = log.as_ref().map_or(Binding::Null, |log| buffer_binding(&log.view));
            let mut bindings = self.bindings_of(kernel.program.module(), slots, log);
            let first_extra = bindings.len();
            match extra {
                Some(Extra::Module(module)) => {
                    bindings.extend(self.bindings_of(module, slots, log))
                }
                Some(Extra::Texture(texture)) => bindings.push(texture_binding(texture)),
                None => {}
            }
            backend.with_dispatch(&bindings, groups, |dispatch| {
                work(&backend.executor().probe(dispatch), (plain, 0), first_extra)
            })
        });
        outcome.map(Some).map_err(Error::from_backend)
    }

    /// The modules of a program name their resources alike, and declare them in one order.
    fn bindings_of<'b>(
        &self,
        module: &Module,
        slots: &[Binding<'b>],
        log: Binding<'b>,
    ) -> Vec<Binding<'b>> {
        let (directory, mut is_taken) =
            (self.kernel.program().directory(), vec![false; slots.len()]);
        let binding = |resource: &groupshared_ir::Resource| {
            let mut namesakes =
                directory.named(&resource.name).iter().filter(|&&at| at < slots.len());
            // Those of a heap all have one binding, and the modules may differ in how many they have.
            let is_heap = resource.table == Some(groupshared_ir::Table::Heap);
            let position =
                namesakes.find(|&&at| !std::mem::replace(&mut is_taken[at], true) || is_heap);
            match position {
                Some(&position) => slots[position],
                None if resource.name == groupshared_ir::Log::RESOURCE => log,
                None => Binding::Null,
            }
        };
        module.resources.as_slice().iter().map(binding).collect()
    }
}

/// What is bound besides the kernel's own resources.
enum Extra<'a> {
    Module(&'a Module),
    Texture(&'a Texture),
}
