//! The text over the picture.

use groupshared::{ColorSpace, Device, SharedTexture, SharedTextureDesc};
use groupshared_canvas::{Canvas, Color, Font, Path};

use super::inspection::Stage;
use super::plane::Reading;
use crate::error::Result;

const FONT_SIZE: f64 = 13.0;
const CELL_FONT_SIZE: f64 = 11.0;
const PADDING: f64 = 7.0;
const SHADE: Color = Color::rgba(0.0, 0.0, 0.0, 0.6);

/// More would not fit in any window.
const MAX_ERROR_LINES: usize = 80;

#[derive(Clone, Default, PartialEq)]
pub struct Texts {
    pub status: Option<String>,
    pub error: Option<String>,
    pub cells: Vec<Cell>,
    pub area: [u32; 2],
    /// Physical pixels in a logical one.
    pub scale: f64,
}

/// The values of a texel, to write in it.
#[derive(Clone, PartialEq)]
pub struct Cell {
    pub centre: [f64; 2],
    pub reading: Reading,
}

pub struct Lettering {
    font: Font,
    canvas: Canvas,
    drawn: Texts,
    texture: Option<SharedTexture>,
}

impl Texts {
    pub fn on(Stage { area, scale, .. }: Stage) -> Self {
        Self { area, scale, ..Self::default() }
    }
}

impl Lettering {
    pub fn new(font: Font) -> Self {
        Self { font, canvas: Canvas::new(), drawn: Texts::default(), texture: None }
    }

    /// Draws only if something has changed. The texture is no larger than the text needs.
    pub fn update(&mut self, device: &Device, texts: Texts) -> Result<Option<&SharedTexture>> {
        if texts.status.is_none() && texts.error.is_none() {
            return Ok(None);
        }
        if self.drawn != texts || self.texture.as_ref().is_none_or(|it| it.device() != device) {
            self.canvas.clear(Color::TRANSPARENT);
            texts.cells.iter().for_each(|cell| self.record_cell(cell, texts.scale));
            let extent = self.record_panels(&texts);
            let size = [0, 1].map(|i| match texts.cells.is_empty() {
                true => (extent[i].ceil() as u32).next_multiple_of(64).min(texts.area[i]).max(1),
                false => texts.area[i],
            });
            let texture = texture_of_size(self.texture.take(), device, size)?;
            self.canvas.draw(self.texture.insert(texture))?;
            self.drawn = texts;
        }
        Ok(self.texture.as_ref())
    }

    fn record_cell(&mut self, Cell { centre: [x, y], reading }: &Cell, scale: f64) {
        let shape =
            |(_, value): &(char, String)| self.font.shape(value, (CELL_FONT_SIZE * scale) as f32);
        let lines: Vec<_> = reading.iter().map(shape).collect();
        let width = lines.iter().map(|line| line.size()[0]).fold(0.0, f64::max).ceil();
        let (step, margin) = ((1.25 * CELL_FONT_SIZE * scale).round(), (3.0 * scale).round());
        let height = step * lines.len() as f64;
        let (left, top) = ((x - width / 2.0).round(), (y - height / 2.0).round());
        let (outer_width, outer_height) = (width + 2.0 * margin, height + 2.0 * margin);
        let plate =
            Path::rounded_rect(left - margin, top - margin, outer_width, outer_height, margin);
        self.canvas.fill(&plate, SHADE.with_alpha(0.7));
        for (row, (line, (letter, _))) in lines.iter().zip(reading).enumerate() {
            let colour = match letter {
                _ if reading.len() == 1 => Color::WHITE,
                'r' => Color::rgb(1.0, 0.65, 0.65),
                'g' => Color::rgb(0.65, 1.0, 0.65),
                'b' => Color::rgb(0.7, 0.8, 1.0),
                _ => Color::WHITE,
            };
            self.canvas.text(line, [left, top + step * row as f64], colour);
        }
    }

    /// Returns how far they reach.
    fn record_panels(&mut self, texts: &Texts) -> [f64; 2] {
        let padding = (PADDING * texts.scale).round();
        let error = texts
            .error
            .as_ref()
            .map(|text| text.lines().take(MAX_ERROR_LINES).collect::<Vec<_>>().join("\n"));
        // The values in texels must not show through.
        let shade = if texts.cells.is_empty() { SHADE } else { SHADE.with_alpha(0.92) };
        let panels = [(&texts.status, shade), (&error, Color::rgba(0.35, 0.02, 0.02, 0.92))];
        let mut extent = [0.0f64; 2];
        for (text, background) in panels {
            let Some(text) = text else { continue };
            let room = f64::from(texts.area[0]) - 4.0 * padding;
            let text = self.font.shape_wrapped(
                text,
                (FONT_SIZE * texts.scale) as f32,
                room.max(50.0) as f32,
            );
            let ([width, height], top) =
                (text.size().map(|side| side.ceil() + 2.0 * padding), extent[1] + padding);
            self.canvas
                .fill(&Path::rounded_rect(padding, top, width, height, padding / 2.0), background)
                .text(&text, [2.0 * padding, top + padding], Color::WHITE);
            extent = [extent[0].max(padding + width), top + height];
        }
        extent
    }
}

/// The old one, if it will do.
pub fn texture_of_size(
    old: Option<SharedTexture>,
    device: &Device,
    [width, height]: [u32; 2],
) -> Result<SharedTexture> {
    match old.filter(|old| old.device() == device && old.size() == [width, height]) {
        Some(texture) => Ok(texture),
        None => {
            Ok(device.shared_texture(&SharedTextureDesc::new(width, height, ColorSpace::Srgb))?)
        }
    }
}
