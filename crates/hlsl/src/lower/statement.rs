//! Statements.

use std::mem;

use groupshared_ir::{self as ir, Block, Diagnostic, LoopHint, Span, StatementKind, Value};
use rustc_hash::FxHashMap;

use super::operator::Impact;
use super::scope::ScopeKind;
use super::{Lowered, Lowerer};
use crate::Dialect;
use crate::shipping::rules;
use crate::syntax::ast::{self, Expr, Stmt, StmtKind};
use crate::types::{Base, Numeric, Type};

/// Ends a loop after the count of its `[unroll(n)]`.
struct Cap {
    /// The rounds that have been run.
    counter: ir::Place,
    count: Value,
}

impl<'a> Lowerer<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Stmt) {
        self.recovering(statement.span, |this| this.descend(|this| this.execute(statement)));
    }

    /// Lowers something after whose failure the rest is still worth checking.
    fn recovering<T>(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Option<T> {
        let outcome = self.at(span, lower);
        self.flush_refusal();
        outcome.ok()
    }

    fn execute(&mut self, statement: &'a Stmt) -> Lowered<()> {
        let span = statement.span;
        self.vet_attributes(&statement.attributes);
        if let StmtKind::Expr(_)
        | StmtKind::Item(_)
        | StmtKind::Break
        | StmtKind::Continue
        | StmtKind::Return(_) = statement.kind
        {
            self.mark_step(span);
        }
        match &statement.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => drop(self.expression(expr)?),
            StmtKind::Item(item) => self.declare_item(item, None, None),
            StmtKind::Block(block) => {
                self.in_new_scope(ScopeKind::Block, statement.extent, |this| {
                    this.statements(&block.statements)
                })
            }
            StmtKind::If { condition, accept, reject } => {
                let condition = self.condition(condition);
                let accept = self.nested(accept);
                let reject = reject.as_ref().map(|reject| self.nested(reject)).unwrap_or_default();
                self.code.push(StatementKind::If { condition, accept, reject });
                self.vet_flattening(statement);
            }
            StmtKind::For { init, condition, step, body } => {
                if let StmtKind::Block(block) = &body.kind {
                    self.vet_hiding(&rules::HIDDEN_LOOP_VARIABLE, Some(block), |symbol| {
                        init.declarators().iter().any(|declarator| declarator.name.symbol == symbol)
                    });
                }
                let header = self.in_new_scope(ScopeKind::Block, statement.extent, |this| {
                    this.statement(init);
                    this.repeat(statement, condition.as_deref(), body, |this| {
                        if let Some(step) = step {
                            this.mark_step(step.span);
                            this.recovering(step.span, |this| this.expression(step));
                        }
                    });
                    this.frame.scope
                });
                if self.dialect < Dialect::Hlsl2021 {
                    self.keep_loop_variables(header);
                }
            }
            StmtKind::While { condition, body } | StmtKind::DoWhile { body, condition } => {
                self.repeat(statement, Some(condition), body, |_| ())
            }
            StmtKind::Switch { selector, cases } => {
                self.switch(selector, cases, statement.extent);
                self.vet_cases(cases);
                self.vet_flattening(statement);
            }
            StmtKind::Break if self.frame.in_loop || self.frame.switch.is_some() => {
                self.code.push(StatementKind::Break)
            }
            StmtKind::Break => {
                return Err(self.error(span, "`break` must be inside a loop or a switch"));
            }
            StmtKind::Continue if self.frame.in_loop => {
                if let Some(switch) = self.frame.switch {
                    self.object_by(rules::CONTINUE_IN_SWITCH.at(span, ""), switch);
                }
                self.code.push(StatementKind::Continue)
            }
            StmtKind::Continue => return Err(self.error(span, "`continue` must be inside a loop")),
            StmtKind::Discard => {
                return Err(self.refuse(span, "`discard` cannot be used in a compute shader"));
            }
            StmtKind::Return(value) => self.return_statement(value.as_ref(), span)?,
        }
        Ok(())
    }

    fn nested(&mut self, statement: &'a Stmt) -> Block {
        self.block(|this| match statement.kind {
            StmtKind::Item(_) | StmtKind::For { .. } => {
                this.in_new_scope(ScopeKind::Block, statement.extent, |this| {
                    this.statement(statement)
                })
            }
            _ => this.statement(statement),
        })
        .0
    }

    fn condition(&mut self, expr: &'a Expr) -> Value {
        self.mark_step(expr.span);
        let condition = self.recovering(expr.span, |this| {
            let operand = this.expression(expr)?;
            if this.types.numeric(operand.ty).is_some_and(|ty| ty.count() > 1) {
                let message =
                    format!("a condition must be a scalar, not `{}`", this.types.name(operand.ty));
                return Err(this.report(
                    Diagnostic::error(expr.span, message)
                        .with_note("`any` and `all` reduce a vector to one bool"),
                ));
            }
            Ok(this.load_as(&operand, Numeric::BOOL)?.value())
        });
        condition.unwrap_or_else(|| self.code.uniform_bits(ir::Type::BOOL, 0))
    }

    /// Whether the condition of a loop says to stop.
    fn fails(&mut self, condition: &'a Expr) -> Value {
        let holds = self.condition(condition);
        self.at(condition.span, |this| this.code.unary(ir::UnaryOp::Not, holds))
    }

    fn repeat(
        &mut self,
        statement: &'a Stmt,
        condition: Option<&'a Expr>,
        body: &'a Stmt,
        step: impl FnOnce(&mut Self),
    ) {
        let unroll = self.attribute(&statement.attributes, "unroll");
        let hint = match (unroll, self.attribute(&statement.attributes, "loop")) {
            (Some(_), _) => LoopHint::Unroll,
            (_, Some(_)) => LoopHint::Keep,
            _ => LoopHint::None,
        };
        let count = unroll.and_then(|attribute| attribute.arguments.first());
        let cap = count.and_then(|count| self.recovering(count.span, |this| this.cap(count))?);
        let tests_last = matches!(statement.kind, StmtKind::DoWhile { .. });
        let was_in_loop = mem::replace(&mut self.frame.in_loop, true);
        let switch = self.frame.switch.take();
        let (body, ()) = self.block(|this| {
            if !tests_last {
                this.test_first(condition, cap.as_ref());
            }
            let body = this.nested(body);
            this.code.append(body);
        });
        (self.frame.in_loop, self.frame.switch) = (was_in_loop, switch);
        let (continuing, ()) = self.block(|this| match condition.filter(|_| tests_last) {
            Some(condition) => this.test_last(condition, cap.as_ref()),
            None => {
                step(this);
                cap.iter().for_each(|cap| this.count_round(cap));
            }
        });
        self.code.push(StatementKind::Loop { body, continuing, hint });
    }

    /// Zero and a float mean no count. FXC also takes one that is known only once calls are inlined.
    fn cap(&mut self, count: &'a Expr) -> Lowered<Option<Cap>> {
        let operand = self.expression(count)?;
        let written = self.load(&operand)?;
        let count = self.load_as(&operand, Numeric::UINT)?.value();
        match self.code.constant_of(count) {
            _ if written.ty.base.is_float() => return Ok(None),
            None if self.dialect != Dialect::Fxc => return Ok(None),
            Some([0, ..]) => return Ok(None),
            Some([count, ..]) if count > i32::MAX as u64 => {
                return Err(self.refuse(operand.span, "the count of `unroll` cannot be negative"));
            }
            _ => {}
        }
        let (counter, zero) = (self.code.temporary(ir::Type::U32), self.code.uint(0));
        self.code.store(counter.clone(), zero);
        Ok(Some(Cap { counter, count }))
    }

    fn count_round(&mut self, cap: &Cap) {
        let rounds = self.code.load(cap.counter.clone());
        let rounds = self.code.binary_bits(ir::BinaryOp::Add, rounds, 1);
        self.code.store(cap.counter.clone(), rounds);
    }

    fn is_reached(&mut self, cap: &Cap) -> Value {
        let rounds = self.code.load(cap.counter.clone());
        // Less one, a count of zero is never passed.
        let last = self.code.binary_bits(ir::BinaryOp::Subtract, cap.count, 1);
        self.code.binary(ir::BinaryOp::Greater, rounds, last)
    }

    /// After the last counted round, DXC evaluates the condition once more and FXC does not.
    fn test_first(&mut self, condition: Option<&'a Expr>, cap: Option<&Cap>) {
        let mut tests = [Block::new(), Block::new()];
        if let Some(condition) = condition {
            (tests[0], ()) = self.block(|this| {
                let fails = this.fails(condition);
                this.at(condition.span, |this| this.code.break_if(fails));
            });
        }
        if let Some(cap) = cap {
            (tests[1], ()) = self.block(|this| {
                let is_reached = this.is_reached(cap);
                this.code.break_if(is_reached);
            });
            // Devices look for the loop's own test at its top, so that moves only where it shows.
            let evaluation = &tests[0][..tests[0].len().saturating_sub(1)];
            if self.dialect == Dialect::Fxc && self.impact(evaluation) == Impact::Effects {
                tests.reverse();
            }
        }
        tests.into_iter().for_each(|test| self.code.append(test));
    }

    /// FXC does not count the first round of a `do` loop.
    fn test_last(&mut self, condition: &'a Expr, cap: Option<&Cap>) {
        let is_done = match cap {
            None => self.fails(condition),
            Some(cap) if self.dialect == Dialect::Fxc => {
                let (is_done, is_reached) =
                    (self.code.temporary(ir::Type::BOOL), self.is_reached(cap));
                self.code.store(is_done.clone(), is_reached);
                let (reject, ()) = self.block(|this| {
                    let fails = this.fails(condition);
                    this.code.store(is_done.clone(), fails);
                });
                let accept = Block::new();
                self.code.push(StatementKind::If { condition: is_reached, accept, reject });
                self.count_round(cap);
                self.code.load(is_done)
            }
            Some(cap) => {
                self.count_round(cap);
                let (fails, is_reached) = (self.fails(condition), self.is_reached(cap));
                self.code.binary(ir::BinaryOp::Or, fails, is_reached)
            }
        };
        self.at(condition.span, |this| this.code.break_if(is_done));
    }

    pub(super) fn attribute<'b>(
        &self,
        attributes: &'b [ast::Attribute],
        name: &str,
    ) -> Option<&'b ast::Attribute> {
        attributes
            .iter()
            .find(|attribute| self.text(attribute.name.symbol).eq_ignore_ascii_case(name))
    }

    fn selector(&mut self, expr: &'a Expr) -> Lowered<Value> {
        let operand = self.expression(expr)?;
        self.frame.has_enum_switch |= matches!(operand.ty, Type::Enum(_));
        let base =
            match self.types.numeric(operand.ty).filter(|ty| ty.count() == 1).map(|ty| ty.base) {
                None => return Err(self.mismatch(&operand, "a scalar to switch on")),
                Some(wide @ (Base::Int64 | Base::Uint64)) => wide,
                Some(base) if base.scalar().is_unsigned() => Base::Uint,
                Some(_) => Base::Int,
            };
        Ok(self.load_as(&operand, Numeric::scalar(base))?.value())
    }

    fn switch(&mut self, selector: &'a Expr, written: &'a [ast::Case], extent: Span) {
        self.mark_step(selector.span);
        let selector = self.recovering(selector.span, |this| this.selector(selector));
        let mut selector = selector.unwrap_or_else(|| self.code.uint(0));
        let scalar = self.code.type_of(selector).scalar;
        let outer = self.frame.switch.replace(self.code.span);
        let (mut cases, mut seen) = (Vec::new(), FxHashMap::default());
        self.in_new_scope(ScopeKind::Switch, extent, |this| {
            for case in written {
                let mut labels = Vec::new();
                for (label, span) in &case.labels {
                    let label = label.as_ref().map(|label| {
                        let (value, is_float) = this.constant_number(label)?;
                        if is_float {
                            this.object(&rules::FLOAT_LABEL, label.span, "");
                        }
                        Ok(scalar.wrap(value as u64))
                    });
                    let Some(label) = this.recovering(*span, |_| label.transpose()) else {
                        continue;
                    };
                    if let Some(earlier) = seen.insert(label, *span) {
                        this.report(
                            Diagnostic::error(*span, "the switch already has this case")
                                .with_label(earlier, "here"),
                        );
                    }
                    labels.push(label);
                }
                let (mut body, ()) = this.block(|this| this.statements(&case.statements));
                let last = body.last().map(|last| &last.kind);
                let falls_through = !matches!(
                    last,
                    Some(StatementKind::Break | StatementKind::Continue | StatementKind::Return(_))
                );
                body.pop_if(|last| last.kind == StatementKind::Break);
                if !labels.is_empty() {
                    let values = labels.iter().flatten().copied().collect();
                    cases.push(ir::Case {
                        values,
                        is_default: labels.contains(&None),
                        body,
                        falls_through,
                    });
                }
            }
        });
        self.frame.switch = outer;
        if let Some(last) = cases.last_mut() {
            last.falls_through = false;
        }
        if scalar.size() == 8 {
            selector = self.number_cases(selector, &mut cases);
        }
        self.code.push(StatementKind::Switch { selector, cases });
    }

    /// The IR switches on 32 bits, so a wider selector is replaced by the number of its label.
    fn number_cases(&mut self, selector: Value, cases: &mut [ir::Case]) -> Value {
        let mut chosen = self.code.uint(0);
        for (number, label) in (1..).zip(cases.iter_mut().flat_map(|case| &mut case.values)) {
            let matches = self.code.binary_bits(
                ir::BinaryOp::Equal,
                selector,
                mem::replace(label, u64::from(number)),
            );
            let number = self.code.uint(number);
            chosen = self.code.select(matches, number, chosen);
        }
        chosen
    }
}
