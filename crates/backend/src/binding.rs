//! What a dispatch binds to each resource of a kernel.

use groupshared_ir::Format;

use crate::{Buffer, SamplerDesc, Table, Texture};

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    /// Reads and sizes are zero, and writes are dropped. Never for a sampler.
    Null,
    /// The contents of a constant buffer for this dispatch alone: whole rows of 16 bytes, at most
    /// 4096. The shader reads zeros past them.
    Constants(&'a [u8]),
    /// For a constant, raw, structured or typed buffer.
    Buffer(BufferView<'a>),
    Texture(TextureView<'a>),
    Sampler(&'a SamplerDesc),
    /// For an unbounded array or a heap, which takes nothing else but `Null`.
    Table(TableView<'a>),
}

#[derive(Clone, Copy)]
pub struct TableView<'a> {
    pub table: &'a Table,
    /// The descriptor that the shader's index 0 stands for.
    pub first: u32,
}

#[derive(Clone, Copy)]
pub struct BufferView<'a> {
    pub buffer: &'a Buffer,
    /// In bytes: a multiple of the stride or texel size, 16 for a raw view and 256 for constants.
    /// Drivers' own alignments are the device's business.
    pub offset: u64,
    /// In bytes: whole elements, words or rows, perhaps none.
    pub size: u64,
    /// Present exactly for a typed buffer.
    pub format: Option<Format>,
    /// A buffer of one `uint`, present whenever the kernel steps this view's hidden counter.
    pub counter: Option<&'a Buffer>,
}

/// Part of a texture, seen with the dimension that the shader declares.
#[derive(Clone, Copy)]
pub struct TextureView<'a> {
    pub texture: &'a Texture,
    /// Of the same texel size as the texture's own; the bits are reinterpreted. Never sRGB for
    /// writing.
    pub format: Format,
    pub first_mip: u32,
    /// One, for writing.
    pub mips: u32,
    /// For a 3D texture, depth slices of a writable view; a read-only one has them all.
    pub first_slice: u32,
    pub slices: u32,
}
