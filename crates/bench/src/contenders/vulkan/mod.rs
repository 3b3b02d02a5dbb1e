//! glslang's SPIR-V, passed through wgpu to a Vulkan driver.

mod materials;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use groupshared::{AddressMode, Format, TextureDesc, TextureKind};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, TextureUsages};

use super::{Contender, Loaded, spirv};
use crate::job::{Job, Kind, Output, Resource, Sampling, View};
use crate::workloads::Workload;

const ARRAYS: wgpu::Features = wgpu::Features::TEXTURE_BINDING_ARRAY
    .union(wgpu::Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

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
                    | wgpu::Features::TIMESTAMP_QUERY
                    | wgpu::Features::ADDRESS_MODE_CLAMP_TO_BORDER
                    | wgpu::Features::FLOAT32_FILTERABLE
                    | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
                    | (adapter.features() & ARRAYS),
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

    fn object(&self, resource: &Resource, writable: bool) -> Object {
        let Kind::Texture(desc) = resource.kind else {
            return Object::Buffer(self.buffer(&resource.words, BufferUsages::STORAGE));
        };
        let [width, height, depth_or_array_layers] = desc.size;
        let written = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: desc.mips,
            sample_count: 1,
            dimension: match desc.kind {
                TextureKind::D3 => wgpu::TextureDimension::D3,
                _ => wgpu::TextureDimension::D2,
            },
            format: texture_format(desc.format),
            usage: TextureUsages::TEXTURE_BINDING
                | if writable { written } else { TextureUsages::empty() },
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let (order, bytes) = (TextureDataOrder::MipMajor, resource.bytes());
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, order, bytes);
        Object::Texture(texture, desc)
    }

    fn sampler(&self, sampling: Sampling) -> Bound {
        use wgpu::{FilterMode, MipmapFilterMode, SamplerBindingType as Type};
        let (ty, address) = match sampling {
            Sampling::Point(address) => (Type::NonFiltering, address),
            Sampling::Linear(address) => (Type::Filtering, address),
            Sampling::Comparing => (Type::Comparison, AddressMode::Clamp),
        };
        let mode = match address {
            AddressMode::Wrap => wgpu::AddressMode::Repeat,
            AddressMode::Clamp => wgpu::AddressMode::ClampToEdge,
            AddressMode::Border => wgpu::AddressMode::ClampToBorder,
            // wgpu cannot mirror once. The workloads stay within the first reflection.
            AddressMode::Mirror | AddressMode::MirrorOnce => wgpu::AddressMode::MirrorRepeat,
        };
        let (filter, mipmap_filter) = match ty {
            Type::NonFiltering => (FilterMode::Nearest, MipmapFilterMode::Nearest),
            _ => (FilterMode::Linear, MipmapFilterMode::Linear),
        };
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: mode,
            address_mode_v: mode,
            address_mode_w: mode,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter,
            compare: (ty == Type::Comparison).then_some(wgpu::CompareFunction::LessEqual),
            border_color: Some(wgpu::SamplerBorderColor::TransparentBlack),
            ..Default::default()
        });
        Bound { ty: BindingType::Sampler(ty), target: Target::Sampler(sampler) }
    }

    fn shader(&self, workload: &Workload, job: &Job) -> Result<wgpu::ShaderModule> {
        let words = spirv::load(workload.name, workload.source, self.spirv_folder.as_deref())?;
        let storage_format = job.outputs.iter().find_map(|output| match output.kind {
            Kind::Texture(desc) => Some(desc.format),
            _ => None,
        });
        Ok(self.module(words, storage_format, workload.shader().compile("main")?.group_size()))
    }

    fn module(
        &self,
        mut words: Vec<u32>,
        storage_format: Option<Format>,
        group_size: [u32; 3],
    ) -> wgpu::ShaderModule {
        spirv::adapt(&mut words, storage_format);
        let entry = wgpu::PassthroughShaderEntryPoint {
            name: "main".into(),
            workgroup_size: group_size.into(),
        };
        let desc = wgpu::ShaderModuleDescriptorPassthrough {
            entry_points: vec![entry].into(),
            spirv: Some(words.into()),
            ..Default::default()
        };
        // SAFETY: this is glslang's output for a workload of ours, bound as its job lays out.
        unsafe { self.device.create_shader_module_passthrough(desc) }
    }

    /// With a bind group for each list of bindings, all of which are alike.
    fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        lists: &[Vec<Bound>],
    ) -> (wgpu::ComputePipeline, Vec<wgpu::BindGroup>) {
        let entries = lists[0].iter().zip(0..).map(|(bound, binding)| {
            let (visibility, ty) = (wgpu::ShaderStages::COMPUTE, bound.ty);
            let count = NonZeroU32::new(bound.views().len() as u32);
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count }
        });
        let entries = &entries.collect::<Vec<_>>();
        let desc = wgpu::BindGroupLayoutDescriptor { label: None, entries };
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
        let bind_group = |list: &Vec<Bound>| {
            let views: Vec<_> = list.iter().flat_map(Bound::views).collect();
            let entries = (list.iter().zip(0..)).map(|(it, binding)| wgpu::BindGroupEntry {
                binding,
                resource: it.resource(&views),
            });
            let entries = &entries.collect::<Vec<_>>();
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries,
            })
        };
        (pipeline, lists.iter().map(bind_group).collect())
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

    fn read(&self, object: &Object) -> Result<Vec<u32>> {
        match object {
            Object::Buffer(buffer) => self.download(buffer.size(), |encoder, staging| {
                encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, None);
            }),
            Object::Texture(texture, desc) => {
                let mips = (0..desc.mips).map(|mip| self.read_mip(texture, desc, mip));
                Ok(mips.collect::<Result<Vec<_>>>()?.concat())
            }
        }
    }

    fn read_mip(&self, texture: &wgpu::Texture, desc: &TextureDesc, mip: u32) -> Result<Vec<u32>> {
        let size = texture.size().mip_level_size(mip, texture.dimension());
        let row_bytes = desc.format.texel_size() * size.width;
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(pitch) * u64::from(size.height * size.depth_or_array_layers);
        let padded = self.download(bytes, |encoder, buffer| {
            let (bytes_per_row, rows_per_image) = (Some(pitch), Some(size.height));
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image };
            let source = wgpu::TexelCopyTextureInfo { mip_level: mip, ..texture.as_image_copy() };
            encoder.copy_texture_to_buffer(
                source,
                wgpu::TexelCopyBufferInfo { buffer, layout },
                size,
            );
        })?;
        let rows = padded.chunks(pitch as usize / 4);
        Ok(rows.flat_map(|row| &row[..row_bytes as usize / 4]).copied().collect())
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
        let constants = (!job.constants.is_empty())
            .then(|| self.buffer(&job.constant_rows(), BufferUsages::UNIFORM))
            .map(|buffer| Bound::buffer(&buffer, BufferBindingType::Uniform));
        let samplers: Vec<_> = job.samplers.iter().map(|&it| self.sampler(it)).collect();
        let objects = job.resources().enumerate();
        let mut objects: Vec<_> =
            objects.map(|(index, it)| self.object(it, index >= job.inputs.len())).collect();
        let counters = job.outputs.iter().map(|output| match output.kind {
            Kind::Counted(count) => Some(Counter {
                now: self.buffer(&[count], BufferUsages::STORAGE),
                start: self.buffer(&[count], BufferUsages::empty()),
            }),
            _ => None,
        });
        let counters: Vec<_> = counters.collect();
        let steps = job.steps();
        let lists = steps.iter().map(|step| {
            let bound = |view: &View, writes| objects[view.resource].bound(view.mip, writes);
            let counter = |it: &Counter| Object::Buffer(it.now.clone()).bound(None, true);
            (constants.iter().cloned())
                .chain(step.reads.iter().map(|view| bound(view, false)))
                .chain(samplers.iter().cloned())
                .chain(step.writes.iter().map(|view| bound(view, true)))
                .chain(counters.iter().flatten().map(counter))
                .collect()
        });
        let (pipeline, bind_groups) =
            self.pipeline(&self.shader(workload, job)?, &lists.collect::<Vec<_>>());
        let steps = bind_groups.into_iter().zip(steps.iter().map(|step| step.groups)).collect();
        let outputs = objects.drain(job.inputs.len()..).zip(counters).collect();
        Ok(Box::new(Ready { vulkan: self, pipeline, steps, outputs }))
    }
}

