//! Arrays that come from Python, and arrays that go back.

use std::borrow::Cow;

use groupshared_files::data::{ArrayFit, Contents, Conversion, Element, Extent, Target};
use pyo3::exceptions::{PyBufferError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView};
use smallvec::SmallVec;

use crate::arguments::{Object, type_name};
use crate::error::{Error, Result, refuse};
use crate::memory::{Bytes, Loan, Memory, ndarray};
use crate::{dtype, from_package};

pub type Shape = SmallVec<[u64; 4]>;

/// Any array-like object, seen as a numpy array.
pub struct Array<'py> {
    /// In the machine's byte order, which the array itself may not be.
    pub dtype: Object<'py>,
    pub shape: Shape,
    /// Whether it is `bytes` or the like, which is taken as it is instead of by value.
    pub is_raw: bool,
    array: Object<'py>,
    is_native: bool,
    loan: Loan<'py>,
    /// The items in C order and in the machine's byte order, if the array does not have them so.
    copy: Option<Loan<'py>>,
}

impl<'py> Array<'py> {
    pub fn new(value: &Object<'py>) -> Result<Self> {
        Self::see(value, "as_array")
    }

    /// An array that shares the memory of `value`, and can be written.
    pub fn writable(value: &Object<'py>) -> Result<Self> {
        let array = Self::see(value, "as_shared_array")?;
        if array.loan.is_read_only() {
            refuse!("the shader can write it, but this {} is read-only", type_name(value));
        }
        Ok(array)
    }

    fn see(value: &Object<'py>, converter: &str) -> Result<Self> {
        let py = value.py();
        let dtype_of = |array: &Object<'py>| array.getattr(intern!(py, "dtype"));
        let is_plain = value.get_type().is(ndarray(py)?)
            && dtype_of(value)?.getattr(intern!(py, "kind"))?.extract::<char>()? != 'c';
        let array = match is_plain {
            true => value.clone(),
            false => {
                from_package(py, "_arrays", converter)?.call1((value,)).map_err(|e| blame(py, e))?
            }
        };
        let loan = Loan::of(&array).map_err(|error| blame(py, error))?;
        let own = dtype_of(&array)?;
        let is_native = own.getattr(intern!(py, "isnative"))?.is_truthy()?;
        let is_raw = !is_plain
            && (value.is_instance_of::<PyBytes>()
                || value.is_instance_of::<PyByteArray>()
                || value.is_instance_of::<PyMemoryView>() && value.getattr("format")?.eq("B")?);
        let (dtype, shape) =
            (if is_native { own } else { dtype::new(&own)? }, loan.shape().collect());
        Ok(Self { dtype, shape, is_raw, array, is_native, loan, copy: None })
    }

    pub fn as_object(&self) -> &Object<'py> {
        &self.array
    }

    pub fn item(&self) -> Result<Element> {
        dtype::to_element(&self.dtype)
    }

    pub fn fit(&self, target: &Target) -> Result<ArrayFit> {
        Ok(match self.is_raw {
            true => ArrayFit::of_bytes(self.loan.size(), target)?,
            false => ArrayFit::new(self.item()?, &self.shape, target)?,
        })
    }

    /// The items where they lie, if that is in C order and in the machine's byte order.
    pub fn in_place(&self) -> Option<Bytes<'_>> {
        self.loan.bytes().filter(|_| self.is_native)
    }

    /// Makes the copy that [`Self::items`] may need. A fit should have vouched for the size.
    pub fn gather(&mut self) -> Result<()> {
        if self.in_place().is_none() {
            self.copy = Some(Loan::of(&self.array.call_method1("astype", (&self.dtype, "C"))?)?);
        }
        Ok(())
    }

    /// The items in C order and in the machine's byte order.
    pub fn items(&self) -> Bytes<'_> {
        let copy = self.copy.as_ref().and_then(Loan::bytes);
        copy.or_else(|| self.in_place()).expect("the items have been gathered")
    }

    /// Replaces the items, whatever their order. The gaps in records stay as they are.
    pub fn assign(&self, items: Vec<u8>) -> PyResult<()> {
        let items = Memory::from(items).into_array(&self.shape, &self.dtype, None)?;
        self.array.set_item(self.array.py().Ellipsis(), items)
    }
}

/// numpy's complaints about a value are about an argument of ours.
fn blame(py: Python<'_>, error: PyErr) -> Error {
    let is_about_value = error.is_instance_of::<PyValueError>(py)
        || error.is_instance_of::<PyTypeError>(py)
        || error.is_instance_of::<PyBufferError>(py)
        || error.is_instance_of::<PyRuntimeError>(py);
    if is_about_value { Error::invalid(error.value(py)) } else { error.into() }
}

/// How the stored elements of a resource become those of a numpy array.
pub struct Reader {
    /// Of one element, so it may have a shape.
    pub dtype: Py<PyAny>,
    conversion: Conversion,
}

impl Reader {
    /// Into the dtype that holds the element's values.
    pub fn of(py: Python<'_>, stored: &Element) -> Result<Self> {
        let dtype = dtype::of_element(py, stored)?;
        let mut item = dtype::to_element(&dtype)?;
        // A byte stands for a normalised channel.
        for (ours, theirs) in item.components.iter_mut().zip(&stored.components) {
            ours.kind = theirs.kind.in_array();
        }
        Ok(Self { dtype: dtype.unbind(), conversion: Conversion::new(stored, item)? })
    }

    /// For elements that are stored as a dtype has them.
    pub fn exact(dtype: &Object<'_>, stored: &Element) -> Result<Self> {
        Ok(Self {
            dtype: dtype.clone().unbind(),
            conversion: Conversion::new(stored, stored.clone())?,
        })
    }

    pub fn is_exact(&self) -> bool {
        self.conversion.is_identity()
    }

    /// The part that needs no GIL.
    pub fn convert(&self, stored: Vec<u8>) -> Result<Vec<u8>> {
        Ok(match self.conversion.convert(&stored)? {
            Cow::Owned(converted) => converted,
            Cow::Borrowed(_) => stored,
        })
    }

    /// `shape` counts elements.
    pub fn to_array<'py>(
        &self,
        py: Python<'py>,
        converted: Vec<u8>,
        shape: &[u64],
    ) -> Result<Object<'py>> {
        Ok(Memory::from(converted).into_array(shape, self.dtype.bind(py), None)?)
    }
}

/// numpy's order of axes, in which the width comes last.
pub fn shape_of(extent: &Extent) -> Shape {
    extent.axes().into_iter().rev().collect()
}

/// The first mip of some contents, read in full so that it can leave the thread.
pub struct Snapshot {
    element: Element,
    extent: Extent,
    bytes: Vec<u8>,
}

impl Snapshot {
    pub fn of(contents: Contents) -> Result<Self> {
        let contents = contents.with_mips(1);
        let (element, extent) = (contents.element.clone(), contents.extent);
        Ok(Self { element, extent, bytes: contents.into_bytes()? })
    }

    pub fn into_array(self, py: Python<'_>) -> Result<Object<'_>> {
        let reader = Reader::of(py, &self.element)?;
        reader.to_array(py, reader.convert(self.bytes)?, &shape_of(&self.extent))
    }
}
