//! What the window does.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use groupshared::{Device, DeviceKind, Format, Presenter, Texture, TextureDesc};
use groupshared_files::Staging;
use groupshared_files::data::Element;
use groupshared_jobs::Frame;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};
use winit::window::Window;

use super::overlay::{Overlay, Texts};
use super::pointer::Pointer;
use super::scene::Scene;
use super::watch::{Change, Watch};
use crate::args;
use crate::commands::open_device;
use crate::error::{Error, Result};
use crate::terminal::{self, say};

/// Long enough for an editor to finish writing a file that it has just emptied.
const SETTLE_TIME: Duration = Duration::from_millis(4);

/// How often the frame time on show changes, so that it can be read.
const READOUT_PERIOD: Duration = Duration::from_millis(250);

pub struct Viewer<'a> {
    flags: &'a args::View,
    pub is_closed: bool,
    device: Device,
    /// The last that loaded and ran.
    scene: Option<Scene>,
    /// Why the picture is not that of the files as they are now.
    error: Option<String>,
    /// What the terminal has been told since the last change to a file.
    reported: HashSet<String>,
    watch: Watch,
    reload_at: Option<Instant>,
    screen: Option<Screen>,
    overlay: Option<Overlay>,
    shows_status: bool,
    pointer: Pointer,
    /// The next one to run.
    frame: Frame,
    is_paused: bool,
    is_stepping: bool,
    last_frame: Instant,
    readout: (Instant, Duration),
    window: Arc<Window>,
}

/// A presenter with its device, which for `check` is `cpu`: the interpreter would take seconds.
struct Screen {
    presenter: Presenter,
    device: Device,
}

impl<'a> Viewer<'a> {
    pub fn new(
        flags: &'a args::View,
        window: Arc<Window>,
        device: Device,
        watch: Watch,
    ) -> Result<Self> {
        let overlay = Overlay::new().map_err(|error| {
            terminal::warn(format_args!("the window shows no text: {}", error.message()))
        });
        let now = Instant::now();
        Ok(Self {
            flags,
            is_closed: false,
            screen: Some(Screen::new(&device, &window)?),
            device,
            scene: None,
            error: None,
            reported: HashSet::new(),
            watch,
            reload_at: Some(now),
            overlay: overlay.ok(),
            shows_status: true,
            pointer: Pointer::default(),
            frame: Frame::default(),
            is_paused: false,
            is_stepping: false,
            last_frame: now,
            readout: (now, Duration::ZERO),
            window,
        })
    }

    /// Asks for a frame if one is due, or else says when one will be.
    pub fn schedule(&self) -> Option<Instant> {
        let rate =
            self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let period =
            Duration::from_secs(1000) / rate.filter(|&rate| rate >= 20_000).unwrap_or(60_000);
        let next = self.reload_at.or(self.is_running().then_some(self.last_frame + period))?;
        if next > Instant::now() {
            return Some(next);
        }
        self.window.request_redraw();
        None
    }

