//! What can go wrong.

// Each message shows what the fields of its variant mean.
#![allow(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use groupshared::Number;

use crate::FileKind;
use crate::data::{Dimension, Extent, Kind};

/// The result of a call to this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a file, or contents that do not suit where they are going.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `?` in `main` are readable.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: Box<Error> },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: Box<Error> },
    #[error("{0}")]
    Io(Arc<io::Error>),
    #[error(transparent)]
    Device(#[from] groupshared::Error),
    #[error("there is not enough memory for {bytes} bytes")]
    OutOfMemory { bytes: usize },

    // Paths.
    #[error("an input ends in {}", FileKind::list(|_| true))]
    UnknownInput,
    #[error("an output ends in {}", FileKind::list(FileKind::is_writable))]
    UnknownOutput,
    #[error("there is no folder {}", folder.display())]
    NoFolder { folder: PathBuf },
    #[error("it is a folder")]
    IsFolder,
    #[error("it is read-only")]
    ReadOnly,
    #[error("its contents pass the limit of {} GiB", limit >> 30)]
    TooManyBytes { limit: u64 },

    // What a file holds.
    /// The complaint of the format's own library.
    #[error("{0}")]
    Codec(Arc<dyn std::error::Error + Send + Sync>),
    #[error("the file is cut short: its header asks for {needed} bytes, and it has {present}")]
    CutShort { needed: u64, present: u64 },
    #[error("the data ends early")]
    EndsEarly,
    #[error("a picture has at most {limit} texels along a side")]
    PictureTooLarge { limit: u32 },
    #[error("it claims {} mips, and a texture of {extent} has {}", extent.mips, extent.most_mips())]
    TooManyMips { extent: Extent },
    #[error("it does not have the header of a .{} file", kind.extension())]
    BadHeader { kind: FileKind },
    #[error("it holds no data")]
    Empty,
    #[error("its format, {name}, is not supported")]
    UnsupportedFormat { name: String },
    #[error(
        "its format, {bits} bits with the flags {flags:#x} and the hexadecimal masks {masks:x?}, is not supported"
    )]
    UnsupportedMasks { bits: usize, flags: u32, masks: [u32; 4] },
    #[error("it is in Basis Universal, which is not supported; `ktx transcode` converts it")]
    Basis,
    #[error("its cube lacks some faces")]
    PartialCube,
    #[error("page {page} differs from the first in size or format, so the pages are not slices")]
    UnlikePage { page: u32 },
    #[error("it holds other {}s too, which would be lost", kind.layer_noun())]
    LayersLost { kind: FileKind },
    #[error("it has no {} `{name}`{}", kind.layer_noun(), listed("; it has", known))]
    NoSuchLayer { kind: FileKind, name: String, known: Vec<String> },
    #[error("it has several {}s{}", kind.layer_noun(), listed(":", known))]
    LayerNeeded { kind: FileKind, known: Vec<String> },
    #[error(transparent)]
    Array(#[from] ArrayError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("line {line}{}: {cause}", column.map(|n| format!(", column {n}")).unwrap_or_default())]
    InRow { line: usize, column: Option<usize>, cause: Box<Error> },

    // A kind of file and a kind of resource.
    #[error(
        "a picture needs a texture; a buffer goes with {}",
        FileKind::list(FileKind::holds_buffers)
    )]
    NeedsTexture,
    #[error("a picture has one slice; save a texture of {extent} as .dds, .ktx2, .tif or .npy")]
    NeedsOneSlice { extent: Extent },
    #[error("a table needs a buffer; a texture goes with a picture, .dds, .ktx2 or .npy")]
    NeedsBuffer,
    #[error("a .pfm has no alpha, and this texture's is not 1; save it as .exr or .tif")]
    AlphaLost,
    #[error("a picture cannot hold 64-bit integers; save them as .npy")]
    WideIntegers,
    #[error("it holds {found}, not {wanted}")]
    WrongDimension { found: Dimension, wanted: Dimension },
    #[error("`{variable}` is a {type_name}")]
    NotData { variable: String, type_name: String },

    // Sizes.
    #[error("a row of {width} samples is no whole number of texels of {samples}")]
    PartOfTexel { width: u32, samples: u32 },
    #[error("this does not say how large the texture is")]
    SizeUnknown,
    #[error("the size of {dimension} is {}, not {}", dimension.size_form(), joined(axes, "x"))]
    WrongAxes { dimension: Dimension, axes: Vec<u64> },
    #[error("the size is too large: no device has a resource of {elements} elements")]
    TooLarge { elements: u128 },
    #[error("a texture cannot have a size of zero")]
    EmptyTexture,
    #[error("{} cannot be split into elements of {size} bytes (`{element}`)", counted(*bytes, "byte"))]
    PartialElement { bytes: usize, element: String, size: usize },
    #[error("this holds {}, but a texture of {extent} has {}", counted(*given, "texel"), extent.count())]
    TexelCount { given: usize, extent: Extent },

    // Elements and numbers.
    #[error("{number} does not fit in {kind}")]
    DoesNotFit { number: Number, kind: Kind },
    #[error("{kind} takes no bit patterns")]
    BitPattern { kind: Kind },
    #[error("{cause} (element {label})")]
    InElement { label: String, cause: Box<Error> },
    #[error("`{name}` has {}, not {given}", counted(*wanted, "scalar"))]
    ScalarCount { name: String, wanted: usize, given: usize },
    #[error("`{name}` has {}, not {given}", counted(*wanted, "row"))]
    RowCount { name: String, wanted: usize, given: usize },
    #[error("`{name}` has {}, not {given}", counted(*wanted, "channel"))]
    ChannelCount { name: String, wanted: usize, given: usize },
    #[error("`{owner}` has no member `{name}`")]
    NoSuchMember { owner: String, name: String, known: Vec<String> },
    #[error("the field `{name}` is missing")]
    MissingMember { name: String },
}

