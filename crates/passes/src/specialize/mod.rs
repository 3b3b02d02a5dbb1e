//! Copies functions from a [`Source`], once for each combination of what is known of their arguments.
//!
//! Constants fold on the way, variables that are set once give way to their values, and branches
//! that can never run are dropped before anything in them is asked for.
//!
//! In the source, resources may go through selects, variables and calls. In the copies they do not
//! (see `resources`), and callees come before their callers. So the copies are valid, but for
//! accesses to a resource that is never assigned, whose operand is a constant zero.

mod access;
mod resources;
mod source;

use std::mem;
use std::rc::Rc;

use groupshared_ir::{
    Arena, Bits, Block, Builder, Case, Expression, Function, Handle, Part, Place, Statement,
    StatementKind, Type, Value, Variable,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::resources::MOST_TABLES;
use self::resources::{Choices, Numbers, Resources, carried};
pub use self::source::{Call, Progress, Source, Storage};
use crate::fold;

pub struct Specializer<S: Source> {
    pub source: S,
    /// Holds the variables and resource arrays of the copies.
    pub code: Builder,
    /// The copies. Whoever drives the copying may add functions of their own between them.
    pub functions: Arena<Function>,
    instances: FxHashMap<(Handle<Function>, S::Context, Arguments), Rc<Instance>>,
    /// From the source's shared variables to ours.
    variables: FxHashMap<Handle<Variable>, Handle<Variable>>,
    resources: Resources,
    calls: Vec<Call>,
    depth: u32,
    /// Not yet reported to the source.
    steps: u64,
}

/// What is known of one argument.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Argument {
    Unknown,
    /// The copy has it built in, and no parameter for it.
    Constant([Bits; 4]),
    Resource(Choices),
}

type Arguments = SmallVec<[Argument; 4]>;

/// One copy.
pub struct Instance {
    pub function: Handle<Function>,
    /// Its statements once every call is inlined.
    pub size: u64,
    /// The same for the depth of its blocks and calls.
    depth: u32,
    /// By result.
    results: Vec<Choices>,
}

/// The copying of one function.
struct Frame<'f, C> {
    source: &'f Function,
    context: C,
    values: Vec<Option<Value>>,
    numbers: Numbers,
    /// The values of the variables that are set once.
    known: FxHashMap<Handle<Variable>, Value>,
    named_values: Vec<(Value, Part)>,
    /// From the source's variables to those that this copy has to itself.
    variables: FxHashMap<Handle<Variable>, Handle<Variable>>,
    results: Vec<Choices>,
    size: u64,
    deepest: u32,
}

impl<S: Source> AsMut<Builder> for Specializer<S> {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.code
    }
}

type Outcome<S, T = ()> = Result<T, <S as Source>::Error>;

impl<S: Source> Specializer<S> {
    pub fn new(source: S) -> Self {
        let (functions, instances, variables, resources, calls) = Default::default();
        let code = Builder::new(fold);
        Self { source, code, functions, instances, variables, resources, calls, depth: 0, steps: 0 }
    }

    /// Whether a variable got another resource after code had read it. The copies are then wrong,
    /// and must be made again by [`Self::restarted`], which allows for all that was seen.
    pub fn is_stale(&self) -> bool {
        self.resources.is_stale
    }

    pub fn restarted(self) -> Self {
        Self { resources: self.resources.restarted(), ..Self::new(self.source) }
    }

    /// The copy for a call, unless the source drops that. Arguments past the list are unknown.
    pub fn specialize(
        &mut self,
        call: Call,
        context: S::Context,
        arguments: impl IntoIterator<Item = Argument>,
    ) -> Outcome<S, Option<Rc<Instance>>> {
        let key = (call.function, context, arguments.into_iter().collect::<Arguments>());
        if let Some(known) = self.instances.get(&key) {
            return Ok(Some(known.clone()));
        }
        self.calls.push(call);
        let instance = self.source.function(&self.calls).and_then(|function| {
            function.map(|function| self.copy(&function, context, &key.2)).transpose()
        });
        self.calls.pop();
        Ok(instance?.map(|instance| self.instances.entry(key).or_insert(Rc::new(instance)).clone()))
    }

