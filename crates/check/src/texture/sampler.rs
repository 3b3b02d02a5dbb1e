//! Sampling, with exact weights where hardware has eight bits.

use std::cell::RefCell;

use groupshared_backend::{AddressMode, Comparison, Filter, SamplerDesc};
use groupshared_ir::{Dimension, Encoding};

use super::{Image, cube};
use crate::memory::Words;

type Colour = [f64; 4];

/// The operands of a sample. Components that a texture has no use for are zero.
pub struct Lookup<'a> {
    pub coordinate: [f64; 4],
    pub mode: Mode,
    pub offset: [i64; 3],
    pub reference: Option<f64>,
    /// Gets the first byte of each texel that is read.
    pub reads: Option<&'a RefCell<Vec<usize>>>,
}

pub enum Mode {
    Level(f64),
    Gradient { changes: [[f64; 3]; 2], bias: f64, least: f64 },
    Detail([[f64; 3]; 2]),
    Gather(usize),
}

impl Image {
    pub fn sample(&self, memory: Words, sampler: &SamplerDesc, lookup: &Lookup) -> Colour {
        let coordinate = lookup.coordinate.map(|at| if at.is_nan() { 0.0 } else { at });
        let direction = [coordinate[0], coordinate[1], coordinate[2]];
        let is_cube = matches!(self.dimension, Dimension::Cube | Dimension::CubeArray);
        let faces = if is_cube { 6 } else { 1 };
        let first_face = match self.dimension.is_array() {
            true => {
                let layer = coordinate[usize::from(self.dimension.axes())].round_ties_even() as u32;
                layer.min(self.size(0)[2] / faces - 1) * faces
            }
            false => 0,
        };
        let (face, place, axes) = match is_cube {
            true => {
                let (face, [u, v]) = cube::project(direction);
                (Some(face), [u, v, 0.0], 2)
            }
            false => (None, direction, self.dimension.axes().into()),
        };
        let taps = Taps { image: self, memory, sampler, lookup, first_face, face, place, axes };
        let of_place = |change| match is_cube {
            true => {
                let [u, v] = cube::project_change(direction, change);
                [u, v, 0.0]
            }
            false => change,
        };
        match lookup.mode {
            Mode::Level(level) => taps.at_level(level),
            Mode::Gradient { changes, bias, least } => {
                taps.over_footprint(changes.map(of_place), bias, least)
            }
            Mode::Detail(changes) => {
                let level = taps.footprint(changes.map(of_place)).0 + f64::from(sampler.lod_bias);
                let clamped = level.min(sampler.max_lod.into()).max(sampler.min_lod.into());
                [clamped.clamp(0.0, f64::from(self.mip_count() - 1)), level, 0.0, 0.0]
            }
            Mode::Gather(channel) => {
                let [left, top, _] = taps.scaled(0, 0.5).map(floor);
                [[0, 1], [1, 1], [1, 0], [0, 0]]
                    .map(|[x, y]| taps.tap([left + x, top + y, 0], 0)[channel])
            }
        }
    }
}

struct Taps<'a> {
    image: &'a Image,
    memory: Words<'a>,
    sampler: &'a SamplerDesc,
    lookup: &'a Lookup<'a>,
    /// The slice or, for a cube, the first of its six.
    first_face: u32,
    face: Option<u32>,
    /// From 0 to 1 across the texture or face.
    place: [f64; 3],
    axes: usize,
}

