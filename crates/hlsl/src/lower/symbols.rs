//! Records which variable of the source each IR variable is a part of.
//!
//! Most code of a file is never linked, so a declaration only leaves a note. Names, types and scopes
//! are worked out at the end, for the parts that remain.

use groupshared_ir::{
    self as ir, Composition, DebugInfo, Handle, Meaning, Module, Part, Scope, SourceType, Span,
    Symbol, Variable,
};
use rustc_hash::FxHashMap;

use super::entity::{Entity, ScopeId};
use super::operand::Variables;
use super::{Location, Lowerer, Operand};
use crate::syntax;
use crate::syntax::ast::Name;
use crate::types::{Numeric, Type, abridged};

/// What is kept for a debugger.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Debugging {
    Off,
    /// Where statements begin, and the variables that remain anyway.
    Steps,
    Everything,
}

pub(super) struct Declared {
    /// Absent for `this` and for a step.
    name: Option<syntax::Symbol>,
    span: Span,
    ty: Type,
    scope: ScopeId,
    meaning: Meaning,
}

/// The first IR variable of a place that is a whole variable.
fn first_variable(place: &Operand) -> Option<Handle<Variable>> {
    match &place.location {
        Location::Variables(Variables { first, indices, .. }) if indices.is_empty() => Some(*first),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// Notes a name that is being declared in the current scope, if a debugger can show it.
    pub(super) fn add_symbol(&mut self, name: Name, entity: &Entity) {
        let (name, span) = (Some(name.symbol), name.span);
        match *entity {
            Entity::Global { ty, first, .. } => self.add_variable(name, span, ty, Some(first)),
            Entity::Local(ref local, _) => {
                self.add_variable(name, span, local.ty, first_variable(local))
            }
            Entity::Constant(ref constant)
                if self.debugging != Debugging::Off
                    && !self.types.bulk(constant.ty).has_objects =>
            {
                self.note(name, span, constant.ty, Meaning::Constant(constant.rows.to_vec()));
            }
            _ => {}
        }
    }

    pub(super) fn add_this(&mut self, object: &Operand) {
        if self.debugging != Debugging::Off {
            self.add_variable(None, object.span, object.ty, first_variable(object));
        }
    }

    fn add_variable(
        &mut self,
        name: Option<syntax::Symbol>,
        span: Span,
        ty: Type,
        first: Option<Handle<Variable>>,
    ) {
        let count = self.types.bulk(ty).leaves as usize;
        let Some(first) = first.filter(|_| count > 0) else { return };
        match self.code.variables[first].part {
            None => {
                let symbol = self.note(name, span, ty, Meaning::Variable);
                let leaves = &mut self.code.variables.as_mut_slice()[first.index()..][..count];
                (0..)
                    .zip(leaves)
                    .for_each(|(index, leaf)| leaf.part = Some(Part { symbol, index }));
            }
            Some(part) if self.debugging != Debugging::Off => {
                _ = self.note(name, span, ty, Meaning::Alias(part))
            }
            Some(_) => {}
        }
    }

    /// Comes before the code of whatever a debugger can stop at.
    pub(super) fn mark_step(&mut self, span: Span) {
        if self.debugging != Debugging::Off {
            let symbol = self.note(None, span, Numeric::UINT.into(), Meaning::Step);
            let marker = Variable::temporary(ir::Type::U32, Vec::new(), ir::Space::Local, span);
            let part = Some(Part { symbol, index: 0 });
            let marker = self.code.variables.push(Variable { part, ..marker });
            self.at(span, |this| this.code.push(ir::StatementKind::Declare(marker)));
        }
    }

    fn note(
        &mut self,
        name: Option<syntax::Symbol>,
        span: Span,
        ty: Type,
        meaning: Meaning,
    ) -> Handle<Symbol> {
        self.symbols.push(Declared { name, span, ty, scope: self.frame.scope, meaning });
        Handle::new(self.symbols.len() - 1)
    }

    /// Whether a variable stays for a debugger, even if nothing depends on it.
    pub fn keeps(&self, variable: &Variable) -> bool {
        let Some(part) = variable.part else { return false };
        match self.debugging {
            Debugging::Off => false,
            Debugging::Steps => self.symbols[part.symbol.index()].meaning == Meaning::Step,
            Debugging::Everything => variable.ty != ir::Type::RESOURCE,
        }
    }

    /// Moves a local out into the current scope.
    pub(super) fn widen_symbol(&mut self, local: &Operand) {
        let first = first_variable(local).filter(|_| self.types.bulk(local.ty).leaves > 0);
        if let Some(part) = first.and_then(|first| self.code.variables[first].part) {
            self.symbols[part.symbol.index()].scope = self.frame.scope;
        }
    }

    /// Gives the module the symbols that its parts refer to.
    pub fn describe_symbols(&self, module: &mut Module) {
        let (info, symbols, scopes, types) = Default::default();
        let mut describer = Describer { lowerer: self, info, symbols, scopes, types };
        // So they keep their handles, by which aliases name them.
        for note in (0..self.symbols.len()).filter(|_| self.debugging != Debugging::Off) {
            describer.symbol(Handle::new(note));
        }
        let of_variables = module.variables.as_mut_slice().iter_mut().flat_map(|it| &mut it.part);
        let values = module.functions.as_mut_slice().iter_mut().flat_map(|it| &mut it.named_values);
        for part in of_variables.chain(values.map(|named| &mut named.1)) {
            part.symbol = describer.symbol(part.symbol);
        }
        module.debug = describer.info.into();
    }
}

struct Describer<'l, 'a> {
    lowerer: &'l Lowerer<'a>,
    info: DebugInfo,
    symbols: FxHashMap<Handle<Symbol>, Handle<Symbol>>,
    scopes: FxHashMap<ScopeId, Handle<Scope>>,
    types: FxHashMap<Type, Handle<SourceType>>,
}

impl Describer<'_, '_> {
    fn symbol(&mut self, note: Handle<Symbol>) -> Handle<Symbol> {
        if let Some(&known) = self.symbols.get(&note) {
            return known;
        }
        let Declared { name, span, ty, scope, ref meaning } = self.lowerer.symbols[note.index()];
        let unnamed = if *meaning == Meaning::Step { "" } else { "this" };
        let symbol = Symbol {
            name: name.map_or(unnamed, |name| abridged(self.lowerer.text(name))).into(),
            ty: self.ty(ty),
            scope: self.scope(scope),
            span,
            meaning: meaning.clone(),
        };
        *self.symbols.entry(note).or_insert(self.info.symbols.push(symbol))
    }

    fn scope(&mut self, id: ScopeId) -> Option<Handle<Scope>> {
        if let Some(&known) = self.scopes.get(&id) {
            return Some(known);
        }
        let span = self.lowerer.scopes.extent(id)?;
        let parent = self.lowerer.scopes.parent(id).and_then(|parent| self.scope(parent));
        // A function's body and its parameters are one scope to a reader.
        let same = parent.filter(|&parent| self.info.scopes[parent].span == span);
        let scope = same.unwrap_or_else(|| self.info.scopes.push(Scope { parent, span }));
        Some(*self.scopes.entry(id).or_insert(scope))
    }

    fn ty(&mut self, ty: Type) -> Handle<SourceType> {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let types = &self.lowerer.types;
        let composition = match (ty, types.numeric(ty)) {
            (_, Some(matrix)) if matrix.is_matrix() => {
                Composition::Matrix { row: matrix.row(), rows: matrix.rows() }
            }
            (_, Some(vector)) => Composition::Whole(vector.row()),
            (Type::Array(array), _) => {
                let array = types.arrays[array];
                Composition::Array { element: self.ty(array.element), length: array.length }
            }
            (Type::Struct(record), _) => {
                let fields = types.structs[record].fields.iter().filter(|it| !it.is_padding());
                let fields = fields.map(|field| ir::Field {
                    name: abridged(&field.name).into(),
                    ty: self.ty(field.ty),
                    first_part: field.first_leaf,
                    bits: field.bits.map(|bits| bits.first..bits.first + bits.count),
                });
                Composition::Struct(fields.collect())
            }
            _ => Composition::Whole(ir::Type::RESOURCE),
        };
        let described = SourceType { name: abridged(&types.name(ty)).into(), composition };
        *self.types.entry(ty).or_insert(self.info.types.push(described))
    }
}
