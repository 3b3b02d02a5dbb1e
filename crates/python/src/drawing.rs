//! Shapes, text and pictures to draw on a canvas.

use std::sync::Mutex;

use groupshared as gs;
use groupshared_canvas::{self as canvas, Cap, Color, Join, Paint, Stroke};
use groupshared_files::data::{Dimension, Target};
use groupshared_jobs::words;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arguments::{List, Object, list};
use crate::array::Array;
use crate::call::{self, claim};
use crate::error::{Result, refuse};

const CAPS: &[(&str, Cap)] = &[("butt", Cap::Butt), ("round", Cap::Round), ("square", Cap::Square)];
const JOINS: &[(&str, Join)] =
    &[("miter", Join::Miter), ("round", Join::Round), ("bevel", Join::Bevel)];

type Point = [f64; 2];

fn color(value: &Object<'_>) -> Result<Color> {
    let channels = crate::constants::numbers(value)?;
    let channels: Vec<_> = channels.iter().map(|channel| channel.to_f64() as f32).collect();
    match channels[..] {
        _ if channels.iter().any(|channel| !(0.0..=1.0).contains(channel)) => {
            refuse!("a colour's channels go from 0 to 1, unlike those of {value:?}")
        }
        [red, green, blue] => Ok(Color::rgb(red, green, blue)),
        [red, green, blue, alpha] => Ok(Color::rgba(red, green, blue, alpha)),
        _ => refuse!("a colour has three or four channels, not {}", channels.len()),
    }
}

/// A colour, a `LinearGradient` or a `RadialGradient`.
fn to_paint(value: &Object<'_>) -> Result<Paint> {
    let Some(stops) = value.getattr_opt("stops")? else { return Ok(color(value)?.into()) };
    let stops: Vec<(f32, Object)> = list(&stops)?;
    let stops = stops.iter().map(|(at, it)| Ok((*at, color(it)?))).collect::<Result<Vec<_>>>()?;
    let point = |name| value.getattr(name)?.extract::<Point>();
    Ok(match value.getattr_opt("radius")? {
        Some(radius) => Paint::radial_gradient(point("center")?, radius.extract()?, &stops),
        None => Paint::linear_gradient(point("start")?, point("end")?, &stops),
    })
}

/// Outlines to fill, stroke or clip with. The methods change it and return it, so they chain.
#[pyclass(module = "groupshared")]
pub struct Path(canvas::Path);

impl Path {
    fn extend(
        mut this: PyRefMut<'_, Self>,
        step: impl FnOnce(canvas::Path) -> canvas::Path,
    ) -> PyRefMut<'_, Self> {
        this.0 = step(std::mem::take(&mut this.0));
        this
    }
}

#[pymethods]
impl Path {
    /// With `even_odd`, the inside is what an odd number of contours surround.
    #[new]
    #[pyo3(signature = (*, even_odd=false))]
    fn new(even_odd: bool) -> Self {
        Self(if even_odd { canvas::Path::new().even_odd() } else { canvas::Path::new() })
    }

