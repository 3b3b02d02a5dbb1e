//! Writes, fills, copies and reads of textures, and the copies that keep a twin in step.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use groupshared_backend::{Buffer, Region, Result};

use super::helpers::{Scratch, Strided};
use super::{Download, PIECE, Recorder, Rows};
use crate::buffer::GpuBuffer;
use crate::texture::{ALL_MIPS, GpuTexture, mip_mask};

/// A region's texels in a buffer, with the padding that copies to and from images need.
#[derive(Clone, Copy)]
struct Padded {
    /// Bytes, rows and slices.
    size: [u32; 3],
    row_pitch: u32,
}

impl Padded {
    fn new(texture: &GpuTexture, region: Region) -> Self {
        let [width, rows, slices] = region.size;
        let bytes = width * texture.layout.desc.format.texel_size();
        Self {
            size: [bytes, rows, slices],
            row_pitch: bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT),
        }
    }

    fn rows(self) -> usize {
        self.size[1] as usize * self.size[2] as usize
    }

    fn bytes(self) -> u64 {
        u64::from(self.row_pitch) * self.rows() as u64
    }

    fn strided(self, buffer: &Buffer) -> Strided<'_> {
        Strided {
            buffer,
            offset: 0,
            row_pitch: self.row_pitch,
            slice_pitch: self.row_pitch * self.size[1],
        }
    }

    fn in_buffer(self, buffer: &wgpu::Buffer, offset: u64) -> wgpu::TexelCopyBufferInfo<'_> {
        let (bytes_per_row, rows_per_image) = (Some(self.row_pitch), Some(self.size[1]));
        wgpu::TexelCopyBufferInfo {
            buffer,
            layout: wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image },
        }
    }
}

fn in_image(texture: &wgpu::Texture, region: Region) -> wgpu::TexelCopyTextureInfo<'_> {
    let [x, y, z] = region.origin;
    let origin = wgpu::Origin3d { x, y, z };
    wgpu::TexelCopyTextureInfo {
        texture,
        mip_level: region.mip,
        origin,
        aspect: wgpu::TextureAspect::All,
    }
}

fn in_twin<'a>(texture: &GpuTexture, twin: &'a Buffer, region: Region) -> Strided<'a> {
    let (mip, texel) = (texture.layout.mip(region.mip), texture.layout.desc.format.texel_size());
    let offset = mip.texel(region.origin) * u64::from(texel);
    Strided {
        buffer: twin,
        offset,
        row_pitch: mip.row_pitch * texel,
        slice_pitch: mip.slice_pitch * texel,
    }
}

