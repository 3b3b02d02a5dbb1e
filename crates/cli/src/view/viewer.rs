//! What the window does with events, and what it shows.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use groupshared::{Device, DeviceKind, Format, Look, Overlay, TextureDesc};
use groupshared_canvas::Font;
use groupshared_files::Staging;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::window::Window;

use super::action::Action;
use super::controls::{self, Controls, Floor};
use super::gui::Gui;
use super::inspection::{Inspection, Stage};
use super::knobs::{self, Knob};
use super::lens::Lens;
use super::overlay::{Lettering, Texts};
use super::plane::Plane;
use super::player::Player;
use super::screen::Screen;
use super::tracing::{Answer, Tracing};
use super::watch::Watch;
use crate::args;
use crate::commands::open_device;
use crate::error::Result;
use crate::terminal::{self, say};

/// Doublings of a texel's size for one notch of the wheel.
const ZOOM_STEP: f64 = 0.5;

/// A press that moves less than so many logical pixels is a click.
const CLICK_SLACK: f64 = 4.0;

pub struct Viewer<'a> {
    flags: &'a args::View,
    pub is_closed: bool,
    pub player: Player<'a>,
    inspection: Inspection,
    tracing: Tracing,
    screen: Option<Screen>,
    /// These two need a font.
    lettering: Option<Lettering>,
    gui: Option<Gui>,
    /// From the last pass of the widgets, if any are shown.
    floor: Option<Floor>,
    shows_overlay: bool,
    shows_controls: bool,
    /// Whether a constant has changed since the terminal last heard of them.
    is_printing_due: bool,
    /// In pixels of the window.
    cursor: Option<[f64; 2]>,
    is_control_held: bool,
    /// Who has the mouse until its button comes up.
    grab: Option<(MouseButton, Grab)>,
    window: Arc<Window>,
}

#[derive(Clone, Copy, PartialEq)]
enum Grab {
    Widgets,
    Shader,
    /// With the distance that it has moved.
    Lens(f64),
}

impl<'a> Viewer<'a> {
    pub fn new(
        flags: &'a args::View,
        window: Arc<Window>,
        device: Device,
        watch: Watch,
        tracing: Tracing,
    ) -> Result<Self> {
        let font = Font::system("monospace").or_else(|_| Font::system("sans-serif"));
        let font = font.inspect_err(|error| {
            terminal::warn(format_args!("the window shows no text or controls: {error}"));
        });
        let gui = font.as_ref().ok().and_then(Gui::new);
        match (&gui, &font) {
            (Some(gui), _) => controls::set_style(gui.context()),
            (None, Ok(font)) => {
                terminal::warn(format_args!("the controls cannot use the font {}", font.family()));
            }
            (None, Err(_)) => {}
        }
        Ok(Self {
            flags,
            is_closed: false,
            screen: Some(Screen::new(&device, &window)?),
            player: Player::new(flags, device, watch),
            inspection: Inspection::default(),
            tracing,
            lettering: font.ok().map(Lettering::new),
            gui,
            floor: None,
            shows_overlay: true,
            shows_controls: flags.controls,
            is_printing_due: false,
            cursor: None,
            is_control_held: false,
            grab: None,
            window,
        })
    }

    /// Asks for a frame if one is due, or else says when one will be.
    pub fn schedule(&self) -> Option<Instant> {
        let rate =
            self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let period =
            Duration::from_secs(1000) / rate.filter(|&rate| rate >= 20_000).unwrap_or(60_000);
        let next = self.player.due(period)?;
        if next > Instant::now() {
            return Some(next);
        }
        self.window.request_redraw();
        None
    }

