//! Statements.

use groupshared_backend::Result;
use groupshared_ir::{
    self as ir, Block, Case, Function, Handle, LoopHint, Statement, StatementKind,
};

use super::arithmetic::{kind_of, word_count};
use super::repeated::Call;
use super::{Frame, Numbers, Walker};
use crate::lane::{IntCondition, Label, Node, Value};

impl<'a> Walker<'a> {
    pub(super) fn block(&mut self, block: &'a [Statement]) -> Result<()> {
        let calls = self.earlier_calls.count();
        self.statements(block)?;
        self.earlier_calls.keep_first(calls);
        Ok(())
    }

    fn statements(&mut self, block: &'a [Statement]) -> Result<()> {
        let living = self.variables.living();
        for statement in block {
            if !self.b.is_reachable() {
                break;
            }
            self.count_work()?;
            match &statement.kind {
                StatementKind::Call { function, arguments, results } => {
                    self.call(*function, arguments, results)?;
                }
                StatementKind::If { condition, accept, reject } => {
                    self.if_else(self.word(*condition), accept, reject)?;
                }
                StatementKind::Switch { selector, cases } => self.switch(*selector, cases)?,
                StatementKind::Loop { body, continuing, hint } => {
                    self.repeat(body, continuing, *hint)?;
                }
                simple => self.simple_statement(simple),
            }
        }
        self.variables.keep_living(living);
        Ok(())
    }

