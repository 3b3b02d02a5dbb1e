//! Names that a job has too many or too few of.

use std::collections::HashSet;

use groupshared::reflect::{self, ResourceKind};
use groupshared::{Program, Sampler};

use super::Programs;
use super::variables::{Named, Variable, constant_heads, constant_members, head};
use super::wiring::Wiring;
use crate::job::{Constant, Formula, Job, Name, Pass};
use crate::{Choices, Fault, Result};

/// What nothing uses is most likely a typo, unless FXC may have left it out of a compiled shader.
pub fn refuse_unused(job: &Job, programs: &Programs, wiring: &mut Wiring) -> Result<()> {
    let mentioned: Vec<_> = formulas(job).into_iter().flat_map(Formula::names).collect();
    let declared: Vec<_> = programs.iter().flat_map(Program::resources).map(|r| &*r.name).collect();
    let members: Vec<_> = programs.iter().flat_map(constant_members).map(|m| &*m.name).collect();

    let is_known = |name: &str| programs.iter().any(|it| Variable::named(it, name).is_some());

    let measured: Vec<_> =
        mentioned.iter().filter_map(|n| Some(wiring.positions.resource_in(n)?.0)).collect();
    let is_idle = |index: &usize| !wiring.roles[*index].is_used && !measured.contains(index);
    let idle: Vec<_> = (0..job.resources.len()).filter(is_idle).collect();
    let resources = idle.iter().map(|&index| &job.resources[index].name);
    let bound: Vec<_> = job.dispatches().flat_map(|(_, dispatch)| &dispatch.bind).collect();
    let is_unbound = |name: &&Name| {
        !mentioned.contains(&&*name.text) && bound.iter().all(|(_, it)| it.name.text != name.text)
    };
    for name in resources.chain(job.samplers.iter().map(|(name, _)| name).filter(is_unbound)) {
        if is_known(&name.text) || reflect::Table::is_of_heap(&name.text) {
            continue;
        }
        let Name { text: name, place } = name.clone();
        return Err(place.error(if members.contains(&&*name) {
            Fault::IsConstant { name }
        } else if declared.contains(&&*format!("{name}[0]")) {
            Fault::IsArray { name }
        } else {
            let known = declared.iter().copied().filter(|&name| name != "$Globals");
            let choices = Choices::new(&name, known);
            let is_given =
                |nearest: &String| job.resources.iter().any(|it| it.name.text == *nearest);
            if programs.has_bytecode && choices.nearest.as_ref().is_none_or(is_given) {
                continue;
            }
            Fault::UnknownVariable { choices, name }
        }));
    }

    for index in idle {
        let name = &job.resources[index].name.text;
        wiring.roles[index].is_left_out = !is_known(name) && !reflect::Table::is_of_heap(name);
    }

    let mut heads: HashSet<_> = programs.iter().flat_map(constant_heads).collect();
    heads.extend(mentioned.iter().map(|name| head(name)));
    for Constant { name, .. } in &job.constants {
        if heads.contains(head(&name.text)) {
            continue;
        }
        let Name { text: name, place } = name.clone();
        return Err(place.error(match declared.contains(&&*name) {
            true => Fault::IsResource { name },
            false => Fault::UnknownConstant { choices: Choices::new(head(&name), members), name },
        }));
    }
    Ok(())
}

/// Whether a shader declares the constant, or an expression uses it.
pub fn knows_constant(job: &Job, programs: &Programs, name: &str) -> bool {
    programs.iter().any(|program| constant_heads(program).contains(head(name)))
        || formulas(job).into_iter().flat_map(Formula::names).any(|it| head(it) == head(name))
}

/// The library would refuse these too, but only after the inputs were read, and without advice.
pub fn refuse_unbound(job: &Job, programs: &Programs, wiring: &Wiring) -> Result<()> {
    for ((place, _), wires) in job.dispatches().zip(&wiring.dispatches) {
        let program = programs.get(wires.program);
        let bound = Named::new(program, wires.bindings.iter().map(|(name, _)| &*name.text));
        let is_missing = |variable: &&reflect::Resource| {
            let has_default = match variable.kind {
                ResourceKind::Constants { .. } => true,
                ResourceKind::Sampler { .. } => Sampler::from_name(&variable.name).is_some(),
                _ => false,
            };
            variable.used && variable.table.is_none() && !has_default && !bound.has(variable)
        };
        let variables: Vec<_> = program.resources().iter().filter(is_missing).cloned().collect();
        if !variables.is_empty() {
            return Err(place.error(Fault::Unbound { variables }));
        }
    }
    Ok(())
}

fn formulas(job: &Job) -> Vec<&Formula> {
    let mut all: Vec<_> = job.constants.iter().map(|constant| &constant.value).collect();
    all.extend(job.resources.iter().flat_map(|resource| resource.formulas()));
    all.extend(job.all_passes().into_iter().flat_map(Pass::formulas));
    all
}
