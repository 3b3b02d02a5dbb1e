//! The time from source to the end of a first dispatch of one group, against Slang with lavapipe.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use groupshared::{DeviceKind, TextureDesc};
use serde_json::{Value, json};

use super::{Options, probe};
use crate::contenders::ours::Ours;
use crate::contenders::{Loaded, output_of};
use crate::job::{Kind, Resource, Step};
use crate::table::{Row, Table};
use crate::workloads::{Scale, Workload};

pub fn latency(options: &Options) -> Result<()> {
    let race = options.race(Scale::Small);
    for set in options.sets(&["core"])? {
        let slang = (!options.quick).then(|| slang_seconds(&set, race.runs)).transpose()?;
        let columns = slang.iter().map(|_| "Slang").chain(["cpu"]).map(String::from).collect();
        let mut table = Table { columns, rows: Vec::new() };
        for (index, workload) in set.iter().enumerate() {
            let ours = (0..race.runs).map(|_| probe("first-dispatch", workload, &[]));
            let ours = ours.collect::<Result<Vec<_>>>()?;
            let times = slang.iter().map(|all| &all[index]).chain([&ours]).map(|seconds| {
                Some(race.summary(seconds.iter().copied().map(Duration::from_secs_f64).collect()))
            });
            table.rows.push(Row { name: workload.name.into(), times: times.collect() });
        }
        table.print(&table.speed_ups());
    }
    Ok(())
}

/// Prints the seconds for a process that has opened its device but compiled nothing yet.
pub fn first_dispatch(options: &Options) -> Result<()> {
    let workload = options.sets(&["core"])?[0][0];
    let mut job = (workload.job)(Scale::Small);
    job.chain = vec![Step { groups: [1; 3], ..job.steps().swap_remove(0) }];
    let uploaded = Ours::open(DeviceKind::Cpu)?.upload(&job)?;
    let start = Instant::now();
    let mut ready = uploaded.compile(workload)?;
    ready.wall_time()?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

/// The seconds of each run of each workload.
fn slang_seconds(workloads: &[&Workload], runs: usize) -> Result<Vec<Vec<f64>>> {
    let jobs = workloads.iter().map(|workload| describe(workload)).collect::<Result<Vec<_>>>()?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, json!({ "runs": runs, "jobs": jobs }).to_string())?;
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("../../slang_latency.py")]).arg(file.path());
    let printed = output_of(python.env("MESA_SHADER_CACHE_DISABLE", "true"))?;
    // Slang's warnings come first.
    Ok(serde_json::from_str(printed.lines().last().unwrap_or_default())?)
}

/// A job for `slang_latency.py`, which binds by name.
fn describe(workload: &Workload) -> Result<Value> {
    let job = (workload.job)(Scale::Small);
    let program = workload.shader().compile("main")?;
    let data = |Resource { words, kind }: &Resource| match kind {
        &Kind::Texture(TextureDesc { size, format, .. }) => {
            json!({ "kind": "texture", "words": words, "size": size, "format": format.name() })
        }
        Kind::Counted(count) => json!({ "kind": "counted", "words": words, "count": count }),
        Kind::Buffer => json!({ "kind": "buffer", "words": words }),
    };
    let resources = program.resources().iter().map(|declared| {
        let index = declared.register.index as usize;
        let contents = match declared.register.class {
            'b' => json!({ "kind": "constants", "words": job.constant_rows() }),
            't' => data(&job.inputs[index]),
            'u' => data(&job.outputs[index]),
            _ => json!({ "kind": "sampler" }),
        };
        (declared.name.clone(), contents)
    });
    let resources: serde_json::Map<_, _> = resources.collect();
    Ok(json!({ "name": workload.name, "source": workload.source, "resources": resources }))
}
