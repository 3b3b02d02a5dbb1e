//! Shaders for other programs to run, written without a device.
//!
//! Nothing is known of the driver, so every access is guarded. Nothing is known of the bindings,
//! so a texture has the default format of its declaration and a sampler is linear and clamps.

use groupshared_backend::{AddressMode, Comparison, Error, Features, Result, SamplerDesc};
use groupshared_ir::{Handle, Resource, ResourceKind, ValidModule};
use groupshared_passes::Usage;
use groupshared_prelude::{Emulation, Key, TableKey, Treatment};
use naga::back::wgsl;

use crate::format;
use crate::plan::{image_route, needs_twin, twin_plan};
use crate::quirks::Quirk;
use crate::shader::{self, Fit, Language, Modes, Route, Shader, Shelf, Shelves, Target, Variant};

const SHELF_ROOM: u32 = 64;

/// SPIR-V 1.3 for Vulkan. Set 0 has the module's resources in order, and then hidden ones.
pub fn to_spirv(module: &ValidModule) -> Result<Vec<u32>> {
    to_vulkan_kernel(without_tables(module)?)
}

/// The same, with tables as the device itself gives them to Vulkan.
pub fn to_vulkan_kernel(module: &ValidModule) -> Result<Vec<u32>> {
    export(module, Language::Spirv(Modes::default()), |shader, target| {
        shader::write_spirv(shader, target, |port| port.binding)
    })
}

/// Metal Shading Language 3.2. Buffers, textures and samplers are each numbered in the order of
/// the module's resources, and the last buffer holds the sizes of the others.
pub fn to_msl(module: &ValidModule) -> Result<String> {
    export(
        without_tables(module)?,
        Language::Metal,
        |shader, _| Ok(shader::write_msl(shader)?.code),
    )
}

/// The MSL that the device itself gives Metal, which finds the sizes of buffers in its parameters.
pub fn to_metal_kernel(module: &ValidModule) -> Result<String> {
    let quirks = [Quirk::CopiesTables, Quirk::FusesSharedProducts, Quirk::HidesBufferSizes];
    let target = Target { quirks: quirks.into_iter().collect(), ..target(Language::Metal) };
    export_for(module, target, |shader, _| Ok(shader::write_msl(shader)?.code))
}

/// WGSL, with the bindings of [`to_spirv`].
pub fn to_wgsl(module: &ValidModule) -> Result<String> {
    export(without_tables(module)?, Language::Wgsl, |shader, _| {
        wgsl::write_string(&shader.module, &shader.validate()?, wgsl::WriterFlags::empty())
            .map_err(|error| shader::refused("WGSL", error))
    })
}

/// The HLSL that Direct3D 12 is given.
pub fn to_hlsl(module: &ValidModule) -> Result<String> {
    let wave_size = module.wave_size.map(|(least, _)| least);
    export(module, Language::Hlsl, |shader, _| Ok(shader::write_hlsl(shader, wave_size)?.code))
}

/// Only a device can fill the directory through which a kernel reads a table.
fn without_tables(module: &ValidModule) -> Result<&ValidModule> {
    match module.resources.as_slice().iter().find(|it| it.table.is_some()) {
        Some(table) => Err(Error::Unsupported(format!(
            "`{}` uses `{}`, and a kernel with an unbounded array or a heap cannot be exported",
            module.name, table.name
        ))),
        None => Ok(module),
    }
}

fn export<T: Send>(
    module: &ValidModule,
    language: Language,
    write: impl FnOnce(&Shader, &Target) -> Result<T> + Send,
) -> Result<T> {
    export_for(module, target(language), write)
}

fn export_for<T: Send>(
    module: &ValidModule,
    target: Target,
    write: impl FnOnce(&Shader, &Target) -> Result<T> + Send,
) -> Result<T> {
    shader::run_compiler(|| {
        let module = &shader::with_fixed_resources(module.clone())?;
        let usage = Usage::of(module);
        shader::require(module, &usage, &target)?;
        write(&shader::translate(module, &variant(module, &usage, &target), &target)?, &target)
    })
}

