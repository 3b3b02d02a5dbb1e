//! A job on a device.

mod frame;
mod inspect;
mod memory;
mod mistakes;
mod picture;
mod profile;
mod programs;
mod resources;
mod trace;
mod tuning;
mod variables;
mod wiring;

use std::ops::Range;
use std::sync::Arc;

use groupshared::{Buffer, Device, Kernel, Null, Number, Texture};
use groupshared_files::data::{Contents, Element};

pub use frame::{Camera, Frame};
pub use inspect::{Inspector, Launch, PassFilter, PassName, Turn};
use memory::{Memory, Object};
pub(crate) use mistakes::knows_constant;
pub use profile::{PassProfile, Profiler, Stretch};
pub use programs::{EntryPoint, Programs};
use resources::Scope;
pub use trace::{PassTrace, Tracer};
pub use tuning::Tunable;
use wiring::{Bound, Wiring};

use crate::error::{Context, fail};
use crate::job::{Action, Dispatch, Formula, Grid, Job, Lookup, Name, Pass, Reference};
use crate::{Fault, Outputs, Result};

/// A job's resources and kernels on a device. They keep their contents from frame to frame.
pub struct Session {
    job: Arc<Job>,
    device: Device,
    /// One for each program.
    kernels: Vec<Kernel>,
    wiring: Wiring,
    /// One for each resource of the job; absent if it is null.
    memories: Vec<Option<Memory>>,
    /// One for each dispatch of the job, with the number of swaps that its bindings reflect.
    passes: Vec<(groupshared::Pass<'static>, Option<u64>)>,
    swaps: u64,
}

/// Where a run of passes has got to.
struct Cursor<'a> {
    frame: &'a Frame,
    indices: Vec<(&'a str, u32)>,
    next_dispatch: usize,
    progress: &'a dyn Fn(f64),
    inspector: Option<&'a mut dyn Inspector>,
}

impl Job {
    /// Compiles the job, runs all its frames and saves its [outputs](Self::saves), which appear
    /// together or not at all.
    ///
    /// What its shaders print and what the checker finds is left with the device.
    pub fn run(&self, device: &Device) -> Result<Session> {
        if !self.has_passes() {
            fail!(NothingRuns);
        }
        let mut sources = Vec::new();
        let programs = Programs::compile(self, &mut sources)?;
        let mut outputs = Outputs::new(self, sources.into_iter().collect())?;
        self.timeout.into_iter().for_each(|timeout| device.set_timeout(timeout));
        let mut session = Session::new(self.clone(), &programs, device)?;
        session.check_results()?;
        for number in 0..self.frames.unwrap_or(1) {
            session.run_frame(&Frame::numbered(number), &|_| {})?;
            outputs.add_frame(&session, number)?;
        }
        device.wait()?;
        outputs.commit(&session)?;
        Ok(session)
    }
}

impl Session {
    /// Makes the resources and runs the job's setup.
    ///
    /// # Panics
    ///
    /// If `programs` were compiled for a job with other shaders, entry points or macros.
    pub fn new(job: impl Into<Arc<Job>>, programs: &Programs, device: &Device) -> Result<Self> {
        let mut session = Self::before_setup(job, programs, device)?;
        session.run_setup(None)?;
        Ok(session)
    }

    /// [`Self::new`], except that the caller is to [run the setup](Self::run_setup).
    pub fn before_setup(
        job: impl Into<Arc<Job>>,
        programs: &Programs,
        device: &Device,
    ) -> Result<Self> {
        let job = job.into();
        let mut wiring = Wiring::new(&job, programs)?;
        mistakes::refuse_unused(&job, programs, &mut wiring)?;
        mistakes::refuse_unbound(&job, programs, &wiring)?;
        let kernels: Vec<_> = programs.iter().map(|p| device.load(p)).collect::<Result<_, _>>()?;
        let memories = resources::create_all(&job, &wiring, device)?;
        let passes =
            wiring.dispatches.iter().map(|wires| (kernels[wires.program].pass(), None)).collect();
        let mut session =
            Self { job, device: device.clone(), kernels, wiring, memories, passes, swaps: 0 };
        let frame = Frame::numbered(0);
        // Mistakes show before any work is done, and the first dispatch is timed without this.
        for index in 0..session.passes.len() {
            session.prepare(index, &frame, None)?;
        }
        Ok(session)
    }

    /// Queues the passes of the job's setup.
    pub fn run_setup(&mut self, inspector: Option<&mut dyn Inspector>) -> Result<()> {
        let (job, frame, inspector) =
            (self.job.clone(), &Frame::numbered(0), inspector.map(|it| it as _));
        let mut cursor =
            Cursor { frame, indices: Vec::new(), next_dispatch: 0, progress: &|_| {}, inspector };
        self.run_passes(&job.setup, &mut cursor, 0.0..0.0)
    }

