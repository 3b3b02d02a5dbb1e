//! One description for buffers and textures, and Direct3D's rules for it.

use groupshared as gs;

use super::Extent;
use crate::abi::*;
use crate::com::{Fault, Result, ensure};
use crate::format::Format;

/// A buffer is one row of bytes.
#[derive(Clone, Copy)]
pub struct Desc {
    pub dimension: D3D11_RESOURCE_DIMENSION,
    /// Width, height and depth, in texels.
    pub size: [u32; 3],
    pub slices: u32,
    pub mips: u32,
    pub samples: DXGI_SAMPLE_DESC,
    pub format: &'static Format,
    pub usage: D3D11_USAGE,
    pub bind: u32,
    pub access: u32,
    pub misc: u32,
    /// Zero unless it is a structured buffer.
    pub stride: u32,
    /// Whether it is a swap chain's, and so can be viewed as if it were typeless.
    pub is_back_buffer: bool,
}

const BUFFER_BINDS: u32 = D3D11_BIND_VERTEX_BUFFER
    | D3D11_BIND_INDEX_BUFFER
    | D3D11_BIND_CONSTANT_BUFFER
    | D3D11_BIND_STREAM_OUTPUT;
const VIEW_BINDS: u32 = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS;
const WRITING_BINDS: u32 = D3D11_BIND_STREAM_OUTPUT
    | D3D11_BIND_RENDER_TARGET
    | D3D11_BIND_DEPTH_STENCIL
    | D3D11_BIND_UNORDERED_ACCESS;
const BUFFER_FLAGS: u32 = D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS
    | D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS
    | D3D11_RESOURCE_MISC_BUFFER_STRUCTURED;
const TEXTURE_FLAGS: u32 = D3D11_RESOURCE_MISC_GENERATE_MIPS
    | D3D11_RESOURCE_MISC_TEXTURECUBE
    | D3D11_RESOURCE_MISC_RESOURCE_CLAMP;

const STANDARD_PATTERN: u32 = u32::MAX;

/// Fills in the fields that all four of Direct3D's descriptions name alike.
macro_rules! desc {
    ($given:ident, $dimension:ident, $size:expr, $slices:expr, $mips:expr, $format:expr) => {
        Desc {
            dimension: $dimension,
            size: $size,
            slices: $slices,
            mips: $mips,
            samples: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
            format: Format::of($format)?,
            usage: $given.Usage,
            bind: $given.BindFlags,
            access: $given.CPUAccessFlags,
            misc: $given.MiscFlags,
            stride: 0,
            is_back_buffer: false,
        }
    };
}

impl Desc {
    pub fn of_buffer(it: &D3D11_BUFFER_DESC) -> Result<Self> {
        let desc = desc!(
            it,
            D3D11_RESOURCE_DIMENSION_BUFFER,
            [it.ByteWidth, 1, 1],
            1,
            1,
            DXGI_FORMAT_R8_UINT
        );
        let is_structured = desc.has(D3D11_RESOURCE_MISC_BUFFER_STRUCTURED);
        Ok(Self { stride: if is_structured { it.StructureByteStride } else { 0 }, ..desc })
    }

    pub fn of_1d(it: &D3D11_TEXTURE1D_DESC) -> Result<Self> {
        let size = [it.Width, 1, 1];
        Ok(desc!(
            it,
            D3D11_RESOURCE_DIMENSION_TEXTURE1D,
            size,
            it.ArraySize,
            it.MipLevels,
            it.Format
        ))
    }

    pub fn of_2d(it: &D3D11_TEXTURE2D_DESC) -> Result<Self> {
        let size = [it.Width, it.Height, 1];
        let desc = desc!(
            it,
            D3D11_RESOURCE_DIMENSION_TEXTURE2D,
            size,
            it.ArraySize,
            it.MipLevels,
            it.Format
        );
        Ok(Self { samples: it.SampleDesc, ..desc })
    }

    pub fn of_3d(it: &D3D11_TEXTURE3D_DESC) -> Result<Self> {
        let size = [it.Width, it.Height, it.Depth];
        Ok(desc!(it, D3D11_RESOURCE_DIMENSION_TEXTURE3D, size, 1, it.MipLevels, it.Format))
    }

    pub fn is_buffer(&self) -> bool {
        self.dimension == D3D11_RESOURCE_DIMENSION_BUFFER
    }

    pub fn is_3d(&self) -> bool {
        self.dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D
    }

    pub fn is_multisampled(&self) -> bool {
        self.samples.Count > 1
    }

    pub fn has(&self, misc: u32) -> bool {
        self.misc & misc != 0
    }

    pub fn binds(&self, bind: u32) -> bool {
        self.bind & bind != 0
    }

