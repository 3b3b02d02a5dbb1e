//! `groupshared test`

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use groupshared::{DeviceKind, DeviceOptions, Isa};
use groupshared_files as files;
use groupshared_jobs::{
    Allowed, Bench, Blessings, Failure, Job, Pinned, Record, Settings, Sources, Test, Verdict,
};

use super::walk::files_under;
use super::{junit, status};
use crate::Status;
use crate::args::{self, OptionalWarning, TestDevice};
use crate::error::{Error, Result, fail};
use crate::terminal::{self, GREEN, Progress, RED, YELLOW, say};

/// A line of the report.
pub struct Row {
    pub name: String,
    /// Empty if the job could not be read or blessed.
    pub device: String,
    pub time: Duration,
    pub outcome: Outcome,
    /// What `--warn` brought to light.
    pub warnings: Vec<String>,
}

/// A verdict in the command's words.
pub enum Outcome {
    Passed,
    Blessed,
    Skipped(String),
    Failed(String),
}

pub fn test(flags: &args::Test) -> Result<Status> {
    let mut paths = Vec::new();
    for path in &super::walk::expand_wildcards(&flags.paths) {
        paths.extend(if path.is_dir() {
            files_under(path, &["toml"])?
        } else {
            vec![path.clone()]
        });
    }
    let mut allowed = Allowed::default();
    flags.allow.iter().try_for_each(|path| allowed.add_file(path))?;
    let sources = paths.iter().chain(&flags.allow).cloned().collect();
    flags.junit.iter().try_for_each(|path| junit::check_target(path, &sources))?;
    let mut benches = open_benches(flags)?;
    let (progress, rows) = (Progress::start("testing"), Vec::new());
    let constants_set = HashSet::new();
    let mut run =
        Run { flags, allowed, progress, rows, sources, constants_set, is_for_other_devices: false };
    match flags.bless {
        true => run.bless_all(&paths, &mut benches),
        false => run.test_all(&paths, &mut benches, None),
    }
    let Run { progress, rows, sources, constants_set, is_for_other_devices, .. } = run;
    drop(progress);
    let (failed, skipped) = Row::count_failed_and_skipped(&rows);
    let passed = rows.len() - failed - skipped;
    if rows.is_empty() {
        let filter = if flags.filter.is_some() { " that the filter matches" } else { "" };
        terminal::report(&Error::new(match is_for_other_devices {
            true => "every test is for another device; see its `devices`".into(),
            false => {
                format!("found no test{filter}; a test is a .toml job with an `[expect]` table")
            }
        }));
    }
    let mut unknown = flags.set.iter().filter(|(name, _)| !constants_set.contains(name.as_str()));
    let unknown = unknown.next().filter(|_| !rows.is_empty());
    if let Some((name, _)) = unknown {
        terminal::report(&Error::new(format!("no test has a constant named `{name}`")));
    }
    let saved = flags.junit.iter().try_for_each(|path| {
        junit::check_target(path, &sources).and_then(|()| junit::save(path, &rows))
    });
    if skipped > 0 {
        say!("{skipped} skipped");
    }
    say!("{passed} passed, {failed} failed");
    saved.map(|()| status(failed == 0 && passed > 0 && unknown.is_none()))
}

