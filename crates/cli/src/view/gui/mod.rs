//! egui, with winit's events for its input and a shared texture for its output.

mod input;
mod raster;

use std::sync::Arc;
use std::time::Instant;

use egui::epaint::{ClippedShape, Primitive};
use egui::{Context, FontData, FontDefinitions, FontFamily, RawInput, Rect, ViewportId};
use groupshared::{Device, Overlay, SharedTexture};
use groupshared_canvas::Font;
use winit::event::WindowEvent;
use winit::window::Window;

use super::overlay::texture_of_size;
use crate::error::Result;
use input::Input;
use raster::Atlas;

pub struct Gui {
    context: Context,
    input: Input,
    start: Instant,
    atlas: Atlas,
    /// Those of the last pass, and whether `texture` has them yet.
    shapes: Vec<ClippedShape>,
    is_painted: bool,
    texture: Option<SharedTexture>,
    origin: [u32; 2],
    /// Whether the last pass wants another, as when a layout has yet to settle.
    pub is_unsettled: bool,
}

impl Gui {
    /// `None` if egui cannot use the font, over which it would panic.
    pub fn new(font: &Font) -> Option<Self> {
        let (bytes, index) = font.face_data()?;
        ab_glyph::FontRef::try_from_slice_and_index(&bytes, index).ok()?;
        let mut fonts = FontDefinitions::empty();
        let data = FontData { index, ..FontData::from_owned(bytes) };
        fonts.font_data.insert(font.family().into(), Arc::new(data));
        for family in [FontFamily::Proportional, FontFamily::Monospace] {
            fonts.families.insert(family, vec![font.family().into()]);
        }
        let context = Context::default();
        context.set_fonts(fonts);
        context.options_mut(|options| {
            options.zoom_with_keyboard = false;
            // A slow frame may come between a press and its release.
            options.input_options.max_click_duration = f64::INFINITY;
            // They need a filtered atlas.
            options.tessellation_options.prerasterized_discs = false;
        });
        Some(Self {
            context,
            input: Input::default(),
            start: Instant::now(),
            atlas: Atlas::default(),
            shapes: Vec::new(),
            is_painted: false,
            texture: None,
            origin: [0; 2],
            is_unsettled: false,
        })
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Keeps an event for the next pass.
    pub fn hear(&mut self, event: &WindowEvent, window: &Window) {
        self.input.add(event, window.scale_factor() as f32);
    }

    /// Lays the widgets out, and lets them answer the events so far.
    pub fn pass(&mut self, window: &Window, widgets: &mut dyn FnMut(&Context)) {
        let (size, scale) = (window.inner_size(), window.scale_factor() as f32);
        let size = egui::vec2(size.width as f32, size.height as f32) / scale;
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, size)),
            time: Some(self.start.elapsed().as_secs_f64()),
            modifiers: self.input.modifiers,
            events: std::mem::take(&mut self.input.events),
            ..RawInput::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        let output = self.context.run(input, widgets);
        self.is_unsettled = output.viewport_output.values().any(|it| it.repaint_delay.is_zero());
        self.is_painted &= output.shapes == self.shapes && output.textures_delta.is_empty();
        output.textures_delta.set.iter().for_each(|(_, delta)| self.atlas.update(delta));
        self.shapes = output.shapes;
    }

    /// The last pass as pixels. They are painted only if something has changed.
    pub fn overlay(&mut self, device: &Device, window: [u32; 2]) -> Result<Option<Overlay<'_>>> {
        let is_current = self.texture.as_ref().is_none_or(|texture| texture.device() == device);
        if !std::mem::replace(&mut self.is_painted, true) || !is_current {
            self.paint(device, window)?;
        }
        Ok(self.texture.as_ref().map(|texture| Overlay { texture, origin: self.origin }))
    }

    fn paint(&mut self, device: &Device, window: [u32; 2]) -> Result<()> {
        let scale = self.context.pixels_per_point();
        let primitives = self.context.tessellate(self.shapes.clone(), scale);
        let meshes = || {
            primitives.iter().filter_map(|clipped| match &clipped.primitive {
                Primitive::Mesh(mesh) => Some((mesh, clipped.clip_rect)),
                Primitive::Callback(_) => None,
            })
        };
        let boxes = meshes().map(|(mesh, clip)| mesh.calc_bounds().intersect(clip) * scale);
        let bounds = boxes.filter(Rect::is_positive).fold(Rect::NOTHING, Rect::union);
        let end = [0, 1].map(|axis| (bounds.max[axis].ceil() as u32).min(window[axis]));
        self.origin = [0, 1].map(|axis| bounds.min[axis] as u32);
        let size = [0, 1].map(|axis| end[axis].saturating_sub(self.origin[axis]));
        let old = self.texture.take();
        if !size.contains(&0) {
            let mut pixels = self.texture.insert(texture_of_size(old, device, size)?).lock()?;
            pixels.bytes_mut().fill(0);
            let shift = egui::vec2(self.origin[0] as f32, self.origin[1] as f32);
            for (mesh, clip) in meshes() {
                raster::paint(mesh, clip, &|point| point * scale - shift, &self.atlas, &mut pixels);
            }
        }
        Ok(())
    }
}
