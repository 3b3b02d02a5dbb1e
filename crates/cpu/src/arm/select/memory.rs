//! Loads and stores of vectors.
//!
//! NEON has no masks or gathers, so each lane gets a plain move of its whole item. Lanes that are
//! off are pointed at the frame, which needs no branch.

use super::{Selector, Words};
use crate::arm::Inst;
use crate::arm::opcode::*;
use crate::machine::{Address, Builder, Value, frame};
use crate::vector::{IntOp, Size};

/// Where each lane's item is.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub start: Value,
    pub indices: Value,
    pub scale: u8,
    pub mask: Option<Value>,
}

impl Selector<'_> {
    pub(super) fn places(
        &mut self,
        start: Address,
        indices: Value,
        scale: u8,
        mask: Option<Value>,
    ) -> Places {
        Places { start: self.pointer_to(start), indices, scale, mask }
    }

    /// The rest of the vector is zero.
    pub(super) fn load_bytes(&mut self, address: Address, bytes: u8) -> Value {
        self.code.vector(Inst::unary(access(bytes.ilog2() as u8, true, true), address))
    }

    pub(super) fn store_bytes(&mut self, address: Address, bytes: u8, data: Value) {
        self.code.effect(Inst::binary(access(bytes.ilog2() as u8, true, false), data, address));
    }

    pub(super) fn load(&mut self, address: Address, size: Size, mask: Option<Value>) -> Value {
        let load = |this: &mut Self, places: Option<Places>| {
            if let Some(places) = places {
                return Some(this.gather(places, size, 1)[0]);
            }
            let items = this.load_bytes(address, 4 * size as u8);
            let steps = &[UXTL_BYTES, UXTL_HALVES][(size as u8).ilog2() as usize..];
            Some(steps.iter().fold(items, |items, &widen| this.unary(widen, items)))
        };
        self.consecutive(address, size, mask, load).expect("both ways load")
    }

    pub(super) fn store(&mut self, address: Address, size: Size, data: Value, mask: Option<Value>) {
        self.consecutive(address, size, mask, |this, places| {
            if let Some(places) = places {
                this.scatter(places, size, &[data]);
                return None;
            }
            let steps = &[XTN_TO_BYTES, XTN_TO_HALVES][(size as u8).ilog2() as usize..];
            let items = steps.iter().rfold(data, |items, &narrow| this.unary(narrow, items));
            this.store_bytes(address, 4 * size as u8, items);
            None
        });
    }

    /// Generates `access` for a whole vector and, if some lane may be off, for the lanes' places.
    fn consecutive(
        &mut self,
        address: Address,
        size: Size,
        mask: Option<Value>,
        access: impl Fn(&mut Self, Option<Places>) -> Option<Value>,
    ) -> Option<Value> {
        let access = |this: &mut Self, is_full: bool| {
            let indices = this.code.lanes(|lane| lane);
            let places = (!is_full).then(|| this.places(address, indices, size as u8, mask));
            access(this, places)
        };
        match mask {
            Some(mask) if !self.code.is_cold() => {
                let is_full = self.test_all(mask);
                Builder::either(self, is_full, access)
            }
            _ => access(self, mask.is_none()),
        }
    }

    /// Those of the lanes, for moves of `bytes` each. `refuge` is for those that are off.
    fn addresses(&mut self, places: Places, bytes: u8, refuge: i32) -> [Address; 4] {
        let Places { start, mut indices, mut scale, mask } = places;
        let key = (indices, if scale == bytes { 1 } else { scale });
        if scale != bytes || mask.is_some() {
            let count = self.code.splat(std::mem::replace(&mut scale, 1).ilog2());
            indices = self.vector_int(IntOp::Shl, indices, count);
        }
        let Some(mask) = mask else {
            let known = self.indices.get(&key).copied().filter(|it| self.code.is_in_block(it[0]));
            let indices = known.unwrap_or_else(|| {
                // An index is the low word of its register, whatever is above.
                let [first, third] = [0, 1].map(|pair| self.extract_pair(indices, pair));
                [first, self.high_word(first), third, self.high_word(third)]
            });
            self.indices.insert(key, indices);
            return indices.map(|index| Address::new(start, 0).indexed(index, scale));
        };
        let refuge = self.pointer_to(Address::new(Value::SCRATCH, refuge));
        let [start, refuge] = [start, refuge].map(|it| self.unary(DUP_GENERAL.at(3, 0), it));
        let pairs = [(UADDW, ZIP1), (UADDW2, ZIP2)].map(|(add, zip)| {
            let (own, is_on) = (self.binary(add, start, indices), self.binary(zip, mask, mask));
            self.select(is_on, own, refuge)
        });
        [0, 1, 2, 3]
            .map(|lane| Address::new(self.extract_pair(pairs[lane as usize / 2], lane % 2), 0))
    }

    /// The address of the last word of three.
    fn third_word(&mut self, address: Address) -> Address {
        Address::new(self.pointer_to(address), 8)
    }

    pub(super) fn gather(&mut self, places: Places, size: Size, words: usize) -> Words {
        let bytes = size as u8 * (1 << words.ilog2());
        let addresses = self.addresses(places, bytes, frame::ZEROS);
        let items = addresses.map(|address| self.load_bytes(address, bytes));
        let mut columns = self.transpose(items);
        if words == 3 {
            let thirds = addresses.map(|address| {
                let address = self.third_word(address);
                self.load_bytes(address, 4)
            });
            columns[2] = self.transpose(thirds)[0];
        }
        Words::from_slice(&columns[..words])
    }

    pub(super) fn scatter(&mut self, places: Places, size: Size, data: &[Value]) {
        let bytes = size as u8 * (1 << data.len().ilog2());
        let addresses = self.addresses(places, bytes, frame::DUMP);
        let lane_of = |this: &mut Self, vector, lane: u32| match lane {
            0 => vector,
            _ => this.unary(DUP.at(2, lane), vector),
        };
        let items = match *data {
            [only] => [0, 1, 2, 3].map(|lane| lane_of(self, only, lane)),
            [a, b, c, d] => self.transpose([a, b, c, d]),
            _ => {
                let [first, third] = [ZIP1, ZIP2].map(|zip| self.binary(zip, data[0], data[1]));
                let [second, fourth] = [first, third].map(|it| self.unary(DUP.at(3, 1), it));
                [first, second, third, fourth]
            }
        };
        for ((address, item), lane) in addresses.into_iter().zip(items).zip(0..) {
            self.store_bytes(address, bytes, item);
            if let [_, _, last] = *data {
                let (address, word) = (self.third_word(address), lane_of(self, last, lane));
                self.store_bytes(address, 4, word);
            }
        }
    }
}
