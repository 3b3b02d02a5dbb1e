//! Variables, wherever they are placed.
//!
//! An array of any rank is one flat array, so one clamp keeps an index inside it.

use groupshared_ir::{AtomicOp, Handle, Place, Scalar, Space, Type, Value, Variable};
use groupshared_passes::Users;
use naga::{AddressSpace, BinaryOperator as Op, Expression as E, Statement as S};

use super::Lowering;
use super::atomics::Cell;
use super::builder::{Expr, Val, Vals, integer, naga_scalar};
use super::written::Written;
use crate::shader::placement::{Placement, array_item};
use crate::shader::target::Language;

/// An array up to this long is cleared and copied without a loop, so that it can stay in registers.
const MOST_UNROLLED: u32 = 64;

/// How a variable is kept.
#[derive(Clone, Copy)]
pub(super) struct Home {
    root: Root,
    /// The type of one item: the variable's, or a scalar if its vectors are split.
    pub item: Type,
    /// `None` for a single item that is no array.
    items: Option<u32>,
    /// These take the place of clearing.
    written: Option<Written>,
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    Local(Expr),
    Global(naga::Handle<naga::GlobalVariable>),
    /// A value, where the others are pointers.
    Constant(naga::Handle<naga::Constant>),
    /// The first word of a table in the buffer of tables, which is read by value too.
    Table(u32),
}

