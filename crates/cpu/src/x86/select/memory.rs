//! Loads and stores of consecutive items.

use super::Selector;
use super::gather::Places;
use crate::machine::{Address, Bank, Builder, Rm, Value};
use crate::vector::{Reg, Size};
use crate::x86::Inst;
use crate::x86::opcode::*;

impl Selector<'_> {
    pub(super) fn load(
        &mut self,
        pointers: &[Reg],
        displacement: i32,
        size: Size,
        mask: Option<Value>,
    ) -> Value {
        if let Some(mask) = mask.filter(|_| !self.has_masked_moves(size)) {
            let load = |this: &mut Self, is_full| {
                if is_full {
                    return Some(this.load(pointers, displacement, size, None));
                }
                let places = this.consecutive(pointers[0], displacement, size, Some(mask));
                Some(this.gather(places, size, 1)[0])
            };
            let loaded = if self.prefers_compact() {
                load(self, false)
            } else {
                self.on_full_mask(mask, load)
            };
            return loaded.expect("both ways load");
        }
        if size != Size::Word {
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

    fn has_masked_moves(&self, size: Size) -> bool {
        self.avx512 || size == Size::Word && !self.sse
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
        let store = |this: &mut Self, mask: Option<Value>| match size {
            _ if mask.is_some() && !this.has_masked_moves(size) => {
                let places = this.consecutive(pointers[0], displacement, size, mask);
                this.scatter(places, size, &[data]);
            }
            Size::Word => this.store_words(pointers, displacement, data, mask),
            _ => this.store_narrow(pointers[0], displacement, size, data, mask),
        };
        let is_quick =
            self.avx512 || self.has_masked_moves(size) && self.settings.has_quick_gathers;
        match mask {
            Some(mask) if !is_quick && !self.prefers_compact() => {
                self.on_full_mask(mask, |this, is_full| {
                    store(this, (!is_full).then_some(mask));
                    None
                });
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
        } else {
            let opcode = match self.lanes * size as u32 {
                4 => VMOVD_STORE,
                8 => VMOVQ_STORE,
                _ => VMOVUPS_STORE,
            };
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

    /// Generates `body` twice: for when every lane is on, and for when not. It may yield a vector.
    pub(super) fn on_full_mask(
        &mut self,
        mask: Value,
        body: impl Fn(&mut Self, bool) -> Option<Value>,
    ) -> Option<Value> {
        let is_full = self.test_all(mask);
        Builder::either(self, is_full, body)
    }

    /// Whether size matters more than speed here.
    pub(super) fn prefers_compact(&self) -> bool {
        self.is_large || self.code.is_cold()
    }
}
