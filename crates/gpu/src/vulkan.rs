//! What Vulkan drivers offer that wgpu does not pass on.

use ash::{ext, khr, nv, vk};
use wgpu::hal::api::Vulkan;

use crate::shader::{Language, Modes, Target};

/// Opens a device with two more features, if the adapter is Vulkan 1.2 or later.
pub(crate) fn open(
    adapter: &wgpu::Adapter,
    desc: &wgpu::DeviceDescriptor<'_>,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    // SAFETY: nothing is destroyed through the raw adapter.
    let raw = unsafe { adapter.as_hal::<Vulkan>() }?;
    if version(&raw) < vk::API_VERSION_1_2 {
        return None;
    }
    let name = khr::shader_maximal_reconvergence::NAME;
    let reconverges = raw.physical_device_capabilities().supports_extension(name);
    let mut wide_waves = vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::default()
        .shader_subgroup_extended_types(true);
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default()
        .shader_maximal_reconvergence(true);
    let (wide_waves, reconvergence) = (&mut wide_waves, &mut reconvergence);
    let extend: Box<wgpu::hal::vulkan::CreateDeviceCallback<'_>> = Box::new(move |args| {
        *args.create_info = args.create_info.push_next(wide_waves);
        if reconverges {
            args.extensions.push(name);
            *args.create_info = args.create_info.push_next(reconvergence);
        }
    });
    let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } = desc;
    // SAFETY: the features and limits are the adapter's own. The callback only adds: Vulkan 1.2
    // guarantees the first feature, and the extension the second.
    let opened = unsafe {
        raw.open_with_callback(*required_features, required_limits, memory_hints, Some(extend))
    };
    // SAFETY: the device came from this adapter, with the features of `desc`.
    unsafe { adapter.create_device_from_hal(opened.ok()?, desc) }.ok()
}

/// Adds what a Vulkan device promises to its target. Any other is left as it is.
pub(crate) fn refine(
    adapter: &wgpu::Adapter,
    device: &wgpu::Device,
    own: bool,
    target: &mut Target,
) {
    // SAFETY: nothing is destroyed through the raw adapter or device.
    let raw = unsafe { adapter.as_hal::<Vulkan>().zip(device.as_hal::<Vulkan>()) };
    let Some((raw_adapter, raw_device)) = raw else { return };
    let version = version(&raw_adapter);
    if version < vk::API_VERSION_1_1 {
        return;
    }
    let is_enabled = |name| raw_device.enabled_device_extensions().contains(&name);
    let instance = raw_adapter.shared_instance().raw_instance();
    let physical = raw_adapter.raw_physical_device();

    if is_enabled(ext::robustness2::NAME) {
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut robustness);
        // SAFETY: the call is in Vulkan 1.1, and the device has the structure's extension.
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        // wgpu enables whichever of these the device has.
        target.robust_buffers = robustness.robust_buffer_access2 == vk::TRUE;
        target.robust_textures = robustness.robust_image_access2 == vk::TRUE;
    }
    if raw_adapter.physical_device_capabilities().supports_extension(nv::shader_sm_builtins::NAME) {
        let mut units = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut units);
        // SAFETY: the call is in Vulkan 1.1, and the device has the structure's extension.
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        // NVIDIA's driver loses the device if the arrays of all resident threads pass 4 GiB.
        let threads = u64::from(units.shader_sm_count * units.shader_warps_per_sm) * 32;
        target.local_bytes = (4u64 << 30).checked_div(threads);
    }
    if !device.features().contains(wgpu::Features::PASSTHROUGH_SHADERS) {
        return;
    }
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    if version >= vk::API_VERSION_1_2 {
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut floats);
        // SAFETY: the call and the structure are both in Vulkan 1.2.
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        target.wide_waves = own;
    }
    let reconverge = own && is_enabled(khr::shader_maximal_reconvergence::NAME);
    target.language = Language::Spirv(Modes { reconverge, ..float_modes(&floats) });
}

fn float_modes(floats: &vk::PhysicalDeviceFloatControlsProperties<'_>) -> Modes {
    let tied = vk::ShaderFloatControlsIndependence::NONE;
    let flush = floats.shader_denorm_flush_to_zero_float32 == vk::TRUE;
    let may_keep = !flush || floats.denorm_behavior_independence != tied;
    let keep = |supported| may_keep && supported == vk::TRUE;
    Modes {
        denormals: [
            keep(floats.shader_denorm_preserve_float16),
            flush,
            keep(floats.shader_denorm_preserve_float64),
        ],
        keep_nan: [
            floats.shader_signed_zero_inf_nan_preserve_float16,
            floats.shader_signed_zero_inf_nan_preserve_float32,
            floats.shader_signed_zero_inf_nan_preserve_float64,
        ]
        .map(|supported| supported == vk::TRUE),
        round_half_to_even: floats.shader_rounding_mode_rte_float16 == vk::TRUE,
        reconverge: false,
    }
}

fn version(adapter: &wgpu::hal::vulkan::Adapter) -> u32 {
    let of_device = adapter.physical_device_capabilities().properties().api_version;
    of_device.min(adapter.shared_instance().instance_api_version())
}
