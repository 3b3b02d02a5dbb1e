//! Changing constants while a job runs, and listing what there is to change and to look at.

use std::collections::HashSet;
use std::sync::Arc;

use groupshared::Number;
use groupshared::reflect::{Layout, ResourceKind, Scalar, Shape};
use groupshared_files::data::{Element, Extent};

use super::variables::{constant_heads, head};
use super::wiring::{Wires, constants_of};
use super::{Session, dispatch_count};
use crate::job::{Constant, Formula, Job, Name, Pass, is_within};

/// Longer arrays are data, not settings.
const MAX_ELEMENTS: u32 = 16;

/// A scalar, a vector or a matrix that an entry of `[constants]` sets, or could.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tunable {
    /// Such as `radius` or `lights[1].colour`.
    pub name: String,
    /// The type of its scalars. `None` if only the job's expressions use it.
    pub scalar: Option<Scalar>,
    /// Its scalars, as they are now.
    pub values: Vec<Number>,
    /// Whether a change needs a new session: it sizes a resource, or only the setup sees it.
    pub needs_restart: bool,
    /// Whether the setup may see it, and so what a new session starts with.
    pub reaches_setup: bool,
}

impl Session {
    /// The resources that are textures, in the job's order.
    pub fn textures(&self) -> impl Iterator<Item = (&Name, Extent)> {
        let resources = self.job.resources.iter().zip(&self.memories);
        let extents =
            resources.filter_map(|(it, memory)| Some((&it.name, memory.as_ref()?.extent)));
        extents.filter(|(_, extent)| !extent.is_buffer())
    }

    /// The constants of the shaders, then those that only expressions use. It leaves out what the
    /// job computes, what only passes set, and what a [`Frame`](crate::Frame) gives.
    pub fn tunables(&self) -> Vec<Tunable> {
        let (job, mut all) = (&*self.job, Vec::<Tunable>::new());
        let (setup, frames) = self.wiring.dispatches.split_at(dispatch_count(&job.setup));
        let sizes = self.names_behind(job.resources.iter().flat_map(|it| it.formulas()), &[]);
        let [setup, frames] =
            [(&job.setup, setup), (&job.passes, frames)].map(|(passes, wires)| {
                self.names_behind(Pass::flatten(passes).into_iter().flat_map(Pass::formulas), wires)
            });
        let tunable = |name: &str, scalar, values| {
            let [sizes, setup, frames] =
                [&sizes, &setup, &frames].map(|it| it.contains(head(name)));
            let needs_restart = sizes || setup && !frames;
            Tunable {
                name: name.into(),
                scalar,
                values,
                needs_restart,
                reaches_setup: sizes || setup,
            }
        };
        let own = job.dispatches().flat_map(|(_, dispatch)| {
            let constants = dispatch.constants.iter().map(|it| &it.name.text);
            constants.chain(dispatch.arguments.iter().map(|it| &it.name.text))
        });
        let is_shared =
            |name: &&String| job.constants.iter().any(|it| overlap(&it.name.text, name));
        let own: HashSet<_> = own.filter(|name| !is_shared(name)).collect();
        let mut seen = HashSet::new();
        for wires in &self.wiring.dispatches {
            let program = self.kernels[wires.program].program();
            for buffer in program.resources().iter().filter(|it| it.used && it.table.is_none()) {
                let ResourceKind::Constants { layout, defaults, .. } = &buffer.kind else {
                    continue;
                };
                let is_this = |name: &Name| program.resource(&name.text) == Some(buffer);
                if wires.bindings.iter().any(|(name, _)| is_this(name)) {
                    continue;
                }
                for_each_leaf("", layout, defaults, &mut |name, scalar, declared| {
                    let is_given = own.iter().any(|other| overlap(other, name))
                        || wires.frame_constants.iter().any(|(other, _)| *other == name)
                        || is_set_as_part_of(job, &buffer.name);
                    if !is_given && seen.insert(name.to_owned()) {
                        let values = plain_value(job, name, declared);
                        all.extend(values.map(|values| tunable(name, Some(scalar), values)));
                    }
                });
            }
        }
        for Constant { name: Name { text: name, .. }, .. } in &job.constants {
            if !seen.iter().any(|other| overlap(other, name)) {
                seen.insert(name.clone());
                let values = plain_value(job, name, Vec::new());
                let values = values.filter(|values| (1..=4).contains(&values.len()));
                all.extend(values.map(|values| tunable(name, None, values)));
            }
        }
        all
    }