/// A NumPy array that cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArrayError {
    #[error("not a valid NumPy array: {0}")]
    Header(Arc<io::Error>),
    #[error("its header nests more than {limit} brackets deep")]
    DeepHeader { limit: u32 },
    #[error("it holds Python objects, not numbers; save it with a numeric dtype")]
    Objects,
    #[error("its dtype has an unusable size")]
    ItemSize,
    #[error("its dtype `{dtype}` is not a bool, an integer or a float of up to 64 bits")]
    NotNumeric { dtype: String },
    #[error("its dtype has an empty field")]
    EmptyField,
    #[error("a texture takes no record array")]
    RecordsInTexture,
    #[error(
        "its shape is {}, but a buffer of `{element}` needs (N, {scalars}){}",
        tuple(shape),
        if *is_struct { " or a record array" } else { "" }
    )]
    BufferAxes { shape: Vec<u64>, element: String, scalars: u64, is_struct: bool },
    #[error(
        "its shape is {}, but {dimension} needs ({}) or ({}, C) with up to 4 channels",
        tuple(shape),
        array_axes(*dimension),
        array_axes(*dimension).trim_end_matches(',')
    )]
    TextureAxes { shape: Vec<u64>, dimension: Dimension },
}

/// A CSV or TSV table that cannot be read, or not without a guess.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    #[error("`{}` is not a number", shortened(text))]
    NotNumber { text: String },
    #[error("the cell is empty; give it a number")]
    EmptyCell,
    #[error("`{text}` may have a decimal mark or a mark between thousands; write `{text}0` or `{}`", text.replace(['.', ','], ""))]
    Ambiguous { text: String },
    #[error(
        "`{}` and `{}` above it have different decimal marks; use one throughout",
        shortened(text),
        shortened(other)
    )]
    MixedMarks { text: String, other: String },
    #[error(
        "`{}` may be one number or two; start the file with the line `value` for one, or `sep=,` for two",
        shortened(text)
    )]
    OneOrTwo { text: String },
    #[error("it has {given} cells, and the table has {}; a decimal comma needs quotes, or `;` between cells", counted(*wanted, "column"))]
    RowLength { given: usize, wanted: usize },
    #[error("a quote is never closed")]
    OpenQuote,
    #[error("the header has no column for `{name}`{}", listed("; it has", known))]
    MissingColumn { name: String, known: Vec<String> },
    #[error("the header has two columns for `{name}`")]
    RepeatedColumn { name: String },
}

impl Error {
    /// The fault itself, without the file, row or element in which it was met.
    pub fn cause(&self) -> &Self {
        match self {
            Self::Read { cause, .. }
            | Self::Write { cause, .. }
            | Self::InElement { cause, .. }
            | Self::InRow { cause, .. } => cause.cause(),
            other => other,
        }
    }

    pub(crate) fn reading(self, path: &Path) -> Self {
        Self::Read { path: path.into(), cause: Box::new(self) }
    }

    pub(crate) fn writing(self, path: &Path) -> Self {
        Self::Write { path: path.into(), cause: Box::new(self) }
    }

    // Not a `From`, which would make the libraries' types part of the public interface.
    pub(crate) fn codec(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Codec(Arc::new(error))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::EndsEarly,
            _ => Self::Io(Arc::new(error)),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// `1 value`, `2 values`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn joined(items: &[impl ToString], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

fn listed(start: &str, names: &[String]) -> String {
    const MOST: usize = 64;
    let shown: Vec<_> = names.iter().take(MOST).map(|name| shortened(name)).collect();
    match names.len() {
        0 => String::new(),
        1..=MOST => format!("{start} `{}`", shown.join("`, `")),
        count => format!("{start} `{}` and {} more", shown.join("`, `"), count - MOST),
    }
}

/// Text from a file, which may be of any length.
fn shortened(text: &str) -> String {
    text.char_indices().nth(80).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// As Python writes it.
fn tuple(lengths: &[u64]) -> String {
    format!("({}{})", joined(lengths, ", "), if lengths.len() == 1 { "," } else { "" })
}

fn array_axes(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D1 => "W,",
        Dimension::D1Array => "SLICES, W",
        Dimension::D2 => "H, W",
        Dimension::D3 => "D, H, W",
        _ => "SLICES, H, W",
    }
}
