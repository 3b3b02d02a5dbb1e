//! What the frame set draws: spheres over rolling ground, through a camera with a right angle of view.

use std::f64::consts::TAU;

use groupshared::{Format, TextureDesc};

use super::image::{Image, Texel, blank};
use super::vector::Vector;
use super::{hash, unit};
use crate::job::{Job, Resource, Sampling};

/// The point at a depth of 1 that a place on the screen shows.
pub fn ray(uv: Vector<2>) -> Vector {
    Vector([2.0 * uv[0] - 1.0, 2.0 * uv[1] - 1.0, 1.0])
}

/// Which sphere covers a place, and where on its disc of radius 1 that is.
fn sphere(uv: Vector<2>) -> Option<(u32, Vector<2>)> {
    let place = uv * Vector([16.0, 9.0]);
    let cell = place[1] as u32 * 16 + place[0] as u32;
    let offset = (place.map(f64::fract) - 0.5) / 0.45;
    (hash(40, cell).is_multiple_of(3) && offset.length() < 1.0).then_some((cell, offset))
}

fn ground(uv: Vector<2>) -> f64 {
    4.0 / (uv[1] + 0.15) + 0.3 * (11.0 * uv[0]).sin() * (7.0 * uv[1]).cos()
}

fn depth(uv: Vector<2>) -> f64 {
    let bulge = |offset: Vector<2>| 0.85 - 0.08 * (1.0 - offset.dot(offset)).sqrt();
    ground(uv) * sphere(uv).map_or(1.0, |(_, offset)| bulge(offset))
}

fn normal(uv: Vector<2>) -> Vector {
    match sphere(uv) {
        Some((_, it)) => Vector([it[0], it[1], -(1.0 - it.dot(it)).sqrt()]),
        None => Vector([0.3 * (23.0 * uv[0]).sin(), -1.0, 0.2 * (31.0 * uv[1]).cos() - 0.3]),
    }
    .normalized()
}

/// Smooth colours that repeat, from 0.1 to 0.9.
pub fn waves(seed: u32, uv: Vector<2>) -> Vector<4> {
    Vector([0, 1, 2, 3].map(|channel| {
        let [across, down] = [0, 4].map(|n| f64::from(1 + hash(seed, channel + n) % 4));
        0.5 + 0.4 * (TAU * (across * uv[0] + down * uv[1] + f64::from(unit(seed, channel)))).sin()
    }))
}

/// With the roughness last.
fn material(texel: Texel) -> Vector<4> {
    let grain = unit(41, (texel.at[1] * 4096 + texel.at[0]).cast_unsigned());
    let seed = sphere(texel.uv()).map_or(42, |(cell, _)| 100 + cell);
    waves(seed, texel.uv()) * (0.95 + 0.05 * f64::from(grain))
}

#[derive(Clone, Copy)]
pub struct Screen(pub [u32; 2]);

impl Screen {
    pub fn desc(self, format: Format) -> TextureDesc {
        TextureDesc::d2(self.0[0], self.0[1], format)
    }

    pub fn size(self) -> Vector<2> {
        Vector(self.0.map(f64::from))
    }

    pub fn halved(self) -> Self {
        Self(self.0.map(|length| length / 2))
    }

    pub fn groups(self, side: u32) -> [u32; 3] {
        [self.0[0].div_ceil(side), self.0[1].div_ceil(side), 1]
    }

    pub fn depths(self) -> Image {
        Image::new(self.desc(Format::R32Float), |texel| [depth(texel.uv()); 4])
    }

    pub fn normals(self) -> Image {
        Image::new(self.desc(Format::Rgb10a2Unorm), |it| (normal(it.uv()) * 0.5 + 0.5).and(0.0))
    }

    pub fn materials(self, format: Format) -> Image {
        Image::new(self.desc(format), |texel| material(texel).0)
    }

    pub fn radiance(self, format: Format, mips: u32) -> Image {
        Image::new(self.desc(format).with_mips(mips), |texel| {
            let light = 1.5 - 1.2 * normal(texel.uv())[1];
            (material(texel).first() * light).and(1.0)
        })
    }

    /// A job of 8 by 8 groups that computes each pixel of one texture.
    pub fn job(self, pass: ScreenPass<'_>) -> impl FnOnce(Reference) -> Job + use<> {
        let ScreenPass { constants, inputs, samplers, output, tolerance, outliers } = pass;
        let inputs: Vec<Resource> = inputs.iter().map(|image| image.resource()).collect();
        let desc = self.desc(output);
        move |reference| Job {
            groups: self.groups(8),
            constants,
            inputs,
            samplers,
            chain: vec![],
            outputs: vec![blank(desc)],
            check: Box::new(move |verify| {
                verify.output(0, 20_000).allowing(outliers).texels(desc, tolerance, &reference)
            }),
        }
    }
}

pub type Reference = Box<dyn Fn(Texel) -> [f64; 4]>;

pub struct ScreenPass<'a> {
    pub constants: Vec<u32>,
    pub inputs: &'a [&'a Image],
    pub samplers: Vec<Sampling>,
    pub output: Format,
    pub tolerance: f64,
    /// The share of pixels that may be wrong, where rounding picks a texel or a branch.
    pub outliers: f64,
}

/// The unit vector in a texel of [`Screen::normals`].
pub fn unpacked(normal: Vector<4>) -> Vector {
    (normal.first() * 2.0 - 1.0).normalized()
}

/// The places from -1 to 1 along both axes.
pub fn neighbourhood() -> impl Iterator<Item = Vector<2>> {
    (0..9).map(|n| Vector([n % 3 - 1, n / 3 - 1].map(f64::from)))
}
