//! Reorders straight code so that the processor has other work while it waits for a result.
//!
//! A core looks only some dozens of vector instructions ahead. One texture sample is a chain several
//! times as long as that, so samples in their written order would hardly overlap. This runs a rough
//! clock, keeps the written order while that does not stall, and otherwise takes the next thing that
//! is ready.
//!
//! Before and after: the kernel is masked. Only what has no effect, and reads nothing that can
//! change, has moved, and never past a node that has one.

use std::collections::BTreeSet;

use super::divergence::Facts;
use crate::lane::{
    Action, FloatOp, FloatUnaryOp, IntOp, Kernel, Label, Node, Op, Region, Value, Values, walk,
};

/// The clock counts instructions, of which a core runs about this many in a cycle.
const CYCLE: u32 = 3;
/// A wait that the core hides by itself.
const SLACK: u32 = 12 * CYCLE;
/// How many nodes ahead to look for work. What is done early holds a register meanwhile.
const HORIZON: usize = 256;

pub(crate) fn schedule(kernel: &mut Kernel, facts: &Facts, registers: u32) {
    let mut body = std::mem::take(&mut kernel.body);
    let makers = vec![None; kernel.values.len()];
    Scheduler { kernel, facts, registers, makers }.region(&mut body);
    kernel.body = body;
}

struct Scheduler<'a> {
    kernel: &'a Kernel,
    facts: &'a Facts,
    registers: u32,
    /// For each value of the current stretch, the node that defines it.
    makers: Vec<Option<u32>>,
}

#[derive(Default)]
struct Task {
    users: Values,
    /// Its operands that are still to be placed.
    missing: u32,
    ready_at: u32,
}

impl Scheduler<'_> {
    fn region(&mut self, region: &mut Region) {
        let mut stretch = Vec::new();
        for mut node in std::mem::take(region) {
            if let Node::Block { body, .. } | Node::Loop { body, .. } | Node::If { body, .. } =
                &mut node
            {
                self.region(body);
            }
            if self.can_move(&node, None) {
                stretch.push(Some(node));
            } else {
                self.reorder(&mut stretch, region);
                region.push(node);
            }
        }
        self.reorder(&mut stretch, region);
    }

    /// `outermost` is the label of the block that is to move. Labels are numbered as they begin.
    fn can_move(&self, node: &Node, outermost: Option<Label>) -> bool {
        let all = |body: &[Node], outermost| body.iter().all(|node| self.can_move(node, outermost));
        match node {
            Node::Let(value) => self.kernel[*value].op.is_pure(),
            Node::Access(access) => {
                matches!(access.action, Action::Load(_)) && !access.location.memory.is_writable()
            }
            Node::Block { label, body } => all(body, outermost.or(Some(*label))),
            Node::If { body, .. } => outermost.is_some() && all(body, outermost),
            Node::Jump(edge) => outermost.is_some_and(|it| self.kernel[*edge].label >= it),
            _ => false,
        }
    }

    fn results(&self, node: &Node) -> Values {
        match node {
            Node::Let(value) => Values::from_slice(&[*value]),
            Node::Access(access) => access.results(),
            Node::Block { label, .. } => self.kernel[*label].parameters[..].into(),
            _ => Values::new(),
        }
    }

    /// The instructions of a node for one register, and the cycles until its results.
    fn cost(&self, node: &Node) -> (u32, u32) {
        match node {
            Node::Let(value) if self.facts.is_uniform(*value) => (0, 0),
            Node::Let(value) => match self.kernel[*value].op {
                Op::Float(FloatOp::Div) | Op::FloatUnary(FloatUnaryOp::Sqrt) => (2, 12),
                Op::FloatUnary(FloatUnaryOp::Rsqrt) => (6, 20),
                Op::FloatUnary(FloatUnaryOp::HalfToFloat) => (2, 10),
                Op::Float(FloatOp::MinOrSecond | FloatOp::MaxOrSecond) | Op::Select => (1, 2),
                Op::Int(IntOp::Mul)
                | Op::Float(_)
                | Op::Precise(_)
                | Op::FloatUnary(_)
                | Op::Fma { .. } => (1, 4),
                op => (op.cost(), op.cost()),
            },
            Node::Access(access) => {
                let words = access.results().len() as u32;
                if self.facts[access.location.index].is_linear() {
                    (2 * words, 8)
                } else {
                    (8 + 4 * words, 24)
                }
            }
            _ => (8, 4),
        }
    }

    /// Moves a stretch of nodes to the end of a region.
    fn reorder(&mut self, stretch: &mut Vec<Option<Node>>, region: &mut Region) {
        let mut tasks: Vec<Task> = Vec::with_capacity(stretch.len());
        for (node, place) in stretch.iter().flatten().zip(0..) {
            let mut missing = 0;
            walk(std::slice::from_ref(node), &mut |inner| {
                self.kernel.for_each_operand(inner, |operand| {
                    if let Some(maker) = self.makers[operand.index()] {
                        tasks[maker as usize].users.push(Value(place));
                        missing += 1;
                    }
                });
            });
            tasks.push(Task { missing, ..Task::default() });
            self.results(node).iter().for_each(|value| self.makers[value.index()] = Some(place));
        }
        let mut ready: BTreeSet<_> =
            (0..tasks.len()).filter(|&it| tasks[it].missing == 0).collect();
        let mut clock = 0;
        while let Some(&first) = ready.first() {
            let mut next = first;
            for &place in ready.range(..=first + HORIZON) {
                if tasks[place].ready_at < tasks[next].ready_at {
                    next = place;
                }
                if tasks[next].ready_at <= clock + SLACK {
                    break;
                }
            }
            ready.remove(&next);
            let node = stretch[next].take().expect("a node is placed once");
            let (instructions, cycles) = self.cost(&node);
            let start = clock.max(tasks[next].ready_at);
            clock = clock.max(start.saturating_sub(SLACK)) + instructions * self.registers;
            for user in std::mem::take(&mut tasks[next].users) {
                let task = &mut tasks[user.index()];
                task.ready_at = task.ready_at.max(start + cycles * CYCLE);
                task.missing -= 1;
                ready.extend((task.missing == 0).then_some(user.index()));
            }
            self.results(&node).iter().for_each(|value| self.makers[value.index()] = None);
            region.push(node);
        }
        stretch.clear();
    }
}
