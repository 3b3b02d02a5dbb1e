//! Textures that the CPU draws into in place.

use std::ops::DerefMut;
use std::path::PathBuf;
use std::ptr::NonNull;
use std::sync::{Arc, RwLock};

use groupshared as gs;
use groupshared_canvas::Image;
use groupshared_files as files;
use groupshared_jobs::words;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMemoryView};

use crate::arguments::{self, Object};
use crate::call::{OnDevice, claim, unless_in_use};
use crate::device::Device;
use crate::drawing::Drawing;
use crate::error::Result;
use crate::memory::Memory;
use crate::texture::Texture;
use crate::{dtype, from_package};

const COLOR_SPACES: &[(&str, gs::ColorSpace)] =
    &[("srgb", gs::ColorSpace::Srgb), ("linear_srgb", gs::ColorSpace::LinearSrgb)];

pub fn describe(
    [width, height]: [u32; 2],
    color_space: &str,
    path: &str,
) -> Result<gs::SharedTextureDesc> {
    let color_space = words::choose("colour space", color_space, COLOR_SPACES)?;
    Ok(gs::SharedTextureDesc::new(width, height, color_space).with_path(path.parse()?))
}

/// A texture of its own, or a frame that goes back to its pool.
type Owner = Box<dyn DerefMut<Target = gs::SharedTexture> + Send + Sync>;

/// The canvas has one reference to this, and each array over its pixels another. The lock stands in
/// for Rust's borrows, and is never waited for.
pub struct Surface(RwLock<Owner>);

impl Surface {
    fn change<T>(&self, change: impl FnOnce(&mut gs::SharedTexture) -> Result<T>) -> Result<T> {
        let mut texture = unless_in_use(self.0.try_write(), "canvas")?;
        change(&mut texture)
    }

    /// Binds canvases for the length of `dispatch`.
    pub fn lend<T>(
        canvases: &[(&str, &Arc<Self>)],
        pass: gs::Pass<'_>,
        dispatch: impl FnOnce(&gs::Pass<'_>) -> Result<T>,
    ) -> Result<T> {
        let outcome = (|| {
            let textures = canvases.iter().map(|(_, it)| unless_in_use(it.0.try_read(), "canvas"));
            let textures = textures.collect::<Result<Vec<_>>>()?;
            let mut pass = pass;
            for ((name, _), texture) in canvases.iter().zip(&textures) {
                pass.try_bind(name, &****texture)?;
            }
            dispatch(&pass)
        })();
        let returns = canvases.iter().map(|(_, surface)| surface.return_to_arrays());
        returns
            .fold(outcome, |outcome, returned| outcome.and_then(|value| returned.map(|()| value)))
    }

    /// An array may be read or written at any time. So while there is one, the pixels go straight
    /// back to the CPU, and all count as changed. Of several threads, the last to finish does this.
    fn return_to_arrays(self: &Arc<Self>) -> Result<()> {
        if Arc::strong_count(self) > 1
            && let Ok(mut texture) = unless_in_use(self.0.try_write(), "canvas")
        {
            texture.lock()?.bytes_mut();
        }
        Ok(())
    }
}

/// A 2D `R8G8B8A8_UNORM` texture with premultiplied alpha, which the CPU reads and writes in place.
///
/// It is bound like any texture.
#[pyclass(frozen, module = "groupshared")]
pub struct Canvas {
    surface: OnDevice<Arc<Surface>>,
    desc: gs::SharedTextureDesc,
    /// Bytes from one row to the next, which the device chose.
    #[pyo3(get)]
    row_pitch: usize,
    /// For a frame of a pool, how many frames ago its contents were drawn, if they ever were.
    #[pyo3(get)]
    age: Option<u64>,
    /// The device that reads it.
    #[pyo3(get)]
    device: Py<Device>,
}

impl Canvas {
    pub fn new(device: &Bound<'_, Device>, texture: Owner, age: Option<u64>) -> Self {
        let ([width, height], row_pitch) = (texture.size(), texture.row_pitch());
        let desc = gs::SharedTextureDesc::new(width, height, texture.color_space())
            .with_path(texture.path());
        let surface = device.get().inner.beside(Arc::new(Surface(RwLock::new(texture))));
        Self { surface, desc, row_pitch, age, device: device.clone().unbind() }
    }

    pub fn surface(&self) -> Result<&Arc<Surface>> {
        self.surface.get()
    }

    fn memory(&self, py: Python<'_>) -> Result<Memory> {
        self.surface.work(py, |surface| {
            surface.change(|texture| {
                let bytes = NonNull::from(texture.lock()?.bytes_mut());
                // SAFETY: the pixels keep their address while the texture lives, and shaders are
                // safe with any values.
                Ok(unsafe { Memory::new(bytes, self.surface.beside(surface.clone())) })
            })
        })
    }

