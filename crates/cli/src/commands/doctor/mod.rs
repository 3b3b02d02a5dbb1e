//! `groupshared doctor`

mod checks;

use std::time::Duration;

use groupshared::{Device, DeviceInfo, DeviceKind, DeviceOptions, Feature, Limit};
use serde_json::{Value, json};

use self::checks::{Check, Outcome, run_checks};
use super::status;
use crate::Status;
use crate::args::Doctor;
use crate::error::{Error, Result};
use crate::terminal::{self, GREEN, RED, say};

pub fn doctor(flags: &Doctor) -> Result<Status> {
    let open = |kind| DeviceOptions::new(kind).timeout(Duration::from_secs(30)).open();
    let (mut devices, mut missing) = (Vec::new(), Vec::new());
    match flags.device {
        Some(kind) => devices.push(open(kind)?),
        None => {
            for kind in [DeviceKind::Gpu, DeviceKind::Cpu, DeviceKind::Check] {
                match open(kind) {
                    Ok(device) => devices.push(device),
                    Err(error) => missing.push((kind, error.to_string())),
                }
            }
        }
    }
    // The one that `run` would take comes first.
    devices.sort_by_key(|device| device.info().is_software());
    let mut reports: Vec<_> = devices.iter().map(Report::new).collect();
    if flags.device.is_none() {
        let is_tested =
            |info: &DeviceInfo| devices.iter().any(|d| d.info().to_string() == info.to_string());
        let others = Device::list().into_iter().filter(|info| !is_tested(info));
        reports.extend(others.map(|info| Report { info, tests: None }));
    }
    if flags.json {
        let mut value = reports[0].json();
        value["version"] = env!("CARGO_PKG_VERSION").into();
        value["system"] = system().into();
        value["devices"] = reports.iter().map(Report::json).collect();
        value["unavailable"] = missing
            .iter()
            .map(|(kind, why)| json!({ "device": kind.name(), "reason": why }))
            .collect();
        say!("{value:#}");
    } else {
        reports.iter().for_each(Report::show);
        let missing = missing.iter().map(|(kind, why)| format!("{kind}: not available: {why}"));
        say!("To report a fault, paste this:\n\n```text");
        say!("groupshared {} on {}", env!("CARGO_PKG_VERSION"), system());
        reports.iter().flat_map(Report::summary).chain(missing).for_each(|line| say!("{line}"));
        say!("```");
    }
    let faults = reports
        .iter()
        .flat_map(|report| report.faults().map(|fault| format!("{}: {fault}", report.info)));
    Ok(status(faults.inspect(|fault| terminal::report(&Error::new(fault))).count() == 0))
}

fn system() -> String {
    format!("{} {}", std::env::consts::OS, std::env::consts::ARCH)
}

fn tally(checks: &[Check]) -> String {
    let count = |is: fn(&Outcome) -> bool| checks.iter().filter(|check| is(&check.outcome)).count();
    format!(
        "{} passed, {} skipped, {} failed",
        count(|outcome| matches!(outcome, Outcome::Passed)),
        count(|outcome| matches!(outcome, Outcome::Skipped(_))),
        count(|outcome| matches!(outcome, Outcome::Failed(_))),
    )
}

struct Report {
    info: DeviceInfo,
    /// Absent for a device that is only listed.
    tests: Option<(Vec<Check>, Result<CanvasTest>)>,
}

struct CanvasTest {
    path: &'static str,
    row_pitch: usize,
    wrong_pixels: usize,
    /// The broken contract: its name, and its explanation.
    fault: Option<(&'static str, String)>,
}

impl Report {
    fn new(device: &Device) -> Self {
        let checks = run_checks(device).unwrap_or_else(|error| {
            vec![Check {
                name: "starting the tests".into(),
                outcome: Outcome::Failed(error.message()),
            }]
        });
        Self { info: device.info().clone(), tests: Some((checks, test_canvas(device))) }
    }

    fn faults(&self) -> impl Iterator<Item = String> {
        self.tests.iter().flat_map(|(checks, canvas)| {
            let canvas = match canvas {
                Ok(test) => {
                    test.fault.as_ref().map(|(_, why)| format!("the canvas is wrong: {why}"))
                }
                Err(error) => cfg!(feature = "canvas").then(|| error.message()),
            };
            checks.iter().filter_map(Check::fault).chain(canvas)
        })
    }

    fn features(&self) -> Vec<&'static str> {
        Feature::ALL
            .iter()
            .filter(|&&feature| self.info.supports(feature))
            .map(|f| f.name())
            .collect()
    }

