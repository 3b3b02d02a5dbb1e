//! Modules, functions and variables.

use std::sync::Arc;

use crate::{
    Arena, Bits, Block, DebugInfo, Definition, Expression, Handle, Message, Part, Resource,
    ResourceArray, SourceMap, Span, StatementKind, Type, walk,
};

/// One compute entry point with everything it reaches, and nothing else.
#[derive(Clone, Debug)]
pub struct Module {
    /// The entry point's name.
    pub name: String,
    pub group_size: [u32; 3],
    /// The least and greatest wave size that `[WaveSize]` allows.
    pub wave_size: Option<(u32, u32)>,
    /// Each four lanes of a wave run a square of 2x2 threads, and not four of a row. The group's
    /// width and height are then even. See [`Self::thread_in_lane`].
    pub has_square_quads: bool,
    /// Takes no parameters and returns nothing. It also runs the initialisers of statics.
    pub entry: Handle<Function>,
    /// Callees come before their callers, so calls never form a cycle.
    pub functions: Arena<Function>,
    pub variables: Arena<Variable>,
    /// What a dispatch must bind, in this order.
    pub resources: Arena<Resource>,
    pub resource_arrays: Arena<ResourceArray>,
    /// Declared in the source but never reached. Devices ignore these.
    pub unused_resources: Vec<Resource>,
    /// What the records in the [`Log`](crate::Log) refer to. Empty unless the shader writes any.
    pub messages: Vec<Message>,
    pub sources: Arc<SourceMap>,
    pub debug: Arc<DebugInfo>,
}

impl Module {
    pub fn threads_per_group(&self) -> u32 {
        self.group_size.iter().product()
    }

    /// The `SV_GroupIndex` of the thread that a lane runs, counting lanes through the whole group.
    pub fn thread_in_lane(&self, lane: u32) -> u32 {
        if !self.has_square_quads {
            return lane;
        }
        let width = self.group_size[0];
        let (pair_of_rows, place) = (lane / (2 * width), lane % (2 * width));
        (2 * pair_of_rows + place / 2 % 2) * width + place / 4 * 2 + place % 2
    }

    pub fn groupshared_bytes(&self) -> u64 {
        let shared = self.variables.as_slice().iter().filter(|v| v.space == Space::GroupShared);
        shared.map(Variable::size).sum()
    }

    /// All that a resource value of the function may be. A table stands for its descriptors.
    pub fn choices<'a>(&'a self, function: &'a Function, value: Value) -> &'a [Handle<Resource>] {
        match &function.values[value].expression {
            Expression::Binding(resource) => std::slice::from_ref(resource),
            Expression::Element { array, .. } => &self.resource_arrays[*array].elements,
            Expression::Descriptor { table, .. } => self.choices(function, *table),
            _ => &[],
        }
    }

    /// The roots and the functions that they reach, each after those it calls.
    pub fn reached_from(&self, roots: &[Handle<Function>]) -> Vec<Handle<Function>> {
        let mut is_reached = vec![false; self.functions.len()];
        roots.iter().for_each(|root| is_reached[root.index()] = true);
        for (handle, function) in self.functions.iter().rev() {
            if is_reached[handle.index()] {
                walk(&function.body, &mut |statement| {
                    if let StatementKind::Call { function, .. } = statement.kind {
                        is_reached[function.index()] = true;
                    }
                });
            }
        }
        self.functions.handles().filter(|function| is_reached[function.index()]).collect()
    }
}

/// Scalars and vectors go in and out by value, so an `inout` parameter is a parameter and a
/// result. Arrays travel through variables, which is sound because nothing recurses.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Function {
    pub name: String,
    /// Values defined as [`Expression::Parameter`](crate::Expression::Parameter).
    pub parameters: Vec<Value>,
    pub results: Vec<Type>,
    pub values: Arena<Definition>,
    /// Running off the end returns, with zeros for any results.
    pub body: Block,
    pub span: Span,
    /// The values that have taken the place of variables which the source sets only once.
    pub named_values: Vec<(Value, Part)>,
}

/// An immutable scalar or vector, private to one function.
///
/// A value may be used by the statements after the one that defines it, in the same block and in
/// blocks nested in those. Anything that must outlive its block goes through a [`Variable`].
pub type Value = Handle<Definition>;

/// A scalar, a vector, or an array of either. Any function may name any variable.
///
/// `groupshared Hit hits[64]` with members `float3 at` and `uint ids[2]` becomes two variables:
/// `hits[].at` with dimensions `[64]`, and `hits[].ids[]` with `[64, 2]`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Variable {
    /// The source spelling, with one `[]` for each dimension.
    pub name: String,
    pub ty: Type,
    /// Outermost first; none is zero. Empty for a single scalar or vector.
    pub dimensions: Vec<u32>,
    pub space: Space,
    pub span: Span,
    /// What it holds of a variable of the source, unless the compiler made it for its own use.
    pub part: Option<Part>,
}

impl Variable {
    /// One that the compiler makes for its own use.
    pub fn temporary(ty: Type, dimensions: Vec<u32>, space: Space, span: Span) -> Self {
        Self { name: String::new(), ty, dimensions, space, span, part: None }
    }

    /// A nameless constant array of `uint`s.
    pub fn table(entries: impl IntoIterator<Item = u32>) -> Self {
        let entries: Arc<[Bits]> = entries.into_iter().map(Bits::from).collect();
        let dimensions = vec![entries.len() as u32];
        Self::temporary(Type::U32, dimensions, Space::Constant(entries), Span::default())
    }

    pub fn element_count(&self) -> u64 {
        self.dimensions.iter().fold(1, |count, &length| count.saturating_mul(length.into()))
    }

    pub fn size(&self) -> u64 {
        self.element_count().saturating_mul(self.ty.size().into())
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Space {
    /// One per thread. It starts as zero and counts as unwritten, as it does again after each
    /// [`StatementKind::Declare`](crate::StatementKind::Declare).
    Local,
    /// One per thread. It starts as zero and counts as written.
    Static,
    /// One per group. It starts as zero and counts as unwritten.
    GroupShared,
    /// A read-only table: every component of every element, in row-major order.
    Constant(Arc<[Bits]>),
}

/// An element of a variable, or one component of that element.
///
/// An index out of range is memory-safe. Such a load yields an unspecified value, and such a store
/// is dropped or lands anywhere in the same variable.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Place {
    pub variable: Handle<Variable>,
    /// One `uint` for each dimension.
    pub indices: Vec<Value>,
    /// A `uint`, for vector variables only.
    pub component: Option<Value>,
}

/// The whole of a variable that is no array.
impl From<Handle<Variable>> for Place {
    fn from(variable: Handle<Variable>) -> Self {
        Self { variable, indices: Vec::new(), component: None }
    }
}
