//! The `groupshared` command.
//!
//! Flags and job files both become a [`groupshared_jobs::Job`]. `run`, `test` and `view` differ only
//! in what they do around it.

#![forbid(unsafe_code)]
// A little of every module serves `view` alone.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

mod args;
mod commands;
mod debug;
mod error;
mod flags;
mod spelling;
mod terminal;
#[cfg(feature = "window")]
mod view;

use std::ffi::OsString;

use clap::CommandFactory;

use args::{Arguments, Command};

/// What the process should exit with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u8);

impl Status {
    const SUCCESS: Self = Self(0);
    const FAILURE: Self = Self(1);
}

/// Runs the command. The first argument is the program's name.
///
/// It takes over the process: standard input and output, the interrupt signal and the main thread.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> Status {
    groupshared_files::on_first_staging(|| {
        // Without a handler the targets are still safe; only a temporary file may stay behind.
        let _ = ctrlc::set_handler(|| groupshared_files::abandon_staging(130));
    });
    let outcome = match Arguments::read(arguments.into_iter()) {
        Ok(arguments) => execute(arguments.command),
        Err(error) => Ok(terminal::show_usage(&error)),
    };
    let report = |error: error::Error| {
        terminal::report(&error);
        Status(error.exit_status())
    };
    let status = outcome.unwrap_or_else(report);
    terminal::check_output().map_or_else(report, |()| status)
}

fn execute(command: Command) -> error::Result<Status> {
    match command {
        Command::Run(flags) => commands::run(&flags),
        Command::Test(flags) => commands::test(&flags),
        Command::Debug => debug::serve(),
        Command::Check(flags) => commands::check(&flags),
        Command::Reflect(flags) => commands::reflect(&flags),
        Command::Compile(flags) => commands::compile(&flags),
        Command::Disassemble { file } => commands::disassemble(&file),
        Command::Doctor(flags) => commands::doctor(&flags),
        #[cfg(feature = "window")]
        Command::View(flags) => view::view(&flags),
        #[cfg(not(feature = "window"))]
        Command::View(_) => Err(error::Error::new("this build lacks the cargo feature `window`")),
        Command::Schema => {
            terminal::say!("{}", groupshared_jobs::SCHEMA.trim_end());
            Ok(Status::SUCCESS)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "groupshared", &mut script);
            terminal::say!("{}", String::from_utf8_lossy(&script).trim_end());
            Ok(Status::SUCCESS)
        }
    }
}
