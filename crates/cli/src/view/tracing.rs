//! Tracing the thread that wrote a texel. The interpreter may take seconds over a frame, so it works
//! beside the window, on a copy of the session.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use groupshared_jobs::{Frame, Name, Session};

use super::plane::Plane;
use crate::error::{Error, Result};
use crate::terminal::{self, printable, say};

pub struct Tracing {
    /// What the window shows below the picture.
    pub report: Option<Report>,
    /// Is called on another thread, and is to lead to [`Self::on_answer`].
    deliver: Arc<dyn Fn(Answer) + Send + Sync>,
    is_busy: bool,
    /// The last click, if it came meanwhile.
    waiting: Option<Question>,
}

pub struct Report {
    pub title: String,
    pub lines: Vec<Line>,
}

pub enum Line {
    Text(String),
    /// What the text above it assigned.
    Values(String),
}

struct Question {
    title: String,
    session: Session,
    frame: Frame,
    texture: Name,
    mip: u32,
    texel: [u32; 3],
}

pub struct Answer {
    title: String,
    text: Result<String>,
}

impl Tracing {
    pub fn new(deliver: impl Fn(Answer) + Send + Sync + 'static) -> Self {
        Self { report: None, deliver: Arc::new(deliver), is_busy: false, waiting: None }
    }

    pub fn ask(&mut self, session: &Session, frame: Frame, plane: &Plane, [x, y]: [u32; 2]) {
        let title = format!("({x}, {y}) of {}, in frame {}", plane.title(), frame.number);
        self.report = Some(Report::new(&title, "tracing..."));
        let (texture, mip, texel) = (plane.name.clone(), plane.mip, [x, y, plane.slice]);
        match session.copy_on_check() {
            Ok(session) => {
                self.waiting = Some(Question { title, session, frame, texture, mip, texel })
            }
            Err(error) => self.show(Answer { title, text: Err(error.into()) }),
        }
        self.start();
    }

    pub fn on_answer(&mut self, answer: Answer) {
        self.is_busy = false;
        if self.waiting.is_none() {
            self.show(answer);
        }
        self.start();
    }

    fn start(&mut self) {
        if let Some(question) = self.waiting.take_if(|_| !self.is_busy) {
            let deliver = self.deliver.clone();
            std::thread::spawn(move || deliver(question.answer()));
            self.is_busy = true;
        }
    }

    fn show(&mut self, Answer { title, text }: Answer) {
        match &text {
            Ok(text) => say!("{title}:\n{}\n", text.trim_end()),
            Err(error) => terminal::report(error),
        }
        // It stays closed if it was closed meanwhile.
        if let Some(report) = &mut self.report {
            *report = Report::new(&title, &text.unwrap_or_else(|error| error.to_string()));
        }
    }
}

impl Question {
    fn answer(self) -> Answer {
        let Self { title, session, frame, texture, mip, texel } = self;
        let trace = || session.trace_texel(&frame, texture, mip, texel);
        // Without an answer, the window would wait for good.
        let text = match panic::catch_unwind(AssertUnwindSafe(trace)) {
            Ok(Ok(Some(trace))) => Ok(trace.to_string()),
            Ok(Ok(None)) => Ok("no thread of this frame wrote it".into()),
            Ok(Err(error)) => Err(error.into()),
            Err(_) => Err(Error::new("internal error while tracing")),
        };
        Answer { title, text }
    }
}

impl Report {
    /// A window is too narrow for values beside their line, as a terminal has them.
    fn new(title: &str, text: &str) -> Self {
        let mut lines = Vec::new();
        for line in printable(text).lines() {
            let (code, values) = line.rsplit_once("  │ ").unwrap_or((line, ""));
            lines.extend((!code.trim().is_empty()).then(|| Line::Text(code.trim_end().into())));
            lines.extend((!values.is_empty()).then(|| Line::Values(format!("    {values}"))));
        }
        Self { title: printable(title), lines }
    }
}
