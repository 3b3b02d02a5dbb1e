//! Accesses to textures and typed buffers.
//!
//! Each is first tried for all its lanes at once, and made lane by lane if any has something to report.

use std::cell::RefCell;
use std::ops::Range;

use groupshared_backend::{HostBinding, Result};
use groupshared_ir::{self as ir, Bits, Dimension, Handle, Resource, SampleMode, Scalar, Value};

use super::lanes::{self, Column};
use super::{Machine, Register};
use crate::checker::{Action, Stray, Subject};
use crate::scalar::flush;
use crate::texture::{Image, Lookup, Mode};

type Sample = ir::Sample<Handle<Resource>>;

/// A texel that is in range.
pub struct Texel {
    pub memory: usize,
    pub bytes: Range<usize>,
    pub cells: Range<usize>,
}

impl<'a> Machine<'a> {
    pub(super) fn image(&self, resource: Handle<Resource>) -> Option<&'a Image> {
        self.stage.view(resource).image.as_ref()
    }

    pub(super) fn texel(
        &mut self,
        resource: Handle<Resource>,
        coordinate: Value,
        level: Option<Value>,
        lane: usize,
    ) -> Option<Texel> {
        let image = self.image(resource)?;
        let coordinate = self.registers.vector(self.register(coordinate), lane);
        let mip = level.map_or(0, |level| self.registers.get(self.register(level), lane) as u32);
        let position = image.position(coordinate);
        let Some(bytes) = image.bytes(position, mip) else {
            let size = image.position(image.size(mip));
            self.checker.out_of_range(resource, Stray::Texel { coordinate, mip, size }, lane);
            return None;
        };
        let number = image.texel_number(position);
        let cells =
            self.checker.aliased_cells(resource, bytes.clone()).unwrap_or(number..number + 1);
        Some(Texel { memory: image.memory, bytes, cells })
    }

    /// If every lane is in range of one mip and needs no more than a screen, passes them through
    /// that. Then [`Self::places`] has their bytes, counted from the one that is returned.
    fn aim_at_texels(
        &mut self,
        resource: Handle<Resource>,
        action: Action,
        (coordinate, level): (Value, Option<Value>),
        lanes: &[usize],
    ) -> Option<usize> {
        let image = self.image(resource)?;
        let Self { registers, places, frame, checker, .. } = self;
        let [Column::Alike(mip)] = registers.columns(level.map(|it| frame.register(it))) else {
            return None;
        };
        let (start, steps) = image.grid(mip as u32)?;
        let size = image.size(mip as u32);
        let position = image.position(registers.columns(Some(frame.register(coordinate))));
        let aim = |places: &mut super::Places, steps: [u32; 3]| {
            places.start(0);
            (0..3).all(|axis| places.add(position[axis], steps[axis], size[axis], lanes))
        };
        if checker.watches(Subject::Resource(resource)) {
            return None;
        }
        if self.stage.view(resource).cells.is_some() {
            aim(places, [1, size[0], size[0] * size[1]]).then_some(())?;
            checker.screen_texels(resource, action, places, lanes);
        }
        aim(places, steps).then_some(start)
    }

    pub(super) fn texel_load(
        &mut self,
        out: Register,
        resource: Handle<Resource>,
        coordinate: Value,
        level: Option<Value>,
        lanes: &[usize],
    ) -> Result<()> {
        let Some(image) = self.image(resource) else {
            self.registers.clear(out, lanes);
            return Ok(());
        };
        let memory = self.stage.memories.words(image.memory);
        if let Some(start) = self.aim_at_texels(resource, Action::Read, (coordinate, level), lanes)
        {
            for &lane in lanes {
                self.texels[lane] = image.load(memory, Some(start + self.places.of(lane)));
            }
        } else {
            // The channels that the format lacks are constants.
            let channels = image.format.channels.iter().rposition(|channel| channel.bits > 0);
            for &lane in lanes {
                let texel = self.texel(resource, coordinate, level, lane);
                for cell in texel.iter().flat_map(|texel| texel.cells.clone()) {
                    let cell = (4 * channels.map_or(0, |last| last + 1), cell..cell + 1);
                    self.note_read(out, Subject::Resource(resource), cell, lane)?;
                }
                self.texels[lane] = image.load(memory, texel.map(|texel| texel.bytes.start));
            }
        }
        self.deliver_texels(out, lanes);
        Ok(())
    }

    fn deliver_texels(&mut self, out: Register, lanes: &[usize]) {
        for (index, out) in out.scalars().enumerate() {
            if !out.is_wide() {
                let row = self.registers.row_mut(out);
                lanes::zip(row, &self.texels, lanes, |out, texel| *out = texel[index]);
                continue;
            }
            for &lane in lanes {
                let halves = self.texels[lane].iter().skip(2 * index).take(2);
                self.registers.set(
                    out,
                    lane,
                    halves.rfold(0, |all, &it| all << 32 | Bits::from(it)),
                );
            }
        }
    }

    pub(super) fn texel_store(
        &mut self,
        resource: Handle<Resource>,
        coordinate: Value,
        value: Value,
        lanes: &[usize],
    ) -> Result<()> {
        let Some(image) = self.image(resource) else { return Ok(()) };
        let (value, memories) = (self.register(value), &self.stage.memories);
        let (halves, size) = (value.ty.scalar.size() as usize / 4, image.format.bytes as usize);
        let start = self.aim_at_texels(resource, Action::Write, (coordinate, None), lanes);
        for &lane in lanes {
            let new = image.encode(std::array::from_fn(|i| match halves {
                1 => self.registers.get(value.component(i), lane) as u32,
                _ => (self.registers.get(value.component(i / 2), lane) >> (i % 2 * 32)) as u32,
            }));
            if let Some(start) = start {
                memories.write(image.memory, start + self.places.of(lane), &new[..size]);
            } else if let Some(texel) = self.texel(resource, coordinate, None, lane) {
                let old = memories.words(image.memory).texel(texel.bytes.start, size);
                let action = Action::writing(old.map(u32::to_le_bytes).as_flattened(), &new);
                memories.write(image.memory, texel.bytes.start, &new[..size]);
                self.checker.write(
                    Subject::Resource(resource),
                    texel.cells.map(|it| (it, action)),
                    lane,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn texture_size(
        &mut self,
        out: Register,
        resource: Handle<Resource>,
        mip: Option<Value>,
        lanes: &[usize],
    ) {
        let Some(image) = self.image(resource) else { return self.registers.clear(out, lanes) };
        let faces = if image.dimension == Dimension::CubeArray { 6 } else { 1 };
        let size = |mip| {
            let [width, height, slices] = image.size(mip);
            [width, height, slices / faces, image.mip_count()]
        };
        match self.registers.columns(mip.map(|mip| self.register(mip))) {
            [Column::Alike(mip)] => (out.scalars().zip(size(mip as u32)))
                .for_each(|(out, length)| self.registers.fill(out, lanes, length.into())),
            [mips] => {
                lanes.iter().for_each(|&lane| self.texels[lane] = size(mips.word(lane)));
                self.deliver_texels(out, lanes);
            }
        }
    }

    pub(super) fn sample(&mut self, out: Register, sample: &Sample, lanes: &[usize]) -> Result<()> {
        let Sample { texture, sampler, coordinate, mode, offset, compare } = *sample;
        let (Some(image), HostBinding::Sampler(sampler)) =
            (self.image(texture), &self.stage.view(sampler).binding)
        else {
            self.registers.clear(out, lanes);
            return Ok(());
        };
        // Only an alias can change what is sampled.
        let reads = self.checker.watches(Subject::Resource(texture)).then(RefCell::default);
        let mut ends = Vec::new();
        let Self { registers, texels, frame, .. } = self;
        let columns =
            |value: Option<Value>| registers.columns::<4>(value.map(|it| frame.register(it)));
        let [first, second, own_bias, own_least] = match mode {
            SampleMode::Level(level) => [Some(level), None, None, None],
            SampleMode::Gradient { x, y, bias, least } => [Some(x), Some(y), bias, least],
            SampleMode::Detail { x, y } => [Some(x), Some(y), None, None],
            SampleMode::Gather { .. } => [None; 4],
        };
        let [coordinate, first, second, bias, least, offset, reference] =
            [Some(coordinate), first, second, own_bias, own_least, offset, compare].map(columns);
        let memory = self.stage.memories.words(image.memory);
        for &lane in lanes {
            let float = |column: Column| f64::from(f32::from_bits(flush(column.word(lane))));
            let axes = |columns: [Column; 4]| std::array::from_fn(|axis| float(columns[axis]));
            let lookup = Lookup {
                coordinate: coordinate.map(float),
                mode: match mode {
                    SampleMode::Level(_) => Mode::Level(float(first[0])),
                    SampleMode::Gradient { .. } => Mode::Gradient {
                        changes: [axes(first), axes(second)],
                        bias: float(bias[0]),
                        least: own_least.map_or(f64::NEG_INFINITY, |_| float(least[0])),
                    },
                    SampleMode::Detail { .. } => Mode::Detail([axes(first), axes(second)]),
                    SampleMode::Gather { channel } => Mode::Gather(channel.into()),
                },
                offset: std::array::from_fn(|axis| (offset[axis].word(lane) as i32).into()),
                reference: compare.map(|_| float(reference[0])),
                reads: reads.as_ref(),
            };
            texels[lane] =
                image.sample(memory, sampler, &lookup).map(|channel| match out.ty.scalar {
                    Scalar::F32 => (channel as f32).to_bits(),
                    _ => channel as i64 as u32,
                });
            ends.extend(reads.as_ref().map(|reads| reads.borrow().len()));
        }
        let (reads, size) =
            (reads.map(RefCell::into_inner).unwrap_or_default(), image.format.bytes as usize);
        for ((&lane, &end), start) in lanes.iter().zip(&ends).zip([0].iter().chain(&ends)) {
            for &byte in &reads[*start..end] {
                let cells =
                    self.checker.aliased_cells(texture, byte..byte + size).unwrap_or_default();
                self.note_read(out, Subject::Resource(texture), (16, cells), lane)?;
            }
        }
        self.deliver_texels(out, lanes);
        Ok(())
    }
}
