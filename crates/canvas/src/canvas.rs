//! Records a drawing, and works out which pixels it can change.

use std::fmt;

use groupshared::{ColorSpace, PixelRect, SharedTexture};
use vello_cpu::kurbo::{Affine, Rect, Size};
use vello_cpu::peniko::{ImageAlphaType, ImageSampler};
use vello_cpu::{ImageSource, PaintType};

use crate::image::checked_size;
use crate::paint::point;
use crate::raster::{Command, Figure, Rasteriser, Target};
use crate::{Color, Error, Image, Paint, Path, Result, Stroke, Text};

/// The farthest from the origin that a figure may reach. The rasteriser works in `f32`, and takes
/// time for curves that it never shows.
const REACH: f64 = 1e7;

/// A drawing: commands that are recorded, and then [drawn](Self::draw) over a texture's pixels.
///
/// Recording needs no texture, so it can go on while the device is busy. Each figure is blended
/// over what is there, with anti-aliasing. The first mistake, such as a coordinate that is NaN, is
/// returned by `draw`. Keep one canvas for all frames, as it caches glyphs and memory.
#[derive(Default)]
pub struct Canvas {
    commands: Vec<Command>,
    changed: Vec<PixelRect>,
    state: State,
    saved: Vec<State>,
    mistake: Option<String>,
    rasteriser: Rasteriser,
}

#[derive(Clone, Copy)]
struct State {
    transform: Affine,
    clips: usize,
    /// A box around what the clips let through.
    visible: Rect,
}

impl Default for State {
    fn default() -> Self {
        Self { transform: Affine::IDENTITY, clips: 0, visible: Rect::new(0.0, 0.0, REACH, REACH) }
    }
}

impl Canvas {
    /// An empty drawing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces every pixel, whatever the transform and clips.
    pub fn clear(&mut self, color: Color) -> &mut Self {
        self.clear_rect(PixelRect::new(0, 0, u32::MAX, u32::MAX), color)
    }

    /// Replaces the pixels of a rectangle, whatever the transform and clips.
    pub fn clear_rect(&mut self, rect: PixelRect, color: Color) -> &mut Self {
        self.changed.push(rect);
        self.record(Command::Clear { rect, pixel: color.to_pixel() })
    }

    /// Paints the inside of a path.
    pub fn fill(&mut self, path: &Path, paint: impl Into<Paint>) -> &mut Self {
        self.paint(bounds_of(path), Figure::Fill(path.clone()), paint.into().0)
    }

    /// Paints along a path.
    pub fn stroke(
        &mut self,
        path: &Path,
        stroke: impl Into<Stroke>,
        paint: impl Into<Paint>,
    ) -> &mut Self {
        let stroke = stroke.into();
        let width = stroke.0.width;
        if !(0.0..REACH).contains(&width) {
            return self.refuse(format!("a stroke cannot be {width} wide"));
        }
        let reach = width / 2.0 * stroke.0.miter_limit;
        let bounds = bounds_of(path).map(|bounds| bounds.inflate(reach, reach));
        if bounds.is_some() && !stroke.can_dash(&path.outline) {
            return self
                .refuse("dashes must be positive, and under a million to a path".to_owned());
        }
        self.paint(bounds, Figure::Stroke(path.clone(), stroke), paint.into().0)
    }

    /// Paints text, with the top left corner of its box at a point.
    pub fn text(&mut self, text: &Text, at: [f64; 2], paint: impl Into<Paint>) -> &mut Self {
        let [width, height] = text.size();
        // Ink may hang over the box. The rasteriser clips it to this.
        let ink = Rect::from_origin_size(point(at), (width, height)).inflate(text.em, text.em);
        let figure = Figure::Text { text: text.clone(), at: point(at), ink };
        self.paint(Some(ink), figure, paint.into().0)
    }

    /// Paints an image, stretched over a rectangle with linear filtering.
    pub fn image(&mut self, image: &Image, x: f64, y: f64, width: f64, height: f64) -> &mut Self {
        let [columns, rows] = image.size().map(f64::from);
        let placement = Affine::new([width / columns, 0.0, 0.0, height / rows, x, y]);
        let source = ImageSource::Pixmap(image.pixmap.clone());
        let paint = vello_cpu::Image { image: source, sampler: ImageSampler::default() };
        let rect = Size::new(columns, rows).to_rect();
        self.save().then(placement).paint(Some(rect), Figure::Rect(rect), paint.into()).restore()
    }

    /// Keeps later figures inside a path, until the next [`restore`](Self::restore).
    pub fn clip(&mut self, path: &Path) -> &mut Self {
        let Some(bounds) = self.on_target(bounds_of(path)) else { return self };
        self.state.visible = bounds;
        self.state.clips += 1;
        self.record(Command::PushClip(path.clone(), self.state.transform))
    }

