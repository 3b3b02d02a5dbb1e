//! Textures and views of them.

use std::fmt;
use std::ops::{Range, RangeBounds};
use std::sync::Arc;

use groupshared_backend::{self as backend, Region};

use super::{TextureRegion, overlap, subrange};
use crate::error::ensure;
use crate::{Data, Device, Error, Format, Limit, Pending, Result};

/// How many axes a texture has. Arrays and cubes are 1D or 2D textures with several slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureKind {
    /// `Texture1D` and `Texture1DArray`
    D1,
    /// `Texture2D`, `Texture2DArray`, `TextureCube` and `TextureCubeArray`
    D2,
    /// `Texture3D`
    D3,
}

/// The shape and format of a [`Texture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TextureDesc {
    /// How many axes it has.
    pub kind: TextureKind,
    /// Width, height, and then the depth of a 3D texture or the slices of any other.
    pub size: [u32; 3],
    /// The number of mips.
    pub mips: u32,
    /// The samples of each texel: 1, or for a multisampled texture 2, 4, 8 or 16.
    pub samples: u32,
    /// The format of a texel.
    pub format: Format,
}

impl TextureDesc {
    /// A 1D texture.
    pub const fn d1(width: u32, format: Format) -> Self {
        Self { kind: TextureKind::D1, size: [width, 1, 1], mips: 1, samples: 1, format }
    }

    /// A 2D texture.
    pub const fn d2(width: u32, height: u32, format: Format) -> Self {
        Self { kind: TextureKind::D2, size: [width, height, 1], mips: 1, samples: 1, format }
    }

    /// A 3D texture.
    pub const fn d3(width: u32, height: u32, depth: u32, format: Format) -> Self {
        Self { kind: TextureKind::D3, size: [width, height, depth], mips: 1, samples: 1, format }
    }

    /// A cube: a square 2D texture with the six slices +X, -X, +Y, -Y, +Z and -Z. An array of cubes
    /// has a multiple of six.
    pub const fn cube(side: u32, format: Format) -> Self {
        Self::d2(side, side, format).with_slices(6)
    }

    /// An array of this many slices.
    pub const fn with_slices(mut self, slices: u32) -> Self {
        self.size[2] = slices;
        self
    }

    /// With this many mips, each half the size of the one before.
    pub const fn with_mips(mut self, mips: u32) -> Self {
        self.mips = mips;
        self
    }

    /// A 2D texture for `Texture2DMS`, with this many samples in each texel and one mip. On the
    /// host, the samples of a texel lie together.
    pub const fn with_samples(mut self, samples: u32) -> Self {
        self.samples = samples;
        self
    }

    /// With every mip, down to one texel.
    pub fn with_all_mips(self) -> Self {
        let [width, height, depth] = self.size;
        let depth = if self.kind == TextureKind::D3 { depth } else { 1 };
        self.with_mips(width.max(height).max(depth).max(1).ilog2() + 1)
    }

    /// The size of a mip. Slices do not shrink.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        self.with_samples(1).to_backend().mip_size(mip.min(31))
    }

    pub(crate) fn to_backend(self) -> backend::TextureDesc {
        let Self { kind, size: [width, height, depth], mips, samples, format } = self;
        let kind = match kind {
            TextureKind::D1 => backend::TextureKind::D1,
            TextureKind::D2 if samples > 1 => backend::TextureKind::Multisampled(samples),
            TextureKind::D2 => backend::TextureKind::D2,
            TextureKind::D3 => backend::TextureKind::D3,
        };
        backend::TextureDesc { kind, size: [width * samples, height, depth], mips, format }
    }

    pub(crate) fn validate(&self, device: &Device) -> Result<()> {
        let [width, height, depth] = self.size;
        ensure!(!self.size.contains(&0), "{self} has no texels");
        ensure!(self.kind != TextureKind::D1 || height == 1, "a 1D texture has a height of 1");
        let (mips, most) = (self.mips, self.with_all_mips().mips);
        ensure!((1..=most).contains(&mips), "{self} can have 1 to {most} mips, not {mips}");
        let samples = self.samples;
        ensure!(
            samples.is_power_of_two() && samples <= 16,
            "a texel has 1, 2, 4, 8 or 16 samples, not {samples}"
        );
        ensure!(
            samples == 1 || (self.kind, mips) == (TextureKind::D2, 1),
            "a multisampled texture is 2D, and has one mip"
        );
        let (side, third) = match self.kind {
            TextureKind::D3 => (Limit::TextureSide3d, Limit::TextureSide3d),
            _ => (Limit::TextureSide, Limit::TextureSlices),
        };
        let texels = |mip| self.mip_size(mip).into_iter().map(u128::from).product::<u128>();
        let bytes =
            (0..mips).map(texels).sum::<u128>() * u128::from(samples * self.format.texel_size());
        [(side, width.max(height).into()), (third, depth.into()), (Limit::TextureBytes, bytes)]
            .into_iter()
            .try_for_each(|(limit, amount)| {
                device.info().check_limit(limit, amount, format_args!("{self}"))
            })
    }
}

