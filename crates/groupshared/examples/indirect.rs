//! Chains an append, a counter copy and an indirect dispatch, with no read-back in between.
//!
//! One kernel appends the primes below a limit to a list. The length of that list, which only the
//! device knows, decides how many groups then look through it for twin primes.
//!
//! `cargo run -p groupshared --example indirect [auto|gpu|cpu|check]`

use groupshared::{Device, DeviceKind, Result, Shader};

const LIMIT: u32 = 100_000;

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).map_or(Ok(DeviceKind::Auto), |name| name.parse())?;
    let device = Device::new(kind)?;
    let shader = Shader::from_source("indirect.hlsl", include_str!("indirect.hlsl"));

    let primes = device.zeroed_buffer::<u32>(LIMIT as usize)?.with_counter()?;
    let twins = device.zeroed_buffer::<u32>(LIMIT as usize)?.with_counter()?;
    let counts = device.zeroed_buffer::<u32>(4)?;
    let arguments = device.zeroed_buffer::<u32>(3)?;

    let find_primes = device.kernel(&shader, "FindPrimes")?;
    find_primes.bind("Found", &primes).set("limit", LIMIT).dispatch_threads([LIMIT, 1, 1])?;

    // The counter counts records, and a dispatch counts groups.
    primes.copy_count_to(&counts)?;
    let count_groups = device.kernel(&shader, "CountGroups")?;
    count_groups.bind("Counts", &counts).bind("Arguments", &arguments).dispatch([1, 1, 1])?;

    let find_twins = device.kernel(&shader, "FindTwins")?;
    let pass = find_twins.bind("Counts", &counts).bind("Primes", &primes).bind("Found", &twins);
    pass.dispatch_indirect(&arguments)?;

    let found = (primes.count()?, twins.count()?);
    println!("{}: {} primes below {LIMIT}, {} with a twin above", device.info(), found.0, found.1);
    assert_eq!(found, (9592, 1224));
    Ok(())
}
