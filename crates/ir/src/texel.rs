//! Plain conversion between the bytes of one texel and its four channels, by Direct3D's rules.

use crate::{Channel, Encoding, Scalar, TexelLayout};

/// What a channel that the format lacks reads as.
const ABSENT: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

impl TexelLayout {
    /// Red, green, blue and alpha of the texel that `bytes` starts with. Integers are exact.
    pub fn decode(&self, bytes: &[u8]) -> [f64; 4] {
        let texel = self.read(bytes);
        std::array::from_fn(|index| {
            let channel = self.channels[index];
            if channel.bits == 0 {
                return ABSENT[index];
            }
            let code = channel.extract(texel);
            let greatest = f64::from(channel.mask());
            let signed = f64::from((code << (32 - channel.bits)) as i32 >> (32 - channel.bits));
            match self.encoding {
                Encoding::Srgb if index < 3 => srgb_to_linear(f64::from(code) / greatest),
                Encoding::Unorm | Encoding::Srgb => f64::from(code) / greatest,
                Encoding::Snorm => (signed / f64::from(channel.mask() >> 1)).max(-1.0),
                Encoding::Uint => code.into(),
                Encoding::Sint => signed,
                Encoding::Float if channel.bits == 32 => f32::from_bits(code).into(),
                Encoding::Float => decode_small_float(code, channel.bits),
                Encoding::SharedExponent => f64::from(code) * 2f64.powi((texel >> 27) as i32 - 24),
            }
        })
    }

    /// Writes a texel to the start of `bytes`. What the format cannot hold is clamped.
    pub fn encode(&self, channels: [f64; 4], bytes: &mut [u8]) {
        let shared_exponent = match self.encoding {
            Encoding::SharedExponent => shared_exponent(channels),
            _ => 0,
        };
        let mut texel = (shared_exponent as u128) << 27;
        for (index, (channel, value)) in self.channels.into_iter().zip(channels).enumerate() {
            if channel.bits == 0 {
                continue;
            }
            let greatest = f64::from(channel.mask());
            let greatest_signed = f64::from(channel.mask() >> 1);
            // Each cast to an integer turns NaN into zero.
            let unorm = |value: f64| (value.clamp(0.0, 1.0) * greatest + 0.5) as u32;
            let code = match self.encoding {
                Encoding::Srgb if index < 3 => unorm(linear_to_srgb(value)),
                Encoding::Unorm | Encoding::Srgb => unorm(value),
                Encoding::Snorm => (value.clamp(-1.0, 1.0) * greatest_signed).round() as i32 as u32,
                Encoding::Uint => value.clamp(0.0, greatest) as u32,
                Encoding::Sint => {
                    value.clamp(-greatest_signed - 1.0, greatest_signed) as i32 as u32
                }
                Encoding::Float if channel.bits == 32 => (value as f32).to_bits(),
                Encoding::Float => encode_small_float(value, channel.bits),
                Encoding::SharedExponent => shared_mantissa(value, shared_exponent),
            };
            texel |= u128::from(code & channel.mask()) << channel.first_bit;
        }
        self.write(texel, bytes);
    }

    /// The texel as a shader sees it: the bits of four values of type [`Self::scalar`].
    pub fn load(&self, bytes: &[u8]) -> [u32; 4] {
        let mut words = self.decode(bytes).map(|value| match self.scalar() {
            Scalar::F32 => (value as f32).to_bits(),
            _ => value as i64 as u32,
        });
        // Whole words are moved rather than converted, which keeps the payload of a NaN.
        for (word, channel) in words.iter_mut().zip(self.channels) {
            if channel.bits == 32 {
                *word = channel.extract(self.read(bytes));
            }
        }
        words
    }

    /// Writes the bits of four values of type [`Self::scalar`] to the start of `bytes`.
    pub fn store(&self, words: [u32; 4], bytes: &mut [u8]) {
        if self.channels[0].bits == 32 {
            let texel = words.iter().rfold(0, |texel, &word| texel << 32 | u128::from(word));
            return self.write(texel, bytes);
        }
        let channels = words.map(|word| match self.scalar() {
            Scalar::F32 => f32::from_bits(word).into(),
            Scalar::I32 => (word as i32).into(),
            _ => word.into(),
        });
        self.encode(channels, bytes);
    }

    fn read(&self, bytes: &[u8]) -> u128 {
        bytes[..self.bytes as usize].iter().rfold(0, |texel, &byte| texel << 8 | u128::from(byte))
    }

    fn write(&self, texel: u128, bytes: &mut [u8]) {
        let size = self.bytes as usize;
        bytes[..size].copy_from_slice(&texel.to_le_bytes()[..size]);
    }
}

impl Channel {
    fn mask(self) -> u32 {
        ((1u64 << self.bits) - 1) as u32
    }

    fn extract(self, texel: u128) -> u32 {
        (texel >> self.first_bit) as u32 & self.mask()
    }
}

/// The 16-bit float nearest to `value` on the side of zero, so that finite values stay finite.
pub fn f16_toward_zero(value: f64) -> u16 {
    encode_small_float(value, 16) as u16
}

