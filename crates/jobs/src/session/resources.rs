//! Making the resources of a job, and answering what expressions ask about them.

use std::collections::VecDeque;

use groupshared::Device;
use groupshared::Number;
use groupshared_files::data::{Declared, Dimension, Extent, Target};

use super::frame::Frame;
use super::memory::{Memory, Object};
use super::variables::head;
use super::wiring::{Role, Wiring};
use crate::error::{Context, fail};
use crate::job::{Job, Lookup, Mips, Origin, Resource, Span, Storage, View, split_mip};
use crate::{Choices, Fault, Result};

/// Constants may be defined by others up to this depth.
const MAX_DEPTH: usize = 12;

/// What the names in an expression stand for.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub job: &'a Job,
    /// Absent for a null resource, and for one that has yet to be made.
    pub memories: &'a [Option<Memory>],
    pub wiring: &'a Wiring,
    pub frame: &'a Frame,
    /// The counters of the enclosing repeats, outermost first.
    pub indices: &'a [(&'a str, u32)],
}

impl Scope<'_> {
    pub fn lookup(&self, name: &str) -> Result<Vec<Number>> {
        self.lookup_within(name, MAX_DEPTH)
    }

    fn lookup_within(&self, name: &str, depth: usize) -> Result<Vec<Number>> {
        if let Some((_, index)) = self.indices.iter().rfind(|(other, _)| *other == name) {
            return Ok(vec![Number::Integer((*index).into())]);
        }
        if let Some(numbers) = self.frame.get(name) {
            return Ok(numbers);
        }
        if name == "iResolution" {
            return self
                .wiring
                .shown
                .map_or(Ok(vec![Number::Integer(0); 2]), |shown| self.measure(shown, "size"));
        }
        if let Some(constant) = self.job.constants.iter().rfind(|c| c.name.text == name) {
            let Some(depth) = depth.checked_sub(1) else {
                fail!(CircularConstant { name: name.into(), limit: MAX_DEPTH })
            };
            return constant.value.evaluate(&|name| self.lookup_within(name, depth));
        }
        if let Some((index, property)) = self.wiring.positions.resource_in(name) {
            return self.measure(index, property);
        }
        if let Some((vector, letter @ ("x" | "y" | "z" | "w"))) = name.rsplit_once('.') {
            let (numbers, index) = (self.lookup_within(vector, depth)?, "xyzw".find(letter));
            let number = index.and_then(|index| numbers.get(index));
            return number.map(|&n| vec![n]).ok_or_else(|| {
                Fault::NoComponent { vector: vector.into(), letter: letter.into() }.into()
            });
        }
        if let Some(value) = self.macro_value(name) {
            let number = value.parse().map_err(|_| Fault::NotANumber { word: value.into() })?;
            return Ok(vec![number]);
        }
        let resources = self.job.resources.iter().map(|resource| resource.name.text.as_str());
        let constants = self.job.constants.iter().map(|constant| constant.name.text.as_str());
        let known = resources.chain(constants).chain(self.indices.iter().map(|(name, _)| *name));
        Err(Fault::unknown("name", head(name), known).into())
    }

    /// One that the job leaves undefined with `false` is 0, as in `#if`.
    fn macro_value(&self, name: &str) -> Option<&str> {
        let given = self.job.language.defines.iter().rfind(|(other, _)| other == name);
        let own = || self.job.code.defines.iter().rfind(|(other, _)| other == name);
        given.map(|it| it.1.as_str()).or_else(|| Some(own()?.1.as_deref().unwrap_or("0")))
    }

    fn measure(&self, index: usize, property: &str) -> Result<Vec<Number>> {
        let name = &self.job.resources[index].name.text;
        let Some(memory) = &self.memories[index] else { fail!(Null { name: name.clone() }) };
        if property.starts_with('[') {
            return memory.scalars_at(name, property, self.job.resources[index].plain);
        }
        let path = format!(".{property}");
        let (extent, property) = match split_mip(&path) {
            Some(("", level, rest)) => {
                (memory.mip(name, level)?.extent, rest.strip_prefix('.').unwrap_or("size"))
            }
            _ => (memory.extent, property),
        };
        let extent = extent.in_texels(memory.samples())?;
        let values = match property {
            "size" => extent.axes(),
            "count" => vec![extent.count() as u64],
            "width" => vec![extent.size[0].into()],
            "height" => vec![extent.size[1].into()],
            "depth" => vec![extent.size[2].into()],
            "mips" => vec![extent.mips.into()],
            "samples" => vec![memory.samples().into()],
            "counter" => vec![memory.buffer()?.count()?.into()],
            _ => {
                let known =
                    ["size", "count", "width", "height", "depth", "mips", "samples", "counter"];
                let choices = Choices::new(property, known);
                fail!(UnknownProperty { property: property.into(), choices })
            }
        };
        Ok(values.into_iter().map(|value| Number::Integer(value.into())).collect())
    }
}

