//! Standard output, standard error and the progress bar. All text passes through here, and so
//! reaches a terminal as text.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::Status;
use crate::error::{Result, fail};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// The first write to standard output that failed.
static OUTPUT_FAULT: OnceLock<io::Error> = OnceLock::new();

/// Like `println!`, but the text is made [`printable`] and a failure waits for [`check_output`].
macro_rules! say {
    ($($text:tt)*) => {
        $crate::terminal::write_out(&$crate::terminal::printable(&format!($($text)*)))
    };
}
pub(crate) use say;

/// A line with one word in colour, which reaches a terminal only.
pub fn say_marked(before: &str, (word, style): (&str, Style), after: &str) {
    write_out(&format!("{}{style}{word}{style:#}{}", printable(before), printable(after)));
}

/// Writes lines that are printable already.
pub fn write_out(text: &str) {
    let write = |out| anstream::AutoStream::auto(out).write_all(format!("{text}\n").as_bytes());
    if OUTPUT_FAULT.get().is_none()
        && let Err(fault) = standard_output().and_then(write)
    {
        _ = OUTPUT_FAULT.set(fault);
    }
}

/// The standard library's takes a descriptor that is not open for writing as a success.
#[cfg(unix)]
fn standard_output() -> io::Result<std::fs::File> {
    std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(Into::into)
}

#[cfg(not(unix))]
fn standard_output() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}

/// Fails if any output was lost, except to a reader that has gone away, as `head` does.
pub fn check_output() -> Result<()> {
    match OUTPUT_FAULT.get().filter(|fault| fault.kind() != io::ErrorKind::BrokenPipe) {
        Some(fault) => fail!("cannot write to standard output: {fault}"),
        None => Ok(()),
    }
}

/// Writes each character that could drive a terminal, or reorder its text, as `\u001b`. JSON stays
/// valid and keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for (index, c) in text.char_indices() {
        let is_layout = matches!(c, '\t' | '\n') || text[index..].starts_with("\r\n");
        let is_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match c.is_control() && !is_layout || is_direction {
            true => result += &format!("\\u{:04x}", u32::from(c)),
            false => result.push(c),
        }
    }
    result
}

/// Long text, which goes out in large pieces and, at the latest, when this is dropped.
pub struct Listing {
    pending: String,
    is_for_errors: bool,
}

impl Listing {
    const PIECE_BYTES: usize = 1 << 16;

    /// For standard output, or else standard error.
    pub fn new(is_for_errors: bool) -> Self {
        Self { pending: String::new(), is_for_errors }
    }

    pub fn line(&mut self, line: fmt::Arguments) {
        self.pending += &printable(&format!("{line}\n"));
        if self.pending.len() > Self::PIECE_BYTES {
            self.send();
        }
    }

    fn send(&mut self) {
        match std::mem::take(&mut self.pending).strip_suffix('\n') {
            Some(text) if self.is_for_errors => _ = writeln!(io::stderr(), "{text}"),
            Some(text) => write_out(text),
            None => {}
        }
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.send();
    }
}

/// Shows what `clap` has to say instead of running a command.
pub fn show_usage(usage: &clap::Error) -> Status {
    if usage.use_stderr() {
        report(&usage.render());
        return Status(2);
    }
    write_out(usage.render().ansi().to_string().trim_end());
    Status::SUCCESS
}

/// Writes diagnostics to standard error.
pub fn report(diagnostics: &dyn Display) {
    let text = printable(&diagnostics.to_string());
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
