//! Refuses a kernel or a dispatch that is past a limit of the device, naming the limit.

use groupshared_backend::{Error, KernelOptions, Result};
use groupshared_ir::{Module, ResourceKind};
use groupshared_passes::Usage;
use wgpu::{BindingType, BufferBindingType};

use crate::alarm::span;
use crate::context::Context;
use crate::plan::needs_twin;
use crate::quirks::Quirk;
use crate::shader::{Placements, Port, WaveSizes, declared_rows};

/// The room for the constants of one batch.
pub(crate) const RING_BYTES: usize = 4 << 20;

/// Checks what is known before any dispatch.
pub(crate) fn check_kernel(context: &Context, module: &Module, usage: &Usage) -> Result<()> {
    let placements = Placements::of(module, usage, &context.target);
    check_size(context, module, usage, &placements)?;
    let mut counts = least_counts(context, module, usage);
    *counts.of(Class::Storage) += u32::from(!placements.tables.is_empty());
    check_counts(context, module, counts)
}

/// `record/helpers.hlsl` holds an indirect dispatch to the same limit.
pub(crate) fn check_groups(context: &Context, module: &Module, counts: [u32; 3]) -> Result<()> {
    let groups: u128 = counts.into_iter().map(u128::from).product();
    check_limit(context, module, "groups in one dispatch", groups, u32::MAX.into())
}

/// Checks the bindings of one pipeline, to which emulation may have added.
pub(crate) fn check_ports(context: &Context, module: &Module, ports: &[Port]) -> Result<()> {
    let mut counts = Counts::default();
    let plain = ports.iter().filter(|port| port.count.is_none());
    plain.for_each(|port| *counts.of(Class::of(port.ty)) += 1);
    let shelved = ports.iter().filter_map(|port| port.count).map(|it| u128::from(it.get())).sum();
    let limit = context.limits.max_binding_array_elements_per_shader_stage;
    check_limit(
        context,
        module,
        "places for the descriptors of its tables",
        shelved,
        limit.into(),
    )?;
    check_counts(context, module, counts)
}

/// The sizes that a kernel must check for itself, since wgpu cannot require one. `None` if every
/// size that the driver may choose will do, and an error if none will.
pub(crate) fn wave_sizes_to_check(
    context: &Context,
    module: &Module,
    usage: &Usage,
    options: &KernelOptions,
) -> Result<Option<WaveSizes>> {
    if options.wave_size.is_some() {
        options.wave_size_for(module)?;
    }
    let wanted = options.wave_size.map(|size| (size, size)).or(module.wave_size);
    let Some((low, high)) = wanted.filter(|_| usage.waves) else { return Ok(None) };
    let (least, greatest) = context.info.limits.wave_size;
    if context.target.has(Quirk::MisreportsWaveSizes) {
        return Ok(wanted);
    }
    if high < least || low > greatest {
        return Err(Error::Unsupported(format!(
            "`{}` needs a wave size of {}, and that of {} is {}",
            module.name,
            span((low, high)),
            context.info.name,
            span((least, greatest)),
        )));
    }
    Ok((least < low || greatest > high).then_some((low.max(least), high.min(greatest))))
}