/// Makes every resource after those that it depends on.
pub fn create_all(job: &Job, wiring: &Wiring, device: &Device) -> Result<Vec<Option<Memory>>> {
    let mut memories = vec![None; job.resources.len()];
    let needs = job.resources.iter().map(|resource| dependencies(job, resource, wiring));
    let mut pending: VecDeque<_> = needs.enumerate().collect();
    let mut is_made = vec![false; job.resources.len()];
    while let Some(&(first, _)) = pending.front() {
        let is_ready = |needs: &[usize]| needs.iter().all(|&needed| is_made[needed]);
        let Some(next) = pending.iter().position(|(_, needs)| is_ready(needs)) else {
            let name = &job.resources[first].name;
            return Err(name.error(Fault::CircularSize { name: name.text.clone() }));
        };
        let (index, _) = pending.remove(next).expect("it was just found");
        is_made[index] = true;
        let resource = &job.resources[index];
        let scope =
            Scope { job, memories: &memories, wiring, frame: &Frame::numbered(0), indices: &[] };
        let memory = create(resource, &wiring.roles[index], device, scope);
        memories[index] = memory
            .map_err(|error| error.in_resource(&resource.name.text))
            .at(&resource.name.place)?;
    }
    Ok(memories)
}

fn dependencies(job: &Job, resource: &Resource, wiring: &Wiring) -> Vec<usize> {
    let mut names: Vec<_> = resource.formulas().into_iter().flat_map(|f| f.names()).collect();
    if let Origin::View(view) = &resource.origin {
        names.push(&view.of.text);
    }
    let mut next = 0;
    while let Some(&name) = names.get(next) {
        let constants = job.constants.iter().filter(|c| head(&c.name.text) == head(name));
        for more in constants.flat_map(|constant| constant.value.names()) {
            if !names.contains(&more) {
                names.push(more);
            }
        }
        next += 1;
    }
    let index = |name| {
        if head(name) == "iResolution" {
            wiring.shown
        } else {
            Some(wiring.positions.resource_in(name)?.0)
        }
    };
    names.into_iter().filter_map(index).collect()
}

fn create(
    resource: &Resource,
    role: &Role,
    device: &Device,
    scope: Scope<'_>,
) -> Result<Option<Memory>> {
    let lookup: Lookup<'_> = &|name| scope.lookup(name);
    let (memory, filled) = match &resource.origin {
        Origin::Null => return Ok(None),
        _ if role.is_left_out => return Ok(None),
        Origin::Own(storage) => allocate(resource, storage, role, device, lookup)?,
        Origin::View(view) => {
            let Some(parent) = &scope.memories[scope.wiring.positions.find(&view.of)?] else {
                fail!(Null { name: view.of.text.clone() })
            };
            let memory = narrow(resource, view, role, parent, lookup)?;
            let count = memory.extent.count();
            (memory, count)
        }
    };
    match &resource.counter {
        Some(count) => memory.buffer()?.set_count(count.count(lookup)?)?,
        None if role.is_consumed => memory.buffer()?.set_count(filled as u32)?,
        None => {}
    }
    Ok(Some(memory))
}

fn target(resource: &Resource, role: &Role, dimension: Dimension) -> Result<Target> {
    let mut declared = match (role.declared.clone(), resource.format) {
        (Some(Declared::Words | Declared::Elements(_)), Some(format)) if !role.is_constants => {
            fail!(NeedlessFormat { format })
        }
        // The bytes of a constant buffer may stop short of its declared end.
        (Some(_), _) if role.is_constants && resource.plain.is_some() => Declared::Words,
        (Some(declared), _) => declared,
        (None, Some(format)) => Declared::of_format(format, dimension),
        (None, None) => Declared::Words,
    };
    match &mut declared {
        Declared::Texels(texels) => texels.writable |= role.is_written,
        Declared::Elements(element) if element.components.is_empty() => {
            fail!(EmptyElement { element: element.name.clone() })
        }
        _ => {}
    }
    let name = Some(resource.name.text.clone());
    Ok(Target { format: resource.format, plain: resource.plain, name, ..Target::new(declared) })
}

/// That of a resource with a format, unless a variable decides. An element of a heap has the first
/// that fits of those that the shader takes from the heap.
fn own_dimension(storage: &Storage, role: &Role, axes: Option<usize>) -> Dimension {
    use Dimension::*;
    let fitting: &[_] = match axes {
        Some(2) => &[D2, D1Array],
        Some(3) => &[D2Array, Cube, CubeArray, D3],
        None if storage.holds_picture() => &[D2, D2Array, Cube, CubeArray, D3],
        None if storage.samples.is_some() => &[D2],
        _ => &[Buffer, D1],
    };
    let taken = fitting.iter().copied().find(|it| role.heap_dimensions.contains(it));
    storage.dimension.or(taken).unwrap_or(fitting[0])
}

