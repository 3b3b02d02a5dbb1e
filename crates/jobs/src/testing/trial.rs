//! One run of one test.

use std::path::{Path, PathBuf};
use std::time::Duration;

use groupshared::{Device, DeviceInfo, Finding, Severity};
use groupshared_files::Staging;
use groupshared_files::data::Dimension;

use super::bless::Blessing;
use super::compare::Comparison;
use super::{Blessings, Failure, MessageKind, Settings, Skip, Test, Verdict};
use crate::error::Context;
use crate::job::{Expectation, Source, Tolerance};
use crate::{Error, Fault, Frame, Programs, Result, Session, Sources};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Trial<'a> {
    pub test: &'a Test,
    pub device: &'a Device,
    /// Names the device and the wave size.
    pub label: &'a str,
    pub settings: &'a Settings,
    /// Whether the test also runs at other wave sizes.
    pub is_sweep: bool,
    /// For a job that expects nothing: its run at the first wave size, and that size's label.
    pub baseline: &'a mut Option<(Session, String)>,
    /// Receives the checker's warnings that the verdict is silent about.
    pub warnings: &'a mut Vec<Finding>,
}

impl Trial<'_> {
    /// With `blessings`, results that differ go there, provided that nothing else is wrong.
    pub fn run(mut self, blessings: Option<&mut Blessings>) -> Verdict {
        let (wanted, info) = (&self.test.job.test, self.device.info());
        if let Some(&feature) = wanted.requires.iter().find(|&&feature| !info.supports(feature)) {
            return Verdict::Skipped(Skip::Lacks(feature));
        }
        if let Some(&(limit, least)) = wanted.least_limits.iter().find(|it| info.limit(it.0) < it.1)
        {
            return Verdict::Skipped(Skip::Limit { limit, found: info.limit(limit), least });
        }
        let known = wanted.known_failures.iter().find(|(device, _)| describes(device, info));
        match (self.judge(blessings.filter(|_| known.is_none())), known) {
            (Verdict::Failed(_), Some((_, why))) => {
                Verdict::Skipped(Skip::KnownFailure(why.clone()))
            }
            (verdict @ Verdict::Skipped(_), _) => verdict,
            (_, Some((key, _))) => Verdict::Failed(vec![Failure::UnexpectedPass(key.clone())]),
            (verdict, None) => verdict,
        }
    }

    fn judge(&mut self, blessings: Option<&mut Blessings>) -> Verdict {
        let (job, outcome) = (&self.test.job, self.execute());
        // A driver that has several wave sizes chooses one, and only the dispatch finds out which.
        if let Err(Fault::Device(error @ groupshared::Error::Unavailable(_))) =
            outcome.as_ref().map_err(Error::fault)
            && self.is_sweep
        {
            return Verdict::Skipped(Skip::Unavailable(error.clone()));
        }
        let mut failures = self.judge_messages(outcome.as_ref().err());
        let (blesses, mut blessed) = (blessings.is_some() && failures.is_empty(), Vec::new());
        // What an earlier case is to be blessed with does not keep this one's own from it.
        let mut inherited = Vec::new();
        if let Ok(Some(session)) = outcome {
            for (position, expectation) in job.test.expectations.iter().enumerate() {
                let outcome = match blesses {
                    true if expectation.is_of_earlier_case => {
                        let found = self.meet(&session, expectation, false);
                        inherited.extend(found.unwrap_or_else(|error| vec![Failure::Error(error)]));
                        Ok(())
                    }
                    true => Blessing::of(&session, position).map(|one| blessed.extend(one)),
                    false => {
                        self.meet(&session, expectation, true).map(|found| failures.extend(found))
                    }
                };
                failures.extend(outcome.err().map(Failure::Error));
            }
            if !job.test.expects_anything() {
                let found = self.compare_with_baseline(session);
                failures.extend(found.unwrap_or_else(|error| vec![Failure::Error(error)]));
            }
        }
        match blessings {
            _ if !failures.is_empty() => Verdict::Failed(failures),
            Some(blessings) if !blessed.is_empty() => {
                blessings.add(self.test, blessed);
                Verdict::Blessed
            }
            _ if !inherited.is_empty() => Verdict::Failed(inherited),
            _ => Verdict::Passed,
        }
    }

    /// Holds what the compiler, the checker and the shader said against what the test expects.
    fn judge_messages(&mut self, error: Option<&Error>) -> Vec<Failure> {
        let wanted = &self.test.job.test;
        // A device that has failed says so wherever it is waited for.
        let lines = self.device.take_output().unwrap_or_default().lines;
        let compiled = self.test.programs.iter().flat_map(Programs::warnings);
        let mut warnings: Vec<_> = compiled.cloned().map(Failure::Warning).collect();
        let mut errors = Vec::new();
        let mut findings = self.device.take_findings().unwrap_or_default();
        errors.extend(self.test.job.allowed.sift(&mut findings).err().map(Failure::Error));
        for finding in findings {
            let is_error = finding.diagnostic.severity() == Severity::Error;
            (if is_error { &mut errors } else { &mut warnings }).push(Failure::Finding(finding));
        }
        errors.extend(error.cloned().map(Failure::Error));

        let kinds = [
            (MessageKind::Error, &wanted.errors, joined(&errors)),
            (MessageKind::Warning, &wanted.warnings, joined(&warnings)),
            (MessageKind::Printed, &wanted.printed, joined(&lines)),
        ];
        let missing = kinds.into_iter().filter_map(|(kind, texts, found)| {
            let expected = texts.iter().find(|text| found.is_empty() || !found.contains(*text))?;
            Some(Failure::MissingMessage { kind, expected: expected.clone(), found })
        });
        let mut failures: Vec<_> = missing.collect();
        failures.extend(errors.into_iter().filter(|_| wanted.errors.is_empty()));
        for warning in warnings {
            match warning {
                _ if wanted.warnings.iter().any(|text| warning.to_string().contains(text)) => {}
                _ if self.settings.deny_warnings => failures.push(warning),
                Failure::Finding(finding) => self.warnings.push(finding),
                _ => {}
            }
        }
        failures
    }

    /// Returns nothing for a job that is only compiled.
    fn execute(&self) -> Result<Option<Session>> {
        let (job, programs) = (&self.test.job, self.test.programs.as_ref().map_err(Clone::clone)?);
        if !job.has_passes() {
            if let Some(Expectation { name, .. }) = job.test.expectations.first() {
                return Err(name.error(Fault::NothingRuns));
            }
            programs.iter().try_for_each(|program| self.device.load(program).map(drop))?;
            return Ok(None);
        }
        self.device.set_timeout(self.settings.timeout.or(job.timeout).unwrap_or(DEFAULT_TIMEOUT));
        let mut session = Session::new(job.clone(), programs, self.device)?;
        for number in 0..job.frames.unwrap_or(1) {
            session.run_frame(&Frame::numbered(number), &|_| {})?;
        }
        self.device.wait()?;
        Ok(Some(session))
    }

    fn meet(
        &self,
        session: &Session,
        expectation: &Expectation,
        writes_pictures: bool,
    ) -> Result<Vec<Failure>> {
        let counter = expectation.wrong_counter(session)?.map(|(found, expected)| {
            Failure::Counter { name: expectation.name.text.clone(), found, expected }
        });
        let contents = expectation
            .source
            .as_ref()
            .map(|s| self.compare(session, expectation, s, writes_pictures));
        Ok(counter.into_iter().chain(contents.transpose()?.flatten()).collect())
    }

    fn compare(
        &self,
        session: &Session,
        expectation: &Expectation,
        source: &Source,
        writes_pictures: bool,
    ) -> Result<Option<Failure>> {
        let comparison = Comparison::new(session, expectation, source).at(&source.place)?;
        let Some(difference) = comparison.difference(expectation.any_order, expectation.outliers)
        else {
            return Ok(None);
        };
        let name = expectation.name.text.clone();
        let is_shown = writes_pictures
            && comparison.extent.dimension == Dimension::D2
            && self.test.job.test.known_failures.is_empty();
        let picture = is_shown.then(|| self.write_pictures(&comparison, &name)).transpose()?;
        Ok(Some(Failure::Differs { name, difference, picture, baseline: None }))
    }

    /// Returns the path of the difference picture.
    fn write_pictures(&self, comparison: &Comparison, resource: &str) -> Result<PathBuf> {
        let job = &self.test.job;
        let folder =
            self.settings.differences.as_deref().or(job.path.parent()).unwrap_or(Path::new(""));
        std::fs::create_dir_all(folder).map_err(Fault::writing(folder))?;
        let stem = job.path.file_stem().unwrap_or_default().to_string_lossy();
        let case = job.test.case.as_ref().map(|case| case.label.replace(", ", "-"));
        let parts = [
            Some(&*stem),
            job.test.name.as_deref(),
            case.as_deref(),
            Some(resource),
            Some(self.label),
        ];
        let stem = parts.into_iter().flatten().map(file_name_part).collect::<Vec<_>>().join(".");
        let paths = ["actual", "difference"].map(|what| folder.join(format!("{stem}.{what}.png")));
        let sources = self.test.source_files.iter().cloned();
        let sources: Sources =
            sources.chain(job.input_files()).chain(job.expected_files()).collect();
        let mut staging = Staging::default();
        for (path, picture) in paths.iter().zip(comparison.pictures()?) {
            sources.check(path)?;
            staging.save(path, picture)?;
        }
        staging.commit()?;
        Ok(paths[1].clone())
    }

    fn compare_with_baseline(&mut self, session: Session) -> Result<Vec<Failure>> {
        let Some((baseline, label)) = &*self.baseline else {
            *self.baseline = Some((session, self.label.into()));
            return Ok(Vec::new());
        };
        let mut failures = Vec::new();
        for name in session.outputs() {
            let actual = session.read(name)?;
            // A wave adds floats in an order that depends on its size.
            let has_integers =
                actual.element.components.iter().any(|component| component.kind.is_integer());
            let relative = if has_integers { 0.0 } else { 1e-5 };
            let comparison = Comparison {
                element: actual.element.clone(),
                extent: actual.extent,
                actual: actual.into_bytes()?,
                expected: baseline.read(name)?.into_bytes()?,
                exceptions: Vec::new(),
                tolerance: Tolerance { absolute: 1e-6, relative, ulps: 0 },
            };
            if let Some(difference) = comparison.difference(session.is_unordered(name), 0.0) {
                let (name, baseline) = (name.text.clone(), Some(label.clone()));
                failures.push(Failure::Differs { name, difference, picture: None, baseline });
            }
        }
        Ok(failures)
    }
}

/// A name from a job, made safe for any file system.
pub fn file_name_part(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-")
}

fn joined(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// A key is a kind of device, or parts of its name and driver with commas between them.
fn describes(key: &str, info: &DeviceInfo) -> bool {
    let text = format!("{}\n{}", info.name(), info.driver()).to_lowercase();
    key == info.kind().name()
        || key.to_lowercase().split(',').all(|part| text.contains(part.trim()))
}
