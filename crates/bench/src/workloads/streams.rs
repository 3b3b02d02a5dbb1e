//! Kernels bound by memory.

use std::array::from_fn;

use anyhow::{Result, ensure};
use groupshared::Format;

use super::vector::Vector;
use super::{Scale, constants, hash, signed, unit};
use crate::job::{Job, Resource};
use crate::verify::Verifier;

pub fn saxpy(scale: Scale) -> Job {
    let count = scale.count(2000, 1 << 24, 3 << 24);
    let sum = |i| [(0.5 * signed(11, i) + signed(12, i)).to_bits()];
    Job {
        groups: [count.div_ceil(1024), 1, 1],
        constants: constants![[0.5f32], [count / 4]],
        inputs: vec![Resource::floats(count, |i| signed(11, i))],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::floats(count, |i| signed(12, i))],
        check: Box::new(move |verify| verify.output(0, 16).exactly(sum)),
    }
}

pub fn particles(scale: Scale) -> Job {
    let count = scale.count(700, 1 << 21, 1 << 23);
    let word =
        |index: u32| if index % 8 == 7 { index / 8 } else { particle_float(index).to_bits() };
    Job {
        groups: [count.div_ceil(256), 1, 1],
        constants: constants![[0.0f32, -9.8, 0.0, 0.125, 0.1, 0.5], [count]],
        inputs: vec![],
        samplers: vec![],
        chain: vec![],
        outputs: vec![
            Resource::words(8 * count, word).counted(count),
            Resource::zeros(8 * count).counted(0),
        ],
        check: Box::new(move |verify| check_particles(verify, count)),
    }
}

fn particle_float(index: u32) -> f32 {
    match (index % 8, signed(10, index)) {
        (1 | 3, height_or_life) => height_or_life.abs(),
        (4..7, velocity) => 4.0 * velocity,
        (_, other) => other,
    }
}

fn check_particles(verify: &Verifier<'_>, count: u32) -> Result<()> {
    let mut awaited: Vec<bool> = (0..count).map(|id| particle_float(8 * id + 3) > 0.125).collect();
    let survivors = awaited.iter().filter(|&&survives| survives).count() as u32;
    let counters = [0, 1].map(|register| verify.outputs[register].counter);
    ensure!(
        counters == [Some(0), Some(survivors)],
        "counters are {counters:?}, not 0, {survivors}"
    );
    for record in &verify.outputs[1].words.as_chunks::<8>().0[..survivors as usize] {
        let is_awaited = awaited.get_mut(record[7] as usize).is_some_and(std::mem::take);
        ensure!(is_awaited, "particle {} is dead, unknown or appended twice", record[7]);
    }
    verify.output(1, 100).each(|index, record: [u32; 8]| {
        let expected = moved_particle(record[7]).filter(|_| index < survivors)?;
        let got = record.map(f32::from_bits);
        let is_close = expected.iter().zip(got).all(|(a, b)| (a - f64::from(b)).abs() <= 1e-5);
        (!is_close).then(|| format!("is {:?}, not {expected:?}", &got[..7]))
    })
}

/// `None` if the particle ends so near the ground that rounding decides whether it bounces.
fn moved_particle(id: u32) -> Option<[f64; 7]> {
    let before: [f32; 7] = from_fn(|member| particle_float(8 * id + member as u32));
    let velocity = Vector::of(&before[4..]);
    let velocity =
        velocity + (Vector([0.0, -9.8, 0.0]) - velocity * (0.1 * velocity.length())) * 0.125;
    let ([x, y, z], [vx, vy, vz]) = ((Vector::of(&before) + velocity * 0.125).0, velocity.0);
    let vy = if y < 0.0 { -0.5 * vy } else { vy };
    (y.abs() > 1e-5).then_some([x, y.abs(), z, f64::from(before[3]) - 0.125, vx, vy, vz])
}

pub fn transpose(scale: Scale) -> Job {
    let height = scale.side(32, 2048, 4096);
    let width = 2 * height;
    let moved = move |index: u32| [hash(19, index % height * width + index / height)];
    Job {
        groups: [width / 32, height / 32, 1],
        constants: vec![width, height],
        inputs: vec![Resource::words(width * height, |i| hash(19, i))],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(width * height)],
        check: Box::new(move |verify| verify.output(0, 30).exactly(moved)),
    }
}

pub fn jacobi(scale: Scale) -> Job {
    let side = scale.side(16, 128, 512);
    let size = [side, side, side.min(128)];
    let count = size.iter().product();
    let relaxed = move |index: u32| {
        let strides = [1, side, side * side];
        let neighbours = strides.into_iter().zip(size).flat_map(|(stride, length)| {
            let at = index / stride % length;
            [at.saturating_sub(1), (at + 1).min(length - 1)]
                .map(|to| index - at * stride + to * stride)
        });
        let sum: f64 = neighbours.map(|i| f64::from(unit(22, i))).sum();
        [(sum - f64::from(signed(23, index))) / 6.0]
    };
    let field = |resource: Resource| resource.texture(size, Format::R32Float);
    Job {
        groups: [side / 8, side / 8, size[2] / 4],
        constants: size.into(),
        inputs: vec![
            field(Resource::floats(count, |i| unit(22, i))),
            field(Resource::floats(count, |i| signed(23, i))),
        ],
        samplers: vec![],
        chain: vec![],
        outputs: vec![field(Resource::zeros(count))],
        check: Box::new(move |verify| verify.output(0, 150).floats([1e-6], relaxed)),
    }
}
