//! Copies the routines that an entry point reaches, lowering each as it is first called.
//!
//! A refusal becomes an error here, unless it stands in a branch that can never run.

use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use groupshared_ir::{
    Arena, Builder, Diagnostic, Function, Handle, Span, Statement, StatementKind, Type, Variable,
};
use groupshared_passes::{Call, Instance, Progress, Source, Specializer, Storage};
use rustc_hash::FxHashSet;

use crate::limits;
use crate::lower::{EntryPoint, Lowered, Lowerer, RoutineId, Stop};

/// Code that names resources by their positions among the declared ones.
pub struct Copies {
    pub functions: Arena<Function>,
    /// With the variables and the resource arrays.
    pub code: Builder,
    pub entry: Handle<Function>,
    pub exports: Vec<Handle<Function>>,
}

pub fn copy(lowerer: &mut Lowerer, entry: &EntryPoint, exports: &[RoutineId]) -> Lowered<Copies> {
    let mut copier = Specializer::new(Routines { lowerer, seen: Seen::default() });
    loop {
        let exports =
            exports.iter().map(|&export| Ok(root(&mut copier, export, entry.span)?.function));
        let exports = exports.collect::<Lowered<_>>()?;
        let entry = entry_with_initializers(&mut copier, entry)?;
        // A template or method that was lowered on the way may have written to one of those.
        let Routines { lowerer, seen } = &mut copier.source;
        let is_changed =
            |&it: &Handle<Variable>| lowerer.variable_facts(it).unchanged_table().is_none();
        if !mem::take(seen).replaced.iter().any(is_changed) && !copier.is_stale() {
            return Ok(Copies { functions: copier.functions, code: copier.code, entry, exports });
        }
        copier = copier.restarted();
    }
}

fn root(
    copier: &mut Specializer<Routines>,
    function: RoutineId,
    site: Span,
) -> Lowered<Rc<Instance>> {
    copier.specialize(Call { function, site }, (), [])?.ok_or(Stop)
}

fn entry_with_initializers(
    copier: &mut Specializer<Routines>,
    entry: &EntryPoint,
) -> Lowered<Handle<Function>> {
    let main = root(copier, entry.routine, entry.span)?;
    let mut main_code = mem::take(&mut copier.functions[main.function]);
    let (mut prologue, mut size) = (Vec::new(), main.size);
    // An initialiser can only need earlier ones.
    while let Some(routine) = copier.source.seen.initializers.pop_last() {
        let initializer = root(copier, routine, entry.span)?;
        size = size.saturating_add(initializer.size);
        prologue.push((routine, initializer.function));
    }
    prologue.sort();
    let call = |(_, function)| {
        let kind = StatementKind::Call { function, arguments: Vec::new(), results: Vec::new() };
        Statement { kind, span: copier.functions[function].span }
    };
    main_code.body.splice(..0, prologue.into_iter().map(call));
    if size > limits::INLINED_SIZE {
        let message = format!(
            "the shader is too large: it has over {} operations once its calls are inlined",
            limits::INLINED_SIZE
        );
        return Err(copier.source.lowerer.give_up(entry.span, message));
    }
    Ok(copier.functions.push(main_code))
}

struct Routines<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    seen: Seen,
}

/// What one round of copying has come across.
#[derive(Default)]
struct Seen {
    /// The variables for which tables have stood in.
    replaced: Vec<Handle<Variable>>,
    /// Those of the statics that have been used, and are yet to be copied.
    initializers: BTreeSet<RoutineId>,
    routines: FxHashSet<RoutineId>,
}

impl Source for Routines<'_, '_> {
    type Context = ();
    type Function = Rc<Function>;
    type Error = Stop;

    fn function(&mut self, calls: &[Call]) -> Lowered<Option<Rc<Function>>> {
        let (&Call { function: routine, site }, callers) = calls.split_last().ok_or(Stop)?;
        if let Some(refusal) = self.lowerer.refusal_of(routine).cloned() {
            // The first two are the entry point's wrapper, and the entry point itself.
            let calls = callers.iter().skip(2).take(3);
            self.lowerer.report(calls.fold(refusal, |refusal, call| {
                refusal.with_label(call.site, "reached through this call")
            }));
            return Ok(None);
        }
        let code = self.lowerer.routine_code(routine, site)?;
        if callers.iter().any(|caller| self.lowerer.is_same_function(caller.function, routine)) {
            let error = Diagnostic::error(
                site,
                format!("this call of `{}` is recursive, which HLSL does not allow", code.name),
            );
            return Err(self.lowerer.report(error.with_label(code.span, "defined here")));
        }
        self.seen.routines.insert(routine);
        Ok(Some(code))
    }

    fn variable(&self, variable: Handle<Variable>) -> &Variable {
        &self.lowerer.code.variables[variable]
    }

    fn copies(&mut self, variable: Handle<Variable>) {
        let initializer = self.lowerer.variable_facts(variable).initializer;
        self.seen.initializers.extend(initializer.filter(|it| !self.seen.routines.contains(it)));
    }

    fn storage(&mut self, (): (), variable: Handle<Variable>) -> Storage {
        let facts = self.lowerer.variable_facts(variable);
        match facts.unchanged_table() {
            _ if self.lowerer.keeps(self.variable(variable)) => match facts.is_set_once() {
                true => Storage::SetOnceAndKept,
                false => Storage::Shared,
            },
            Some(table) => {
                self.seen.replaced.push(variable);
                Storage::Table(table)
            }
            None if facts.is_set_once() => Storage::SetOnce,
            None => Storage::Shared,
        }
    }

    /// Devices inline, and would only get more code to go through.
    fn builds_in(&self, _: Type) -> bool {
        false
    }

    fn progress(&mut self, Progress { steps, depth, span }: Progress) -> Lowered<()> {
        if depth > limits::INLINED_DEPTH {
            let message =
                format!("calls and blocks may be nested at most {} deep", limits::INLINED_DEPTH);
            return Err(self.lowerer.give_up(span, message));
        }
        self.lowerer.code.work += steps;
        self.lowerer.code.span = span;
        self.lowerer.check_work()
    }
}
