//! Inputs for any module, made from its reflection: small numbers of the declared types.

use fastrand::Rng;
use groupshared_backend::{AddressMode, Comparison, Filter, SamplerDesc, TextureDesc, TextureKind};
use groupshared_ir::{
    Dimension, Format, Layout, Log, Resource, ResourceKind, Scalar, Shape, StructuredAccess, Texel,
    TexelLayout, Type,
};

use crate::case::Input;

const TEXTURE_SIDE: u32 = 16;
const TABLE_LENGTH: u32 = 8;
/// FXC's code misreads any other true in a structured buffer.
const TRUE: u64 = u32::MAX as u64;

pub struct Inputs {
    pub rng: Rng,
    /// The elements of a buffer.
    pub length: u32,
    pub has_negatives: bool,
}

impl Inputs {
    pub fn of(&mut self, resources: &[Resource]) -> Vec<(String, Input)> {
        let input = |resource: &Resource| match resource.table {
            Some(_) => {
                Input::Table((0..TABLE_LENGTH).map(|index| (index, self.input(resource))).collect())
            }
            None => self.input(resource),
        };
        resources
            .iter()
            .map(|resource| resource.name.clone())
            .zip(resources.iter().map(input))
            .collect()
    }

    fn input(&mut self, resource: &Resource) -> Input {
        let buffer = |bytes| Input::Buffer { bytes, format: None, counter: None };
        match resource.kind {
            _ if resource.name == Log::RESOURCE => buffer(vec![0; Log::BYTES as usize]),
            ResourceKind::Constants { ref layout, ref defaults } => {
                // In a constant buffer, any word but zero is true.
                Input::Constants(self.element(layout, defaults.len(), 2))
            }
            ResourceKind::Raw => {
                buffer(self.elements(&Layout { size: 4, shape: Shape::Vector(Type::U32) }))
            }
            ResourceKind::Structured { ref element, access } => Input::Buffer {
                bytes: self.elements(element),
                format: None,
                counter: (access != StructuredAccess::Indexed).then_some(self.length / 2),
            },
            ResourceKind::Texels { dimension, texel } => self.texels(resource, dimension, texel),
            ResourceKind::Sampler { comparison } => Input::Sampler(SamplerDesc {
                min_filter: Filter::Linear,
                mag_filter: Filter::Linear,
                mip_filter: Filter::Linear,
                max_anisotropy: 1,
                address: [AddressMode::Mirror; 3],
                border: [0.0; 4],
                lod_bias: 0.0,
                min_lod: 0.0,
                max_lod: f32::MAX,
                compare: comparison.then_some(Comparison::Less),
            }),
        }
    }

    fn texels(&mut self, resource: &Resource, dimension: Dimension, texel: Texel) -> Input {
        let format = Texel { normalized: None, ..texel }.default_format();
        let (kind, size) = match dimension {
            Dimension::Buffer => {
                let bytes = self.encoded(format, self.length);
                return Input::Buffer { bytes, format: Some(format), counter: None };
            }
            Dimension::D1 | Dimension::D1Array => (TextureKind::D1, [TEXTURE_SIDE, 1, 1]),
            Dimension::D3 => (TextureKind::D3, [TEXTURE_SIDE; 3]),
            Dimension::Cube | Dimension::CubeArray => (TextureKind::D2, [8, 8, 6]),
            Dimension::D2Array => (TextureKind::D2, [TEXTURE_SIDE, TEXTURE_SIDE, 6]),
            Dimension::D2 => (TextureKind::D2, [TEXTURE_SIDE, TEXTURE_SIDE, 1]),
            _ => (TextureKind::Multisampled(4), [4 * TEXTURE_SIDE, TEXTURE_SIDE, 1]),
        };
        let mips = if resource.is_writable() || dimension.is_multisampled() { 1 } else { 3 };
        let desc = TextureDesc { kind, size, mips, format };
        let mips = (0..mips).map(|mip| self.encoded(format, desc.mip_size(mip).iter().product()));
        Input::Texture(desc, mips.collect())
    }

    fn encoded(&mut self, format: Format, count: u32) -> Vec<u8> {
        let layout = TexelLayout::of(format);
        let mut bytes = vec![0; (count * layout.bytes) as usize];
        for texel in bytes.chunks_mut(layout.bytes as usize) {
            layout.encode([(); 4].map(|()| self.number(layout.scalar())), texel);
        }
        bytes
    }

    fn elements(&mut self, layout: &Layout) -> Vec<u8> {
        (0..self.length).flat_map(|_| self.element(layout, layout.size as usize, TRUE)).collect()
    }

    /// Padding holds a pattern, so that a read of it shows.
    fn element(&mut self, layout: &Layout, size: usize, truth: u64) -> Vec<u8> {
        let mut bytes = vec![0x45; size];
        layout.for_each_scalar(0, &mut |offset, scalar| {
            let number = self.number(scalar);
            let bits = match scalar {
                Scalar::Bool => truth * u64::from(self.rng.bool()),
                Scalar::F32 => (number as f32).to_bits().into(),
                Scalar::F64 => number.to_bits(),
                _ => number as i64 as u64,
            };
            let size = scalar.size() as usize;
            bytes[offset as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        });
        bytes
    }

    fn number(&mut self, scalar: Scalar) -> f64 {
        let size = match scalar {
            float if float.is_float() => f64::from(self.rng.u32(1..32)) / 4.0,
            _ => f64::from(self.rng.u32(u32::from(!self.has_negatives)..16)),
        };
        let is_signed = scalar.is_float() || scalar.is_signed();
        if self.has_negatives && is_signed && self.rng.bool() { -size } else { size }
    }
}
