//! Reading, writing and copying operands.

use groupshared_ir::{
    self as ir, AtomicTarget, BinaryOp, Block, Diagnostic, Expression, Handle, LoopHint, Scalar,
    Space, Span, StatementKind, Value, Variable,
};
use smallvec::SmallVec;

use super::operand::{BufferPlace, Location, Operand, TexelPlace, Typed, Variables};
use super::{Lowered, Lowerer, VariableFacts};
use crate::shipping::rules;
use crate::types::{Base, BitRange, Numeric, Object, Texels, Type, abridged};

/// Longer arrays are copied by a loop.
const UNROLLED_COPY: u32 = 16;

impl Lowerer<'_> {
    /// Adds the IR variables for a value of this type, and returns the first.
    pub(super) fn allocate(
        &mut self,
        name: &str,
        ty: Type,
        space: Space,
        span: Span,
    ) -> Handle<Variable> {
        let first = Handle::new(self.code.variables.len());
        for leaf in self.types.leaves(ty).iter() {
            let name =
                if name.is_empty() { String::new() } else { [abridged(name), &leaf.path].concat() };
            self.code.work += 1 + name.len() as u64 / 32;
            let dimensions = leaf.dimensions.to_vec();
            let variable =
                Variable { name, ty: leaf.ty, dimensions, space: space.clone(), span, part: None };
            let variable = self.code.variables.push(variable);
            self.facts_mut(variable).precise = leaf.precise;
        }
        first
    }

    pub(super) fn facts_mut(&mut self, variable: Handle<Variable>) -> &mut VariableFacts {
        if self.facts.len() <= variable.index() {
            self.facts.resize(self.code.variables.len(), VariableFacts::default());
        }
        &mut self.facts[variable.index()]
    }

    /// Changes the record of each leaf of a variable.
    pub(super) fn update_facts(
        &mut self,
        ty: Type,
        first: Handle<Variable>,
        update: impl Fn(&mut VariableFacts),
    ) {
        self.code.work += u64::from(self.types.bulk(ty).leaves) / 8;
        for leaf in 0..self.types.bulk(ty).leaves as usize {
            update(self.facts_mut(Handle::new(first.index() + leaf)));
        }
    }

    /// Starts the life of one leaf of a local.
    pub(super) fn declare_leaf(&mut self, variable: Handle<Variable>) {
        self.facts_mut(variable).declared_in = Some(self.frame.block);
        self.code.push(StatementKind::Declare(variable));
    }

    /// A new local. One with no name is a temporary.
    pub fn local(&mut self, name: &str, ty: Type, span: Span) -> Operand {
        let first = self.allocate(name, ty, Space::Local, span);
        for variable in first.index()..self.code.variables.len() {
            self.declare_leaf(Handle::new(variable));
        }
        Operand::variable(ty, first, span)
    }

    pub(super) fn store_leaf(&mut self, place: ir::Place, value: Value) {
        let block = self.frame.block;
        let facts = self.facts_mut(place.variable);
        let is_whole = place.indices.is_empty() && place.component.is_none();
        let is_simple = is_whole && facts.declared_in == Some(block);
        facts.stores = facts.stores.saturating_add(if is_simple { 1 } else { VariableFacts::MANY });
        facts.is_changed = true;
        if facts.precise {
            self.code.draft.values[value].precise = true;
        }
        self.code.store(place, value);
    }

    /// Reads a scalar, vector, matrix or enum.
    pub fn load(&mut self, operand: &Operand) -> Lowered<Typed> {
        match self.types.numeric(operand.ty) {
            Some(ty) => Ok(self.at(operand.span, |this| this.read(operand, ty))),
            None => Err(self.mismatch(operand, "a scalar, vector or matrix")),
        }
    }

    /// Reads a resource or sampler, in the form that IR operations take.
    pub fn load_object(&mut self, operand: &Operand) -> Lowered<(Object, Value)> {
        match self.types.as_object(operand.ty) {
            Some(Object::Unsupported(feature)) => Err(self.refuse(operand.span, feature.refusal())),
            Some(object) => Ok((object, self.handle(operand))),
            None => Err(self.mismatch(operand, "a resource")),
        }
    }

    pub(super) fn handle(&mut self, operand: &Operand) -> Value {
        match &operand.location {
            Location::Handle(value) => *value,
            Location::Variables(variables) => self.code.load(variables.leaf(0)),
            _ => self.code.uniform_bits(ir::Type::RESOURCE, 0),
        }
    }

    fn read(&mut self, operand: &Operand, ty: Numeric) -> Typed {
        if let Some(snapshot) = operand.snapshot {
            return snapshot;
        }
        let value = match &operand.location {
            Location::Computed(typed) | Location::Cast(_, typed) => return *typed,
            Location::Variables(variables) => {
                return Typed::from_rows(ty, |row| self.code.load(variables.leaf(row)));
            }
            Location::Buffer(place) => return self.read_buffer(*place, ty),
            Location::Texel(TexelPlace { resource, texels, coordinate, level }) => {
                let load = Expression::TexelLoad {
                    resource: *resource,
                    coordinate: *coordinate,
                    level: *level,
                };
                let channels = self.code.emit(ir::Type::new(texels.texel().scalar(), 4), load);
                return self.texel_from_channels(*texels, channels);
            }
            Location::Picks(whole, picks) => self.read_picks(whole, picks),
            Location::Indexed(whole, index) => match self.read_whole(whole) {
                matrix if matrix.ty.is_matrix() => self.code.choose(*index, matrix.rows()),
                vector => self.code.extract_at(vector.value(), *index),
            },
            Location::Bits(whole, BitRange { first, count, .. }) => {
                let word = self.read_whole(whole).value();
                let word = self.code.convert(word, ty.base.scalar());
                let width = 8 * ty.base.scalar().size();
                let top = self.code.binary_bits(
                    BinaryOp::ShiftLeft,
                    word,
                    (width - first - count).into(),
                );
                self.code.binary_bits(BinaryOp::ShiftRight, top, (width - count).into())
            }
            Location::Nowhere | Location::Handle(_) | Location::Descriptors { .. } => {
                unreachable!("a number is somewhere")
            }
        };
        Typed::new(ty, value)
    }

    fn numeric_of(&self, operand: &Operand) -> Numeric {
        self.types.numeric(operand.ty).expect("only numbers have components")
    }

    fn read_whole(&mut self, whole: &Operand) -> Typed {
        self.read(whole, self.numeric_of(whole))
    }

    /// The declared element of a texture, from the four channels that the IR yields.
    pub fn texel_from_channels(&mut self, texels: Texels, channels: Value) -> Typed {
        let (element, scalar) = (texels.element, texels.element.base.scalar());
        let value = if scalar.size() > texels.texel().scalar().size() {
            let count = usize::from(element.columns());
            let [low, high] = [[0, 2], [1, 3]].map(|words| {
                let words = self.code.swizzle(channels, &words[..count]);
                self.code.convert(words, Scalar::U64)
            });
            let high = self.code.binary_bits(BinaryOp::ShiftLeft, high, 32);
            let bits = self.code.binary(BinaryOp::Or, low, high);
            self.code.bitcast(bits, scalar)
        } else {
            let declared = self.code.slice(channels, 0, element.columns());
            self.code.convert(declared, scalar)
        };
        Typed::new(element, value)
    }

    fn channels_from_texel(&mut self, texels: Texels, mut value: Value) -> Value {
        if texels.element.base.scalar().size() > texels.texel().scalar().size() {
            let bits = self.code.bitcast(value, Scalar::U64);
            let high = self.code.binary_bits(BinaryOp::ShiftRight, bits, 32);
            let words = [bits, high].map(|half| self.code.convert(half, Scalar::U32));
            let words = self.code.compose(&words);
            let pattern = if texels.element.columns() == 1 { [0, 1, 0, 0] } else { [0, 2, 1, 3] };
            return self.code.swizzle(words, &pattern);
        }
        value = self.code.convert(value, texels.texel().scalar());
        // Direct3D's compilers fill undeclared channels with the first component.
        let count = texels.element.columns();
        self.code.swizzle(value, &[0, 1, 2, 3].map(|i| if i < count { i } else { 0 }))
    }

    fn read_buffer(&mut self, place: BufferPlace, ty: Numeric) -> Typed {
        let scalar = ty.base.scalar();
        let stride = place.step.unwrap_or(ty.line_stride(place.row_major, place.packing));
        let mut read_line = |line: usize, components| {
            let address = place.advanced(line as u32 * stride).address;
            let stored = ir::Type::new(stored_as(scalar), components);
            let value = self.code.emit(stored, Expression::BufferLoad(address));
            self.code.convert(value, scalar)
        };
        if !is_transposed(place, ty) {
            return Typed::from_rows(ty, |row| read_line(row, ty.columns()));
        }
        let columns = Numeric::matrix(ty.base, ty.columns(), ty.rows());
        let columns = Typed::from_rows(columns, |column| read_line(column, ty.rows()));
        let mut rows = self.transpose(columns);
        rows.ty = ty;
        rows
    }

    fn write_buffer(&mut self, place: BufferPlace, mut value: Typed) {
        let ty = value.ty;
        let stride = place.step.unwrap_or(ty.line_stride(place.row_major, place.packing));
        if is_transposed(place, ty) {
            value = self.transpose(value);
        }
        for (line, &value) in value.rows().iter().enumerate() {
            let address = place.advanced(line as u32 * stride).address;
            let mut value = self.code.convert(value, stored_as(ty.base.scalar()));
            // FXC stores true as all ones, and its code misreads any other true.
            if ty.base.scalar() == Scalar::Bool && self.dialect == crate::Dialect::Fxc {
                value = self.code.binary_bits(BinaryOp::Multiply, value, u32::MAX.into());
            }
            self.code.push(StatementKind::BufferStore { address, value });
        }
    }

    /// Takes a vector as a matrix of one row.
    pub fn transpose(&mut self, matrix: Typed) -> Typed {
        let ty = Numeric::matrix(matrix.ty.base, matrix.ty.columns(), matrix.ty.rows());
        Typed::from_rows(ty, |column| {
            let parts = matrix.rows().iter().map(|&row| self.code.extract(row, column as u8));
            let parts: SmallVec<[Value; 4]> = parts.collect();
            self.code.compose(&parts)
        })
    }

    /// Whether other threads can see the place, so that only what is named may be touched.
    fn is_shared(&self, operand: &Operand) -> bool {
        match &operand.location {
            Location::Variables(variables) => self.is_groupshared(variables),
            Location::Buffer(_) => true,
            Location::Indexed(whole, _) => self.is_shared(whole),
            _ => false,
        }
    }

    pub(super) fn is_groupshared(&self, variables: &Variables) -> bool {
        self.code
            .variables
            .get(variables.first)
            .is_some_and(|first| first.space == Space::GroupShared)
    }

    /// The place of all the picked components, if they are neighbours that one access can reach,
    /// with the position of each pick within it.
    fn picked_run(
        &mut self,
        whole: &Operand,
        picks: &[(u8, u8)],
    ) -> Option<(Operand, SmallVec<[u8; 4]>)> {
        let row = picks[0].0;
        let columns = || picks.iter().map(|pick| pick.1);
        let (first, last) = (columns().min()?, columns().max()?);
        if picks.iter().any(|pick| pick.0 != row)
            || !(first..=last).all(|c| columns().any(|p| p == c))
        {
            return None;
        }
        let run = self.run(whole, row, first, last - first + 1)?;
        Some((run, columns().map(|column| column - first).collect()))
    }

    /// Consecutive components of one row as a place of their own, if the IR can name that.
    fn run(&mut self, whole: &Operand, row: u8, first: u8, count: u8) -> Option<Operand> {
        let ty = self.numeric_of(whole);
        let row = match ty.is_matrix() {
            true => {
                let row = self.code.uint(row.into());
                self.subscript(whole, ty, row)
            }
            false => whole.clone(),
        };
        let location = match row.location {
            Location::Variables(_) | Location::Buffer(_) if count == ty.columns() => row.location,
            Location::Variables(variables) if count == 1 => {
                let component = Some(self.code.uint(first.into()));
                Location::Variables(Variables { component, ..variables })
            }
            Location::Buffer(place) => {
                let step = place.step.unwrap_or(ty.base.scalar().size());
                Location::Buffer(place.advanced(u32::from(first) * step))
            }
            _ => return None,
        };
        Some(whole.part(Numeric::vector(ty.base, count).into(), location))
    }

    fn read_picks(&mut self, whole: &Operand, picks: &[(u8, u8)]) -> Value {
        if let Some((run, pattern)) = self.picked_run(whole, picks) {
            let run = self.read_whole(&run).value();
            return self.code.swizzle(run, &pattern);
        }
        let is_exact = self.is_shared(whole) && !matches!(whole.location, Location::Indexed(..));
        let parts: SmallVec<[Value; 4]> = if is_exact {
            picks.iter().map(|&pick| self.read_picks(whole, &[pick])).collect()
        } else {
            let all = self.read_whole(whole);
            if all.ty.rows() == 1 {
                let pattern: SmallVec<[u8; 4]> = picks.iter().map(|pick| pick.1).collect();
                return self.code.swizzle(all.value(), &pattern);
            }
            let pick =
                |&(row, column): &(u8, u8)| self.code.extract(all.rows()[usize::from(row)], column);
            picks.iter().map(pick).collect()
        };
        self.code.compose(&parts)
    }

    fn write_picks(&mut self, whole: &Operand, picks: &[(u8, u8)], value: Value) {
        if let Some((run, pattern)) = self.picked_run(whole, picks) {
            let mut inverse = [0; 4];
            for (position, &component) in pattern.iter().enumerate() {
                inverse[usize::from(component)] = position as u8;
            }
            let value = self.code.swizzle(value, &inverse[..pattern.len()]);
            return self.write(&run, Typed::new(self.numeric_of(&run), value));
        }
        match &whole.location {
            Location::Variables(_) | Location::Buffer(_) => {
                for (position, &pick) in picks.iter().enumerate() {
                    let part = self.code.extract(value, position as u8);
                    self.write_picks(whole, &[pick], part);
                }
            }
            Location::Cast(source, old) => self.write_cast(source, old.ty, picks, value),
            Location::Indexed(outer, index) if self.numeric_of(outer).is_matrix() => {
                self.for_indexed(outer, *index, |this, row| this.write_picks(row, picks, value));
            }
            _ => {
                let ty = self.numeric_of(whole);
                if picks.len() < ty.count().into() && matches!(whole.location, Location::Texel(_)) {
                    self.object(&rules::PARTIAL_TEXEL, self.code.span, "");
                }
                let old = (picks.len() < ty.count().into()).then(|| self.read_whole(whole).value());
                let parts: SmallVec<[Value; 4]> = (0..ty.columns())
                    .map(|column| match picks.iter().position(|pick| pick.1 == column) {
                        Some(position) => self.code.extract(value, position as u8),
                        None => self.code.extract(old.unwrap_or(value), column),
                    })
                    .collect();
                let merged = self.code.compose(&parts);
                self.write(whole, Typed::new(ty, merged));
            }
        }
    }

    /// Acts on the row or component that `index` names, by a branch for each.
    fn for_indexed(&mut self, whole: &Operand, index: Value, act: impl Fn(&mut Self, &Operand)) {
        let ty = self.numeric_of(whole);
        for position in 0..if ty.is_matrix() { ty.rows() } else { ty.columns() } {
            let position = self.code.uint(position.into());
            let condition = self.code.binary(BinaryOp::Equal, index, position);
            let (accept, ()) = self.block(|this| {
                let part = this.subscript(whole, ty, position);
                act(this, &part);
            });
            self.code.push(StatementKind::If { condition, accept, reject: Block::new() });
        }
    }

    /// Writes a value that has the place's type.
    pub(super) fn write(&mut self, place: &Operand, value: Typed) {
        match &place.location {
            Location::Variables(variables) => {
                for (row, &value) in value.rows().iter().enumerate() {
                    self.store_leaf(variables.leaf(row), value);
                }
            }
            Location::Buffer(place) => self.write_buffer(*place, value),
            &Location::Texel(TexelPlace { resource, texels, coordinate, .. }) => {
                let value = self.channels_from_texel(texels, value.value());
                self.code.push(StatementKind::TexelStore { resource, coordinate, value });
            }
            Location::Picks(whole, picks) => self.write_picks(whole, picks, value.value()),
            Location::Indexed(whole, index) => match &whole.location {
                Location::Indexed(matrix, row) => self.for_indexed(matrix, *row, |this, row| {
                    let component = this.subscript(row, this.numeric_of(row), *index);
                    this.write(&component, value);
                }),
                _ => self.for_indexed(whole, *index, |this, part| this.write(part, value)),
            },
            Location::Cast(source, _) if source.ty == place.ty => self.write(source, value),
            Location::Cast(source, old) => {
                for (row, &value) in (0..).zip(value.rows()) {
                    let picks: Vec<_> = (0..old.ty.columns()).map(|column| (row, column)).collect();
                    self.write_cast(source, old.ty, &picks, value);
                }
            }
            Location::Bits(whole, bits) => {
                let old = self.read_whole(whole);
                let new = self.insert_bits(old.value(), *bits, value.value());
                self.write(whole, Typed::new(old.ty, new));
            }
            Location::Nowhere
            | Location::Computed(_)
            | Location::Handle(_)
            | Location::Descriptors { .. } => {
                unreachable!("values are read-only")
            }
        }
    }

    pub(super) fn insert_bits(&mut self, word: Value, bits: BitRange, field: Value) -> Value {
        let mask = (u64::MAX >> (64 - bits.count)) << bits.first;
        let field = self.code.convert(field, bits.storage.scalar());
        let field = self.code.binary_bits(BinaryOp::ShiftLeft, field, bits.first.into());
        let field = self.code.binary_bits(BinaryOp::And, field, mask);
        let others = self.code.binary_bits(BinaryOp::And, word, !mask);
        self.code.binary(BinaryOp::Or, others, field)
    }

    pub fn require_writable(&mut self, place: &Operand) -> Lowered<()> {
        match place.read_only {
            Some(reason) => {
                Err(self.error(place.span, format!("cannot assign to this: it is {reason}")))
            }
            None => Ok(()),
        }
    }

    /// Assigns a value of any type, with the implicit conversion. Returns the converted value.
    pub fn assign(&mut self, place: &Operand, value: &Operand) -> Lowered<Operand> {
        self.require_writable(place)?;
        let value = self.convert(value, place.ty)?;
        self.at(place.span, |this| this.copy(place, &value))?;
        Ok(value)
    }

    /// Copies between operands of one type, whether or not the target is read-only.
    pub(super) fn copy(&mut self, to: &Operand, from: &Operand) -> Lowered<()> {
        self.check_work()?;
        match (to.ty, &to.location, &from.location) {
            (Type::Numeric(_) | Type::Enum(_), ..) => {
                let value = self.load(from)?;
                self.write(to, value);
            }
            (_, Location::Variables(target), Location::Variables(source)) => {
                for leaf in 0..self.types.bulk(to.ty).leaves as usize {
                    self.copy_leaf(&target.skip(leaf), &source.skip(leaf))?;
                }
            }
            (Type::Object(_), Location::Variables(target), Location::Handle(handle)) => {
                self.store_leaf(target.leaf(0), *handle);
            }
            (Type::Struct(handle), ..) => {
                for position in 0..self.types.structs[handle].fields.len() {
                    if !self.types.structs[handle].fields[position].shares_storage() {
                        let (to, from) =
                            (self.field_storage(to, position), self.field_storage(from, position));
                        self.copy(&to, &from)?;
                    }
                }
            }
            (Type::Array(handle), ..) => {
                self.for_each_index(self.types.arrays[handle].length, &mut |this, index| {
                    let (to, from) = (this.element(to, index), this.element(from, index));
                    this.copy(&to, &from)
                })?;
            }
            (Type::Void | Type::Object(_), ..) => {}
        }
        Ok(())
    }

    /// Copies the first leaf of `from`, over the dimensions that are not yet indexed.
    pub(super) fn copy_leaf(&mut self, to: &Variables, from: &Variables) -> Lowered<()> {
        self.check_work()?;
        let Some(&length) = self.code.variables[to.first].dimensions.get(to.indices.len()) else {
            let value = self.code.load(from.leaf(0));
            self.store_leaf(to.leaf(0), value);
            return Ok(());
        };
        let is_whole = |side: &Variables| side.indices.is_empty() && !self.is_groupshared(side);
        if is_whole(to) && is_whole(from) && !self.facts_mut(to.first).precise {
            if to.first != from.first {
                self.facts_mut(to.first).is_changed = true;
                self.code.push(StatementKind::Copy { from: from.first, to: to.first });
            }
            return Ok(());
        }
        self.for_each_index(length, &mut |this, index| {
            this.copy_leaf(&to.indexed(index), &from.indexed(index))
        })
    }

    /// Runs `body` with each `uint` below `length`.
    pub(super) fn for_each_index(
        &mut self,
        length: u32,
        body: &mut dyn FnMut(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        if length <= UNROLLED_COPY {
            return (0..length).try_for_each(|index| {
                let index = self.code.uint(index);
                body(self, index)
            });
        }
        let counter = self.code.temporary(ir::Type::U32);
        let zero = self.code.uint(0);
        self.code.store(counter.clone(), zero);
        let (body, outcome) = self.block(|this| {
            let index = this.code.load(counter.clone());
            let is_done = this.code.binary_bits(BinaryOp::GreaterEqual, index, length.into());
            this.code.break_if(is_done);
            body(this, index)
        });
        let (continuing, ()) = self.block(|this| {
            let index = this.code.load(counter.clone());
            let next = this.code.binary_bits(BinaryOp::Add, index, 1);
            this.code.store(counter, next);
        });
        self.code.push(StatementKind::Loop { body, continuing, hint: LoopHint::None });
        outcome
    }

    /// A copy that later stores cannot change.
    pub fn rvalue(&mut self, operand: &Operand) -> Lowered<Operand> {
        let location = match operand.ty {
            Type::Void => Location::Nowhere,
            Type::Numeric(_) | Type::Enum(_) => Location::Computed(self.load(operand)?),
            Type::Object(_) => Location::Handle(self.handle(operand)),
            Type::Array(_) | Type::Struct(_) if self.table_of(operand).is_some() => {
                operand.location.clone()
            }
            Type::Array(_) | Type::Struct(_) => {
                let copy = self.local("", operand.ty, operand.span);
                self.copy(&copy, operand)?;
                copy.location
            }
        };
        Ok(Operand::temporary(operand.ty, location, operand.span))
    }

    /// The first variable of an aggregate that is the whole of a constant table.
    pub(super) fn table_of(&self, operand: &Operand) -> Option<Handle<Variable>> {
        let Location::Variables(Variables { first, indices, .. }) = &operand.location else {
            return None;
        };
        let is_table = self.types.bulk(operand.ty).leaves == 0
            || matches!(self.code.variables[*first].space, Space::Constant(_));
        (operand.ty.is_aggregate() && indices.is_empty() && is_table).then_some(*first)
    }

    /// What an `Interlocked` function acts on: a scalar that other threads can see.
    pub fn atomic_target(&mut self, place: &Operand) -> Lowered<(AtomicTarget, Base)> {
        let Some(ty) = self.types.numeric(place.ty).filter(|ty| ty.count() == 1) else {
            return Err(self.mismatch(place, "a scalar for an atomic operation to act on"));
        };
        // FXC minds only in code that is reached, and Unity's files rely on that: one kernel's
        // macros may make read-only what another kernel of the file writes.
        if let Some(reason) = place.read_only.filter(|_| self.dialect == crate::Dialect::Fxc) {
            let message = format!("an atomic operation cannot change this: it is {reason}");
            return Err(self.refuse(place.span, message));
        }
        self.require_writable(place)?;
        let narrowed = match &place.location {
            Location::Cast(source, _) => {
                let first = self.scalar_at(source, 0);
                return self.atomic_target(&first);
            }
            Location::Picks(whole, picks) if self.numeric_of(whole).count() == 1 => {
                Some((**whole).clone())
            }
            Location::Picks(whole, picks) => self.picked_run(whole, picks).map(|run| run.0),
            _ => None,
        };
        let target = match &narrowed.as_ref().unwrap_or(place).location {
            Location::Variables(variables) if self.is_groupshared(variables) => {
                AtomicTarget::Variable(variables.leaf(0))
            }
            Location::Buffer(place) => AtomicTarget::Buffer(place.address),
            &Location::Texel(TexelPlace { resource, coordinate, .. }) => {
                AtomicTarget::Texel { resource, coordinate }
            }
            // A method or parameter may stand for groupshared memory in the calls that matter.
            _ => {
                let message = "an atomic operation needs groupshared memory or a writable resource";
                return Err(self.refuse_with(Diagnostic::error(place.span, message)));
            }
        };
        Ok((target, ty.base))
    }
}

fn stored_as(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}

/// Whether the components of a row lie apart, and those of a column together.
fn is_transposed(place: BufferPlace, ty: Numeric) -> bool {
    if ty.is_matrix() { !place.row_major } else { place.step.is_some() }
}
