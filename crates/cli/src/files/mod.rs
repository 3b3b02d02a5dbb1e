//! Reading and writing the contents of resources.

mod dds;
mod npy;
mod picture;
mod staging;

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

pub use picture::{as_saved, displayed};
pub use staging::{Staging, folder_of, write_file};

use crate::data::{Contents, Element, Extent, Target};
use crate::error::{Context, Result, fail};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Npy,
    Bin,
    Dds,
    Png,
    Exr,
    /// A picture that can be read but not written.
    OtherPicture,
}

impl FileKind {
    fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "npy" => Self::Npy,
            "bin" => Self::Bin,
            "dds" => Self::Dds,
            "png" => Self::Png,
            "exr" => Self::Exr,
            "jpg" | "jpeg" | "hdr" => Self::OtherPicture,
            _ => return None,
        })
    }

    pub fn for_reading(path: &Path) -> Result<Self> {
        match Self::of(path) {
            Some(kind) => Ok(kind),
            None => fail!(
                "cannot read {}: an input ends in .npy, .bin, .png, .jpg, .exr, .hdr or .dds",
                path.display()
            ),
        }
    }

    pub fn for_writing(path: &Path) -> Result<Self> {
        match Self::of(path) {
            None | Some(Self::OtherPicture) => fail!(
                "cannot write {}: an output ends in .npy, .bin, .png, .exr or .dds",
                path.display()
            ),
            Some(kind) => Ok(kind),
        }
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Png | Self::Exr | Self::OtherPicture)
    }

    /// Refuses a resource that this kind of file cannot hold.
    pub fn check_holds(self, element: &Element, extent: &Extent) -> Result<()> {
        if (self.is_picture() || self == Self::Dds) && extent.is_buffer() {
            fail!("a picture needs a texture; save a buffer as .npy or .bin");
        }
        if self.is_picture() && extent.size[2] > 1 {
            fail!("a picture has one slice; save a texture of {extent} as .dds or .npy");
        }
        if self.is_picture()
            && element.slots.iter().any(|slot| slot.kind.size() == 8 && slot.kind.is_integer())
        {
            fail!("a picture cannot hold 64-bit integers; save them as .npy");
        }
        Ok(())
    }
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A file's contents, converted by value for a resource.
pub fn read(path: &Path, target: &Target) -> Result<Contents> {
    let kind = FileKind::for_reading(path)?;
    let open = || match kind {
        FileKind::Npy => npy::read(File::open(path)?, target),
        FileKind::Bin => {
            let (file, element) = (File::open(path)?, target.element());
            let extent = target.extent_of_bytes(file.metadata()?.len() as usize, &element)?;
            Ok(stream(file, element, extent))
        }
        FileKind::Dds => picture::fit(dds::read(path)?, target, kind),
        _ => picture::fit(picture::read(path)?, target, kind),
    };
    let what = format!("cannot read {}", path.display());
    let mut contents = open().context(|| &what)?;
    contents.chunks = Box::new(contents.chunks.map(move |chunk| chunk.context(|| &what)));
    Ok(contents)
}

/// A picture in the format that its file has.
pub fn read_picture(path: &Path) -> Result<Contents> {
    picture::read(path).context(|| format!("cannot read {}", path.display()))
}

pub fn write(staging: &mut Staging, path: &Path, contents: Contents) -> Result<()> {
    let kind = FileKind::for_writing(path)?;
    staging.write(path, |out| {
        kind.check_holds(&contents.element, &contents.extent)?;
        match kind {
            FileKind::Bin => write_chunks(out, contents),
            FileKind::Npy => npy::write(out, contents.with_mips(1)),
            FileKind::Dds => dds::write(out, contents),
            _ => picture::write(out, contents, kind),
        }
    })
}

fn stream(mut from: impl Read + 'static, element: Element, extent: Extent) -> Contents {
    let size = element.size;
    Contents::from_ranges(element, extent, move |range| {
        let mut bytes = vec![0; range.len() * size];
        from.read_exact(&mut bytes)?;
        Ok(bytes)
    })
}

fn write_chunks(out: &mut BufWriter<File>, mut contents: Contents) -> Result<()> {
    contents.chunks.try_for_each(|chunk| Ok(out.write_all(&chunk?)?))
}
