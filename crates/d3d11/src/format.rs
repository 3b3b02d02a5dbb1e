//! What each `DXGI_FORMAT` is. Nearly all of it follows from the format's name.

use std::sync::LazyLock;

use groupshared as gs;

use crate::abi::*;
use crate::com::{Fault, Result};

pub struct Format {
    pub id: DXGI_FORMAT,
    /// Without `DXGI_FORMAT_`.
    pub name: &'static str,
    /// What the members of a typeless family share, such as `R8G8` or `BC1`.
    family: &'static str,
    /// The bytes of a texel, or of a block.
    pub unit_bytes: u32,
    /// The texels along a side of a block.
    pub block: u32,
    /// What a device keeps the texels as. Blocks are decoded to it.
    pub stored: gs::Format,
}

static FORMATS: LazyLock<Vec<Format>> = LazyLock::new(|| {
    let describe =
        |&(id, name): &(_, &'static str)| Format::describe(id, name.strip_prefix("DXGI_FORMAT_")?);
    DXGI_FORMAT_NAMES.iter().filter_map(describe).collect()
});

impl Format {
    /// Fails for video formats, and those with a stencil.
    pub fn of(id: DXGI_FORMAT) -> Result<&'static Self> {
        let known = FORMATS.iter().find(|format| format.id == id);
        known.ok_or_else(|| match DXGI_FORMAT_NAMES.iter().find(|named| named.0 == id) {
            Some((DXGI_FORMAT_UNKNOWN, name)) => Fault::invalid(format!("the format is {name}")),
            Some((_, name)) => Fault::ours(E_INVALIDARG, format!("{name} is not implemented")),
            None => Fault::invalid(format!("{id} is no format")),
        })
    }

    fn describe(id: DXGI_FORMAT, name: &'static str) -> Option<Self> {
        let (family, kind) = name.split_once('_')?;
        let family = match family {
            "D32" => "R32",
            "D16" => "R16",
            other => other,
        };
        let rgba8 =
            if kind == "UNORM_SRGB" { gs::Format::Rgba8UnormSrgb } else { gs::Format::Rgba8Unorm };
        let (block, unit_bytes, stored) = match family {
            "BC1" => (4, 8, rgba8),
            "BC2" | "BC3" | "BC7" => (4, 16, rgba8),
            "BC4" => (4, 8, gs::Format::R32Float),
            "BC5" => (4, 16, gs::Format::Rg32Float),
            "BC6H" => (4, 16, gs::Format::Rgba16Float),
            _ => {
                let member = |kind| gs::Format::from_name(&format!("{family}_{kind}"));
                let stored = match kind {
                    "TYPELESS" => member("FLOAT").or_else(|| member("UNORM")),
                    _ => member(kind),
                }?;
                (1, stored.texel_size(), stored)
            }
        };
        Some(Self { id, name, family, unit_bytes, block, stored })
    }

    pub fn is_typeless(&self) -> bool {
        self.name.ends_with("TYPELESS")
    }

    pub fn is_depth(&self) -> bool {
        self.name.starts_with('D')
    }

    pub fn is_compressed(&self) -> bool {
        self.block > 1
    }

    pub fn is_srgb(&self) -> bool {
        self.stored.encoding() == gs::Encoding::Srgb
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.stored.encoding(), gs::Encoding::Uint | gs::Encoding::Sint)
    }

    /// Whether a view can have it.
    pub fn is_viewable(&self) -> bool {
        !self.is_typeless() && !self.is_depth()
    }

    pub fn suits_buffers(&self) -> bool {
        self.is_viewable() && self.suits_render_targets() && !self.is_srgb()
    }

    pub fn suits_render_targets(&self) -> bool {
        !self.is_compressed() && !self.is_depth() && self.id != DXGI_FORMAT_R9G9B9E5_SHAREDEXP
    }

    pub fn suits_depth_targets(&self) -> bool {
        self.is_depth() || matches!(self.id, DXGI_FORMAT_R32_TYPELESS | DXGI_FORMAT_R16_TYPELESS)
    }

    pub fn suits_uavs(&self) -> bool {
        self.suits_render_targets() && !self.is_srgb() && self.unit_bytes != 12
    }

    pub fn suits_mip_generation(&self) -> bool {
        self.suits_render_targets() && !self.is_integer()
    }

    pub fn suits_samples(&self, count: u32) -> bool {
        let is_target = self.suits_render_targets() || self.suits_depth_targets();
        count == 1 || is_target && matches!(count, 2 | 4 | 8 | 16)
    }

    pub fn suits_swap_chains(&self) -> bool {
        let families = ["R8G8B8A8", "B8G8R8A8", "R10G10B10A2"];
        families.contains(&self.family) && self.name.contains("UNORM")
    }

    pub fn has_typeless_family(&self) -> bool {
        FORMATS.iter().any(|other| other.is_typeless() && other.is_related_to(self))
    }

    pub fn is_related_to(&self, other: &Self) -> bool {
        self.family == other.family
    }

    /// Whether bits can be copied between the two: within a family, or between blocks and texels.
    pub fn copies_to(&self, other: &Self) -> bool {
        let is_reinterpreted = self.is_compressed() != other.is_compressed()
            || matches!((self.family, other.family), ("R32", "R9G9B9E5") | ("R9G9B9E5", "R32"));
        self.is_related_to(other) || is_reinterpreted && self.unit_bytes == other.unit_bytes
    }

    /// The texel whose channels are the low bits of red, green, blue and alpha.
    pub fn pack_bits(&self, rgba: &[u32]) -> Vec<u8> {
        // The name lists the channels from the lowest bit up.
        let letters = self.family.matches(char::is_alphabetic);
        let widths =
            self.family.split(char::is_alphabetic).filter_map(|bits| bits.parse::<u32>().ok());
        let (mut texel, mut position) = (0u128, 0);
        for (letter, bits) in letters.zip(widths) {
            let value = "RGBA".find(letter).map_or(0, |channel| rgba[channel]);
            texel |= (u128::from(value) & ((1 << bits) - 1)) << position;
            position += bits;
        }
        texel.to_le_bytes()[..self.unit_bytes as usize].to_vec()
    }

    /// The texel that a shader would store.
    pub fn pack_floats(&self, rgba: &[f32]) -> Vec<u8> {
        let mut texel = vec![0; self.unit_bytes as usize];
        self.stored.encode(std::array::from_fn(|channel| rgba[channel].into()), &mut texel);
        texel
    }
}
