//! The requests that look at a stopped group.

use dapts::{IRequest, Request, ScopePresentationHint, Thread, ThreadsResponse, request};
use groupshared::debug::{Debugger, Scope, Step, Variable};
use groupshared::{Finding, FindingKind};
use groupshared_jobs::Launch;
use serde_json::Value;

use super::breakpoints::Breakpoints;
use super::wire::{Answer, answer, value};

/// Those that [`Stopped::handle`] alone can answer.
pub const COMMANDS: &[&str] = &[
    request::StackTrace::COMMAND,
    request::Scopes::COMMAND,
    request::Variables::COMMAND,
    request::Evaluate::COMMAND,
    request::ExceptionInfo::COMMAND,
    request::Continue::COMMAND,
    request::Next::COMMAND,
    request::StepIn::COMMAND,
    request::StepOut::COMMAND,
];

/// The id of the thread that was launched. The others of a group follow it.
const LAUNCHED: u64 = 1;
/// The id of a thread of another group, with which one of this group races.
const OUTSIDER: u64 = 2000;
/// For an editor that does not ask for a page at a time.
const MOST_PARTS: u64 = 4096;

const SCOPES: [(Scope, &str); 6] = [
    (Scope::Locals, "Locals"),
    (Scope::Statics, "Statics"),
    (Scope::Constants, "Constants"),
    (Scope::Groupshared, "Groupshared"),
    (Scope::Resources, "Resources"),
    (Scope::Thread, "Thread"),
];

type Outcome<T> = Result<T, String>;

pub struct Stopped<'s, 'a> {
    debugger: &'s Debugger<'a>,
    finding: Option<&'s Finding>,
    /// With their ids, those that matter most first.
    threads: Vec<(u64, [u32; 3])>,
    /// The other thread of a race.
    rival: Option<[u32; 3]>,
    /// By id, less one: a thread and a frame of its stack, unless that is of another group.
    frames: Vec<Option<([u32; 3], usize)>>,
    /// By reference, less one.
    lists: Vec<List>,
    /// Set once a request has said how to go on.
    pub resumption: Option<([u32; 3], Step)>,
}

#[derive(Clone)]
enum List {
    Scope([u32; 3], usize, Scope),
    /// With the expression for it.
    Parts(Variable, String),
}

fn thread_name([x, y, z]: [u32; 3]) -> String {
    format!("thread ({x}, {y}, {z})")
}

/// The answer to `threads` while nothing is stopped.
pub fn only_thread(launched: [u32; 3]) -> Value {
    value(&ThreadsResponse { threads: vec![Thread { id: LAUNCHED, name: thread_name(launched) }] })
}

impl<'s, 'a> Stopped<'s, 'a> {
    pub fn new(
        debugger: &'s Debugger<'a>,
        launched: [u32; 3],
        finding: Option<&'s Finding>,
        launch: &Launch,
    ) -> Self {
        let size = launch.pass.kernel().program().group_size();
        let blamed: Vec<_> =
            finding.iter().flat_map(|it| &it.threads).map(|it| it.in_dispatch(size)).collect();
        let rival = blamed
            .get(1)
            .copied()
            .filter(|_| finding.is_some_and(|it| it.kind == FindingKind::Race));
        let id = |(id, thread)| (if thread == launched { LAUNCHED } else { id }, thread);
        let mut threads: Vec<_> = (LAUNCHED + 1..).zip(debugger.threads()).map(id).collect();
        threads.extend(
            rival.filter(|rival| threads.iter().all(|it| it.1 != *rival)).map(|it| (OUTSIDER, it)),
        );
        threads.sort_by_key(|(id, thread)| {
            (blamed.iter().position(|it| it == thread).unwrap_or(2), *id)
        });
        Self {
            debugger,
            finding,
            threads,
            rival,
            frames: Vec::new(),
            lists: Vec::new(),
            resumption: None,
        }
    }

    pub fn id_of(&self, thread: [u32; 3]) -> u64 {
        self.threads.iter().find(|it| it.1 == thread).map_or(LAUNCHED, |it| it.0)
    }

    fn thread(&self, id: u64) -> Outcome<[u32; 3]> {
        let found = self.threads.iter().find(|it| it.0 == id);
        found.map(|it| it.1).ok_or_else(|| format!("there is no thread with the id {id}"))
    }

