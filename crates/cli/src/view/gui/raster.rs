//! Fills egui's triangles. They bring their own anti-aliasing, as rims that fade out, so each pixel
//! is sampled once, at its centre.

use egui::epaint::{ImageData, ImageDelta, Mesh, Vertex};
use egui::{Color32, ColorImage, Pos2, Rect};
use groupshared::Pixels;

/// The glyphs, and a white texel for all else.
#[derive(Default)]
pub struct Atlas(ColorImage);

impl Atlas {
    pub fn update(&mut self, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let Some([left, top]) = delta.pos else { return self.0 = ColorImage::clone(image) };
        let width = self.0.width();
        for (y, row) in image.pixels.chunks(image.width().max(1)).enumerate() {
            self.0.pixels[(top + y) * width + left..][..row.len()].copy_from_slice(row);
        }
    }

    /// Glyphs lie on whole pixels, so the nearest texel is the exact one.
    fn at(&self, u: f32, v: f32) -> Color32 {
        let [width, height] = self.0.size;
        let index = (v * height as f32) as usize * width + (u * width as f32) as usize;
        self.0.pixels.get(index).copied().unwrap_or_default()
    }
}

/// Blends a mesh over premultiplied pixels. `place` takes its points to them.
pub fn paint(
    mesh: &Mesh,
    clip: Rect,
    place: &dyn Fn(Pos2) -> Pos2,
    atlas: &Atlas,
    pixels: &mut Pixels<'_>,
) {
    let [width, height] = pixels.size().map(|side| side as f32);
    let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(width, height));
    let clip = Rect::from_min_max(place(clip.min), place(clip.max)).intersect(whole);
    for indices in mesh.indices.as_chunks::<3>().0 {
        let vertices = indices.map(|index| mesh.vertices[index as usize]);
        triangle(vertices.map(|it| Vertex { pos: place(it.pos), ..it }), clip, atlas, pixels);
    }
}

fn triangle(mut corners: [Vertex; 3], clip: Rect, atlas: &Atlas, pixels: &mut Pixels<'_>) {
    // An edge is always followed downwards, so two triangles that share it agree on its every pixel.
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [top, middle, bottom] = corners.map(|corner| corner.pos);
    let (side, long) = (middle - top, bottom - top);
    let area = side.x * long.y - side.y * long.x;
    if area == 0.0 {
        return;
    }
    let [first, second, third] = corners.map(|Vertex { color, uv, .. }| {
        let [r, g, b, a] = color.to_array().map(f32::from);
        [r, g, b, a, uv.x, uv.y]
    });
    let colour_at = |x: f32, y: f32| {
        let (x, y) = (x - top.x, y - top.y);
        let weights = [(x * long.y - y * long.x) / area, (y * side.x - x * side.y) / area];
        let [r, g, b, a, u, v] = std::array::from_fn(|i| {
            first[i] + weights[0] * (second[i] - first[i]) + weights[1] * (third[i] - first[i])
        });
        let [r, g, b, a] = [r, g, b, a].map(|channel| (channel + 0.5) as u8);
        Color32::from_rgba_premultiplied(r, g, b, a) * atlas.at(u, v)
    };
    let flat = (first == second && first == third).then(|| colour_at(top.x, top.y));
    // The pixels whose centres lie in a range that has its start but not its end.
    let covered = |start: f32, end: f32| (start - 0.5).ceil() as u32..(end - 0.5).ceil() as u32;
    for row in covered(top.y.max(clip.min.y), bottom.y.min(clip.max.y)) {
        let y = row as f32 + 0.5;
        let crossing = |a: Pos2, b: Pos2| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
        let near = if y < middle.y { crossing(top, middle) } else { crossing(middle, bottom) };
        let far = crossing(top, bottom);
        let columns = covered(near.min(far).max(clip.min.x), near.max(far).min(clip.max.x));
        let range = columns.start as usize..columns.end as usize;
        let Some(span) = pixels.row_mut(row).get_mut(range) else { continue };
        if let Some(colour) = flat.filter(Color32::is_opaque) {
            span.fill(colour.to_array());
            continue;
        }
        for (column, pixel) in columns.zip(span) {
            let over = flat.unwrap_or_else(|| colour_at(column as f32 + 0.5, y));
            let [r, g, b, a] = *pixel;
            *pixel = Color32::from_rgba_premultiplied(r, g, b, a).blend(over).to_array();
        }
    }
}

#[cfg(test)]
mod tests {
    use groupshared::{ColorSpace, Device, DeviceKind, SharedTextureDesc};

    use super::*;

    #[test]
    fn the_halves_of_a_clipped_rectangle_cover_each_pixel_once() {
        let desc = SharedTextureDesc::new(8, 8, ColorSpace::Srgb);
        let mut texture = Device::new(DeviceKind::Check).unwrap().shared_texture(&desc).unwrap();
        let (mut pixels, mut mesh) = (texture.lock().unwrap(), Mesh::default());
        let rect =
            |range: std::ops::RangeInclusive<f32>| Rect::from_x_y_ranges(range.clone(), range);
        mesh.add_colored_rect(rect(1.0..=9.0), Color32::from_rgba_premultiplied(9, 8, 7, 100));
        let atlas = Atlas(ColorImage::filled([1, 1], Color32::WHITE));
        paint(&mesh, rect(-3.0..=6.0), &|point| point, &atlas, &mut pixels);
        for (x, y) in (0..8).flat_map(|x| (0..8).map(move |y| (x, y))) {
            let is_inside = (1..6).contains(&x) && (1..6).contains(&y);
            let expected = if is_inside { [9, 8, 7, 100] } else { [0; 4] };
            assert_eq!(pixels.row(y)[x as usize], expected, "({x}, {y})");
        }
    }
}
