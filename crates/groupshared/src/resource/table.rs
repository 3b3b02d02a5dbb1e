//! Tables of descriptors.

use std::fmt;

use groupshared_backend::{self as backend, Command};

use crate::error::ensure;
use crate::pass::Slot;
use crate::{Bindable, Device, Null, Result};

/// Buffers, textures and samplers by index, for an unbounded array such as `Texture2D maps[]`, or
/// for `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
///
/// Fill it once, and bind it to any number of variables and passes. Its entries may differ in kind,
/// size and format. One that is empty or that does not suit a declaration reads as zeros there.
///
/// ```
/// # use groupshared::{Device, DeviceKind, Format, Shader};
/// # let device = Device::new(DeviceKind::Check)?;
/// let source = "Texture2D<float> maps[]; RWBuffer<float> Out;
///     [numthreads(2, 1, 1)]
///     void main(uint i : SV_GroupIndex) { Out[i] = maps[NonUniformResourceIndex(3000 * i)][uint2(0, 0)]; }";
/// let kernel = device.kernel(&Shader::from_source("maps.hlsl", source), "main")?;
/// let maps = device.table();
/// maps.set(0, &device.texture_2d(1, 1, Format::R8Unorm, &[255u8])?)?;
/// maps.set(3000, &device.texture_2d(2, 1, Format::R32Float, &[7.0f32, 8.0])?)?;
/// let out = device.zeroed_buffer::<f32>(2)?;
/// kernel.bind("maps", &maps).bind("Out", &out).dispatch([1, 1, 1])?;
/// assert_eq!(out.read()?, [1.0, 7.0]);
/// # Ok::<(), groupshared::Error>(())
/// ```
///
/// Clones and views share the entries. A change is a command like any other: it shows in later
/// dispatches of the passes that have the table, and not in earlier ones. Entries keep their
/// resources alive.
#[derive(Clone)]
pub struct Table {
    device: Device,
    entries: backend::Table,
    first: u32,
}

impl Device {
    /// A table with no entries.
    pub fn table(&self) -> Table {
        Table { device: self.clone(), entries: self.backend().create_table(), first: 0 }
    }
}

impl Table {
    /// Every index is below this, as in Direct3D 12's heaps.
    pub const MOST_ENTRIES: u32 = groupshared_ir::Table::MOST_DESCRIPTORS;

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Puts a [`Buffer`](crate::Buffer), a [`Texture`](crate::Texture) or a
    /// [`Sampler`](crate::Sampler) at an index, in place of what was there.
    ///
    /// A buffer with no format suits any buffer declaration whose stride divides its size.
    pub fn set<'a>(&self, index: u32, resource: impl Bindable<'a>) -> Result<()> {
        self.write(index, &resource.to_entry(&self.device)?, false)
    }

    /// [`set`](Self::set), for a resource that no `RW` declaration is to see. On `gpu`, a kernel
    /// that writes textures through a table copies all those that it might write, and not these.
    pub fn set_read_only<'a>(&self, index: u32, resource: impl Bindable<'a>) -> Result<()> {
        self.write(index, &resource.to_entry(&self.device)?, true)
    }

    /// Leaves an index empty.
    pub fn remove(&self, index: u32) -> Result<()> {
        self.set(index, Null)
    }

    /// A view whose index 0 is this one's `first`.
    pub fn starting_at(&self, first: u32) -> Self {
        Self { first: self.first.saturating_add(first), ..self.clone() }
    }

    pub(crate) fn write(&self, index: u32, entry: &Slot, is_read_only: bool) -> Result<()> {
        let (index, most) = (self.first.saturating_add(index), Self::MOST_ENTRIES);
        ensure!(index < most, "a table has indices below {most}, and {index} is not one");
        let (table, binding) = (&self.entries, entry.binding());
        self.device.submit(Command::WriteTable { table, index, binding, is_read_only })
    }

    /// That of the view from `first` on.
    pub(crate) fn binding(&self, first: u32) -> backend::Binding<'_> {
        let (table, first) = (&self.entries, self.first.saturating_add(first));
        backend::Binding::Table(backend::TableView { table, first })
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("first", &self.first).finish_non_exhaustive()
    }
}
