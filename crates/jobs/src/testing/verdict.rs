//! What a test comes to.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use groupshared::{Diagnostic, Feature, Finding, Limit};

use crate::{Error, counted};

/// One run of one test. It displays as its name, its device and its verdict.
#[derive(Clone, Debug)]
pub struct Record {
    /// The [job's](crate::Job::name).
    pub name: String,
    /// The [bench's label](crate::Bench::label), and the wave size if one was chosen.
    pub device: String,
    /// Without compiling the source.
    pub time: Duration,
    /// What came of it.
    pub verdict: Verdict,
    /// The checker's warnings that were neither expected, allowed nor denied.
    pub warnings: Vec<Finding>,
}

/// What came of a test.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It met every expectation.
    Passed,
    /// It will, once the [blessings](crate::Blessings) are saved.
    Blessed,
    /// It says nothing about this device.
    Skipped(Skip),
    /// For one reason or more.
    Failed(Vec<Failure>),
}

/// Why a test says nothing about a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Skip {
    /// The test `requires` this.
    Lacks(Feature),
    /// The test's `requires_limit` is not met.
    Limit {
        /// Which one.
        limit: Limit,
        /// The device's.
        found: u64,
        /// The least that the test needs.
        least: u64,
    },
    /// The device cannot be had with the test's wave size.
    Unavailable(groupshared::Error),
    /// It failed, as its `known_failure` says for this reason.
    KnownFailure(String),
}

/// One reason why a test failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Failure {
    /// It could not be compiled, run or compared.
    Error(Error),
    /// The checker found an error, or a warning that is denied.
    Finding(Finding),
    /// The compiler gave a warning that is denied.
    Warning(Diagnostic),
    /// An expected text did not occur.
    MissingMessage {
        /// Where it should have.
        kind: MessageKind,
        /// The text.
        expected: String,
        /// All that was there instead.
        found: String,
    },
    /// A result is not the expected one.
    Differs {
        /// The resource.
        name: String,
        /// How.
        difference: Difference,
        /// For a 2D texture, a picture in which the texels that differ are red.
        picture: Option<PathBuf>,
        /// If nothing was expected: the device and wave size that gave other results.
        baseline: Option<String>,
    },
    /// A hidden counter is not the expected one.
    Counter {
        /// The resource.
        name: String,
        /// Its counter.
        found: u32,
        /// What the job says.
        expected: groupshared::Number,
    },
    /// It passes although this key of its `known_failure` says otherwise.
    UnexpectedPass(String),
}

/// The texts that a test can expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    /// `expect_error`
    Error,
    /// `expect_warning`
    Warning,
    /// `expect_printed`
    Printed,
}

/// How a result differs from the expected one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Difference {
    /// In the number of elements.
    Length {
        /// The result's.
        found: usize,
        /// The expectation's.
        expected: usize,
    },
    /// In their values.
    Values {
        /// The elements or texels that differ by more than the tolerance.
        differing: usize,
        /// How many may, by `outliers`.
        allowed: usize,
        /// All of them.
        total: usize,
        /// Whether they are texels.
        is_texture: bool,
        /// Whether they were compared in any order.
        any_order: bool,
        /// The first few scalars that differ.
        first: Vec<Mismatch>,
    },
}

/// A scalar that differs. Its values are written as exactly as its type needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Such as `[3].position.x` or `(2, 1).r`.
    pub label: String,
    /// The result's value.
    pub found: String,
    /// The expectation's value.
    pub expected: String,
}

impl Verdict {
    /// Whether it is anything but a failure.
    pub fn is_pass(&self) -> bool {
        !matches!(self, Self::Failed(_))
    }
}

impl<E: Into<Error>> From<E> for Verdict {
    fn from(error: E) -> Self {
        Self::Failed(vec![Failure::Error(error.into())])
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}] ", self.name, self.device)?;
        match &self.verdict {
            Verdict::Passed => f.write_str("passed"),
            Verdict::Blessed => f.write_str("was blessed"),
            Verdict::Skipped(why) => write!(f, "was skipped: {why}"),
            Verdict::Failed(failures) => {
                f.write_str("failed:")?;
                failures.iter().try_for_each(|failure| write!(f, "\n{failure}"))
            }
        }
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lacks(feature) => write!(f, "the device lacks {feature}"),
            Self::Limit { limit, found, least } => {
                write!(f, "the device's {limit} limit is {found}, not {least}")
            }
            Self::Unavailable(error) => error.fmt(f),
            Self::KnownFailure(reason) => write!(f, "known failure: {reason}"),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(error) => error.fmt(f),
            Self::Finding(finding) => finding.fmt(f),
            Self::Warning(warning) => warning.fmt(f),
            Self::MissingMessage { kind, expected, found } => {
                let what = match kind {
                    MessageKind::Error => "an error",
                    MessageKind::Warning => "a warning",
                    MessageKind::Printed => "printed text",
                };
                write!(f, "expected {what} with {expected:?}, found")?;
                if found.is_empty() { f.write_str(" none") } else { write!(f, ":\n{found}") }
            }
            Self::Differs { name, difference, picture, baseline } => {
                baseline.iter().try_for_each(|label| write!(f, "compared with [{label}], "))?;
                write!(f, "`{name}` {difference}")?;
                picture.iter().try_for_each(|path| write!(f, "\n  see {}", path.display()))
            }
            Self::Counter { name, found, expected } => {
                write!(f, "the counter of `{name}` is {found}, expected {expected}")
            }
            Self::UnexpectedPass(key) => write!(f, "it passes, so remove `known_failure.{key}`"),
        }
    }
}

/// Follows the name of the resource.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Length { found, expected } => {
                write!(f, "has {}, expected {expected}", counted(found, "element"))
            }
            Self::Values { differing, allowed, total, is_texture, any_order, ref first } => {
                let noun = if is_texture { "texel" } else { "element" };
                write!(f, "differs in {differing} of {}", counted(total, noun))?;
                if allowed > 0 {
                    write!(f, ", and may in {allowed}")?;
                }
                if any_order {
                    f.write_str(", whatever the order")?;
                }
                first.iter().try_for_each(|Mismatch { label, found, expected }| {
                    write!(f, "\n  {label} is {found}, expected {expected}")
                })
            }
        }
    }
}