fn check_size(
    context: &Context,
    module: &Module,
    usage: &Usage,
    placements: &Placements,
) -> Result<()> {
    let limits = &context.limits;
    let threads = module.threads_per_group();
    let [x, y, z] = if usage.waves { [threads, 1, 1] } else { module.group_size };
    let plain = module.resources.as_slice().iter().filter(|it| it.table.is_none());
    let constants = plain.map(|it| u64::from(declared_rows(it)) * 16);
    let own = &context.info.limits;
    let needs = [
        ("bytes of local and static arrays", placements.thread_bytes, own.local_array_bytes),
        ("bytes of constant tables", 4 * placements.tables.len() as u64, own.buffer_view_bytes),
        ("threads in a group", threads.into(), limits.max_compute_invocations_per_workgroup.into()),
        ("threads along x", x.into(), limits.max_compute_workgroup_size_x.into()),
        ("threads along y", y.into(), limits.max_compute_workgroup_size_y.into()),
        ("threads along z", z.into(), limits.max_compute_workgroup_size_z.into()),
        (
            "bytes of groupshared memory",
            module.groupshared_bytes(),
            limits.max_compute_workgroup_storage_size.into(),
        ),
        (
            "bytes in a constant buffer",
            constants.clone().max().unwrap_or(0),
            limits.max_uniform_buffer_binding_size,
        ),
        ("bytes of constants", constants.sum(), RING_BYTES as u64 / 2),
    ];
    needs.into_iter().try_for_each(|(what, needed, limit)| {
        check_limit(context, module, what, needed.into(), limit)
    })
}

fn check_limit(
    context: &Context,
    module: &Module,
    what: &str,
    needed: u128,
    limit: u64,
) -> Result<()> {
    if needed <= limit.into() {
        return Ok(());
    }
    let (kernel, device) = (&module.name, &context.info.name);
    Err(Error::Unsupported(format!(
        "`{kernel}` needs {needed} {what}, and {device} allows {limit}"
    )))
}

/// The kinds of binding that a device has a limit on.
#[derive(Clone, Copy)]
enum Class {
    Uniform,
    Storage,
    Texture,
    StorageTexture,
    Sampler,
}

impl Class {
    fn of(ty: BindingType) -> Self {
        match ty {
            BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => Self::Uniform,
            BindingType::Buffer { .. } => Self::Storage,
            BindingType::StorageTexture { .. } => Self::StorageTexture,
            BindingType::Sampler(_) => Self::Sampler,
            _ => Self::Texture,
        }
    }
}

#[derive(Default)]
struct Counts([u32; 5]);

impl Counts {
    fn of(&mut self, class: Class) -> &mut u32 {
        &mut self.0[class as usize]
    }
}

/// The bindings that a kernel takes if nothing is emulated that need not be.
fn least_counts(context: &Context, module: &Module, usage: &Usage) -> Counts {
    let mut counts = Counts::default();
    for (resource, used) in module.resources.as_slice().iter().zip(&usage.resources) {
        let class = match resource.kind {
            _ if resource.table.is_some() => continue,
            ResourceKind::Texels { dimension, .. } if dimension.is_multisampled() => Class::Storage,
            ResourceKind::Constants { .. } => Class::Uniform,
            ResourceKind::Sampler { .. } => Class::Sampler,
            ResourceKind::Raw | ResourceKind::Structured { .. } => Class::Storage,
            _ if needs_twin(resource, used, context.target.language) => Class::Storage,
            _ if resource.is_writable() => Class::StorageTexture,
            _ => Class::Texture,
        };
        *counts.of(class) += 1;
        *counts.of(Class::Storage) += u32::from(used.is_counted());
    }
    counts
}

fn check_counts(context: &Context, module: &Module, Counts(counts): Counts) -> Result<()> {
    let limits = &context.limits;
    let [uniform, storage, textures, storage_textures, samplers] = counts;
    let needs = [
        ("constant buffers", uniform, limits.max_uniform_buffers_per_shader_stage),
        (
            "buffers, counting those for counters, tables and emulated textures",
            storage,
            limits.max_storage_buffers_per_shader_stage,
        ),
        (
            "buffers of all kinds",
            uniform + storage,
            limits.max_buffers_and_acceleration_structures_per_shader_stage,
        ),
        ("read-only textures", textures, limits.max_sampled_textures_per_shader_stage),
        ("writable textures", storage_textures, limits.max_storage_textures_per_shader_stage),
        ("samplers", samplers, limits.max_samplers_per_shader_stage),
    ];
    needs.into_iter().try_for_each(|(what, needed, limit)| {
        check_limit(context, module, what, needed.into(), limit.into())
    })
}
