//! What can go wrong that validation cannot foresee.

use std::time::Duration;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unavailable(String),
    /// Names the feature or limit that the device lacks.
    #[error("{0}")]
    Unsupported(String),
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    #[error("the work did not finish within {0:?}")]
    Timeout(Duration),
    #[error("the work was interrupted")]
    Interrupted,
    #[error("the device was lost: {0}")]
    Lost(String),
    /// A fault of ours, not of the caller.
    #[error("internal error: {0}")]
    Internal(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
