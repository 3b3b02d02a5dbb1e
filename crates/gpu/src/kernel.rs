//! Kernels, and the pipelines that they are specialised into.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use groupshared_backend::{Binding, Buffer, Error, Groups, KernelOptions, Result};
use groupshared_ir::ValidModule;
use groupshared_passes::Usage;
use rustc_hash::FxHashMap;
use wgpu::{BindingType, BufferBindingType};

use crate::buffer::GpuBuffer;
use crate::context::{Context, Identity, lock};
use crate::limits;
use crate::loader::{create_module, explain_pipeline_error, is_suspected_race};
use crate::plan::{Listing, plan};
use crate::quirks::Quirk;
use crate::shader::{self, MAX_GROUPS, Port, Target, Variant, WaveSizes};

pub(crate) struct GpuKernel {
    pub module: ValidModule,
    pub usage: Usage,
    wave_sizes: Option<WaveSizes>,
    pipelines: Mutex<FxHashMap<Variant, Arc<Pipeline>>>,
    /// The device that the module was checked against, and so the only one it is compiled for.
    context: Arc<Context>,
}

pub(crate) struct Pipeline {
    pub variant: Variant,
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub ports: Vec<Port>,
    /// The second bind group, if there is one.
    pub shelves: Option<(wgpu::BindGroupLayout, Vec<Port>)>,
    /// Present if the shader has a buffer of tables.
    pub tables: Option<Buffer>,
    pub identity: Identity,
}

impl GpuKernel {
    pub fn new(
        context: &Arc<Context>,
        module: ValidModule,
        options: &KernelOptions,
    ) -> Result<Self> {
        let (module, usage, wave_sizes) = shader::run_compiler(|| {
            let module = shader::with_fixed_resources(module)?;
            let usage = Usage::of(&module);
            shader::require(&module, &usage, &context.target)?;
            let wave_sizes = limits::wave_sizes_to_check(context, &module, &usage, options)?;
            limits::check_kernel(context, &module, &usage)?;
            Ok((module, usage, wave_sizes))
        })?;
        Ok(Self {
            module,
            usage,
            wave_sizes,
            pipelines: Mutex::default(),
            context: context.clone(),
        })
    }

    /// The pipeline for one dispatch, compiled if it is the first of its kind, and the tables that
    /// it was chosen for.
    pub fn pipeline(
        &self,
        bindings: &[Binding<'_>],
        groups: Groups<'_>,
    ) -> Result<(Arc<Pipeline>, Vec<Listing>)> {
        let context = &*self.context;
        if bindings.len() != self.module.resources.len() {
            return Err(Error::Internal("a dispatch needs one binding for each resource".into()));
        }
        let mut split = false;
        if let Groups::Direct(counts) = groups {
            limits::check_groups(context, &self.module, counts)?;
            split = counts.iter().any(|&count| count > MAX_GROUPS);
        }
        let (variant, listings) =
            plan(context, &self.module, &self.usage, bindings, split, self.wave_sizes)?;
        let mut pipelines = lock(&self.pipelines);
        if let Some(pipeline) = pipelines.get(&variant) {
            return Ok((pipeline.clone(), listings));
        }
        let start = Instant::now();
        let pipeline = Arc::new(shader::run_compiler(|| self.compile(variant.clone()))?);
        *lock(&context.compile_time) += start.elapsed();
        pipelines.insert(variant, pipeline.clone());
        Ok((pipeline, listings))
    }

    fn compile(&self, variant: Variant) -> Result<Pipeline> {
        let target = &self.context.target;
        match self.compile_for(variant.clone(), target) {
            Err(error) if is_suspected_race(&error) => {
                let quirks = target.quirks.with(Quirk::SuspectsRaces);
                self.compile_for(variant, &Target { quirks, ..target.clone() })
            }
            outcome => outcome,
        }
    }

    /// `target` is the device's, perhaps with more quirks.
    fn compile_for(&self, variant: Variant, target: &Target) -> Result<Pipeline> {
        let context = &*self.context;
        let mut shader = shader::translate(&self.module, &variant, target)?;
        limits::check_ports(context, &self.module, &shader.ports)?;
        // Past this limit each new offset costs a bind group, which is slower and no more.
        let mut dynamic = 0..context.limits.max_dynamic_uniform_buffers_per_pipeline_layout;
        for port in &mut shader.ports {
            if let BindingType::Buffer {
                ty: BufferBindingType::Uniform, has_dynamic_offset, ..
            } = &mut port.ty
            {
                *has_dynamic_offset = dynamic.next().is_some();
            }
        }
        let (ports, shelves): (Vec<Port>, Vec<_>) =
            shader.ports.iter().partition(|it| it.group() == 0);
        let entry = |port: &Port| wgpu::BindGroupLayoutEntry {
            binding: port.binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: port.ty,
            count: port.count,
        };

        let (device, label) = (&context.device, Some(self.module.name.as_str()));
        let tables = Some(&shader.tables).filter(|words| !words.is_empty());
        let tables = tables.map(|words| GpuBuffer::holding(context, words)).transpose()?;
        // SAFETY: the module passed `require` for this target, which the shader was made for. The
        // layout below is made from its ports.
        let (module, entry_point) = unsafe { create_module(context, shader, &variant) }?;
        let created = context.checked(|| {
            let layout_of = |ports: &[Port]| {
                let entries: &Vec<_> = &ports.iter().map(entry).collect();
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries })
            };
            let (layout, second) =
                (layout_of(&ports), (!shelves.is_empty()).then(|| layout_of(&shelves)));
            let layouts: Vec<_> = [&layout].into_iter().chain(&second).map(Some).collect();
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &layouts,
                immediate_size: 0,
            });
            let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some(&entry_point),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            (raw, layout, second)
        });
        let (raw, layout, second) =
            created.map_err(|error| explain_pipeline_error(&self.module.name, error))?;
        let shelves = second.map(|layout| (layout, shelves));
        Ok(Pipeline { variant, raw, layout, ports, shelves, tables, identity: context.identity() })
    }
}
