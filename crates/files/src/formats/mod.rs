//! Reading and writing each kind of file.

mod container;
mod fit;
mod kind;
mod npy;
mod npz;
mod picture;
mod table;

use std::io::{Read, Write};
use std::path::Path;

use groupshared::Format;

pub use fit::{displayed, displayed_png};
pub use kind::FileKind;

use crate::data::{Contents, Declared, Dimension, Element, Extent, Target};
use crate::input::Input;
use crate::{Error, Result, Staging, is_stream};
use container::{dds, ktx2};
use npz::Archive;

/// What NumPy calls the first array that was given no name.
const UNNAMED: &str = "arr_0";

/// A file's contents, converted by value for a resource.
///
/// ```no_run
/// # use groupshared_files::{data::{Declared, Target}, read};
/// # fn load(device: &groupshared::Device, particles: &groupshared::reflect::Resource)
/// #     -> groupshared_files::Result<()> {
/// let contents = read("particles.npy".as_ref(), &Target::new(Declared::of(particles)?))?;
/// let buffer = device.buffer(&contents.into_bytes()?)?;
/// # Ok(()) }
/// ```
pub fn read(path: &Path, target: &Target) -> Result<Contents> {
    open(path, target.layer.as_deref(), |input, kind| match kind {
        FileKind::Npy => npy::read(input, target),
        FileKind::Npz => npy::read(Archive::open(input)?.array(Some(target))?, target),
        FileKind::Csv | FileKind::Tsv => table::read(input, kind, target),
        FileKind::Bin => {
            let element = target.element();
            let extent = target.extent_of_bytes(input.length as usize, &element)?;
            Ok(stream(input.reader, element, extent))
        }
        _ => fit::fit(decode(input, kind, Some(target))?, target, kind),
    })
}

/// A result and what a file expects of it, in that order, with elements of one kind.
///
/// Against a picture, floats are rounded and clamped as saving them would, and integers are compared
/// with the stored codes.
pub fn read_expected(
    path: &Path,
    target: &Target,
    actual: Contents,
) -> Result<(Contents, Contents)> {
    let kind = FileKind::for_reading(path)?;
    if !kind.is_picture() {
        return Ok((actual, read(path, target)?));
    }
    let picture = open(path, target.layer.as_deref(), |input, kind| {
        kind.check_holds(&actual.element, &actual.extent)?;
        decode(input, kind, Some(target))
    })?;
    Ok(fit::comparable(actual, picture))
}

/// A texture in the format that its file has, perhaps from one layer of it. `axes` says what those
/// of a NumPy array are, which other files know themselves.
pub fn read_texture(path: &Path, axes: Dimension, layer: Option<&str>) -> Result<Contents> {
    let any = Target::new(Declared::of_format(Format::Rgba32Float, axes));
    let target = layer.map(|layer| Target { layer: Some(layer.into()), ..any });
    open(path, layer, |input, kind| match kind {
        FileKind::Npy => npy::read_texture(input, axes),
        FileKind::Npz => npy::read_texture(Archive::open(input)?.array(target.as_ref())?, axes),
        FileKind::Csv | FileKind::Tsv => Err(Error::NeedsBuffer),
        FileKind::Bin => Err(Error::SizeUnknown),
        _ => decode(input, kind, target.as_ref()),
    })
}

/// Names the file in every error, those that come with later chunks too.
fn open(
    path: &Path,
    layer: Option<&str>,
    read: impl FnOnce(Input, FileKind) -> Result<Contents>,
) -> Result<Contents> {
    let (kind, path) = (FileKind::for_reading(path)?, path.to_owned());
    let input = match layer.filter(|_| !kind.has_layers()) {
        Some(name) => Err(Error::NoSuchLayer { kind, name: name.into(), known: Vec::new() }),
        None => Input::open(&path),
    };
    let contents = input.and_then(|input| read(input, kind));
    let contents = contents.map_err(|error| error.reading(&path))?;
    let chunks = contents.chunks.map(move |chunk| chunk.map_err(|error| error.reading(&path)));
    Ok(Contents { chunks: Box::new(chunks), ..contents })
}

