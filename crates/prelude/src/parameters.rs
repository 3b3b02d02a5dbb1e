//! The constant buffer through which sizes, pitches and sampler numbers reach the code.
//!
//! Each texture has a share laid out as `TextureParameters` in `memory.hlsl`, cut short if it has
//! one mip, and each sampler one laid out as `SamplerParameters` in `sampler.hlsl`.

use std::ops::Range;

use groupshared_backend::{HostBinding, HostTexture, SamplerDesc};
use groupshared_ir::{
    Dimension, Layout, Member, Module, Register, RegisterClass, Resource, ResourceKind, Scalar,
    Shape, Span, Type,
};

use crate::{Key, Treatment};

const ROW: usize = 16;
const MOST_MIPS: usize = 15;

impl Key {
    /// The bytes of parameters that the expansion of `module` reads.
    pub fn parameter_size(&self, module: &Module) -> usize {
        self.shares(module).last().map_or(0, |share| share.end)
    }

    /// Fills the first [`Self::parameter_size`] bytes of `out`, for the unexpanded `module`.
    ///
    /// `binding` is asked, by the resource's index, for the textures and samplers that have
    /// parameters. Which memory a texture names is ignored.
    pub fn write_parameters(
        &self,
        module: &Module,
        mut binding: impl FnMut(usize) -> HostBinding,
        out: &mut [u8],
    ) {
        for (index, share) in self.shares(module).enumerate().filter(|(_, s)| !s.is_empty()) {
            match binding(index) {
                HostBinding::Texture(view) => write_rows(texture_rows(&view), &mut out[share]),
                HostBinding::Sampler(desc) => write_rows(sampler_rows(&desc), &mut out[share]),
                HostBinding::Null | HostBinding::Buffer(_) => out[share].fill(0),
            }
        }
    }

    /// The bytes that belong to each resource, in order.
    pub(crate) fn shares(&self, module: &Module) -> impl Iterator<Item = Range<usize>> {
        let pairs = module.resources.as_slice().iter().zip(&self.resources);
        let any_texture =
            pairs.clone().any(|(resource, &treatment)| mip_rows(resource, treatment).is_some());
        pairs.scan(0, move |end, (resource, &treatment)| {
            let rows = match treatment {
                Treatment::Sampler { .. } if any_texture => 2,
                _ => mip_rows(resource, treatment).map_or(0, |mips| 1 + mips),
            };
            let start = std::mem::replace(end, *end + rows * ROW);
            Some(start..*end)
        })
    }
}

/// The mip layouts in a resource's share, if it is a texture that has one.
fn mip_rows(resource: &Resource, treatment: Treatment) -> Option<usize> {
    match (&resource.kind, treatment) {
        (ResourceKind::Texels { dimension: Dimension::Buffer, .. }, _) => None,
        (_, Treatment::Linear { one_mip, .. }) => Some(if one_mip { 1 } else { MOST_MIPS }),
        (_, Treatment::NativeTexture { .. }) => Some(0),
        _ => None,
    }
}

fn texture_rows(view: &HostTexture) -> impl Iterator<Item = [u32; 4]> {
    let size = view.mip_layouts().next().map(|top| {
        let [width, height, depth] = top.size;
        [width, height, depth, view.mips]
    });
    let mips = view.mip_layouts().map(|mip| [mip.offset as u32, mip.row_pitch, mip.slice_pitch, 0]);
    size.into_iter().chain(mips)
}

fn sampler_rows(desc: &SamplerDesc) -> impl Iterator<Item = [u32; 4]> {
    let lod = [desc.lod_bias, desc.min_lod, desc.max_lod, desc.max_anisotropy.into()];
    [desc.border, lod].into_iter().map(|row| row.map(f32::to_bits))
}

fn write_rows(rows: impl Iterator<Item = [u32; 4]>, out: &mut [u8]) {
    for (bytes, word) in out.chunks_exact_mut(4).zip(rows.flatten().chain(std::iter::repeat(0))) {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
}

/// The declaration of a parameter buffer of `size` bytes, in a register space that no shader has.
pub(crate) fn resource(size: usize) -> Resource {
    let row = Layout { size: ROW as u32, shape: Shape::Vector(Type::new(Scalar::U32, 4)) };
    let length = (size / ROW) as u32;
    let shape = Shape::Array { element: Box::new(row), length, stride: ROW as u32 };
    let rows =
        Member { name: "rows".into(), offset: 0, layout: Layout { size: size as u32, shape } };
    let shape = Shape::Struct { name: "$Parameters".into(), members: vec![rows] };
    Resource {
        name: "$Parameters".into(),
        register: Register { class: RegisterClass::Constants, space: u32::MAX, index: 0 },
        kind: ResourceKind::Constants {
            layout: Layout { size: size as u32, shape },
            defaults: vec![0; size],
        },
        coherent: false,
        span: Span::default(),
    }
}
