use groupshared_hlsl::{Dialect, Options, Source, Unit};

use crate::{compile_as, shader};

/// Each diagnostic's message, and the text that it points at.
fn told(dialect: Dialect, declarations: &str, body: &str) -> Vec<(String, String)> {
    let (diagnostics, sources) = match compile_as(dialect, &shader(declarations, body)) {
        Ok(compiled) => (compiled.warnings, compiled.module.sources.clone()),
        Err(failure) => (failure.diagnostics, failure.sources),
    };
    diagnostics.into_iter().map(|one| (sources.text(one.span()).to_owned(), one.message)).collect()
}

#[test]
fn several_errors_are_shown_with_their_lines_and_suggestions() {
    let text = "\
struct Body { float3 position; };
StructuredBuffer<Body> bodies;
float unreached() { return lenght(1); }
[numthreads(1, 1, 1)] void main() {
    float3 p = bodies[0].postion;
    float4 q = p;
}";
    let expected = "\
error: unknown function `lenght`
  ┌─ test.hlsl:3:28
  │
3 │ float unreached() { return lenght(1); }
  │                            ^^^^^^ did you mean `length`?

error: `Body` has no member `postion`
  ┌─ test.hlsl:5:26
  │
5 │     float3 p = bodies[0].postion;
  │                          ^^^^^^^ did you mean `position`?

error: cannot convert `float3` to `float4`
  ┌─ test.hlsl:6:16
  │
6 │     float4 q = p;
  │                ^";
    assert_eq!(compile_as(Dialect::Fxc, text).unwrap_err().to_string(), expected);
}

#[test]
fn a_refusal_shows_how_the_entry_point_reaches_it() {
    let text = shader("void inner() { discard; } void outer() { inner(); }", "outer();");
    let failure = compile_as(Dialect::Fxc, &text).unwrap_err();
    let places = failure.diagnostics[0].labels.iter().map(|label| failure.sources.text(label.0));
    assert_eq!(places.collect::<Vec<_>>(), ["discard", "outer()", "inner()"]);
}

