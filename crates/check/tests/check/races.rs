use crate::{Run, body, says};

#[test]
fn a_race_shows_both_lines_the_element_and_both_threads() {
    let source = "\
RWStructuredBuffer<float> Out;
struct Hit { float2 at; };
groupshared Hit tile[8][8];
[numthreads(8, 8, 1)]
void main(uint2 t : SV_GroupThreadID, uint i : SV_GroupIndex) {
    tile[t.y][t.x].at = t;
    Out[i] = tile[7 - t.y][t.x].at.y;
}";
    let findings = Run::new(source, 1).findings();
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    let expected = "\
error: data race on groupshared `tile[7][0].at.y`: read after write
  ┌─ shader.hlsl:7:14
  │
7 │     Out[i] = tile[7 - t.y][t.x].at.y;
  │              ^^^^^^^^^^^^^^^^^^^^^^^ thread (0, 0, 0) of group (0, 0, 0) reads it here
  │
  ┌─ shader.hlsl:6:5
  │
6 │     tile[t.y][t.x].at = t;
  │     ----------------- thread (0, 7, 0) of group (0, 0, 0) writes it here
  │
  = note: no barrier comes between them, so either may go first
  = help: put `GroupMemoryBarrierWithGroupSync()` between the two
  = note: this happened 64 times
  = note: if it is meant, put `// groupshared: allow(race)` on the line
";
    let rendered = finding.diagnostic.render(&finding.sources);
    assert_eq!(rendered, expected, "\n{rendered}");
}

#[test]
fn each_pair_of_accesses_in_a_group() {
    let fill = "s[t] = t; GroupMemoryBarrierWithGroupSync();\n";
    for (code, words) in [
        ("Out[id] = s[63 - t]; //a\n s[t] = 7; //b", "write after read"),
        ("s[t] = 100; //a\n s[63 - t] = 200; //b", "write after write"),
        ("InterlockedAdd(s[0], 1); //a\n if (t == 63) Out[g] = s[0]; //b", "read after atomic"),
        ("if (t == 0) s[0] = 9; //a\n InterlockedAdd(s[0], 1); //b", "atomic after write"),
        ("InterlockedAdd(s[0], 1, Out[id]); //a\n if (t == 0) s[0] = 0; //b", "write after atomic"),
        ("Data[id] = t; //a\n Out[id] = Data[id ^ 32]; //b", "DeviceMemoryBarrierWithGroupSync"),
        (
            "Raw.Store2(id * 4 & ~7, 1); //a\n Out[id] = Raw.Load((id ^ 33) * 4); //b",
            "Raw[byte 132]",
        ),
        (
            "Picture[uint2(t / 8, t % 8) + g * 8] = t; //a\n Out[id] = Picture[uint2(7, 2) + g * 8]; //b",
            "Picture[7, 2]",
        ),
    ] {
        says(&body(2, &format!("{fill}{code}"), &["race b a"]), &[words]);
    }
}

#[test]
fn a_race_is_found_whichever_access_runs_first() {
    for (reader, writer) in [(0, 63), (63, 0)] {
        let read = format!("if (t == {reader}) Out[0] = Data[0]; //r\n");
        let write = format!("if (t == {writer}) Data[0] = 1; //w\n");
        body(1, &format!("{read}{write}"), &["race w r"]);
        body(1, &format!("{write}{read}"), &["race r w"]);
    }
}

#[test]
fn a_race_between_groups_is_not_mended_by_a_barrier() {
    for other in ["(id + 64) % 256", "(id + 192) % 256"] {
        let code = format!(
            "Data[id] = t; //a\n AllMemoryBarrierWithGroupSync();\n Out[id] = Data[{other}]; //a"
        );
        says(&body(4, &code, &["race a a"]), &["different groups"]);
    }
    body(2, "if (t == 0) Data[0] += 1; //a", &["race a a"]);
}

#[test]
fn the_wrong_barrier_is_named_with_the_right_one() {
    for (memory, barrier, words) in [
        ("s", "GroupMemoryBarrier", ["only a fence", "`GroupMemoryBarrierWithGroupSync()`"]),
        (
            "s",
            "DeviceMemoryBarrierWithGroupSync",
            ["not order groupshared", "`AllMemoryBarrierWithGroupSync()`"],
        ),
        (
            "Data",
            "GroupMemoryBarrierWithGroupSync",
            ["not buffers", "`AllMemoryBarrierWithGroupSync()`"],
        ),
        ("Data", "DeviceMemoryBarrier", ["only a fence", "`DeviceMemoryBarrierWithGroupSync()`"]),
    ] {
        let code =
            format!("{memory}[t] = t; //a\n {barrier}(); //b\n Out[t] = {memory}[63 - t]; //c");
        says(&body(1, &code, &["race c a b"]), &words);
    }
}

#[test]
fn a_fence_and_then_any_sync_is_a_barrier() {
    let code = "Data[t] = t; DeviceMemoryBarrier(); GroupMemoryBarrierWithGroupSync(); Out[t] = Data[63 - t];";
    body(1, code, &[]);
}

#[test]
fn lockstep_is_blamed_only_where_it_would_hide_the_race() {
    let rendered = body(1, "s[t] = t; //a\n Out[t] = s[t ^ 1]; //b", &["race b a lockstep"]);
    says(&rendered, &["lockstep would hide"]);
    body(1, "s[t] = t; //a\n Out[t] = s[(t + 1) % 64]; //b", &["race b a"]);
    body(1, "if (t < 2) Data[0] = t; //a", &["race a a"]);
    body(1, "if (t < 2) Data[0] += 1; //a", &["race a a"]);
}

