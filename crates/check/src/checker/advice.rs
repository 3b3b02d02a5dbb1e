//! The words of a race: why the two accesses are not in order, and what would put them in order.

use groupshared_backend::{Finding, FindingKind};
use groupshared_ir::{Diagnostic, Resource, Span, Statement, StatementKind};

use super::clock::MemoryKind;
use super::history::Race;
use super::order::{Order, PassedBarrier};
use super::scene::Scene;
use super::trail::{Gap, Placement, Spot};
use super::{Action, Subject};

/// One side of a race.
#[derive(Clone, Copy)]
pub struct Party {
    pub at: Spot,
    pub action: Action,
}

/// Advice that waits for the end of the dispatch, when it is known where groups stay whole.
pub struct MissingBarrier<'a> {
    gap: Gap<'a>,
    /// The earlier, then the later.
    parties: [Party; 2],
    name: &'static str,
}

enum Cause<'a> {
    /// A note and a remedy.
    Plain(&'static str, String),
    WeakBarrier(PassedBarrier),
    NoBarrier(Gap<'a>),
}

impl<'a> Scene<'a> {
    /// `parties` are the earlier and then the later, which `lane` is now making.
    pub fn race(
        &self,
        subject: Subject,
        race: &Race,
        parties: [Party; 2],
        order: &Order,
        lane: usize,
    ) -> (Finding, Option<MissingBarrier<'a>>) {
        let [earlier, later] = parties;
        let threads = vec![self.thread(lane), self.thread_of(race.moment.group, race.moment.lane)];
        let element = self.cell(subject, race.cell);
        let is_shared = subject.memory_kind() == MemoryKind::Group;
        let memory = if is_shared { "groupshared " } else { "" };
        let message =
            format!("data race on {memory}`{element}`: {} after {}", later.noun(), earlier.noun());
        let mut diagnostic = Diagnostic::error(later.at.span, message)
            .with_caption(format!("{} {} here", threads[0], later.verb()))
            .with_label(earlier.at.span, format!("{} {} here", threads[1], earlier.verb()));

        let mut missing = None;
        match self.cause(subject, race, order, lane) {
            Cause::Plain(note, help) => {
                diagnostic.notes = vec![format!("note: {note}"), format!("help: {help}")];
            }
            Cause::WeakBarrier(passed) => diagnostic = blame_barrier(diagnostic, passed, is_shared),
            Cause::NoBarrier(gap) => {
                let name = barrier_name(is_shared, !is_shared);
                missing = Some(MissingBarrier { gap, parties, name });
            }
        }
        if let Subject::Resource(resource) = subject {
            diagnostic.notes.extend(self.note_on_aliases(resource));
        }
        if race.hidden_by_lockstep {
            diagnostic = diagnostic.with_note(
                "note: 32-wide lockstep would hide this race, as the threads share a wave; \
                 it shows on GPUs with narrower waves or independent threads",
            );
        }
        let paths = [later.at.path, earlier.at.path];
        let finding = self.finding(FindingKind::Race, diagnostic, &paths, Some(element), threads);
        (Finding { hidden_by_lockstep: race.hidden_by_lockstep, ..finding }, missing)
    }

    fn cause(&self, subject: Subject, race: &Race, order: &Order, lane: usize) -> Cause<'a> {
        let (kind, time) = (subject.memory_kind(), race.moment.time);
        let is_heeded = order.has_heeded_since(lane, time);
        if let Subject::Resource(resource) = subject
            && (race.lacks_coherence || race.moment.group != order.group)
        {
            return between_groups(self.declared(resource), race, order, is_heeded);
        }
        let Some(gap) = self.trail.gap_since(time) else {
            return Cause::Plain(
                "both threads make this very write, with different values",
                "let one thread write, give each its own element, or use an atomic".into(),
            );
        };
        match order.barrier_since(time) {
            Some(passed) if passed.is_whole || passed.barrier.sync => Cause::WeakBarrier(passed),
            _ if is_heeded && order.is_released(kind, race.moment) => unheard(),
            _ if is_heeded && kind == MemoryKind::Device => Cause::Plain(
                "an atomic comes between them, but orders only what was fenced",
                "call `DeviceMemoryBarrier()` before the atomic that tells the other thread, \
                 or put `DeviceMemoryBarrierWithGroupSync()` between the two"
                    .into(),
            ),
            _ => Cause::NoBarrier(gap),
        }
    }

    /// Says where the barrier belongs.
    pub fn advise(&self, finding: &mut Finding, missing: &MissingBarrier<'a>) {
        let MissingBarrier { gap, parties, name } = missing;
        let (statement, caption, help) = match self.trail.place(gap) {
            Placement::Before(statement) if self.is_implicit_call(statement) => (
                statement,
                "the barrier belongs at the start of this",
                format!("put `{name}()` at the start of `{}`", self.module().name),
            ),
            Placement::Before(statement) => (
                statement,
                self.caption(missing, statement),
                format!("put `{name}()` {}", self.position(missing, statement)),
            ),
            Placement::PartedBy(statement) => (
                statement,
                "only part of the group gets from here to the two",
                format!(
                    "`{name}()` belongs {}, but the whole group must reach it: {}",
                    self.between(missing),
                    self.reunion(statement)
                ),
            ),
        };
        let diagnostic = &mut finding.diagnostic;
        let is_shown = |party: &Party| {
            party.at.path == gap.path && self.line(party.at.span) == self.line(statement.span)
        };
        if !parties.iter().any(is_shown) {
            diagnostic.labels.push((statement.span, caption.into()));
        }
        let note = match gap.is_next_round {
            true => "note: no barrier comes between them, from one round of a loop to the next",
            false => "note: no barrier comes between them, so either may go first",
        };
        diagnostic.notes.splice(..0, [note.into(), format!("help: {help}")]);
    }

    /// A macro or a nested call can hold the earlier access too.
    fn caption(&self, missing: &MissingBarrier, statement: &Statement) -> &'static str {
        let [(earlier, _), _] = self.sides(missing);
        let [a, b] = [earlier, statement.span].map(|span| self.module().sources.written(span));
        match !missing.gap.is_next_round
            && a.origin == b.origin
            && (b.start..b.end).contains(&a.start)
        {
            true => "the barrier belongs inside this",
            false => "the barrier belongs before this",
        }
    }

    /// Words for the place just before a statement.
    fn position(&self, missing: &MissingBarrier, statement: &Statement) -> String {
        let [(earlier, _), (later, later_words)] = self.sides(missing);
        let construct = self.construct(statement);
        if missing.gap.is_next_round {
            let function = self.function(missing);
            return format!("in `{function}`, before {}", construct.unwrap_or(later_words));
        }
        let between = self.between(missing);
        // Only within one expression does what is written first run last.
        let is_one_statement = earlier.origin == later.origin && later.start <= earlier.start;
        match construct {
            Some(construct) => format!("{between}, before {construct}"),
            None if is_one_statement => {
                format!("{between} and keep the value in a local, or update it with an atomic")
            }
            None => between,
        }
    }

    fn between(&self, missing: &MissingBarrier) -> String {
        if missing.parties.iter().all(|party| party.at.path == missing.gap.path) {
            return "between the two".into();
        }
        let [(_, earlier), (_, later)] = self.sides(missing);
        format!("in `{}`, between {earlier} and {later}", self.function(missing))
    }

    /// Each access, or the call that leads to it, in the function that holds the gap.
    fn sides(&self, missing: &MissingBarrier) -> [(Span, String); 2] {
        missing.parties.map(|party| {
            let (span, what) = match self.trail.call_towards(party.at, missing.gap.path) {
                Some(call) => {
                    let callee = &self.module().functions[call.callee].name;
                    (call.site.span, format!("call of `{callee}`"))
                }
                None => (party.at.span, party.noun().into()),
            };
            (span, format!("the {what}{}", self.on_line(span)))
        })
    }

    fn function(&self, missing: &MissingBarrier) -> &str {
        let call = self.trail.calls(missing.gap.path).next();
        call.map_or(&self.module().name, |call| &self.module().functions[call.callee].name)
    }

    /// Words for a statement that holds others.
    fn construct(&self, statement: &Statement) -> Option<String> {
        let what = match statement.kind {
            StatementKind::If { .. } => "branch",
            StatementKind::Switch { .. } => "switch",
            StatementKind::Loop { .. } => "loop",
            _ => return None,
        };
        Some(format!("the {what}{}", self.on_line(statement.span)))
    }

    /// How to keep a statement from parting the group.
    fn reunion(&self, statement: &Statement) -> String {
        let line = self.on_line(statement.span);
        match statement.kind {
            StatementKind::Loop { .. } => {
                format!("run the loop{line} as often in every thread, and guard the work inside")
            }
            StatementKind::Call { .. } => {
                format!("call the function{line} from every thread, here and elsewhere")
            }
            _ => format!("let the test{line} guard each access by itself, and not the barrier"),
        }
    }

    fn on_line(&self, span: Span) -> String {
        self.line(span).map(|(_, line)| format!(" on line {line}")).unwrap_or_default()
    }
}