fn target(language: Language) -> Target {
    let (name, is_full) = match language {
        Language::Spirv(_) => ("SPIR-V", true),
        Language::Hlsl => ("HLSL", true),
        Language::Metal => ("Metal", false),
        Language::Wgsl => ("WGSL", false),
    };
    // naga cannot move one in or out of an HLSL buffer, and wgpu has none on Direct3D 12.
    let doubles = !matches!(language, Language::Metal | Language::Hlsl);
    let int64_atomics = language != Language::Metal;
    let buffer_tables = matches!(language, Language::Spirv(_));
    let features = Features { doubles, int64_atomics, buffer_tables, ..Features::ALL };
    Target {
        name: name.to_owned(),
        language,
        features,
        wide_waves: is_full,
        coherent: true,
        lone_fences: is_full,
        robust_buffers: false,
        robust_textures: false,
        // Other ways round would add bindings. This one costs SPIR-V a decoration.
        quirks: matches!(language, Language::Spirv(_))
            .then_some(Quirk::FusesSharedProducts)
            .into_iter()
            .collect(),
        bound_loops: false,
    }
}

fn variant(module: &ValidModule, usage: &Usage, target: &Target) -> Variant {
    let is_helped = |sampler: Handle<Resource>| {
        let used = &usage.resources[sampler.index()];
        used.sampled_unusually || used.has_own_detail
    };
    let (mut tables, mut shelves) = (Vec::new(), Shelves::default());
    let plans = module.resources.iter().map(|(handle, resource)| {
        let (used, writable) = (&usage.resources[handle.index()], resource.is_writable());
        let (route, treatment) = match resource.kind {
            ResourceKind::Constants { .. } => (Route::Uniform, Treatment::Native),
            ResourceKind::Raw | ResourceKind::Structured { .. } => {
                (Route::Storage { fit: Fit::Exact, writable, texel_bytes: None }, Treatment::Native)
            }
            // HLSL is only written for the device, which has no multisampled images.
            ResourceKind::Texels { texel, dimension }
                if needs_twin(resource, used, target.language)
                    || (dimension.is_multisampled() && target.language == Language::Hlsl)
                    || (writable && format::storage(texel.default_format()).is_none()) =>
            {
                twin_plan(texel.default_format(), writable, Fit::Exact, writable)
            }
            ResourceKind::Texels { texel, .. } => {
                let format = texel.default_format();
                let treatment =
                    match usage.samplings.iter().any(|it| it.0 == handle && is_helped(it.1)) {
                        true => Treatment::NativeTexture { format, one_mip: false },
                        false => Treatment::Native,
                    };
                (image_route(resource, format, false), treatment)
            }
            ResourceKind::Sampler { comparison } => {
                let emulation = match is_helped(handle) {
                    true if used.sampled_unusually => Emulation::Full,
                    true => Emulation::Partial,
                    false => Emulation::None,
                };
                (Route::Sampler, Treatment::sampler(&default_sampler(comparison), emulation))
            }
        };
        if resource.table.is_none() {
            return (route, treatment);
        }
        let shelf = Shelf::of(resource, used);
        let is_held =
            target.features.buffer_tables || shelf.of_treatment(treatment) != Shelf::Buffers;
        tables.push(TableKey::new(handle.index(), 0, is_held.then_some(treatment)));
        shelves.rooms.insert(shelf.of_treatment(treatment), SHELF_ROOM);
        shelves.writes_buffers |= used.changes();
        (Route::Table(shelf), Treatment::Table)
    });
    let (routes, resources) = plans.unzip();
    let prelude = Key { resources, tables, ..Key::default() };
    let measures_all = target.has(Quirk::HidesBufferSizes);
    Variant { prelude, routes, shelves, split: false, measures_all, wave_sizes: None }
}

fn default_sampler(comparison: bool) -> SamplerDesc {
    SamplerDesc {
        compare: comparison.then_some(Comparison::LessEqual),
        ..SamplerDesc::linear(AddressMode::Clamp)
    }
}
