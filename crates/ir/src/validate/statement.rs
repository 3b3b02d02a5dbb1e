//! The rules of scope and control flow.

use std::collections::HashSet;

use super::{Check, Scope, Visibility, constant, part, well_formed};
use crate::{
    Block, Case, Definition, Expression, Scalar, Space, Statement, StatementKind, Type, Value,
};

/// The jumps that a block may make.
#[derive(Clone, Copy)]
struct Jumps {
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl<'a> Scope<'a> {
    pub(super) fn function(&mut self) -> Check {
        let function = self.function;
        function.results.iter().try_for_each(|&ty| well_formed(ty))?;
        for &parameter in &function.parameters {
            let is_parameter = self.define(parameter)?.expression == Expression::Parameter;
            ensure!(is_parameter, "{parameter:?} is not defined as a parameter");
        }
        self.block(&function.body, Jumps { breaks: false, continues: false, returns: true })?;
        self.span = function.span;
        for &(value, named) in &function.named_values {
            self.definition(value)?;
            part(self.module, named)?;
        }
        match self.visibility.iter().position(|&state| state == Visibility::Undefined) {
            Some(index) => Err(format!("no statement defines {:?}", Value::new(index))),
            None => Ok(()),
        }
    }

    fn definition(&self, value: Value) -> Check<&'a Definition> {
        let definition = self.function.values.get(value);
        let definition = definition.ok_or_else(|| format!("{value:?} does not exist"))?;
        use Expression::{Binding, Descriptor, Element};
        if !matches!(definition.expression, Binding(_) | Element { .. } | Descriptor { .. }) {
            well_formed(definition.ty)?;
        }
        Ok(definition)
    }

    fn define(&mut self, value: Value) -> Check<&'a Definition> {
        let definition = self.definition(value)?;
        let before = std::mem::replace(&mut self.visibility[value.index()], Visibility::Visible);
        ensure!(before == Visibility::Undefined, "{value:?} is defined twice");
        self.visible.push(value);
        Ok(definition)
    }

    fn block(&mut self, block: &[Statement], jumps: Jumps) -> Check {
        self.scoped(|scope| scope.statements(block, jumps))
    }

    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Check) -> Check {
        let outer = self.visible.len();
        check(self)?;
        for value in self.visible.drain(outer..) {
            self.visibility[value.index()] = Visibility::Ended;
        }
        Ok(())
    }

    fn statements(&mut self, statements: &[Statement], jumps: Jumps) -> Check {
        use StatementKind::{Break, Continue, Return};
        for (index, Statement { kind, span }) in statements.iter().enumerate() {
            self.span = *span;
            let is_jump = matches!(kind, Break | Continue | Return(_));
            ensure!(!is_jump || index + 1 == statements.len(), "a statement follows a jump");
            self.statement(kind, jumps)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &StatementKind, jumps: Jumps) -> Check {
        match statement {
            &StatementKind::Let(value) => {
                let Definition { ty, expression, precise: _ } = self.definition(value)?;
                self.expression(*ty, expression)
                    .map_err(|reason| format!("{value:?}: {ty} = {expression:?}: {reason}"))?;
                self.define(value)?;
            }
            &StatementKind::Declare(variable) => {
                let variable = self.variable(variable)?;
                ensure!(variable.space == Space::Local, "`{}` is not local", variable.name);
            }
            StatementKind::Store { place, value } => {
                let is_constant =
                    matches!(self.variable(place.variable)?.space, Space::Constant(_));
                ensure!(!is_constant, "a store to a constant");
                self.expect(*value, self.place(place)?)?;
            }
            &StatementKind::Copy { from, to } => {
                let (from, to) = (self.variable(from)?, self.variable(to)?);
                let is_alike = from.ty == to.ty && from.dimensions == to.dimensions;
                let is_private = from.space != Space::GroupShared
                    && matches!(to.space, Space::Local | Space::Static);
                ensure!(
                    is_alike && is_private,
                    "`{}` cannot be copied to `{}`",
                    from.name,
                    to.name
                );
            }
            StatementKind::BufferStore { address, value } => {
                self.writable(address.resource)?;
                self.address(address, self.operand(*value)?)?;
            }
            &StatementKind::TexelStore { resource, coordinate, value } => {
                self.writable(resource)?;
                let texel = self.texel(resource, coordinate)?;
                self.expect(value, Type::new(texel.scalar(), 4))?;
            }
            StatementKind::Call { function, arguments, results } => {
                ensure!(
                    *function < self.handle,
                    "the callee is not earlier, as in a cycle of calls"
                );
                let callee = &self.module.functions[*function];
                let counts_match = arguments.len() == callee.parameters.len()
                    && results.len() == callee.results.len();
                ensure!(counts_match, "wrong number of arguments or results for `{}`", callee.name);
                for (&argument, &parameter) in arguments.iter().zip(&callee.parameters) {
                    let parameter = callee.values.get(parameter).ok_or("no such parameter")?;
                    self.expect(argument, parameter.ty)?;
                }
                for (&result, &ty) in results.iter().zip(&callee.results) {
                    let is_result = self.define(result)?.expression == Expression::CallResult;
                    ensure!(is_result, "{result:?} is not defined as a call's result");
                    self.expect(result, ty)?;
                }
            }
            StatementKind::Barrier(barrier) => {
                let acts = barrier.group_memory || barrier.device_memory || barrier.sync;
                ensure!(acts, "a barrier does nothing");
            }
            StatementKind::If { condition, accept, reject } => {
                self.expect(*condition, Type::BOOL)?;
                self.block(accept, jumps)?;
                self.block(reject, jumps)?;
            }
            StatementKind::Switch { selector, cases } => self.switch(*selector, cases, jumps)?,
            StatementKind::Loop { body, continuing, hint: _ } => {
                self.block(body, Jumps { breaks: true, continues: true, ..jumps })?;
                self.scoped(|scope| scope.continuing(continuing))?;
            }
            StatementKind::Break => ensure!(jumps.breaks, "there can be no break here"),
            StatementKind::Continue => ensure!(jumps.continues, "there can be no continue here"),
            StatementKind::Return(values) => {
                ensure!(jumps.returns, "there can be no return here");
                let types = &self.function.results;
                ensure!(values.len() == types.len(), "the wrong number of values is returned");
                values.iter().zip(types).try_for_each(|(&value, &ty)| self.expect(value, ty))?;
            }
        }
        Ok(())
    }

    fn switch(&mut self, selector: Value, cases: &[Case], jumps: Jumps) -> Check {
        let ty = self.operand(selector)?;
        ensure!(ty == Type::I32 || ty == Type::U32, "a switch on {ty}");
        ensure!(cases.iter().filter(|case| case.is_default).count() <= 1, "two default cases");
        let mut seen = HashSet::new();
        for &value in cases.iter().flat_map(|case| &case.values) {
            constant(Scalar::U32, value)?;
            ensure!(seen.insert(value), "two cases list {value}");
        }
        cases.iter().try_for_each(|case| self.block(&case.body, Jumps { breaks: true, ..jumps }))
    }

    fn continuing(&mut self, block: &Block) -> Check {
        let jumps = Jumps { breaks: false, continues: false, returns: false };
        if let [rest @ .., last] = &block[..]
            && let StatementKind::If { condition, accept, reject } = &last.kind
            && let ([Statement { kind: StatementKind::Break, .. }], []) = (&accept[..], &reject[..])
        {
            self.statements(rest, jumps)?;
            self.span = last.span;
            return self.expect(*condition, Type::BOOL);
        }
        self.statements(block, jumps)
    }
}
