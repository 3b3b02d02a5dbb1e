//! Finds the resource or the part of a constant buffer that a name stands for.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::reflect::{Layout, Resource, ResourceKind, Scalar, Shape, Table};
use crate::{Error, Program, Result};

/// Indices into a program's resources. Those that it uses come first.
type Indices = SmallVec<[usize; 2]>;

/// What a name or a register stands for.
pub(super) enum Named {
    /// All the used ones at a register, which declarations may share, and otherwise one. None, for a
    /// heap that the entry point does not use.
    Resources(Indices),
    Table(usize),
    Element(usize, u32),
}

pub(super) struct Names {
    program: Program,
    /// The constant buffers that have a member of each name, with its position.
    constants: FxHashMap<Box<str>, SmallVec<[(usize, usize); 1]>>,
}

/// Part of a constant buffer.
pub(super) struct Place<'a> {
    pub resource: usize,
    pub offset: u32,
    pub part: Part<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Whole(&'a Layout),
    /// A row of a matrix or a component of a vector, with `step` bytes between scalars.
    Scalars {
        scalar: Scalar,
        count: u8,
        step: u32,
    },
}

impl Names {
    pub fn new(program: &Program) -> Self {
        let mut names = Self { program: program.clone(), constants: FxHashMap::default() };
        for (index, resource) in program.resources().iter().enumerate() {
            let members = contents(resource).map_or(&[][..], Layout::members);
            for (position, member) in members.iter().enumerate() {
                let owners = names.constants.entry(member.name.as_str().into()).or_default();
                owners.push((index, position));
            }
        }
        names
    }

    pub fn resources(&self, name: &str) -> Result<Named> {
        let (directory, resources) = (self.program.directory(), self.program.resources());
        if let found @ [_, ..] = directory.named(name) {
            return match found[..] {
                [first, ..] if resources[first].table.is_some() => Ok(Named::Table(first)),
                [first, second, ..] if resources[second].used => Err(Error::Binding {
                    variable: name.to_owned(),
                    remedy: None,
                    reason: format!(
                        "two resources have that name; bind `{}` and `{}` by register",
                        resources[first].register, resources[second].register
                    ),
                }),
                _ => Ok(Named::Resources(found[..1].into())),
            };
        }
        if let Some((position, index)) = directory.element(resources, name) {
            return Ok(Named::Element(position, index));
        }
        let mut found = Indices::from(directory.at(name));
        match found.first() {
            Some(&first) => found.retain(|&mut index| index == first || resources[index].used),
            None if Table::is_of_heap(name) => {}
            None => return Err(self.unknown_resource(resources, name)),
        }
        found.retain(|&mut index| resources[index].table.is_none());
        Ok(Named::Resources(found))
    }

    fn unknown_resource(&self, resources: &[Resource], name: &str) -> Error {
        let reason = if self.constants.contains_key(name) {
            "it is a constant, so `set` it".to_owned()
        } else if self.program.resource(&format!("{name}[0]")).is_some() {
            format!("it is an array, so bind each element, starting with `{name}[0]`")
        } else {
            return Error::unknown_name("resource", name, resources.iter().map(|r| &r.name));
        };
        Error::Binding { variable: name.to_owned(), remedy: None, reason }
    }

    /// Follows a path such as `lights[2].colour`, which may start with its constant buffer's name.
    pub fn place<'a>(&self, resources: &'a [Resource], path: &str) -> Result<Place<'a>> {
        let (head, rest) = split_name(path);
        let layout = |resource: usize| contents(&resources[resource]);
        let Some(owners) = self.constants.get(head) else {
            return self.place_in_named_buffer(resources, path);
        };
        let (resource, position) = owners[0];
        let member = &layout(resource).map_or(&[][..], Layout::members)[position];
        let start = Place { resource, offset: member.offset, part: Part::Whole(&member.layout) };
        let place = match owners.get(1) {
            Some(&(other, _)) if resources[other].used => Err(Error::Constant {
                variable: path.to_owned(),
                reason: format!(
                    "it could mean `{}.{path}` or `{}.{path}`",
                    resources[resource].name, resources[other].name
                ),
            }),
            _ => start.follow(path, rest),
        };
        // A constant buffer may have the name of a member.
        place.or_else(|error| self.place_in_named_buffer(resources, path).map_err(|_| error))
    }

    fn place_in_named_buffer<'a>(
        &self,
        resources: &'a [Resource],
        path: &str,
    ) -> Result<Place<'a>> {
        let (head, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        let mut outcome = None;
        for &resource in self.program.directory().named(head) {
            let Some(layout) = contents(&resources[resource]) else {
                let reason = format!("it is a {}, so `bind` it", resources[resource].type_name());
                return Err(Error::Constant { variable: path.to_owned(), reason });
            };
            match (Place { resource, offset: 0, part: Part::Whole(layout) }).follow(path, rest) {
                Ok(place) => return Ok(place),
                Err(error) => outcome = outcome.or(Some(error)),
            }
        }
        Err(outcome.unwrap_or_else(|| {
            let members = resources.iter().filter_map(contents).flat_map(Layout::members);
            let buffers = resources.iter().filter(|resource| contents(resource).is_some());
            let known = members.map(|member| &member.name).chain(buffers.map(|b| &b.name));
            Error::unknown_name("constant", split_name(path).0, known)
        }))
    }
}