fn open_benches(flags: &args::Test) -> Result<Vec<Bench>> {
    let mut settings = Settings::default();
    settings.wave_sizes = flags.wave_size.clone().map(|sizes| sizes.0);
    (settings.timeout, settings.differences) = (flags.timeout, flags.differences.clone());
    settings.deny_warnings = flags.shader.deny_warnings;
    let mut benches: Vec<Bench> = Vec::new();
    let usual = [if flags.warn.is_empty() { TestDevice::Auto } else { TestDevice::Check }];
    let choices = if flags.device.is_empty() { &usual[..] } else { &flags.device };
    let is_checked = choices.iter().any(|it| matches!(it, TestDevice::Check | TestDevice::All));
    if !flags.warn.is_empty() && !is_checked {
        return Err(Error::WrongFlags("--warn needs `check` among the devices".into()));
    }
    for choice in choices {
        let (kinds, isa): (&[_], _) = match choice {
            TestDevice::Auto => (&[DeviceKind::Auto], None),
            TestDevice::Gpu => (&[DeviceKind::Gpu], None),
            TestDevice::Cpu => (&[DeviceKind::Cpu], None),
            TestDevice::Check => (&[DeviceKind::Check], None),
            TestDevice::All => (&[DeviceKind::Check, DeviceKind::Cpu, DeviceKind::Gpu], None),
            TestDevice::Avx512 => (&[DeviceKind::Cpu], Some(Isa::Avx512)),
            TestDevice::Avx2 => (&[DeviceKind::Cpu], Some(Isa::Avx2)),
            TestDevice::Portable => (&[DeviceKind::Cpu], Some(Isa::Portable)),
        };
        for &kind in kinds {
            let finds = |warning| kind == DeviceKind::Check && flags.warn.contains(&warning);
            let options = DeviceOptions::new(kind)
                .isa(isa)
                .find_non_finite(finds(OptionalWarning::Nan))
                .find_unwritten_outputs(finds(OptionalWarning::Unwritten));
            let mut bench = match Bench::open(options) {
                Err(error) if *choice == TestDevice::All && kind == DeviceKind::Gpu => {
                    terminal::warn(format_args!("skipped `gpu`: {}", error.fault()));
                    continue;
                }
                opened => opened?,
            };
            bench.label = isa.map_or(bench.label, |isa| isa.name().into());
            bench.settings = settings.clone();
            if benches.iter().all(|other| other.label != bench.label) {
                benches.push(bench);
            }
        }
    }
    Ok(benches)
}

struct Run<'a> {
    flags: &'a args::Test,
    allowed: Allowed,
    progress: Progress,
    rows: Vec<Row>,
    /// Every file that a test needs, which the report must not replace.
    sources: Sources,
    /// Those of `--set` that some test has.
    constants_set: HashSet<&'a str>,
    /// Whether some test was passed over for that reason.
    is_for_other_devices: bool,
}

