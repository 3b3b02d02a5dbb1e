//! Scalars, vectors and matrices, as people and as the compiler read them.

use std::fmt;

use groupshared_ir::{Bits, Scalar, Type};
use half::f16;

#[derive(Clone, Debug)]
pub struct Numbers {
    /// Of the whole, or of one row of a matrix.
    pub row: Type,
    pub is_matrix: bool,
    /// They are words of bytecode, which may hold floats or integers.
    pub is_untyped: bool,
    /// Row by row. One that was never written is absent.
    pub scalars: Vec<Option<Bits>>,
}

impl Numbers {
    pub fn vector(ty: Type, bits: [Bits; 4]) -> Self {
        let scalars = bits.into_iter().take(ty.components.into()).map(Some).collect();
        Self { row: ty, is_matrix: false, is_untyped: false, scalars }
    }

    pub fn type_name(&self) -> String {
        let Type { scalar, components } = self.row;
        match self.is_matrix {
            true => format!("{}{}x{components}", scalar.name(), self.len()),
            false => self.row.to_string(),
        }
    }

    /// Its rows, or else its components.
    pub fn len(&self) -> usize {
        self.scalars.len() / self.width()
    }

    fn width(&self) -> usize {
        if self.is_matrix { self.row.components.into() } else { 1 }
    }

    pub fn part(&self, index: usize) -> Self {
        let scalars = self.scalars[index * self.width()..][..self.width()].to_vec();
        Self {
            row: self.row.with_components(self.width() as u8),
            is_matrix: false,
            scalars,
            ..*self
        }
    }

    /// The same bits as another type.
    pub fn seen_as(&self, scalar: Scalar) -> Self {
        Self { row: self.row.with_scalar(scalar), is_untyped: false, ..self.clone() }
    }

    /// Few integers have the bits of a float of everyday size, and few floats have any others.
    fn scalar_of(&self, bits: Bits) -> Scalar {
        let magnitude = f32::from_bits(bits as u32).abs();
        match self.is_untyped {
            true if (1e-20..1e20).contains(&magnitude) || magnitude.is_infinite() => Scalar::F32,
            true => Scalar::I32,
            false => self.row.scalar,
        }
    }

    /// An expression with exactly this type and value. What was never written is zero, as it runs.
    pub fn to_hlsl(&self) -> String {
        let scalars = self.scalars.iter().map(|bits| bits.unwrap_or(0));
        let literal = |bits: Bits| match self.scalar_of(bits) {
            Scalar::F32 => format!("asfloat({bits}u)"),
            Scalar::F16 => format!("f16tof32({bits}u)"),
            Scalar::F64 => format!("asdouble({}u, {}u)", bits as u32, bits >> 32),
            Scalar::I32 => format!("asint({bits}u)"),
            Scalar::I64 | Scalar::U64 => format!("{bits}ull"),
            _ => format!("{bits}u"),
        };
        let list = scalars.map(literal).collect::<Vec<_>>().join(", ");
        match (self.is_untyped, self.scalars.len()) {
            (true, 1) => list,
            _ => format!("{}({list})", self.type_name()),
        }
    }
}

/// Plain decimals, with as few digits as tell a float from its neighbours.
impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = match self.scalars[..] {
            [None] => return f.write_str("?"),
            [Some(bits)] => bits,
            _ => {
                let parts: Vec<_> = (0..self.len()).map(|it| self.part(it).to_string()).collect();
                return write!(f, "({})", parts.join(", "));
            }
        };
        match self.scalar_of(bits) {
            Scalar::Bool => (bits != 0).fmt(f),
            Scalar::I16 => (bits as i16).fmt(f),
            Scalar::I32 => (bits as i32).fmt(f),
            Scalar::I64 => (bits as i64).fmt(f),
            Scalar::F16 => f16::from_bits(bits as u16).to_f32().fmt(f),
            Scalar::F32 => f32::from_bits(bits as u32).fmt(f),
            Scalar::F64 => f64::from_bits(bits).fmt(f),
            Scalar::U16 | Scalar::U32 | Scalar::U64 | Scalar::Resource => bits.fmt(f),
        }
    }
}
