//! Textures and typed buffers, read and written where no rounding is left open.

use groupshared_backend::{AddressMode, Filter, SamplerDesc, TextureDesc, TextureKind};
use groupshared_ir::{Encoding, Format, Scalar, TexelLayout, Type};

use super::Generator;
use super::expression::{Wanted, settle};
use crate::Feature;
use crate::case::Input;

#[derive(Default)]
pub struct Textures {
    /// The format of `Picture`, `Volume`, `Typed`, `Canvas` and `TypedTarget`.
    formats: Vec<Format>,
}

/// Powers of two, so that the centres and corners of texels are exact coordinates.
pub const PICTURE: [u32; 3] = [16, 8, 1];
const VOLUME: [u32; 3] = [5, 3, 4];

pub const FORMATS: &[Format] = &[
    Format::R32Uint,
    Format::R32Float,
    Format::Rgba32Float,
    Format::Rgba32Sint,
    Format::Rg32Uint,
    Format::Rgba8Unorm,
    Format::Rgba8Unorm,
    Format::Bgra8Unorm,
    Format::R8Unorm,
    Format::Rgba8Uint,
    Format::Rgba8Sint,
    Format::Rg16Sint,
    Format::R16Uint,
    Format::Rgba16Float,
    Format::R16Float,
    Format::Rgb10a2Uint,
];

pub fn texel_type(format: Format) -> Type {
    Type::new(TexelLayout::of(format).scalar(), 4)
}

fn is_unorm(format: Format) -> bool {
    TexelLayout::of(format).encoding == Encoding::Unorm
}

impl Generator {
    pub(super) fn declare_textures(&mut self) {
        let formats = [(); 5].map(|()| self.pick(FORMATS));
        let [picture, volume, typed, canvas, typed_target] = formats;
        self.resources.textures.formats = formats.into();
        self.texture("Picture", "Texture2D", TextureKind::D2, PICTURE, 3, picture);
        self.texture("Smooth", "Texture2D", TextureKind::D2, PICTURE, 3, Format::Rgba32Float);
        self.texture("Volume", "Texture3D", TextureKind::D3, VOLUME, 1, volume);
        self.typed_buffer(
            "Typed",
            &format!("Buffer<{}>", texel_type(typed)),
            typed,
            self.source_length(),
        );
        let declared = format!("RWBuffer<{}>", texel_type(typed_target));
        self.typed_buffer("TypedTarget", &declared, typed_target, self.grid.threads());

        let mut size = self.grid.extent();
        if self.has(Feature::OutOfRange) {
            size = size.map(|length| length - self.rng.u32(..length.min(3)));
        }
        let (declared, kind) = match self.grid.extent()[2] {
            1 => ("RWTexture2D", TextureKind::D2),
            _ => self
                .pick(&[("RWTexture2DArray", TextureKind::D2), ("RWTexture3D", TextureKind::D3)]),
        };
        self.texture("Canvas", declared, kind, size, 1, canvas);

        for (name, filter) in [("Nearest", Filter::Point), ("Blended", Filter::Linear)] {
            let sampler = self.sampler(filter);
            self.declare(name, &format!("SamplerState {name};"), sampler);
        }
    }

    pub(super) fn sampler(&mut self, filter: Filter) -> Input {
        use AddressMode::*;
        Input::Sampler(SamplerDesc {
            min_filter: filter,
            mag_filter: filter,
            mip_filter: Filter::Point,
            max_anisotropy: 1,
            address: [(); 3].map(|()| self.pick(&[Wrap, Mirror, Clamp, Border, MirrorOnce])),
            border: self.pick(&[[0.0; 4], [1.0; 4]]),
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: f32::MAX,
            compare: None,
        })
    }

    pub(super) fn texture(
        &mut self,
        name: &'static str,
        declared: &str,
        kind: TextureKind,
        size: [u32; 3],
        mips: u32,
        format: Format,
    ) {
        let input = self.filled(TextureDesc { kind, size, mips, format });
        self.declare(name, &format!("{declared}<{}> {name};", texel_type(format)), input);
    }

