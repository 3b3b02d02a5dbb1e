//! Draw shapes and text on the CPU, straight into a texture that compute shaders read.
//!
//! ```
//! use groupshared::{ColorSpace, Device, DeviceKind, SharedTextureDesc};
//! use groupshared_canvas::{Canvas, Color, Path};
//!
//! let device = Device::new(DeviceKind::Check)?;
//! let mut texture = device.shared_texture(&SharedTextureDesc::new(257, 128, ColorSpace::Srgb))?;
//! let mut canvas = Canvas::new();
//! canvas.clear(Color::RED).fill(&Path::ellipse(32.0, 24.0, 48.0, 48.0), Color::BLUE);
//! canvas.draw(&mut texture)?;
//! assert_eq!(texture.lock()?.row(48)[56], [0, 0, 255, 255]);
//! # Ok::<(), groupshared_canvas::Error>(())
//! ```
//!
//! Coordinates are in pixels from the top left corner, with y downwards. The centre of the first
//! pixel is (0.5, 0.5).

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod canvas;
pub mod diagnosis;
mod error;
mod image;
mod paint;
mod path;
mod raster;
mod text;

pub use canvas::Canvas;
pub use error::{Error, Result};
pub use image::Image;
pub use paint::{Color, Paint};
pub use path::{Cap, Join, Path, Stroke};
pub use text::{Font, Text};
