//! Instruction selection: one forward pass from the vector IR to machine instructions.
//!
//! A mask is a vector whose lanes are all ones or all zeros.

mod arithmetic;
mod atomic;
mod mask;
mod memory;
mod scalar;
mod shuffle;

use rustc_hash::FxHashMap;

use self::atomic::Atomic;
use super::opcode::*;
use super::registers::REGISTERS;
use super::{Function, Inst};
use crate::code::Settings;
use crate::machine::{Address, Bank, Builder, Label, Value, frame};
use crate::vector::{self, Class, End, Instruction, Op, Reg, Test};

/// A vector for each word of an item.
type Words = smallvec::SmallVec<[Value; 4]>;

pub(super) fn select(source: &vector::Function, settings: Settings) -> Function {
    let mut selector = Selector {
        source,
        code: Builder::new(REGISTERS, source.blocks.len(), 2 * source.size()),
        values: vec![Value::SCRATCH; source.classes.len()],
        indices: FxHashMap::default(),
        has_atomics: !settings.is_baseline,
    };
    for (index, block) in source.blocks.iter().enumerate() {
        selector.block(index, block);
    }
    selector.code.finish()
}

struct Selector<'a> {
    source: &'a vector::Function,
    code: Builder<Opcode>,
    /// What each register of the source has become.
    values: Vec<Value>,
    /// The lanes of a vector times a factor, in general registers.
    indices: FxHashMap<(Value, u8), [Value; 4]>,
    /// Those of Armv8.1.
    has_atomics: bool,
}

impl AsMut<Builder<Opcode>> for Selector<'_> {
    fn as_mut(&mut self) -> &mut Builder<Opcode> {
        &mut self.code
    }
}

