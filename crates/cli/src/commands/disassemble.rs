//! `groupshared disassemble`

use std::path::Path;

use groupshared::Shader;

use crate::Status;
use crate::error::{Result, fail};
use crate::terminal::say;

pub fn disassemble(path: &Path) -> Result<Status> {
    let shader = Shader::from_file(path)?;
    let Some(listing) = shader.disassemble()? else {
        fail!("{} is not a compiled shader, such as `fxc /Fo` writes", path.display());
    };
    say!("{}", listing.trim_end());
    Ok(Status::SUCCESS)
}