impl Party {
    fn noun(self) -> &'static str {
        match self.action {
            Action::Read => "read",
            Action::Write | Action::Rewrite => "write",
            Action::Atomic => "atomic",
        }
    }

    fn verb(self) -> &'static str {
        match self.action {
            Action::Read => "reads it",
            Action::Write | Action::Rewrite => "writes it",
            Action::Atomic => "changes it atomically",
        }
    }
}

fn between_groups<'a>(
    resource: &Resource,
    race: &Race,
    order: &Order,
    is_heeded: bool,
) -> Cause<'a> {
    if race.lacks_coherence {
        Cause::Plain(
            "atomics put the two in order, but each group may cache the resource",
            format!("declare `{}` as `globallycoherent`", resource.name),
        )
    } else if resource.coherent && is_heeded && !order.is_released(MemoryKind::Device, race.moment)
    {
        Cause::Plain(
            "the threads are in different groups, and an atomic orders only what was fenced before it",
            "call `DeviceMemoryBarrier()` before the atomic that tells other groups, or \
             `DeviceMemoryBarrierWithGroupSync()` if another thread makes it"
                .into(),
        )
    } else if resource.coherent && order.has_releases() {
        unheard()
    } else {
        Cause::Plain(
            "the threads are in different groups, which no barrier can order",
            "give each group its own elements, use an atomic, or split the work into two dispatches"
                .into(),
        )
    }
}