/// Such as `a 640x480 R32_FLOAT texture`.
impl fmt::Display for TextureDesc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height, depth], format) = (self.size, self.format);
        match self.kind {
            TextureKind::D1 => write!(f, "a 1D {format} texture of width {width}")?,
            TextureKind::D2 if self.samples > 1 => {
                write!(f, "a {width}x{height} {format} texture of {} samples", self.samples)?
            }
            TextureKind::D2 => write!(f, "a {width}x{height} {format} texture")?,
            TextureKind::D3 => return write!(f, "a {width}x{height}x{depth} {format} texture"),
        }
        if depth == 1 { Ok(()) } else { write!(f, " with {depth} slices") }
    }
}

/// Texels on a device, or a view of some of their mips and slices.
///
/// A shader sees all of a view's mips if it only reads it, and the first if it can write it.
/// [`read`](Self::read) and [`write`](Self::write) reach the first too. On the host, texels are
/// tightly packed: rows from the top, then slices.
///
/// Clones and views share the memory, which lives until the last of them and the last command that
/// uses it are gone.
#[derive(Clone)]
pub struct Texture {
    pub(crate) whole: Arc<WholeTexture>,
    pub(crate) format: Format,
    pub(crate) mips: Range<u32>,
    /// For a 3D texture, depth slices of the view's first mip.
    pub(crate) slices: Range<u32>,
}

pub(crate) struct WholeTexture {
    pub device: Device,
    pub memory: backend::Texture,
    pub desc: TextureDesc,
}

impl Device {
    /// A texture whose bytes are all zero.
    pub fn texture(&self, desc: &TextureDesc) -> Result<Texture> {
        desc.validate(self)?;
        let memory = self.backend().create_texture(&desc.to_backend());
        Ok(Texture::whole(self, memory.map_err(Error::from_backend)?, *desc))
    }

    /// A 2D texture that holds a copy of `texels`, which are the bits of `format`.
    pub fn texture_2d<T: Data>(
        &self,
        width: u32,
        height: u32,
        format: Format,
        texels: &[T],
    ) -> Result<Texture> {
        let texture = self.texture(&TextureDesc::d2(width, height, format))?;
        texture.write(texels)?;
        Ok(texture)
    }

    /// A texture of zeros with the shape and format of `other`, which may be on another device.
    pub fn empty_like(&self, other: &Texture) -> Result<Texture> {
        self.texture(&other.desc())
    }
}

impl Texture {
    pub(crate) fn whole(device: &Device, memory: backend::Texture, desc: TextureDesc) -> Self {
        let whole = Arc::new(WholeTexture { device: device.clone(), memory, desc });
        Self { whole, format: desc.format, mips: 0..desc.mips, slices: 0..desc.size[2] }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.whole.device
    }

    /// The shape and format of this view.
    pub fn desc(&self) -> TextureDesc {
        let [width, height, _] = self.whole.desc.mip_size(self.mips.start);
        TextureDesc {
            size: [width, height, self.slices.len() as u32],
            mips: self.mips.len() as u32,
            format: self.format,
            ..self.whole.desc
        }
    }

    /// Width, height, and depth or slices, of the first mip.
    pub fn size(&self) -> [u32; 3] {
        self.desc().size
    }

    /// The format of this view.
    pub fn format(&self) -> Format {
        self.format
    }

    /// A view of one mip.
    pub fn mip(&self, mip: u32) -> Result<Self> {
        self.mips(mip..=mip)
    }

    /// A view of some mips.
    pub fn mips(&self, mips: impl RangeBounds<u32>) -> Result<Self> {
        let mips = narrow(&self.mips, mips, "mips")?;
        let slices = if self.whole.desc.kind == TextureKind::D3 && mips.start != self.mips.start {
            0..self.whole.desc.mip_size(mips.start)[2]
        } else {
            self.slices.clone()
        };
        Ok(Self { mips, slices, ..self.clone() })
    }

    /// A view of one slice of an array, or one face of a cube.
    pub fn slice(&self, slice: u32) -> Result<Self> {
        self.slices(slice..=slice)
    }

    /// A view of some slices. For a 3D texture these are depth slices of the first mip alone, and a
    /// shader can only have such a view as an `RWTexture3D`.
    pub fn slices(&self, slices: impl RangeBounds<u32>) -> Result<Self> {
        let base =
            if self.whole.desc.kind == TextureKind::D3 { self.mip(0)? } else { self.clone() };
        Ok(Self { slices: narrow(&self.slices, slices, "slices")?, ..base })
    }

