//! A kernel that samples through a table of textures, with its reference.

use std::time::Duration;

use anyhow::{Result, ensure};

/// How the kernel reaches a texture.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Plain,
    Uniform,
    Varying,
}

impl Access {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Uniform, Self::Varying];

    pub fn name(self) -> &'static str {
        ["materials_plain", "materials_uniform", "materials_varying"][self as usize]
    }

    pub fn source(self) -> String {
        let (declared, map) = match self {
            Self::Plain => ("Maps", "Maps"),
            Self::Uniform => ("Maps[]", "Maps[Settings[1]]"),
            Self::Varying => ("Maps[]", "Maps[NonUniformResourceIndex(material)]"),
        };
        format!(
            "#define DECLARED {declared}\n#define MAP {map}\n{}",
            include_str!("materials.hlsl")
        )
    }

    pub fn glsl(self) -> String {
        let (declared, sampled) = match self {
            Self::Plain => ("Maps", "sampler2D(Maps, Linear)"),
            Self::Uniform => ("Maps[]", "sampler2D(Maps[Settings[1]], Linear)"),
            Self::Varying => ("Maps[]", "nonuniformEXT(sampler2D(Maps[material], Linear))"),
        };
        let text = include_str!("materials.comp");
        format!("#version 450\n#define DECLARED {declared}\n#define SAMPLED {sampled}\n{text}")
    }
}

#[derive(Clone, Copy)]
pub struct Materials {
    pub access: Access,
    /// In pixels, and a multiple of 8.
    pub size: [u32; 2],
    /// Those in the table, of which the kernel picks among the last `used`.
    pub textures: u32,
    pub used: u32,
    /// A texture's side in texels, and that of a patch of one material in pixels.
    pub side: u32,
    pub patch: u32,
}

/// The kernel with all its resources, on some device.
pub trait Prepared {
    /// So many dispatches in a row and the wait for them, by the host's clock.
    fn time(&mut self, dispatches: u32) -> Result<Duration>;

    fn read(&mut self) -> Result<Vec<f32>>;
}

impl Materials {
    pub fn first(&self) -> u32 {
        self.textures - self.used
    }

    pub fn settings(&self) -> [u32; 4] {
        [self.size[0], self.first(), self.used, self.patch]
    }

    pub fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    pub fn groups(&self) -> [u32; 3] {
        [self.size[0] / 8, self.size[1] / 8, 1]
    }

    /// Of `R8G8B8A8_UNORM`.
    pub fn texels(&self, texture: u32) -> Vec<u32> {
        (0..self.side * self.side).map(|at| texel(texture, at)).collect()
    }

    pub fn check(&self, out: &[f32]) -> Result<()> {
        for (at, &actual) in (0..).zip(out) {
            let (x, y) = (at % self.size[0], at / self.size[0]);
            let picked = (x / self.patch * 7 + y / self.patch * 13) % self.used;
            let texture = self.first() + if self.access == Access::Varying { picked } else { 0 };
            let taps = (0..4).map(|tap| {
                self.sample(
                    texture,
                    [x + 3 * tap, y + tap].map(|it| (f64::from(it) + 0.75) / 256.0),
                )
            });
            let expected = taps.sum::<f64>() / 4.0;
            ensure!(
                (f64::from(actual) - expected).abs() < 0.006,
                "pixel ({x}, {y}) is {actual}, not {expected}"
            );
        }
        Ok(())
    }

    /// The weighted channels of a bilinear sample that wraps.
    fn sample(&self, texture: u32, at: [f64; 2]) -> f64 {
        let [u, v] = at.map(|it| (it + 1.0) * f64::from(self.side) - 0.5);
        let corner = |(right, down): (u32, u32)| {
            let [x, y] = [u as u32 + right, v as u32 + down].map(|it| it % self.side);
            let channels = texel(texture, y * self.side + x)
                .to_le_bytes()
                .into_iter()
                .zip([0.5, 0.25, 0.125, 0.125]);
            let value: f64 =
                channels.map(|(channel, weight)| f64::from(channel) / 255.0 * weight).sum();
            value
                * (1.0 - f64::from(right) - u.fract()).abs()
                * (1.0 - f64::from(down) - v.fract()).abs()
        };
        [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().map(corner).sum()
    }
}

fn texel(texture: u32, at: u32) -> u32 {
    let mixed = (texture << 16 | at).wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}
