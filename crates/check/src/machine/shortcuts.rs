//! Arithmetic and plain locals are most of any kernel, so what they need is looked up beforehand.
//!
//! A shortcut does what [`Machine::evaluate`] or [`Machine::store`] would while nothing is poisoned.

use groupshared_ir::{Bits, Expression, Function, Handle, Module, Place, Space, Value, Variable};

use super::storage::Storage;
use super::{Machine, Register};
use crate::homes::Home;
use crate::lanewise::{self, Kernel};
use crate::scalar;

pub enum Shortcut {
    InPlace,
    Binary { operands: [Register; 2], kernel: Option<Kernel<2>>, function: fn(Bits, Bits) -> Bits },
    Load(Handle<Variable>),
    None,
}

impl Shortcut {
    /// One for each value.
    pub fn all(module: &Module, function: &Function, homes: &[Home]) -> Vec<Self> {
        let shortcut = |(value, home): (Value, &Home)| match function.values[value].expression {
            _ if home.is_in_place => Self::InPlace,
            Expression::Binary(op, a, b) => {
                let operands = [a, b].map(|operand| homes[operand.index()].register);
                let ty = operands[0].ty.scalar;
                Self::Binary {
                    operands,
                    kernel: lanewise::binary(op, ty),
                    function: scalar::binary(op, ty),
                }
            }
            Expression::Load(ref place)
                if is_whole(place)
                    && module.variables[place.variable].space != Space::GroupShared =>
            {
                Self::Load(place.variable)
            }
            _ => Self::None,
        };
        function.values.handles().zip(homes).map(shortcut).collect()
    }
}

fn is_whole(place: &Place) -> bool {
    place.indices.is_empty() && place.component.is_none()
}

impl Machine<'_> {
    /// Whether that has made the value.
    #[inline(always)]
    pub(super) fn evaluate_quickly(&mut self, value: Value, lanes: &[usize]) -> bool {
        let (registers, out) = (&mut self.registers, &self.frame.homes[value.index()].register);
        match &self.frame.shortcuts[value.index()] {
            Shortcut::InPlace => true,
            _ if registers.has_poison => false,
            Shortcut::Binary { operands: [a, b], kernel, function } => {
                registers.begin(out);
                registers.map(out, [a, b], lanes, *kernel, |[a, b]| function(a, b));
                true
            }
            Shortcut::Load(variable) => {
                let storage = &self.variables[variable.index()];
                registers.begin(out);
                (0..out.components()).all(|index| {
                    let column = storage.plain_column(index, lanes);
                    column.map(|it| registers.assign(out.component(index), it, lanes)).is_some()
                })
            }
            Shortcut::None => false,
        }
    }

    /// If it cannot store the value, it may have stored part.
    #[inline(always)]
    pub(super) fn store_quickly(&mut self, place: &Place, value: Value, lanes: &[usize]) -> bool {
        self.will_write(place.variable);
        let value = &self.frame.homes[value.index()].register;
        let Storage::Own(own) = &mut self.variables[place.variable.index()] else { return false };
        is_whole(place)
            && (0..value.components()).all(|index| {
                let column = self.registers.plain_column(value.component(index));
                column.map(|column| own.assign(index, column, lanes)).is_some()
            })
    }
}
