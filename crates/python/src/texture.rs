//! Textures.

use std::path::PathBuf;
use std::sync::Arc;

use groupshared as gs;
use groupshared_files as files;
use groupshared_files::data::{ArrayFit, Contents, Dimension, Element, Extent, Target};
use groupshared_jobs::words;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::arguments::{self, Object, as_path, axes, counts};
use crate::array::{Array, Reader, Shape, shape_of};
use crate::call::OnDevice;
use crate::device::Device;
use crate::error::{Result, refuse};
use crate::pending::{Awaited, Pending};
use crate::{constants, from_package, lock};

pub fn dimension_name(dimension: Dimension) -> Option<&'static str> {
    words::DIMENSIONS.iter().find(|it| it.1 == dimension).map(|it| it.0)
}

/// Texels that stay on a device, or a view of some of their mips and slices.
///
/// Sizes and origins start with x, as in a shader. Arrays are `(height, width, channels)`, with
/// depth or slices in front and any samples after the width, and hold the view's first mip.
#[pyclass(frozen, module = "groupshared")]
pub struct Texture {
    pub inner: OnDevice<gs::Texture>,
    dimension: Dimension,
    /// The device that holds it.
    #[pyo3(get)]
    device: Py<Device>,
}

/// The arguments that make a texture.
pub struct Recipe<'a, 'py> {
    pub data: Option<&'a Object<'py>>,
    pub size: Option<&'a Object<'py>>,
    pub format: Option<gs::Format>,
    pub mips: Option<&'a Object<'py>>,
    pub samples: u32,
    pub layer: Option<String>,
}

impl Recipe<'_, '_> {
    /// For a variable of a shader, or else for none, in which case `dimension` may be left open.
    pub fn create(
        self,
        device: &Bound<'_, Device>,
        declared: Option<Target>,
        dimension: Option<Dimension>,
    ) -> Result<Texture> {
        let (py, size) = (device.py(), self.size.map(|size| counts(size, "size")).transpose()?);
        let chosen = declared.as_ref().map(Target::dimension).or(dimension);
        let dimension = chosen.unwrap_or(match size.as_deref() {
            Some([_]) => Dimension::D1,
            Some([_, _, _]) if self.samples > 1 => Dimension::D2Array,
            Some([_, _, _]) => Dimension::D3,
            _ => Dimension::D2,
        });
        let size = size.map(|size| size.into_iter().map(u64::from).collect::<Vec<_>>());
        let samples = self.samples;
        let extent =
            size.map(|size| Extent::new(dimension, &size)?.widened(samples)).transpose()?;
        let format = self.format.or(self.data.is_none().then_some(gs::Format::Rgba8Unorm));
        let target = match declared {
            Some(target) => Some(Target { format: self.format, ..target }),
            None => format.map(|format| Target::of_format(format, dimension)),
        };
        let target = target.map(|target| Target { extent, layer: self.layer.clone(), ..target });
        let mips = match self.mips {
            Some(mips) if mips.eq("all")? => Some(u32::MAX),
            mips => mips.map(|mips| mips.extract()).transpose()?,
        };
        let blank = |device: &gs::Device, given: Extent, element: &Element| -> Result<_> {
            if let Some(wanted) = extent.filter(|extent| extent.size != given.size) {
                refuse!("the size is {wanted}, but the contents are {given}");
            }
            let mips = mips
                .map_or(given.mips, |mips| if mips == u32::MAX { given.most_mips() } else { mips });
            let format = element.format.expect("a texel has a format");
            Ok(device.texture(
                &given
                    .in_texels(samples)?
                    .texture_desc(format)
                    .with_mips(mips)
                    .with_samples(samples),
            )?)
        };
        let on_device = &device.get().inner;
        let inner = match (self.data, self.data.map(as_path).transpose()?.flatten()) {
            (None, _) => {
                let Some((extent, target)) = extent.zip(target) else {
                    refuse!("a texture needs contents or a `size`");
                };
                on_device.work(py, |device| blank(device, extent, &target.element()))?
            }
            (_, Some(path)) => {
                let (texture, found) = on_device.work(py, |device| {
                    let contents = match &target {
                        Some(target) => files::read(&path, target)?,
                        None => files::read_texture(&path, dimension, self.layer.as_deref())?,
                    };
                    let (texture, found) =
                        (blank(device, contents.extent, &contents.element)?, contents.extent);
                    contents
                        .with_mips(found.mips.min(texture.desc().mips))
                        .write_to_texture(&texture)?;
                    Ok((texture, found.dimension))
                })?;
                return Ok(Texture::new(device, texture, found));
            }
            (Some(data), None) => {
                let mut array = Array::new(&side_by_side(data, dimension, samples)?)?;
                let fit = match &target {
                    Some(target) => array.fit(target)?,
                    None if array.is_raw => refuse!("a texture from bytes needs a `format`"),
                    None => ArrayFit::of_texture(array.item()?, &array.shape, dimension)?,
                };
                let texture =
                    on_device.work(py, |device| blank(device, fit.extent, fit.element()))?;
                array.gather()?;
                let items = array.items();
                on_device.work(py, |_| Ok(texture.write(&fit.forwards.convert(items.get())?)?))?;
                texture
            }
        };
        Ok(Texture::new(device, inner, dimension))
    }
}

