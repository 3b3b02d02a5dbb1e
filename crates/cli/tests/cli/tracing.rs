//! `run --trace`

use serde_json::json;

use crate::debugging::{FLAGS, folder};
use crate::support::{Folder, assert_has};

#[test]
fn a_trace_has_each_line_indented_by_call_with_its_assignments() {
    let text = folder().call(&format!("run shading.hlsl {FLAGS} --trace 11")).succeeds();
    let squeeze = |line: &str| match line.split_once('│') {
        Some((code, assigned)) => format!("{} │{assigned}", code.trim_end()),
        None => line.into(),
    };
    let text = text.lines().map(squeeze).collect::<Vec<_>>().join("\n");
    assert!(text.starts_with("thread (11, 0, 0) of `main`, in pass 1\n"), "{text}");
    for lines in [
        "//peek │ peek = 3.25\n",
        "
shading.hlsl:24    for (int n = 0; n < 3; n++) //for │ n = 2
shading.hlsl:25    list[n] += n; //fill │ list[2] = 9
shading.hlsl:24    for (int n = 0; n < 3; n++) //for │ n = 3
",
        "
shading.hlsl:31    hit.t = square(i * HALF) + gain; //distance
shading.hlsl:18      float square(float v) { │ v = 5.5
shading.hlsl:19      calls++; //count │ calls = 1
shading.hlsl:20      return v * v; //square │ return = 30.25
shading.hlsl:31    hit.t = square(i * HALF) + gain; //distance │ hit.t = 40.25
",
        "
shading.hlsl:47  if (t % 2 == 0) {
shading.hlsl:50  other.t -= 1; //odd │ other.t = 91
",
        "│ Hits[11].id = 12; Hits[11].t = 91; Hits[11].normal = (2, -1, 6)\n",
        "│ Output[11, 0] = (0.0000002, -0.0000001)\n",
    ] {
        assert_has(&text, lines);
    }
}

#[test]
fn what_is_only_looked_at_changes_neither_bindings_results_nor_findings() {
    let declarations = "RWStructuredBuffer<uint> Out; StructuredBuffer<uint> Unbound;";
    let body = "uint unset, list[2];\nuint peek = Unbound[9] + Out[1 - id.x] + list[id.x + 5] + unset;\nOut[id.x * 2] = 7;";
    let folder = Folder::with_shader(declarations, body);
    let [plain, traced] = ["", "--trace 1"].map(|more| {
        folder.run(&format!("a.hlsl --dispatch 2 --new Out=2 --json --print Out {more}"))
    });
    assert_eq!((&plain.stderr, plain.status), (&traced.stderr, traced.status));
    assert_eq!(plain.json()["findings"].as_array().unwrap().len(), 1);
    let lines = &traced.json()["trace"]["lines"];
    assert_eq!(
        lines[2]["assignments"],
        json!([{ "name": "peek", "value": "7", "dropped": false }])
    );
    assert_eq!(
        lines[3]["assignments"],
        json!([{ "name": "Out[2]", "value": "7", "dropped": true }])
    );
    assert_eq!((&lines[3]["line"], &lines[3]["function"]), (&json!(5), &json!("main")));
}

#[test]
fn a_long_trace_is_cut_and_says_so() {
    let body = "uint sum = 0;\nfor (uint i = 0; i < 5000; i++) sum += i;\nOut[0] = sum;";
    let folder = Folder::with_shader("RWStructuredBuffer<uint> Out;", body);
    let text = folder.run("a.hlsl --dispatch 1 --new Out=1 --trace 0").succeeds();
    assert_eq!(
        (text.lines().count(), text.lines().last()),
        (2002, Some("the trace is cut after 2000 lines"))
    );
    let trace = &folder
        .run("a.hlsl --dispatch 1 --new Out=1 --trace 0 --trace-lines 4 --json")
        .json()["trace"];
    assert_eq!((trace["lines"].as_array().unwrap().len(), &trace["cut"]), (4, &json!(true)));
}

#[test]
fn a_trace_outlives_the_timeout() {
    let source = "RWStructuredBuffer<uint> Out;
        [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
            uint rounds = 7;
            while (i == 1 && Out[0] == 0) rounds++;
            Out[i + 1] = rounds;
        }";
    let folder = Folder::with(&[("a.hlsl", source)]);
    let outcome = folder.run("a.hlsl --dispatch 1 --new Out=3 --trace 0 --timeout 0.5");
    assert_eq!(outcome.status, Some(1), "{outcome:?}");
    ["rounds = 7", "the trace is cut"].into_iter().for_each(|it| assert_has(&outcome.stdout, it));
}

#[test]
fn a_flag_picks_the_pass_and_its_run() {
    let job = "version = 1
        source = '''
        RWStructuredBuffer<uint> Out;
        [numthreads(1, 1, 1)] void Add(uint i : SV_DispatchThreadID) { Out[i] += 1; }
        [numthreads(1, 1, 1)] void Double(uint i : SV_DispatchThreadID) { Out[i] *= 2; }'''
        resources.Out = { size = 4 }
        pass = [{ entry = 'Add', dispatch = 4, repeat = 3 }, { entry = 'Double', dispatch = 2 }]";
    let folder = Folder::with(&[("a.toml", job)]);
    for (flags, heading, assignment) in [
        ("1", "`Double`, in pass 2\n", "Out[1] = 6"),
        ("3", "`Add`, in pass 1, run 3\n", "Out[3] = 3"),
        ("1 --pass 1", "`Add`, in pass 1, run 3\n", "Out[1] = 3"),
        ("1 --pass Add:2", "`Add`, in pass 1, run 2\n", "Out[1] = 2"),
    ] {
        let text = folder.call(&format!("run a.toml --trace {flags}")).succeeds();
        [heading, assignment].into_iter().for_each(|part| assert_has(&text, part));
    }
    for (flags, status, error) in [
        (
            "3 --pass 2",
            1,
            "thread (3, 0, 0) is outside the dispatch of `Double`, which has 2x1x1 threads",
        ),
        (
            "0 --pass Halve",
            1,
            "there is no pass `Halve`; the dispatches are 1 (`Add`), 2 (`Double`)",
        ),
        ("0 --pass Add:4", 1, "pass `Add` ran 3 times"),
        ("0 --pass Add:0", 2, "a pass is a number or an entry point"),
        ("0,0,0,0", 2, "expected one to three numbers"),
        ("0 --device cpu", 2, "--trace needs `--device check`"),
    ] {
        folder.call(&format!("run a.toml --trace {flags}")).fails(status, error);
    }
}
