//! What several commands put in their JSON.

use std::time::Duration;

use groupshared::debug::{Assignment, TraceLine};
use groupshared::{Call, Diagnostic, Finding, Label, Severity};
use groupshared_jobs::PassTrace;
use serde_json::{Value, json};

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let first = diagnostic.labels().next();
    json!({
        "severity": if diagnostic.severity() == Severity::Warning { "warning" } else { "error" },
        "message": diagnostic.message(),
        "file": first.map(|label| label.file),
        "line": first.map(|label| label.line),
        "column": first.map(|label| label.column),
        "labels": diagnostic.labels().map(label).collect::<Value>(),
        "notes": diagnostic.notes(),
    })
}

fn label(Label { file, line, column, caption, .. }: Label<'_>) -> Value {
    json!({ "file": file, "line": line, "column": column, "caption": caption })
}

fn call(Call { function, file, line, column, .. }: &Call) -> Value {
    json!({ "function": function, "file": file, "line": line, "column": column })
}

pub fn finding(finding: &Finding) -> Value {
    let mut value = diagnostic(&finding.diagnostic);
    value["kind"] = finding.kind.name().into();
    value["kernel"] = finding.kernel.as_str().into();
    value["element"] = finding.element.as_deref().into();
    let threads =
        finding.threads.iter().map(|id| json!({ "group": id.group, "thread": id.thread }));
    value["threads"] = threads.collect();
    let calls = finding.calls.iter().map(|calls| calls.iter().map(call).collect::<Value>());
    value["calls"] = calls.collect();
    value["hidden_by_lockstep"] = finding.hidden_by_lockstep.into();
    value["count"] = finding.count.into();
    value
}

pub fn trace(PassTrace { pass, run, trace, .. }: &PassTrace) -> Value {
    let assignment = |Assignment { name, value, is_dropped, .. }: &Assignment| json!({ "name": name, "value": value, "dropped": is_dropped });
    let line = |line: &TraceLine| {
        json!({
            "file": line.file,
            "line": line.line,
            "text": line.text,
            "function": line.function,
            "depth": line.depth,
            "assignments": line.assignments.iter().map(assignment).collect::<Value>(),
        })
    };
    json!({
        "thread": trace.thread,
        "kernel": trace.kernel,
        "pass": pass.number,
        "run": run,
        "lines": trace.lines.iter().map(line).collect::<Value>(),
        "cut": trace.is_cut,
    })
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
