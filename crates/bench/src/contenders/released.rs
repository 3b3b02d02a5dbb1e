//! The `cpu` device of another `groupshared` command, such as an earlier release, through job files.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use groupshared::{AddressMode, Isa, TextureDesc};
use tempfile::TempDir;

use super::{Contender, Loaded, output_of};
use crate::job::{Job, Kind, Output, Sampling, View};
use crate::workloads::Workload;

pub struct Released {
    pub command: PathBuf,
    pub isa: Isa,
}

impl Contender for Released {
    fn name(&self) -> String {
        format!("other {}", self.isa)
    }

    fn description(&self) -> String {
        format!("{} on cpu", self.command.display())
    }

    fn load(&self, workload: &Workload, job: &Job) -> Result<Box<dyn Loaded + '_>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("kernel.hlsl"), workload.source)?;
        fs::write(folder.path().join("b0.bin"), bytemuck::cast_slice(&job.constant_rows()))?;
        for (index, resource) in job.resources().enumerate() {
            fs::write(folder.path().join(format!("r{index}.bin")), resource.bytes())?;
        }
        fs::write(folder.path().join("job.toml"), job_file(job)?)?;
        let outputs = job.outputs.iter().zip(job.inputs.len()..);
        let outputs = outputs.map(|(it, index)| (names(index, it.kind), it.words.len())).collect();
        Ok(Box::new(Ready { released: self, folder, outputs }))
    }
}

/// What the job file calls a buffer, or each mip of a texture.
fn names(resource: usize, kind: Kind) -> Vec<String> {
    match kind {
        Kind::Texture(TextureDesc { mips: mips @ 2.., .. }) => {
            (0..mips).map(|mip| name(View { resource, mip: Some(mip) })).collect()
        }
        _ => vec![name(View { resource, mip: None })],
    }
}

fn name(View { resource, mip }: View) -> String {
    mip.map_or(format!("r{resource}"), |mip| format!("r{resource}m{mip}"))
}

fn job_file(job: &Job) -> Result<String> {
    let mut text = String::from("version = 1\nshader = 'kernel.hlsl'\n[resources]\n");
    if !job.constants.is_empty() {
        text += "b0 = 'b0.bin'\n";
    }
    let mut resets = String::new();
    for (index, resource) in job.resources().enumerate() {
        writeln!(text, "r{index}.file = 'r{index}.bin'")?;
        match resource.kind {
            Kind::Buffer => {}
            Kind::Counted(count) => {
                writeln!(resets, "[[pass]]\nset_counter = 'r{index}'\nvalue = {count}")?;
            }
            Kind::Texture(TextureDesc { size, mips, format, .. }) => {
                let size = &size[..if size[2] == 1 { 2 } else { 3 }];
                writeln!(text, "r{index}.size = {size:?}\nr{index}.mips = {mips}")?;
                writeln!(text, "r{index}.format = '{}'", format.name())?;
                for mip in (0..mips).filter(|_| !job.chain.is_empty()) {
                    writeln!(
                        text,
                        "r{index}m{mip} = {{ view = 'r{index}', mip = {mip}, mips = 1 }}"
                    )?;
                }
            }
        }
    }
    text += "[samplers]\n";
    for (index, &sampling) in job.samplers.iter().enumerate() {
        let mode = |address| match address {
            AddressMode::MirrorOnce => "mirror_once".into(),
            _ => format!("{address:?}").to_lowercase(),
        };
        match sampling {
            Sampling::Point(address) => writeln!(text, "s{index} = 'point,{}'", mode(address)),
            Sampling::Linear(address) => writeln!(text, "s{index} = 'linear,{}'", mode(address)),
            Sampling::Comparing => writeln!(text, "s{index}.compare = 'less_equal'"),
        }?;
    }
    text += &resets;
    for step in job.steps() {
        writeln!(text, "[[pass]]\ndispatch = {:?}", step.groups)?;
        for (class, views) in [('t', step.reads), ('u', step.writes)] {
            for (index, view) in views.into_iter().enumerate() {
                writeln!(text, "bind.{class}{index} = '{}'", name(view))?;
            }
        }
    }
    Ok(text)
}

struct Ready<'r> {
    released: &'r Released,
    folder: TempDir,
    /// The parts of each, and its words.
    outputs: Vec<(Vec<String>, usize)>,
}

impl Ready<'_> {
    fn run(&self, flags: impl IntoIterator<Item = String>) -> Result<serde_json::Value> {
        let mut command = Command::new(std::path::absolute(&self.released.command)?);
        command.args(["run", "job.toml", "--device", "cpu", "--json"]).args(flags);
        command.current_dir(&self.folder).env("GROUPSHARED_ISA", self.released.isa.to_string());
        Ok(serde_json::from_str(&output_of(&mut command)?)?)
    }
}

impl Loaded for Ready<'_> {
    /// Nothing outlasts a process, so `read` dispatches.
    fn dispatch(&mut self) -> Result<()> {
        Ok(())
    }

    /// The middle of three, since the first touches fresh pages.
    fn wall_time(&mut self) -> Result<Duration> {
        let report = self.run(["--repeat=3".into()])?;
        let milliseconds = report["dispatch_ms"]["median"].as_f64().context("no time")?;
        Ok(Duration::from_secs_f64(milliseconds / 1000.0))
    }

    fn gpu_time(&mut self) -> Result<Duration> {
        bail!("it runs on no GPU")
    }

    fn read(&mut self) -> Result<Vec<Output>> {
        let parts = self.outputs.iter().flat_map(|(parts, _)| parts);
        let report = self.run(parts.map(|part| format!("--out={part}={part}.out.bin")))?;
        let read = |(parts, length): &(Vec<String>, usize)| {
            let read = |part| fs::read(self.folder.path().join(format!("{part}.out.bin")));
            let bytes = parts.iter().map(read).collect::<Result<Vec<_>, _>>()?.concat();
            let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes);
            // Of an append buffer, only what was appended is saved.
            words.resize(*length, 0);
            Ok(Output {
                words,
                counter: report["counters"][&parts[0]].as_u64().map(|it| it as u32),
            })
        };
        self.outputs.iter().map(read).collect()
    }
}
