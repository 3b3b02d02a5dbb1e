//! Copies the routines that an entry point reaches, and finds out which resources they use.
//!
//! Each value that is a resource gets the set of those that it may be. A routine is copied once for
//! each combination of such sets among its arguments, and an access whose set has several members
//! becomes a switch. Variables that are set once are replaced by their values on the way, which
//! lets constants fold, and branches that can never run are dropped with any refusals in them.

use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use groupshared_ir::{
    Arena, Block, Case, Diagnostic, Expression, Function, Handle, Place, Resource, Space, Span,
    Statement, StatementKind, Type, Value, Variable,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::code::{Builder, HANDLE, handle_of};
use crate::limits;
use crate::lower::{EntryPoint, Lowered, Lowerer, RoutineId, Stop};

/// Code that names resources by their positions among the declared ones.
pub struct Program {
    /// Callees come before their callers.
    pub functions: Arena<Function>,
    pub variables: Arena<Variable>,
    pub entry: Handle<Function>,
    pub exports: Vec<Handle<Function>>,
}

/// A case of a generated switch costs as much memory as this many ordinary steps.
const CASE_WORK: u64 = 12;

/// Handles in ascending order, without the null one.
type Candidates = SmallVec<[u32; 4]>;

fn merge(into: &mut Candidates, from: &[u32]) -> bool {
    let before = into.len();
    into.extend_from_slice(from);
    into.sort();
    into.dedup();
    into.len() > before
}

pub fn specialize(
    lowerer: &mut Lowerer,
    entry: &EntryPoint,
    exports: &[RoutineId],
) -> Lowered<Program> {
    let mut contents = FxHashMap::<_, Contents>::default();
    loop {
        contents.values_mut().for_each(|contents| contents.is_read = false);
        let mut pass = Pass {
            lowerer,
            code: Builder::default(),
            functions: Arena::default(),
            variables: FxHashMap::default(),
            contents,
            is_stale: false,
            replaced: Vec::new(),
            unassigned: None,
            instances: FxHashMap::default(),
            callers: Vec::new(),
            depth: 0,
            initializers: BTreeSet::new(),
        };
        let (entry, exports) = pass.run(entry, exports)?;
        // A template or method that was lowered on the way may have written to one of those.
        let is_changed =
            |&variable: &Handle<Variable>| pass.lowerer.usage(variable).unchanged_table().is_none();
        if !pass.is_stale && !pass.replaced.iter().any(is_changed) {
            // A refused assignment has been told of already.
            if let Some(span) = pass.unassigned.filter(|_| !pass.lowerer.has_errors()) {
                return Err(pass.lowerer.error(
                    span,
                    "this uses a resource variable to which no resource is assigned",
                ));
            }
            return Ok(Program {
                functions: pass.functions,
                variables: pass.code.variables,
                entry,
                exports,
            });
        }
        contents = pass.contents;
    }
}

/// The resources that a variable may hold.
#[derive(Default)]
struct Contents {
    candidates: Candidates,
    is_read: bool,
}

struct Instance {
    function: Handle<Function>,
    /// By result.
    results: Vec<Candidates>,
    /// Statements, and the depth of blocks and calls, once every call is inlined.
    size: u64,
    depth: u32,
}

struct Pass<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    code: Builder,
    functions: Arena<Function>,
    /// From the lowerer's variables to ours.
    variables: FxHashMap<Handle<Variable>, Handle<Variable>>,
    /// By the lowerer's variable. Kept from pass to pass.
    contents: FxHashMap<Handle<Variable>, Contents>,
    /// A variable got another resource after it had been read, so the pass must be repeated.
    is_stale: bool,
    /// The variables for which tables have stood in.
    replaced: Vec<Handle<Variable>>,
    unassigned: Option<Span>,
    instances: FxHashMap<(RoutineId, Vec<Candidates>), Rc<Instance>>,
    /// The routines being copied, each with the call that leads to it.
    callers: Vec<(RoutineId, Span)>,
    depth: u32,
    /// Those of the statics that have been seen, in the order of declaration.
    initializers: BTreeSet<RoutineId>,
}

/// The copying of one routine.
struct Frame<'f> {
    source: &'f Function,
    values: Vec<Option<Value>>,
    /// By our value, for those that are not constant.
    candidates: FxHashMap<Value, Candidates>,
    /// The values of the variables that are set once.
    known: FxHashMap<Handle<Variable>, Value>,
    results: Vec<Candidates>,
    size: u64,
    deepest: u32,
}