/// Also returns how many elements have contents.
fn allocate(
    resource: &Resource,
    storage: &Storage,
    role: &Role,
    device: &Device,
    lookup: Lookup<'_>,
) -> Result<(Memory, usize)> {
    let axes = storage.size.as_ref().map(|size| size.counts(lookup)).transpose()?;
    let mut target =
        target(resource, role, own_dimension(storage, role, axes.as_ref().map(Vec::len)))?;
    let (declared, samples) = (target.dimension(), storage.samples.unwrap_or(1));
    if storage.dimension.is_some_and(|given| given != declared) {
        fail!(NeedlessDimension { declared });
    }
    if storage.samples.is_some() && !matches!(declared, Dimension::D2 | Dimension::D2Array) {
        fail!(NeedlessSamples);
    }
    if let (Some(axes), Some(size)) = (&axes, &storage.size) {
        let extent = Extent::new(target.dimension(), axes).at(&size.place)?;
        let mips = if storage.mips.is_some() { extent.most_mips() } else { 1 };
        target.extent = Some(Extent { mips, ..extent }.widened(samples)?);
    }
    let contents = storage.source.as_ref().map(|source| source.load(&target)).transpose()?;
    let (element, mut extent) = match (&contents, target.extent) {
        (None, None) => fail!(NoSize),
        (None, Some(extent)) => (target.element(), extent.mip(0)),
        (Some(contents), None) => (contents.element.clone(), contents.extent),
        (Some(contents), Some(extent)) => {
            let given = contents.extent;
            if given.size != extent.size && !(extent.is_buffer() && given.count() < extent.count())
            {
                fail!(SizeMismatch { size: extent, contents: given });
            }
            (contents.element.clone(), Extent { size: extent.size, ..given })
        }
    };
    if role.is_constants && target.declared == Declared::Words {
        extent = Extent::buffer(extent.count().next_multiple_of(4))?;
    }
    extent.mips = match storage.mips {
        Some(_) if extent.is_buffer() => fail!(BufferMips),
        Some(Mips::Count(mips)) => mips,
        None if !storage.generate_mips || extent.is_buffer() => extent.mips,
        None | Some(Mips::All) => extent.most_mips(),
    };
    let memory = Memory::zeroed(device, target.declared, element, extent, samples)?;
    let Some(mut contents) = contents else { return Ok((memory, 0)) };
    if contents.extent.mips > extent.mips {
        contents = contents.with_mips(extent.mips);
    } else if storage.generate_mips {
        contents = contents.generate_mips(extent.mips)?;
    }
    let filled = contents.extent.count();
    memory.write(contents)?;
    Ok((memory, filled))
}

fn narrow(
    resource: &Resource,
    view: &View,
    role: &Role,
    parent: &Memory,
    lookup: Lookup<'_>,
) -> Result<Memory> {
    let mut target = target(resource, role, parent.extent.dimension)?;
    if role.declared.is_none() && resource.format.is_none() {
        target.declared = parent.declared.clone();
    }
    if role.is_constants {
        target.declared = Declared::Words;
    }
    target.format = target.format.or(parent.element.format);
    let element = target.element();
    let range = |span: &Span, length: usize| {
        let first = span.first.as_ref().map_or(Ok(0), |first| first.count(lookup))?;
        let end = match &span.count {
            Some(count) => first.saturating_add(count.count(lookup)?),
            None => first.max(length as u32),
        };
        Result::<_>::Ok(first..end)
    };
    let is_given = |span: &Span| span.first.is_some() || span.count.is_some();
    let (object, extent) = match &parent.object {
        Object::Buffer(_) if is_given(&view.mips) || is_given(&view.slices) => {
            fail!(BufferView)
        }
        Object::Texture(_) if is_given(&view.elements) => {
            fail!(TextureView)
        }
        Object::Buffer(buffer) => {
            let unit = if role.is_constants { 16 } else { element.size };
            let (length, units) =
                (buffer.len() / unit, range(&view.elements, buffer.len() / unit)?);
            if units.end as usize > length {
                fail!(LongView { end: units.end, of: view.of.text.clone(), length });
            }
            let part = buffer.slice(units.start as usize * unit..units.end as usize * unit)?;
            let extent = Extent::buffer(part.len() / element.size)?;
            (Object::of_buffer(part, element.format)?, extent)
        }
        Object::Texture(texture) => {
            let Some(format) = element.format.filter(|_| target.dimension() != Dimension::Buffer)
            else {
                fail!(BufferOfTexture { of: view.of.text.clone() })
            };
            let mut part = texture
                .with_format(format)?
                .mips(range(&view.mips, parent.extent.mips as usize)?)?;
            if is_given(&view.slices) {
                part = part.slices(range(&view.slices, part.size()[2] as usize)?)?;
            }
            let Extent { size, mips, .. } = Extent::of(&part.desc());
            let dimension =
                if size[2] > 1 { target.dimension().arrayed() } else { target.dimension() };
            (Object::Texture(part), Extent { dimension, size, mips })
        }
    };
    Ok(Memory { object, declared: target.declared, element, extent })
}
