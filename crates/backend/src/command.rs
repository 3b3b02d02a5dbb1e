//! The work that a device is given.

use std::ops::Range;

use crate::{Binding, Buffer, Kernel, Region, Table, Texture};

/// No range or region is empty, and the two sides of a copy never overlap. Buffer offsets and
/// sizes may have any alignment.
pub enum Command<'a> {
    Dispatch {
        kernel: &'a Kernel,
        /// One for each of the module's resources, in order.
        bindings: &'a [Binding<'a>],
        groups: Groups<'a>,
    },
    WriteBuffer {
        buffer: &'a Buffer,
        offset: u64,
        bytes: &'a [u8],
    },
    /// Repeats `pattern`, whose length divides the range's.
    FillBuffer {
        buffer: &'a Buffer,
        range: Range<u64>,
        pattern: &'a [u8],
    },
    CopyBuffer {
        from: &'a Buffer,
        range: Range<u64>,
        to: &'a Buffer,
        offset: u64,
    },
    /// `bytes` holds tightly packed rows.
    WriteTexture {
        texture: &'a Texture,
        region: Region,
        bytes: &'a [u8],
    },
    FillTexture {
        texture: &'a Texture,
        region: Region,
        texel: &'a [u8],
    },
    /// Copies bits between textures of one kind and texel size.
    CopyTexture {
        from: &'a Texture,
        region: Region,
        to: &'a Texture,
        mip: u32,
        origin: [u32; 3],
    },
    /// Replaces one descriptor with a view, a sampler or `Null`. The index is below
    /// [`MOST_DESCRIPTORS`](groupshared_ir::Table::MOST_DESCRIPTORS), and a texture has no mapping.
    WriteTable {
        table: &'a Table,
        index: u32,
        binding: Binding<'a>,
        is_read_only: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// None is zero. Any may exceed 65535, so long as thread ids fit in 32 bits. A device may
    /// refuse 2^32 groups or more in all, here and, at the next wait, in an indirect dispatch.
    Direct([u32; 3]),
    /// Three `uint`s at a multiple of 4 bytes, read when the dispatch runs. A count of zero or
    /// above 65535 runs nothing.
    Indirect { buffer: &'a Buffer, offset: u64 },
}

/// What to read back.
pub enum Source<'a> {
    Buffer(&'a Buffer, Range<u64>),
    Texture(&'a Texture, Region),
}

/// Direct3D's limit on the groups along each axis of a dispatch.
pub const MAX_GROUPS: u32 = 65535;