    fn show(&self) {
        let info = &self.info;
        let Some((checks, canvas)) = &self.tests else { return say!("{info}: also available") };
        let software =
            if info.is_software() { "; a software driver, which `auto` never picks" } else { "" };
        say!("{info}\n  {:18} {}{software}", "driver", info.driver());
        say!("  {:18} {}", "features", self.features().join(", "));
        say!("  {:18} {} to {}", "wave_sizes", info.wave_sizes().start(), info.wave_sizes().end());
        Limit::ALL.iter().for_each(|&limit| say!("  {limit:18} {}", info.limit(limit)));
        let verdict = |test: &str, is_ok: bool, details: &str| {
            let word = if is_ok { ("ok", GREEN) } else { ("FAILED", RED) };
            terminal::say_marked(&format!("  {test:18} "), word, details);
        };
        verdict(
            "compute",
            checks.iter().all(|it| it.fault().is_none()),
            &format!(": {}", tally(checks)),
        );
        match canvas {
            Ok(CanvasTest { path, row_pitch, wrong_pixels, .. }) => {
                let details =
                    format!(": {path} path, row pitch {row_pitch}, {wrong_pixels} wrong pixels\n");
                verdict("canvas", *wrong_pixels == 0, &details);
            }
            Err(error) => say!("  {:18} not tested: {}\n", "canvas", error.message()),
        }
    }

    /// Everything that a maintainer without this machine needs to know.
    fn summary(&self) -> Vec<String> {
        let info = &self.info;
        let mut lines = vec![format!("{info}: {}", info.driver())];
        let Some((checks, canvas)) = &self.tests else { return lines };
        let (least, greatest) = info.wave_sizes().into_inner();
        lines.push(format!("  waves of {least} to {greatest}; {}", self.features().join(", ")));
        let canvas = canvas.as_ref().map_or("not tested".into(), |test| {
            format!(
                "{} path, row pitch {}, {} wrong pixels",
                test.path, test.row_pitch, test.wrong_pixels
            )
        });
        lines.push(format!("  {}; canvas: {canvas}", tally(checks)));
        lines.extend(checks.iter().filter_map(|check| match &check.outcome {
            Outcome::Skipped(why) => Some(format!("  skipped {}: {why}", check.name)),
            _ => None,
        }));
        lines.extend(
            self.faults().map(|fault| format!("  FAILED {}", fault.replace('\n', "\n    "))),
        );
        lines
    }

    fn json(&self) -> Value {
        let info = &self.info;
        let limits =
            Limit::ALL.iter().map(|&limit| (limit.name().into(), info.limit(limit).into()));
        let mut value = json!({
            "device": info.kind().name(),
            "adapter": info.name(),
            "driver": info.driver(),
            "software": info.is_software(),
            "features": self.features(),
            "wave_sizes": [info.wave_sizes().start(), info.wave_sizes().end()],
            "limits": Value::Object(limits.collect()),
        });
        if let Some((checks, canvas)) = &self.tests {
            value["checks"] = checks
                .iter()
                .map(|check| {
                    let (outcome, reason) = match &check.outcome {
                        Outcome::Passed => ("passed", None),
                        Outcome::Skipped(why) => ("skipped", Some(why)),
                        Outcome::Failed(why) => ("failed", Some(why)),
                    };
                    json!({ "name": check.name, "outcome": outcome, "reason": reason })
                })
                .collect();
            value["canvas"] = canvas.as_ref().map_or(Value::Null, |test| {
                let CanvasTest { path, row_pitch, wrong_pixels, fault } = test;
                let fault = fault.as_ref().map(|(name, _)| name);
                json!({ "path": path, "row_pitch": row_pitch, "wrong_pixels": wrong_pixels, "fault": fault })
            });
            value["errors"] = self.faults().collect();
            value["ok"] = self.faults().next().is_none().into();
        }
        value
    }
}

#[cfg(feature = "canvas")]
fn test_canvas(device: &Device) -> Result<CanvasTest> {
    let report = groupshared_canvas::diagnosis::self_test(device, groupshared::SharePath::Auto)?;
    Ok(CanvasTest {
        path: report.path.name(),
        row_pitch: report.row_pitch,
        wrong_pixels: report.comparison.wrong_pixels,
        fault: report.comparison.fault.map(|fault| (fault.name(), fault.to_string())),
    })
}

#[cfg(not(feature = "canvas"))]
fn test_canvas(_: &Device) -> Result<CanvasTest> {
    crate::error::fail!("this build lacks the cargo feature `canvas`")
}