impl Pass<'_, '_> {
    fn run(
        &mut self,
        entry: &EntryPoint,
        exports: &[RoutineId],
    ) -> Lowered<(Handle<Function>, Vec<Handle<Function>>)> {
        let exports = exports
            .iter()
            .map(|&export| Ok(self.instance(export, Vec::new(), entry.span)?.function));
        let exports = exports.collect::<Lowered<_>>()?;
        let main = self.instance(entry.routine, Vec::new(), entry.span)?;
        let mut main_code = mem::take(&mut self.functions[main.function]);
        let (mut prologue, mut size) = (Vec::new(), main.size);
        // An initialiser can only need earlier ones.
        while let Some(routine) = self.initializers.pop_last() {
            let initializer = self.instance(routine, Vec::new(), entry.span)?;
            size = size.saturating_add(initializer.size);
            prologue.push((routine, initializer.function));
        }
        prologue.sort();
        let call = |(_, function)| {
            let kind = StatementKind::Call { function, arguments: Vec::new(), results: Vec::new() };
            Statement { kind, span: self.functions[function].span }
        };
        main_code.body.splice(..0, prologue.into_iter().map(call));
        if size > limits::INLINED_SIZE {
            let message = format!(
                "the shader is too large: it has over {} operations once its calls are inlined",
                limits::INLINED_SIZE
            );
            return Err(self.lowerer.give_up(entry.span, message));
        }
        Ok((self.functions.push(main_code), exports))
    }

    /// `arguments` has an entry for each parameter that is a resource.
    fn instance(
        &mut self,
        routine: RoutineId,
        arguments: Vec<Candidates>,
        called_at: Span,
    ) -> Lowered<Rc<Instance>> {
        let key = (routine, arguments);
        if let Some(known) = self.instances.get(&key) {
            return Ok(known.clone());
        }
        let source = self.lowerer.routine_code(routine, called_at)?;
        if self.callers.iter().any(|&(caller, _)| self.lowerer.is_same_function(caller, routine)) {
            let error = Diagnostic::error(
                called_at,
                format!("this call of `{}` is recursive, which HLSL does not allow", source.name),
            );
            return Err(self.lowerer.report(error.with_label(source.span, "defined here")));
        }
        let (outer, start) = (mem::take(&mut self.code.draft), self.depth);
        let mut frame = Frame {
            source: &source,
            values: vec![None; source.values.len()],
            candidates: FxHashMap::default(),
            known: FxHashMap::default(),
            results: vec![Candidates::new(); source.results.len()],
            size: 0,
            deepest: start,
        };
        self.lowerer.code.work += source.values.len() as u64 / 16;
        let mut arguments = key.1.iter();
        let parameters = source.parameters.iter().map(|&parameter| {
            let candidates =
                (source.values[parameter].ty == HANDLE).then(|| arguments.next()).flatten();
            self.define(&mut frame, parameter, candidates)
        });
        let parameters = parameters.collect();
        self.callers.push((routine, called_at));
        let body = self.block(&mut frame, &source.body);
        self.callers.pop();
        let values = mem::replace(&mut self.code.draft, outer).values;
        let function = Function {
            name: source.name.clone(),
            parameters,
            results: source.results.clone(),
            values,
            body: body?,
            span: source.span,
        };
        let function = self.functions.push(function);
        let instance = Rc::new(Instance {
            function,
            results: frame.results,
            size: frame.size,
            depth: frame.deepest - start,
        });
        self.instances.insert(key, instance.clone());
        Ok(instance)
    }

    /// Copies a parameter or the result of a call.
    fn define(
        &mut self,
        frame: &mut Frame,
        original: Value,
        candidates: Option<&Candidates>,
    ) -> Value {
        let definition = frame.source.values[original].clone();
        let value = self.code.draft.values.push(definition);
        frame.values[original.index()] = Some(value);
        frame
            .candidates
            .extend(candidates.filter(|set| !set.is_empty()).map(|set| (value, set.clone())));
        value
    }

    fn value(&mut self, frame: &mut Frame, original: Value) -> Value {
        *frame.values[original.index()].get_or_insert_with(|| {
            let definition = &frame.source.values[original];
            // A value that has no `Let` is a constant, unless an error cut its statement short.
            let bits =
                if let Expression::Constant(bits) = definition.expression { bits } else { [0; 4] };
            self.code.constant(definition.ty, bits)
        })
    }

