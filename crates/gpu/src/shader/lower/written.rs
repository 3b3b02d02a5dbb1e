//! Lets a thread's array read as zeros without being cleared, by a bit for each item that is written.
//!
//! A stack is used only a little way up. Clearing all of it costs more than the kernel's own
//! accesses, and leads NVIDIA's driver to keep it in registers, where each of those is a search.

use groupshared_ir::{Handle, Module, StatementKind, Type, Variable, walk};
use groupshared_passes::{Ranges, Usage};
use naga::BinaryOperator as Op;
use rustc_hash::FxHashSet;

use super::Lowering;
use super::builder::{Expr, Val};

/// Shorter arrays belong in registers.
const LENGTHS: std::ops::RangeInclusive<u32> = 12..=64;

/// The arrays that are the better for such bits. One that only counted loops fill is not among
/// them: a driver unrolls those, drops the clearing, and is right to use registers.
pub(super) fn stacks(
    module: &Module,
    usage: &Usage,
    ranges: &Ranges,
) -> FxHashSet<Handle<Variable>> {
    let mut stacks = FxHashSet::default();
    for &function in &usage.functions {
        walk(&module.functions[function].body, &mut |statement| {
            let StatementKind::Store { place, .. } = &statement.kind else { return };
            let used = usage.variables[place.variable.index()];
            let mut axes = place.indices.iter().zip(&module.variables[place.variable].dimensions);
            let is_unbounded =
                axes.any(|(&index, &length)| ranges.get(function, index)[0].max >= length);
            if is_unbounded && !used.component_stores && !used.copied {
                stacks.insert(place.variable);
            }
        });
    }
    stacks
}

/// The bits of one array.
#[derive(Clone, Copy)]
pub(super) struct Written {
    /// Points at a word for each 32 items.
    words: Expr,
    ty: Type,
}

impl Lowering<'_> {
    /// For an array of the current function, if it is the better for them. Outside SPIR-V, a
    /// declaration clears it anyway.
    pub(super) fn bits_for(&mut self, array: Handle<Variable>, items: u32) -> Option<Written> {
        (self.target.is_spirv() && self.stacks.contains(&array) && LENGTHS.contains(&items)).then(
            || {
                let ty = Type::U32.with_components(items.div_ceil(32) as u8);
                let handle = self.type_of(ty);
                Written { words: self.local("written", handle), ty }
            },
        )
    }

    pub(super) fn forget_written(&mut self, written: Written) {
        let none = self.filled(written.ty, 0);
        self.store(written.words, none);
    }

    pub(super) fn note_written(&mut self, written: Written, item: Val) {
        let (old, bit) = (self.load(written.ty, written.words), self.bit_of(written, item));
        let new = self.op(Op::InclusiveOr, old, bit);
        self.store(written.words, new);
    }

    pub(super) fn zero_unless_written(&mut self, written: Written, item: Val, value: Val) -> Val {
        let (words, bit) = (self.load(written.ty, written.words), self.bit_of(written, item));
        let found = self.op(Op::And, words, bit);
        let found =
            self.components(found).into_iter().reduce(|a, b| self.op(Op::InclusiveOr, a, b));
        let is_written = self.op_with(Op::NotEqual, found.expect("there is a word"), 0);
        self.zero_unless(Some(is_written), value)
    }

    fn bit_of(&mut self, written: Written, item: Val) -> Val {
        let (one, place) = (self.uint(1), self.op_with(Op::And, item, 31));
        let bit = self.op(Op::ShiftLeft, one, place);
        if written.ty.components == 1 {
            return bit;
        }
        let is_low = self.op_with(Op::Less, item, 32);
        let low = self.zero_unless(Some(is_low), bit);
        let high = self.op(Op::ExclusiveOr, low, bit);
        self.compose(&[low, high])
    }
}
