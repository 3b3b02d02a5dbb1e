//! Kernels over pictures.

use std::array::from_fn;
use std::f64::consts::PI;

use groupshared::{AddressMode, Format};

use super::{Scale, colour, constants, hash};
use crate::job::{Job, Resource, Sampling};

fn noise(seed: u32, side: u32) -> Resource {
    Resource::words(side * side, |i| hash(seed, i)).picture(side)
}

/// The index of the pixel that is `dx` and `dy` from another, or of the nearest one on the edge.
fn clamped(index: u32, [dx, dy]: [i32; 2], side: u32) -> u32 {
    let moved = |at: u32, step| at.saturating_add_signed(step).min(side - 1);
    moved(index / side, dy) * side + moved(index % side, dx)
}

/// The index of a pixel of a picture that repeats.
fn wrapped(x: i32, y: i32, side: u32) -> u32 {
    y.rem_euclid(side as i32) as u32 * side + x.rem_euclid(side as i32) as u32
}

fn weighted(taps: impl Iterator<Item = (f64, [f64; 4])>) -> [f64; 4] {
    taps.fold([0.0; 4], |sum, (weight, texel)| from_fn(|c| sum[c] + weight * texel[c]))
}

fn luma([r, g, b, _]: [f64; 4]) -> f64 {
    0.299 * r + 0.587 * g + 0.114 * b
}

pub fn blur(scale: Scale) -> Job {
    let side = scale.side(20, 2048, 8192);
    let bell = |tap: i32| (-f64::from(tap * tap) / 32.0).exp();
    let total: f64 = (-8..=8).map(bell).sum();
    let weights: [f32; 12] =
        from_fn(|i| if i <= 8 { (bell(i as i32) / total) as f32 } else { 0.0 });
    let pixel = move |index| {
        let weight = |tap: i32| f64::from(weights[tap.unsigned_abs() as usize]);
        weighted((-8..=8).map(|tap| (weight(tap), colour(2, clamped(index, [tap, 0], side)))))
    };
    Job {
        groups: [side.div_ceil(256), side, 1],
        constants: constants![weights, [side, side]],
        inputs: vec![noise(2, side)],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side).picture(side)],
        check: Box::new(move |verify| verify.output(0, 400).pixels(1, pixel)),
    }
}

pub fn resample(scale: Scale) -> Job {
    let side = scale.side(30, 2048, 8192);
    let pixel = move |index: u32| {
        let size = f64::from(side);
        let [u, v] = [index % side, index / side].map(|i| (f64::from(i) + 0.5) / size - 0.5);
        let (sin, cos) = 0.5f64.sin_cos();
        let [x, y] = [cos * u - sin * v, sin * u + cos * v].map(|t| (t * 0.9 + 0.5) * size - 0.5);
        let taps = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(dx, dy)| {
            let (column, row) = (x.floor() + dx, y.floor() + dy);
            let weight = (1.0 - (x - column).abs()) * (1.0 - (y - row).abs());
            (weight, colour(3, wrapped(column as i32, row as i32, side)))
        });
        let [r, g, b, a] = weighted(taps.into_iter());
        let curve = |c: f64| (1.0 - (-2.0 * c.max(1e-4).powf(2.2)).exp()).powf(1.0 / 2.2);
        [curve(r), curve(g), curve(b), a]
    };
    Job {
        groups: [side.div_ceil(8), side.div_ceil(8), 1],
        constants: constants![[side, side], [0.5f32, 0.9, 2.0, 2.2]],
        inputs: vec![noise(3, side)],
        samplers: vec![Sampling::Linear(AddressMode::Wrap)],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side).picture(side)],
        check: Box::new(move |verify| verify.output(0, 600).pixels(4, pixel)),
    }
}

pub fn sobel(scale: Scale) -> Job {
    let side = scale.side(30, 2048, 8192);
    let pixel = move |index| {
        let at = |dx, dy| luma(colour(14, clamped(index, [dx, dy], side)));
        let column = |dx| at(dx, -1) + 2.0 * at(dx, 0) + at(dx, 1);
        let row = |dy| at(-1, dy) + 2.0 * at(0, dy) + at(1, dy);
        let edge = (0.5 * (column(1) - column(-1)).hypot(row(1) - row(-1))).min(1.0);
        let [r, g, b, a] = colour(14, index);
        [r * (1.0 - edge), g * (1.0 - edge), b * (1.0 - edge), a]
    };
    Job {
        groups: [side.div_ceil(8), side.div_ceil(8), 1],
        constants: vec![],
        inputs: vec![noise(14, side)],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side).picture(side)],
        check: Box::new(move |verify| verify.output(0, 400).pixels(1, pixel)),
    }
}

pub fn dct(scale: Scale) -> Job {
    let side = scale.side(16, 2048, 8192);
    let basis = |frequency: u32, n: u32| {
        let gain = if frequency == 0 { 0.125f64 } else { 0.25 }.sqrt();
        gain * (PI * f64::from((2 * n + 1) * frequency) / 16.0).cos()
    };
    let coefficient = move |index: u32| {
        let (u, v) = (index % 8, index / side % 8);
        let corner = index - v * side - u;
        let term = |n: u32| {
            let sample = luma(colour(18, corner + n / 8 * side + n % 8)) - 0.5;
            sample * basis(u, n % 8) * basis(v, n / 8)
        };
        [(0..64).map(term).sum()]
    };
    Job {
        groups: [side / 8, side / 8, 1],
        constants: vec![],
        inputs: vec![noise(18, side)],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side).texture([side, side, 1], Format::R32Float)],
        check: Box::new(move |verify| verify.output(0, 6000).floats([1e-4], coefficient)),
    }
}

pub fn life(scale: Scale) -> Job {
    let side = scale.side(32, 2048, 4096);
    let cell = |index| hash(21, index) & 1;
    let next = move |index: u32| {
        let (x, y) = ((index % side) as i32, (index / side) as i32);
        let block: u32 = (0..9).map(|n| cell(wrapped(x + n % 3 - 1, y + n / 3 - 1, side))).sum();
        [u32::from(block == 3 || block == 4 && cell(index) == 1)]
    };
    Job {
        groups: [side / 16, side / 16, 1],
        constants: vec![side, side],
        inputs: vec![Resource::words(side * side, cell)],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side)],
        check: Box::new(move |verify| verify.output(0, 200).exactly(next)),
    }
}
