//! The commands other than `test` and `view`, and what they all share.

mod check;
mod compile;
mod disassemble;
mod doctor;
mod json;
mod junit;
mod profile;
mod reflect;
mod run;
mod table;
mod test;
mod walk;

use std::path::Path;

use groupshared::{Device, Diagnostic, Shader};
use groupshared_files as files;
use groupshared_jobs::{Language, counted};

pub use check::check;
pub use compile::compile;
pub use disassemble::disassemble;
pub use doctor::doctor;
pub use reflect::reflect;
pub use run::{is_fatal, job_to_run, open_device, run, run_frames};
pub use table::print_table;
pub use test::test;

use crate::Status;
use crate::args::ShaderFlags;
use crate::error::{Result, fail};
use crate::terminal;

pub fn status(is_success: bool) -> Status {
    if is_success { Status::SUCCESS } else { Status::FAILURE }
}

fn open_shader(path: &Path, flags: &ShaderFlags) -> Result<Shader> {
    if files::extension(path) == "toml" {
        fail!("{} is a job; name the shader that it runs", path.display());
    }
    let mut language = Language::default();
    flags.apply_to_language(&mut language);
    Ok(language.configure(Shader::from_file(path)?))
}

/// Shows warnings, and fails if they are denied.
fn report_warnings<'a>(
    warnings: impl IntoIterator<Item = &'a Diagnostic>,
    flags: &ShaderFlags,
) -> Result<()> {
    // Several entry points may reach one line.
    let mut seen = std::collections::HashSet::new();
    let texts = warnings.into_iter().map(Diagnostic::to_string);
    let count =
        texts.filter(|text| seen.insert(text.clone())).inspect(|t| terminal::report(t)).count();
    if flags.deny_warnings && count > 0 {
        fail!("--deny-warnings makes {} fatal", counted(count, "warning"));
    }
    Ok(())
}

/// The lines from `printf` since the last call.
pub fn take_printed(device: &Device) -> Vec<String> {
    // A device that has failed says so wherever it is waited for.
    let output = device.take_output().unwrap_or_default();
    if output.dropped > 0 {
        terminal::warn(format_args!(
            "there was no room for {} more from `printf`",
            counted(output.dropped as usize, "line")
        ));
    }
    output.lines.iter().map(ToString::to_string).collect()
}
