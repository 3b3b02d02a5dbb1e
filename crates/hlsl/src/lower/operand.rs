//! What an expression denotes: a value, or a place that can be read and perhaps written.

use groupshared_ir::{self as ir, Address, Handle, Span, Value, Variable};
use smallvec::SmallVec;

use crate::types::{BitRange, Numeric, Packing, Texels, Type};

/// A scalar, vector or matrix that has been computed. Each row is one IR value.
#[derive(Clone, Copy, Debug)]
pub struct Typed {
    pub ty: Numeric,
    rows: [Value; 4],
}

impl Typed {
    /// A scalar or a vector.
    pub fn new(ty: Numeric, value: Value) -> Self {
        Self { ty, rows: [value; 4] }
    }

    /// Asks for each row in turn.
    pub fn from_rows(ty: Numeric, mut row: impl FnMut(usize) -> Value) -> Self {
        let mut typed = Self::new(ty, row(0));
        for index in 1..ty.rows().into() {
            typed.rows[index] = row(index);
        }
        typed
    }

    /// The value of a scalar or a vector.
    pub fn value(self) -> Value {
        self.rows[0]
    }

    pub fn rows(&self) -> &[Value] {
        &self.rows[..self.ty.rows().into()]
    }

    pub fn at(self, span: Span) -> Operand {
        Operand::temporary(self.ty.into(), Location::Computed(self), span)
    }
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    pub location: Location,
    /// Why this cannot be assigned to, in words that follow "it is".
    pub read_only: Option<&'static str>,
    /// What the place held when it was named, if that had to be kept.
    pub snapshot: Option<Typed>,
    pub span: Span,
}

impl Operand {
    pub fn void(span: Span) -> Self {
        Self::temporary(Type::Void, Location::Nowhere, span)
    }

    pub fn temporary(ty: Type, location: Location, span: Span) -> Self {
        Self { read_only: Some("not a variable"), ..Self::place(ty, location, span) }
    }

    pub fn place(ty: Type, location: Location, span: Span) -> Self {
        Self { ty, location, read_only: None, snapshot: None, span }
    }

    /// A whole variable, whose leaves are `first` and those after it.
    pub fn variable(ty: Type, first: Handle<Variable>, span: Span) -> Self {
        Self::place(ty, Location::Variables(Variables::whole(first)), span)
    }

    /// The kept value if there is one, so that `(a = b).x` does not read shared memory again.
    pub fn settled(self) -> Self {
        self.snapshot.map(|value| value.at(self.span)).unwrap_or(self)
    }

    /// A member, element or component of this.
    pub fn part(&self, ty: Type, location: Location) -> Self {
        Self { ty, location, read_only: self.read_only, snapshot: None, span: self.span }
    }
}

/// Structs and arrays are always in `Variables`, a `Buffer` or `Descriptors`.
#[derive(Clone, Debug)]
pub enum Location {
    Nowhere,
    Computed(Typed),
    /// A resource as a value.
    Handle(Value),
    /// An array of resources within a table, from a `uint` on.
    Descriptors {
        table: Value,
        first: Value,
    },
    Variables(Variables),
    Buffer(BufferPlace),
    Texel(TexelPlace),
    /// A swizzle: the row and column of each component.
    Picks(Box<Operand>, SmallVec<[(u8, u8); 4]>),
    /// The row of a matrix, or the component of a vector, that a `uint` names.
    Indexed(Box<Operand>, Value),
    /// A cast of a place to a scalar, vector or matrix, with the value that it had.
    Cast(Box<Operand>, Typed),
    /// A bit field within an integer.
    Bits(Box<Operand>, BitRange),
}

/// Consecutive IR variables, one for each leaf of a type.
#[derive(Clone, Debug)]
pub struct Variables {
    pub first: Handle<Variable>,
    /// Those of the enclosing arrays.
    pub indices: SmallVec<[Value; 2]>,
    pub component: Option<Value>,
}

impl Variables {
    pub fn whole(first: Handle<Variable>) -> Self {
        Self { first, indices: SmallVec::new(), component: None }
    }

    /// The same, less the first `leaves`.
    pub fn skip(&self, leaves: usize) -> Self {
        Self { first: Handle::new(self.first.index() + leaves), ..self.clone() }
    }

    pub fn indexed(&self, index: Value) -> Self {
        let mut element = self.clone();
        element.indices.push(index);
        element
    }

    pub fn leaf(&self, position: usize) -> ir::Place {
        let variable = Handle::new(self.first.index() + position);
        ir::Place { variable, indices: self.indices.to_vec(), component: self.component }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BufferPlace {
    pub address: Address,
    pub packing: Packing,
    pub row_major: bool,
    /// The bytes between the components of a row of a column-major matrix.
    pub step: Option<u32>,
}

impl BufferPlace {
    pub fn new(address: Address, packing: Packing, row_major: bool) -> Self {
        Self { address, packing, row_major, step: None }
    }

    pub fn advanced(mut self, bytes: u32) -> Self {
        self.address.constant = self.address.constant.saturating_add(bytes);
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TexelPlace {
    pub resource: Value,
    pub texels: Texels,
    pub coordinate: Value,
    pub level: Option<Value>,
}