    pub fn subresources(&self) -> u32 {
        self.mips * self.slices
    }

    /// In texels.
    pub fn size_of(&self, subresource: u32) -> [u32; 3] {
        self.size.map(|side| (side >> (subresource % self.mips)).max(1))
    }

    pub fn whole(&self, subresource: u32) -> Extent {
        let ([width, height, depth], block) = (self.size_of(subresource), self.format.block);
        Extent {
            subresource,
            origin: [0; 3],
            size: [width.div_ceil(block), height.div_ceil(block), depth],
        }
    }

    pub fn for_device(&self, format: gs::Format) -> gs::TextureDesc {
        let [width, height, depth] = self.size;
        match self.dimension {
            D3D11_RESOURCE_DIMENSION_TEXTURE1D => {
                gs::TextureDesc::d1(width, format).with_slices(self.slices)
            }
            D3D11_RESOURCE_DIMENSION_TEXTURE3D => gs::TextureDesc::d3(width, height, depth, format),
            _ => gs::TextureDesc::d2(width, height, format).with_slices(self.slices),
        }
        .with_mips(self.mips)
        .with_samples(self.samples.Count)
    }

    /// Checks it, and counts the mips if it asks for all.
    pub fn validated(mut self, level: D3D_FEATURE_LEVEL, has_data: bool) -> Result<Self> {
        ensure!(!self.size.contains(&0) && self.slices > 0, "a size is zero");
        let most = self.size.into_iter().max().unwrap_or(1).ilog2() + 1;
        ensure!(self.mips <= most, "this size has at most {most} mips, not {}", self.mips);
        if self.mips == 0 {
            self.mips = most;
        }
        self.check_usage(has_data)?;
        self.check_samples(has_data)?;
        if self.is_buffer() { self.check_buffer() } else { self.check_texture(level) }?;
        let (binds, flags) = (
            self.bind & !(BUFFER_BINDS | VIEW_BINDS | WRITING_BINDS),
            self.misc & !(BUFFER_FLAGS | TEXTURE_FLAGS),
        );
        if binds != 0 || flags != 0 {
            let text = format!(
                "BindFlags {binds:#x} and MiscFlags {flags:#x}, for video, sharing or tiles, are not implemented"
            );
            return Err(Fault::ours(E_INVALIDARG, text));
        }
        Ok(self)
    }

    fn check_usage(&self, has_data: bool) -> Result<()> {
        let is_read_only = self.bind != 0 && !self.binds(WRITING_BINDS);
        match self.usage {
            D3D11_USAGE_DEFAULT => {
                ensure!(self.access == 0, "D3D11_USAGE_DEFAULT allows no CPUAccessFlags");
            }
            D3D11_USAGE_IMMUTABLE => {
                ensure!(self.access == 0, "D3D11_USAGE_IMMUTABLE allows no CPUAccessFlags");
                ensure!(is_read_only, "D3D11_USAGE_IMMUTABLE needs BindFlags, all for reading");
                ensure!(has_data, "D3D11_USAGE_IMMUTABLE needs initial data");
            }
            D3D11_USAGE_DYNAMIC => {
                ensure!(
                    self.access == D3D11_CPU_ACCESS_WRITE,
                    "D3D11_USAGE_DYNAMIC needs D3D11_CPU_ACCESS_WRITE alone"
                );
                ensure!(is_read_only, "D3D11_USAGE_DYNAMIC needs BindFlags, all for reading");
                ensure!(
                    self.mips == 1 && self.slices == 1,
                    "D3D11_USAGE_DYNAMIC allows one mip and slice"
                );
            }
            D3D11_USAGE_STAGING => {
                let others = self.access & !(D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE);
                ensure!(
                    self.access != 0 && others == 0,
                    "D3D11_USAGE_STAGING needs CPUAccessFlags"
                );
                ensure!(self.bind == 0, "D3D11_USAGE_STAGING allows no BindFlags");
            }
            other => return Err(Fault::invalid(format!("{other} is no D3D11_USAGE"))),
        }
        Ok(())
    }

    fn check_samples(&self, has_data: bool) -> Result<()> {
        let (DXGI_SAMPLE_DESC { Count, Quality }, name) = (self.samples, self.format.name);
        ensure!(
            self.format.suits_samples(Count),
            "a texture of {name} cannot have {Count} samples"
        );
        ensure!(
            Quality == 0 || Quality == STANDARD_PATTERN && self.is_multisampled(),
            "the only quality level is 0, which is D3D11_STANDARD_MULTISAMPLE_PATTERN"
        );
        if self.is_multisampled() {
            ensure!(self.mips == 1, "a multisampled texture has one mip");
            ensure!(
                self.usage == D3D11_USAGE_DEFAULT && !has_data,
                "a multisampled texture is of D3D11_USAGE_DEFAULT, and takes no initial data"
            );
            ensure!(
                !self.binds(D3D11_BIND_UNORDERED_ACCESS) && !self.has(TEXTURE_FLAGS),
                "a multisampled texture is no cube, and is neither for unordered access nor for mips"
            );
        }
        Ok(())
    }

