//! A dispatch and how far it has got, with its threads and cells spelt as the shader's author would.

use groupshared_backend::{HostBinding, ThreadId};
use groupshared_ir::{
    Handle, Layout, Module, Resource, ResourceKind, Shape, Span, Statement, StatementKind, Variable,
};

use super::Subject;
use super::trail::Trail;
use crate::Program;

pub struct Scene<'a> {
    pub program: &'a Program,
    pub groups: [u32; 3],
    pub bindings: &'a [HostBinding],
    /// For each resource that has texels, its size on the axes of a coordinate.
    pub sizes: Vec<Option<[u32; 3]>>,
    pub group: [u32; 3],
    pub trail: Trail<'a>,
}

impl<'a> Scene<'a> {
    pub fn new(program: &'a Program, groups: [u32; 3], bindings: &'a [HostBinding]) -> Self {
        let (sizes, group, trail) = Default::default();
        Self { program, groups, bindings, sizes, group, trail }
    }

    /// The calls that start the entry point and the initialisers are written nowhere.
    pub fn is_implicit_call(&self, statement: &Statement) -> bool {
        matches!(statement.kind, StatementKind::Call { function, .. }
            if statement.span == self.module().functions[function].span)
    }

    pub fn line(&self, span: Span) -> Option<(&str, u32)> {
        self.module().sources.file_and_line(span)
    }

    pub fn module(&self) -> &'a Module {
        &self.program.module
    }

    pub fn thread(&self, lane: usize) -> ThreadId {
        let index = self.module().thread_in_lane(lane as u32) as usize;
        ThreadId { group: self.group, thread: unflatten(index, self.module().group_size) }
    }

    /// A thread of any group, by the group's number.
    pub fn thread_of(&self, group: u32, lane: usize) -> ThreadId {
        ThreadId { group: unflatten(group as usize, self.groups), ..self.thread(lane) }
    }

    pub fn cell(&self, subject: Subject, cell: usize) -> String {
        match subject {
            Subject::Variable(variable) => scalar(&self.module().variables[variable], cell),
            Subject::Resource(handle) => {
                let grain = self.program.footprints[handle.index()].grain;
                match self.sizes[handle.index()] {
                    Some(size) => self.texel(handle, unflatten(cell, size)),
                    None => self.bytes(handle, cell as u64 * u64::from(grain), grain),
                }
            }
        }
    }

    pub fn texel(&self, resource: Handle<Resource>, coordinate: [u32; 3]) -> String {
        let name = &self.module().resources[resource].name;
        format!("{name}[{}]", self.axes(resource, coordinate, ", "))
    }

    /// The smallest part of a buffer that holds `size` bytes from `start`.
    pub fn bytes(&self, resource: Handle<Resource>, start: u64, size: u32) -> String {
        match &self.module().resources[resource] {
            Resource { name, kind: ResourceKind::Structured { element, .. }, .. } => {
                let stride = u64::from(element.size);
                format!(
                    "{name}[{}]{}",
                    start / stride,
                    member(element, (start % stride) as u32, size)
                )
            }
            Resource { name, .. } => format!("{name}[byte {start}]"),
        }
    }

    /// As many of the numbers as the resource has coordinates.
    pub fn axes(&self, resource: Handle<Resource>, numbers: [u32; 3], separator: &str) -> String {
        let count = match self.module().resources[resource].kind {
            ResourceKind::Texels { dimension, .. } => dimension.coordinates(),
            _ => 1,
        };
        let numbers: Vec<_> = numbers.iter().take(count.into()).map(u32::to_string).collect();
        numbers.join(separator)
    }

    pub fn bound_bytes(&self, resource: Handle<Resource>) -> u64 {
        match self.bindings[resource.index()] {
            HostBinding::Buffer(buffer) => buffer.size as u64,
            _ => 0,
        }
    }
}

fn unflatten(index: usize, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(|length| length as usize);
    [index % width, index / width % height, index / width / height].map(|at| at as u32)
}

/// A variable's name with some of its `[]` filled in.
pub fn subscripted(variable: &Variable, index: impl Fn(usize) -> String) -> String {
    let mut parts = variable.name.split("[]");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.enumerate().fold(first, |name, (axis, rest)| format!("{name}[{}]{rest}", index(axis)))
}

pub fn scalar(variable: &Variable, position: usize) -> String {
    let components = usize::from(variable.ty.components);
    let name = subscripted(variable, |axis| {
        let mut lengths = variable.dimensions.iter().skip(axis).map(|&length| length as usize);
        let length = lengths.next().unwrap_or(1);
        (position / components / lengths.product::<usize>() % length).to_string()
    });
    if components == 1 { name } else { name + component(position % components) }
}

pub fn component(index: usize) -> &'static str {
    [".x", ".y", ".z", ".w"][index % 4]
}

/// The path to the smallest part of a layout that holds `size` bytes at `offset`.
fn member(layout: &Layout, offset: u32, size: u32) -> String {
    match &layout.shape {
        Shape::Vector(ty) if ty.components > 1 && size <= ty.scalar.size() => {
            component((offset / ty.scalar.size()) as usize).into()
        }
        Shape::Vector(_) | Shape::Matrix { .. } => String::new(),
        Shape::Array { element, stride, .. } => {
            format!("[{}]{}", offset / stride, member(element, offset % stride, size))
        }
        Shape::Struct { members, .. } => {
            let holder =
                members.iter().find(|m| (m.offset..m.offset + m.layout.size).contains(&offset));
            holder.map_or_else(String::new, |holder| {
                format!(".{}{}", holder.name, member(&holder.layout, offset - holder.offset, size))
            })
        }
    }
}