    /// Moves later figures.
    pub fn translate(&mut self, x: f64, y: f64) -> &mut Self {
        self.then(Affine::translate((x, y)))
    }

    /// Scales later figures about the present origin.
    pub fn scale(&mut self, x: f64, y: f64) -> &mut Self {
        self.then(Affine::scale_non_uniform(x, y))
    }

    /// Turns later figures clockwise about the present origin.
    pub fn rotate(&mut self, radians: f64) -> &mut Self {
        self.then(Affine::rotate(radians))
    }

    /// With `[a, b, c, d, e, f]`, takes each later (x, y) to (ax + cy + e, bx + dy + f) before the
    /// present transform.
    pub fn transform(&mut self, matrix: [f64; 6]) -> &mut Self {
        self.then(Affine::new(matrix))
    }

    /// Remembers the transform and clips.
    pub fn save(&mut self) -> &mut Self {
        self.saved.push(self.state);
        self
    }

    /// Goes back to the transform and clips of the matching [`save`](Self::save).
    pub fn restore(&mut self) -> &mut Self {
        let Some(saved) = self.saved.pop() else {
            return self.refuse("a `restore` has no `save`".to_owned());
        };
        self.commands.extend((saved.clips..self.state.clips).map(|_| Command::PopClip));
        self.state = saved;
        self
    }

    /// Draws the commands straight into the memory of a texture, after [waiting](SharedTexture::lock)
    /// for the device. Only the boxes around the figures count as changed.
    ///
    /// The canvas is then empty again, with no transform or clip. After a mistake in the commands
    /// nothing is drawn.
    pub fn draw(&mut self, texture: &mut SharedTexture) -> Result<()> {
        self.finish(|rasteriser, commands, changed| {
            let mut pixels = texture.lock()?;
            let (size, row_pitch) = (checked_size(pixels.size())?, pixels.row_pitch());
            let bytes = pixels.bytes_mut_within(changed.iter().copied());
            rasteriser.run(commands, Target { bytes, size, row_pitch });
            Ok(())
        })
    }

    /// [Draws](Self::draw) the commands into a new transparent image instead.
    pub fn draw_to_image(&mut self, size: [u32; 2], color_space: ColorSpace) -> Result<Image> {
        self.finish(|rasteriser, commands, _| {
            let [width, height] = checked_size(size)?;
            let row_pitch = 4 * usize::from(width);
            let mut bytes = vec![0; row_pitch * usize::from(height)];
            rasteriser
                .run(commands, Target { bytes: &mut bytes, size: [width, height], row_pitch });
            Image::new(size, color_space, bytes, ImageAlphaType::AlphaPremultiplied)
        })
    }

    fn finish<T>(
        &mut self,
        draw: impl FnOnce(&mut Rasteriser, &[Command], &[PixelRect]) -> Result<T>,
    ) -> Result<T> {
        let outcome = match self.mistake.take() {
            Some(mistake) => Err(Error::Invalid(mistake)),
            None => draw(&mut self.rasteriser, &self.commands, &self.changed),
        };
        self.commands.clear();
        self.changed.clear();
        self.saved.clear();
        self.state = State::default();
        outcome
    }

    fn then(&mut self, transform: Affine) -> &mut Self {
        self.state.transform *= transform;
        self
    }

    /// The visible part of a figure's box, in pixels. A figure out of reach is a mistake.
    fn on_target(&mut self, bounds: Option<Rect>) -> Option<Rect> {
        let transform = self.state.transform;
        let bounds = (bounds.filter(|bounds| bounds.is_finite() && transform.is_finite()))
            .map(|bounds| transform.transform_rect_bbox(bounds))
            .filter(|Rect { x0, y0, x1, y1 }| [x0, y0, x1, y1].iter().all(|at| at.abs() <= REACH));
        if bounds.is_none() {
            self.refuse(format!("a coordinate is NaN, or over {REACH} pixels from the origin"));
        }
        Some(bounds?.expand().intersect(self.state.visible))
    }

    fn paint(&mut self, bounds: Option<Rect>, figure: Figure, paint: PaintType) -> &mut Self {
        let Some(bounds) = self.on_target(bounds).filter(|bounds| !bounds.is_zero_area()) else {
            return self;
        };
        let (x, y) = (bounds.x0 as u32, bounds.y0 as u32);
        self.changed.push(PixelRect::new(x, y, bounds.width() as u32, bounds.height() as u32));
        self.record(Command::Paint(Box::new((figure, paint, self.state.transform))))
    }

    fn record(&mut self, command: Command) -> &mut Self {
        self.commands.push(command);
        self
    }

    fn refuse(&mut self, mistake: String) -> &mut Self {
        self.mistake.get_or_insert(mistake);
        self
    }
}

impl fmt::Debug for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("commands", &self.commands.len()).finish_non_exhaustive()
    }
}

fn bounds_of(path: &Path) -> Option<Rect> {
    path.outline.is_finite().then(|| path.outline.control_box())
}
