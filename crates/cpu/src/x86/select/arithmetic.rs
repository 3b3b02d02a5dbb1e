//! Integer and floating-point arithmetic on vectors.

use super::Selector;
use super::mask::predicate;
use crate::machine::{Immediate, Rm, Value};
use crate::vector::{DoubleOp, FloatOp, FloatUnaryOp, IntOp, Reg, Rounding, Size};
use crate::x86::Inst;
use crate::x86::opcode::*;

const TWO_TO_31: u32 = 2147483648f32.to_bits();
const TWO_TO_32: u32 = 4294967296f32.to_bits();
const ONE: u32 = 1f32.to_bits();
const HALF: u32 = 0.5f32.to_bits();

pub(super) fn fma_opcode(negate_product: bool, negate_addend: bool) -> Opcode {
    VFMADD231PS.plus(u8::from(negate_product) * 4 + u8::from(negate_addend) * 2)
}

/// The immediate of a rounding or narrowing instruction.
fn rounding_mode(rounding: Rounding) -> u8 {
    const QUIET: u8 = 8;
    QUIET
        | match rounding {
            Rounding::NearestEven => 0,
            Rounding::Down => 1,
            Rounding::Up => 2,
            Rounding::TowardZero => 3,
        }
}

impl Selector<'_> {
    pub(super) fn vector_int(&mut self, op: IntOp, a: Reg, b: Reg) -> Value {
        let opcode = match op {
            IntOp::Add => VPADDD,
            IntOp::Sub => VPSUBD,
            IntOp::Mul => VPMULLD,
            IntOp::MulHigh => return self.multiply_high(self.value(a), self.value(b)),
            IntOp::And => VPAND,
            IntOp::AndNot => return self.folded(VPANDN, b, a),
            IntOp::Or => VPOR,
            IntOp::Xor => VPXOR,
            IntOp::Shl => VPSLLVD,
            IntOp::ShrU => VPSRLVD,
            IntOp::ShrS => VPSRAVD,
            IntOp::MinS => VPMINSD,
            IntOp::MinU => VPMINUD,
            IntOp::MaxS => VPMAXSD,
            IntOp::MaxU => VPMAXUD,
        };
        match (op, self.word(b)) {
            (IntOp::Shl, Some(count)) => self.shift(VPSLLD, self.value(a), count),
            (IntOp::ShrU, Some(count)) => self.shift(VPSRLD, self.value(a), count),
            (IntOp::ShrS, Some(count)) => self.shift(VPSRAD, self.value(a), count),
            (IntOp::Shl | IntOp::ShrU | IntOp::ShrS, None) if self.sse => {
                self.sse_shift(op, self.value(a), self.value(b))
            }
            _ => self.folded(opcode, a, b),
        }
    }

    fn shift(&mut self, opcode: Opcode, a: Value, count: u32) -> Value {
        let opcode = opcode.with_if(!self.avx512, REGISTER_ONLY);
        self.code.vector(Inst::unary(opcode, a).byte(count as u8))
    }

    fn multiply_high(&mut self, a: Value, b: Value) -> Value {
        let [odd_a, odd_b] = [a, b].map(|value| match self.code.word(value) {
            Some(_) => value,
            None => self.code.vector(Inst::unary(VPSHUFD, value).byte(0b11_11_01_01)),
        });
        let (even, odd) = (self.binary(VPMULUDQ, a, b), self.binary(VPMULUDQ, odd_a, odd_b));
        let lanes = self.lanes;
        let high_words: Vec<_> = (0..lanes).map(|lane| (lane | 1) + lane % 2 * lanes).collect();
        self.shuffle(even, odd, &high_words)
    }

    pub(super) fn float(&mut self, op: FloatOp, a: Reg, b: Reg) -> Value {
        let opcode = match op {
            FloatOp::Add => VADDPS,
            FloatOp::Sub => VSUBPS,
            FloatOp::Mul => VMULPS,
            FloatOp::Div => VDIVPS,
            FloatOp::MinOrSecond => VMINPS,
            FloatOp::MaxOrSecond => VMAXPS,
            FloatOp::Min => return self.extreme(VMINPS, a, b),
            FloatOp::Max => return self.extreme(VMAXPS, a, b),
        };
        self.folded(opcode, a, b)
    }

    /// `vminps` or `vmaxps`, mended to give the first operand if the second is NaN.
    fn extreme(&mut self, opcode: Opcode, a: Reg, b: Reg) -> Value {
        let is_number = |reg| self.word(reg).is_some_and(|word| !f32::from_bits(word).is_nan());
        if is_number(b) {
            return self.folded(opcode, a, b);
        } else if is_number(a) {
            return self.folded(opcode, b, a);
        }
        let (a, b) = (self.value(a), self.value(b));
        if self.avx512 && self.is_quiet(a) && self.is_quiet(b) {
            const SIGN_OF_RESULT: u8 = 4;
            let immediate = SIGN_OF_RESULT | u8::from(opcode == VMAXPS);
            return self.code.vector(Inst::binary(VRANGEPS, a, b).byte(immediate));
        }
        let is_number = self.compare(predicate::ORDERED, b, b);
        self.choose(is_number, Inst::binary(opcode, a, b), a)
    }

    /// Whether a value comes from arithmetic, and so is no signalling NaN.
    fn is_quiet(&self, value: Value) -> bool {
        const ARITHMETIC: [Opcode; 8] =
            [VADDPS, VSUBPS, VMULPS, VDIVPS, VSQRTPS, VRANGEPS, VROUNDPS, VCVTDQ2PS];
        self.code.definition(value).is_some_and(|inst| {
            inst.mask.is_none() && (inst.opcode.has(FUSED) || ARITHMETIC.contains(&inst.opcode))
        })
    }

    pub(super) fn folded_fma(&mut self, opcode: Opcode, operands: &[Reg]) -> Value {
        let product = self.with_operands(opcode.with(COMMUTES), operands[0], operands[1]);
        self.code.vector(Inst { opcode, ..product }.tied(self.value(operands[2])))
    }

    fn fma(&mut self, negate_product: bool, a: Value, b: Value, addend: Value) -> Value {
        if self.sse {
            let product = self.binary(VMULPS, a, b);
            return self.binary(if negate_product { VSUBPS } else { VADDPS }, addend, product);
        }
        self.code.vector(Inst::binary(fma_opcode(negate_product, false), a, b).tied(addend))
    }

    pub(super) fn float_unary(&mut self, op: FloatUnaryOp, a: Reg) -> Value {
        let x = self.value(a);
        match op {
            FloatUnaryOp::Sqrt => self.folded_unary(VSQRTPS, a),
            FloatUnaryOp::Rsqrt => self.reciprocal_root(x),
            FloatUnaryOp::Round(rounding) => {
                self.code.vector(Inst::unary(VROUNDPS, x).byte(rounding_mode(rounding)))
            }
            FloatUnaryOp::ToSmallInt => self.folded_unary(VCVTTPS2DQ, a),
            FloatUnaryOp::ToInt => self.float_to_int(x),
            FloatUnaryOp::ToUint => self.float_to_uint(x),
            FloatUnaryOp::FromInt => self.folded_unary(VCVTDQ2PS, a),
            FloatUnaryOp::FromUint if self.avx512 => self.folded_unary(VCVTUDQ2PS, a),
            FloatUnaryOp::FromUint => {
                let halves = [self.shift(VPSRLD, x, 16), self.with_constant(VPAND, x, 0xffff)];
                let [high, low] = halves.map(|half| self.unary(VCVTDQ2PS, half));
                let scale = self.code.splat(65536f32.to_bits());
                self.fma(false, high, scale, low)
            }
            FloatUnaryOp::HalfToFloat => self.half_to_float(x),
            FloatUnaryOp::FloatToHalf => self.float_to_half(x, Rounding::NearestEven),
            FloatUnaryOp::FloatToHalfTowardZero => self.float_to_half(x, Rounding::TowardZero),
        }
    }

    /// The processor's estimate, refined by as many terms of the series as its precision needs.
    fn reciprocal_root(&mut self, x: Value) -> Value {
        let one = self.code.splat(ONE);
        if self.sse || !self.avx512 && !self.settings.flushes {
            // The estimate would take denormals for zero, and refining it needs fused products.
            let root = self.unary(VSQRTPS, x);
            return self.binary(VDIVPS, one, root);
        }
        let estimate = self.unary(if self.avx512 { VRSQRT14PS } else { VRSQRTPS }, x);
        let root = self.binary(VMULPS, x, estimate);
        let error = self.fma(true, root, estimate, one);
        // At zero and infinity the error is NaN, and any positive number keeps the estimate.
        let error = self.binary(VMINPS, error, one);
        let half = self.code.splat(HALF);
        let (factor, series) = if self.avx512 {
            (half, error)
        } else {
            let three_eighths = self.code.splat(0.375f32.to_bits());
            (error, self.fma(false, error, three_eighths, half))
        };
        let scaled = self.binary(VMULPS, estimate, factor);
        self.fma(false, scaled, series, estimate)
    }

    /// The instruction gives `i32::MIN` for NaN and for whatever is out of range.
    fn float_to_int(&mut self, x: Value) -> Value {
        let (limit, zero) = (self.code.splat(TWO_TO_31), self.code.splat(0));
        let is_number = self.compare(predicate::ORDERED, x, x);
        let is_large = self.compare(predicate::GREATER_EQUAL, x, limit);
        let truncated = self.choose(is_number, Inst::unary(VCVTTPS2DQ, x), zero);
        if self.avx512 {
            let greatest = self.code.splat(i32::MAX as u32);
            self.blend(is_large, greatest, truncated)
        } else {
            self.binary(VPXOR, truncated, is_large)
        }
    }

    fn float_to_uint(&mut self, x: Value) -> Value {
        let x = self.with_constant(VMAXPS, x, 0);
        if self.avx512 {
            return self.unary(VCVTTPS2UDQ, x);
        }
        // From 2^31 the signed conversion gives just the top bit, and a second one the rest.
        let low = self.unary(VCVTTPS2DQ, x);
        let excess = self.with_constant(VSUBPS, x, TWO_TO_31);
        let excess = self.unary(VCVTTPS2DQ, excess);
        let has_excess = self.shift(VPSRAD, low, 31);
        let excess = self.binary(VPAND, excess, has_excess);
        let sum = self.binary(VPOR, low, excess);
        let limit = self.code.splat(TWO_TO_32);
        let is_large = self.compare(predicate::GREATER_EQUAL, x, limit);
        self.binary(VPOR, sum, is_large)
    }

    /// The two halves of a word share the work.
    fn half_to_float(&mut self, x: Value) -> Value {
        if self.avx512 {
            let packed = self.pack(x, Size::Half);
            return self.unary(VCVTPH2PS, packed);
        }
        let (words, is_high) = match self.code.definition(x).copied() {
            Some(Inst {
                opcode, rm: Rm::Register(words), immediate: Immediate::Byte(16), ..
            }) if opcode == VPSRLD.with(REGISTER_ONLY) => (words, true),
            Some(Inst { opcode: VPAND, first: Some(words), rm: Rm::Register(mask), .. })
                if self.code.word(mask) == Some(0xffff) =>
            {
                (words, false)
            }
            _ => (x, false),
        };
        let [low, high] = [[0x0504_0100, 0x0d0c_0908], [0x0706_0302, 0x0f0e_0b0a]];
        let order = if is_high && self.lanes == 4 { [high, low] } else { [low, high] };
        let bytes = self.code.lanes(|lane| order.as_flattened()[lane as usize % 4]);
        if self.lanes == 4 {
            let packed = self.binary(VPSHUFB, words, bytes);
            return self.unary(VCVTPH2PS, packed);
        }
        let known = self.converted_halves.get(&words).copied();
        let both = known.filter(|both| self.code.is_in_block(both[0])).unwrap_or_else(|| {
            let quads = self.binary(VPSHUFB, words, bytes);
            let separated = self.shuffle(quads, quads, &[0, 1, 4, 5, 2, 3, 6, 7]);
            let high = self.part(separated, 16, 1);
            [separated, high].map(|halves| self.unary(VCVTPH2PS, halves))
        });
        self.converted_halves.insert(words, both);
        both[usize::from(is_high)]
    }

    fn float_to_half(&mut self, x: Value, rounding: Rounding) -> Value {
        let packed = self.code.vector(Inst::new(VCVTPS2PH).first(x).byte(rounding_mode(rounding)));
        self.unary(VPMOVZXWD, packed)
    }

    pub(super) fn double(&mut self, op: DoubleOp, operands: &[Reg]) -> Value {
        let x = self.value(operands[0]);
        match op {
            DoubleOp::Add => self.folded(VADDPD, operands[0], operands[1]),
            DoubleOp::Sub => self.folded(VSUBPD, operands[0], operands[1]),
            DoubleOp::Mul => self.folded(VMULPD, operands[0], operands[1]),
            DoubleOp::Div => self.folded(VDIVPD, operands[0], operands[1]),
            DoubleOp::Fma if self.sse => {
                let product = self.folded(VMULPD, operands[0], operands[1]);
                self.binary(VADDPD, product, self.value(operands[2]))
            }
            DoubleOp::Fma => self.folded_fma(VFMADD231PD, operands),
            DoubleOp::Round(rounding) => {
                self.code.vector(Inst::unary(VROUNDPD, x).byte(rounding_mode(rounding)))
            }
            DoubleOp::FromFloat => self.unary(VCVTPS2PD, x),
            DoubleOp::ToFloat => self.unary(VCVTPD2PS, x),
        }
    }
}
