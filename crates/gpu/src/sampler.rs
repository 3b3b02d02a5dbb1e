//! Sampler state that hardware can take.

use groupshared_backend::{AddressMode, Filter, SamplerDesc};
use groupshared_prelude::Emulation;
use wgpu::SamplerBorderColor as Border;

/// The levels of detail that can matter.
const GREATEST_LOD: f32 = 32.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct HardwareSampler {
    /// Minifying, magnifying and between mips.
    linear: [bool; 3],
    address: [wgpu::AddressMode; 3],
    border: Option<Border>,
    anisotropy: u8,
    /// The bits of the least and greatest level of detail.
    lod: [u32; 2],
}

impl HardwareSampler {
    /// The nearest that the hardware has, and how much the shader must add. A cube is sampled with it
    /// either way, since it has no edges to address and the shader can add a bias.
    pub fn new(desc: &SamplerDesc, gradients: bool, features: wgpu::Features) -> (Self, Emulation) {
        let border = match desc.border {
            _ if !features.contains(wgpu::Features::ADDRESS_MODE_CLAMP_TO_BORDER) => None,
            [0.0, 0.0, 0.0, 0.0] => Some(Border::TransparentBlack),
            [0.0, 0.0, 0.0, 1.0] => Some(Border::OpaqueBlack),
            [1.0, 1.0, 1.0, 1.0] => Some(Border::OpaqueWhite),
            _ => None,
        };
        let address = desc.address.map(|mode| match mode {
            AddressMode::Wrap => Some(wgpu::AddressMode::Repeat),
            AddressMode::Mirror => Some(wgpu::AddressMode::MirrorRepeat),
            AddressMode::Clamp => Some(wgpu::AddressMode::ClampToEdge),
            AddressMode::Border => border.map(|_| wgpu::AddressMode::ClampToBorder),
            AddressMode::MirrorOnce => None,
        });
        let [least, greatest] = [desc.min_lod, desc.max_lod]
            .map(|lod| if lod > 0.0 { lod.min(GREATEST_LOD) } else { 0.0 });
        let lacks_border = border.is_none() && desc.address.contains(&AddressMode::Border);
        let emulation = if lacks_border || least > greatest {
            Emulation::Full
        } else if address.contains(&None) || desc.compare.is_some() || desc.lod_bias != 0.0 {
            Emulation::Partial
        } else {
            Emulation::None
        };
        let sampler = Self {
            linear: [desc.min_filter, desc.mag_filter, desc.mip_filter]
                .map(|filter| filter == Filter::Linear || desc.max_anisotropy > 1),
            address: address.map(Option::unwrap_or_default),
            border: border.filter(|_| desc.address.contains(&AddressMode::Border)),
            // Some drivers would apply it to an explicit level too.
            anisotropy: if gradients { desc.max_anisotropy } else { 1 },
            lod: [least, greatest.max(least)].map(f32::to_bits),
        };
        (sampler, emulation)
    }

    pub fn descriptor(&self) -> wgpu::SamplerDescriptor<'static> {
        use wgpu::{FilterMode, MipmapFilterMode};
        let [min_filter, mag_filter, _] =
            self.linear.map(|linear| if linear { FilterMode::Linear } else { FilterMode::Nearest });
        wgpu::SamplerDescriptor {
            label: None,
            address_mode_u: self.address[0],
            address_mode_v: self.address[1],
            address_mode_w: self.address[2],
            mag_filter,
            min_filter,
            mipmap_filter: match self.linear[2] {
                true => MipmapFilterMode::Linear,
                false => MipmapFilterMode::Nearest,
            },
            lod_min_clamp: f32::from_bits(self.lod[0]),
            lod_max_clamp: f32::from_bits(self.lod[1]),
            compare: None,
            anisotropy_clamp: self.anisotropy.into(),
            border_color: self.border,
        }
    }
}
