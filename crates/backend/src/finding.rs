//! What the `check` device reports about a dispatch.

use std::fmt;
use std::sync::Arc;

use groupshared_ir::{Diagnostic, Severity, SourceMap};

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
    /// Whether every occurrence of this race was within one 32-lane wave, where lockstep hides it.
    pub hidden_by_lockstep: bool,
    pub count: u64,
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
    /// An `assert` fails.
    AssertFailed,
    /// A buffer or texture is accessed out of range.
    ResourceOutOfRange,
    /// A record is appended to a full buffer.
    AppendOverflow,
    /// A record is consumed from an empty buffer.
    ConsumeUnderflow,
    /// A dispatch has more groups on an axis than Direct3D allows.
    TooManyGroups,
    /// Arithmetic on finite values yields NaN or infinity. Found on request.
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
            Self::AssertFailed => "assert-failed",
            Self::ResourceOutOfRange => "resource-out-of-range",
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
