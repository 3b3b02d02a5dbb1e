//! Kernels bound by arithmetic.

use std::array::from_fn;
use std::f64::consts::TAU;

use super::vector::Vector;
use super::{Scale, constants, hash, signed};
use crate::job::{Job, Resource};

pub fn mandelbrot(scale: Scale) -> Job {
    const ITERATIONS: u32 = 256;
    let side = scale.side(58, 1536, 8192);
    let step = 3.0 / side as f32;
    let pixel = move |index: u32| {
        let at = |origin: f64, i: u32| origin + (f64::from(i) + 0.5) * f64::from(step);
        let c = (at(-2.25, index % side), at(-1.5, index / side));
        let (mut x, mut y) = (0.0f64, 0.0f64);
        for n in 0..ITERATIONS {
            if x * x + y * y >= 256.0 {
                let count = f64::from(n) + 1.0 - (0.5 * (x * x + y * y).log2()).log2();
                let wave = |phase: f64| 0.5 + 0.5 * (TAU * (count * 0.02 + phase)).cos();
                return [wave(0.0), wave(0.15), wave(0.3), 1.0];
            }
            (x, y) = (x * x - y * y + c.0, 2.0 * x * y + c.1);
        }
        [0.0, 0.0, 0.0, 1.0]
    };
    Job {
        groups: [side.div_ceil(16), side.div_ceil(16), 1],
        constants: constants![[-2.25, -1.5, step, step], [side, side, ITERATIONS]],
        inputs: vec![],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side).picture(side)],
        check: Box::new(move |verify| verify.output(0, 400).allowing(0.005).pixels(2, pixel)),
    }
}

pub fn nbody(scale: Scale) -> Job {
    let count = scale.count(256, 8192, 262_144);
    let member = move |index: u32| match (index % 8, signed(1, index)) {
        (0..3, position) => position,
        (3, mass) => (mass / 2.0 + 1.0) / count as f32,
        (4..7, velocity) => velocity * 0.1,
        _ => 0.0,
    };
    let bodies: Vec<[f32; 8]> = (0..count).map(|i| from_fn(|m| member(8 * i + m as u32))).collect();
    let stepped = move |index: u32| {
        let body = &bodies[index as usize];
        let acceleration = bodies.iter().fold(Vector::default(), |sum, other| {
            let offset = Vector::of(other) - Vector::of(body);
            let squared = offset.dot(offset) + 0.01;
            sum + offset * (f64::from(other[3]) / (squared * squared.sqrt()))
        });
        let velocity = (Vector::of(&body[4..]) + acceleration * 0.1) * 0.99;
        let position = Vector::of(body) + velocity * 0.1;
        bytemuck::cast([position.and(body[3].into()), velocity.and(0.0)])
    };
    Job {
        groups: [count / 256, 1, 1],
        constants: constants![[count], [0.1f32, 0.01, 0.99]],
        inputs: vec![Resource::floats(8 * count, member)],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(8 * count)],
        check: Box::new(move |verify| verify.output(0, 10 * count).floats([1e-5; 8], &stepped)),
    }
}

pub fn matmul(scale: Scale) -> Job {
    let n = scale.side(32, 512, 4096);
    let element = move |index: u32| {
        let (row, column) = (index / n, index % n);
        let term = |k| f64::from(signed(7, row * n + k)) * f64::from(signed(8, k * n + column));
        [(0..n).map(term).sum()]
    };
    let tolerance = [f64::from(n) * 1e-6];
    Job {
        groups: [n / 16, n / 16, 1],
        constants: vec![n; 3],
        inputs: [7, 8].map(|seed| Resource::floats(n * n, |i| signed(seed, i))).into(),
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(n * n)],
        check: Box::new(move |verify| verify.output(0, 8 * n).floats(tolerance, element)),
    }
}

pub fn fft(scale: Scale) -> Job {
    const POINTS: u32 = 512;
    let count = scale.count(2 * POINTS, 1 << 20, 1 << 24);
    let bin = |index: u32| {
        let (first, frequency) = (index - index % POINTS, index % POINTS);
        (0..POINTS).fold([0.0; 2], |[sum_re, sum_im], n| {
            let [re, im] = [0, 1].map(|part| f64::from(signed(17, 2 * (first + n) + part)));
            let (sin, cos) = (-TAU * f64::from(frequency * n) / f64::from(POINTS)).sin_cos();
            [sum_re + re * cos - im * sin, sum_im + re * sin + im * cos]
        })
    };
    Job {
        groups: [count / POINTS, 1, 1],
        constants: vec![],
        inputs: vec![Resource::floats(2 * count, |i| signed(17, i))],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(2 * count)],
        check: Box::new(move |verify| verify.output(0, 60 * POINTS).floats([1e-3; 2], bin)),
    }
}

pub fn sha256(scale: Scale) -> Job {
    let count = scale.count(64, 1 << 18, 1 << 21);
    // The standard's constants are the first bits of the roots of the primes.
    let primes = || (2u32..).filter(|&n| (2..n).all(|divisor| n % divisor != 0)).map(f64::from);
    let fraction = |root: f64| (root.fract() * 2f64.powi(32)) as u32;
    let initial: Vec<u32> = primes().take(8).map(|prime| fraction(prime.sqrt())).collect();
    let rounds: Vec<u32> = primes().take(64).map(|prime| fraction(prime.cbrt())).collect();
    let constants = constants![initial, rounds];
    let digest = move |block: u32| {
        let mix = |x: u32, a, b| x.rotate_right(a) ^ x.rotate_right(b);
        let sum = |terms: &[u32]| terms.iter().fold(0u32, |sum, &term| sum.wrapping_add(term));
        let mut w: Vec<u32> = (0..16).map(|i| hash(13, 16 * block + i)).collect();
        for i in 16..64 {
            let (early, late) = (w[i - 15], w[i - 2]);
            let spread = [mix(early, 7, 18) ^ early >> 3, mix(late, 17, 19) ^ late >> 10];
            w.push(sum(&[w[i - 16], w[i - 7], spread[0], spread[1]]));
        }
        let mut state: [u32; 8] = from_fn(|i| initial[i]);
        for (&round, word) in rounds.iter().zip(w) {
            let [a, b, c, d, e, f, g, h] = state;
            let t = sum(&[h, mix(e, 6, 11) ^ e.rotate_right(25), e & f | !e & g, round, word]);
            let top = sum(&[t, mix(a, 2, 13) ^ a.rotate_right(22), a & b | a & c | b & c]);
            state = [top, a, b, c, d.wrapping_add(t), e, f, g];
        }
        from_fn::<_, 8, _>(|i| state[i].wrapping_add(initial[i]))
    };
    Job {
        groups: [count / 64, 1, 1],
        constants,
        inputs: vec![Resource::words(16 * count, |i| hash(13, i))],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(8 * count)],
        check: Box::new(move |verify| verify.output(0, 2000).exactly(&digest)),
    }
}