    /// `None` if the request is none of ours.
    pub fn handle(&mut self, request: &Request, sources: &Breakpoints) -> Option<Answer> {
        Some(match request.command.as_str() {
            request::Threads::COMMAND => {
                let threads =
                    self.threads.iter().map(|&(id, it)| Thread { id, name: thread_name(it) });
                Ok(value(&ThreadsResponse { threads: threads.collect() }))
            }
            request::StackTrace::COMMAND => {
                answer::<request::StackTrace>(request, |it| self.stack(it, sources))
            }
            request::Scopes::COMMAND => {
                answer::<request::Scopes>(request, |it| self.scopes(it.frame_id))
            }
            request::Variables::COMMAND => {
                answer::<request::Variables>(request, |it| self.variables(it))
            }
            request::Evaluate::COMMAND => {
                answer::<request::Evaluate>(request, |it| self.evaluate(it))
            }
            request::ExceptionInfo::COMMAND => {
                answer::<request::ExceptionInfo>(request, |_| self.exception())
            }
            request::Continue::COMMAND => {
                self.resumption = Some((self.debugger.thread(), Step::Continue));
                Ok(value(&dapts::ContinueResponse { all_threads_continued: Some(true) }))
            }
            request::Next::COMMAND => {
                answer::<request::Next>(request, |it| self.step(it.thread_id, Step::Over))
            }
            request::StepIn::COMMAND => {
                answer::<request::StepIn>(request, |it| self.step(it.thread_id, Step::In))
            }
            request::StepOut::COMMAND => {
                answer::<request::StepOut>(request, |it| self.step(it.thread_id, Step::Out))
            }
            _ => return None,
        })
    }

    fn step(&mut self, id: u64, step: Step) -> Outcome<()> {
        let thread = self.thread(id)?;
        if id == OUTSIDER {
            return Err(format!("{} is in a group that has finished", thread_name(thread)));
        }
        self.resumption = Some((thread, step));
        Ok(())
    }

    /// That of a race's other thread starts with where it made its access, since it has gone on.
    fn stack(
        &mut self,
        arguments: dapts::StackTraceArguments,
        sources: &Breakpoints,
    ) -> Outcome<dapts::StackTraceResponse> {
        let (thread, is_here) =
            (self.thread(arguments.thread_id)?, arguments.thread_id != OUTSIDER);
        let mut frames = Vec::new();
        if let Some(finding) = self.finding.filter(|_| self.rival == Some(thread)) {
            let calls = finding.calls.get(1).map_or(&[][..], Vec::as_slice);
            let functions = calls.iter().map(|call| &call.function).chain([&finding.kernel]);
            let access =
                finding.diagnostic.labels().nth(1).map(|at| (at.file, [at.line, at.column]));
            let places =
                access.into_iter().chain(calls.iter().map(|it| (&*it.file, [it.line, it.column])));
            let earlier =
                functions.zip(places).map(|(name, at)| (format!("{name} (earlier)"), at, 0));
            frames.extend(earlier);
        }
        for (depth, frame) in
            self.debugger.stack(thread).unwrap_or_default().into_iter().enumerate()
        {
            let at = frame.position;
            frames.push((frame.function.into(), (at.file, [at.line, at.column]), depth));
        }
        let total_frames = Some(frames.len() as u64);
        let levels = arguments.levels.filter(|&levels| levels > 0).unwrap_or(u64::MAX);
        let frames = frames
            .into_iter()
            .skip(arguments.start_frame.unwrap_or(0) as usize)
            .take(levels as usize);
        let frame = |(name, (file, place), depth)| {
            self.frames.push(is_here.then_some((thread, depth)));
            let [line, column] = sources.for_editor(place);
            dapts::StackFrame {
                id: self.frames.len() as u64,
                name,
                source: Some(sources.source(file)),
                line,
                column,
                end_line: None,
                end_column: None,
                can_restart: None,
                instruction_pointer_reference: None,
                module_id: None,
                presentation_hint: None,
            }
        };
        Ok(dapts::StackTraceResponse { stack_frames: frames.map(frame).collect(), total_frames })
    }

    fn frame(&self, id: u64) -> Outcome<Option<([u32; 3], usize)>> {
        let frame = self.frames.get((id as usize).wrapping_sub(1));
        frame.copied().ok_or_else(|| format!("there is no frame with the id {id}"))
    }

    fn scopes(&mut self, frame: u64) -> Outcome<dapts::ScopesResponse> {
        let Some((thread, frame)) = self.frame(frame)? else { return Ok(Default::default()) };
        let debugger = self.debugger;
        let is_shown = |(scope, _): &(Scope, _)| {
            *scope == Scope::Locals
                || debugger.variables(thread, frame, *scope).is_ok_and(|it| !it.is_empty())
        };
        let scope = |(scope, name): (Scope, &str)| dapts::Scope {
            name: name.into(),
            variables_reference: self.list(List::Scope(thread, frame, scope)),
            presentation_hint: (scope == Scope::Locals).then_some(ScopePresentationHint::Locals),
            expensive: false,
            named_variables: None,
            indexed_variables: None,
            source: None,
            line: None,
            column: None,
            end_line: None,
            end_column: None,
        };
        Ok(dapts::ScopesResponse {
            scopes: SCOPES.into_iter().filter(is_shown).map(scope).collect(),
        })
    }