    fn check_buffer(&self) -> Result<()> {
        let ([size, ..], stride) = (self.size, self.stride);
        ensure!(
            !self.binds(D3D11_BIND_DEPTH_STENCIL) && !self.has(TEXTURE_FLAGS),
            "a flag is for textures only"
        );
        if self.binds(D3D11_BIND_CONSTANT_BUFFER) {
            ensure!(
                self.bind == D3D11_BIND_CONSTANT_BUFFER,
                "a constant buffer can have no other BindFlags"
            );
            ensure!(
                size.is_multiple_of(16),
                "a constant buffer's size is a multiple of 16, not {size}"
            );
        }
        if self.has(D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS) {
            ensure!(
                self.binds(VIEW_BINDS),
                "a buffer that allows raw views needs the BindFlags for a view"
            );
        }
        if self.has(D3D11_RESOURCE_MISC_BUFFER_STRUCTURED) {
            ensure!(
                self.bind & !VIEW_BINDS == 0
                    && self.misc & BUFFER_FLAGS == D3D11_RESOURCE_MISC_BUFFER_STRUCTURED,
                "a structured buffer cannot also be raw, constant, indirect arguments or for drawing"
            );
            ensure!(
                (4..=2048).contains(&stride) && stride.is_multiple_of(4),
                "StructureByteStride is a multiple of 4 from 4 to 2048, not {stride}"
            );
            ensure!(
                size.is_multiple_of(stride),
                "{size} bytes are not a whole number of {stride}-byte structures"
            );
        }
        Ok(())
    }

    fn check_texture(&self, level: D3D_FEATURE_LEVEL) -> Result<()> {
        let ([width, height, _], format, name) = (self.size, self.format, self.format.name);
        let is_2d = self.dimension == D3D11_RESOURCE_DIMENSION_TEXTURE2D;
        ensure!(!self.binds(BUFFER_BINDS) && !self.has(BUFFER_FLAGS), "a flag is for buffers only");
        let (side, slices) = match (self.is_3d(), level) {
            (true, _) => (2048, 1),
            (false, D3D_FEATURE_LEVEL_11_0..) => (16384, 2048),
            (false, _) => (8192, 512),
        };
        ensure!(self.size.iter().all(|&length| length <= side), "a side is longer than {side}");
        ensure!(self.slices <= slices, "there are more than {slices} slices");
        if self.has(D3D11_RESOURCE_MISC_TEXTURECUBE) {
            ensure!(
                is_2d && width == height && self.slices >= 6,
                "a cube is a square 2D texture with six slices"
            );
            ensure!(
                level > D3D_FEATURE_LEVEL_10_0 || self.slices == 6,
                "arrays of cubes need feature level 10.1"
            );
        }
        if format.is_compressed() {
            ensure!(
                width.is_multiple_of(4) && height.is_multiple_of(4),
                "the sides of {name} are multiples of 4"
            );
        }
        for (bind, suits, what) in [
            (D3D11_BIND_SHADER_RESOURCE, !format.is_depth(), "a shader resource"),
            (
                D3D11_BIND_UNORDERED_ACCESS,
                format.suits_uavs() || format.is_srgb() && !format.is_compressed(),
                "for unordered access",
            ),
            (
                D3D11_BIND_UNORDERED_ACCESS,
                level >= D3D_FEATURE_LEVEL_11_0,
                "for unordered access at this feature level",
            ),
            (D3D11_BIND_RENDER_TARGET, format.suits_render_targets(), "a render target"),
            (
                D3D11_BIND_DEPTH_STENCIL,
                format.suits_depth_targets() && !self.is_3d(),
                "a depth target",
            ),
            (
                D3D11_BIND_DEPTH_STENCIL,
                !self.binds(WRITING_BINDS & !D3D11_BIND_DEPTH_STENCIL),
                "a depth target and another output",
            ),
        ] {
            ensure!(suits || !self.binds(bind), "this texture of {name} cannot be {what}");
        }
        if self.has(D3D11_RESOURCE_MISC_GENERATE_MIPS) {
            ensure!(
                self.binds(D3D11_BIND_RENDER_TARGET) && self.binds(D3D11_BIND_SHADER_RESOURCE),
                "D3D11_RESOURCE_MISC_GENERATE_MIPS needs a render target that is a shader resource"
            );
            ensure!(format.suits_mip_generation(), "mips of {name} cannot be generated");
        }
        Ok(())
    }
}
