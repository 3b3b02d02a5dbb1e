//! Which resource goes to which variable, and what that makes of each resource.

use std::collections::{HashMap, HashSet};

use groupshared::reflect::{self, Access, ResourceKind};
use groupshared::{Program, Sampler};
use groupshared_files::data::{Declared, Dimension};

use super::Programs;
use super::frame::Frame;
use super::variables::{Named, Variable, constant_heads, constant_members, head};
use crate::error::Context;
use crate::job::{
    Action, Argument, Constant, Dispatch, Formula, Grid, Job, Name, Origin, Reference, Resource,
};
use crate::{Choices, Fault, Result};

/// The names of a job, resolved against its shaders.
pub struct Wiring {
    /// One for each dispatch of the job, in order.
    pub dispatches: Vec<Wires>,
    /// One for each resource of the job.
    pub roles: Vec<Role>,
    /// The texture that `view` shows and that `iResolution` measures.
    pub shown: Option<usize>,
    pub positions: Positions,
}

pub struct Wires {
    pub program: usize,
    /// The name or register of a variable, and what it gets.
    pub bindings: Vec<(Name, Bound)>,
    /// Those of the job that the shader declares, then its arguments, then those of the pass.
    pub constants: Vec<Constant>,
    pub frame_constants: Vec<(&'static str, usize)>,
}

pub enum Bound {
    /// Perhaps just one of its mips.
    Resource(usize, Option<Formula>),
    Sampler(Sampler),
}

/// What the passes do with a resource.
#[derive(Clone, Default)]
pub struct Role {
    /// Absent if no shader sees it.
    pub declared: Option<Declared>,
    pub is_constants: bool,
    pub is_written: bool,
    pub is_counted: bool,
    pub is_appended: bool,
    /// Whether the first thing done with it is to consume from it.
    pub is_consumed: bool,
    pub is_used: bool,
    /// It is taken for one that FXC left out of a compiled shader, and is not made.
    pub is_left_out: bool,
    /// For an element of a heap, those of the types that shaders take from it.
    pub heap_dimensions: Vec<Dimension>,
    /// Whether `declared` is from a variable that an entry point reaches.
    is_reached: bool,
}

impl Role {
    /// Of what links carry, which only ever grows.
    fn knows_as_much(&self, other: &Self) -> bool {
        let facts = |it: &Self| {
            [it.declared.is_some(), it.is_used, it.is_written, it.is_counted, it.is_appended]
        };
        facts(self) == facts(other)
    }
}

/// Those of the job's resources, by name.
pub struct Positions(HashMap<String, usize>);

impl Positions {
    pub fn find(&self, name: &Name) -> Result<usize> {
        self.0.get(&name.text).copied().ok_or_else(|| {
            let mut known: Vec<_> = self.0.iter().collect();
            known.sort_by_key(|&(_, position)| position);
            let choices =
                Choices::new(&name.text, known.into_iter().map(|(name, _)| name.as_str()));
            name.error(Fault::UnknownResource { name: name.text.clone(), choices })
        })
    }

    /// The resource that a name in an expression, such as `Photo.width` or `Sums[0]`, starts with.
    pub fn resource_in<'n>(&self, name: &'n str) -> Option<(usize, &'n str)> {
        let parted = name.match_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
        let indexed = name.match_indices('[').map(|(at, _)| name.split_at(at));
        let mut readings = [(name, "size")].into_iter().chain(parted.rev()).chain(indexed.rev());
        readings.find_map(|(resource, property)| Some((*self.0.get(resource)?, property)))
    }
}