    /// Adds a rectangle, perhaps with round corners.
    #[pyo3(signature = (x, y, width, height, radius=0.0))]
    fn rect(
        this: PyRefMut<'_, Self>,
        x: f64,
        y: f64,
        width: f64,
        height: f64,
        radius: f64,
    ) -> PyRefMut<'_, Self> {
        let rect = match radius {
            0.0 => canvas::Path::rect(x, y, width, height),
            _ => canvas::Path::rounded_rect(x, y, width, height, radius),
        };
        Self::extend(this, |path| path.append(&rect))
    }

    /// Adds the ellipse that fills a rectangle.
    fn ellipse(
        this: PyRefMut<'_, Self>,
        x: f64,
        y: f64,
        width: f64,
        height: f64,
    ) -> PyRefMut<'_, Self> {
        Self::extend(this, |path| path.append(&canvas::Path::ellipse(x, y, width, height)))
    }

    /// Adds a circle.
    fn circle(this: PyRefMut<'_, Self>, center: Point, radius: f64) -> PyRefMut<'_, Self> {
        Self::extend(this, |path| path.append(&canvas::Path::circle(center, radius)))
    }

    /// Starts a new contour.
    fn move_to(this: PyRefMut<'_, Self>, to: Point) -> PyRefMut<'_, Self> {
        Self::extend(this, |path| path.move_to(to))
    }

    /// Adds a straight line.
    fn line_to(this: PyRefMut<'_, Self>, to: Point) -> PyRefMut<'_, Self> {
        Self::extend(this, |path| path.line_to(to))
    }

    /// Adds a quadratic curve.
    fn quad_to(this: PyRefMut<'_, Self>, control: Point, to: Point) -> PyRefMut<'_, Self> {
        Self::extend(this, |path| path.quad_to(control, to))
    }

    /// Adds a cubic curve.
    fn cubic_to(
        this: PyRefMut<'_, Self>,
        first: Point,
        second: Point,
        to: Point,
    ) -> PyRefMut<'_, Self> {
        Self::extend(this, |path| path.cubic_to(first, second, to))
    }

    /// Joins the contour's end to its start.
    fn close(this: PyRefMut<'_, Self>) -> PyRefMut<'_, Self> {
        Self::extend(this, canvas::Path::close)
    }
}

/// An installed family such as `sans-serif`, a font file's `pathlib.Path`, or its bytes.
#[pyclass(frozen, module = "groupshared")]
pub struct Font(canvas::Font);

impl Font {
    fn shape(
        &self,
        py: Python<'_>,
        text: &str,
        size: f32,
        wrap: Option<f32>,
    ) -> Result<canvas::Text> {
        call::work(py, || Ok(self.0.shape_wrapped(text, size, wrap.unwrap_or(f32::MAX))))
    }
}

#[pymethods]
impl Font {
    #[new]
    #[pyo3(signature = (font=None))]
    fn new(py: Python<'_>, font: Option<&Object<'_>>) -> Result<Self> {
        let font = match font {
            None => call::work(py, || Ok(canvas::Font::system("sans-serif")?)),
            Some(font) => match (font.extract::<&str>(), font.extract::<PyBackedBytes>()) {
                (Ok(family), _) => call::work(py, || Ok(canvas::Font::system(family)?)),
                (_, Ok(bytes)) => call::work(py, || Ok(canvas::Font::from_bytes(&*bytes)?)),
                _ => {
                    let path: std::path::PathBuf = font.extract()?;
                    call::work(py, || Ok(canvas::Font::from_file(path)?))
                }
            },
        };
        font.map(Self)
    }

    /// The name of its family.
    #[getter]
    fn family(&self) -> &str {
        self.0.family()
    }

    /// The width and height of some text, and the distance from its top to its first baseline.
    #[pyo3(signature = (text, size, *, wrap=None))]
    fn measure(
        &self,
        py: Python<'_>,
        text: &str,
        size: f32,
        wrap: Option<f32>,
    ) -> Result<(f64, f64, f64)> {
        let text = self.shape(py, text, size, wrap)?;
        Ok((text.size()[0], text.size()[1], text.baseline()))
    }
}

/// Commands that are recorded, and then given to `Canvas.draw`. Keep one, as it caches glyphs.
///
/// Coordinates are pixels from the top left. Colours are three or four numbers from 0 to 1.
#[pyclass(frozen, module = "groupshared")]
pub struct Drawing(pub Mutex<canvas::Canvas>);

impl Drawing {
    fn record(
        &self,
        command: impl FnOnce(&mut canvas::Canvas) -> &mut canvas::Canvas,
    ) -> Result<()> {
        command(&mut *claim(&self.0, "drawing")?);
        Ok(())
    }
}

#[pymethods]
impl Drawing {
    #[new]
    fn new() -> Self {
        Self(Mutex::default())
    }

    /// Replaces every pixel, or those of `(x, y, width, height)`, whatever the transform and clips.
    #[pyo3(signature = (color, rect=None))]
    fn clear(&self, color: &Object<'_>, rect: Option<[u32; 4]>) -> Result<()> {
        let ([x, y, width, height], color) =
            (rect.unwrap_or([0, 0, u32::MAX, u32::MAX]), self::color(color)?);
        self.record(|it| it.clear_rect(gs::PixelRect::new(x, y, width, height), color))
    }

    /// Paints the inside of a path.
    fn fill(&self, path: PyRef<'_, Path>, paint: &Object<'_>) -> Result<()> {
        let paint = to_paint(paint)?;
        self.record(|it| it.fill(&path.0, paint))
    }

    /// Paints along a path. `dashes` are the lengths of dashes and gaps in turn.
    #[pyo3(signature = (path, paint, width=1.0, *, cap="butt", join="miter", dashes=None, dash_offset=0.0))]
    #[expect(clippy::too_many_arguments, reason = "most are keywords")]
    fn stroke(
        &self,
        path: PyRef<'_, Path>,
        paint: &Object<'_>,
        width: f64,
        cap: &str,
        join: &str,
        dashes: Option<List<f64>>,
        dash_offset: f64,
    ) -> Result<()> {
        let stroke = Stroke::new(width)
            .with_cap(words::choose("cap", cap, CAPS)?)
            .with_join(words::choose("join", join, JOINS)?);
        let stroke =
            dashes.iter().fold(stroke, |stroke, dashes| stroke.with_dashes(&dashes.0, dash_offset));
        let paint = to_paint(paint)?;
        self.record(|it| it.stroke(&path.0, stroke, paint))
    }

    /// Paints text of `size` pixels to the em, with its top left corner `at` a point and lines up to `wrap` wide.
    #[pyo3(signature = (text, at, paint, font, size, *, wrap=None))]
    fn text(
        &self,
        text: &str,
        at: Point,
        paint: &Object<'_>,
        font: &Font,
        size: f32,
        wrap: Option<f32>,
    ) -> Result<()> {
        let (text, paint) = (font.shape(paint.py(), text, size, wrap)?, to_paint(paint)?);
        self.record(|it| it.text(&text, at, paint))
    }

    /// Paints a `(height, width, channels)` array, stretched over `(x, y, width, height)`.
    #[pyo3(signature = (pixels, rect, *, premultiplied=false))]
    fn image(&self, pixels: &Object<'_>, rect: [f64; 4], premultiplied: bool) -> Result<()> {
        let mut array = Array::new(pixels)?;
        let fit = array.fit(&Target::of_format(gs::Format::Rgba8Unorm, Dimension::D2))?;
        array.gather()?;
        let (bytes, [width, height, _]) =
            (fit.forwards.convert(array.items().get())?, fit.extent.size);
        let make = if premultiplied {
            canvas::Image::from_premultiplied
        } else {
            canvas::Image::from_straight
        };
        let image = make([width, height], gs::ColorSpace::Srgb, bytes.as_chunks().0)?;
        self.record(|it| it.image(&image, rect[0], rect[1], rect[2], rect[3]))
    }

    /// Keeps later figures inside a path, until the next `restore`.
    fn clip(&self, path: PyRef<'_, Path>) -> Result<()> {
        self.record(|it| it.clip(&path.0))
    }

    /// Moves later figures.
    fn translate(&self, x: f64, y: f64) -> Result<()> {
        self.record(|it| it.translate(x, y))
    }

    /// Scales later figures about the present origin.
    fn scale(&self, x: f64, y: f64) -> Result<()> {
        self.record(|it| it.scale(x, y))
    }

    /// Turns later figures clockwise about the present origin.
    fn rotate(&self, radians: f64) -> Result<()> {
        self.record(|it| it.rotate(radians))
    }

    /// With `(a, b, c, d, e, f)`, takes each later `(x, y)` to `(ax + cy + e, bx + dy + f)`.
    fn transform(&self, matrix: [f64; 6]) -> Result<()> {
        self.record(|it| it.transform(matrix))
    }

    /// Remembers the transform and clips.
    fn save(&self) -> Result<()> {
        self.record(canvas::Canvas::save)
    }

    /// Goes back to the transform and clips of the matching `save`.
    fn restore(&self) -> Result<()> {
        self.record(canvas::Canvas::restore)
    }
}
