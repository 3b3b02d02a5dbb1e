//! From a masked and split kernel to the vector IR.
//!
//! A value that varies takes several registers, and one that is uniform takes a single scalar or
//! vector. The group runs as a loop over the task, and each slice as a loop inside that.
//!
//! Before: every branch is uniform, and what a loop over slices needs from another is in a cell or
//! can be computed again. After: all that [`Function`] promises holds, and no access that is on can
//! leave its memory. Many instructions are unused, since every form that might be wanted is made.

mod access;
mod coherent;
mod prefetch;
mod run;
mod scattered;
mod transpose;
mod value;

use std::mem::offset_of;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::prefetch::Prefetcher;
use crate::abi;
use crate::lane::{Edge, Kernel, Kind, Label, Node, PADDING, Value};
use crate::passes::{Cells, Facts, Scratch, Slicing};
use crate::target::Target;
use crate::vector::{Builder, Class, End, Function, IntCondition, IntOp, Op, Reg, Size, Test};

/// A kernel that is ready to be widened.
pub(crate) struct Input<'a> {
    pub kernel: &'a Kernel,
    pub facts: &'a Facts,
    pub slicing: Slicing,
    pub cells: &'a Cells,
    pub scratch: &'a Scratch,
    pub groups_per_step: u32,
    pub target: Target,
}

pub(crate) fn widen(input: &Input<'_>) -> Function {
    let (mut b, [arguments, scratch]) = Builder::new(input.target.lanes);
    let zero = b.scalar(0);
    let mut widener = Widener {
        input,
        kernel: input.kernel,
        facts: input.facts,
        lanes: input.target.lanes,
        registers: input.slicing.width / input.target.lanes,
        b,
        arguments,
        scratch,
        group_x: zero,
        first_thread: zero,
        vectors: FxHashMap::default(),
        scalars: FxHashMap::default(),
        prefetcher: Prefetcher::new(input.kernel, input.groups_per_step),
        blocks: vec![None; input.kernel.labels.len()],
    };
    widener.task();
    widener.b.finish()
}

struct Widener<'a> {
    input: &'a Input<'a>,
    kernel: &'a Kernel,
    facts: &'a Facts,
    /// In a register.
    lanes: u32,
    /// In a slice.
    registers: u32,
    b: Builder,
    arguments: Reg,
    scratch: Reg,
    group_x: Reg,
    /// The index of the slice's first thread.
    first_thread: Reg,
    /// Each register of a value, and each lane of it that was wanted as a scalar.
    vectors: FxHashMap<(Value, u32), Reg>,
    scalars: FxHashMap<(Value, u32), Reg>,
    prefetcher: Prefetcher,
    /// For each label that has been jumped to.
    blocks: Vec<Option<usize>>,
}

/// A test, or its negation.
#[derive(Clone, Copy)]
struct Condition {
    test: Test,
    holds: bool,
}

