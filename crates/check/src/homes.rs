//! Gives each value a place to be kept while it is needed.
//!
//! Each scalar has a row, with room for every thread of a group. Scalars that are never needed at
//! once share one, or a long shader would take gigabytes for one group. What only moves scalars
//! about, as a swizzle does, names the rows of its operands and so costs nothing to run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use groupshared_ir::{Bits, Block, Expression, Function, Module, StatementKind, Type, Value, walk};
use rustc_hash::FxHashMap;

/// Where a value is kept.
#[derive(Clone, Copy)]
pub struct Register {
    rows: [u32; 4],
    pub ty: Type,
}

impl Register {
    /// The rows from zero up to this are nobody's, for the steps of one operation.
    pub const SPARE_ROWS: u32 = 2;

    pub fn spare(row: usize, ty: Type) -> Self {
        Self { rows: [row as u32 % Self::SPARE_ROWS; 4], ty }
    }

    /// Of the first component.
    pub fn row(self) -> usize {
        self.rows[0] as usize
    }

    pub fn row_of(&self, component: usize) -> usize {
        self.rows[component % 4] as usize
    }

    pub fn components(&self) -> usize {
        self.ty.components.into()
    }

    /// One component, as a scalar.
    pub fn component(&self, index: usize) -> Self {
        Self { rows: [self.rows[index]; 4], ty: self.ty.with_components(1) }
    }

    pub fn scalars(self) -> impl Iterator<Item = Self> {
        (0..self.components()).map(move |index| self.component(index))
    }

    /// Whether its scalars have 64 bits.
    pub fn is_wide(self) -> bool {
        self.ty.scalar.size() == 8
    }
}

#[derive(Clone, Copy)]
pub struct Home {
    pub register: Register,
    /// It is a constant, or other values' scalars.
    pub is_in_place: bool,
    pub is_used: bool,
}

pub struct Homes {
    /// By function, and then by value. Nothing recurses, so a function has the same rows in any call.
    pub of_functions: Vec<Vec<Home>>,
    pub rows: usize,
    /// They have the rows after those, but no room for threads.
    pub constants: Vec<Bits>,
}

impl Homes {
    pub fn of(module: &Module) -> Self {
        let functions = module.functions.as_slice();
        let lives: Vec<_> = functions.iter().map(Lives::of).collect();
        let shared: Vec<_> = lives.iter().map(Lives::share_rows).collect();

        // Callers come after their callees, whose rows start where theirs end.
        let (mut starts, mut rows) = (vec![Register::SPARE_ROWS; functions.len()], 0);
        for (index, function) in functions.iter().enumerate().rev() {
            let end = starts[index] + shared[index].1;
            rows = end.max(rows);
            walk(&function.body, &mut |statement| {
                if let StatementKind::Call { function, .. } = statement.kind {
                    starts[function.index()] = end.max(starts[function.index()]);
                }
            });
        }

        let (mut constants, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |bits| {
            *numbers.entry(bits).or_insert_with(|| {
                constants.push(bits);
                constants.len() as u32 - 1
            })
        };
        let of_functions = (lives.iter().zip(&shared).zip(starts))
            .map(|((lives, (row_of, _)), start)| {
                lives.homes(|source| match source {
                    Source::Constant(bits) => rows + number(bits),
                    Source::Computed(scalar) => start + row_of[scalar],
                })
            })
            .collect();
        Self { of_functions, rows: rows as usize, constants }
    }
}

#[derive(Clone, Copy)]
enum Source {
    Constant(Bits),
    /// A position among [`Lives::lives`].
    Computed(usize),
}

/// The positions, in source order, between which a scalar is needed.
#[derive(Clone, Copy)]
struct Life {
    start: usize,
    end: usize,
    loop_depth: usize,
}

struct Lives<'a> {
    function: &'a Function,
    /// For each value.
    sources: Vec<[Source; 4]>,
    is_used: Vec<bool>,
    /// In the order of their starts.
    lives: Vec<Life>,
    /// For each open loop, the scalars from just outside it that must last until it ends.
    loops: Vec<Vec<usize>>,
    position: usize,
}

