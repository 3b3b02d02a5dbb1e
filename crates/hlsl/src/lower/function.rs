//! Declarations of functions.

use std::rc::Rc;

use groupshared_ir::{self as ir, Diagnostic, Handle, Variable};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::entity::{Callee, Candidate, Entity, FunctionId, ScopeId};
use super::scope::Role;
use super::{Lowered, Lowerer, Operand, Stop};
use crate::limits;
use crate::syntax::ast::{self, Expr, Modifiers, Name, TypeKind};
use crate::types::{Packing, Type};

pub struct Function<'a> {
    /// The definition, once it has been read.
    pub written: &'a ast::Function,
    /// The first declaration, which may have the attributes.
    pub first: &'a ast::Function,
    pub scope: ScopeId,
    pub horizon: Option<u32>,
    /// The struct whose object a method takes.
    pub owner: Option<Type>,
    pub parameters: Rc<[Parameter<'a>]>,
    pub result: Type,
    /// Made from a template, and so checked only if the entry point reaches it.
    pub is_instance: bool,
    pub routines: FxHashMap<References, RoutineId>,
    /// Known once the body has been lowered with every parameter copied.
    pub summary: Option<Summary>,
    /// Its copies with structs in the place of interfaces.
    resolved: Vec<FunctionId>,
}

impl Function<'_> {
    pub fn takes_same_types(&self, others: &[Parameter]) -> bool {
        let signature = |parameter: &Parameter| (parameter.ty, parameter.is_out);
        self.parameters.iter().map(signature).eq(others.iter().map(signature))
    }
}

/// What a `Call` names until it is linked.
pub type RoutineId = Handle<ir::Function>;

/// A place, less the values that are computed to reach it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reference {
    Variables {
        first: Handle<Variable>,
        indices: usize,
    },
    Buffer {
        has_element: bool,
        has_offset: bool,
        constant: u32,
        alignment: u32,
        packing: Packing,
        row_major: bool,
        is_writable: bool,
    },
}

/// What is passed by reference: a parameter by its position, or the object as `None`.
pub type References = Vec<(Option<usize>, Reference)>;

/// What lowering a function has shown about the arrays that it is given.
pub struct Summary {
    /// By parameter: the function only reads its copy.
    pub only_reads: Vec<bool>,
    /// It neither writes groupshared memory nor waits for threads that may.
    pub leaves_groupshared_alone: bool,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub ty: Type,
    pub is_in: bool,
    pub is_out: bool,
    pub is_groupshared: bool,
    pub is_const: bool,
    pub default: Option<&'a Expr>,
}

/// Whether two definitions are overloads to DXC, although their types are one here: `half` and
/// `min16float` with 16-bit types on, or `uint` and a packed type. The first is then used for both.
fn differs_in_spelling(first: &ast::Function, second: &ast::Function) -> bool {
    first.parameters.iter().zip(&second.parameters).any(|pair| {
        matches!((&pair.0.ty.kind, &pair.1.ty.kind), (TypeKind::Numeric(a, _), TypeKind::Numeric(b, _)) if a != b)
    })
}

impl<'a> Lowerer<'a> {
    /// The functions of this name that a scope itself declares, if there is room for one more.
    pub(super) fn overloads_in(
        &mut self,
        scope: ScopeId,
        name: Name,
    ) -> Lowered<SmallVec<[Candidate; 2]>> {
        let text = self.text(name.symbol);
        match self
            .scopes
            .own(scope, name.symbol, Role::Value)
            .map(|entry| (&entry.entity, entry.span))
        {
            None | Some((Entity::Invalid | Entity::Refused(_), _)) => Ok(SmallVec::new()),
            Some((Entity::Functions(candidates), _)) if candidates.len() < limits::OVERLOADS => {
                self.code.work += candidates.len() as u64 / 8;
                Ok(candidates.clone())
            }
            Some((Entity::Functions(_), _)) => Err(self.give_up(
                name.span,
                format!("`{text}` has more than {} overloads", limits::OVERLOADS),
            )),
            Some((_, earlier)) => Err(self.report(
                Diagnostic::error(name.span, format!("`{text}` is already declared"))
                    .with_label(earlier, "declared here"),
            )),
        }
    }

    pub(super) fn add_overload(&mut self, scope: ScopeId, name: Name, candidate: Candidate) {
        match self.scopes.own(scope, name.symbol, Role::Value).map(|entry| &mut entry.entity) {
            Some(Entity::Functions(candidates)) => candidates.push(candidate),
            _ => self.scopes.insert(
                scope,
                name,
                Role::Value,
                Entity::Functions([candidate].into_iter().collect()),
            ),
        }
    }

    pub(super) fn declare_function(
        &mut self,
        written: &'a ast::Function,
        owner: Option<Type>,
    ) -> Lowered<()> {
        let (path, name) = (&written.name, written.name.last.name);
        if let Some(scope) =
            self.qualifying_scope(path.is_global, &path.qualifiers)?.filter(|_| owner.is_none())
        {
            return self.in_scope(scope, |this| match this.define_prototype(scope, written)? {
                true => Ok(()),
                false => Err(this.error(
                    name.span,
                    format!(
                        "no `{}` with these parameters was declared there",
                        this.text(name.symbol)
                    ),
                )),
            });
        }
        let scope = self.frame.scope;
        let outcome = self.define_prototype(scope, written).and_then(|is_known| {
            if !is_known {
                let function = self.new_function(written, owner)?;
                let order = self.scopes.next_order();
                self.add_overload(
                    scope,
                    name,
                    Candidate { callee: Callee::Function(function), order },
                );
                self.functions[function.0].horizon = self.horizon_here();
            }
            Ok(())
        });
        if outcome.is_err() && self.scopes.own(scope, name.symbol, Role::Value).is_none() {
            self.declare_outcome(name, Role::Value, Err(Stop));
        }
        outcome
    }

