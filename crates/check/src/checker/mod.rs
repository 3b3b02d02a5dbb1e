//! Watches the groups that one core runs of a dispatch, and collects what is wrong with them.

mod accesses;
mod advice;
mod asserts;
mod clock;
mod descriptors;
mod explain;
mod history;
mod knowledge;
mod non_finite;
mod numbering;
mod order;
mod poison;
mod reads;
mod reports;
mod scene;
mod screens;
mod trail;
mod verdict;

use groupshared_backend::{CheckOptions, Finding, FindingKind, Result};
use groupshared_ir::{
    Barrier, Block, Function, Handle, Resource, ResourceKind, Space, Statement, StructuredAccess,
    Variable,
};
use rustc_hash::FxHashMap;

use self::advice::MissingBarrier;
use self::asserts::Asserts;
use self::clock::MemoryKind;
pub use self::history::Action;
use self::history::{History, Race, Site};
pub use self::non_finite::{Causes, Operation};
use self::numbering::Numbering;
use self::order::Order;
pub use self::order::Signal;
pub use self::poison::Poison;
pub use self::reads::{Contested, ReadTrace, Reads};
pub use self::reports::Awaited;
use self::reports::Reports;
pub use self::scene::{Scene, component, subscripted};
use self::screens::{Claimant, Screen};
pub use self::screens::{Claims, Manner};
pub use self::trail::Spot;
pub use self::verdict::Verdict;
use crate::Program;
use crate::aliases::Alias;
use crate::findings::{Example, Key};
use crate::machine::Observer;
use crate::plan::{Doubt, Plan};
use crate::stage::Stage;

/// What one run is for.
#[derive(Clone)]
pub enum Task {
    /// Finding mistakes, leaving out any reads that are known to be unused.
    Judge(CheckOptions, Option<Reads>),
    TraceReads(ReadTrace),
    TraceNonFinite(Causes),
    /// Only the results, and what an observer makes of each statement.
    Execute(Option<Observer>),
}

/// Memory that threads share. A variable's cells are its scalars, a texture's its texels, and a
/// buffer's are of its [grain](crate::program::Footprint::grain).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Variable(Handle<Variable>),
    Resource(Handle<Resource>),
}

impl Subject {
    fn memory_kind(self) -> MemoryKind {
        match self {
            Self::Variable(_) => MemoryKind::Group,
            Self::Resource(_) => MemoryKind::Device,
        }
    }
}

/// What makes an access undefined. Each comes with a number as its detail.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// With the scalar's position.
    Unwritten(Handle<Variable>),
    /// With the index. The axis after the last dimension is the component.
    BadIndex { variable: Handle<Variable>, axis: usize },
    /// With the index.
    BadElement(Handle<groupshared_ir::ResourceArray>),
    /// With the byte offset into an element of a structured buffer.
    BadOffset(Handle<Resource>),
    /// With the lane.
    InactiveLane,
    /// With a lane of the quad that does not take the derivative.
    PartialQuad,
}

/// Where an access outside a resource went.
#[derive(Clone, Copy)]
pub enum Stray {
    Byte(u64),
    Element(u64),
    Texel { coordinate: [u32; 3], mip: u32, size: [u32; 3] },
}

/// How a lane came to be left out.
#[derive(Clone, Copy)]
pub enum Departure {
    Branch,
    LoopExit,
    SwitchExit,
    Continue,
    Return,
}

/// What looks for races on one subject. In a run that judges, what can change has one of the two,
/// or else [`Claims`] for a screen.
#[derive(Default)]
struct Guard {
    is_watched: bool,
    history: Option<History>,
    screen: Option<Screen>,
    /// Its cells and its history are then those of the whole memory.
    alias: Option<Alias>,
}