/// The workloads have 16-bit texels only in shadow maps, and Vulkan compares only depths.
fn texture_format(format: Format) -> wgpu::TextureFormat {
    use wgpu::TextureFormat as To;
    match format {
        Format::R16Unorm => To::Depth16Unorm,
        Format::R32Float => To::R32Float,
        Format::Rg16Float => To::Rg16Float,
        Format::Rgba16Float => To::Rgba16Float,
        Format::Rg11b10Float => To::Rg11b10Ufloat,
        Format::Rgb10a2Unorm => To::Rgb10a2Unorm,
        Format::Rgba8Unorm => To::Rgba8Unorm,
        Format::Rgba8UnormSrgb => To::Rgba8UnormSrgb,
        _ => unreachable!("no workload has {format}"),
    }
}

enum Object {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture, TextureDesc),
}

impl Object {
    fn bound(&self, mip: Option<u32>, writes: bool) -> Bound {
        use wgpu::{TextureSampleType, TextureViewDimension as Dimension};
        let (texture, desc) = match self {
            Self::Buffer(buffer) => {
                return Bound::buffer(buffer, BufferBindingType::Storage { read_only: !writes });
            }
            Self::Texture(texture, desc) => (texture, desc),
        };
        let view_dimension = match (desc.kind, desc.size[2]) {
            (TextureKind::D3, _) => Dimension::D3,
            (_, 1) => Dimension::D2,
            (_, 6) => Dimension::Cube,
            _ => Dimension::D2Array,
        };
        let format = texture.format();
        let ty = if writes {
            let access = wgpu::StorageTextureAccess::WriteOnly;
            BindingType::StorageTexture { access, format, view_dimension }
        } else {
            let sample_type = match format.has_depth_aspect() {
                true => TextureSampleType::Depth,
                false => TextureSampleType::Float { filterable: true },
            };
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
        };
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension),
            base_mip_level: mip.unwrap_or(0),
            mip_level_count: mip.map(|_| 1),
            ..Default::default()
        });
        Bound { ty, target: Target::Texture(view) }
    }
}