impl Lowering<'_> {
    /// Makes every variable that outlives a function, and notes the arrays that a function must
    /// clear on entry because it may read them before any `Declare`.
    pub(super) fn declare_global_variables(&mut self) {
        for (handle, used) in self.module.variables.handles().zip(&self.usage.variables) {
            match (self.placements.get(handle), used.users) {
                (Placement::Frame, Users::One(user)) if !used.declared_first => {
                    self.undeclared[user.index()].push(handle);
                }
                (Placement::Frame | Placement::Unused, _) => {}
                _ => _ = self.home(handle),
            }
        }
    }

    /// Gives those variables the contents that their declarations cannot.
    pub(super) fn initialise_global_variables(&mut self) {
        let mut cleared = false;
        for (handle, variable) in self.module.variables.iter() {
            let Some(home) = self.homes[handle.index()] else { continue };
            let used = self.usage.variables[handle.index()];
            match (self.placements.get(handle), &variable.space) {
                (Placement::Group, _) if !self.overwritten.contains(&handle) => {
                    self.clear_groupshared(home);
                    cleared = true;
                }
                (Placement::Inline, Space::Constant(table)) => self.complete_table(home, table),
                (Placement::Thread, _) if !used.declared_first || used.users == Users::Several => {
                    self.clear_first(home);
                }
                _ => {}
            }
        }
        if cleared {
            self.push_barrier(S::ControlBarrier(naga::Barrier::WORK_GROUP));
        }
    }

    pub(super) fn clear_undeclared_arrays(&mut self) {
        for variable in std::mem::take(&mut self.undeclared[self.current.index()]) {
            let home = self.home(variable);
            self.clear_first(home);
        }
    }

    pub(super) fn declare_variable(&mut self, variable: Handle<Variable>) {
        let is_new = self.homes[variable.index()].is_none();
        let home = self.home(variable);
        if is_new && self.draft.loop_depth == 0 { self.clear_first(home) } else { self.clear(home) }
    }

    /// Clears a variable that nothing has touched, unless its declaration does.
    fn clear_first(&mut self, home: Home) {
        if home.items.is_some() && self.target.is_spirv() {
            self.clear(home);
        }
    }

    fn clear(&mut self, home: Home) {
        if let Some(written) = home.written {
            return self.forget_written(written);
        }
        let zero = self.filled(home.item, 0);
        self.for_each_item(home, |this, index| {
            let pointer = this.item(home, index);
            this.store(pointer, zero);
        });
    }

    pub(super) fn copy_variable(&mut self, from: Handle<Variable>, to: Handle<Variable>) {
        let (from, to) = (self.home(from), self.home(to));
        self.for_each_item(to, |this, index| {
            let (source, pointer) = (this.item(from, index), this.item(to, index));
            let value = Val { expr: this.read(from, source), ty: from.item };
            let value = this.retype(value, to.item.scalar);
            this.store(pointer, value);
        });
    }

    /// Whole arrays are never values: drivers take those apart, and fail on large ones.
    fn for_each_item(&mut self, home: Home, mut write: impl FnMut(&mut Self, Val)) {
        match home.items.unwrap_or(1) {
            items @ ..=MOST_UNROLLED => (0..items).for_each(|index| {
                let index = self.uint(index);
                write(self, index);
            }),
            items => {
                let end = self.uint(items);
                self.count_up(end, 1, write);
            }
        }
    }

    pub(super) fn load_variable(&mut self, place: &Place, ty: Type) -> Val {
        let (home, element, parts) = self.locate(place);
        let part_ty = home.item.with_components(ty.components / parts.len() as u8);
        let parts: Vals = parts
            .into_iter()
            .map(|part| Val { expr: self.read(home, part), ty: part_ty })
            .collect();
        let value = self.compose(&parts);
        let value =
            home.written.map_or(value, |bits| self.zero_unless_written(bits, element, value));
        self.retype(value, ty.scalar)
    }

    pub(super) fn store_variable(&mut self, place: &Place, value: Val) {
        if let Some(component) = place.component
            && self.target.language == Language::Hlsl
            && self.home(place.variable).item.components > 1
            && self.as_uint(self.get(component)).is_none()
        {
            return self.store_by_selecting(place, component, value);
        }
        let (home, element, parts) = self.locate(place);
        if let Some(written) = home.written {
            self.note_written(written, element);
        }
        let value = self.retype(value, home.item.scalar);
        if let [pointer] = parts[..] {
            return self.store(pointer, value);
        }
        for (pointer, component) in parts.into_iter().zip(self.components(value)) {
            self.store(pointer, component);
        }
    }

    /// Rewrites a whole vector, which no other thread can be using, for one of its components.
    fn store_by_selecting(&mut self, place: &Place, component: Value, value: Val) {
        let ty = self.module.variables[place.variable].ty;
        let whole = Place { component: None, ..place.clone() };
        let (greatest, width) = (self.range(component).max.into(), ty.components);
        let index = self.confine(self.get(component), greatest, width.into());
        let index = self.splat(index, width);
        let indices = self.constant(index.ty, [0, 1, 2, 3]);
        let is_chosen = self.op(Op::Equal, index, indices);
        let (new, old) = (self.splat(value, width), self.load_variable(&whole, ty));
        let vector = self.select(is_chosen, new, old);
        self.store_variable(&whole, vector);
    }

    pub(super) fn variable_atomic(&mut self, place: &Place, op: AtomicOp, value: Val) -> Val {
        let (home, _, parts) = self.locate(place);
        self.atomic(Cell { pointer: parts[0], scalar: home.item.scalar }, op, value)
    }

    /// Between a variable's type and that in which it is kept.
    fn retype(&mut self, value: Val, to: Scalar) -> Val {
        match value.ty.scalar.size() == to.size() {
            true => self.bitcast(value, to),
            false => self.convert(value, to),
        }
    }

    fn read(&mut self, home: Home, part: Expr) -> Expr {
        match home.root {
            Root::Constant(_) | Root::Table(_) => part,
            _ => self.expr(E::Load { pointer: part }),
        }
    }

    pub(super) fn item(&mut self, home: Home, index: Val) -> Expr {
        let root = match home.root {
            Root::Local(pointer) => pointer,
            Root::Global(global) => self.expr(E::GlobalVariable(global)),
            Root::Constant(constant) => self.expr(E::Constant(constant)),
            Root::Table(first) => return self.load_table_item(first, home.item, index).expr,
        };
        if home.items.is_some() { self.index(root, index) } else { root }
    }

    /// The number of the element that a place is in, and the one part that it names, or one for each component of a split vector.
    fn locate(&mut self, place: &Place) -> (Home, Val, Vec<Expr>) {
        let home = self.home(place.variable);
        let variable = &self.module.variables[place.variable];
        let (mut element, mut greatest) = (self.uint(0), 0u64);
        for (&index, &length) in place.indices.iter().zip(&variable.dimensions) {
            let scaled = self.op_with(Op::Multiply, element, length);
            element = self.add(scaled, self.get(index));
            let scaled = greatest.saturating_mul(length.into());
            greatest = scaled.saturating_add(self.range(index).max.into());
        }
        let element = self.confine(element, greatest, variable.element_count() as u32);
        let width = u32::from(variable.ty.components);
        let component = place.component.filter(|_| width > 1).map(|component| {
            self.confine(self.get(component), self.range(component).max.into(), width)
        });

        if home.item.components == variable.ty.components {
            let item = self.item(home, element);
            return (
                home,
                element,
                vec![component.map_or(item, |component| self.index(item, component))],
            );
        }
        let first = self.op_with(Op::Multiply, element, width);
        let components = match component {
            Some(component) => vec![component],
            None => (0..width).map(|component| self.uint(component)).collect(),
        };
        let part = |component| {
            let index = self.add(first, component);
            self.item(home, index)
        };
        (home, element, components.into_iter().map(part).collect())
    }

    /// Brings an index below `length`, unless `greatest` shows that it is.
    fn confine(&mut self, index: Val, greatest: u64, length: u32) -> Val {
        if greatest < length.into() {
            index
        } else if length.is_power_of_two() {
            self.op_with(Op::And, index, length - 1)
        } else {
            self.at_most(index, length - 1)
        }
    }

    fn home(&mut self, handle: Handle<Variable>) -> Home {
        if let Some(home) = self.homes[handle.index()] {
            return home;
        }
        let variable = &self.module.variables[handle];
        let used = self.usage.variables[handle.index()];
        let mut item = variable.ty;
        let mut items = (!variable.dimensions.is_empty()).then(|| variable.element_count() as u32);

        // Vectors of three would be padded past Direct3D's budget, and outside SPIR-V a store to
        // one component may rewrite the others, which another thread may own.
        let torn = used.component_stores && !self.target.is_spirv();
        let split = used.atomic || item.components == 3 || torn;
        if variable.space == Space::GroupShared && item.components > 1 && split {
            items = Some(items.unwrap_or(1) * u32::from(item.components));
            item.components = 1;
        }
        let placement = self.placements.get(handle);
        if items.is_some() && !matches!(placement, Placement::Group | Placement::Buffer(_)) {
            item = array_item(item);
        }
        let item_handle = if used.atomic {
            item.scalar = integer(item.scalar.size(), item.scalar.is_signed());
            self.intern(naga::TypeInner::Atomic(naga_scalar(item.scalar)))
        } else {
            self.type_of(item)
        };
        let whole =
            items.map_or(item_handle, |items| self.intern(self.array_of(item_handle, items)));

        let name = &variable.name.replace("[]", "");
        let root = match (placement, &variable.space) {
            (Placement::Buffer(first), _) => Root::Table(first),
            (_, Space::Constant(table)) => self.inline_table(name, item, whole, table),
            (Placement::Group, _) => {
                Root::Global(self.global(name, AddressSpace::WorkGroup, whole))
            }
            (Placement::Frame, _) => Root::Local(self.local(name, whole)),
            _ => Root::Global(self.global(name, AddressSpace::Private, whole)),
        };
        let own_items = items.filter(|_| matches!(root, Root::Local(_)));
        let written = own_items.and_then(|items| self.bits_for(handle, items));
        *self.homes[handle.index()].insert(Home { root, item, items, written })
    }

    /// The whole group shares the work, where naga would leave it to one thread.
    fn clear_groupshared(&mut self, home: Home) {
        let (items, threads) = (home.items.unwrap_or(1), self.module.threads_per_group());
        let lane = self.builtin(groupshared_ir::Builtin::GroupIndex);
        let clear = |this: &mut Self, index: Val| {
            let inside = (items % threads != 0).then(|| this.op_with(Op::Less, index, items));
            this.when(inside, |this| {
                let (pointer, zero) = (this.item(home, index), this.filled(home.item, 0));
                this.store(pointer, zero);
            });
        };
        if items <= threads {
            return clear(self, lane);
        }
        let end = self.uint(items);
        self.count_up(end, threads, |this, first| {
            let index = this.add(first, lane);
            clear(this, index);
        });
    }
}
