//! Checks a resource against the variable that it is bound to.

use std::ops::Range;

use groupshared_backend::{self as backend, Binding, SamplerDesc};
use groupshared_ir::{Encoding, TexelLayout};

use crate::data::{HostLayout, check_constants, check_elements};
use crate::error::ensure;
use crate::reflect::{Access, Dimension, Layout, Resource, ResourceKind, Scalar, Texel};
use crate::resource::{BufferView, ConstantView};
use crate::{
    Buffer, Comparison, ConstantBuffer, Data, Device, Error, Format, Frame, Kernel, Limit, Remedy,
    Result, Sampler, SharedTexture, Table, Texture, TextureKind,
};

/// The most that a shader sees of a constant buffer.
const CONSTANT_WINDOW: u64 = 65536;

/// What [`Pass::bind`](crate::Pass::bind) takes: a reference to a [`Buffer`], [`ConstantBuffer`],
/// [`Texture`] or [`Table`], a [`Sampler`], or [`Null`].
///
/// The pass keeps its own handle to each of those, so `'a` can be any lifetime. It also takes a
/// [`SharedTexture`] or a [`Frame`], which it borrows for `'a`.
pub trait Bindable<'a> {
    #[doc(hidden)]
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot>;

    /// As a table holds it, for any declaration.
    #[doc(hidden)]
    fn to_entry(&self, _: &Device) -> Result<Slot> {
        Err(Error::Invalid("a table holds only a `Buffer`, a `Texture` or a `Sampler`".into()))
    }

    #[doc(hidden)]
    fn is_table(&self) -> bool {
        false
    }

    /// For all of an unbounded array or a heap.
    #[doc(hidden)]
    fn to_table(&self, variable: Variable<'_>) -> Result<Option<&Table>> {
        let name = &variable.resource.name;
        Err(variable
            .refuse(format!("it has many elements, so bind a table, or one such as `{name}[0]`")))
    }
}

/// Binds nothing, on purpose. Reads and sizes are zero, writes are dropped, and a sampler is
/// [the default](Sampler::default).
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// A resource that a kernel on some device declares.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub(super) resource: &'a Resource,
    pub(super) kernel: &'a Kernel,
}

/// What a pass holds for one resource, in the form that the device gets.
#[doc(hidden)]
#[derive(Clone)]
pub struct Slot(pub(super) Bound);

#[derive(Clone)]
pub(super) enum Bound {
    Nothing,
    Null,
    /// The declared defaults of a constant buffer.
    Defaults,
    /// The defaults, with what was set over them.
    Constants(Vec<u8>),
    ConstantBuffer(ConstantView),
    Buffer(BufferView),
    Texture(Texture),
    Sampler(SamplerDesc),
    /// If it is not the variable's own, it was bound to one whose registers overlap.
    Table {
        table: Table,
        is_own: bool,
    },
}

impl Slot {
    pub(super) fn initial(resource: &Resource) -> Self {
        Self(match resource.kind {
            _ if resource.table.is_some() => Bound::Nothing,
            ResourceKind::Constants { .. } => Bound::Defaults,
            ResourceKind::Sampler { comparison } => Sampler::from_name(&resource.name)
                .and_then(|sampler| sampler.validated(comparison).ok())
                .map_or(Bound::Nothing, Bound::Sampler),
            _ => Bound::Nothing,
        })
    }

    /// For what needs nothing else of a pass.
    pub(crate) fn binding(&self) -> Binding<'_> {
        match &self.0 {
            Bound::Constants(bytes) => Binding::Constants(bytes),
            Bound::Buffer(view) => buffer_binding(view),
            Bound::Texture(view) => texture_binding(view),
            Bound::Sampler(desc) => Binding::Sampler(desc),
            Bound::Table { table, .. } => table.binding(0),
            Bound::Nothing | Bound::Null | Bound::Defaults | Bound::ConstantBuffer(_) => {
                Binding::Null
            }
        }
    }
}

pub(super) fn texture_binding(view: &Texture) -> Binding<'_> {
    Binding::Texture(backend::TextureView {
        texture: &view.whole.memory,
        format: view.format,
        first_mip: view.mips.start,
        mips: view.mips.len() as u32,
        first_slice: view.slices.start,
        slices: view.slices.len() as u32,
    })
}

