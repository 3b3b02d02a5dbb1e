//! Points a fresh copy of a routine at the resources of its site.
//!
//! Before, its bindings are those that the HLSL source declares. Afterwards `Memory`, `Native`
//! and `NativeArray` are the site's texture, `NativeSampler` is its sampler, and each `cbuffer` is the texture's or the sampler's share of the
//! module's parameters.

use groupshared_ir::{
    self as ir, Address, BinaryOp, Builder, Definition, Expression, Function, Handle, Resource,
    Scalar, StatementKind, TexelLayout, Type, Value,
};

use crate::library::Library;
use crate::site::{Origin, Site};

pub(crate) fn relocate(
    code: &mut Builder,
    copy: &mut Function,
    site: Site,
    parameters: Handle<Resource>,
) {
    let is_binding = |value: &Value| copy.values[*value].ty == Type::RESOURCE;
    let declared: Vec<_> = copy.values.handles().filter(is_binding).collect();
    if declared.is_empty() {
        return;
    }
    ir::rewrite(code, copy, |code, mut kind| {
        kind.for_each_resource_mut(|resource| *resource = resource_at(code, site.origin));
        if let StatementKind::Let(value) = kind {
            let mut is_access = false;
            code.expression_of(value).for_each_resource(|_| is_access = true);
            if is_access {
                let expression = code.expression_of(value).clone();
                code.draft.values[value].expression = access(code, expression, site, parameters);
            }
        }
        code.push(kind);
    });
    for unused in declared {
        copy.values[unused] =
            Definition { ty: Type::U32, expression: Expression::Constant([0; 4]), precise: false };
    }
}

fn access(
    code: &mut Builder,
    mut expression: Expression,
    site: Site,
    parameters: Handle<Resource>,
) -> Expression {
    match expression {
        Expression::BufferLoad(address) => {
            Expression::BufferLoad(parameter(code, address, site, parameters))
        }
        Expression::TexelLoad { coordinate, level: Some(level), .. } => {
            native_load(code, site, coordinate, level)
        }
        Expression::Sample(read) => {
            let [texture, sampler] =
                [site.origin, site.sampling().origin].map(|it| resource_at(code, it));
            let coordinate =
                code.swizzle(read.coordinate, &[0, 1, 2][..site.dimension.coordinates().into()]);
            Expression::Sample(Box::new(ir::Sample { texture, sampler, coordinate, ..*read }))
        }
        _ => {
            expression.for_each_resource_mut(|resource| *resource = resource_at(code, site.origin));
            expression
        }
    }
}

fn resource_at(code: &mut Builder, origin: Origin) -> Value {
    match origin {
        Origin::Binding { resource, .. } => code.binding(resource),
        Origin::Element { array, index, .. } => {
            let index = code.load(index.into());
            code.emit(Type::RESOURCE, Expression::Element { array, index })
        }
    }
}

fn parameter(
    code: &mut Builder,
    address: Address,
    site: Site,
    parameters: Handle<Resource>,
) -> Address {
    let &Expression::Binding(buffer) = code.expression_of(address.resource) else {
        unreachable!("the prelude has no arrays of resources");
    };
    let address = address.on(code.binding(parameters));
    match site.origin_of(&Library::get().index.resource_names[buffer.index()]) {
        Origin::Binding { share, .. } => Address { constant: address.constant + share, ..address },
        Origin::Element { index, shares, .. } => {
            let index = code.load(index.into());
            let share = code.look_up(shares, index);
            let offset = address.offset.map_or(share, |it| code.binary(BinaryOp::Add, share, it));
            Address { offset: Some(offset), alignment: 16, ..address }
        }
    }
}

/// A load of `Native`, which the source declares as a 3D texture of `uint4`.
fn native_load(code: &mut Builder, site: Site, position: Value, level: Value) -> Expression {
    let pattern = if site.dimension.axes() == 1 { [0, 2, 0] } else { [0, 1, 2] };
    let coordinate = code.swizzle(position, &pattern[..site.dimension.coordinates().into()]);
    let load = Expression::TexelLoad {
        resource: resource_at(code, site.origin),
        coordinate,
        level: Some(level),
    };
    match TexelLayout::of(site.format).scalar() {
        Scalar::U32 => load,
        scalar => Expression::Bitcast(code.emit(Type::new(scalar, 4), load)),
    }
}
