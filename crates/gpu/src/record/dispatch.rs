//! Records a dispatch. Once its pipeline and bind group exist, this allocates nothing.

use std::sync::atomic::Ordering::Relaxed;

use groupshared_backend::{
    Binding, Buffer, BufferView, Groups, HostBinding, HostTexture, Result, TextureView,
};
use smallvec::SmallVec;

use super::bind_groups::{Entry, Part, Span, lead};
use super::stock::Stock;
use super::{RING_ALIGNMENT, Recorder};
use crate::buffer::GpuBuffer;
use crate::context::Context;
use crate::kernel::{GpuKernel, Pipeline};
use crate::plan::Listing;
use crate::sampler::HardwareSampler;
use crate::shader::{Content, MAX_GROUPS, Route, declared_rows};
use crate::texture::{GpuTexture, mip_mask};

#[derive(Clone, Copy)]
struct Call<'a> {
    kernel: &'a GpuKernel,
    pipeline: &'a Pipeline,
    bindings: &'a [Binding<'a>],
    stock: Option<&'a Stock>,
}

impl<'a> Call<'a> {
    /// Each view of a texture but the stock's images: whether it is in the twin, its mips, and those that may be written.
    fn textures(self) -> impl Iterator<Item = (&'a GpuTexture, bool, u32, u32)> {
        let plain = self.bindings.iter().enumerate().filter_map(move |(index, binding)| {
            let Binding::Texture(view) = binding else { return None };
            let in_twin = matches!(self.pipeline.variant.routes[index], Route::Storage { .. });
            let mips = mip_mask(view.first_mip, view.mips);
            let written = if self.kernel.usage.resources[index].changes() { mips } else { 0 };
            Some((GpuTexture::of(view.texture), in_twin, mips, written))
        });
        let listed = self.stock.into_iter().flat_map(|stock| &stock.twins);
        plain.chain(listed.map(|it| (GpuTexture::of(&it.texture), it.in_twin, it.mips, it.written)))
    }

    /// The bytes that a port takes from the ring.
    fn constant_bytes(self, content: Content) -> usize {
        let Self { kernel, pipeline, bindings, .. } = self;
        match content {
            Content::Parameters => pipeline.variant.parameter_rows() as usize * 16,
            Content::Resource(index) => match bindings.get(index) {
                None => pipeline.variant.prelude.parameter_size(&kernel.module),
                Some(Binding::Constants(_)) => self.declared_bytes(index),
                Some(_) => 0,
            },
            _ => 0,
        }
    }

    fn declared_bytes(self, index: usize) -> usize {
        declared_rows(&self.kernel.module.resources.as_slice()[index]) as usize * 16
    }
}

