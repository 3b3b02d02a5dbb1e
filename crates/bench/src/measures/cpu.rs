//! The `cpu` device: against lavapipe, by thread count, and with nothing to do.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use groupshared::{DeviceKind, DeviceOptions, Isa};

use super::{Options, introduce, require_complete};
use crate::chart::Chart;
use crate::contenders::Contender;
use crate::contenders::ours::Ours;
use crate::contenders::released::Released;
#[cfg(feature = "gpu")]
use crate::contenders::vulkan::Vulkan;
use crate::job::Job;
use crate::race::Race;
use crate::table::Table;
use crate::workloads::{Scale, Workload};

pub fn kernels(
    options: &Options,
    isas: &[Isa],
    against: Option<&Path>,
    chart: Option<&Path>,
) -> Result<()> {
    let (race, sets) = (options.race(Scale::Cpu), options.sets(&["core", "extra", "frame"])?);
    let mut isas = isas.to_vec();
    if isas.is_empty() {
        isas.extend(Isa::ALL.iter().filter(|&&isa| Ours::with_isa(isa).is_ok()));
    }
    let ours = isas.iter().map(|&isa| Ours::with_isa(isa)).collect::<Result<Vec<_>>>()?;
    let others = isas.iter().filter_map(|&isa| Some(Released { command: against?.into(), isa }));
    let others: Vec<_> = others.collect();
    let lavapipe = lavapipe(options)?;
    ensure!(chart.is_none() || lavapipe.is_some(), "a chart needs lavapipe in the same run");
    let mut contenders = beside(lavapipe.as_deref(), &ours);
    contenders.extend(others.iter().map(|other| other as &dyn Contender));
    introduce(&contenders);

    let mut saved = SavedBaseline::load(race.scale)?;
    let mut tables = Vec::new();
    for set in sets {
        let mut table = race.run(&set, &contenders);
        let has_baseline = match lavapipe {
            Some(_) => saved.update(&table).map(|()| true)?,
            None => saved.insert_into(&mut table),
        };
        let first = usize::from(has_baseline);
        let own = first..first + ours.len();
        let over_baseline = own.clone().filter(|_| has_baseline).map(|column| (0, column));
        let over_others = own.take(others.len()).map(|column| (column + ours.len(), column));
        table.print(&over_baseline.chain(over_others).collect::<Vec<_>>());
        tables.push(table);
    }
    require_complete(&tables)?;
    if let Some(path) = chart {
        let columns = tables[0].columns[..=ours.len()].to_vec();
        let all =
            Table { columns, rows: tables.into_iter().flat_map(|table| table.rows).collect() };
        fs::write(path, Chart(&all).to_string())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

pub fn scaling(options: &Options) -> Result<()> {
    let cores = std::thread::available_parallelism()?.get();
    let counts = (0..).map(|power| 1 << power).take_while(|&count| count < cores).chain([cores]);
    let open = |count: usize| {
        let device = DeviceOptions::new(DeviceKind::Cpu).threads(count).open()?;
        Ok(Ours { name: format!("{count} thr."), device })
    };
    let ours = counts.map(open).collect::<Result<Vec<_>>>()?;
    let workloads = options.sets(&["mandelbrot", "julia4d", "nbody", "matmul"])?.concat();
    compare(options.race(Scale::Cpu), &workloads, &beside(None, &ours))
}

pub fn empty_dispatch(options: &Options) -> Result<()> {
    let (ours, lavapipe) = ([Ours::open(DeviceKind::Cpu)?], lavapipe(options)?);
    let race = options.race(Scale::Cpu);
    compare(Race { runs: race.runs * 100, ..race }, &[&EMPTY], &beside(lavapipe.as_deref(), &ours))
}

pub static EMPTY: Workload = Workload {
    name: "empty",
    source: "[numthreads(64, 1, 1)] void main() {}",
    job: |_| Job {
        groups: [1; 3],
        constants: vec![],
        inputs: vec![],
        samplers: vec![],
        chain: vec![],
        outputs: vec![],
        check: Box::new(|_| Ok(())),
    },
};

fn compare(race: Race, workloads: &[&Workload], contenders: &[&dyn Contender]) -> Result<()> {
    introduce(contenders);
    let table = race.run(workloads, contenders);
    table.print(&table.speed_ups());
    require_complete(&[table])
}

fn lavapipe(options: &Options) -> Result<Option<Box<dyn Contender>>> {
    match options.quick {
        #[cfg(feature = "gpu")]
        false => Ok(Some(Box::new(Vulkan::lavapipe(options.spirv.clone())?))),
        _ => Ok(None),
    }
}

fn beside<'c>(baseline: Option<&'c dyn Contender>, ours: &'c [Ours]) -> Vec<&'c dyn Contender> {
    baseline.into_iter().chain(ours.iter().map(|ours| ours as &dyn Contender)).collect()
}

/// lavapipe's seconds from the last run that had it, which give a quick run rough ratios.
struct SavedBaseline {
    path: PathBuf,
    seconds: BTreeMap<String, f64>,
}

impl SavedBaseline {
    fn load(scale: Scale) -> Result<Self> {
        let path = std::env::current_exe()?.with_file_name(format!("lavapipe-{scale:?}.json"));
        let seconds = fs::read(&path).ok().and_then(|text| serde_json::from_slice(&text).ok());
        Ok(Self { path, seconds: seconds.unwrap_or_default() })
    }

    fn update(&mut self, table: &Table) -> Result<()> {
        let times = table.rows.iter().filter_map(|row| Some((row.name.clone(), row.times[0]?)));
        self.seconds.extend(times.map(|(name, time)| (name, time.as_secs_f64())));
        Ok(fs::write(&self.path, serde_json::to_vec(&self.seconds)?)?)
    }

    /// Adds a first column, if there is a time for every row.
    fn insert_into(&self, table: &mut Table) -> bool {
        let has_all = table.rows.iter().all(|row| self.seconds.contains_key(&row.name));
        if has_all {
            table.columns.insert(0, "saved lavapipe".into());
            for row in &mut table.rows {
                row.times.insert(0, Some(Duration::from_secs_f64(self.seconds[&row.name])));
            }
        }
        has_all
    }
}
