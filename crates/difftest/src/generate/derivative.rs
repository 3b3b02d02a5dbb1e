//! Derivatives, where a whole group takes them together.

use groupshared_backend::{Filter, TextureKind};
use groupshared_ir::{Format, Scalar, Type};

use super::Generator;
use super::expression::settle;
use super::texture::PICTURE;
use crate::Feature;

impl Generator {
    pub(super) fn declare_for_derivatives(&mut self) {
        self.texture("Pyramid", "Texture2D", TextureKind::D2, PICTURE, 4, Format::Rgba32Float);
        let sampler = self.sampler(Filter::Point);
        self.declare("Chooser", "SamplerState Chooser;", sampler);
    }

    pub(super) fn derivative(&mut self) -> Option<String> {
        self.needs(Feature::Derivatives).filter(|()| self.flow.is_uniform)?;
        let corner = match self.grid.size {
            [x, 1, 1] if x % 4 == 0 => "uint2(tid & 1, tid >> 1 & 1)",
            [x, y, _] if x % 2 == 0 && y % 2 == 0 => "(gt.xy & 1)",
            _ => return None,
        };
        if self.has(Feature::Floats) && self.rng.bool() {
            let ty = Type::new(Scalar::F32, self.rng.u8(1..=4));
            let function = self.pick(&[
                "ddx",
                "ddy",
                "ddx_fine",
                "ddy_fine",
                "ddx_coarse",
                "ddy_coarse",
                "fwidth",
            ]);
            let slope = format!("{function}({})", self.varying(ty));
            return Some(self.fold(&settle(&slope, ty), ty));
        }
        // The centres of texels, a power of two apart, so that the level is a whole number.
        let ([x, y], level) = ([(); 2].map(|()| self.below(24, true)), self.below(4, true));
        let at = format!("(float2(uint2({x}, {y}) + ({corner} << {level})) - 7.5) / float2(16, 8)");
        let (step, least) = (self.below(3, false), self.below(3, false));
        let texture = if self.has(Feature::Tables) && self.one_in(3) {
            self.map(true)
        } else {
            "Pyramid".into()
        };
        let read = match self.rng.u32(..6) {
            0 => format!("Sample(Chooser, {at})"),
            1 => format!("Sample(Chooser, {at}, int2(0, 0), {least})"),
            2 => format!("SampleBias(Chooser, {at}, float({step}) - 1)"),
            3 => format!("SampleGrad(Chooser, {at}, ddx({at}), ddy({at}), int2(0, 0), {least})"),
            4 => format!("CalculateLevelOfDetail(Chooser, {at}).xxxx"),
            _ => format!("CalculateLevelOfDetailUnclamped(Chooser, {at}).xxxx"),
        };
        let scale = if read.starts_with("Sample") { 255 } else { 1 };
        Some(
            self.fold(
                &format!("int4(round({texture}.{read} * {scale}))"),
                Type::new(Scalar::I32, 4),
            ),
        )
    }
}
