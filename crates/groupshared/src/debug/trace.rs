//! The lines that one thread runs, with what they assign.

use std::fmt;
use std::time::Instant;

use groupshared_ir::{Handle, Scalar, SourceType, Statement, StatementKind, Value, Variable};

use super::numbers::Numbers;
use super::{Debugger, Position};
use crate::Result;

/// What one thread did, from [`Pass::trace`](crate::Pass::trace). It displays with a line for each line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// Its `SV_DispatchThreadID`.
    pub thread: [u32; 3],
    /// The entry point's name.
    pub kernel: String,
    /// In the order in which they ran. A call starts with the line of the function's name, which assigns
    /// the parameters. The caller's line comes again if it then assigns anything.
    pub lines: Vec<TraceLine>,
    /// The thread had not ended after the most lines, or within the device's timeout.
    pub is_cut: bool,
}

/// One run of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceLine {
    /// The file's path or name.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// The line, without its indentation.
    pub text: String,
    /// The function that it is in.
    pub function: String,
    /// The calls between the entry point and here.
    pub depth: usize,
    /// In the order in which they were made.
    pub assignments: Vec<Assignment>,
}

/// It displays as `name = value`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assignment {
    /// Such as `hit.normal`, `tile[3][5]` or `Output[10, 20]`. A function's result is called `return`.
    pub name: String,
    /// Such as `0.25`, `true` or `(1, 0, 0)`. After an atomic, it is what the whole group has left there.
    pub value: String,
    /// The index is out of range, so nothing was written.
    pub is_dropped: bool,
}

/// A line that makes more is listed again for the rest, so that the lines bound a trace.
const ASSIGNMENTS_IN_A_LINE: usize = 32;

impl Trace {
    pub(crate) fn of(debugger: &mut Debugger, most_lines: usize) -> Result<Self> {
        let (module, lane, start) =
            (debugger.contents.symbols.module, debugger.followed, Instant::now());
        let (thread, kernel) = (debugger.thread(), module.name.clone());
        let mut trace = Self { thread, kernel, lines: Vec::new(), is_cut: false };
        let (mut listed_call, mut was_running) = (None, true);
        while let Some((statement, [begins_line])) = debugger.advance([lane])? {
            // Another thread of the group may never end, and what this one did is still of use.
            if debugger.timeout.is_some_and(|timeout| start.elapsed() > timeout) {
                return Ok(Self { is_cut: true, ..trace });
            }
            let (place, is_running) = (&debugger.places[lane], debugger.is_running(lane));
            let assignment = match &statement.kind {
                // The lanes that return are no longer running, but they were for the statement before.
                StatementKind::Return(values) if was_running => {
                    debugger.returned(statement, values)
                }
                _ => is_running.then(|| debugger.assignment(statement)).flatten(),
            };
            was_running = is_running;
            let is_call = is_running && matches!(statement.kind, StatementKind::Call { .. });
            let is_full =
                trace.lines.last().is_none_or(|it| it.assignments.len() == ASSIGNMENTS_IN_A_LINE);
            let needs_line = assignment.is_some() && (is_full || listed_call != Some(place.call));
            if is_call || needs_line || begins_line && module.sources.text(statement.span) != "}" {
                if trace.lines.len() == most_lines {
                    return Ok(Self { is_cut: true, ..trace });
                }
                let at = Position::of(place.span, &module.sources);
                listed_call = Some(place.call);
                trace.lines.push(TraceLine {
                    file: at.file.into(),
                    line: at.line,
                    text: at.short_text(),
                    function: module.functions[place.function].name.clone(),
                    depth: place.stack().count() - 1,
                    assignments: Vec::new(),
                });
            }
            trace
                .lines
                .last_mut()
                .into_iter()
                .for_each(|it| it.assignments.extend(assignment.clone()));
        }
        Ok(trace)
    }
}

impl<'a> Debugger<'a> {
    fn assignment(&self, statement: &'a Statement) -> Option<Assignment> {
        if let StatementKind::Copy { to, .. } = statement.kind {
            return self.copied(to);
        }
        let access =
            self.contents.stepper.access(statement, self.followed).filter(|it| it.is_change)?;
        let module = self.contents.symbols.module;
        // What the compiler keeps for itself is part of no symbol.
        access.variable.is_none_or(|it| module.variables[it].part.is_some()).then_some(())?;
        let is_bytecode =
            module.debug.types.as_slice().first().is_some_and(|it| it.name == SourceType::UNTYPED);
        let is_untyped = is_bytecode && access.ty.scalar == Scalar::U32;
        let value = Numbers { is_untyped, ..Numbers::vector(access.ty, access.bits) }.to_string();
        Some(Assignment { name: access.name, value, is_dropped: !access.is_in_range })
    }

    /// An array is copied one member of its elements at a time, so the whole is shown after the last.
    fn copied(&self, variable: Handle<Variable>) -> Option<Assignment> {
        let module = self.contents.symbols.module;
        let (part, info) = (module.variables[variable].part?, &module.debug);
        (part.index + 1 == info.part_count(info.symbols[part.symbol].ty)).then(|| {
            let whole = self.contents.symbol(part.symbol, self.followed).shown(&self.contents);
            Assignment { name: whole.name, value: whole.value, is_dropped: false }
        })
    }

    /// Only a lone scalar or vector, which no `out` parameter can be taken for.
    fn returned(&self, statement: &Statement, values: &[Value]) -> Option<Assignment> {
        let (&[value], text) =
            (values, self.contents.symbols.module.sources.line_text(statement.span)?)
        else {
            return None;
        };
        let operand = text.split_once("return")?.1.trim_start();
        let (ty, bits) = self.contents.stepper.value(value, self.followed);
        let value = Numbers::vector(ty, bits).to_string();
        (!operand.starts_with(';')).then(|| Assignment {
            name: "return".into(),
            value,
            is_dropped: false,
        })
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const WIDEST: usize = 64;
        let place = |line: &TraceLine| {
            let file = line.file.rsplit(['/', '\\']).next().unwrap_or_default();
            format!("{file}:{}", line.line)
        };
        let code = |line: &TraceLine| "  ".repeat(line.depth) + &line.text;
        let widest = |column: &dyn Fn(&TraceLine) -> String| {
            let widths = self.lines.iter().map(|line| column(line).chars().count());
            widths.filter(|&width| width <= WIDEST).max().unwrap_or(0)
        };
        let ([x, y, z], places, codes) = (self.thread, widest(&place), widest(&code));
        write!(f, "thread ({x}, {y}, {z}) of `{}`", self.kernel)?;
        for line in &self.lines {
            let assignments: Vec<_> = line.assignments.iter().map(Assignment::to_string).collect();
            match assignments.is_empty() {
                true => write!(f, "\n{:places$}  {}", place(line), code(line))?,
                false => write!(
                    f,
                    "\n{:places$}  {:codes$}  │ {}",
                    place(line),
                    code(line),
                    assignments.join("; ")
                )?,
            }
        }
        if self.is_cut {
            write!(f, "\nthe trace is cut after {} lines", self.lines.len())?;
        }
        Ok(())
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remark = if self.is_dropped { " (out of range, so dropped)" } else { "" };
        write!(f, "{} = {}{remark}", self.name, self.value)
    }
}
