//! What a device says that it can do. Nothing that concerns drawing is claimed.

use groupshared::{DeviceInfo, DeviceKind, Feature, Limit};

use crate::abi::*;
use crate::com::{Fault, OutList, Result};
use crate::format::Format;
use crate::host::Host;

/// The highest level whose limits on compute shaders and textures the device meets.
pub fn highest_level(info: &DeviceInfo) -> Option<D3D_FEATURE_LEVEL> {
    let limits = [
        Limit::ThreadsPerGroup,
        Limit::GroupsharedBytes,
        Limit::TextureSide,
        Limit::TextureSlices,
        Limit::Buffers,
    ];
    let levels = [
        (D3D_FEATURE_LEVEL_11_1, [1024, 32768, 16384, 2048, 64]),
        (D3D_FEATURE_LEVEL_11_0, [1024, 32768, 16384, 2048, 8]),
        (D3D_FEATURE_LEVEL_10_1, [768, 16384, 8192, 512, 1]),
    ];
    let is_met = |least: [u64; 5]| {
        limits.into_iter().zip(least).all(|(limit, least)| info.limit(limit) >= least)
    };
    levels.into_iter().find(|level| is_met(level.1)).map(|level| level.0)
}

/// `D3D11_FORMAT_SUPPORT` and `D3D11_FORMAT_SUPPORT2`.
pub fn of_format(host: &Host, id: DXGI_FORMAT) -> Result<(u32, u32)> {
    let format = Format::of(id).map_err(|_| Fault::quiet(E_FAIL))?;
    let is_viewable = format.is_viewable();
    let is_filtered = is_viewable && !format.is_integer();
    let is_written = is_viewable && format.suits_uavs() && host.level >= D3D_FEATURE_LEVEL_11_0;
    let sum = |flags: &[(bool, u32)]| flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum();
    let first = sum(&[
        (
            true,
            D3D11_FORMAT_SUPPORT_TEXTURE2D
                | D3D11_FORMAT_SUPPORT_TEXTURECUBE
                | D3D11_FORMAT_SUPPORT_MIP,
        ),
        (true, D3D11_FORMAT_SUPPORT_CPU_LOCKABLE),
        (!format.is_compressed(), D3D11_FORMAT_SUPPORT_TEXTURE1D),
        (!format.is_depth(), D3D11_FORMAT_SUPPORT_TEXTURE3D),
        (format.has_typeless_family(), D3D11_FORMAT_SUPPORT_CAST_WITHIN_BIT_LAYOUT),
        (format.suits_buffers(), D3D11_FORMAT_SUPPORT_BUFFER),
        (is_viewable, D3D11_FORMAT_SUPPORT_SHADER_LOAD | D3D11_FORMAT_SUPPORT_SHADER_GATHER),
        (is_filtered, D3D11_FORMAT_SUPPORT_SHADER_SAMPLE),
        (
            matches!(id, DXGI_FORMAT_R32_FLOAT | DXGI_FORMAT_R16_UNORM),
            D3D11_FORMAT_SUPPORT_SHADER_SAMPLE_COMPARISON
                | D3D11_FORMAT_SUPPORT_SHADER_GATHER_COMPARISON,
        ),
        (is_viewable && format.suits_mip_generation(), D3D11_FORMAT_SUPPORT_MIP_AUTOGEN),
        (
            format.suits_swap_chains(),
            D3D11_FORMAT_SUPPORT_DISPLAY | D3D11_FORMAT_SUPPORT_BACK_BUFFER_CAST,
        ),
        (is_viewable && format.suits_samples(4), D3D11_FORMAT_SUPPORT_MULTISAMPLE_LOAD),
        (is_filtered && format.suits_render_targets(), D3D11_FORMAT_SUPPORT_MULTISAMPLE_RESOLVE),
        (is_written, D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW),
    ]);
    let atomics = D3D11_FORMAT_SUPPORT2_UAV_TYPED_LOAD - D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_ADD;
    let second = sum(&[
        (is_written, D3D11_FORMAT_SUPPORT2_UAV_TYPED_LOAD | D3D11_FORMAT_SUPPORT2_UAV_TYPED_STORE),
        (is_written && matches!(id, DXGI_FORMAT_R32_UINT | DXGI_FORMAT_R32_SINT), atomics),
        (is_written && id == DXGI_FORMAT_R32_FLOAT, D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_EXCHANGE),
    ]);
    Ok((first, second))
}

pub fn of_feature(host: &Host, feature: D3D11_FEATURE, data: &OutList<'_, u8>) -> Result<()> {
    let info = host.device.info();
    let is_level_11 = host.level >= D3D_FEATURE_LEVEL_11_0;
    let has_doubles = is_level_11 && info.supports(Feature::Doubles);
    match feature {
        D3D11_FEATURE_THREADING => data.put_whole(D3D11_FEATURE_DATA_THREADING {
            DriverConcurrentCreates: 1,
            DriverCommandLists: 1,
        }),
        D3D11_FEATURE_DOUBLES => data.put_whole(BOOL::from(has_doubles)),
        D3D11_FEATURE_FORMAT_SUPPORT | D3D11_FEATURE_FORMAT_SUPPORT2 => {
            let format = data.first_word()?;
            let support = of_format(host, format);
            let (first, second) = *support.as_ref().unwrap_or(&(0, 0));
            data.put_whole([
                format,
                if feature == D3D11_FEATURE_FORMAT_SUPPORT { first } else { second },
            ])?;
            support.map(drop)
        }
        D3D11_FEATURE_D3D10_X_HARDWARE_OPTIONS | D3D11_FEATURE_D3D9_OPTIONS => {
            data.put_whole::<BOOL>(1)
        }
        D3D11_FEATURE_D3D11_OPTIONS => data.put_whole(D3D11_FEATURE_DATA_D3D11_OPTIONS {
            ClearView: 1,
            CopyWithOverlap: 1,
            ConstantBufferPartialUpdate: 1,
            ConstantBufferOffsetting: 1,
            MapNoOverwriteOnDynamicConstantBuffer: 1,
            MapNoOverwriteOnDynamicBufferSRV: 1,
            SAD4ShaderInstructions: is_level_11.into(),
            ExtendedDoublesShaderInstructions: (has_doubles && info.supports(Feature::DoubleFma))
                .into(),
            ..Default::default()
        }),
        D3D11_FEATURE_ARCHITECTURE_INFO => {
            data.put_whole(D3D11_FEATURE_DATA_ARCHITECTURE_INFO::default())
        }
        D3D11_FEATURE_SHADER_MIN_PRECISION_SUPPORT => {
            data.put_whole(D3D11_FEATURE_DATA_SHADER_MIN_PRECISION_SUPPORT::default())
        }
        D3D11_FEATURE_D3D11_OPTIONS1 => {
            data.put_whole(D3D11_FEATURE_DATA_D3D11_OPTIONS1::default())
        }
        D3D11_FEATURE_D3D11_OPTIONS2 => data.put_whole(D3D11_FEATURE_DATA_D3D11_OPTIONS2 {
            TypedUAVLoadAdditionalFormats: is_level_11.into(),
            UnifiedMemoryArchitecture: (info.kind() != DeviceKind::Gpu).into(),
            ..Default::default()
        }),
        // As from a runtime that is older than the feature.
        _ => Err(Fault::quiet(E_INVALIDARG)),
    }
}