impl Recorder {
    pub fn dispatch(
        &mut self,
        kernel: &GpuKernel,
        pipeline: &Pipeline,
        bindings: &[Binding<'_>],
        listings: &[Listing],
        groups: Groups<'_>,
    ) -> Result<()> {
        let stock = self.bind_groups.stock(&self.context, kernel, pipeline, listings)?;
        let call = Call { kernel, pipeline, bindings, stock: stock.as_deref() };
        stock.as_deref().map(|stock| self.refresh_images(stock)).transpose()?;
        for (texture, in_twin, mips, _) in call.textures() {
            if in_twin {
                self.refresh_twin(texture, mips)?
            } else {
                self.refresh_image(texture, mips)?
            }
        }
        match groups {
            Groups::Direct(counts) => {
                let starts = |axis: usize| (0..counts[axis]).step_by(MAX_GROUPS as usize);
                for first in starts(2)
                    .flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])))
                {
                    let [x, y, z] =
                        [0, 1, 2].map(|axis| (counts[axis] - first[axis]).min(MAX_GROUPS));
                    self.bind(call, first)?.dispatch_workgroups(x, y, z);
                }
            }
            Groups::Indirect { buffer, offset } => {
                let arguments = self.checked_arguments(buffer, offset)?;
                self.bind(call, [0; 3])?
                    .dispatch_workgroups_indirect(&GpuBuffer::of(&arguments).raw, 0);
            }
        }
        for (texture, in_twin, _, written) in call.textures() {
            if in_twin { self.used_twin(texture, written)? } else { texture.wrote_image(written) }
        }
        Ok(())
    }

    /// There may be thousands, so they are looked at only if some image has fallen behind.
    fn refresh_images(&mut self, stock: &Stock) -> Result<()> {
        if stock.refreshed_at.load(Relaxed) != self.outdated_images {
            for image in &stock.images {
                self.refresh_image(GpuTexture::of(&image.texture), image.mips)?;
            }
            stock.refreshed_at.store(self.outdated_images, Relaxed);
        }
        Ok(())
    }

    /// Sets the pipeline and its bind group in the open pass.
    fn bind(
        &mut self,
        call: Call<'_>,
        first_group: [u32; 3],
    ) -> Result<&mut wgpu::ComputePass<'static>> {
        let ports = &call.pipeline.ports;
        let bytes = |content| call.constant_bytes(content).next_multiple_of(RING_ALIGNMENT);
        self.reserve_constants(ports.iter().map(|port| bytes(port.content)).sum())?;

        let (context, ring) = (self.context.clone(), self.ring.clone());
        let is_watched = ports.last().is_some_and(|port| port.content == Content::Alarms);
        let alarms = is_watched.then(|| self.arm_alarms()).transpose()?;
        let mut entries = SmallVec::<[Entry<'_>; 24]>::new();
        let mut offsets = SmallVec::<[u32; 16]>::new();
        for port in ports {
            let mut entry = match (call.constant_bytes(port.content), port.content, &alarms) {
                (_, Content::Alarms, Some(words)) => whole(words),
                (0, ..) => bound_entry(&context, call, port.content)?,
                (size, ..) => {
                    let (offset, space) = self.allocate_constants(size);
                    write_constants(&context, call, port.content, first_group, space);
                    Entry::Buffer(
                        GpuBuffer::of(&ring),
                        Span { offset: offset as u64, size: size as u64 },
                    )
                }
            };
            if port.has_dynamic_offset()
                && let Entry::Buffer(_, span) = &mut entry
            {
                offsets.push(std::mem::take(&mut span.offset) as u32);
            }
            entries.push(entry);
        }
        let group = self.bind_groups.get(&context, call.pipeline, &entries)?;

        self.weight += 1;
        let pass = self.pass();
        if std::mem::replace(&mut pass.pipeline, call.pipeline.identity.id)
            != call.pipeline.identity.id
        {
            pass.raw.set_pipeline(&call.pipeline.raw);
        }
        pass.raw.set_bind_group(0, &group, &offsets);
        if let Some(shelves) = call.stock.and_then(|stock| stock.group.as_ref()) {
            pass.raw.set_bind_group(1, shelves, &[]);
        }
        Ok(&mut pass.raw)
    }

    /// A bind group that takes nothing from the ring, and so serves in every batch. It needs a zero
    /// for each dynamic offset, and those come with it.
    pub(super) fn lasting_group(
        &mut self,
        kernel: &GpuKernel,
        pipeline: &Pipeline,
        bindings: &[Binding<'_>],
    ) -> Result<(wgpu::BindGroup, Vec<u32>)> {
        let (call, context) = (Call { kernel, pipeline, bindings, stock: None }, &*self.context);
        let mut words = vec![0u32; call.constant_bytes(Content::Parameters) / 4];
        let bytes = bytemuck::cast_slice_mut(&mut words);
        write_constants(context, call, Content::Parameters, [0; 3], bytes);
        let parameters = GpuBuffer::holding(context, &words)?;
        let entries = pipeline.ports.iter().map(|port| match port.content {
            Content::Parameters => Ok(whole(&parameters)),
            content => bound_entry(context, call, content),
        });
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let offsets = pipeline.ports.iter().filter(|port| port.has_dynamic_offset()).map(|_| 0);
        Ok((self.bind_groups.get(context, pipeline, &entries)?, offsets.collect()))
    }
}

