//! `groupshared view`

mod action;
mod controls;
mod gui;
mod inspection;
mod knobs;
mod lens;
mod overlay;
mod plane;
mod player;
mod pointer;
mod scene;
mod screen;
mod tracing;
mod viewer;
mod watch;

use std::sync::Arc;

use groupshared_jobs::Job;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use tracing::{Answer, Tracing};
use viewer::Viewer;
use watch::{Change, Watch};

use crate::Status;
use crate::args;
use crate::commands::open_device;
use crate::error::{Error, Result};
use crate::terminal::printable;

pub fn view(flags: &args::View) -> Result<Status> {
    let job = flags.job.job()?;
    job.path
        .metadata()
        .map_err(|cause| Error::new(format!("cannot read {}: {cause}", job.path.display())))?;
    let events = EventLoop::with_user_event().build().map_err(|_| {
        Error::new(
            "there is no display to open a window on; `groupshared run` saves pictures without \
             one, and `--frames N` renders an animation",
        )
    })?;
    let proxy = events.create_proxy();
    let watch = Watch::new(move |change| drop(proxy.send_event(News::File(change))))?;
    let proxy = events.create_proxy();
    let tracing = Tracing::new(move |answer| drop(proxy.send_event(News::Trace(answer))));
    let mut app = App { flags, start: Some((job, watch, tracing)), viewer: None, failure: None };
    events.run_app(&mut app).map_err(Error::new)?;
    app.failure.map_or(Ok(Status::SUCCESS), Err)
}

/// What other threads tell the window.
enum News {
    File(Change),
    Trace(Answer),
}

struct App<'a> {
    flags: &'a args::View,
    /// What the viewer is made from, once a window can be opened.
    start: Option<(Job, Watch, Tracing)>,
    viewer: Option<Viewer<'a>>,
    failure: Option<Error>,
}

impl<'a> App<'a> {
    fn open(
        &self,
        events: &ActiveEventLoop,
        job: &Job,
        watch: Watch,
        tracing: Tracing,
    ) -> Result<Viewer<'a>> {
        let device = open_device(job, &self.flags.job, &[])?;
        let [width, height] = self.flags.window.unwrap_or_else(|| scene::first_size(job));
        let attributes = Window::default_attributes()
            .with_title(printable(&format!("{} - groupshared", job.path.display())))
            .with_inner_size(PhysicalSize::new(width, height));
        let window = events
            .create_window(attributes)
            .map_err(|e| Error::new(format!("cannot open a window: {e}")))?;
        Viewer::new(self.flags, Arc::new(window), device, watch, tracing)
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.failure = Some(error);
            events.exit();
        }
    }
}

impl ApplicationHandler<News> for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((job, watch, tracing)) = self.start.take() {
            let outcome =
                self.open(events, &job, watch, tracing).map(|viewer| self.viewer = Some(viewer));
            self.stop_on_error(events, outcome);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, news: News) {
        let Some(viewer) = &mut self.viewer else { return };
        match news {
            News::File(change) => viewer.player.on_change(&change),
            News::Trace(answer) => viewer.on_answer(answer),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.viewer else { return };
        let outcome = viewer.on_event(event);
        if viewer.is_closed {
            events.exit();
        }
        self.stop_on_error(events, outcome);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let next = self.viewer.as_ref().and_then(Viewer::schedule);
        events.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the connection to its display does.
        self.viewer = None;
    }
}