/// An array with its axis of samples made part of its width, as an [`Extent`] has them.
fn side_by_side<'py>(
    data: &Object<'py>,
    dimension: Dimension,
    samples: u32,
) -> Result<Object<'py>> {
    if samples == 1 || data.is_instance_of::<PyBytes>() {
        return Ok(data.clone());
    }
    let array = data.py().import("numpy")?.call_method1("asarray", (data,))?;
    let (mut shape, axis): (Vec<usize>, _) =
        (array.getattr("shape")?.extract()?, Extent::axes_of(dimension).len());
    if shape.get(axis) != Some(&(samples as usize)) {
        refuse!("an array of shape {shape:?} has no axis of {samples} samples after its width");
    }
    shape[axis - 1] *= shape.remove(axis);
    Ok(array.call_method1("reshape", (shape,))?)
}

impl Texture {
    pub fn new(device: &Bound<'_, Device>, inner: gs::Texture, dimension: Dimension) -> Self {
        Self { inner: device.get().inner.beside(inner), dimension, device: device.clone().unbind() }
    }

    fn derive(
        &self,
        py: Python<'_>,
        dimension: Dimension,
        view: impl FnOnce(&gs::Texture) -> gs::Result<gs::Texture>,
    ) -> Result<Self> {
        Ok(Self::new(self.device.bind(py), view(self.inner.get()?)?, dimension))
    }

    fn extent(&self) -> Result<Extent> {
        Ok(Extent { dimension: self.dimension, ..Extent::of(&self.inner.get()?.desc()) })
    }

    /// That of an array of a box of texels, without the channels.
    fn shape_of(&self, size: [u32; 3]) -> Result<Shape> {
        let mut shape = shape_of(&Extent { size, ..self.extent()? });
        shape.extend(Some(u64::from(self.samples()?)).filter(|&samples| samples > 1));
        Ok(shape)
    }

    fn element(&self) -> Result<Element> {
        Ok(Element::texel(self.inner.get()?.format()))
    }

    /// The three axes of a position or size that has those of the dimension.
    fn spread(&self, value: &Object<'_>, what: &str, rest: u32) -> Result<[u32; 3]> {
        let most = Extent::axes_of(self.dimension).len();
        if counts(value, what)?.len() > most {
            refuse!("`{what}` has more axes than {}", self.dimension);
        }
        let [x, y, z] = axes(value, what, rest)?;
        Ok(if self.dimension == Dimension::D1Array { [x, z, y] } else { [x, y, z] })
    }

    fn origin(&self, origin: Option<&Object<'_>>, what: &str) -> Result<[u32; 3]> {
        origin.map_or(Ok([0; 3]), |origin| self.spread(origin, what, 0))
    }

    /// A box of the first mip, which by default reaches to the far corner.
    fn region(
        &self,
        origin: Option<&Object<'_>>,
        size: Option<&Object<'_>>,
    ) -> Result<([u32; 3], [u32; 3])> {
        let (origin, whole) = (self.origin(origin, "origin")?, self.inner.get()?.size());
        let rest = [0, 1, 2].map(|axis| whole[axis].saturating_sub(origin[axis]));
        Ok((origin, size.map_or(Ok(rest), |size| self.spread(size, "size", 1))?))
    }
}

#[pymethods]
impl Texture {
    /// The width, height, and depth or slices of the first mip, as far as it has them.
    #[getter]
    fn size<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyTuple>> {
        Ok(PyTuple::new(py, self.extent()?.in_texels(self.samples()?)?.axes())?)
    }

