//! The baseline's SPIR-V, from glslang.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use groupshared::Format;

use super::output_of;

const OP_TYPE_IMAGE: u32 = 25;
const OP_DECORATE: u32 = 71;
const DECORATION_BINDING: u32 = 33;
const STORAGE_IMAGE: u32 = 2;
const FORMAT_RGBA16F: u32 = 2;
const FORMAT_R32F: u32 = 3;
const FORMAT_RGBA8: u32 = 4;
const FORMAT_R11G11B10F: u32 = 8;

/// Writes `NAME.spv` into a folder, from GLSL or HLSL. The latter's bindings come in the order `b`, `t`,
/// `s`, `u`, counters.
pub fn compile(name: &str, text: &str, folder: &Path) -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("kernel");
    fs::write(&source, text)?;
    let target = path_in(folder, name);
    let mut glslang = Command::new("glslang");
    if !text.starts_with("#version") {
        let hlsl = "-D -e main --hlsl-iomap --auto-map-bindings \
            --shift-texture-binding 16 --shift-sampler-binding 32 --shift-uav-binding 48";
        glslang.args(hlsl.split(' '));
    }
    let options = "-V -S comp --target-env vulkan1.1 -o";
    output_of(glslang.args(options.split(' ')).arg(&target).arg(source))?;
    Ok(target)
}

/// The words from a folder that [`compile`] has filled, or else straight from glslang.
pub fn load(name: &str, text: &str, folder: Option<&Path>) -> Result<Vec<u32>> {
    let scratch = tempfile::tempdir()?;
    let path = match folder {
        Some(folder) => path_in(folder, name),
        None => compile(name, text, scratch.path())?,
    };
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

fn path_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(name).with_extension("spv")
}

/// Changes declarations, never code: wgpu numbers bindings without gaps, and glslang guesses the
/// format of a storage image from its element type.
pub fn adapt(words: &mut [u32], storage_format: Option<Format>) {
    let mut bindings = Vec::new();
    let mut rest = words.get_mut(5..).unwrap_or_default();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at_mut(((first >> 16) as usize).clamp(1, rest.len()));
        match (first & 0xFFFF, instruction) {
            (OP_DECORATE, [_, _, DECORATION_BINDING, binding]) => bindings.push(binding),
            (OP_TYPE_IMAGE, [_, _, _, _, _, _, _, STORAGE_IMAGE, format]) => {
                *format = match storage_format {
                    Some(Format::R32Float) => FORMAT_R32F,
                    Some(Format::Rgba16Float) => FORMAT_RGBA16F,
                    Some(Format::Rg11b10Float) => FORMAT_R11G11B10F,
                    _ => FORMAT_RGBA8,
                };
            }
            _ => {}
        }
    }
    bindings.sort();
    for (rank, binding) in bindings.into_iter().enumerate() {
        *binding = rank as u32;
    }
}