impl Guard {
    /// `cells` are those of a subject that can change.
    fn new(
        stage: &Stage,
        plan: &Plan,
        task: &Task,
        subject: Subject,
        cells: Option<usize>,
    ) -> Result<Self> {
        let (alias, is_coherent) = match subject {
            Subject::Variable(_) => (None, true),
            Subject::Resource(it) => (plan.aliases.get(&it).copied(), stage.declared(it).coherent),
        };
        let Some(cells) = alias.map(|it| it.cells).or(cells) else { return Ok(Self::default()) };
        let (is_variable, is_judging) =
            (matches!(subject, Subject::Variable(_)), matches!(task, Task::Judge(..)));
        let is_watched =
            plan.watches(stage, subject) && (is_judging || matches!(task, Task::TraceReads(_)));
        let has_history = is_judging
            && is_watched
            && alias.is_none_or(|it| subject == Subject::Resource(it.owner));
        let is_coherent = alias.map_or(is_coherent, |it| it.is_coherent);
        let history = || History::new(subject, is_coherent, cells, is_variable || !plan.is_serial);
        Ok(Self {
            is_watched,
            history: has_history.then(history).transpose()?,
            screen: (is_judging && !is_watched && is_variable).then(|| Screen::new(cells)),
            alias,
        })
    }
}

pub struct Checker<'a> {
    stage: &'a Stage<'a>,
    scene: Scene<'a>,
    plan: &'a Plan,
    task: Task,
    is_serial: bool,
    /// The plan of the run will not do.
    doubt: Option<Doubt>,
    order: Order,
    /// Only a history needs more of the order than its clock.
    keeps_order: bool,
    has_heeded: bool,
    variables: Vec<Guard>,
    /// Those of the variables that have a screen.
    screened: Vec<usize>,
    resources: Vec<Guard>,
    claims: &'a Claims,
    claimant: Claimant,
    sites: Numbering<(Spot, Action)>,
    /// The number of the running statement, once it has needed one.
    site: Option<Site>,
    sources: Numbering<(Spot, Origin)>,
    races: Vec<Race>,
    contested: Contested,
    missing_barriers: FxHashMap<Key, MissingBarrier<'a>>,
    /// For each lane, the group in which it last went outside a resource.
    last_strayed: Vec<Option<u32>>,
    threads_that_strayed: u64,
    asserts: Asserts,
    reports: Reports,
}

impl<'a> Checker<'a> {
    pub fn new(
        stage: &'a Stage<'a>,
        plan: &'a Plan,
        claims: &'a Claims,
        task: Task,
    ) -> Result<Self> {
        let (program, module) = (stage.program, &*stage.program.module);
        let threads = module.threads_per_group() as usize;
        let is_judging = matches!(task, Task::Judge(..));
        let variables = module.variables.iter().map(|(handle, variable)| {
            let cells = variable.element_count() as usize * usize::from(variable.ty.components);
            let is_shared = variable.space == Space::GroupShared;
            Guard::new(stage, plan, &task, Subject::Variable(handle), is_shared.then_some(cells))
        });
        let variables: Vec<_> = variables.collect::<Result<_>>()?;
        let resources = module.resources.handles();
        let resources = resources
            .map(|it| Guard::new(stage, plan, &task, Subject::Resource(it), stage.view(it).cells));
        let resources = resources.collect::<Result<_>>()?;
        Ok(Self {
            stage,
            scene: Scene {
                staged: Some((stage, &plan.aliases)),
                ..Scene::new(program, stage.groups)
            },
            plan,
            task,
            is_serial: plan.is_serial,
            doubt: None,
            order: Order::new(threads, program.wave_size),
            keeps_order: is_judging && plan.watches_any(),
            has_heeded: false,
            screened: (0..variables.len()).filter(|&it| variables[it].screen.is_some()).collect(),
            variables,
            resources,
            claims,
            claimant: Claimant::default(),
            sites: Numbering::default(),
            site: None,
            sources: Numbering::default(),
            races: Vec::new(),
            contested: Contested::default(),
            missing_barriers: FxHashMap::default(),
            last_strayed: vec![None; threads],
            threads_that_strayed: 0,
            asserts: Asserts::default(),
            reports: Reports::default(),
        })
    }

