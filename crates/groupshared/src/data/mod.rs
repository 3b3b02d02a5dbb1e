//! Rust values that can cross to a device.

mod check;
mod number;

use std::borrow::Cow;

use half::f16;

pub(crate) use check::{check_constants, check_elements, check_struct, check_struct_array};
pub use number::Number;

use crate::reflect::Scalar;

/// A Rust type that can be an element of a buffer, a texel or a constant.
///
/// It is implemented for `bool`, the integers up to 64 bits, `f32`, `f64`, `half::f16` and arrays
/// of those. Derive it for a struct; it cannot be implemented by hand. Types from a mathematics
/// crate go through their array form.
pub trait Data: Sized + 'static {
    #[doc(hidden)]
    const LAYOUT: &'static HostLayout;

    /// Writes the value into as many zeros as it has bytes.
    #[doc(hidden)]
    fn store(&self, bytes: &mut [u8]);

    #[doc(hidden)]
    fn load(bytes: &[u8]) -> Self;

    #[doc(hidden)]
    fn store_all(values: &[Self]) -> Cow<'_, [u8]> {
        let mut bytes = vec![0; size_of_val(values)];
        for (value, bytes) in values.iter().zip(bytes.chunks_mut(size_of::<Self>().max(1))) {
            value.store(bytes);
        }
        Cow::Owned(bytes)
    }

    #[doc(hidden)]
    fn load_all(bytes: Vec<u8>) -> Vec<Self> {
        bytes.chunks_exact(size_of::<Self>()).map(Self::load).collect()
    }
}

/// Where the parts of a Rust type lie.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum HostLayout {
    Scalar(HostScalar),
    Array { element: &'static HostLayout, length: usize },
    Struct { name: &'static str, size: usize, fields: &'static [HostField] },
}

#[doc(hidden)]
pub struct HostField {
    /// The name to look for in the shader.
    pub name: &'static str,
    pub offset: usize,
    pub layout: &'static HostLayout,
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct HostScalar {
    pub(crate) name: &'static str,
    pub(crate) size: usize,
    /// The shader's type with the same bits.
    pub(crate) twin: Option<Scalar>,
    pub(crate) number: fn(&[u8]) -> Number,
}

impl HostLayout {
    pub(crate) fn size(&self) -> usize {
        match *self {
            Self::Scalar(scalar) => scalar.size,
            Self::Array { element, length } => element.size() * length,
            Self::Struct { size, .. } => size,
        }
    }

    /// The one scalar type, unless there is a struct inside.
    pub(crate) fn scalar(&self) -> Option<HostScalar> {
        match *self {
            Self::Scalar(scalar) => Some(scalar),
            Self::Array { element, .. } => element.scalar(),
            Self::Struct { .. } => None,
        }
    }

    /// The Rust spelling.
    pub(crate) fn name(&self) -> String {
        match *self {
            Self::Scalar(HostScalar { name, .. }) | Self::Struct { name, .. } => name.to_owned(),
            Self::Array { element, length } => format!("[{}; {length}]", element.name()),
        }
    }
}

macro_rules! scalars {
    ($($ty:ident $twin:expr;)*) => {$(
        impl Data for $ty {
            const LAYOUT: &'static HostLayout = &HostLayout::Scalar(HostScalar {
                name: stringify!($ty),
                size: size_of::<$ty>(),
                twin: $twin,
                number: |bytes| Number::from(Self::load(bytes)),
            });

            #[inline]
            fn store(&self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn load(bytes: &[u8]) -> Self {
                bytemuck::pod_read_unaligned(bytes)
            }

            fn store_all(values: &[Self]) -> Cow<'_, [u8]> {
                Cow::Borrowed(bytemuck::cast_slice(values))
            }

            fn load_all(bytes: Vec<u8>) -> Vec<Self> {
                bytemuck::try_cast_vec(bytes)
                    .unwrap_or_else(|(_, bytes)| bytemuck::pod_collect_to_vec(&bytes))
            }
        }
    )*};
}

scalars! {
    u8 None;
    i8 None;
    u16 Some(Scalar::U16);
    i16 Some(Scalar::I16);
    f16 Some(Scalar::F16);
    u32 Some(Scalar::U32);
    i32 Some(Scalar::I32);
    f32 Some(Scalar::F32);
    u64 Some(Scalar::U64);
    i64 Some(Scalar::I64);
    f64 Some(Scalar::F64);
}

impl Data for bool {
    const LAYOUT: &'static HostLayout = &HostLayout::Scalar(HostScalar {
        name: "bool",
        size: 1,
        twin: None,
        number: |bytes| Number::Bool(Self::load(bytes)),
    });

    fn store(&self, bytes: &mut [u8]) {
        bytes[0] = u8::from(*self);
    }

    fn load(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }

    fn store_all(values: &[Self]) -> Cow<'_, [u8]> {
        Cow::Borrowed(bytemuck::cast_slice(values))
    }
}

impl<T: Data, const N: usize> Data for [T; N] {
    const LAYOUT: &'static HostLayout = &HostLayout::Array { element: T::LAYOUT, length: N };

    #[inline]
    fn store(&self, bytes: &mut [u8]) {
        for (i, value) in self.iter().enumerate() {
            value.store(&mut bytes[i * size_of::<T>()..][..size_of::<T>()]);
        }
    }

    #[inline]
    fn load(bytes: &[u8]) -> Self {
        std::array::from_fn(|i| T::load(&bytes[i * size_of::<T>()..][..size_of::<T>()]))
    }

    fn store_all(values: &[Self]) -> Cow<'_, [u8]> {
        T::store_all(values.as_flattened())
    }
}
