//! Writes HLSL for Direct3D 12, amending naga's text so that both FXC and DXC accept it.

use std::collections::BTreeMap;

use groupshared_backend::Result;
use naga::back::hlsl;
use rustc_hash::FxHashSet;
use wgpu::{BindingType, BufferBindingType};

use super::interface::Port;
use super::output::{Shader, Text, refused};

/// Where wgpu's root signatures keep comparison samplers, after all the others.
const FIRST_COMPARISON_SAMPLER: u32 = 2048;

/// `wave_size` becomes a `[WaveSize]`, which takes shader model 6.6.
pub(crate) fn write_hlsl(shader: &Shader, wave_size: Option<u32>) -> Result<Text> {
    let options = hlsl::Options {
        // Later models only let naga write what the lowering never asks for.
        shader_model: hlsl::ShaderModel::V5_1,
        zero_initialize_workgroup_memory: false,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..registers(&shader.ports)
    };
    let (mut code, info) = (String::new(), shader.validate()?);
    let written = hlsl::Writer::new(&mut code, &options, &Default::default())
        .write(&shader.module, &info, None)
        .map_err(|error| refused("HLSL", error))?;
    let entry = written.entry_point_names.into_iter().next().expect("there is one kernel");
    let entry = entry.map_err(|error| refused("HLSL", error))?;
    let mut code = without_repeated_queries(&code);
    if let Some(size) = wave_size {
        code = code.replacen("\n[numthreads(", &format!("\n[WaveSize({size})]\n[numthreads("), 1);
    }
    Ok(Text { code, entry })
}

/// The registers that wgpu's root signature gives these ports. Each class is numbered in order, but
/// constant buffers with dynamic offsets come last. A group's samplers are found through one more
/// buffer.
fn registers(ports: &[Port]) -> hlsl::Options {
    let at = |space, register| hlsl::BindTarget { space, register, ..Default::default() };
    let [mut constants, mut readable, mut writable] = [0; 3];
    let (mut binding_map, mut sampler_buffer_binding_map) =
        (hlsl::BindingMap::default(), BTreeMap::new());
    for ports in ports.chunk_by(|a, b| a.group() == b.group()) {
        let mut samplers = 0;
        let (dynamic, fixed): (Vec<&Port>, Vec<_>) =
            ports.iter().partition(|it| it.has_dynamic_offset());
        for port in fixed.into_iter().chain(dynamic) {
            let (space, next) = match port.ty {
                BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => (0, &mut constants),
                BindingType::Buffer {
                    ty: BufferBindingType::Storage { read_only: false }, ..
                }
                | BindingType::StorageTexture { .. } => (0, &mut writable),
                BindingType::Sampler(_) => (u8::MAX, &mut samplers),
                _ => (0, &mut readable),
            };
            binding_map.insert(port.naga_binding(), at(space, *next));
            *next += port.count.map_or(1, u32::from);
        }
        if samplers > 0 {
            let group = ports[0].group();
            sampler_buffer_binding_map
                .insert(hlsl::SamplerIndexBufferKey { group }, at(0, readable));
            readable += 1;
        }
    }
    hlsl::Options {
        binding_map,
        fake_missing_bindings: false,
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: at(0, 0),
            comparison_samplers: at(0, FIRST_COMPARISON_SAMPLER),
        },
        sampler_buffer_binding_map,
        ..Default::default()
    }
}

/// naga writes a function that asks for a writable texture's size once for each format, although
/// several formats have one type. DXC does not tell `unorm float4` from `float4` either, while FXC
/// needs a function for each.
fn without_repeated_queries(code: &str) -> String {
    let (mut for_fxc, mut for_dxc) = (FxHashSet::default(), FxHashSet::default());
    let mut kept = String::with_capacity(code.len());
    let mut lines = code.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if !(line.starts_with("uint") && line.contains(" NagaRW") && line.ends_with(" tex)\n")) {
            kept += line;
            continue;
        }
        let body: String = lines.by_ref().take_while(|&line| line != "}\n").collect();
        if for_dxc.insert(line.replace("<unorm ", "<").replace("<snorm ", "<")) {
            kept += &format!("{line}{body}}}\n");
        } else if !for_fxc.contains(line) {
            kept += &format!("#ifndef __HLSL_VERSION\n{line}{body}}}\n#endif\n");
        }
        for_fxc.insert(line);
    }
    kept
}
