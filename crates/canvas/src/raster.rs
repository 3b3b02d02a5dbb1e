//! Plays a drawing into rows of pixels with vello_cpu.

use groupshared::PixelRect;
use vello_cpu::kurbo::{Affine, Point, Rect};
use vello_cpu::{
    Glyph, PaintType, PixmapMut, RasterizerSettings, RenderContext, Resources, TargetInit,
};

use crate::{Path, Stroke, Text};

pub(crate) enum Command {
    Clear { rect: PixelRect, pixel: [u8; 4] },
    Paint(Box<(Figure, PaintType, Affine)>),
    PushClip(Path, Affine),
    PopClip,
}

pub(crate) enum Figure {
    Rect(Rect),
    Fill(Path),
    Stroke(Path, Stroke),
    Text { text: Text, at: Point, ink: Rect },
}

pub(crate) struct Target<'a> {
    pub bytes: &'a mut [u8],
    pub size: [u16; 2],
    pub row_pitch: usize,
}

#[derive(Default)]
pub(crate) struct Rasteriser {
    scene: Option<RenderContext>,
    resources: Resources,
}

impl Rasteriser {
    pub fn run(&mut self, commands: &[Command], mut target: Target<'_>) {
        let [width, height] = target.size;
        self.scene.take_if(|scene| [scene.width(), scene.height()] != target.size);
        let scene = self.scene.get_or_insert_with(|| RenderContext::new(width, height));
        let mut clips = Vec::new();
        let mut has_figures = false;
        for command in commands {
            match command {
                // vello_cpu blends a whole scene over the target, so no part of one can erase it.
                &Command::Clear { rect, pixel } => {
                    if std::mem::take(&mut has_figures) {
                        target.blend(scene, &mut self.resources);
                        clips.iter().for_each(|&(path, transform)| clip(scene, path, transform));
                    }
                    target.clear(rect, pixel);
                }
                Command::Paint(painted) => {
                    let (figure, paint, transform) = &**painted;
                    scene.set_transform(*transform);
                    scene.set_paint(paint.clone());
                    figure.add_to(scene, &mut self.resources);
                    has_figures = true;
                }
                Command::PushClip(path, transform) => {
                    clips.push((path, *transform));
                    clip(scene, path, *transform);
                }
                Command::PopClip => {
                    clips.pop();
                    scene.pop_clip();
                }
            }
        }
        target.blend(scene, &mut self.resources);
    }
}

fn clip(scene: &mut RenderContext, path: &Path, transform: Affine) {
    scene.set_transform(transform);
    scene.set_fill_rule(path.fill_rule);
    scene.push_clip_path(&path.outline);
}

impl Figure {
    fn add_to(&self, scene: &mut RenderContext, resources: &mut Resources) {
        match self {
            Self::Rect(rect) => scene.fill_rect(rect),
            Self::Fill(path) => {
                scene.set_fill_rule(path.fill_rule);
                scene.fill_path(&path.outline);
            }
            Self::Stroke(path, stroke) => {
                scene.set_stroke(stroke.0.clone());
                scene.stroke_path(&path.outline);
            }
            Self::Text { text, at, ink } => {
                scene.set_fill_rule(Default::default());
                scene.push_clip_rect(ink);
                for line in text.runs() {
                    let (run, left, top) = (line.run(), at.x as f32, at.y as f32);
                    let glyphs = (line.positioned_glyphs()).map(move |glyph| Glyph {
                        id: glyph.id,
                        x: left + glyph.x,
                        y: top + glyph.y,
                    });
                    let axes: Vec<_> =
                        run.normalized_coords().iter().map(|c| c.to_bits()).collect();
                    let builder = (scene.glyph_run(resources, run.font()))
                        .font_size(run.font_size())
                        .normalized_coords(&axes)
                        .hint(false);
                    // A glyph that a damaged font cannot supply is left blank, as in a browser.
                    builder.fill_glyphs(glyphs).ok();
                }
                scene.pop_clip();
            }
        }
    }
}

impl Target<'_> {
    fn clear(&mut self, rect: PixelRect, pixel: [u8; 4]) {
        let PixelRect { x, y, width, height } = rect.clipped_to(self.size.map(u32::from));
        for row in
            self.bytes.chunks_exact_mut(self.row_pitch).skip(y as usize).take(height as usize)
        {
            row.as_chunks_mut().0[x as usize..][..width as usize].fill(pixel);
        }
    }

    /// Blends the scene over the pixels, and empties it. The rasteriser takes no pitch, but leaves
    /// alone the columns of a target that is wider than the scene.
    fn blend(&mut self, scene: &mut RenderContext, resources: &mut Resources) {
        let pixmap = PixmapMut::new((self.row_pitch / 4) as u16, self.size[1], self.bytes)
            .expect("the bytes are whole rows");
        let settings =
            RasterizerSettings { target_init: TargetInit::SrcOver, ..Default::default() };
        scene.flush();
        scene.render_with(pixmap, resources, settings);
        scene.reset();
    }
}