impl Selector<'_> {
    fn block(&mut self, index: usize, block: &vector::Block) {
        self.code.begin(Label(index), block.cold);
        if index == 0 {
            self.values[block.parameters[0].index()] = Value::ARGUMENTS;
            let zero = self.code.splat(0);
            self.store_bytes(Address::new(Value::SCRATCH, frame::ZEROS), 16, zero);
        } else {
            for &parameter in &block.parameters {
                let is_vector = matches!(self.class(parameter), Class::Vector | Class::Mask);
                let bank = if is_vector { Bank::Vector } else { Bank::General };
                self.values[parameter.index()] = self.code.parameter(bank);
            }
        }
        for instruction in &block.instructions {
            let values = self.instruction(instruction);
            for (result, value) in instruction.results.iter().zip(values) {
                self.values[result.index()] = value;
            }
        }
        match block.end {
            End::Jump { target, ref arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|&reg| self.value(reg)).collect();
                self.code.jump(Label(target), arguments);
            }
            End::Branch { test, taken, otherwise } => {
                let condition = match test {
                    Test::Compare(condition, a, b) => {
                        self.compare_scalars(condition, self.value(a), self.value(b))
                    }
                    Test::Any(mask) => self.test_any(self.value(mask)),
                };
                self.code.branch(condition, Label(taken), Label(otherwise));
            }
            End::Return => {}
        }
    }

    fn instruction(&mut self, Instruction { op, operands, results }: &Instruction) -> Words {
        let class = results.first().map(|&result| self.class(result));
        let is_scalar = class == Some(Class::Scalar);
        let x: Words = operands.iter().map(|&reg| self.value(reg)).collect();
        // That of an access, unless every lane is known to be on.
        let mask = operands.last().filter(|&&reg| self.class(reg) == Class::Mask);
        let mask = mask.map(|&reg| self.value(reg)).filter(|&it| !self.is_full(it));
        let pattern =
            |index: u32| std::array::from_fn(|lane| self.source.patterns[index as usize][lane]);
        let result = match *op {
            Op::Constant(bits) if class == Some(Class::Mask) => {
                self.code.lanes(|lane| (bits >> lane & 1).wrapping_neg())
            }
            Op::Constant(word) if is_scalar => self.code.constant(Bank::General, word),
            Op::Constant(word) => self.code.splat(word),
            Op::Lanes(index) => {
                let words: [u32; 4] = pattern(index);
                self.code.lanes(|lane| words[lane as usize])
            }
            Op::Int(op) if is_scalar => self.scalar_int(op, x[0], x[1]),
            Op::Int(op) => self.vector_int(op, x[0], x[1]),
            Op::CountBits if is_scalar => {
                let lanes = self.splat(x[0]);
                let counts = self.count_bits(lanes);
                self.extract(counts, 0)
            }
            Op::CountBits => self.count_bits(x[0]),
            Op::LeadingZeros if is_scalar => self.code.general(Inst::new(W_CLZ).first(x[0])),
            Op::LeadingZeros => self.unary(CLZ, x[0]),
            Op::CompareInt(condition) => self.compare_ints(condition, x[0], x[1]),
            Op::Float(op) => self.float(op, x[0], x[1]),
            Op::FloatUnary(op) => self.float_unary(op, x[0]),
            Op::Fma { negate_product, negate_addend } => {
                let addend = if negate_addend { self.unary(FNEG, x[2]) } else { x[2] };
                let opcode = if negate_product { FMLS } else { FMLA };
                self.code.vector(Inst::binary(opcode, x[0], x[1]).tied(addend))
            }
            Op::CompareFloat(condition) => self.compare_floats(condition, x[0], x[1]),
            Op::Double(op) => self.double(op, &x),
            Op::Select => self.select(x[0], x[1], x[2]),
            Op::SelectScalar(condition) => {
                let condition = self.compare_scalars(condition, x[0], x[1]);
                self.select_scalar(condition, x[2], x[3])
            }
            Op::Splat => self.splat(x[0]),
            Op::Extract { lane } => self.extract(x[0], lane.into()),
            Op::MaskBits => self.mask_bits(x[0]),
            Op::Shuffle(index) => self.shuffle(x[0], x[1], pattern(index)),
            Op::Permute => self.permute(x[0], x[1]),
            Op::Offset { scale } => self.offset(x[0], x[1], scale),
            Op::LoadScalar { displacement, size } => {
                let bytes = if is_scalar { size as u8 } else { 8 };
                self.load_scalar(self.address(x[0], displacement), bytes)
            }
            Op::LoadSplat { displacement } => {
                self.code.vector(Inst::unary(LD1R, self.address(x[0], displacement)))
            }
            Op::Load { displacement, size, .. } => {
                self.load(self.address(x[0], displacement), size, mask)
            }
            Op::Gather { displacement, scale, size } => {
                let places = self.places(self.address(x[0], displacement), x[1], scale, mask);
                return self.gather(places, size, results.len());
            }
            Op::Atomic { op, displacement, scale, wide, shared } => {
                let places = self.places(self.address(x[0], displacement), x[1], scale, mask);
                let data = &x[2..x.len() - 1];
                return self.atomic_lanes(Atomic { op, wide, shared }, places, data, results.len());
            }
            Op::AtomicScalar { op, displacement, shared } => {
                let pointer = self.pointer_to(self.address(x[0], displacement));
                self.atomic(Atomic { op, wide: false, shared }, pointer, x[1], None)
            }
            Op::WrapAngle => unreachable!("angles have been expanded"),
            Op::StoreScalar { .. }
            | Op::Store { .. }
            | Op::Scatter { .. }
            | Op::Prefetch { .. }
            | Op::Fence => {
                self.effect(*op, &x, mask);
                return Words::new();
            }
        };
        Words::from_slice(&[result])
    }

    fn effect(&mut self, op: Op, x: &[Value], mask: Option<Value>) {
        match op {
            Op::StoreScalar { displacement, size } => {
                self.store_scalar(self.address(x[0], displacement), size as u8, x[1]);
            }
            Op::Store { displacement, size, .. } => {
                self.store(self.address(x[0], displacement), size, x[1], mask);
            }
            Op::Scatter { displacement, scale, size, items } => {
                let places = self.places(self.address(x[0], displacement), x[1], scale, mask);
                self.scatter(places, size, &x[2..][..items.into()]);
            }
            Op::Prefetch { displacement, is_for_store } => {
                let opcode = if is_for_store { PRFM_STORE } else { PRFM };
                self.code.effect(Inst::unary(opcode, self.address(x[0], displacement)));
            }
            _ => self.code.effect(Inst::new(DMB_ISH)),
        }
    }

    fn class(&self, reg: Reg) -> Class {
        self.source.classes[reg.index()]
    }

    fn value(&self, reg: Reg) -> Value {
        self.values[reg.index()]
    }

    /// The opcode that defines a value, with its first operand.
    fn origin(&self, value: Value) -> Option<(Opcode, Value)> {
        self.code.definition(value).and_then(|inst| Some((inst.opcode, inst.first?)))
    }

    fn unary(&mut self, opcode: Opcode, a: Value) -> Value {
        self.code.vector(Inst::new(opcode).first(a))
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        self.code.vector(Inst::binary(opcode, a, b))
    }

    fn with_constant(&mut self, opcode: Opcode, a: Value, word: u32) -> Value {
        let constant = self.code.splat(word);
        self.binary(opcode, a, constant)
    }
}