    pub fn on_event(&mut self, event: WindowEvent) -> Result<()> {
        match &event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::CloseRequested => self.is_closed = true,
            WindowEvent::Resized(size) => {
                let size: [u32; 2] = (*size).into();
                let is_stale = self.player.scene.as_ref().is_some_and(|it| it.is_stale_at(size));
                if is_stale && !size.contains(&0) {
                    self.player.reload_soon();
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.tell_widgets(&event);
                self.on_move((*position).into());
            }
            WindowEvent::CursorLeft { .. } if self.grab.is_none() => {
                self.tell_widgets(&event);
                self.cursor = None;
            }
            WindowEvent::ModifiersChanged(keys) => {
                self.tell_widgets(&event);
                self.is_control_held = keys.state().control_key() || keys.state().super_key();
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.on_button(*button, state.is_pressed(), &event)?;
            }
            WindowEvent::MouseWheel { delta, .. } => self.on_wheel(*delta, &event),
            WindowEvent::KeyboardInput { is_synthetic: false, .. } if self.is_typing() => {
                self.ask_widgets(&event)?;
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. },
                is_synthetic: false,
                ..
            } => Action::of_key(logical_key).map_or(Ok(()), |action| self.act(action))?,
            _ => return Ok(()),
        }
        if !self.player.is_running() {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn is_typing(&self) -> bool {
        self.floor.is_some()
            && self.gui.as_ref().is_some_and(|it| it.context().wants_keyboard_input())
    }

    fn tell_widgets(&mut self, event: &WindowEvent) {
        self.gui.iter_mut().for_each(|gui| gui.hear(event, &self.window));
    }

    /// Gives a button or a key a pass of its own. Were it to wait for a slow frame, a whole drag
    /// could fall between two passes, or keys that are meant for a field go to the window.
    fn ask_widgets(&mut self, event: &WindowEvent) -> Result<()> {
        self.run_widgets()?;
        self.tell_widgets(event);
        self.run_widgets()
    }

    /// Who would get the mouse now. Open controls turn it to the picture, and Ctrl does the opposite.
    fn mouse_owner(&self) -> Grab {
        match self.grab {
            Some((_, grab)) => grab,
            None if self.stage().pointer.is_none() && self.cursor.is_some() => Grab::Widgets,
            None if (self.shows_controls && self.shows_overlay) != self.is_control_held => {
                Grab::Lens(0.0)
            }
            None => Grab::Shader,
        }
    }

    fn on_move(&mut self, to: [f64; 2]) {
        let (from, stage) = (self.cursor.replace(to).unwrap_or(to), self.stage());
        let Some((scene, plane)) = self.player.scene.as_ref().zip(self.plane()) else { return };
        if let Some((_, Grab::Lens(distance))) = &mut self.grab {
            let step = [to[0] - from[0], to[1] - from[1]];
            *distance += step[0].hypot(step[1]) / stage.scale;
            if *distance >= CLICK_SLACK {
                self.inspection.lens.drag(step, stage.framing(&plane));
            }
        } else if self.mouse_owner() != Grab::Widgets {
            // The shader counts in the texels of `iResolution`, whichever texture is on show.
            let (texel, size) =
                (self.inspection.placement(&plane, stage).texel_at(to), scene.size());
            let position = [0, 1].map(|i| texel[i] * (size[i] / f64::from(plane.size()[i])));
            self.player.pointer.move_to(position, size);
        }
    }

    fn on_button(&mut self, button: MouseButton, is_down: bool, event: &WindowEvent) -> Result<()> {
        // An earlier event may have opened or closed something.
        self.run_widgets()?;
        let owner = match self.mouse_owner() {
            Grab::Shader if button == MouseButton::Middle && self.grab.is_none() => Grab::Lens(0.0),
            owner => owner,
        };
        match self.grab {
            None if is_down => self.grab = Some((button, owner)),
            Some((first, _)) if first == button && !is_down => self.grab = None,
            _ => {}
        }
        if let Some(index) =
            [MouseButton::Left, MouseButton::Right].iter().position(|it| *it == button)
        {
            self.player.pointer.buttons[index] = is_down && owner == Grab::Shader;
        }
        // A click on the picture also ends the typing in a field.
        self.ask_widgets(event)?;
        if matches!(owner, Grab::Lens(..CLICK_SLACK)) && button == MouseButton::Left && !is_down {
            self.trace_texel();
        }
        Ok(())
    }

    fn on_wheel(&mut self, delta: MouseScrollDelta, event: &WindowEvent) {
        let notches = match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
        };
        match (self.mouse_owner(), self.player.scene.as_ref().zip(self.plane())) {
            (Grab::Widgets, _) => self.tell_widgets(event),
            (Grab::Shader, Some((scene, _))) => self.player.pointer.zoom(notches, scene.size()),
            (Grab::Lens(_), Some((_, plane))) => {
                let (framing, lens) = (self.stage().framing(&plane), &mut self.inspection.lens);
                let size = lens.texel_size(framing) * (notches * ZOOM_STEP).exp2();
                lens.set_texel_size(size, self.cursor.unwrap_or(framing.middle()), framing);
            }
            (_, None) => {}
        }
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let stage = self.stage();
        match action {
            Action::Quit => self.is_closed = true,
            Action::Pause => self.player.toggle_pause(),
            Action::Step => self.player.step(),
            Action::Restart => self.player.restart(),
            Action::Save => self.save_picture().unwrap_or_else(|error| terminal::report(&error)),
            Action::SwitchDevice => self.switch_device()?,
            Action::ToggleOverlay => self.shows_overlay ^= true,
            Action::ToggleControls => {
                self.shows_controls = !(self.shows_controls && self.shows_overlay);
                self.shows_overlay = true;
            }
            Action::CloseTrace => self.tracing.report = None,
            Action::Tune(position) => {
                self.player.tune(position);
                self.is_printing_due = true;
            }
            Action::PrintConstants => self.print_constants(),
            Action::Inspect(request) => {
                if let Some(scene) = &self.player.scene {
                    let outcome = self.inspection.apply(request, scene, stage);
                    outcome.unwrap_or_else(|error| terminal::report(&error));
                }
            }
        }
        Ok(())
    }