fn unheard<'a>() -> Cause<'a> {
    Cause::Plain(
        "a fence and an atomic order an access only for threads that then see that atomic's \
         effect, at the same address",
        "signal and test at one address, and go on only if the result shows that the other \
         thread has been there"
            .into(),
    )
}

/// Points at a barrier that failed to order a race, and names the one that would.
fn blame_barrier(diagnostic: Diagnostic, passed: PassedBarrier, is_shared: bool) -> Diagnostic {
    let barrier = passed.barrier;
    let needed =
        barrier_name(barrier.group_memory || is_shared, barrier.device_memory || !is_shared);
    let caption = match (barrier.sync, is_shared) {
        (false, _) => "this is only a fence: no thread waits for another",
        (true, true) => "this barrier does not order groupshared memory",
        (true, false) => "this barrier orders groupshared memory, but not buffers or textures",
    };
    diagnostic.with_label(passed.span, caption).with_note(format!("help: use `{needed}()` instead"))
}

fn barrier_name(group_memory: bool, device_memory: bool) -> &'static str {
    match (group_memory, device_memory) {
        (true, true) => "AllMemoryBarrierWithGroupSync",
        (true, false) => "GroupMemoryBarrierWithGroupSync",
        (false, _) => "DeviceMemoryBarrierWithGroupSync",
    }
}
