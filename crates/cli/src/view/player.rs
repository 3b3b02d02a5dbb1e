//! Running a job frame by frame, and loading it again when it changes.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use groupshared::{Device, Severity};
use groupshared_jobs::Frame;

use super::knobs::Knob;
use super::pointer::Pointer;
use super::scene::Scene;
use super::watch::{Change, Watch};
use crate::args;
use crate::commands::take_printed;
use crate::error::{Error, Result};
use crate::terminal::{self, say};

/// Long enough for an editor to finish writing a file that it has just emptied.
const SETTLE_TIME: Duration = Duration::from_millis(4);

/// How often the frame time on show changes, so that it can be read.
const READOUT_PERIOD: Duration = Duration::from_millis(250);

pub struct Player<'a> {
    flags: &'a args::View,
    pub device: Device,
    /// The last that loaded and ran.
    pub scene: Option<Scene>,
    /// Why the picture is not that of the files as they are now.
    pub error: Option<String>,
    /// What the terminal has been told since the last change to a file.
    reported: HashSet<String>,
    watch: Watch,
    reload_at: Option<Instant>,
    pub knobs: Vec<Knob>,
    pub pointer: Pointer,
    /// The last that ran.
    pub frame: Frame,
    pub is_paused: bool,
    request: Option<Advance>,
    /// Whether the next frame is to have an `iStill` of 0.
    is_stirred: bool,
    last_frame: Instant,
    readout: (Instant, Duration),
}

/// How a frame follows the last.
#[derive(Clone, Copy, PartialEq)]
enum Advance {
    /// It is number 0 of a new scene. Time goes on from where it was.
    First,
    ByClock,
    ByStep,
    /// It is the same again, with other constants.
    Again,
}

impl<'a> Player<'a> {
    pub fn new(flags: &'a args::View, device: Device, watch: Watch) -> Self {
        let now = Instant::now();
        Self {
            flags,
            device,
            scene: None,
            error: None,
            reported: HashSet::new(),
            watch,
            reload_at: Some(now),
            knobs: Vec::new(),
            pointer: Pointer::default(),
            frame: Frame::default(),
            is_paused: false,
            request: None,
            is_stirred: false,
            last_frame: now,
            readout: (now, Duration::ZERO),
        }
    }

    /// When there is next something to run, if frames are to be `period` apart.
    pub fn due(&self, period: Duration) -> Option<Instant> {
        self.reload_at.or(self.is_running().then_some(self.last_frame + period))
    }

    pub fn is_running(&self) -> bool {
        self.error.is_none() && (!self.is_paused || self.request.is_some())
    }

    pub fn on_change(&mut self, change: &Change) {
        if self.watch.concerns(change) {
            self.reported.clear();
            self.reload_at = Some(Instant::now() + SETTLE_TIME);
        } else if change.is_new_file && self.error.is_some() {
            // It may be the include that was missing.
            self.reload_at = Some(Instant::now() + SETTLE_TIME);
        }
    }

    pub fn reload_soon(&mut self) {
        self.reload_at = Some(Instant::now());
    }

    pub fn toggle_pause(&mut self) {
        self.is_paused ^= true;
        self.last_frame = Instant::now();
    }

    pub fn step(&mut self) {
        (self.is_paused, self.request) = (true, Some(Advance::ByStep));
    }

    pub fn restart(&mut self) {
        (self.frame, self.pointer.camera) = Default::default();
        self.reload_soon();
    }

    /// Takes up the new value of a knob.
    pub fn tune(&mut self, position: usize) {
        let knob = &self.knobs[position];
        match &mut self.scene {
            // The old value may be what failed.
            Some(scene) if !knob.needs_restart && self.error.is_none() => {
                scene.session.tune(&knob.name, knob.numbers());
                self.request = self.request.or(self.is_paused.then_some(Advance::Again));
                self.is_stirred = true;
            }
            _ => self.reload_soon(),
        }
    }

    /// Reloads or runs a frame, if either is wanted. `window` is the size for textures that follow
    /// it. Says whether it reloaded.
    pub fn play(&mut self, window: [u32; 2]) -> bool {
        let is_reloading = self.reload_at.is_some_and(|time| time <= Instant::now());
        let outcome = match self.reload_at {
            Some(_) if is_reloading => self.reload(window),
            None if self.is_running() => self.scene.take().map_or(Ok(()), |mut scene| {
                let outcome = self.run_frame(&mut scene, self.request.unwrap_or(Advance::ByClock));
                self.scene = Some(scene);
                outcome
            }),
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            self.report(error.to_string());
            self.error = Some(error.to_string());
        }
        is_reloading
    }

    /// The old scene stays until the new one has run a frame.
    fn reload(&mut self, window: [u32; 2]) -> Result<()> {
        self.reload_at = None;
        let mut files = Vec::new();
        let scene = Scene::load(self.flags, &self.device, window, &mut self.knobs, &mut files);
        self.watch.add(&files);
        let mut scene = scene?;
        scene.warnings.drain(..).for_each(|warning| self.report(warning));
        self.readout.1 = Duration::ZERO;
        self.run_frame(&mut scene, Advance::First)?;
        (self.scene, self.error) = (Some(scene), None);
        Ok(())
    }

    fn run_frame(&mut self, scene: &mut Scene, advance: Advance) -> Result<()> {
        let start = Instant::now();
        self.advance(advance, start);
        let compiling = self.device.compile_time();
        scene.session.run_frame(&self.frame, &|_| {})?;
        self.device.wait()?;
        if self.readout.1.is_zero() || start - self.readout.0 > READOUT_PERIOD {
            self.readout =
                (start, start.elapsed().saturating_sub(self.device.compile_time() - compiling));
        }
        take_printed(&self.device).iter().for_each(|line| say!("{line}"));
        let (mut errors, mut findings) = (Vec::new(), self.device.take_findings()?);
        scene.session.job().allowed.sift(&mut findings)?;
        for finding in findings {
            match finding.diagnostic.severity() {
                Severity::Error => errors.push(finding.to_string()),
                // Its count changes from frame to frame.
                _ if !self.reported.insert(finding.diagnostic.message().into()) => {}
                _ => terminal::report(&finding),
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(Error::Rendered(errors.join("\n\n"))) }
    }

    fn advance(&mut self, advance: Advance, now: Instant) {
        let elapsed = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        let (frame, is_stirred) = (&mut self.frame, std::mem::take(&mut self.is_stirred));
        self.request = None;
        match advance {
            Advance::Again => return frame.still = 0,
            Advance::First => (frame.number, frame.time_delta) = (0, Frame::TIME_STEP),
            Advance::ByClock | Advance::ByStep => {
                frame.time_delta =
                    if advance == Advance::ByStep { Frame::TIME_STEP } else { elapsed };
                frame.time += frame.time_delta;
                frame.number = frame.number.wrapping_add(1);
            }
        }
        frame.mouse = self.pointer.mouse();
        let has_moved = std::mem::replace(&mut frame.camera, self.pointer.camera) != frame.camera;
        let is_still = !has_moved && !is_stirred && advance != Advance::First;
        frame.still = if is_still { frame.still.wrapping_add(1) } else { 0 };
    }

    fn report(&mut self, text: String) {
        if !self.reported.contains(&text) {
            terminal::report(&text);
            self.reported.insert(text);
        }
    }

    /// The device and the frame time.
    pub fn describe(&self) -> String {
        let mut text =
            format!("{}\n{:.2} ms", self.device.info(), self.readout.1.as_secs_f64() * 1e3);
        if self.is_paused {
            text += &format!(", paused after frame {}", self.frame.number);
        }
        text
    }
}
