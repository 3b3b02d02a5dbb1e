//! Kernels whose addresses and trip counts depend on their data.

use std::array::from_fn;

use groupshared::Format;

use super::{Scale, hash, signed, unit};
use crate::job::{Job, Resource};

pub fn spmv(scale: Scale) -> Job {
    let rows = scale.count(200, 1 << 19, 1 << 20);
    let mut starts = vec![0];
    (0..rows).for_each(|row| starts.push(starts[row as usize] + 1 + hash(24, row) % 31));
    let entries = starts[rows as usize];
    let column = move |entry| hash(25, entry) % rows;
    let inputs = vec![
        Resource::words(rows + 1, |row| starts[row as usize]),
        Resource::words(entries, column),
        Resource::floats(entries, |i| signed(26, i)),
        Resource::floats(rows, |i| signed(27, i)),
    ];
    let product = move |row: u32| {
        let term = |entry| f64::from(signed(26, entry)) * f64::from(signed(27, column(entry)));
        [(starts[row as usize]..starts[row as usize + 1]).map(term).sum()]
    };
    Job {
        groups: [rows.div_ceil(128), 1, 1],
        constants: vec![rows],
        inputs,
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(rows)],
        check: Box::new(move |verify| verify.output(0, 500).floats([1e-5], &product)),
    }
}

pub fn nearest(scale: Scale) -> Job {
    let (queries, sites) = (scale.count(64, 1 << 15, 1 << 20), 256);
    // Whole numbers keep every distance exact, so there is one right answer.
    let coordinate = |seed, index| (hash(seed, index) % 1024) as f32;
    let neighbours = move |query: u32| {
        let mut order: Vec<u32> = (0..sites).collect();
        order.sort_by_cached_key(|site| {
            let step = |axis| coordinate(28, 4 * site + axis) - coordinate(29, 4 * query + axis);
            (0..3).map(|axis| step(axis).powi(2)).sum::<f32>() as u32
        });
        from_fn::<_, 8, _>(|rank| order[rank])
    };
    Job {
        groups: [queries / 64, 1, 1],
        constants: vec![sites],
        inputs: vec![
            Resource::floats(4 * sites, |i| coordinate(28, i)),
            Resource::floats(4 * queries, |i| coordinate(29, i)),
        ],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(8 * queries)],
        check: Box::new(move |verify| verify.output(0, 100 * sites).exactly(neighbours)),
    }
}

pub fn tiles(scale: Scale) -> Job {
    const LIGHTS: u32 = 300;
    let side = scale.side(32, 1024, 8192);
    let depth = move |index: u32| 0.5 * (index / side) as f32 / side as f32 + 0.1 * unit(30, index);
    // Position and radius, then colour and padding.
    let member = |index: u32| match (index % 8, unit(31, index)) {
        (3, radius) => 0.1 + 0.1 * radius,
        (_, other) => other,
    };
    let lights: Vec<[f64; 8]> =
        (0..LIGHTS).map(|light| from_fn(|m| member(8 * light + m as u32).into())).collect();
    // Culling must not show: every light is tried at every pixel.
    let pixel = move |index: u32| {
        let [x, y] = [index % side, index / side].map(|i| (f64::from(i) + 0.5) / f64::from(side));
        let at = [x, y, depth(index).into()];
        lights.iter().fold([0.0, 0.0, 0.0, 1.0], |sum, light| {
            let squared: f64 = (0..3).map(|axis| (light[axis] - at[axis]).powi(2)).sum();
            let falloff = (1.0 - squared / light[3].powi(2)).max(0.0).powi(2);
            from_fn(|c| if c < 3 { sum[c] + falloff * light[4 + c] } else { 1.0 })
        })
    };
    Job {
        groups: [side / 16, side / 16, 1],
        constants: vec![side, side, LIGHTS],
        inputs: vec![
            Resource::floats(side * side, depth).texture([side, side, 1], Format::R32Float),
            Resource::floats(8 * LIGHTS, member),
        ],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side).picture(side)],
        check: Box::new(move |verify| verify.output(0, 10 * LIGHTS).pixels(1, &pixel)),
    }
}
