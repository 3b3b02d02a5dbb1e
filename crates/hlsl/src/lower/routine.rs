//! The routines that functions are lowered to.
//!
//! Scalars and vectors are passed as IR parameters and results. Arrays are copied to and from
//! variables that belong to the routine, its *carriers*. The object of a method is passed by
//! reference, and so is an array where that cannot be told from a copy: the function is then lowered
//! anew for each place, and takes only the indices that lead to it.

use std::rc::Rc;

use groupshared_ir::{
    self as ir, Address, Diagnostic, Expression, Handle, Space, Span, StatementKind, Value,
    Variable,
};
use smallvec::SmallVec;

use super::entity::{Entity, FunctionId};
use super::function::{Function, Parameter, Reference, References, RoutineId, Summary};
use super::operand::Variables;
use super::scope::{Role, ScopeKind};
use super::{BufferPlace, Location, Lowered, Lowerer, Operand, Stop, VariableFacts};
use crate::shipping::rules;
use crate::syntax::ast::{Expr, Modifiers};
use crate::types::Type;

/// For each parameter, its carrier if it has one.
type Carriers = Rc<[Option<Handle<Variable>>]>;

pub enum Routine {
    Function {
        function: FunctionId,
        references: References,
        /// The variables of each parameter that holds arrays, and last those of the result.
        carriers: Carriers,
        code: Option<Rc<ir::Function>>,
    },
    Code(Rc<ir::Function>),
    /// Calling this is the error.
    Refusal(Diagnostic),
}

/// What a `return` hands back.
pub struct Exit {
    pub function: FunctionId,
    result_carrier: Option<Handle<Variable>>,
    outputs: Vec<Operand>,
    has_returned: bool,
}

impl<'a> Lowerer<'a> {
    pub(super) fn add_routine(&mut self, code: ir::Function) -> RoutineId {
        self.routines.push(Routine::Code(Rc::new(code)));
        Handle::new(self.routines.len() - 1)
    }

    /// Makes it an error for the entry point to reach this place in the code.
    pub fn error_if_reached(&mut self, diagnostic: Diagnostic) {
        let function = Handle::new(self.routines.len());
        self.routines.push(Routine::Refusal(diagnostic));
        self.code.push(StatementKind::Call {
            function,
            arguments: Vec::new(),
            results: Vec::new(),
        });
    }

    pub fn refusal_of(&self, routine: RoutineId) -> Option<&Diagnostic> {
        match &self.routines[routine.index()] {
            Routine::Refusal(diagnostic) => Some(diagnostic),
            _ => None,
        }
    }

    /// Whether two routines are one, or were lowered from one function.
    pub fn is_same_function(&self, a: RoutineId, b: RoutineId) -> bool {
        match (&self.routines[a.index()], &self.routines[b.index()]) {
            (Routine::Function { function: a, .. }, Routine::Function { function: b, .. }) => {
                a == b
            }
            _ => a == b,
        }
    }

    pub(super) fn first_refusal(&self, block: &ir::Block) -> Option<Diagnostic> {
        block.iter().find_map(|statement| match statement.kind {
            StatementKind::Call { function, .. } => self.refusal_of(function).cloned(),
            _ => None,
        })
    }

    /// The routine for calls that pass these references, and its carriers.
    pub(super) fn routine(
        &mut self,
        id: FunctionId,
        references: References,
        span: Span,
    ) -> Lowered<(RoutineId, Carriers)> {
        if let Some(&known) = self.functions[id.0].routines.get(&references)
            && let Routine::Function { carriers, .. } = &self.routines[known.index()]
        {
            return Ok((known, carriers.clone()));
        }
        let Function { written, ref parameters, result, .. } = self.functions[id.0];
        let mut carriers = Vec::new();
        for (position, (parameter, written)) in
            parameters.clone().iter().zip(&written.parameters).enumerate()
        {
            self.require_complete(parameter.ty, span)?;
            let is_copied = self.types.bulk(parameter.ty).has_arrays
                && !references.iter().any(|reference| reference.0 == Some(position));
            let name = written.declarator.name;
            carriers.push(is_copied.then(|| {
                self.allocate(self.text(name.symbol), parameter.ty, Space::Local, name.span)
            }));
        }
        if result != Type::Void {
            self.require_complete(result, span)?;
        }
        carriers.push(
            self.types
                .bulk(result)
                .has_arrays
                .then(|| self.allocate("", result, Space::Local, written.name.span)),
        );
        let (routine, carriers) = (Handle::new(self.routines.len()), Rc::<[_]>::from(carriers));
        self.functions[id.0].routines.insert(references.clone(), routine);
        self.routines.push(Routine::Function {
            function: id,
            references,
            carriers: carriers.clone(),
            code: None,
        });
        Ok((routine, carriers))
    }

