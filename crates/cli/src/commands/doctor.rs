//! `groupshared doctor`

use std::process::ExitCode;

use crate::args::Doctor;
use crate::error::Result;
use crate::terminal::say;

pub fn doctor(_: &Doctor) -> Result<ExitCode> {
    groupshared::Device::list().iter().for_each(|info| say!("{info}"));
    Ok(ExitCode::SUCCESS)
}
