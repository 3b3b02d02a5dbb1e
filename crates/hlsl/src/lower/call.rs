//! Calls: choosing among overloads, and passing arguments.

use groupshared_ir::{Diagnostic, Expression, Handle, Span, StatementKind, Value, Variable};

use super::convert::{Cost, is_exact};
use super::expression::unsupported_name;
use super::function::{Function, FunctionId, Parameter};
use super::operand::Variables;
use super::scope::{Entity, Role};
use super::template::{Argument, TemplateId};
use super::{Location, Lowered, Lowerer, Operand, Stop, Typed};
use crate::intrinsics;
use crate::syntax::ast::{self, Expr, ExprKind, Name, TemplateArgument};
use crate::types::{Object, Type};

#[derive(Clone, Copy)]
pub struct Candidate {
    pub callee: Callee,
    /// Its place among all declarations.
    pub order: u32,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Function(FunctionId),
    Template(TemplateId),
}

impl Callee {
    pub fn function(self) -> Option<FunctionId> {
        match self {
            Self::Function(id) => Some(id),
            Self::Template(_) => None,
        }
    }
}

/// The outcome of overload resolution.
struct Choice {
    function: FunctionId,
    cost: Cost,
    /// One that fits just as well.
    rival: Option<FunctionId>,
}

/// A call whose arguments have been evaluated.
struct Call<'c> {
    name: &'c str,
    explicit: &'c [Argument],
    object: Option<Operand>,
    arguments: Vec<Operand>,
    span: Span,
}

