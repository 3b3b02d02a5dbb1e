//! Colours and gradients.

use vello_cpu::PaintType;
use vello_cpu::color::{AlphaColor, Srgb};
use vello_cpu::kurbo::Point;
use vello_cpu::peniko::{ColorStop, Gradient};

/// Red, green, blue and alpha from 0 to 1, not premultiplied.
///
/// A colour is in the colour space of whatever it is drawn into, and is stored and blended as it
/// is. Use [`to_linear`](Self::to_linear) to draw an sRGB colour into a linear texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color([f32; 4]);

impl Color {
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// The red primary.
    pub const RED: Self = Self::rgb(1.0, 0.0, 0.0);
    /// The green primary.
    pub const GREEN: Self = Self::rgb(0.0, 1.0, 0.0);
    /// The blue primary.
    pub const BLUE: Self = Self::rgb(0.0, 0.0, 1.0);

    /// An opaque colour.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self::rgba(red, green, blue, 1.0)
    }

    /// A colour with an opacity. Each channel is clamped, and NaN counts as 0.
    pub const fn rgba(red: f32, green: f32, blue: f32, alpha: f32) -> Self {
        Self([saturate(red), saturate(green), saturate(blue), saturate(alpha)])
    }

    /// From channels that go from 0 to 255.
    pub const fn rgba8(red: u8, green: u8, blue: u8, alpha: u8) -> Self {
        Self([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, alpha as f32 / 255.0])
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, alpha: f32) -> Self {
        Self::rgba(self.0[0], self.0[1], self.0[2], alpha)
    }

    /// Takes this as an sRGB colour and returns the same colour in linear sRGB.
    #[must_use]
    pub fn to_linear(self) -> Self {
        Self(self.to_vello().convert::<vello_cpu::color::LinearSrgb>().components)
    }

    /// The premultiplied bytes that a texture holds for it.
    pub fn to_pixel(self) -> [u8; 4] {
        self.to_vello().premultiply().to_rgba8().to_u8_array()
    }

    /// The rasteriser stores colours of this type unchanged, whatever they mean.
    fn to_vello(self) -> AlphaColor<Srgb> {
        AlphaColor::new(self.0)
    }
}

const fn saturate(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// What a shape is filled or stroked with: a [`Color`] or a gradient.
///
/// A gradient's stops are positions from 0 to 1 with a colour each. Its end colours go on for ever,
/// and its points move with the canvas's transform.
#[derive(Clone, Debug)]
pub struct Paint(pub(crate) PaintType);

impl Paint {
    /// Colours that change along the line between two points.
    pub fn linear_gradient(from: [f64; 2], to: [f64; 2], stops: &[(f32, Color)]) -> Self {
        Self::gradient(Gradient::new_linear(point(from), point(to)), stops)
    }

    /// Colours that change from a centre out to a circle.
    pub fn radial_gradient(center: [f64; 2], radius: f64, stops: &[(f32, Color)]) -> Self {
        Self::gradient(Gradient::new_radial(point(center), radius as f32), stops)
    }

    fn gradient(gradient: Gradient, stops: &[(f32, Color)]) -> Self {
        let mut stops: Vec<ColorStop> =
            stops.iter().map(|&(at, color)| (saturate(at), color.to_vello()).into()).collect();
        stops.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        if stops.is_empty() {
            return Color::TRANSPARENT.into();
        }
        Self(gradient.with_stops(stops.as_slice()).into())
    }
}

impl From<Color> for Paint {
    fn from(color: Color) -> Self {
        Self(color.to_vello().into())
    }
}

impl From<&Paint> for Paint {
    fn from(paint: &Paint) -> Self {
        paint.clone()
    }
}

pub(crate) fn point([x, y]: [f64; 2]) -> Point {
    Point::new(x, y)
}
