//! What the `check` device reports about a dispatch.

use std::fmt;
use std::sync::Arc;

use groupshared_ir::{Diagnostic, Severity, SourceMap, Span};

/// A mistake that a kernel made while it ran. One stands for all that happened at the same lines.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// The whole explanation. Its first label is the place at fault; a race has a second.
    pub diagnostic: Diagnostic,
    pub sources: Arc<SourceMap>,
    /// The entry point's name.
    pub kernel: String,
    /// The variable or resource and its element, such as `tile[3][5]`, at the first occurrence.
    pub element: Option<String>,
    /// The threads of the first occurrence, in the order of the labels.
    pub threads: Vec<ThreadId>,
    /// The calls that led to each of the first labels, innermost first.
    pub calls: Vec<Vec<CallSite>>,
    /// Whether every occurrence of this race was within one 32-lane wave, where lockstep hides it.
    pub hidden_by_lockstep: bool,
    pub count: u64,
}

/// A call that was in progress.
#[derive(Clone, Debug)]
pub struct CallSite {
    /// The function that is called.
    pub function: String,
    pub span: Span,
}

impl Finding {
    /// Starts the notes with one for each label that is inside a call, with a line for each call.
    pub fn note_calls(&mut self) {
        let inside = self.diagnostic.labels.iter().zip(&self.calls).filter(|(_, c)| !c.is_empty());
        let notes: Vec<_> =
            inside.map(|(label, calls)| self.note_on_calls(label.0, calls)).collect();
        self.diagnostic.notes.splice(..0, notes);
    }

    fn note_on_calls(&self, span: Span, calls: &[CallSite]) -> String {
        /// So many of the innermost calls are shown, and as many of the outermost.
        const SHOWN: usize = 4;
        let place = |span| self.sources.location(span).map(|at| at.to_string()).unwrap_or_default();
        let callers = calls[1..].iter().map(|call| &call.function).chain([&self.kernel]);
        let mut lines: Vec<_> = (calls.iter().zip(callers))
            .map(|(call, caller)| format!("\n  called from `{caller}` at {}", place(call.span)))
            .collect();
        if lines.len() > 2 * SHOWN + 1 {
            let hidden = SHOWN..lines.len() - SHOWN;
            lines.splice(hidden.clone(), [format!("\n  through {} more calls", hidden.len())]);
        }
        format!("note: {} is in `{}`{}", place(span), calls[0].function, lines.concat())
    }
}

/// The kinds of mistake that the `check` device finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FindingKind {
    /// Two threads reach the same memory in no set order, and at least one changes it.
    Race,
    /// Only part of a group reaches a barrier.
    DivergentBarrier,
    /// A value from groupshared memory, a local or an `out` parameter is used but was never written.
    Uninitialized,
    /// A groupshared or local array is indexed out of range.
    IndexOutOfRange,
    /// A byte address is not a multiple of four.
    UnalignedAddress,
    /// A wave operation reads a lane that is not active.
    InactiveLane,
    /// A derivative is taken where only part of a quad runs.
    DivergentDerivative,
    /// An `assert` fails.
    AssertFailed,
    /// A buffer or texture is accessed out of range.
    ResourceOutOfRange,
    /// An element of an unbounded array or a heap is empty, or does not suit the declaration.
    BadDescriptor,
    /// The index of such an element differs within a wave, without `NonUniformResourceIndex`.
    NonUniformIndex,
    /// A record is appended to a full buffer.
    AppendOverflow,
    /// A record is consumed from an empty buffer.
    ConsumeUnderflow,
    /// A dispatch has more groups on an axis than Direct3D allows. An indirect one is dropped.
    TooManyGroups,
    /// Arithmetic makes a NaN or an infinity that reaches a resource. Found on request.
    NonFinite,
    /// Part of an output is never written. Found on request.
    UnwrittenOutput,
}

impl FindingKind {
    /// The name in messages, in JSON and in the marker that allows the finding.
    pub fn name(self) -> &'static str {
        match self {
            Self::Race => "race",
            Self::DivergentBarrier => "divergent-barrier",
            Self::Uninitialized => "uninitialized",
            Self::IndexOutOfRange => "index-out-of-range",
            Self::UnalignedAddress => "unaligned-address",
            Self::InactiveLane => "inactive-lane",
            Self::DivergentDerivative => "divergent-derivative",
            Self::AssertFailed => "assert-failed",
            Self::ResourceOutOfRange => "resource-out-of-range",
            Self::BadDescriptor => "bad-descriptor",
            Self::NonUniformIndex => "non-uniform-index",
            Self::AppendOverflow => "append-overflow",
            Self::ConsumeUnderflow => "consume-underflow",
            Self::TooManyGroups => "too-many-groups",
            Self::NonFinite => "non-finite",
            Self::UnwrittenOutput => "unwritten-output",
        }
    }

    /// Whether this is an error. The rest are warnings, about what has a defined result.
    pub fn is_error(self) -> bool {
        self <= Self::AssertFailed
    }
}

impl From<FindingKind> for Severity {
    fn from(kind: FindingKind) -> Self {
        if kind.is_error() { Self::Error } else { Self::Warning }
    }
}

/// One thread of a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadId {
    /// `SV_GroupID`
    pub group: [u32; 3],
    /// `SV_GroupThreadID`
    pub thread: [u32; 3],
}

impl ThreadId {
    /// The one with an `SV_DispatchThreadID`, given the size of a group.
    pub fn of(in_dispatch: [u32; 3], group_size: [u32; 3]) -> Self {
        Self {
            group: std::array::from_fn(|axis| in_dispatch[axis] / group_size[axis]),
            thread: std::array::from_fn(|axis| in_dispatch[axis] % group_size[axis]),
        }
    }

    /// Its `SV_DispatchThreadID`, given the size of a group.
    pub fn in_dispatch(self, group_size: [u32; 3]) -> [u32; 3] {
        std::array::from_fn(|at| {
            self.group[at].wrapping_mul(group_size[at]).wrapping_add(self.thread[at])
        })
    }
}

impl fmt::Display for ThreadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([x, y, z], [gx, gy, gz]) = (self.thread, self.group);
        write!(f, "thread ({x}, {y}, {z}) of group ({gx}, {gy}, {gz})")
    }
}

/// The findings that are looked for only on request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckOptions {
    /// [`FindingKind::NonFinite`]
    pub non_finite: bool,
    /// [`FindingKind::UnwrittenOutput`]
    pub unwritten_outputs: bool,
}
