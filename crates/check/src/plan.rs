//! How closely a run is watched, and whether its groups may run at once.
//!
//! A dispatch starts on every core with only the [screens](crate::checker), which cheaply prove most
//! memory free of races. Where one cannot, it raises a doubt, and the run starts again with a more
//! careful plan. Every plan that gets to the end gives the same findings and results.

use rustc_hash::FxHashSet;

use crate::aliases::{Aliases, aliases};
use crate::checker::Subject;
use crate::stage::Stage;

/// Why a plan will not do.
#[derive(Clone, Copy)]
pub enum Doubt {
    /// Threads of one group may race.
    Threads(Subject),
    /// One group changes what another reaches.
    Groups(Subject),
    /// Something depends on which group runs first.
    Order,
}

pub struct Plan {
    /// The groups run in order, on one core.
    pub is_serial: bool,
    /// Those that have a history, which is exact.
    watched: FxHashSet<Subject>,
    watches_all: bool,
    /// These are watched too.
    pub aliases: Aliases,
    revisions: usize,
}

impl Plan {
    pub fn new(stage: &Stage, cores: usize, watches_all: bool) -> Self {
        let aliases = aliases(stage);
        let is_serial = cores == 1
            || !(2..=u32::MAX.into()).contains(&stage.group_count())
            || !aliases.is_empty();
        // A hand-off would raise its doubt only in the last group.
        let watched = stage.program.coherent_loads().map(Subject::Resource).collect();
        Self { is_serial, watched, watches_all, aliases, revisions: 0 }
    }

    /// For one group at a time.
    pub fn serial(stage: &Stage, watches_all: bool) -> Self {
        Self { watched: FxHashSet::default(), ..Self::new(stage, 1, watches_all) }
    }

    /// For a descriptor, its table's being watched counts too.
    pub fn watches(&self, stage: &Stage, subject: Subject) -> bool {
        let is_shared = |resource| {
            self.aliases.contains_key(&resource)
                || self.watched.contains(&Subject::Resource(stage.view(resource).declared))
        };
        self.watches_all
            || self.watched.contains(&subject)
            || matches!(subject, Subject::Resource(it) if is_shared(it))
    }

    pub fn watches_any(&self) -> bool {
        self.watches_all || !self.watched.is_empty() || !self.aliases.is_empty()
    }

    /// All the aliases, if a run has picked descriptors that the plan did not know to be some.
    pub fn new_aliases(&self, stage: &Stage) -> Option<Aliases> {
        let has_picked = stage.views.len() > stage.views.first().len();
        has_picked.then(|| aliases(stage)).filter(|found| *found != self.aliases)
    }

    pub fn revise(&mut self, doubts: &[Doubt], aliases: Option<Aliases>) {
        if let Some(aliases) = aliases {
            (self.aliases, self.is_serial) = (aliases, true);
        }
        for &doubt in doubts {
            if let Doubt::Threads(subject) | Doubt::Groups(subject) = doubt {
                self.watched.insert(subject);
            }
            self.is_serial |= !matches!(doubt, Doubt::Threads(_));
        }
        // Each doubt may come late in a run, so only a few are afforded.
        self.revisions += 1;
        self.watches_all |= self.revisions > 3;
    }
}
