//! Compiles the HLSL to IR, which would otherwise cost every process milliseconds.

#[expect(dead_code, reason = "only the names are needed here")]
#[path = "src/routine.rs"]
mod routine;
#[path = "src/stored.rs"]
mod stored;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use groupshared_hlsl::{Library, Options, Source, Unit};
use stored::{Index, Stored};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=hlsl");
    let unit = Unit::parse(&Source::from_file("hlsl/prelude.hlsl")?, &Options::default())?;
    let Library { module, functions: routines } = unit.library(routine::NAMES)?;

    let mut code = Vec::new();
    let starts = module.functions.as_slice().iter().map(|function| {
        let start = code.len() as u32;
        function.write(&mut code);
        start
    });
    let index = Index {
        starts: starts.collect(),
        routines,
        variables: module.variables,
        resource_names: module.resources.as_slice().iter().map(|r| r.name.clone()).collect(),
    };
    let mut bytes = Vec::new();
    index.write(&mut bytes);
    bytes.extend(code);
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("prelude.bin"), bytes)?)
}
