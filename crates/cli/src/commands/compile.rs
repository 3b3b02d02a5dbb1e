//! `groupshared compile`

use groupshared::Program;
use groupshared_files as files;
use groupshared_jobs::Sources;

use super::{open_shader, report_warnings};
use crate::Status;
use crate::args::Compile;
use crate::error::{Error, Result};

pub fn compile(flags: &Compile) -> Result<Status> {
    let translate: fn(&Program) -> groupshared::Result<Vec<u8>> =
        match files::extension(&flags.output).as_str() {
            "spv" => {
                |program| Ok(program.to_spirv()?.into_iter().flat_map(u32::to_le_bytes).collect())
            }
            "metal" => |program| program.to_msl().map(String::into_bytes),
            "wgsl" => |program| program.to_wgsl().map(String::into_bytes),
            _ => {
                let path = flags.output.display();
                return Err(Error::WrongFlags(format!(
                    "cannot write {path}: the output ends in .spv, .metal or .wgsl"
                )));
            }
        };
    let program =
        open_shader(&flags.file, &flags.shader)?.compile(flags.shader.entry.as_deref())?;
    let sources: Sources = program.includes().chain([flags.file.clone()]).collect();
    sources.check(&flags.output)?;
    report_warnings(program.warnings(), &flags.shader)?;
    files::write_file(&flags.output, &translate(&program)?)?;
    Ok(Status::SUCCESS)
}