/// The target only settles what the file leaves open, such as its layer.
fn decode(input: Input, kind: FileKind, target: Option<&Target>) -> Result<Contents> {
    match kind {
        FileKind::Dds => dds::read(input, target),
        FileKind::Ktx2 => ktx2::read(input, target),
        _ => picture::read(input, kind, target),
    }
}

/// What has exactly this name, or else the only one that has it in another letter case.
fn find_named<T>(items: impl IntoIterator<Item = (String, T)>, name: &str) -> Option<T> {
    let alike = items.into_iter().filter(|(other, _)| other.eq_ignore_ascii_case(name));
    let mut alike: Vec<_> = alike.collect();
    let index =
        alike.iter().position(|(other, _)| other == name).or((alike.len() == 1).then_some(0));
    Some(alike.swap_remove(index?).1)
}

/// The entry of an `.npz` archive that [`read`] takes for a resource and a layer, if there is one.
pub fn array_read(path: &Path, name: &str, layer: Option<&str>) -> Option<String> {
    Archive::open(Input::open(path).ok()?).ok()?.entry_for(name, layer)
}

impl Staging {
    /// Stages contents as the kind of file that `path` names.
    pub fn save(&mut self, path: &Path, contents: Contents) -> Result<()> {
        self.save_named(path, UNNAMED, contents)
    }

    /// As [`save`](Self::save), with the name that the contents get in an archive.
    pub fn save_named(&mut self, path: &Path, name: &str, contents: Contents) -> Result<()> {
        let kind = FileKind::for_writing(path)?;
        self.stage(path, |out| {
            kind.check_holds(&contents.element, &contents.extent)?;
            match kind {
                FileKind::Bin => write_chunks(out, contents),
                FileKind::Npy => npy::write(out, contents),
                FileKind::Npz => npz::write(out, contents, (name, None), None),
                FileKind::Csv | FileKind::Tsv => table::write(out, contents, kind),
                FileKind::Dds => dds::write(out, contents),
                FileKind::Ktx2 => ktx2::write(out, contents),
                _ => picture::write(out, contents, kind),
            }
        })
    }

    /// Stages contents in place of what [`read`] takes from `path` for `target`, and loses nothing
    /// else. An archive keeps its other arrays; a file with other layers or columns is refused.
    pub fn update(&mut self, path: &Path, target: &Target, contents: Contents) -> Result<()> {
        let (kind, layer) = (FileKind::for_writing(path)?, target.layer.as_deref());
        let name = target.name.as_deref().unwrap_or(UNNAMED);
        let exists = kind.has_layers() && path.is_file() && !is_stream(path);
        let old = exists.then(|| Input::open(path)).transpose().map_err(|e| e.reading(path))?;
        let is_whole = match (kind, old) {
            (FileKind::Npz, old) => {
                let old = old
                    .filter(|old| old.length > 0)
                    .map(Archive::open)
                    .transpose()
                    .map_err(|e| e.reading(path))?;
                return self.stage(path, |out| npz::write(out, contents, (name, layer), old));
            }
            _ if layer.is_some() => false,
            (FileKind::Exr, Some(old)) => picture::is_one_exr_layer(old),
            (_, Some(old)) => table::has_no_spare_columns(old, kind, &contents.element, target)?,
            (_, None) => true,
        };
        if !is_whole {
            return Err(Error::LayersLost { kind }.writing(path));
        }
        self.save_named(path, name, contents)
    }
}

fn stream(mut from: impl Read + 'static, element: Element, extent: Extent) -> Contents {
    let size = element.size;
    Contents::from_ranges(element, extent, move |range| {
        let mut bytes = vec![0; range.len() * size];
        from.read_exact(&mut bytes)?;
        Ok(bytes)
    })
}

fn write_chunks(out: &mut dyn Write, mut contents: Contents) -> Result<()> {
    contents.chunks.try_for_each(|chunk| Ok(out.write_all(&chunk?)?))
}
