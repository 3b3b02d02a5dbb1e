use std::process::ExitCode;

fn main() -> ExitCode {
    groupshared_cli::main(std::env::args_os()).0.into()
}