    /// Lowers every function that is not made from a template, for the sake of its errors.
    pub fn check_all(&mut self) {
        for id in (0..self.functions.len()).map(FunctionId) {
            let Function { written, owner, is_instance, .. } = self.functions[id.0];
            if written.body.is_some() && !is_instance && self.check_work().is_ok() {
                let span = written.name.span;
                let object = owner.map(|owner| self.allocate("this", owner, Space::Local, span));
                let references =
                    object.map(|first| (None, Reference::Variables { first, indices: 0 }));
                if let Ok((routine, _)) = self.routine(id, references.into_iter().collect(), span) {
                    let _ = self.routine_code(routine, span);
                }
            }
        }
    }

    /// The code of a routine that is called at `span`.
    pub fn routine_code(&mut self, routine: RoutineId, span: Span) -> Lowered<Rc<ir::Function>> {
        let (id, references, carriers) = match &self.routines[routine.index()] {
            Routine::Code(code) | Routine::Function { code: Some(code), .. } => {
                return Ok(code.clone());
            }
            Routine::Refusal(diagnostic) => return Err(self.report(diagnostic.clone())),
            Routine::Function { function, references, carriers, code: None } => {
                (*function, references.clone(), carriers.clone())
            }
        };
        let told = self.report.count();
        if self.functions[id.0].written.body.is_none()
            && let Some(&owner) = self
                .member_scopes
                .iter()
                .find(|entry| *entry.1 == self.functions[id.0].scope)
                .map(|entry| entry.0)
        {
            self.define_outside_methods(owner);
        }
        let Function { written, scope, horizon, .. } = self.functions[id.0];
        let name = self.text(written.name.last.name.symbol);
        let Some(body) = &written.body else {
            let error = Diagnostic::error(span, format!("`{name}` is declared but never defined"));
            return Err(self.report(error.with_label(written.name.span, "declared here")));
        };
        let extent = written.name.span.to(body.end);
        let scope = self.scopes.add_spanning(scope, ScopeKind::Block, extent);
        let (mut code, (parameters, results)) = self.detached(scope, horizon, |this| {
            this.code.span = written.name.span;
            let signature = this.receive(id, &references, &carriers);
            this.in_new_scope(ScopeKind::Block, extent, |this| {
                this.statements(&body.statements);
                this.mark_step(body.end);
            });
            this.at(body.end, |this| this.run_off_end(id));
            signature
        });
        (code.name, code.span, code.parameters, code.results) =
            (crate::types::abridged(name).into(), written.name.span, parameters, results);
        if references.iter().all(|reference| reference.0.is_none()) {
            self.functions[id.0].summary = Some(self.summarize(id, &code, &carriers));
        }
        self.has_told_of_routine |= self.report.count() > told || self.has_errors();
        let code = Rc::new(code);
        if let Routine::Function { code: slot, .. } = &mut self.routines[routine.index()] {
            *slot = Some(code.clone());
        }
        Ok(code)
    }

    fn summarize(
        &self,
        id: FunctionId,
        code: &ir::Function,
        carriers: &[Option<Handle<Variable>>],
    ) -> Summary {
        let only_reads =
            self.functions[id.0].parameters.iter().zip(carriers).map(|(parameter, carrier)| {
                let leaves = self.types.bulk(parameter.ty).leaves as usize;
                carrier.is_some_and(|first| {
                    (first.index()..)
                        .take(leaves)
                        .all(|leaf| !self.variable_facts(Handle::new(leaf)).is_changed)
                })
            });
        let is_calm = |callee: RoutineId| match &self.routines[callee.index()] {
            Routine::Function { function, references, .. } => {
                let summary = self.functions[function.0].summary.as_ref();
                summary.is_some_and(|summary| {
                    summary.leaves_groupshared_alone
                        && references
                            .iter()
                            .all(|reference| reference.0.is_some_and(|at| summary.only_reads[at]))
                })
            }
            Routine::Code(_) | Routine::Refusal(_) => true,
        };
        let mut leaves_groupshared_alone = true;
        ir::walk(&code.body, &mut |statement| {
            leaves_groupshared_alone &= match &statement.kind {
                StatementKind::Store { place, .. } => {
                    self.code.variables[place.variable].space != Space::GroupShared
                }
                StatementKind::Let(value) => {
                    !matches!(code.values[*value].expression, Expression::Atomic { .. })
                }
                StatementKind::Call { function, .. } => is_calm(*function),
                StatementKind::Barrier(_) => false,
                _ => true,
            }
        });
        Summary { only_reads: only_reads.collect(), leaves_groupshared_alone }
    }