/// What a port holds that takes nothing from the ring.
fn bound_entry<'a>(context: &Context, call: Call<'a>, content: Content) -> Result<Entry<'a>> {
    if let (Content::Tables, Some(tables)) = (content, &call.pipeline.tables) {
        return Ok(whole(tables));
    }
    if let (Content::Directory, Some(stock)) = (content, call.stock) {
        return Ok(whole(&stock.directory));
    }
    let (Content::Resource(index) | Content::Counter(index)) = content else {
        unreachable!("the device's own ports are not bound by the caller")
    };
    let route = call.pipeline.variant.routes[index];
    Ok(match call.bindings[index] {
        Binding::Buffer(BufferView { counter: Some(counter), .. })
            if content == Content::Counter(index) =>
        {
            Entry::Buffer(GpuBuffer::of(counter), Span { offset: 0, size: 4 })
        }
        Binding::Buffer(view) if route == Route::Uniform => {
            let size = call.declared_bytes(index) as u64;
            Entry::Buffer(GpuBuffer::of(view.buffer), Span { offset: view.offset, size })
        }
        Binding::Buffer(view) => {
            let name = &call.kernel.module.resources.as_slice()[index].name;
            let (span, _) = Span::around(context, name, view.offset, view.size)?;
            Entry::Buffer(GpuBuffer::of(view.buffer), span)
        }
        Binding::Texture(view) if matches!(route, Route::Storage { .. }) => {
            whole(GpuTexture::of(view.texture).twin(context)?)
        }
        Binding::Texture(TextureView { texture, format, first_mip, mips, first_slice, slices }) => {
            Entry::View(
                GpuTexture::of(texture),
                Part { format, first_mip, mips, first_slice, slices },
            )
        }
        Binding::Sampler(desc) => {
            let gradients = call.kernel.usage.resources[index].gradients;
            Entry::Sampler(HardwareSampler::new(desc, gradients, context.features).0)
        }
        Binding::Null | Binding::Constants(_) | Binding::Table(_) => {
            unreachable!("these have no port of their own")
        }
    })
}

fn whole(buffer: &Buffer) -> Entry<'_> {
    let buffer = GpuBuffer::of(buffer);
    Entry::Buffer(buffer, Span { offset: 0, size: buffer.raw.size() })
}

fn write_constants(
    context: &Context,
    call: Call<'_>,
    content: Content,
    first: [u32; 3],
    out: &mut [u8],
) {
    let Call { kernel, pipeline, bindings, stock } = call;
    match content {
        Content::Resource(index) => match bindings.get(index) {
            Some(Binding::Constants(bytes)) => {
                let size = bytes.len().min(out.len());
                out[..size].copy_from_slice(&bytes[..size]);
            }
            _ => {
                let describe = |index: usize| host_binding(&bindings[index]);
                let list = |index: usize| match (bindings[index], stock) {
                    (Binding::Table(view), Some(stock)) => stock.list_from(index, view.first),
                    _ => [0; 2],
                };
                pipeline.variant.prelude.write_parameters(&kernel.module, describe, list, out);
            }
        },
        _ => {
            let variant = &pipeline.variant;
            let measured =
                bindings.iter().zip(&variant.routes).filter(|it| variant.measures(*it.1));
            let measures = measured.map(|(binding, _)| match binding {
                Binding::Buffer(view) => {
                    let start = lead(context, view.offset);
                    [start as u32, (start + view.size) as u32, 0, 0]
                }
                Binding::Texture(view) => {
                    let twin_bytes = GpuTexture::of(view.texture).layout.bytes();
                    [0, twin_bytes.next_multiple_of(4) as u32, 0, 0]
                }
                _ => unreachable!("nothing else is bound as storage"),
            });
            let directory =
                stock.map(|it| [0, GpuBuffer::of(&it.directory).raw.size() as u32, 0, 0]);
            let rows =
                std::iter::once([first[0], first[1], first[2], 0]).chain(measures).chain(directory);
            for (row, out) in rows.zip(out.chunks_mut(16)) {
                out.copy_from_slice(bytemuck::bytes_of(&row));
            }
        }
    }
}

/// A texture or sampler as the prelude wants it described.
fn host_binding(binding: &Binding<'_>) -> HostBinding {
    match *binding {
        Binding::Texture(view) => {
            HostBinding::Texture(HostTexture::new(view, 0, GpuTexture::of(view.texture).layout))
        }
        Binding::Sampler(desc) => HostBinding::Sampler(*desc),
        _ => HostBinding::Null,
    }
}