#[test]
fn harmless_sharing_is_silent() {
    for code in [
        "Data[0] = 5;",
        "if (t % 3) Data[0] = 5;\n if (t % 5) Data[0] = 5;",
        "flag = g + 1; Out[id] = flag;",
        "InterlockedAdd(Count[0], 1); InterlockedMax(Count[0], t);",
        "Out[id] = Data[0] + Data[t];",
        "Data[id] = 1; Data[id] += Data[id];",
        "if (t < 32) v[t].xy = t; else v[t - 32].zw = t;\n if (t < 32) Out[id] = v[t].x + v[t].xy.y;",
        "if (t < 32) Vectors[g * 32 + t].xy = t; else Vectors[g * 32 + t - 32].wz += t;",
    ] {
        body(3, code, &[]);
    }
}

#[test]
fn the_same_last_value_does_not_excuse_what_came_before() {
    body(1, "if (t == 0) Out[0] = Data[0]; //a\n Data[0] = 5; //b", &["race b a"]);
    body(
        1,
        "if (t == 0) { Data[0] = 1; //a\n Data[0] = 2; }\n if (t == 40) Data[0] = 2; //b",
        &["race b a"],
    );
    body(
        1,
        "if (t == 0 || t == 63) Data[0] = 1; //a\n if (t == 5) Out[0] = Data[0]; //b",
        &["race b a"],
    );
}

/// Each group leaves a result, and the last to finish adds them up and resets the count.
fn last_group(buffer: &str, writer: u32, before: &str, after: &str) -> String {
    format!(
        "if (t == {writer}) {buffer}[g] = g + 1; //w
        {before}
        if (t == 0) {{ InterlockedAdd(Count[0], 1, flag); {after} }}
        GroupMemoryBarrierWithGroupSync();
        if (flag == 3 && t < 4) Out[t] = {buffer}[t] * (t != 3); //r
        if (flag == 3) Count[0] = 0;"
    )
}

#[test]
fn the_last_group_may_read_what_was_fenced_and_coherent() {
    body(4, &last_group("Coherent", 0, "DeviceMemoryBarrier();", ""), &[]);
    body(4, &last_group("Coherent", 7, "AllMemoryBarrierWithGroupSync();", ""), &[]);

    let fence = "DeviceMemoryBarrier();";
    says(&body(4, &last_group("Data", 0, fence, ""), &["race r w"]), &["`globallycoherent`"]);
    says(&body(4, &last_group("Coherent", 0, "", fence), &["race r w"]), &["before the atomic"]);
    body(4, &last_group("Coherent", 7, fence, ""), &["race r w"]);
}

#[test]
fn an_atomic_orders_only_the_threads_whose_atomics_came_before() {
    let code = "Data[t] = t; //a
        DeviceMemoryBarrier(); //b
        uint ticket;
        InterlockedAdd(Count[0], 1, ticket);
        if (ticket >= FIRST) Out[t] = Data[63 - t] + Data[63]; //c";
    body(1, &code.replace("FIRST", "63"), &[]);
    body(1, &code.replace("FIRST", "62"), &["race c a b lockstep"]);
}

#[test]
fn a_lock_orders_what_is_done_under_it() {
    let code = "
        for (bool done = false; !done;) {
            uint held;
            InterlockedCompareExchange(Count[0], 0, 1, held);
            if (held == 0) {
                Coherent[0] += id; //a
                FENCE;
                InterlockedExchange(Count[0], 0, held);
                done = true;
            }
        }";
    body(3, &code.replace("FENCE", "DeviceMemoryBarrier()"), &[]);
    body(3, &code.replace("FENCE", ""), &["race a a"]);
}

#[test]
fn a_marker_on_either_line_allows_a_race() {
    let allow = "// groupshared: allow(race)";
    body(1, &format!("s[t] = t; {allow}\n Out[t] = s[63 - t];"), &[]);
    body(1, "s[t] = t;\n Out[t] = s[63 - t]; /* groupshared:allow(uninitialized, race) */", &[]);
    body(
        1,
        "s[t] = t; /* groupshared: allow(non-finite) */ //a\n Out[t] = s[63 - t]; //b",
        &["race b a"],
    );
}

#[test]
fn a_wave_operation_orders_the_reads_of_its_own_wave() {
    let fill = "s[t] = t; GroupMemoryBarrierWithGroupSync();\n";
    let run = |code: &str, expected| body(1, &format!("{fill}{code}"), expected);
    run("uint most = WaveActiveMax(s[t]);\n s[t ^ 1] = most + 100;", &[]);
    run("uint most = WaveActiveMax(s[t]); //a\n s[t ^ 32] = most + 100; //b", &["race b a"]);
    run("uint n = WaveActiveSum(t);\n n += s[t]; //a\n s[t ^ 1] = n; //b", &["race b a lockstep"]);
    run(
        "s[t] = 99; //a\n uint n = WaveActiveSum(t);\n Out[t] = s[t ^ 1] + n; //b",
        &["race b a lockstep"],
    );
}

#[test]
fn an_unfenced_hand_off_in_a_group_is_told_to_fence() {
    let code = "Data[t] = t + 1; //a
        uint seen; InterlockedAdd(Count[0], 1, seen);
        if (seen == 63) Out[0] = Data[0]; //b";
    says(&body(1, code, &["race b a"]), &["`DeviceMemoryBarrier()` before the atomic"]);
}
