//! Instruction selection: one forward pass from the vector IR to machine instructions.
//!
//! An instruction absorbs the one that defines its operand by looking it up and repeating its work,
//! as a memory operand or under a mask. Whatever is left unused is swept away at the end.

mod arithmetic;
mod atomic;
mod gather;
mod mask;
mod memory;
mod scalar;
mod shuffle;
mod sse;

use rustc_hash::FxHashMap;

use super::opcode::*;
use super::registers::registers;
use super::{Function, Inst};
use crate::code::Settings;
use crate::machine::{Address, Bank, Builder, Label, Rm, Value, frame};
use crate::vector::{self, Class, End, Instruction, Op, Reg, Test};

/// Beyond this many instructions, code is kept small rather than unrolled over the lanes.
const LARGE_FUNCTION: usize = 20_000;

pub(super) fn select(source: &vector::Function, settings: Settings) -> Function {
    let lanes = settings.isa.target().lanes;
    let size = source.size();
    let mut selector = Selector {
        source,
        code: Builder::new(registers(lanes as u8 * 4), source.blocks.len(), 2 * size),
        values: vec![Value::SCRATCH; source.classes.len()],
        uses: source.use_counts(),
        index_pairs: FxHashMap::default(),
        converted_halves: FxHashMap::default(),
        lanes,
        avx512: lanes == 16,
        sse: settings.is_baseline,
        settings,
        is_large: size > LARGE_FUNCTION,
    };
    for (index, block) in source.blocks.iter().enumerate() {
        selector.block(index, block);
    }
    let mut function = selector.code.finish();
    if settings.is_baseline {
        function.instructions.iter_mut().for_each(sse::to_two_operands);
    }
    function
}