#[rustfmt::skip]
const MISTAKES: &[(&str, &str, &str, &str)] = &[
    // Declarations, body, the text at fault, and a part of the message.
    ("", "Out[0] = id.xq;", "xq", "`uint3` has no member or swizzle"),
    ("", "id.xx = 1;", "id.xx", "repeats a component"),
    ("", "float3 v = float3(1, 2);", "float3(1, 2)", "takes 3 values, but this gives 2"),
    ("", "const int k = id.x; k++;", "k", "declared `const`"),
    ("float loose;", "loose = 1;", "loose", "in a constant buffer"),
    ("StructuredBuffer<int> In;", "In[0] = 1;", "In[0]", "read-only buffer"),
    ("", "int a; int a;", "a", "already declared"),
    ("", "float a[id.x];", "id.x", "known while compiling"),
    ("", "float a[2]; a[2] = 1;", "2", "out of range for a length of 2"),
    ("", "Out[0] = id.x / 0;", "0", "division by zero"),
    ("", "Out[0] = 1.5 << 1;", "1.5", "an integer for `<<`"),
    ("", "if (id > 0) return;", "id > 0", "must be a scalar"),
    ("", "break;", "break", "inside a loop or a switch"),
    ("", "switch (id.x) { case 1: case 1: break; }", "case 1", "already has this case"),
    ("", "return 1;", "return 1;", "cannot return a value"),
    ("void f(out int x) { x = 1; }", "f(2);", "2", "cannot be an `out` argument"),
    ("void f(float3 v) {}", "f(id.xy);", "f(id.xy)", "no `f` takes the arguments (uint2)"),
    ("void f(int a, float b) {} void f(float a, int b) {}", "f(1, 1);", "f(1, 1)", "is ambiguous"),
    ("void f() { g(); } void g() {}", "", "g", "used before it is declared"),
    ("void f();", "f();", "f()", "never defined"),
    ("int f() { }", "Out[0] = f();", "f", "never returns a value"),
    ("void g(); void f() { g(); } void g() { f(); }", "f();", "f()", "is recursive"),
    ("struct S { S inner; };", "", "inner", "not yet completely defined"),
    ("Texture2D t : register(u0);", "", "register(u0)", "needs a `t` register"),
    ("RWBuffer<int> b : register(u7);", "b[0] = Out[0];", "b", "both in register u7"),
    ("cbuffer C { float a : packoffset(c0); float b; };", "", "b", "have a `packoffset`, or none"),
    ("cbuffer C { float3 a : packoffset(c0.z); };", "", "packoffset(c0.z)", "cannot start at"),
    ("", "Out.IncrementCounter(); Out.DecrementCounter();", "Out.DecrementCounter()", "both increment and decrement"),
    ("groupshared float big[8193];", "big[id.x] = 1; Out[0] = big[1];", "big", "32772 bytes of groupshared memory"),
    ("cbuffer C { float4 a[4097]; };", "Out[0] = a[0].x;", "C", "takes 65552 bytes"),
    ("", "Texture2D<float> t; Out[0] = t[id.xy];", "t[id.xy]", "no resource is assigned"),
    ("", "int n = 0; InterlockedAdd(n, 1);", "n", "needs groupshared memory"),
    ("", "discard;", "discard", "cannot be used in a compute shader"),
    ("", "float16_t h = 1;", "float16_t", "`-enable-16bit-types`"),
    ("struct M { Texture2D<float> t; }; M all[];", "Out[id.x] = all[0].t[id.xy];", "[]", "not structs of them"),
    ("", "RayQuery<0> query; query.Proceed();", "query", "ray queries"),
    ("", "printf(\"%d %d\", id.xy);", "\"%d %d\"", "2 conversions for 1 arguments"),
    ("template<typename T> T f(T x) { return x.w; }", "f(id);", "w", "no member or swizzle"),
    ("void f(float2 v) {} void f(float3 v) {}", "f(id.xxxx);", "f(id.xxxx)", "is ambiguous"),
    ("void f(inout half x) {} void f(inout double x) {}", "f(Out[0]);", "f(Out[0])", "is ambiguous"),
    ("", "(float)id.x = 1;", "(float)id.x", "a cast that converts"),
    ("", "(uint2)id.x = 1;", "(uint2)id.x", "a cast that converts"),
    ("", "uint a[2]; (int[2])a = (int[2])0;", "a", "a cast that converts"),
    ("", "[unroll(-1)] for (;;) break;", "-1", "cannot be negative"),
    // Warnings.
    ("void f(int x) {} void f(uint x) {}", "f(1);", "f(1)", "ambiguous to FXC and DXC"),
    ("struct S { uint a, b; };", "S s = id.xy;", "id.xy", "need a cast from `uint2` to `S`"),
    ("", "Out[id.x] = id.x * 2654435761 / (float)4294967295;", "4294967295", "it is negative"),
    ("", "Out[0] = float2(1, 3000000000).y;", "3000000000", "it is negative"),
    ("", "Out[0] = 5000000000u;", "5000000000u", "cuts 5000000000 to 32 bits"),
    ("float a[2] : register(c0); float b : register(c1);", "Out[0] = b;", "register(c1)", "overlaps `a`"),
    ("", "Out[0] = floor(1.5L);", "floor(1.5L)", "works in `float`"),
    ("groupshared int n;", "InterlockedMax(n, id.x);", "id.x", "unsigned if its value is"),
    ("", "float old; InterlockedExchange(Out[0], id.x, old);", "id.x", "stores the bits"),
    ("Texture2D t; SamplerState s;", "Out[0] = t.Gather(s, 0, 32).x;", "32", "wraps round"),
    ("RWBuffer<int> list[2] : register(u7);", "list[0][id.x] = Out[0];", "list", "both in register u7"),
    ("", "uint2 v = id;", "id", "implicit truncation from `uint3` to `uint2`"),
    ("groupshared int n = 1;", "", "1", "is ignored"),
    ("", "if (id.x > 3) return; GroupMemoryBarrierWithGroupSync();", "GroupMemoryBarrierWithGroupSync()", "only some threads"),
    ("void f(uint i) { if (i) AllMemoryBarrierWithGroupSync(); }", "f(id.x);", "AllMemoryBarrierWithGroupSync()", "only some threads"),
];

