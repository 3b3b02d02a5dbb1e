//! Takes each access to shared memory to the screen or the history of its cells, and reports the races
//! that a history finds.

use std::ops::Range;

use groupshared_backend::{FindingKind, Result};
use groupshared_ir::{Handle, Resource, Variable};

use super::advice::Party;
use super::history::{Access, Race};
use super::screens::Clash;
use super::{Action, Checker, Manner, Poison, Signal, Subject, Task};
use crate::findings::Example;
use crate::machine::Places;
use crate::plan::Doubt;

/// The cell that stands for a buffer's hidden counter.
const COUNTER: usize = usize::MAX;

impl Checker<'_> {
    /// Whether it has to hear of each lane's access, and of what a write replaces.
    #[inline]
    pub fn watches(&self, subject: Subject) -> bool {
        match subject {
            Subject::Variable(variable) => self.variables[variable.index()].is_watched,
            Subject::Resource(resource) => self.resources[resource.index()].is_watched,
        }
    }

    /// Each lane accesses so many scalars of a groupshared variable that is not watched.
    pub fn screen_variable(
        &mut self,
        variable: Handle<Variable>,
        action: Action,
        places: &Places,
        scalars: usize,
        lanes: &[usize],
    ) {
        let Some(screen) = &mut self.variables[variable.index()].screen else { return };
        // The first scalar stands for a vector that is always accessed whole.
        let is_whole = self.scene.program.habits[variable.index()].is_accessed_whole;
        let mut starts = (places.base()..).take(if is_whole { 1 } else { scalars });
        if !starts.all(|start| screen.admits_all(action, start, places.offsets(), lanes)) {
            self.doubt = Some(Doubt::Threads(Subject::Variable(variable)));
        }
    }

    /// Each lane accesses so many bytes of a buffer that is not watched.
    pub fn screen_buffer(
        &mut self,
        resource: Handle<Resource>,
        action: Action,
        places: &Places,
        bytes: u32,
        lanes: &[usize],
    ) {
        if self.claims.covers(resource) {
            let grain = self.stage.view(resource).footprint.grain;
            let count = (bytes / grain) as usize;
            for &lane in lanes {
                let first = (places.of(lane) as u32 / grain) as usize;
                (first..first + count).for_each(|it| self.claim(resource, it, action.into(), lane));
            }
        }
    }

    /// Each lane accesses a texel, by its number, of a resource that is not watched.
    pub fn screen_texels(
        &mut self,
        resource: Handle<Resource>,
        action: Action,
        places: &Places,
        lanes: &[usize],
    ) {
        if self.claims.covers(resource) {
            lanes.iter().for_each(|&it| self.claim(resource, places.of(it), action.into(), it));
        }
    }

    #[inline]
    fn claim(&mut self, resource: Handle<Resource>, cell: usize, manner: Manner, lane: usize) {
        if let Err(clash) = self.claims.claim(resource, cell, self.claimant.making(manner, lane)) {
            let subject = Subject::Resource(resource);
            match clash {
                Clash::Groups => self.doubt = Some(Doubt::Groups(subject)),
                Clash::Order => self.depend_on_order(),
                Clash::Threads if self.watches(subject) || !self.is_judging() => {}
                Clash::Threads => self.doubt = self.doubt.or(Some(Doubt::Threads(subject))),
            }
        }
    }

    /// The size of a buffer's cells, and those that some bytes of its view make up. None if the kernel
    /// never changes it.
    pub fn cells(
        &self,
        resource: Handle<Resource>,
        start: usize,
        bytes: Range<usize>,
    ) -> (usize, Range<usize>) {
        let view = self.stage.view(resource);
        let (unit, first) = match self.resources[resource.index()].alias {
            Some(alias) => (alias.unit, start + bytes.start),
            None if view.cells.is_some() => (view.footprint.grain as usize, bytes.start),
            None => return (1, 0..0),
        };
        (unit, first / unit..first / unit + bytes.len() / unit)
    }

    /// The cells of some bytes of a resource's memory, if it has aliases.
    #[inline]
    pub fn aliased_cells(
        &self,
        resource: Handle<Resource>,
        bytes: Range<usize>,
    ) -> Option<Range<usize>> {
        self.resources[resource.index()].alias.map(|it| bytes.start / it.unit..bytes.end / it.unit)
    }

    /// The subject that has the history of this one's cells.
    #[inline]
    fn keeper(&self, subject: Subject) -> Subject {
        match subject {
            Subject::Resource(it) => {
                Subject::Resource(self.resources[it.index()].alias.map_or(it, |alias| alias.owner))
            }
            Subject::Variable(_) => subject,
        }
    }

    /// Returns poison for the value that is read.
    #[inline]
    pub fn read(&mut self, subject: Subject, cell: usize, lane: usize) -> Result<Poison> {
        let subject = self.keeper(subject);
        let is_unused = match &mut self.task {
            Task::TraceReads(trace) => return Ok(trace.read(subject, cell)),
            Task::Judge(_, Some(reads)) => reads.is_next_unused(subject, cell),
            _ => false,
        };
        if !is_unused {
            self.record(subject, cell, (Action::Read, Manner::READ), lane)?;
        }
        Ok(Poison::NONE)
    }

    /// Follows the [`read`](Self::read)s of one lane's load.
    pub fn end_load(&mut self, subject: Subject, lane: usize) {
        self.report_races(subject, Action::Read, lane);
    }

    pub fn write(
        &mut self,
        subject: Subject,
        cells: impl IntoIterator<Item = (usize, Action)>,
        lane: usize,
    ) -> Result<()> {
        for (cell, action) in cells {
            self.record(self.keeper(subject), cell, (action, Manner::WRITE), lane)?;
        }
        self.report_races(subject, Action::Write, lane);
        Ok(())
    }

    /// It is judged before it tells its thread anything, since it could have come first.
    pub fn atomic(
        &mut self,
        subject: Subject,
        cells: Range<usize>,
        signal: Signal,
        lane: usize,
    ) -> Result<()> {
        self.order.now += 1;
        if matches!(subject, Subject::Resource(it) if self.stage.view(it).footprint.is_hidden) {
            self.asserts.note(&self.scene, lane);
            return Ok(());
        }
        // A history's advice can depend on whether an atomic changed anything.
        let manner =
            if self.keeps_order { signal.manner.if_changes_matter() } else { signal.manner };
        for cell in cells.clone() {
            self.record(self.keeper(subject), cell, (Action::Atomic, manner), lane)?;
        }
        self.has_heeded |= signal.is_heeded && !cells.is_empty();
        if !self.keeps_order {
            return Ok(());
        }
        self.report_races(subject, Action::Atomic, lane);
        let is_also_plain = match subject {
            Subject::Variable(_) => true,
            Subject::Resource(resource) => {
                let footprint = self.stage.view(resource).footprint;
                footprint.loads
                    || footprint.stores
                    || self.resources[resource.index()].alias.is_some()
            }
        };
        let subject = self.keeper(subject);
        cells.for_each(|cell| self.order.signal((subject, cell), signal, is_also_plain, lane));
        Ok(())
    }

    pub fn counter(&mut self, resource: Handle<Resource>, is_heeded: bool, lane: usize) {
        self.order.now += 1;
        self.has_heeded |= is_heeded;
        self.depend_on_order();
        if self.keeps_order {
            let signal =
                Signal { is_heeded, changes: true, overwrites: false, manner: Manner::ATOMIC };
            self.order.signal((Subject::Resource(resource), COUNTER), signal, false, lane);
        }
    }

    #[inline(always)]
    fn record(
        &mut self,
        subject: Subject,
        cell: usize,
        (action, manner): (Action, Manner),
        lane: usize,
    ) -> Result<()> {
        let guard = match subject {
            Subject::Variable(variable) => &mut self.variables[variable.index()],
            Subject::Resource(resource) => {
                if self.claims.covers(resource) {
                    self.claim(resource, cell, manner, lane);
                }
                &mut self.resources[resource.index()]
            }
        };
        if guard.screen.as_mut().is_some_and(|screen| !screen.admits(action, cell, lane)) {
            self.doubt = self.doubt.or(Some(Doubt::Threads(subject)));
        }
        let Some(history) = &mut guard.history else { return Ok(()) };
        // A read and a write may share a span, as in `x += 1`, but never a site.
        let site = *self.site.get_or_insert_with(|| {
            let class = if action.is_write() { Action::Write } else { action };
            self.sites.number((self.scene.trail.here, class))
        });
        history.record(cell, Access { site, action, lane }, &self.order, &mut self.races)
    }

    #[inline]
    fn report_races(&mut self, subject: Subject, action: Action, lane: usize) {
        if !self.races.is_empty() {
            self.report_some_races(subject, action, lane);
        }
    }

    fn report_some_races(&mut self, subject: Subject, action: Action, lane: usize) {
        let keeper = self.keeper(subject);
        let Self { scene, order, sites, races, reports, contested, missing_barriers, .. } = self;
        let has_read =
            |race: &&Race| action == Action::Read || sites.item(race.site.get()).1 == Action::Read;
        races.iter().filter(has_read).for_each(|race| contested.insert(keeper, race.cell));
        races.dedup_by_key(|race| (race.site, race.hidden_by_lockstep));
        if races.len() > 1 {
            races.sort_by_key(|race| (race.site, race.hidden_by_lockstep));
            races.dedup_by_key(|race| race.site);
            // Each core numbers the sites in its own way.
            races.sort_by_key(|race| (race.moment.time, sites.item(race.site.get()).0.span));
        }
        for race in races.drain(..) {
            let later = Party { at: scene.trail.here, action };
            let (at, action) = sites.item(race.site.get());
            let example = if race.hidden_by_lockstep { Example::Mild } else { Example::Plain };
            reports.add(scene, FindingKind::Race, [later.at, at], example, |key| {
                let parties = [Party { at, action }, later];
                let (finding, missing) = scene.race(subject, &race, parties, order, lane);
                missing_barriers.remove(key);
                missing_barriers.extend(missing.map(|missing| (key.clone(), missing)));
                finding
            });
        }
        self.mind_the_limit();
    }
}
