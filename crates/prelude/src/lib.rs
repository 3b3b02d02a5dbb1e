//! Textures and transcendentals written in HLSL, for groupshared devices that lack them.
//!
//! A device states in a [`Key`] what it cannot do itself, and [`expand`] replaces those operations
//! by calls to functions from the `hlsl` folder, which the build script has compiled to IR and
//! which are specialised on the key as they are linked. What is left of an emulated texture or
//! typed buffer is a `Buffer<uint4>` that moves raw texels by their index. Whatever may change
//! without new code, such as sizes and pitches, is read from one extra constant buffer that
//! [`Key::write_parameters`] fills.

#![forbid(unsafe_code)]

mod key;
mod library;
mod link;
mod parameters;
mod relocate;
mod routine;
mod site;
mod stored;
mod textures;
mod transcendentals;

use groupshared_backend::{Error, Result};
use groupshared_ir::{Handle, Resource, ValidModule};
use groupshared_passes::split_choices;

pub use key::{Emulation, Key, SamplerState, Treatment, raw_format};

/// The module without the operations that `key` asks to have emulated.
///
/// Resources keep their handles, and one for the parameters follows them if
/// [`Key::parameter_size`] is not zero. This recurses as deep as blocks nest.
pub fn expand(module: &ValidModule, key: &Key) -> Result<ValidModule> {
    let has_textures = textures::needed(key);
    if !(has_textures || key.transcendentals && transcendentals::needed(module)) {
        return Ok(module.clone());
    }
    let mut module = module.clone().into_module();
    if has_textures {
        // One copy of a routine serves all the elements of an array that are treated alike.
        let treatment = |resource: Handle<Resource>| key.resources[resource.index()];
        split_choices(&mut module, treatment)
            .map_err(|error| Error::Unsupported(error.to_string()))?;
        textures::expand(&mut module, key);
    }
    // This comes last because sRGB and gradients use `pow` and `log2`.
    if key.transcendentals && transcendentals::needed(&module) {
        transcendentals::expand(&mut module);
    }
    ValidModule::new(module).map_err(|fault| Error::Internal(fault.to_string()))
}
