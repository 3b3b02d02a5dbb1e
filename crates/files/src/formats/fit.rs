//! Converting between the texels of a file and those of a resource.

use groupshared::{Encoding, Format};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::FileKind;
use crate::data::{
    Contents, Conversion, Declared, Dimension, Element, Extent, Kind, Target, is_integer_format,
    without_srgb,
};
use crate::{Error, Result};

/// Makes a picture or the texture of a DDS or KTX2 file suit a shader's variable.
pub fn fit(mut contents: Contents, target: &Target, file: FileKind) -> Result<Contents> {
    let texels = match target.declared {
        Declared::Texels(texels) if texels.dimension != Dimension::Buffer => texels,
        _ => return Err(Error::NeedsTexture),
    };
    let Extent { dimension, size: [width, height, depth], mips } = contents.extent;
    let axes = match texels.dimension {
        _ if depth > 1 && (dimension == Dimension::D3) != (texels.dimension == Dimension::D3) => {
            return Err(Error::WrongDimension { found: dimension, wanted: texels.dimension });
        }
        Dimension::D1 | Dimension::D1Array | Dimension::D2 if depth == 1 => vec![width, height],
        _ => vec![width, height, depth],
    };
    let axes: Vec<u64> = axes.into_iter().map(u64::from).collect();
    contents.extent = Extent { mips, ..Extent::new(texels.dimension, &axes)? };

    let own = contents.element.format.expect("a picture has a format");
    let is_usable = is_integer_format(own) == texels.kind.is_integer()
        && (!file.is_picture()
            || !texels.kind.is_integer() && (!texels.writable || texels.components > 2));
    let element = match target.format {
        None if is_usable && texels.writable => Element::texel(without_srgb(own)),
        None if is_usable => Element::texel(own),
        _ => target.texel_for(&texels, contents.element.components[0].kind, texels.components),
    };
    // An integer texture gets the codes that the file stores.
    if element.format.is_some_and(is_integer_format) {
        contents = as_codes(contents);
    }
    let conversion = Conversion::between_texels(&contents.element, element);
    Ok(contents.convert(conversion))
}

fn as_codes(texels: Contents) -> Contents {
    let own = without_srgb(texels.element.format.expect("a texture has a format"));
    if own.encoding() != Encoding::Unorm {
        return texels;
    }
    let mut element = texels.element.clone();
    for component in &mut element.components {
        component.kind = match component.kind {
            Kind::Unorm8 => Kind::Uint(1),
            Kind::Channel(_, channel) => {
                match Format::from_name(&own.name().replace("UNORM", "UINT")) {
                    Some(codes) => Kind::Channel(codes, channel),
                    None => component.kind,
                }
            }
            other => other,
        };
    }
    Contents { element, ..texels }
}

/// A result and a picture, with elements of one kind.
pub fn comparable(actual: Contents, picture: Contents) -> (Contents, Contents) {
    if !has_integers(&actual) {
        let format = picture.element.format.filter(|&format| !is_integer_format(format));
        let format = format.unwrap_or(Format::Rgba32Float);
        let conversion = Conversion::between_texels(&picture.element, Element::texel(format));
        return (as_saved(actual, format), picture.convert(conversion));
    }
    // Either side may have values that the other's format cannot hold.
    let own = actual.element.clone();
    let wide =
        Element::packed(own.name, own.structure, own.components.iter().map(|_| Kind::Int(8)));
    let widen = |contents: Contents| {
        let conversion = Conversion::between_texels(&contents.element, wide.clone());
        contents.convert(conversion)
    };
    (widen(actual.with_mips(1)), widen(as_codes(picture)))
}

/// The first mip as four channels of `format`, as reading it back from a picture would give it.
pub fn as_saved(contents: Contents, format: Format) -> Contents {
    let to = match format {
        Format::Rgba8Unorm if has_integers(&contents) => Format::Rgba8Uint,
        Format::Rgba16Unorm if has_integers(&contents) => Format::Rgba16Uint,
        _ => format,
    };
    let (from, to) = (&contents.element, Element::texel(to));
    let conversion = match from.components.len() {
        1 => Conversion::from_indices(from, to, [Some(0), Some(0), Some(0), None]),
        _ => Conversion::between_texels(from, to),
    };
    let conversion = if format == Format::Rgba32Float { conversion } else { conversion.clamping() };
    Contents { element: Element::texel(format), ..contents.with_mips(1).convert(conversion) }
}

/// Four bytes a texel for the eye alone: everything is clamped, and integers count to 255.
pub fn displayed(contents: Contents) -> Result<Vec<u8>> {
    if !has_integers(&contents) {
        return as_saved(contents, Format::Rgba8Unorm).into_bytes();
    }
    let element = contents.element.clone();
    let bytes = contents.with_mips(1).into_bytes()?;
    let texels = bytes.chunks_exact(element.size).flat_map(|texel| {
        let channel = |i| element.components.get(if element.components.len() == 1 { 0 } else { i });
        let [r, g, b] = [0, 1, 2].map(|i| channel(i).map_or(0, |s| s.read(texel).to_f64() as u8));
        [r, g, b, 255]
    });
    Ok(texels.collect())
}

/// The first slice, [as displayed](displayed), as the bytes of a PNG file.
pub fn displayed_png(contents: Contents) -> Result<Vec<u8>> {
    let [width, height, _] = contents.extent.size;
    let (element, extent) = (contents.element.clone(), contents.extent);
    let first =
        contents.reinterpret(element, Extent { size: [width, height, 1], mips: 1, ..extent });
    let mut file = Vec::new();
    PngEncoder::new(&mut file)
        .write_image(&displayed(first)?, width, height, ExtendedColorType::Rgba8)
        .map_err(Error::codec)?;
    Ok(file)
}

fn has_integers(contents: &Contents) -> bool {
    contents.element.components[0].kind.is_integer()
}
