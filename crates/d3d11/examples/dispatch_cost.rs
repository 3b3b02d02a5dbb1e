//! Times a dispatch with new constants through the Rust API, to compare with `dispatch_cost.cpp`.

use std::time::{Duration, Instant};

use groupshared::{Device, Result, Shader};

const BATCHES: u32 = 500;
/// Too few for `gpu` to submit them before the clock is read.
const DISPATCHES: u32 = 32;

fn main() -> Result<()> {
    let kind = std::env::var("GROUPSHARED_DEVICE").unwrap_or("cpu".to_owned());
    let device = Device::new(kind.parse()?)?;
    let shader = Shader::from_source("dispatch_cost.hlsl", include_str!("dispatch_cost.hlsl"));
    let sum = device.buffer(&[0u32])?;
    let mut pass = device.kernel(&shader, "main")?.bind("Sum", &sum);
    let mut best = Duration::MAX;
    for _ in 0..BATCHES {
        let start = Instant::now();
        for term in 0..DISPATCHES {
            pass.try_set("term", term)?;
            pass.dispatch([1, 1, 1])?;
        }
        best = best.min(start.elapsed());
        device.wait()?;
    }
    assert_eq!(sum.read()?, [BATCHES * DISPATCHES * (DISPATCHES - 1) / 2]);
    println!("{} ns", (best / DISPATCHES).as_nanos());
    Ok(())
}
