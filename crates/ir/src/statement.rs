//! Statements and structured control flow.

use crate::{Address, Bits, Function, Handle, Place, Span, Value, Variable};

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// Nothing follows a `Break`, `Continue` or `Return` in its block.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum StatementKind {
    /// Evaluates the value's expression, side effects included. Every value but a parameter or a
    /// call's result has exactly one of these, constants too.
    Let(Value),
    /// Makes a local variable zero and unwritten.
    Declare(Handle<Variable>),
    Store {
        place: Place,
        value: Value,
    },
    /// Copies all of a variable to another of the same type and dimensions. Neither is groupshared.
    Copy {
        from: Handle<Variable>,
        to: Handle<Variable>,
    },
    /// Never of a bool. What falls out of range is dropped.
    BufferStore {
        address: Address,
        value: Value,
    },
    /// Converts four components to the view's format. Dropped if out of range.
    TexelStore {
        resource: Value,
        coordinate: Value,
        value: Value,
    },
    /// `results` are values defined as [`Expression::CallResult`](crate::Expression::CallResult).
    /// The statement's span is the call's site.
    Call {
        function: Handle<Function>,
        arguments: Vec<Value>,
        results: Vec<Value>,
    },
    Barrier(Barrier),
    If {
        condition: Value,
        accept: Block,
        reject: Block,
    },
    /// Runs the case that lists the selector, else the default case if there is one.
    Switch {
        selector: Value,
        cases: Vec<Case>,
    },
    /// Runs `body`, then `continuing`, until a `Break` or `Return`.
    ///
    /// `continuing` cannot see the values of `body`. Outside loops of its own it has no `Continue`
    /// or `Return`, and it may `Break` in one way only: its last statement is an `If` whose `accept`
    /// is that `Break` alone and whose `reject` is empty. That is the test of a `do` loop.
    Loop {
        body: Block,
        continuing: Block,
        hint: LoopHint,
    },
    /// Leaves the innermost `Loop` or `Switch`.
    Break,
    /// Goes on with the innermost loop's `continuing`.
    Continue,
    Return(Vec<Value>),
}

/// One arm of a switch on an `int` or `uint`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Case {
    pub values: Vec<Bits>,
    pub is_default: bool,
    pub body: Block,
    /// Whether the end of `body` goes on into the next case, rather than leaving the switch.
    pub falls_through: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum LoopHint {
    #[default]
    None,
    /// `[unroll]`
    Unroll,
    /// `[loop]`
    Keep,
}

/// It fences some kind of memory, or makes threads wait, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Barrier {
    pub group_memory: bool,
    pub device_memory: bool,
    /// Whether the threads of the group wait for each other.
    pub sync: bool,
}
