//! The operations of the vector IR.

/// Each is given as `operands -> results`, with S, P, V and M for the four classes. `M?` is a mask
/// that may be absent, which turns every lane on. A lane that is off touches no memory, and its
/// address may be wild. No access is sure to be aligned beyond the size of one lane's item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// `-> S`, or `-> V` with the word in every lane, or `-> M` with one bit for each lane.
    Constant(u32),
    /// `-> V`: a constant from the function's patterns.
    Lanes(u32),

    /// `S S -> S` or `V V -> V`. `And`, `AndNot`, `Or` and `Xor` also take `M M -> M`.
    Int(IntOp),
    /// `S -> S` or `V -> V`
    CountBits,
    /// `S -> S` or `V -> V`. Zero gives 32.
    LeadingZeros,
    /// `V V -> M`
    CompareInt(IntCondition),
    /// `V V -> V`
    Float(FloatOp),
    /// `V -> V`
    FloatUnary(FloatUnaryOp),
    /// `V V V -> V`: `±(a * b) ± c`, rounded once.
    Fma { negate_product: bool, negate_addend: bool },
    /// `V -> V`: takes whole turns off an angle that is wider than the target's widest. Code
    /// generators never see this: [`expand_angles`](super::expand_angles) replaces it.
    WrapAngle,
    /// `V V -> M`
    CompareFloat(FloatCondition),
    /// Vectors seen as half as many doubles.
    Double(DoubleOp),

    /// `M V V -> V`: the first vector where the mask is on.
    Select,
    /// `S S x x -> x`, where `x` is S or P: the first `x` if the comparison holds.
    SelectScalar(IntCondition),
    /// `S -> V`
    Splat,
    /// `V -> S`
    Extract { lane: u8 },
    /// `M -> S`: one bit for each lane, and zeros above.
    MaskBits,
    /// `V V -> V`: each lane takes the lane of the two operands, laid end to end, that a pattern
    /// names. The operands may be the same register.
    Shuffle(u32),
    /// `V V -> V`: each lane takes the lane of the first operand that the second names, modulo the
    /// number of lanes.
    Permute,

    /// `P S -> P`: adds the scalar, extended by its sign, times `scale`. Nothing wraps at 32 bits.
    Offset { scale: u32 },
    /// `P -> S` or `P -> P`, by the class of the result.
    LoadScalar { displacement: i32, size: Size },
    /// `P S ->`
    StoreScalar { displacement: i32, size: Size },
    /// `P -> V`: one word into every lane.
    LoadSplat { displacement: i32 },
    /// `P.. M? -> V`: consecutive items, and zero in the lanes that are off. With two or four
    /// pointers, each fills its half or quarter of the lanes: at least four, and only with words.
    Load { displacement: i32, size: Size, pointers: u8 },
    /// `P.. V M? ->`: the reverse of `Load`, in order of rising lanes.
    Store { displacement: i32, size: Size, pointers: u8 },
    /// `P V M? -> V..`: each lane reads at its index times `scale`, and gets zero if it is off.
    ///
    /// There are one to four results: consecutive words, or one narrower item. `scale` is 1, 2, 4
    /// or 8, and in a lane that is on that product is from 0 up to 2^31.
    Gather { displacement: i32, scale: u8, size: Size },
    /// `P V V.. M? ->`: the reverse of `Gather`, of `items` vectors, in order of rising lanes.
    Scatter { displacement: i32, scale: u8, size: Size, items: u8 },
    /// `P V value comparand? M -> prior?`, lane after lane, addressed like `Gather`.
    ///
    /// Each of value, comparand and prior is one vector or, if `wide`, the low and the high words
    /// of 64-bit integers. The results are absent if unused, and hold anything in lanes that are
    /// off. Unless `shared`, no other core sees the memory and nothing need be locked.
    Atomic { op: AtomicOp, displacement: i32, scale: u8, wide: bool, shared: bool },
    /// `P S -> S`: one atomic operation on a word, other than `CompareExchange`.
    AtomicScalar { op: AtomicOp, displacement: i32, shared: bool },
    /// Orders all earlier accesses before all later ones, as other cores see them.
    Fence,
    /// `P ->`: hints that a cache line will be wanted. The address may be wild.
    Prefetch { displacement: i32, is_for_store: bool },
}

