//! What can go wrong.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use groupshared_backend as backend;

use crate::{Diagnostics, closest_name};

/// The result of a call to this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a shader, a call or a device.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `?` in `main` are readable.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The operating system's reason.
        cause: Arc<io::Error>,
    },
    /// The shader does not compile.
    #[error("{0}")]
    Compile(Diagnostics),
    /// The shader has no resource or constant of this name.
    #[error("the shader has no {what} named `{name}`{}", did_you_mean(suggestion))]
    #[non_exhaustive]
    UnknownName {
        /// `"resource"` or `"constant"`.
        what: &'static str,
        /// The name asked for.
        name: String,
        /// A declared name that is much like it.
        suggestion: Option<String>,
    },
    /// The kernel uses resources that were not bound.
    #[error("nothing is bound to `{}`", variables.join("`, `"))]
    #[non_exhaustive]
    Unbound {
        /// The shader's names for them.
        variables: Vec<String>,
    },
    /// A resource does not suit the variable it was bound to.
    #[error("cannot bind `{variable}`: {reason}{}", remedy.map_or("", Remedy::advice))]
    #[non_exhaustive]
    Binding {
        /// The shader's variable.
        variable: String,
        /// What does not suit.
        reason: String,
        /// What would, where a caller may want to say so in its own terms.
        remedy: Option<Remedy>,
    },
    /// A value does not suit the constant it was given for.
    #[error("cannot set `{variable}`: {reason}")]
    #[non_exhaustive]
    Constant {
        /// The shader's variable.
        variable: String,
        /// What does not suit.
        reason: String,
    },
    /// A Rust type is not laid out as the shader's is.
    #[error("the Rust type does not match `{variable}`: {reason}")]
    #[non_exhaustive]
    Layout {
        /// The shader's variable.
        variable: String,
        /// The first part that differs, such as `lights[1].colour`. Empty for the whole type.
        field: String,
        /// That part's offset in Rust and in the shader, if that is the difference.
        offsets: Option<(usize, usize)>,
        /// The difference in words.
        reason: String,
    },
    /// A dispatch would write a buffer, or a texture's mip and slice, that is also bound elsewhere.
    #[error(
        "`{written}` is writable and shares its {shared} with `{other}`; \
         Direct3D would leave one of them unbound"
    )]
    #[non_exhaustive]
    Hazard {
        /// The writable variable.
        written: String,
        /// The other variable.
        other: String,
        /// What they share.
        shared: String,
    },
    /// A size, range, format or option makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// There is no such device, or none that meets the requirements.
    #[error("{0}")]
    Unavailable(String),
    /// The device or target lacks the feature that this names, or a limit was passed.
    #[error("{0}")]
    Unsupported(String),
    /// Memory ran out.
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    /// Work ran for longer than the [timeout](crate::Device::set_timeout).
    #[error("the work did not finish within the timeout of {0:?}")]
    Timeout(Duration),
    /// The calling thread's [`Interrupt`](crate::Interrupt) is raised.
    #[error("the work was interrupted")]
    Interrupted,
    /// The device stopped working, and must be made anew.
    #[error("the device was lost: {0}")]
    Lost(String),
    /// A fault in this library. Please report it.
    #[error("internal error: {0}")]
    Internal(String),
}

/// What would make a [binding](Error::Binding) work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// A sampler that has a comparison.
    Comparison,
    /// A view of the texture in a format that is not sRGB.
    LinearFormat,
}

impl Remedy {
    fn advice(self) -> &'static str {
        match self {
            Self::Comparison => "; it needs a sampler made `with_comparison`",
            Self::LinearFormat => "; bind a view made `with_format` that is not sRGB",
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    // Not a `From`, which would make the backend's type part of the public interface.
    pub(crate) fn from_backend(error: backend::Error) -> Self {
        match error {
            backend::Error::Unavailable(why) => Self::Unavailable(why),
            backend::Error::Unsupported(why) => Self::Unsupported(why),
            backend::Error::OutOfMemory(why) => Self::OutOfMemory(why),
            backend::Error::Timeout(limit) => Self::Timeout(limit),
            backend::Error::Interrupted => Self::Interrupted,
            backend::Error::Lost(why) => Self::Lost(why),
            backend::Error::Internal(why) => Self::Internal(why),
        }
    }

    pub(crate) fn unknown_name<S: AsRef<str>>(
        what: &'static str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let suggestion = closest_name(name, known.iter().map(S::as_ref)).map(String::from);
        Self::UnknownName { what, name: name.to_owned(), suggestion }
    }
}

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

pub(crate) fn did_you_mean(suggestion: &Option<String>) -> String {
    suggestion.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
