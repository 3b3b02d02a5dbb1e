//! The ways in which bytes hold a number.

use std::fmt;

use groupshared::reflect::Scalar;
use groupshared::{Encoding, Format, Number};
use half::f16;

use crate::{Error, Result};

/// How bytes hold one number. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Zero or not.
    Bool(u8),
    /// An unsigned integer.
    Uint(u8),
    /// A signed integer.
    Int(u8),
    /// An IEEE float.
    Float(u8),
    /// From 0 to 1 in 255 steps.
    Unorm8,
    /// One of the four channels of a whole texel, for formats that the others cannot describe.
    Channel(Format, u8),
}

impl Kind {
    /// The names of scalar types in HLSL, and of 8-bit integers.
    pub const NAMES: &[(&str, Self)] = &[
        ("float", Self::Float(4)),
        ("int", Self::Int(4)),
        ("uint", Self::Uint(4)),
        ("bool", Self::Bool(4)),
        ("half", Self::Float(2)),
        ("double", Self::Float(8)),
        ("int8_t", Self::Int(1)),
        ("uint8_t", Self::Uint(1)),
        ("int16_t", Self::Int(2)),
        ("uint16_t", Self::Uint(2)),
        ("int32_t", Self::Int(4)),
        ("uint32_t", Self::Uint(4)),
        ("int64_t", Self::Int(8)),
        ("uint64_t", Self::Uint(8)),
        ("float16_t", Self::Float(2)),
        ("float32_t", Self::Float(4)),
        ("float64_t", Self::Float(8)),
    ];

    /// `uint`
    pub const UINT: Self = Self::Uint(4);
    /// `float`
    pub const FLOAT: Self = Self::Float(4);

    /// The bytes that hold it.
    pub fn size(self) -> usize {
        match self {
            Self::Bool(size) | Self::Uint(size) | Self::Int(size) | Self::Float(size) => {
                size.into()
            }
            Self::Unorm8 => 1,
            Self::Channel(format, _) => format.texel_size() as usize,
        }
    }

    /// Whether its values are whole.
    pub fn is_integer(self) -> bool {
        match self {
            Self::Bool(_) | Self::Uint(_) | Self::Int(_) => true,
            Self::Float(_) | Self::Unorm8 => false,
            Self::Channel(format, _) => super::is_integer_format(format),
        }
    }

    /// The kind that a NumPy array of it has. A byte stands for `Unorm8` there.
    pub fn in_array(self) -> Self {
        match self {
            Self::Bool(_) => Self::Bool(1),
            Self::Channel(..) if self.is_integer() => Self::UINT,
            Self::Channel(..) => Self::FLOAT,
            kind => kind,
        }
    }

    /// The least and greatest finite value.
    pub fn range(self) -> (Number, Number) {
        let integers = |least, greatest| (Number::Integer(least), Number::Integer(greatest));
        let floats = |least, greatest| (Number::Float(least), Number::Float(greatest));
        match self {
            Self::Bool(_) => integers(0, 1),
            Self::Uint(size) => integers(0, (1 << (8 * size)) - 1),
            Self::Int(size) => integers(-1 << (8 * size - 1), (1 << (8 * size - 1)) - 1),
            Self::Float(2) => floats(f16::MIN.into(), f16::MAX.into()),
            Self::Float(4) => floats(f32::MIN.into(), f32::MAX.into()),
            Self::Float(_) => floats(f64::MIN, f64::MAX),
            Self::Unorm8 => floats(0.0, 1.0),
            Self::Channel(format, channel) => match format.encoding() {
                Encoding::Unorm | Encoding::Srgb => floats(0.0, 1.0),
                Encoding::Snorm => floats(-1.0, 1.0),
                Encoding::Uint => integers(0, (1 << format.channel_bits()[channel as usize]) - 1),
                _ => floats(0.0, 65408.0),
            },
        }
    }

    /// The bits of the scalar that `bytes` starts with. For a `Channel`, of its whole texel.
    pub fn bits(self, bytes: &[u8]) -> u64 {
        match *bytes.split_at(self.size()).0 {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref wide => u64::from_le_bytes(*wide.first_chunk().expect("a scalar of 8 bytes")),
        }
    }

    /// The value of the scalar that `bytes` starts with.
    pub fn read(self, bytes: &[u8]) -> Number {
        let bits = self.bits(bytes);
        match self {
            Self::Bool(_) => Number::Integer((bits != 0).into()),
            Self::Uint(_) => Number::Integer(bits.into()),
            Self::Int(size) => {
                let spare = 64 - 8 * size;
                Number::Integer(((bits << spare) as i64 >> spare).into())
            }
            Self::Float(2) => Number::Float(f16::from_bits(bits as u16).into()),
            Self::Float(4) => Number::Float(f32::from_bits(bits as u32).into()),
            Self::Float(_) => Number::Float(f64::from_bits(bits)),
            Self::Unorm8 => Number::Float(bits as f64 / 255.0),
            Self::Channel(format, channel) => {
                let value = format.decode(bytes)[channel as usize];
                if self.is_integer() {
                    Number::Integer(value as i128)
                } else {
                    Number::Float(value)
                }
            }
        }
    }