impl Op {
    /// Whether it must be kept even if its results are unused.
    pub fn has_effect(self) -> bool {
        use Op::*;
        matches!(
            self,
            StoreScalar { .. }
                | Store { .. }
                | Scatter { .. }
                | Atomic { .. }
                | AtomicScalar { .. }
                | Fence
                | Prefetch { .. }
        )
    }
}

/// The numbers of the bytes of lane 0, and what they grow by from lane to lane.
pub(crate) const FIRST_BYTES: u32 = 0x0302_0100;
pub(crate) const BYTE_STEP: u32 = 0x0404_0404;

/// The bytes in one item of memory. Loads extend it with zeros and stores cut it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Byte = 1,
    Half = 2,
    Word = 4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntOp {
    Add,
    Sub,
    Mul,
    /// The high word of the unsigned product.
    MulHigh,
    And,
    /// `a & !b`
    AndNot,
    Or,
    Xor,
    /// The count of a shift is always below 32.
    Shl,
    ShrU,
    ShrS,
    MinS,
    MinU,
    MaxS,
    MaxU,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntCondition {
    Equal,
    NotEqual,
    LessS,
    LessEqualS,
    LessU,
    LessEqualU,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// With one NaN operand, quiet or not, the other.
    Min,
    /// With one NaN operand, quiet or not, the other.
    Max,
    /// `if a < b { a } else { b }`
    MinOrSecond,
    /// `if a > b { a } else { b }`
    MaxOrSecond,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatUnaryOp {
    Sqrt,
    /// Within a relative 2^-22, and exact at zeros, infinity and powers of four.
    Rsqrt,
    Round(Rounding),
    /// Truncates and saturates; NaN gives 0.
    ToInt,
    /// Truncates and saturates; NaN gives 0.
    ToUint,
    /// Truncates what is known to fit.
    ToSmallInt,
    FromInt,
    FromUint,
    /// Of the low 16 bits, whatever the others hold. Denormal halves are kept.
    HalfToFloat,
    /// To nearest even, with zeros above. Denormal halves are kept.
    FloatToHalf,
    FloatToHalfTowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
}

/// All are false of NaN, but for those that start with `Not`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatCondition {
    Equal,
    NotEqual,
    Less,
    NotLess,
    LessEqual,
    NotLessEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DoubleOp {
    /// `V V -> V`, like the next three.
    Add,
    Sub,
    Mul,
    Div,
    /// `V V V -> V`, rounded once where the processor can.
    Fma,
    /// `V -> V`
    Round(Rounding),
    /// `V -> V`: from the floats in the lower half of the lanes.
    FromFloat,
    /// `V -> V`: to floats in the lower half of the lanes, and anything in the upper half.
    ToFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AtomicOp {
    Add,
    And,
    Or,
    Xor,
    MinS,
    MinU,
    MaxS,
    MaxU,
    Exchange,
    CompareExchange,
}

impl AtomicOp {
    /// What it does to the memory and the value, unless it exchanges them.
    pub fn arithmetic(self) -> Option<IntOp> {
        Some(match self {
            Self::Add => IntOp::Add,
            Self::And => IntOp::And,
            Self::Or => IntOp::Or,
            Self::Xor => IntOp::Xor,
            Self::MinS => IntOp::MinS,
            Self::MinU => IntOp::MinU,
            Self::MaxS => IntOp::MaxS,
            Self::MaxU => IntOp::MaxU,
            Self::Exchange | Self::CompareExchange => return None,
        })
    }
}
