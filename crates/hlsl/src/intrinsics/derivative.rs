//! Derivatives over the quads of shader model 6.6.

use groupshared_ir::UnaryOp::Abs;
use groupshared_ir::WaveOp;

use super::Intrinsic;
use super::call::Domain::Approximate;
use crate::term::Term;

pub const TABLE: &[Intrinsic] = &[
    ("ddx", 1..=1, |c| c.each(Approximate, |[x]| coarse(x, false))),
    ("ddy", 1..=1, |c| c.each(Approximate, |[x]| coarse(x, true))),
    ("ddx_coarse", 1..=1, |c| c.each(Approximate, |[x]| coarse(x, false))),
    ("ddy_coarse", 1..=1, |c| c.each(Approximate, |[x]| coarse(x, true))),
    ("ddx_fine", 1..=1, |c| c.each(Approximate, |[x]| fine(x, false))),
    ("ddy_fine", 1..=1, |c| c.each(Approximate, |[x]| fine(x, true))),
    ("fwidth", 1..=1, |c| {
        c.each(Approximate, |[x]| coarse(x, false).unary(Abs) + coarse(x, true).unary(Abs))
    }),
];

pub fn coarse(x: Term, is_down: bool) -> Term {
    x.wave(|value| WaveOp::Derivative { value, is_down, is_fine: false })
}

fn fine(x: Term, is_down: bool) -> Term {
    x.wave(|value| WaveOp::Derivative { value, is_down, is_fine: true })
}