pub(super) fn buffer_binding(view: &BufferView) -> Binding<'_> {
    Binding::Buffer(backend::BufferView {
        buffer: &view.memory,
        offset: view.bytes.start,
        size: view.size(),
        format: view.format,
        counter: view.counter.as_ref(),
    })
}

impl Bindable<'_> for Null {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        match variable.resource.kind {
            ResourceKind::Sampler { comparison: false } => Sampler::default().to_slot(variable),
            ResourceKind::Sampler { comparison: true } => {
                Sampler::default().with_comparison(Comparison::Never).to_slot(variable)
            }
            _ => Ok(Slot(Bound::Null)),
        }
    }

    fn to_entry(&self, _: &Device) -> Result<Slot> {
        Ok(Slot(Bound::Null))
    }

    fn to_table(&self, _: Variable<'_>) -> Result<Option<&Table>> {
        Ok(None)
    }
}

impl Bindable<'_> for &Table {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        Err(variable.is_no("table"))
    }

    fn is_table(&self) -> bool {
        true
    }

    fn to_table(&self, variable: Variable<'_>) -> Result<Option<&Table>> {
        variable.check_device(self.device()).map(|()| Some(*self))
    }
}

impl Bindable<'_> for Sampler {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        let ResourceKind::Sampler { comparison } = variable.resource.kind else {
            return Err(variable.is_no("sampler"));
        };
        let remedy = (comparison && !self.compares()).then_some(Remedy::Comparison);
        let desc = self.validated(comparison).map_err(|why| variable.refuse_with(why, remedy))?;
        Ok(Slot(Bound::Sampler(desc)))
    }

    fn to_entry(&self, _: &Device) -> Result<Slot> {
        let desc = self.validated(self.compares()).map_err(|why| Error::Invalid(why.into()))?;
        Ok(Slot(Bound::Sampler(desc)))
    }
}

impl Bindable<'_> for &Sampler {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        (**self).to_slot(variable)
    }

    fn to_entry(&self, device: &Device) -> Result<Slot> {
        (**self).to_entry(device)
    }
}

impl<T: Data> Bindable<'_> for &ConstantBuffer<T> {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        let ResourceKind::Constants { layout, .. } = &variable.resource.kind else {
            return Err(variable.is_no("constant buffer"));
        };
        let mut view = self.view.clone();
        let Range { start, end } = view.bytes;
        // The buffer is padded to a whole row, but what follows a view is not padding.
        let end = if view.reaches_end() { end.next_multiple_of(16) } else { end };
        let window = variable.constant_window(T::LAYOUT, layout, start as u64..end as u64)?;
        view.bytes = window.start as usize..window.end as usize;
        Ok(Slot(Bound::ConstantBuffer(view)))
    }
}

impl<T: Data> Bindable<'_> for &Buffer<T> {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        variable.buffer(self.view.clone(), T::LAYOUT).map(|view| Slot(Bound::Buffer(view)))
    }

    fn to_entry(&self, device: &Device) -> Result<Slot> {
        buffer_entry(&self.view, device)
    }
}

impl Bindable<'_> for &Texture {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        variable.texture(self).map(|view| Slot(Bound::Texture(view)))
    }

    fn to_entry(&self, device: &Device) -> Result<Slot> {
        ensure!(self.device() == device, "the texture belongs to another device");
        Ok(Slot(Bound::Texture((*self).clone())))
    }
}

fn buffer_entry(view: &BufferView, device: &Device) -> Result<Slot> {
    ensure!(view.device == *device, "the buffer belongs to another device");
    let (start, size) = (view.bytes.start, view.size());
    if let Some(format) = view.format {
        let is_whole = |bytes: u64| bytes.is_multiple_of(format.texel_size().into());
        ensure!(
            is_whole(start) && is_whole(size),
            "{size} bytes from byte {start} are not whole texels of {format}"
        );
    }
    device.info().check_limit(
        Limit::BufferViewBytes,
        size.into(),
        format_args!("a view of {size} bytes"),
    )?;
    Ok(Slot(Bound::Buffer(view.clone())))
}