    /// Comes before this core's first access to a descriptor.
    pub fn admit(&mut self, resource: Handle<Resource>) -> Result<()> {
        let Self { stage, plan, task, resources, claims, .. } = self;
        for next in (resources.len()..=resource.index()).map(Handle::new) {
            resources.push(Guard::new(
                stage,
                plan,
                task,
                Subject::Resource(next),
                stage.view(next).cells,
            )?);
        }
        claims.admit(stage, plan, task, resource)
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    pub fn into_task(self) -> Task {
        self.task
    }

    pub fn task_mut(&mut self) -> &mut Task {
        &mut self.task
    }

    pub fn scene(&self) -> &Scene<'a> {
        &self.scene
    }

    /// Those that a debugger waits for, and those of them that have come about.
    pub fn awaited(&mut self) -> &mut Awaited {
        &mut self.reports.awaited
    }

    fn is_judging(&self) -> bool {
        matches!(self.task, Task::Judge(..))
    }

    #[inline]
    pub fn doubt(&self) -> Option<Doubt> {
        self.doubt
    }

    /// What happens now would be otherwise if the groups ran in another order.
    pub fn depend_on_order(&mut self) {
        if !self.is_serial && !matches!(self.doubt, Some(Doubt::Groups(_))) {
            self.doubt = Some(Doubt::Order);
        }
    }

    /// Which findings are left out depends on which came first.
    fn mind_the_limit(&mut self) {
        if self.reports.findings.is_cut {
            self.depend_on_order();
        }
    }

    pub fn start_group(&mut self, number: u64, group: [u32; 3]) {
        (self.scene.group, self.reports.findings.group) = (group, number);
        (self.order.group, self.claimant) = (number as u32, Claimant::of_group(number as u32));
        self.sync_screens();
        if self.keeps_order {
            self.order.start_group();
            if !self.is_serial {
                self.order.forget_other_groups();
            }
        }
        match &mut self.task {
            Task::TraceReads(trace) => trace.start_group(number),
            Task::Judge(_, Some(reads)) => reads.start_group(number),
            _ => {}
        }
    }

    fn sync_screens(&mut self) {
        for &index in &self.screened {
            self.variables[index].screen.iter_mut().for_each(Screen::sync);
        }
    }

    /// The running statement calls a function, whose body is entered next.
    pub fn call(&mut self, statement: &Statement, callee: Handle<Function>) {
        if !self.scene.is_implicit_call(statement) {
            self.scene.trail.call(callee);
        }
    }

    pub fn enter(&mut self, block: &'a Block) {
        self.scene.trail.enter(block, self.order.now);
    }

    pub fn leave(&mut self) {
        self.scene.trail.leave();
    }

    /// `is_whole` says that every thread of the group runs it.
    #[inline]
    pub fn start_statement(&mut self, statement: &Statement, is_whole: bool) {
        self.site = None;
        self.order.now += 1;
        self.scene.trail.start(statement, is_whole, self.order.now);
    }

    pub fn here(&self) -> Spot {
        self.scene.trail.here
    }

    /// `SV_GroupID`
    pub fn group(&self) -> [u32; 3] {
        self.scene.group
    }

    pub fn barrier(&mut self, barrier: Barrier, lanes: &[usize]) {
        if self.keeps_order {
            self.order.barrier(barrier, self.here().span, lanes);
        }
        if barrier.sync && barrier.group_memory {
            self.sync_screens();
        }
        if barrier.sync && barrier.device_memory {
            self.claimant.sync();
        }
    }

    /// Only `lanes` reach a barrier with sync. `absent` is the first of the others.
    pub fn divergent_barrier(&mut self, lanes: &[usize], absent: usize, left: (Spot, Departure)) {
        self.report(FindingKind::DivergentBarrier, [self.here(), left.0], |scene| {
            scene.divergent_barrier(lanes, absent, left.0, left.1)
        });
    }

    pub fn wave_operation(&mut self, lanes: &[usize]) {
        if self.keeps_order {
            self.order.wave_operation(lanes);
        }
    }