impl<'a> Lives<'a> {
    fn of(function: &'a Function) -> Self {
        let count = function.values.len();
        let (sources, is_used) = (vec![[Source::Constant(0); 4]; count], vec![false; count]);
        let mut all =
            Self { function, sources, is_used, lives: vec![], loops: vec![], position: 0 };
        function.parameters.iter().for_each(|&parameter| all.define(parameter));
        all.block(&function.body);
        all
    }

    /// The row of each scalar, and how many there are.
    fn share_rows(&self) -> (Vec<u32>, u32) {
        let mut by_end = BinaryHeap::new();
        let rows = self.lives.iter().map(|life| {
            let row = match by_end.peek() {
                Some(&Reverse((taken_until, row))) if taken_until < life.start => {
                    by_end.pop();
                    row
                }
                _ => by_end.len() as u32,
            };
            by_end.push(Reverse((life.end, row)));
            row
        });
        (rows.collect(), by_end.len() as u32)
    }

    fn homes(&self, mut row: impl FnMut(Source) -> u32) -> Vec<Home> {
        let home = |(value, definition): (Value, &groupshared_ir::Definition)| Home {
            register: Register {
                rows: self.sources[value.index()].map(&mut row),
                ty: definition.ty,
            },
            is_in_place: self.sources_in_place(&definition.expression).is_some(),
            is_used: self.is_used[value.index()],
        };
        self.function.values.iter().map(home).collect()
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            self.position += 1;
            statement.kind.for_each_operand(|operand| self.read(operand));
            match &statement.kind {
                &StatementKind::Let(value) => {
                    let function = self.function;
                    function.values[value]
                        .expression
                        .for_each_operand(|operand| self.read(operand));
                    self.define(value);
                }
                StatementKind::Call { results, .. } => {
                    results.iter().for_each(|&result| self.define(result));
                }
                StatementKind::Loop { body, continuing, hint: _ } => {
                    self.loops.push(Vec::new());
                    self.block(body);
                    self.block(continuing);
                    self.loops.pop().into_iter().flatten().for_each(|scalar| self.keep(scalar));
                }
                other => other.blocks().for_each(|nested| self.block(nested)),
            }
        }
    }

    fn define(&mut self, value: Value) {
        let definition = &self.function.values[value];
        let (start, loop_depth) = (self.position, self.loops.len());
        let in_place = self.sources_in_place(&definition.expression);
        self.sources[value.index()] = in_place.unwrap_or_else(|| {
            std::array::from_fn(|index| {
                if index < definition.ty.components.into() {
                    self.lives.push(Life { start, end: start, loop_depth });
                }
                Source::Computed(self.lives.len() - 1)
            })
        });
    }

    fn sources_in_place(&self, expression: &Expression) -> Option<[Source; 4]> {
        Some(match *expression {
            Expression::Bitcast(value) => self.sources[value.index()],
            Expression::Swizzle { value, pattern } => {
                pattern.map(|index| self.sources[value.index()][usize::from(index) % 4])
            }
            Expression::Compose(ref parts) => {
                let mut scalars = parts.iter().flat_map(|&part| self.scalars(part));
                std::array::from_fn(|_| scalars.next().unwrap_or(Source::Constant(0)))
            }
            _ => expression.constant()?.map(Source::Constant),
        })
    }

    fn scalars(&self, value: Value) -> impl Iterator<Item = Source> + use<> {
        self.sources[value.index()]
            .into_iter()
            .take(self.function.values[value].ty.components.into())
    }

    fn read(&mut self, value: Value) {
        self.is_used[value.index()] = true;
        for source in self.scalars(value) {
            if let Source::Computed(scalar) = source {
                self.keep(scalar);
            }
        }
    }

    fn keep(&mut self, scalar: usize) {
        let life = &mut self.lives[scalar];
        match self.loops.get_mut(life.loop_depth) {
            Some(kept) => kept.push(scalar),
            None => life.end = self.position,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Homes;

    #[test]
    fn more_lines_with_constants_of_their_own_take_no_more_rows() {
        let rows = |lines: u32| {
            let body: String = (0..lines).map(|i| format!("Out[t] = Out[t] * 3 + {i};")).collect();
            let source = format!(
                "RWStructuredBuffer<uint> Out;
                [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {{ {body} }}"
            );
            Homes::of(&groupshared_hlsl::compile_text(&source).unwrap()).rows
        };
        assert_eq!(rows(500), rows(5));
    }
}
