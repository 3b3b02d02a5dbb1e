//! glslang's SPIR-V, passed through wgpu to a Vulkan driver.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use groupshared::{AddressMode, Format};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, TextureUsages};

use super::{Contender, Loaded, spirv};
use crate::job::{Job, Kind, Output, Resource};
use crate::workloads::Workload;

pub struct Vulkan {
    info: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    spirv_folder: Option<PathBuf>,
}

impl Vulkan {
    pub fn lavapipe(spirv_folder: Option<PathBuf>) -> Result<Self> {
        Self::named("llvmpipe", spirv_folder)
    }

    /// The adapter whose name contains `name`.
    pub fn named(name: &str, spirv_folder: Option<PathBuf>) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
        let adapter = (adapters.into_iter().find(|adapter| adapter.get_info().name.contains(name)))
            .with_context(|| format!("Vulkan has no adapter named {name}; see VK_DRIVER_FILES"))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: wgpu::Features::PASSTHROUGH_SHADERS
                    | wgpu::Features::TIMESTAMP_QUERY,
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        Ok(Self { info: adapter.get_info(), device, queue, spirv_folder })
    }

    fn buffer(&self, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    fn storage(&self, words: &[u32], read_only: bool) -> Bound {
        let buffer = self.buffer(words, BufferUsages::STORAGE);
        Bound::buffer(buffer, BufferBindingType::Storage { read_only })
    }

    fn resource(&self, resource: &Resource, writable: bool) -> Bound {
        let Kind::Texture([width, height, depth], format) = resource.kind else {
            return self.storage(&resource.words, !writable);
        };
        let (dimension, view_dimension) = match depth {
            1 => (wgpu::TextureDimension::D2, wgpu::TextureViewDimension::D2),
            _ => (wgpu::TextureDimension::D3, wgpu::TextureViewDimension::D3),
        };
        let (format, filterable) = match format {
            Format::R32Float => (wgpu::TextureFormat::R32Float, false),
            _ => (wgpu::TextureFormat::Rgba8Unorm, true),
        };
        let (usage, ty) = if writable {
            let access = wgpu::StorageTextureAccess::WriteOnly;
            let ty = BindingType::StorageTexture { access, format, view_dimension };
            (TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC, ty)
        } else {
            let sample_type = wgpu::TextureSampleType::Float { filterable };
            let ty = BindingType::Texture { sample_type, view_dimension, multisampled: false };
            (TextureUsages::TEXTURE_BINDING, ty)
        };
        let desc = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let order = TextureDataOrder::default();
        let texture =
            self.device.create_texture_with_data(&self.queue, &desc, order, resource.bytes());
        Bound { ty, object: Object::Texture(texture.create_view(&Default::default())) }
    }

    fn sampler(&self, address: AddressMode) -> Bound {
        let mode = match address {
            AddressMode::Wrap => wgpu::AddressMode::Repeat,
            _ => wgpu::AddressMode::ClampToEdge,
        };
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: mode,
            address_mode_v: mode,
            address_mode_w: mode,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let ty = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        Bound { ty, object: Object::Sampler(sampler) }
    }

    fn shader(&self, workload: &Workload, job: &Job) -> Result<wgpu::ShaderModule> {
        let mut words = spirv::load(workload, self.spirv_folder.as_deref())?;
        let storage_format = job.outputs.iter().find_map(|output| match output.kind {
            Kind::Texture(_, format) => Some(format),
            _ => None,
        });
        spirv::adapt(&mut words, storage_format);
        let entry = wgpu::PassthroughShaderEntryPoint {
            name: "main".into(),
            workgroup_size: workload.shader().compile("main")?.group_size().into(),
        };
        let desc = wgpu::ShaderModuleDescriptorPassthrough {
            entry_points: vec![entry].into(),
            spirv: Some(words.into()),
            ..Default::default()
        };
        // SAFETY: this is glslang's output for a workload of ours, bound as its job lays out.
        Ok(unsafe { self.device.create_shader_module_passthrough(desc) })
    }

    fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        bound: &[&Bound],
    ) -> (wgpu::ComputePipeline, wgpu::BindGroup) {
        let (layout_entries, entries): (Vec<_>, Vec<_>) = (bound.iter().zip(0..))
            .map(|(bound, binding)| {
                let (visibility, ty) = (wgpu::ShaderStages::COMPUTE, bound.ty);
                let layout = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
                (layout, wgpu::BindGroupEntry { binding, resource: bound.resource() })
            })
            .unzip();
        let desc = wgpu::BindGroupLayoutDescriptor { label: None, entries: &layout_entries };
        let layout = &self.device.create_bind_group_layout(&desc);
        let pipeline_layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(layout)],
            ..Default::default()
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&pipeline_layout),
            module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        let desc = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        (pipeline, self.device.create_bind_group(&desc))
    }

    fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// The `size` bytes that `copy` puts into a staging buffer.
    fn download(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u32>> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let desc = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let staging = self.device.create_buffer(&desc);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &staging);
        self.queue.submit([encoder.finish()]);
        // A failure to map shows when the range is asked for.
        staging.map_async(wgpu::MapMode::Read, .., |_| {});
        self.wait()?;
        Ok(bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?))
    }

    fn read(&self, bound: &Bound) -> Result<Vec<u32>> {
        match &bound.object {
            Object::Buffer(buffer) => self.download(buffer.size(), |encoder, staging| {
                encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, None);
            }),
            Object::Texture(view) => self.read_texture(view.texture()),
            Object::Sampler(_) => Ok(Vec::new()),
        }
    }

    fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u32>> {
        let size = texture.size();
        let pitch = (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(pitch) * u64::from(size.height * size.depth_or_array_layers);
        let padded = self.download(bytes, |encoder, buffer| {
            let (bytes_per_row, rows_per_image) = (Some(pitch), Some(size.height));
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image };
            let target = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, size);
        })?;
        let rows = padded.chunks(pitch as usize / 4);
        Ok(rows.flat_map(|row| &row[..size.width as usize]).copied().collect())
    }
}

