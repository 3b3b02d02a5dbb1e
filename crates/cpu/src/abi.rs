//! What generated code and the runtime agree on.
//!
//! A kernel is a leaf function of two pointers. The first, shared by all workers and constant for a
//! dispatch, points to a [`Header`] followed by one [`Argument`] for each resource, for the
//! prelude's parameters and for each directory. A descriptor's is in its record. The second
//! points to the worker's scratch memory, aligned to 64 bytes, which starts with a [`Task`]. The
//! rest of it holds anything at all on entry.

use std::sync::atomic::AtomicU32;

use groupshared_ir::{Resource, ResourceKind};

/// The least number of bytes behind [`Header::zeros`]: the largest structure, and a vector more.
pub(crate) const ZERO_BYTES: usize = 2048 + 64;

/// The least [`Argument::length`] of a texture, which counts the room after its last texel.
pub(crate) const TEXTURE_LENGTH: u32 = 2;

#[repr(C)]
pub(crate) struct Header {
    /// What a read out of range is pointed at.
    pub zeros: *const u8,
    pub tables: *const u32,
    /// The kernel returns soon after this stops being zero.
    pub cancel: *const AtomicU32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Argument {
    /// The start of the view. [`Header::zeros`] if `length` is zero.
    pub data: *mut u8,
    /// The hidden counter. Valid whenever the kernel steps it, for a null binding too.
    pub counter: *mut u32,
    /// Elements of a structured or typed buffer, or bytes of a raw or constant one. A constant
    /// buffer is never shorter than the shader declares: the runtime pads it with zeros. A
    /// descriptor's always counts bytes.
    pub length: u32,
}

/// The bytes in each of what code takes a resource's length to count, whatever is bound.
pub(crate) fn unit_of(resource: &Resource, texel_size: u32) -> u32 {
    let unit = match &resource.kind {
        ResourceKind::Structured { element, .. } => element.size,
        ResourceKind::Texels { .. } => texel_size,
        _ => 1,
    };
    assert!(unit as usize <= ZERO_BYTES - 64, "the zeros can stand in for an element");
    unit.max(1)
}

/// A run of groups along X, never empty.
#[repr(C)]
pub(crate) struct Task {
    pub first_group: [u32; 3],
    pub end_x: u32,
}
