//! What shaders say through `printf` and `assert`.

use std::fmt;
use std::sync::Arc;

use groupshared_backend::Finding;
use groupshared_ir::{self as ir, Log, ValidModule};

use crate::{Buffer, Device, FindingKind, Result, ThreadId};

/// The lines that shaders have printed, from [`Device::take_output`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// By dispatch, then by thread, then in the order printed.
    pub lines: Vec<OutputLine>,
    /// How many more there were. A dispatch has room for 256 KiB of arguments, and a device keeps
    /// 65536 lines.
    pub dropped: u64,
}

/// One call of `printf`. It displays as `[x, y, z] text`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputLine {
    /// The caller's `SV_DispatchThreadID`.
    pub thread: [u32; 3],
    /// The formatted text, without a final line feed.
    pub text: String,
}

impl fmt::Display for OutputLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.thread, self.text)
    }
}

/// What a device's shaders have said since it was last taken.
#[derive(Default)]
pub(crate) struct Messages {
    pub output: Output,
    failures: Vec<Failure>,
}

/// Every failure of one `assert`.
struct Failure {
    module: ValidModule,
    message: usize,
    /// Absent if the log had no room for it.
    first: Option<ir::LogLine>,
    count: u64,
}

impl Messages {
    const MOST_LINES: usize = 65536;
    const MOST_FAILURES: usize = 256;

    /// Waits for the dispatch that wrote `log`, takes its messages and empties it.
    pub fn collect(device: &Device, module: &ValidModule, log: &Buffer) -> Result<()> {
        let header = log.slice(..Log::HEADER_BYTES as usize)?;
        if header.read()?.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        let decoded = Log::decode(&module.messages, &log.read()?);
        device.messages().add(module, decoded);
        log.clear()
    }

    fn add(&mut self, module: &ValidModule, log: Log) {
        self.output.dropped += u64::from(log.dropped);
        let unrecorded = log.failure.filter(|&at| log.lines.iter().all(|line| line.message != at));
        for line in log.lines {
            if module.messages[line.message].is_failure {
                self.fail(module, line.message, Some(line));
            } else if self.output.lines.len() < Self::MOST_LINES {
                self.output.lines.push(OutputLine { thread: line.thread, text: line.text });
            } else {
                self.output.dropped += 1;
            }
        }
        if let Some(message) = unrecorded {
            self.fail(module, message, None);
        }
    }

    fn fail(&mut self, module: &ValidModule, message: usize, first: Option<ir::LogLine>) {
        let has_room = self.failures.len() < Self::MOST_FAILURES;
        let is_same = |it: &&mut Failure| it.module.is(module) && it.message == message;
        if let Some(known) = self.failures.iter_mut().find(is_same) {
            known.count += 1;
        } else if has_room {
            self.failures.push(Failure { module: module.clone(), message, first, count: 1 });
        }
    }

    /// `traced` are the failures whose calls the device knows.
    pub fn take_failures(&mut self, traced: &[Finding]) -> Vec<Finding> {
        self.failures.drain(..).map(|failure| failure.into_finding(traced)).collect()
    }
}

impl Failure {
    fn into_finding(self, traced: &[Finding]) -> Finding {
        let Self { module, message, first, count } = self;
        let thread = first.as_ref().map(|line| ThreadId::of(line.thread, module.group_size));
        let text = first.map(|line| format!(": {}", line.text)).unwrap_or_default();
        let mut diagnostic =
            ir::Diagnostic::error(module.messages[message].span, format!("assertion failed{text}"));
        if let Some(thread) = thread {
            diagnostic = diagnostic.with_caption(format!("in {thread}"));
        }
        if count > 1 {
            diagnostic = diagnostic.with_note(format!("this happened at least {count} times"));
        }
        let traced = traced.iter().find(|it| {
            Arc::ptr_eq(&it.sources, &module.sources) && it.diagnostic.span() == diagnostic.span()
        });
        let mut finding = Finding {
            kind: FindingKind::AssertFailed,
            diagnostic,
            sources: module.sources.clone(),
            kernel: module.name.clone(),
            element: None,
            threads: thread.into_iter().collect(),
            calls: traced.map(|it| it.calls.clone()).unwrap_or_default(),
            hidden_by_lockstep: false,
            count,
        };
        finding.note_calls();
        finding
    }
}
