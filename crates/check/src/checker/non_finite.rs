//! Blames the operation that made a NaN or an infinity, once that reaches a resource.
//!
//! Poison is the number of a [`Cause`], with the lane that made the value as its detail.

use groupshared_backend::{Finding, FindingKind};
use groupshared_ir::{BinaryOp, Diagnostic, Handle, Resource, UnaryOp};

use super::numbering::Numbering;
use super::scene::Scene;
use super::{Checker, Poison, Spot, Task};
use crate::findings::Example;

#[derive(Clone, Default)]
pub struct Causes(Numbering<Cause>);

impl Causes {
    /// A NaN is worse than an infinity.
    pub fn worse(&self, a: Poison, b: Poison) -> Poison {
        if self.0.item(b.source).is_nan && !self.0.item(a.source).is_nan { b } else { a }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Named(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cause {
    at: Spot,
    is_nan: bool,
    operation: Operation,
    /// What sort of number each is. A dot product has the most.
    operands: [Option<&'static str>; 8],
    /// Where an infinite operand was made, if the kernel made it.
    infinity: Option<Spot>,
}

impl Checker<'_> {
    /// The poison for a result that is not finite, given each operand and its poison.
    pub fn non_finite(
        &mut self,
        result: f64,
        operation: Operation,
        operands: &[(f64, Poison)],
        lane: usize,
    ) -> Poison {
        let at = self.here();
        let Task::TraceNonFinite(Causes(causes)) = &mut self.task else { return Poison::NONE };
        // An operand that came from a resource has no poison, so neither has what it passes on.
        let passed_on = |is_alike: fn(f64) -> bool| {
            let alike = operands.iter().filter(|operand| is_alike(operand.0));
            alike.map(|operand| operand.1).min_by_key(|poison| !poison.is_some())
        };
        let (is_nan, infinity) = (result.is_nan(), passed_on(f64::is_infinite));
        if let Some(poison) = if is_nan { passed_on(f64::is_nan) } else { infinity } {
            return poison;
        }
        let infinity = infinity.filter(|poison| poison.is_some());
        let cause = Cause {
            at,
            is_nan,
            operation,
            operands: std::array::from_fn(|index| Some(sort_of(operands.get(index)?.0))),
            infinity: infinity.map(|poison| causes.item(poison.source).at),
        };
        Poison { source: causes.number(cause).get(), detail: lane as u32 }
    }

    /// A poisoned value is written to a resource. One that `clamps` makes an infinity harmless.
    pub fn non_finite_output(&mut self, poison: Poison, resource: Handle<Resource>, clamps: bool) {
        let Task::TraceNonFinite(Causes(causes)) = &self.task else { return };
        let (scene, cause) = (&self.scene, causes.item(poison.source));
        if self.stage.view(resource).footprint.is_hidden || clamps && !cause.is_nan {
            return;
        }
        let example = if cause.is_nan { Example::Plain } else { Example::Mild };
        let at = [cause.at, scene.trail.here];
        self.reports.add(scene, FindingKind::NonFinite, at, example, |_| {
            scene.non_finite(cause, resource, poison.detail as usize)
        });
        self.mind_the_limit();
    }
}

impl Scene<'_> {
    fn non_finite(&self, cause: Cause, resource: Handle<Resource>, lane: usize) -> Finding {
        let (thread, name) = (self.thread(lane), self.name(resource));
        let (what, help) = match (cause.is_nan, cause.infinity) {
            (false, _) => ("an infinity", "look for a division by zero or an overflow"),
            (true, None) => ("a NaN", "test or clamp the operands first"),
            (true, Some(_)) => ("a NaN", "keep the operands finite, or test them with `isinf`"),
        };
        let message = format!("{what} that is made here reaches `{name}`");
        let mut diagnostic = Diagnostic::warning(cause.at.span, message)
            .with_caption(format!("{thread} gets it from `{}`", cause.formula()))
            .with_note(format!("help: {help}"));
        if let Some((file, line)) = self.line(self.trail.here.span) {
            diagnostic.notes.insert(0, format!("note: it is written at {file}:{line}"));
        }
        if let Some((file, line)) = cause.infinity.and_then(|spot| self.line(spot.span)) {
            diagnostic.notes.insert(0, format!("note: the infinity comes from {file}:{line}"));
        }
        let (paths, element) = ([cause.at.path], Some(name.clone()));
        self.finding(FindingKind::NonFinite, diagnostic, &paths, element, vec![thread])
    }
}

impl Cause {
    /// Such as `0 * infinity` or `sqrt(negative)`.
    fn formula(&self) -> String {
        let operands: Vec<_> = self.operands.into_iter().flatten().collect();
        let function = match self.operation {
            Operation::Binary(BinaryOp::Add) => return operands.join(" + "),
            Operation::Binary(BinaryOp::Subtract) => return operands.join(" - "),
            Operation::Binary(BinaryOp::Multiply) => return operands.join(" * "),
            Operation::Binary(BinaryOp::Divide) => return operands.join(" / "),
            Operation::Binary(op) => format!("{op:?}").to_lowercase(),
            Operation::Unary(op) => format!("{op:?}").to_lowercase(),
            Operation::Named(name) => name.into(),
        };
        format!("{function}({})", operands.join(", "))
    }
}

fn sort_of(number: f64) -> &'static str {
    match number {
        f64::INFINITY => "infinity",
        f64::NEG_INFINITY => "-infinity",
        0.0 => "0",
        ..0.0 => "negative",
        _ if number.is_nan() => "NaN",
        _ => "positive",
    }
}