struct Selector<'a> {
    source: &'a vector::Function,
    code: Builder<Opcode>,
    /// What each register of the source has become.
    values: Vec<Value>,
    /// How often each register of the source is used, up to 255.
    uses: Vec<u8>,
    /// For a vector, its low halves as floats, and its high ones.
    converted_halves: FxHashMap<Value, [Value; 2]>,
    /// For each quad of a vector of indices, its two halves in general registers.
    index_pairs: FxHashMap<(Value, u8), [Value; 2]>,
    lanes: u32,
    avx512: bool,
    /// Whether there is nothing past SSE4.2.
    sse: bool,
    settings: Settings,
    is_large: bool,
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
            for offset in (0..32).step_by(4 * self.lanes as usize) {
                let zeros = Address::new(Value::SCRATCH, frame::ZEROS + offset);
                self.code.effect(Inst::binary(VMOVUPS_STORE, zero, zeros));
            }
        } else {
            for &parameter in &block.parameters {
                self.values[parameter.index()] = self.code.parameter(self.bank(parameter));
            }
        }
        for instruction in &block.instructions {
            self.instruction(instruction);
        }
        match block.end {
            End::Jump { target, ref arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|&reg| self.value(reg)).collect();
                self.code.jump(Label(target), arguments);
            }
            End::Branch { test, taken, otherwise } => {
                let condition = match test {
                    Test::Compare(condition, a, b) => self.compare_scalars(condition, a, b),
                    Test::Any(mask) => self.test_any(mask),
                };
                self.code.branch(condition, Label(taken), Label(otherwise));
            }
            End::Return => {}
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, ref operands, ref results } = *instruction;
        let class = results.first().map(|result| self.source.classes[result.index()]);
        let is_scalar = class == Some(Class::Scalar);
        let result = match op {
            Op::Constant(bits) if class == Some(Class::Mask) => self.mask_constant(bits),
            Op::Constant(word) => self.code.constant(self.bank(results[0]), word),
            Op::Lanes(pattern) => {
                self.code.lanes(|lane| self.source.patterns[pattern as usize][lane as usize])
            }
            Op::Int(op) if is_scalar => self.scalar_int(op, operands[0], operands[1]),
            Op::Int(op) if class == Some(Class::Mask) => self.logic(op, operands[0], operands[1]),
            Op::Int(op) => self.vector_int(op, operands[0], operands[1]),
            Op::CountBits if is_scalar => self.scalar_unary(POPCNT, operands[0]),
            Op::LeadingZeros if self.sse => self.sse_leading_zeros(self.value(operands[0])),
            Op::LeadingZeros if is_scalar => self.scalar_unary(LZCNT, operands[0]),
            Op::CountBits => self.folded_unary(VPOPCNTD, operands[0]),
            Op::LeadingZeros => self.folded_unary(VPLZCNTD, operands[0]),
            Op::CompareInt(condition) => self.compare_ints(condition, operands[0], operands[1]),
            Op::Float(op) => self.float(op, operands[0], operands[1]),
            Op::FloatUnary(op) => self.float_unary(op, operands[0]),
            Op::Fma { negate_product, negate_addend } => {
                self.folded_fma(arithmetic::fma_opcode(negate_product, negate_addend), operands)
            }
            Op::CompareFloat(condition) => self.compare_floats(condition, operands[0], operands[1]),
            Op::Double(op) => self.double(op, operands),
            Op::Select => self.select(operands[0], operands[1], operands[2]),
            Op::SelectScalar(condition) => self.select_scalar(condition, operands),
            Op::Splat => self.splat_scalar(operands[0]),
            Op::Extract { lane } => self.extract(self.value(operands[0]), lane),
            Op::MaskBits => self.mask_bits(self.value(operands[0])),
            Op::Shuffle(pattern) => {
                let pattern = &self.source.patterns[pattern as usize];
                self.shuffle(self.value(operands[0]), self.value(operands[1]), pattern)
            }
            Op::Permute if self.sse => {
                self.sse_permute(self.value(operands[0]), self.value(operands[1]))
            }
            Op::Permute if self.lanes == 4 => self.folded(VPERMILPS, operands[0], operands[1]),
            Op::Permute => self.folded(VPERMD, operands[1], operands[0]),
            Op::Offset { scale } => self.offset(operands[0], operands[1], scale),
            Op::LoadScalar { displacement, size } => {
                let address = self.address(operands[0], displacement);
                self.load_scalar(address, size, !is_scalar)
            }
            Op::StoreScalar { displacement, size } => {
                let address = self.address(operands[0], displacement);
                return self.store_scalar(address, size, self.value(operands[1]));
            }
            Op::LoadSplat { displacement } => {
                let address = self.address(operands[0], displacement);
                self.load_splat(address)
            }
            Op::Load { displacement, size, pointers } => {
                let (pointers, mask) = operands.split_at(pointers.into());
                self.load(pointers, displacement, size, self.optional_mask(mask))
            }
            Op::Store { displacement, size, pointers } => {
                let (pointers, rest) = operands.split_at(pointers.into());
                let (data, mask) = (self.value(rest[0]), self.optional_mask(&rest[1..]));
                return self.store(pointers, displacement, size, data, mask);
            }
            Op::Gather { displacement, scale, size } => {
                let places = self.places(operands, displacement, scale, &operands[2..]);
                let words = self.gather(places, size, results.len());
                return self.bind(results, &words);
            }
            Op::Scatter { displacement, scale, size, items } => {
                let (data, mask) = operands[2..].split_at(items.into());
                let data: gather::Words = data.iter().map(|&reg| self.value(reg)).collect();
                return self.scatter(self.places(operands, displacement, scale, mask), size, &data);
            }
            Op::Atomic { op, displacement, scale, wide, shared } => {
                let (data, mask) = operands[2..].split_at(operands.len() - 3);
                let places = self.places(operands, displacement, scale, mask);
                let atomic = atomic::Atomic { op, wide, shared, has_result: !results.is_empty() };
                let prior = self.atomic_lanes(atomic, places, data);
                return self.bind(results, &prior);
            }
            Op::AtomicScalar { op, displacement, shared } => {
                let has_result = results.iter().any(|result| self.uses[result.index()] > 0);
                let atomic = atomic::Atomic { op, wide: false, shared, has_result };
                let address = self.address(operands[0], displacement);
                let prior = self.atomic(atomic, address, self.value(operands[1]), None);
                return self.bind(results, prior.as_slice());
            }
            Op::Prefetch { displacement, is_for_store } => {
                let address = self.address(operands[0], displacement);
                // Haswell lacks it, but takes it for a `nop`.
                let opcode = if is_for_store && !self.sse { PREFETCHW } else { PREFETCH };
                return self.code.effect(Inst::unary(opcode, address));
            }
            Op::WrapAngle => unreachable!("angles have been expanded"),
            Op::Fence => {
                // Any locked instruction is a full fence, and a quicker one than `mfence`.
                let dump = Address::new(Value::SCRATCH, frame::DUMP);
                return self.code.effect(Inst::unary(OR_IMMEDIATE.with(LOCK), dump).word(0));
            }
        };
        self.bind(results, &[result]);
    }

    fn bind(&mut self, results: &[Reg], values: &[Value]) {
        for (result, &value) in results.iter().zip(values) {
            self.values[result.index()] = value;
        }
    }

    fn value(&self, reg: Reg) -> Value {
        self.values[reg.index()]
    }

    fn word(&self, reg: Reg) -> Option<u32> {
        self.code.word(self.value(reg))
    }

    fn bank(&self, reg: Reg) -> Bank {
        match self.source.classes[reg.index()] {
            Class::Scalar | Class::Pointer => Bank::General,
            Class::Vector => Bank::Vector,
            Class::Mask => self.mask_bank(),
        }
    }

    /// The instruction that defines a register, if its one use may take over the work.
    fn absorbable(&self, reg: Reg) -> Option<Inst> {
        (self.uses[reg.index()] == 1).then(|| self.code.repeatable(self.value(reg)))?
    }

    /// A register as the `rm` operand of an opcode: in memory, if it was only loaded for this.
    fn operand(&self, opcode: Opcode, reg: Reg) -> Rm {
        if let Some(Inst { opcode: load, rm: Rm::Memory(address), mask: None, .. }) =
            self.absorbable(reg)
        {
            // SSE would need the address to be aligned.
            if load == VMOVUPS && !self.sse || load == MOV {
                return Rm::Memory(address);
            } else if load == VBROADCASTSS && self.avx512 && opcode.has(WORDWISE) {
                return Rm::Broadcast(address);
            }
        }
        Rm::Register(self.value(reg))
    }

    /// Whether a register is best given as the `rm` operand.
    fn prefers_rm(&self, opcode: Opcode, reg: Reg) -> bool {
        self.code.is_constant(self.value(reg))
            || !matches!(self.operand(opcode, reg), Rm::Register(_))
    }

    /// An instruction on two registers, with a load folded in if there is one.
    fn with_operands(&self, opcode: Opcode, mut a: Reg, mut b: Reg) -> Inst {
        if opcode.has(COMMUTES) && self.prefers_rm(opcode, a) && !self.prefers_rm(opcode, b) {
            (a, b) = (b, a);
        }
        Inst::binary(opcode, self.value(a), self.operand(opcode, b))
    }

    fn folded(&mut self, opcode: Opcode, a: Reg, b: Reg) -> Value {
        self.code.vector(self.with_operands(opcode, a, b))
    }

    fn folded_unary(&mut self, opcode: Opcode, a: Reg) -> Value {
        self.unary(opcode, self.operand(opcode, a))
    }

    fn unary(&mut self, opcode: Opcode, a: impl Into<Rm>) -> Value {
        self.code.vector(Inst::unary(opcode, a))
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: impl Into<Rm>) -> Value {
        self.code.vector(Inst::binary(opcode, a, b))
    }

    fn with_constant(&mut self, opcode: Opcode, a: Value, word: u32) -> Value {
        let constant = self.code.splat(word);
        self.binary(opcode, a, constant)
    }
}
