//! Loads, stores and atomics. Lanes that are off are pointed at the stack, which needs no branch.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I32X4, I64};
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Value};
use smallvec::{SmallVec, smallvec};

use super::{LANES, Operand, Translator};
use crate::vector::{AtomicOp, Instruction, IntOp, Op, Reg, Size};

type Values = SmallVec<[Value; 4]>;

/// A pointer and a displacement.
type Address = (Value, i32);

/// The offsets of the two halves of the refuge.
const ZEROS: i32 = 0;
const DUMP: i32 = 16;

fn flags() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl Translator<'_> {
    pub(super) fn clear_refuge(&mut self) {
        let (zeros, pointer) = (self.constant([0; 4], I32X4), self.refuge_pointer(ZEROS));
        self.cursor.ins().store(flags(), zeros, pointer, 0);
    }

    fn refuge_pointer(&mut self, offset: i32) -> Value {
        self.cursor.ins().stack_addr(I64, self.refuge, offset)
    }

    pub(super) fn access(&mut self, instruction: &Instruction) -> Values {
        let Instruction { op, ref operands, ref results } = *instruction;
        let pointer = self.get(operands[0]);
        match op {
            Op::LoadScalar { displacement, .. } if self.type_of(results[0]) == I64 => {
                smallvec![self.cursor.ins().load(I64, flags(), pointer, displacement)]
            }
            Op::LoadScalar { displacement, size } => {
                smallvec![self.load((pointer, displacement), size)]
            }
            Op::StoreScalar { displacement, size } => {
                let value = self.get(operands[1]);
                self.store((pointer, displacement), size, value);
                Values::new()
            }
            Op::LoadSplat { displacement } => {
                let word = self.load((pointer, displacement), Size::Word);
                smallvec![self.cursor.ins().splat(I32X4, word)]
            }
            Op::Load { displacement, size, .. } => {
                self.consecutive((pointer, displacement), size, None, self.mask(&operands[1..]))
            }
            Op::Store { displacement, size, .. } => {
                let mask = self.mask(&operands[2..]);
                self.consecutive((pointer, displacement), size, Some(operands[1]), mask)
            }
            Op::Gather { displacement, scale, size } => {
                let addresses = self.indexed((pointer, displacement), operands[1], scale);
                let addresses = self.divert(addresses, self.mask(&operands[2..]), ZEROS);
                self.gather(addresses, size, results.len())
            }
            Op::Scatter { displacement, scale, size, items } => {
                let (data, mask) = operands[2..].split_at(items.into());
                let addresses = self.indexed((pointer, displacement), operands[1], scale);
                let addresses = self.divert(addresses, self.mask(mask), DUMP);
                self.scatter(addresses, size, data);
                Values::new()
            }
            Op::Atomic { op, displacement, scale, wide, shared } => {
                let (data, mask) = operands[2..].split_at(operands.len() - 3);
                let addresses = self.indexed((pointer, displacement), operands[1], scale);
                let priors = self.atomic_lanes(op, addresses, data, self.mask(mask), wide, shared);
                (0..results.len() as i64).map(|word| self.words_of(priors, word)).collect()
            }
            Op::AtomicScalar { op, displacement, shared } => {
                let value = self.get(operands[1]);
                smallvec![self.atomic(op, (pointer, displacement), &[value], shared)]
            }
            _ => unreachable!("{op:?} is no access"),
        }
    }

    /// The mask of an access, unless every lane is known to be on.
    fn mask(&self, operands: &[Reg]) -> Option<Reg> {
        let is_full = |mask: &Reg| matches!(self.operands[mask.index()], Operand::Constant(words) if words == [u32::MAX; 4]);
        operands.first().copied().filter(|mask| !is_full(mask))
    }

    fn load(&mut self, (pointer, offset): Address, size: Size) -> Value {
        let ins = self.cursor.ins();
        match size {
            Size::Byte => ins.uload8(I32, flags(), pointer, offset),
            Size::Half => ins.uload16(I32, flags(), pointer, offset),
            Size::Word => ins.load(I32, flags(), pointer, offset),
        }
    }

    fn store(&mut self, (pointer, offset): Address, size: Size, value: Value) {
        let ins = self.cursor.ins();
        match size {
            Size::Byte => ins.istore8(flags(), value, pointer, offset),
            Size::Half => ins.istore16(flags(), value, pointer, offset),
            Size::Word => ins.store(flags(), value, pointer, offset),
        };
    }

    /// Generates both ways of a branch, and joins the values that they yield.
    fn either(&mut self, condition: Value, body: impl Fn(&mut Self, bool) -> Values) -> Values {
        let cold =
            self.cursor.current_block().is_some_and(|it| self.cursor.func.layout.is_cold(it));
        let [yes, no, join] = [(); 3].map(|()| self.new_block());
        self.cursor.ins().brif(condition, yes, &[], no, &[]);
        let mut values = Values::new();
        for (block, holds) in [(yes, true), (no, false)] {
            self.begin(block, cold || !holds);
            values = body(self, holds);
            self.jump(join, &values);
        }
        self.begin(join, cold);
        let dfg = &mut self.cursor.func.dfg;
        values.iter().map(|&value| dfg.append_block_param(join, dfg.value_type(value))).collect()
    }

    /// A store of `data`, or else a load.
    fn consecutive(
        &mut self,
        at: Address,
        size: Size,
        data: Option<Reg>,
        mask: Option<Reg>,
    ) -> Values {
        let access = |this: &mut Self, mask: Option<Reg>| {
            let addresses = [0, 1, 2, 3].map(|lane| (at.0, at.1 + lane * size as i32));
            let is_whole = size == Size::Word && mask.is_none();
            match data {
                None if is_whole => {
                    return smallvec![this.cursor.ins().load(I32X4, flags(), at.0, at.1)];
                }
                None => {
                    let addresses = this.divert(addresses, mask, ZEROS);
                    return this.gather(addresses, size, 1);
                }
                Some(data) if is_whole => {
                    let data = this.get(data);
                    this.store(at, size, data);
                }
                Some(data) => {
                    let addresses = this.divert(addresses, mask, DUMP);
                    this.scatter(addresses, size, &[data]);
                }
            }
            Values::new()
        };
        let Some(mask) = mask else { return access(self, None) };
        let is_full = self.with(mask, |cursor, mask| {
            let bits = cursor.ins().vhigh_bits(I32, mask);
            cursor.ins().icmp_imm_u(IntCC::Equal, bits, (1 << LANES) - 1)
        });
        self.either(is_full, |this, is_full| access(this, (!is_full).then_some(mask)))
    }

    fn indexed(&mut self, (pointer, offset): Address, indices: Reg, scale: u8) -> [Address; 4] {
        [0, 1, 2, 3].map(|lane| {
            let index = self.lane(indices, lane);
            let index = self.cursor.ins().uextend(I64, index);
            (self.offset(pointer, index, scale.into()), offset)
        })
    }

    /// Points the lanes that are off at a half of the refuge.
    fn divert(
        &mut self,
        mut addresses: [Address; 4],
        mask: Option<Reg>,
        half: i32,
    ) -> [Address; 4] {
        let Some(mask) = mask else { return addresses };
        let bits = self.with(mask, |cursor, mask| cursor.ins().vhigh_bits(I32, mask));
        let refuge = self.refuge_pointer(half);
        for ((pointer, offset), lane) in addresses.iter_mut().zip(0..) {
            let is_on = self.cursor.ins().band_imm_u(bits, 1 << lane);
            let own = self.cursor.ins().iadd_imm_s(*pointer, i64::from(std::mem::take(offset)));
            *pointer = self.cursor.ins().select(is_on, own, refuge);
        }
        addresses
    }

    fn gather(&mut self, addresses: [Address; 4], size: Size, words: usize) -> Values {
        if words == 4 {
            let items =
                addresses.map(|(at, offset)| self.cursor.ins().load(I32X4, flags(), at, offset));
            return Values::from_buf(self.transpose(items));
        }
        let word = |word| {
            self.build_lanes(|this, lane| {
                let (pointer, offset) = addresses[usize::from(lane)];
                this.load((pointer, offset + 4 * word), size)
            })
        };
        (0..words as i32).map(word).collect()
    }

    fn scatter(&mut self, addresses: [Address; 4], size: Size, data: &[Reg]) {
        if let &[a, b, c, d] = data {
            let words = [a, b, c, d].map(|reg| self.get(reg));
            for (address, item) in addresses.into_iter().zip(self.transpose(words)) {
                self.store(address, size, item);
            }
            return;
        }
        for ((pointer, offset), lane) in addresses.into_iter().zip(0..) {
            for (&vector, word) in data.iter().zip(0..) {
                let value = self.lane(vector, lane);
                self.store((pointer, offset + 4 * word), size, value);
            }
        }
    }

    fn transpose(&mut self, [a, b, c, d]: [Value; 4]) -> [Value; 4] {
        let [low, high] = [[0, 4, 1, 5], [2, 6, 3, 7]].map(|unpack| {
            let (upper, lower) = (self.shuffle(a, b, unpack), self.shuffle(c, d, unpack));
            [[0, 1, 4, 5], [2, 3, 6, 7]].map(|halves| self.shuffle(upper, lower, halves))
        });
        [low[0], low[1], high[0], high[1]]
    }

    fn atomic_lanes(
        &mut self,
        op: AtomicOp,
        addresses: [Address; 4],
        data: &[Reg],
        mask: Option<Reg>,
        wide: bool,
        shared: bool,
    ) -> [Value; 4] {
        // A locked operation on the refuge would cost as much as a real one.
        let addresses = self.divert(addresses, mask.filter(|_| !shared), DUMP);
        [0, 1, 2, 3].map(|lane| {
            let words: Values = data.iter().map(|&reg| self.lane(reg, lane)).collect();
            let operands: Values = match wide {
                true => words.chunks(2).map(|pair| self.join_words(pair[0], pair[1])).collect(),
                false => words,
            };
            let run = |this: &mut Self, is_on| match is_on {
                true => smallvec![this.atomic(op, addresses[usize::from(lane)], &operands, shared)],
                false => smallvec![operands[0]],
            };
            match mask.filter(|_| shared).map(|mask| self.lane(mask, lane)) {
                Some(is_on) => self.either(is_on, run)[0],
                None => run(self, true)[0],
            }
        })
    }

    fn join_words(&mut self, low: Value, high: Value) -> Value {
        let [low, high] = [low, high].map(|word| self.cursor.ins().uextend(I64, word));
        let high = self.cursor.ins().ishl_imm_u(high, 32);
        self.cursor.ins().bor(low, high)
    }

    /// One word of each of four integers.
    fn words_of(&mut self, integers: [Value; 4], word: i64) -> Value {
        self.build_lanes(|this, lane| {
            let integer = integers[usize::from(lane)];
            if this.cursor.func.dfg.value_type(integer) == I32 {
                return integer;
            }
            let shifted = this.cursor.ins().ushr_imm_u(integer, 32 * word);
            this.cursor.ins().ireduce(I32, shifted)
        })
    }

    /// `operands` is the value and then any comparand. Returns what the memory held before.
    fn atomic(&mut self, op: AtomicOp, at: Address, operands: &[Value], shared: bool) -> Value {
        let (value, ty) = (operands[0], self.cursor.func.dfg.value_type(operands[0]));
        let (locked, plain) = match op {
            AtomicOp::Add => (AtomicRmwOp::Add, Some(IntOp::Add)),
            AtomicOp::And => (AtomicRmwOp::And, Some(IntOp::And)),
            AtomicOp::Or => (AtomicRmwOp::Or, Some(IntOp::Or)),
            AtomicOp::Xor => (AtomicRmwOp::Xor, Some(IntOp::Xor)),
            AtomicOp::MinS => (AtomicRmwOp::Smin, Some(IntOp::MinS)),
            AtomicOp::MinU => (AtomicRmwOp::Umin, Some(IntOp::MinU)),
            AtomicOp::MaxS => (AtomicRmwOp::Smax, Some(IntOp::MaxS)),
            AtomicOp::MaxU => (AtomicRmwOp::Umax, Some(IntOp::MaxU)),
            AtomicOp::Exchange | AtomicOp::CompareExchange => (AtomicRmwOp::Xchg, None),
        };
        if shared {
            let pointer = self.cursor.ins().iadd_imm_s(at.0, i64::from(at.1));
            return match operands.get(1) {
                Some(&comparand) => {
                    self.cursor.ins().atomic_cas(flags(), pointer, comparand, value)
                }
                None => self.cursor.ins().atomic_rmw(ty, flags(), locked, pointer, value),
            };
        }
        let prior = self.cursor.ins().load(ty, flags(), at.0, at.1);
        let new = match (plain, operands.get(1)) {
            (Some(op), _) => self.int_values(op, prior, value),
            (None, Some(&comparand)) => {
                let is_equal = self.cursor.ins().icmp(IntCC::Equal, prior, comparand);
                self.cursor.ins().select(is_equal, value, prior)
            }
            (None, None) => value,
        };
        self.store(at, Size::Word, new);
        prior
    }
}
