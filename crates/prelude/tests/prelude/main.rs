//! Runs expanded modules on the interpreter, and compares them with `f64` and with the
//! interpreter's own textures, which share no code with the prelude.

mod harness;
mod math;
mod sampling;
mod texels;