    fn print_constants(&mut self) {
        let all = &self.player.knobs;
        let is_any_turned = all.iter().any(Knob::is_turned);
        let chosen = all.iter().filter(|knob| knob.is_turned() || !is_any_turned);
        match groupshared_files::extension(&self.flags.job.file).as_str() {
            _ if all.is_empty() => {}
            "toml" => say!("{}\n", knobs::as_toml(chosen)),
            _ => say!("{}", knobs::as_flags(chosen)),
        }
    }

    fn trace_texel(&mut self) {
        let Some((scene, plane)) = self.player.scene.as_ref().zip(self.plane()) else { return };
        if let Some(texel) = self.inspection.pointed_at(&plane, self.stage()) {
            // The trace is about to cover a part of the picture.
            if self.tracing.report.is_none() && self.inspection.lens != Lens::default() {
                let framing = self.stage().framing(&plane);
                self.inspection.lens.centre_on(texel, framing);
            }
            self.tracing.ask(&scene.session, self.player.frame, &plane, texel);
            (self.player.is_paused, self.shows_overlay) = (true, true);
        }
    }

    pub fn on_answer(&mut self, answer: Answer) {
        self.tracing.on_answer(answer);
        self.window.request_redraw();
    }

    fn save_picture(&self) -> Result<()> {
        let Some(plane) = self.plane() else { return Ok(()) };
        let stem = self.flags.job.file.file_stem().unwrap_or_default().to_string_lossy();
        let mut paths = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.png")));
        let path = paths.find(|path| !path.exists()).expect("some number is free");
        let mut staging = Staging::default();
        staging.save(&path, plane.contents()?)?;
        staging.commit()?;
        say!("saved {}", path.display());
        Ok(())
    }

    /// Between `gpu` and `cpu`. If the other cannot be had, this one stays.
    fn switch_device(&mut self) -> Result<()> {
        let is_on_cpu = self.player.device.kind() == DeviceKind::Cpu;
        let switched = self.flags.job.job().and_then(|mut job| {
            job.device = Some(if is_on_cpu { DeviceKind::Gpu } else { DeviceKind::Cpu });
            let device = open_device(&job, &self.flags.job, &[])?;
            self.screen = None;
            Ok((Screen::new(&device, &self.window)?, device))
        });
        match switched {
            Ok((screen, device)) => {
                (self.screen, self.player.device) = (Some(screen), device);
                self.player.reload_soon();
            }
            Err(error) => terminal::report(&error),
        }
        if self.screen.is_none() {
            self.screen = Some(Screen::new(&self.player.device, &self.window)?);
        }
        Ok(())
    }