    /// A view of the same bits in another format with texels of the same size.
    pub fn with_format(&self, format: Format) -> Result<Self> {
        let own = self.format;
        ensure!(
            format.texel_size() == own.texel_size(),
            "cannot view {own} as {format}: their texels take {} and {} bytes",
            own.texel_size(),
            format.texel_size()
        );
        Ok(Self { format, ..self.clone() })
    }

    /// A box of the first mip, to read, write, copy or clear by itself. The third axis is depth or
    /// slices.
    pub fn region(&self, origin: [u32; 3], size: [u32; 3]) -> Result<TextureRegion<'_>> {
        let own = self.size();
        let fits =
            |axis: usize| u64::from(origin[axis]) + u64::from(size[axis]) <= own[axis].into();
        ensure!(
            (0..3).all(fits),
            "a region of size {size:?} at {origin:?} does not fit in {}",
            self.desc()
        );
        let origin = [origin[0], origin[1], origin[2] + self.slices.start];
        Ok(TextureRegion { texture: self, region: Region { mip: self.mips.start, origin, size } })
    }

    fn first_mip(&self) -> TextureRegion<'_> {
        let (mip, origin) = (self.mips.start, [0, 0, self.slices.start]);
        TextureRegion { texture: self, region: Region { mip, origin, size: self.size() } }
    }

    fn for_each_mip(
        &self,
        mut command: impl FnMut(u32, TextureRegion) -> Result<()>,
    ) -> Result<()> {
        (0..self.mips.len() as u32).try_for_each(|mip| command(mip, self.mip(mip)?.first_mip()))
    }

    /// Waits for earlier commands and returns the bits of the first mip's texels. `T` is a texel,
    /// such as `[u8; 4]`, or a part of one, such as `u8`.
    pub fn read<T: Data>(&self) -> Result<Vec<T>> {
        self.first_mip().read()
    }

    /// Starts a [`read`](Self::read). Later commands do not show in it.
    pub fn read_async<T: Data>(&self) -> Result<Pending<Vec<T>>> {
        self.first_mip().read_async()
    }

    /// Replaces the bits of all the first mip's texels. Earlier commands see the old ones.
    pub fn write<T: Data>(&self, texels: &[T]) -> Result<()> {
        self.first_mip().write(texels)
    }

    /// Sets every texel of every mip to the bits of `texel`.
    pub fn fill<T: Data>(&self, texel: T) -> Result<()> {
        let texel = [texel];
        let texel = T::store_all(&texel);
        self.for_each_mip(|_, mip| mip.repeat(&texel))
    }

    /// Sets every texel of every mip to red, green, blue and alpha, converted to the format as a
    /// shader's store would convert them.
    pub fn fill_color(&self, rgba: [f64; 4]) -> Result<()> {
        self.for_each_mip(|_, mip| mip.fill_color(rgba))
    }

    /// Sets every byte of every mip to zero.
    pub fn clear(&self) -> Result<()> {
        self.for_each_mip(|_, mip| mip.clear())
    }

    /// Copies every mip to `target`, which has the same shape and texels of the same size.
    pub fn copy_to(&self, target: &Self) -> Result<()> {
        let (from, to) = (self.desc(), target.desc());
        ensure!(from.size == to.size, "cannot copy {from} to {to}; copy a `region` instead");
        ensure!(from.mips == to.mips, "cannot copy {} mips to {}", from.mips, to.mips);
        self.for_each_mip(|index, mip| mip.copy_to(&target.mip(index)?, [0; 3]))
    }

    pub(crate) fn shares_memory_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.whole.memory, &other.whole.memory)
    }

    /// A mip that both views reach in the same slice. A mip of a 3D texture is one subresource.
    pub(crate) fn common_mip(&self, other: &Self) -> Option<u32> {
        let is_common = self.shares_memory_with(other)
            && overlap(&self.mips, &other.mips)
            && (self.whole.desc.kind == TextureKind::D3 || overlap(&self.slices, &other.slices));
        is_common.then(|| self.mips.start.max(other.mips.start))
    }
}

/// The part of `outer` that `inner` names, counting from its start.
fn narrow(outer: &Range<u32>, inner: impl RangeBounds<u32>, what: &str) -> Result<Range<u32>> {
    let inner = subrange(inner, outer.len() as u64, what)?;
    ensure!(!inner.is_empty(), "a view cannot have no {what}");
    Ok(outer.start + inner.start as u32..outer.start + inner.end as u32)
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Texture").field(&self.desc()).finish()
    }
}
