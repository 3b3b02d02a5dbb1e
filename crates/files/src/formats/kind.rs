//! The kinds of file, and what each can hold.

use std::path::Path;

use crate::data::{Element, Extent};
use crate::{Error, Result, extension, is_stream};

/// A file format, as a path's extension names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileKind {
    /// A NumPy array.
    Npy,
    /// Raw bytes.
    Bin,
    /// A PNG picture.
    Png,
    /// A JPEG picture, which is only read.
    Jpeg,
    /// An OpenEXR picture.
    Exr,
    /// A Radiance picture, which is only read.
    Hdr,
    /// A DirectDraw surface.
    Dds,
    /// A Khronos texture.
    Ktx2,
    /// An archive of NumPy arrays.
    Npz,
    /// A table with commas or semicolons.
    Csv,
    /// A table with tabs.
    Tsv,
    /// A Truevision picture.
    Tga,
    /// A Windows bitmap.
    Bmp,
    /// A TIFF picture, or a stack of them.
    Tiff,
    /// A portable float map.
    Pfm,
}

/// The usual extension of each kind comes first.
const EXTENSIONS: &[(FileKind, &[&str])] = &[
    (FileKind::Npy, &["npy"]),
    (FileKind::Npz, &["npz"]),
    (FileKind::Csv, &["csv"]),
    (FileKind::Tsv, &["tsv"]),
    (FileKind::Bin, &["bin"]),
    (FileKind::Png, &["png"]),
    (FileKind::Jpeg, &["jpg", "jpeg"]),
    (FileKind::Tga, &["tga"]),
    (FileKind::Bmp, &["bmp"]),
    (FileKind::Tiff, &["tif", "tiff"]),
    (FileKind::Pfm, &["pfm"]),
    (FileKind::Exr, &["exr"]),
    (FileKind::Hdr, &["hdr"]),
    (FileKind::Dds, &["dds"]),
    (FileKind::Ktx2, &["ktx2"]),
];

impl FileKind {
    fn of(path: &Path) -> Option<Self> {
        let extension = extension(path);
        EXTENSIONS.iter().find(|(_, names)| names.contains(&&*extension)).map(|(kind, _)| *kind)
    }

    /// The kind of an input.
    pub fn for_reading(path: &Path) -> Result<Self> {
        Self::of(path).ok_or_else(|| Error::UnknownInput.reading(path))
    }

    /// The kind of an output. A [stream](is_stream) with no extension gets raw bytes.
    pub fn for_writing(path: &Path) -> Result<Self> {
        match Self::of(path) {
            Some(kind) if kind.is_writable() => Ok(kind),
            None if path.extension().is_none() && is_stream(path) => Ok(Self::Bin),
            _ => Err(Error::UnknownOutput.writing(path)),
        }
    }

    /// Refuses a resource that this kind of file cannot hold.
    pub fn check_holds(self, element: &Element, extent: &Extent) -> Result<()> {
        let is_wide = element.components.iter().any(|c| c.kind.size() == 8 && c.kind.is_integer());
        match self {
            _ if extent.is_buffer() && !self.holds_buffers() => Err(Error::NeedsTexture),
            Self::Csv | Self::Tsv if !extent.is_buffer() => Err(Error::NeedsBuffer),
            _ if !self.is_picture() => Ok(()),
            _ if extent.size[2] > 1 && self != Self::Tiff => {
                Err(Error::NeedsOneSlice { extent: *extent })
            }
            _ if is_wide => Err(Error::WideIntegers),
            _ => Ok(()),
        }
    }

    pub(crate) fn is_writable(self) -> bool {
        !matches!(self, Self::Jpeg | Self::Hdr)
    }

    /// Whether it can hold anything but a texture.
    pub fn holds_buffers(self) -> bool {
        matches!(self, Self::Npy | Self::Npz | Self::Csv | Self::Tsv | Self::Bin)
    }

    /// Whether it holds one mip, in a format of its own.
    pub(crate) fn is_picture(self) -> bool {
        !self.holds_buffers() && !matches!(self, Self::Dds | Self::Ktx2)
    }

    pub(crate) fn layer_noun(self) -> &'static str {
        match self {
            Self::Npz => "array",
            Self::Csv | Self::Tsv => "column",
            _ => "layer",
        }
    }

    pub(crate) fn has_layers(self) -> bool {
        matches!(self, Self::Exr | Self::Npz | Self::Csv | Self::Tsv)
    }

    pub(crate) fn extension(self) -> &'static str {
        EXTENSIONS.iter().find(|(kind, _)| *kind == self).map_or("", |(_, names)| names[0])
    }

    /// Such as `.npy, .bin or .png`.
    pub(crate) fn list(is_listed: fn(Self) -> bool) -> String {
        let kinds = EXTENSIONS.iter().filter(|(kind, _)| is_listed(*kind));
        let names: Vec<_> = kinds.map(|(_, names)| names[0]).collect();
        let (last, others) = names.split_last().expect("some kind is listed");
        format!(".{} or .{last}", others.join(", ."))
    }
}