#[test]
fn each_mistake_is_told_once_at_its_place() {
    let wrong = MISTAKES.iter().filter_map(|&(declarations, body, place, message)| {
        let told = told(Dialect::Fxc, declarations, body);
        let is_right = matches!(&told[..], [(at, text)] if at == place && text.contains(message));
        (!is_right).then(|| format!("{declarations} {body}: {told:?}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn hlsl_2021_refuses_what_earlier_dialects_accept() {
    let structs = "struct A { int x; }; struct B { int x; };";
    for (body, message) in [
        ("bool3 b = id && id;", "use `and`"),
        ("uint3 v = id ? 1 : 2;", "use `select`"),
        ("A a = { 1 }; B b = a;", "cannot convert `A` to `B`"),
        ("for (int i = 0; i < 2; i++) {} Out[0] = i;", "unknown name `i`"),
    ] {
        assert_eq!(told(Dialect::Hlsl2018, structs, body), [], "{body}");
        assert!(told(Dialect::Hlsl2021, structs, body)[0].1.contains(message), "{body}");
    }
}

#[test]
fn barriers_that_all_threads_reach_raise_no_warning() {
    for branch in [
        "if (id.y > 0) return;",
        "if (id.x / 8 > 0) return;",
        "if (id.x > 0) Out[0] = 1;",
        "for (;;) { if (id.x) break; }",
    ] {
        let body = format!("{branch} GroupMemoryBarrierWithGroupSync();");
        assert_eq!(told(Dialect::Fxc, "", &body), [], "{branch}");
    }
}

#[test]
fn quads_are_undefined_in_a_group_with_an_odd_side() {
    for (size, is_defined) in
        [("8,1,1", true), ("6,2,3", true), ("6,1,1", false), ("4,3,1", false), ("4,1,2", false)]
    {
        let text = format!(
            "RWBuffer<int> b; [numthreads({size})] void main() {{ b[0] = QuadReadAcrossY(b[1]); }}"
        );
        let warnings = compile_as(Dialect::Hlsl2021, &text).unwrap().warnings;
        assert_eq!(warnings.is_empty(), is_defined, "{size}");
    }
}

#[test]
fn entry_points_are_checked() {
    let failure = |text: &str, entry| {
        let unit = Unit::parse(&Source::from_text("test.hlsl", text), &Options::default());
        unit.unwrap().compile(entry).unwrap_err().to_string()
    };
    let two =
        "[numthreads(1,1,1)] void First() {} [numthreads(1,1,1)] void Second() {} void f() {}";
    for (text, entry, message) in [
        (two, None, "the entry points are: First, Second"),
        (two, Some("first"), "did you mean `First`?"),
        (two, Some("f"), "it has no `[numthreads]`"),
        ("void main() {}", None, "has no compute entry point"),
        ("[numthreads(1,1,65)] void main() {}", None, "in z must be from 1 to 64"),
        ("[numthreads(33,32,1)] void main() {}", None, "at most 1024 threads, not 1056"),
        ("[numthreads(1,1,1)] void main(uint i) {}", None, "needs a semantic"),
        ("[numthreads(1,1,1)] void main(uint i : SV_GroupIdx) {}", None, "did you mean `SV_Group"),
        ("[WaveSize(24)] [numthreads(1,1,1)] void main() {}", None, "powers of two"),
    ] {
        let failure = failure(text, entry);
        assert!(failure.contains(message), "{failure}");
    }
}

#[test]
fn a_misspelt_element_type_is_an_unknown_type() {
    for (declaration, name, meant) in [
        ("struct Particle { float x; }; StructuredBuffer<Partcle> b;", "Partcle", "Particle"),
        ("Texture2D<flaot4> t;", "flaot4", "float4"),
    ] {
        let told = compile_as(Dialect::Fxc, &shader(declaration, "")).unwrap_err().to_string();
        assert!(told.contains(&format!("unknown type `{name}`")), "{told}");
        assert!(told.contains(&format!("did you mean `{meant}`?")), "{told}");
    }
}
