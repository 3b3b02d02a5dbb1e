//! Neither the number of cores nor the screens change what a dispatch gives or what is found in it.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::time::Duration;

use fastrand::Rng;
use groupshared_backend::{
    Backend, Binding, BufferView, CheckOptions, Command, Error, Groups, KernelOptions, Region,
    Source,
};
use groupshared_check::{CheckBackend, Options, device_with};
use groupshared_ir::Log;

use crate::{Made, Run, kernel, says};

const GROUPS: u32 = 16;

fn device(threads: usize, screens: bool) -> CheckBackend {
    device_with(Options { threads: NonZeroUsize::new(threads).unwrap(), screens })
}

/// The findings in their order and with their counts, the printed lines, and every resource.
fn outcome(run: &Run, device: &CheckBackend) -> (String, Vec<Vec<u8>>) {
    let (module, made) = run.results(device, Groups::Direct(run.groups)).unwrap();
    let (mut text, mut results) = (String::new(), Vec::new());
    for finding in device.take_findings() {
        let rendered = finding.diagnostic.render(&finding.sources);
        writeln!(text, "{rendered}{:?} {:?}", finding.threads, finding.element).unwrap();
    }
    let read = |source| device.read(source).unwrap().wait().unwrap();
    for (resource, made) in module.resources.as_slice().iter().zip(&made) {
        match made {
            Made::Buffer { buffer, size, .. } if resource.name == Log::RESOURCE => {
                let bytes = read(Source::Buffer(buffer, 0..(*size).into()));
                writeln!(text, "{:?}", Log::decode(&module.messages, &bytes)).unwrap();
            }
            Made::Buffer { buffer, size, counter } => results.extend(
                [Source::Buffer(buffer, 0..(*size).into()), Source::Buffer(counter, 0..4)]
                    .map(read),
            ),
            Made::Texture(texture, _) => {
                let all = Region { mip: 0, origin: [0; 3], size: [run.size[0], run.size[1], 1] };
                results.push(read(Source::Texture(texture, all)));
            }
            Made::Constants(_) | Made::Sampler => {}
        }
    }
    (text, results)
}