/// Intrinsics that came after FXC, whose names older shaders are free to use for their own.
fn is_late_intrinsic(name: &str) -> bool {
    matches!(name, "and" | "or" | "select")
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a Expr,
        arguments: &'a [Expr],
        span: Span,
    ) -> Lowered<Operand> {
        match &callee.kind {
            ExprKind::Name(symbol) => {
                let found = self.find(*symbol, Role::Value);
                self.call_named(
                    found,
                    Name { symbol: *symbol, span: callee.span },
                    &[],
                    arguments,
                    span,
                )
            }
            ExprKind::Path(path) => {
                let scope = self.qualifying_scope(path.is_global, &path.qualifiers)?;
                if let Some(Entity::Type(ty)) = self.find_segment(scope, &path.last, Role::Type)? {
                    return self.construct(ty.ty, arguments, span);
                }
                let found = self.find_path(path, Role::Value)?;
                self.call_named(
                    found,
                    path.last.name,
                    path.last.arguments.as_deref().unwrap_or_default(),
                    arguments,
                    span,
                )
            }
            ExprKind::Member(object, path) => self.call_method(object, path, arguments, span),
            _ => {
                let callee = self.expression(callee)?;
                self.call_value(callee, arguments, span)
            }
        }
    }

    /// Evaluates left to right. Each argument stays a place, in case it is written to.
    fn arguments(&mut self, written: &'a [Expr]) -> Lowered<Vec<Operand>> {
        let is_inert = |expr: &Expr| {
            matches!(
                expr.kind,
                ExprKind::Name(_) | ExprKind::Integer(_) | ExprKind::Float(..) | ExprKind::Bool(_)
            )
        };
        let last_active = written.iter().rposition(|expr| !is_inert(expr)).unwrap_or(0);
        let mut arguments = Vec::with_capacity(written.len());
        for (position, expr) in written.iter().enumerate() {
            let mut argument = self.expression(expr)?;
            if position < last_active && self.types.numeric(argument.ty).is_some() {
                argument.snapshot = Some(self.load(&argument)?);
            }
            arguments.push(argument);
        }
        Ok(arguments)
    }

    fn call_named(
        &mut self,
        found: Option<Entity>,
        name: Name,
        explicit: &'a [TemplateArgument],
        written: &'a [Expr],
        span: Span,
    ) -> Lowered<Operand> {
        let text = self.text(name.symbol);
        let is_intrinsic = || intrinsics::exists(text);
        let mut candidates = match found.map(|entity| self.usable(entity, name.span)).transpose()? {
            Some(Entity::Functions(candidates)) => candidates,
            None if let Some(outcome) = self.log_call(text, written, span) => return outcome,
            None => Default::default(),
            Some(entity) => {
                let value = self.entity_operand(entity, name)?;
                if matches!(value.ty, Type::Struct(_)) || !is_intrinsic() {
                    return self.call_value(value, written, span);
                }
                // FXC lets `float length = length(v);` be followed by more calls of `length`.
                Default::default()
            }
        };
        let explicit = self.template_arguments(explicit)?;
        let arguments = self.arguments(written)?;
        if candidates.is_empty() {
            candidates = self.functions_near(&arguments, name.symbol);
        }
        let call = Call { name: text, explicit: &explicit, object: None, arguments, span };
        let choice = self.choose(&candidates, &call);
        let is_settled = choice.as_ref().is_some_and(|choice| {
            let is_numeric = |ty| matches!(ty, Type::Numeric(_));
            is_exact(choice.cost)
                || is_late_intrinsic(text)
                || !self.functions[choice.function.0]
                    .parameters
                    .iter()
                    .all(|parameter| is_numeric(parameter.ty))
        });
        if !is_settled && is_intrinsic() {
            if candidates.is_empty() {
                return intrinsics::call(self, text, &call.arguments, span);
            }
            // The shader's overloads stand beside the intrinsic's, which fit any numbers exactly.
            if self
                .trial(|this| {
                    this.block(|this| intrinsics::call(this, text, &call.arguments, span)).1
                })
                .is_some()
            {
                return intrinsics::call(self, text, &call.arguments, span);
            }
        }
        match (candidates.is_empty(), unsupported_name(text)) {
            (false, _) => self.finish_call(choice, &candidates, call),
            (true, Some(feature)) => Err(self.refuse(name.span, feature.refusal())),
            (true, None) => Err(self.unknown_name(None, name, Role::Value, "function")),
        }
    }

    /// The functions of a name in the namespaces that declare the arguments' types.
    fn functions_near(
        &mut self,
        arguments: &[Operand],
        symbol: crate::syntax::Symbol,
    ) -> smallvec::SmallVec<[Candidate; 2]> {
        let homes = arguments.iter().filter_map(|argument| self.member_scopes.get(&argument.ty));
        let homes: Vec<_> = homes.filter_map(|&members| self.scopes.parent(members)).collect();
        let found =
            homes.into_iter().find_map(|home| match self.find_in(home, symbol, Role::Value) {
                Some(Entity::Functions(candidates)) => Some(candidates),
                _ => None,
            });
        found.unwrap_or_default()
    }

    fn call_value(&mut self, callee: Operand, written: &'a [Expr], span: Span) -> Lowered<Operand> {
        if !matches!(callee.ty, Type::Struct(_)) {
            return Err(self.mismatch(&callee, "a function"));
        }
        let mut operands = self.arguments(written)?;
        operands.insert(0, callee);
        self.call_operator("()", operands, span)
    }

    fn call_method(
        &mut self,
        object: &'a Expr,
        path: &'a ast::Path,
        written: &'a [Expr],
        span: Span,
    ) -> Lowered<Operand> {
        let object = self.expression(object)?;
        let (object, name) = (self.contents(object)?, self.text(path.last.name.symbol));
        let explicit = path.last.arguments.as_deref().unwrap_or_default();
        if let Type::Object(_) = object.ty {
            let (object, resource): (Object, _) = self.load_object(&object)?;
            let type_argument = match self.template_arguments(explicit)?[..] {
                [] => None,
                [Argument::Type(ty)] => self.require_complete(ty, path.span).map(|()| Some(ty))?,
                _ => return Err(self.error(path.span, "expected one type between `<` and `>`")),
            };
            let arguments = self.arguments(written)?;
            return intrinsics::method(
                self,
                object,
                resource,
                name,
                type_argument,
                &arguments,
                span,
            );
        }
        if !matches!(object.ty, Type::Struct(_)) {
            return Err(
                self.mismatch(&object, &format!("a struct or resource to call `{name}` on"))
            );
        }
        let Entity::Functions(candidates) = self.find_member(&object, path)? else {
            let member = self.member(object, path)?;
            return self.call_value(member, written, span);
        };
        let explicit = self.template_arguments(explicit)?;
        let call = Call {
            name,
            explicit: &explicit,
            object: Some(object),
            arguments: self.arguments(written)?,
            span,
        };
        let choice = self.choose(&candidates, &call);
        self.finish_call(choice, &candidates, call)
    }

    fn methods_named(
        &mut self,
        ty: Type,
        name: &str,
    ) -> Option<smallvec::SmallVec<[Candidate; 2]>> {
        match self.find_in(*self.member_scopes.get(&ty)?, self.names.get(name)?, Role::Value)? {
            Entity::Functions(candidates) => Some(candidates),
            _ => None,
        }
    }

    /// Calls an overloaded operator: a method of the first operand, or else a free function.
    pub(super) fn call_operator(
        &mut self,
        spelling: &str,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Lowered<Operand> {
        let name = format!("operator{spelling}");
        let mut call =
            Call { name: &name, explicit: &[], object: None, arguments: operands.clone(), span };
        let mut candidates =
            match self.names.get(&name).map(|symbol| (symbol, self.find(symbol, Role::Value))) {
                Some((_, Some(Entity::Functions(candidates)))) => candidates,
                Some((symbol, _)) => self.functions_near(&operands, symbol),
                None => Default::default(),
            };
        let mut choice = self
            .choose(&candidates, &call)
            .filter(|choice| self.functions[choice.function.0].owner.is_none());
        if let Some(methods) = self.methods_named(operands[0].ty, &name) {
            let method = Call { object: Some(operands.remove(0)), arguments: operands, ..call };
            let method_choice = self.choose(&methods, &method);
            if choice.as_ref().is_none_or(|free| {
                method_choice.as_ref().is_some_and(|method| method.cost <= free.cost)
            }) {
                (call, choice, candidates) = (method, method_choice, methods);
            }
        }
        if candidates.is_empty() {
            return Err(self.error(
                span,
                format!(
                    "there is no operator `{spelling}` for ({})",
                    self.type_list(&call.arguments)
                ),
            ));
        }
        self.finish_call(choice, &candidates, call)
    }

    /// The `operator T` of a struct that converts best to `to`.
    pub(super) fn call_conversion_operator(
        &mut self,
        operand: &Operand,
        to: Type,
    ) -> Lowered<Option<Operand>> {
        let candidates = self.methods_named(operand.ty, "operator").unwrap_or_default();
        let functions = candidates.iter().filter_map(|candidate| candidate.callee.function());
        let Some(function) =
            functions.into_iter().find(|function| self.functions[function.0].result == to)
        else {
            return Ok(None);
        };
        self.invoke(function, Some(operand.clone()), Vec::new(), operand.span).map(Some)
    }

    fn call_cost(&self, parameters: &[Parameter], arguments: &[Operand]) -> Option<Cost> {
        if parameters.get(arguments.len()..)?.iter().any(|omitted| omitted.default.is_none()) {
            return None;
        }
        parameters.iter().zip(arguments).try_fold(0, |sum: Cost, (parameter, argument)| {
            let inward =
                if parameter.is_in { self.conversion_cost(argument.ty, parameter.ty)? } else { 0 };
            let is_base = || self.types.path_to_base(argument.ty, parameter.ty).is_some();
            let outward = match self.conversion_cost(parameter.ty, argument.ty) {
                _ if !parameter.is_out => 0,
                // The fault in passing a literal is better told once the function is chosen.
                None if is_base() || argument.read_only.is_some() && parameter.is_in => 1,
                cost => cost?,
            };
            Some(sum.saturating_add(inward).saturating_add(outward))
        })
    }

    fn choose(&mut self, candidates: &[Candidate], call: &Call) -> Option<Choice> {
        let (mut best, mut best_rank) = (None::<Choice>, (Cost::MAX, usize::MAX, true));
        for candidate in candidates {
            self.code.work += 1 + call.arguments.len() as u64 / 8;
            let found = match candidate.callee {
                Callee::Function(function) => call.explicit.is_empty().then_some((function, 0)),
                Callee::Template(template) => {
                    self.function_instance(template, call.explicit, &call.arguments, call.span)
                }
            };
            let Some((function, generality)) = found else { continue };
            let Some(cost) =
                self.call_cost(&self.functions[function.0].parameters, &call.arguments)
            else {
                continue;
            };
            let is_read_only =
                call.object.as_ref().is_some_and(|object| object.read_only.is_some());
            let rank =
                (cost, generality, self.functions[function.0].written.is_const != is_read_only);
            match &mut best {
                Some(best) if rank == best_rank && best.function != function => {
                    best.rival = Some(function)
                }
                _ if rank < best_rank => {
                    (best, best_rank) = (Some(Choice { function, cost, rival: None }), rank)
                }
                _ => {}
            }
        }
        best
    }

    fn type_list(&self, operands: &[Operand]) -> String {
        operands
            .iter()
            .take(32)
            .map(|operand| self.types.name(operand.ty))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn finish_call(
        &mut self,
        choice: Option<Choice>,
        candidates: &[Candidate],
        call: Call,
    ) -> Lowered<Operand> {
        let place = |this: &Self, id: FunctionId| this.functions[id.0].written.name.span;
        match choice {
            Some(Choice { function, rival: None, .. }) => {
                self.invoke(function, call.object, call.arguments, call.span)
            }
            Some(Choice { function, rival: Some(rival), .. }) => {
                let message = format!(
                    "the call of `{}` with ({}) is ambiguous",
                    call.name,
                    self.type_list(&call.arguments)
                );
                let error = Diagnostic::error(call.span, message)
                    .with_label(place(self, function), "this fits");
                Err(self.report(error.with_label(place(self, rival), "and this fits as well")))
            }
            None => Err(self.report_no_match(candidates, &call)),
        }
    }

    fn report_no_match(&mut self, candidates: &[Candidate], call: &Call) -> Stop {
        let unsupported = call.arguments.iter().find(|argument| {
            matches!(self.types.as_object(argument.ty), Some(Object::Unsupported(_)))
        });
        if let Some(argument) = unsupported {
            return self.mismatch(argument, "");
        }
        let Call { name, arguments, span, .. } = call;
        let mut error = Diagnostic::error(
            *span,
            format!("no `{name}` takes the arguments ({})", self.type_list(arguments)),
        );
        for candidate in candidates.iter().take(6) {
            error = match candidate.callee {
                Callee::Template(id) => {
                    error.with_label(self.template_span(id), "this template does not fit")
                }
                Callee::Function(id) => {
                    let Function { written, parameters, .. } = &self.functions[id.0];
                    let types: Vec<_> = parameters
                        .iter()
                        .take(32)
                        .map(|parameter| self.types.name(parameter.ty))
                        .collect();
                    error
                        .with_label(written.name.span, format!("this takes ({})", types.join(", ")))
                }
            };
        }
        self.report(error)
    }

    /// Whether an argument is handed over as a place rather than copied in and out. Copying a
    /// groupshared array back from every thread would be a race that no real compiler creates.
    fn is_passed_by_reference(&self, parameter: &Parameter, argument: &Operand) -> bool {
        let is_shared = matches!(&argument.location, Location::Variables(place) if place.component.is_none() && self.is_groupshared(place));
        let wants_reference = parameter.is_groupshared
            || parameter.is_out && self.types.bulk(parameter.ty).has_arrays;
        is_shared && wants_reference && argument.ty == parameter.ty
    }

    pub(super) fn invoke(
        &mut self,
        id: FunctionId,
        object: Option<Operand>,
        mut arguments: Vec<Operand>,
        span: Span,
    ) -> Lowered<Operand> {
        let Function { ref parameters, owner, result, scope, .. } = self.functions[id.0];
        let parameters = parameters.clone();
        for default in parameters[arguments.len()..].iter().filter_map(|omitted| omitted.default) {
            let ty = parameters[arguments.len()].ty;
            arguments.push(
                self.expanding(scope, default.span, |this| this.initial_value(ty, &[], default))?,
            );
        }
        let (mut values, mut references) = (Vec::new(), Vec::new());
        if let Some(owner) = owner {
            let object = object.map_or_else(|| self.this(span), Ok)?;
            let Some(object) = self.as_base(&object, owner) else {
                return Err(self.error(
                    span,
                    format!("this method needs an object of type `{}`", self.types.name(owner)),
                ));
            };
            references.push((None, self.pass_reference(&object, &mut values)));
        }
        // Conversions come first, since one may call a function and so overwrite its carriers.
        let mut inputs = Vec::with_capacity(arguments.len());
        for (position, (parameter, argument)) in parameters.iter().zip(&mut arguments).enumerate() {
            if parameter.is_out {
                // `inout RWBuffer<T>` is how people say that they will write to the buffer.
                let is_resource = parameter.is_in && matches!(argument.ty, Type::Object(_));
                if let Some(reason) = argument.read_only.filter(|_| !is_resource) {
                    return Err(self.error(
                        argument.span,
                        format!("this cannot be an `out` argument: it is {reason}"),
                    ));
                }
                if let Some(base) = self.as_base(argument, parameter.ty) {
                    *argument = base;
                }
            }
            let mut input = Input::Nothing;
            if self.is_passed_by_reference(parameter, argument) {
                let mut indices = Vec::new();
                references.push((Some(position), self.pass_reference(argument, &mut indices)));
                input = Input::Reference(indices);
            } else if parameter.is_groupshared {
                return Err(self.refuse(
                    argument.span,
                    "this parameter needs a groupshared variable of exactly its type",
                ));
            } else if parameter.is_in {
                input = Input::Value(self.convert(argument, parameter.ty)?);
            }
            inputs.push(input);
        }
        let (function, carriers) = self.routine(id, references, span)?;
        let mut result_types = self.plain_leaves(result);
        for ((input, parameter), &carrier) in
            inputs.iter().zip(parameters.iter()).zip(carriers.iter())
        {
            match input {
                Input::Nothing => {}
                Input::Reference(indices) => values.extend(indices),
                Input::Value(value) => self.pack(value, carrier, &mut values)?,
            }
            if parameter.is_out && !matches!(input, Input::Reference(_)) {
                result_types.extend(self.plain_leaves(parameter.ty));
            }
        }
        let results: Vec<_> = result_types
            .into_iter()
            .map(|ty| self.code.define(ty, Expression::CallResult))
            .collect();
        self.code.push(StatementKind::Call {
            function,
            arguments: values,
            results: results.clone(),
        });
        let mut results = results.into_iter();
        let returned = self.unpack(result, carriers[parameters.len()], &mut results, span)?;
        for (position, (parameter, argument)) in parameters.iter().zip(&arguments).enumerate() {
            if !parameter.is_out || matches!(inputs[position], Input::Reference(_)) {
                continue;
            }
            match &argument.location {
                Location::Variables(target)
                    if argument.ty == parameter.ty && argument.ty.is_aggregate() =>
                {
                    self.at(argument.span, |this| {
                        this.unpack_into(target, parameter.ty, carriers[position], &mut results)
                    })?;
                }
                _ => {
                    let value =
                        self.unpack(parameter.ty, carriers[position], &mut results, argument.span)?;
                    if argument.read_only.is_none() {
                        self.assign(argument, &value)?;
                    }
                }
            }
        }
        Ok(returned)
    }

    /// A value that a call has handed back, from the next of its results and from `carrier`.
    fn unpack(
        &mut self,
        ty: Type,
        carrier: Option<Handle<Variable>>,
        results: &mut impl Iterator<Item = Value>,
        span: Span,
    ) -> Lowered<Operand> {
        let mut next = || results.next().expect("a call has a result for each plain leaf");
        let location = match (ty, self.types.numeric(ty)) {
            (_, Some(numeric)) => Location::Computed(Typed::from_rows(numeric, |_| next())),
            (Type::Void, _) => Location::Nowhere,
            (Type::Object(_), _) => Location::Handle(next()),
            _ => {
                let target = Variables::whole(Handle::new(self.code.variables.len()));
                self.local("", ty, span);
                self.unpack_into(&target, ty, carrier, results)?;
                Location::Variables(target)
            }
        };
        Ok(Operand::temporary(ty, location, span))
    }

    fn unpack_into(
        &mut self,
        target: &Variables,
        ty: Type,
        carrier: Option<Handle<Variable>>,
        results: &mut impl Iterator<Item = Value>,
    ) -> Lowered<()> {
        for (position, leaf) in self.types.leaves(ty).iter().enumerate() {
            match carrier {
                Some(carrier) if !leaf.dimensions.is_empty() => self
                    .copy_leaf(&target.skip(position), &Variables::whole(carrier).skip(position))?,
                _ => results
                    .next()
                    .into_iter()
                    .for_each(|value| self.store_leaf(target.leaf(position), value)),
            }
        }
        Ok(())
    }
}

/// What goes into a call for one parameter.
enum Input {
    Nothing,
    /// The values that complete a reference.
    Reference(Vec<Value>),
    Value(Operand),
}
