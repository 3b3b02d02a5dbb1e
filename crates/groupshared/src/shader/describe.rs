//! Turns the IR's account of a resource into the public one, which must not change with it.

use groupshared_ir as ir;

use crate::reflect::{
    Access, Dimension, Layout, Member, Normalized, Register, Resource, ResourceKind, Scalar, Shape,
    Table, Texel,
};

pub fn resource(resource: &ir::Resource, used: bool) -> Resource {
    let ir::Register { class, space, index } = resource.register;
    let register = Register { class: class.letter(), space, index };
    let table = resource.table.clone().map(|table| match table {
        ir::Table::Array { length, inner } => Table::Array { length, inner },
        ir::Table::Heap => Table::Heap,
    });
    Resource { name: resource.name.clone(), register, kind: kind(&resource.kind), table, used }
}

fn kind(kind: &ir::ResourceKind) -> ResourceKind {
    match kind {
        ir::ResourceKind::Constants { layout: contents, defaults } => {
            ResourceKind::Constants { layout: layout(contents), defaults: defaults.clone() }
        }
        ir::ResourceKind::Raw => ResourceKind::ByteAddress,
        ir::ResourceKind::Structured { element, access } => ResourceKind::Structured {
            element: layout(element),
            access: match access {
                ir::StructuredAccess::Indexed => Access::Indexed,
                ir::StructuredAccess::Counted => Access::Counted,
                ir::StructuredAccess::Append => Access::Append,
                ir::StructuredAccess::Consume => Access::Consume,
            },
        },
        &ir::ResourceKind::Texels { dimension, texel } => texels(dimension, texel),
        &ir::ResourceKind::Sampler { comparison } => ResourceKind::Sampler { comparison },
    }
}

fn texels(dimension: ir::Dimension, texel: ir::Texel) -> ResourceKind {
    let texel = Texel {
        scalar: Scalar::from_ir(texel.declared.scalar),
        components: texel.declared.components,
        normalized: texel.normalized.map(|normalized| match normalized {
            ir::Normalized::Unorm => Normalized::Unorm,
            ir::Normalized::Snorm => Normalized::Snorm,
        }),
    };
    let dimension = match dimension {
        ir::Dimension::Buffer => return ResourceKind::Typed { texel },
        ir::Dimension::D1 => Dimension::D1,
        ir::Dimension::D1Array => Dimension::D1Array,
        ir::Dimension::D2 => Dimension::D2,
        ir::Dimension::D2Array => Dimension::D2Array,
        ir::Dimension::D2Multisampled => Dimension::D2Multisampled,
        ir::Dimension::D2MultisampledArray => Dimension::D2MultisampledArray,
        ir::Dimension::D3 => Dimension::D3,
        ir::Dimension::Cube => Dimension::Cube,
        ir::Dimension::CubeArray => Dimension::CubeArray,
    };
    ResourceKind::Texture { dimension, texel }
}

pub fn layout(source: &ir::Layout) -> Layout {
    let shape = match source.shape {
        ir::Shape::Vector(ir::Type { scalar, components }) => {
            Shape::Vector { scalar: Scalar::from_ir(scalar), components }
        }
        ir::Shape::Matrix { scalar, rows, columns, row_major, stride } => {
            Shape::Matrix { scalar: Scalar::from_ir(scalar), rows, columns, row_major, stride }
        }
        ir::Shape::Array { ref element, length, stride } => {
            Shape::Array { element: Box::new(layout(element)), length, stride }
        }
        ir::Shape::Struct { ref name, ref members } => {
            let member = |member: &ir::Member| Member {
                name: member.name.clone(),
                offset: member.offset,
                layout: layout(&member.layout),
            };
            Shape::Struct { name: name.clone(), members: members.iter().map(member).collect() }
        }
    };
    Layout { size: source.size, shape }
}