    fn is_running(&self) -> bool {
        self.error.is_none() && (!self.is_paused || self.is_stepping)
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

    pub fn on_event(&mut self, event: WindowEvent) -> Result<()> {
        let picture = self.scene.as_ref().and_then(|scene| Some(scene.picture().ok()?.clone()));
        let size =
            picture.as_ref().map_or([1.0; 2], |texture| [0, 1].map(|i| texture.size()[i].into()));
        match event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::CloseRequested => self.is_closed = true,
            WindowEvent::Resized(window) => {
                let is_stale =
                    |scene: &Scene| scene.follows_window && size != <[f64; 2]>::from(window);
                if window.width > 0
                    && window.height > 0
                    && self.scene.as_ref().is_some_and(is_stale)
                {
                    self.reload_at = Some(Instant::now());
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                if let Some((screen, picture)) = self.screen.as_ref().zip(picture) {
                    self.pointer
                        .move_to(screen.presenter.texel_at(&picture, position.into()), size);
                }
            }
            WindowEvent::MouseInput {
                state,
                button: button @ (MouseButton::Left | MouseButton::Right),
                ..
            } => {
                self.pointer.buttons[usize::from(button == MouseButton::Right)] =
                    state.is_pressed();
            }
            WindowEvent::MouseWheel { delta, .. } => match delta {
                MouseScrollDelta::LineDelta(_, lines) => self.pointer.zoom(lines.into(), size),
                MouseScrollDelta::PixelDelta(pixels) => self.pointer.zoom(pixels.y / 40.0, size),
            },
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. },
                is_synthetic: false,
                ..
            } => self.on_key(&logical_key)?,
            _ => return Ok(()),
        }
        if !self.is_running() {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn on_key(&mut self, key: &Key) -> Result<()> {
        match key {
            Key::Named(NamedKey::Escape) => self.is_closed = true,
            Key::Named(NamedKey::Tab) => self.shows_status ^= true,
            Key::Named(NamedKey::Space) => {
                self.is_paused ^= true;
                self.last_frame = Instant::now();
            }
            Key::Named(NamedKey::ArrowRight) => (self.is_paused, self.is_stepping) = (true, true),
            Key::Character(letter) => match letter.to_lowercase().as_str() {
                "r" => {
                    (self.frame, self.pointer.camera) = Default::default();
                    self.reload_at = Some(Instant::now());
                }
                "s" => self.save_picture().unwrap_or_else(|error| terminal::report(&error)),
                "d" => self.switch_device()?,
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn save_picture(&self) -> Result<()> {
        let Some(scene) = &self.scene else { return Ok(()) };
        let stem = self.flags.job.file.file_stem().unwrap_or_default().to_string_lossy();
        let mut paths = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.png")));
        let path = paths.find(|path| !path.exists()).expect("some number is free");
        let mut staging = Staging::default();
        staging.save(&path, scene.session.read(&scene.shown)?)?;
        staging.commit()?;
        say!("saved {}", path.display());
        Ok(())
    }

    /// Between `gpu` and `cpu`. If the other cannot be had, this one stays.
    fn switch_device(&mut self) -> Result<()> {
        let other =
            if self.device.kind() == DeviceKind::Cpu { DeviceKind::Gpu } else { DeviceKind::Cpu };
        let switched = self.flags.job.job().and_then(|mut job| {
            job.device = Some(other);
            let device = open_device(&job, &self.flags.job, &[])?;
            self.screen = None;
            Ok((Screen::new(&device, &self.window)?, device))
        });
        match switched {
            Ok((screen, device)) => {
                (self.screen, self.device, self.reload_at) =
                    (Some(screen), device, Some(Instant::now()));
            }
            Err(error) => terminal::report(&error),
        }
        if self.screen.is_none() {
            self.screen = Some(Screen::new(&self.device, &self.window)?);
        }
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let outcome = match self.reload_at {
            Some(time) if time > Instant::now() => Ok(()),
            Some(_) => self.reload(),
            None if self.is_running() => self.scene.take().map_or(Ok(()), |mut scene| {
                let outcome = self.run_frame(&mut scene);
                self.scene = Some(scene);
                outcome
            }),
            None => Ok(()),
        };
        if let Err(error) = outcome {
            self.report(error.to_string());
            self.error = Some(error.to_string());
        }
        self.show()
    }

    /// The old scene stays until the new one has run a frame.
    fn reload(&mut self) -> Result<()> {
        self.reload_at = None;
        let mut files = Vec::new();
        let scene =
            Scene::load(self.flags, &self.device, self.window.inner_size().into(), &mut files);
        self.watch.add(&files);
        let mut scene = scene?;
        scene.warnings.drain(..).for_each(|warning| self.report(warning));
        (self.frame.number, self.frame.still, self.last_frame) = (0, 0, Instant::now());
        self.readout.1 = Duration::ZERO;
        self.run_frame(&mut scene)?;
        (self.scene, self.error) = (Some(scene), None);
        Ok(())
    }

    fn run_frame(&mut self, scene: &mut Scene) -> Result<()> {
        let (start, frame) = (Instant::now(), &mut self.frame);
        let elapsed = (start - std::mem::replace(&mut self.last_frame, start)).as_secs_f64();
        let is_first = frame.number == 0;
        frame.time_delta = if self.is_paused || is_first { Frame::TIME_STEP } else { elapsed };
        frame.time += if is_first { 0.0 } else { frame.time_delta };
        frame.mouse = self.pointer.mouse();
        if std::mem::replace(&mut frame.camera, self.pointer.camera) != self.pointer.camera {
            frame.still = 0;
        }
        self.is_stepping = false;
        let compiling = self.device.compile_time();
        scene.session.run_frame(frame, &|_| {})?;
        self.device.wait()?;
        (frame.number, frame.still) = (frame.number.wrapping_add(1), frame.still.wrapping_add(1));
        if self.readout.1.is_zero() || start - self.readout.0 > READOUT_PERIOD {
            self.readout =
                (start, start.elapsed().saturating_sub(self.device.compile_time() - compiling));
        }
        crate::commands::take_printed(&self.device).iter().for_each(|line| say!("{line}"));
        let (mut errors, mut findings) = (Vec::new(), self.device.take_findings()?);
        scene.session.job().allowed.sift(&mut findings)?;
        for finding in findings {
            match finding.diagnostic.severity() {
                groupshared::Severity::Error => errors.push(finding.to_string()),
                // Its count changes from frame to frame.
                _ if !self.reported.insert(finding.diagnostic.message().into()) => {}
                _ => terminal::report(&finding),
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(Error::Rendered(errors.join("\n\n"))) }
    }

    fn report(&mut self, text: String) {
        if !self.reported.contains(&text) {
            terminal::report(&text);
            self.reported.insert(text);
        }
    }

    fn show(&mut self) -> Result<()> {
        let (window, scale) = (self.window.inner_size().into(), self.window.scale_factor());
        let texts = Texts {
            status: self.shows_status.then(|| self.status()),
            error: self.error.clone(),
            window,
            scale,
        };
        let Some(Screen { presenter, device }) = &mut self.screen else { return Ok(()) };
        let picture = match self.scene.as_ref().and_then(|scene| scene.picture().ok()) {
            Some(texture) if texture.device() == device => texture.clone(),
            Some(texture) => copy_to(device, texture)?,
            None => device.texture(&TextureDesc::d2(1, 1, Format::Rgba8Unorm))?,
        };
        let overlay = match &mut self.overlay {
            Some(overlay) => overlay.update(device, texts)?,
            None => None,
        };
        presenter.resize(window);
        Ok(presenter.present(&picture, overlay)?)
    }

    fn status(&self) -> String {
        let mut text =
            format!("{}\n{:.2} ms", self.device.info(), self.readout.1.as_secs_f64() * 1e3);
        if self.is_paused {
            text += &format!(", paused after frame {}", self.frame.number.wrapping_sub(1));
        }
        text.extend(self.texel_under_pointer());
        text
    }

    fn texel_under_pointer(&self) -> Option<String> {
        let texture = self.scene.as_ref()?.picture().ok()?;
        let position = self.pointer.position.filter(|at| at.iter().all(|&axis| axis >= 0.0))?;
        let [x, y] = position.map(|axis| axis as u32);
        let texel = texture.region([x, y, 0], [1; 3]).ok()?.read().ok()?;
        let channels: Vec<_> = Element::texel(texture.format())
            .components
            .iter()
            .map(|component| component.display(&texel))
            .collect();
        Some(format!("\n({x}, {y}) = {}", channels.join(", ")))
    }
}

impl Screen {
    fn new(device: &Device, window: &Arc<Window>) -> Result<Self> {
        let device = match device.kind() {
            DeviceKind::Check => Device::new(DeviceKind::Cpu).unwrap_or_else(|_| device.clone()),
            _ => device.clone(),
        };
        Ok(Self {
            presenter: Presenter::new(&device, window.clone(), window.inner_size().into())?,
            device,
        })
    }
}

fn copy_to(device: &Device, texture: &Texture) -> Result<Texture> {
    let copy = device.empty_like(texture)?;
    copy.write(&texture.read::<u8>()?)?;
    Ok(copy)
}
