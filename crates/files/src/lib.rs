//! Load and save the textures and buffers of [`groupshared`].
//!
//! ```
//! use groupshared::{Device, DeviceKind, Format};
//! use groupshared_files::{load_buffer, load_texture, save_buffer, save_texture};
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! let device = Device::new(DeviceKind::Check)?;
//!
//! save_texture(&device.texture_2d(1, 1, Format::R32Float, &[0.2f32])?, "grey.png")?;
//! let grey = load_texture(&device, "grey.png")?;
//! assert_eq!(grey.read::<[u8; 4]>()?, [[51, 51, 51, 255]]);
//!
//! save_buffer(&device.buffer(&[[1u32, 2], [3, 4]])?, "points.npy")?;
//! let points = load_buffer::<[f32; 2]>(&device, "points.npy")?;
//! assert_eq!(points.read()?, [[1.0, 2.0], [3.0, 4.0]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A file's extension decides its [`FileKind`]. Numbers convert by value, and one that does not fit
//! is an [`Error`]. A file is replaced whole or not at all.
//!
//! Under those four functions, [`read`] converts a file into [`data::Contents`] that suit a shader's
//! variable, structs included, and a [`Staging`] saves several files together.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod data;
mod error;
mod formats;
mod input;
mod paths;
mod resources;
mod staging;

pub use error::{ArrayError, Error, Result, TableError};
pub use formats::{
    FileKind, array_read, displayed, displayed_png, read, read_expected, read_texture,
};
pub use paths::{FileIdentity, extension, folder_of, is_same_file, is_stream};
pub use resources::{Numeric, load_buffer, load_texture, save, save_buffer, save_texture};
pub use staging::{Staging, abandon_staging, on_first_staging, write_file};