    fn candidates(&self, frame: &Frame, value: Value) -> Candidates {
        match self.code.constant_of(value) {
            Some([handle, ..]) => {
                Some(handle as u32).filter(|&handle| handle != 0).into_iter().collect()
            }
            None => frame.candidates.get(&value).cloned().unwrap_or_default(),
        }
    }

    /// The variable itself, or the constant table that it always equals.
    fn source_of(&mut self, variable: Handle<Variable>) -> Handle<Variable> {
        let table = self.lowerer.usage(variable).unchanged_table();
        self.replaced.extend(table.map(|_| variable));
        table.unwrap_or(variable)
    }

    fn variable(&mut self, original: Handle<Variable>) -> Handle<Variable> {
        *self.variables.entry(original).or_insert_with(|| {
            let routine = self.lowerer.usage(original).initializer;
            let is_started = |routine: &RoutineId| {
                self.callers.iter().any(|caller| caller.0 == *routine)
                    || self.instances.contains_key(&(*routine, Vec::new()))
            };
            self.initializers.extend(routine.filter(|routine| !is_started(routine)));
            self.code.variables.push(self.lowerer.code.variables[original].clone())
        })
    }

    fn read_contents(&mut self, variable: Handle<Variable>) -> Candidates {
        let contents = self.contents.entry(variable).or_default();
        if let Space::Constant(table) = &self.lowerer.code.variables[variable].space
            && contents.candidates.is_empty()
        {
            let handles: Vec<_> =
                table.iter().filter(|&&handle| handle != 0).map(|&handle| handle as u32).collect();
            merge(&mut contents.candidates, &handles);
        }
        contents.is_read = true;
        self.lowerer.code.work += contents.candidates.len() as u64 / 4;
        contents.candidates.clone()
    }

    fn add_contents(&mut self, variable: Handle<Variable>, candidates: &[u32]) {
        let contents = self.contents.entry(variable).or_default();
        self.is_stale |= merge(&mut contents.candidates, candidates) && contents.is_read;
        self.lowerer.code.work += contents.candidates.len() as u64 / 4;
    }

    fn reach_depth(&mut self, frame: &mut Frame, depth: u32) -> Lowered<()> {
        frame.deepest = frame.deepest.max(depth);
        if depth > limits::INLINED_DEPTH {
            let message =
                format!("calls and blocks may be nested at most {} deep", limits::INLINED_DEPTH);
            return Err(self.lowerer.give_up(self.code.span, message));
        }
        Ok(())
    }

    fn block(&mut self, frame: &mut Frame, block: &Block) -> Lowered<Block> {
        let (enclosing, span) = (self.code.open(), self.code.span);
        let outcome = self.statements(frame, block);
        self.code.span = span;
        let block = self.code.close(enclosing);
        outcome.map(|()| block)
    }

    fn statements(&mut self, frame: &mut Frame, block: &Block) -> Lowered<()> {
        self.reach_depth(frame, self.depth + 1)?;
        self.depth += 1;
        let outcome = block.iter().try_for_each(|statement| {
            if self.code.has_jumped() {
                return Ok(());
            }
            self.code.span = statement.span;
            self.charge(frame)?;
            self.statement(frame, &statement.kind)
        });
        self.depth -= 1;
        outcome
    }

    fn charge(&mut self, frame: &mut Frame) -> Lowered<()> {
        frame.size = frame.size.saturating_add(1);
        self.lowerer.code.span = self.code.span;
        self.lowerer.check_work()
    }