impl Wiring {
    pub fn new(job: &Job, programs: &Programs) -> Result<Self> {
        let roles = vec![Role::default(); job.resources.len()];
        let positions =
            Positions(job.resources.iter().map(|it| it.name.text.clone()).zip(0..).collect());
        let mut wiring = Self { dispatches: Vec::new(), roles, shown: None, positions };
        let mut links = Vec::new();
        for pass in job.all_passes() {
            let mut touch =
                |name| wiring.positions.find(name).inspect(|&i| wiring.roles[i].is_used = true);
            match &pass.action {
                Action::Dispatch(dispatch) => {
                    if let Grid::Indirect { buffer, .. } = &dispatch.grid {
                        touch(buffer)?;
                    }
                    wiring.add_dispatch(job, programs, dispatch)?;
                }
                Action::Copy { from, to } => {
                    links.push((touch(&from.name)?, touch(&to.name)?, Link::Copy))
                }
                Action::Swap(a, b) => links.push((touch(a)?, touch(b)?, Link::Swap)),
                Action::CopyCounter { from, to, .. } => touch(from).and(touch(to)).map(drop)?,
                Action::SetCounter { of: name, .. }
                | Action::Clear { resource: Reference { name, .. }, .. } => {
                    touch(name).map(drop)?
                }
                Action::Nested(_) => {}
            }
        }
        for (index, resource) in job.resources.iter().enumerate() {
            if let Origin::View(view) = &resource.origin {
                let is_sliced = view.slices.first.is_some() || view.slices.count.is_some();
                links.push((wiring.positions.find(&view.of)?, index, Link::View { is_sliced }));
            }
        }
        links.sort_unstable();
        links.dedup();
        // Each round carries what is known one link further.
        for _ in 0..links.len() {
            let before = wiring.roles.clone();
            links.iter().for_each(|&(a, b, link)| wiring.share_roles(a, b, link));
            if wiring.roles.iter().zip(&before).all(|(now, before)| now.knows_as_much(before)) {
                break;
            }
        }
        if let Some(name) = &job.show {
            wiring.shown = Some(wiring.positions.find(name)?);
        }
        Ok(wiring)
    }

    fn add_dispatch(&mut self, job: &Job, programs: &Programs, dispatch: &Dispatch) -> Result<()> {
        let position = programs.position(&dispatch.code.or(&job.code));
        let program = programs.get(position);
        let mut bindings: Vec<(Name, Bound)> = Vec::new();
        let mut bind = dispatch.bind.clone();
        let spelt_out =
            Named::new(program, dispatch.bind.iter().map(|(variable, _)| &*variable.text));
        for Argument { name, value } in &dispatch.arguments {
            if program.resource(&name.text).is_some_and(|variable| !spelt_out.has(variable)) {
                bind.push((name.clone(), value.reference(&name.text)?));
            }
        }
        for (variable, Reference { name, mip }) in &bind {
            if Variable::named(program, &variable.text).is_none()
                && !reflect::Table::is_of_heap(&variable.text)
            {
                let known = program.resources().iter().map(|resource| resource.name.as_str());
                let (name, choices) = (variable.text.clone(), Choices::new(&variable.text, known));
                return Err(variable.error(Fault::UnknownVariable { name, choices }));
            }
            let bound = match job.samplers.iter().find(|(other, _)| other.text == name.text) {
                Some((_, sampler)) if mip.is_none() => Bound::Sampler(*sampler),
                _ => Bound::Resource(self.positions.find(name)?, mip.clone()),
            };
            bindings.push((variable.clone(), bound));
        }
        let resources =
            job.resources.iter().enumerate().map(|(i, r)| (&r.name, Bound::Resource(i, None)));
        let samplers = job.samplers.iter().map(|(name, sampler)| (name, Bound::Sampler(*sampler)));
        let taken = Named::new(program, bind.iter().map(|(variable, _)| &*variable.text));
        let given =
            bind.iter().filter_map(|(variable, _)| Variable::named(program, &variable.text));
        let given: HashSet<_> = given.map(Variable::key).collect();
        let is_free = |it: Variable| !given.contains(&it.key()) && !taken.has(it.declared);
        for (name, bound) in resources.chain(samplers) {
            if Variable::named(program, &name.text).is_some_and(is_free) {
                bindings.push((name.clone(), bound));
            }
        }
        let mut bound_as = HashMap::new();
        for (name, bound) in &bindings {
            // It is of a heap that this entry point does not use.
            let Some(variable) = Variable::named(program, &name.text) else { continue };
            if let Some(other) = bound_as.insert(variable.key(), name) {
                let (first, second) = (other.text.clone(), name.text.clone());
                return Err(name.error(Fault::SameVariable { first, second }));
            }
            if let Bound::Resource(index, _) = *bound {
                self.roles[index].is_used = true;
                match (&job.resources[index], &variable.declared.table) {
                    (Resource { origin: Origin::Null, .. }, _) => {}
                    (_, Some(_)) if variable.index.is_none() => {
                        return Err(
                            name.error(Fault::IsArray { name: variable.declared.name.clone() })
                        );
                    }
                    (resource, Some(reflect::Table::Heap)) => {
                        self.note_heap_use(index, resource, program)
                    }
                    _ => self.note_use(index, variable.declared).at(&name.place)?,
                }
            }
        }
        let constants = constants_of(job, program, dispatch);
        let frame_constants = Frame::NAMES.iter().filter_map(|&name| {
            let scalars =
                constant_members(program).find(|member| member.name == name)?.layout.scalar_count();
            let is_set = constants.iter().any(|constant| head(&constant.name.text) == name);
            (!is_set).then_some((name, scalars))
        });
        let frame_constants = frame_constants.collect();
        self.dispatches.push(Wires { program: position, bindings, constants, frame_constants });
        Ok(())
    }