impl Run<'_> {
    /// After a blessing, the first bench has run all but the `pending` tests already. Each of
    /// those says whether it was blessed.
    fn test_all(
        &mut self,
        paths: &[PathBuf],
        benches: &mut [Bench],
        pending: Option<&HashMap<String, bool>>,
    ) {
        let is_due = |position: usize, job: &Job| {
            position > 0 || pending.is_none_or(|names| names.contains_key(&job.name()))
        };
        for (index, path) in paths.iter().enumerate() {
            let is_wanted = |job: &Job| is_due(benches.len() - 1, job);
            let tests = self.read(path, &benches[0].settings, is_wanted).unwrap_or_default();
            for (position, bench) in benches.iter_mut().enumerate() {
                for test in tests.iter().filter(|test| is_due(position, test.job())) {
                    let mut is_blessed =
                        position == 0 && pending.is_some_and(|names| names[&test.job().name()]);
                    self.run(bench, test, None, |verdict| match std::mem::take(&mut is_blessed) {
                        true if matches!(verdict, Verdict::Passed) => Some(Verdict::Blessed),
                        _ => Some(verdict),
                    });
                }
            }
            self.progress.set((index + 1) as f64 / paths.len() as f64);
        }
    }

    /// Every test runs on the first bench before anything is written, since tests may share what
    /// they expect. Then the blessed tests, the later cases of matrices and the other benches are
    /// held to what was written.
    fn bless_all(&mut self, paths: &[PathBuf], benches: &mut [Bench]) {
        let (mut blessings, mut pending) = (Blessings::default(), HashMap::new());
        let mut readable = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            let Some(tests) = self.read(path, &benches[0].settings, |_| true) else { continue };
            for test in &tests {
                self.run(&mut benches[0], test, Some(&mut blessings), |verdict| {
                    let is_blessed = matches!(verdict, Verdict::Blessed);
                    if !is_blessed && !test.job().is_later_case() {
                        return Some(verdict);
                    }
                    *pending.entry(test.job().name()).or_default() |= is_blessed;
                    None
                });
            }
            readable.push(path.clone());
            self.progress.set((index + 1) as f64 / paths.len() as f64);
        }
        for (path, error) in blessings.save(paths) {
            readable.retain(|other| *other != path);
            self.refuse(&path, &error.into());
        }
        self.test_all(&readable, benches, Some(&pending));
    }

    /// The chosen tests of a file, compiled. `None` if it could not be read, which is a failure.
    fn read(
        &mut self,
        path: &Path,
        settings: &Settings,
        is_wanted: impl Fn(&Job) -> bool,
    ) -> Option<Vec<Test>> {
        let (flags, mut tests) = (self.flags, Vec::new());
        for mut job in jobs_in(path, flags).inspect_err(|error| self.refuse(path, error)).ok()? {
            self.sources
                .extend(job.shader_files().chain(job.input_files()).chain(job.expected_files()));
            let is_chosen = flags.filter.as_ref().is_none_or(|text| job.name().contains(text));
            if is_chosen && settings.is_test(&job) && is_wanted(&job) {
                flags.shader.apply(&mut job);
                job.allowed.extend(&self.allowed);
                let mut test = Test::new(job);
                for (name, numbers) in &flags.set {
                    if test.set_constant(name, numbers.clone()) {
                        self.constants_set.insert(name);
                    }
                }
                self.sources.extend(test.source_files().iter().cloned());
                tests.push(test);
            }
        }
        Some(tests)
    }

    /// `amend` may change a verdict, or keep it out of the report.
    fn run(
        &mut self,
        bench: &mut Bench,
        test: &Test,
        blessings: Option<&mut Blessings>,
        mut amend: impl FnMut(Verdict) -> Option<Verdict>,
    ) {
        if !bench.suits(test.job()) {
            self.is_for_other_devices = true;
            return;
        }
        bench.run(test, blessings, |Record { name, device, time, verdict, warnings }| {
            if let Some(verdict) = amend(verdict) {
                let shown = warnings.iter().filter(|_| !self.flags.warn.is_empty());
                let warnings = shown.map(ToString::to_string).collect();
                self.add(Row { name, device, time, outcome: verdict.into(), warnings });
            }
        });
    }

    fn refuse(&mut self, path: &Path, error: &Error) {
        let (name, outcome) = (path.display().to_string(), Outcome::Failed(error.to_string()));
        self.add(Row {
            name,
            device: String::new(),
            time: Duration::ZERO,
            outcome,
            warnings: Vec::new(),
        });
    }

    fn add(&mut self, row: Row) {
        let indented = |why: &str| why.replace('\n', "\n        ");
        let (word, details) = match &row.outcome {
            Outcome::Passed => (("ok", GREEN), String::new()),
            Outcome::Blessed => (("blessed", YELLOW), String::new()),
            Outcome::Skipped(why) => (("skip", YELLOW), indented(&format!(": {why}"))),
            Outcome::Failed(why) => (("FAIL", RED), indented(&format!("\n{why}"))),
        };
        let warnings = row.warnings.iter().map(|text| indented(&format!("\n{}", text.trim_end())));
        let details = details + &warnings.collect::<String>();
        // A name must not pass for a line of the report.
        let name = row.name.replace('\n', "\\n");
        let device =
            if row.device.is_empty() { String::new() } else { format!(" [{}]", row.device) };
        let rest = format!("{}{name}{device}{details}", " ".repeat(8 - word.0.len()));
        self.progress.suspend(|| terminal::say_marked("", word, &rest));
        self.rows.push(row);
    }
}

fn jobs_in(path: &Path, flags: &args::Test) -> Result<Vec<Job>> {
    let mut pinned = Pinned::default();
    (pinned.defines, pinned.constants) = (flags.shader.define.clone(), flags.set.clone());
    match files::extension(path).as_str() {
        "toml" => Ok(Job::tests_pinned(path, &pinned)?),
        _ if path.exists() => fail!(
            "{} is no test; write a .toml job that runs it and has an `[expect]` table",
            path.display()
        ),
        _ => fail!("there is no file or folder {}", path.display()),
    }
}

impl Row {
    pub fn count_failed_and_skipped(rows: &[Self]) -> (usize, usize) {
        let count = |is: fn(&Outcome) -> bool| rows.iter().filter(|row| is(&row.outcome)).count();
        (
            count(|one| matches!(one, Outcome::Failed(_))),
            count(|one| matches!(one, Outcome::Skipped(_))),
        )
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        let words = |failure| match failure {
            Failure::Error(error) => Error::from(error).to_string(),
            other => other.to_string(),
        };
        match verdict {
            Verdict::Passed => Self::Passed,
            Verdict::Blessed => Self::Blessed,
            Verdict::Skipped(why) => Self::Skipped(why.to_string()),
            Verdict::Failed(failures) => {
                Self::Failed(failures.into_iter().map(words).collect::<Vec<_>>().join("\n"))
            }
        }
    }
}
