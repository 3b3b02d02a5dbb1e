//! Writes the Metal Shading Language, amending naga's text where that would give wrong results.

use groupshared_backend::{Error, Result};
use naga::MathFunction as Math;
use naga::back::msl;
use naga::valid::ModuleInfo;

use super::output::{PRECISE_ON_METAL, Shader, Text, UNCHECKED, refused};

/// Metal compiles with fast maths unless it is told otherwise, and wgpu cannot tell it. The safe mode
/// keeps NaN, infinity and signed zero. It fuses only within a statement, and naga gives each
/// operation its own. Metal 3.2 came with the first compiler that knows these pragmas.
const PRAGMAS: &str = "\
#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#pragma METAL fp contract(fast)
#endif
";

/// Clang's limit on the depth of braces.
const DEEPEST_BRACES: usize = 256;

const SIZES_ARGUMENT: &str = "constant _mslBufferSizes& _buffer_sizes ";

/// Buffers, textures and samplers are each numbered in the order of the ports, as wgpu binds them.
/// If the shader asks for the length of a buffer, one more buffer holds their sizes.
pub(crate) fn write_msl(shader: &Shader) -> Result<Text> {
    let name = &shader.module.entry_points[0].name;
    let options = msl::Options {
        // This only lifts naga's refusals. `require` has held the shader to the device's version.
        lang_version: (3, 2),
        per_entry_point_map: [(name.clone(), slots(shader, name)?)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: UNCHECKED,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let analysis = shader.validate()?;
    let written = msl::write_string(&shader.module, &analysis, &options, &Default::default());
    let (code, mut info) = written.map_err(|error| refused("MSL", error))?;
    let entry = info.entry_point_names.swap_remove(0).map_err(|error| refused("MSL", error))?;
    if depth_of_braces(&code) >= DEEPEST_BRACES {
        return Err(Error::Unsupported(format!(
            "`{name}` has blocks more than {DEEPEST_BRACES} deep, which Metal refuses"
        )));
    }
    let code = amend_kernel(&code, &groupshared_alignments(shader, &analysis))
        .ok_or_else(|| refused("MSL", "the kernel's signature has an unknown form"))?;
    Ok(Text { code: PRAGMAS.to_owned() + &with_precise_functions(code), entry })
}

/// The pragmas leave the choice between `fast::` and `precise::` functions alone.
fn with_precise_functions(code: String) -> String {
    let name = |function: Math| match function {
        Math::InverseSqrt => "rsqrt".to_owned(),
        _ => format!("{function:?}").to_lowercase(),
    };
    PRECISE_ON_METAL.into_iter().fold(code, |code, (meant, written)| {
        let [written, meant] = [written, meant].map(name);
        code.replace(&format!("metal::{written}("), &format!("metal::precise::{meant}("))
    })
}

/// Moves groupshared variables from the kernel's arguments into its body. Apple's compiler takes an
/// argument to be the only way to its memory, and so moves accesses across barriers. Arguments are
/// also padded to 16 bytes each, and there can be only 31.
fn amend_kernel(code: &str, alignments: &[u32]) -> Option<String> {
    let start = code.rfind("\n[[max_total_threads_per_threadgroup(")? + 1;
    let (signature, body) = code[start..].split_once("\n) {\n")?;
    let (head, arguments) = signature.split_once('\n')?;
    // Each has a line, which starts with a comma or a space.
    let arguments = arguments.lines().map(|line| line.trim_start_matches([',', ' ']));
    let (groupshared, mut arguments): (Vec<_>, Vec<_>) =
        arguments.partition(|argument| argument.starts_with("threadgroup "));

    if alignments.len() != groupshared.len() {
        return None;
    }
    // From the strictest alignment down, nothing needs padding.
    let mut groupshared: Vec<_> = alignments.iter().zip(groupshared).collect();
    groupshared.sort_by_key(|&(alignment, _)| std::cmp::Reverse(alignment));
    let declare = |(_, argument): (_, &str)| {
        format!("    {};\n", argument.replace(" const&", "").replace('&', ""))
    };
    let groupshared: String = groupshared.into_iter().map(declare).collect();

    // naga hands the sizes to every function, even if none looks at them.
    let is_unused =
        |last: &mut &str| last.starts_with(SIZES_ARGUMENT) && !code.contains("(_buffer_sizes.");
    let unused_sizes = match arguments.pop_if(is_unused) {
        Some(_) => "constant _mslBufferSizes _buffer_sizes = {};\n",
        None => "",
    };
    let (before, arguments) = (&code[..start], arguments.join("\n, "));
    Some(format!("{before}{unused_sizes}{head}\n  {arguments}\n) {{\n{groupshared}{body}"))
}

/// Of those that the kernel uses, in the order of naga's arguments.
fn groupshared_alignments(shader: &Shader, analysis: &ModuleInfo) -> Vec<u32> {
    let (module, uses) = (&shader.module, analysis.get_entry_point(0));
    let variables = module.global_variables.iter().filter(|&(handle, variable)| {
        variable.space == naga::AddressSpace::WorkGroup && !uses[handle].is_empty()
    });
    // Vectors of three have been split, so each item is as aligned as it is long.
    let alignment = |ty: naga::Handle<naga::Type>| match module.types[ty].inner {
        naga::TypeInner::Array { stride, .. } => stride,
        ref item => item.size(module.to_ctx()),
    };
    variables.map(|(_, variable)| alignment(variable.ty)).collect()
}

fn depth_of_braces(code: &str) -> usize {
    let step = |depth: &mut usize, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    };
    code.bytes().scan(0, step).max().unwrap_or(0)
}

fn slots(shader: &Shader, kernel: &str) -> Result<msl::EntryPointResources> {
    // One of Metal's 31 buffers is kept for the sizes.
    let mut free = [("buffers", 0..30), ("textures", 0..128), ("samplers", 0..16)];
    let mut resources = msl::BindingMap::new();
    for port in &shader.ports {
        let mut take = |kind: usize| {
            let (what, slots) = &mut free[kind];
            let refusal =
                format!("`{kernel}` needs more than the {} {what} that Metal allows", slots.end);
            slots.next().map(Some).ok_or(Error::Unsupported(refusal))
        };
        let mut target = msl::BindTarget::default();
        match port.ty {
            // A shelf is an argument buffer.
            _ if port.count.is_some() => target.buffer = take(0)?,
            wgpu::BindingType::Buffer { .. } => {
                target.buffer = take(0)?;
                target.mutable = port.is_writable_buffer();
            }
            wgpu::BindingType::Sampler(_) => {
                target.sampler = take(2)?.map(msl::BindSamplerTarget::Resource)
            }
            ty => {
                target.texture = take(1)?;
                target.mutable = matches!(ty, wgpu::BindingType::StorageTexture { .. });
            }
        }
        resources.insert(port.naga_binding(), target);
    }
    Ok(msl::EntryPointResources {
        resources,
        immediates_buffer: None,
        sizes_buffer: Some(free[0].1.start),
    })
}