fn srgb_to_linear(c: f64) -> f64 {
    if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

fn linear_to_srgb(c: f64) -> f64 {
    if c <= 0.0031308 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}

/// Floats of 16, 11 and 10 bits all have five bits of exponent. Only the first has a sign.
fn mantissa_bits(bits: u8) -> i32 {
    i32::from(bits.min(15)) - 5
}

fn decode_small_float(code: u32, bits: u8) -> f64 {
    half::f16::from_bits((code << (10 - mantissa_bits(bits))) as u16).to_f64()
}

fn encode_small_float(value: f64, bits: u8) -> u32 {
    let mantissa_bits = mantissa_bits(bits);
    let infinity = 31 << mantissa_bits;
    let sign = u32::from(bits == 16 && value.is_sign_negative()) << 15;
    if value.is_nan() {
        return sign | infinity | 1 << (mantissa_bits - 1);
    }
    let magnitude = if bits == 16 { value.abs() } else { value.max(0.0) };
    if magnitude >= 65536.0 {
        return sign | (infinity - u32::from(magnitude.is_finite()));
    }
    // The leading one of a normal number carries into the exponent field.
    let exponent = binary_exponent(magnitude).max(-14);
    let mantissa = (magnitude * 2f64.powi(mantissa_bits - exponent)) as u32;
    sign | ((((exponent + 14) as u32) << mantissa_bits) + mantissa)
}

/// `floor(log2(|value|))`, exactly, for normal numbers.
fn binary_exponent(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

const GREATEST_SHARED: f64 = 511.0 * 128.0;

fn shared_exponent(channels: [f64; 4]) -> i32 {
    let greatest = channels[..3].iter().fold(0.0, |a: f64, &b| a.max(b)).min(GREATEST_SHARED);
    let exponent = binary_exponent(greatest).max(-16) + 16;
    exponent + i32::from(shared_mantissa(greatest, exponent) == 512)
}

fn shared_mantissa(value: f64, exponent: i32) -> u32 {
    (value.clamp(0.0, GREATEST_SHARED) * 2f64.powi(24 - exponent) + 0.5) as u32
}

#[cfg(test)]
mod tests {
    use crate::{Encoding, Format, TexelLayout, f16_toward_zero};

    fn encode(format: Format, channels: [f64; 4]) -> u128 {
        let mut bytes = [0; 16];
        TexelLayout::of(format).encode(channels, &mut bytes);
        u128::from_le_bytes(bytes)
    }

    fn decode(format: Format, texel: u128) -> [f64; 4] {
        TexelLayout::of(format).decode(&texel.to_le_bytes())
    }

    #[test]
    fn stores_clamp_and_round() {
        assert_eq!(encode(Format::Rgba8Unorm, [0.5, f64::NAN, 2.0, -1.0]), 0x00ff_0080);
        assert_eq!(encode(Format::Bgra8Unorm, [1.0, 0.0, 0.0, 0.2]), 0x33ff_0000);
        assert_eq!(encode(Format::Rgba8Snorm, [-0.5, f64::NAN, 2.0, -2.0]), 0x817f_00c0);
        assert_eq!(encode(Format::Rg8Sint, [-200.0, 200.0, 0.0, 0.0]), 0x7f80);
        assert_eq!(encode(Format::Rgb10a2Uint, [5000.0, 1.0, 0.0, 7.0]), 0xc000_07ff);
        assert_eq!(encode(Format::Rgba8UnormSrgb, [0.5, 0.002, -1.0, 0.5]), 0x8000_07bc);
        assert_eq!(encode(Format::Rg11b10Float, [1.0, -1.0, 1e9, 0.0]), 0x3df << 22 | 0x3c0);
        assert_eq!(encode(Format::Rgb9e5SharedExp, [1.0, 0.5, 0.0, 0.0]), 0x8001_0100);
        assert_eq!(encode(Format::Rgb9e5SharedExp, [1.999, 0.0, 0.0, 0.0]), 0x8800_0100);
    }

    #[test]
    fn loads_fill_absent_channels() {
        assert_eq!(decode(Format::Rg8Snorm, 0x8180), [-1.0, -1.0, 0.0, 1.0]);
        assert_eq!(decode(Format::A8Unorm, 0), [0.0; 4]);
        assert_eq!(decode(Format::B5g6r5Unorm, 0xf800), [1.0, 0.0, 0.0, 1.0]);
        let signalling = 0x7f80_0001u32;
        let loaded = TexelLayout::of(Format::R32Float).load(&signalling.to_le_bytes());
        assert_eq!(loaded, [signalling, 0, 0, 1f32.to_bits()]);
    }

    #[test]
    fn halves_round_toward_zero() {
        assert_eq!(f16_toward_zero(1e9), 0x7bff);
        assert_eq!(f16_toward_zero(f64::NEG_INFINITY), 0xfc00);
        assert_eq!(f16_toward_zero(1.9999), 0x3fff);
        for bits in 0..0x7c00 {
            assert_eq!(f16_toward_zero(half::f16::from_bits(bits).to_f64() * 1.0001), bits);
        }
    }

    #[test]
    fn every_format_keeps_what_it_can_hold() {
        for &format in Format::ALL {
            let layout = TexelLayout::of(format);
            for seed in 1..200u128 {
                let held =
                    decode(format, seed.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835));
                if layout.encoding != Encoding::Float || !held.iter().any(|c| c.is_nan()) {
                    assert_eq!(decode(format, encode(format, held)), held, "{format}");
                }
            }
        }
    }
}
