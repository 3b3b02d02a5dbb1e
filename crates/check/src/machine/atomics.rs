//! Atomics and hidden counters, which the lanes of a statement make one after another.

use groupshared_backend::Result;
use groupshared_ir::{
    AtomicOp, AtomicTarget, Bits, CounterStep, Handle, Log, Resource, Scalar, Value,
};

use super::buffers::Reach;
use super::textures::Texel;
use super::{Machine, Register};
use crate::checker::{Manner, Signal, Subject};
use crate::scalar;

impl<'a> Machine<'a> {
    pub(super) fn counter(
        &mut self,
        out: Register,
        resource: Handle<Resource>,
        step: CounterStep,
        is_heeded: bool,
        lanes: &[usize],
    ) {
        let Some(memory) = self.buffer(resource).and_then(|buffer| buffer.counter) else {
            return self.registers.clear(out, lanes);
        };
        let stepped = |count: Bits| match step {
            CounterStep::Increment => Scalar::U32.wrap(count + 1),
            CounterStep::Decrement => Scalar::U32.wrap(count.wrapping_sub(1)),
        };
        for lane in self.direction.lanes(lanes) {
            let before = self.stage.memories.update(memory, 0..4, stepped);
            let yielded = if step == CounterStep::Increment { before } else { stepped(before) };
            self.registers.set(out, lane, yielded);
            self.checker.counter(resource, is_heeded, lane);
        }
    }

    /// `resource` is the one that the target's operand stands for.
    pub(super) fn atomic(
        &mut self,
        out: Register,
        op: AtomicOp,
        (target, resource): (&'a AtomicTarget, Option<Handle<Resource>>),
        operand: Value,
        is_heeded: bool,
        lanes: &[usize],
    ) -> Result<()> {
        let (function, memories) = (scalar::atomic(op, out.ty.scalar), &self.stage.memories);
        let manner = Manner::of_atomic(op, out.ty.scalar, is_heeded);
        let variable = match target {
            AtomicTarget::Variable(place) => Some(self.target(place, lanes)),
            _ => None,
        };
        for lane in self.direction.lanes(lanes) {
            let bits = |value| self.registers.get(self.register(value), lane);
            let expected =
                if let AtomicOp::CompareExchange(value) = op { Some(bits(value)) } else { None };
            let operand = bits(operand);
            let update = |prior| match expected {
                Some(expected) if expected != prior => prior,
                _ => function(prior, operand),
            };
            let overwrites = op == AtomicOp::Exchange;
            let signal =
                |prior| Signal { is_heeded, changes: update(prior) != prior, overwrites, manner };
            let (resource, cells, prior) = match (target, variable, resource) {
                (_, Some(variable), _) => {
                    self.update_variable(out, variable, update, signal, lane)?;
                    continue;
                }
                (AtomicTarget::Buffer(address), _, Some(resource)) => {
                    let Reach { memory, base, bytes } =
                        self.reach_for_writing(&address.on(resource), out, lane);
                    let prior = match bytes.is_empty() {
                        true => 0,
                        false => {
                            memories.update(memory, base + bytes.start..base + bytes.end, update)
                        }
                    };
                    let is_log = self.stage.view(resource).footprint.is_hidden;
                    if is_log && address.constant == Log::DROPPED {
                        self.checker.depend_on_order();
                    }
                    (resource, self.checker.cells(resource, base, bytes).1, prior)
                }
                (&AtomicTarget::Texel { coordinate, .. }, _, Some(resource)) => {
                    match self.texel(resource, coordinate, None, lane) {
                        Some(Texel { memory, bytes, cells }) => {
                            let end = bytes.end.min(bytes.start + out.ty.size() as usize);
                            let prior = memories.update(memory, bytes.start..end, update);
                            (resource, cells, prior)
                        }
                        None => (resource, 0..0, 0),
                    }
                }
                _ => unreachable!("only an atomic on a variable has no resource"),
            };
            self.checker.atomic(Subject::Resource(resource), cells, signal(prior), lane)?;
            self.registers.set(out, lane, prior);
        }
        Ok(())
    }
}
