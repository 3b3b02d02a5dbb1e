//! Mistakes that a kernel made while it ran.

use std::fmt;
use std::sync::Arc;

use groupshared_backend as backend;
use groupshared_ir::Location;

use crate::{Diagnostic, FindingKind, ThreadId};

/// A mistake that a kernel made while it ran. One stands for all that happened at the same lines.
/// It displays as its [`diagnostic`](Self::diagnostic).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What went wrong.
    pub kind: FindingKind,
    /// The whole explanation. Its first label is the place at fault; a race has a second.
    pub diagnostic: Diagnostic,
    /// The entry point's name.
    pub kernel: String,
    /// The variable and its element, such as `tile[3][5]`, at the first occurrence.
    pub element: Option<String>,
    /// The threads of the first occurrence, in the order of the labels.
    pub threads: Vec<ThreadId>,
    /// The calls that led to each of the first labels, innermost first: two lists for a race. A list
    /// is empty for a place in the entry point itself.
    pub calls: Vec<Vec<Call>>,
    /// Whether every occurrence of this race was within one 32-lane wave, where lockstep hides it.
    pub hidden_by_lockstep: bool,
    /// How often it happened.
    pub count: u64,
    /// For a debugger to know it again.
    pub(crate) original: Arc<backend::Finding>,
}

/// A call that led to a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The function that is called.
    pub function: String,
    /// The path or name of the file in which the call is written.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

impl Finding {
    pub(crate) fn new(found: backend::Finding) -> Self {
        let original = Arc::new(found.clone());
        let call = |site: backend::CallSite| {
            let Location { file, line, column } = found.sources.location(site.span)?;
            Some(Call { function: site.function, file: file.into(), line, column })
        };
        let calls =
            found.calls.into_iter().map(|sites| sites.into_iter().filter_map(call).collect());
        Self {
            calls: calls.collect(),
            kind: found.kind,
            diagnostic: Diagnostic::new(found.diagnostic, &found.sources),
            kernel: found.kernel,
            element: found.element,
            threads: found.threads,
            hidden_by_lockstep: found.hidden_by_lockstep,
            count: found.count,
            original,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}