impl Widener<'_> {
    /// A field that does not change while the kernel runs.
    fn field(&mut self, base: Reg, offset: usize, class: Class) -> Reg {
        self.b.pure(
            Op::LoadScalar { displacement: offset as i32, size: Size::Word },
            &[base],
            class,
        )
    }

    fn argument_field(&mut self, resource: u32, offset: usize, class: Class) -> Reg {
        let argument = size_of::<abi::Header>() + resource as usize * size_of::<abi::Argument>();
        self.field(self.arguments, argument + offset, class)
    }

    fn task(&mut self) {
        let first = self.field(self.scratch, offset_of!(abi::Task, first_group), Class::Scalar);
        let end = self.field(self.scratch, offset_of!(abi::Task, end_x), Class::Scalar);
        let (header, group, scope) = self.b.begin_loop(vec![first]);
        self.group_x = group[0];
        self.clear_groupshared();
        self.region(&self.kernel.body);
        if self.b.is_reachable() {
            let step = self.b.scalar(self.input.groups_per_step);
            let remaining = self.b.int(IntOp::Sub, end, self.group_x);
            let is_last = Condition {
                test: Test::Compare(IntCondition::LessU, step, remaining),
                holds: false,
            };
            self.when(is_last, |w| w.b.end(End::Return));
            self.stop_if_cancelled();
            let next = self.b.int(IntOp::Add, self.group_x, step);
            self.b.jump(header, vec![next]);
        }
        self.b.end_loop(scope);
    }

    fn clear_groupshared(&mut self) {
        let Range { start, end } = self.input.scratch.shared;
        if start == end {
            return;
        }
        let zero = self.b.constant(Class::Vector, 0);
        self.count(end - start - PADDING, PADDING, Vec::new(), |w, offset, _| {
            let pointer = w.b.offset(w.scratch, offset, 1);
            for displacement in (start..start + PADDING).step_by(4 * w.lanes as usize) {
                let op =
                    Op::Store { displacement: displacement as i32, size: Size::Word, pointers: 1 };
                w.b.emit(op, &[pointer, zero], &[]);
            }
            Vec::new()
        });
    }

    /// Runs `body` with each multiple of `step` below `end`, handing values from one round to the next.
    fn count(
        &mut self,
        end: u32,
        step: u32,
        mut carried: Vec<Reg>,
        body: impl FnOnce(&mut Self, Reg, &[Reg]) -> Vec<Reg>,
    ) -> Vec<Reg> {
        let zero = self.b.scalar(0);
        if end == step {
            return body(self, zero, &carried);
        }
        let classes: Vec<Class> = carried.iter().map(|&reg| self.b.class(reg)).collect();
        carried.insert(0, zero);
        let (header, parameters, scope) = self.b.begin_loop(carried);
        let results = body(self, parameters[0], &parameters[1..]);
        if !self.b.is_reachable() {
            self.b.end_loop(scope);
            return results;
        }
        let exit = self.b.block(&classes);
        let (next, end) = (self.b.int_with(IntOp::Add, parameters[0], step), self.b.scalar(end));
        let is_last =
            Condition { test: Test::Compare(IntCondition::Equal, next, end), holds: true };
        self.when(is_last, |w| w.b.jump(exit, results.clone()));
        self.b.jump(header, [&[next], &results[..]].concat());
        self.b.end_loop(scope);
        self.b.start(exit)
    }

    /// Runs `body`, which must leave, if the condition holds.
    fn when(&mut self, condition: Condition, body: impl FnOnce(&mut Self)) {
        let mut targets = self.b.branch(condition.test);
        if !condition.holds {
            targets.reverse();
        }
        let (scope, was_cold) = (self.b.open_scope(), self.b.is_cold);
        self.b.start(targets[0]);
        body(self);
        self.b.close_scope(scope);
        self.b.is_cold = was_cold;
        self.b.start(targets[1]);
    }

    /// Takes `slow` if any lane of the mask is on, else `fast`. Both give results of the same classes.
    fn choose(
        &mut self,
        obstacles: Reg,
        slow_is_rare: bool,
        fast: impl FnOnce(&mut Self) -> Vec<Reg>,
        slow: impl FnOnce(&mut Self) -> Vec<Reg>,
    ) -> Vec<Reg> {
        match self.b.known(obstacles) {
            Some(0) => return fast(self),
            Some(_) => return slow(self),
            None => {}
        }
        let [slow_block, fast_block] = self.b.branch(Test::Any(obstacles));
        let scope = self.b.open_scope();
        self.b.start(fast_block);
        let results = fast(self);
        let classes: Vec<Class> = results.iter().map(|&reg| self.b.class(reg)).collect();
        let join = self.b.block(&classes);
        self.b.jump(join, results);
        self.b.close_scope(scope);

        let (scope, was_cold) = (self.b.open_scope(), self.b.is_cold);
        self.b.is_cold |= slow_is_rare;
        self.b.start(slow_block);
        let results = slow(self);
        self.b.jump(join, results);
        self.b.close_scope(scope);
        self.b.is_cold = was_cold;
        self.b.start(join)
    }

    fn stop_if_cancelled(&mut self) {
        let flag = self.field(self.arguments, offset_of!(abi::Header, cancel), Class::Pointer);
        let op = Op::LoadScalar { displacement: 0, size: Size::Word };
        let (flag, zero) = (self.b.load(op, &[flag], Class::Scalar), self.b.scalar(0));
        let [stop, go_on] = self.b.branch(Test::Compare(IntCondition::NotEqual, flag, zero));
        let was_cold = std::mem::replace(&mut self.b.is_cold, true);
        self.b.start(stop);
        self.b.end(End::Return);
        self.b.is_cold = was_cold;
        self.b.start(go_on);
    }

    fn region(&mut self, region: &[Node]) {
        for node in region {
            if !self.b.is_reachable() {
                return;
            }
            match node {
                Node::Let(value) => self.define(*value),
                Node::Access(access) => self.access(access),
                Node::Fence => _ = self.b.emit(Op::Fence, &[], &[]),
                Node::Block { label, body } => self.block(*label, body),
                Node::Loop { label, entry, body } => {
                    let initial = self.arguments_of(*entry);
                    let (header, parameters, scope) = self.b.begin_loop(initial);
                    self.blocks[label.index()] = Some(header);
                    self.bind_parameters(*label, &parameters);
                    self.region(body);
                    self.b.end_loop(scope);
                }
                Node::If { condition, body } => {
                    let condition = self.condition(*condition);
                    self.when(condition, |w| w.region(body));
                }
                Node::Jump(edge) => self.jump(*edge),
                Node::Slices { body, vote } => self.slices(body, *vote),
                Node::Assign(pairs) => {
                    let words: Vec<_> =
                        pairs.iter().map(|&(to, from)| self.cell_contents(to, from)).collect();
                    pairs
                        .iter()
                        .zip(words)
                        .for_each(|(&(to, _), words)| self.fill_cell(to, &words));
                }
                Node::Barrier => unreachable!("splitting removes barriers"),
            }
        }
    }

    fn block(&mut self, label: Label, body: &[Node]) {
        let scope = self.b.open_scope();
        self.region(body);
        self.b.close_scope(scope);
        if let Some(end) = self.blocks[label.index()] {
            let parameters = self.b.start(end);
            self.bind_parameters(label, &parameters);
        }
    }

    fn jump(&mut self, edge: Edge) {
        let label = self.kernel[edge].label;
        if self.kernel[label].is_loop {
            self.stop_if_cancelled();
        }
        let arguments = self.arguments_of(edge);
        let classes: Vec<Class> = arguments.iter().map(|&reg| self.b.class(reg)).collect();
        let target = *self.blocks[label.index()].get_or_insert_with(|| self.b.block(&classes));
        self.b.jump(target, arguments);
    }

    /// Whether a parameter is passed in registers, rather than in a cell.
    fn is_passed(&self, label: Label, parameter: Value) -> bool {
        !self.kernel[label].is_collective || self.facts[parameter].is_group_uniform
    }

    fn is_scalar_parameter(&self, parameter: Value) -> bool {
        self.facts.is_uniform(parameter) && self.kernel[parameter].kind != Kind::Float
    }

    fn arguments_of(&mut self, edge: Edge) -> Vec<Reg> {
        let jump = &self.kernel[edge];
        let mut arguments = Vec::new();
        for (&parameter, &argument) in
            self.kernel[jump.label].parameters.iter().zip(&jump.arguments)
        {
            if !self.is_passed(jump.label, parameter) {
            } else if self.is_scalar_parameter(parameter) {
                arguments.push(self.scalar(argument, 0));
            } else {
                arguments.extend(self.registers_of(parameter).map(|k| self.vector(argument, k)));
            }
        }
        arguments
    }

    fn bind_parameters(&mut self, label: Label, regs: &[Reg]) {
        let mut regs = regs.iter().copied();
        for &parameter in &self.kernel[label].parameters {
            if !self.is_passed(label, parameter) {
                continue;
            }
            if self.is_scalar_parameter(parameter) {
                self.scalars.extend(regs.next().map(|reg| ((parameter, 0), reg)));
            } else {
                let registers = self.registers_of(parameter).zip(&mut regs);
                self.vectors.extend(registers.map(|(k, reg)| ((parameter, k), reg)));
            }
            self.save(parameter);
        }
    }

    fn slices(&mut self, body: &[Node], vote: Option<Value>) {
        let Slicing { width, count, .. } = self.input.slicing;
        let none = self.b.constant(Class::Mask, 0);
        let votes = self.count(width * count, width, vec![none], |w, first_thread, votes| {
            w.first_thread = first_thread;
            w.region(body);
            match vote.filter(|_| w.b.is_reachable()) {
                Some(vote) => {
                    let any = w.union(w.kernel[vote].operands[0]);
                    vec![w.b.int(IntOp::Or, votes[0], any)]
                }
                None => votes.to_vec(),
            }
        });
        if let Some(vote) = vote.filter(|_| self.b.is_reachable()) {
            let any = self.any_as_scalar(votes[0]);
            self.scalars.insert((vote, 0), any);
        }
    }
}
