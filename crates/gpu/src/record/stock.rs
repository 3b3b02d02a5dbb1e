//! A dispatch's tables as one pipeline reads them: a directory with a list for each declaration, and
//! the bind group of the shelves. It serves until one of the tables changes.

use std::hash::Hash;
use std::sync::atomic::AtomicU64;

use groupshared_backend::{Buffer, Error, HostBinding, HostTexture, Result, Texture};
use groupshared_ir::Resource;
use groupshared_passes::ResourceUse;
use groupshared_prelude::Directory;
use rustc_hash::FxHashMap;
use wgpu::BindingResource;

use super::bind_groups::{Part, Span, view};
use crate::buffer::GpuBuffer;
use crate::context::{Context, lock};
use crate::format;
use crate::kernel::{GpuKernel, Pipeline};
use crate::plan::Listing;
use crate::sampler::HardwareSampler;
use crate::shader::{Content, Port, Route, Shelf};
use crate::table::Entry;
use crate::texture::{GpuTexture, mip_mask};

/// Enough for the widest access, which falls back on the start of a buffer.
const LEAST_BYTES: u64 = 16;

pub(super) struct Stock {
    pub directory: Buffer,
    pub group: Option<wgpu::BindGroup>,
    /// By resource, the offset and length of its list.
    lists: FxHashMap<usize, [u32; 2]>,
    pub twins: Vec<TextureUse>,
    /// They are only read.
    pub images: Vec<TextureUse>,
    /// The recorder's count of outdated images when these were last brought up to date.
    pub refreshed_at: AtomicU64,
}

/// The mips of a texture that a dispatch may read, and those that it may write.
pub(super) struct TextureUse {
    pub texture: Texture,
    pub in_twin: bool,
    pub mips: u32,
    pub written: u32,
}

impl Stock {
    pub fn new(
        context: &Context,
        kernel: &GpuKernel,
        pipeline: &Pipeline,
        listings: &[Listing],
        sampler: impl FnMut(HardwareSampler) -> wgpu::Sampler,
    ) -> Result<Self> {
        let mut shelving = Shelving::new(context, pipeline)?;
        let (mut directory, mut lists) = (Directory::new([0; 8]), FxHashMap::default());
        for Listing { resource, contents, treatments } in listings {
            let Route::Table(own) = pipeline.variant.routes[*resource] else { continue };
            let (declared, used) = (
                &kernel.module.resources.as_slice()[*resource],
                &kernel.usage.resources[*resource],
            );
            let length = contents.entries.last_key_value().map_or(0, |(last, _)| last + 1);
            let list = directory.add_list(length);
            for (&index, entry) in &contents.entries {
                let Ok(class) = treatments.binary_search_by_key(&entry.class, |it| it.0) else {
                    continue;
                };
                let (treatment, descriptor) = (treatments[class].1, &entry.descriptor);
                let [a, b, c, d] =
                    shelving.put(entry, own.of_treatment(treatment), declared, used)?;
                let record = directory.add_record(
                    &descriptor.binding,
                    descriptor.roles,
                    treatment,
                    [a, b, c, d, 0, 0, 0, 0],
                );
                directory.set(list, index, record);
            }
            lists.insert(*resource, [list, length]);
        }
        let (bytes, limit) =
            (size_of_val(directory.words()) as u64, context.info.limits.buffer_view_bytes);
        if bytes > limit {
            return Err(Error::Unsupported(format!(
                "`{}` needs {bytes} bytes to describe its tables, and {} allows {limit}",
                kernel.module.name, context.info.name,
            )));
        }
        let (directory, group) =
            (GpuBuffer::holding(context, directory.words())?, shelving.group(sampler)?);
        let (twins, images) = shelving.textures.items.into_iter().partition(|it| it.in_twin);
        Ok(Self { directory, group, lists, twins, images, refreshed_at: u64::MAX.into() })
    }

    /// The offset and length of a declaration's list, from an index on.
    pub fn list_from(&self, resource: usize, first: u32) -> [u32; 2] {
        Directory::list_from(self.lists.get(&resource).copied().unwrap_or_default(), first)
    }
}

/// Items in the order that they were first asked for.
struct Places<K, T> {
    places: FxHashMap<K, u32>,
    items: Vec<T>,
}

impl<K, T> Default for Places<K, T> {
    fn default() -> Self {
        Self { places: FxHashMap::default(), items: Vec::new() }
    }
}

impl<K: Eq + Hash, T> Places<K, T> {
    fn of(&mut self, key: K, make: impl FnOnce() -> T) -> u32 {
        *self.places.entry(key).or_insert_with(|| {
            self.items.push(make());
            self.items.len() as u32 - 1
        })
    }
}

struct Shelving<'a> {
    context: &'a Context,
    pipeline: &'a Pipeline,
    buffers: Places<(u64, Span), (Buffer, Span)>,
    samplers: Places<HardwareSampler, HardwareSampler>,
    images: FxHashMap<Shelf, Places<(u64, Part), wgpu::TextureView>>,
    textures: Places<(u64, bool), TextureUse>,
}

impl<'a> Shelving<'a> {
    fn new(context: &'a Context, pipeline: &'a Pipeline) -> Result<Self> {
        let (buffers, samplers, images, textures) = Default::default();
        let mut shelving = Self { context, pipeline, buffers, samplers, images, textures };
        if shelving.port(Shelf::Buffers).is_some() {
            let none = GpuBuffer::create(context, LEAST_BYTES)?;
            shelving.buffer(&none, Span { offset: 0, size: LEAST_BYTES });
        }
        Ok(shelving)
    }