    fn statement(&mut self, frame: &mut Frame, kind: &StatementKind) -> Lowered<()> {
        match kind {
            &StatementKind::Let(original) => {
                let definition = &frame.source.values[original];
                let value = self.expression(frame, definition.ty, &definition.expression)?;
                self.code.draft.values[value].precise |= definition.precise;
                frame.values[original.index()] = Some(value);
            }
            &(StatementKind::Declare(variable)
            | StatementKind::Copy { to: variable, .. }
            | StatementKind::Store { place: Place { variable, .. }, .. })
                if self.source_of(variable) != variable => {}
            &StatementKind::Declare(variable) if self.lowerer.usage(variable).is_set_once() => {}
            StatementKind::Store { place, value }
                if self.lowerer.usage(place.variable).is_set_once() =>
            {
                let value = self.value(frame, *value);
                frame.known.insert(place.variable, value);
            }
            StatementKind::Call { function, arguments, results } => {
                self.call(frame, *function, arguments, results)?
            }
            StatementKind::If { condition, accept, reject } => {
                let condition = self.value(frame, *condition);
                // The test of a `do` loop must stay an `If`.
                let is_test = matches!(accept[..], [Statement { kind: StatementKind::Break, .. }]);
                match self.code.constant_of(condition) {
                    Some([0, ..]) => self.statements(frame, reject)?,
                    Some(_) if !is_test => self.statements(frame, accept)?,
                    _ => {
                        let (accept, reject) =
                            (self.block(frame, accept)?, self.block(frame, reject)?);
                        self.code.push(StatementKind::If { condition, accept, reject });
                    }
                }
            }
            StatementKind::Switch { selector, cases } => {
                let selector = self.value(frame, *selector);
                let cases = cases.iter().map(|Case { values, is_default, body, falls_through }| {
                    Ok(Case {
                        values: values.clone(),
                        is_default: *is_default,
                        body: self.block(frame, body)?,
                        falls_through: *falls_through,
                    })
                });
                let cases = cases.collect::<Lowered<_>>()?;
                self.code.push(StatementKind::Switch { selector, cases });
            }
            StatementKind::Loop { body, continuing, hint } => {
                let (body, continuing) = (self.block(frame, body)?, self.block(frame, continuing)?);
                self.code.push(StatementKind::Loop { body, continuing, hint: *hint });
            }
            _ => self.plain_statement(frame, kind.clone())?,
        }
        Ok(())
    }

    /// One that defines no value and holds no block.
    fn plain_statement(&mut self, frame: &mut Frame, mut kind: StatementKind) -> Lowered<()> {
        kind.for_each_operand_mut(|value| *value = self.value(frame, *value));
        kind.for_each_variable_mut(|variable| *variable = self.source_of(*variable));
        match &kind {
            StatementKind::Store { place, value } if self.code.type_of(*value) == HANDLE => {
                self.add_contents(place.variable, &self.candidates(frame, *value));
            }
            &StatementKind::Copy { from, to } if self.lowerer.code.variables[from].ty == HANDLE => {
                let candidates = self.read_contents(from);
                self.add_contents(to, &candidates);
            }
            StatementKind::Return(values) => {
                for (position, &value) in values
                    .iter()
                    .enumerate()
                    .filter(|(_, value)| self.code.type_of(**value) == HANDLE)
                {
                    let candidates = self.candidates(frame, value);
                    merge(&mut frame.results[position], &candidates);
                }
            }
            _ => {}
        }
        kind.for_each_variable_mut(|variable| *variable = self.variable(*variable));
        let mut handles = SmallVec::<[Value; 2]>::new();
        kind.for_each_resource(|resource| handles.push(self.value(frame, handle_of(resource))));
        if handles.is_empty() {
            self.code.push(kind);
            return Ok(());
        }
        self.for_each_choice(frame, &handles, &[], &mut |code, chosen| {
            let mut kind = kind.clone();
            kind.for_each_resource_mut(|resource| *resource = chosen[0]);
            code.push(kind);
        })
    }

    fn call(
        &mut self,
        frame: &mut Frame,
        routine: RoutineId,
        arguments: &[Value],
        results: &[Value],
    ) -> Lowered<()> {
        let span = self.code.span;
        if let Some(refusal) = self.lowerer.refusal_of(routine).cloned() {
            // The first two are the entry point's wrapper, and the entry point itself.
            let calls = self.callers.iter().skip(2).take(3);
            self.lowerer.report(calls.fold(refusal, |refusal, call| {
                refusal.with_label(call.1, "reached through this call")
            }));
            return Ok(());
        }
        let arguments: Vec<_> =
            arguments.iter().map(|&argument| self.value(frame, argument)).collect();
        self.lowerer.code.work += (arguments.len() + results.len()) as u64;
        let handles = arguments.iter().filter(|&&argument| self.code.type_of(argument) == HANDLE);
        let instance = self.instance(
            routine,
            handles.map(|&handle| self.candidates(frame, handle)).collect(),
            span,
        )?;
        self.reach_depth(frame, self.depth + instance.depth)?;
        frame.size = frame.size.saturating_add(instance.size);
        let results = results
            .iter()
            .zip(&instance.results)
            .map(|(&result, candidates)| self.define(frame, result, Some(candidates)));
        let kind = StatementKind::Call {
            function: instance.function,
            arguments,
            results: results.collect(),
        };
        self.code.push(kind);
        Ok(())
    }

