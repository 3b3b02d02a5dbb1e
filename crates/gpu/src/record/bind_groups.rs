//! Bind groups, kept for as long as what they hold is alive.

use std::sync::Arc;

use groupshared_backend::{Error, Result};
use groupshared_ir::Format;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wgpu::{TextureUsages, TextureViewDimension as Dimension};

use super::stock::Stock;
use crate::buffer::GpuBuffer;
use crate::context::Context;
use crate::format;
use crate::kernel::{GpuKernel, Pipeline};
use crate::plan::Listing;
use crate::sampler::HardwareSampler;
use crate::texture::GpuTexture;

/// The cache starts afresh at this size, which is under Vulkan's least limit on samplers.
const MOST_GROUPS: usize = 2048;

/// What one port holds.
#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    Buffer(&'a GpuBuffer, Span),
    View(&'a GpuTexture, Part),
    Sampler(HardwareSampler),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub offset: u64,
    pub size: u64,
}

impl Span {
    /// What to bind for a view of the resource `name`, and how far into that the view starts.
    pub fn around(context: &Context, name: &str, offset: u64, size: u64) -> Result<(Self, u64)> {
        let start = lead(context, offset);
        let size = (start + size).next_multiple_of(4);
        if size > context.limits.max_storage_buffer_binding_size {
            return Err(Error::Unsupported(format!(
                "the view bound to `{name}` is too large for {} unless it starts at a multiple of {} bytes",
                context.info.name, context.limits.min_storage_buffer_offset_alignment,
            )));
        }
        Ok((Self { offset: offset - start, size }, start))
    }

    pub fn of(self, buffer: &GpuBuffer) -> wgpu::BufferBinding<'_> {
        let size = wgpu::BufferSize::new(self.size);
        wgpu::BufferBinding { buffer: &buffer.raw, offset: self.offset, size }
    }
}

/// How far an offset is after the last place where the driver can bind.
pub(super) fn lead(context: &Context, offset: u64) -> u64 {
    offset % u64::from(context.limits.min_storage_buffer_offset_alignment)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub format: Format,
    pub first_mip: u32,
    pub mips: u32,
    pub first_slice: u32,
    pub slices: u32,
}

/// An [`Entry`] that names its object by identity, or the pipeline that the entries are for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Pipeline(u64),
    Buffer(u64, Span),
    View(u64, Part),
    Sampler(HardwareSampler),
}

#[derive(Default)]
pub(super) struct Cache {
    groups: FxHashMap<Box<[Key]>, wgpu::BindGroup>,
    samplers: FxHashMap<HardwareSampler, wgpu::Sampler>,
    /// By the identities of the pipeline and of each declaration's table, or zero for none.
    stocks: FxHashMap<Box<[u64]>, Arc<Stock>>,
}

