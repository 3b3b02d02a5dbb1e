//! Every shader of the project goes through every writer.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use groupshared_backend::Error;
use groupshared_gpu::{to_hlsl, to_metal_kernel, to_msl, to_spirv, to_vulkan_kernel, to_wgsl};
use groupshared_hlsl::{Dialect, Options, Source, Unit};
use groupshared_ir::ValidModule;

use crate::support::compile;

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The shaders of a job, of its tests and of their passes. `job` holds the keys that are inherited.
fn job_shaders(
    path: &Path,
    mut job: toml::Table,
    part: &toml::Table,
    found: &mut Vec<(Source, Options)>,
) {
    if part.contains_key("shader") {
        job.remove("source");
    }
    job.extend(part.clone());
    let text = |key| job.get(key).and_then(toml::Value::as_str);
    let source = match (text("source"), text("shader")) {
        (Some(source), _) => Some(Source::from_text(path, source)),
        (_, shader) => {
            shader.and_then(|shader| Source::from_file(path.with_file_name(shader)).ok())
        }
    };
    let define = |(name, value): (&String, &toml::Value)| match value {
        toml::Value::Boolean(set) => set.then(|| (name.clone(), "1".to_owned())),
        _ => Some((name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))),
    };
    let options = Options {
        defines: job
            .get("defines")
            .and_then(toml::Value::as_table)
            .into_iter()
            .flatten()
            .filter_map(define)
            .collect(),
        dialect: match job.get("hlsl_version").and_then(toml::Value::as_integer) {
            Some(2018) => Dialect::Hlsl2018,
            Some(2021) => Dialect::Hlsl2021,
            _ => Dialect::Fxc,
        },
        enable_16bit_types: job.get("enable_16bit_types").and_then(toml::Value::as_bool)
            == Some(true),
        row_major: job.get("row_major").and_then(toml::Value::as_bool) == Some(true),
        ..Options::default()
    };
    let compiler_keys = ["source", "shader", "defines", "hlsl_version", "enable_16bit_types"];
    if compiler_keys.iter().any(|&key| part.contains_key(key)) {
        found.extend(source.map(|source| (source, options)));
    }
    let nested = ["test", "setup", "pass"].into_iter().filter_map(|key| part.get(key)?.as_array());
    for inner in nested.flatten().filter_map(toml::Value::as_table) {
        job_shaders(path, job.clone(), inner, found);
    }
}

fn project_shaders() -> Vec<(Source, Options)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut found = Vec::new();
    for path in ["tests", "examples", "workloads", "crates/cli/src/commands/doctor"]
        .into_iter()
        .flat_map(|folder| files(&root.join(folder)))
    {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("hlsl") => found.push((Source::from_file(&path).unwrap(), Options::default())),
            Some("toml") => {
                let job = std::fs::read_to_string(&path).unwrap().parse().unwrap();
                job_shaders(&path, toml::Table::new(), &job, &mut found);
            }
            _ => {}
        }
    }
    found
}

/// Each entry point, with a name for messages. Some tests are of shaders that must not compile.
fn project_kernels() -> Vec<(String, ValidModule)> {
    let mut kernels = Vec::new();
    for (source, options) in project_shaders() {
        let Ok(unit) = Unit::parse(&source, &options) else { continue };
        let compiled =
            unit.entry_points().into_iter().filter_map(|entry| unit.compile(Some(&entry)).ok());
        let name = |module: &ValidModule| format!("{} `{}`", source.path().display(), module.name);
        kernels.extend(compiled.map(|it| (name(&it.module), it.module)));
    }
    assert!(kernels.len() >= 350, "only {} shaders were found", kernels.len());
    kernels
}

/// What `spirv-val` objects to, if it is installed.
fn validate_spirv(words: &[u32]) -> Result<(), Error> {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.1", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let Ok(mut child) = command.spawn() else {
        let is_required = std::env::var("GROUPSHARED_REQUIRE_GPU").is_ok_and(|on| on == "1");
        assert!(!is_required, "spirv-val is not installed");
        return Ok(());
    };
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), bytemuck::cast_slice(words))
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let complaint = || Error::Internal(String::from_utf8_lossy(&output.stderr).into_owned());
    output.status.success().then_some(()).ok_or_else(complaint)
}

const HLSL_LACKS: &[&str] = &["`double`", "arrays of buffers"];
const METAL_LACKS: &[&str] =
    &["`double`", "64-bit atomics", "64-bit wave arithmetic", "30 buffers", LONE_FENCE, TABLES];
const WGSL_LACKS: &[&str] = &[LONE_FENCE, TABLES];
const TABLES: &str = "an unbounded array or a heap cannot be exported";
const LONE_FENCE: &str = "a memory barrier that only part of a group reaches";