    /// What a function body that is written here can see.
    fn horizon_here(&mut self) -> Option<u32> {
        (self.expansion_depth == 0)
            .then(|| self.frame.horizon.unwrap_or_else(|| self.scopes.next_order()))
    }

    /// Joins a declaration to an earlier one of the same function in `scope`, if there is one.
    pub(super) fn define_prototype(
        &mut self,
        scope: ScopeId,
        written: &'a ast::Function,
    ) -> Lowered<bool> {
        let name = written.name.last.name;
        let namesakes = self.overloads_in(scope, name)?;
        if namesakes.is_empty() {
            return Ok(false);
        }
        let (mut parameters, result) = self.signature(written)?;
        let is_conversion = self.text(name.symbol) == "operator";
        let same =
            namesakes.iter().filter_map(|candidate| candidate.callee.function()).find(|id| {
                let earlier = &self.functions[id.0];
                earlier.takes_same_types(&parameters)
                    && earlier.written.is_const == written.is_const
                    && (!is_conversion || earlier.result == result)
            });
        let Some(id) = same else { return Ok(false) };
        self.vet_redeclaration(self.functions[id.0].written, written);
        let (horizon, here) = (self.horizon_here(), self.frame.scope);
        let earlier = &mut self.functions[id.0];
        let is_second_body = earlier.written.body.is_some() && written.body.is_some();
        if is_second_body && differs_in_spelling(earlier.written, written) {
            return Ok(true);
        }
        if is_second_body || earlier.result != result {
            let fault = if is_second_body {
                "is already defined"
            } else {
                "was declared with another result type"
            };
            let error =
                Diagnostic::error(name.span, format!("`{}` {fault}", &self.names[name.symbol]));
            let earlier = earlier.written.name.span;
            return Err(self.report(error.with_label(earlier, "here")));
        }
        if written.body.is_some() {
            for (parameter, first) in parameters.iter_mut().zip(earlier.parameters.iter()) {
                parameter.default = parameter.default.or(first.default);
            }
            (earlier.written, earlier.parameters, earlier.horizon, earlier.scope) =
                (written, parameters.into(), horizon, here);
        }
        Ok(true)
    }

    fn signature(&mut self, written: &'a ast::Function) -> Lowered<(Vec<Parameter<'a>>, Type)> {
        let result = self.resolve_type(&written.result)?.ty;
        let result = self.array_type(result, &written.result_dimensions)?;
        let parameters =
            written.parameters.iter().map(|ast::Parameter { ty: written, declarator }| {
                self.check_work()?;
                let common = self.resolve_type(written)?;
                let ty = self.type_or_table(common.ty, &declarator.dimensions)?;
                if ty == Type::Void {
                    return Err(self.error(written.span, "a parameter cannot be `void`"));
                }
                let is_groupshared = written.modifiers.has(Modifiers::GROUPSHARED);
                let is_out = written.modifiers.has(Modifiers::OUT) || is_groupshared;
                let is_in = written.modifiers.has(Modifiers::IN) || is_groupshared || !is_out;
                Ok(Parameter {
                    ty,
                    is_in,
                    is_out,
                    is_groupshared,
                    is_const: common.is_const,
                    default: declarator.initializer.as_ref(),
                })
            });
        Ok((parameters.collect::<Lowered<_>>()?, result))
    }

    /// A function that takes an interface is a template for the structs that it is given.
    pub(super) fn with_interfaces_resolved(
        &mut self,
        id: FunctionId,
        arguments: &[Operand],
    ) -> FunctionId {
        let general = &self.functions[id.0];
        let is_resolved = |pair: (&Parameter, &Operand)| {
            self.is_interface(pair.0.ty) && matches!(pair.1.ty, Type::Struct(_))
        };
        if !general.parameters.iter().zip(arguments).any(is_resolved) {
            return id;
        }
        let mut parameters = general.parameters.to_vec();
        for (parameter, argument) in parameters.iter_mut().zip(arguments) {
            if is_resolved((parameter, argument)) {
                parameter.ty = argument.ty;
            }
        }
        let known = general
            .resolved
            .iter()
            .find(|known| self.functions[known.0].takes_same_types(&parameters))
            .copied();
        self.code.work += general.resolved.len() as u64;
        known.unwrap_or_else(|| {
            let (routines, summary, resolved) = Default::default();
            let instance = Function {
                parameters: parameters.into(),
                is_instance: true,
                routines,
                summary,
                resolved,
                ..self.functions[id.0]
            };
            let new = FunctionId(self.functions.len());
            self.functions.push(instance);
            self.functions[id.0].resolved.push(new);
            new
        })
    }

    /// A function that no scope lists yet.
    pub(super) fn new_function(
        &mut self,
        written: &'a ast::Function,
        owner: Option<Type>,
    ) -> Lowered<FunctionId> {
        let (parameters, result) = self.signature(written)?;
        self.functions.push(Function {
            written,
            first: written,
            scope: self.frame.scope,
            horizon: None,
            owner: owner.filter(|_| !written.result.modifiers.has(Modifiers::STATIC)),
            parameters: parameters.into(),
            result,
            is_instance: self.expansion_depth > 0,
            routines: FxHashMap::default(),
            summary: None,
            resolved: Vec::new(),
        });
        Ok(FunctionId(self.functions.len() - 1))
    }
}
