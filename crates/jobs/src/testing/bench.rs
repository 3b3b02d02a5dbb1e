//! A device that tests run on, at each of their wave sizes.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use groupshared::{Device, DeviceInfo, DeviceOptions};

use super::trial::Trial;
use super::{Blessings, Record, Settings, Skip, Test, Verdict, catching};
use crate::{Job, Programs, Result};

/// One device, opened once for each wave size that a test asks for.
pub struct Bench {
    /// Names the bench in records and in the files of pictures. At first, the kind of device.
    pub label: String,
    /// For every test.
    pub settings: Settings,
    options: DeviceOptions,
    info: DeviceInfo,
    opened: HashMap<Option<u32>, Device>,
}

impl Bench {
    /// Opens the device.
    pub fn open(options: DeviceOptions) -> Result<Self> {
        let device = options.clone().open()?;
        Ok(Self {
            label: device.kind().name().into(),
            settings: Settings::default(),
            options: options.kind(device.kind()),
            info: device.info().clone(),
            opened: [(None, device)].into(),
        })
    }

    /// Runs every test of a job file. A file that expects nothing gives no records.
    pub fn test_file(&mut self, path: impl AsRef<Path>) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for job in Job::tests_in(path)? {
            if self.settings.is_test(&job) && self.suits(&job) {
                self.run(&Test::new(job), None, |record| records.push(record));
            }
        }
        Ok(records)
    }

    /// Whether the job's `devices` allow this one.
    pub fn suits(&self, job: &Job) -> bool {
        job.test.devices.is_empty() || job.test.devices.contains(&self.info.kind())
    }

    /// Runs a test at each of its wave sizes, and gives `report` a record of each. With
    /// `blessings`, the results at the first size that differ go there instead of failing, and the
    /// other sizes are then left out.
    pub fn run(
        &mut self,
        test: &Test,
        mut blessings: Option<&mut Blessings>,
        mut report: impl FnMut(Record),
    ) {
        let mut baseline = None;
        let sizes = self.wave_sizes(test);
        let is_sweep = sizes.len() > 1;
        for size in sizes {
            let label =
                size.map_or(self.label.clone(), |size| format!("{}, wave {size}", self.label));
            let (start, blessings) = (Instant::now(), blessings.take());
            let mut warnings = Vec::new();
            let verdict = match self.device(size) {
                Err(error @ groupshared::Error::Unavailable(_)) if size.is_some() => {
                    Verdict::Skipped(Skip::Unavailable(error))
                }
                Err(error) => error.into(),
                Ok(device) => {
                    let (settings, baseline) = (&self.settings, &mut baseline);
                    let trial = Trial {
                        test,
                        device: &device,
                        label: &label,
                        settings,
                        is_sweep,
                        baseline,
                        warnings: &mut warnings,
                    };
                    let verdict = catching(|| trial.run(blessings));
                    // The next test starts afresh after one that may have left a device unusable.
                    if verdict.is_err() || device.wait().is_err() {
                        self.opened.clear();
                    }
                    verdict.unwrap_or_else(Verdict::from)
                }
            };
            let time = start.elapsed();
            let is_blessed = matches!(verdict, Verdict::Blessed);
            report(Record { name: test.job.name(), device: label, time, verdict, warnings });
            if is_blessed {
                break;
            }
        }
    }

    /// A sweep leaves out the sizes that the device lacks or `[WaveSize]` forbids.
    fn wave_sizes(&self, test: &Test) -> Vec<Option<u32>> {
        let mut sizes = self.settings.wave_sizes.as_ref().unwrap_or(&test.job.wave_sizes).clone();
        let programs = test.programs.iter().flat_map(Programs::iter);
        let ranges = programs.filter_map(|program| program.wave_sizes());
        let ranges: Vec<_> = ranges.chain([self.info.wave_sizes()]).collect();
        let is_possible = |size: &u32| ranges.iter().all(|range| range.contains(size));
        if sizes.iter().any(is_possible) {
            sizes.retain(is_possible);
        }
        if sizes.is_empty() { vec![None] } else { sizes.into_iter().map(Some).collect() }
    }

    fn device(&mut self, wave_size: Option<u32>) -> groupshared::Result<Device> {
        if let Some(device) = self.opened.get(&wave_size) {
            return Ok(device.clone());
        }
        let options = wave_size.into_iter().fold(self.options.clone(), DeviceOptions::wave_size);
        let device = options.open()?;
        self.opened.insert(wave_size, device.clone());
        Ok(device)
    }
}

impl Settings {
    /// Whether there is anything to hold the job to.
    pub fn is_test(&self, job: &Job) -> bool {
        job.test.expects_anything() || self.wave_sizes.is_some()
    }
}
