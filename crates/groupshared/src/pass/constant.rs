//! Writes values into constant buffers.

use smallvec::SmallVec;

use super::names::Part;
use crate::data::{HostLayout, HostScalar, check_struct, check_struct_array};
use crate::reflect::{Layout, Scalar, Shape};
use crate::{Data, Error, Number, Result};

/// What [`Pass::set`](crate::Pass::set) takes: a [`Data`](trait@Data) value, a slice of them, or a slice of
/// [`Number`]s.
pub trait Constant {
    #[doc(hidden)]
    fn write_to(&self, target: Target<'_>) -> Result<()>;
}

/// A constant that is being set. A value that is refused leaves it as it was.
#[doc(hidden)]
pub struct Target<'a> {
    pub(super) path: &'a str,
    pub(super) part: Part<'a>,
    /// From the constant's start to the end of its buffer.
    pub(super) bytes: &'a mut [u8],
}

impl<T: Data> Constant for T {
    fn write_to(&self, target: Target<'_>) -> Result<()> {
        let bytes = T::store_all(std::slice::from_ref(self));
        match (T::LAYOUT.scalar(), target.part) {
            (Some(scalar), _) => target.scatter_bytes(scalar, &bytes, Count::Exact),
            (None, Part::Whole(layout)) => {
                check_struct(target.path, T::LAYOUT, layout)?;
                target.copy(layout, &bytes);
                Ok(())
            }
            (None, Part::Scalars { .. }) => Err(target.no_struct(T::LAYOUT)),
        }
    }
}

impl<T: Data> Constant for &[T] {
    fn write_to(&self, target: Target<'_>) -> Result<()> {
        let bytes = T::store_all(self);
        match (T::LAYOUT.scalar(), target.part) {
            (Some(scalar), _) => target.scatter_bytes(scalar, &bytes, Count::LeadingElements),
            (
                None,
                Part::Whole(array @ Layout { shape: Shape::Array { element, length, stride }, .. }),
            ) => {
                if self.len() > *length as usize {
                    return Err(
                        target.refuse(format!("it is {array}, but {} were given", self.len()))
                    );
                }
                check_struct_array(target.path, T::LAYOUT, self.len(), element, *stride)?;
                target.copy(array, &bytes);
                Ok(())
            }
            (None, _) => Err(target.no_struct(T::LAYOUT)),
        }
    }
}

impl Constant for &[Number] {
    fn write_to(&self, target: Target<'_>) -> Result<()> {
        target.scatter(self.len(), Count::Exact, |i, scalar| self[i].encode(scalar).ok_or(self[i]))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Count {
    Exact,
    /// An array may be given fewer elements than it has.
    LeadingElements,
}

impl Target<'_> {
    /// Leaves out the padding at the end of `bytes`, where the next constant may lie.
    fn copy(self, layout: &Layout, bytes: &[u8]) {
        let size = bytes.len().min(layout.size as usize);
        self.bytes[..size].copy_from_slice(&bytes[..size]);
    }

    fn scatter_bytes(self, host: HostScalar, bytes: &[u8], count: Count) -> Result<()> {
        self.scatter(bytes.len() / host.size, count, |i, scalar| {
            let bytes = &bytes[i * host.size..][..host.size];
            if host.twin == Some(scalar) {
                return Ok(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
            }
            let number = (host.number)(bytes);
            number.encode(scalar).ok_or(number)
        })
    }

    /// Stores `given` scalars in the order of an initialiser. `bits` converts the one at an index.
    fn scatter(
        self,
        given: usize,
        count: Count,
        bits: impl Fn(usize, Scalar) -> Result<u64, Number>,
    ) -> Result<()> {
        let mut places = SmallVec::<[(u32, Scalar); 16]>::new();
        match self.part {
            Part::Whole(layout) => layout.for_each_scalar(|at, scalar| places.push((at, scalar))),
            Part::Scalars { scalar, count, step } => {
                places.extend((0..u32::from(count)).map(|i| (i * step, scalar)));
            }
        }
        let wanted = places.len();
        let is_prefix = || {
            matches!(self.part, Part::Whole(Layout { shape: Shape::Array { element, .. }, .. })
                if given < wanted && given.is_multiple_of(element.scalar_count()))
        };
        if given != wanted && !(count == Count::LeadingElements && is_prefix()) {
            let values = if wanted == 1 { "value" } else { "values" };
            let ty = self.type_name();
            return Err(self.refuse(format!("it is {ty} and takes {wanted} {values}, not {given}")));
        }
        let mut values = SmallVec::<[u64; 16]>::new();
        for (index, &(_, scalar)) in places[..given].iter().enumerate() {
            let refuse = |number| self.refuse(format!("{number} does not fit in {scalar}"));
            values.push(bits(index, scalar).map_err(refuse)?);
        }
        for (&(at, scalar), value) in places.iter().zip(values) {
            let size = scalar.size() as usize;
            self.bytes[at as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
        Ok(())
    }

    fn type_name(&self) -> String {
        match self.part {
            Part::Whole(layout) => layout.to_string(),
            Part::Scalars { scalar, count, .. } => Layout::vector(scalar, count).to_string(),
        }
    }

    fn no_struct(&self, host: &HostLayout) -> Error {
        self.refuse(format!("it is {}, which cannot be made of {}", self.type_name(), host.name()))
    }

    fn refuse(&self, reason: String) -> Error {
        Error::Constant { variable: self.path.to_owned(), reason }
    }
}
