//! Making the results the expected ones, for the tests that failed and for no others.

mod draft;
mod expected_files;
mod rewrite;
mod values;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use draft::{Draft, Results};
use expected_files::Readers;
use groupshared_files::data::Contents;
use groupshared_files::{FileIdentity, Staging};
use values::Values;

use super::Test;
use super::compare::{Comparison, plain_kind};
use crate::error::{Context, fail};
use crate::job::{Expectation, Source, SourceKind};
use crate::{Error, Fault, Job, Result, Session, Sources};

/// Results that are to become the expected ones. Nothing is written until they are
/// [saved](Self::save), since only then is it known which tests agree.
#[derive(Default)]
pub struct Blessings {
    list: Vec<Blessing>,
    sources: Sources,
}

/// What is to change in one expectation of one test.
pub struct Blessing {
    job: Arc<Job>,
    /// Among the job's expectations.
    position: usize,
    change: Change,
    /// For the expected file.
    file: Option<Results>,
}

/// What is to change in the text of an expectation.
#[derive(Default, PartialEq)]
struct Change {
    counter: Option<u32>,
    values: Option<Values>,
    /// Replaces the last part of the path of `file`.
    file_name: Option<String>,
}

impl Blessings {
    pub(super) fn add(&mut self, test: &Test, blessings: Vec<Blessing>) {
        self.sources.extend(test.source_files.iter().cloned());
        self.list.extend(blessings);
    }

    /// Whether every result so far was as expected.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Writes the jobs and their expected files, and returns each job file that had to be left as
    /// it was, with the reason.
    ///
    /// A test that shares an expectation with one that gave other results, or that did not run,
    /// gets one of its own. So does a test that shares an expected file with any job among
    /// `other_jobs` or beside its own.
    #[must_use]
    pub fn save(mut self, other_jobs: &[PathBuf]) -> Vec<(PathBuf, Error)> {
        Readers::find(&self.list, other_jobs).assign_files(&mut self.list);
        // A job that was named twice has run twice.
        let mut files: Vec<(FileIdentity, Vec<&Blessing>)> = Vec::new();
        for blessing in &self.list {
            let identity = FileIdentity::of(&blessing.job.path);
            match files.iter_mut().find(|(other, _)| *other == identity) {
                Some((_, group)) if group.iter().any(|one| one.key() == blessing.key()) => {}
                Some((_, group)) => group.push(blessing),
                None => files.push((identity, vec![blessing])),
            }
        }
        let refusals = files.iter().filter_map(|(_, group)| {
            let path = &group[0].job.path;
            Some((path.clone(), self.save_job(path, group).err()?))
        });
        refusals.collect()
    }

    fn save_job(&self, path: &Path, blessings: &[&Blessing]) -> Result<()> {
        let read = || std::fs::read(path).map_err(Fault::reading(path));
        let (old, mut staging) = (read()?, Staging::default());
        let is_moved =
            |it: &&&Blessing| it.change.file_name.is_some() && it.expectation().is_pattern;
        if let Some(source) =
            blessings.iter().find(is_moved).and_then(|it| it.expectation().source.as_ref())
        {
            let path = source.file().unwrap_or(path).into();
            return Err(source.place.error(Fault::BlessSharedPattern { path }));
        }
        let new = rewrite::job_file(path, &old, blessings)?;
        let mut drafts = HashMap::new();
        for blessing in blessings {
            let Some((file, results)) = blessing.target().zip(blessing.file.as_ref()) else {
                continue;
            };
            self.sources.check(&file)?;
            let draft = match drafts.entry(FileIdentity::of(&file)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Draft::of(&file)?),
            };
            draft.update(results)?;
        }
        drafts.values().try_for_each(|draft| draft.stage(&mut staging))?;
        if new != old {
            staging.write_bytes(path, &new)?;
        }
        // Staging takes time, in which an editor may save.
        if read()? != old {
            fail!(JobChanged { path: path.into() });
        }
        Ok(staging.commit()?)
    }
}

impl Blessing {
    /// `None` if the result is the expected one already.
    pub(super) fn of(session: &Session, position: usize) -> Result<Option<Self>> {
        let job = session.job().clone();
        let expectation = &job.test.expectations[position];
        let counter = expectation.wrong_counter(session)?.map(|(found, _)| found);
        // All the cases of a matrix share the text.
        let counter = counter.filter(|_| !job.is_later_case());
        let (mut change, mut file) = (Change { counter, ..Change::default() }, None);
        if let Some(source) = expectation.source.iter().find(|s| !is_met(session, expectation, s)) {
            let contents = results(session, expectation, source).at(&source.place)?;
            match &source.kind {
                SourceKind::File(path) => {
                    let results = file_results(session, expectation, source, path, contents);
                    file = Some(results.at(&source.place)?);
                }
                SourceKind::Values(_) => change.values = Some(Values::of(contents)?),
                _ => return Err(source.place.error(Fault::BlessGenerated)),
            }
        }
        let is_needed = change != Change::default() || file.is_some();
        Ok(is_needed.then_some(Self { job, position, change, file }))
    }

    fn expectation(&self) -> &Expectation {
        &self.job.test.expectations[self.position]
    }

    /// Tells apart the blessings of one job file.
    fn key(&self) -> (Option<&str>, Option<&str>, usize) {
        let test = &self.job.test;
        (test.name.as_deref(), test.case.as_ref().map(|case| case.label.as_str()), self.position)
    }

    /// The file that the expectation is to name.
    fn target(&self) -> Option<PathBuf> {
        let path = self.expectation().source.as_ref()?.file()?;
        Some(self.change.file_name.as_ref().map_or(path.into(), |name| path.with_file_name(name)))
    }
}

fn is_met(session: &Session, expectation: &Expectation, source: &Source) -> bool {
    Comparison::new(session, expectation, source)
        .is_ok_and(|both| both.difference(expectation.any_order, expectation.outliers).is_none())
}

fn results(session: &Session, expectation: &Expectation, source: &Source) -> Result<Contents> {
    let contents = session.read(&expectation.name)?;
    match plain_kind(session, expectation)? {
        Some(kind) if contents.extent.is_buffer() || source.file().is_none() => {
            Ok(contents.into_scalars(kind)?)
        }
        _ => Ok(contents),
    }
}

/// What the expected file should hold, once it is known that the test would then pass.
fn file_results(
    session: &Session,
    expectation: &Expectation,
    source: &Source,
    path: &Path,
    contents: Contents,
) -> Result<Results> {
    let mut target = session.memory(&expectation.name)?.target(plain_kind(session, expectation)?);
    (target.name, target.layer) = (Some(expectation.name.text.clone()), source.layer.clone());
    // An archive's only array answers to any name, so a second resource would replace the first.
    if groupshared_files::extension(path) == "npz" && !path.exists() {
        target.layer = target.layer.or(target.name.clone());
    }
    let results = Results { target, extent: contents.extent, values: Values::of(contents)? };
    let draft = Draft::of(path)?;
    draft.update(&results)?;
    let source = Source { kind: SourceKind::File(draft.copy()), ..source.clone() };
    if !is_met(session, expectation, &source) {
        fail!(BlessLossy { path: path.into() });
    }
    Ok(results)
}
