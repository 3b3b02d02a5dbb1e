//! Accesses at a different address in each lane.
//!
//! The gather and scatter instructions are slow on many processors, and move just one word for each
//! lane. Otherwise indices go into general registers, and each lane gets a plain
//! move of its whole item. Lanes that are off are pointed at the frame, which needs no branch.

use smallvec::{SmallVec, smallvec};

use super::Selector;
use crate::machine::{Address, Bank, Rm, Value, frame};
use crate::vector::{Reg, Size};
use crate::x86::Inst;
use crate::x86::opcode::*;

/// A vector for each word of an item.
pub(super) type Words = SmallVec<[Value; 4]>;

/// Where each lane's item is.
#[derive(Clone, Copy)]
pub(super) struct Places {
    /// Has no index.
    pub start: Address,
    pub indices: Value,
    pub scale: u8,
    pub mask: Option<Value>,
}

impl Places {
    pub fn at(self, index: Value) -> Address {
        self.start.indexed(index, self.scale)
    }
}

/// One of the rows through which lanes pass between vectors and general registers.
pub(super) fn stage(row: usize) -> Address {
    Address::new(Value::SCRATCH, frame::STAGE - row as i32 * frame::ROW)
}

impl Selector<'_> {
    /// From the operands of an operation that start with a pointer and indices.
    pub(super) fn places(&self, operands: &[Reg], offset: i32, scale: u8, mask: &[Reg]) -> Places {
        let (start, indices) = (self.base_address(operands[0], offset), self.value(operands[1]));
        Places { start, indices, scale, mask: self.optional_mask(mask) }
    }

    /// Stores a vector whose lanes are about to be loaded one by one. It goes in parts of 32 bytes,
    /// because Skylake stalls on a small load from the upper half of a 64-byte store.
    pub(super) fn stage_row(&mut self, row: usize, data: Value) {
        let bytes = 4 * self.lanes.min(8) as u8;
        for part in 0..self.lanes.div_ceil(8) as u8 {
            self.store_part(stage(row).plus(i32::from(part) * 32), data, bytes, part);
        }
    }

    /// Stores the indices of an access with a mask, for [`Self::quad_addresses`]. They grow to 64
    /// bits, which lets those that are off reach `refuge` in the frame.
    fn stage_indices(&mut self, places: Places, refuge: i32) {
        let Places { start, indices, scale, mask: Some(mask) } = places else { return };
        // Dividing by the scale rounds down by less than eight bytes.
        let target = Address::new(Value::SCRATCH, refuge + 8 - start.displacement);
        let target = self.code.general(Inst::unary(LEA, target));
        let distance = self.code.general(Inst::unary(SUB.with(WIDE), start.base).tied(target));
        let shift = Inst::new(SAR.with(WIDE)).tied(distance);
        let [low, high] = [0, 32].map(|bits| {
            let word = self.code.general(shift.byte(scale.ilog2() as u8 + bits));
            self.broadcast(word)
        });
        let zero = self.code.splat(0);
        let (low, high) = (self.blend(mask, indices, low), self.blend(mask, zero, high));
        for (row, unpack) in [VUNPCKLPS, VUNPCKHPS].into_iter().enumerate() {
            let wide = self.binary(unpack, low, high);
            self.stage_row(row, wide);
        }
    }

    /// The addresses of four neighbouring lanes.
    fn quad_addresses(&mut self, places: Places, quad: u8) -> [Address; 4] {
        let start = i32::from(quad) * 16;
        if places.mask.is_some() {
            return [0, 1, 2, 3].map(|lane| {
                let staged = stage(lane as usize / 2).plus(start + lane % 2 * 8);
                places.at(self.load_scalar(staged, Size::Word, true))
            });
        }
        // Loading them from a vector that was just stored would take much longer.
        let known = self.index_pairs.get(&(places.indices, quad)).copied();
        let pairs = known.filter(|pairs| self.code.is_in_block(pairs[0])).unwrap_or_else(|| {
            let part = self.part(places.indices, 16, quad);
            let moves = [Inst::new(VMOVD_STORE.with(WIDE)), Inst::new(VPEXTRD.with(WIDE)).byte(1)];
            moves.map(|inst| self.code.general(inst.first(part).length(16)))
        });
        self.index_pairs.insert((places.indices, quad), pairs);
        let [[a, b], [c, d]] = pairs.map(|both| {
            let low = self.code.general(Inst::unary(MOV, both));
            [low, self.code.general(Inst::new(SHR.with(WIDE)).tied(both).byte(32))]
        });
        [a, b, c, d].map(|index| places.at(index))
    }

    pub(super) fn gather(&mut self, places: Places, size: Size, words: usize) -> Words {
        let is_quick = words == 1 && self.settings.has_quick_gathers;
        if size == Size::Word && !self.sse && (is_quick || self.prefers_compact()) {
            return (0..words as i32).map(|word| self.gather_instruction(places, word)).collect();
        }
        if words == 2
            && self.lanes == 16
            && self.settings.has_quick_gathers
            && places.mask.is_none()
        {
            return self.gather_pairs(places);
        }
        self.stage_indices(places, frame::ZEROS);
        let mut rows = [None; 4];
        for quad in 0..self.lanes as u8 / 4 {
            let addresses = self.quad_addresses(places, quad);
            let mut parts = SmallVec::<[Rm; 4]>::new();
            if words == 4 {
                parts.extend(addresses.map(Rm::Memory));
            } else if words >= 2 {
                for pair in addresses.chunks(2) {
                    let low = self.code.vector(Inst::unary(VMOVQ, pair[0]).length(16));
                    let both = self.code.vector(Inst::binary(VMOVHPS, low, pair[1]).length(16));
                    parts.push(both.into());
                }
            }
            if words % 2 == 1 {
                let last = addresses.map(|address| address.plus(words as i32 * 4 - 4));
                parts.push(self.load_quad(last, size).into());
            }
            for (row, part) in rows.iter_mut().zip(parts) {
                *row = Some(self.append(*row, 16, quad, part));
            }
        }
        let rows: Words = rows.into_iter().flatten().collect();
        match *rows {
            [a, b, c, d] => Words::from_buf(self.transpose([a, b, c, d])),
            [a, b, ref rest @ ..] => {
                self.deinterleave(a, b).into_iter().chain(rest.iter().copied()).collect()
            }
            _ => rows,
        }
    }

    /// One item from each of four addresses.
    fn load_quad(&mut self, addresses: [Address; 4], size: Size) -> Value {
        let (mut quad, loaded, insert) = match size {
            Size::Byte => (self.code.splat(0), 0, VPINSRB),
            Size::Half => (self.code.splat(0), 0, VPINSRW),
            Size::Word => {
                (self.code.vector(Inst::unary(VMOVD, addresses[0]).length(16)), 1, VPINSRD)
            }
        };
        for (address, lane) in addresses.into_iter().zip(0..).skip(loaded) {
            let inst = Inst::binary(insert, quad, address).byte(lane * 4 / size as u8);
            quad = self.code.vector(inst.length(16));
        }
        quad
    }

    /// A mask for a gather or scatter instruction to destroy.
    fn disposable_mask(&mut self, mask: Option<Value>) -> Value {
        let mask = mask.unwrap_or_else(|| self.mask_constant(u32::MAX));
        match self.avx512 {
            true => self.code.define(Bank::Mask, Inst::unary(KMOVW, mask)),
            false => self.unary(VMOVAPS, mask),
        }
    }

    fn gather_instruction(&mut self, places: Places, word: i32) -> Value {
        // A copy of zero, because the result may share its register with no other operand.
        let zero = self.code.splat(0);
        let zero = self.unary(VMOVAPS, zero);
        let mask = self.disposable_mask(places.mask);
        let inst = Inst::unary(VPGATHERDD, places.at(places.indices).plus(4 * word)).tied(zero);
        self.code.vector(if self.avx512 { inst.masked(mask) } else { inst.first(mask) })
    }

    /// Two neighbouring words for each of 16 lanes, by an instruction for each half of them.
    fn gather_pairs(&mut self, places: Places) -> Words {
        let [low, high] = [0, 1].map(|half| {
            let (indices, zero) = (self.part(places.indices, 32, half), self.code.splat(0));
            let (zero, mask) = (self.unary(VMOVAPS, zero), self.disposable_mask(None));
            self.code.vector(Inst::unary(VPGATHERDQ, places.at(indices)).tied(zero).masked(mask))
        });
        let words =
            [0, 1].map(|word| std::array::from_fn::<u32, 16, _>(|lane| 2 * lane as u32 + word));
        words.iter().map(|lanes| self.shuffle(low, high, lanes)).collect()
    }

    pub(super) fn scatter(&mut self, places: Places, size: Size, data: &[Value]) {
        let is_quick = places.mask.is_some() && self.settings.has_quick_gathers;
        if let (&[data], Size::Word) = (data, size)
            && self.avx512
            && (is_quick || self.prefers_compact())
        {
            let mask = self.disposable_mask(places.mask);
            let inst = Inst::binary(VPSCATTERDD, data, places.at(places.indices));
            return self.code.effect(inst.masked(mask));
        }
        self.stage_indices(places, frame::DUMP);
        let rows: Words = match *data {
            [a, b, c, d] => Words::from_buf(self.transpose([a, b, c, d])),
            [a, b, ref rest @ ..] => {
                let pairs = [VUNPCKLPS, VUNPCKHPS].map(|unpack| self.binary(unpack, a, b));
                pairs.into_iter().chain(rest.iter().copied()).collect()
            }
            _ => smallvec![data[0]],
        };
        for quad in 0..self.lanes as u8 / 4 {
            let addresses = self.quad_addresses(places, quad);
            if rows.len() == 4 {
                for (address, &row) in addresses.into_iter().zip(&rows) {
                    self.store_part(address, row, 16, quad);
                }
            } else {
                let parts: Words = rows.iter().map(|&row| self.part(row, 16, quad)).collect();
                self.store_quad(addresses, size, &parts);
            }
        }
    }

    /// Stores four items of up to three words, given as two vectors of pairs and one of the rest.
    fn store_quad(&mut self, addresses: [Address; 4], size: Size, parts: &[Value]) {
        for (address, lane) in addresses.into_iter().zip(0u8..) {
            if parts.len() >= 2 {
                let opcode = if lane % 2 == 0 { VMOVQ_STORE } else { VMOVHPS_STORE };
                let pairs = parts[usize::from(lane / 2)];
                self.code.effect(Inst::binary(opcode, pairs, address).length(16));
            }
            if parts.len() % 2 == 1 {
                let last = parts.len() - 1;
                let store =
                    |opcode| Inst::binary(opcode, parts[last], address.plus(last as i32 * 4));
                let inst = match size {
                    Size::Byte => store(VPEXTRB).byte(lane * 4),
                    Size::Half => store(VPEXTRW).byte(lane * 2),
                    Size::Word if lane == 0 => store(VMOVD_STORE),
                    Size::Word => store(VPEXTRD).byte(lane),
                };
                self.code.effect(inst.length(16));
            }
        }
    }
}
