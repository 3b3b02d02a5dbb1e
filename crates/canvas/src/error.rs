//! What can go wrong.

use std::path::PathBuf;
use std::{fmt, io};

/// The result of a call to this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a drawing, a font, a file or a device. `Debug` prints the same text as `Display`.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device or the shared texture failed.
    #[error(transparent)]
    Device(#[from] groupshared::Error),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The operating system's reason.
        cause: io::Error,
    },
    /// A font is missing or is no font.
    #[error("{0}")]
    Font(String),
    /// A size, a coordinate or a sequence of calls makes no sense.
    #[error("{0}")]
    Invalid(String),
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
