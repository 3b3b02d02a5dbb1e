//! Statements that do not branch.

use groupshared_ir::{Scalar, Type};

use super::expression::Wanted;
use super::{Function, Generator, Variable};
use crate::{Feature, marked};

/// No call is added to a function in which a thread may already run this many statements.
const COST_LIMIT: u32 = 1200;

impl Generator {
    /// Writes about `count` statements, nested ones included.
    pub(super) fn statements(&mut self, count: u32) -> String {
        let end = self.statements_left.saturating_sub(count);
        let mut text = String::new();
        while self.statements_left > end {
            self.statements_left -= 1;
            self.footprint.cost += self.flow.repeats;
            text += &marked::statement(&self.statement(self.statements_left - end));
        }
        text
    }

    /// `room` is the number of statements that it may hold.
    fn statement(&mut self, room: u32) -> String {
        self.choose(
            room,
            &[
                (12, |g, _| Some(g.declaration())),
                (2, |g, _| g.array_declaration()),
                (16, |g, _| g.assignment()),
                (4, |g, _| {
                    let ty = g.any_type();
                    let value = g.varying(ty);
                    Some(g.fold(&value, ty))
                }),
                (8, Self::branch),
                (5, Self::repetition),
                (2, Self::switch),
                (5, |g, _| g.jump()),
                (3, |g, _| g.call_statement()),
                (7, |g, _| Some(g.buffer_store())),
                (2, |g, _| Some(g.element_copy())),
                (2, |g, _| g.texture_store()),
                (3, |g, _| g.atomic()),
                (1, |g, _| g.counter_step()),
                (1, |g, _| g.shuffle()),
                (3, |g, _| g.table_store()),
                (4, |g, _| g.derivative()),
                (2, |g, _| g.barrier()),
                (8, Self::phase),
                (20, |g, _| g.phase_write()),
            ],
        )
    }

    fn declaration(&mut self) -> String {
        let mut variable = Variable::new(&self.name("v"), self.any_type());
        variable.is_uniform = self.one_in(4);
        let value = self.value(variable.ty, variable.is_uniform);
        let text = format!("{} {} = {value};", variable.ty, variable.name);
        self.scope.push(variable);
        text
    }

    fn array_declaration(&mut self) -> Option<String> {
        self.needs(Feature::Arrays)?;
        let mut array = Variable::new(&self.name("a"), self.any_type());
        let (ty, name) = (array.ty, array.name.clone());
        array.dimensions = self.pick(&[&[2][..], &[3], &[4], &[7], &[2, 3], &[40]]).to_vec();
        let sizes: String = array.dimensions.iter().map(|length| format!("[{length}]")).collect();
        let count: u32 = array.dimensions.iter().product();
        let list = |g: &mut Self, item: fn(&mut Self, Type) -> String| {
            (0..count).map(|_| item(g, ty)).collect::<Vec<_>>().join(", ")
        };
        let text = if let Some(source) = self.variable(|v| !v.dimensions.is_empty() && v.ty == ty) {
            array.dimensions = source.dimensions;
            let sizes: String =
                array.dimensions.iter().map(|length| format!("[{length}]")).collect();
            format!("{ty} {name}{sizes} = {};", source.name)
        } else if self.one_in(4) {
            (array.is_uniform, array.is_assignable) = (true, false);
            format!("static const {ty} {name}{sizes} = {{ {} }};", list(self, Self::literal))
        } else if count > 8 {
            let first = self.varying(ty);
            format!(
                "{ty} {name}{sizes} = ({ty}{sizes})0; {name}[{}] = {first};",
                self.below(count, false)
            )
        } else {
            let leaf = |g: &mut Self, ty| g.expression(Wanted { ty, is_uniform: false, depth: 0 });
            format!("{ty} {name}{sizes} = {{ {} }};", list(self, leaf))
        };
        self.scope.push(array);
        Some(text)
    }

    fn assignment(&mut self) -> Option<String> {
        let is_together = self.flow.is_uniform;
        let variable = self.variable(|v| v.is_assignable && (is_together || !v.is_uniform))?;
        let place = self.element(&variable, variable.is_uniform);
        Some(self.update(&place, variable.ty, variable.is_uniform))
    }