impl Taps<'_> {
    /// The level that two derivatives of the place imply, how many samples to take, and the longer one.
    fn footprint(&self, changes: [[f64; 3]; 2]) -> (f64, f64, [f64; 3]) {
        let size = self.image.size(0);
        let [x, y] = changes.map(|change| {
            (0..self.axes).map(|i| (change[i] * f64::from(size[i])).powi(2)).sum::<f64>().sqrt()
        });
        let (long, short, along) = if x >= y { (x, y, changes[0]) } else { (y, x, changes[1]) };
        let ratio = (long / short.max(1.0)).min(self.sampler.max_anisotropy.into()).max(1.0);
        ((long / ratio).log2(), ratio.ceil(), along)
    }

    /// Direct3D leaves anisotropic filtering open; here it is the mean of samples along the longer
    /// derivative.
    fn over_footprint(&self, changes: [[f64; 3]; 2], bias: f64, least: f64) -> Colour {
        let (level, count, along) = self.footprint(changes);
        let (level, least) = (level + bias, least - f64::from(self.sampler.lod_bias));
        let level = if level < least { least } else { level };
        if count == 1.0 {
            return self.at_level(level);
        }
        (0..count as u32).fold([0.0; 4], |sum, index| {
            let step = (f64::from(index) + 0.5) / count - 0.5;
            let place = std::array::from_fn(|i| self.place[i] + along[i] * step);
            let colour = Taps { place, ..*self }.at_level(level);
            std::array::from_fn(|i| sum[i] + colour[i] / count)
        })
    }

    fn at_level(&self, level: f64) -> Colour {
        let SamplerDesc { min_filter, mag_filter, mip_filter, lod_bias, min_lod, max_lod, .. } =
            *self.sampler;
        let level = if level.is_nan() { 0.0 } else { level };
        let level = (level + f64::from(lod_bias)).min(max_lod.into()).max(min_lod.into());
        let filter = if level <= 0.0 { mag_filter } else { min_filter };
        let level = level.clamp(0.0, f64::from(self.image.mip_count() - 1));
        match mip_filter {
            Filter::Point => self.filter(filter, (level + 0.5) as u32),
            Filter::Linear => blend(level - f64::from(level as u32), |up| {
                self.filter(filter, level as u32 + up as u32)
            }),
        }
    }

    fn filter(&self, filter: Filter, mip: u32) -> Colour {
        if filter == Filter::Point {
            let texel = self.scaled(mip, 0.0).map(floor);
            let last = i64::from(self.image.size(mip)[0]) - 1;
            let on_face = texel.map(|at| at.clamp(0, last));
            return self.tap(if self.face.is_some() { on_face } else { texel }, mip);
        }
        let scaled = self.scaled(mip, 0.5);
        let corner = scaled.map(floor);
        let [across, down, deep] = std::array::from_fn(|axis| scaled[axis] - corner[axis] as f64);
        let Some((start, [right, below, behind])) = self.block(corner, mip) else {
            let [left, top, front] = corner;
            return blend(deep, |z| {
                blend(down, |y| blend(across, |x| self.tap([left + x, top + y, front + z], mip)))
            });
        };
        blend(deep, |z| self.square(start + z * behind, [right, below], [across, down]))
    }

    /// Blends the texel at a byte with those that are a step away.
    fn square(&self, start: i64, [right, below]: [i64; 2], [across, down]: [f64; 2]) -> Colour {
        let mut texels = [[0.0; 4]; 4];
        let step = |bytes, weight| if weight == 0.0 { 0 } else { bytes };
        let (right, below) = (step(right, across), step(below, down));
        for (texel, step) in texels.iter_mut().zip([0, right, below, right + below]) {
            *texel = self.texel_at((start + step) as usize);
        }
        blend(down, |y| blend(across, |x| texels[(2 * y + x) as usize]))
    }

    /// The byte of a texel and the steps to the next on each axis, if none of them is over an edge.
    #[inline]
    fn block(&self, corner: [i64; 3], mip: u32) -> Option<(i64, [i64; 3])> {
        let ((start, steps), size) = (self.image.grid(mip)?, self.image.size(mip));
        let (mut start, steps) = (start as i64, steps.map(i64::from));
        if self.axes < 3 {
            start += i64::from(self.first_face + self.face.unwrap_or(0)) * steps[2];
        }
        for axis in 0..self.axes {
            let at = corner[axis] + if self.face.is_none() { self.lookup.offset[axis] } else { 0 };
            (0..i64::from(size[axis]) - 1).contains(&at).then_some(())?;
            start += at * steps[axis];
        }
        Some((start, steps))
    }

    /// The place in texels, less `shift`. It is scaled in single precision, as on any device, so
    /// that a coordinate such as 0.7 on a width of 10 picks the same texel.
    fn scaled(&self, mip: u32, shift: f32) -> [f64; 3] {
        const FAR: f64 = (1u64 << 40) as f64;
        let size = self.image.size(mip);
        std::array::from_fn(|i| {
            let at = f64::from(self.place[i] as f32 * size[i] as f32 - shift);
            if i < self.axes && !at.is_nan() { at.clamp(-FAR, FAR) } else { 0.0 }
        })
    }

    fn tap(&self, texel: [i64; 3], mip: u32) -> Colour {
        let size = self.image.size(mip);
        if let Some(face) = self.face {
            return self.cube_tap(face, [texel[0], texel[1]], mip);
        }
        let mut position = [0, 0, self.first_face];
        for axis in 0..self.axes {
            let at = texel[axis] + self.lookup.offset[axis];
            match address(self.sampler.address[axis], at, size[axis].into()) {
                Some(at) => position[axis] = at as u32,
                None => return self.compared(self.border()),
            }
        }
        self.texel(position, mip)
    }

    /// Goes over an edge to the next face. A corner is the mean of the three texels around it.
    fn cube_tap(&self, face: u32, [x, y]: [i64; 2], mip: u32) -> Colour {
        let side = self.image.size(mip)[0];
        let [near_x, near_y] = [x, y].map(|at| at.clamp(0, i64::from(side) - 1));
        let (face, [x, y]) = match (x == near_x, y == near_y) {
            (true, true) => (face, [x as u32, y as u32]),
            (false, false) => {
                let [a, b, c] = [[near_x, near_y], [x, near_y], [near_x, y]]
                    .map(|texel| self.cube_tap(face, texel, mip));
                return std::array::from_fn(|i| (a[i] + b[i] + c[i]) / 3.0);
            }
            _ => cube::across_edge(face, [x, y].map(|at| at.clamp(-1, side.into())), side),
        };
        self.texel([x, y, self.first_face + face], mip)
    }

    fn texel(&self, position: [u32; 3], mip: u32) -> Colour {
        match self.image.bytes(position, mip) {
            Some(bytes) => self.texel_at(bytes.start),
            None => self.compared(self.image.codec.decode([0; 4])),
        }
    }

    #[inline(always)]
    fn texel_at(&self, start: usize) -> Colour {
        self.lookup.reads.inspect(|reads| reads.borrow_mut().push(start));
        let texel = self.memory.texel(start, self.image.format.bytes as usize);
        let colour = self.image.codec.decode(texel);
        if self.lookup.reference.is_some() { self.compared(colour) } else { colour }
    }

    fn border(&self) -> Colour {
        let absent = self.image.format.decode(&[0; 16]);
        std::array::from_fn(|i| match self.image.format.channels[i].bits {
            0 => absent[i],
            bits => {
                let (colour, span) = (f64::from(self.sampler.border[i]), 2f64.powi(bits.into()));
                match self.image.format.encoding {
                    Encoding::Uint => colour.clamp(0.0, span - 1.0),
                    Encoding::Sint => colour.clamp(-span / 2.0, span / 2.0 - 1.0),
                    Encoding::Float | Encoding::SharedExponent if bits < 16 => colour.max(0.0),
                    _ => self.within_format(colour),
                }
            }
        })
    }

    fn within_format(&self, value: f64) -> f64 {
        match self.image.format.encoding {
            Encoding::Unorm | Encoding::Srgb => value.clamp(0.0, 1.0),
            Encoding::Snorm => value.clamp(-1.0, 1.0),
            _ => value,
        }
    }

    fn compared(&self, colour: Colour) -> Colour {
        let Some((comparison, reference)) = self.sampler.compare.zip(self.lookup.reference) else {
            return colour;
        };
        let reference = self.within_format(reference) as f32;
        colour.map(|channel| {
            let channel = channel as f32;
            f64::from(match comparison {
                Comparison::Never => false,
                Comparison::Less => reference < channel,
                Comparison::Equal => reference == channel,
                Comparison::LessEqual => reference <= channel,
                Comparison::Greater => reference > channel,
                Comparison::NotEqual => reference != channel,
                Comparison::GreaterEqual => reference >= channel,
                Comparison::Always => true,
            })
        })
    }
}

/// Of a number that is not far from zero. The standard one is a call on some processors.
fn floor(at: f64) -> i64 {
    at as i64 - i64::from((at as i64 as f64) > at)
}

/// Mixes colour 0 with `weight` of colour 1, which is not fetched if it has no weight.
#[inline(always)]
fn blend(weight: f64, colour: impl Fn(i64) -> Colour) -> Colour {
    let first = colour(0);
    if weight == 0.0 {
        return first;
    }
    let second = colour(1);
    std::array::from_fn(|i| first[i] * (1.0 - weight) + second[i] * weight)
}

/// The texel that a tap reads on one axis, or nothing for the border.
fn address(mode: AddressMode, at: i64, size: i64) -> Option<i64> {
    Some(match mode {
        _ if (0..size).contains(&at) => at,
        AddressMode::Wrap => at.rem_euclid(size),
        AddressMode::Mirror => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
        AddressMode::Clamp => at.clamp(0, size - 1),
        AddressMode::MirrorOnce => at.max(-1 - at).min(size - 1),
        AddressMode::Border => return None,
    })
}
