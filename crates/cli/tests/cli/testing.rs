//! `groupshared test`: above all, that it fails when it should.

use crate::support::{Folder, assert_has};

/// A job that only holds the given resource, so that its contents are the result.
pub fn job(ty: &str, resource: &str, rest: &str) -> String {
    format!(
        "version = 1\nsource = '{ty} R; [numthreads(1, 1, 1)] void main() {{}}'\ndispatch = 1\nresources.R = {resource}\n{rest}\n"
    )
}

fn test(job: &str) -> (Option<i32>, String) {
    let outcome = Folder::with(&[("a.toml", job)]).call("test . --device check");
    (outcome.status, outcome.stdout)
}

#[test]
fn each_comparison_passes_just_inside_its_bound() {
    for (ty, held, passing, failing, message) in [
        ("int2", "[1, 2, 3, 4]", "[1, 2, 3, '*']", "[1, 2, 3, 5]", "[1].y is 4, expected 5"),
        ("int", "[1, 2]", "{ sequence.start = 1 }", "[1, 2, 3]", "has 2 elements, expected 3"),
        ("float", "[0.1, nan, -0.0]", "[0.1, nan, 0]", "[0.1, 0, 0]", "[1] is NaN, expected 0.0"),
        ("float", "[-0.0]", "['0x80000000']", "['0x0']", "is 0x80000000, expected 0x0"),
        (
            "float",
            "[1]",
            "{ values = [1.25], tolerance = 0.25 }",
            "{ values = [1.25], tolerance = 0.24 }",
            "expected 1.25",
        ),
        (
            "float",
            "[99]",
            "{ values = [100], relative = 0.01 }",
            "{ values = [100], relative = 0.009 }",
            "is 99.0",
        ),
        (
            "float",
            "[inf]",
            "{ values = [inf], ulps = 1 }",
            "{ values = [3.4028234e38], ulps = 1 }",
            "is inf",
        ),
        (
            "float",
            "['0x80000001']",
            "{ values = ['0x1'], ulps = 2 }",
            "{ values = ['0x1'], ulps = 1 }",
            "[0] is",
        ),
        (
            "uint64_t",
            "[9007199254740993]",
            "[9007199254740993]",
            "[9007199254740992]",
            "is 9007199254740993",
        ),
        (
            "int",
            "[3, 1, 1]",
            "{ values = [1, 3, 1], any_order = true }",
            "{ values = [3, 3, 1], any_order = true }",
            "is 1, expected 3",
        ),
        (
            "float2",
            "[1, 5, 1.1, 9]",
            "{ values = [1, 9, 1.1, 5], any_order = true, tolerance = 0.2 }",
            "{ values = [1, 9, 1.1, 5], any_order = true }",
            "2 of 2",
        ),
        (
            "int",
            "[1, 2, 3, 4]",
            "{ values = [1, 2, 3, 0], outliers = 0.25 }",
            "{ values = [1, 2, 0, 0], outliers = 0.25 }",
            "may in 1",
        ),
        (
            "int",
            "{ size = 1, counter = 3 }",
            "{ counter = 3 }",
            "{ counter = 4 }",
            "is 3, expected 4",
        ),
    ] {
        let tests =
            format!("[[test]]\nexpect.R = {passing}\n[[test]]\nname = 'bad'\nexpect.R = {failing}");
        let (status, report) = test(&job(&format!("StructuredBuffer<{ty}>"), held, &tests));
        assert!(status == Some(1) && report.ends_with("1 passed, 1 failed\n"), "{report}");
        assert_has(&report, "::bad [check]\n ");
        assert_has(&report, message);
    }
}

#[test]
fn expected_messages_and_known_failures_must_occur() {
    for (keys, message) in [
        ("expect_error = 'oops'", "expected an error with \"oops\", found none"),
        ("expect_warning = 'oops'", "expected a warning"),
        ("expect_printed = 'oops'", "expected printed text"),
        ("expect.R = [1]\nknown_failure.check = 'why'", "remove `known_failure.check`"),
        ("expect.S = [1]", "no resource named `S`"),
        ("expect.R = { value = [1] }", "did you mean `values`?"),
    ] {
        let (status, report) = test(&job("Buffer<int>", "[1]", keys));
        assert_eq!(status, Some(1), "{report}");
        assert_has(&report, message);
    }
    let broken = "version = 1\nsource = 'void f( {'\n";
    assert_eq!(test(&format!("{broken}expect_error = 'a.toml:2:'")).0, Some(0));
    assert_eq!(test(&format!("{broken}expect_error = 'something else'")).0, Some(1));
}

#[test]
fn a_job_with_its_version_in_quotes_is_not_taken_for_another_programs_file() {
    let passing = job("Buffer<int>", "[1]", "expect.R = [1]");
    let quoted = "version = '1'\n[[test]]\nsource = 'x'\ndispatch = 1\nexpect_error = 'x'";
    let folder = Folder::with(&[("a.toml", &passing), ("b.toml", quoted)]);
    assert_eq!(folder.call("test . --device check").status, Some(1));
}