    /// The types of the leaves that travel as IR values.
    pub(super) fn plain_leaves(&mut self, ty: Type) -> SmallVec<[ir::Type; 4]> {
        self.types
            .leaves(ty)
            .iter()
            .filter(|leaf| leaf.dimensions.is_empty())
            .map(|leaf| leaf.ty)
            .collect()
    }

    /// Declares the parameters, and returns those of the IR with the types of its results.
    fn receive(
        &mut self,
        id: FunctionId,
        references: &References,
        carriers: &[Option<Handle<Variable>>],
    ) -> (Vec<Value>, Vec<ir::Type>) {
        let Function { written, owner, ref parameters, result, .. } = self.functions[id.0];
        let parameters = parameters.clone();
        let (mut values, mut results, mut outputs) =
            (Vec::new(), self.plain_leaves(result).to_vec(), Vec::new());
        let reference = |slot| {
            references.iter().find(|reference| reference.0 == slot).map(|reference| reference.1)
        };
        if let Some((owner, reference)) = owner.zip(reference(None)) {
            let this = self.receive_reference(owner, reference, &mut values);
            self.add_this(&this);
            self.frame.this = Some(this);
        }
        for (position, (parameter, written)) in
            parameters.iter().zip(&written.parameters).enumerate()
        {
            let name = written.declarator.name;
            let mut variable = match reference(Some(position)) {
                Some(reference) => self.receive_reference(parameter.ty, reference, &mut values),
                None => {
                    let first = carriers[position].unwrap_or_else(|| {
                        self.allocate(self.text(name.symbol), parameter.ty, Space::Local, name.span)
                    });
                    if written.ty.modifiers.has(Modifiers::PRECISE) {
                        self.update_facts(parameter.ty, first, |facts| facts.precise = true);
                    }
                    self.at(name.span, |this| this.receive_copy(parameter, first, &mut values));
                    let variable = Operand::variable(parameter.ty, first, name.span);
                    if parameter.is_out {
                        results.extend(self.plain_leaves(parameter.ty));
                        outputs.push(variable.clone());
                    }
                    variable
                }
            };
            variable.read_only =
                variable.read_only.or(parameter.is_const.then_some("declared `const`"));
            self.declare(name, Role::Value, Entity::Local(Rc::new(variable), self.frame.block));
        }
        let result_carrier = carriers[parameters.len()];
        self.frame.exit = Some(Exit { function: id, result_carrier, outputs, has_returned: false });
        (values, results)
    }

    fn parameter_value(&mut self, ty: ir::Type, values: &mut Vec<Value>) -> Value {
        values.push(self.code.define(ty, Expression::Parameter));
        values[values.len() - 1]
    }

    fn receive_copy(
        &mut self,
        parameter: &Parameter,
        first: Handle<Variable>,
        values: &mut Vec<Value>,
    ) {
        for (position, leaf) in self.types.leaves(parameter.ty).iter().enumerate() {
            let (place, is_plain) =
                (Variables::whole(first).leaf(position), leaf.dimensions.is_empty());
            if is_plain || !parameter.is_in {
                self.declare_leaf(place.variable);
            }
            if is_plain && parameter.is_in {
                let value = self.parameter_value(leaf.ty, values);
                self.store_leaf(place, value);
            }
        }
        self.update_facts(parameter.ty, first, |facts| facts.is_changed = false);
    }

    /// Splits a place into a reference and the values that complete it.
    pub(super) fn pass_reference(
        &mut self,
        place: &Operand,
        may_change: bool,
        values: &mut Vec<Value>,
    ) -> Reference {
        match &place.location {
            Location::Variables(Variables { first, indices, .. }) => {
                self.update_facts(place.ty, *first, |facts| {
                    facts.stores = VariableFacts::MANY;
                    facts.is_changed |= may_change;
                });
                values.extend(indices);
                Reference::Variables { first: *first, indices: indices.len() }
            }
            &Location::Buffer(BufferPlace {
                address: Address { resource, element, offset, constant, alignment },
                packing,
                row_major,
                ..
            }) => {
                values.extend([Some(resource), element, offset].into_iter().flatten());
                let (has_element, has_offset, is_writable) =
                    (element.is_some(), offset.is_some(), place.read_only.is_none());
                Reference::Buffer {
                    has_element,
                    has_offset,
                    constant,
                    alignment,
                    packing,
                    row_major,
                    is_writable,
                }
            }
            _ => unreachable!("aggregates are in variables or buffers"),
        }
    }

