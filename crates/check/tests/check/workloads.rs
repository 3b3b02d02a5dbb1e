//! The benchmark's kernels are clean, and stop being so when any barrier is deleted.

use groupshared_backend::FindingKind;

use crate::Run;

struct Workload {
    name: &'static str,
    groups: [u32; 3],
    elements: u32,
    constants: &'static [f64],
    /// For each barrier, parts of the two lines that it keeps apart.
    guarded: &'static [[&'static str; 2]],
}

const SIZE: [u32; 2] = [512, 16];

#[rustfmt::skip]
const WORKLOADS: &[Workload] = &[
    Workload { name: "bitonic", groups: [1, 1, 1], elements: 1024, constants: &[], guarded: &[
        ["s_Keys[lane] = g_Keys", "a = s_Keys[low]"],
        ["s_Keys[high] = a", "a = s_Keys[low]"],
    ] },
    Workload { name: "blur", groups: [2, 2, 1], elements: 0,
        constants: &[0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.0, 0.0, 0.0, 512.0, 16.0], guarded: &[
        ["s_Row[lane] = LoadClamped", "s_Row[centre - tap]"],
    ] },
    Workload { name: "histogram", groups: [2, 1, 1], elements: 8192, constants: &[8192.0], guarded: &[
        ["s_Bins[lane] = 0", "InterlockedAdd(s_Bins"],
        ["InterlockedAdd(s_Bins", "count = s_Bins[lane]"],
    ] },
    Workload { name: "julia4d", groups: [2, 2, 1], elements: 256, guarded: &[], constants: &[
        0.8, 0.0, -0.6, 1.8, 0.0, 1.0, 0.0, 0.0, 0.6, 0.0, 0.8, -2.4, 0.0, 0.0, 0.0, 1.0,
        -0.2, 0.6, 0.2, 0.2, 4.0, 4.0, -3.0, 0.001, 14.0, 14.0, 10.0, 128.0,
    ] },
    Workload { name: "mandelbrot", groups: [2, 1, 1], elements: 0, guarded: &[],
        constants: &[-2.25, -1.5, 0.1, 0.2, 30.0, 16.0, 32.0] },
    Workload { name: "matmul", groups: [2, 2, 1], elements: 1024, constants: &[32.0; 3], guarded: &[
        ["s_B[local.y][local.x] =", "sum += s_A"],
        ["sum += s_A", "s_A[local.y][local.x] ="],
    ] },
    Workload { name: "nbody", groups: [1, 1, 1], elements: 512, constants: &[512.0, 0.1, 0.01, 0.99], guarded: &[
        ["s_Tile[lane] =", "s_Tile[i]"],
        ["s_Tile[i]", "s_Tile[lane] ="],
    ] },
    Workload { name: "particles", groups: [2, 1, 1], elements: 500, guarded: &[],
        constants: &[0.0, -9.8, 0.0, -0.125, 0.1, 0.5, 500.0] },
    Workload { name: "reduce", groups: [2, 1, 1], elements: 2048, constants: &[2048.0], guarded: &[
        ["s_Partial[lane] = sum", "+= s_Partial[lane + stride]"],
        ["+= s_Partial[lane + stride]", "+= s_Partial[lane + stride]"],
    ] },
    Workload { name: "resample", groups: [2, 2, 1], elements: 0, guarded: &[],
        constants: &[15.0, 15.0, 0.5, 0.9, 2.0, 2.2] },
    Workload { name: "saxpy", groups: [2, 1, 1], elements: 2000, constants: &[0.5, 500.0], guarded: &[] },
    Workload { name: "scan", groups: [2, 1, 1], elements: 1024, constants: &[], guarded: &[
        ["s_Sums[side][lane] = value", "s_Sums[side][lane - offset]"],
    ] },
];

const BARRIER: &str = "GroupMemoryBarrierWithGroupSync();";

impl Workload {
    fn source(&self) -> String {
        let path = format!("{}/../../workloads/{}.hlsl", env!("CARGO_MANIFEST_DIR"), self.name);
        std::fs::read_to_string(path).unwrap()
    }

    fn run<'a>(&self, source: &'a str) -> Run<'a> {
        let Self { groups, elements, constants, .. } = *self;
        Run { groups, elements, constants, size: SIZE, ..Run::new(source, 1) }
    }
}

#[test]
fn the_workloads_are_clean() {
    for workload in WORKLOADS {
        workload.run(&workload.source()).expect(&[]);
    }
}

#[test]
fn deleting_any_barrier_is_reported_at_the_lines_that_it_kept_apart() {
    for workload in WORKLOADS {
        let (name, source) = (workload.name, workload.source());
        assert_eq!(source.matches(BARRIER).count(), workload.guarded.len(), "{name}");
        for ((at, _), [first, second]) in source.match_indices(BARRIER).zip(workload.guarded) {
            let broken = [&source[..at], &source[at + BARRIER.len()..]].concat();
            let findings = workload.run(&broken).findings();
            let is_found = findings.iter().any(|finding| {
                let line = |label: usize| {
                    finding.sources.line_text(finding.diagnostic.labels[label].0).unwrap()
                };
                finding.kind == FindingKind::Race
                    && line(1).contains(first)
                    && line(0).contains(second)
            });
            assert!(is_found, "{name}: no race of `{first}` with `{second}`");
            assert!(findings.iter().all(|finding| finding.kind == FindingKind::Race), "{name}");
        }
    }
}
