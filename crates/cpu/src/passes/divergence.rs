//! Finds the shape of every value, and the labels that lanes reach at different times.

use std::ops::Index;

use super::Shape;
use crate::lane::{Access, Action, Edge, Kernel, Label, Memory, Node, Op, Value};

pub(crate) struct Facts {
    /// The lanes in a slice.
    pub width: u32,
    shapes: Vec<Shape>,
    is_divergent: Vec<bool>,
}

impl Index<Value> for Facts {
    type Output = Shape;

    fn index(&self, value: Value) -> &Shape {
        &self.shapes[value.index()]
    }
}

impl Facts {
    /// Whether the value is the same in every lane of a slice.
    pub fn is_uniform(&self, value: Value) -> bool {
        self[value].is_flat() && self[value].run == self.width
    }

    /// Whether jumps to the label must set lanes aside, rather than branch.
    pub fn is_divergent(&self, label: Label) -> bool {
        self.is_divergent[label.index()]
    }

    /// Whether an `If` is a real branch. In collective code, the whole group must agree on it.
    pub fn branches(&self, condition: Value, in_collective: bool) -> bool {
        if in_collective { self[condition].is_group_uniform } else { self.is_uniform(condition) }
    }

    /// Whether the group goes through a node of collective code together, not slice by slice.
    pub fn is_collective(&self, kernel: &Kernel, node: &Node) -> bool {
        match node {
            Node::If { condition, .. } if self.branches(*condition, true) => true,
            _ => has_barrier(kernel, node),
        }
    }

    /// The shape of what a load yields.
    pub fn of_load(&self, access: &Access) -> Shape {
        let mut shape = self[access.location.index];
        if let Action::Load(items) = &access.action {
            shape = items.iter().fold(shape, |shape, item| shape.meet(self[item.guard]));
        }
        let is_own = access.location.memory == Memory::Local;
        if is_own || !shape.is_flat() {
            return Shape::UNKNOWN;
        }
        // One slice may change what the next one reads.
        let is_group_uniform = shape.is_group_uniform && !access.location.memory.is_writable();
        Shape { low_zeros: 0, is_group_uniform, ..shape }
    }
}

pub(super) fn has_barrier(kernel: &Kernel, node: &Node) -> bool {
    match node {
        Node::Barrier => true,
        Node::Block { label, .. } | Node::Loop { label, .. } => kernel[*label].is_collective,
        _ => node.body().iter().any(|node| has_barrier(kernel, node)),
    }
}

/// Starts from everything being uniform, and walks the kernel until nothing more is given up.
pub(crate) fn analyse(kernel: &Kernel, width: u32) -> Facts {
    let mut shapes = vec![Shape::UNKNOWN; kernel.values.len()];
    for value in (0..kernel.values.len() as u32).map(Value) {
        if kernel[value].op.is_ambient() {
            shapes[value.index()] = Shape::of(kernel, value, width, &[]);
        }
    }
    let mut analysis = Analysis {
        kernel,
        facts: Facts { width, shapes, is_divergent: vec![false; kernel.labels.len()] },
        is_reached: vec![false; kernel.labels.len()],
        enclosing: Vec::new(),
        has_changed: true,
    };
    let is_collective = kernel.body.iter().any(|node| has_barrier(kernel, node));
    while std::mem::take(&mut analysis.has_changed) {
        analysis.region(&kernel.body, is_collective);
    }
    analysis.facts
}

struct Analysis<'a> {
    kernel: &'a Kernel,
    facts: Facts,
    is_reached: Vec<bool>,
    enclosing: Vec<Enclosing>,
    has_changed: bool,
}

struct Enclosing {
    label: Option<Label>,
    /// Whether lanes may be waiting at this construct's end, so that no branch can pass it.
    holds_lanes: bool,
}

impl Analysis<'_> {
    fn region(&mut self, region: &[Node], in_collective: bool) {
        for node in region {
            let (label, holds_lanes) = match *node {
                Node::Let(value) => {
                    let shape = Shape::of(self.kernel, value, self.facts.width, &self.facts.shapes);
                    self.facts.shapes[value.index()] = shape;
                    continue;
                }
                Node::Access(ref access) => {
                    self.access(access);
                    continue;
                }
                Node::Jump(edge) => {
                    self.jump(edge, in_collective);
                    continue;
                }
                Node::If { condition, .. } => {
                    (None, !self.facts.branches(condition, in_collective))
                }
                Node::Block { label, .. } => (Some(label), false),
                Node::Loop { label, entry, .. } => {
                    // What a later statement sets aside is waiting by the next iteration.
                    for outer in &mut self.enclosing {
                        outer.holds_lanes |=
                            outer.label.is_some_and(|l| self.facts.is_divergent(l));
                    }
                    self.pass_arguments(entry);
                    (Some(label), false)
                }
                _ => continue,
            };
            let is_collective = in_collective && self.facts.is_collective(self.kernel, node);
            self.enclosing.push(Enclosing { label, holds_lanes });
            self.region(node.body(), is_collective);
            self.enclosing.pop();
        }
    }

    fn access(&mut self, access: &Access) {
        let shape = match &access.action {
            Action::Load(_) => self.facts.of_load(access),
            Action::Atomic(atomic) if atomic.once => {
                Shape { run: self.facts.width, ..Shape::UNKNOWN }
            }
            _ => Shape::UNKNOWN,
        };
        access.results().iter().for_each(|value| self.facts.shapes[value.index()] = shape);
    }

    fn jump(&mut self, edge: Edge, in_collective: bool) {
        let label = self.kernel[edge].label;
        let depth = self.enclosing.iter().rposition(|outer| outer.label == Some(label));
        let (target, crossed) =
            self.enclosing[depth.expect("an enclosing label")..].split_at_mut(1);
        let leaves_slice = self.kernel[label].is_collective && !in_collective;
        if leaves_slice || crossed.iter().any(|inner| inner.holds_lanes) {
            target[0].holds_lanes = true;
            self.has_changed |=
                !std::mem::replace(&mut self.facts.is_divergent[label.index()], true);
        }
        self.pass_arguments(edge);
    }

    fn pass_arguments(&mut self, edge: Edge) {
        let jump = &self.kernel[edge];
        let destination = &self.kernel[jump.label];
        let is_first = !std::mem::replace(&mut self.is_reached[jump.label.index()], true);
        for (&parameter, &argument) in destination.parameters.iter().zip(&jump.arguments) {
            debug_assert_eq!(self.kernel[parameter].op, Op::Parameter);
            let old = self.facts[parameter];
            let mut new =
                if is_first { self.facts[argument] } else { old.meet(self.facts[argument]) };
            // Slices each take their own way through anything that is not collective.
            new.is_group_uniform &= destination.is_collective;
            if self.facts.is_divergent(jump.label) {
                new = Shape::UNKNOWN;
            }
            self.has_changed |= !is_first && new != old && destination.is_loop;
            self.facts.shapes[parameter.index()] = new;
        }
    }
}
