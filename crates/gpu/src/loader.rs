//! Hands a shader to the driver in its own language, with none of wgpu's checks.

use std::borrow::Cow;

use groupshared_backend::{Error, Result};
use wgpu::ShaderModuleDescriptorPassthrough as Passthrough;

use crate::context::Context;
use crate::shader::{self, Language, Port, Shader, Text, Variant};

/// Returns the module, and the name of its kernel.
///
/// # Safety
///
/// `shader` was translated for `variant` and `context.target`, from a module that passed
/// [`shader::require`] for it. The result is only used with a layout made from the shader's ports.
pub(crate) unsafe fn create_module(
    context: &Context,
    shader: Shader,
    variant: &Variant,
) -> Result<(wgpu::ShaderModule, String)> {
    let naga::EntryPoint { name, workgroup_size, .. } = &shader.module.entry_points[0];
    let (name, workgroup_size) = (name.clone(), (*workgroup_size).into());
    let (entry, code) = match context.target.language {
        Language::Spirv(_) => {
            // wgpu numbers Vulkan's bindings from zero, with no gaps.
            let place = |port: &Port| {
                let before = shader.ports.iter().take_while(|it| it.binding < port.binding);
                before.filter(|it| it.group() == port.group()).count() as u32
            };
            let words = shader::write_spirv(&shader, &context.target, place)?;
            (name.clone(), Passthrough { spirv: Some(words.into()), ..Default::default() })
        }
        Language::Metal => {
            let Text { code, entry } = shader::write_msl(&shader)?;
            (entry, Passthrough { msl: Some(code.into()), ..Default::default() })
        }
        Language::Hlsl => {
            let Text { code, entry } = shader::write_hlsl(&shader, wave_size(context, variant))?;
            (entry, Passthrough { hlsl: Some(code.into()), ..Default::default() })
        }
        Language::Wgsl => {
            let source = wgpu::ShaderSource::Naga(Cow::Owned(shader.module));
            let desc = wgpu::ShaderModuleDescriptor { label: Some(&name), source };
            let checks = wgpu::ShaderRuntimeChecks::unchecked();
            // SAFETY: the shader guards its own indices and divisors, and no guard rests on a
            // loop's test. If loops are bounded, it bounds them itself.
            let create = || unsafe { context.device.create_shader_module_trusted(desc, checks) };
            return Ok((context.checked(create)?, name));
        }
    };
    #[cfg(target_vendor = "apple")]
    let msl = code.msl.clone().unwrap_or_default();
    let kernel = wgpu::PassthroughShaderEntryPoint { name: entry.clone().into(), workgroup_size };
    let desc = Passthrough { label: Some(&name), entry_points: vec![kernel].into(), ..code };
    // SAFETY: as above. Besides, naga has validated the module, and by the contract it uses only
    // features that the device has. Each writer numbers the ports as wgpu does in such a layout.
    let module =
        context.checked(|| unsafe { context.device.create_shader_module_passthrough(desc) });
    #[cfg(target_vendor = "apple")]
    let module =
        module.map_err(|error| crate::metal::complaint(&context.device, &msl).unwrap_or(error));
    Ok((module?, entry))
}

/// The size to require of Direct3D 12, which from shader model 6.6 lets a kernel do so. wgpu does
/// not tell the model, but offers these atomics only from that one.
fn wave_size(context: &Context, variant: &Variant) -> Option<u32> {
    let (least, greatest) = variant.wave_sizes.filter(|_| context.info.features.int64_atomics)?;
    Some(32.clamp(least, greatest))
}

/// FXC runs only once the pipeline is made, and has limits of its own, of which DXC has none.
pub(crate) fn explain_pipeline_error(kernel: &str, error: Error) -> Error {
    let Error::Internal(text) = &error else { return error };
    let Some((_, report)) = text.split_once("FXC D3DCompile error") else { return error };
    // The places are in our translation, which the user never sees.
    let why =
        report.find("error X").or(report.find("internal error")).map_or(report, |at| &report[at..]);
    Error::Unsupported(format!(
        "Direct3D 12 compiles `{kernel}` with FXC, which refuses it ({}); put DXC's dxcompiler.dll \
         beside the program or on the PATH, or use Vulkan",
        why.lines().next().unwrap_or_default().trim_end_matches(['\0', ' '])
    ))
}

/// Whether FXC has refused a kernel for [`Quirk::SuspectsRaces`](crate::quirks::Quirk::SuspectsRaces).
pub(crate) fn is_suspected_race(error: &Error) -> bool {
    matches!(error, Error::Unsupported(why) if why.contains("X3694") || why.contains("X3695"))
}