impl<'a> Bindable<'a> for &'a SharedTexture {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        let view = variable.texture(self.texture())?;
        self.hand_to_device(variable.resource.is_writable())?;
        Ok(Slot(Bound::Texture(view)))
    }
}

impl<'a> Bindable<'a> for &'a Frame {
    fn to_slot(&self, variable: Variable<'_>) -> Result<Slot> {
        let texture: &SharedTexture = self;
        texture.to_slot(variable)
    }
}

/// Integers of 32 bits are the same bits with either sign, and drivers let a shader take them so.
fn with_sign_of(format: Format, texel: Texel) -> Format {
    use Format::*;
    let pairs = [
        [R32Uint, R32Sint],
        [Rg32Uint, Rg32Sint],
        [Rgb32Uint, Rgb32Sint],
        [Rgba32Uint, Rgba32Sint],
    ];
    match (pairs.into_iter().find(|pair| pair.contains(&format)), texel.scalar) {
        (Some([unsigned, _]), Scalar::U32) => unsigned,
        (Some([_, signed]), Scalar::I32) => signed,
        _ => format,
    }
}

/// Returns an [`Error::Binding`] with a formatted reason unless the condition holds.
macro_rules! require {
    ($variable:expr, $condition:expr, $($reason:tt)+) => {
        if !$condition {
            return Err($variable.refuse(format!($($reason)+)));
        }
    };
}

