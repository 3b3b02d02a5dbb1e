//! Where a job's results go, and what they must not replace.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use groupshared_files::{self as files, FileIdentity, FileKind, Staging};

use crate::error::{Context, fail};
use crate::{Fault, Job, Name, Result, Session};

/// Of jobs, shaders and headers.
const SOURCE_EXTENSIONS: &[&str] =
    &["toml", "hlsl", "hlsli", "compute", "fx", "fxh", "csh", "usf", "ush", "cginc", "h", "shader"];

/// Files that no output or report may replace, by whatever path or link it is named.
#[derive(Clone, Debug, Default)]
pub struct Sources(HashMap<FileIdentity, PathBuf>);

impl Sources {
    /// Refuses an output that is one of these files, or any file named like a job or a shader.
    pub fn check(&self, output: &Path) -> Result<()> {
        let is_source = |real: &PathBuf| {
            SOURCE_EXTENSIONS.contains(&files::extension(real).as_str()) && real.is_file()
        };
        let own = SOURCE_EXTENSIONS.contains(&files::extension(output).as_str());
        let named = || match own && output.is_file() {
            true => Some(output.to_owned()),
            false => output.canonicalize().ok().filter(is_source),
        };
        match self.0.get(&FileIdentity::of(output)).cloned().or_else(named) {
            Some(replaced) => fail!(ReplacesSource { path: output.into(), replaced }),
            None => Ok(()),
        }
    }
}

impl Extend<PathBuf> for Sources {
    fn extend<I: IntoIterator<Item = PathBuf>>(&mut self, paths: I) {
        self.0.extend(paths.into_iter().map(|path| (FileIdentity::of(&path), path)));
    }
}

impl FromIterator<PathBuf> for Sources {
    fn from_iter<I: IntoIterator<Item = PathBuf>>(paths: I) -> Self {
        let mut sources = Self::default();
        sources.extend(paths);
        sources
    }
}

/// The files that one run of a job [saves](Job::saves). They appear together on
/// [`commit`](Self::commit), or not at all.
pub struct Outputs {
    sources: Sources,
    /// The resource that goes to each file.
    taken: HashMap<FileIdentity, String>,
    /// The frames whose outputs are in `taken`.
    checked_frames: u32,
    staging: Staging,
}

impl Outputs {
    /// A run may be asked for billions of frames, so those past these are checked as they come.
    const FRAMES_CHECKED_FIRST: u32 = 1024;

    /// Refuses outputs that cannot be written, that are one file, or that would replace one of
    /// `sources`.
    pub fn new(job: &Job, sources: Sources) -> Result<Self> {
        let (taken, staging) = Default::default();
        let mut outputs = Self { sources, taken, checked_frames: 0, staging };
        outputs.claim(job, None)?;
        outputs.claim_frames(job, job.frames.unwrap_or(0).min(Self::FRAMES_CHECKED_FIRST))?;
        Ok(outputs)
    }

    /// Refuses a file that the caller will write too, if it would replace a source or an output.
    pub fn claim_other(&mut self, what: &str, path: &Path) -> Result<()> {
        Staging::check(path)?;
        self.sources.check(path)?;
        match self.taken.insert(FileIdentity::of(path), what.into()) {
            Some(first) => fail!(SameOutput { first, second: what.into(), path: path.into() }),
            None => Ok(()),
        }
    }

    /// Takes the present contents for the outputs whose names have `#` for a frame's number.
    pub fn add_frame(&mut self, session: &Session, number: u32) -> Result<()> {
        self.claim_frames(session.job(), number.saturating_add(1))?;
        self.stage(session, Some(number))
    }

    /// Takes the present contents for the other outputs, and puts all in their places.
    pub fn commit(mut self, session: &Session) -> Result<()> {
        self.stage(session, None)?;
        Ok(self.staging.commit()?)
    }

    fn claim_frames(&mut self, job: &Job, count: u32) -> Result<()> {
        (self.checked_frames..count).try_for_each(|frame| self.claim(job, Some(frame)))?;
        self.checked_frames = self.checked_frames.max(count);
        Ok(())
    }

    fn claim(&mut self, job: &Job, frame: Option<u32>) -> Result<()> {
        for (name, path) in job.outputs(frame) {
            FileKind::for_writing(&path).and_then(|_| Staging::check(&path)).at(&name.place)?;
            self.sources.check(&path).at(&name.place)?;
            if let Some(first) = self.taken.insert(FileIdentity::of(&path), name.text.clone()) {
                return Err(name.error(Fault::SameOutput {
                    first,
                    second: name.text.clone(),
                    path,
                }));
            }
        }
        Ok(())
    }

    fn stage(&mut self, session: &Session, frame: Option<u32>) -> Result<()> {
        session.job().outputs(frame).into_iter().try_for_each(|(name, path)| {
            self.staging.save_named(&path, &name.text, session.read_as_typed(name)?).at(&name.place)
        })
    }
}

impl Job {
    /// Those that are numbered, for one frame, or else the others.
    fn outputs(&self, frame: Option<u32>) -> Vec<(&Name, PathBuf)> {
        let outputs = self.saves.iter().filter_map(|(name, path)| {
            let numbered = self.frames.and_then(|_| numbered(path, frame.unwrap_or(0)));
            (numbered.is_some() == frame.is_some())
                .then(|| (name, numbered.unwrap_or_else(|| path.clone())))
        });
        outputs.collect()
    }
}

impl Session {
    /// Refuses, before any frame runs, to save or print what cannot be.
    pub fn check_results(&self) -> Result<()> {
        for (name, path) in &self.job().saves {
            let memory = self.memory(name)?;
            let holds = FileKind::for_writing(path)?.check_holds(&memory.element, &memory.extent);
            let (text, path) = (name.text.clone(), path.clone());
            holds.map_err(|cause| {
                name.error(Fault::CannotSave { name: text, path, cause: cause.into() })
            })?;
        }
        self.job().prints.iter().try_for_each(|name| self.memory(name).map(drop))
    }
}

/// The path with a frame's number in place of its last run of `#`, if it has one.
fn numbered(path: &Path, frame: u32) -> Option<PathBuf> {
    let (start, end) = path.file_name()?.to_str()?.rsplit_once('#')?;
    let prefix = start.trim_end_matches('#');
    let digits = start.len() - prefix.len() + 1;
    Some(path.with_file_name(format!("{prefix}{frame:0digits$}{end}")))
}
