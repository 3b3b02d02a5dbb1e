//! `run --profile` and `--timeline`

use serde_json::{Value, json};

use crate::support::{Folder, assert_has};

/// The cost of each line of a body that one wave runs, with `t` for the lane.
fn costs(body: &str) -> Vec<Value> {
    let source = format!(
        "struct Pair {{ float a, b; }}; RWStructuredBuffer<float> Out; RWTexture2D<float> Picture;
        groupshared float s[1056]; groupshared Pair pairs[32]; groupshared float4 v[32]; groupshared uint bins[32];
        [numthreads(32, 1, 1)] void main(uint t : SV_GroupIndex) {{\n{body}\n}}"
    );
    let flags = "a.hlsl --dispatch 1 --new Out=1024 --new Picture=1024x4 --profile --json";
    let mut report = Folder::with(&[("a.hlsl", &source)]).run(flags).json();
    serde_json::from_value(report["profile"]["lines"].take()).unwrap()
}

#[test]
fn a_planted_bank_conflict_and_a_planted_divergent_loop_come_first() {
    let lines = costs(
        "float x = Out[t] * 3 + t;
        s[t * 32] = x;
        GroupMemoryBarrierWithGroupSync();
        x = sqrt(x * x + 1) + sin(x);
        for (uint i = 0; i < (t == 5 ? 40 : 1); i++)
            x = x * 0.5 + 1;
        Out[t] = x;",
    );
    assert_eq!((&lines[0]["line"], &lines[1]["line"]), (&json!(8), &json!(5)), "{lines:#?}");
    assert_eq!(
        (&lines[1]["text"], &lines[1]["bank_conflicts"]),
        (&json!("s[t * 32] = x;"), &json!(31))
    );
    let has = |key| lines.iter().filter(|line| line[key] != 0).count();
    assert_eq!([has("idle_lanes"), has("bank_conflicts"), has("uncoalesced")], [1, 1, 0]);
}

#[test]
fn each_count_is_what_the_addresses_and_lanes_imply() {
    for (line, key, count) in [
        ("s[t] = 1;", "bank_conflicts", 0),
        ("s[0] = 1;", "bank_conflicts", 0),
        ("s[t * 33] = 1;", "bank_conflicts", 0),
        ("s[t * 4] = 1;", "bank_conflicts", 3),
        ("v[t] = 1;", "bank_conflicts", 0),
        ("v[t].y = 1;", "bank_conflicts", 3),
        ("pairs[t].a = 1;", "bank_conflicts", 1),
        ("InterlockedAdd(bins[t / 8], 1);", "bank_conflicts", 7),
        ("Out[t + 3] = 1;", "uncoalesced", 0),
        ("Out[t + 3] += 1;", "bytes", 256),
        // Thirty-two sectors, where five would do.
        ("Out[t * 8] = 1;", "uncoalesced", 27),
        ("Picture[uint2(t, 1)] = 1;", "uncoalesced", 0),
        ("Picture[uint2(t * 8, 1)] = 1;", "uncoalesced", 16),
        // A comparison by all, and then a product, a conversion and a store by eight.
        ("if (t < 8) Out[t] = t * t;", "operations", 32 + 3 * 8),
        ("if (t < 8) Out[t] = t * t;", "idle_lanes", 3 * 24),
    ] {
        assert_eq!(costs(line)[0][key], count, "{line}");
    }
}

#[test]
fn each_pass_has_its_time_and_its_place_on_a_timeline() {
    let job = "version = 1
        source = '''
        RWStructuredBuffer<uint> Out;
        [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) { Out[i] += i; }'''
        resources.Out = { size = 64 }
        pass = [{ clear = 'Out' }, { dispatch = 8, repeat = 3 }]";
    let folder = Folder::with(&[("a.toml", job)]);
    let mut devices = vec!["check"];
    devices.extend(cfg!(feature = "cpu").then_some("cpu"));
    #[cfg(feature = "gpu")]
    devices.extend(crate::support::has_gpu("the profile on gpu").then_some("gpu"));
    for device in devices {
        let flags = format!("run a.toml --device {device} --frames 2 --profile");
        let text = folder.call(&flags).succeeds();
        ["  2  clear Out ", "  6  pass 1 (`main`)  a.toml:6"]
            .into_iter()
            .for_each(|it| assert_has(&text, it));
        assert_eq!(text.contains("a.toml:4  [numthreads"), device == "check");

        let report = folder.call(&format!("{flags} --json --timeline t.json")).json();
        let (passes, number) = (&report["profile"]["passes"], |it: &Value| it.as_f64().unwrap());
        assert!(
            (number(&passes[0]["share"]) + number(&passes[1]["share"]) - 1.0).abs() < 1e-9,
            "{passes}"
        );
        let timeline: Value = serde_json::from_slice(&folder.read("t.json")).unwrap();
        let events =
            timeline["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "X");
        let runs: Vec<_> = events.filter(|it| it["name"] == "main").collect();
        assert!(runs.len() == 6 && runs.is_sorted_by_key(|it| number(&it["ts"])));
        let total: f64 = runs.iter().map(|it| number(&it["dur"])).sum();
        assert!((total / 1e3 - number(&passes[1]["ms"])).abs() < 1e-6);
    }
    folder.call("run a.toml --timeline a.toml").fails(1, "a.toml");
    assert_eq!(folder.read("a.toml"), job.as_bytes());
}

#[test]
fn the_flag_still_takes_a_shader_profile() {
    let folder =
        Folder::with_shader("RWStructuredBuffer<uint> Out;", "Out[0] = WaveGetLaneCount();");
    for flag in ["--profile cs_5_0", "--profile=cs_5_0", "-T cs_5_0", "--profile --profile cs_5_0"]
    {
        folder.run(&format!("a.hlsl --dispatch 1 --new Out=1 {flag}")).fails(1, "WaveGetLaneCount");
    }
    assert_has(
        &folder.run("--profile a.hlsl --dispatch 1 --new Out=1").succeeds(),
        "pass 1 (`main`)",
    );
}