impl Variable<'_> {
    fn buffer(self, mut view: BufferView, host: &HostLayout) -> Result<BufferView> {
        self.check_device(&view.device)?;
        let (format, counter) = (view.format.take(), view.counter.take());
        match &self.resource.kind {
            ResourceKind::Constants { layout, .. } => {
                view.bytes = self.constant_window(host, layout, view.bytes)?;
            }
            ResourceKind::ByteAddress => self.check_alignment(&view.bytes, 16, 4, "words")?,
            ResourceKind::Structured { element, access } => {
                check_elements(&self.resource.name, host, element)?;
                let stride = element.size.into();
                self.check_alignment(&view.bytes, stride, stride, "elements")?;
                if *access != Access::Indexed {
                    require!(self, counter.is_some(), "it needs a view made `with_counter`");
                    view.counter = counter;
                }
            }
            &ResourceKind::Typed { texel } => {
                let format = format.map_or_else(|| self.implied_format(host, texel), Ok)?;
                let format = with_sign_of(format, texel);
                self.check_format(format, texel)?;
                let size = format.texel_size().into();
                self.check_alignment(&view.bytes, size, size, "texels")?;
                view.format = Some(format);
            }
            _ => return Err(self.is_no("buffer")),
        }
        let (size, name) = (view.size(), &self.resource.name);
        let what = format_args!("`{name}`, with {size} bytes,");
        self.kernel.device().info().check_limit(Limit::BufferViewBytes, size.into(), what)?;
        Ok(view)
    }

    fn constant_window(
        self,
        host: &HostLayout,
        layout: &Layout,
        bytes: Range<u64>,
    ) -> Result<Range<u64>> {
        check_constants(&self.resource.name, host, layout)?;
        let window = bytes.start..bytes.end.min(bytes.start + CONSTANT_WINDOW);
        self.check_alignment(&window, 256, 16, "rows")?;
        Ok(window)
    }

    fn check_alignment(self, bytes: &Range<u64>, start: u64, unit: u64, units: &str) -> Result<()> {
        let (offset, size) = (bytes.start, bytes.end - bytes.start);
        require!(
            self,
            offset.is_multiple_of(start),
            "its view must start at a multiple of {start} bytes, not at {offset}"
        );
        require!(
            self,
            size.is_multiple_of(unit),
            "{size} bytes are not a whole number of its {unit}-byte {units}"
        );
        Ok(())
    }

    /// The format of a typed buffer whose elements are what the shader declares.
    fn implied_format(self, host: &HostLayout, texel: Texel) -> Result<Format> {
        let format = texel.default_format();
        let is_declared_type = host.scalar().is_some_and(|scalar| {
            scalar.twin == Some(texel.scalar)
                && texel.normalized.is_none()
                && [scalar.size, format.texel_size() as usize].contains(&host.size())
        });
        require!(
            self,
            is_declared_type,
            "it is a {} and the elements are {}, so it needs a view made `with_format`",
            self.resource.type_name(),
            host.name()
        );
        Ok(format)
    }

    fn texture(self, texture: &Texture) -> Result<Texture> {
        let ResourceKind::Texture { dimension, texel } = self.resource.kind else {
            return Err(self.is_no("texture"));
        };
        self.check_device(texture.device())?;
        let desc = texture.desc();
        let [width, height, slices] = desc.size;
        let is_cubes = width == height && slices.is_multiple_of(6);
        let (kind, fits) = match dimension {
            Dimension::D1 => (TextureKind::D1, slices == 1),
            Dimension::D1Array => (TextureKind::D1, true),
            Dimension::D2 => (TextureKind::D2, slices == 1),
            Dimension::D2Array => (TextureKind::D2, true),
            Dimension::D3 => (TextureKind::D3, true),
            Dimension::Cube => (TextureKind::D2, is_cubes && slices == 6),
            Dimension::CubeArray => (TextureKind::D2, is_cubes),
            Dimension::D2Multisampled => (TextureKind::D2, slices == 1),
            Dimension::D2MultisampledArray => (TextureKind::D2, true),
        };
        let is_multisampled =
            matches!(dimension, Dimension::D2Multisampled | Dimension::D2MultisampledArray);
        let fits = fits && desc.kind == kind && (is_multisampled || desc.samples == 1);
        require!(self, fits, "it is a {dimension}, but this is {desc}");
        require!(
            self,
            !is_multisampled || desc.mips == 1,
            "it is a {dimension}, which has no mips"
        );
        require!(
            self,
            !(is_multisampled && self.resource.is_writable()),
            "`RWTexture2DMS` is unsupported"
        );
        let mut view = Texture { format: with_sign_of(desc.format, texel), ..texture.clone() };
        self.check_format(view.format, texel)?;
        if self.resource.is_writable() {
            view.mips.end = view.mips.start + 1;
        } else if kind == TextureKind::D3 {
            let depth = view.whole.desc.mip_size(view.mips.start)[2];
            require!(self, slices == depth, "only an RWTexture3D can see some of the depth slices");
        }
        Ok(view)
    }

    fn check_format(self, format: Format, texel: Texel) -> Result<()> {
        let layout = TexelLayout::of(format);
        let found = Scalar::from_ir(layout.scalar());
        let suits = match texel.scalar {
            Scalar::F16 | Scalar::F32 => found == Scalar::F32,
            Scalar::I16 | Scalar::I32 => found == Scalar::I32,
            Scalar::Bool | Scalar::U16 | Scalar::U32 => found == Scalar::U32,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => format == texel.default_format(),
        };
        require!(
            self,
            suits,
            "it is a {}, but {format} holds {found}; a format such as {} would suit",
            self.resource.type_name(),
            texel.default_format()
        );
        if self.resource.is_writable() && layout.encoding == Encoding::Srgb {
            let reason = format!("a shader cannot write {format}");
            return Err(self.refuse_with(reason, Some(Remedy::LinearFormat)));
        }
        let is_one_word = layout.channels[0].bits == 32 && layout.bytes == texel.scalar.size();
        require!(
            self,
            is_one_word
                || texel.scalar.size() == 8
                || !self.kernel.0.atomic_texels.contains(&self.resource.name),
            "the shader has atomics on it, which need one channel of 32 bits, not {format}"
        );
        Ok(())
    }

    fn check_device(self, device: &Device) -> Result<()> {
        require!(self, device == self.kernel.device(), "the resource belongs to another device");
        Ok(())
    }

    fn is_no(self, given: &str) -> Error {
        self.refuse(format!("it is a {}, but this is a {given}", self.resource.type_name()))
    }

    pub(super) fn refuse(self, reason: impl Into<String>) -> Error {
        self.refuse_with(reason, None)
    }

    fn refuse_with(self, reason: impl Into<String>, remedy: Option<Remedy>) -> Error {
        Error::Binding { variable: self.resource.name.clone(), reason: reason.into(), remedy }
    }
}