    fn expression(&mut self, frame: &mut Frame, ty: Type, original: &Expression) -> Lowered<Value> {
        let mut expression = original.clone();
        expression.for_each_variable_mut(|variable| *variable = self.source_of(*variable));
        expression.for_each_operand_mut(|value| *value = self.value(frame, *value));
        let mut candidates = Candidates::new();
        match expression {
            Expression::Load(Place { variable, component, .. })
                if frame.known.contains_key(&variable) =>
            {
                let whole = frame.known[&variable];
                return Ok(
                    component.map_or(whole, |component| self.code.extract_at(whole, component))
                );
            }
            Expression::Load(Place { variable, .. }) => {
                if self.lowerer.usage(variable).is_set_once() {
                    // Read before its one store, which the checker should get to see.
                    let variable = self.variable(variable);
                    self.code.push(StatementKind::Declare(variable));
                }
                if ty == HANDLE {
                    candidates = self.read_contents(variable);
                }
            }
            Expression::Select { accept, reject, .. } if ty == HANDLE => {
                candidates = self.candidates(frame, accept);
                merge(&mut candidates, &self.candidates(frame, reject));
            }
            _ => {}
        }
        expression.for_each_variable_mut(|variable| *variable = self.variable(*variable));
        let mut handles = SmallVec::<[Value; 2]>::new();
        expression
            .for_each_resource(|resource| handles.push(self.value(frame, handle_of(resource))));
        if !handles.is_empty() {
            return self.resource_access(frame, ty, &expression, &handles);
        }
        let value = self.code.emit(ty, expression);
        if ty == HANDLE {
            frame.candidates.entry(value).or_insert(candidates);
        }
        Ok(value)
    }

    fn resource_access(
        &mut self,
        frame: &mut Frame,
        ty: Type,
        expression: &Expression,
        handles: &[Value],
    ) -> Lowered<Value> {
        let is_direct = handles.iter().all(|&handle| self.candidates(frame, handle).len() == 1);
        let mut result = self.code.uniform_bits(ty, 0);
        let carrier = (!is_direct).then(|| self.code.temporary(ty));
        carrier.iter().for_each(|carrier| self.code.store(carrier.clone(), result));
        self.for_each_choice(frame, handles, &[], &mut |code, chosen| {
            let (mut expression, mut chosen) = (expression.clone(), chosen.iter());
            expression.for_each_resource_mut(|resource| {
                *resource = *chosen.next().expect("one for each handle")
            });
            result = code.emit(ty, expression);
            carrier.iter().for_each(|carrier| code.store(carrier.clone(), result));
        })?;
        Ok(carrier.map_or(result, |carrier| self.code.load(carrier)))
    }

    /// Emits an access for each combination of resources that the handles may be.
    fn for_each_choice(
        &mut self,
        frame: &mut Frame,
        handles: &[Value],
        chosen: &[Handle<Resource>],
        access: &mut dyn FnMut(&mut Builder, &[Handle<Resource>]),
    ) -> Result<(), Stop> {
        let Some((&selector, others)) = handles.split_first() else {
            access(&mut self.code, chosen);
            return Ok(());
        };
        let with = |handle: u32| {
            chosen
                .iter()
                .copied()
                .chain([Handle::new(handle as usize - 1)])
                .collect::<SmallVec<[_; 2]>>()
        };
        match self.candidates(frame, selector)[..] {
            [] => self.unassigned = self.unassigned.or(Some(self.code.span)),
            [sole] => self.for_each_choice(frame, others, &with(sole), access)?,
            ref several => {
                let mut cases = Vec::new();
                for &handle in several {
                    self.lowerer.code.work += CASE_WORK;
                    self.charge(frame)?;
                    let enclosing = self.code.open();
                    self.for_each_choice(frame, others, &with(handle), access)?;
                    let body = self.code.close(enclosing);
                    cases.push(Case {
                        values: vec![handle.into()],
                        is_default: false,
                        body,
                        falls_through: false,
                    });
                }
                self.code.push(StatementKind::Switch { selector, cases });
            }
        }
        Ok(())
    }
}