fn extent(region: Region) -> wgpu::Extent3d {
    let [width, height, depth_or_array_layers] = region.size;
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

/// Cuts a region into whole slices, or else whole rows, of about a piece each and in order.
fn bands(texture: &GpuTexture, region: Region) -> impl Iterator<Item = Region> + use<> {
    let ([x, top, front], [width, height, depth]) = (region.origin, region.size);
    let most_rows = (PIECE as u32 / Padded::new(texture, region).row_pitch).max(1);
    let (rows, slices) = (most_rows.min(height), (most_rows / height).max(1));
    (0..depth).step_by(slices as usize).flat_map(move |z| {
        (0..height).step_by(rows as usize).map(move |y| Region {
            mip: region.mip,
            origin: [x, top + y, front + z],
            size: [width, rows.min(height - y), slices.min(depth - z)],
        })
    })
}

impl Recorder {
    /// Brings these mips of the image up to date, if there is one. Every command on a texture
    /// starts with this or with [`Self::refresh_twin`].
    pub fn refresh_image(&mut self, texture: &GpuTexture, mips: u32) -> Result<()> {
        texture.check_turn()?;
        self.copy_mips(texture, texture.stale_image.load(Relaxed) & mips, true)?;
        texture.stale_image.fetch_and(!mips, Relaxed);
        Ok(())
    }

    pub(super) fn refresh_twin(&mut self, texture: &GpuTexture, mips: u32) -> Result<()> {
        texture.check_turn()?;
        self.copy_mips(texture, texture.stale_twin.load(Relaxed) & mips, false)?;
        texture.stale_twin.fetch_and(!mips, Relaxed);
        Ok(())
    }

    /// Notes that a dispatch used the twin, and wrote these mips of it.
    pub(super) fn used_twin(&mut self, texture: &GpuTexture, written: u32) -> Result<()> {
        let stale = texture.stale_image.fetch_or(written, Relaxed);
        self.outdated_images += u64::from(written & !stale != 0);
        if texture.exposed.load(Relaxed) {
            self.refresh_image(texture, ALL_MIPS)?;
            texture.wrote_image(ALL_MIPS);
        }
        Ok(())
    }

    fn copy_mips(&mut self, texture: &GpuTexture, mips: u32, to_image: bool) -> Result<()> {
        let Some(image) = texture.image.as_ref().filter(|_| mips != 0) else { return Ok(()) };
        let (twin, desc) = (texture.twin(&self.context)?, texture.layout.desc);
        for mip in (0..desc.mips).filter(|mip| mips >> mip & 1 == 1) {
            let region = Region { mip, origin: [0; 3], size: desc.mip_size(mip) };
            let offset = in_twin(texture, twin, region).offset;
            let buffer = Padded::new(texture, region).in_buffer(&GpuBuffer::of(twin).raw, offset);
            match to_image {
                true => self.encoder().copy_buffer_to_texture(
                    buffer,
                    in_image(image, region),
                    extent(region),
                ),
                false => self.encoder().copy_texture_to_buffer(
                    in_image(image, region),
                    buffer,
                    extent(region),
                ),
            }
        }
        Ok(())
    }

    /// The image, made ready for a copy from or to a mip. Copies prefer it to the twin.
    fn current_image<'a>(
        &mut self,
        texture: &'a GpuTexture,
        mip: u32,
    ) -> Result<Option<&'a wgpu::Texture>> {
        self.refresh_image(texture, mip_mask(mip, 1))?;
        Ok(texture.image.as_ref())
    }

    /// Copies a region to the start of a buffer, padded.
    fn export(&mut self, texture: &GpuTexture, region: Region, to: &Buffer) -> Result<()> {
        let padded = Padded::new(texture, region);
        let Some(image) = self.current_image(texture, region.mip)? else {
            let from = in_twin(texture, texture.twin(&self.context)?, region);
            return self.copy_bytes(from, padded.strided(to), padded.size, None);
        };
        let to = padded.in_buffer(&GpuBuffer::of(to).raw, 0);
        self.encoder().copy_texture_to_buffer(in_image(image, region), to, extent(region));
        Ok(())
    }

    /// The inverse of [`Self::export`].
    fn import(&mut self, from: &Buffer, texture: &GpuTexture, region: Region) -> Result<()> {
        let padded = Padded::new(texture, region);
        if texture.image.is_some() {
            return self.copy_to_image(
                padded.in_buffer(&GpuBuffer::of(from).raw, 0),
                texture,
                region,
            );
        }
        let to = in_twin(texture, texture.twin(&self.context)?, region);
        self.copy_bytes(padded.strided(from), to, padded.size, None)
    }

    /// The texture has an image.
    pub fn copy_to_image(
        &mut self,
        from: wgpu::TexelCopyBufferInfo<'_>,
        texture: &GpuTexture,
        region: Region,
    ) -> Result<()> {
        if let Some(image) = self.current_image(texture, region.mip)? {
            self.encoder().copy_buffer_to_texture(from, in_image(image, region), extent(region));
            texture.wrote_image(mip_mask(region.mip, 1));
        }
        Ok(())
    }

    pub(super) fn write_texture(
        &mut self,
        texture: &GpuTexture,
        region: Region,
        bytes: &[u8],
    ) -> Result<()> {
        let mut rows = bytes.chunks(Padded::new(texture, region).size[0] as usize);
        for band in bands(texture, region) {
            let padded = Padded::new(texture, band);
            let starts = (0..padded.rows()).map(|row| row * padded.row_pitch as usize);
            let (staging, offset) = self.upload(padded.bytes(), starts.zip(&mut rows))?;
            if texture.image.is_some() {
                self.copy_to_image(padded.in_buffer(&staging, offset), texture, band)?;
            } else {
                let transit = self.scratch(Scratch::Transit, padded.bytes())?;
                let raw = &GpuBuffer::of(&transit).raw;
                self.encoder().copy_buffer_to_buffer(&staging, offset, raw, 0, padded.bytes());
                self.import(&transit, texture, band)?;
            }
            self.flush_if_due()?;
        }
        Ok(())
    }

    pub(super) fn fill_texture(
        &mut self,
        texture: &GpuTexture,
        region: Region,
        texel: &[u8],
    ) -> Result<()> {
        // The first band is the largest, and holds enough for each of the others.
        let Some(first) = bands(texture, region).next() else { return Ok(()) };
        let padded = Padded::new(texture, first);
        let transit = self.scratch(Scratch::Transit, padded.bytes())?;
        if texel.iter().all(|&byte| byte == 0) {
            self.fill_buffer(&transit, 0..padded.bytes(), texel)?;
        } else {
            let pattern = self.pattern(texel)?;
            let period = Some(texel.len() as u32);
            self.copy_bytes(
                Strided::row(&pattern, 0),
                padded.strided(&transit),
                padded.size,
                period,
            )?;
        }
        bands(texture, region).try_for_each(|band| self.import(&transit, texture, band))
    }

    pub(super) fn copy_texture(
        &mut self,
        from: &GpuTexture,
        region: Region,
        to: &GpuTexture,
        mip: u32,
        origin: [u32; 3],
    ) -> Result<()> {
        let moved = |band: Region| {
            let origin =
                [0, 1, 2].map(|axis| origin[axis] + (band.origin[axis] - region.origin[axis]));
            Region { mip, origin, size: band.size }
        };
        if let Some(source) = self.current_image(from, region.mip)?
            && let Some(destination) = self.current_image(to, mip)?
            && source.format() == destination.format()
            && (source != destination || region.mip != mip)
        {
            // wgpu panics if the slices of one copy were last used in different ways.
            let ([x, y, front], [width, height, depth]) = (region.origin, region.size);
            let step = if source.dimension() == wgpu::TextureDimension::D3 { depth } else { 1 };
            for z in (front..front + depth).step_by(step as usize) {
                let part = Region { origin: [x, y, z], size: [width, height, step], ..region };
                let (from, to) = (in_image(source, part), in_image(destination, moved(part)));
                self.encoder().copy_texture_to_texture(from, to, extent(part));
            }
            to.wrote_image(mip_mask(mip, 1));
            return Ok(());
        }
        for band in bands(from, region) {
            let transit = self.scratch(Scratch::Transit, Padded::new(from, band).bytes())?;
            self.export(from, band, &transit)?;
            self.import(&transit, to, moved(band))?;
        }
        Ok(())
    }

    pub fn read_texture(
        &mut self,
        texture: &GpuTexture,
        region: Region,
    ) -> Result<(Arc<Download>, Rows)> {
        let padded = Padded::new(texture, region);
        let (length, count) = (padded.size[0] as usize, padded.rows());
        if let Some(image) = self.current_image(texture, region.mip)? {
            let download = self.download(padded.bytes())?;
            let to = padded.in_buffer(download.buffer(), 0);
            self.encoder().copy_texture_to_buffer(in_image(image, region), to, extent(region));
            return Ok((
                download,
                Rows { first: 0, length, pitch: padded.row_pitch as usize, count },
            ));
        }
        // With no padding it is no larger than the twin, so a kernel can write all of it.
        let tight = Padded { row_pitch: padded.size[0], ..padded };
        let transit = self.scratch(Scratch::Transit, tight.bytes())?;
        let from = in_twin(texture, texture.twin(&self.context)?, region);
        self.copy_bytes(from, tight.strided(&transit), tight.size, None)?;
        self.read_buffer(&transit, 0..tight.bytes())
    }
}