    fn png(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.surface
            .work(py, |it| it.change(|texture| Ok(Image::from_pixels(&texture.lock()?)?.to_png())))
    }
}

#[pymethods]
impl Canvas {
    /// Width and height.
    #[getter]
    fn size(&self) -> (u32, u32) {
        (self.desc.width, self.desc.height)
    }

    /// What the colour bytes mean. Nothing converts them.
    #[getter]
    fn color_space(&self) -> Option<&'static str> {
        COLOR_SPACES.iter().find(|it| it.1 == self.desc.color_space).map(|it| it.0)
    }

    /// How the pixels reach a shader: `shared`, `staged` or `upload`.
    #[getter]
    fn path(&self) -> &'static str {
        self.desc.path.name()
    }

    /// The bytes of pixels copied so far between the CPU's memory and the shaders', both ways.
    #[getter]
    fn bytes_copied(&self, py: Python<'_>) -> Result<u64> {
        self.surface.work(py, |it| Ok(unless_in_use(it.0.try_read(), "canvas")?.bytes_copied()))
    }

    /// A `(height, width, 4)` array over the pixels themselves. It keeps their memory alive.
    ///
    /// While it lives, each dispatch that binds the canvas sees what was drawn there and is waited
    /// for, so that the array shows what the shader wrote.
    fn view<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let shape = [self.desc.height.into(), self.desc.width.into(), 4];
        let byte = dtype::new(&pyo3::intern!(py, "u1").clone().into_any())?;
        Ok(self.memory(py)?.into_array(&shape, &byte, Some([self.row_pitch, 4, 1]))?)
    }

    /// As `view`, but all `row_pitch * height` bytes, for a library that takes a buffer and a stride.
    fn view_bytes<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyMemoryView>> {
        Ok(PyMemoryView::from(Bound::new(py, self.memory(py)?)?.as_any())?)
    }

    /// Waits for earlier commands and returns a copy of the pixels.
    fn numpy<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(self.view(py)?.call_method0("copy")?)
    }

    /// Draws over the pixels, and empties the drawing. After a mistake in it, nothing is drawn.
    fn draw(&self, py: Python<'_>, drawing: &Drawing) -> Result<()> {
        self.surface
            .work(py, |it| it.change(|texture| Ok(claim(&drawing.0, "drawing")?.draw(texture)?)))
    }

    /// Copies the pixels to a texture of the same size with texels of four bytes.
    fn copy_to(&self, py: Python<'_>, target: &Texture) -> Result<()> {
        let target = target.inner.get()?;
        self.surface.work(py, |surface| {
            let outcome = unless_in_use(surface.0.try_read(), "canvas")?.copy_to(target);
            surface.return_to_arrays().and(outcome.map_err(Into::into))
        })
    }

    /// Writes a PNG file, in which alpha is no longer premultiplied.
    fn save_png(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        let png = self.png(py)?;
        crate::call::work(py, || Ok(files::write_file(&path, &png)?))
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.png(py)
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        this: &Bound<'py, Self>,
        dtype: Option<Object<'py>>,
        copy: Option<bool>,
    ) -> PyResult<Object<'py>> {
        from_package(this.py(), "_arrays", "array_of")?.call1((this, dtype, copy))
    }

    #[pyo3(signature = (**options))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        Ok(self.view(py)?.call_method("__dlpack__", (), options)?)
    }

    fn __dlpack_device__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(self.view(py)?.call_method0("__dlpack_device__")?)
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(arguments::stays_here("canvas"))
    }

    fn __repr__(&self) -> String {
        let (gs::SharedTextureDesc { width, height, .. }, kind) =
            (self.desc, self.device.get().kind());
        format!("<groupshared.Canvas {width}x{height} on {kind}>")
    }
}

/// Canvases in rotation. One goes back to the pool when it and all arrays over it are dropped.
#[pyclass(frozen, module = "groupshared")]
pub struct FramePool {
    inner: OnDevice<gs::FramePool>,
    device: Py<Device>,
}

impl FramePool {
    pub fn new(device: &Bound<'_, Device>, pool: gs::FramePool) -> Self {
        Self { inner: device.get().inner.beside(pool), device: device.clone().unbind() }
    }

    fn wrap(&self, py: Python<'_>, frame: gs::Frame) -> Canvas {
        let age = frame.age();
        Canvas::new(self.device.bind(py), Box::new(frame), age)
    }
}

#[pymethods]
impl FramePool {
    /// The canvas that was dropped longest ago, after waiting for the device to finish with it.
    fn acquire(&self, py: Python<'_>) -> Result<Canvas> {
        Ok(self.wrap(py, self.inner.work(py, |pool| Ok(pool.acquire()?))?))
    }

    /// A canvas that the device has finished with, if there is one. This never waits.
    fn try_acquire(&self, py: Python<'_>) -> Result<Option<Canvas>> {
        Ok(self.inner.work(py, |pool| Ok(pool.try_acquire()?))?.map(|frame| self.wrap(py, frame)))
    }
}