    /// [`Job::tune`], for the passes that have yet to run. Resources keep their sizes and contents.
    pub fn tune(&mut self, name: &str, scalars: impl IntoIterator<Item = Number>) {
        Arc::make_mut(&mut self.job).tune(name, scalars);
        let wires = self.wiring.dispatches.iter_mut().zip(&mut self.passes);
        for ((_, dispatch), (wires, (_, swaps))) in self.job.dispatches().zip(wires) {
            let program = self.kernels[wires.program].program();
            wires.constants = constants_of(&self.job, program, dispatch);
            wires.frame_constants.retain(|(other, _)| *other != head(name));
            *swaps = None;
        }
    }

    /// The heads of the names that some formulas and dispatches depend on.
    fn names_behind<'a>(
        &'a self,
        formulas: impl Iterator<Item = &'a Formula>,
        dispatches: &[Wires],
    ) -> HashSet<&'a str> {
        let job = &*self.job;
        let mut pending: Vec<_> = formulas.flat_map(Formula::names).collect();
        for wires in dispatches {
            pending.extend(constant_heads(self.kernels[wires.program].program()));
        }
        let mut names = HashSet::new();
        while let Some(name) = pending.pop().map(head) {
            if names.insert(name) {
                let constants = job.constants.iter().filter(|it| head(&it.name.text) == name);
                pending.extend(constants.flat_map(|constant| constant.value.names()));
            }
        }
        names
    }
}

fn overlap(a: &str, b: &str) -> bool {
    is_within(a, b) || is_within(b, a)
}

/// Whether the job sets constants by way of their buffer's name.
fn is_set_as_part_of(job: &Job, buffer: &str) -> bool {
    job.constants.iter().any(|constant| constant.name.text == buffer)
}

/// `None` if the job computes it, or sets it only in part or as a part of something else.
fn plain_value(job: &Job, name: &str, declared: Vec<Number>) -> Option<Vec<Number>> {
    match job.constants.iter().rfind(|constant| overlap(&constant.name.text, name)) {
        Some(last) if last.name.text == name => last.value.evaluate(&Formula::no_names).ok(),
        Some(_) => None,
        None => Some(declared),
    }
}

/// Visits each scalar, vector and matrix with its path and its value in `bytes`.
fn for_each_leaf(
    path: &str,
    layout: &Layout,
    bytes: &[u8],
    visit: &mut dyn FnMut(&str, Scalar, Vec<Number>),
) {
    match &layout.shape {
        Shape::Vector { scalar, .. } | Shape::Matrix { scalar, .. } => {
            let components = Element::of(layout).components;
            visit(path, *scalar, components.iter().map(|it| it.read(bytes)).collect());
        }
        Shape::Array { element, length: length @ ..=MAX_ELEMENTS, stride, .. } => {
            for index in 0..*length {
                let bytes = &bytes[(index * stride) as usize..];
                for_each_leaf(&format!("{path}[{index}]"), element, bytes, visit);
            }
        }
        Shape::Struct { members, .. } => {
            for member in members {
                let path =
                    format!("{path}{}{}", if path.is_empty() { "" } else { "." }, member.name);
                for_each_leaf(&path, &member.layout, &bytes[member.offset as usize..], visit);
            }
        }
        _ => {}
    }
}