    /// Changes a place, or part of it.
    pub(super) fn update(&mut self, place: &str, ty: Type, is_uniform: bool) -> String {
        let (place, ty) = match self.rng.u32(..6) {
            0 if ty.components > 1 && self.has(Feature::Extensions) => {
                let component = self.below(ty.components.into(), is_uniform);
                (format!("{place}[{component}]"), ty.with_components(1))
            }
            1 if ty.components > 1 => {
                let mut letters = ['x', 'y', 'z', 'w'][..ty.components.into()].to_vec();
                self.rng.shuffle(&mut letters);
                let count = self.rng.u8(1..=ty.components);
                let letters: String = letters[..count.into()].iter().collect();
                (format!("{place}.{letters}"), ty.with_components(count))
            }
            _ => (place.to_owned(), ty),
        };
        let op = match ty.scalar.is_integer() {
            true => self.pick(&["=", "=", "+=", "+=", "-=", "^="]),
            false => "=",
        };
        format!("{place} {op} {};", self.value(ty, is_uniform))
    }

    /// Mixes a value into the thread's hash.
    pub(super) fn fold(&self, value: &str, ty: Type) -> String {
        let words = ty.with_scalar(Scalar::U32);
        let value = match ty.scalar {
            Scalar::I64 | Scalar::U64 => format!("{words}({value} * 0x100000003ull >> 32)"),
            float if float.is_float() => format!("{words}({value} * 8 + 256)"),
            _ => format!("{words}({value})"),
        };
        match ty.components {
            1 => format!("acc = acc * 31 + {value};"),
            _ if !self.has(Feature::Extensions) => format!("acc = acc * 31 + Weigh({value});"),
            count => {
                let weights = ["3", "5", "7", "11"][..count.into()].join(", ");
                format!("acc = acc * 31 + dot({value}, {words}({weights}));")
            }
        }
    }

    /// Folds most of the variables from `first` on, as they go out of scope.
    pub(super) fn fold_locals(&mut self, first: usize) -> String {
        let mut text = String::new();
        for index in first..self.scope.len() {
            if !self.one_in(3) {
                let variable = self.scope[index].clone();
                let element = self.element(&variable, false);
                text += &marked::statement(&self.fold(&element, variable.ty));
            }
        }
        self.scope.truncate(first);
        text
    }

    fn call_statement(&mut self) -> Option<String> {
        let (call, result) = self.call(self.flow.is_uniform)?;
        let variable = Variable::new(&self.name("v"), result);
        let text = format!("{result} {} = {call};", variable.name);
        self.scope.push(variable);
        Some(text)
    }

    /// A call inside an expression, where `&&` or `?:` may skip it in some threads.
    pub(super) fn call_value(&mut self, wanted: Wanted) -> Option<String> {
        let (call, result) = (!wanted.is_uniform).then(|| self.call(false))??;
        Some(self.convert(&call, result, wanted.ty))
    }

    fn call(&mut self, is_together: bool) -> Option<(String, Type)> {
        let Function { name, result, parameters, is_collective, footprint } =
            self.rng.choice(&self.functions)?.clone();
        let cost = self.footprint.cost + footprint.cost * self.flow.repeats;
        let meets_phase = self.flow.phase.is_some() && (is_collective || footprint.reads_shared);
        if cost > COST_LIMIT || meets_phase || (is_collective && !is_together) {
            return None;
        }
        let mut arguments = Vec::new();
        for (modifier, Variable { ty, is_uniform, .. }) in parameters {
            arguments.push(if modifier == "in" {
                self.expression(Wanted { ty, is_uniform, depth: 0 })
            } else {
                let variable = self.variable(|v| v.is_assignable && !v.is_uniform && v.ty == ty)?;
                self.element(&variable, false)
            });
        }
        self.footprint.cost = cost;
        self.footprint.reads_shared |= footprint.reads_shared;
        Some((format!("{name}({})", arguments.join(", ")), result))
    }
}
