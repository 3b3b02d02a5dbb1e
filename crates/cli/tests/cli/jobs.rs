//! Job files: their paths, the flags that override them, and their mistakes.

use crate::support::{Folder, assert_has, bytes};

const SHADER: &str = "StructuredBuffer<uint> Input; RWStructuredBuffer<uint> Output; uint factor;
    [numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) { Output[i] = Input[i] * factor + TERM; }";

const JOB: &str = r#"version = 1
shader = "a.hlsl"
threads = "Input"
defines = { TERM = 1 }

[constants]
factor = 10

[resources]
Input = 'data\in.bin'
Output = { size = "Input", save = "out.bin" }
"#;

fn folder() -> Folder {
    let folder = Folder::with(&[("job/a.hlsl", SHADER), ("job/a.toml", JOB)]);
    folder.write("job/data/in.bin", bytes(&[1u32, 2]));
    folder
}

#[test]
fn paths_are_relative_to_the_job_however_it_was_saved() {
    let folder = folder();
    let windows = format!("\u{feff}{}", JOB.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (index, saved) in [JOB.into(), windows.into_bytes(), utf16].iter().enumerate() {
        folder.write("job/b.TOML", saved);
        folder.run(&format!("job/b.TOML -D TERM={index}")).succeeds();
        assert_eq!(folder.numbers::<u32>("job/out.bin"), [10, 20].map(|n| n + index as u32));
    }
}

#[test]
fn flags_override_the_job() {
    let folder = folder();
    folder.write("other.bin", bytes(&[3u32, 4, 5]));
    folder
        .run("job/a.toml --in Input=other.bin --set factor=100 --threads 2 --out Output=o.bin")
        .succeeds();
    assert_eq!(folder.numbers::<u32>("o.bin"), [301, 401, 0]);
    assert!(!folder.path("job/out.bin").exists());
}

#[test]
fn a_list_is_not_taken_for_the_size_of_a_texture() {
    let folder = Folder::with_shader("Texture2D<float> In;", "");
    folder.write("a.toml", "version = 1\nshader = 'a.hlsl'\ndispatch = 1\nresources.In = [64, 64]");
    folder.run("a.toml").fails(1, "{ size = [WIDTH, HEIGHT] }");
}

#[test]
fn a_mistake_is_reported_at_its_line() {
    let folder = folder();
    for (right, wrong, place, message) in [
        ("version = 1", "version = 2\nnew = 1", "1:11", "version 1 only"),
        ("version = 1", "", "1:1", "`version = 1`"),
        ("threads", "thraeds", "3:1", "did you mean `threads`?"),
        ("threads = \"Input\"", "threads = \"Inptu / 2\"", "3:11", "did you mean `Input`?"),
        (
            "threads = \"Input\"",
            "threads = 1\ndispatch = 1",
            "4:1",
            "cannot be used together with `threads`",
        ),
        ("threads = \"Input\"", "pass = [{ clear = 'Ouptut' }]", "3:19", "did you mean `Output`?"),
        ("threads = \"Input\"", "threads = -1", "3:11", "not a size or a count"),
        ("\"a.hlsl\"", "\"b.hlsl\"", "2:10", "b.hlsl"),
        ("shader = \"a.hlsl\"", "source = '''\n\n  oops'''", "4:", "error"),
        ("factor = 10", "factr = 10", "7:1", "did you mean `factor`?"),
        ("factor = 10", "factor = [1, 2]", "7:1", "takes 1 value, not 2"),
        ("factor = 10", "factor = \"factor + 1\"", "7:10", "depends on itself"),
        ("factor = 10", "factor =\u{a0}10", "7:9", "no-break space"),
        ("factor = 10", "factor = 1,5", "7:11", "error"),
        ("'data\\in.bin'", "\"data\\in.bin\"", "10:", "single quotes"),
        ("'data\\in.bin'", "'nothing.bin'", "10:9", "nothing.bin"),
        ("'data\\in.bin'", "[1, -2]", "10:13", "-2 does not fit in uint"),
        ("'data\\in.bin'", "{ size = 'Output' }", "10:1", "depends on itself"),
        ("'data\\in.bin'", "{ random = { sede = 1 } }", "10:22", "did you mean `seed`?"),
        ("'data\\in.bin'", "{ size = 1, values = [1, 2] }", "10:1", "its contents have 2"),
        ("Output =", "Outptu =", "11:1", "did you mean `Output`?"),
        ("\"Input\", save", "\"Input.lenght\", save", "11:19", "a resource has no `lenght`"),
    ] {
        folder.write("job/b.toml", JOB.replace(right, wrong));
        let outcome = folder.run("job/b.toml");
        assert_has(&outcome.stderr, &format!("b.toml:{place}"));
        outcome.fails(1, message);
    }
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    let folder = Folder::with_shader("RWStructuredBuffer<uint> V;", "V[0] = 7;");
    let job = "version = 1\nshader = 'a.hlsl'\ndispatch = 1\nresources.V = 1\nexpect.V = [7]";
    folder.write("a.toml", format!("{job}\ndevices = ['gpu']"));
    folder.call("reflect a.toml").fails(1, "a.toml is a job");
    folder.call("run .").fails(1, "is a folder");
    folder.call("test a.toml --device check").fails(1, "for another device");
}
