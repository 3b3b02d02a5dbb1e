//! Kernels that do little but cooperate through groupshared memory.

use std::array::from_fn;

use super::{Scale, hash, unit};
use crate::job::{Job, Resource};

pub fn reduce(scale: Scale) -> Job {
    let count = scale.count(3000, 1 << 24, 3 << 24);
    let groups = count.div_ceil(1024);
    let fault = move |group: u32, [word]: [u32; 1]| {
        let run = group * 1024..count.min((group + 1) * 1024);
        let sum: f64 = run.map(|i| f64::from(unit(5, i))).sum();
        let got = f64::from(f32::from_bits(word));
        let is_close = (got - sum).abs() < 1e-5 * sum;
        (!is_close).then(|| format!("is {got}, not {sum}"))
    };
    Job {
        groups: [groups, 1, 1],
        constants: vec![count],
        inputs: vec![Resource::floats(count, |i| unit(5, i))],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(groups)],
        check: Box::new(move |verify| verify.output(0, 8192).each(fault)),
    }
}

pub fn scan(scale: Scale) -> Job {
    let count = scale.count(1024, 1 << 22, 3 << 23);
    let value = |index| hash(6, index) & 255;
    let prefixes = move |group: u32| {
        let mut sum = 0;
        from_fn::<_, 512, _>(|lane| {
            let before = sum;
            sum += value(512 * group + lane as u32);
            before
        })
    };
    let total = move |group: u32| [(512 * group..512 * (group + 1)).map(value).sum()];
    Job {
        groups: [count / 512, 1, 1],
        constants: vec![],
        inputs: vec![Resource::words(count, value)],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(count), Resource::zeros(count / 512)],
        check: Box::new(move |verify| {
            verify.output(0, 4096).exactly(prefixes)?;
            verify.output(1, 4096).exactly(total)
        }),
    }
}

pub fn histogram(scale: Scale) -> Job {
    let count = scale.count(6000, 1 << 24, 1 << 27);
    let pixels = Resource::words(count, |i| hash(4, i));
    let mut bins = [0; 256];
    for pixel in &pixels.words {
        let [r, g, b, _] = pixel.to_le_bytes().map(usize::from);
        bins[(54 * r + 183 * g + 19 * b) >> 8] += 1;
    }
    Job {
        groups: [count.div_ceil(4096), 1, 1],
        constants: vec![count],
        inputs: vec![pixels],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(256)],
        check: Box::new(move |verify| verify.output(0, 1).exactly(|bin| [bins[bin as usize]])),
    }
}

pub fn bitonic(scale: Scale) -> Job {
    let count = scale.count(2048, 1 << 20, 1 << 25);
    let sorted = |group: u32| {
        let mut run: [u32; 1024] = from_fn(|i| hash(9, 1024 * group + i as u32));
        run.sort_unstable();
        run
    };
    Job {
        groups: [count / 1024, 1, 1],
        constants: vec![],
        inputs: vec![Resource::words(count, |i| hash(9, i))],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(count)],
        check: Box::new(move |verify| verify.output(0, 30_000).exactly(sorted)),
    }
}
