//! Loads and stores of consecutive items.

use super::Selector;
use super::gather::Places;
use crate::vector::{Reg, Size};
use crate::x86::mir::{Address, Bank, Inst, Rm, Value};
use crate::x86::opcode::*;

impl Selector<'_> {
    pub(super) fn load(
        &mut self,
        pointers: &[Reg],
        displacement: i32,
        size: Size,
        mask: Option<Value>,
    ) -> Value {
        if size != Size::Word {
            if mask.is_some() && !self.avx512 {
                let places = self.consecutive(pointers[0], displacement, size, mask);
                return self.gather(places, size, 1)[0];
            }
            let opcode = if size == Size::Byte { VPMOVZXBD } else { VPMOVZXWD };
            let address = self.address(pointers[0], displacement);
            self.announce(address, mask);
            return self.code.vector(Inst::unary(opcode, address).masked(mask));
        }
        let bytes = self.part_bytes(pointers);
        let mut vector = None;
        for (&pointer, index) in pointers.iter().zip(0..) {
            let address = self.address(pointer, displacement);
            self.announce(address, mask);
            let part = match mask.map(|mask| self.mask_part(mask, bytes, index)) {
                None => Rm::Memory(address),
                Some(mask) => {
                    let inst = match self.avx512 {
                        true => Inst::unary(VMOVUPS, address).masked(mask),
                        false => Inst::binary(VMASKMOVPS, mask, address),
                    };
                    Rm::Register(self.code.vector(inst.length(bytes)))
                }
            };
            vector = Some(self.append(vector, bytes, index, part));
        }
        vector.expect("a load has a pointer")
    }

    /// Zen's prefetcher learns nothing from masked loads, which halves the speed of a stream.
    fn announce(&mut self, address: Address, mask: Option<Value>) {
        if mask.is_some() && address.base != Value::SCRATCH && !self.code.is_cold() {
            self.code.effect(Inst::unary(PREFETCH, address));
        }
    }

    pub(super) fn store(
        &mut self,
        pointers: &[Reg],
        displacement: i32,
        size: Size,
        data: Value,
        mask: Option<Value>,
    ) {
        let store = |this: &mut Self, mask| match size {
            Size::Word => this.store_words(pointers, displacement, data, mask),
            _ => this.store_narrow(pointers[0], displacement, size, data, mask),
        };
        let is_quick = self.avx512 || (size == Size::Word && self.settings.has_quick_gathers);
        match mask {
            Some(mask) if !is_quick && !self.prefers_compact() => {
                self.on_full_mask(mask, |this, is_full| store(this, (!is_full).then_some(mask)));
            }
            _ => store(self, mask),
        }
    }

    fn store_words(
        &mut self,
        pointers: &[Reg],
        displacement: i32,
        data: Value,
        mask: Option<Value>,
    ) {
        let bytes = self.part_bytes(pointers);
        for (&pointer, index) in pointers.iter().zip(0..) {
            let address = self.address(pointer, displacement);
            if let Some(mask) = mask {
                let (mask, part) =
                    (self.mask_part(mask, bytes, index), self.part(data, bytes, index));
                let opcode = if self.avx512 { VMOVUPS_STORE } else { VMASKMOVPS_STORE };
                self.code.effect(Inst::binary(opcode, part, address).masked(mask).length(bytes));
            } else {
                self.store_part(address, data, bytes, index);
            }
        }
    }

    pub(super) fn store_part(&mut self, address: Address, data: Value, bytes: u8, index: u8) {
        self.code.effect(match (index, bytes) {
            (0, _) => Inst::binary(VMOVUPS_STORE, data, address).length(bytes),
            (_, 16) => Inst::binary(VEXTRACTF32X4, data, address).byte(index),
            _ => Inst::binary(VEXTRACTF32X8, data, address).byte(index),
        });
    }

    fn store_narrow(
        &mut self,
        pointer: Reg,
        displacement: i32,
        size: Size,
        data: Value,
        mask: Option<Value>,
    ) {
        let address = self.address(pointer, displacement);
        if self.avx512 {
            let opcode = if size == Size::Byte { VPMOVDB } else { VPMOVDW };
            self.code.effect(Inst::binary(opcode, data, address).masked(mask));
        } else if mask.is_some() {
            let places = self.consecutive(pointer, displacement, size, mask);
            self.scatter(places, size, &[data]);
        } else {
            let opcode = if size == Size::Byte { VMOVQ_STORE } else { VMOVUPS_STORE };
            let packed = self.pack(data, size);
            self.code.effect(Inst::binary(opcode, packed, address).length(16));
        }
    }

    fn part_bytes(&self, pointers: &[Reg]) -> u8 {
        (self.lanes as usize * 4 / pointers.len()) as u8
    }

    /// A mask that starts with the lanes for one part of a vector.
    fn mask_part(&mut self, mask: Value, bytes: u8, index: u8) -> Value {
        if self.avx512 && index > 0 {
            self.code.define(Bank::Mask, Inst::unary(KSHIFTRW, mask).byte(index * bytes / 4))
        } else {
            self.part(mask, bytes, index)
        }
    }

    fn consecutive(
        &mut self,
        pointer: Reg,
        displacement: i32,
        size: Size,
        mask: Option<Value>,
    ) -> Places {
        let (start, indices) = (self.base_address(pointer, displacement), self.code.lanes(|i| i));
        Places { start, indices, scale: size as u8, mask }
    }

    /// Generates `body` twice: for when every lane is on, and for when not.
    pub(super) fn on_full_mask(&mut self, mask: Value, body: impl Fn(&mut Self, bool)) {
        let (condition, cold, join) = (self.test_all(mask), self.code.is_cold(), self.code.label());
        let partial = self.code.begin_if(condition);
        body(self, true);
        self.code.jump(join, []);
        self.code.begin(partial, true);
        body(self, false);
        self.code.jump(join, []);
        self.code.begin(join, cold);
    }

    /// Whether size matters more than speed here.
    pub(super) fn prefers_compact(&self) -> bool {
        self.is_large || self.code.is_cold()
    }
}
