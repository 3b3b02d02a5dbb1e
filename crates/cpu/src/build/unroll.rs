//! Decides which loops to unroll, by running their counters ahead of time.

use groupshared_ir::{self as ir, Block, Expression, Handle, LoopHint, StatementKind, Variable};
use rustc_hash::FxHashMap;

use super::Walker;
use super::summary::Effects;
use crate::lane::Value;

/// The operations that a loop may grow to. Every one is later repeated for each register of a
/// slice, and a loop that is the same in all lanes is cheap to keep.
const PLAIN_BUDGET: u32 = 100;
const HINTED_BUDGET: u32 = 500;
/// Unrolling pays most where it keeps an array in registers or turns a table into constants.
const ARRAY_BUDGET: u32 = 2500;
/// Samples that stand together share work and overlap. Much of a sampler's size turns out dead.
const TEXEL_BUDGET: u32 = 12_000;
/// Loops within one another multiply. So no more are unrolled once the outermost has taken this many
/// statements and as many times its size, or once the whole kernel is far into its limit.
const NEST_BUDGET: (usize, usize) = (20_000, 64);
const KERNEL_BUDGET: usize = super::MAX_WORK / 4;

/// What the forecast knows of scalar variables that the loop has assigned.
type Assigned = FxHashMap<Handle<Variable>, Option<Value>>;

#[derive(PartialEq)]
enum Outcome {
    GoesOn { was_tested: bool },
    Ends,
}

impl Walker<'_> {
    /// How many times to lay the loop out, its final test included. Zero keeps it.
    pub(super) fn iterations_to_unroll(
        &mut self,
        body: &Block,
        continuing: &Block,
        hint: LoopHint,
        effects: &Effects,
    ) -> u32 {
        if self.takes_one_turn(body) {
            return 1;
        }
        if self.work > self.unrolling_limit.unwrap_or(KERNEL_BUDGET) {
            return 0;
        }
        let helps_arrays = effects.indexed.iter().any(|&v| self.variables.gains_by_unrolling(v));
        let budget = match hint {
            _ if helps_arrays => ARRAY_BUDGET,
            _ if effects.has_barrier => return 0,
            LoopHint::Keep => return 0,
            _ if effects.loads_texels => TEXEL_BUDGET,
            LoopHint::Unroll => HINTED_BUDGET,
            LoopHint::None => PLAIN_BUDGET,
        };
        let size = effects.size.max(1).saturating_mul(if effects.has_loop { 4 } else { 1 });
        let mut assigned = Assigned::default();
        for iteration in 1..=(budget / size).max(1) + 1 {
            let mut is_counted = false;
            for block in [body, continuing] {
                match self.forecast(block, &mut assigned) {
                    Outcome::Ends => return iteration,
                    Outcome::GoesOn { was_tested } => is_counted |= was_tested,
                }
            }
            if !is_counted {
                break;
            }
        }
        0
    }

    /// Whether it is a loop in which lanes take turns by values that they are known to agree on.
    fn takes_one_turn(&self, body: &Block) -> bool {
        let mut read = body
            .iter()
            .map_while(|statement| match statement.kind {
                StatementKind::Let(value) => match self.frame.function.values[value].expression {
                    Expression::Wave(ir::WaveOp::ReadAny(index)) => Some(self.word(index)),
                    _ => None,
                },
                _ => None,
            })
            .peekable();
        read.peek().is_some() && read.all(|index| self.b.is_uniform(index))
    }

    /// Comes before unrolling a loop.
    pub(super) fn limit_unrolling(&mut self, effects: &Effects) {
        let budget = NEST_BUDGET.0 + NEST_BUDGET.1 * effects.size as usize;
        self.unrolling_limit.get_or_insert(KERNEL_BUDGET.min(self.work + budget));
    }

    /// Runs what is constant in a block. A value that is not is left empty.
    fn forecast(&mut self, block: &Block, assigned: &mut Assigned) -> Outcome {
        let mut was_tested = false;
        for statement in block {
            match &statement.kind {
                StatementKind::Let(value) => self.forecast_value(*value, assigned),
                StatementKind::Store { place, value } => {
                    let is_whole = place.indices.is_empty() && place.component.is_none();
                    assigned.insert(place.variable, self.known(*value).filter(|_| is_whole));
                }
                StatementKind::Break | StatementKind::Return(_) => return Outcome::Ends,
                StatementKind::Continue => break,
                StatementKind::If { condition, accept, reject }
                    if self.known(*condition).is_some() =>
                {
                    let holds = self.b.kernel.constant(self.word(*condition)) == Some(1);
                    if self.forecast(if holds { accept } else { reject }, assigned) == Outcome::Ends
                    {
                        return Outcome::Ends;
                    }
                    was_tested = true;
                }
                other => {
                    if let StatementKind::Call { results, .. } = other {
                        results.iter().for_each(|result| self.frame.values[result.index()].clear());
                    }
                    let effects =
                        self.summary.effects(self.module, self.frame.function, [statement]);
                    assigned.extend(effects.written.iter().map(|&variable| (variable, None)));
                }
            }
        }
        Outcome::GoesOn { was_tested }
    }

    fn forecast_value(&mut self, value: ir::Value, assigned: &Assigned) {
        let definition = &self.frame.function.values[value];
        let is_word = definition.ty.components == 1 && definition.ty.scalar.size() == 4;
        let mut operands_are_known = true;
        definition.expression.for_each_operand(|o| operands_are_known &= self.known(o).is_some());
        let result = match &definition.expression {
            _ if !is_word || !operands_are_known => None,
            Expression::Load(place) if place.indices.is_empty() && place.component.is_none() => {
                let current = || Some(self.b.get(self.variables.vars(place.variable).next()?));
                assigned.get(&place.variable).copied().unwrap_or_else(current)
            }
            Expression::Constant(_)
            | Expression::Unary(..)
            | Expression::Binary(..)
            | Expression::Convert(_)
            | Expression::Bitcast(_) => Some(self.expression(value)[0][0]),
            _ => None,
        };
        self.frame.values[value.index()] =
            result.map(|word| [word][..].into()).into_iter().collect();
    }

    /// The value, if it is one constant word.
    fn known(&self, value: ir::Value) -> Option<Value> {
        let [number] = &self.frame.values[value.index()][..] else { return None };
        (number.len() == 1 && self.b.kernel.constant(number[0]).is_some()).then(|| number[0])
    }
}