    /// Rounds to the nearest float or code, but refuses what lies outside the type's range.
    pub fn write(self, number: Number, bytes: &mut [u8]) -> Result<()> {
        let misfit = || Error::DoesNotFit { number, kind: self };
        let size = self.size();
        let bits = match (self, number) {
            (Self::Channel(..), Number::Bits(_)) => {
                return Err(Error::BitPattern { kind: self });
            }
            (_, Number::Bits(bits)) if size < 8 && bits >> (8 * size) != 0 => return Err(misfit()),
            (_, Number::Bits(bits)) => bits,
            (Self::Float(_), _) => {
                let value = number.to_f64();
                let (bits, is_finite) = match size {
                    2 => (f16::from_f64(value).to_bits().into(), f16::from_f64(value).is_finite()),
                    4 => ((value as f32).to_bits().into(), (value as f32).is_finite()),
                    _ => (value.to_bits(), true),
                };
                if value.is_finite() && !is_finite {
                    return Err(misfit());
                }
                bits
            }
            _ if !self.holds(number) => return Err(misfit()),
            (Self::Unorm8, _) => (number.to_f64() * 255.0 + 0.5) as u64,
            (Self::Channel(format, channel), _) => {
                let mut texel = format.decode(bytes);
                texel[channel as usize] = number.to_f64();
                format.encode(texel, bytes);
                return Ok(());
            }
            _ => number.to_integer().ok_or_else(misfit)? as u64,
        };
        bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        Ok(())
    }

    fn holds(self, number: Number) -> bool {
        match (self.range(), number.to_f64()) {
            ((Number::Integer(least), Number::Integer(greatest)), _) => {
                number.to_integer().is_some_and(|value| (least..=greatest).contains(&value))
            }
            ((least, greatest), value) => {
                let is_small_float =
                    matches!(self, Self::Channel(f, _) if f.encoding() == Encoding::Float);
                (least.to_f64()..=greatest.to_f64()).contains(&value)
                    || is_small_float && (value.is_nan() || value == f64::INFINITY)
            }
        }
    }

    /// The value in the fewest digits that tell it from its neighbours.
    pub fn display(self, bytes: &[u8]) -> String {
        match (self, self.read(bytes)) {
            (Self::Bool(_), value) => (value != Number::Integer(0)).to_string(),
            (Self::Float(8), value) | (_, value @ Number::Integer(_)) => value.to_string(),
            (_, value) => format!("{:?}", value.to_f64() as f32),
        }
    }
}

impl From<Scalar> for Kind {
    fn from(scalar: Scalar) -> Self {
        let size = scalar.size() as u8;
        match scalar {
            Scalar::Bool => Self::Bool(size),
            Scalar::F16 | Scalar::F32 | Scalar::F64 => Self::Float(size),
            Scalar::I16 | Scalar::I32 | Scalar::I64 => Self::Int(size),
            _ => Self::Uint(size),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, Self::NAMES.iter().find(|(_, kind)| kind == self)) {
            (_, Some((name, _))) => f.write_str(name),
            (Self::Channel(format, _), _) => write!(f, "a channel of {format}"),
            (Self::Unorm8, _) => f.write_str("8-bit UNORM, which runs from 0 to 1"),
            _ => f.write_str("bool"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(kind: Kind, text: &str) -> Option<u64> {
        let mut bytes = [0; 8];
        kind.write(text.parse().ok()?, &mut bytes).ok()?;
        Some(u64::from_le_bytes(bytes))
    }

    #[test]
    fn numbers_convert_by_value_or_not_at_all() {
        for (kind, text, bits) in [
            (Kind::FLOAT, " 1 ", Some(0x3f80_0000)),
            (Kind::FLOAT, "-.5f", Some(0xbf00_0000)),
            (Kind::FLOAT, "inf", Some(0x7f80_0000)),
            (Kind::FLOAT, "1e39", None),
            (Kind::Float(2), "65504", Some(0x7bff)),
            (Kind::Float(2), "70000", None),
            (Kind::UINT, "0xFFFFFFFFu", Some(0xffff_ffff)),
            (Kind::UINT, "1e3", Some(1000)),
            (Kind::UINT, "4294967296", None),
            (Kind::UINT, "-1", None),
            (Kind::UINT, "1.5", None),
            (Kind::UINT, "nan", None),
            (Kind::Int(2), "-32768", Some(0x8000)),
            (Kind::Uint(8), "18446744073709551615", Some(u64::MAX)),
            (Kind::Bool(4), "True", Some(1)),
            (Kind::Bool(4), "2", None),
            (Kind::Unorm8, "0.5", Some(128)),
            (Kind::Unorm8, "255", None),
            (Kind::Channel(Format::Rg8Snorm, 1), "-1", Some(0x8100)),
        ] {
            assert_eq!(stored(kind, text), bits, "{text} as {kind}");
        }
    }
}
