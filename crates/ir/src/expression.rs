//! Expressions, and what each yields in every edge case.
//!
//! Operands have exactly the types stated: there is no implicit conversion or broadcast.
//! Operations on vectors work per component unless they say otherwise. Integer arithmetic wraps.
//! 32-bit float arithmetic flushes denormal inputs and results to a zero of the same sign, while
//! moves, selects and bit casts keep every bit.
//!
//! An access takes its resource as an operand of type [`Type::RESOURCE`]. While code is being made,
//! such values may go through selects, variables and calls like any other. In a valid module each
//! is a [`Binding`](Expression::Binding), an [`Element`](Expression::Element) or a
//! [`Descriptor`](Expression::Descriptor), and only accesses read it.

use crate::{Bits, Function, Handle, Place, Resource, ResourceArray, Type, Value};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Definition {
    pub ty: Type,
    pub expression: Expression,
    /// The value feeds a `precise` variable, so it may be neither fused nor reassociated.
    pub precise: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Expression {
    /// Components past the type's count are zero.
    Constant([Bits; 4]),
    /// Set on entry to the function.
    Parameter,
    /// Set by the call that lists it.
    CallResult,
    Builtin(Builtin),
    /// One of the module's resources.
    Binding(Handle<Resource>),
    /// The resource that a `uint` picks, which may differ between lanes. Past the array's end there
    /// is none: whatever reads it yields zeros, and whatever writes it is dropped.
    Element {
        array: Handle<ResourceArray>,
        index: Value,
    },
    /// The resource at a `uint`, which may differ between lanes, in the binding of a
    /// [`Table`](crate::Table). If the table has none there that suits the declaration and the
    /// access, whatever reads it yields zeros, and whatever writes it is dropped.
    Descriptor {
        table: Value,
        index: Value,
    },
    /// A vector from scalars and vectors laid end to end.
    Compose(Vec<Value>),
    /// Component `i` of the result is component `pattern[i]` of the operand. Either may be a scalar,
    /// so this also extracts and broadcasts.
    Swizzle {
        value: Value,
        pattern: [u8; 4],
    },
    Unary(UnaryOp, Value),
    /// Both operands have one type, shifts included.
    Binary(BinaryOp, Value, Value),
    /// `a * b + c` on floats. Always fused for doubles; otherwise a device chooses, once for all.
    MultiplyAdd(Value, Value, Value),
    /// The sum of the products of the components of two float vectors.
    Dot(Value, Value),
    /// `condition` has as many bools as the result has components.
    Select {
        condition: Value,
        accept: Value,
        reject: Value,
    },
    /// To the result's scalar type, by value.
    ///
    /// Float to integer truncates and saturates, and NaN gives 0. To a float rounds to nearest
    /// even. Integers are extended by the source's signedness, or cut. A bool is 0 or 1, and
    /// anything but zero is true.
    Convert(Value),
    /// To a scalar type of the same size. Neither is bool.
    Bitcast(Value),
    Load(Place),
    /// Never of a bool. What falls out of range reads as zero.
    BufferLoad(Address),
    /// Yields the prior value, which is unspecified if the target is out of range.
    ///
    /// The result and operands are scalars of the target's type: a 32-bit or 64-bit integer or,
    /// for [`AtomicOp::Exchange`] and [`AtomicOp::CompareExchange`] on a variable, also a float,
    /// which is compared by its bits.
    Atomic {
        op: AtomicOp,
        target: AtomicTarget,
        value: Value,
    },
    /// Steps the hidden counter of a structured view, wrapping. Yields the `uint` before an
    /// increment or after a decrement.
    Counter {
        resource: Value,
        step: CounterStep,
    },
    /// A `uint`: the elements of a structured or typed buffer's view, or the bytes of a raw one.
    BufferLength(Value),
    /// Four components. Out of range gives zero in the channels that the format has and
    /// (0, 0, 0, 1) in the others; a null binding gives zero in all.
    TexelLoad {
        resource: Value,
        /// [`Dimension::coordinates`](crate::Dimension::coordinates) `uint`s, the slice last.
        coordinate: Value,
        /// A `uint`: the mip, or the sample of a multisampled texture. Present exactly for
        /// read-only textures.
        level: Option<Value>,
    },
    /// A `uint4`: width, height, depth or slices (cubes, for a cube array), and the view's mips.
    /// Axes that the texture lacks are unspecified. The sizes of a mip out of range are zero.
    TextureSize {
        resource: Value,
        /// A `uint`; absent means 0.
        mip: Option<Value>,
    },
    Sample(Box<Sample>),
    Wave(WaveOp),
}

impl Expression {
    /// The components, if they are the same wherever and whenever the expression stands.
    pub fn constant(&self) -> Option<[Bits; 4]> {
        match *self {
            Self::Constant(bits) => Some(bits),
            Self::Binding(resource) => Some([Resource::number(resource), 0, 0, 0]),
            _ => None,
        }
    }

    /// The same access to other resources, one for each that it has.
    pub fn with_resources(&self, resources: &[Value]) -> Self {
        let (mut access, mut resources) = (self.clone(), resources.iter());
        access.for_each_resource_mut(|it| *it = *resources.next().expect("one for each operand"));
        access
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Builtin {
    /// `uint3`
    DispatchThreadId,
    /// `uint3`
    GroupId,
    /// `uint3`
    GroupThreadId,
    /// `uint`
    GroupIndex,
    /// `uint`
    WaveLaneIndex,
    /// `uint`
    WaveLaneCount,
}

/// The result has the operand's type unless stated. `Sqrt` to `Tanh` take 16-bit and 32-bit floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum UnaryOp {
    /// A `uint` as it is, with the shader's word that it may differ between the lanes of a wave.
    NonUniform,
    /// Integers and floats.
    Negate,
    /// Of each bit of an integer, or of a bool.
    Not,
    /// Signed integers and floats.
    Abs,
    /// To [0, 1]; NaN gives 0.
    Saturate,
    Floor,
    Ceil,
    Trunc,
    /// Ties go to even.
    Round,
    /// `x - floor(x)`, kept below 1. Infinities give NaN.
    Frac,
    Sqrt,
    Rsqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    /// `uint` to `uint`.
    CountBits,
    /// `uint` to `uint`.
    ReverseBits,
    /// `uint` to `uint`: the index of the highest set bit counted from bit 0, or all ones.
    FirstBitHigh,
    /// `uint` to `uint`: the index of the lowest set bit, or all ones.
    FirstBitLow,
    /// `float` to `uint`. Rounds toward zero, so finite values stay finite; keeps half denormals.
    F32ToF16,
    /// The low 16 bits of a `uint` to `float`.
    F16ToF32,
}

/// The result has the operands' type, except that comparisons give bools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Unsigned division by zero gives all ones. Signed division divides the magnitudes that way
    /// and negates the result if the signs differ.
    Divide,
    /// Integers. Unsigned remainder by zero gives all ones; signed remainder is that of the
    /// magnitudes, negated for a negative dividend.
    Remainder,
    /// With one NaN operand, the other.
    Min,
    /// With one NaN operand, the other.
    Max,
    /// `exp2(b * log2(a))`, on 16-bit and 32-bit floats.
    Pow,
    /// Integers and bools.
    And,
    /// Integers and bools.
    Or,
    /// Integers and bools.
    Xor,
    /// The count is taken modulo the width in bits.
    ShiftLeft,
    /// The count is taken modulo the width in bits. Signed types copy the sign.
    ShiftRight,
    /// Bools too.
    Equal,
    /// Bools too. The one comparison that is true of NaN.
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }
}

