//! `groupshared test` over a matrix, and with `--set`, `--warn` and `--allow`.

use crate::support::{Folder, assert_has};

const JOB: &str = "version = 1
source = '''RWStructuredBuffer<float> R; float gain;
[numthreads(1, 1, 1)] void main() { R[0] = gain * (TILE == BROKEN ? 3 : 2); }'''
dispatch = 1
defines.BROKEN = 0
resources.R = 1
[matrix]
defines.TILE = [8, 16]
";

fn folder(rest: &str) -> Folder {
    Folder::with(&[("a.toml", &format!("{JOB}{rest}"))])
}

/// The first word and the name of each test.
fn report(folder: &Folder, flags: &str) -> Vec<String> {
    let stdout = folder.call(&format!("test a.toml --device check {flags}")).stdout;
    let rows = stdout.lines().filter_map(|line| line.strip_suffix(" [check]"));
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn each_case_is_a_test_with_a_name() {
    let folder = folder("constants.gain = [1, 2]\n[expect]\nR = [2]");
    let all = [
        "ok a.toml[TILE=8, gain=1]",
        "FAIL a.toml[TILE=8, gain=2]",
        "ok a.toml[TILE=16, gain=1]",
        "FAIL a.toml[TILE=16, gain=2]",
    ];
    assert_eq!(report(&folder, "--junit r.xml"), all);
    assert_has(&String::from_utf8(folder.read("r.xml")).unwrap(), "a.toml[TILE=16, gain=2]");
    assert_eq!(report(&folder, "--filter TILE=16"), all[2..]);
    assert_eq!(report(&folder, "-D TILE=4 --set gain=1.0"), ["ok a.toml[TILE=4, gain=1]"]);
    folder.run("a.toml --out R=r.bin -D BROKEN=8").succeeds();
    assert_eq!(folder.numbers::<f32>("r.bin"), [3.0]);
}

#[test]
fn a_test_fixes_an_axis_or_has_a_matrix_of_its_own() {
    let folder = folder(
        "constants.gain = [1, 2]
        [[test]]\nname = 'fixed'\nconstants.gain = 5\nexpect.R = [10]
        [[test]]\nname = 'none'\nmatrix = {}\ndefines.TILE = 1\nexpect.R = [0]",
    );
    let fixed = ["ok a.toml::fixed[TILE=8, gain=5]", "ok a.toml::fixed[TILE=16, gain=5]"];
    assert_eq!(report(&folder, ""), [fixed[0], fixed[1], "ok a.toml::none"]);
}

#[test]
fn the_first_case_is_blessed_and_the_others_are_held_to_it() {
    let rest = |value| format!("[constants]\ngain = 1\n[expect]\nR = [{value}]");
    let folder = folder(&rest("7.0"));
    assert_eq!(report(&folder, "--bless"), ["blessed a.toml[TILE=8]", "ok a.toml[TILE=16]"]);
    let blessed = format!("{JOB}{}", rest("2.0"));
    assert_eq!(folder.read("a.toml"), blessed.as_bytes());
    let rows = report(&folder, "--bless -D BROKEN=16");
    assert_eq!(rows, ["ok a.toml[TILE=8]", "FAIL a.toml[TILE=16]"]);
    assert_eq!(folder.read("a.toml"), blessed.as_bytes());
    let rows = report(&folder, "--bless -D BROKEN=8");
    assert_eq!(rows, ["blessed a.toml[TILE=8]", "FAIL a.toml[TILE=16]"]);
}

#[test]
fn cases_have_files_of_their_own_by_name() {
    let folder = folder("constants.gain = [1, 2.5]\n[expect]\nR = 'r-{gain}.bin'");
    let before = folder.read("a.toml");
    let rows = report(&folder, "--bless");
    let words: Vec<_> = rows.iter().filter_map(|row| row.split(' ').next()).collect();
    assert_eq!(words, ["blessed", "blessed", "ok", "ok"]);
    assert_eq!(folder.numbers::<f32>("r-1.bin"), [2.0]);
    assert_eq!(folder.numbers::<f32>("r-2.5.bin"), [5.0]);
    assert_eq!(folder.read("a.toml"), before);

    // Another test needs the files as they are.
    let tests = "\n[[test]]\n[[test]]\ndefines = { BROKEN = 8, TILE = 8 }";
    folder.write("a.toml", [&before[..], tests.as_bytes()].concat());
    assert_has(&folder.call("test a.toml --device check --bless").stdout, "others read r-1.bin");
    assert_eq!(folder.numbers::<f32>("r-1.bin"), [2.0]);
}

#[test]
fn a_constant_is_set_in_the_tests_that_have_it() {
    let folder = folder("[expect]\nR = [8]");
    folder.write("b.toml", crate::testing::job("Buffer<int>", "[1]", "expect.R = [1]"));
    assert_has(&folder.call("test . --device check --set gain=4").succeeds(), "3 passed");
    let typo = folder.call("test . --device check --set gain=4 --set gian=4");
    typo.fails(1, "no test has a constant named `gian`");
}

#[test]
fn warnings_on_request_are_shown_denied_or_expected() {
    let folder = Folder::with_shader("RWStructuredBuffer<float> R;", "R[0] = sqrt(R[0]);");
    let job =
        "version = 1\nshader = 'a.hlsl'\ndispatch = 1\nresources.R = [-1]\nexpect.R = [nan]\n";
    folder.write("a.toml", job);
    folder.call("test a.toml --device check --deny-warnings").succeeds();
    assert_has(&folder.call("test a.toml --warn nan --junit r.xml").succeeds(), "a.hlsl:3");
    assert_has(&String::from_utf8(folder.read("r.xml")).unwrap(), "<system-err>warning");
    assert_eq!(folder.call("test a.toml --warn nan --deny-warnings").status, Some(1));
    folder.call("test a.toml --warn nan --device cpu").fails(2, "`check`");
    folder.write("a.toml", format!("{job}expect_warning = 'NaN'"));
    folder.call("test a.toml --warn nan --deny-warnings").succeeds();
}

#[test]
fn findings_are_allowed_by_kind_and_place() {
    let folder = Folder::with_shader("#include \"vendor/v.hlsli\"", "Claim(id.x);");
    folder.write("vendor/v.hlsli", "RWBuffer<uint> Owner;\nvoid Claim(uint i) { Owner[0] = i; }");
    folder.write("mine/other.hlsl", "");
    let run = "a.hlsl --dispatch 2 --new Owner=1 --allow mine/allowed.toml --json";
    for (rule, is_allowed) in [
        ("finding = 'race'", true),
        ("finding = 'uninitialized'", false),
        ("finding = ['uninitialized', 'race']\nfile = '../vendor'\nreason = 'any will do'", true),
        ("finding = 'race'\nfile = 'other.hlsl'", false),
        ("finding = 'race'\nfile = '../vendor/v.hlsli'\nline = [1, 2]", true),
        ("finding = 'race'\nfile = '../vendor/v.hlsli'\nline = 3", false),
        ("finding = 'race'\nfile = '../a.hlsl'\nline = 3", true),
        ("finding = 'race'\nfunction = 'Claim'\nvariable = 'Owner'", true),
        ("finding = 'race'\nfunction = 'main'\nvariable = 'Own'", false),
        ("finding = 'race'\nfunction = 'Other'", false),
    ] {
        folder.write("mine/allowed.toml", format!("[[allow]]\n{rule}"));
        let outcome = folder.run(run);
        assert_eq!(outcome.status, Some((!is_allowed).into()), "{rule}: {outcome:?}");
        assert_eq!(
            outcome.json()[if is_allowed { "allowed" } else { "findings" }][0]["kind"],
            "race"
        );
    }
    for (rule, message) in [
        ("finding = 'rase'", "did you mean `race`?"),
        ("finding = 'race'\nfile = 'gone.hlsl'", "allowed.toml:3:8"),
        ("finding = 'race'\nline = 1", "`line` needs a `file`"),
        ("reason = 'none'", "`finding` is missing"),
    ] {
        folder.write("mine/allowed.toml", format!("[[allow]]\n{rule}"));
        folder.run(run).fails(1, message);
    }

    folder.write("mine/allowed.toml", "[[allow]]\nfinding = 'race'");
    let job =
        "version = 1\nshader = 'a.hlsl'\ndispatch = 2\nresources.Owner = 1\nexpect.Owner = ['*']\n";
    folder.write("a.toml", job);
    assert_eq!(folder.call("test . --device check").status, Some(1));
    folder.call("test . --device check --allow mine/allowed.toml").succeeds();
    for allow in ["allow = 'mine/allowed.toml'", "[[allow]]\nfinding = 'race'\nfile = 'vendor'"] {
        folder.write("a.toml", format!("{job}{allow}"));
        folder.call("test . --device check").succeeds();
    }
}