/// What a bind group is made from.
enum Resource<'a> {
    Buffer(wgpu::BufferBinding<'a>),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Cache {
    /// There is one entry for each port of the pipeline.
    pub fn get(
        &mut self,
        context: &Context,
        pipeline: &Pipeline,
        entries: &[Entry<'_>],
    ) -> Result<wgpu::BindGroup> {
        let mut key = SmallVec::<[Key; 24]>::new();
        key.push(Key::Pipeline(pipeline.identity.id));
        key.extend(entries.iter().map(|entry| match *entry {
            Entry::Buffer(buffer, span) => Key::Buffer(buffer.identity.id, span),
            Entry::View(texture, part) => Key::View(texture.identity.id, part),
            Entry::Sampler(sampler) => Key::Sampler(sampler),
        }));
        if let Some(group) = self.groups.get(key.as_slice()) {
            return Ok(group.clone());
        }
        if self.groups.len().max(self.samplers.len()) >= MOST_GROUPS {
            self.groups.clear();
            self.samplers.clear();
        }
        let group = context.checked(|| self.create(context, pipeline, entries));
        let group = group.inspect_err(|_| self.samplers.clear())?;
        self.groups.insert(key.into_boxed_slice(), group.clone());
        Ok(group)
    }

    /// `None` for a kernel that declares no table.
    pub fn stock(
        &mut self,
        context: &Context,
        kernel: &GpuKernel,
        pipeline: &Pipeline,
        listings: &[Listing],
    ) -> Result<Option<Arc<Stock>>> {
        let tables = &pipeline.variant.prelude.tables;
        if tables.is_empty() {
            return Ok(None);
        }
        let listing = |resource| listings.iter().find(|it| it.resource == resource);
        let ids = tables
            .iter()
            .map(|table| listing(table.resource).map_or(0, |it| it.contents.id(context)));
        let key: SmallVec<[u64; 16]> = [pipeline.identity.id].into_iter().chain(ids).collect();
        if let Some(stock) = self.stocks.get(key.as_slice()) {
            return Ok(Some(stock.clone()));
        }
        // A table that changes before each dispatch would otherwise leave a stock each time.
        self.forget(context.take_dropped());
        let stock = Stock::new(context, kernel, pipeline, listings, |it| self.sampler(context, it));
        let stock = Arc::new(stock.inspect_err(|_| self.samplers.clear())?);
        self.stocks.insert(key.into_boxed_slice(), stock.clone());
        Ok(Some(stock))
    }

    fn sampler(&mut self, context: &Context, sampler: HardwareSampler) -> wgpu::Sampler {
        let create = || context.device.create_sampler(&sampler.descriptor());
        self.samplers.entry(sampler).or_insert_with(create).clone()
    }

    pub fn forget(&mut self, mut dropped: Vec<u64>) {
        if dropped.is_empty() {
            return;
        }
        dropped.sort_unstable();
        let is_gone = |key: &Key| match key {
            Key::Pipeline(id) | Key::Buffer(id, _) | Key::View(id, _) => {
                dropped.binary_search(id).is_ok()
            }
            Key::Sampler(_) => false,
        };
        self.groups.retain(|key, _| !key.iter().any(is_gone));
        self.stocks.retain(|key, _| key.iter().all(|id| dropped.binary_search(id).is_err()));
    }

    fn create(
        &mut self,
        context: &Context,
        pipeline: &Pipeline,
        entries: &[Entry<'_>],
    ) -> wgpu::BindGroup {
        let resources = pipeline.ports.iter().zip(entries).map(|(port, entry)| match *entry {
            Entry::Buffer(buffer, span) => Resource::Buffer(span.of(buffer)),
            Entry::View(texture, part) => Resource::View(view(texture, port.ty, part)),
            Entry::Sampler(sampler) => Resource::Sampler(self.sampler(context, sampler)),
        });
        let resources: Vec<_> = resources.collect();
        let entries = pipeline.ports.iter().zip(&resources).map(|(port, resource)| {
            let resource = match resource {
                Resource::Buffer(binding) => wgpu::BindingResource::Buffer(binding.clone()),
                Resource::View(view) => wgpu::BindingResource::TextureView(view),
                Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            };
            wgpu::BindGroupEntry { binding: port.binding, resource }
        });
        let entries: Vec<_> = entries.collect();
        let desc =
            wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        context.device.create_bind_group(&desc)
    }
}

pub(super) fn view(
    texture: &GpuTexture,
    binding: wgpu::BindingType,
    part: Part,
) -> wgpu::TextureView {
    let Part { format, first_mip, mips, first_slice, slices } = part;
    let image = texture.image.as_ref().expect("only an image is bound as a view");
    let (dimension, usage) = match binding {
        wgpu::BindingType::StorageTexture { view_dimension, .. } => {
            (view_dimension, TextureUsages::STORAGE_BINDING)
        }
        wgpu::BindingType::Texture { view_dimension, .. } => {
            (view_dimension, TextureUsages::TEXTURE_BINDING)
        }
        _ => unreachable!("a view is bound to a texture port"),
    };
    let (first_slice, slices) = match dimension {
        Dimension::D3 => (0, 1),
        Dimension::D1 | Dimension::D2 => (first_slice, 1),
        Dimension::Cube => (first_slice, 6),
        Dimension::D2Array | Dimension::CubeArray => (first_slice, slices),
    };
    image.create_view(&wgpu::TextureViewDescriptor {
        format: format::texture_format(format),
        dimension: Some(dimension),
        usage: Some(usage),
        base_mip_level: first_mip,
        mip_level_count: Some(mips),
        base_array_layer: first_slice,
        array_layer_count: Some(slices),
        ..Default::default()
    })
}
