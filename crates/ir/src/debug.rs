//! The variables of the source, as a person would look at them.
//!
//! A [`Symbol`] is split into **parts**: one for each scalar, vector, row of a matrix or resource
//! in its type, in the order of declaration. An array adds no parts, but gives each part of its
//! element one more dimension. A part lives in a [`Variable`](crate::Variable) or among a function's
//! [`named_values`](crate::Function::named_values), or nowhere if nothing depends on it. No device's
//! results depend on any of this.
//!
//! A module that is compiled for debugging has every symbol, in the order of declaration, keeps each
//! part in a variable, and marks its [steps](Meaning::Step).

use std::ops::Range;

use crate::{Arena, Bits, Handle, Span, Type};

#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub symbols: Arena<Symbol>,
    pub scopes: Arena<Scope>,
    pub types: Arena<SourceType>,
}

impl DebugInfo {
    pub fn part_count(&self, ty: Handle<SourceType>) -> u32 {
        match &self.types[ty].composition {
            Composition::Whole(_) => 1,
            Composition::Matrix { rows, .. } => (*rows).into(),
            Composition::Array { element, .. } => self.part_count(*element),
            Composition::Struct(fields) => {
                fields.last().map_or(0, |last| last.first_part + self.part_count(last.ty))
            }
        }
    }

    /// With no padding, as in groupshared memory.
    pub fn size(&self, ty: Handle<SourceType>) -> u32 {
        match &self.types[ty].composition {
            Composition::Whole(ty) => ty.size(),
            Composition::Matrix { row, rows } => row.size() * u32::from(*rows),
            Composition::Array { element, length } => self.size(*element).saturating_mul(*length),
            Composition::Struct(fields) => {
                let units = fields.chunk_by(|a, b| a.first_part == b.first_part);
                units.map(|unit| self.size(unit[0].ty)).fold(0, u32::saturating_add)
            }
        }
    }

    /// The bytes from one element to the next in each dimension of a part, outermost first.
    pub fn strides(&self, part: Part) -> Vec<u32> {
        let (mut ty, mut index, mut strides) =
            (self.symbols[part.symbol].ty, part.index, Vec::new());
        loop {
            match &self.types[ty].composition {
                &Composition::Array { element, .. } => {
                    strides.push(self.size(element));
                    ty = element;
                }
                Composition::Struct(fields) => {
                    let holder = fields.iter().rfind(|field| field.first_part <= index);
                    let Some(field) = holder else { return strides };
                    (ty, index) = (field.ty, index - field.first_part);
                }
                Composition::Whole(_) | Composition::Matrix { .. } => return strides,
            }
        }
    }
}

/// A local, a parameter, a static or a groupshared variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    pub ty: Handle<SourceType>,
    /// `None` outside any function.
    pub scope: Option<Handle<Scope>>,
    /// Its name in the declaration, from where on it can be seen.
    pub span: Span,
    pub meaning: Meaning,
}

/// Only a module for debugging has any but the first.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// It has parts of its own.
    Variable,
    /// It has another symbol's from this one on, as a parameter does that is passed by reference.
    Alias(Part),
    /// The components of each part.
    Constant(Vec<[Bits; 4]>),
    /// It stands for a statement, and sees the symbols before it in its scopes. Its one part is a
    /// variable whose [`Declare`](crate::StatementKind::Declare) marks where the statement begins.
    Step,
}

/// A function with its parameters, or a statement within one that can declare variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    /// `None` for a function.
    pub parent: Option<Handle<Scope>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceType {
    /// As the language spells it.
    pub name: String,
    pub composition: Composition,
}

impl SourceType {
    /// The name of one whose words may hold floats or integers, as in bytecode.
    pub const UNTYPED: &str = "word";
}

#[derive(Clone, Debug, PartialEq)]
pub enum Composition {
    /// One part: a scalar, a vector, an enum or a resource.
    Whole(Type),
    /// One part for each row.
    Matrix {
        row: Type,
        rows: u8,
    },
    Array {
        element: Handle<SourceType>,
        length: u32,
    },
    Struct(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Empty for a base struct.
    pub name: String,
    pub ty: Handle<SourceType>,
    /// Counted from the first part of the struct.
    pub first_part: u32,
    /// Of a bit field, which shares its part with its neighbours.
    pub bits: Option<Range<u32>>,
}

/// One part of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Part {
    pub symbol: Handle<Symbol>,
    pub index: u32,
}
