//! Accesses to constant, raw and structured buffers.
//!
//! Each is first tried for all its lanes at once, and made lane by lane if any has something to report.

use std::ops::Range;

use groupshared_backend::{HostBinding, HostBuffer, Result};
use groupshared_ir::{self as ir, Bits, Handle, Resource, ResourceKind, Type, Value};

use super::lanes::{self, Column};
use super::{Machine, Register};
use crate::checker::{Action, Origin, Stray, Subject};

pub type Address = ir::Address<Handle<Resource>>;

/// The part of an access to a buffer that is in range: whole scalars, from the first.
#[derive(Default)]
pub struct Reach {
    pub memory: usize,
    /// Where the view starts in the memory.
    pub base: usize,
    /// In the view.
    pub bytes: Range<usize>,
}

impl Machine<'_> {
    pub(super) fn buffer(&self, resource: Handle<Resource>) -> Option<HostBuffer> {
        match self.stage.view(resource).binding {
            HostBinding::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    pub(super) fn stride(&self, resource: Handle<Resource>) -> Option<u32> {
        match &self.stage.declared(resource).kind {
            ResourceKind::Structured { element, .. } => Some(element.size),
            _ => None,
        }
    }

    /// Puts each lane's byte of the view in [`Self::places`], if all reach whole words in range and
    /// need no more than a screen.
    fn aim(&mut self, address: &Address, ty: Type, lanes: &[usize]) -> Option<HostBuffer> {
        let (buffer, stride) = (self.buffer(address.resource)?, self.stride(address.resource));
        let size = u32::try_from(buffer.size).ok()?;
        let furthest =
            stride.unwrap_or(size).checked_sub(address.constant)?.checked_sub(ty.size())?;
        let Self { registers, places, frame, checker, .. } = self;
        let [element, offset] = [address.element, address.offset]
            .map(|value| value.map_or(Column::Alike(0), |it| registers.column(frame.register(it))));
        let is_aligned = (buffer.offset as u32 | address.constant | stride.unwrap_or(0))
            .is_multiple_of(4)
            && match offset {
                Column::Alike(offset) => offset % 4 == 0,
                Column::Varying(offsets) => lanes::all(offsets, lanes, |offset| offset % 4 == 0),
            };
        places.start(address.constant);
        let is_plain = ty.scalar.size() == 4
            && is_aligned
            && !checker.watches(Subject::Resource(address.resource))
            && places.add(offset, 1, furthest + 1, lanes)
            && stride.is_none_or(|stride| places.add(element, stride, size / stride, lanes));
        is_plain.then_some(buffer)
    }

    /// Fails with an offset that lies outside its element.
    fn reach(&mut self, address: &Address, value: Register, lane: usize) -> Result<Reach, u32> {
        let Some(buffer) = self.buffer(address.resource) else { return Ok(Reach::default()) };
        let operand = |value| self.registers.get(self.register(value), lane);
        let element = address.element.map(operand);
        let mut start = address.offset.map_or(0, operand) + u64::from(address.constant);
        let (size, scalar_size) = (u64::from(value.ty.size()), u64::from(value.ty.scalar.size()));
        match self.stride(address.resource) {
            Some(stride) if start + size > stride.into() => return Err(start as u32),
            Some(stride) => start += element.unwrap_or(0) * u64::from(stride),
            None => {
                let alignment = scalar_size.min(4);
                if start & (alignment - 1) != 0 {
                    self.checker.unaligned(address.resource, start, alignment, lane);
                    start -= start % alignment;
                }
            }
        }
        let room = (buffer.size as u64).saturating_sub(start);
        if room < size {
            let stray = element.map_or(Stray::Byte(start), Stray::Element);
            self.checker.out_of_range(address.resource, stray, lane);
        }
        let length = if room < size { room - room % scalar_size } else { size };
        let start = start.min(buffer.size as u64) as usize;
        Ok(Reach {
            memory: buffer.memory,
            base: buffer.offset,
            bytes: start..start + length as usize,
        })
    }

    pub(super) fn reach_for_writing(
        &mut self,
        address: &Address,
        value: Register,
        lane: usize,
    ) -> Reach {
        self.reach(address, value, lane).unwrap_or_else(|offset| {
            self.checker.bad_write(Origin::BadOffset(address.resource), offset, lane);
            Reach::default()
        })
    }

    /// The scalar of `size` bytes at a position among those reached, or zero.
    fn reached(&self, Reach { memory, base, bytes }: &Reach, index: usize, size: usize) -> Bits {
        let start = base + bytes.start + index * size;
        match (index + 1) * size <= bytes.len() {
            true => self.stage.memories.words(*memory).scalar(start..start + size),
            false => 0,
        }
    }

    pub(super) fn buffer_load(
        &mut self,
        out: Register,
        address: &Address,
        lanes: &[usize],
    ) -> Result<()> {
        if let Some(buffer) = self.aim(address, out.ty, lanes) {
            let Self { registers, places, checker, .. } = self;
            let words = self.stage.memories.words(buffer.memory);
            for (out, start) in out.scalars().zip((buffer.offset + places.base()..).step_by(4)) {
                match places.offsets() {
                    None => registers.fill(out, lanes, words.word(start).into()),
                    Some(all) => lanes::zip(registers.row_mut(out), all, lanes, |out, offset| {
                        *out = words.word(start + offset as usize);
                    }),
                }
            }
            checker.screen_buffer(address.resource, Action::Read, places, out.ty.size(), lanes);
            return Ok(());
        }
        let size = out.ty.scalar.size() as usize;
        for &lane in lanes {
            match self.reach(address, out, lane) {
                Ok(reach) => {
                    for (index, out) in out.scalars().enumerate() {
                        self.registers.set(out, lane, self.reached(&reach, index, size));
                    }
                    let cells = self.checker.cells(address.resource, reach.base, reach.bytes);
                    self.note_read(out, Subject::Resource(address.resource), cells, lane)?;
                }
                Err(offset) => {
                    self.undefined(out, Origin::BadOffset(address.resource), offset, lane)
                }
            }
        }
        Ok(())
    }

    pub(super) fn buffer_store(
        &mut self,
        address: &Address,
        value: Value,
        lanes: &[usize],
    ) -> Result<()> {
        let (value, memories) = (self.register(value), &self.stage.memories);
        if let Some(HostBuffer { memory, offset, .. }) = self.aim(address, value.ty, lanes) {
            let Self { registers, places, checker, .. } = self;
            checker.screen_buffer(address.resource, Action::Write, places, value.ty.size(), lanes);
            let columns = registers.columns::<4>(Some(value));
            for &lane in lanes {
                let starts = (offset + places.of(lane)..).step_by(4).take(value.components());
                for (start, column) in starts.zip(columns) {
                    memories.set_word(memory, start, column.word(lane));
                }
            }
            return Ok(());
        }
        let size = value.ty.scalar.size() as usize;
        for &lane in lanes {
            let reach = self.reach_for_writing(address, value, lane);
            let (mut new, mut old) = ([0; 40], [0; 40]);
            for (index, scalar) in value.scalars().enumerate() {
                let bits = [self.registers.get(scalar, lane), self.reached(&reach, index, size)];
                for (bytes, bits) in [&mut new, &mut old].into_iter().zip(bits) {
                    bytes[index * size..][..8].copy_from_slice(&bits.to_le_bytes());
                }
            }
            memories.write(reach.memory, reach.base + reach.bytes.start, &new[..reach.bytes.len()]);
            let (grain, cells) = self.checker.cells(address.resource, reach.base, reach.bytes);
            let parts = old.chunks(grain).zip(new.chunks(grain));
            let actions = parts.map(|(old, new)| Action::writing(old, new));
            self.checker.write(Subject::Resource(address.resource), cells.zip(actions), lane)?;
        }
        Ok(())
    }

    pub(super) fn buffer_length(&self, resource: Handle<Resource>) -> Bits {
        let Some(buffer) = self.buffer(resource) else { return 0 };
        let texel = || buffer.format.map_or(1, |format| format.texel_size());
        buffer.size as Bits / Bits::from(self.stride(resource).unwrap_or_else(texel))
    }
}
