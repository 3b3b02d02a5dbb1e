//! Checks a module against the contract that this crate documents.
//!
//! A failure is a fault in whatever built the module, never in the shader.

/// Fails with a formatted reason unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        if !$condition {
            return Err(format!($($reason)+));
        }
    };
}

mod expression;
mod memory;
mod statement;

use std::ops::Deref;
use std::sync::Arc;

use crate::{
    Function, Handle, Module, Part, RegisterClass, Resource, ResourceKind, Scalar, Space, Span,
    Type, Value, Variable,
};

/// A module that keeps every rule of this crate. Devices take nothing else, and their memory safety
/// may rest on it. Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct ValidModule(Arc<Module>);

impl ValidModule {
    /// This recurses as deep as blocks nest: see [`on_deep_stack`](crate::on_deep_stack).
    pub fn new(module: Module) -> Result<Self, ValidationError> {
        validate(&module).map(|()| Self(Arc::new(module)))
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The module to change, which must then be validated again.
    pub fn into_module(self) -> Module {
        Arc::unwrap_or_clone(self.0)
    }
}

impl Deref for ValidModule {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("invalid IR in {item}: {reason}")]
pub struct ValidationError {
    pub item: String,
    pub reason: String,
    pub span: Span,
}

fn validate(module: &Module) -> Result<(), ValidationError> {
    let within = |kind: &str, name: &str, span, check: Check| {
        check.map_err(|reason| ValidationError { item: format!("{kind} `{name}`"), reason, span })
    };
    within("module", &module.name, Span::default(), header(module))?;
    for item in module.variables.as_slice() {
        within("variable", &item.name, item.span, variable(module, item))?;
    }
    for item in module.resources.as_slice() {
        within("resource", &item.name, item.span, resource(item))?;
    }
    for item in module.resource_arrays.as_slice() {
        within("array", &item.name, Span::default(), alike(module, &item.elements))?;
    }
    for (handle, function) in module.functions.iter() {
        let visibility = vec![Visibility::Undefined; function.values.len()];
        let mut scope =
            Scope { module, handle, function, visibility, visible: vec![], span: function.span };
        let check = scope.function();
        within("function", &function.name, scope.span, check)?;
    }
    Ok(())
}

type Check<T = ()> = Result<T, String>;

fn header(module: &Module) -> Check {
    let size = module.group_size;
    let threads = size.iter().fold(1u32, |threads, &side| threads.saturating_mul(side));
    ensure!((1..=1024).contains(&threads) && size[2] <= 64, "the group size is {size:?}");
    if let Some((least, greatest)) = module.wave_size {
        let is_size = |size: u32| size.is_power_of_two() && (4..=128).contains(&size);
        let is_range = is_size(least) && is_size(greatest) && least <= greatest;
        ensure!(is_range, "the wave sizes are {least} to {greatest}");
    }
    let entry = module.functions.get(module.entry).ok_or("the entry point does not exist")?;
    let is_closed = entry.parameters.is_empty() && entry.results.is_empty();
    ensure!(is_closed, "the entry point has parameters or results");
    Ok(())
}

fn well_formed(ty: Type) -> Check {
    ensure!((1..=4).contains(&ty.components), "there is no type {ty}");
    ensure!(ty.scalar != Scalar::Resource, "only a binding or an element can be a resource");
    Ok(())
}

fn part(module: &Module, part: Part) -> Check {
    ensure!(module.debug.symbols.get(part.symbol).is_some(), "it is part of no symbol");
    Ok(())
}

fn constant(scalar: Scalar, bits: u64) -> Check {
    let width = if scalar == Scalar::Bool { 1 } else { scalar.size() * 8 };
    ensure!(bits.unbounded_shr(width) == 0, "{bits:#x} is not a {}", scalar.name());
    Ok(())
}

fn variable(module: &Module, variable: &Variable) -> Check {
    well_formed(variable.ty)?;
    variable.part.map_or(Ok(()), |it| part(module, it))?;
    ensure!(!variable.dimensions.contains(&0), "a dimension is zero");
    if let Space::Constant(table) = &variable.space {
        let scalars = variable.element_count().saturating_mul(variable.ty.components.into());
        ensure!(table.len() as u64 == scalars, "{} constants for {scalars} scalars", table.len());
        table.iter().try_for_each(|&bits| constant(variable.ty.scalar, bits))?;
    }
    Ok(())
}

fn resource(resource: &Resource) -> Check {
    use RegisterClass::*;
    let class = resource.register.class;
    let fits = match &resource.kind {
        ResourceKind::Constants { .. } => matches!(class, Constants | ShaderResource),
        ResourceKind::Sampler { .. } => class == Sampler,
        _ => matches!(class, ShaderResource | UnorderedAccess),
    };
    ensure!(fits, "it cannot be in register {}", resource.register);
    match &resource.kind {
        ResourceKind::Constants { layout, defaults } => {
            let bytes = layout.size.next_multiple_of(16) as usize;
            ensure!(defaults.len() == bytes, "{} bytes of defaults, not {bytes}", defaults.len());
        }
        ResourceKind::Structured { element, .. } => ensure!(element.size > 0, "its stride is zero"),
        ResourceKind::Texels { texel, .. } => well_formed(texel.declared)?,
        ResourceKind::Raw | ResourceKind::Sampler { .. } => {}
    }
    Ok(())
}

/// An access that is valid for one of the resources must be so for all.
fn alike(module: &Module, elements: &[Handle<Resource>]) -> Check {
    use ResourceKind::*;
    let get = |&element| module.resources.get(element).ok_or("no such resource");
    let first = get(elements.first().ok_or("it is empty")?)?;
    for element in elements {
        let element = get(element)?;
        ensure!(element.table.is_none(), "`{}` is a table", element.name);
        let is_alike = match (&first.kind, &element.kind) {
            (Constants { layout: a, .. }, Constants { layout: b, .. })
            | (Structured { element: a, .. }, Structured { element: b, .. }) => a.size == b.size,
            (Texels { dimension: a, texel: x }, Texels { dimension: b, texel: y }) => {
                a == b && x.scalar() == y.scalar()
            }
            (a, b) => a == b,
        };
        let is_alike = is_alike && first.is_writable() == element.is_writable();
        ensure!(is_alike, "`{}` is unlike `{}`", element.name, first.name);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Visibility {
    Undefined,
    Visible,
    Ended,
}

/// What the statement being checked can see.
struct Scope<'a> {
    module: &'a Module,
    handle: Handle<Function>,
    function: &'a Function,
    visibility: Vec<Visibility>,
    /// In order of definition, so that the end of a block can hide its own.
    visible: Vec<Value>,
    span: Span,
}

impl Scope<'_> {
    /// The type of an operand that is no resource.
    fn operand(&self, value: Value) -> Check<Type> {
        let ty = self.any_operand(value)?;
        ensure!(ty != Type::RESOURCE, "{value:?} is a resource, which only an access can take");
        Ok(ty)
    }

    fn any_operand(&self, value: Value) -> Check<Type> {
        let is_visible = self.visibility.get(value.index()) == Some(&Visibility::Visible);
        ensure!(is_visible, "{value:?} is used outside its scope");
        Ok(self.function.values[value].ty)
    }

    fn expect(&self, value: Value, expected: Type) -> Check {
        let ty = self.operand(value)?;
        ensure!(ty == expected, "{value:?} is {ty}, where {expected} is needed");
        Ok(())
    }

    /// Checks an operand that must be present exactly if `expected` is.
    fn expect_optional(&self, value: Option<Value>, expected: Option<Type>, what: &str) -> Check {
        match (value, expected) {
            (Some(value), Some(expected)) => self.expect(value, expected),
            (None, None) => Ok(()),
            (None, Some(_)) => Err(format!("the {what} is missing")),
            (Some(_), None) => Err(format!("there can be no {what} here")),
        }
    }
}

#[cfg(test)]
mod tests;
