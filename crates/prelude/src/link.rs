//! Replaces statements of a module by calls to the prelude.
//!
//! A routine is copied for its [`Site`] and its constant arguments. Those decide most of its
//! branches, so only the code that can run is copied.

use std::convert::Infallible;
use std::mem;

use groupshared_ir::{
    self as ir, Builder, Expression, Function, Handle, Module, Resource, Scalar, Space, Span,
    StatementKind, Type, Value, Variable,
};
use groupshared_passes::{Argument, Call, Source, Specializer, Storage};
use smallvec::SmallVec;

use crate::library::Library;
use crate::relocate::relocate;
use crate::routine::Routine;
use crate::site::Site;

/// Offers `replace` every statement of the module. It may emit code before the statement, redefine
/// a value, and returns the statement to keep, if any. Only routines with a site read `parameters`.
pub(crate) fn link(
    module: &mut Module,
    parameters: Handle<Resource>,
    mut replace: impl FnMut(&mut Linker, StatementKind) -> Option<StatementKind>,
) {
    let mut copier = Specializer::new(Library::get());
    copier.code.variables = mem::take(&mut module.variables);
    copier.code.resource_arrays = mem::take(&mut module.resource_arrays);
    let mut linker = Linker { copier, parameters };
    // Each function goes after the copies that it calls.
    let mut moved = Vec::<Handle<Function>>::new();
    for mut function in mem::take(&mut module.functions) {
        ir::rewrite(&mut linker, &mut function, |linker, mut kind| {
            if let StatementKind::Call { function, .. } = &mut kind {
                *function = moved[function.index()];
            }
            if let Some(kept) = replace(linker, kind) {
                linker.code().push(kept);
            }
        });
        moved.push(linker.copier.functions.push(function));
    }
    let Specializer { functions, code, .. } = linker.copier;
    (module.entry, module.functions) = (moved[module.entry.index()], functions);
    (module.variables, module.resource_arrays) = (code.variables, code.resource_arrays);
}

/// Emits code in front of one statement.
pub(crate) struct Linker {
    copier: Specializer<&'static Library>,
    parameters: Handle<Resource>,
}

impl AsMut<Builder> for Linker {
    fn as_mut(&mut self) -> &mut Builder {
        self.code()
    }
}

impl Linker {
    pub fn code(&mut self) -> &mut Builder {
        &mut self.copier.code
    }

    /// Calls a routine, and returns what it returns.
    pub fn call(
        &mut self,
        routine: Routine,
        site: Option<Site>,
        arguments: &[Value],
    ) -> Option<Value> {
        let (mut known, mut passed) = (SmallVec::<[_; 8]>::new(), Vec::new());
        for &argument in arguments {
            let is_word = self.code().type_of(argument) == Type::U32;
            let bits = self.code().constant_of(argument).filter(|_| is_word);
            known.push(bits.map_or(Argument::Unknown, Argument::Constant));
            passed.extend(bits.is_none().then_some(argument));
        }
        let first_copy = self.copier.functions.len();
        let call = Call { function: self.copier.source.routine(routine), site: self.code().span };
        let Ok(instance) = self.copier.specialize(call, site, known);
        let function = instance.expect("the prelude drops no call").function;

        let Specializer { functions, code, .. } = &mut self.copier;
        for copy in &mut functions.as_mut_slice()[first_copy..] {
            // Its spans are in the prelude's own source.
            copy.span = Span::default();
            ir::walk_mut(&mut copy.body, &mut |statement| statement.span = Span::default());
            site.into_iter().for_each(|site| relocate(code, copy, site, self.parameters));
        }
        let result = functions[function].results.first();
        let result = result.map(|&ty| code.define(ty, Expression::CallResult));
        code.push(StatementKind::Call {
            function,
            arguments: passed,
            results: Vec::from_iter(result),
        });
        result
    }

    pub fn evaluate(&mut self, routine: Routine, site: Option<Site>, arguments: &[Value]) -> Value {
        self.call(routine, site, arguments).expect("the routine returns a value")
    }

    pub fn redefine(&mut self, value: Value, expression: Expression) {
        self.code().draft.values[value].expression = expression;
    }

    /// Makes `value` the first components of `source`.
    pub fn take_from(&mut self, value: Value, source: Value) {
        let last = self.code().type_of(value).components - 1;
        let pattern = [0, 1, 2, 3].map(|component| last.min(component));
        self.redefine(value, Expression::Swizzle { value: source, pattern });
    }
}

impl Source for &'static Library {
    type Context = Option<Site>;
    type Function = &'static Function;
    type Error = Infallible;

    fn function(&mut self, calls: &[Call]) -> Result<Option<&'static Function>, Infallible> {
        Ok(calls.last().map(|call| Library::function(self, call.function)))
    }

    fn variable(&self, variable: Handle<Variable>) -> &Variable {
        &self.index.variables[variable]
    }

    fn storage(&mut self, site: Option<Site>, variable: Handle<Variable>) -> Storage {
        match &self.index.variables[variable] {
            Variable { space: Space::Static, name, .. } => {
                let known = site.expect("routines that use statics have a site").constant(name);
                known.map_or(Storage::Shared, Storage::Constant)
            }
            Variable { space: Space::Constant(_), .. } => Storage::Shared,
            _ => Storage::PerCopy,
        }
    }

    /// Floats and signed integers never decide a branch, so copies for them would only add code.
    fn builds_in(&self, ty: Type) -> bool {
        matches!(ty.scalar, Scalar::Bool | Scalar::U32)
    }
}
