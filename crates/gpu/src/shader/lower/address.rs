//! Turns addresses in buffers into pointers, with whatever guards the target needs.

use groupshared_ir::{Function, Handle, Resource, ResourceKind, Scalar, Type, Value};
use naga::{BinaryOperator as Op, Expression as E};
use smallvec::SmallVec;

use super::bindings::Lens;
use super::builder::{Expr, Val, integer};
use super::{Address, Lowering};
use crate::shader::interface::{Content, Fit, Route, declared_rows};

/// No view reaches this many bytes. Offsets are clamped to it, since drivers let theirs wrap at 32
/// bits, which would bring a wild index back into the buffer.
const BEYOND: u32 = 1 << 31;

/// The part of an address that is computed at run time. Accesses add a constant.
#[derive(Clone)]
pub(super) struct Base {
    pub resource: Handle<Resource>,
    /// Each `uint` with the bytes that one of it stands for.
    terms: SmallVec<[(Val, u32); 3]>,
    /// The greatest sum of the terms.
    greatest: u64,
    /// A power of two, up to 16, that divides each term and both ends of the view.
    pub alignment: u32,
    /// The end of a [`Fit::Measured`] view, in bytes.
    end: Option<Val>,
    /// The place of a member's buffer on the shelf.
    place: Option<Val>,
}

/// An element of a lens.
pub(super) struct Reach {
    pub pointer: Expr,
    /// How many bytes into the element the address is.
    pub remainder: Val,
    /// Whether the address is in the view, unless that is certain or the driver's business. If it
    /// is not, the pointer is valid all the same.
    pub inside: Option<Val>,
}

