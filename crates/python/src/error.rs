//! Turns the libraries' errors into the exceptions of `groupshared._errors`.

use groupshared as gs;
use groupshared_canvas as canvas;
use groupshared_files as files;
use groupshared_jobs as jobs;
use pyo3::prelude::*;

use crate::{from_package, records};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An exception that can be made without the GIL.
pub struct Error(Box<Cause>);

enum Cause {
    Python(PyErr),
    Ours { class: &'static str, message: String, detail: Detail },
}

/// What an exception has besides its message.
enum Detail {
    None,
    Variable(String),
    Diagnostics(gs::Diagnostics),
    Place { file: String, line: usize },
}

/// Returns early with an `InvalidError`.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::error::Error::invalid(format!($($message)+)).into())
    };
}
pub(crate) use refuse;

impl Error {
    pub fn new(class: &'static str, message: impl ToString) -> Self {
        Self::detailed(class, message.to_string(), Detail::None)
    }

    fn detailed(class: &'static str, message: String, detail: Detail) -> Self {
        Self(Box::new(Cause::Ours { class, message, detail }))
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new("InvalidError", message)
    }

    pub fn about(variable: &str, message: String) -> Self {
        Self::detailed("BindingError", message, Detail::Variable(variable.into()))
    }

    /// Makes an error about a value one about the variable that it was for.
    pub fn during(self, action: &str, variable: &str) -> Self {
        match *self.0 {
            Cause::Ours { class: "InvalidError", message, .. } => {
                Self::about(variable, format!("cannot {action} `{variable}`: {message}"))
            }
            _ => self,
        }
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match *error.0 {
            Cause::Python(error) => error,
            Cause::Ours { class, message, detail } => Python::attach(|py| {
                exception(py, class, message, detail).map_or_else(|error| error, Self::from_value)
            }),
        }
    }
}

fn exception<'py>(
    py: Python<'py>,
    class: &str,
    message: String,
    detail: Detail,
) -> PyResult<Bound<'py, PyAny>> {
    let exception = from_package(py, "_errors", class)?.call1((message,))?;
    match detail {
        Detail::None => {}
        Detail::Variable(name) => exception.setattr("variable", name)?,
        Detail::Diagnostics(list) => {
            exception.setattr("diagnostics", records::diagnostics(py, &list)?)?;
        }
        Detail::Place { file, line } => {
            exception.setattr("file", file)?;
            exception.setattr("line", line)?;
        }
    }
    Ok(exception)
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(Box::new(Cause::Python(error)))
    }
}

impl From<gs::Error> for Error {
    fn from(error: gs::Error) -> Self {
        use gs::Error::*;
        let message = error.to_string();
        let class = match error {
            Compile(list) => {
                return Self::detailed("CompileError", message, Detail::Diagnostics(list));
            }
            Binding { variable, reason, remedy: Some(gs::Remedy::Comparison), .. } => {
                let advice = "it needs a `Sampler` with `compare`";
                return Self::about(
                    &variable,
                    format!("cannot bind `{variable}`: {reason}; {advice}"),
                );
            }
            UnknownName { name: variable, .. }
            | Binding { variable, .. }
            | Constant { variable, .. }
            | Layout { variable, .. }
            | Hazard { written: variable, .. } => return Self::about(&variable, message),
            Unbound { variables, .. } => return Self::about(&variables[0], message),
            Io { .. } => "FileError",
            Invalid(_) => "InvalidError",
            Unavailable(_) => "UnavailableError",
            Unsupported(_) => "UnsupportedError",
            OutOfMemory(_) => "OutOfMemoryError",
            Timeout(_) => "DeviceTimeoutError",
            Interrupted => "InterruptError",
            Lost(_) => "DeviceLostError",
            Internal(_) => "InternalError",
            _ => "Error",
        };
        Self::new(class, message)
    }
}

impl From<files::Error> for Error {
    fn from(error: files::Error) -> Self {
        match (&error, error.cause()) {
            (_, files::Error::Device(cause)) => cause.clone().into(),
            (_, files::Error::OutOfMemory { .. }) => Self::new("OutOfMemoryError", error),
            (files::Error::Read { .. } | files::Error::Write { .. } | files::Error::Io(_), _) => {
                Self::new("FileError", error)
            }
            _ => Self::invalid(error),
        }
    }
}

impl From<files::ArrayError> for Error {
    fn from(error: files::ArrayError) -> Self {
        Self::invalid(error)
    }
}

impl From<jobs::Error> for Error {
    fn from(error: jobs::Error) -> Self {
        use gs::Error::*;
        if let jobs::Fault::Device(
            cause @ (Compile(_) | Unavailable(_) | Timeout(_) | Interrupted | Lost(_)),
        ) = error.fault()
        {
            return cause.clone().into();
        }
        let place = error.place().location().map_or(Detail::None, |location| Detail::Place {
            file: location.file.display().to_string(),
            line: location.line,
        });
        let message = error.to_string();
        Self::detailed("JobError", message.trim_start_matches("error: ").into(), place)
    }
}

impl From<jobs::Fault> for Error {
    fn from(fault: jobs::Fault) -> Self {
        Self::invalid(fault)
    }
}

impl From<canvas::Error> for Error {
    fn from(error: canvas::Error) -> Self {
        match error {
            canvas::Error::Device(cause) => cause.into(),
            canvas::Error::Io { .. } => Self::new("FileError", error),
            _ => Self::invalid(error),
        }
    }
}
