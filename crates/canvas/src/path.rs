//! Outlines, and the pens that stroke them.

use vello_cpu::kurbo::{self, Affine, BezPath, Circle, PathEl, Rect, RoundedRect, Shape};
use vello_cpu::peniko::Fill;

use crate::paint::point;

/// How far the curves that stand for a circle may stray, as a part of its radius.
const ROUNDNESS: f64 = 1e-5;

/// An outline of lines and Bézier curves, to fill, stroke or clip with.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Path {
    pub(crate) outline: BezPath,
    pub(crate) fill_rule: Fill,
}

impl Path {
    /// An empty path.
    pub fn new() -> Self {
        Self::default()
    }

    /// A rectangle, from its top left corner and size.
    pub fn rect(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self::of(Rect::new(x, y, x + width, y + height).to_path(0.0))
    }

    /// A rectangle with round corners. The radius is cut to half the shorter side.
    pub fn rounded_rect(x: f64, y: f64, width: f64, height: f64, radius: f64) -> Self {
        let rect = RoundedRect::new(x, y, x + width, y + height, radius);
        match rect.radii().top_left {
            radius if radius.is_normal() => Self::of(rect.to_path(radius * ROUNDNESS)),
            _ => Self::rect(x, y, width, height),
        }
    }

    /// The ellipse that fits a rectangle.
    pub fn ellipse(x: f64, y: f64, width: f64, height: f64) -> Self {
        let unit = Circle::new((0.5, 0.5), 0.5).to_path(ROUNDNESS);
        Self::of(Affine::new([width, 0.0, 0.0, height, x, y]) * unit)
    }

    /// A circle, from its centre.
    pub fn circle([x, y]: [f64; 2], radius: f64) -> Self {
        Self::ellipse(x - radius, y - radius, 2.0 * radius, 2.0 * radius)
    }

    fn of(outline: BezPath) -> Self {
        Self { outline, fill_rule: Fill::NonZero }
    }

    /// Starts a new contour. Without this, the first starts at (0, 0).
    pub fn move_to(mut self, to: [f64; 2]) -> Self {
        self.outline.move_to(point(to));
        self
    }

    /// Adds a straight line.
    pub fn line_to(self, to: [f64; 2]) -> Self {
        self.push(PathEl::LineTo(point(to)))
    }

    /// Adds a quadratic curve.
    pub fn quad_to(self, control: [f64; 2], to: [f64; 2]) -> Self {
        self.push(PathEl::QuadTo(point(control), point(to)))
    }

    /// Adds a cubic curve.
    pub fn cubic_to(self, first: [f64; 2], second: [f64; 2], to: [f64; 2]) -> Self {
        self.push(PathEl::CurveTo(point(first), point(second), point(to)))
    }

    /// Joins the contour's end to its start.
    pub fn close(self) -> Self {
        self.push(PathEl::ClosePath)
    }

    /// Adds the contours of another path.
    pub fn append(mut self, other: &Self) -> Self {
        self.outline.extend(&other.outline);
        self
    }

    /// Makes the inside what an odd number of contours surround. By default it is what they wind
    /// around on balance.
    pub fn even_odd(self) -> Self {
        Self { fill_rule: Fill::EvenOdd, ..self }
    }

    fn push(mut self, element: PathEl) -> Self {
        if self.outline.elements().is_empty() {
            self.outline.move_to((0.0, 0.0));
        }
        self.outline.push(element);
        self
    }
}

/// The pen that strokes a path. A width alone converts to one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Stroke(pub(crate) kurbo::Stroke);

/// The shape at each end of an open contour or a dash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cap {
    /// Flat, at the end.
    Butt,
    /// A half circle.
    Round,
    /// Flat, half the width past the end.
    Square,
}

/// The shape at a corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Join {
    /// Pointed, unless the point would be over four widths long.
    Miter,
    /// Rounded.
    Round,
    /// Cut off.
    Bevel,
}

impl Stroke {
    /// A solid line with butt caps and mitred joins.
    pub fn new(width: f64) -> Self {
        Self(kurbo::Stroke::new(width)).with_cap(Cap::Butt).with_join(Join::Miter)
    }

    /// With another shape at the ends.
    pub fn with_cap(self, cap: Cap) -> Self {
        Self(self.0.with_caps(match cap {
            Cap::Butt => kurbo::Cap::Butt,
            Cap::Round => kurbo::Cap::Round,
            Cap::Square => kurbo::Cap::Square,
        }))
    }

    /// With another shape at the corners.
    pub fn with_join(self, join: Join) -> Self {
        Self(self.0.with_join(match join {
            Join::Miter => kurbo::Join::Miter,
            Join::Round => kurbo::Join::Round,
            Join::Bevel => kurbo::Join::Bevel,
        }))
    }

    /// With the lengths of dashes and gaps in turn, starting `offset` into that pattern.
    pub fn with_dashes(self, lengths: &[f64], offset: f64) -> Self {
        let period = 2.0 * lengths.iter().sum::<f64>();
        Self(self.0.with_dashes(offset.rem_euclid(period), lengths))
    }

    /// Whether stroking `outline` takes a sane number of dashes.
    pub(crate) fn can_dash(&self, outline: &BezPath) -> bool {
        const MOST_DASHES: f64 = 1e6;
        let lengths = &self.0.dash_pattern;
        let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
        lengths.is_empty()
            || (lengths.iter().all(|length| (0.0..f64::INFINITY).contains(length))
                && self.0.dash_offset.is_finite()
                && outline.perimeter(1.0) < MOST_DASHES * mean + f64::MIN_POSITIVE)
    }
}

impl From<f64> for Stroke {
    fn from(width: f64) -> Self {
        Self::new(width)
    }
}
