//! Mistakes in conditions, routines and matrices.

use groupshared_jobs::Job;

use crate::device;

const START: &str = "version = 1
source = '''RWTexture2D<float> T; RWBuffer<uint> B; [numthreads(1, 1, 1)] void main() {}'''
resources = { T = { size = [2, 2], mips = 2 }, B = 2 }
";

/// The error must be at `place`, which is its text.
#[track_caller]
fn assert_refused(rest: &str, place: &str, message: &str) {
    let job = Job::from_text("a.toml", &format!("{START}{rest}"));
    let error = job.and_then(|job| job.run(&device())).err().expect(rest);
    assert!(error.to_string().contains(message), "{error}");
    assert_eq!(error.place().location().expect(rest).text, place, "{error}");
}

#[test]
fn in_passes() {
    for (pass, place, message) in [
        ("when = 'T > 1', dispatch = 1", "'T > 1'", "expected one number, found 2"),
        ("when = 'iteratoin', repeat = 1, dispatch = 1", "'iteratoin'", "`iteration`?"),
        ("when = 'B[2]', dispatch = 1", "'B[2]'", "`B` has 2 elements"),
        ("when = 'B[0].y', dispatch = 1", "'B[0].y'", "no `[0].y`"),
        ("when = 'T[0]', dispatch = 1", "'T[0]'", "needs a buffer"),
        ("bind.T = 'T.mips[1 + 1]', dispatch = 1", "'T.mips[1 + 1]'", "there is no mip 2"),
        ("bind.T = 'T.mips[-1]', dispatch = 1", "'T.mips[-1]'", "not a size or a count"),
        ("bind.B = 'B.mips[0]', dispatch = 1", "'B.mips[0]'", "a buffer has no mips"),
        ("swap = ['T.mips[0]', 'T']", "'T.mips[0]'", "a whole resource"),
        ("call = 'blru'", "'blru'", "did you mean `blur`?"),
        ("call = 'blur'", "'blur'", "`blur` needs `T`"),
        ("call = 'blur', with = { T = 'T', U = 1 }", "U", "unknown parameter `U`"),
        ("call = 'blur', with.T = '1 + 2'", "'1 + 2'", "`T` must be the name of a resource"),
        ("call = 'blur', with.T = 'Tt'", "'Tt'", "no resource named `Tt`"),
        ("dispatch = 1, with.T = 'T'", "with", "together with `dispatch`"),
    ] {
        let routine = "routines.blur = { parameters = 'T', dispatch = 1 }";
        assert_refused(&format!("{routine}\npass = [{{ {pass} }}]"), place, message);
    }
}

#[test]
fn in_routines_that_nothing_calls() {
    let cycle = "[routines]\na.call = 'b'\nb.call = 'c'\nc.call = \"b\"";
    assert_refused(cycle, "\"b\"", "`b` calls `c` calls `b`");
    assert_refused("routines.a = { dispatch = 1, parameters = 'a.b' }", "'a.b'", "a word");
    assert_refused("routines.a.dispacth = 1", "dispacth", "`dispatch`?");
}

#[test]
fn calls_cannot_explode() {
    let chain = |count: usize, body: &str| {
        let routines: String = (0..count)
            .map(|n| {
                let body = body.replace("NEXT", &format!("\"r{}\"", n + 1));
                format!("r{n} = {{ parameters = 'x', {body} }}\n")
            })
            .collect();
        let last = format!("r{count} = {{ parameters = 'x', dispatch = 'x' }}");
        format!("pass = [{{ call = 'r0', with.x = 1 }}]\n[routines]\n{routines}{last}")
    };
    let tenfold = format!("pass = [{}]", "{ call = NEXT, with.x = 1 },".repeat(10));
    assert_refused(&chain(10, &tenfold), "'r0'", "more than 10000 passes");
    let sum = format!("call = NEXT, with.x = '{}'", ["x"; 10].join("+"));
    assert_refused(&chain(10, &sum), "'r0'", "terms of expressions");
    assert_refused(&chain(1000, "call = NEXT, with.x = 1"), "call", "more than 32 deep");
    let negated = format!("'{}x'", "-".repeat(400));
    assert_refused(&chain(3, &format!("call = NEXT, with.x = {negated}")), &negated, "500 deep");
}

#[test]
fn in_matrices() {
    let huge: String = (0..64).map(|n| format!("defines.A{n} = [0, 1]\n")).collect();
    for (matrix, place, message) in [
        ("defines.A = 1", "1", "expected a list"),
        ("defines.A = []", "[]", "found an empty list"),
        ("defines.A = [1, 2, 0x1]", "0x1", "has `1` twice"),
        ("defines.A = [1]\nconstants.A = [1]", "A", "has `A` twice"),
        ("defines.TILE = [1]\nexclude = [{ TIEL = 1 }]", "TIEL", "`TILE`?"),
        ("defines.A = [1]\nexclude = [{ A = 2 }]", "2", "unknown value `2`"),
        ("defines.A = [1]\nexclude = [{ A = 1 }]", "[matrix]", "leaves no case"),
        ("defines.A = [1]\n[expect]\nB = '{a}.bin'", "'{a}.bin'", "unknown axis `a`"),
        (&huge, "A12", "more than 4096 cases"),
    ] {
        assert_refused(&format!("dispatch = 1\n[matrix]\n{matrix}"), place, message);
    }
}
