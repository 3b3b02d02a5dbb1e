//! Seeing each pass of a job as it runs.

use std::fmt;
use std::str::FromStr;

use super::resources::Scope;
use super::{Cursor, Frame, Session};
use crate::error::fail;
use crate::job::{Action, Grid, Pass};
use crate::{Error, Fault, Place, Result};

/// Is called around each run of a dispatch, copy, clear or swap.
pub trait Inspector {
    /// The pass's bindings and constants are in place.
    fn before(&mut self, turn: &Turn) -> Result<()>;

    /// The pass has been queued.
    fn after(&mut self, _turn: &Turn) -> Result<()> {
        Ok(())
    }
}

/// One run of a pass.
pub struct Turn<'a> {
    pub(super) session: &'a Session,
    pub(super) pass: &'a Pass,
    pub(super) scope: Scope<'a>,
    position: usize,
}

/// A dispatch, ready for the methods of [`groupshared::debug`].
#[non_exhaustive]
pub struct Launch<'a> {
    /// With its bindings and constants.
    pub pass: &'a groupshared::Pass<'static>,
    /// Along each axis.
    pub groups: [u32; 3],
}

/// It displays as ``pass 2 (`Blur`)``, or as what a pass does that is no dispatch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassName {
    /// Of a dispatch: its position among the job's, from 1 and those of the setup first.
    pub number: Option<usize>,
    /// The entry point, or words such as `clear Bins`.
    pub name: String,
    /// Where the job has it.
    pub place: Place,
}

impl<'a> Turn<'a> {
    pub(super) fn new(session: &'a Session, pass: &'a Pass, cursor: &'a Cursor) -> Self {
        Self { session, pass, scope: session.scope(cursor), position: cursor.next_dispatch }
    }

    /// What is running it.
    pub fn session(&self) -> &'a Session {
        self.session
    }

    /// Which pass it is.
    pub fn name(&self) -> PassName {
        let name = match &self.pass.action {
            Action::Dispatch(_) => {
                return self.session.dispatch_name(self.position, &self.pass.place);
            }
            Action::Copy { from, to } => format!("copy {} to {}", from.name.text, to.name.text),
            Action::CopyCounter { from, .. } => format!("copy the counter of {}", from.text),
            Action::SetCounter { of, .. } => format!("set the counter of {}", of.text),
            Action::Clear { resource, .. } => format!("clear {}", resource.name.text),
            Action::Swap(a, b) => format!("swap {} and {}", a.text, b.text),
            Action::Nested(_) => unreachable!("each of those has a turn of its own"),
        };
        PassName { number: None, name, place: self.pass.place.clone() }
    }

    /// `None` unless it is a dispatch.
    pub fn launch(&self) -> Result<Option<Launch<'a>>> {
        let Action::Dispatch(dispatch) = &self.pass.action else { return Ok(None) };
        let groups = self.session.groups(&dispatch.grid, self.position, self.scope)?;
        Ok(Some(Launch { pass: &self.session.passes[self.position].0, groups }))
    }
}

/// Picks runs of dispatches. It is read from `2`, `Blur`, or either with a run from 1, as in `Blur:3`.
///
/// The default picks them all.
#[derive(Clone, Debug, Default)]
pub struct PassFilter {
    pass: Option<String>,
    run: Option<u64>,
    /// The runs of its passes so far.
    runs: u64,
}

impl FromStr for PassFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (pass, run) =
            text.split_once(':').map_or((text, None), |(pass, run)| (pass, Some(run)));
        match run.map(|run| run.parse().unwrap_or(0)) {
            run if pass.is_empty() || run == Some(0) => fail!(NotAPass { text: text.into() }),
            run => Ok(Self { pass: Some(pass.into()), run, runs: 0 }),
        }
    }
}

impl PassFilter {
    /// Counts a run of a pass, and says whether it is picked.
    pub fn admits(&mut self, pass: &PassName) -> bool {
        let is_named = self.names(pass);
        self.runs += u64::from(is_named);
        is_named && self.run.is_none_or(|run| run == self.runs)
    }

    fn names(&self, PassName { number, name, .. }: &PassName) -> bool {
        number.is_some_and(|number| {
            self.pass.as_ref().is_none_or(|it| it == name || *it == number.to_string())
        })
    }

    /// For when none that was picked has run.
    pub(super) fn none_ran(&self) -> Error {
        let pass = self.pass.as_ref().map_or("a dispatch".into(), |pass| format!("pass `{pass}`"));
        Fault::PassDidNotRun { pass, runs: self.runs }.into()
    }
}

impl Session {
    /// Those of the job, in the order of their numbers.
    pub fn dispatches(&self) -> Vec<PassName> {
        self.job
            .dispatches()
            .enumerate()
            .map(|(at, (place, _))| self.dispatch_name(at, place))
            .collect()
    }

    fn dispatch_name(&self, position: usize, place: &Place) -> PassName {
        let name = self.passes[position].0.kernel().program().name().into();
        PassName { number: Some(position + 1), name, place: place.clone() }
    }

    /// Fails if the filter names no dispatch, or if it is plain already that none of them has the
    /// thread with this `SV_DispatchThreadID`.
    pub fn require_thread(&self, filter: &PassFilter, thread: [u32; 3]) -> Result<()> {
        let (names, frame, mut outcome) = (self.dispatches(), &Frame::numbered(0), None);
        let scope = Scope {
            job: &self.job,
            memories: &self.memories,
            wiring: &self.wiring,
            frame,
            indices: &[],
        };
        for (position, (_, dispatch)) in
            self.job.dispatches().enumerate().filter(|it| filter.names(&names[it.0]))
        {
            let is_settled = matches!(&dispatch.grid, Grid::Groups(it) | Grid::Threads(it) if it.names().is_empty());
            let program = self.passes[position].0.kernel().program();
            match self
                .groups(&dispatch.grid, position, scope)
                .map(|it| program.require_thread(it, thread))
            {
                Ok(Err(outside)) if is_settled => outcome = Some(outside),
                _ => return Ok(()),
            }
        }
        let passes =
            names.iter().map(|it| format!("{} (`{}`)", it.number.unwrap_or(0), it.name)).collect();
        let text = filter.pass.clone().unwrap_or_default();
        Err(outcome.map_or(Fault::NoSuchPass { text, passes }, Fault::Device).into())
    }
}

impl fmt::Display for PassName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Some(number) => write!(f, "pass {number} (`{}`)", self.name),
            None => f.write_str(&self.name),
        }
    }
}
