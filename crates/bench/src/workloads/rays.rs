//! Kernels that follow rays.

use std::array::from_fn;
use std::f64::consts::TAU;

use groupshared::{AddressMode, Format};

use super::vector::Vector;
use super::{Scale, colour, constants, hash, signed, unit};
use crate::job::{Job, Resource, Sampling};

/// A pixel's centre, from -1 to 1 on both axes.
fn screen(index: u32, side: u32) -> [f64; 2] {
    [index % side, index / side].map(|i| (2.0 * f64::from(i) + 1.0) / f64::from(side) - 1.0)
}

const CAMERA: [[f32; 4]; 4] =
    [[0.8, 0.0, 0.6, 0.0], [0.0, 1.0, 0.0, 0.0], [-0.6, 0.0, 0.8, 0.0], [1.8, 0.0, -2.4, 1.0]];
const MU: [f32; 4] = [-0.2, 0.6, 0.2, 0.2];
const LIGHT: [f32; 3] = [4.0, 4.0, -3.0];
const EPSILON: f64 = 0.001;

pub fn julia4d(scale: Scale) -> Job {
    let side = scale.side(22, 768, 4096);
    Job {
        groups: [side.div_ceil(8), side.div_ceil(8), 1],
        constants: constants![CAMERA, MU, LIGHT, [EPSILON as f32], [side, side, 10, 128]],
        inputs: vec![],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(4 * side * side)],
        check: Box::new(move |verify| {
            let pixels = verify.output(0, 8000).allowing(0.005);
            pixels.floats([0.02, 0.02, 0.02, 0.002], |index| julia_pixel(screen(index, side)))
        }),
    }
}

fn julia_pixel([x, y]: [f64; 2]) -> [f64; 4] {
    let [right, up, forward, eye] = CAMERA.map(|column| Vector::of(&column));
    let direction = (right * x - up * y + forward * 2.2).normalized();
    let Some(depth) = march(eye, direction) else {
        return Vector([0.1, 0.15, 0.3]).towards(Vector([0.4, 0.4, 0.45]), 0.5 + 0.5 * y).and(-1.0);
    };
    let hit = eye + direction * depth;
    let normal = Vector(from_fn(|axis| {
        let step = Vector(from_fn(|i| if i == axis { 1e-3 } else { 0.0 }));
        distance_to_set(hit + step) - distance_to_set(hit - step)
    }));
    let (normal, to_light) = (normal.normalized(), (Vector::of(&LIGHT) - hit).normalized());
    let albedo = Vector([0.8, 0.5, 0.3]) + normal * 0.2;
    let diffuse = normal.dot(to_light).max(0.0);
    let specular = direction.reflected(normal).dot(to_light).max(0.0).powi(24);
    let shadow = march(hit + normal * (4.0 * EPSILON), to_light).map_or(1.0, |_| 0.3);
    (albedo * 0.1 + (albedo * diffuse + 0.4 * specular) * shadow).and(depth)
}

fn march(origin: Vector, direction: Vector) -> Option<f64> {
    let b = origin.dot(direction);
    // A miss makes this NaN, which is never ahead of `t`.
    let root = (b * b - origin.dot(origin) + 3.0).sqrt();
    let mut t = (-b - root).max(0.0);
    for _ in 0..128 {
        let distance = (t < root - b).then(|| distance_to_set(origin + direction * t))?;
        if distance < EPSILON {
            return Some(t);
        }
        t += distance.min(0.25);
    }
    None
}

fn distance_to_set(point: Vector) -> f64 {
    let [mut real, i, j] = point.0;
    let mut imaginary = Vector([i, j, 0.0]);
    let (mut squared, mut derivative) = (point.dot(point), 1.0);
    for _ in 0..10 {
        derivative *= 4.0 * squared;
        (real, imaginary) = (
            real * real - imaginary.dot(imaginary) + f64::from(MU[0]),
            imaginary * (2.0 * real) + Vector::of(&MU[1..]),
        );
        squared = real * real + imaginary.dot(imaginary);
        if squared > 16.0 {
            break;
        }
    }
    0.25 * (squared / derivative).sqrt() * squared.ln()
}