/// A place in a constant, raw or structured buffer: `offset + constant` bytes into the view, or
/// into its element.
///
/// That sum does not wrap. In constant and raw buffers each component is in or out of range by
/// itself, and an `offset` that is not a multiple of `alignment` reaches an unspecified place in
/// the view, or none. In a structured buffer `element` decides, and an offset past the stride
/// reaches an unspecified place in the view, or none.
///
/// Here and in the other accesses, a device that has worked out the resource may put that for `R`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Address<R = Value> {
    pub resource: R,
    /// A `uint`, present exactly for structured buffers.
    pub element: Option<Value>,
    /// A `uint`.
    pub offset: Option<Value>,
    pub constant: u32,
    /// A power of two that `offset` is a multiple of. The layout guarantees it, except in a raw
    /// buffer, where it is what the shader owes: 4, or 2 for 16-bit scalars.
    pub alignment: u32,
}

impl Address {
    /// The same place in another resource.
    pub fn on<R>(self, resource: R) -> Address<R> {
        let Self { resource: _, element, offset, constant, alignment } = self;
        Address { resource, element, offset, constant, alignment }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AtomicOp {
    Add,
    And,
    Or,
    Xor,
    /// Signed or unsigned as the result's type is.
    Min,
    /// Signed or unsigned as the result's type is.
    Max,
    Exchange,
    /// Stores only if the target holds this value.
    CompareExchange(Value),
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AtomicTarget<R = Value> {
    /// A scalar, or one component of a vector, in groupshared memory.
    Variable(Place),
    Buffer(Address<R>),
    /// A texel of a view whose format is one integer of the result's size, or `R32_FLOAT` for an
    /// exchange of its bits.
    Texel {
        resource: R,
        coordinate: Value,
    },
}

impl AtomicTarget {
    /// The same place in what `resolve` makes of its resource.
    pub fn resolved<R>(&self, resolve: impl FnOnce(Value) -> R) -> AtomicTarget<R> {
        match *self {
            Self::Variable(ref place) => AtomicTarget::Variable(place.clone()),
            Self::Buffer(address) => AtomicTarget::Buffer(address.on(resolve(address.resource))),
            Self::Texel { resource, coordinate } => {
                AtomicTarget::Texel { resource: resolve(resource), coordinate }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum CounterStep {
    Increment,
    Decrement,
}

/// A read through a sampler. It yields four components of the texture's scalar type, except that
/// filtering with `compare` yields one float, and [`SampleMode::Detail`] two.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sample<R = Value> {
    pub texture: R,
    pub sampler: R,
    /// [`Dimension::coordinates`](crate::Dimension::coordinates) floats, the slice last.
    pub coordinate: Value,
    pub mode: SampleMode,
    /// Texels to add, as one `int` for each axis. Not always a constant.
    pub offset: Option<Value>,
    /// The float that a comparison sampler compares each texel's first channel with.
    pub compare: Option<Value>,
}

impl Sample {
    /// The offsets that an instruction can hold.
    pub const IMMEDIATE_OFFSETS: std::ops::Range<i32> = -8..8;
}

impl<R: Copy> Sample<R> {
    /// The same read of what `resolve` makes of the texture and the sampler.
    pub fn resolved<S>(&self, mut resolve: impl FnMut(R) -> S) -> Sample<S> {
        let Self { texture, sampler, coordinate, mode, offset, compare } = *self;
        let (texture, sampler) = (resolve(texture), resolve(sampler));
        Sample { texture, sampler, coordinate, mode, offset, compare }
    }

    /// The offset, if it is a constant that an instruction can hold.
    pub fn immediate_offset(&self, function: &Function) -> Option<[Bits; 4]> {
        let bits = function.values[self.offset?].expression.constant()?;
        bits.iter().all(|&axis| Sample::IMMEDIATE_OFFSETS.contains(&(axis as i32))).then_some(bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum SampleMode {
    /// Filters at a float level of detail.
    Level(Value),
    /// Filters at the level that these derivatives imply: one float for each axis, three for cubes.
    /// `bias` is a float to add to that level, besides the sampler's. The sum is raised to `least`,
    /// and then held to the sampler's range.
    Gradient { x: Value, y: Value, bias: Option<Value>, least: Option<Value> },
    /// Reads nothing. Yields the level of such derivatives with the sampler's bias: first within the
    /// sampler's range and the view's mips, and then as it is.
    Detail { x: Value, y: Value },
    /// One channel of the four texels that a linear filter would blend, from the view's top mip.
    Gather { channel: u8 },
}

/// An operation across the active lanes of a wave: those that reach this very statement together.
/// Lanes rejoin at the end of each `If`, `Switch`, `Loop` and call, and at each `continuing`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum WaveOp {
    /// A `uint4` with one bit for each active lane in which the bool is true.
    Ballot(Value),
    /// Combines the value of every active lane.
    Reduce(WaveReduction, Value),
    /// Combines the values of the active lanes before this one, by `Sum` or `Product`.
    Prefix(WaveReduction, Value),
    /// The value in the lowest active lane.
    ReadFirst(Value),
    /// The value in the lane that a `uint` names, which may differ between lanes. Unspecified if
    /// that lane is not active. Quad reads are of this form.
    ReadAt { value: Value, lane: Value },
    /// Of 16-bit or 32-bit floats, across or down a quad, whose four lanes are two rows of two. A
    /// fine one is the difference in the lane's own row or column, and a coarse one that in the
    /// first. Unspecified unless the whole quad is active.
    Derivative { value: Value, is_down: bool, is_fine: bool },
    /// A `uint` as some active lane has it, given to all that the device runs in lockstep. No front
    /// end makes this: it lets those lanes take turns.
    ReadAny(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum WaveReduction {
    Sum,
    Product,
    Min,
    Max,
    /// Integers and bools.
    And,
    /// Integers and bools.
    Or,
    /// Integers.
    Xor,
}
