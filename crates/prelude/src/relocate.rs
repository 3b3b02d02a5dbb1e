//! Points a fresh copy of a routine at the resources of its site.
//!
//! Before, its bindings are those that the HLSL source declares. Afterwards `Memory`, `Native`
//! and `NativeArray` are the site's texture, `NativeSampler` is its sampler, and each `cbuffer` is the texture's or the sampler's share of the
//! module's parameters. A static that is left is read from the traits of a descriptor.

use groupshared_ir::{
    self as ir, Address, BinaryOp, Builder, Definition, Expression, Function, Handle, Place,
    Resource, Scalar, Space, StatementKind, Type, Value, Variable,
};

use crate::directory::PARAMETERS;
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
    if declared.is_empty() && !site.varies() {
        return;
    }
    ir::rewrite(code, copy, |code, mut kind| {
        kind.for_each_resource_mut(|resource| *resource = resource_at(code, site.origin));
        if let StatementKind::Let(value) = kind {
            if let Expression::Load(place) = code.expression_of(value)
                && code.variables[place.variable].space == Space::Static
            {
                let value_now = varying_static(code, site, place.clone());
                let pattern = [0, 1, 2, 3].map(|it| it % code.type_of(value).components);
                code.draft.values[value].expression =
                    Expression::Swizzle { value: value_now, pattern };
            }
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

fn varying_static(code: &mut Builder, site: Site, place: Place) -> Value {
    let Variable { name, ty, .. } = &code.variables[place.variable];
    let (scalar, (field, traits, origin)) = (ty.scalar, site.field(name));
    let Origin::Record { state, .. } = origin else { unreachable!("only descriptors vary") };
    let state = code.load(state.into());
    let components = (0..field.count).map(|index| field.component(index)).map(|part| match traits
        .get(part)
    {
        Some([known, ..]) => code.uint(known as u32),
        None => {
            let word = code.extract(state, 1 + (part.first / 32) as u8);
            let lowered = code.binary_bits(BinaryOp::ShiftRight, word, (part.first % 32).into());
            code.binary_bits(BinaryOp::And, lowered, (1 << part.width) - 1)
        }
    });
    let components: Vec<_> = components.collect();
    let whole = code.compose(&components);
    let whole = code.convert(whole, scalar);
    place.component.map_or(whole, |component| code.extract_at(whole, component))
}

fn record_in(code: &mut Builder, state: Handle<Variable>) -> Value {
    let state = code.load(state.into());
    code.extract(state, 0)
}

fn resource_at(code: &mut Builder, origin: Origin) -> Value {
    match origin {
        Origin::Binding { resource, .. } => code.binding(resource),
        Origin::Element { array, index, .. } => {
            let index = code.load(index.into());
            code.emit(Type::RESOURCE, Expression::Element { array, index })
        }
        Origin::Record { member, state, .. } => {
            let (table, index) = (code.binding(member), record_in(code, state));
            code.emit(Type::RESOURCE, Expression::Descriptor { table, index })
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
    let origin = site.origin_of(&Library::get().index.resource_names[buffer.index()]);
    let (buffer, start, constant) = match origin {
        Origin::Binding { share, .. } => (parameters, None, share),
        Origin::Element { index, shares, .. } => {
            let index = code.load(index.into());
            (parameters, Some(code.look_up(shares, index)), 0)
        }
        Origin::Record { directory, state, .. } => {
            (directory, Some(record_in(code, state)), PARAMETERS)
        }
    };
    let offset =
        start.into_iter().chain(address.offset).reduce(|a, b| code.binary(BinaryOp::Add, a, b));
    Address { offset, constant: address.constant + constant, ..address.on(code.binding(buffer)) }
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
    match site.scalar {
        Scalar::U32 => load,
        scalar => Expression::Bitcast(code.emit(Type::new(scalar, 4), load)),
    }
}