    /// Queues the passes. `progress` hears what fraction of them is done.
    pub fn run_frame(&mut self, frame: &Frame, progress: &dyn Fn(f64)) -> Result<()> {
        self.inspect_frame(frame, progress, None)
    }

    /// The same, with an inspector to see each pass.
    pub fn inspect_frame(
        &mut self,
        frame: &Frame,
        progress: &dyn Fn(f64),
        inspector: Option<&mut dyn Inspector>,
    ) -> Result<()> {
        let (job, inspector) = (self.job.clone(), inspector.map(|it| it as _));
        let next_dispatch = dispatch_count(&job.setup);
        let mut cursor = Cursor { frame, indices: Vec::new(), next_dispatch, progress, inspector };
        self.run_passes(&job.passes, &mut cursor, 0.0..1.0)
    }

    /// What it runs.
    pub fn job(&self) -> &Arc<Job> {
        &self.job
    }

    pub(crate) fn position(&self, resource: &Name) -> Result<usize> {
        self.wiring.positions.find(resource)
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// One for each of its [programs](Programs::iter).
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The buffer that a name now stands for, as bytes and with its counter.
    pub fn buffer(&self, name: impl Into<Name>) -> Result<&Buffer> {
        let name = name.into();
        self.memory(&name)?.buffer().at(&name.place)
    }

    /// The texture that a name now stands for.
    pub fn texture(&self, name: impl Into<Name>) -> Result<&Texture> {
        let name = name.into();
        match &self.memory(&name)?.object {
            Object::Texture(texture) => Ok(texture),
            Object::Buffer(_) => Err(name.error(Fault::NotATexture)),
        }
    }

    pub(crate) fn memory(&self, name: &Name) -> Result<&Memory> {
        let memory = self.memories[self.wiring.positions.find(name)?].as_ref();
        memory.ok_or_else(|| name.error(Fault::Null { name: name.text.clone() }))
    }

    /// A resource's elements or texels. Of an append buffer, only what was appended.
    pub fn read(&self, name: impl Into<Name>) -> Result<Contents> {
        let name = name.into();
        self.memory(&name)?.read(&self.wiring.roles[self.wiring.positions.find(&name)?])
    }

    /// [`Self::read`], with a buffer seen as the scalars of its `type`.
    pub fn read_as_typed(&self, name: impl Into<Name>) -> Result<Contents> {
        let name = name.into();
        let contents = self.read(&name)?;
        match self.job.resources[self.wiring.positions.find(&name)?].plain {
            Some(kind) if contents.extent.is_buffer() => Ok(contents.into_scalars(kind)?),
            _ => Ok(contents),
        }
    }

    /// The resources that a shader writes.
    pub fn outputs(&self) -> impl Iterator<Item = &Name> {
        let resources = self.job.resources.iter().zip(&self.wiring.roles);
        resources.filter(|(_, role)| role.is_written).map(|(resource, _)| &resource.name)
    }

    /// Whether the order of a buffer's elements is up to the device.
    pub(crate) fn is_unordered(&self, name: &Name) -> bool {
        self.wiring.positions.find(name).is_ok_and(|index| self.wiring.roles[index].is_counted)
    }

    /// The value of each hidden counter that a shader steps.
    pub fn counters(&self) -> Result<Vec<(Name, u32)>> {
        let counted = self.outputs().filter(|name| self.is_unordered(name));
        counted.map(|name| Ok((name.clone(), self.memory(name)?.buffer()?.count()?))).collect()
    }

    /// The texture that `iResolution` measures.
    pub fn shown(&self) -> Option<&Name> {
        self.wiring.shown.map(|index| &self.job.resources[index].name)
    }

    /// Whether a shader declares this constant of [`Frame`], and the job does not set it.
    pub fn wants(&self, constant: &str) -> bool {
        self.wiring
            .dispatches
            .iter()
            .flat_map(|wires| &wires.frame_constants)
            .any(|c| c.0 == constant)
    }

    fn run_passes<'a>(
        &mut self,
        passes: &'a [Pass],
        cursor: &mut Cursor<'a>,
        share: Range<f64>,
    ) -> Result<()> {
        let part = |share: &Range<f64>, index: usize, count: usize| {
            let at = |i: usize| share.start + (share.end - share.start) * i as f64 / count as f64;
            at(index)..at(index + 1)
        };
        for (position, pass) in passes.iter().enumerate() {
            let (first, share) = (cursor.next_dispatch, part(&share, position, passes.len()));
            let count = match &pass.repeat {
                Some((count, _)) => count.count(&|name| self.scope(cursor).lookup(name))?,
                None => 1,
            };
            let depth = cursor.indices.len();
            for index in 0..count {
                cursor.next_dispatch = first;
                cursor.indices.extend(pass.repeat.iter().map(|(_, name)| (name.as_str(), index)));
                let share = part(&share, index as usize, count as usize);
                let holds = |when: &Formula| when.holds(&|name| self.scope(cursor).lookup(name));
                if pass.when.as_ref().map_or(Ok(true), holds)? {
                    self.run_pass(pass, cursor, share.clone()).at(&pass.place)?;
                }
                (cursor.progress)(share.end);
                cursor.indices.truncate(depth);
            }
            cursor.next_dispatch = first + dispatch_count(std::slice::from_ref(pass));
        }
        Ok(())
    }