    pub(super) fn filled(&mut self, desc: TextureDesc) -> Input {
        let mips =
            (0..desc.mips).map(|mip| self.texels(desc.format, desc.mip_size(mip).iter().product()));
        Input::Texture(desc, mips.collect())
    }

    pub(super) fn texels(&mut self, format: Format, count: u32) -> Vec<u8> {
        let layout = TexelLayout::of(format);
        let mut bytes = vec![0; (count * layout.bytes) as usize];
        self.rng.fill(&mut bytes);
        if layout.encoding == Encoding::Float {
            for texel in bytes.chunks_mut(layout.bytes as usize) {
                layout.encode([(); 4].map(|()| self.float_value(Scalar::F32)), texel);
            }
        }
        bytes
    }

    pub(super) fn texture_read(&mut self, wanted: Wanted) -> Option<String> {
        let [picture, volume, typed, canvas, typed_target] = self.resources.textures.formats[..]
        else {
            return None;
        };
        let is_uniform = wanted.is_uniform;
        let spare = if self.has(Feature::OutOfRange) { 2 } else { 0 };
        let (mip, [x, y]) =
            (self.below(3, is_uniform), [(); 2].map(|()| self.below(40, is_uniform)));
        let (text, format) = match self.rng.u32(..9) {
            0 if !is_uniform && spare > 0 => {
                (format!("Picture[int2(dt.xy) + int2({}, -1)]", self.rng.i32(-2..3)), picture)
            }
            0 | 1 => {
                let [x, y, mip] = [4, 2, 3].map(|limit| self.below(limit + spare, is_uniform));
                (format!("Picture.Load(int3({x}, {y}, {mip}))"), picture)
            }
            2 => {
                let at = VOLUME.map(|length| self.below(length + spare, is_uniform)).join(", ");
                (format!("Volume[uint3({at})]"), volume)
            }
            3 => (format!("Typed[{}]", self.source_index(is_uniform)), typed),
            4 if !is_uniform => self
                .pick(&[(self.canvas_texel(), canvas), ("TypedTarget[id]".into(), typed_target)]),
            5 if texel_type(picture).scalar == Scalar::F32 => {
                let at = format!("(float2({x}, {y}) - 15.5) / float2(16, 8)");
                (format!("Picture.SampleLevel(Nearest, {at}, {mip})"), picture)
            }
            6 => {
                let at = format!("(float2({x}, {y}) - 16) / float2(16, 8)");
                let channel = self.pick(&["Red", "Green", "Blue", "Alpha"]);
                (format!("Smooth.Gather{channel}(Blended, {at})"), Format::Rgba32Float)
            }
            _ => {
                let at = format!("(float2({x}, {y}) - 8) / float2(32, 16)");
                let blend = format!("Smooth.SampleLevel(Blended, {at}, {mip})");
                (settle(&blend, Type::new(Scalar::F32, 4)), Format::Rgba32Float)
            }
        };
        Some(self.convert_texel(&text, format, wanted.ty))
    }

    pub(super) fn convert_texel(&mut self, text: &str, format: Format, to: Type) -> String {
        match is_unorm(format) {
            true => {
                self.convert(&format!("uint4(round({text} * 255))"), Type::new(Scalar::U32, 4), to)
            }
            false => self.convert(text, texel_type(format), to),
        }
    }

    fn canvas_texel(&self) -> String {
        if self.grid.extent()[2] == 1 { "Canvas[dt.xy]" } else { "Canvas[dt]" }.into()
    }

    pub(super) fn texture_store(&mut self) -> Option<String> {
        let [.., canvas, typed_target] = self.resources.textures.formats[..] else { return None };
        let (place, format) = match self.one_in(3) {
            true => (format!("TypedTarget[id{}]", self.far_away(false)), typed_target),
            false => (self.canvas_texel(), canvas),
        };
        let ty = texel_type(format);
        let value = match ty.scalar {
            _ if is_unorm(format) => {
                format!("(float4({} & 511) - 99) / 255", self.varying(ty.with_scalar(Scalar::U32)))
            }
            Scalar::F32 => settle(&self.varying(ty), ty),
            _ => self.varying(ty),
        };
        Some(format!("{place} = {value};"))
    }
}
