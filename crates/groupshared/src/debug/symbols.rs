//! Leads from the names of a module that is compiled for debugging to its variables.

use groupshared_ir::{Handle, Meaning, Module, Part, Space, Symbol, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Symbols<'a> {
    pub module: &'a Module,
    variables: FxHashMap<Part, Handle<Variable>>,
    /// Of each symbol that has a variable left.
    spaces: FxHashMap<Handle<Symbol>, &'a Space>,
}

impl<'a> Symbols<'a> {
    pub fn of(module: &'a Module) -> Self {
        let parts = || module.variables.iter().filter_map(|(handle, it)| Some((it.part?, handle)));
        let spaces = parts().map(|(part, it)| (part.symbol, &module.variables[it].space)).collect();
        Self { module, variables: parts().collect(), spaces }
    }

    pub fn variable(&self, part: Part) -> Option<Handle<Variable>> {
        self.variables.get(&part).copied()
    }

    /// The step that a variable's `Declare` marks, if it does.
    pub fn step_of(&self, variable: Handle<Variable>) -> Option<Handle<Symbol>> {
        let symbol = self.module.variables[variable].part?.symbol;
        (self.module.debug.symbols[symbol].meaning == Meaning::Step).then_some(symbol)
    }

    pub fn is_groupshared(&self, symbol: Handle<Symbol>) -> bool {
        self.spaces.get(&symbol) == Some(&&Space::GroupShared)
    }

    /// Those that have a value to show, in the order of declaration.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (Handle<Symbol>, &'a Symbol)> {
        self.module.debug.symbols.iter().filter(|(handle, symbol)| match &symbol.meaning {
            Meaning::Variable => self.spaces.contains_key(handle),
            Meaning::Alias(part) => self.spaces.contains_key(&part.symbol),
            Meaning::Constant(_) => true,
            Meaning::Step => false,
        })
    }

    /// The parameters and locals that a step can see, in the order of declaration.
    pub fn locals(&self, step: Handle<Symbol>) -> Vec<Handle<Symbol>> {
        let info = &self.module.debug;
        let scopes = std::iter::successors(info.symbols[step].scope, |&it| info.scopes[it].parent);
        let (scopes, mut names): (Vec<_>, _) = (scopes.collect(), FxHashSet::default());
        let is_seen = |(handle, symbol): &(_, &'a Symbol)| {
            *handle < step
                && symbol.scope.is_some_and(|it| scopes.contains(&it))
                && names.insert(&symbol.name)
        };
        let mut seen: Vec<_> = self.all().rev().filter(is_seen).map(|(handle, _)| handle).collect();
        seen.reverse();
        seen
    }
}
