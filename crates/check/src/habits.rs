//! How a kernel treats each of its variables.

use groupshared_ir::{Block, Expression, Function, Module, Place, StatementKind};

#[derive(Clone, Copy)]
pub struct Habit {
    /// It has one `Declare`, and every access follows that in its block. So the threads that
    /// are not at the `Declare` have no more use for what it holds.
    pub is_confined: bool,
    /// No access picks a component.
    pub is_accessed_whole: bool,
}

/// One for each variable.
pub fn habits(module: &Module) -> Vec<Habit> {
    let count = module.variables.len();
    let mut survey = Survey {
        habits: vec![Habit { is_confined: true, is_accessed_whole: true }; count],
        is_declared: vec![false; count],
        is_open: vec![false; count],
    };
    for function in module.functions.as_slice() {
        survey.block(function, &function.body);
    }
    survey.habits
}

struct Survey {
    habits: Vec<Habit>,
    is_declared: Vec<bool>,
    is_open: Vec<bool>,
}

impl Survey {
    fn block(&mut self, function: &Function, block: &Block) {
        let mut declared = Vec::new();
        for statement in block {
            match &statement.kind {
                StatementKind::Declare(variable) => {
                    let index = variable.index();
                    self.habits[index].is_confined &= !self.is_declared[index];
                    (self.is_declared[index], self.is_open[index]) = (true, true);
                    declared.push(index);
                }
                StatementKind::Store { place, .. } => self.place(place),
                StatementKind::Copy { from, to } => {
                    [*from, *to].into_iter().for_each(|variable| self.place(&variable.into()));
                }
                &StatementKind::Let(value) => match &function.values[value].expression {
                    Expression::Load(place)
                    | Expression::Atomic {
                        target: groupshared_ir::AtomicTarget::Variable(place),
                        ..
                    } => self.place(place),
                    _ => {}
                },
                other => other.blocks().for_each(|nested| self.block(function, nested)),
            }
        }
        declared.into_iter().for_each(|index| self.is_open[index] = false);
    }

    fn place(&mut self, place: &Place) {
        let habit = &mut self.habits[place.variable.index()];
        habit.is_confined &= self.is_open[place.variable.index()];
        habit.is_accessed_whole &= place.component.is_none();
    }
}
