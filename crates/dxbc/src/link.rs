//! Makes a module of a program.

use std::sync::Arc;

use groupshared_ir::{
    Arena, Function, Handle, Log, Module, Resource, ResourceKind, StructuredAccess,
};
use groupshared_passes::{ResourceUse, Usage, compact_bindings};

use crate::fault::Result;
use crate::interface::Interface;
use crate::listing::Listing;
use crate::program::{Declaration, Program};
use crate::read::Reflection;
use crate::recover::{keep_literal, recover};
use crate::translate::{Translation, translate};
use crate::{debug, limits};

pub fn link(
    name: &str,
    program: &Program,
    reflection: &Reflection,
    listing: &Listing,
    is_for_debugging: bool,
) -> Result<Module> {
    let group_size = group_size(program)?;
    let mut interface = Interface::new(program, reflection, listing)?;
    let Translation { code, memories, messages } =
        translate(program, &mut interface, listing, is_for_debugging)?;
    let span = listing.span_at(program.offset);
    let mut entry = Function { name: name.to_owned(), span, ..Function::default() };
    code.draft.finish(&mut entry);
    let mut module = Module {
        name: name.to_owned(),
        group_size,
        wave_size: None,
        has_square_quads: false,
        entry: Handle::new(0),
        functions: [entry].into_iter().collect(),
        variables: code.variables,
        resources: Arena::default(),
        resource_arrays: code.resource_arrays,
        unused_resources: Vec::new(),
        messages,
        sources: listing.sources.clone(),
        debug: Arc::default(),
    };
    if is_for_debugging {
        keep_literal(&mut module, &memories);
        debug::describe(&mut module);
    } else {
        recover(&mut module, &memories).ok_or_else(|| {
            fault!(program.offset, "the shader has too many branches for its registers")
        })?;
    }
    bind_resources(&mut module, interface.resources);

    let usage = Usage::of(&module);
    for (resource, used) in module.resources.as_mut_slice().iter_mut().zip(&usage.resources) {
        infer_from_use(resource, used, reflection.bindings.is_empty());
    }
    Ok(module)
}

fn group_size(program: &Program) -> Result<[u32; 3]> {
    let mut sizes = program.declarations.iter().filter_map(|(offset, it)| match it {
        Declaration::GroupSize(size) => Some((*offset, *size)),
        _ => None,
    });
    let first = sizes.next();
    let (offset, size) =
        first.ok_or_else(|| fault!(program.offset, "no `dcl_thread_group` follows"))?;
    if let Some((offset, _)) = sizes.next() {
        return Err(fault!(offset, "the size of a group is declared twice"));
    }
    let (most @ [x, y, z], threads) = (limits::GROUP_SIZE, limits::GROUP_THREADS);
    ensure!(
        (0..3).all(|axis| (1..=most[axis]).contains(&size[axis]))
            && size.iter().product::<u32>() <= threads,
        offset,
        "a group must have 1 to {threads} threads, and at most {x}, {y} and {z} along its axes"
    );
    Ok(size)
}

fn bind_resources(module: &mut Module, declared: Arena<Resource>) {
    let used = compact_bindings(module);
    for (position, resource) in declared.into_iter().enumerate() {
        match used.binary_search(&Handle::new(position)) {
            Ok(_) => _ = module.resources.push(resource),
            Err(_) if resource.name == Log::RESOURCE => module.messages.clear(),
            Err(_) => module.unused_resources.push(resource),
        }
    }
}

/// Fills in what a declaration leaves open.
fn infer_from_use(resource: &mut Resource, used: &ResourceUse, is_stripped: bool) {
    match &mut resource.kind {
        ResourceKind::Structured { access: access @ StructuredAccess::Indexed, .. }
            if used.is_counted() =>
        {
            *access = match used.incremented_at {
                _ if !is_stripped => StructuredAccess::Counted,
                Some(_) => StructuredAccess::Append,
                None => StructuredAccess::Consume,
            };
        }
        ResourceKind::Texels { texel, .. } if used.atomic.is_some() => {
            texel.declared.components = 1
        }
        _ => {}
    }
}