    fn copy(
        &mut self,
        source: &Function,
        context: S::Context,
        arguments: &[Argument],
    ) -> Outcome<S, Instance> {
        let (outer, start) = (mem::take(&mut self.code.draft), self.depth);
        let mut frame = Frame {
            source,
            context,
            values: vec![None; source.values.len()],
            numbers: Numbers::default(),
            known: FxHashMap::default(),
            named_values: Vec::new(),
            variables: FxHashMap::default(),
            results: vec![Choices::default(); source.results.len()],
            size: 0,
            deepest: start,
        };
        self.steps += source.values.len() as u64 / 16;
        let mut parameters = Vec::new();
        for (position, &parameter) in source.parameters.iter().enumerate() {
            match arguments.get(position) {
                Some(&Argument::Constant(bits)) => {
                    let constant = self.code.constant(source.values[parameter].ty, bits);
                    frame.values[parameter.index()] = Some(constant);
                }
                Some(Argument::Resource(choices)) => {
                    parameters.push(self.define(&mut frame, parameter, Some(choices)))
                }
                _ => parameters.push(self.define(&mut frame, parameter, None)),
            }
        }
        let span = self.code.span;
        let outcome = self.statements(&mut frame, &source.body);
        self.code.span = span;
        let draft = mem::replace(&mut self.code.draft, outer);
        outcome?;
        let mut function = Function {
            name: source.name.clone(),
            parameters,
            results: source.results.iter().copied().map(carried).collect(),
            span: source.span,
            named_values: frame.named_values,
            ..Function::default()
        };
        draft.finish(&mut function);
        let function = self.functions.push(function);
        Ok(Instance {
            function,
            size: frame.size,
            depth: frame.deepest - start,
            results: frame.results,
        })
    }

    /// Copies a parameter or the result of a call.
    fn define(
        &mut self,
        frame: &mut Frame<S::Context>,
        original: Value,
        choices: Option<&Choices>,
    ) -> Value {
        let mut definition = frame.source.values[original].clone();
        let choices = choices.filter(|_| definition.ty == Type::RESOURCE);
        definition.ty = carried(definition.ty);
        let value = self.code.draft.values.push(definition);
        frame.values[original.index()] = Some(value);
        frame.numbers.choices.extend(choices.map(|choices| (value, choices.clone())));
        value
    }

    fn value(&mut self, frame: &mut Frame<S::Context>, original: Value) -> Value {
        *frame.values[original.index()].get_or_insert_with(|| {
            let definition = &frame.source.values[original];
            self.code.constant(
                carried(definition.ty),
                definition.expression.constant().unwrap_or_default(),
            )
        })
    }

    fn choices(&mut self, frame: &Frame<S::Context>, number: Value) -> Choices {
        let choices = frame.numbers.choices_of(&self.code, number);
        self.steps += choices.len() as u64 / 16;
        choices
    }

    fn storage(&mut self, frame: &Frame<S::Context>, variable: Handle<Variable>) -> Storage {
        self.source.storage(frame.context, variable)
    }

    /// The variable itself, or the constant table that it always equals.
    fn stand_in(
        &mut self,
        frame: &Frame<S::Context>,
        variable: Handle<Variable>,
    ) -> Handle<Variable> {
        match self.storage(frame, variable) {
            Storage::Table(table) => table,
            _ => variable,
        }
    }

    fn variable(
        &mut self,
        frame: &mut Frame<S::Context>,
        original: Handle<Variable>,
    ) -> Handle<Variable> {
        let copies = match self.storage(frame, original) {
            Storage::PerCopy => &mut frame.variables,
            _ => &mut self.variables,
        };
        *copies.entry(original).or_insert_with(|| {
            self.source.copies(original);
            let declaration = self.source.variable(original).clone();
            // The number of a resource means nothing to a reader.
            let part = declaration.part.filter(|_| declaration.ty != Type::RESOURCE);
            self.code.variables.push(Variable { ty: carried(declaration.ty), part, ..declaration })
        })
    }

    fn report(&mut self, frame: &mut Frame<S::Context>, depth: u32) -> Outcome<S> {
        frame.deepest = frame.deepest.max(depth);
        self.source.progress(Progress {
            steps: mem::take(&mut self.steps),
            depth,
            span: self.code.span,
        })
    }

    fn block(&mut self, frame: &mut Frame<S::Context>, block: &Block) -> Outcome<S, Block> {
        let (enclosing, span) = (self.code.open(), self.code.span);
        let outcome = self.statements(frame, block);
        self.code.span = span;
        let block = self.code.close(enclosing);
        outcome.map(|()| block)
    }

