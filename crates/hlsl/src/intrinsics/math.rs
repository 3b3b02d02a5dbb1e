//! Arithmetic and logic on each component.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_2, PI};

use groupshared_ir::UnaryOp::*;
use groupshared_ir::{BinaryOp, Scalar, StatementKind, UnaryOp};
use groupshared_passes::scalar::float_value;

use super::Intrinsic;
use super::call::Call;
use super::call::Domain::{self, Any, Approximate, Number, Only, Real};
use crate::Dialect;
use crate::lower::{Lowered, Operand, Typed};
use crate::term::Term;
use crate::types::{Base, Numeric};

pub const TABLE: &[Intrinsic] = &[
    ("abs", 1..=1, |c| exact(c, |[x]| if x.scalar().is_unsigned() { x } else { x.unary(Abs) })),
    ("min", 2..=2, |c| exact(c, |[a, b]| a.min(b))),
    ("max", 2..=2, |c| exact(c, |[a, b]| a.max(b))),
    ("clamp", 3..=3, |c| exact(c, |[x, low, high]| x.max(low).min(high))),
    ("sign", 1..=1, |c| {
        c.each_to(Number, Base::Int, |[x]| {
            x.gt(0.0).convert(Scalar::I32) - x.lt(0.0).convert(Scalar::I32)
        })
    }),
    ("mad", 3..=3, |c| c.each(Number, |[a, b, c]| a.mad(b, c))),
    ("fma", 3..=3, |c| c.each(Real, |[a, b, c]| a.mad(b, c))),
    ("saturate", 1..=1, |c| unary(c, Real, Saturate)),
    ("floor", 1..=1, |c| unary(c, Approximate, Floor)),
    ("ceil", 1..=1, |c| unary(c, Approximate, Ceil)),
    ("trunc", 1..=1, |c| unary(c, Approximate, Trunc)),
    ("round", 1..=1, |c| unary(c, Approximate, Round)),
    ("frac", 1..=1, |c| unary(c, Approximate, Frac)),
    ("fmod", 2..=2, |c| c.each(Approximate, |[x, y]| x.remainder(y))),
    ("modf", 2..=2, modf),
    ("rcp", 1..=1, |c| c.each(Real, |[x]| x.like(1.0) / x)),
    ("degrees", 1..=1, |c| c.each(Approximate, |[x]| x * (180.0 / PI))),
    ("radians", 1..=1, |c| c.each(Approximate, |[x]| x * (PI / 180.0))),
    ("lerp", 3..=3, |c| c.each(Approximate, |[a, b, t]| a + t * (b - a))),
    ("step", 2..=2, step),
    ("smoothstep", 3..=3, |c| c.each(Approximate, smoothstep)),
    ("sqrt", 1..=1, |c| unary(c, Approximate, Sqrt)),
    ("rsqrt", 1..=1, |c| unary(c, Approximate, Rsqrt)),
    ("exp2", 1..=1, |c| unary(c, Approximate, Exp2)),
    ("log2", 1..=1, |c| unary(c, Approximate, Log2)),
    ("exp", 1..=1, |c| in_float(c, |[x]| (x * LOG2_E).unary(Exp2))),
    ("log", 1..=1, |c| in_float(c, |[x]| x.unary(Log2) * LN_2)),
    ("log10", 1..=1, |c| in_float(c, |[x]| x.unary(Log2) * LOG10_2)),
    ("pow", 2..=2, pow),
    ("ldexp", 2..=2, |c| in_float(c, |[x, exponent]| x * exponent.unary(Exp2))),
    ("frexp", 2..=2, frexp),
    ("sin", 1..=1, |c| unary(c, Approximate, Sin)),
    ("cos", 1..=1, |c| unary(c, Approximate, Cos)),
    ("sincos", 3..=3, sincos),
    ("tan", 1..=1, |c| unary(c, Approximate, Tan)),
    ("asin", 1..=1, |c| unary(c, Approximate, Asin)),
    ("acos", 1..=1, |c| unary(c, Approximate, Acos)),
    ("atan", 1..=1, |c| unary(c, Approximate, Atan)),
    ("atan2", 2..=2, atan2),
    ("sinh", 1..=1, |c| unary(c, Approximate, Sinh)),
    ("cosh", 1..=1, |c| unary(c, Approximate, Cosh)),
    ("tanh", 1..=1, |c| unary(c, Approximate, Tanh)),
    ("isnan", 1..=1, |c| c.each(Approximate, |[x]| compare_with_infinity(x, BinaryOp::Greater))),
    ("isinf", 1..=1, |c| c.each(Approximate, |[x]| compare_with_infinity(x, BinaryOp::Equal))),
    ("isfinite", 1..=1, |c| c.each(Approximate, |[x]| compare_with_infinity(x, BinaryOp::Less))),
    ("isnormal", 1..=1, |c| c.each(Approximate, is_normal)),
    ("all", 1..=1, |c| combine_bools(c, BinaryOp::And)),
    ("any", 1..=1, |c| combine_bools(c, BinaryOp::Or)),
    ("and", 2..=2, |c| c.each(Only(Base::Bool), |[a, b]| a & b)),
    ("or", 2..=2, |c| c.each(Only(Base::Bool), |[a, b]| a | b)),
    ("select", 3..=3, select),
    ("NonUniformResourceIndex", 1..=1, |c| c.each(Any, |[index]| non_uniform(index))),
    ("CheckAccessFullyMapped", 1..=1, |c| c.each(Only(Base::Bool), |[status]| status)),
];

