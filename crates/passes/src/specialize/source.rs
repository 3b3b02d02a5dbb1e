//! Where the functions to copy come from.

use std::hash::Hash;
use std::ops::Deref;

use groupshared_ir::{Bits, Function, Handle, Span, Type, Variable};

/// Supplies code on demand, so that what is never reached need never be made.
///
/// Its functions may be drafts: a constant needs no `Let`, and any other value that lacks one reads
/// as zero. Its handles of functions and variables are its own.
pub trait Source {
    /// What a copy is made for besides its arguments. Callees get their caller's.
    type Context: Copy + Eq + Hash;
    type Function: Deref<Target = Function>;
    type Error;

    /// The function of the last of `calls`, which lead to it. `None` drops that call, which must
    /// have no results. This is where recursion must be refused.
    fn function(&mut self, calls: &[Call]) -> Result<Option<Self::Function>, Self::Error>;

    fn variable(&self, variable: Handle<Variable>) -> &Variable;

    /// Called when a variable gets a copy.
    fn copies(&mut self, _variable: Handle<Variable>) {}

    fn storage(&mut self, context: Self::Context, variable: Handle<Variable>) -> Storage;

    /// Whether a constant argument of this type is worth a copy of the function.
    fn builds_in(&self, ty: Type) -> bool;

    /// Called for each statement, so that the source can hold the work to its limits.
    fn progress(&mut self, _progress: Progress) -> Result<(), Self::Error> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Call {
    pub function: Handle<Function>,
    pub site: Span,
}

/// What becomes of a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    /// One variable serves every copy.
    Shared,
    /// Each copy of a function gets its own.
    PerCopy,
    /// Its only store is of the whole, in the block that declares it. Loads become that value.
    SetOnce,
    /// The same, but the variable stays for a debugger to see.
    SetOnceAndKept,
    /// It always equals this constant table, which takes its place.
    Table(Handle<Variable>),
    /// It always has this value.
    Constant([Bits; 4]),
}

#[derive(Clone, Copy)]
pub struct Progress {
    /// Since the last report: about one for each statement.
    pub steps: u64,
    /// Of blocks and calls, from the first function on.
    pub depth: u32,
    pub span: Span,
}
