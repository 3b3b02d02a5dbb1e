//! Gives each keyword of a dispatch to the resource or constant that it names.

use std::sync::{Arc, Mutex};

use groupshared as gs;
use groupshared::reflect::{self, Access, Dimension, Resource, ResourceKind};
use groupshared_files::data::{Declared, Element, Kind, Structure, Target};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView};
use rustc_hash::FxHashMap;

use crate::arguments::{self, Object, did_you_mean};
use crate::buffer::Buffer;
use crate::canvas::Canvas;
use crate::constants;
use crate::error::{Error, Result, refuse};
use crate::program::constants_of;
use crate::table::{Entry, Table, numbered};
use crate::texture::Texture;
use crate::transfer::Stage;

/// The names that a kernel takes.
pub struct Variables {
    program: gs::Program,
    /// One for each of the program's resources.
    variables: Vec<Variable>,
    names: FxHashMap<Box<str>, Meaning>,
}

#[derive(Default)]
pub struct Variable {
    target: std::sync::OnceLock<Option<Target>>,
    /// What the last array went through. Locked only under the GIL.
    pub spare: Mutex<Option<Stage>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Constant,
    Resource(usize),
    /// Its elements are resources of their own.
    ResourceArray,
    /// An unbounded array or a heap.
    Table,
    HeapElement,
}

impl Variables {
    pub fn new(program: &gs::Program) -> Self {
        let mut names = FxHashMap::default();
        for (index, resource) in program.resources().iter().enumerate() {
            let meaning =
                if resource.table.is_some() { Meaning::Table } else { Meaning::Resource(index) };
            names.entry(resource.name.as_str().into()).or_insert(meaning);
            for (at, _) in resource.name.match_indices('[') {
                names.entry(resource.name[..at].into()).or_insert(Meaning::ResourceArray);
            }
        }
        for member in program.resources().iter().flat_map(constants_of) {
            names.entry(member.name.as_str().into()).or_insert(Meaning::Constant);
        }
        let variables = program.resources().iter().map(|_| Variable::default()).collect();
        Self { program: program.clone(), variables, names }
    }

    pub fn get(&self, index: usize) -> (&Resource, &Variable) {
        (&self.program.resources()[index], &self.variables[index])
    }

    /// What contents must become for a resource.
    pub fn target(&self, index: usize) -> Result<&Target> {
        let (resource, variable) = self.get(index);
        let target = variable.target.get_or_init(|| {
            let target = Target::new(Declared::of(resource).ok()?);
            Some(Target { name: Some(resource.name.clone()), ..target })
        });
        target.as_ref().ok_or_else(|| Error::invalid(format!("it is a {}", resource.type_name())))
    }

    /// The position of a resource, given its name or register.
    pub fn position(&self, name: &str) -> Result<usize> {
        let array = self
            .program
            .resource(name)
            .filter(|it| matches!(it.table, Some(reflect::Table::Array { .. })));
        match (
            self.meaning(name)?,
            array.and_then(|it| self.program.resources().element_offset(it)),
        ) {
            (Meaning::Resource(index), _) | (_, Some(index)) => Ok(index),
            _ => Err(Error::about(name, format!("`{name}` is not one buffer or texture"))),
        }
    }

    fn meaning(&self, name: &str) -> Result<Meaning> {
        if let Some(&meaning) = self.names.get(name) {
            return Ok(meaning);
        }
        if reflect::Table::is_of_heap(name) {
            return Ok(if name.ends_with(']') { Meaning::HeapElement } else { Meaning::Table });
        }
        let (resources, element) = (self.program.resources(), self.program.element(name));
        let resource = element.map(|it| it.0).or_else(|| self.program.resource(name));
        if let Some(index) = resource.and_then(|it| resources.element_offset(it)) {
            return Ok(Meaning::Resource(index));
        }
        let head = name.split(['.', '[']).next().unwrap_or_default();
        let has_constants = |meaning: &Meaning| match *meaning {
            Meaning::Resource(index) => !constants_of(&resources[index]).is_empty(),
            other => other == Meaning::Constant || name.contains('.'),
        };
        if self.names.get(head).is_some_and(has_constants) {
            return Ok(Meaning::Constant);
        }
        let mut known: Vec<_> = self.names.keys().map(|name| &**name).collect();
        known.sort_unstable();
        let advice = did_you_mean(name, &known);
        Err(Error::about(
            name,
            format!("the shader has no resource or constant named `{name}`{advice}"),
        ))
    }
}

/// A pass, with what can only be bound for the length of one dispatch.
#[derive(Clone)]
pub struct Bindings {
    pub pass: gs::Pass<'static>,
    pub late: Vec<Late>,
}

/// An array, a file or a canvas.
#[derive(Clone)]
pub struct Late {
    pub index: usize,
    /// As it was given: a register may stand for several resources.
    pub name: Arc<str>,
    pub value: Arc<Py<PyAny>>,
}

impl Bindings {
    pub fn add(&mut self, variables: &Variables, name: &str, value: &Object<'_>) -> Result<()> {
        match variables.meaning(name)? {
            Meaning::Constant => constants::set(&mut self.pass, name, value),
            Meaning::Resource(index) => {
                self.bind(variables, index, name, value).map_err(|error| error.during("bind", name))
            }
            Meaning::HeapElement => {
                let bound =
                    Entry::of(value).and_then(|entry| Ok(entry.bind(&mut self.pass, name)?));
                bound.map_err(|error| error.during("bind", name))
            }
            Meaning::Table if value.is_none() => Ok(self.pass.try_bind(name, gs::Null)?),
            Meaning::Table if value.is_instance_of::<Table>() => self.bind_table(name, value),
            Meaning::ResourceArray | Meaning::Table => {
                let lone =
                    |_| Error::about(name, format!("`{name}` is an array, so it takes a list"));
                let mut items = numbered(value).map_err(lone)?.into_iter();
                items
                    .try_for_each(|(at, item)| self.add(variables, &format!("{name}[{at}]"), &item))
            }
        }
    }

