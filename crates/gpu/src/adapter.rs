//! Choosing an adapter, opening it, and saying what it can do.

use groupshared_backend::{DeviceInfo, Error, Features, Limits, Result};
use wgpu::{DeviceType, Features as F};

use crate::quirks::{self, Quirk, Quirks};
use crate::shader::{Language, Target};
#[cfg(not(target_vendor = "apple"))]
use crate::vulkan;

#[derive(Clone, Debug, Default)]
pub struct GpuOptions {
    /// Whether to accept a driver that emulates a GPU on the CPU.
    pub allow_software: bool,
    /// Part of the name of the adapter to take, in any letter case.
    pub adapter: Option<String>,
    /// Gives the loops of each thread a budget, past which the dispatch ends and the next wait
    /// fails. It costs speed.
    pub bound_loops: bool,
    /// Generates the code meant for drivers that promise nothing: guards on every access, no
    /// amended SPIR-V, and what Metal needs round its faults.
    /// `GROUPSHARED_GPU_GUARDS=1` in the environment does the same.
    pub force_guards: bool,
}

const WANTED: F = F::SHADER_F64
    .union(F::SHADER_F16)
    .union(F::SHADER_I16)
    .union(F::SHADER_INT64)
    .union(F::SHADER_INT64_ATOMIC_MIN_MAX)
    .union(F::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(F::SUBGROUP)
    .union(F::MEMORY_DECORATION_COHERENT)
    .union(F::PASSTHROUGH_SHADERS)
    .union(F::TIMESTAMP_QUERY)
    .union(F::TIMESTAMP_QUERY_INSIDE_ENCODERS)
    .union(F::TIMESTAMP_QUERY_INSIDE_PASSES)
    .union(F::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(F::TEXTURE_FORMAT_16BIT_NORM)
    .union(F::FLOAT32_FILTERABLE)
    .union(F::BGRA8UNORM_STORAGE)
    .union(F::ADDRESS_MODE_CLAMP_TO_BORDER)
    .union(F::PARTIALLY_BOUND_BINDING_ARRAY)
    .union(BUFFER_TABLES);

const TEXTURE_TABLES: F = F::TEXTURE_BINDING_ARRAY
    .union(F::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);
const BUFFER_TABLES: F =
    TEXTURE_TABLES.union(F::BUFFER_BINDING_ARRAY).union(F::STORAGE_RESOURCE_BINDING_ARRAY);

/// Every adapter, the preferred one first.
pub fn adapters() -> Vec<DeviceInfo> {
    let describe = |it: &wgpu::Adapter| describe(it, it.features(), &it.limits());
    survey().1.iter().map(describe).collect()
}

/// An instance and its adapters, the preferred one first.
fn survey() -> (wgpu::Instance, Vec<wgpu::Adapter>) {
    let look = |compiler| {
        let instance = instance(compiler);
        let adapters = ranked(&instance);
        (instance, adapters)
    };
    let found = look(wgpu::Dx12Compiler::Auto);
    // Having found DXC, wgpu hides the adapters that only FXC can serve.
    if cfg!(windows) && found.1.is_empty() { look(wgpu::Dx12Compiler::Fxc) } else { found }
}

fn instance(compiler: wgpu::Dx12Compiler) -> wgpu::Instance {
    let mut desc = wgpu::InstanceDescriptor::new_without_display_handle();
    // Debug builds would load validation layers, and we check indirect arguments ourselves.
    desc.flags = wgpu::InstanceFlags::empty();
    desc.backend_options.dx12.shader_compiler = compiler;
    let desc = desc.with_env();
    #[cfg(all(unix, not(target_vendor = "apple")))]
    if !vulkan::may_have_wayland() {
        return vulkan::instance_without_wayland(desc);
    }
    wgpu::Instance::new(desc)
}

fn ranked(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        let kinds = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu];
        let kind = kinds.iter().position(|&kind| kind == info.device_type).unwrap_or(kinds.len());
        (quirks::is_software(&info), kind, info.backend != wgpu::Backend::Vulkan)
    });
    adapters
}

pub(crate) fn choose(options: &GpuOptions) -> Result<(wgpu::Instance, wgpu::Adapter)> {
    let (instance, adapters) = survey();
    let wanted = options.adapter.as_deref().unwrap_or_default().to_lowercase();
    let suits = |adapter: &&wgpu::Adapter| {
        let info = adapter.get_info();
        (options.allow_software || !quirks::is_software(&info))
            && info.name.to_lowercase().contains(&wanted)
    };
    adapters.iter().find(suits).map(|adapter| (instance, adapter.clone())).ok_or_else(|| {
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let names = names.join(", ");
        Error::Unavailable(match &options.adapter {
            _ if adapters.is_empty() => {
                "no GPU with a Vulkan, Metal or Direct3D 12 driver was found".into()
            }
            Some(name) => format!("no suitable GPU has `{name}` in its name; found {names}"),
            None => format!("no hardware GPU was found, only {names}"),
        })
    })
}

pub(crate) fn open(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue, Origin)> {
    let desc = wgpu::DeviceDescriptor {
        label: Some("groupshared"),
        required_features: adapter.features() & WANTED,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    #[cfg(not(target_vendor = "apple"))]
    if let Some((device, queue)) = vulkan::open(adapter, &desc) {
        return Ok((device, queue, Origin::Extended));
    }
    let (device, queue) = pollster::block_on(adapter.request_device(&desc)).map_err(|error| {
        Error::Unavailable(format!("{} could not be opened: {error}", adapter.get_info().name))
    })?;
    Ok((device, queue, Origin::Wgpu))
}

/// How a device was opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Wgpu,
    /// With Vulkan features that wgpu leaves off.
    #[cfg_attr(target_vendor = "apple", expect(dead_code))]
    Extended,
}