    fn run_pass<'a>(
        &mut self,
        pass: &'a Pass,
        cursor: &mut Cursor<'a>,
        share: Range<f64>,
    ) -> Result<()> {
        if matches!(pass.action, Action::Dispatch(_)) {
            self.prepare(cursor.next_dispatch, cursor.frame, Some(&cursor.indices))?;
        }
        let is_whole = !matches!(pass.action, Action::Nested(_));
        let Some(inspector) = cursor.inspector.take_if(|_| is_whole) else {
            return self.run_action(&pass.action, cursor, share);
        };
        inspector.before(&Turn::new(self, pass, cursor))?;
        self.run_action(&pass.action, cursor, share)?;
        inspector.after(&Turn::new(self, pass, cursor))?;
        cursor.inspector = Some(inspector);
        Ok(())
    }

    fn run_action<'a>(
        &mut self,
        action: &'a Action,
        cursor: &mut Cursor<'a>,
        share: Range<f64>,
    ) -> Result<()> {
        let lookup = |name: &str| self.scope(cursor).lookup(name);
        match action {
            Action::Nested(passes) => self.run_passes(passes, cursor, share)?,
            Action::Dispatch(dispatch) => self.dispatch(dispatch, cursor)?,
            Action::Copy { from, to } => {
                self.part(from, &lookup)?.copy_to(&self.part(to, &lookup)?)?
            }
            Action::CopyCounter { from, to, offset } => {
                let target = self.bytes_at(to, *offset, 4)?;
                self.buffer(from)?.copy_count_to(&target)?;
            }
            Action::SetCounter { of, value } => {
                self.buffer(of)?.set_count(value.count(&lookup)?)?;
            }
            Action::Clear { resource, value } => {
                let (memory, numbers) = (self.part(resource, &lookup)?, value.evaluate(&lookup)?);
                let resource = &resource.name;
                let pattern = match self.job.resources[self.wiring.positions.find(resource)?].plain
                {
                    Some(kind) => Element::vector(kind, memory.element.size.div_ceil(kind.size()))
                        .encode(&numbers),
                    None => memory.element.encode(&numbers),
                };
                let pattern = pattern.at(&value.place)?;
                if pattern.len() != memory.element.size {
                    fail!(UnevenType { name: resource.text.clone() });
                }
                memory.fill(pattern)?;
            }
            Action::Swap(a, b) => {
                self.memories.swap(self.wiring.positions.find(a)?, self.wiring.positions.find(b)?);
                self.swaps += 1;
            }
        }
        Ok(())
    }

    fn part(&self, Reference { name, mip }: &Reference, lookup: Lookup<'_>) -> Result<Memory> {
        let memory = self.memory(name)?;
        match mip {
            Some(level) => memory.mip(&name.text, level.count(lookup)?).at(&level.place),
            None => Ok(memory.clone()),
        }
    }

    fn bytes_at(&self, name: &Name, offset: u64, length: u64) -> Result<Buffer> {
        let buffer = self.buffer(name)?;
        match offset.checked_add(length).filter(|&end| end <= buffer.len() as u64) {
            Some(end) => Ok(buffer.slice(offset as usize..end as usize)?),
            None => {
                fail!(PastTheEnd { name: name.text.clone(), offset, length, size: buffer.len() })
            }
        }
    }

    fn dispatch(&self, dispatch: &Dispatch, cursor: &Cursor<'_>) -> Result<()> {
        let pass = &self.passes[cursor.next_dispatch].0;
        match &dispatch.grid {
            Grid::Indirect { buffer, offset } => {
                pass.dispatch_indirect(&self.bytes_at(buffer, *offset, 12)?)?
            }
            direct => {
                pass.dispatch(self.groups(direct, cursor.next_dispatch, self.scope(cursor))?)?
            }
        }
        Ok(())
    }

    /// Those of the dispatch at a position. For an indirect one this waits for the device.
    fn groups(&self, grid: &Grid, position: usize, scope: Scope) -> Result<[u32; 3]> {
        let axes = |formula: &Formula| {
            let counts = formula.counts(&|name| scope.lookup(name))?;
            if !(1..=3).contains(&counts.len()) || counts.iter().any(|&n| n > u32::MAX.into()) {
                return Err(formula.place.error(Fault::GridCounts { counts }));
            }
            Ok([0, 1, 2].map(|axis| counts.get(axis).map_or(1, |&count| count as u32)))
        };
        match grid {
            Grid::Groups(counts) => axes(counts),
            Grid::Threads(counts) => {
                let (threads, size) =
                    (axes(counts)?, self.passes[position].0.kernel().program().group_size());
                Ok(std::array::from_fn(|axis| threads[axis].div_ceil(size[axis])))
            }
            Grid::Indirect { buffer, offset } => {
                let bytes = self.bytes_at(buffer, *offset, 12)?.read()?;
                let counts =
                    std::array::from_fn(|axis| u32::from_le_bytes(bytes.as_chunks().0[axis]));
                // Any more, and the device drops it.
                Ok(if counts.iter().all(|&count| count <= u16::MAX.into()) {
                    counts
                } else {
                    [0; 3]
                })
            }
        }
    }

    /// Brings a pass's bindings and constants up to date. Without `indices` it is not about to run,
    /// and its expressions wait.
    fn prepare(
        &mut self,
        index: usize,
        frame: &Frame,
        indices: Option<&[(&str, u32)]>,
    ) -> Result<()> {
        let (wires, (pass, swaps)) = (&self.wiring.dispatches[index], &mut self.passes[index]);
        let is_new = swaps.is_none();
        let is_swapped = swaps.replace(self.swaps) != Some(self.swaps);
        let (job, wiring) = (&*self.job, &self.wiring);
        let scope =
            Scope { job, memories: &self.memories, wiring, frame, indices: indices.unwrap_or(&[]) };
        for (Name { text, place }, bound) in &wires.bindings {
            let part;
            let memory = match bound {
                Bound::Resource(index, Some(mip)) => {
                    let level = indices.map_or(Ok(0), |_| mip.count(&|name| scope.lookup(name)))?;
                    let name = &job.resources[*index].name.text;
                    let memory = self.memories[*index].as_ref();
                    part = memory.map(|it| it.mip(name, level)).transpose().at(&mip.place)?;
                    &part
                }
                _ if !is_swapped => continue,
                Bound::Resource(index, None) => &self.memories[*index],
                Bound::Sampler(sampler) => {
                    pass.try_bind(text, *sampler).at(place)?;
                    continue;
                }
            };
            let outcome = match memory.as_ref().map(|memory| &memory.object) {
                Some(Object::Buffer(buffer)) => pass.try_bind(text, buffer),
                Some(Object::Texture(texture)) => pass.try_bind(text, texture),
                None => pass.try_bind(text, Null),
            };
            outcome.at(place)?;
        }
        // One constant may be part of another, so all are set again if any can change.
        let is_varying = wires.constants.iter().any(|constant| !constant.value.names().is_empty());
        let is_due = if is_varying { indices.is_some() } else { is_new };
        if is_due {
            for constant in &wires.constants {
                let numbers = constant.value.evaluate(&|name| scope.lookup(name))?;
                pass.try_set(&constant.name.text, &numbers[..]).at(&constant.name.place)?;
            }
        }
        for &(name, scalars) in wires.frame_constants.iter().filter(|_| job.has_frame_constants) {
            // Shadertoy's `iResolution` has a third component, the aspect of a pixel.
            let mut numbers = scope.lookup(name)?;
            numbers.resize(scalars, Number::Integer(1));
            pass.try_set(name, &numbers[..])?;
        }
        Ok(())
    }

    fn scope<'a>(&'a self, cursor: &'a Cursor<'_>) -> Scope<'a> {
        let (frame, indices) = (cursor.frame, &cursor.indices[..]);
        Scope { job: &self.job, memories: &self.memories, wiring: &self.wiring, frame, indices }
    }
}

fn dispatch_count(passes: &[Pass]) -> usize {
    let count = |pass: &Pass| match &pass.action {
        Action::Dispatch(_) => 1,
        Action::Nested(passes) => dispatch_count(passes),
        _ => 0,
    };
    passes.iter().map(count).sum()
}
