//! The canvas as a user sees it.

mod diagnosis;
mod drawing;
mod text;

use groupshared::ColorSpace;
use groupshared_canvas::{Canvas, Image};

const CLEAR: [u8; 4] = [0; 4];
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A picture of 100x100 pixels.
fn picture(record: impl FnOnce(&mut Canvas) -> &mut Canvas) -> Image {
    record(&mut Canvas::new()).draw_to_image([100, 100], ColorSpace::Srgb).unwrap()
}

fn pixel(image: &Image, x: usize, y: usize) -> [u8; 4] {
    image.pixels()[y * image.size()[0] as usize + x]
}

/// The area that is painted, in pixels.
fn area(image: &Image) -> f64 {
    image.pixels().iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}