    fn port(&self, shelf: Shelf) -> Option<&'a Port> {
        self.pipeline.shelves.as_ref()?.1.iter().find(|it| it.content == Content::Shelf(shelf))
    }

    /// Returns the device's part of the record.
    fn put(
        &mut self,
        entry: &Entry,
        shelf: Shelf,
        declared: &Resource,
        used: &ResourceUse,
    ) -> Result<[u32; 4]> {
        // The code may need nothing of such descriptors but their records.
        let Some(port) = self.port(shelf) else { return Ok([0; 4]) };
        let objects = &entry.descriptor.objects;
        Ok(match entry.descriptor.binding {
            HostBinding::Buffer(view) => {
                let size = view.size as u64;
                let (span, start) =
                    Span::around(self.context, &declared.name, view.offset as u64, size)?;
                let place = if size == 0 { 0 } else { self.buffer(&objects[0], span) };
                let counter = objects.get(1).filter(|_| used.is_counted());
                let counter = counter.map_or(0, |it| self.buffer(it, Span { offset: 0, size: 4 }));
                [place, start as u32, (start + size) as u32, counter]
            }
            HostBinding::Texture(view) if shelf == Shelf::Buffers => {
                self.note_texture(&objects[0], &view, true, used.changes());
                let twin = GpuTexture::of(&objects[0]).twin(self.context)?;
                let size = GpuBuffer::of(twin).raw.size();
                [self.buffer(twin, Span { offset: 0, size }), 0, size as u32, 0]
            }
            HostBinding::Texture(view) => {
                self.note_texture(&objects[0], &view, false, false);
                [
                    self.image(entry, &view, shelf, port),
                    (!format::has_alpha(view.format)).into(),
                    0,
                    0,
                ]
            }
            HostBinding::Sampler(desc) => {
                let (sampler, _) =
                    HardwareSampler::new(&desc, used.gradients, self.context.features);
                [self.samplers.of(sampler, || sampler), 0, 0, 0]
            }
            HostBinding::Null | HostBinding::Table(_) => unreachable!("a descriptor is neither"),
        })
    }

    fn buffer(&mut self, buffer: &Buffer, span: Span) -> u32 {
        self.buffers.of((GpuBuffer::of(buffer).identity.id, span), || (buffer.clone(), span))
    }

    fn image(&mut self, entry: &Entry, seen: &HostTexture, shelf: Shelf, port: &Port) -> u32 {
        let HostTexture { format, first_mip, mips, first_slice, slices, .. } = *seen;
        let (texture, part) = (
            GpuTexture::of(&entry.descriptor.objects[0]),
            Part { format, first_mip, mips, first_slice, slices },
        );
        self.images.entry(shelf).or_default().of((texture.identity.id, part), || {
            let mut views = lock(&entry.views);
            let known = views.iter().position(|it| it.0 == shelf).unwrap_or_else(|| {
                views.push((shelf, view(texture, port.ty, part)));
                views.len() - 1
            });
            views[known].1.clone()
        })
    }

    fn note_texture(
        &mut self,
        texture: &Texture,
        view: &HostTexture,
        in_twin: bool,
        is_written: bool,
    ) {
        let fresh = || TextureUse { texture: texture.clone(), in_twin, mips: 0, written: 0 };
        let place = self.textures.of((GpuTexture::of(texture).identity.id, in_twin), fresh);
        let used = &mut self.textures.items[place as usize];
        used.mips |= mip_mask(view.first_mip, view.mips);
        used.written |= mip_mask(view.first_mip, is_written.into());
    }

    fn group(
        &self,
        mut sampler: impl FnMut(HardwareSampler) -> wgpu::Sampler,
    ) -> Result<Option<wgpu::BindGroup>> {
        let (context, Some((layout, ports))) = (self.context, &self.pipeline.shelves) else {
            return Ok(None);
        };
        let (count, limit) = (
            self.samplers.items.len(),
            context.limits.max_binding_array_sampler_elements_per_shader_stage,
        );
        if count > limit as usize {
            let device = &context.info.name;
            return Err(Error::Unsupported(format!(
                "the tables hold {count} different samplers, and {device} allows {limit}"
            )));
        }
        let create = || {
            let samplers: Vec<_> = self.samplers.items.iter().map(|&it| sampler(it)).collect();
            let buffers =
                self.buffers.items.iter().map(|(buffer, span)| span.of(GpuBuffer::of(buffer)));
            let (buffers, samplers) =
                (self.padded(Shelf::Buffers, buffers), self.padded(Shelf::Samplers, &samplers));
            let images =
                self.images.iter().map(|(&shelf, views)| (shelf, self.padded(shelf, &views.items)));
            let images: FxHashMap<_, _> = images.collect();
            let entries = ports.iter().map(|port| {
                let resource = match port.content {
                    Content::Shelf(Shelf::Samplers) => BindingResource::SamplerArray(&samplers),
                    Content::Shelf(shelf @ Shelf::Images { .. }) => {
                        BindingResource::TextureViewArray(&images[&shelf])
                    }
                    _ => BindingResource::BufferArray(&buffers),
                };
                wgpu::BindGroupEntry { binding: port.binding, resource }
            });
            let entries = &entries.collect::<Vec<_>>();
            context.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries,
            })
        };
        context.checked(create).map(Some)
    }

    /// Fills a shelf up with its first item, unless the driver lets it end early.
    fn padded<T: Clone>(&self, shelf: Shelf, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        if let Some((first, room)) =
            items.first().cloned().zip(self.port(shelf).and_then(|it| it.count))
            && !self.context.features.contains(wgpu::Features::PARTIALLY_BOUND_BINDING_ARRAY)
        {
            items.resize(room.get() as usize, first);
        }
        items
    }
}
