//! Textures for references, sampled as Direct3D's specification says and with exact weights.

use std::array::from_fn;
use std::ops::Range;

use anyhow::Result;
use groupshared::{AddressMode, TextureDesc, TextureKind};

use super::vector::Vector;
use crate::job::{Kind, Resource, mip_bytes};
use crate::verify::Elements;

pub type Colour = Vector<4>;

pub struct Image {
    pub desc: TextureDesc,
    bytes: Vec<u8>,
    mips: Vec<Range<usize>>,
}

/// A texel: its mip, and its place there.
#[derive(Clone, Copy)]
pub struct Texel {
    pub mip: u32,
    pub at: [i32; 3],
    /// Of its centre, from 0 to 1.
    pub uvw: Vector,
}

impl Texel {
    pub fn uv(self) -> Vector<2> {
        self.uvw.first()
    }

    fn numbered(desc: &TextureDesc, mut number: u32) -> Self {
        let mut mip = 0;
        while let Some(rest) = number.checked_sub(desc.mip_size(mip).iter().product()) {
            (mip, number) = (mip + 1, rest);
        }
        let size @ [width, height, _] = desc.mip_size(mip);
        let at = [number % width, number / width % height, number / width / height];
        let uvw = Vector(from_fn(|axis| (f64::from(at[axis]) + 0.5) / f64::from(size[axis])));
        Self { mip, at: at.map(u32::cast_signed), uvw }
    }
}

/// An output that starts as zeros.
pub fn blank(desc: TextureDesc) -> Resource {
    let bytes = mip_bytes(desc).last().map_or(0, |(_, bytes)| bytes.end);
    Resource { kind: Kind::Texture(desc), ..Resource::zeros(bytes as u32 / 4) }
}

impl Image {
    pub fn new(desc: TextureDesc, colour: impl Fn(Texel) -> [f64; 4]) -> Self {
        let mut image = Self::of_words(desc, &blank(desc).words);
        let texels = image.bytes.chunks_exact_mut(desc.format.texel_size() as usize);
        for (bytes, number) in texels.zip(0..) {
            desc.format.encode(colour(Texel::numbered(&desc, number)), bytes);
        }
        image
    }

    pub fn of_words(desc: TextureDesc, words: &[u32]) -> Self {
        let mips = mip_bytes(desc).map(|(_, bytes)| bytes).collect();
        Self { desc, bytes: bytemuck::cast_slice(words).to_vec(), mips }
    }

    pub fn resource(&self) -> Resource {
        let words = bytemuck::pod_collect_to_vec(&self.bytes);
        Resource { words, kind: Kind::Texture(self.desc) }
    }

    pub fn size(&self, mip: u32) -> Vector<2> {
        Vector(self.desc.mip_size(mip).map(f64::from)).first()
    }

    /// Zeros, on the border.
    pub fn texel(&self, mode: AddressMode, mip: u32, at: [i32; 3]) -> Colour {
        let size = self.desc.mip_size(mip).map(u32::cast_signed);
        let mut number = 0;
        for (at, size) in at.into_iter().zip(size).rev() {
            let inside = match mode {
                AddressMode::Wrap => at.rem_euclid(size),
                AddressMode::Mirror => at.rem_euclid(2 * size).min((!at).rem_euclid(2 * size)),
                AddressMode::MirrorOnce => at.max(!at).min(size - 1),
                AddressMode::Border if !(0..size).contains(&at) => return Colour::default(),
                AddressMode::Border | AddressMode::Clamp => at.clamp(0, size - 1),
            };
            number = number * size as usize + inside as usize;
        }
        let length = self.desc.format.texel_size() as usize;
        let start = self.mips[mip as usize].start + number * length;
        Vector(self.desc.format.decode(&self.bytes[start..][..length]))
    }

    /// The one at the place of a texel of another image.
    pub fn under(&self, texel: Texel) -> Colour {
        self.texel(AddressMode::Clamp, texel.mip, texel.at)
    }

    pub fn point(&self, mode: AddressMode, uv: Vector<2>) -> Colour {
        let [x, y] = (uv * self.size(0)).0.map(|at| at.floor() as i32);
        self.texel(mode, 0, [x, y, 0])
    }