    fn statements(&mut self, frame: &mut Frame<S::Context>, block: &Block) -> Outcome<S> {
        self.report(frame, self.depth + 1)?;
        self.depth += 1;
        let outcome = block.iter().try_for_each(|statement| {
            if self.code.has_jumped() {
                return Ok(());
            }
            self.code.span = statement.span;
            frame.size = frame.size.saturating_add(1);
            self.report(frame, self.depth)?;
            self.statement(frame, &statement.kind)
        });
        self.depth -= 1;
        outcome
    }

    fn statement(&mut self, frame: &mut Frame<S::Context>, kind: &StatementKind) -> Outcome<S> {
        match kind {
            &StatementKind::Let(original) => {
                let definition = &frame.source.values[original];
                if definition.expression.constant().is_none() {
                    let value = self.expression(frame, definition.ty, &definition.expression);
                    self.code.draft.values[value].precise |= definition.precise;
                    frame.values[original.index()] = Some(value);
                }
            }
            &(StatementKind::Declare(variable)
            | StatementKind::Copy { to: variable, .. }
            | StatementKind::Store { place: Place { variable, .. }, .. }) => {
                self.write(frame, variable, kind)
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
            StatementKind::Switch { selector, cases } => self.switch(frame, *selector, cases)?,
            StatementKind::Loop { body, continuing, hint } => {
                let (body, continuing) = (self.block(frame, body)?, self.block(frame, continuing)?);
                self.code.push(StatementKind::Loop { body, continuing, hint: *hint });
            }
            StatementKind::Return(values) => {
                for (position, &original) in values.iter().enumerate() {
                    if frame.source.values[original].ty == Type::RESOURCE {
                        let number = self.value(frame, original);
                        let choices = self.choices(frame, number);
                        frame.results[position].merge(&choices);
                    }
                }
                self.plain_statement(frame, kind.clone());
            }
            _ => self.plain_statement(frame, kind.clone()),
        }
        Ok(())
    }

    fn switch(
        &mut self,
        frame: &mut Frame<S::Context>,
        selector: Value,
        cases: &[Case],
    ) -> Outcome<S> {
        let selector = self.value(frame, selector);
        let mut taken = cases;
        if let Some([selected, ..]) = self.code.constant_of(selector) {
            let first = cases.iter().position(|case| case.values.contains(&selected));
            let first = first.or_else(|| cases.iter().position(|case| case.is_default));
            taken = &cases[first.unwrap_or(cases.len())..];
            taken = taken.split_inclusive(|case| !case.falls_through).next().unwrap_or_default();
        }
        let cases = taken.iter().map(|Case { values, is_default, body, falls_through }| {
            let (values, body) = (values.clone(), self.block(frame, body)?);
            Ok(Case { values, is_default: *is_default, body, falls_through: *falls_through })
        });
        let cases: Vec<_> = cases.collect::<Outcome<S, _>>()?;
        if !cases.is_empty() {
            self.code.push(StatementKind::Switch { selector, cases });
        }
        Ok(())
    }

    /// A statement that changes `variable`.
    fn write(
        &mut self,
        frame: &mut Frame<S::Context>,
        variable: Handle<Variable>,
        kind: &StatementKind,
    ) {
        match (self.storage(frame, variable), kind) {
            (Storage::Table(_) | Storage::Constant(_), _)
            | (Storage::SetOnce, StatementKind::Declare(_)) => return,
            (Storage::SetOnce, &StatementKind::Store { value, .. }) => {
                let is_number = frame.source.values[value].ty != Type::RESOURCE;
                let value = self.value(frame, value);
                frame.known.insert(variable, value);
                let part = self.source.variable(variable).part.filter(|_| is_number);
                return frame.named_values.extend(part.map(|part| (value, part)));
            }
            (Storage::SetOnceAndKept, &StatementKind::Store { value, .. }) => {
                let value = self.value(frame, value);
                frame.known.insert(variable, value);
            }
            (_, &StatementKind::Store { value, .. })
                if frame.source.values[value].ty == Type::RESOURCE =>
            {
                let number = self.value(frame, value);
                let choices = self.choices(frame, number);
                self.resources.write(variable, &choices);
            }
            (_, &StatementKind::Copy { from, .. })
                if self.source.variable(from).ty == Type::RESOURCE =>
            {
                let from = self.stand_in(frame, from);
                let copy = self.variable(frame, from);
                let choices = self.resources.read(from, &self.code.variables[copy]);
                self.steps += choices.len() as u64 / 16;
                self.resources.write(variable, &choices);
            }
            _ => {}
        }
        self.plain_statement(frame, kind.clone());
    }

    /// One that defines no value and holds no block.
    fn plain_statement(&mut self, frame: &mut Frame<S::Context>, mut kind: StatementKind) {
        kind.for_each_operand_mut(|value| *value = self.value(frame, *value));
        kind.for_each_variable_mut(|variable| {
            let original = self.stand_in(frame, *variable);
            *variable = self.variable(frame, original);
        });
        self.push_resolved(&frame.numbers, kind);
    }

    fn call(
        &mut self,
        frame: &mut Frame<S::Context>,
        function: Handle<Function>,
        originals: &[Value],
        results: &[Value],
    ) -> Outcome<S> {
        self.steps += (originals.len() + results.len()) as u64;
        let mut arguments: Vec<_> = originals.iter().map(|&it| self.value(frame, it)).collect();
        let types = originals.iter().map(|&original| frame.source.values[original].ty);
        let mut known: Arguments = (types.clone().zip(&arguments))
            .map(|(ty, &number)| match ty {
                Type::RESOURCE => Argument::Resource(self.choices(frame, number)),
                _ => Argument::Unknown,
            })
            .collect();
        // With a resource that is not assigned, other arguments may show that it goes unused.
        let is_wanting =
            known.iter().any(|it| matches!(it, Argument::Resource(it) if it.len() == 0));
        for ((known, ty), &argument) in known.iter_mut().zip(types).zip(&arguments) {
            if ty != Type::RESOURCE
                && (is_wanting || self.source.builds_in(ty))
                && let Some(bits) = self.code.constant_of(argument)
            {
                *known = Argument::Constant(bits);
            }
        }
        let mut is_passed = known.iter().map(|it| !matches!(it, Argument::Constant(_)));
        arguments.retain(|_| is_passed.next() == Some(true));

        let call = Call { function, site: self.code.span };
        let Some(instance) = self.specialize(call, frame.context, known)? else { return Ok(()) };
        self.report(frame, self.depth + instance.depth)?;
        frame.size = frame.size.saturating_add(instance.size);
        let results = results.iter().zip(&instance.results);
        let results =
            results.map(|(&result, choices)| self.define(frame, result, Some(choices))).collect();
        self.code.push(StatementKind::Call { function: instance.function, arguments, results });
        Ok(())
    }

    fn expression(
        &mut self,
        frame: &mut Frame<S::Context>,
        ty: Type,
        original: &Expression,
    ) -> Value {
        let mut expression = original.clone();
        expression.for_each_operand_mut(|value| *value = self.value(frame, *value));
        match expression {
            Expression::Load(place) => return self.load(frame, ty, place),
            Expression::Select { accept, reject, .. } if ty == Type::RESOURCE => {
                let mut choices = self.choices(frame, accept);
                choices.merge(&self.choices(frame, reject));
                let number = self.code.emit(Type::U32, expression);
                frame.numbers.choices.entry(number).or_insert(choices);
                return number;
            }
            Expression::Descriptor { table, index } => {
                return self.resources.descriptor(&mut self.code, &mut frame.numbers, table, index);
            }
            _ => {}
        }
        expression.for_each_variable_mut(|variable| *variable = self.variable(frame, *variable));
        self.emit_resolved(&frame.numbers, ty, expression)
    }

    fn load(&mut self, frame: &mut Frame<S::Context>, ty: Type, place: Place) -> Value {
        let storage = self.storage(frame, place.variable);
        let whole = match storage {
            Storage::Constant(bits) => {
                let ty = self.source.variable(place.variable).ty;
                Some(self.code.constant(ty, bits))
            }
            _ => frame.known.get(&place.variable).copied(),
        };
        if let Some(whole) = whole {
            return place
                .component
                .map_or(whole, |component| self.code.extract_at(whole, component));
        }
        let original = self.stand_in(frame, place.variable);
        let variable = self.variable(frame, original);
        if storage == Storage::SetOnce {
            // Read before its one store, which the checker should get to see.
            self.code.push(StatementKind::Declare(variable));
        }
        let value = self.code.load(Place { variable, ..place });
        if ty == Type::RESOURCE {
            self.resources.loaded(&self.code, &mut frame.numbers, value, original);
        }
        value
    }
}
