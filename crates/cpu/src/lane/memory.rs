//! Accesses to memory.

use smallvec::SmallVec;

use super::{AtomicOp, Size, Value, Values};

/// The bytes on both sides of a plane, so that a run of 64 lanes may hang over its edge.
pub(crate) const PADDING: u32 = 256;

/// The position of a resource among the kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Fixed(u32),
    /// By a value that is the same in every lane of the slice, and is a position in all of them.
    Picked(Value),
    /// A descriptor, by the position of its directory and the offset of its record. That too is the
    /// same in every lane.
    Listed {
        directory: u32,
        record: Value,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Buffer {
        resource: Binding,
        writable: bool,
    },
    /// The hidden counter of a resource.
    Counter(Binding),
    /// The length of each resource's view, by its position.
    Lengths,
    /// A groupshared variable: `start` bytes into scratch memory, with one plane of `length`
    /// elements for each component. Planes lie [`PADDING`] apart.
    Shared {
        start: u32,
        length: u32,
    },
    /// A constant array, `start` bytes into the tables and laid out in the same way.
    Table {
        start: u32,
        length: u32,
    },
    /// Each thread's own arrays, indexed in words. Masking interleaves the lanes of a slice.
    Local,
}

impl Memory {
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Buffer { writable: false, .. } | Self::Table { .. } | Self::Lengths)
    }

    /// The value that picks the resource, if one does.
    pub fn picker(&mut self) -> Option<&mut Value> {
        match self {
            Self::Buffer { resource, .. } | Self::Counter(resource) => match resource {
                Binding::Picked(value) | Binding::Listed { record: value, .. } => Some(value),
                Binding::Fixed(_) => None,
            },
            _ => None,
        }
    }

    /// Whether other cores see it.
    pub fn is_global(self) -> bool {
        matches!(self, Self::Buffer { .. } | Self::Counter(_))
    }

    pub fn may_overlap(self, other: Self) -> bool {
        self == other || [self, other].iter().all(|m| m.is_global() && m.is_writable())
    }
}

/// `index * stride` bytes into a memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub memory: Memory,
    pub index: Value,
    pub stride: u32,
    /// Of each item.
    pub size: Size,
}

/// What is loaded or stored at one offset from a location.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub offset: u32,
    pub value: Value,
    /// Whether the item lies inside the memory, and with it those at lower offsets. Outside, a
    /// buffer reads as zero and drops writes; a plane may be accessed anywhere, padding included.
    pub guard: Value,
}

pub(crate) type Items = SmallVec<[Item; 4]>;

#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub location: Location,
    /// The active lanes. It is just true until masking.
    pub mask: Value,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// By rising offset. What inactive lanes get is unspecified.
    Load(Items),
    /// By rising offset.
    Store(Items),
    Atomic(Atomic),
}

#[derive(Clone, Debug)]
pub(crate) struct Atomic {
    pub op: AtomicOp,
    pub offset: u32,
    pub guard: Value,
    /// Whether each value is the two words of a 64-bit integer.
    pub wide: bool,
    /// The value, then any comparand.
    pub operands: Values,
    /// Empty if unused.
    pub prior: Values,
    /// Whether it is done once for the slice, if any lane is active. Everything else is uniform.
    pub once: bool,
}

impl Access {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        { self.location.memory }.picker().into_iter().for_each(|picker| visit(*picker));
        visit(self.location.index);
        visit(self.mask);
        match &self.action {
            Action::Load(items) => items.iter().for_each(|item| visit(item.guard)),
            Action::Store(items) => items.iter().flat_map(|i| [i.guard, i.value]).for_each(visit),
            Action::Atomic(atomic) => {
                visit(atomic.guard);
                atomic.operands.iter().copied().for_each(visit);
            }
        }
    }

    pub fn results(&self) -> Values {
        match &self.action {
            Action::Load(items) => items.iter().map(|item| item.value).collect(),
            Action::Store(_) => Values::new(),
            Action::Atomic(atomic) => atomic.prior.clone(),
        }
    }
}
