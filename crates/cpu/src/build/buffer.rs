//! Buffers, with Direct3D's rules for what lies out of range.

use groupshared_ir::{self as ir, Address, ResourceKind, Scalar, Type};
use smallvec::{SmallVec, smallvec};

use super::arithmetic::{kind_of, word_count};
use super::expression::Cell;
use super::resource::View;
use super::{Numbers, Walker};
use crate::lane::{
    Binding, IntCondition, IntOp, Item, Kind, Location, Memory, Op, Size, Value, Values,
};

/// Up to this many places in a constant buffer, an index is a chain of selects.
const MOST_SELECTED: u32 = 4;

/// For each word or half of a value, its offset and whether it is in range.
type Parts = SmallVec<[(u32, Value); 8]>;

impl Walker<'_> {
    fn memory(&self, view: View) -> Memory {
        let declared = &self.module.resources[view.declared];
        // The runtime copies constants that could change.
        let is_ours = matches!(declared.kind, ResourceKind::Constants { .. })
            || self.options.is_directory(view.declared);
        let writable = declared.is_writable() || self.options.has_aliases && !is_ours;
        Memory::Buffer { resource: view.binding, writable }
    }

    /// Where a value lies. Its address is rounded down to a multiple of `alignment`.
    fn locate(&mut self, address: &Address<View>, ty: Type, alignment: u32) -> (Location, Parts) {
        let size = if ty.scalar.size() == 2 { Size::Half } else { Size::Word };
        let memory = self.memory(address.resource);
        let length = self.length(address.resource);
        let dynamic = address.offset.map_or(self.b.constant(0), |offset| self.word(offset));
        let offsets = (0..ty.size()).step_by(size as usize);

        if let ResourceKind::Structured { element, .. } =
            &self.module.resources[address.resource.declared].kind
        {
            let index = self.word(address.element.expect("an element of a structured buffer"));
            let guard = self.b.compare(IntCondition::LessU, index, length);
            let inner = self.b.int_with(IntOp::Add, dynamic, address.constant);
            let inner = self.b.int_with(IntOp::MinU, inner, element.size.saturating_sub(ty.size()));
            let inner = self.b.int_with(IntOp::AndNot, inner, alignment - 1);
            let (location, first) = match self.b.kernel.constant(inner) {
                Some(first) => (Location { memory, index, stride: element.size, size }, first),
                None => {
                    let start = self.b.int_with(IntOp::Mul, index, element.size);
                    (Location { memory, index: self.b.add(start, inner), stride: 1, size }, 0)
                }
            };
            return (location, offsets.map(|offset| (first + offset, guard)).collect());
        }

        // Only a small constant can stay apart, as a displacement. No buffer reaches 2 GiB.
        let (index, first) =
            if address.constant < 1 << 16 && address.constant.is_multiple_of(alignment) {
                (dynamic, address.constant)
            } else {
                let capped = self.b.int_with(IntOp::MinU, dynamic, i32::MAX as u32);
                (self.b.int_with(IntOp::Add, capped, address.constant.min(1 << 31)), 0)
            };
        let index = self.b.int_with(IntOp::AndNot, index, alignment - 1);
        let parts = offsets.map(|offset| {
            // Both words of a 64-bit component are in range, or neither.
            let last_byte = first + (offset | (ty.scalar.size() - 1));
            let at_least = self.b.int_with(IntOp::MaxU, length, last_byte);
            let limit = self.b.int_with(IntOp::Sub, at_least, last_byte);
            (first + offset, self.b.compare(IntCondition::LessU, index, limit))
        });
        (Location { memory, index, stride: 1, size }, parts.collect())
    }

    pub(super) fn buffer_load(&mut self, address: &Address<View>, ty: Type) -> Numbers {
        let kind = kind_of(ty.scalar);
        let (location, mut parts) = self.locate(address, ty, ty.scalar.size().min(4));
        let declared = match &self.module.resources[address.resource.declared].kind {
            ResourceKind::Constants { layout, .. } => layout.size,
            _ => 0,
        };
        let (all, bounds) = (self.b.bool(true), self.b.kernel[location.index].bounds);
        let is_declared =
            u64::from(bounds.max) + u64::from(parts[0].0 + ty.size()) <= declared.into();
        let step = 1 << bounds.zeros.min(16);
        let words: Values = match address.resource.binding {
            Binding::Fixed(resource)
                if is_declared && (bounds.max - bounds.min) / step < MOST_SELECTED =>
            {
                let indices =
                    (bounds.min.next_multiple_of(step)..=bounds.max).step_by(step as usize);
                let word = |&(offset, _): &(u32, Value)| {
                    let words = indices.clone().fold(None, |otherwise, index| {
                        let offset = index + offset;
                        let word =
                            self.b.intern(Op::Uniform { resource, offset: offset & !3 }, &[], kind);
                        let word = self.b.int_with(IntOp::ShrU, word, 8 * (offset & 3));
                        let is_it = self.b.compare_with(IntCondition::Equal, location.index, index);
                        Some(
                            otherwise
                                .map_or(word, |otherwise| self.b.select(is_it, word, otherwise)),
                        )
                    });
                    words.expect("bounds are never empty")
                };
                parts.iter().map(word).collect()
            }
            _ => {
                // The prelude reads a directory only at the offsets that it holds, and at zero.
                let is_inside = is_declared || self.options.is_directory(address.resource.declared);
                parts.iter_mut().filter(|_| is_inside).for_each(|part| part.1 = all);
                let wanted: Vec<_> =
                    parts.iter().map(|&(offset, guard)| (offset, guard, kind)).collect();
                self.b.load(location, all, &wanted)
            }
        };
        let numbers = words.chunks(word_count(ty.scalar));
        numbers.map(|number| self.arithmetic(false).normalise(ty.scalar, number)).collect()
    }

    pub(super) fn buffer_store(&mut self, address: &Address<View>, value: ir::Value) {
        let ty = self.type_of(value);
        let (location, parts) = self.locate(address, ty, ty.scalar.size().min(4));
        let words = self.numbers(value).into_iter().flatten();
        let items =
            parts.iter().zip(words).map(|(&(offset, guard), value)| Item { offset, value, guard });
        let all = self.b.bool(true);
        self.b.store(location, all, items.collect());
    }

    pub(super) fn buffer_cell(&mut self, address: &Address<View>, scalar: Scalar) -> Cell {
        let (location, parts) = self.locate(address, Type::new(scalar, 1), scalar.size());
        (location, parts[0].0, parts[0].1)
    }

    /// A texel of a typed buffer, and whether it is in range. The prelude leaves only its raw bits
    /// to move.
    pub(super) fn texel(&mut self, view: View, index: ir::Value) -> (Location, Value) {
        let stride = self.options.texel_sizes[view.declared.index()];
        let size = match stride {
            1 => Size::Byte,
            2 => Size::Half,
            _ => Size::Word,
        };
        let (index, length) = (self.word(index), self.length(view));
        let guard = self.b.compare(IntCondition::LessU, index, length);
        (Location { memory: self.memory(view), index, stride, size }, guard)
    }

    pub(super) fn texel_load(&mut self, view: View, index: ir::Value) -> Numbers {
        let (mut location, mut guard) = self.texel(view, index);
        let (all, stride, mut start) = (self.b.bool(true), location.stride, 0);
        let (length, (first, place)) =
            (self.length(view), self.b.kernel.split_constant(location.index));
        let count = if self.is_texture(view) { self.b.kernel.room_below(length, first) } else { 0 };
        if place < count {
            (location.index, guard, start) = (first, all, place * stride);
            if count == 2 && stride < 4 {
                location.size = if stride == 1 { Size::Half } else { Size::Word };
            }
        }
        let mut words = if location.size as u32 > stride {
            let both = self.b.load(location, all, &[(0, guard, Kind::Int)])[0];
            let lowered = self.b.int_with(IntOp::ShrU, both, 8 * start);
            smallvec![self.b.int_with(IntOp::And, lowered, (1 << (8 * stride)) - 1)]
        } else {
            let offsets = (start..start + stride).step_by(4);
            let wanted: Vec<_> = offsets.map(|offset| (offset, guard, Kind::Int)).collect();
            self.b.load(location, all, &wanted)
        };
        words.resize(4, self.b.constant(0));
        words.into_iter().map(|word| smallvec![word]).collect()
    }

    pub(super) fn texel_store(&mut self, view: View, index: ir::Value, value: ir::Value) {
        let (location, guard) = self.texel(view, index);
        let words = self.numbers(value).into_iter().flatten();
        let items = (0..location.stride).step_by(4).zip(words);
        let all = self.b.bool(true);
        self.b.store(
            location,
            all,
            items.map(|(offset, value)| Item { offset, value, guard }).collect(),
        );
    }
}
