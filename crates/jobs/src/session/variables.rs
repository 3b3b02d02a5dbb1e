//! Finding a shader's variables by name.

use std::collections::HashSet;

use groupshared::Program;
use groupshared::reflect::{self, ResourceKind};

/// The variables that some names stand for. A register stands for all that share it.
#[derive(Default)]
pub struct Named<'a> {
    names: HashSet<&'a str>,
    registers: HashSet<reflect::Register>,
}

impl<'a> Named<'a> {
    pub fn new(program: &Program, names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut named = Self::default();
        for name in names {
            match program.resource(name).filter(|it| it.table.is_none()) {
                Some(variable) if variable.name != name => {
                    named.registers.insert(variable.register)
                }
                _ => named.names.insert(name),
            };
        }
        named
    }

    pub fn has(&self, variable: &reflect::Resource) -> bool {
        self.names.contains(&*variable.name) || self.registers.contains(&variable.register)
    }
}

/// A variable, or one element of an unbounded array or a heap.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub declared: &'a reflect::Resource,
    pub index: Option<u32>,
}

impl<'a> Variable<'a> {
    pub fn named(program: &'a Program, name: &str) -> Option<Self> {
        let element =
            program.element(name).map(|(declared, index)| Self { declared, index: Some(index) });
        element.or_else(|| Some(Self { declared: program.resource(name)?, index: None }))
    }

    /// The same for all its names.
    pub fn key(self) -> (&'a str, reflect::Register, Option<u32>) {
        (&self.declared.name, self.declared.register, self.index)
    }
}

pub fn constant_members(program: &Program) -> impl Iterator<Item = &reflect::Member> {
    program.resources().iter().flat_map(|variable| match &variable.kind {
        ResourceKind::Constants { layout, .. } if variable.table.is_none() => match &layout.shape {
            reflect::Shape::Struct { members, .. } => &members[..],
            _ => &[],
        },
        _ => &[],
    })
}

/// The [`head`] of every path that leads to a constant.
pub fn constant_heads(program: &Program) -> HashSet<&str> {
    let buffers = program.resources().iter().filter(|variable| variable.register.class == 'b');
    let names = constant_members(program).map(|m| &m.name).chain(buffers.map(|b| &b.name));
    names.map(|name| head(name)).collect()
}

/// The variable that a path such as `lights[2].colour` starts with.
pub fn head(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}
