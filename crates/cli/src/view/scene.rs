//! A job, loaded for a window.

use std::path::PathBuf;
use std::time::Duration;

use groupshared::{Device, Texture};
use groupshared_jobs::{Job, Name, Programs, Session};

use super::knobs::Knob;
use crate::args;
use crate::error::{Result, fail};

/// A shader that was saved with an endless loop must not freeze the window for good.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

const DEFAULT_SIZE: [u32; 2] = [960, 600];

pub struct Scene {
    pub session: Session,
    pub shown: Name,
    pub warnings: Vec<String>,
    fitted_to: Option<[u32; 2]>,
}

impl Scene {
    /// Adds every file that it reads to `files`, even if it fails. `knobs` become its own, and those
    /// that were turned stay so.
    pub fn load(
        flags: &args::View,
        device: &Device,
        window: [u32; 2],
        knobs: &mut Vec<Knob>,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self> {
        files.push(flags.job.file.clone());
        let mut job = flags.job.job()?;
        job.has_frame_constants = true;
        job.show = flags.show.as_deref().map(Name::from).or(job.show);
        files.extend(job.input_files());
        let programs = Programs::compile(&job, files)?;
        if groupshared_files::extension(&job.path) != "toml" {
            job.complete_picture(&programs)?;
        }
        let fitted_to = job.fit(window.map(|side| side.max(1))).then_some(window);
        device.set_timeout(job.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let mut session = Session::new(job.clone(), &programs, device)?;
        *knobs = Knob::all(session.tunables(), knobs);
        let turned = || knobs.iter().filter(|knob| knob.is_turned());
        // Only a session can tell which constants the files have changed meanwhile.
        if turned().any(|knob| knob.reaches_setup) {
            drop(session);
            turned().for_each(|knob| job.tune(&knob.name, knob.numbers()));
            session = Session::new(job, &programs, device)?;
        }
        turned().for_each(|knob| session.tune(&knob.name, knob.numbers()));
        let last_texture = || session.textures().map(|(name, _)| name).last();
        let Some(shown) = session.shown().or_else(last_texture).cloned() else {
            fail!("there is no texture to show; `groupshared run --print NAME` shows a buffer")
        };
        if session.textures().all(|(name, _)| name.text != shown.text) {
            let place = shown.place.location().map(|at| format!("{at}: ")).unwrap_or_default();
            fail!("{place}`{shown}` cannot be shown, because it is no texture");
        }
        let warnings = programs.warnings().iter().map(ToString::to_string).collect();
        Ok(Self { session, shown, warnings, fitted_to })
    }

    /// `iResolution`
    pub fn size(&self) -> [f64; 2] {
        let size = self.session.texture(&self.shown).map_or([1; 3], Texture::size);
        [size[0].into(), size[1].into()]
    }

    /// Whether its textures follow a window of another size.
    pub fn is_stale_at(&self, window: [u32; 2]) -> bool {
        self.fitted_to.is_some_and(|size| size != window)
    }
}

/// The size of the texture that follows the window, if the job spells it out.
pub fn first_size(job: &Job) -> [u32; 2] {
    job.fitted_size().map_or(DEFAULT_SIZE, |size| size.map(|side| side.clamp(64, 4096) as u32))
}
