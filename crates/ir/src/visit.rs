//! Walks over statements, and over the values and variables that they name.

use smallvec::{SmallVec, smallvec};

use crate::{
    Address, AtomicOp, AtomicTarget, Block, Expression, Handle, Place, Sample, SampleMode,
    Statement, StatementKind, Value, Variable, WaveOp,
};

/// Visits every statement of a block in source order, each before those nested in it.
pub fn walk<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.kind.blocks().for_each(|nested| walk(nested, visit));
    }
}

/// Like [`walk`]. The nested blocks walked are those that `visit` leaves in the statement.
pub fn walk_mut(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        statement.kind.blocks_mut().for_each(|nested| walk_mut(nested, visit));
    }
}

/// Writes each visitor once for `&` and once for `&mut`. `$get` is `*` for the first, so that its
/// callbacks take handles by value.
macro_rules! visitors {
    ($operands:ident $resources:ident $variables:ident $blocks:ident [$($mut:tt)?] [$($by:tt)*] [$($get:tt)?]) => {
        impl Place {
            pub fn $operands(&$($mut)? self, mut visit: impl FnMut($($by)* Value)) {
                let Self { variable: _, indices, component } = self;
                indices.into_iter().chain(component).for_each(|value| visit($($get)? value));
            }
        }

        impl Address {
            pub fn $operands(&$($mut)? self, mut visit: impl FnMut($($by)* Value)) {
                let Self { resource, element, offset, constant: _, alignment: _ } = self;
                visit($($get)? resource);
                element.into_iter().chain(offset).for_each(|value| visit($($get)? value));
            }
        }

        impl Expression {
            /// Visits each value that the expression reads.
            pub fn $operands(&$($mut)? self, mut visit: impl FnMut($($by)* Value)) {
                let mut one = |value: &$($mut)? Value| visit($($get)? value);
                match self {
                    Self::Constant(_)
                    | Self::Parameter
                    | Self::CallResult
                    | Self::Builtin(_)
                    | Self::Binding(_) => {}
                    Self::Compose(parts) => parts.into_iter().for_each(one),
                    Self::Swizzle { value, pattern: _ }
                    | Self::Element { index: value, array: _ }
                    | Self::Counter { resource: value, step: _ }
                    | Self::BufferLength(value)
                    | Self::Unary(_, value)
                    | Self::Convert(value)
                    | Self::Bitcast(value)
                    | Self::Wave(
                        WaveOp::Ballot(value)
                        | WaveOp::Reduce(_, value)
                        | WaveOp::Prefix(_, value)
                        | WaveOp::ReadFirst(value)
                        | WaveOp::Derivative { value, .. }
                        | WaveOp::ReadAny(value),
                    ) => one(value),
                    Self::Binary(_, a, b)
                    | Self::Dot(a, b)
                    | Self::Descriptor { table: a, index: b }
                    | Self::Wave(WaveOp::ReadAt { value: a, lane: b }) => {
                        [a, b].into_iter().for_each(one);
                    }
                    Self::MultiplyAdd(a, b, c)
                    | Self::Select { condition: a, accept: b, reject: c } => {
                        [a, b, c].into_iter().for_each(one);
                    }
                    Self::Load(place) => place.$operands(visit),
                    Self::BufferLoad(address) => address.$operands(visit),
                    Self::Atomic { op, target, value } => {
                        match target {
                            AtomicTarget::Variable(place) => place.$operands(&mut visit),
                            AtomicTarget::Buffer(address) => address.$operands(&mut visit),
                            AtomicTarget::Texel { resource, coordinate } => {
                                visit($($get)? resource);
                                visit($($get)? coordinate);
                            }
                        }
                        if let AtomicOp::CompareExchange(expected) = op {
                            visit($($get)? expected);
                        }
                        visit($($get)? value);
                    }
                    Self::TexelLoad { resource, coordinate, level } => {
                        [resource, coordinate].into_iter().chain(level).for_each(one);
                    }
                    Self::TextureSize { resource, mip } => {
                        [resource].into_iter().chain(mip).for_each(one);
                    }
                    Self::Sample(sample) => {
                        let Sample { texture, sampler, coordinate, mode, offset, compare } =
                            &$($mut)? **sample;
                        [texture, sampler, coordinate].into_iter().for_each(&mut one);
                        match mode {
                            SampleMode::Level(level) => one(level),
                            SampleMode::Gradient { x, y, bias, least } => {
                                [x, y].into_iter().chain(bias).chain(least).for_each(&mut one);
                            }
                            SampleMode::Detail { x, y } => [x, y].into_iter().for_each(&mut one),
                            SampleMode::Gather { channel: _ } => {}
                        }
                        offset.into_iter().chain(compare).for_each(one);
                    }
                }
            }

            /// Visits the operands that are resources to access: a texture before its sampler.
            pub fn $resources(&$($mut)? self, mut visit: impl FnMut($($by)* Value)) {
                match self {
                    Self::BufferLoad(Address { resource, .. })
                    | Self::Atomic {
                        target:
                            AtomicTarget::Buffer(Address { resource, .. })
                            | AtomicTarget::Texel { resource, .. },
                        ..
                    }
                    | Self::Counter { resource, .. }
                    | Self::BufferLength(resource)
                    | Self::TexelLoad { resource, .. }
                    | Self::TextureSize { resource, .. } => visit($($get)? resource),
                    Self::Sample(sample) => {
                        visit($($by)* sample.texture);
                        visit($($by)* sample.sampler);
                    }
                    _ => {}
                }
            }

            /// Visits the variable that the expression names, if any.
            pub fn $variables(&$($mut)? self, mut visit: impl FnMut($($by)* Handle<Variable>)) {
                if let Self::Load(place)
                | Self::Atomic { target: AtomicTarget::Variable(place), .. } = self
                {
                    visit($($by)* place.variable);
                }
            }
        }

        impl StatementKind {
            /// Visits each value that the statement itself reads: not those of its nested blocks,
            /// nor the values that a `Let` or `Call` defines, nor the operands of a `Let`.
            pub fn $operands(&$($mut)? self, mut visit: impl FnMut($($by)* Value)) {
                match self {
                    Self::Let(_)
                    | Self::Declare(_)
                    | Self::Copy { .. }
                    | Self::Barrier(_)
                    | Self::Loop { .. }
                    | Self::Break
                    | Self::Continue => {}
                    Self::Store { place, value } => {
                        place.$operands(&mut visit);
                        visit($($get)? value);
                    }
                    Self::BufferStore { address, value } => {
                        address.$operands(&mut visit);
                        visit($($get)? value);
                    }
                    Self::TexelStore { resource, coordinate, value } => {
                        visit($($get)? resource);
                        visit($($get)? coordinate);
                        visit($($get)? value);
                    }
                    Self::Call { arguments: values, .. } | Self::Return(values) => {
                        values.into_iter().for_each(|value| visit($($get)? value));
                    }
                    Self::If { condition: value, .. } | Self::Switch { selector: value, .. } => {
                        visit($($get)? value);
                    }
                }
            }

            /// Visits the operand that is the resource of a store.
            pub fn $resources(&$($mut)? self, mut visit: impl FnMut($($by)* Value)) {
                if let Self::BufferStore { address: Address { resource, .. }, .. }
                | Self::TexelStore { resource, .. } = self
                {
                    visit($($get)? resource);
                }
            }

            /// Visits each variable that a `Declare`, `Store` or `Copy` names.
            pub fn $variables(&$($mut)? self, mut visit: impl FnMut($($by)* Handle<Variable>)) {
                match self {
                    Self::Declare(variable) | Self::Store { place: Place { variable, .. }, .. } => {
                        visit($($get)? variable);
                    }
                    Self::Copy { from, to } => {
                        visit($($get)? from);
                        visit($($get)? to);
                    }
                    _ => {}
                }
            }

            /// The blocks nested directly in the statement, in source order.
            pub fn $blocks(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Block> {
                let blocks: SmallVec<[_; 2]> = match self {
                    Self::If { accept: a, reject: b, .. }
                    | Self::Loop { body: a, continuing: b, .. } => smallvec![a, b],
                    Self::Switch { cases, .. } => {
                        cases.into_iter().map(|case| &$($mut)? case.body).collect()
                    }
                    _ => SmallVec::new(),
                };
                blocks.into_iter()
            }
        }
    };
}

visitors!(for_each_operand for_each_resource for_each_variable blocks [] [] [*]);
visitors!(
    for_each_operand_mut for_each_resource_mut for_each_variable_mut blocks_mut [mut] [&mut] []
);
