//! Source past the limits is refused within a small address space, in few words.

use std::process::Command;

use crate::support::{Folder, Outcome, groupshared};

#[test]
fn extreme_sources_are_refused_within_4_gib() {
    let doubling =
        |line: fn(u32, u32) -> String| (1..60).map(|i| line(i, i - 1)).collect::<String>();
    let macros = doubling(|i, j| format!("#define A{i} A{j} A{j}\n"));
    let calls = doubling(|i, j| format!("void f{i}() {{ f{j}(); f{j}(); }}\n"));
    let cases = [
        (" ".repeat(17 << 20), String::new(), "16 MiB"),
        ("#include \"a.hlsl\"".into(), String::new(), "includes nest deeper"),
        (format!("#define A0\n{macros}"), "A59".into(), "grow past the limit"),
        (String::new(), "(".repeat(100_000), "deeper than the limit"),
        (String::new(), "{".repeat(100_000), "deeper than the limit"),
        (
            format!("RWBuffer<uint> Out; void f0() {{ Out[0]++; }}\n{calls}"),
            "f59();".into(),
            "too large",
        ),
        (String::new(), "missing = 1;".repeat(10_000), "unknown name"),
    ];
    for (declarations, body, cause) in cases {
        let folder = Folder::with_shader(&declarations, &body);
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -v 4194304 && exec \"$@\"", "sh"]);
        capped.arg(groupshared().get_program()).arg("check").arg(folder.path("a.hlsl"));
        let outcome = Outcome::of(&mut capped);
        assert!(outcome.stderr.len() < 1 << 16, "{cause}");
        outcome.fails(1, cause);
    }
}
