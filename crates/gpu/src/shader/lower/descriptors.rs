//! The members of tables. An access to one reads its record, and indexes a [`Shelf`] by that.

use groupshared_ir::{Expression, Handle, Resource, StatementKind, Type};
use groupshared_prelude::{Directory, Member, Treatment};
use naga::BinaryOperator as Op;

use super::Lowering;
use super::bindings::Lens;
use super::builder::Val;
use crate::shader::interface::{Content, Fit, Route, Shelf};

impl Lowering<'_> {
    pub(super) fn member(&self, resource: Handle<Resource>) -> Option<&Member> {
        Member::among(self.members, resource)
    }

    pub(super) fn shelf_of(&self, member: &Member) -> Shelf {
        let Route::Table(own) = self.variant.routes[member.table.index()] else {
            unreachable!("a member is of a table")
        };
        own.of_treatment(member.treatment)
    }

    pub(super) fn member_route(&self, member: &Member) -> Route {
        let texel_bytes = match member.treatment {
            Treatment::Linear { format, .. } => Some(format.texel_size() as u8),
            _ => None,
        };
        let writable = self.variant.shelves.writes_buffers;
        match self.shelf_of(member) {
            Shelf::Buffers => Route::Storage { fit: Fit::Measured, writable, texel_bytes },
            Shelf::Samplers => Route::Sampler,
            Shelf::Images { .. } => Route::SampledImage { implied_alpha: false },
        }
    }

    /// Comes before each statement.
    pub(super) fn note_records(&mut self, kind: &StatementKind) {
        let (module, current) = (self.module, self.current);
        let values = &module.functions[current].values;
        let note = |operand| {
            if let Expression::Descriptor { index, .. } = values[operand].expression {
                self.records.insert(self.binding(operand), self.get(index));
            }
        };
        match *kind {
            StatementKind::Let(value) if values[value].ty == Type::RESOURCE => {}
            StatementKind::Let(value) => values[value].expression.for_each_resource(note),
            _ => kind.for_each_resource(note),
        }
    }

    /// A word of the device's part of the record, if the resource is a member.
    pub(super) fn own_word(&mut self, resource: Handle<Resource>, word: u8) -> Option<Val> {
        let record = *self.records.get(&resource)?;
        let row = self.op_with(Op::ShiftRight, record, 4);
        let (rows, row) = (
            self.buffer(Content::Directory, Lens::ROW),
            self.op_with(Op::Add, row, Directory::OWN / 16),
        );
        let pointer = self.index(rows, row);
        let words = self.load(Lens::ROW.ty(), pointer);
        Some(self.component(words, word))
    }
}