    fn list(&mut self, list: List) -> u32 {
        self.lists.push(list);
        self.lists.len() as u32
    }

    fn variables(
        &mut self,
        arguments: dapts::VariablesArguments,
    ) -> Outcome<dapts::VariablesResponse> {
        let reference = arguments.variables_reference;
        let list = self.lists.get((reference as usize).wrapping_sub(1));
        let (start, count) =
            (arguments.start.unwrap_or(0), arguments.count.filter(|&count| count > 0));
        let (all, whole, is_indexed, total) = match list
            .ok_or_else(|| format!("there is no variable {reference}"))?
        {
            &List::Scope(thread, frame, scope) => {
                let all =
                    self.debugger.variables(thread, frame, scope).map_err(|it| it.to_string())?;
                (all, String::new(), false, 0)
            }
            List::Parts(variable, whole) => {
                let end = start.saturating_add(count.unwrap_or(MOST_PARTS).min(16 * MOST_PARTS));
                (
                    self.debugger.parts(variable, start..end),
                    whole.clone(),
                    variable.is_indexed,
                    variable.part_count,
                )
            }
        };
        if arguments
            .filter
            .is_some_and(|it| matches!(it, dapts::VariablesArgumentsFilter::Indexed) != is_indexed)
        {
            return Ok(Default::default());
        }
        let left = total.saturating_sub(start + all.len() as u64);
        let mut variables: Vec<_> =
            all.into_iter().map(|part| self.describe(part, &whole)).collect();
        if count.is_none() && left > 0 {
            let (name, value) = ("…".into(), format!("{left} more; watch one by its index"));
            variables.push(dapts::Variable { name, value, ..blank_variable() });
        }
        Ok(dapts::VariablesResponse { variables })
    }

    fn describe(&mut self, variable: Variable, whole: &str) -> dapts::Variable {
        let name = &variable.name;
        let expression = match name.as_bytes() {
            _ if whole.is_empty() => name.clone(),
            // A row of a texture, or a base struct: its parts are named as parts of the whole.
            [b'[', b'x', ..] | [b'(', ..] => whole.into(),
            [b'[', ..] => format!("{whole}{}", name.replace("byte ", "")),
            _ => format!("{whole}.{name}"),
        };
        let count = u32::try_from(variable.part_count).ok().filter(|&count| count > 0);
        dapts::Variable {
            name: name.clone(),
            value: variable.value.clone(),
            ty: Some(variable.type_name.clone()),
            evaluate_name: Some(expression.clone()),
            indexed_variables: count.filter(|_| variable.is_indexed),
            named_variables: count.filter(|_| !variable.is_indexed),
            variables_reference: count.map_or(0, |_| self.list(List::Parts(variable, expression))),
            ..blank_variable()
        }
    }

    fn evaluate(
        &mut self,
        arguments: dapts::EvaluateArguments,
    ) -> Outcome<dapts::EvaluateResponse> {
        let frame = arguments
            .frame_id
            .map_or(Ok(Some((self.debugger.thread(), 0))), |id| self.frame(id))?;
        let (thread, frame) = frame.ok_or("that thread's group has finished")?;
        let variable = self.debugger.evaluate(thread, frame, &arguments.expression);
        let shown = self.describe(variable.map_err(|why| why.to_string())?, "");
        Ok(dapts::EvaluateResponse {
            result: shown.value,
            ty: shown.ty,
            variables_reference: shown.variables_reference,
            indexed_variables: shown.indexed_variables,
            named_variables: shown.named_variables,
            ..Default::default()
        })
    }

    fn exception(&self) -> Outcome<dapts::ExceptionInfoResponse> {
        let finding = self.finding.ok_or("this stop is not at a finding")?;
        let diagnostic = &finding.diagnostic;
        let labels = diagnostic.labels().map(|label| format!("{label}: {}", label.caption));
        let lines = [diagnostic.message().into()]
            .into_iter()
            .chain(labels)
            .chain(diagnostic.notes().iter().cloned());
        Ok(dapts::ExceptionInfoResponse {
            exception_id: finding.kind.name().into(),
            description: Some(lines.collect::<Vec<_>>().join("\n")),
            break_mode: dapts::ExceptionBreakMode::Always,
            details: None,
        })
    }
}

fn blank_variable() -> dapts::Variable {
    dapts::Variable {
        name: String::new(),
        value: String::new(),
        ty: None,
        evaluate_name: None,
        variables_reference: 0,
        named_variables: None,
        indexed_variables: None,
        presentation_hint: None,
        memory_reference: None,
        declaration_location_reference: None,
        value_location_reference: None,
    }
}
