//! Wave operations. A slice is one wave or, where a register is wider than that, several.

use groupshared_ir::{BinaryOp, Bits, Scalar, Type, WaveOp, WaveReduction};
use smallvec::smallvec;

use super::arithmetic::{Arithmetic, Number};
use super::{Numbers, Walker};
use crate::lane::{Builder, IntCondition, IntOp, Kind, Op, Value, Values};

impl Walker<'_> {
    pub(super) fn wave(&mut self, op: WaveOp, ty: Type) -> Numbers {
        let active = self.b.intern(Op::Active, &[], Kind::Bool);
        match op {
            WaveOp::Ballot(vote) => {
                let vote = self.b.and(active, self.word(vote));
                (0..4).map(|word| smallvec![self.ballot(vote, word)]).collect()
            }
            WaveOp::Reduce(reduction, value) | WaveOp::Prefix(reduction, value) => {
                let is_scan = matches!(op, WaveOp::Prefix(..));
                let numbers = self.numbers(value);
                numbers
                    .iter()
                    .map(|n| self.combine(reduction, is_scan, ty.scalar, active, n))
                    .collect()
            }
            WaveOp::ReadFirst(value) => {
                let lane = [self.b.lane_in(self.options.wave_size)];
                let first = self.combine(WaveReduction::Min, false, Scalar::U32, active, &lane)[0];
                self.read_lane(&self.numbers(value), first)
            }
            WaveOp::ReadAt { value, lane } => self.read_lane(&self.numbers(value), self.word(lane)),
            WaveOp::ReadAny(value) => {
                smallvec![smallvec![self.b.read_active_lane(self.word(value))]]
            }
            WaveOp::Derivative { value, is_down, is_fine } => {
                let (along, across) = if is_down { (2, 1) } else { (1, 2) };
                let numbers = self.numbers(value);
                let derive = |own: &Number| {
                    let (first, second) = self.pair_in_quad(own, along);
                    let fine = self.arithmetic(true).binary(
                        BinaryOp::Subtract,
                        ty.scalar,
                        &second,
                        &first,
                    );
                    if is_fine { fine } else { self.pair_in_quad(&fine, across).0 }
                };
                numbers.iter().map(derive).collect()
            }
        }
    }

    /// A number as it is in the two lanes that differ in one bit, the lower lane first.
    fn pair_in_quad(&mut self, own: &Number, bit: u32) -> (Number, Number) {
        let (other, lane) = (self.b.move_words(Op::LaneXor(bit), own), self.b.lane_in(4));
        let place = self.b.int_with(IntOp::And, lane, bit);
        let is_first = self.b.compare_with(IntCondition::Equal, place, 0);
        let mut arithmetic = self.arithmetic(true);
        (arithmetic.select(is_first, own, &other), arithmetic.select(is_first, &other, own))
    }

    /// The lane of the slice at which this lane's wave starts.
    fn wave_start(&mut self) -> Value {
        let wave_size = self.options.wave_size;
        let lane = self.b.lane_in(wave_size.max(self.options.target.lanes));
        self.b.int_with(IntOp::AndNot, lane, wave_size - 1)
    }

    fn ballot(&mut self, vote: Value, word: u32) -> Value {
        let wave_size = self.options.wave_size;
        if 32 * word >= wave_size {
            return self.b.constant(0);
        }
        let bits = self.b.intern(Op::Ballot { word }, &[vote], Kind::Int);
        let start = self.wave_start();
        let lowered = self.b.int(IntOp::ShrU, bits, start);
        self.b.int_with(IntOp::And, lowered, u32::MAX >> (32 - wave_size.min(32)))
    }

    fn read_lane(&mut self, numbers: &[Number], lane: Value) -> Numbers {
        let start = self.wave_start();
        let lane = self.b.int_with(IntOp::And, lane, self.options.wave_size - 1);
        let source = self.b.add(start, lane);
        let mut read = |&word: &Value| {
            let kind = self.b.kernel[word].kind;
            if kind != Kind::Bool {
                return self.b.intern(Op::ReadLane, &[word, source], kind);
            }
            let number = self.arithmetic(false).convert(Scalar::Bool, Scalar::U32, &[word]);
            let number = self.b.intern(Op::ReadLane, &[number[0], source], Kind::Int);
            self.arithmetic(false).convert(Scalar::U32, Scalar::Bool, &[number])[0]
        };
        numbers.iter().map(|number| number.iter().map(&mut read).collect()).collect()
    }

    fn combine(
        &mut self,
        reduction: WaveReduction,
        is_scan: bool,
        scalar: Scalar,
        active: Value,
        number: &[Value],
    ) -> Number {
        if scalar == Scalar::Bool {
            let is_all = reduction == WaveReduction::And;
            let decisive = if is_all { self.b.not(number[0]) } else { number[0] };
            let vote = self.b.and(active, decisive);
            let votes = (0..4).fold(self.b.constant(0), |votes, word| {
                let bits = self.ballot(vote, word);
                self.b.or(votes, bits)
            });
            let any = self.arithmetic(false).convert(Scalar::U32, Scalar::Bool, &[votes])[0];
            return smallvec![if is_all { self.b.not(any) } else { any }];
        }
        let (op, identity) = operation(reduction, scalar);
        let width = self.options.wave_size;
        let mut arithmetic = self.arithmetic(true);
        let identity = arithmetic.constant(scalar, identity);
        let words = arithmetic.select(active, number, &identity);
        let Arithmetic { b, target, precise, flushes_by_hand } = arithmetic;
        let combine = |b: &mut Builder, x: &[Value], y: &[Value]| {
            let mut arithmetic = Arithmetic { b, target, precise, flushes_by_hand };
            Values::from_slice(&arithmetic.binary(op, scalar, x, y))
        };
        Number::from_slice(&if is_scan {
            b.exclusive_scan(width, &words, &identity, combine)
        } else {
            b.reduce(width, &words, combine)
        })
    }
}

/// The operation of a reduction, and what inactive lanes contribute to it.
fn operation(reduction: WaveReduction, scalar: Scalar) -> (BinaryOp, Bits) {
    let ones = u64::MAX >> (64 - 8 * scalar.size());
    let one = match scalar {
        Scalar::F16 => 0x3C00,
        Scalar::F32 => 1f32.to_bits().into(),
        Scalar::F64 => 1f64.to_bits(),
        _ => 1,
    };
    // For floats this is a NaN, which `Min` and `Max` pass over.
    let greatest = if scalar.is_unsigned() { ones } else { ones >> 1 };
    let least = if scalar.is_float() { greatest } else { ones - greatest };
    match reduction {
        WaveReduction::Sum => (BinaryOp::Add, 0),
        WaveReduction::Product => (BinaryOp::Multiply, one),
        WaveReduction::Min => (BinaryOp::Min, greatest),
        WaveReduction::Max => (BinaryOp::Max, least),
        WaveReduction::And => (BinaryOp::And, ones),
        WaveReduction::Or => (BinaryOp::Or, 0),
        WaveReduction::Xor => (BinaryOp::Xor, 0),
    }
}