pub fn volume(scale: Scale) -> Job {
    const VOXELS: u32 = 64;
    const STEPS: u32 = 48;
    let side = scale.side(12, 384, 4096);
    let trilinear = |position: Vector| {
        let at = (position * f64::from(VOXELS) - 0.5).0;
        (0..8).fold([0.0; 4], |sum, corner| {
            let tap: [f64; 3] = from_fn(|axis| at[axis].floor() + f64::from(corner >> axis & 1));
            let weight: f64 = (0..3).map(|axis| 1.0 - (at[axis] - tap[axis]).abs()).product();
            let [x, y, z] = tap.map(|i| (i as u32).min(VOXELS - 1));
            let voxel = colour(15, (z * VOXELS + y) * VOXELS + x);
            from_fn(|c| sum[c] + weight * voxel[c])
        })
    };
    let pixel = move |index| {
        let [x, y] = screen(index, side);
        let start = Vector([0.5 + 0.3 * x, 0.5 + 0.3 * y, 0.0]);
        let stride = Vector([0.25 * x + 0.1, 0.25 * y - 0.05, 1.0]) * f64::from(STEPS).recip();
        let (mut light, mut clear) = (Vector::default(), 1.0);
        for step in 0..STEPS {
            let [r, g, b, density] = trilinear(start + stride * (f64::from(step) + 0.5));
            let opacity = 0.3 * density * density;
            light = light + Vector([r, g, b]) * (opacity * clear);
            clear *= 1.0 - opacity;
            if clear < 0.02 {
                break;
            }
        }
        light.and(1.0 - clear)
    };
    let voxels = Resource::words(VOXELS.pow(3), |i| hash(15, i));
    Job {
        groups: [side.div_ceil(8), side.div_ceil(8), 1],
        constants: vec![side, side, STEPS],
        inputs: vec![voxels.texture([VOXELS; 3], Format::Rgba8Unorm)],
        samplers: vec![Sampling::Linear(AddressMode::Clamp)],
        chain: vec![],
        outputs: vec![Resource::zeros(side * side).picture(side)],
        check: Box::new(move |verify| verify.output(0, 300 * STEPS).pixels(2, pixel)),
    }
}

const SPHERES: u32 = 24;
const SAMPLES: u32 = 4;
const BOUNCES: u32 = 5;

pub fn pathtrace(scale: Scale) -> Job {
    let side = scale.side(12, 256, 4096);
    // Centre and radius, then albedo and material.
    let spheres: Vec<[f32; 8]> = (0..SPHERES)
        .map(|i| {
            let [r, g, b, size] = from_fn(|c| 0.3 + 0.6 * unit(16, 4 * i + c as u32));
            let radius = 0.5 * size;
            let [x, z] = [(i % 5) as f32 - 2.0 + 0.1 * signed(20, i), (i / 5) as f32];
            [x, radius, z, radius, r, g, b, (i % 4) as f32]
        })
        .collect();
    let scene = Resource::floats(8 * SPHERES, |i| spheres.as_flattened()[i as usize]);
    let pixel = move |index: u32| {
        let mut random = Pcg(index);
        let sum = (0..SAMPLES).fold(Vector::default(), |sum, _| {
            let [x, y] = screen(index, side).map(|at| at + (random.next() - 0.5) / f64::from(side));
            sum + radiance(&spheres, Vector([x, -y - 0.9, 2.0]).normalized(), &mut random)
        });
        (sum * f64::from(SAMPLES).recip()).and(1.0)
    };
    Job {
        groups: [side.div_ceil(8), side.div_ceil(8), 1],
        constants: vec![side, side, SPHERES, SAMPLES, BOUNCES],
        inputs: vec![scene],
        samplers: vec![],
        chain: vec![],
        outputs: vec![Resource::zeros(4 * side * side)],
        check: Box::new(move |verify| {
            verify.output(0, 5000).allowing(0.02).floats([0.002; 4], &pixel)
        }),
    }
}

fn radiance(spheres: &[[f32; 8]], mut direction: Vector, random: &mut Pcg) -> Vector {
    let (mut origin, mut throughput) = (Vector([0.0, 2.5, -3.0]), Vector([1.0; 3]));
    for _ in 0..BOUNCES {
        let ground = (direction.0[1] < 0.0).then(|| (-origin.0[1] / direction.0[1], None));
        let balls = spheres.iter().filter_map(|sphere| {
            let offset = origin - Vector::of(sphere);
            let b = offset.dot(direction);
            let t = -b - (b * b - offset.dot(offset) + f64::from(sphere[3]).powi(2)).sqrt();
            (t > 0.0).then_some((t, Some(sphere)))
        });
        let Some((t, sphere)) = balls.chain(ground).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return throughput * Vector([1.0; 3]).towards(Vector([0.4, 0.6, 1.0]), direction.0[1]);
        };
        let hit = origin + direction * t;
        let (normal, albedo, material) = match sphere {
            Some(s) => ((hit - Vector::of(s)).normalized(), Vector::of(&s[4..]), s[7] as u32),
            None => (Vector([0.0, 1.0, 0.0]), Vector([0.6; 3]), 0),
        };
        throughput = throughput * albedo;
        direction = match material {
            3 => return throughput * 3.0,
            2 => direction.reflected(normal),
            _ => {
                let z = 2.0 * random.next() - 1.0;
                let (sin, cos) = (TAU * random.next()).sin_cos();
                let ring = (1.0 - z * z).sqrt();
                (normal + Vector([ring * cos, ring * sin, z]) * 0.999).normalized()
            }
        };
        origin = hit + normal * 1e-3;
    }
    Vector::default()
}

struct Pcg(u32);

impl Pcg {
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = (self.0 >> ((self.0 >> 28) + 4) ^ self.0).wrapping_mul(277_803_737);
        f64::from((word >> 22 ^ word) >> 8) / f64::from(1 << 24)
    }
}
