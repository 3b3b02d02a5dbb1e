//! Quick ways to do what [`TexelLayout`] does plainly.

use std::sync::OnceLock;

use groupshared_ir::{Channel, Encoding, Format, TexelLayout};

/// A texel's bytes as words, padded with zeros.
pub type Texel = [u32; 4];

#[derive(Clone, Copy)]
pub struct Codec {
    layout: TexelLayout,
    way: Way,
    /// The bits of one if the format has no alpha, or else zero.
    absent_alpha: u32,
}

#[derive(Clone, Copy)]
enum Way {
    /// Each channel is a word.
    Words,
    /// Each channel is a 16-bit float.
    Halves,
    /// Each channel has few enough bits for its values to be listed.
    Tables(&'static [Table; 4]),
    Plain,
}

/// For each code of a channel, its value and the bits that a shader sees.
struct Table {
    first_bit: u8,
    entries: Vec<(f64, u32)>,
}

static TABLES: [OnceLock<[Table; 4]>; Format::ALL.len()] =
    [const { OnceLock::new() }; Format::ALL.len()];

impl Codec {
    pub fn of(format: Format) -> Self {
        let layout = TexelLayout::of(format);
        let widest = layout.channels.iter().map(|channel| channel.bits).max();
        let way = match (layout.encoding, widest) {
            (_, Some(32)) => Way::Words,
            (Encoding::Float, Some(16)) => Way::Halves,
            (Encoding::SharedExponent, _) | (_, Some(12..)) => Way::Plain,
            _ => Way::Tables(TABLES[format as usize].get_or_init(|| tables(layout))),
        };
        Self { layout, way, absent_alpha: layout.load(&[0; 16])[3] }
    }

    #[inline(always)]
    pub fn decode(&self, texel: Texel) -> [f64; 4] {
        match self.way {
            Way::Tables(tables) => tables.each_ref().map(|table| table.entry(texel).0),
            Way::Words | Way::Halves if self.layout.encoding == Encoding::Float => {
                self.words(texel).map(|word| f32::from_bits(word).into())
            }
            _ => self.layout.decode(&bytes(texel)),
        }
    }

    #[inline(always)]
    pub fn load(&self, texel: Texel) -> [u32; 4] {
        match self.way {
            Way::Tables(tables) => tables.each_ref().map(|table| table.entry(texel).1),
            Way::Plain => self.layout.load(&bytes(texel)),
            Way::Words | Way::Halves => self.words(texel),
        }
    }

    #[inline(always)]
    fn words(&self, [a, b, c, d]: Texel) -> [u32; 4] {
        let [red, green, blue, alpha] = match self.way {
            Way::Halves => [widen(a), widen(a >> 16), widen(b), widen(b >> 16)],
            _ => [a, b, c, d],
        };
        [red, green, blue, alpha | self.absent_alpha]
    }

    /// The bytes past the texel's are zero.
    #[inline]
    pub fn encode(&self, words: [u32; 4]) -> [u8; 16] {
        if let Way::Words = self.way {
            let kept = self.layout.bytes as usize / 4;
            return bytes(std::array::from_fn(|index| if index < kept { words[index] } else { 0 }));
        }
        let mut bytes = [0; 16];
        self.layout.store(words, &mut bytes);
        bytes
    }
}

impl Table {
    #[inline]
    fn entry(&self, texel: Texel) -> (f64, u32) {
        self.entries[(texel[0] >> self.first_bit) as usize & (self.entries.len() - 1)]
    }
}

fn tables(layout: TexelLayout) -> [Table; 4] {
    std::array::from_fn(|index| {
        let Channel { first_bit, bits } = layout.channels[index];
        let texels = (0..1 << bits).map(|code| bytes([code << first_bit, 0, 0, 0]));
        let entries =
            texels.map(|texel| (layout.decode(&texel)[index], layout.load(&texel)[index]));
        Table { first_bit, entries: entries.collect() }
    })
}

fn bytes(texel: Texel) -> [u8; 16] {
    bytemuck::cast(texel.map(u32::to_le))
}

/// The `float` that the low 16 bits stand for.
#[inline]
fn widen(half: u32) -> u32 {
    const LEAST_NORMAL: u32 = (127 - 14) << 23;
    let (sign, rest) = ((half & 0x8000) << 16, (half & 0x7fff) << 13);
    sign | match half & 0x7fff {
        ..0x400 => (f32::from_bits(rest | LEAST_NORMAL) - f32::from_bits(LEAST_NORMAL)).to_bits(),
        0x7c00 => 0x7f80_0000,
        0x7c01.. => rest | 0x7fc0_0000,
        _ => rest + ((127 - 15) << 23),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_converts_as_its_layout_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for &format in Format::ALL {
            let (codec, layout) = (Codec::of(format), TexelLayout::of(format));
            let halves = if format == Format::R16Float { 0..1 << 16 } else { 0..0 };
            for whole in halves.chain((0..500).map(|_| random.u128(..))) {
                let kept = whole & u128::MAX >> (128 - 8 * layout.bytes);
                let (texel, plain) =
                    ([0, 32, 64, 96].map(|at| (kept >> at) as u32), kept.to_le_bytes());
                assert_eq!(codec.load(texel), layout.load(&plain), "{format} {kept:x}");
                let [quick, slow] = [codec.decode(texel), layout.decode(&plain)];
                assert_eq!(quick.map(f64::to_bits), slow.map(f64::to_bits), "{format} {kept:x}");
                let (words, mut stored) = ([0, 32, 64, 96].map(|at| (whole >> at) as u32), [0; 16]);
                layout.store(words, &mut stored);
                assert_eq!(codec.encode(words), stored, "{format} {whole:x}");
            }
        }
    }
}