/// Gives the text of what all agree on.
#[track_caller]
fn same_everywhere(groups: u32, functions: &str, statements: &str) -> String {
    let source = kernel(functions, statements);
    let options = CheckOptions { non_finite: source.contains("sqrt"), unwritten_outputs: true };
    let run =
        Run { elements: 64 * groups, size: [64, groups], options, ..Run::new(&source, groups) };
    let exact = outcome(&run, &device(1, false));
    for (threads, screens) in [(1, true), (3, true), (8, false)] {
        let (text, results) = outcome(&run, &device(threads, screens));
        assert!(text == exact.0, "{threads} cores find\n{text}\nnot\n{}\nin\n{source}", exact.0);
        assert!(results == exact.1, "{threads} cores give other results for\n{source}");
    }
    exact.0
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Each hole has a usual filling, which keeps a kernel clean, and others that may not.
fn statement(random: &mut Rng) -> String {
    let shape = pick(
        random,
        &[
            "s[LANE] = VALUE;",
            "x += s[LANE];",
            "v[LANE].y = VALUE;",
            "v[LANE] = VALUE;",
            "x ^= v[LANE].x;",
            "flag = VALUE;",
            "put(LANE, VALUE);",
            "x += get(LANE);",
            "InterlockedAdd(s[LANE], 1, x);",
            "Out[CELL] = VALUE;",
            "Data[CELL] += VALUE;",
            "x += Data[CELL];",
            "Vectors[CELL].z = VALUE;",
            "x += Vectors[CELL].y;",
            "Raw.Store(CELL * 4, VALUE);",
            "Picture[uint2(LANE, g)] = VALUE;",
            "Coherent[CELL] = VALUE;",
            "x += Coherent[CELL];",
            "InterlockedAdd(Count[t % 3], VALUE);",
            "InterlockedMax(Count[3 + t % 2], VALUE);",
            "InterlockedMin(Count[CELL], VALUE);",
            "InterlockedAdd(Count[CELL], 1, x);",
            "Appended.Append(VALUE);",
            "own[x % 5] = VALUE;",
            "x += own[t % 4];",
            "x = WaveReadLaneAt(x, LANE % 32);",
            "printf(\"%u\", VALUE);",
            "assert(VALUE % 97 != 3);",
            "x += asuint(sqrt(float(VALUE) - 9));",
            "for (uint i = 0; i < t % 3; i++) { if (x % 4 == 1) continue; x = x * 3 + s[LANE]; }",
            "GroupMemoryBarrierWithGroupSync();",
            "AllMemoryBarrierWithGroupSync();",
            "DeviceMemoryBarrierWithGroupSync();",
            "DeviceMemoryBarrier();",
            "return;",
        ],
    );
    let mut filling = |usual, others| if random.u8(..3) > 0 { usual } else { pick(random, others) };
    let guard =
        filling("", &["if (t == 5)", "if (g == 11)", "if (g > 6 && t < 40)", "if (x % 3 == 0)"]);
    format!("{guard} {shape}")
        .replace(
            "LANE",
            filling("t", &["(t ^ 1)", "(63 - t)", "(t / 2)", "7u", "(t + 1)", "(x % 64)"]),
        )
        .replace("CELL", filling("id", &["(id ^ 1)", "g", "t", "(id + 1)", "(id + g / 13 * 64)"]))
        .replace("VALUE", filling("x", &["1u", "g", "id", "(x + t)"]))
}

#[test]
fn random_kernels_fare_the_same() {
    const FUNCTIONS: &str = "AppendStructuredBuffer<uint> Appended; RWStructuredBuffer<uint> Last;
        void put(uint i, uint x) { s[i] = x; }
        uint get(uint i) { if (i == 9) return 1; return s[i]; }";
    let seeds = std::env::var("GROUPSHARED_SEEDS").map_or(60, |count| count.parse().unwrap());
    let mut with_races = 0;
    for seed in 0..seeds {
        let random = &mut Rng::with_seed(seed);
        let lines: Vec<_> = (0..random.u8(2..9)).map(|_| statement(random)).collect();
        let start = "uint x = id * 7 + 1, own[4]; own[0] = own[1] = 2; s[t] = id;
            GroupMemoryBarrierWithGroupSync();";
        let body = format!("{start}\n{}\nLast[id] = x;", lines.join("\n"));
        with_races += u64::from(same_everywhere(GROUPS, FUNCTIONS, &body).contains("data race"));
    }
    assert!((seeds / 5..seeds * 4 / 5).contains(&with_races), "{with_races} of {seeds} have races");
}

#[test]
fn a_race_between_any_two_groups_is_found() {
    for (first, second) in [(0, 1), (0, 63), (31, 32), (62, 63)] {
        let found = same_everywhere(
            64,
            "",
            &format!(
                "uint x = id; for (uint i = 0; i < 20; i++) x = x * 3 + i;
            if (g == {first} && t == 3) Data[5] = x;
            Out[id] = g == {second} && t == 8 ? x + 1 : x;
            if (g == {second} && t == 8) Out[id] = Data[5];"
            ),
        );
        let [writer, reader] = [(3, first), (8, second)]
            .map(|(thread, group)| format!("thread ({thread}, 0, 0) of group ({group}, 0, 0)"));
        says(&found, &[&format!("{writer} writes it"), &format!("{reader} reads it")]);
    }
}

#[test]
fn a_full_log_keeps_the_lines_of_the_first_groups() {
    let text = same_everywhere(256, "", "printf(\"%u\", id);");
    // A record has five words.
    let kept = (Log::BYTES - Log::HEADER_BYTES) / 20;
    says(&text, &[&format!("\"{}\" }}], dropped: {}", kept - 1, 256 * 64 - kept)]);
}

#[test]
fn the_findings_that_are_kept_are_the_first() {
    let lines: String =
        (0..130).map(|i| format!("if (g % 130 >= 129 - {i} && t == 0) s[64 + g] = 1;\n")).collect();
    let text = same_everywhere(260, "", &lines);
    assert_eq!(text.matches("index out of range").count(), 100);
    says(&text, &["`s[64]`", "`s[163]`"]);
}

#[test]
fn two_views_of_one_buffer_see_the_groups_in_order() {
    let source = "RWStructuredBuffer<uint> Before, After; [numthreads(1, 1, 1)]
        void main(uint g : SV_GroupID) { uint before = Before[g]; After[g] = before + 1; }";
    let (device, module) = (device(4, true), groupshared_hlsl::compile_text(source).unwrap());
    let kernel = &device.create_kernel(module, &KernelOptions::default()).unwrap();
    let buffer = &device.create_buffer(4 * 5001).unwrap();
    let bindings = &[0, 4].map(|offset| {
        Binding::Buffer(BufferView { buffer, offset, size: 4 * 5000, format: None, counter: None })
    });
    device
        .submit(Command::Dispatch { kernel, bindings, groups: Groups::Direct([5000, 1, 1]) })
        .unwrap();
    let bytes = device.read(Source::Buffer(buffer, 0..4 * 5001)).unwrap().wait().unwrap();
    assert!(bytes.into_iter().eq((0..5001u32).flat_map(u32::to_le_bytes)));
}

#[test]
fn the_timeout_stops_every_core() {
    let source = kernel("", "uint x = id; while (g < 2 || Data[id] == 0) x++; Out[id] = x;");
    let device = device(4, true);
    device.set_timeout(Some(Duration::from_millis(50)));
    assert!(matches!(Run::new(&source, 4).on(&device), Err(Error::Timeout(_))));
}

#[test]
fn races_that_are_everywhere_still_need_a_read_that_is_used() {
    let reads = "s[t] = id; uint x = 0; for (uint i = 1; i < 20; i++) x += s[(t + i) % 64];";
    for (keeps, is_race) in [("true", true), ("g == 63", true), ("g == 64", false)] {
        let found = same_everywhere(64, "", &format!("{reads} Out[id] = {keeps} ? x : 0;"));
        assert_eq!(found.contains("data race"), is_race, "{keeps}");
    }
}
