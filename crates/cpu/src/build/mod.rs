//! From a module to the lane IR, in one walk that inlines, unrolls, scalarises and builds SSA.
//!
//! Before: the prelude has left only buffers and the arithmetic that is done here. After: the kernel
//! is one thread's work, with Direct3D's edge cases spelt out in words. Every access has a guard
//! that is true only in range, or an index that is clamped. Nothing is fused but `mad`, and there is
//! dead code.

mod arithmetic;
mod bits;
mod buffer;
mod circular;
mod control;
mod double;
mod expression;
mod geometry;
mod int64;
mod lifetime;
mod repeated;
mod resource;
mod summary;
mod unroll;
mod variable;
mod wave;

use groupshared_backend::{Error, Result};
use groupshared_ir::{self as ir, Module};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::arithmetic::{Arithmetic, Number};
pub(crate) use self::geometry::Geometry;
use self::lifetime::Lifetimes;
use self::repeated::EarlierCalls;
use self::summary::Summary;
use self::variable::Variables;
use crate::lane::{Builder, Kernel, Label, Var};
use crate::options::Options;

/// How many values and statements a kernel may come to, once inlined and unrolled.
const MAX_WORK: usize = 2_000_000;
/// The walks after which every array that may be indexed dynamically is given memory.
const HOPEFUL_WALKS: u32 = 4;

/// A kernel with what later stages need to know about it.
pub(crate) struct Built {
    pub kernel: Kernel,
    pub geometry: Geometry,
    pub tables: Vec<u32>,
    /// Where groupshared memory lies in scratch memory.
    pub shared: std::ops::Range<u32>,
    /// The words of each thread's arrays.
    pub local_words: u32,
    pub uses_waves: bool,
    pub uses_doubles: bool,
    pub fuses: bool,
}

pub(crate) fn build(module: &Module, options: &Options<'_>) -> Result<Built> {
    let summary = Summary::of(module);
    let geometry = Geometry::choose(module, &summary, options.target);
    // Arrays start out in registers. One that turns out to be indexed dynamically needs memory, and
    // the walk is then done again.
    let Lifetimes { is_confined, is_crowded: mut in_memory } = Lifetimes::of(module, &summary);
    let mut walks = 0;
    loop {
        let mut b = Builder::new(options.target.has_fma, geometry.most_lanes());
        let variables = Variables::place(module, &in_memory, &is_confined, &mut b)?;
        let mut walker = Walker {
            module,
            options,
            summary: &summary,
            geometry,
            b,
            variables,
            frame: Frame::new(&module.functions[module.entry], Label(0), Vec::new()),
            position_tables: FxHashMap::default(),
            earlier_calls: EarlierCalls::default(),
            work: 0,
            unrolling_limit: None,
        };
        walker.entry()?;
        if walker.variables.needing_memory.is_empty() {
            return Ok(Built {
                kernel: walker.b.finish(),
                geometry,
                tables: walker.variables.tables,
                shared: walker.variables.shared,
                local_words: walker.variables.local_words,
                uses_waves: summary.uses_waves,
                uses_doubles: summary.uses_doubles,
                fuses: options.target.has_fma,
            });
        }
        walks += 1;
        let suspects =
            if walks == HOPEFUL_WALKS { &summary.function(module.entry).indexed[..] } else { &[] };
        for variable in walker.variables.needing_memory.iter().chain(suspects) {
            in_memory[variable.index()] = true;
        }
    }
}

/// The components of a value.
type Numbers = SmallVec<[Number; 4]>;

struct Walker<'a> {
    module: &'a Module,
    options: &'a Options<'a>,
    summary: &'a Summary,
    geometry: Geometry,
    b: Builder,
    variables: Variables,
    frame: Frame<'a>,
    /// Where the positions of an array's elements start among the tables.
    position_tables: FxHashMap<ir::Handle<ir::ResourceArray>, u32>,
    earlier_calls: EarlierCalls,
    work: usize,
    /// Within an unrolled loop, the work from which no more are unrolled.
    unrolling_limit: Option<usize>,
}

/// One inlined call.
struct Frame<'a> {
    function: &'a ir::Function,
    values: Vec<Numbers>,
    exit: Label,
    /// One for each word of the results.
    results: Vec<Var>,
    break_to: Option<Label>,
    continue_to: Option<Label>,
}

impl<'a> Frame<'a> {
    fn new(function: &'a ir::Function, exit: Label, results: Vec<Var>) -> Self {
        let values = vec![Numbers::new(); function.values.len()];
        Self { function, values, exit, results, break_to: None, continue_to: None }
    }
}

impl Walker<'_> {
    fn entry(&mut self) -> Result<()> {
        self.frame.exit = self.b.begin_block(false);
        let is_surplus = self.geometry.is_surplus(&mut self.b);
        self.b.jump_if(is_surplus, self.frame.exit);
        self.clear_undeclared_arrays();
        self.block(&self.module.functions[self.module.entry].body)?;
        self.b.end_block(self.frame.exit);
        Ok(())
    }

    fn arithmetic(&mut self, precise: bool) -> Arithmetic<'_> {
        Arithmetic {
            b: &mut self.b,
            target: self.options.target,
            precise,
            flushes_by_hand: self.summary.uses_doubles,
        }
    }

    fn type_of(&self, value: ir::Value) -> ir::Type {
        self.frame.function.values[value].ty
    }

    fn numbers(&self, value: ir::Value) -> Numbers {
        self.frame.values[value.index()].clone()
    }

    /// A scalar of at most 32 bits.
    fn word(&self, value: ir::Value) -> crate::lane::Value {
        self.frame.values[value.index()][0][0]
    }

    fn count_work(&mut self) -> Result<()> {
        self.work += 1;
        if self.work.max(self.b.kernel.values.len()) <= MAX_WORK {
            return Ok(());
        }
        let name = &self.module.name;
        Err(Error::Unsupported(format!(
            "`{name}` comes to more than {MAX_WORK} operations once it is inlined"
        )))
    }
}
