//! The lane IR: what one thread does, on words and bools, in structured SSA form.
//!
//! There are no calls, vectors or variables, and no types wider or narrower than 32 bits. Control
//! flow is a tree of labelled regions. Every region ends in a jump or in a construct that is never
//! left by its end, and a value is visible only in its own region and those nested in it. So a
//! value leaves a loop only as the argument of a jump, which is where lanes that leave at different
//! times are blended.
//!
//! Pure operations have no mask: they run in every lane, active or not. Whatever an analysis says
//! of a value is therefore true of all lanes, and memory safety may rest on it.

mod across;
mod bounds;
mod builder;
mod fold;
mod memory;
mod op;
mod print;
mod range;

use std::ops::Index;

use groupshared_passes::Interval;
use smallvec::SmallVec;

pub(crate) use self::builder::{Builder, Var};
pub(crate) use self::fold::SIGN;
pub(crate) use self::memory::*;
pub(crate) use self::op::*;

macro_rules! indices {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
indices!(Value, Label, Edge);

pub(crate) type Values = SmallVec<[Value; 4]>;
pub(crate) type Region = Vec<Node>;

#[derive(Default)]
pub(crate) struct Kernel {
    pub body: Region,
    pub values: Vec<Definition>,
    pub labels: Vec<Destination>,
    pub edges: Vec<Jump>,
}

impl Index<Value> for Kernel {
    type Output = Definition;

    fn index(&self, value: Value) -> &Definition {
        &self.values[value.index()]
    }
}

impl Index<Label> for Kernel {
    type Output = Destination;

    fn index(&self, label: Label) -> &Destination {
        &self.labels[label.index()]
    }
}

impl Index<Edge> for Kernel {
    type Output = Jump;

    fn index(&self, edge: Edge) -> &Jump {
        &self.edges[edge.index()]
    }
}

impl Kernel {
    pub fn constant(&self, value: Value) -> Option<u32> {
        match self[value].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn has_barrier(&self, region: &[Node]) -> bool {
        region.iter().any(|node| match node {
            Node::Barrier => true,
            Node::Block { label, .. } | Node::Loop { label, .. } => self[*label].is_collective,
            _ => self.has_barrier(node.body()),
        })
    }

    /// Splits `x + c` into `x` and the constant. Sums keep their constant outermost.
    pub fn split_constant(&self, value: Value) -> (Value, u32) {
        let definition = &self[value];
        match (definition.op, &definition.operands[..]) {
            (Op::Int(IntOp::Add), &[x, c]) => self.constant(c).map_or((value, 0), |c| (x, c)),
            _ => (value, 0),
        }
    }

    /// Splits a float into what it is the negation of, if it is one, and whether it is.
    pub fn split_negation(&self, value: Value) -> (Value, bool) {
        match (self[value].op, &self[value].operands[..]) {
            (Op::Int(IntOp::Xor), &[x, c]) if self.constant(c) == Some(SIGN) => (x, true),
            _ => (value, false),
        }
    }

    /// Visits the values that a node reads, not counting its nested region.
    pub fn for_each_operand(&self, node: &Node, mut visit: impl FnMut(Value)) {
        match node {
            Node::Let(value) => self[*value].operands.iter().copied().for_each(visit),
            Node::Access(access) => access.for_each_operand(visit),
            Node::If { condition, .. } => visit(*condition),
            Node::Jump(edge) | Node::Loop { entry: edge, .. } => {
                self[*edge].arguments.iter().copied().for_each(visit);
            }
            Node::Assign(pairs) => pairs.iter().for_each(|&(_, value)| visit(value)),
            Node::Slices { vote: Some(vote), .. } => visit(self[*vote].operands[0]),
            Node::Barrier | Node::Fence | Node::Block { .. } | Node::Slices { .. } => {}
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub op: Op,
    pub operands: Values,
    pub kind: Kind,
    pub bounds: Interval,
}

/// `Int` and `Float` are both words, and mix freely. The difference only says whether a value that
/// is the same in all lanes is better kept in a general or in a vector register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Bool,
    Int,
    Float,
}

/// The end of a block, or the start of a loop.
#[derive(Default)]
pub(crate) struct Destination {
    pub parameters: Vec<Value>,
    pub edges: Vec<Edge>,
    pub is_loop: bool,
    /// Whether the construct holds a barrier, so that the whole group goes through it together.
    pub is_collective: bool,
}

pub(crate) struct Jump {
    pub label: Label,
    pub arguments: Vec<Value>,
}

pub(crate) enum Node {
    Let(Value),
    Access(Box<Access>),
    /// Every thread of the group gets here before any goes on.
    Barrier,
    /// Other cores see earlier accesses before later ones.
    Fence,
    /// A jump to the label goes on after the block.
    Block {
        label: Label,
        body: Region,
    },
    /// A jump to the label starts the body again. There is at most one, at the body's very end.
    Loop {
        label: Label,
        entry: Edge,
        body: Region,
    },
    /// The body never falls out of its end. An `else` is what follows the `If` in a block.
    If {
        condition: Value,
        body: Region,
    },
    Jump(Edge),
    /// Runs the body, which does fall out of its end, for each slice of the group in turn. `vote`
    /// is an [`Op::AnyInGroup`] that this defines.
    Slices {
        body: Region,
        vote: Option<Value>,
    },
    /// Sets, all at once, parameters of a collective label that differ between slices.
    Assign(Vec<(Value, Value)>),
}

impl Node {
    pub fn body(&self) -> &[Node] {
        match self {
            Self::Block { body, .. }
            | Self::Loop { body, .. }
            | Self::If { body, .. }
            | Self::Slices { body, .. } => body,
            _ => &[],
        }
    }
}

/// Visits every node of a region in order, each before those nested in it.
pub(crate) fn walk<'a>(region: &'a [Node], visit: &mut impl FnMut(&'a Node)) {
    for node in region {
        visit(node);
        walk(node.body(), visit);
    }
}