    fn bind_table(&mut self, name: &str, table: &Object<'_>) -> Result<()> {
        let table = table.cast::<Table>().map_err(PyErr::from)?.get();
        Ok(self.pass.try_bind(name, table.inner.get()?)?)
    }

    fn bind(
        &mut self,
        variables: &Variables,
        index: usize,
        name: &str,
        value: &Object<'_>,
    ) -> Result<()> {
        if value.is_instance_of::<Table>() {
            return self.bind_table(name, value);
        }
        let (resource, pass) = (variables.get(index).0, &mut self.pass);
        self.late
            .retain(|late| late.index != index || resource.table.is_some() && *late.name != *name);
        if let Ok(buffer) = value.cast_exact::<Buffer>() {
            let buffer = buffer.get();
            return Ok(match suited(buffer, variables, index, value.py())? {
                Some(format) => pass.try_bind(name, &buffer.inner.get()?.with_format(format)),
                None => pass.try_bind(name, buffer.inner.get()?),
            }?);
        }
        if let Ok(texture) = value.cast_exact::<Texture>() {
            return Ok(pass.try_bind(name, texture.get().inner.get()?)?);
        }
        let is_bytes = || {
            value.is_instance_of::<PyBytes>()
                || value.is_instance_of::<PyByteArray>()
                || value.is_instance_of::<PyMemoryView>()
        };
        match resource.kind {
            _ if value.is_none() => pass.try_bind(name, gs::Null)?,
            ResourceKind::Sampler { .. } => pass.try_bind(name, arguments::sampler(value)?)?,
            ResourceKind::Constants { .. } if !is_bytes() && resource.table.is_none() => {
                constants::set(pass, name, &constants::lone_record(value)?)?
            }
            _ if !resource.used => {}
            ResourceKind::Texture {
                dimension: Dimension::D2Multisampled | Dimension::D2MultisampledArray,
                ..
            } => {
                refuse!(
                    "it is multisampled, so it needs a texture, such as `kernel.texture({name:?}, ..., samples=4)`"
                )
            }
            ResourceKind::Structured { access, .. }
                if access != Access::Indexed && !value.is_instance_of::<Canvas>() =>
            {
                refuse!(
                    "it has a counter, so it needs a buffer, such as `kernel.buffer({name:?}, ...)`"
                )
            }
            _ => self.late.push(Late {
                index,
                name: name.into(),
                value: Arc::new(value.clone().unbind()),
            }),
        }
        Ok(())
    }
}

/// Refuses a buffer whose elements the shader would take for something else. For a typed buffer
/// without a format, returns the one that its elements have.
fn suited(
    buffer: &Buffer,
    variables: &Variables,
    index: usize,
    py: Python<'_>,
) -> Result<Option<gs::Format>> {
    let resource = variables.get(index).0;
    let Some(target) = variables.target(index).ok().filter(|_| resource.used) else {
        return Ok(None);
    };
    let typed;
    let wanted = match (&target.declared, &resource.kind) {
        (Declared::Elements(element), _) => element,
        (_, ResourceKind::Typed { .. }) if buffer.format.is_none() => {
            typed = target.element();
            &typed
        }
        _ => return Ok(None),
    };
    if !buffer.holds.is_raw && !is_laid_out_as(&buffer.holds.element, wanted) {
        let (name, ty, dtype) = (&resource.name, resource.type_name(), buffer.dtype(py)?);
        let how = if wanted.format.is_some() { "`with_format`" } else { "`cast(bytes)`" };
        refuse!(
            "it is a {ty}, which is not laid out as this buffer of {dtype} is; \
             `kernel.buffer({name:?}, data)` converts values, and {how} keeps the bits"
        );
    }
    Ok(wanted.format)
}

/// Whether elements are those that are wanted, or plain scalars that make them up in order.
fn is_laid_out_as(own: &Element, wanted: &Element) -> bool {
    let suits = |own: Kind, wanted: Kind| match wanted {
        Kind::Bool(size) => own.is_integer() && own.size() == usize::from(size),
        Kind::Unorm8 => matches!(own, Kind::Unorm8 | Kind::Uint(1)),
        _ => own == wanted,
    };
    let is_run_of = |element: &Element, kind: Kind| {
        let mut components = element.components.iter().enumerate();
        element.size == element.components.len() * kind.size()
            && components
                .all(|(index, it)| it.offset == index * kind.size() && suits(kind, it.kind))
    };
    let mut pairs = own.components.iter().zip(&wanted.components);
    let is_same = (own.size, own.components.len()) == (wanted.size, wanted.components.len())
        && pairs.all(|(own, wanted)| own.offset == wanted.offset && suits(own.kind, wanted.kind));
    let kind = own.components[0].kind;
    (is_same || is_run_of(own, kind) && is_run_of(wanted, kind))
        && has_names_of(&own.structure, &wanted.structure)
}

/// Whether members have the same names in the same order, wherever both have names.
fn has_names_of(own: &Structure, wanted: &Structure) -> bool {
    match (own, wanted) {
        (Structure::Record(own), Structure::Record(wanted)) => {
            own.len() == wanted.len()
                && own.iter().zip(wanted).all(|(a, b)| a.0 == b.0 && has_names_of(&a.1, &b.1))
        }
        (Structure::Array(_, own), Structure::Array(_, wanted)) => has_names_of(own, wanted),
        _ => true,
    }
}