#[test]
fn finding_no_test_is_a_failure() {
    let passing = job("Buffer<int>", "[1]", "expect.R = [1]");
    let folder = Folder::with(&[
        ("some/a.toml", &passing),
        ("none/rustfmt.toml", "x = 1"),
        ("none/b.toml", &job("Buffer<int>", "[1]", "")),
    ]);
    assert!(folder.call("test . --device check").succeeds().ends_with("\n1 passed, 0 failed\n"));
    folder.call("test none --device check").fails(1, "found no test");
    folder.call("test . --device check --filter zzz").fails(1, "found no test");
    assert_eq!(folder.call("test some missing --device check").status, Some(1));
}

#[test]
fn a_picture_that_differs_is_shown_and_can_be_blessed() {
    let text = job(
        "Texture2D<float>",
        "{ size = [3, 2], values = [0, 0, 0, 0, 0, 0.31] }",
        "expect.R = 'ref/r.png'",
    );
    let folder = Folder::with(&[("a.toml", &text)]);
    assert_has(&folder.call("test a.toml --device check").stdout, "r.png; `--bless`");
    assert_has(&folder.call("test a.toml --device check --bless").succeeds(), "blessed");
    assert_has(&folder.call("test a.toml --device check").succeeds(), "ok");

    folder.write("a.toml", text.replace("0.31", "1"));
    assert_has(&folder.call("test a.toml --device check").stdout, "(2, 1).r is 1.0");
    let marks = image::open(folder.path("a.R.check.difference.png")).unwrap().into_rgb8();
    assert_eq!((marks[(2, 1)].0, marks[(0, 0)].0), ([255, 0, 0], [0; 3]));
}

#[test]
fn integer_texels_compare_with_pictures_as_codes() {
    let formats = groupshared::Format::ALL.iter().filter(|format| format.name().ends_with("INT"));
    let formats: Vec<_> = formats.filter(|format| !format.name().contains("64")).collect();
    let tests = formats.iter().flat_map(|format| {
        let scalar = if format.name().ends_with("SINT") { "int" } else { "uint" };
        let cases =
            [("same", 2, "8", 0), ("deep", 2, "16", 0), ("near", 3, "8", 1), ("bad", 0, "8", 1)];
        cases.map(|(name, held, bits, tolerance)| {
            format!(
                "[[test]]\nname = '{format} {name}'\ndefines.T = '{scalar}4'\n\
                 resources.R = {{ size = [1, 1], format = '{format}', fill = {held} }}\n\
                 expect.R = {{ file = '{bits}.png', tolerance = {tolerance} }}\n"
            )
        })
    });
    let folder = Folder::with(&[("a.toml", &job("Texture2D<T>", "1", &tests.collect::<String>()))]);
    image::RgbaImage::from_pixel(1, 1, [2; 4].into()).save(folder.path("8.png")).unwrap();
    let deep = image::ImageBuffer::from_pixel(1, 1, image::Rgba([2u16; 4]));
    deep.save(folder.path("16.png")).unwrap();
    let report = folder.call("test a.toml --device check").stdout;
    let count = formats.len();
    assert!(
        count >= 20 && report.ends_with(&format!("{} passed, {count} failed\n", 3 * count)),
        "{report}"
    );
    assert_eq!(report.matches(".r is 0, expected 2").count(), count, "{report}");
}

#[test]
fn junit_keeps_names_as_text() {
    let tests =
        "[[test]]\nname = \"<a> & \\\"b\\\" \\u0001\"\nexpect.R = [2]\n[[test]]\nexpect.R = [1]";
    let folder = Folder::with(&[("a.toml", &job("Buffer<int>", "[1]", tests))]);
    assert_eq!(folder.call("test a.toml --device check --junit out.xml").status, Some(1));
    let xml = String::from_utf8(folder.read("out.xml")).unwrap();
    assert_has(&xml, r#"tests="2" failures="1""#);
    assert_has(&xml, "name=\"a.toml::&lt;a&gt; &amp; &quot;b&quot; \u{fffd}\" classname=\"check\"");
    assert_has(&xml, "is 1, expected 2</failure>");
}

#[test]
fn a_sweep_finds_code_that_assumes_32_lanes() {
    let source = "RWBuffer<uint> R; [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) { R[i] = WaveActiveSum(1); }";
    let folder = Folder::with(&[(
        "a.toml",
        &format!("version = 1\nsource = '{source}'\ndispatch = 1\nresources.R = 32"),
    )]);
    let report = folder.call("test a.toml --device check --wave-size all").stdout;
    assert_has(&report, "FAIL    a.toml [check, wave 16]");
    assert_has(&report, "is 16, expected 32");
    assert!(report.ends_with("3 passed, 3 failed\n"), "{report}");
}