    fn plane(&self) -> Option<Plane> {
        Plane::of(self.player.scene.as_ref()?, &self.inspection.choice).ok()
    }

    fn stage(&self) -> Stage {
        let (window, scale): ([u32; 2], _) =
            (self.window.inner_size().into(), self.window.scale_factor());
        let Some(Floor { free, button }) = self.floor else {
            return Stage { area: window, scale, pointer: self.cursor };
        };
        let side =
            |i: usize| ((f64::from(free.max[i]) * scale).round() as u32).min(window[i]).max(1);
        let area = [0, 1].map(side);
        let is_free = |&[x, y]: &[f64; 2]| {
            let point = egui::pos2((x / scale) as f32, (y / scale) as f32);
            x < area[0].into() && y < area[1].into() && !button.contains(point)
        };
        Stage { area, scale, pointer: self.cursor.filter(is_free) }
    }

    fn run_widgets(&mut self) -> Result<()> {
        let (stage, plane) = (self.stage(), self.plane());
        let Some(gui) = &mut self.gui else { return Ok(()) };
        let mut controls = Controls {
            is_open: self.shows_controls,
            is_paused: self.player.is_paused,
            scene: self.player.scene.as_ref().zip(plane),
            stage,
            inspection: &mut self.inspection,
            knobs: &mut self.player.knobs,
            trace: self.tracing.report.as_ref(),
            actions: Vec::new(),
        };
        gui.pass(&self.window, &mut |context| {
            self.floor = self.shows_overlay.then(|| controls.show(context));
        });
        let actions = controls.actions;
        gui.is_unsettled |= !actions.is_empty();
        if let Some(plane) = self.plane() {
            let framing = self.stage().framing(&plane);
            self.inspection.lens.reframe(stage.framing(&plane), framing);
        }
        actions.into_iter().try_for_each(|action| self.act(action))?;
        let is_done = self.grab.is_none() && std::mem::take(&mut self.is_printing_due);
        if is_done && self.player.knobs.iter().any(Knob::is_turned) {
            self.print_constants();
        }
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        // Before the frame, so that it has what a slider has just done.
        self.run_widgets()?;
        let has_reloaded = self.player.play(self.window.inner_size().into());
        if has_reloaded {
            self.run_widgets()?;
        }
        self.show()?;
        let is_unsettled = self.gui.as_ref().is_some_and(|gui| gui.is_unsettled);
        if is_unsettled && !self.player.is_running() {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn show(&mut self) -> Result<()> {
        let (stage, plane, inspection) = (self.stage(), self.plane(), &self.inspection);
        let is_close =
            self.shows_overlay && (self.shows_controls || inspection.lens != Lens::default());
        let mut texts = Texts { error: self.player.error.clone(), ..Texts::on(stage) };
        if self.shows_overlay {
            let lines = plane.iter().flat_map(|plane| inspection.describe(plane, stage));
            texts.status = Some(lines.fold(self.player.describe(), |all, line| all + "\n" + &line));
        }
        if let Some(plane) = plane.as_ref().filter(|_| is_close) {
            // A device that has failed has said so already.
            texts.cells = inspection.cells(plane, stage).unwrap_or_default();
        }
        let Some(Screen { presenter, device }) = &mut self.screen else { return Ok(()) };
        let (picture, look) = match &plane {
            Some(plane) => (plane.on(device)?, inspection.look_at(plane, stage, is_close)),
            None => (device.texture(&TextureDesc::d2(1, 1, Format::Rgba8Unorm))?, Look::default()),
        };
        let (window, mut overlays) = (self.window.inner_size().into(), Vec::new());
        if let Some(lettering) = &mut self.lettering {
            let texture = lettering.update(device, texts)?;
            overlays.extend(texture.map(|texture| Overlay { texture, origin: [0, 0] }));
        }
        if let Some(gui) = &mut self.gui {
            overlays.extend(gui.overlay(device, window)?);
        }
        presenter.resize(window);
        Ok(presenter.present_with(&picture, &look, &overlays)?)
    }
}