impl Lowering<'_> {
    /// The bytes of an element or texel, if the resource has such things.
    pub(super) fn stride(&self, resource: Handle<Resource>) -> Option<u32> {
        match (&self.module.resources[resource].kind, self.route(resource)) {
            (ResourceKind::Structured { element, .. }, _) => Some(element.size.max(1)),
            (_, Route::Storage { texel_bytes, .. }) => texel_bytes.map(u32::from),
            _ => None,
        }
    }

    /// A power of two, up to 16, that divides both ends of the view.
    fn granule(&self, resource: Handle<Resource>) -> u32 {
        match (self.stride(resource), self.route(resource)) {
            (Some(stride), _) => 1 << stride.trailing_zeros().min(4),
            (None, Route::Uniform | Route::Storage { fit: Fit::Rows, .. }) => 16,
            (None, _) => 4,
        }
    }

    fn alignment(&self, function: Handle<Function>, address: &Address) -> u32 {
        let of_offset = address.offset.map_or(16, |offset| {
            address.alignment.max(1 << self.ranges.get(function, offset)[0].zeros.min(4))
        });
        of_offset.min(self.granule(address.resource))
    }

    /// The lens that every access to a resource must use, if the target allows only one.
    pub(super) fn sole_lens(&mut self, resource: Handle<Resource>) -> Option<Lens> {
        if self.route(resource) == Route::Uniform || self.content(resource) == Content::Directory {
            return Some(Lens::ROW);
        }
        if self.target.is_spirv() {
            return None;
        }
        if self.sole_lenses[resource.index()].is_none() {
            self.sole_lenses[resource.index()] = Some(self.choose_sole_lens(resource));
        }
        self.sole_lenses[resource.index()]
    }

    fn choose_sole_lens(&self, resource: Handle<Resource>) -> Lens {
        // All members share it.
        if self.member(resource).is_some() {
            return if self.variant.shelves.writes_buffers {
                Lens::Atomic(Scalar::U32)
            } else {
                Lens::WORD
            };
        }
        let used = &self.usage.resources[resource.index()];
        if let Some(scalar) = used.atomic {
            return Lens::Atomic(integer(scalar.size(), scalar.is_signed()));
        }
        // A store of less than an element would rewrite all of it.
        let unit = used.buffer_stores.iter().map(|(function, address, ty)| {
            let sizes = self.alignment(*function, address) | address.constant | ty.size();
            1 << sizes.trailing_zeros()
        });
        match unit.min().unwrap_or(self.granule(resource)) {
            1 | 2 if used.stored => Lens::Atomic(Scalar::U32),
            unit => Lens::words((unit / 4).max(1) as u8),
        }
    }

    /// The address of a texel of a typed buffer.
    pub(super) fn texel_address(resource: Handle<Resource>, index: Value) -> Address {
        Address { resource, element: Some(index), offset: None, constant: 0, alignment: 4 }
    }

    /// `None` if the address is certainly outside the view.
    pub(super) fn base(&mut self, address: &Address) -> Option<Base> {
        let resource = address.resource;
        let route = self.route(resource);
        if matches!(route, Route::Null | Route::Empty) || address.constant >= BEYOND {
            return None;
        }
        let alignment = self.alignment(self.current, address);
        let (terms, place) = (SmallVec::new(), self.own_word(resource, 0));
        let mut base = Base { resource, terms, greatest: 0, alignment, end: None, place };
        let stride = self.stride(resource);
        if let (Some(element), Some(stride)) = (address.element, stride) {
            self.add_term(&mut base, element, stride, BEYOND.div_ceil(stride));
        }
        if let Some(offset) = address.offset {
            let limit = stride.map_or(BEYOND - (address.constant & !0xffff), |stride| {
                stride.next_multiple_of(16)
            });
            self.add_term(&mut base, offset, 1, limit);
        }
        if let Route::Storage { fit: Fit::Measured, .. } = route {
            let (start, end) = self.measures(resource);
            base.terms.push((start, 1));
            base.end = Some(end);
        }
        Some(base)
    }

    fn add_term(&mut self, base: &mut Base, value: Value, scale: u32, limit: u32) {
        let (mut term, greatest) = (self.get(value), self.range(value).max);
        if greatest > limit {
            term = self.at_most(term, limit);
        }
        base.terms.push((term, scale));
        base.greatest += u64::from(greatest.min(limit)) * u64::from(scale);
    }

    fn measures(&mut self, resource: Handle<Resource>) -> (Val, Val) {
        if let Some(both) = self.own_word(resource, 1).zip(self.own_word(resource, 2)) {
            return both;
        }
        let row = self.parameter_row(self.variant.parameter_row(resource.index()));
        (self.component(row, 0), self.component(row, 1))
    }

    /// The address in units of a power of two that divides every term.
    fn position(&mut self, base: &Base, constant: u32, unit: u32) -> Val {
        let mut sum = self.uint(0);
        for &(term, scale) in &base.terms {
            let scaled = match scale {
                1 => self.op_with(Op::ShiftRight, term, unit.ilog2()),
                _ => self.op_with(Op::Multiply, term, scale / unit),
            };
            sum = self.add(sum, scaled);
        }
        self.op_with(Op::Add, sum, constant / unit)
    }

    /// How many bits into its word the address is.
    pub(super) fn bit_in_word(&mut self, base: &Base, constant: u32) -> Val {
        let bytes = match base.alignment >= 4 {
            true => self.uint(constant),
            false => self.position(base, constant, 1),
        };
        let byte = self.op_with(Op::And, bytes, 3);
        self.op_with(Op::Multiply, byte, 8)
    }

    pub(super) fn reach(&mut self, base: &Base, constant: u32, lens: Lens) -> Reach {
        self.reach_with(base, constant, lens, self.target.robust_buffers)
    }

    /// Even a robust driver may hand a load the value of an earlier store to the same address,
    /// although that store was out of range and dropped.
    pub(super) fn reach_to_load(&mut self, base: &Base, constant: u32, lens: Lens) -> Reach {
        let used = &self.usage.resources[base.resource.index()];
        let may_follow_store = used.stored && used.loaded_late;
        self.reach_with(base, constant, lens, self.target.robust_buffers && !may_follow_store)
    }

    fn reach_with(&mut self, base: &Base, constant: u32, lens: Lens, is_robust: bool) -> Reach {
        let unit = lens.ty().size();
        let (mut index, remainder) = if base.alignment >= unit {
            (self.position(base, constant, unit), self.uint(constant % unit))
        } else {
            let bytes = self.position(base, constant, 1);
            let index = self.op_with(Op::ShiftRight, bytes, unit.ilog2());
            (index, self.op_with(Op::And, bytes, unit - 1))
        };

        let array = self.buffer_at(self.content(base.resource), base.place, lens);
        let inside = if self.route(base.resource) == Route::Uniform {
            let rows = declared_rows(&self.module.resources[base.resource]);
            let may_leave = base.greatest + u64::from(constant) >= u64::from(rows) * 16;
            may_leave.then(|| self.op_with(Op::Less, index, rows))
        } else if let Some(end) = base.end {
            let bytes = self.position(base, constant, 1);
            Some(self.op(Op::Less, bytes, end))
        } else if is_robust {
            None
        } else {
            let length = self.length_in(base.resource, lens);
            Some(self.op(Op::Less, index, length))
        };
        if let Some(inside) = inside {
            let first = self.uint(0);
            index = self.select(inside, index, first);
        }
        Reach { pointer: self.index(array, index), remainder, inside }
    }

    /// The whole elements of a lens in a storage buffer whose view is all that is bound.
    fn length_in(&mut self, resource: Handle<Resource>, lens: Lens) -> Val {
        if self.variant.measures_all {
            let (_, end) = self.measures(resource);
            return self.op_with(Op::ShiftRight, end, lens.ty().size().ilog2());
        }
        let array = self.buffer(self.content(resource), lens);
        self.val(Type::U32, E::ArrayLength(array))
    }

    pub(super) fn buffer_length(&mut self, resource: Handle<Resource>) -> Val {
        let bytes = match self.route(resource) {
            Route::Storage { fit: Fit::Measured, .. } => {
                let (start, end) = self.measures(resource);
                self.op(Op::Subtract, end, start)
            }
            Route::Storage { .. } => {
                let lens = self.sole_lens(resource).unwrap_or(Lens::WORD);
                let length = self.length_in(resource, lens);
                self.op_with(Op::Multiply, length, lens.ty().size())
            }
            _ => return self.uint(0),
        };
        self.op_with(Op::Divide, bytes, self.stride(resource).unwrap_or(1))
    }
}
