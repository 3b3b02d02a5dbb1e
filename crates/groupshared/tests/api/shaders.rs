use groupshared::reflect::{Access, ResourceKind, Shape};
use groupshared::{Dialect, Error, Format, IncludeLog, Result, Severity, Shader};

use crate::{ONE_GROUP, assert_fails, checker, shader};

fn result_of(shader: &Shader) -> Result<u32> {
    let device = checker();
    let out = device.buffer(&[0u32])?;
    device.kernel(shader, None)?.bind("Out", &out).dispatch(ONE_GROUP)?;
    Ok(out.read()?[0])
}

#[test]
fn options_apply_even_after_a_first_compile() -> Result<()> {
    let body = "uint n = 0; bool b = id.x > 0 && ++n > 0; Out[0] = BASE + n;";
    let base = shader("RWBuffer<uint> Out;", body);
    assert_fails(result_of(&base), "BASE");
    let defined = base.define("BASE", 40);
    assert_eq!(result_of(&defined)?, 41);
    assert_eq!(result_of(&defined.dialect(Dialect::Hlsl2021))?, 40);
    Ok(())
}

#[test]
fn includes_come_from_the_callback_and_from_folders() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (main, header) = (folder.path().join("main.hlsl"), folder.path().join("lib").join("two.h"));
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    std::fs::write(&header, "#define TWO 2").unwrap();
    let text = "#include <two.h>\n#include \"made.h\"\nRWBuffer<uint> Out;
        [numthreads(1, 1, 1)] void main() { Out[0] = TWO * THREE; }";
    std::fs::write(&main, text).unwrap();

    let lacking = Shader::from_file(&main)?.include_dir(folder.path().join("lib"));
    assert_fails(lacking.entry_points(), "made.h");
    assert_eq!(lacking.files(), [main, header]);
    let whole =
        lacking.include_with(|name, _| (name == "made.h").then(|| b"#define THREE 3".into()));
    assert_eq!(result_of(&whole)?, 6);
    assert!(matches!(Shader::from_file(folder.path().join("none.hlsl")), Err(Error::Io { .. })));
    Ok(())
}

#[test]
fn an_include_log_stands_in_for_files_that_are_gone() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let main = "#include <lib.h>\n#include \"same.h\"\n#include \"lib/lib.h\"\n#include \"made.h\"
        RWBuffer<uint> Out; [numthreads(1, 1, 1)] void main() { Out[0] = inner * outer * made; }";
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    for (name, text) in [
        ("main.hlsl", main),
        ("same.h", "static uint outer = 2;"),
        ("lib/lib.h", "#pragma once\n#include \"same.h\""),
        ("lib/same.h", "static uint inner = 3;"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let log = IncludeLog::default();
    let original = Shader::from_file(folder.path().join("main.hlsl"))?
        .include_dir(folder.path().join("lib"))
        .include_with(|name, _| (name == "made.h").then(|| b"static uint made = 5;".into()))
        .include_log(&log);
    assert_eq!(result_of(&original)?, 30);
    drop(folder);

    let copy = Shader::from_source_bytes(original.path(), original.contents());
    assert_fails(result_of(&copy), "lib.h");
    assert_eq!(result_of(&copy.include_log(&log.to_vec().into_iter().collect()))?, 30);
    Ok(())
}

#[test]
fn entry_points_are_listed_and_chosen() -> Result<()> {
    let text = "[numthreads(8, 4, 2)] void first() {} void helper() {} [numthreads(1, 1, 1)] void second() {}";
    let shader = Shader::from_source("two.hlsl", text);
    assert_eq!(shader.entry_points()?, ["first", "second"]);
    assert_eq!(shader.compile("first")?.group_size(), [8, 4, 2]);
    assert_fails(shader.compile(None), "second");
    assert_fails(shader.compile("frist"), "first");
    Ok(())
}

#[test]
fn errors_and_warnings_are_values() -> Result<()> {
    let broken =
        Shader::from_source("bad.hlsl", "[numthreads(1, 1, 1)]\nvoid main() { nope = 1; }");
    let Err(Error::Compile(errors)) = broken.compile(None) else { panic!() };
    let place = errors[0].labels().next().unwrap();
    assert_eq!(
        (errors[0].severity(), place.to_string()),
        (Severity::Error, "bad.hlsl:2:15".into())
    );
    assert!(errors.to_string().contains("void main() { nope = 1; }"));

    let program = shader("RWBuffer<uint> Out;", "uint2 cut = id; Out[0] = cut.x;").compile(None)?;
    assert_eq!(program.warnings()[0].severity(), Severity::Warning);
    Ok(())
}

#[test]
fn reflection_needs_no_device() -> Result<()> {
    let declarations = "cbuffer C : register(b2) { float a = 1; float2 b[2]; }; Texture3D<int2> Idle;
        RWTexture2D<unorm float4> Image; AppendStructuredBuffer<float3> List; groupshared uint tile[8];";
    let program = shader(declarations, "tile[id.x] = 1; Image[id.xy] = a; List.Append(tile[0]);")
        .compile(None)?;
    let find = |name| program.resource(name).unwrap();
    assert_eq!((&*find("b2").name, program.resource("b3")), ("C", None));
    assert_eq!(program.groupshared_bytes(), 32);
    assert_eq!((find("Idle").used, find("Idle").type_name()), (false, "Texture3D<int2>".into()));
    assert!(matches!(find("List").kind, ResourceKind::Structured { access: Access::Append, .. }));
    let ResourceKind::Texture { texel, .. } = find("Image").kind else { panic!() };
    assert_eq!(texel.default_format(), Format::Rgba8Unorm);
    let ResourceKind::Constants { layout, defaults, .. } = &find("C").kind else { panic!() };
    let Shape::Struct { members, .. } = &layout.shape else { panic!() };
    assert_eq!((members[1].offset, members[1].layout.to_string()), (16, "float2[2]".into()));
    assert_eq!(
        (find("C").register.to_string(), &defaults[..4]),
        ("b2".into(), &1f32.to_le_bytes()[..])
    );
    Ok(())
}

#[test]
#[cfg(feature = "gpu")]
fn export_needs_no_device() -> Result<()> {
    let program = shader("RWStructuredBuffer<uint> Out;", "Out[id.x] = 1;").compile(None)?;
    assert_eq!(program.to_spirv()?[0], 0x0723_0203);
    assert!(program.to_msl()?.contains("kernel void"));
    assert!(program.to_wgsl()?.contains("@compute"));
    Ok(())
}
