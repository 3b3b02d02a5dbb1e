//! Textures and transcendentals written in HLSL, for groupshared devices that lack them.
//!
//! A device states in a [`Key`] what it cannot do itself, and [`expand`] replaces those operations
//! by calls to functions from the `hlsl` folder, which the build script has compiled to IR and
//! which are specialised on the key as they are linked. What is left of an emulated texture or
//! typed buffer is a `Buffer<uint4>` that moves raw texels by their index. Whatever may change
//! without new code, such as sizes and pitches, is read from one extra constant buffer that
//! [`Key::write_parameters`] fills or, for a descriptor, from a [`Directory`].

#![forbid(unsafe_code)]

mod directory;
mod key;
mod library;
mod link;
mod parameters;
mod relocate;
mod routine;
mod site;
mod stored;
mod tables;
mod textures;
mod traits;
mod transcendentals;

use groupshared_backend::{Error, Result};
use groupshared_ir::{Handle, Resource, ValidModule};
use groupshared_passes::split_choices;

pub use directory::Directory;
pub use key::{Emulation, Key, SamplerState, TableKey, Treatment, raw_format};
pub use tables::Member;

pub struct Expansion {
    /// Resources keep their handles. One for the parameters follows them if [`Key::parameter_size`]
    /// is not zero, then a raw buffer for each directory, and then the members.
    pub module: ValidModule,
    pub members: Vec<Member>,
}

/// The module without the operations that `key` asks to have emulated. This recurses as deep as
/// blocks nest.
pub fn expand(module: &ValidModule, key: &Key) -> Result<Expansion> {
    let (has_textures, mut members) = (textures::needed(key), Vec::new());
    if !(has_textures || key.transcendentals && transcendentals::needed(module)) {
        return Ok(Expansion { module: module.clone(), members });
    }
    let mut module = module.clone().into_module();
    if has_textures {
        // One copy of a routine serves all the elements of an array that are treated alike.
        let treatment = |resource: Handle<Resource>| key.resources[resource.index()];
        split_choices(&mut module, treatment)
            .map_err(|error| Error::Unsupported(error.to_string()))?;
        let size = key.parameter_size(&module);
        if size > 0 {
            module.resources.push(parameters::resource(size));
        }
        if !key.tables.is_empty() {
            members = tables::expand(&mut module, key);
        }
        textures::expand(&mut module, key, &members);
    }
    // This comes last because sRGB and gradients use `pow` and `log2`.
    if key.transcendentals && transcendentals::needed(&module) {
        transcendentals::expand(&mut module);
    }
    let module = ValidModule::new(module).map_err(|fault| Error::Internal(fault.to_string()))?;
    Ok(Expansion { module, members })
}
