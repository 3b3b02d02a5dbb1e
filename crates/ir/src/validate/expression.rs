//! The types that each expression takes and yields.

use super::{Check, Scope, constant};
use crate::{BinaryOp, Builtin, Expression, Scalar, Type, UnaryOp, WaveOp, WaveReduction};

impl Scope<'_> {
    pub(super) fn expression(&self, ty: Type, expression: &Expression) -> Check {
        let yields = self.result_type(ty, expression)?;
        ensure!(yields == ty, "it yields {yields}");
        Ok(())
    }

    /// `declared` supplies whatever the operands leave open.
    fn result_type(&self, declared: Type, expression: &Expression) -> Check<Type> {
        let count = usize::from(declared.components);
        Ok(match *expression {
            Expression::Constant(bits) => {
                bits.iter().try_for_each(|&bits| constant(declared.scalar, bits))?;
                ensure!(bits[count..].iter().all(|&bits| bits == 0), "spare components are set");
                declared
            }
            Expression::Parameter | Expression::CallResult => {
                return Err("no `Let` can define it".into());
            }
            Expression::Builtin(builtin) => match builtin {
                Builtin::DispatchThreadId | Builtin::GroupId | Builtin::GroupThreadId => {
                    Type::new(Scalar::U32, 3)
                }
                Builtin::GroupIndex | Builtin::WaveLaneIndex | Builtin::WaveLaneCount => Type::U32,
            },
            Expression::Binding(resource) => {
                self.module.resources.get(resource).ok_or("no such resource")?;
                Type::RESOURCE
            }
            Expression::Element { array, index } => {
                self.module.resource_arrays.get(array).ok_or("no such array")?;
                self.expect(index, Type::U32)?;
                Type::RESOURCE
            }
            Expression::Descriptor { table, index } => {
                self.any_operand(table)?;
                ensure!(self.is_table(table), "{table:?} is not a table");
                self.expect(index, Type::U32)?;
                Type::RESOURCE
            }
            Expression::Compose(ref parts) => {
                let mut components = 0u8;
                for &part in parts {
                    let part = self.operand(part)?;
                    ensure!(part.scalar == declared.scalar, "a part is {part}");
                    components = components.saturating_add(part.components);
                }
                declared.with_components(components)
            }
            Expression::Swizzle { value, pattern } => {
                let ty = self.operand(value)?;
                let in_range = pattern[..count].iter().all(|&index| index < ty.components);
                ensure!(in_range, "it picks a component that {ty} lacks");
                declared.with_scalar(ty.scalar)
            }
            Expression::Unary(op, value) => {
                let ty = self.operand(value)?;
                ty.with_scalar(unary_result(op, ty.scalar).ok_or_else(|| refuses(ty))?)
            }
            Expression::Binary(op, a, b) => {
                let ty = self.operand(a)?;
                self.expect(b, ty)?;
                ensure!(binary_takes(op, ty.scalar), "{}", refuses(ty));
                if op.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty }
            }
            Expression::MultiplyAdd(a, b, c) => {
                [a, b, c].into_iter().try_for_each(|value| self.expect(value, declared))?;
                ensure!(declared.scalar.is_float(), "{}", refuses(declared));
                declared
            }
            Expression::Dot(a, b) => {
                let ty = self.operand(a)?;
                self.expect(b, ty)?;
                ensure!(ty.scalar.is_float(), "{}", refuses(ty));
                ty.with_components(1)
            }
            Expression::Select { condition, accept, reject } => {
                self.expect(condition, declared.with_scalar(Scalar::Bool))?;
                self.expect(accept, declared)?;
                self.operand(reject)?
            }
            Expression::Convert(value) => self.operand(value)?.with_scalar(declared.scalar),
            Expression::Bitcast(value) => {
                let ty = self.operand(value)?;
                let has_bool = ty.scalar == Scalar::Bool || declared.scalar == Scalar::Bool;
                ensure!(!has_bool && ty.scalar.size() == declared.scalar.size(), "{}", refuses(ty));
                ty.with_scalar(declared.scalar)
            }
            Expression::Load(ref place) => self.place(place)?,
            Expression::BufferLoad(ref address) => {
                self.address(address, declared)?;
                declared
            }
            Expression::Atomic { op, ref target, value } => self.atomic(op, target, value)?,
            Expression::Counter { resource, step: _ } => self.counter(resource)?,
            Expression::BufferLength(resource) => self.buffer_length(resource)?,
            Expression::TexelLoad { resource, coordinate, level } => {
                self.texel_load(resource, coordinate, level)?
            }
            Expression::TextureSize { resource, mip } => self.texture_size(resource, mip)?,
            Expression::Sample(ref sample) => self.sample(sample)?,
            Expression::Wave(op) => self.wave(op)?,
        })
    }

    fn wave(&self, op: WaveOp) -> Check<Type> {
        use WaveReduction::*;
        match op {
            WaveOp::Ballot(value) => {
                self.expect(value, Type::BOOL)?;
                Ok(Type::new(Scalar::U32, 4))
            }
            WaveOp::Reduce(reduction, value) | WaveOp::Prefix(reduction, value) => {
                let ty = self.operand(value)?;
                let takes = match reduction {
                    Sum | Product => ty.scalar != Scalar::Bool,
                    _ if matches!(op, WaveOp::Prefix(..)) => false,
                    Min | Max => ty.scalar != Scalar::Bool,
                    And | Or => !ty.scalar.is_float(),
                    Xor => ty.scalar.is_integer(),
                };
                ensure!(takes, "{}", refuses(ty));
                Ok(ty)
            }
            WaveOp::ReadFirst(value) => self.operand(value),
            WaveOp::ReadAny(value) => self.expect(value, Type::U32).map(|()| Type::U32),
            WaveOp::Derivative { value, .. } => {
                let ty = self.operand(value)?;
                ensure!(matches!(ty.scalar, Scalar::F16 | Scalar::F32), "{}", refuses(ty));
                Ok(ty)
            }
            WaveOp::ReadAt { value, lane } => {
                self.expect(lane, Type::U32)?;
                self.operand(value)
            }
        }
    }
}

fn refuses(ty: Type) -> String {
    format!("it cannot take {ty}")
}

fn unary_result(op: UnaryOp, scalar: Scalar) -> Option<Scalar> {
    use UnaryOp::*;
    let takes = match op {
        Negate => scalar != Scalar::Bool,
        Not => !scalar.is_float(),
        Abs => scalar.is_signed() || scalar.is_float(),
        Saturate | Floor | Ceil | Trunc | Round | Frac => scalar.is_float(),
        Sqrt | Rsqrt | Exp2 | Log2 | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh => {
            matches!(scalar, Scalar::F16 | Scalar::F32)
        }
        NonUniform | CountBits | ReverseBits | FirstBitHigh | FirstBitLow => scalar == Scalar::U32,
        F32ToF16 => return (scalar == Scalar::F32).then_some(Scalar::U32),
        F16ToF32 => return (scalar == Scalar::U32).then_some(Scalar::F32),
    };
    takes.then_some(scalar)
}

fn binary_takes(op: BinaryOp, scalar: Scalar) -> bool {
    use BinaryOp::*;
    match op {
        Add | Subtract | Multiply | Divide | Min | Max => scalar != Scalar::Bool,
        Remainder => scalar.is_integer(),
        Less | LessEqual | Greater | GreaterEqual => scalar != Scalar::Bool,
        Pow => matches!(scalar, Scalar::F16 | Scalar::F32),
        And | Or | Xor => !scalar.is_float(),
        ShiftLeft | ShiftRight => scalar.is_integer(),
        Equal | NotEqual => true,
    }
}