/// The exponent up to which FXC's dialect always multiplies out.
const MULTIPLIED_POWER: f64 = 16.0;

fn unary(call: &mut Call, domain: Domain, op: UnaryOp) -> Lowered<Operand> {
    call.each(domain, |[x]| x.unary(op))
}

/// For what only picks among its arguments, so that constant literals stay literals.
fn exact<const N: usize>(call: &mut Call, rule: impl Fn([Term; N]) -> Term) -> Lowered<Operand> {
    let mut literal = Some(Base::LiteralInt);
    for (position, argument) in call.arguments.iter().enumerate() {
        let base = call.type_of(position)?.base;
        let is_literal = base.is_literal() && {
            let value = call.cx.load(argument)?.value();
            call.cx.code.constant_of(value).is_some()
        };
        literal = literal.filter(|_| is_literal).map(|literal| literal.max(base));
    }
    call.each(literal.map_or(Number, Only), rule)
}

/// Works in 32 bits, since the steps of the formula would lose too much in 16.
pub fn in_float<const N: usize>(
    call: &mut Call,
    rule: impl Fn([Term; N]) -> Term,
) -> Lowered<Operand> {
    let inputs = call.unified(Approximate)?;
    Ok(call.map(inputs, |inputs| widened(inputs, &rule)).at(call.span))
}

pub fn widened<'a, const N: usize>(
    inputs: [Term<'a>; N],
    rule: impl Fn([Term; N]) -> Term,
) -> Term<'a> {
    rule(inputs.map(|input| input.convert(Scalar::F32))).convert(inputs[0].scalar())
}

/// The compilers differ over NaN.
fn step(call: &mut Call) -> Lowered<Operand> {
    match call.cx.dialect {
        Dialect::Fxc => call.each(Approximate, |[edge, x]| x.ge(edge).select(x.like(1.0), 0.0)),
        _ => call.each(Approximate, |[edge, x]| x.lt(edge).select(x.like(0.0), 1.0)),
    }
}

/// Unlike C's, it takes no notice of the sign of a zero, and two infinities have no angle.
fn atan2(call: &mut Call) -> Lowered<Operand> {
    // FXC gives 0 for constants, and divides 0 by 0 at run time.
    let at_origin = if call.cx.dialect == Dialect::Fxc { 0.0 } else { FRAC_PI_2 };
    in_float(call, |[y, x]| {
        y.folded(x, f64::atan2).unwrap_or_else(|| {
            let acute = (y.unary(Abs) / x.unary(Abs)).unary(Atan);
            let upper = x.lt(0.0).select(x.like(PI) - acute, acute);
            (x.eq(0.0) & y.eq(0.0)).select(x.like(at_origin), y.lt(0.0).select(-upper, upper))
        })
    })
}

fn smoothstep([low, high, x]: [Term; 3]) -> Term {
    let t = ((x - low) / (high - low)).unary(Saturate);
    t * t * (t.like(3.0) - t * 2.0)
}

/// Compares the magnitude's bits, since drivers may assume that no float is NaN or infinite.
fn compare_with_infinity(x: Term, op: BinaryOp) -> Term {
    let x = if x.scalar() == Scalar::F16 { x.convert(Scalar::F32) } else { x };
    let bits = x.unsigned();
    (bits & (bits.like(u64::MAX) >> 1)).binary(op, x.like(f64::INFINITY).unsigned())
}

fn is_normal([x]: [Term; 1]) -> Term {
    let exponent_mask = x.like(f64::INFINITY).unsigned();
    let exponent = x.unsigned() & exponent_mask;
    exponent.ne(0) & exponent.ne(exponent_mask)
}

fn pow(call: &mut Call) -> Lowered<Operand> {
    let [base, exponent] = call.unified(Approximate)?;
    let is_fxc = call.cx.dialect == Dialect::Fxc;
    let is_multiplied = |&power: &f64| match is_fxc {
        true => power.fract() == 0.0 && fxc_multiplies_out(power.abs(), base.ty.columns()),
        false => power == 0.0 || power == 2.0,
    };
    let power = uniform_constant(call, exponent).filter(is_multiplied);
    let is_fixed = uniform_constant(call, base).is_some_and(|x| x == 1.0 || x == 0.0 && is_fxc);
    let result = call.map([base, exponent], |[x, y]| match (x.folded(y, f64::powf), power) {
        (Some(constant), _) => constant,
        (_, Some(power)) => {
            let product = multiply_out(x, power.abs() as u32);
            if power < 0.0 { x.like(1.0) / product } else { product }
        }
        _ if is_fixed => x,
        _ => x.binary(BinaryOp::Pow, y),
    });
    Ok(result.at(call.span))
}

