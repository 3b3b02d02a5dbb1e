//! Input that would otherwise exhaust time, memory or the stack.

use groupshared_hlsl::Dialect;

use crate::{compile_as, module, shader};

fn repeated(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|i| line(i, i + 1)).collect()
}

#[test]
fn growth_past_a_limit_is_refused() {
    let doubling_calls = repeated(40, |i, j| format!("void f{j}() {{ f{i}(); f{i}(); }}"));
    let call_chain = repeated(1500, |i, j| format!("void f{j}() {{ f{i}(); }}"));
    let doubling_structs = repeated(40, |i, j| format!("struct S{j} {{ S{i} a, b; }};"));
    let nested_structs = repeated(100, |i, j| format!("struct S{j} {{ S{i} a; }};"));
    let deep_defaults = repeated(30, |i, j| {
        format!("int f{j}(int x = {}f{i}()) {{ return x; }}", "~".repeat(1000))
    });
    for (declarations, body, message) in [
        (
            format!("int f0() {{ return 0; }} {deep_defaults}"),
            "f30();",
            "once templates are expanded",
        ),
        (
            format!("void f0() {{ Out[0]++; }} {doubling_calls}"),
            "f40();",
            "once its calls are inlined",
        ),
        (format!("void f0() {{}} {call_chain}"), "f1500();", "nested at most 1280 deep"),
        (format!("struct S0 {{}}; {doubling_structs}"), "", "members in all"),
        (format!("struct S0 {{}}; {nested_structs}"), "", "nested at most 64 deep"),
        ("static float a[65536][65536];".into(), "", "at most 16777216 scalars"),
        ("".into(), "float a[100000]; a[id.x] = 1; Out[0] = a[id.y];", "bytes of local arrays"),
        (
            "struct M { Texture2D t; }; M m[2000];".into(),
            "Out[0] = m[0].t[id.xy].x;",
            "at most 1024 resources",
        ),
        ("template<int N> struct R { R<N + 1> r; }; R<0> r;".into(), "", "at most 64 deep"),
        ("template<int N> void f() { f<N + 1>(); }".into(), "f<0>();", "nested at most 1280 deep"),
        ("int f(int x = f()) { return x; }".into(), "f();", "at most 64 deep"),
        ("struct S { void f() { S other; other.f(); } };".into(), "S s; s.f();", "is recursive"),
    ] {
        let failure = compile_as(Dialect::Fxc, &shader(&declarations, body)).unwrap_err();
        assert!(failure.diagnostics[0].message.contains(message), "{message}: {failure}");
    }
}

#[test]
fn errors_are_bounded() {
    let body = repeated(1000, |i, _| format!("unknown{i};"));
    assert_eq!(compile_as(Dialect::Fxc, &shader("", &body)).unwrap_err().diagnostics.len(), 20);
}

#[test]
fn the_deepest_nesting_fits_the_stack() {
    let ladder = repeated(1000, |i, _| format!("if (id.x == {i}) Out[0] = {i}; else "));
    let sum = "id.x + ".repeat(2000);
    let calls = "f(".repeat(1000) + "1" + &")".repeat(1000);
    let module = module(
        "float f(float x) { return x; }",
        &format!("{ladder} Out[0] = {calls} + ({sum} 1);"),
    );
    assert_eq!(module.resources.len(), 1);
}