    /// For a value that is undefined.
    pub fn poison(&mut self, origin: Origin, detail: u32) -> Poison {
        match self.is_judging() {
            true => Poison { source: self.sources.number((self.here(), origin)).get(), detail },
            false => Poison::NONE,
        }
    }

    /// The poison of what is computed from two values.
    #[inline]
    pub fn merge(&mut self, a: Poison, b: Poison) -> Poison {
        match &mut self.task {
            _ if !b.is_some() => a,
            _ if !a.is_some() => b,
            Task::Judge(..) | Task::Execute(_) => a,
            Task::TraceReads(trace) => trace.merge(a, b),
            Task::TraceNonFinite(causes) => causes.worse(a, b),
        }
    }

    /// A poisoned value decides a branch or an address, or reaches a resource.
    pub fn poison_used(&mut self, poison: Poison, lane: usize) {
        if let Task::TraceReads(trace) = &mut self.task {
            trace.mark_used(poison);
        } else if self.is_judging() {
            let ((at, origin), here) = (self.sources.item(poison.source), self.here());
            self.report(origin.kind(), [at, here], |scene| {
                scene.undefined(origin, poison.detail, at, Some(here), lane)
            });
        }
    }

    /// A poisoned value is stored in groupshared memory.
    pub fn poison_shared(&mut self, poison: Poison) {
        if let Task::TraceReads(trace) = &mut self.task {
            trace.mark_shared(poison);
        }
    }

    /// A write or atomic that is undefined in itself.
    pub fn bad_write(&mut self, origin: Origin, detail: u32, lane: usize) {
        self.report_here(origin.kind(), |scene| {
            scene.undefined(origin, detail, scene.trail.here, None, lane)
        });
    }

    pub fn unaligned(
        &mut self,
        resource: Handle<Resource>,
        byte: u64,
        alignment: u64,
        lane: usize,
    ) {
        self.report_here(FindingKind::UnalignedAddress, |scene| {
            scene.unaligned(resource, byte, alignment, lane)
        });
    }

    pub fn out_of_range(&mut self, resource: Handle<Resource>, stray: Stray, lane: usize) {
        if self.stage.view(resource).footprint.is_hidden {
            return;
        }
        let kind = match self.stage.declared(resource).kind {
            ResourceKind::Structured { access: StructuredAccess::Append, .. } => {
                FindingKind::AppendOverflow
            }
            ResourceKind::Structured { access: StructuredAccess::Consume, .. } => {
                FindingKind::ConsumeUnderflow
            }
            _ => FindingKind::ResourceOutOfRange,
        };
        let group = Some(self.order.group);
        if kind == FindingKind::ResourceOutOfRange && self.last_strayed[lane] != group {
            self.last_strayed[lane] = group;
            self.threads_that_strayed += 1;
        }
        self.report_here(kind, |scene| scene.out_of_range(kind, resource, stray, lane));
    }

    fn report(
        &mut self,
        kind: FindingKind,
        at: [Spot; 2],
        explain: impl FnOnce(&Scene) -> Finding,
    ) {
        if self.is_judging() {
            self.reports.add(&self.scene, kind, at, Example::Plain, |_| explain(&self.scene));
            self.mind_the_limit();
        }
    }

    fn report_here(&mut self, kind: FindingKind, explain: impl FnOnce(&Scene) -> Finding) {
        self.report(kind, [self.here(); 2], explain);
    }
}

/// The finding for an indirect dispatch that does not run because of its counts.
pub fn dropped_dispatch(program: &Program, groups: [u32; 3]) -> Option<Finding> {
    Scene::new(program, groups).too_many_groups(true)
}

impl Origin {
    fn kind(self) -> FindingKind {
        match self {
            Self::Unwritten(_) => FindingKind::Uninitialized,
            Self::BadIndex { .. } | Self::BadElement(_) | Self::BadOffset(_) => {
                FindingKind::IndexOutOfRange
            }
            Self::InactiveLane => FindingKind::InactiveLane,
            Self::PartialQuad => FindingKind::DivergentDerivative,
        }
    }
}