fn faults(module: &ValidModule) -> impl Iterator<Item = Error> {
    let spirv = to_vulkan_kernel(module).and_then(|words| validate_spirv(&words));
    let write =
        |write: fn(&ValidModule) -> Result<String, Error>, lacks: &[&str]| match write(module) {
            Err(Error::Unsupported(why)) if lacks.iter().any(|it| why.contains(it)) => Ok(()),
            other => other.map(drop),
        };
    let text = [write(to_hlsl, HLSL_LACKS), write(to_msl, METAL_LACKS), write(to_wgsl, WGSL_LACKS)];
    text.into_iter().chain([spirv]).filter_map(Result::err)
}

#[test]
fn every_test_shader_goes_through_every_writer() {
    let mut failures = Vec::new();
    for (name, module) in project_kernels() {
        failures.extend(faults(&module).map(|error| format!("{name}: {error}")));
    }
    assert!(failures.is_empty(), "{} faults:\n{}", failures.len(), failures.join("\n"));
}

/// Nothing but Apple's own compiler is a full judge: see the header in `tests/metal`.
#[test]
#[ignore = "needs clang-19"]
fn every_test_shaders_msl_passes_clangs_checks() {
    let (mut unit, mut count) = ("#include <metal_stdlib>\n".to_owned(), 0);
    for (name, module) in project_kernels() {
        // The test above has seen to it that each refusal is for something that Metal lacks.
        for code in [to_msl(&module), to_metal_kernel(&module)].into_iter().flatten() {
            count += 1;
            // These two overloads differ only in their address space.
            let code = code.replace("threadgroup A *atomic_ptr", "volatile A *atomic_ptr");
            unit += &format!("// {name}\nnamespace shader_{count} {{\n{code}}}\n");
        }
    }
    assert!(count >= 700, "only {count} shaders were written");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shaders.metal");
    std::fs::write(&path, unit).unwrap();
    let output = Command::new("clang-19")
        .args(["-x", "c++", "-std=c++17", "-fsyntax-only", "-nostdinc", "-w", "-ferror-limit=50"])
        // One more than Metal's, for the namespace.
        .args(["-fbracket-depth=257", "-Xclang", "-cl-single-precision-constant"])
        .args(["-I", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/metal")])
        .arg(path)
        .output()
        .expect("clang-19 is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// `DXC` in the environment is a program with DXC's arguments.
#[test]
#[ignore = "needs DXC"]
fn every_test_shaders_hlsl_passes_dxc() {
    let dxc = std::env::var_os("DXC").unwrap_or("dxc".into());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shader.hlsl");
    let mut failures = Vec::new();
    for (name, module) in project_kernels() {
        let Ok(code) = to_hlsl(&module) else { continue };
        let signature = code.rsplit_once("\nvoid ").unwrap().1;
        std::fs::write(&path, &code).unwrap();
        // wgpu's own arguments.
        let output = Command::new(&dxc)
            .arg(&path)
            .args(["-T", "cs_6_6", "-HV", "2018", "-no-warnings", "-Ges", "-enable-16bit-types"])
            .args(["-E", signature.split_once('(').unwrap().0])
            .output()
            .expect("DXC is installed");
        if !output.status.success() {
            failures.push(format!("{name}: {}", String::from_utf8_lossy(&output.stderr)));
        }
    }
    assert!(failures.is_empty(), "{} faults:\n{}", failures.len(), failures.join("\n"));
}

fn metal(declarations: &str, body: &str) -> Result<String, Error> {
    to_msl(&compile(&format!(
        "{declarations} [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {{ {body} }}"
    )))
}

#[test]
fn metal_gets_what_it_needs() {
    let out = "RWStructuredBuffer<uint> Out;";
    let rows = metal(&format!("{out} cbuffer C {{ float a[4]; }}"), "Out[t] = a[t & 3];").unwrap();
    assert!(rows.contains("uint4 inner[4]"), "{rows}");
    let exchange = metal(out, "InterlockedCompareStore(Out[0], 0, t);").unwrap();
    assert!(exchange.contains("while(true)"), "{exchange}");
    metal(
        &format!("{out} uint n;"),
        "for (uint i = 0; i < n; ++i) { Out[t] = i; DeviceMemoryBarrier(); }",
    )
    .unwrap();

    let many: String = (0..31).map(|i| format!("Many[{i}][0] = 1;")).collect();
    for (declarations, body, named) in [
        (out, "Out[0] = (double)t / 3;", "`double`"),
        (out, "if (t == 0) { Out[0] = 1; DeviceMemoryBarrier(); }", "test.hlsl:1"),
        (out, "for (uint i = 0; i < t; ++i) DeviceMemoryBarrier();", "memory barrier"),
        ("RWStructuredBuffer<uint> Many[31];", &many, "30 buffers"),
    ] {
        let refusal = metal(declarations, body).unwrap_err();
        assert!(
            matches!(&refusal, Error::Unsupported(message) if message.contains(named)),
            "{refusal}"
        );
    }
}

#[test]
fn metal_kernels_declare_their_own_groupshared_memory() {
    let declarations =
        "RWStructuredBuffer<uint> Out; groupshared uint word; groupshared uint4 rows[2];";
    let text = metal(declarations, "Out[t] = word + rows[t].w;").unwrap();
    let (arguments, body) = text.split_once("kernel void").unwrap().1.split_once(") {").unwrap();
    assert!(!arguments.contains("threadgroup "), "{text}");
    let names = body
        .lines()
        .filter(|line| line.starts_with("    threadgroup "))
        .map(|line| line.rsplit(' ').next());
    assert_eq!(names.flatten().collect::<Vec<_>>(), ["rows;", "word;"], "{text}");
}

#[test]
fn metal_refuses_deep_blocks_but_not_long_ladders() {
    let out = "RWStructuredBuffer<uint> Out;";
    metal(out, &format!("{} Out[t] = 1;", "if (Out[0] == t) Out[1] = 0; else ".repeat(300)))
        .unwrap();
    let refusal = metal(out, &format!("{} Out[t] = 1;", "if (Out[t]++) ".repeat(300))).unwrap_err();
    assert!(matches!(&refusal, Error::Unsupported(why) if why.contains("256 deep")), "{refusal}");
}

#[test]
fn names_stay_names() {
    let mut module = compile(
        "RWStructuredBuffer<uint> device; groupshared uint kernel[2];
        uint thread(uint constant) { return kernel[constant & 1]; }
        [numthreads(1, 1, 1)] void main() { device[0] = thread(device[1]); }",
    )
    .into_module();
    module.resources.as_mut_slice()[0].name = "x; } /* injected\n".into();
    let module = ValidModule::new(module).unwrap();
    for write in [to_msl, to_wgsl, to_hlsl] {
        assert!(!write(&module).unwrap().contains("/* injected"));
    }
    assert_eq!(faults(&module).count(), 0);
}

#[test]
fn variables_outside_functions_have_identifiers_of_their_own() {
    let words = to_spirv(&compile(
        "RWStructuredBuffer<float> Out;
        struct Pair { float a[2]; int b[3]; };
        Pair fill() { Pair made = { Out[0], Out[1], Out[2], Out[3], Out[4] }; return made; }
        [numthreads(8, 1, 1)] void main(uint t : SV_GroupIndex) {
            Pair pair = fill(); Out[t] = pair.a[t >> 2] + pair.b[t >> 2];
        }",
    ))
    .unwrap();
    let parts = bytemuck::cast_slice::<_, u8>(&words).split(|&byte| byte == 0);
    let names: Vec<_> =
        parts.map(String::from_utf8_lossy).filter(|it| it.contains("temporary")).collect();
    assert!(matches!(&names[..], [first, second] if first != second), "{names:?}");
    assert!(!names.concat().contains('('), "{names:?}");
}

#[test]
fn a_written_texture_has_its_default_format() {
    let wgsl = |texel: &str| {
        let text = format!(
            "RWTexture2D<{texel}> Out; [numthreads(1, 1, 1)] void main() {{ Out[uint2(0, 0)] = 1; }}"
        );
        to_wgsl(&compile(&text)).unwrap()
    };
    assert!(wgsl("float2").contains("texture_storage_2d<rg32float"));
    assert!(wgsl("unorm float3").contains("texture_storage_2d<rgba8unorm"));
    // No storage texture has texels of 12 bytes, so they lie in a buffer.
    let packed = wgsl("float3");
    assert!(!packed.contains("texture_storage") && packed.contains("* 3u"), "{packed}");
}

#[test]
fn a_table_too_long_for_spirv_is_refused() {
    let items = "1,".repeat(66000);
    let text = format!(
        "static const uint table[] = {{ {items} }}; RWStructuredBuffer<uint> Out;
        [numthreads(1, 1, 1)] void main() {{ Out[0] = table[Out[0]]; }}"
    );
    assert!(matches!(to_spirv(&compile(&text)), Err(Error::Unsupported(_))));
}

#[test]
fn only_a_product_with_several_uses_is_kept_from_contraction() {
    let marks = |body: &str| {
        let text = format!(
            "RWStructuredBuffer<float> O; [numthreads(1, 1, 1)] void main() {{ float x = O[0] * O[1]; {body} }}"
        );
        let decorate = 3 << 16 | spirv::Op::Decorate as u32;
        let is_mark = |words: &&[u32]| {
            words[0] == decorate && words[2] == spirv::Decoration::NoContraction as u32
        };
        to_spirv(&compile(&text)).unwrap().windows(3).filter(is_mark).count()
    };
    assert_eq!(marks("O[0] = x + O[2];"), 0);
    assert_eq!(marks("O[0] = x > O[2] ? x - O[2] : 0;"), 1);
}
