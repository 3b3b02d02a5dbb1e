//! A dispatch and how far it has got, with its threads and cells spelt as the shader's author would.

use groupshared_backend::{HostBinding, ThreadId};
use groupshared_ir::{
    Handle, Layout, Module, Resource, ResourceKind, Shape, Span, Statement, StatementKind, Variable,
};

use super::Subject;
use super::descriptors::element_name;
use super::trail::Trail;
use crate::Program;
use crate::aliases::Aliases;
use crate::stage::Stage;
use crate::view::View;

pub struct Scene<'a> {
    pub program: &'a Program,
    pub groups: [u32; 3],
    /// Absent where no resource is spoken of.
    pub staged: Option<(&'a Stage<'a>, &'a Aliases)>,
    pub group: [u32; 3],
    pub trail: Trail<'a>,
}

impl<'a> Scene<'a> {
    pub fn new(program: &'a Program, groups: [u32; 3]) -> Self {
        let (staged, group, trail) = Default::default();
        Self { program, groups, staged, group, trail }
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
                let (view, alias) = (self.view(handle), self.aliases().get(&handle));
                let (grain, start) = (view.grain(), view.extent().map_or(0, |it| it.1.start));
                match (&view.image, alias) {
                    (Some(image), None) => {
                        self.texel(handle, unflatten(cell, image.position(image.size(0))))
                    }
                    (Some(image), Some(alias)) => {
                        self.texel(handle, image.coordinate_of(cell * alias.unit))
                    }
                    (None, None) => self.bytes(handle, cell as u64 * u64::from(grain), grain),
                    (None, Some(it)) => {
                        self.bytes(handle, (cell * it.unit - start) as u64, it.unit as u32)
                    }
                }
            }
        }
    }

    fn view(&self, resource: Handle<Resource>) -> &'a View {
        self.staged.expect("the scene has resources").0.view(resource)
    }

    fn aliases(&self) -> &'a Aliases {
        self.staged.expect("the scene has resources").1
    }

    pub fn declared(&self, resource: Handle<Resource>) -> &'a Resource {
        &self.module().resources[self.view(resource).declared]
    }

    pub fn name(&self, resource: Handle<Resource>) -> String {
        let declared = self.declared(resource);
        self.view(resource)
            .index
            .map_or_else(|| declared.name.clone(), |(it, _)| element_name(declared, it))
    }

    /// Says through what else the kernel reaches a resource's memory, if it does.
    pub fn note_on_aliases(&self, resource: Handle<Resource>) -> Option<String> {
        const SHOWN: usize = 3;
        let alias = self.aliases().get(&resource)?;
        let sharing = self.aliases().iter().filter(|it| it.1 == alias).map(|it| *it.0);
        let mut sharing: Vec<_> =
            sharing.map(|it| (self.view(it).declared, self.view(it).index, it)).collect();
        sharing.sort_unstable();
        let names: Vec<_> =
            sharing.iter().take(SHOWN).map(|it| format!("`{}`", self.name(it.2))).collect();
        let more = if sharing.len() > SHOWN { " and more" } else { "" };
        Some(format!(
            "note: these descriptors and bindings share their memory: {}{more}",
            names.join(", ")
        ))
    }

    pub fn texel(&self, resource: Handle<Resource>, coordinate: [u32; 3]) -> String {
        format!("{}[{}]", self.name(resource), self.axes(resource, coordinate, ", "))
    }

    /// The smallest part of a buffer that holds `size` bytes from `start`.
    pub fn bytes(&self, resource: Handle<Resource>, start: u64, size: u32) -> String {
        let name = self.name(resource);
        match &self.declared(resource).kind {
            ResourceKind::Structured { element, .. } => {
                let stride = u64::from(element.size);
                format!(
                    "{name}[{}]{}",
                    start / stride,
                    member(element, (start % stride) as u32, size)
                )
            }
            _ => format!("{name}[byte {start}]"),
        }
    }

    /// As many of the numbers as the resource has coordinates.
    pub fn axes(&self, resource: Handle<Resource>, numbers: [u32; 3], separator: &str) -> String {
        let count = match self.declared(resource).kind {
            ResourceKind::Texels { dimension, .. } => dimension.coordinates(),
            _ => 1,
        };
        let numbers: Vec<_> = numbers.iter().take(count.into()).map(u32::to_string).collect();
        numbers.join(separator)
    }

    pub fn bound_bytes(&self, resource: Handle<Resource>) -> u64 {
        match self.view(resource).binding {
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
