//! The uncompressed DXGI colour formats.

use std::fmt;

use crate::Scalar;

/// How the bits of a channel stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// From 0 to 1 in equal steps.
    Unorm,
    /// `Unorm`, with the sRGB curve on the colour channels.
    Srgb,
    /// From -1 to 1 in equal steps.
    Snorm,
    /// Unsigned integers.
    Uint,
    /// Signed integers.
    Sint,
    /// IEEE floats of 32 or 16 bits, or unsigned ones of 11 or 10 bits.
    Float,
    /// Mantissas that share the exponent in the texel's top five bits.
    SharedExponent,
}

/// Where a channel lies in a little-endian texel. It never straddles two 32-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    pub first_bit: u8,
    /// Zero if the format lacks the channel.
    pub bits: u8,
}

/// What a format's texel is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelLayout {
    pub bytes: u32,
    pub encoding: Encoding,
    /// Red, green, blue and alpha.
    pub channels: [Channel; 4],
}

impl TexelLayout {
    /// The scalar type that a shader sees.
    pub fn scalar(&self) -> Scalar {
        match self.encoding {
            Encoding::Uint => Scalar::U32,
            Encoding::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}

macro_rules! formats {
    ($($variant:ident $name:literal $bytes:literal $encoding:ident [$($first:literal $bits:literal),*])*) => {
        /// The format of a texel.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = concat!("`DXGI_FORMAT_", $name, "`")] $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// DXGI's name without its prefix, such as `R8G8B8A8_UNORM`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl TexelLayout {
            pub const fn of(format: Format) -> Self {
                match format {
                    $(Format::$variant => Self {
                        bytes: $bytes,
                        encoding: Encoding::$encoding,
                        channels: [$(Channel { first_bit: $first, bits: $bits }),*],
                    },)*
                }
            }
        }
    };
}

// Bytes, encoding, then the first bit and width of red, green, blue and alpha.
formats! {
    R8Unorm "R8_UNORM" 1 Unorm [0 8, 0 0, 0 0, 0 0]
    R8Snorm "R8_SNORM" 1 Snorm [0 8, 0 0, 0 0, 0 0]
    R8Uint "R8_UINT" 1 Uint [0 8, 0 0, 0 0, 0 0]
    R8Sint "R8_SINT" 1 Sint [0 8, 0 0, 0 0, 0 0]
    Rg8Unorm "R8G8_UNORM" 2 Unorm [0 8, 8 8, 0 0, 0 0]
    Rg8Snorm "R8G8_SNORM" 2 Snorm [0 8, 8 8, 0 0, 0 0]
    Rg8Uint "R8G8_UINT" 2 Uint [0 8, 8 8, 0 0, 0 0]
    Rg8Sint "R8G8_SINT" 2 Sint [0 8, 8 8, 0 0, 0 0]
    Rgba8Unorm "R8G8B8A8_UNORM" 4 Unorm [0 8, 8 8, 16 8, 24 8]
    Rgba8Snorm "R8G8B8A8_SNORM" 4 Snorm [0 8, 8 8, 16 8, 24 8]
    Rgba8Uint "R8G8B8A8_UINT" 4 Uint [0 8, 8 8, 16 8, 24 8]
    Rgba8Sint "R8G8B8A8_SINT" 4 Sint [0 8, 8 8, 16 8, 24 8]
    R16Unorm "R16_UNORM" 2 Unorm [0 16, 0 0, 0 0, 0 0]
    R16Snorm "R16_SNORM" 2 Snorm [0 16, 0 0, 0 0, 0 0]
    R16Uint "R16_UINT" 2 Uint [0 16, 0 0, 0 0, 0 0]
    R16Sint "R16_SINT" 2 Sint [0 16, 0 0, 0 0, 0 0]
    R16Float "R16_FLOAT" 2 Float [0 16, 0 0, 0 0, 0 0]
    Rg16Unorm "R16G16_UNORM" 4 Unorm [0 16, 16 16, 0 0, 0 0]
    Rg16Snorm "R16G16_SNORM" 4 Snorm [0 16, 16 16, 0 0, 0 0]
    Rg16Uint "R16G16_UINT" 4 Uint [0 16, 16 16, 0 0, 0 0]
    Rg16Sint "R16G16_SINT" 4 Sint [0 16, 16 16, 0 0, 0 0]
    Rg16Float "R16G16_FLOAT" 4 Float [0 16, 16 16, 0 0, 0 0]
    Rgba16Unorm "R16G16B16A16_UNORM" 8 Unorm [0 16, 16 16, 32 16, 48 16]
    Rgba16Snorm "R16G16B16A16_SNORM" 8 Snorm [0 16, 16 16, 32 16, 48 16]
    Rgba16Uint "R16G16B16A16_UINT" 8 Uint [0 16, 16 16, 32 16, 48 16]
    Rgba16Sint "R16G16B16A16_SINT" 8 Sint [0 16, 16 16, 32 16, 48 16]
    Rgba16Float "R16G16B16A16_FLOAT" 8 Float [0 16, 16 16, 32 16, 48 16]
    R32Uint "R32_UINT" 4 Uint [0 32, 0 0, 0 0, 0 0]
    R32Sint "R32_SINT" 4 Sint [0 32, 0 0, 0 0, 0 0]
    R32Float "R32_FLOAT" 4 Float [0 32, 0 0, 0 0, 0 0]
    Rg32Uint "R32G32_UINT" 8 Uint [0 32, 32 32, 0 0, 0 0]
    Rg32Sint "R32G32_SINT" 8 Sint [0 32, 32 32, 0 0, 0 0]
    Rg32Float "R32G32_FLOAT" 8 Float [0 32, 32 32, 0 0, 0 0]
    Rgb32Uint "R32G32B32_UINT" 12 Uint [0 32, 32 32, 64 32, 0 0]
    Rgb32Sint "R32G32B32_SINT" 12 Sint [0 32, 32 32, 64 32, 0 0]
    Rgb32Float "R32G32B32_FLOAT" 12 Float [0 32, 32 32, 64 32, 0 0]
    Rgba32Uint "R32G32B32A32_UINT" 16 Uint [0 32, 32 32, 64 32, 96 32]
    Rgba32Sint "R32G32B32A32_SINT" 16 Sint [0 32, 32 32, 64 32, 96 32]
    Rgba32Float "R32G32B32A32_FLOAT" 16 Float [0 32, 32 32, 64 32, 96 32]
    Rgba8UnormSrgb "R8G8B8A8_UNORM_SRGB" 4 Srgb [0 8, 8 8, 16 8, 24 8]
    Bgra8Unorm "B8G8R8A8_UNORM" 4 Unorm [16 8, 8 8, 0 8, 24 8]
    Bgra8UnormSrgb "B8G8R8A8_UNORM_SRGB" 4 Srgb [16 8, 8 8, 0 8, 24 8]
    Bgrx8Unorm "B8G8R8X8_UNORM" 4 Unorm [16 8, 8 8, 0 8, 0 0]
    Bgrx8UnormSrgb "B8G8R8X8_UNORM_SRGB" 4 Srgb [16 8, 8 8, 0 8, 0 0]
    A8Unorm "A8_UNORM" 1 Unorm [0 0, 0 0, 0 0, 0 8]
    Rgb10a2Unorm "R10G10B10A2_UNORM" 4 Unorm [0 10, 10 10, 20 10, 30 2]
    Rgb10a2Uint "R10G10B10A2_UINT" 4 Uint [0 10, 10 10, 20 10, 30 2]
    Rg11b10Float "R11G11B10_FLOAT" 4 Float [0 11, 11 11, 22 10, 0 0]
    Rgb9e5SharedExp "R9G9B9E5_SHAREDEXP" 4 SharedExponent [0 9, 9 9, 18 9, 0 0]
    B5g6r5Unorm "B5G6R5_UNORM" 2 Unorm [11 5, 5 6, 0 5, 0 0]
    Bgr5a1Unorm "B5G5R5A1_UNORM" 2 Unorm [10 5, 5 5, 0 5, 15 1]
    Bgra4Unorm "B4G4R4A4_UNORM" 2 Unorm [8 4, 4 4, 0 4, 12 4]
}

impl Format {
    /// The format with a DXGI name, in any letter case, with or without `DXGI_FORMAT_`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_uppercase();
        let name = name.strip_prefix("DXGI_FORMAT_").unwrap_or(&name);
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// The bytes in one texel.
    pub const fn texel_size(self) -> u32 {
        TexelLayout::of(self).bytes
    }

    /// How the bits of each channel stand for a number.
    pub const fn encoding(self) -> Encoding {
        TexelLayout::of(self).encoding
    }

    /// The bits of red, green, blue and alpha. A channel that the format lacks has none.
    pub fn channel_bits(self) -> [u8; 4] {
        TexelLayout::of(self).channels.map(|channel| channel.bits)
    }

    /// Red, green, blue and alpha of the texel that `bytes` starts with, as a shader reads them.
    ///
    /// # Panics
    /// If `bytes` is shorter than a texel.
    pub fn decode(self, bytes: &[u8]) -> [f64; 4] {
        TexelLayout::of(self).decode(bytes)
    }

    /// Writes a texel to the start of `bytes`, as a shader stores it.
    ///
    /// # Panics
    /// If `bytes` is shorter than a texel.
    pub fn encode(self, channels: [f64; 4], bytes: &mut [u8]) {
        TexelLayout::of(self).encode(channels, bytes);
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
