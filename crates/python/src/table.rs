//! Tables of descriptors.

use groupshared as gs;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::arguments::{self, Object};
use crate::buffer::Buffer;
use crate::call::OnDevice;
use crate::device::Device;
use crate::error::{Result, refuse};
use crate::texture::Texture;

/// Buffers, textures and samplers by index, for an unbounded array or a descriptor heap.
///
/// Fill it once, as `table[3000] = texture`, and bind it to any number of variables. An entry that is
/// empty or that does not suit a declaration reads as zeros there.
#[pyclass(frozen, mapping, module = "groupshared")]
pub struct Table {
    pub inner: OnDevice<gs::Table>,
    /// The device that holds it.
    #[pyo3(get)]
    device: Py<Device>,
}

/// What a table can hold.
pub enum Entry {
    Empty,
    Buffer(gs::Buffer),
    Texture(gs::Texture),
    Sampler(gs::Sampler),
}

impl Entry {
    pub fn of(value: &Object<'_>) -> Result<Self> {
        Ok(if let Ok(buffer) = value.cast_exact::<Buffer>() {
            Self::Buffer(buffer.get().inner.get()?.clone())
        } else if let Ok(texture) = value.cast_exact::<Texture>() {
            Self::Texture(texture.get().inner.get()?.clone())
        } else if value.is_none() {
            Self::Empty
        } else if value.hasattr("__array__")? {
            refuse!(
                "no declaration says what an array would be; use `device.buffer` or `device.texture`"
            )
        } else {
            Self::Sampler(arguments::sampler(value)?)
        })
    }

    pub fn bind(&self, pass: &mut gs::Pass<'_>, name: &str) -> gs::Result<()> {
        match self {
            Self::Empty => pass.try_bind(name, gs::Null),
            Self::Buffer(buffer) => pass.try_bind(name, buffer),
            Self::Texture(texture) => pass.try_bind(name, texture),
            Self::Sampler(sampler) => pass.try_bind(name, sampler),
        }
    }
}

/// The items of a list, or of a mapping from indices.
pub fn numbered<'py>(items: &Object<'py>) -> Result<Vec<(u32, Object<'py>)>> {
    match items.cast::<PyMapping>() {
        Ok(mapping) => Ok(mapping.items()?.extract()?),
        Err(_) => Ok((0..).zip(arguments::list::<Object>(items)?).collect()),
    }
}

impl Table {
    pub fn new(device: &Bound<'_, Device>, inner: gs::Table) -> Self {
        Self { inner: device.get().inner.beside(inner), device: device.clone().unbind() }
    }
}

#[pymethods]
impl Table {
    /// Puts a buffer, a texture or a sampler at an index, or with `None` leaves it empty.
    ///
    /// No `RW` declaration sees an entry that is `read_only`, which saves a GPU from copying textures.
    #[pyo3(signature = (index, resource, *, read_only=false))]
    pub fn set(&self, index: u32, resource: &Object<'_>, read_only: bool) -> Result<()> {
        let entry = Entry::of(resource)?;
        self.inner.work(resource.py(), |table| {
            Ok(match &entry {
                Entry::Empty => table.remove(index),
                Entry::Buffer(buffer) if read_only => table.set_read_only(index, buffer),
                Entry::Texture(texture) if read_only => table.set_read_only(index, texture),
                Entry::Buffer(buffer) => table.set(index, buffer),
                Entry::Texture(texture) => table.set(index, texture),
                Entry::Sampler(sampler) => table.set(index, sampler),
            }?)
        })
    }

    /// A view of the same entries whose index 0 is this one's `first`.
    fn starting_at(&self, py: Python<'_>, first: u32) -> Result<Self> {
        Ok(Self::new(self.device.bind(py), self.inner.get()?.starting_at(first)))
    }

    fn __setitem__(&self, index: u32, resource: &Object<'_>) -> Result<()> {
        self.set(index, resource, false)
    }

    fn __delitem__(&self, py: Python<'_>, index: u32) -> Result<()> {
        self.set(index, py.None().bind(py), false)
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(arguments::stays_here("table"))
    }

    fn __repr__(&self) -> String {
        format!("<groupshared.Table on {}>", self.device.get().kind())
    }
}