    fn note_use(&mut self, index: usize, variable: &reflect::Resource) -> Result<()> {
        let role = &mut self.roles[index];
        let access = match variable.kind {
            ResourceKind::Structured { access, .. } => access,
            _ => Access::Indexed,
        };
        if role.declared.is_none() || variable.used && !role.is_reached {
            role.is_reached = variable.used;
            role.declared = Some(Declared::of(variable)?);
            role.is_constants = matches!(variable.kind, ResourceKind::Constants { .. });
        }
        if variable.used {
            role.is_consumed |= access == Access::Consume && !role.is_counted;
            role.is_counted |= access != Access::Indexed;
            role.is_written |= variable.is_writable();
        }
        role.is_appended |= access == Access::Append;
        let is_flat =
            matches!(role.declared, Some(Declared::Texels(t)) if t.dimension == Dimension::D2);
        if variable.used && variable.is_writable() && is_flat {
            self.shown = Some(index);
        }
        Ok(())
    }

    /// Which of the heap's types will see the resource is only known as the shader runs.
    fn note_heap_use(&mut self, index: usize, resource: &Resource, program: &Program) {
        let role = &mut self.roles[index];
        let is_picture =
            matches!(&resource.origin, Origin::Own(storage) if storage.holds_picture());
        let heaps = program.resources().iter().filter(|it| it.table == Some(reflect::Table::Heap));
        for (variable, declared) in heaps.filter_map(|it| Some((it, Declared::of(it).ok()?))) {
            let texels = if let Declared::Texels(texels) = declared { Some(texels) } else { None };
            role.heap_dimensions.extend(texels.map(|it| it.dimension));
            let is_buffer = texels.is_none_or(|it| it.dimension == Dimension::Buffer);
            let may_suit = if resource.format.is_some() { texels.is_some() } else { is_buffer };
            // A picture is taken for an input, in the format that its file has.
            role.is_written |= variable.is_writable() && may_suit && !is_picture;
            let is_flat_colour =
                texels.is_some_and(|it| it.dimension == Dimension::D2 && !it.kind.is_integer());
            if is_picture && resource.format.is_none() && is_flat_colour && !variable.is_writable()
            {
                role.declared.get_or_insert(declared);
            }
        }
    }

    fn share_roles(&mut self, a: usize, b: usize, link: Link) {
        for (from, to) in [(a, b), (b, a)] {
            let (from, is_parent, to) = (self.roles[from].clone(), to == a, &mut self.roles[to]);
            if to.declared.is_none() {
                to.declared = from.declared;
                match (link, &mut to.declared) {
                    (Link::View { .. }, Some(declared)) if from.is_constants => {
                        *declared = Declared::Words
                    }
                    (Link::View { is_sliced: true }, Some(Declared::Texels(texels)))
                        if is_parent =>
                    {
                        texels.dimension = texels.dimension.arrayed();
                    }
                    _ => {}
                }
                to.is_constants = from.is_constants;
            }
            to.is_used |= from.is_used;
            to.is_written |= from.is_written && link != Link::Copy;
            to.is_counted |= from.is_counted && link == Link::Swap;
            to.is_appended |= from.is_appended && link == Link::Swap;
        }
    }
}

/// What a dispatch sets, in order.
pub fn constants_of(job: &Job, program: &Program, dispatch: &Dispatch) -> Vec<Constant> {
    let heads = constant_heads(program);
    let arguments =
        dispatch.arguments.iter().filter(|it| program.resource(&it.name.text).is_none());
    let arguments = arguments.map(|it| Constant { name: it.name.clone(), value: it.value.clone() });
    let is_declared = |constant: &Constant| heads.contains(head(&constant.name.text));
    let shared = job.constants.iter().filter(|constant| is_declared(constant)).cloned();
    shared.chain(arguments.filter(is_declared)).chain(dispatch.constants.iter().cloned()).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    Copy,
    Swap,
    /// From a resource to a view of it.
    View {
        is_sliced: bool,
    },
}