pub(crate) fn describe(adapter: &wgpu::Adapter, has: F, limits: &wgpu::Limits) -> DeviceInfo {
    let (info, most) = (&adapter.get_info(), Limits::DIRECT3D);
    let (quirks, doubles) = (Quirks::of(adapter, false), has.contains(F::SHADER_F64));
    #[cfg(not(target_vendor = "apple"))]
    let nvidia_threads = vulkan::resident_nvidia_threads(adapter);
    #[cfg(target_vendor = "apple")]
    let nvidia_threads = None;
    let api = match info.backend {
        wgpu::Backend::Vulkan => "Vulkan",
        wgpu::Backend::Metal => "Metal",
        wgpu::Backend::Dx12 => "Direct3D 12",
        other => other.to_str(),
    };
    let compiler = match info.backend {
        #[cfg(target_vendor = "apple")]
        wgpu::Backend::Metal => &crate::metal::system_version(),
        wgpu::Backend::Dx12 if quirks::compiles_with_fxc(adapter) => "with FXC",
        wgpu::Backend::Dx12 => "with DXC",
        _ => "",
    };
    let driver = [api, &info.driver, &info.driver_info, compiler];
    let buffer_bytes = most.buffer_bytes.min(limits.max_buffer_size & !255);
    let texture_tables = has.contains(TEXTURE_TABLES)
        && limits.max_binding_array_sampler_elements_per_shader_stage > 0;
    DeviceInfo {
        name: info.name.clone(),
        driver: driver.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" "),
        is_software: quirks::is_software(info),
        limits: Limits {
            buffer_bytes,
            buffer_view_bytes: buffer_bytes.min(limits.max_storage_buffer_binding_size),
            texture_bytes: most.texture_bytes,
            texture_side: most.texture_side.min(limits.max_texture_dimension_2d),
            texture_side_3d: most.texture_side_3d.min(limits.max_texture_dimension_3d),
            texture_slices: most.texture_slices.min(limits.max_texture_array_layers),
            threads_per_group: most
                .threads_per_group
                .min(limits.max_compute_invocations_per_workgroup),
            groupshared_bytes: most
                .groupshared_bytes
                .min(limits.max_compute_workgroup_storage_size),
            local_array_bytes: quirks::local_array_bytes(nvidia_threads, quirks),
            buffers: most.buffers.min(limits.max_storage_buffers_per_shader_stage),
            textures: most.textures.min(limits.max_sampled_textures_per_shader_stage),
            wave_size: match info.subgroup_max_size {
                // No kernel that could tell the size will run, so any will do.
                0 => most.wave_size,
                greatest => (info.subgroup_min_size, greatest),
            },
        },
        features: Features {
            doubles,
            int64: has.contains(F::SHADER_INT64),
            int64_atomics: has.contains(F::SHADER_INT64_ATOMIC_ALL_OPS),
            float16: has.contains(F::SHADER_F16),
            int16: has.contains(F::SHADER_I16),
            waves: has.contains(F::SUBGROUP),
            timestamps: has.contains(F::TIMESTAMP_QUERY),
            precise: true,
            texture_tables,
            buffer_tables: texture_tables
                && has.contains(BUFFER_TABLES)
                && info.backend == wgpu::Backend::Vulkan,
            flushed_denormals: !quirks.has(Quirk::KeepsDenormals),
            double_denormals: doubles && !quirks.has(Quirk::FlushesDoubles),
            double_fma: doubles && !quirks.has(Quirk::SplitsDoubleFma),
        },
    }
}

#[cfg_attr(target_vendor = "apple", expect(unused_variables, unused_mut))]
pub(crate) fn target(
    adapter: &wgpu::Adapter,
    device: &wgpu::Device,
    origin: Origin,
    info: &DeviceInfo,
    options: &GpuOptions,
) -> Target {
    let language = match device.adapter_info().backend {
        wgpu::Backend::Metal => Language::Metal,
        wgpu::Backend::Dx12 => Language::Hlsl,
        _ => Language::Wgsl,
    };
    let is_forced = options.force_guards
        || std::env::var_os("GROUPSHARED_GPU_GUARDS").is_some_and(|value| value == "1");
    let plain = Target {
        name: info.name.clone(),
        language,
        features: info.features,
        wide_waves: language == Language::Hlsl,
        coherent: device.features().contains(F::MEMORY_DECORATION_COHERENT),
        lone_fences: language != Language::Metal,
        robust_buffers: false,
        robust_textures: false,
        quirks: Quirks::of(adapter, is_forced),
        bound_loops: options.bound_loops,
    };
    // Direct3D 12 checks the bounds of everything in a table of descriptors, where wgpu puts these.
    let is_robust = language == Language::Hlsl;
    let mut target =
        Target { robust_buffers: is_robust, robust_textures: is_robust, ..plain.clone() };
    #[cfg(not(target_vendor = "apple"))]
    vulkan::refine(device, origin == Origin::Extended, &mut target);
    if is_forced { Target { wide_waves: target.wide_waves, ..plain } } else { target }
}