#[derive(Clone)]
struct Bound {
    ty: BindingType,
    target: Target,
}

#[derive(Clone)]
enum Target {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Textures(Vec<wgpu::TextureView>),
    Sampler(wgpu::Sampler),
}

impl Bound {
    fn buffer(buffer: &wgpu::Buffer, ty: BufferBindingType) -> Self {
        let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        Self { ty, target: Target::Buffer(buffer.clone()) }
    }

    /// Those of an array.
    fn views(&self) -> &[wgpu::TextureView] {
        if let Target::Textures(views) = &self.target { views } else { &[] }
    }

    /// `views` are those of the only array in the group.
    fn resource<'a>(&'a self, views: &'a [&'a wgpu::TextureView]) -> BindingResource<'a> {
        match &self.target {
            Target::Textures(_) => BindingResource::TextureViewArray(views),
            Target::Buffer(buffer) => buffer.as_entire_binding(),
            Target::Texture(view) => BindingResource::TextureView(view),
            Target::Sampler(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

struct Counter {
    now: wgpu::Buffer,
    start: wgpu::Buffer,
}

struct Ready<'v> {
    vulkan: &'v Vulkan,
    pipeline: wgpu::ComputePipeline,
    steps: Vec<(wgpu::BindGroup, [u32; 3])>,
    outputs: Vec<(Object, Option<Counter>)>,
}

impl Ready<'_> {
    fn record(&self, repeats: u32, timestamps: Option<&wgpu::QuerySet>) -> wgpu::CommandBuffer {
        let mut encoder = self.vulkan.device.create_command_encoder(&Default::default());
        for Counter { now, start } in self.outputs.iter().filter_map(|(_, c)| c.as_ref()) {
            encoder.copy_buffer_to_buffer(start, 0, now, 0, None);
        }
        let timestamp_writes = timestamps.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        for &(ref bind_group, [x, y, z]) in (0..repeats).flat_map(|_| &self.steps) {
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(x, y, z);
        }
        drop(pass);
        encoder.finish()
    }
}

impl Loaded for Ready<'_> {
    fn dispatch(&mut self) -> Result<()> {
        self.vulkan.queue.submit([self.record(1, None)]);
        Ok(())
    }

    fn wall_time(&mut self) -> Result<Duration> {
        self.chain_time(1)
    }

    fn chain_time(&mut self, length: u32) -> Result<Duration> {
        let commands = self.record(length, None);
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
        vulkan.queue.submit([self.record(1, None), self.record(1, Some(&queries))]);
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
        let read = |(object, counter): &(Object, Option<Counter>)| {
            let count = |it: &Counter| self.vulkan.read(&Object::Buffer(it.now.clone()));
            let counter = counter.as_ref().map(count).transpose()?.map(|words| words[0]);
            Ok(Output { words: self.vulkan.read(object)?, counter })
        };
        self.outputs.iter().map(read).collect()
    }
}
