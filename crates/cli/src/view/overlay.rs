//! The text over the picture.

use groupshared::{ColorSpace, Device, SharedTexture, SharedTextureDesc};
use groupshared_canvas::{Canvas, Color, Font, Path};

use crate::error::Result;

const FONT_SIZE: f64 = 13.0;
const PADDING: f64 = 7.0;

/// More would not fit in any window.
const MAX_ERROR_LINES: usize = 80;

#[derive(Clone, Default, PartialEq)]
pub struct Texts {
    pub status: Option<String>,
    pub error: Option<String>,
    pub window: [u32; 2],
    /// Physical pixels in a logical one.
    pub scale: f64,
}

pub struct Overlay {
    font: Font,
    drawn: Texts,
    texture: Option<SharedTexture>,
}

impl Overlay {
    pub fn new() -> Result<Self> {
        let font = Font::system("monospace").or_else(|_| Font::system("sans-serif"))?;
        Ok(Self { font, drawn: Texts::default(), texture: None })
    }

    /// Draws only if something has changed. The texture is no larger than the text needs.
    pub fn update(&mut self, device: &Device, texts: Texts) -> Result<Option<&SharedTexture>> {
        if texts.status.is_none() && texts.error.is_none() {
            return Ok(None);
        }
        self.texture.take_if(|texture| texture.device() != device);
        if self.drawn != texts || self.texture.is_none() {
            let (mut canvas, extent) = self.record(&texts);
            let size = [0, 1].map(|i| {
                (extent[i].ceil() as u32).next_multiple_of(64).min(texts.window[i]).max(1)
            });
            let texture = match self.texture.take().filter(|texture| texture.size() == size) {
                Some(texture) => texture,
                None => device.shared_texture(&SharedTextureDesc::new(
                    size[0],
                    size[1],
                    ColorSpace::Srgb,
                ))?,
            };
            canvas.draw(self.texture.insert(texture))?;
            self.drawn = texts;
        }
        Ok(self.texture.as_ref())
    }

    /// Also returns how far the drawing reaches.
    fn record(&self, texts: &Texts) -> (Canvas, [f64; 2]) {
        let padding = (PADDING * texts.scale).round();
        let error = texts
            .error
            .as_ref()
            .map(|text| text.lines().take(MAX_ERROR_LINES).collect::<Vec<_>>().join("\n"));
        let panels = [
            (&texts.status, Color::rgba(0.0, 0.0, 0.0, 0.6)),
            (&error, Color::rgba(0.35, 0.02, 0.02, 0.92)),
        ];
        let (mut canvas, mut extent) = (Canvas::new(), [0.0f64; 2]);
        canvas.clear(Color::TRANSPARENT);
        for (text, background) in panels {
            let Some(text) = text else { continue };
            let room = f64::from(texts.window[0]) - 4.0 * padding;
            let text = self.font.shape_wrapped(
                text,
                (FONT_SIZE * texts.scale) as f32,
                room.max(50.0) as f32,
            );
            let ([width, height], top) =
                (text.size().map(|side| side.ceil() + 2.0 * padding), extent[1] + padding);
            canvas
                .fill(&Path::rounded_rect(padding, top, width, height, padding / 2.0), background);
            canvas.text(&text, [2.0 * padding, top + padding], Color::WHITE);
            extent = [extent[0].max(padding + width), top + height];
        }
        (canvas, extent)
    }
}
