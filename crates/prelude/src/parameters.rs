//! The constant buffer through which sizes, pitches and sampler numbers reach the code.
//!
//! Each texture has a share laid out as `TextureParameters` in `memory.hlsl`, cut short if it has
//! one mip, and each sampler one laid out as `SamplerParameters` in `sampler.hlsl`. A table has a
//! row with the offset of its list in the directory, and its length.

use std::ops::Range;

use groupshared_backend::{HostBinding, HostTexture, SamplerDesc};
use groupshared_ir::{
    Dimension, Layout, Member, Module, Register, RegisterClass, Resource, ResourceKind, Scalar,
    Shape, Span, Type,
};
use smallvec::{SmallVec, smallvec};

use crate::{Key, Treatment};

const ROW: usize = 16;
const MOST_MIPS: usize = 15;
pub(crate) const MOST_ROWS: usize = 1 + MOST_MIPS;

impl Key {
    /// The bytes of parameters that the expansion of `module` reads.
    pub fn parameter_size(&self, module: &Module) -> usize {
        self.shares(module).last().map_or(0, |share| share.end)
    }

    /// Fills the first [`Self::parameter_size`] bytes of `out`, for the unexpanded `module`.
    ///
    /// `binding` is asked, by the resource's index, for the textures and samplers that have
    /// parameters. Which memory a texture names is ignored. `list` is asked likewise for the offset
    /// and the length of each table's list.
    pub fn write_parameters(
        &self,
        module: &Module,
        mut binding: impl FnMut(usize) -> HostBinding,
        mut list: impl FnMut(usize) -> [u32; 2],
        out: &mut [u8],
    ) {
        for (index, share) in self.shares(module).enumerate().filter(|(_, s)| !s.is_empty()) {
            let rows = match &module.resources.as_slice()[index].table {
                Some(table) => {
                    let [offset, length] = list(index);
                    smallvec![[offset, length.min(table.reach()), 0, 0]]
                }
                None => rows_of(&binding(index)),
            };
            let words = rows.into_iter().flatten().chain(std::iter::repeat(0));
            for (bytes, word) in out[share].chunks_exact_mut(4).zip(words) {
                bytes.copy_from_slice(&word.to_le_bytes());
            }
        }
    }

    /// The bytes that belong to each resource, in order.
    pub(crate) fn shares(&self, module: &Module) -> impl Iterator<Item = Range<usize>> {
        let pairs = module.resources.as_slice().iter().zip(&self.resources);
        let any_texture = !self.tables.is_empty()
            || pairs.clone().any(|(resource, &treatment)| mip_rows(resource, treatment).is_some());
        pairs.scan(0, move |end, (resource, &treatment)| {
            let rows = match treatment {
                Treatment::Sampler { .. } if any_texture => 2,
                Treatment::Table => 1,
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

pub(crate) fn rows_of(binding: &HostBinding) -> SmallVec<[[u32; 4]; MOST_ROWS]> {
    match binding {
        HostBinding::Texture(view) => texture_rows(view).collect(),
        HostBinding::Sampler(desc) => sampler_rows(desc).collect(),
        HostBinding::Null | HostBinding::Buffer(_) | HostBinding::Table(_) => SmallVec::new(),
    }
}

fn texture_rows(view: &HostTexture) -> impl Iterator<Item = [u32; 4]> {
    let size = view.mip_layouts().next().map(|top| {
        let ([width, height, depth], samples) = (top.size, view.layout.desc.kind.samples());
        [width / samples, height, depth, view.mips * samples]
    });
    let mips = view.mip_layouts().map(|mip| [mip.offset as u32, mip.row_pitch, mip.slice_pitch, 0]);
    size.into_iter().chain(mips)
}

fn sampler_rows(desc: &SamplerDesc) -> impl Iterator<Item = [u32; 4]> {
    let lod = [desc.lod_bias, desc.min_lod, desc.max_lod, desc.max_anisotropy.into()];
    [desc.border, lod].into_iter().map(|row| row.map(f32::to_bits))
}

/// The declaration of a parameter buffer of `size` bytes.
pub(crate) fn resource(size: usize) -> Resource {
    let row = Layout { size: ROW as u32, shape: Shape::Vector(Type::new(Scalar::U32, 4)) };
    let length = (size / ROW) as u32;
    let shape = Shape::Array { element: Box::new(row), length, stride: ROW as u32 };
    let rows =
        Member { name: "rows".into(), offset: 0, layout: Layout { size: size as u32, shape } };
    let shape = Shape::Struct { name: "$Parameters".into(), members: vec![rows] };
    let (layout, defaults) = (Layout { size: size as u32, shape }, vec![0; size]);
    hidden("$Parameters", ResourceKind::Constants { layout, defaults })
}

/// A read-only resource, in a register space that no shader has.
pub(crate) fn hidden(name: &str, kind: ResourceKind) -> Resource {
    let register = Register { class: RegisterClass::ShaderResource, space: u32::MAX, index: 0 };
    Resource {
        name: name.into(),
        register,
        kind,
        coherent: false,
        table: None,
        span: Span::default(),
    }
}
