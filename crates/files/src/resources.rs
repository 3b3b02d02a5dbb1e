//! Loading and saving one resource in one call.

use std::path::Path;

use groupshared::{Buffer, Data, Device, Texture};
use half::f16;

use crate::data::{Contents, Declared, Dimension, Element, Extent, Kind, Target};
use crate::{Result, Staging, formats};

/// A texture with the format, mips and slices that its file has.
///
/// A picture has four channels, and a NumPy array is `(H, W)` or `(H, W, C)`.
pub fn load_texture(device: &Device, path: impl AsRef<Path>) -> Result<Texture> {
    let contents = formats::read_texture(path.as_ref(), Dimension::D2, None)?;
    let format = contents.element.format.expect("a texture has a format");
    let texture = device.texture(&contents.extent.texture_desc(format))?;
    contents.write_to_texture(&texture)?;
    Ok(texture)
}

/// A buffer of a file's numbers, converted by value. For structs, see [`read`](crate::read).
pub fn load_buffer<T: Numeric>(device: &Device, path: impl AsRef<Path>) -> Result<Buffer<T>> {
    let target = Target::new(Declared::Elements(Element::vector(T::KIND, T::COUNT)));
    let contents = formats::read(path.as_ref(), &target)?;
    let buffer = device.zeroed_buffer(contents.extent.count())?;
    contents.write_to_buffer(&buffer.cast()?)?;
    Ok(buffer)
}

/// Saves a texture, or as many of its mips as the kind of file holds.
pub fn save_texture(texture: &Texture, path: impl AsRef<Path>) -> Result<()> {
    let (element, extent) = (Element::texel(texture.format()), Extent::of(&texture.desc()));
    save(Contents::of_texture(texture.clone(), element, extent), path.as_ref())
}

/// Saves a buffer. For structs, see [`Contents::of_buffer`].
pub fn save_buffer<T: Numeric>(buffer: &Buffer<T>, path: impl AsRef<Path>) -> Result<()> {
    save(Contents::of_buffer(buffer.cast()?, Element::vector(T::KIND, T::COUNT))?, path.as_ref())
}

/// Saves any contents, as the kind of file that `path` names.
pub fn save(contents: Contents, path: &Path) -> Result<()> {
    let mut staging = Staging::default();
    staging.save(path, contents)?;
    staging.commit()
}

/// An integer, a float, or an array of those.
pub trait Numeric: Data {
    /// The type of each number.
    const KIND: Kind;
    /// How many numbers there are.
    const COUNT: usize = 1;
}

impl<T: Numeric, const N: usize> Numeric for [T; N] {
    const KIND: Kind = T::KIND;
    const COUNT: usize = T::COUNT * N;
}

macro_rules! numbers {
    ($($kind:ident: $($ty:ty)*;)*) => {$($(
        impl Numeric for $ty {
            const KIND: Kind = Kind::$kind(size_of::<$ty>() as u8);
        }
    )*)*};
}

numbers! {
    Uint: u8 u16 u32 u64;
    Int: i8 i16 i32 i64;
    Float: f16 f32 f64;
}
