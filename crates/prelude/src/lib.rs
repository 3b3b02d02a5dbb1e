//! Textures and transcendentals written in HLSL, for groupshared devices that lack them.
//!
//! A device states in a [`Key`] what it cannot do itself, and [`expand`] replaces those operations
//! by calls to functions from the `hlsl` folder, which the build script has compiled to IR and
//! which are specialised on the key as they are linked. What is left of an emulated texture or
//! typed buffer is a `Buffer<uint4>` that moves raw texels by their index. Whatever may change
//! without new code, such as sizes and pitches, is read from one extra constant buffer that
//! [`Key::write_parameters`] fills.

#![forbid(unsafe_code)]

mod fold;
mod key;
mod library;
mod link;
mod parameters;
mod rewrite;
mod routine;
mod site;
mod stored;
mod textures;
mod transcendentals;

use std::borrow::Cow;

use groupshared_ir::Module;

pub use key::{Key, SamplerState, Treatment, raw_format};

/// The module without the operations that `key` asks to have emulated.
///
/// Resources keep their handles, and one for the parameters follows them if
/// [`Key::parameter_size`] is not zero. Functions that preceded their callers still do.
pub fn expand<'m>(module: &'m Module, key: &Key) -> Cow<'m, Module> {
    let mut module = Cow::Borrowed(module);
    if textures::needed(key) {
        textures::expand(module.to_mut(), key);
    }
    // This comes second because sRGB and gradients use `pow` and `log2`.
    if key.transcendentals && transcendentals::needed(&module) {
        transcendentals::expand(module.to_mut());
    }
    module
}