    /// Kept apart from `statements`, so that nesting costs little stack.
    fn simple_statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Let(value) => self.frame.values[value.index()] = self.expression(*value),
            StatementKind::Declare(variable) => {
                self.variables.bring_to_life(*variable, &mut self.b);
                self.clear(*variable);
            }
            StatementKind::Store { place, value } => self.store(place, &self.numbers(*value)),
            StatementKind::Copy { from, to } => self.copy(*from, *to),
            &StatementKind::BufferStore { address, value } => {
                self.store_to(address.resource, |w, view| w.buffer_store(&address.on(view), value));
            }
            &StatementKind::TexelStore { resource, coordinate, value } => {
                self.store_to(resource, |w, view| w.texel_store(view, coordinate, value));
            }
            StatementKind::Barrier(barrier) => {
                if barrier.device_memory && self.summary.has_coherent_resources {
                    self.b.push(Node::Fence);
                }
                if barrier.sync {
                    self.b.barrier();
                }
            }
            StatementKind::Break => self.b.jump(self.frame.break_to.expect("a loop or switch")),
            StatementKind::Continue => self.b.jump(self.frame.continue_to.expect("a loop")),
            StatementKind::Return(values) => {
                let words = values.iter().flat_map(|value| self.frame.values[value.index()].iter());
                for (&var, &word) in self.frame.results.iter().zip(words.flatten()) {
                    self.b.set(var, word);
                }
                self.b.jump(self.frame.exit);
            }
            StatementKind::Call { .. }
            | StatementKind::If { .. }
            | StatementKind::Switch { .. }
            | StatementKind::Loop { .. } => unreachable!("`statements` takes compound ones"),
        }
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[ir::Value],
        results: &[ir::Value],
    ) -> Result<()> {
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.numbers(argument)).collect();
        let is_remembered = self.summary.is_repeatable[function.index()]
            && self.summary.function(function).loads_texels;
        let earlier =
            is_remembered.then(|| self.earlier_calls.results(function, &arguments)).flatten();
        let numbers = match earlier {
            Some(numbers) => numbers.to_vec(),
            None => {
                let numbers = self.inline(&self.module.functions[function], &arguments)?;
                if is_remembered {
                    self.earlier_calls.add(Call { function, arguments, results: numbers.clone() });
                }
                numbers
            }
        };
        for (result, numbers) in results.iter().zip(numbers) {
            self.frame.values[result.index()] = numbers;
        }
        Ok(())
    }

    fn inline(&mut self, function: &'a Function, arguments: &[Numbers]) -> Result<Vec<Numbers>> {
        let kinds = function.results.iter().flat_map(|ty| {
            let words = word_count(ty.scalar) * usize::from(ty.components);
            std::iter::repeat_n(kind_of(ty.scalar), words)
        });
        let vars = kinds.map(|kind| self.b.var(kind)).collect();
        let mut frame = Frame::new(function, self.b.begin_block(false), vars);
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            frame.values[parameter.index()] = argument.clone();
        }
        let (caller, calls) =
            (std::mem::replace(&mut self.frame, frame), self.earlier_calls.count());
        self.statements(&function.body)?;
        let callee = std::mem::replace(&mut self.frame, caller);
        self.b.jump(callee.exit);
        // A thread that returned early has not made the later calls.
        if !self.b.is_left_only_at_its_end(callee.exit) {
            self.earlier_calls.keep_first(calls);
        }
        self.b.end_block(callee.exit);

        let mut words = callee.results.iter().map(|&var| self.b.get(var));
        let results = function.results.iter().map(|ty| {
            (0..ty.components)
                .map(|_| words.by_ref().take(word_count(ty.scalar)).collect())
                .collect()
        });
        Ok(results.collect())
    }

    fn if_else(&mut self, condition: Value, accept: &'a Block, reject: &'a Block) -> Result<()> {
        let leaves = |block: &Block| {
            use StatementKind::{Break, Continue, Return};
            block.last().is_some_and(|last| matches!(last.kind, Break | Continue | Return(_)))
        };
        // An arm that leaves goes first: the other then needs no label.
        let swaps = accept.is_empty() || leaves(reject) && !leaves(accept);
        let (condition, first, second) = if swaps {
            (self.b.not(condition), reject, accept)
        } else {
            (condition, accept, reject)
        };
        let end = self.b.begin_block(false);
        self.arm(condition, first, end)?;
        self.block(second)?;
        self.b.end_block(end);
        Ok(())
    }

    /// If the condition holds, runs the block and jumps to `end`.
    fn arm(&mut self, condition: Value, block: &'a Block, end: Label) -> Result<()> {
        let known = self.b.kernel.constant(condition);
        if known == Some(0) {
            return Ok(());
        }
        if known.is_none() {
            self.b.begin_if();
        }
        self.block(block)?;
        self.b.jump(end);
        if known.is_none() {
            self.b.end_if(condition);
        }
        Ok(())
    }

    fn switch(&mut self, selector: ir::Value, cases: &'a [Case]) -> Result<()> {
        let selector = self.word(selector);
        let end = self.b.begin_block(false);
        let outer = self.frame.break_to.replace(end);
        let mut falls_in = self.b.bool(false);
        for case in cases {
            if !self.b.is_reachable() {
                break;
            }
            let mut condition = self.is_one_of(selector, &case.values);
            if case.is_default {
                let listed: Vec<_> = cases.iter().flat_map(|case| &case.values).copied().collect();
                let is_listed = self.is_one_of(selector, &listed);
                let is_other = self.b.not(is_listed);
                condition = self.b.or(condition, is_other);
            }
            condition = self.b.or(condition, falls_in);
            if case.falls_through {
                let next = self.b.begin_block(false);
                self.arm(condition, &case.body, next)?;
                self.b.end_block(next);
                falls_in = condition;
            } else {
                self.arm(condition, &case.body, end)?;
                falls_in = self.b.bool(false);
            }
        }
        self.frame.break_to = outer;
        self.b.end_block(end);
        Ok(())
    }

    fn is_one_of(&mut self, selector: Value, values: &[ir::Bits]) -> Value {
        values.iter().fold(self.b.bool(false), |so_far, &value| {
            let is_this = self.b.compare_with(IntCondition::Equal, selector, value as u32);
            self.b.or(so_far, is_this)
        })
    }

    fn repeat(&mut self, body: &'a Block, continuing: &'a Block, hint: LoopHint) -> Result<()> {
        let statements = body.iter().chain(continuing);
        let effects = self.summary.effects(self.module, self.frame.function, statements);
        let unrolled = self.iterations_to_unroll(body, continuing, hint, &effects);

        let end = self.b.begin_block(false);
        let outer = (self.frame.break_to.replace(end), self.frame.continue_to);
        let outer_limit = self.unrolling_limit;
        if unrolled > 0 {
            self.limit_unrolling(&effects);
        }
        for _ in 0..unrolled {
            self.iteration(body, continuing)?;
        }
        // The count was only a forecast, and whatever is left is a real loop.
        if self.b.is_reachable() {
            let carried = effects.written.iter().flat_map(|&v| self.variables.vars(v)).collect();
            let again = self.b.begin_loop(carried, false);
            self.iteration(body, continuing)?;
            self.b.end_loop(again);
        }
        self.unrolling_limit = outer_limit;
        (self.frame.break_to, self.frame.continue_to) = outer;
        self.b.end_block(end);
        Ok(())
    }

    fn iteration(&mut self, body: &'a Block, continuing: &'a Block) -> Result<()> {
        let next = self.b.begin_block(false);
        self.frame.continue_to = Some(next);
        self.block(body)?;
        self.b.end_block(next);
        self.block(continuing)
    }
}