    /// Which axes it has.
    #[getter]
    fn dimension(&self) -> Option<&'static str> {
        dimension_name(self.dimension)
    }

    /// DXGI's name for its format, such as `R8G8B8A8_UNORM`.
    #[getter]
    fn format(&self) -> Result<&'static str> {
        Ok(self.inner.get()?.format().name())
    }

    /// The number of mips.
    #[getter]
    fn mip_count(&self) -> Result<u32> {
        Ok(self.inner.get()?.desc().mips)
    }

    /// The samples in each texel.
    #[getter]
    fn samples(&self) -> Result<u32> {
        Ok(self.inner.get()?.desc().samples)
    }

    /// The dtype of the array that `numpy` returns.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(crate::dtype::of_element(py, &self.element()?)?.getattr("base")?)
    }

    /// The shape of that array.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let channels = crate::dtype::of_element(py, &self.element()?)?.getattr("shape")?;
        Ok(PyTuple::new(py, self.shape_of(self.inner.get()?.size())?)?.add(channels)?)
    }

    /// A view of one mip.
    fn mip(&self, py: Python<'_>, index: u32) -> Result<Self> {
        self.derive(py, self.dimension, |texture| texture.mip(index))
    }

    /// A view of the mips from `start` up to `stop`, or to the last.
    #[pyo3(signature = (start, stop=None))]
    fn mips(&self, py: Python<'_>, start: u32, stop: Option<u32>) -> Result<Self> {
        self.derive(py, self.dimension, |it| it.mips(start..stop.unwrap_or(it.desc().mips)))
    }

    /// A view of one slice of an array, one face of a cube, or one depth slice.
    fn slice(&self, py: Python<'_>, index: u32) -> Result<Self> {
        let dimension = match self.dimension {
            Dimension::D1 | Dimension::D1Array => Dimension::D1,
            _ => Dimension::D2,
        };
        self.derive(py, dimension, |texture| texture.slice(index))
    }

    /// A view of the slices from `start` up to `stop`, or to the last.
    #[pyo3(signature = (start, stop=None))]
    fn slices(&self, py: Python<'_>, start: u32, stop: Option<u32>) -> Result<Self> {
        let is_cubes = matches!(self.dimension, Dimension::Cube | Dimension::CubeArray);
        let dimension = if is_cubes { Dimension::D2Array } else { self.dimension };
        self.derive(py, dimension, |it| it.slices(start..stop.unwrap_or(it.size()[2])))
    }

    /// A view of the same bits in another format with texels of the same size.
    fn with_format(&self, py: Python<'_>, format: &str) -> Result<Self> {
        let format = words::format(format)?;
        self.derive(py, self.dimension, |texture| texture.with_format(format))
    }

    /// Waits for earlier commands and returns a copy of the texels, or of a box of them.
    ///
    /// Channels are in the order red, green, blue, alpha. 8-bit UNORM is `uint8`, and other
    /// normalised or packed formats are `float32`.
    #[pyo3(signature = (*, origin=None, size=None))]
    fn numpy(
        &self,
        py: Python<'_>,
        origin: Option<&Object<'_>>,
        size: Option<&Object<'_>>,
    ) -> Result<Py<PyAny>> {
        self.numpy_async(py, origin, size)?.result(py)
    }

    /// Starts `numpy` without waiting. Later commands do not show in the result.
    #[pyo3(signature = (*, origin=None, size=None))]
    fn numpy_async(
        &self,
        py: Python<'_>,
        origin: Option<&Object<'_>>,
        size: Option<&Object<'_>>,
    ) -> Result<Pending> {
        let (origin, size) = self.region(origin, size)?;
        let (reader, shape) = (Reader::of(py, &self.element()?)?, self.shape_of(size)?);
        let bytes =
            self.inner.work(py, |texture| Ok(texture.region(origin, size)?.read_async()?))?;
        Ok(Pending::new(&self.inner, Awaited::Array(bytes, Arc::new(reader), shape)))
    }

    /// Waits for earlier commands and returns the bits of the texels, tightly packed.
    fn tobytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.inner.work(py, |texture| Ok(texture.read()?))
    }

    /// Replaces all the texels, converting by value. With an `origin`, the array may be smaller.
    #[pyo3(signature = (data, *, origin=None))]
    fn write(&self, data: &Object<'_>, origin: Option<&Object<'_>>) -> Result<()> {
        let data = &side_by_side(data, self.dimension, self.samples()?)?;
        let (mut array, own) = (Array::new(data)?, Extent { mips: 1, ..self.extent()? });
        let target = Target::of_format(self.inner.get()?.format(), self.dimension);
        let fit = array.fit(&Target { extent: Some(own), ..target })?;
        if origin.is_none() && fit.extent.size != own.size {
            refuse!("the texture is {own}, but the array is {}; give an `origin`", fit.extent);
        }
        let size = fit.extent.in_texels(self.samples()?)?.size;
        let region = self.inner.get()?.region(self.origin(origin, "origin")?, size)?;
        array.gather()?;
        let items = array.items();
        self.inner.work(data.py(), |_| Ok(region.write(&fit.forwards.convert(items.get())?)?))
    }

    /// Sets every texel of every mip, or a box of the first, as a shader's store of `color` would.
    ///
    /// One number stands for all four channels. Otherwise a missing colour is 0 and a missing alpha 1.
    #[pyo3(signature = (color, *, origin=None, size=None))]
    fn fill(
        &self,
        color: &Object<'_>,
        origin: Option<&Object<'_>>,
        size: Option<&Object<'_>>,
    ) -> Result<()> {
        let (given, mut rgba) = (constants::numbers(color)?, [0.0, 0.0, 0.0, 1.0]);
        match given[..] {
            [all] => rgba = [all.to_f64(); 4],
            [_, _] | [_, _, _] | [_, _, _, _] => {
                rgba.iter_mut().zip(given).for_each(|(channel, given)| *channel = given.to_f64());
            }
            _ => refuse!("a colour has 1 to 4 channels, not {}", given.len()),
        }
        let region = origin.or(size).map(|_| self.region(origin, size)).transpose()?;
        self.inner.work(color.py(), |texture| match region {
            Some((origin, size)) => Ok(texture.region(origin, size)?.fill_color(rgba)?),
            None => Ok(texture.fill_color(rgba)?),
        })
    }

    /// Sets every byte of every mip to zero.
    fn clear(&self, py: Python<'_>) -> Result<()> {
        self.inner.work(py, |texture| Ok(texture.clear()?))
    }

    /// Copies the bits of every mip to a texture of the same shape, or those of a box to `at`.
    #[pyo3(signature = (target, *, origin=None, size=None, at=None))]
    fn copy_to(
        &self,
        py: Python<'_>,
        target: &Self,
        origin: Option<&Object<'_>>,
        size: Option<&Object<'_>>,
        at: Option<&Object<'_>>,
    ) -> Result<()> {
        let region = origin.or(size).or(at).map(|_| self.region(origin, size)).transpose()?;
        let (at, target) = (target.origin(at, "at")?, target.inner.get()?);
        self.inner.work(py, |texture| match region {
            Some((origin, size)) => Ok(texture.region(origin, size)?.copy_to(target, at)?),
            None => Ok(texture.copy_to(target)?),
        })
    }

    /// Makes each mip from the one before, by linear filtering.
    fn generate_mips(&self, py: Python<'_>) -> Result<()> {
        let spare = self.device.get().mip_generator.get()?;
        self.inner.work(py, |texture| {
            let kept = lock(spare).take();
            let mut generator = kept.unwrap_or_else(|| gs::MipGenerator::new(texture.device()));
            let outcome = generator.generate(texture);
            *lock(spare) = Some(generator);
            Ok(outcome?)
        })
    }

    /// Writes a picture, or a `.dds`, `.ktx2`, `.npy`, `.npz` or `.bin` file, whole or not at all.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        let (element, extent) = (self.element()?, self.extent()?);
        self.inner.work(py, |it| {
            Ok(files::save(Contents::of_texture(it.clone(), element, extent), &path)?)
        })
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Vec<u8>> {
        let (element, extent) = (self.element()?, self.extent()?);
        self.inner.work(py, |it| {
            Ok(files::displayed_png(Contents::of_texture(it.clone(), element, extent))?)
        })
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        this: &Bound<'py, Self>,
        dtype: Option<Object<'py>>,
        copy: Option<bool>,
    ) -> PyResult<Object<'py>> {
        from_package(this.py(), "_arrays", "array_of")?.call1((this, dtype, copy))
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(arguments::stays_here("texture"))
    }

    fn __repr__(&self) -> Result<String> {
        let (extent, format, kind) =
            (self.extent()?.in_texels(self.samples()?)?, self.format()?, self.device.get().kind());
        Ok(format!("<groupshared.Texture {extent} of {format} on {kind}>"))
    }
}