impl Place<'_> {
    /// Takes the steps in `rest`, which is the end of `path`.
    fn follow(mut self, path: &str, mut rest: &str) -> Result<Self> {
        let invalid = |reason: String| Error::Constant { variable: path.to_owned(), reason };
        while !rest.is_empty() {
            let so_far = &path[..path.len() - rest.len()];
            let index = if let Some(after_dot) = rest.strip_prefix('.') {
                let name;
                (name, rest) = split_name(after_dot);
                if let Part::Whole(Layout { shape: Shape::Struct { members, .. }, .. }) = self.part
                {
                    let member = members.iter().find(|member| member.name == name);
                    let member = member.ok_or_else(|| {
                        let suggestion =
                            crate::closest_name(name, members.iter().map(|m| &*m.name));
                        Error::UnknownName {
                            what: "constant",
                            name: format!("{so_far}.{name}"),
                            suggestion: suggestion.map(|name| format!("{so_far}.{name}")),
                        }
                    })?;
                    self.offset += member.offset;
                    self.part = Part::Whole(&member.layout);
                    continue;
                }
                let component = ["xyzw", "rgba"].iter().find_map(|letters| letters.find(name));
                (component.filter(|_| name.len() == 1 && self.part.as_scalars().is_some()))
                    .ok_or_else(|| invalid(format!("`{so_far}` has no member `{name}`")))?
            } else {
                let parsed = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
                let parsed =
                    parsed.and_then(|(index, rest)| Some((index.trim().parse().ok()?, rest)));
                let index;
                (index, rest) = parsed.ok_or_else(|| {
                    invalid(format!("`.member` or `[0]` should follow `{so_far}`"))
                })?;
                index
            };
            let (length, stride, element) = (self.part.elements())
                .ok_or_else(|| invalid(format!("`{so_far}` is a struct and has no elements")))?;
            if index >= length as usize {
                return Err(invalid(format!("the last element of `{so_far}` is {}", length - 1)));
            }
            self.offset += index as u32 * stride;
            self.part = element;
        }
        Ok(self)
    }
}

impl Part<'_> {
    /// The type, count and spacing of the scalars of a vector.
    fn as_scalars(self) -> Option<(Scalar, u8, u32)> {
        match self {
            Self::Whole(&Layout { shape: Shape::Vector { scalar, components }, .. }) => {
                Some((scalar, components, scalar.size()))
            }
            Self::Scalars { scalar, count, step } => Some((scalar, count, step)),
            Self::Whole(_) => None,
        }
    }

    /// The count, spacing and type of what an index selects.
    fn elements(self) -> Option<(u32, u32, Self)> {
        match self {
            Self::Whole(Layout { shape: Shape::Array { element, length, stride }, .. }) => {
                Some((*length, *stride, Self::Whole(element)))
            }
            Self::Whole(
                matrix @ &Layout { shape: Shape::Matrix { scalar, rows, columns, .. }, .. },
            ) => {
                let (down, step) = matrix.matrix_steps();
                Some((rows.into(), down, Self::Scalars { scalar, count: columns, step }))
            }
            _ => self.as_scalars().map(|(scalar, count, step)| {
                (count.into(), step, Self::Scalars { scalar, count: 1, step })
            }),
        }
    }
}

fn contents(resource: &Resource) -> Option<&Layout> {
    match &resource.kind {
        ResourceKind::Constants { layout, .. } if resource.table.is_none() => Some(layout),
        _ => None,
    }
}

/// Splits a path after its first name.
fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.bytes().position(|byte| matches!(byte, b'.' | b'[')).unwrap_or(path.len()))
}
