//! Mistakes that a kernel made while it ran.

use std::fmt;

use groupshared_backend as backend;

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
    /// Whether every occurrence of this race was within one 32-lane wave, where lockstep hides it.
    pub hidden_by_lockstep: bool,
    /// How often it happened.
    pub count: u64,
}

impl Finding {
    pub(super) fn new(found: backend::Finding) -> Self {
        Self {
            kind: found.kind,
            diagnostic: Diagnostic::new(found.diagnostic, &found.sources),
            kernel: found.kernel,
            element: found.element,
            threads: found.threads,
            hidden_by_lockstep: found.hidden_by_lockstep,
            count: found.count,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}
