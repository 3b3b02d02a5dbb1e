//! Finds the resource of an access.
//!
//! Memory is addressed from one base for the whole slice. So where lanes may pick different elements
//! of an array, they take turns: a loop serves those that agree with one active lane, until none is
//! left. The code is the same size for an array of any length, and goes round once if all agree.
//! For a descriptor, the prelude has put that loop round the whole of a sample.

use std::mem::offset_of;

use groupshared_ir::{self as ir, Expression, Handle, Resource, ResourceArray, Type};
use groupshared_prelude::Directory;

use super::arithmetic::{kind_of, word_count};
use super::{Numbers, Walker};
use crate::abi;
use crate::lane::{Binding, IntCondition, IntOp, Kind, Location, Memory, Op, PADDING, Size, Value};

/// The resource of an access.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// It, or one that is declared alike.
    pub declared: Handle<Resource>,
    pub binding: Binding,
}

impl View {
    fn fixed(resource: Handle<Resource>) -> Self {
        Self { declared: resource, binding: Binding::Fixed(resource.index() as u32) }
    }
}

impl Walker<'_> {
    pub(super) fn store_to(&mut self, operand: ir::Value, store: impl FnOnce(&mut Self, View)) {
        self.with_resource(operand, None, |walker, view| {
            store(walker, view);
            Numbers::new()
        });
    }

    /// Runs `access` on what an operand stands for. It yields a `result`, if there is one.
    pub(super) fn with_resource(
        &mut self,
        operand: ir::Value,
        result: Option<Type>,
        access: impl FnOnce(&mut Self, View) -> Numbers,
    ) -> Numbers {
        let (array, index) = match self.frame.function.values[operand].expression {
            Expression::Binding(resource) => return access(self, View::fixed(resource)),
            Expression::Element { array, index } => (array, self.word(index)),
            Expression::Descriptor { index, .. } => {
                let declared = self.module.choices(self.frame.function, operand)[0];
                let member = self.options.member(declared).expect("the prelude expands tables");
                let (directory, record) = (member.directory.index() as u32, self.word(index));
                return access(
                    self,
                    View { declared, binding: Binding::Listed { directory, record } },
                );
            }
            _ => unreachable!("the module is valid"),
        };
        let elements = &self.module.resource_arrays[array].elements;
        if let Some(&element) =
            self.b.kernel.constant(index).and_then(|it| elements.get(it as usize))
        {
            return access(self, View::fixed(element));
        }
        let words = result.map_or(1, |ty| word_count(ty.scalar));
        let kinds = result.into_iter().flat_map(|ty| {
            std::iter::repeat_n(kind_of(ty.scalar), words * usize::from(ty.components))
        });
        let results: Vec<_> = kinds.map(|kind| self.b.var(kind)).collect();

        let done = self.b.begin_block(false);
        let is_inside = self.b.compare_with(IntCondition::LessU, index, elements.len() as u32);
        let is_outside = self.b.not(is_inside);
        self.b.jump_if(is_outside, done);
        if self.b.is_reachable() {
            let again = self.b.begin_loop(Vec::new(), false);
            let served = self.b.read_active_lane(index);
            let is_served = self.b.compare(IntCondition::Equal, index, served);
            self.b.begin_if();
            let binding = Binding::Picked(self.position(array, served));
            let numbers = access(self, View { declared: elements[0], binding });
            results
                .iter()
                .zip(numbers.iter().flatten())
                .for_each(|(&to, &word)| self.b.set(to, word));
            self.b.jump(done);
            self.b.end_if(is_served);
            self.b.end_loop(again);
        }
        self.b.end_block(done);
        results
            .chunks(words)
            .map(|number| number.iter().map(|&it| self.b.get(it)).collect())
            .collect()
    }

    /// That of an element among the kernel's resources. It is one for any index at all.
    fn position(&mut self, array: Handle<ResourceArray>, index: Value) -> Value {
        let elements = &self.module.resource_arrays[array].elements;
        let (first, length) = (elements[0].index() as u32, elements.len() as u32);
        let index = self.b.int_with(IntOp::MinU, index, length - 1);
        let positions = elements.iter().map(|element| element.index() as u32);
        if positions.clone().eq(first..first + length) {
            return self.b.int_with(IntOp::Add, index, first);
        }
        let tables = &mut self.variables.tables;
        let start = *self.position_tables.entry(array).or_insert_with(|| {
            let padding = PADDING as usize / 4;
            let start = tables.len().max(padding);
            tables.resize(start, 0);
            tables.extend(positions.chain(std::iter::repeat_n(0, padding)));
            4 * start as u32
        });
        self.load_word(Memory::Table { start, length }, index, 4)
    }

    pub(super) fn is_texture(&self, view: View) -> bool {
        self.options.textures.get(view.declared.index()) == Some(&true)
    }

    /// That of the view, in the units of [`abi::Argument::length`].
    pub(super) fn length(&mut self, view: View) -> Value {
        let length = match view.binding {
            Binding::Fixed(resource) => self.b.intern(Op::Length(resource), &[], Kind::Int),
            Binding::Picked(position) => {
                return self.load_word(
                    Memory::Lengths,
                    position,
                    size_of::<abi::Argument>() as u32,
                );
            }
            Binding::Listed { directory, record } => {
                let memory =
                    Memory::Buffer { resource: Binding::Fixed(directory), writable: false };
                let field = Directory::OWN + offset_of!(abi::Argument, length) as u32;
                let place = self.b.int_with(IntOp::Add, record, field);
                let bytes = self.load_word(memory, place, 1);
                let bytes = self.b.int_with(IntOp::And, bytes, i32::MAX as u32);
                let texel_size = self.options.texel_sizes[view.declared.index()];
                self.b.divide_by(
                    bytes,
                    abi::unit_of(&self.module.resources[view.declared], texel_size),
                )
            }
        };
        // This changes nothing but what is known of it, or else counts some of the zeros.
        let least = if self.is_texture(view) { abi::TEXTURE_LENGTH } else { 0 };
        self.b.int_with(IntOp::MaxU, length, least)
    }

    /// One that is sure to be in range.
    fn load_word(&mut self, memory: Memory, index: Value, stride: u32) -> Value {
        let (location, all) =
            (Location { memory, index, stride, size: Size::Word }, self.b.bool(true));
        self.b.load(location, all, &[(0, all, Kind::Int)])[0]
    }
}
