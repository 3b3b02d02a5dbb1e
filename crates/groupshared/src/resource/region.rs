//! Commands on a box of texels.

use groupshared_backend::{Command, Region, Source};

use super::{element_size, overlap};
use crate::error::ensure;
use crate::{Data, Pending, Result, Texture};

/// A box of texels in one mip of a texture, made by [`Texture::region`].
#[derive(Clone, Copy, Debug)]
pub struct TextureRegion<'a> {
    pub(super) texture: &'a Texture,
    pub(super) region: Region,
}

impl TextureRegion<'_> {
    /// Waits for earlier commands and returns the bits of the texels, tightly packed.
    pub fn read<T: Data>(&self) -> Result<Vec<T>> {
        self.read_async()?.wait()
    }

    /// Starts a [`read`](Self::read). Later commands do not show in it.
    pub fn read_async<T: Data>(&self) -> Result<Pending<Vec<T>>> {
        self.check_host_type::<T>()?;
        let device = self.texture.device();
        if self.is_empty() {
            return Ok(device.fence()?.map(|()| Vec::new()));
        }
        let source = Source::Texture(&self.texture.whole.memory, self.in_samples());
        Ok(Pending::new(device.backend().read(source))?.map(T::load_all))
    }

    /// Replaces the bits of all the texels. Earlier commands see the old ones.
    pub fn write<T: Data>(&self, texels: &[T]) -> Result<()> {
        self.check_host_type::<T>()?;
        let ([width, height, depth], format) =
            (self.in_samples().size.map(u64::from), self.texture.format);
        let wanted = width * height * depth * u64::from(format.texel_size());
        let given = size_of_val(texels) as u64;
        let what = if self.texture.whole.desc.samples > 1 { "samples" } else { "texels" };
        ensure!(
            given == wanted,
            "{width}x{height}x{depth} {what} of {format} take {wanted} bytes, but {given} were given"
        );
        let (texture, bytes) = (&self.texture.whole.memory, &*T::store_all(texels));
        self.submit(Command::WriteTexture { texture, region: self.in_samples(), bytes })
    }

    /// Sets every texel to the bits of `texel`.
    pub fn fill<T: Data>(&self, texel: T) -> Result<()> {
        self.repeat(&T::store_all(&[texel]))
    }

    /// Sets every texel to red, green, blue and alpha, converted to the format.
    pub fn fill_color(&self, rgba: [f64; 4]) -> Result<()> {
        let (format, mut texel) = (self.texture.format, [0; 16]);
        format.encode(rgba, &mut texel);
        self.repeat(&texel[..format.texel_size() as usize])
    }

    /// Sets every byte to zero.
    pub fn clear(&self) -> Result<()> {
        self.repeat(&[0; 16][..self.texture.format.texel_size() as usize])
    }

    pub(super) fn repeat(&self, texel: &[u8]) -> Result<()> {
        let (format, given) = (self.texture.format, texel.len());
        let size = format.texel_size() as usize;
        ensure!(given == size, "a texel of {format} takes {size} bytes, but {given} were given");
        let texture = &self.texture.whole.memory;
        self.submit(Command::FillTexture { texture, region: self.in_samples(), texel })
    }

    /// Copies the bits to `origin` in the first mip of `target`, which has as many axes and texels
    /// of the same size.
    pub fn copy_to(&self, target: &Texture, origin: [u32; 3]) -> Result<()> {
        let (from, to) = (self.texture.desc(), target.desc());
        ensure!(
            self.texture.device() == target.device(),
            "cannot copy between devices; read, then write"
        );
        ensure!(
            from.kind == to.kind && from.format.texel_size() == to.format.texel_size(),
            "cannot copy from {from} to {to}: they differ in axes or in the size of a texel"
        );
        ensure!(
            from.samples == to.samples,
            "cannot copy from {from} to {to}: they differ in samples"
        );
        let (source, Region { mip, origin, size }) =
            (self.in_samples(), target.region(origin, self.region.size)?.in_samples());
        let span = |origin: [u32; 3], axis: usize| origin[axis]..origin[axis] + size[axis];
        let overlaps = self.texture.shares_memory_with(target)
            && mip == self.region.mip
            && (0..3).all(|axis| overlap(&span(origin, axis), &span(source.origin, axis)));
        ensure!(!overlaps, "the source and target of a copy overlap");
        let (from, to) = (&self.texture.whole.memory, &target.whole.memory);
        self.submit(Command::CopyTexture { from, region: source, to, mip, origin })
    }

    /// As a device counts along a row.
    fn in_samples(&self) -> Region {
        let (mut region, samples) = (self.region, self.texture.whole.desc.samples);
        (region.origin[0], region.size[0]) = (region.origin[0] * samples, region.size[0] * samples);
        region
    }

    fn is_empty(&self) -> bool {
        self.region.size.contains(&0)
    }

    fn submit(&self, command: Command<'_>) -> Result<()> {
        if self.is_empty() { Ok(()) } else { self.texture.device().submit(command) }
    }

    fn check_host_type<T: Data>(&self) -> Result<()> {
        let format = self.texture.format;
        let size = format.texel_size();
        ensure!(
            u64::from(size).is_multiple_of(element_size::<T>()),
            "`{}` is neither a texel of {format}, which takes {size} bytes, nor a part of one",
            T::LAYOUT.name()
        );
        Ok(())
    }
}
