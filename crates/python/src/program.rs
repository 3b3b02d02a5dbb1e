//! A compiled entry point that belongs to no device.

use std::path::PathBuf;

use groupshared as gs;
use groupshared::reflect::{ResourceKind, Shape};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::error::Result;
use crate::shader::Shader;
use crate::{call, from_package, records};

/// One entry point of a `Shader`, to inspect, to export, or to load on any number of devices.
#[pyclass(frozen, module = "groupshared")]
pub struct Program {
    pub inner: gs::Program,
    /// The shader that it is from.
    #[pyo3(get)]
    pub shader: Py<Shader>,
    /// What `Shader.compile` was given.
    pub entry: Option<Py<PyAny>>,
}

/// The members of a constant buffer, and none for any other resource.
pub fn constants_of(resource: &gs::reflect::Resource) -> &[gs::reflect::Member] {
    match &resource.kind {
        ResourceKind::Constants {
            layout: gs::reflect::Layout { shape: Shape::Struct { members, .. }, .. },
            ..
        } if resource.table.is_none() => members,
        _ => &[],
    }
}

#[pymethods]
impl Program {
    /// The entry point's name.
    #[getter]
    fn name(&self) -> &str {
        self.inner.name()
    }

    /// The threads in a group along each axis, from `[numthreads]`.
    #[getter]
    pub fn group_size(&self) -> (u32, u32, u32) {
        self.inner.group_size().into()
    }

    /// The least and greatest wave size that `[WaveSize]` allows, if it is there.
    #[getter]
    fn wave_sizes(&self) -> Option<(u32, u32)> {
        self.inner.wave_sizes().map(|sizes| sizes.into_inner())
    }

    /// The bytes of `groupshared` memory that it reaches.
    #[getter]
    fn groupshared_bytes(&self) -> u64 {
        self.inner.groupshared_bytes()
    }

    /// Every resource that the file declares, by name. Loose constants are in `$Globals`.
    #[getter]
    pub fn resources<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let resources = PyDict::new(py);
        for resource in self.inner.resources() {
            resources.set_default(&resource.name, records::resource(py, resource)?)?;
        }
        Ok(resources)
    }

    /// The members of all its constant buffers, by name.
    #[getter]
    fn constants<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let constants = PyDict::new(py);
        for member in self.inner.resources().iter().flat_map(constants_of) {
            constants.set_default(&member.name, records::member(py, member)?)?;
        }
        Ok(constants)
    }

    /// What the compiler warned of.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        records::diagnostics(py, self.inner.warnings())
    }

    /// The includes that were read from disk.
    #[getter]
    fn includes(&self) -> Vec<PathBuf> {
        self.inner.includes().collect()
    }

    /// Translates to SPIR-V for Vulkan, as the bytes of a `.spv` file. It needs no GPU.
    fn to_spirv(&self, py: Python<'_>) -> Result<Vec<u8>> {
        call::work(py, || {
            Ok(self.inner.to_spirv()?.into_iter().flat_map(u32::to_le_bytes).collect())
        })
    }

    /// Translates to the Metal Shading Language. It needs no GPU.
    fn to_msl(&self, py: Python<'_>) -> Result<String> {
        call::work(py, || Ok(self.inner.to_msl()?))
    }

    /// Translates to WGSL. It needs no GPU.
    fn to_wgsl(&self, py: Python<'_>) -> Result<String> {
        call::work(py, || Ok(self.inner.to_wgsl()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (from_package(py, "_pickling", "program")?, (&self.shader, &self.entry)).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!("<groupshared.Program {}>", self.name())
    }
}