/// FXC does wherever that takes no more instructions than a logarithm and an exponential of each
/// component, and the product between them.
fn fxc_multiplies_out(power: f64, components: u8) -> bool {
    let whole = power as u32;
    power <= MULTIPLIED_POWER || whole.ilog2() + whole.count_ones() <= 2 * u32::from(components + 1)
}

/// The value of a float constant whose components are all alike.
/// Whatever a number is, it becomes a `uint` when it is used as an index.
fn non_uniform(index: Term) -> Term {
    let scalar = index.scalar();
    match scalar {
        Scalar::I32 | Scalar::U32 | Scalar::F32 => {
            index.bitcast(Scalar::U32).unary(UnaryOp::NonUniform).bitcast(scalar)
        }
        Scalar::I16 | Scalar::U16 => {
            index.convert(Scalar::U32).unary(UnaryOp::NonUniform).convert(scalar)
        }
        _ => index,
    }
}

fn uniform_constant(call: &Call, value: Typed) -> Option<f64> {
    let bits = call.cx.code.constant_of(value.value())?;
    let is_uniform = bits[..value.ty.columns().into()].iter().all(|&other| other == bits[0])
        && value.rows().iter().all(|&row| row == value.value());
    is_uniform.then(|| float_value(value.ty.base.scalar(), bits[0]))
}

fn multiply_out(x: Term, power: u32) -> Term {
    match power {
        0 => x.like(1.0),
        1 => x,
        _ if power.is_multiple_of(2) => multiply_out(x * x, power / 2),
        _ => x * multiply_out(x, power - 1),
    }
}

/// The first argument, in the component type in which it meets the `out` arguments.
fn sole_input(call: &mut Call) -> Lowered<Typed> {
    let base = call.common_base(call.arguments.len(), Approximate)?;
    Ok(call.unified::<1>(Only(base))?[0])
}

fn modf(call: &mut Call) -> Lowered<Operand> {
    let x = sole_input(call)?;
    let whole = call.map([x], |[x]| x.unary(Trunc));
    call.output(1, whole)?;
    Ok(call.map([x, whole], |[x, whole]| x - whole).at(call.span))
}

/// The mantissa has no sign, from FXC and DXC alike.
fn frexp(call: &mut Call) -> Lowered<Operand> {
    const EXPONENT: u64 = 0x7f80_0000;
    const FRACTION: u64 = 0x007f_ffff;
    let [x] = call.unified(Approximate)?;
    let x = call.cx.reshape(x, x.ty.with_base(Base::Float));
    let exponent = call.map([x], |[x]| {
        let biased = (x.bitcast(Scalar::I32) & EXPONENT) >> 23;
        x.ne(0.0).select((biased - 126).convert(Scalar::F32), 0.0)
    });
    call.output(1, exponent)?;
    let mantissa = call.map([x], |[x]| {
        let scaled = (x.unsigned() & FRACTION) | x.like(0.5).unsigned();
        x.ne(0.0).select(scaled.bitcast(Scalar::F32), 0.0)
    });
    Ok(mantissa.at(call.span))
}

fn sincos(call: &mut Call) -> Lowered<Operand> {
    let angle = sole_input(call)?;
    for (position, op) in [(1, Sin), (2, Cos)] {
        let value = call.map([angle], |[angle]| angle.unary(op));
        call.output(position, value)?;
    }
    call.void()
}

fn combine_bools(call: &mut Call, op: BinaryOp) -> Lowered<Operand> {
    let [bools] = call.unified(Only(Base::Bool))?;
    let code = &mut call.cx.code;
    let row = bools.rows()[1..].iter().fold(bools.value(), |all, &row| code.binary(op, all, row));
    let combined = crate::term::formula(code, [row], |[row]| row.reduce(op));
    call.result(Numeric::BOOL, combined)
}

fn select(call: &mut Call) -> Lowered<Operand> {
    let [_, accept, reject] = call.arguments else { unreachable!("the count has been checked") };
    if call.cx.types.numeric(accept.ty).is_none() {
        let condition = call.value(0, Base::Bool, 1)?;
        let chosen = call.cx.local("", accept.ty, call.span);
        let [accept, reject] =
            [accept, reject].map(|arm| call.cx.block(|cx| cx.assign(&chosen, arm)));
        accept.1.and(reject.1)?;
        call.cx.code.push(StatementKind::If { condition, accept: accept.0, reject: reject.0 });
        return Ok(Operand::temporary(chosen.ty, chosen.location, call.span));
    }
    let base = call.type_of(1)?.base.common(call.type_of(2)?.base, call.cx.dialect);
    let ty = call.common_type(3, Only(base))?;
    let condition = call.load_as(0, ty.with_base(Base::Bool))?;
    let inputs = [call.load_as(1, ty)?, call.load_as(2, ty)?, condition];
    Ok(call
        .map(inputs, |[accept, reject, condition]| condition.select(accept, reject))
        .at(call.span))
}
