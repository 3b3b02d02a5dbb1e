//! What a device in host memory supplies, and what it is given to run.

use std::ops::DerefMut;
use std::time::Duration;

use groupshared_ir::{Format, ValidModule};

use super::{HostTable, Lender};
use crate::{
    CheckOptions, Descriptor, DeviceInfo, Finding, Interrupt, KernelOptions, MipLayout, Result,
    SamplerDesc, TextureKind, TextureLayout, TextureView,
};

/// The part of a [`HostBackend`](crate::HostBackend) that runs kernels. The methods that share a
/// name with one of [`Backend`](crate::Backend) do what it says.
pub trait Executor: Sized + Send + Sync + 'static {
    type Memory: DerefMut<Target = [u8]> + Send + Sync + 'static;
    type Kernel: Send + Sync + 'static;
    type Table: Default + Send + Sync + 'static;

    fn info(&self) -> &DeviceInfo;

    /// Exactly `size` zeros, perhaps none, at a multiple of 64 bytes. They never move.
    fn allocate(&self, size: usize) -> Result<Self::Memory>;

    /// The same for a texture, whose longest row has so many bytes.
    fn allocate_texture(&self, size: usize, _row: usize) -> Result<Self::Memory> {
        self.allocate(size)
    }

    fn compile(&self, module: ValidModule, options: &KernelOptions) -> Result<Self::Kernel>;

    /// The descriptor at an index changes from one to another, which has these memories. They stay
    /// where they are while it is in the table, and only commands touch them.
    fn write_table(
        _table: &mut Self::Table,
        _index: u32,
        _change: [Option<&Descriptor>; 2],
        _memories: &[&Self::Memory],
    ) {
    }

    /// Runs to the end, or fails with [`Error::Timeout`](crate::Error::Timeout) or
    /// [`Error::Interrupted`](crate::Error::Interrupted). Calls never overlap. The process may fork
    /// between two, and the child has none of the threads that were kept.
    fn dispatch(&self, kernel: &Self::Kernel, dispatch: Dispatch<'_, Self>) -> Result<()>;

    /// An indirect dispatch runs nothing, because a count is above [`MAX_GROUPS`](crate::MAX_GROUPS).
    fn drop_dispatch(&self, _kernel: &Self::Kernel, _groups: [u32; 3]) {}

    fn compile_time(&self) -> Duration;

    fn set_check_options(&self, _options: CheckOptions) {}

    fn take_findings(&self) -> Vec<Finding> {
        Vec::new()
    }
}

pub struct Dispatch<'a, E: Executor> {
    /// None is zero.
    pub groups: [u32; 3],
    pub timeout: Option<Duration>,
    pub interrupt: &'a Interrupt,
    /// One for each of the module's resources, in order.
    pub bindings: &'a [HostBinding],
    /// Each allocation that the bindings name, once, however many name it.
    pub memories: &'a mut [E::Memory],
    /// Likewise each table.
    pub tables: &'a [&'a HostTable<E>],
    pub lender: Lender<'a, E::Memory>,
}

#[derive(Clone, Copy, Debug)]
pub enum HostBinding {
    Null,
    /// Constants given as bytes arrive this way too, at a multiple of 64 bytes.
    Buffer(HostBuffer),
    Texture(HostTexture),
    Sampler(SamplerDesc),
    Table(HostWindow),
}

/// A [`TableView`](crate::TableView) of one of a dispatch's tables.
#[derive(Clone, Copy, Debug)]
pub struct HostWindow {
    pub table: usize,
    pub first: u32,
}

/// A [`BufferView`](crate::BufferView) of one of a dispatch's memories.
#[derive(Clone, Copy, Debug)]
pub struct HostBuffer {
    pub memory: usize,
    pub offset: usize,
    pub size: usize,
    pub format: Option<Format>,
    /// The memory whose first four bytes are the hidden counter.
    pub counter: Option<usize>,
}

/// A [`TextureView`] of one of a dispatch's memories.
#[derive(Clone, Copy, Debug)]
pub struct HostTexture {
    pub memory: usize,
    /// Of the whole texture.
    pub layout: TextureLayout,
    pub format: Format,
    pub first_mip: u32,
    pub mips: u32,
    pub first_slice: u32,
    pub slices: u32,
}

impl HostTexture {
    pub fn new(view: TextureView<'_>, memory: usize, layout: TextureLayout) -> Self {
        let TextureView { texture: _, format, first_mip, mips, first_slice, slices } = view;
        Self { memory, layout, format, first_mip, mips, first_slice, slices }
    }

    /// The mips of the view, each cut down to the view's slices.
    pub fn mip_layouts(&self) -> impl Iterator<Item = MipLayout> + use<> {
        let Self { layout, first_mip, mips, first_slice, slices, .. } = *self;
        layout.mips().skip(first_mip as usize).take(mips as usize).map(move |mip| {
            let [width, height, depth] = mip.size;
            let slices = match layout.desc.kind {
                TextureKind::D3 => slices.min(depth - first_slice),
                _ => slices,
            };
            MipLayout {
                offset: mip.texel([0, 0, first_slice]),
                size: [width, height, slices],
                ..mip
            }
        })
    }
}