impl Contender for Vulkan {
    fn name(&self) -> String {
        if self.info.device_type == wgpu::DeviceType::Cpu { "lavapipe" } else { "glslang" }.into()
    }

    fn description(&self) -> String {
        format!("glslang's SPIR-V on {}, {}", self.info.name, self.info.driver_info)
    }

    fn load(&self, workload: &Workload, job: &Job) -> Result<Box<dyn Loaded + '_>> {
        let mut read_only = Vec::new();
        if !job.constants.is_empty() {
            let buffer = self.buffer(&job.constant_rows(), BufferUsages::UNIFORM);
            read_only.push(Bound::buffer(buffer, BufferBindingType::Uniform));
        }
        read_only.extend(job.inputs.iter().map(|input| self.resource(input, false)));
        read_only.extend(job.sampler.map(|address| self.sampler(address)));
        let outputs: Vec<_> = (job.outputs.iter())
            .map(|output| {
                let counter = match output.kind {
                    Kind::Counted(count) => Some(Counter {
                        bound: self.storage(&[count], false),
                        start: self.buffer(&[count], BufferUsages::empty()),
                    }),
                    _ => None,
                };
                (self.resource(output, true), counter)
            })
            .collect();
        let counters = outputs.iter().filter_map(|(_, counter)| Some(&counter.as_ref()?.bound));
        let writable = outputs.iter().map(|(bound, _)| bound).chain(counters);
        let bound: Vec<_> = read_only.iter().chain(writable).collect();
        let (pipeline, bind_group) = self.pipeline(&self.shader(workload, job)?, &bound);
        Ok(Box::new(Ready { vulkan: self, pipeline, bind_group, groups: job.groups, outputs }))
    }
}

struct Bound {
    ty: BindingType,
    object: Object,
}

enum Object {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Bound {
    fn buffer(buffer: wgpu::Buffer, ty: BufferBindingType) -> Self {
        let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        Self { ty, object: Object::Buffer(buffer) }
    }

    fn resource(&self) -> BindingResource<'_> {
        match &self.object {
            Object::Buffer(buffer) => buffer.as_entire_binding(),
            Object::Texture(view) => BindingResource::TextureView(view),
            Object::Sampler(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

struct Counter {
    bound: Bound,
    start: wgpu::Buffer,
}

struct Ready<'v> {
    vulkan: &'v Vulkan,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    groups: [u32; 3],
    outputs: Vec<(Bound, Option<Counter>)>,
}

impl Ready<'_> {
    fn record(&self, timestamps: Option<&wgpu::QuerySet>) -> wgpu::CommandBuffer {
        let mut encoder = self.vulkan.device.create_command_encoder(&Default::default());
        for Counter { bound, start } in self.outputs.iter().filter_map(|(_, c)| c.as_ref()) {
            if let Object::Buffer(counter) = &bound.object {
                encoder.copy_buffer_to_buffer(start, 0, counter, 0, None);
            }
        }
        let timestamp_writes = timestamps.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        let [x, y, z] = self.groups;
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        encoder.finish()
    }
}

impl Loaded for Ready<'_> {
    fn dispatch(&mut self) -> Result<()> {
        self.vulkan.queue.submit([self.record(None)]);
        Ok(())
    }

    fn wall_time(&mut self) -> Result<Duration> {
        let commands = self.record(None);
        let start = Instant::now();
        self.vulkan.queue.submit([commands]);
        self.vulkan.wait()?;
        Ok(start.elapsed())
    }

    fn gpu_time(&mut self) -> Result<Duration> {
        let vulkan = self.vulkan;
        let desc =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let queries = vulkan.device.create_query_set(&desc);
        let resolved = vulkan.buffer(&[0; 4], BufferUsages::QUERY_RESOLVE);
        vulkan.queue.submit([self.record(None), self.record(Some(&queries))]);
        vulkan.wait()?;
        let words = vulkan.download(resolved.size(), |encoder, staging| {
            encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, staging, 0, None);
        })?;
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words));
        let nanoseconds = (end - start) as f64 * f64::from(vulkan.queue.get_timestamp_period());
        Ok(Duration::from_nanos(nanoseconds as u64))
    }

    fn read(&mut self) -> Result<Vec<Output>> {
        let read = |(bound, counter): &(Bound, Option<Counter>)| {
            let counter = counter.as_ref().map(|c| self.vulkan.read(&c.bound)).transpose()?;
            Ok(Output { words: self.vulkan.read(bound)?, counter: counter.map(|words| words[0]) })
        };
        self.outputs.iter().map(read).collect()
    }
}
