//! Which part of a texture fills the window.

use groupshared::Placement;

/// The largest that zooming makes a texel, in pixels.
const LARGEST_TEXEL: f64 = 512.0;

/// A texture of one row is at least so many pixels high.
const STRIP_HEIGHT: f64 = 64.0;

/// It measures in whole textures, so that another mip or texture is seen at the same place.
#[derive(Clone, Copy, PartialEq)]
pub struct Lens {
    /// 1 fits the texture.
    zoom: f64,
    /// The point in the middle of the area, from 0 to 1.
    centre: [f64; 2],
}

/// What a lens looks at, and through.
#[derive(Clone, Copy)]
pub struct Framing {
    pub texels: [u32; 2],
    /// The part of the window that the controls leave.
    pub area: [u32; 2],
}

impl Default for Lens {
    fn default() -> Self {
        Self { zoom: 1.0, centre: [0.5; 2] }
    }
}

impl Framing {
    fn fitted_ratio(self) -> f64 {
        Placement::fit(self.texels, self.area).texels_per_pixel[0]
    }

    pub fn middle(self) -> [f64; 2] {
        self.area.map(|side| f64::from(side) / 2.0)
    }
}

impl Lens {
    pub fn placement(&self, framing: Framing) -> Placement {
        let (extent, middle) = (self.extent(framing), framing.middle());
        Placement {
            origin: [0, 1].map(|i| (middle[i] - self.centre[i] * extent[i]).round()),
            texels_per_pixel: [0, 1].map(|i| f64::from(framing.texels[i]) / extent[i]),
        }
    }

    /// The texture's size in pixels.
    fn extent(&self, framing: Framing) -> [f64; 2] {
        let [width, height] = framing.texels.map(|side| f64::from(side) * self.texel_size(framing));
        [width, if framing.texels[1] == 1 { height.max(STRIP_HEIGHT) } else { height }]
    }

    /// In pixels.
    pub fn texel_size(&self, framing: Framing) -> f64 {
        self.zoom / framing.fitted_ratio()
    }

    /// What is at `fixed` in the window stays there.
    pub fn set_texel_size(&mut self, size: f64, fixed: [f64; 2], framing: Framing) {
        let (ratio, before, middle) =
            (framing.fitted_ratio(), self.extent(framing), framing.middle());
        self.zoom = (size * ratio).clamp(ratio.min(0.25), (LARGEST_TEXEL * ratio).max(1.0));
        let after = self.extent(framing);
        let shift = |i: usize| (fixed[i] - middle[i]) * (1.0 / before[i] - 1.0 / after[i]);
        self.centre = [0, 1].map(|i| (self.centre[i] + shift(i)).clamp(0.0, 1.0));
    }

    /// Texels that were zoomed to keep their size when the area changes.
    pub fn reframe(&mut self, old: Framing, new: Framing) {
        if old.area != new.area && *self != Self::default() {
            self.set_texel_size(self.texel_size(old), new.middle(), new);
        }
    }

    pub fn drag(&mut self, pixels: [f64; 2], framing: Framing) {
        let extent = self.extent(framing);
        self.centre = [0, 1].map(|i| (self.centre[i] - pixels[i] / extent[i]).clamp(0.0, 1.0));
    }

    pub fn centre_on(&mut self, texel: [u32; 2], framing: Framing) {
        self.centre = [0, 1].map(|i| (f64::from(texel[i]) + 0.5) / f64::from(framing.texels[i]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_a_point_and_a_mip_keeps_the_place() {
        let (mut lens, framing) = (Lens::default(), Framing { texels: [64, 32], area: [256, 256] });
        assert_eq!(lens.placement(framing), Placement::fit(framing.texels, framing.area));
        assert_eq!(lens.placement(framing).texel_at([192.0, 96.0]), [48.0, 8.0]);
        lens.set_texel_size(32.0, [192.0, 96.0], framing);
        assert_eq!(lens.placement(framing).texel_at([192.0, 96.0]), [48.0, 8.0]);
        lens.drag([32.0, -64.0], framing);
        assert_eq!(lens.placement(framing).texel_at([192.0, 96.0]), [47.0, 10.0]);
        let mip = Framing { texels: [32, 16], ..framing };
        assert_eq!(lens.placement(mip).texel_at([192.0, 96.0]), [23.5, 5.0]);
    }
}
