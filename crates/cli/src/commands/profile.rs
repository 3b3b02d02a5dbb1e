//! What `run --profile` and `--timeline` show.

use std::time::Duration;

use groupshared::Device;
use groupshared::debug::LineCost;
use groupshared_jobs::{PassProfile, Profiler, Stretch, counted};
use serde_json::{Value, json};

use super::json::milliseconds;
use crate::terminal::{self, say};

const LINES_SHOWN: usize = 12;

fn total_time(profiler: &Profiler) -> Duration {
    profiler.passes().iter().map(|pass| pass.time).sum()
}

fn all_lines(profiler: &Profiler) -> Vec<LineCost> {
    LineCost::totals(profiler.passes().iter().flat_map(|pass| pass.lines.iter().cloned()))
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

fn total_cost(lines: &[LineCost]) -> f64 {
    lines.iter().map(|line| line.cost as f64).sum()
}

pub fn print(profiler: &Profiler, device: &Device) {
    let (total, percent) =
        (milliseconds(total_time(profiler)), |share: f64| format!("{:.1}%", 100.0 * share));
    let pass = |PassProfile { pass, runs, time, .. }: &PassProfile| {
        let (time, at) = (milliseconds(*time), pass.place.location());
        let at = at.map_or_else(String::new, |at| format!("{}:{}", at.file.display(), at.line));
        vec![
            percent(share(time, total)),
            format!("{time:.3}"),
            runs.to_string(),
            pass.to_string(),
            at,
        ]
    };
    say!("{total:.3} ms on {}", device.info());
    print_columns(
        &["share", "ms", "runs", "", ""],
        3,
        profiler.passes().iter().map(pass).collect(),
    );

    let lines = all_lines(profiler);
    if lines.is_empty() {
        return;
    }
    let total = total_cost(&lines);
    let line = |line: &LineCost| {
        let counts =
            [line.operations, line.idle_lanes, line.bytes, line.bank_conflicts, line.uncoalesced];
        let file = line.file.rsplit(['/', '\\']).next().unwrap_or_default();
        let words = [format!("{file}:{}", line.line), line.text.clone()];
        [percent(share(line.cost as f64, total))]
            .into_iter()
            .chain(counts.map(brief))
            .chain(words)
            .collect()
    };
    let headings =
        ["cost", "operations", "idle lanes", "bytes", "bank conflicts", "uncoalesced", "", ""];
    say!("");
    print_columns(&headings, 6, lines.iter().take(LINES_SHOWN).map(line).collect());
    if let Some(rest) = lines.get(LINES_SHOWN..).filter(|rest| !rest.is_empty()) {
        let (count, share) =
            (counted(rest.len(), "more line"), percent(share(total_cost(rest), total)));
        say!("{share} is in {count}, which `--json` lists");
    }
}

/// Three digits or so, and a dash for none.
fn brief(count: u64) -> String {
    let scales = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match scales.into_iter().find(|&(scale, _)| count as f64 >= scale && count >= 10_000) {
        Some((scale, prefix)) => format!("{:.1}{prefix}", count as f64 / scale),
        None if count == 0 => "-".into(),
        None => count.to_string(),
    }
}

/// The first columns hold numbers, and so go to the right.
fn print_columns(headings: &[&str], numeric: usize, mut rows: Vec<Vec<String>>) {
    rows.insert(0, headings.iter().map(ToString::to_string).collect());
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    for row in &rows {
        let cell = |(column, (text, &width))| match column < numeric {
            true => format!("{text:>width$}"),
            false => format!("{text:width$}"),
        };
        let cells: Vec<_> = row.iter().zip(&widths).enumerate().map(cell).collect();
        say!("{}", cells.join("  ").trim_end());
    }
}

pub fn json(profiler: &Profiler) -> Value {
    let total = milliseconds(total_time(profiler));
    let pass = |PassProfile { pass, runs, time, lines, .. }: &PassProfile| {
        json!({
            "pass": pass.number,
            "name": pass.name,
            "line": pass.place.location().map(|at| at.line),
            "runs": runs,
            "ms": milliseconds(*time),
            "share": share(milliseconds(*time), total),
            "lines": lines_json(lines),
        })
    };
    json!({
        "ms": total,
        "passes": profiler.passes().iter().map(pass).collect::<Value>(),
        "lines": lines_json(&all_lines(profiler)),
    })
}

fn lines_json(lines: &[LineCost]) -> Value {
    let total = total_cost(lines);
    let line = |line: &LineCost| {
        json!({
            "file": line.file,
            "line": line.line,
            "text": line.text,
            "cost": line.cost,
            "share": share(line.cost as f64, total),
            "operations": line.operations,
            "idle_lanes": line.idle_lanes,
            "bytes": line.bytes,
            "bank_conflicts": line.bank_conflicts,
            "uncoalesced": line.uncoalesced,
        })
    };
    lines.iter().map(line).collect()
}

/// In Chrome's Trace Event Format, whose times are microseconds.
pub fn timeline(profiler: &Profiler, device: &Device) -> Value {
    if profiler.passes().iter().map(|pass| pass.runs).sum::<u64>() > Profiler::STRETCHES as u64 {
        terminal::warn(format_args!(
            "the timeline has only the first {} runs",
            Profiler::STRETCHES
        ));
    }
    let event = |&Stretch { pass, start, time, .. }: &Stretch| {
        let pass = &profiler.passes()[pass].pass;
        json!({
            "name": pass.name,
            "cat": if pass.number.is_some() { "dispatch" } else { "transfer" },
            "ph": "X",
            "ts": 1e3 * milliseconds(start),
            "dur": 1e3 * milliseconds(time),
            "pid": 1,
            "tid": 1,
            "args": { "pass": pass.number, "place": pass.place.location().map(|at| at.to_string()) },
        })
    };
    let name = |what, name: String| json!({ "name": what, "ph": "M", "pid": 1, "tid": 1, "args": { "name": name } });
    let names = [
        name("process_name", "groupshared".into()),
        name("thread_name", device.info().to_string()),
    ];
    let events: Value = names.into_iter().chain(profiler.timeline().iter().map(event)).collect();
    json!({ "traceEvents": events, "displayTimeUnit": "ms" })
}