    fn receive_reference(
        &mut self,
        ty: Type,
        reference: Reference,
        values: &mut Vec<Value>,
    ) -> Operand {
        let (location, is_writable) = match reference {
            Reference::Variables { first, indices } => {
                let indices =
                    (0..indices).map(|_| self.parameter_value(ir::Type::U32, values)).collect();
                let is_table = self
                    .code
                    .variables
                    .get(first)
                    .is_some_and(|first| matches!(first.space, Space::Constant(_)));
                (Location::Variables(Variables { first, indices, component: None }), !is_table)
            }
            Reference::Buffer {
                has_element,
                has_offset,
                constant,
                alignment,
                packing,
                row_major,
                is_writable,
            } => {
                let resource = self.parameter_value(ir::Type::RESOURCE, values);
                let [element, offset] = [has_element, has_offset]
                    .map(|has| has.then(|| self.parameter_value(ir::Type::U32, values)));
                let address = Address { resource, element, offset, constant, alignment };
                (Location::Buffer(BufferPlace::new(address, packing, row_major)), is_writable)
            }
        };
        let read_only =
            (!is_writable).then_some("part of a read-only object that this method is called on");
        Operand { read_only, ..Operand::place(ty, location, self.code.span) }
    }

    /// The same aggregate, copied to a temporary if it is in a buffer.
    pub(super) fn in_variables(&mut self, aggregate: &Operand) -> Lowered<Variables> {
        match &aggregate.location {
            Location::Variables(variables) => Ok(variables.clone()),
            _ => self.rvalue(aggregate).and_then(|copy| self.in_variables(&copy)),
        }
    }

    /// Appends the plain leaves of a value, and copies its arrays to `carrier` if there is one.
    pub(super) fn pack(
        &mut self,
        operand: &Operand,
        carrier: Option<Handle<Variable>>,
        values: &mut Vec<Value>,
    ) -> Lowered<()> {
        match operand.ty {
            Type::Void => {}
            Type::Numeric(_) | Type::Enum(_) => values.extend(self.load(operand)?.rows()),
            Type::Object(_) => values.push(self.handle(operand)),
            Type::Array(_) | Type::Struct(_) => {
                let source = self.in_variables(operand)?;
                for (position, leaf) in self.types.leaves(operand.ty).iter().enumerate() {
                    if leaf.dimensions.is_empty() {
                        values.push(self.code.load(source.leaf(position)));
                    } else if let Some(carrier) = carrier {
                        self.copy_leaf(
                            &Variables::whole(carrier).skip(position),
                            &source.skip(position),
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn return_statement(&mut self, value: Option<&'a Expr>, span: Span) -> Lowered<()> {
        let Some(exit) = &mut self.frame.exit else { return Err(Stop) };
        exit.has_returned = true;
        let (carrier, function) = (exit.result_carrier, &self.functions[exit.function.0]);
        let (result, is_precise) =
            (function.result, function.written.result.modifiers.has(Modifiers::PRECISE));
        if let Some(value) = value.filter(|_| result == Type::Void) {
            self.object(&rules::RETURNED_VOID, value.span, "");
        }
        let value = match value {
            Some(value) => self.expression(value)?,
            None => Operand::void(span),
        };
        if (value.ty == Type::Void) != (result == Type::Void) {
            let message = match result {
                Type::Void => "this function is `void`, and cannot return a value".into(),
                _ => format!("this function must return a `{}`", self.types.name(result)),
            };
            return Err(self.error(span, message));
        }
        let (value, mut values) = (self.convert(&value, result)?, Vec::new());
        self.pack(&value, carrier, &mut values)?;
        values.iter().for_each(|&value| self.code.draft.values[value].precise |= is_precise);
        self.leave(values)
    }

    /// Returns the result's values, followed by those of the `out` parameters.
    fn leave(&mut self, mut values: Vec<Value>) -> Lowered<()> {
        for output in self.frame.exit.as_ref().map(|exit| exit.outputs.clone()).unwrap_or_default()
        {
            self.check_work()?;
            self.at(output.span, |this| this.pack(&output, None, &mut values))?;
        }
        self.code.push(StatementKind::Return(values));
        Ok(())
    }

    fn run_off_end(&mut self, id: FunctionId) {
        let Some(Exit { outputs, has_returned, .. }) = &self.frame.exit else { return };
        let (has_outputs, Function { written, result, .. }) =
            (!outputs.is_empty(), &self.functions[id.0]);
        let (name, result) = (written.name.last.name, *result);
        let (has_returned, is_unfinished) =
            (*has_returned, result != Type::Void && self.may_run_on());
        if is_unfinished {
            self.object(&rules::MISSING_RETURN, self.code.span, self.text(name.symbol));
        }
        if result != Type::Void && !has_returned && self.check_work().is_ok() {
            let error = Diagnostic::error(
                name.span,
                format!("`{}` never returns a value", self.text(name.symbol)),
            );
            self.error_if_reached(error);
        }
        if (has_outputs || is_unfinished) && !self.code.has_jumped() {
            let zeros = self
                .plain_leaves(result)
                .into_iter()
                .map(|ty| self.code.uniform_bits(ty, 0))
                .collect();
            let _ = self.leave(zeros);
        }
    }
}
