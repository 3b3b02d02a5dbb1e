//! Looks at each statement just after it has run, for a purpose other than finding mistakes.

use groupshared_ir::{
    Address, AtomicTarget, Expression, Handle, Place, Resource, Statement, StatementKind, Type,
    Value,
};

use super::control::Flow;
use super::{Costs, Machine};
use crate::checker::Task;

#[derive(Clone)]
pub enum Observer {
    Writer(Writer),
    Costs(Costs),
}

/// Finds the last thread to write the texel at a byte of a memory.
#[derive(Clone)]
pub struct Writer {
    pub memory: usize,
    pub byte: usize,
    /// `SV_GroupID` and the lane.
    pub last: Option<([u32; 3], usize)>,
}

/// What a statement reads or changes, other than values.
#[derive(Clone, Copy)]
pub struct Touch<'a> {
    pub target: Touched<'a>,
    /// What is loaded or stored. For an atomic, what was there before.
    pub value: Value,
    pub is_change: bool,
    pub is_atomic: bool,
}

#[derive(Clone, Copy)]
pub enum Touched<'a> {
    Variable(&'a Place),
    Buffer(Address),
    Texel { resource: Value, coordinate: Value, level: Option<Value> },
}

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn observe(&mut self, statement: &'a Statement, flow: &Flow<'a>) {
        let Task::Execute(observer) = self.checker.task_mut() else { return };
        let mut observer = observer.take();
        match &mut observer {
            Some(Observer::Writer(writer)) => self.note_writer(writer, statement, &flow.active),
            Some(Observer::Costs(costs)) => self.note_costs(costs, statement, flow),
            None => {}
        }
        *self.checker.task_mut() = Task::Execute(observer);
    }

    fn note_writer(&self, writer: &mut Writer, statement: &'a Statement, lanes: &[usize]) {
        let Some(Touch {
            target: Touched::Texel { resource, coordinate, .. },
            is_change: true,
            ..
        }) = self.touch(statement)
        else {
            return;
        };
        let writes_it = |&&lane: &&usize| {
            self.resource_in(resource, lane).and_then(|it| self.image(it)).is_some_and(|image| {
                let position =
                    image.position(self.registers.vector(self.register(coordinate), lane));
                image.memory == writer.memory
                    && image.bytes(position, 0).is_some_and(|bytes| bytes.start == writer.byte)
            })
        };
        if let Some(&lane) = lanes.iter().rfind(writes_it) {
            writer.last = Some((self.checker.group(), lane));
        }
    }

    pub(super) fn touch(&self, statement: &'a Statement) -> Option<Touch<'a>> {
        let texel = |resource, coordinate, level| Touched::Texel { resource, coordinate, level };
        let (target, value, is_change, is_atomic) = match statement.kind {
            StatementKind::Store { ref place, value } => {
                (Touched::Variable(place), value, true, false)
            }
            StatementKind::BufferStore { address, value } => {
                (Touched::Buffer(address), value, true, false)
            }
            StatementKind::TexelStore { resource, coordinate, value } => {
                (texel(resource, coordinate, None), value, true, false)
            }
            StatementKind::Let(value) => match self.frame.function.values[value].expression {
                Expression::Load(ref place) => (Touched::Variable(place), value, false, false),
                Expression::BufferLoad(address) => (Touched::Buffer(address), value, false, false),
                Expression::TexelLoad { resource, coordinate, level } => {
                    (texel(resource, coordinate, level), value, false, false)
                }
                Expression::Atomic { ref target, .. } => {
                    let target = match *target {
                        AtomicTarget::Variable(ref place) => Touched::Variable(place),
                        AtomicTarget::Buffer(address) => Touched::Buffer(address),
                        AtomicTarget::Texel { resource, coordinate } => {
                            texel(resource, coordinate, None)
                        }
                    };
                    (target, value, true, true)
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(Touch { target, value, is_change, is_atomic })
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.register(value).ty
    }

    pub(super) fn word_in(&self, value: Value, lane: usize) -> u32 {
        self.registers.get(self.register(value), lane) as u32
    }

    pub(super) fn resource_in(&self, value: Value, lane: usize) -> Option<Handle<Resource>> {
        Resource::numbered(self.word_in(value, lane).into())
    }

    /// The buffer and the byte of its view, which may be out of range.
    pub(super) fn byte_in(&self, address: Address, lane: usize) -> Option<(Handle<Resource>, u64)> {
        let resource = self.resource_in(address.resource, lane)?;
        let [element, offset] = [address.element, address.offset]
            .map(|it| it.map_or(0, |it| u64::from(self.word_in(it, lane))));
        let stride = u64::from(self.stride(resource).unwrap_or(0));
        Some((resource, element * stride + offset + u64::from(address.constant)))
    }
}
