//! Multisampled textures.

use groupshared_backend::TextureKind;
use groupshared_ir::{Scalar, Type};

use super::Generator;
use super::expression::Wanted;
use super::texture::FORMATS;
use crate::Feature;

const SIZE: [u32; 3] = [5, 3, 2];

impl Generator {
    pub(super) fn declare_multisampled(&mut self) {
        let (format, samples) = (self.pick(FORMATS), 1 << self.rng.u32(1..=4));
        let (kind, [width, height, slices]) = (TextureKind::Multisampled(samples), SIZE);
        self.texture("Spread", "Texture2DMS", kind, [width * samples, height, 1], 1, format);
        self.texture(
            "Layers",
            "Texture2DMSArray",
            kind,
            [width * samples, height, slices],
            1,
            format,
        );
        self.resources.multisampled = Some((format, samples));
    }

    pub(super) fn sample_read(&mut self, wanted: Wanted) -> Option<String> {
        let (format, samples) = self.resources.multisampled?;
        let spare = u32::from(self.has(Feature::OutOfRange));
        let [x, y, slice, sample] = [SIZE[0], SIZE[1], SIZE[2], samples]
            .map(|limit| self.below(limit + spare, wanted.is_uniform));
        let text = match self.rng.u32(..6) {
            0 => format!("Spread.Load(int2({x}, {y}), {sample})"),
            1 => format!("Spread.Load(int2({x}, {y}) + int2(1, -2), {sample}, int2(-1, 2))"),
            2 => format!("Spread.sample[{sample}][uint2({x}, {y})]"),
            3 => format!("Layers.Load(int3({x}, {y}, {slice}), {sample})"),
            4 => format!("Layers[uint3({x}, {y}, {slice})]"),
            _ => {
                let sixteenths = format!("int2(Spread.GetSamplePosition({sample}) * 16)");
                return Some(self.convert(&sixteenths, Type::new(Scalar::I32, 2), wanted.ty));
            }
        };
        Some(self.convert_texel(&text, format, wanted.ty))
    }
}
