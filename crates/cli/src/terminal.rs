//! Standard output, standard error and the progress bar.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// Like `println!`, but a reader that has gone away is no reason to panic. Colours reach a terminal
/// only.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(anstream::stdout(), $($text)*);
    }};
}
pub(crate) use say;

/// Writes diagnostics to standard error.
pub fn report(diagnostics: &dyn Display) {
    let text = diagnostics.to_string();
    let mut out = anstream::stderr().lock();
    for line in text.lines() {
        let styles = [("error", RED), ("warning", YELLOW)];
        let _ = match styles.iter().find(|(word, _)| line.starts_with(word)) {
            Some((word, style)) => writeln!(out, "{style}{word}{style:#}{}", &line[word.len()..]),
            None => writeln!(out, "{line}"),
        };
    }
    if text.contains('\n') {
        let _ = writeln!(out);
    }
}

pub fn warn(message: impl Display) {
    report(&format_args!("warning: {message}"));
}

/// A bar on a terminal, which appears only once the work has proved to be long.
pub struct Progress {
    bar: ProgressBar,
    ticker: Option<(mpsc::Sender<()>, std::thread::JoinHandle<()>)>,
}

impl Progress {
    const STEPS: u64 = 1000;

    pub fn start(what: &str) -> Self {
        let bar = ProgressBar::with_draw_target(Some(Self::STEPS), ProgressDrawTarget::hidden());
        let ticker = std::io::stderr().is_terminal().then(|| {
            let template = "{spinner} {msg} [{bar:30}] {percent:>3}% {elapsed}";
            let style = ProgressStyle::with_template(template).expect("a valid template");
            bar.set_style(style.progress_chars("=> "));
            bar.set_message(what.to_owned());
            let (bar, (stop, stopped)) = (bar.clone(), mpsc::channel());
            let waits = move |ms| {
                stopped.recv_timeout(Duration::from_millis(ms)) == Err(RecvTimeoutError::Timeout)
            };
            let thread = std::thread::spawn(move || {
                if waits(500) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    while waits(100) {
                        bar.tick();
                    }
                }
            });
            (stop, thread)
        });
        Self { bar, ticker }
    }

    /// From 0 to 1.
    pub fn set(&self, fraction: f64) {
        if self.ticker.is_some() {
            self.bar.set_position((fraction * Self::STEPS as f64) as u64);
        }
    }

    /// Keeps the bar out of the way of what `print` writes.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}

/// Lets `groupshared ... | head` end quietly.
pub struct IgnoreClosedPipe<W>(pub W);

impl<W: Write> Write for IgnoreClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(outcome: std::io::Result<T>, instead: T) -> std::io::Result<T> {
    match outcome {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(instead),
        other => other,
    }
}
