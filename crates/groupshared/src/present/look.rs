//! How a texture is shown.

use crate::SharedTexture;

/// How [`Presenter::present_with`](crate::Presenter::present_with) turns texels into pixels. The
/// default is what [`present`](crate::Presenter::present) does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Where the texture lies. By default it is [fitted](Placement::fit) to the window.
    pub placement: Option<Placement>,
    /// The value that is black.
    pub black: f64,
    /// In stops: each halves the range from black to white, which is 1, or 255 for integers.
    pub exposure: f64,
    /// Shows one channel, from 0 to 3, as grey.
    pub channel: Option<u8>,
    /// Takes the values for linear light.
    pub encodes_srgb: bool,
    /// Shows a texel magenta if a channel on show is NaN, else yellow for infinity and cyan for
    /// minus infinity. Without [`channel`](Self::channel), alpha counts too.
    pub marks_non_finite: bool,
    /// Draws lines between texels that are large enough.
    pub has_grid: bool,
    /// A texel to draw a frame in, if it is large enough.
    pub outlined: Option<[u32; 2]>,
    /// The lighter grey of the chessboard around the texture, from 0 to 1.
    pub backdrop: f64,
}

/// Where a texture lies in a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Its top left corner, in pixels.
    pub origin: [f64; 2],
    /// Along each axis.
    pub texels_per_pixel: [f64; 2],
}

impl Placement {
    /// As large as fits in an area at the window's top left, and centred there.
    pub fn fit(texels: [u32; 2], pixels: [u32; 2]) -> Self {
        let (texels, pixels) = (texels.map(f64::from), pixels.map(|side| f64::from(side.max(1))));
        let ratio = (texels[0] / pixels[0]).max(texels[1] / pixels[1]);
        let margin = |axis: usize| ((pixels[axis] - texels[axis] / ratio) / 2.0).round();
        Self { origin: [0, 1].map(margin), texels_per_pixel: [ratio; 2] }
    }

    /// Where a position in the window lies in the texture. It may be outside.
    pub fn texel_at(&self, position: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (position[axis] - self.origin[axis]) * self.texels_per_pixel[axis])
    }

    /// The reverse of [`Self::texel_at`].
    pub fn position_of(&self, texel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + texel[axis] / self.texels_per_pixel[axis])
    }
}

/// Premultiplied pixels to lay over a part of the window, one for one.
#[derive(Clone, Copy, Debug)]
pub struct Overlay<'a> {
    /// On the presenter's device.
    pub texture: &'a SharedTexture,
    /// Where its top left corner goes.
    pub origin: [u32; 2],
}