    /// The four texels round a place, each with its weight.
    pub fn footprint(&self, mip: u32, uv: Vector<2>) -> [([i32; 2], f64); 4] {
        let place = uv * self.size(mip) - 0.5;
        [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|step| {
            let at = place.map(f64::floor) + Vector(step);
            let weight = (place - at).0.iter().map(|gap| 1.0 - gap.abs()).product();
            (at.0.map(|at| at as i32), weight)
        })
    }

    pub fn bilinear(&self, mode: AddressMode, mip: u32, uv: Vector<2>) -> Colour {
        self.in_slice(mode, mip, uv, 0)
    }

    fn in_slice(&self, mode: AddressMode, mip: u32, uv: Vector<2>, z: i32) -> Colour {
        let taps = self.footprint(mip, uv).into_iter();
        taps.map(|([x, y], weight)| self.texel(mode, mip, [x, y, z]) * weight).sum()
    }

    pub fn in_volume(&self, uvw: Vector) -> Colour {
        assert_eq!(self.desc.kind, TextureKind::D3);
        let z = uvw[2] * f64::from(self.desc.size[2]) - 0.5;
        between(z, |z| self.in_slice(AddressMode::Clamp, 0, uvw.first(), z))
    }

    /// Blends what `filter` gives for the two mips round a level.
    pub fn at_level(&self, level: f64, filter: impl Fn(u32) -> Colour) -> Colour {
        let last = self.desc.mips - 1;
        between(level.clamp(0.0, last.into()), |mip| filter(last.min(mip as u32)))
    }

    /// A tap past the edge of its face takes the nearest texel in its direction. That is the rule
    /// but for the corners, where it is near enough.
    pub fn on_cube(&self, mip: u32, direction: Vector) -> Colour {
        let ((face, uv), size) = (onto_cube(direction), self.size(mip));
        let tap = |(at, weight): ([i32; 2], f64)| {
            let (face, uv) = onto_cube(off_cube(face, (Vector(at.map(f64::from)) + 0.5) / size));
            let [x, y] = (uv * size).0.map(|at| at as i32);
            self.texel(AddressMode::Clamp, mip, [x, y, face as i32]) * weight
        };
        self.footprint(mip, uv).into_iter().map(tap).sum()
    }
}

fn between(place: f64, colour: impl Fn(i32) -> Colour) -> Colour {
    let first = place.floor();
    colour(first as i32).towards(colour(first as i32 + 1), place - first)
}

/// Each face's directions: outwards, right and down.
const FACES: [[[f64; 3]; 3]; 6] = [
    [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, -1.0, 0.0]],
    [[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]],
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]],
    [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]],
    [[0.0, 0.0, -1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]],
];

pub fn off_cube(face: usize, uv: Vector<2>) -> Vector {
    let [out, right, down] = FACES[face].map(Vector);
    out + right * (2.0 * uv[0] - 1.0) + down * (2.0 * uv[1] - 1.0)
}

fn onto_cube(direction: Vector) -> (usize, Vector<2>) {
    let along = |face: usize| FACES[face].map(|axis| Vector(axis).dot(direction));
    let face = (0..6).max_by(|&a, &b| along(a)[0].total_cmp(&along(b)[0])).expect("six faces");
    let [out, right, down] = along(face);
    (face, Vector([right, down]) / (2.0 * out) + 0.5)
}

impl Elements<'_> {
    /// Each channel that the format has may be off by `tolerance` times a quarter more than its size.
    pub fn texels(
        self,
        desc: TextureDesc,
        tolerance: f64,
        reference: impl Fn(Texel) -> [f64; 4],
    ) -> Result<()> {
        let fault = |number, words: &[u32]| {
            let got = desc.format.decode(bytemuck::cast_slice(words));
            let expected = reference(Texel::numbered(&desc, number));
            let is_near = |c: usize| {
                desc.format.channel_bits()[c] == 0
                    || (got[c] - expected[c]).abs() <= tolerance * (0.25 + expected[c].abs())
            };
            (!(0..4).all(is_near)).then(|| format!("is {got:?}, not {expected:?}"))
        };
        match desc.format.texel_size() {
            4 => self.each(|number, words: [u32; 1]| fault(number, &words)),
            _ => self.each(|number, words: [u32; 2]| fault(number, &words)),
        }
    }
}
