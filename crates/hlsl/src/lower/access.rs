//! Members, swizzles and subscripts.

use groupshared_ir::{
    self as ir, Address, BinaryOp, Diagnostic, Dimension, Expression, Span, Value,
};
use groupshared_passes::scalar::integer_value;
use smallvec::SmallVec;

use super::entity::Entity;
use super::operand::Variables;
use super::scope::Role;
use super::{BufferPlace, Location, Lowered, Lowerer, Operand, Stop, TexelPlace, Typed};
use crate::limits;
use crate::shipping::rules;
use crate::syntax::ast::{self, Expr, ExprKind};
use crate::types::{Base, Numeric, Object, Packing, StructuredKind, Texels, Type};

type Picks = SmallVec<[(u8, u8); 4]>;

/// `xyzw` or `rgba`, not mixed.
fn vector_picks(text: &str) -> Option<Picks> {
    let letters =
        ["xyzw", "rgba"].into_iter().find(|set| text.chars().all(|letter| set.contains(letter)))?;
    text.chars().map(|letter| Some((0, letters.find(letter)? as u8))).take(5).collect()
}

/// `_m00_m11` counting from zero, or `_11_22` counting from one.
fn matrix_picks(text: &str) -> Option<Picks> {
    let pick = |part: &str| match *part.as_bytes() {
        [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => Some((row - b'0', column - b'0')),
        [row @ b'1'..=b'4', column @ b'1'..=b'4'] => Some((row - b'1', column - b'1')),
        _ => None,
    };
    text.strip_prefix('_')?.split('_').map(pick).take(5).collect()
}

/// A value in a constant buffer.
pub fn in_constants(
    resource: Value,
    offset: u32,
    ty: Type,
    row_major: bool,
    span: Span,
) -> Operand {
    let address =
        Address { resource, element: None, offset: None, constant: offset, alignment: 16 };
    let location = Location::Buffer(BufferPlace::new(address, Packing::Rows, row_major));
    Operand {
        read_only: Some("in a constant buffer, as is any global that is not `static`"),
        ..Operand::place(ty, location, span)
    }
}

impl<'a> Lowerer<'a> {
    /// What a `ConstantBuffer<T>` holds. Anything else is passed on.
    pub(super) fn contents(&mut self, operand: Operand) -> Lowered<Operand> {
        match self.types.as_object(operand.ty) {
            Some(Object::Constants { element, .. }) => {
                let (_, resource) = self.load_object(&operand)?;
                Ok(in_constants(resource, 0, element, false, operand.span))
            }
            _ => Ok(operand),
        }
    }

    /// The field of a struct at `position`, or the whole integer that holds it if it is a bit field.
    pub(super) fn field_storage(&mut self, record: &Operand, position: usize) -> Operand {
        let Type::Struct(handle) = record.ty else { unreachable!("only structs have fields") };
        let field = &self.types.structs[handle].fields[position];
        let location = match &record.location {
            Location::Variables(variables) => {
                Location::Variables(variables.skip(field.first_leaf as usize))
            }
            Location::Buffer(place) => Location::Buffer(BufferPlace {
                row_major: field.row_major,
                ..place.advanced(field.offset(place.packing))
            }),
            _ => unreachable!("aggregates are in variables or buffers"),
        };
        record.part(
            field.bits.map_or(field.ty, |bits| Numeric::scalar(bits.storage).into()),
            location,
        )
    }

    pub(super) fn field(&mut self, record: &Operand, position: usize) -> Operand {
        let storage = self.field_storage(record, position);
        let Type::Struct(handle) = record.ty else { return storage };
        let field = &self.types.structs[handle].fields[position];
        match field.bits {
            Some(bits) => record.part(field.ty, Location::Bits(Box::new(storage), bits)),
            None => storage,
        }
    }

    /// The element of an array that a `uint` names.
    pub(super) fn element(&mut self, array: &Operand, index: Value) -> Operand {
        let Type::Array(handle) = array.ty else { unreachable!("only arrays have elements") };
        let element = self.types.arrays[handle].element;
        let location = match &array.location {
            Location::Variables(variables) => Location::Variables(variables.indexed(index)),
            Location::Buffer(place) => {
                let stride = self.types.stride(element, place.row_major, place.packing);
                Location::Buffer(self.stepped(*place, index, stride))
            }
            &Location::Descriptors { table, first } => {
                self.descriptors(table, Some(first), index, element, array.span).location
            }
            _ => unreachable!("aggregates are in variables or buffers"),
        };
        array.part(element, location)
    }

    /// The place `index * stride` bytes further on.
    fn stepped(&mut self, mut place: BufferPlace, mut index: Value, stride: u32) -> BufferPlace {
        if let Some([index, ..]) = self.code.constant_of(index) {
            return place.advanced(stride.saturating_mul(index as u32));
        }
        if stride == 0 {
            return place;
        }
        if place.packing == Packing::Rows {
            // Reading past a constant buffer gives zero, so the product must not wrap back into it.
            index = self.code.binary_bits(
                BinaryOp::Min,
                index,
                (limits::CONSTANT_BUFFER_BYTES / stride + 1).into(),
            );
        }
        let (address, alignment) = (&mut place.address, 1 << stride.trailing_zeros());
        let bytes = self.code.binary_bits(BinaryOp::Multiply, index, stride.into());
        (address.offset, address.alignment) = match address.offset {
            Some(offset) => (
                Some(self.code.binary(BinaryOp::Add, offset, bytes)),
                address.alignment.min(alignment),
            ),
            None => (Some(bytes), alignment),
        };
        place
    }

    /// The row of a matrix, or the component of a vector, that a `uint` names.
    pub(super) fn subscript(&mut self, whole: &Operand, ty: Numeric, index: Value) -> Operand {
        let (part, length) = match ty.is_matrix() {
            true => (Numeric { base: ty.base, shape: ast::Shape::Vector(ty.columns()) }, ty.rows()),
            false => (Numeric::scalar(ty.base), ty.columns()),
        };
        let known = self.code.constant_of(index).map(|bits| bits[0]).or((length == 1).then_some(0));
        let known = known.map(|position| if position < length.into() { position as u8 } else { 0 });
        let index = known.map_or(index, |position| self.code.uint(position.into()));
        let size = ty.base.scalar().size();
        let location = match (&whole.location, known) {
            (location, _)
                if length == 1
                    && !ty.is_matrix()
                    && !matches!(location, Location::Computed(_) | Location::Cast(..)) =>
            {
                location.clone()
            }
            (Location::Variables(variables), Some(row)) if ty.is_matrix() => {
                Location::Variables(variables.skip(row.into()))
            }
            (Location::Variables(variables), _) if !ty.is_matrix() => {
                Location::Variables(Variables { component: Some(index), ..variables.clone() })
            }
            (&Location::Buffer(place), _) => {
                let line = ty.line_stride(place.row_major, place.packing);
                let (stride, step) = match (ty.is_matrix(), place.row_major) {
                    (false, _) => (place.step.unwrap_or(size), None),
                    (true, true) => (line, None),
                    (true, false) => (size, Some(line)),
                };
                Location::Buffer(BufferPlace { step, ..self.stepped(place, index, stride) })
            }
            (Location::Cast(..), Some(row)) if ty.is_matrix() => {
                let picks = (0..ty.columns()).map(|column| (row, column)).collect();
                Location::Picks(Box::new(whole.clone()), picks)
            }
            (Location::Picks(inner, picks), Some(position)) => {
                Location::Picks(inner.clone(), [picks[usize::from(position)]].into_iter().collect())
            }
            (_, Some(column)) if !ty.is_matrix() => {
                Location::Picks(Box::new(whole.clone()), [(0, column)].into_iter().collect())
            }
            _ => Location::Indexed(Box::new(whole.clone()), index),
        };
        whole.part(part.into(), location)
    }

    fn swizzle(&mut self, whole: Operand, ty: Numeric, name: ast::Name) -> Lowered<Operand> {
        let text = self.text(name.symbol);
        let picks = if ty.is_matrix() { matrix_picks(text) } else { vector_picks(text) };
        let fits = |picks: &Picks| {
            picks.len() <= 4 && picks.iter().all(|pick| pick.0 < ty.rows() && pick.1 < ty.columns())
        };
        let Some(mut picks) = picks.filter(fits) else {
            return Err(self.error(name.span, format!("`{ty}` has no member or swizzle `{text}`")));
        };
        let whole = whole.settled();
        let repeats = (1..picks.len()).any(|position| picks[..position].contains(&picks[position]));
        let read_only = whole.read_only.or(repeats.then_some("a swizzle that repeats a component"));
        let (part, span) = (Numeric::vector(ty.base, picks.len() as u8).into(), whole.span);
        let inner = match whole.location {
            Location::Picks(inner, outer) => {
                picks.iter_mut().for_each(|pick| *pick = outer[usize::from(pick.1)]);
                inner
            }
            _ => Box::new(whole),
        };
        Ok(Operand { read_only, ..Operand::place(part, Location::Picks(inner, picks), span) })
    }

    /// `object.name`, other than a method.
    pub(super) fn member(&mut self, object: Operand, path: &'a ast::Path) -> Lowered<Operand> {
        let (object, name) = (self.contents(object)?, path.last.name);
        let text = self.text(name.symbol);
        if let Some(ty) = self.types.numeric(object.ty) {
            return self.swizzle(object, ty, name);
        }
        match object.ty {
            Type::Struct(_) => match self.find_member(&object, path)? {
                Entity::Field { owner, position } => {
                    self.field_of(&object, owner, position, name.span)
                }
                other => self.entity_operand(other, name),
            },
            Type::Array(handle) if text == "Length" => {
                self.object(&rules::ARRAY_LENGTH, name.span, "");
                let length = self.code.uint(self.types.arrays[handle].length);
                Ok(Typed::new(Numeric::UINT, length).at(object.span))
            }
            Type::Object(_) if text == "Length" => self.resource_length(&object),
            _ => Err(self.mismatch(&object, &format!("a struct or vector to take `.{text}` of"))),
        }
    }

    pub(super) fn find_member(&mut self, record: &Operand, path: &'a ast::Path) -> Lowered<Entity> {
        let Some(&members) = self.member_scopes.get(&record.ty) else { return Err(Stop) };
        let scope = self.qualifying_scope(path.is_global, &path.qualifiers)?.unwrap_or(members);
        self.find_segment(Some(scope), &path.last, Role::Value)?.ok_or_else(|| {
            let (name, text) = (path.last.name, self.text(path.last.name.symbol));
            let message = format!("`{}` has no member `{text}`", self.types.name(record.ty));
            self.unknown(name.span, message, text, self.names_in(scope, Role::Value))
        })
    }

    /// A field that `owner`, the struct itself or one of its bases, declares.
    pub(super) fn field_of(
        &mut self,
        record: &Operand,
        owner: Type,
        position: usize,
        span: Span,
    ) -> Lowered<Operand> {
        match self.as_base(record, owner) {
            Some(base) => Ok(self.field(&base, position)),
            None => Err(self.error(
                span,
                format!("this member needs an object of type `{}`", self.types.name(owner)),
            )),
        }
    }

    /// FXC's undocumented `.Length`: the size of a texture, or the elements of a buffer.
    fn resource_length(&mut self, object: &Operand) -> Lowered<Operand> {
        self.object(&rules::RESOURCE_LENGTH, object.span, "");
        let (value, components) = match self.load_object(object)? {
            (Object::Texels(Texels { dimension, .. }), resource)
                if dimension != Dimension::Buffer =>
            {
                let size = self.code.emit(
                    ir::Type::U32.with_components(4),
                    Expression::TextureSize { resource, mip: None },
                );
                let components = if dimension == Dimension::Cube { 2 } else { dimension.axes() };
                (self.code.slice(size, 0, components), components)
            }
            (other, _) if !other.is_resource() || matches!(other, Object::Sampler { .. }) => {
                return Err(self.mismatch(object, "a texture or buffer"));
            }
            (_, resource) => (self.code.emit(ir::Type::U32, Expression::BufferLength(resource)), 1),
        };
        Ok(Typed::new(Numeric::vector(Base::Uint, components), value).at(object.span))
    }

    /// `base[index]`
    pub(super) fn index(
        &mut self,
        base: &'a Expr,
        index: &'a Expr,
        span: Span,
    ) -> Lowered<Operand> {
        // `texture.mips[level][coordinate]` and `texture.sample[number][coordinate]`
        let base = if let ExprKind::Index(inner, level) = &base.kind
            && let ExprKind::Member(object, path) = &inner.kind
            && matches!(self.text(path.last.name.symbol), "mips" | "sample")
        {
            let object = self.expression(object)?;
            if let Some(Object::Texels(texels)) = self.types.as_object(object.ty) {
                let level = self.expression(level)?;
                let level = self.load_as(&level, Numeric::UINT)?.value();
                let coordinate = self.expression(index)?;
                return self.texel(&object, texels, &coordinate, Some(level), span);
            }
            let (member, level) = (self.member(object, path)?, self.expression(level)?);
            self.indexed(member, level, base.span)?
        } else {
            self.expression(base)?
        };
        let index = self.expression(index)?;
        self.indexed(base, index, span)
    }

    fn indexed(&mut self, base: Operand, index: Operand, span: Span) -> Lowered<Operand> {
        match (base.ty, self.types.as_object(base.ty)) {
            (Type::Array(handle), _) => {
                let index = self.checked_index(&index, self.types.arrays[handle].length)?;
                Ok(self.element(&base, index))
            }
            (Type::Numeric(ty), _) => {
                if ty.shape == ast::Shape::Scalar {
                    self.object(&rules::INDEXED_SCALAR, base.span, "");
                }
                let index = self.checked_index(
                    &index,
                    if ty.is_matrix() { ty.rows() } else { ty.columns() }.into(),
                )?;
                Ok(self.subscript(&base.settled(), ty, index))
            }
            (Type::Struct(_), _) => self.call_operator("[]", vec![base, index], span),
            (_, Some(Object::Table { .. } | Object::Heap { .. })) => {
                self.index_table(&base, &index)
            }
            (_, Some(Object::Texels(texels))) => self.texel(&base, texels, &index, None, span),
            (
                _,
                Some(Object::Structured {
                    element,
                    kind: kind @ (StructuredKind::Read | StructuredKind::ReadWrite),
                    row_major,
                }),
            ) => {
                let (_, resource) = self.load_object(&base)?;
                self.vet_index(&index, 1);
                let index = self.load_as(&index, Numeric::UINT)?.value();
                let address = Address {
                    resource,
                    element: Some(index),
                    offset: None,
                    constant: 0,
                    alignment: 16,
                };
                let location =
                    Location::Buffer(BufferPlace::new(address, Packing::Natural, row_major));
                let read_only = (kind == StructuredKind::Read).then_some("in a read-only buffer");
                Ok(Operand { read_only, ..Operand::place(element, location, span) })
            }
            _ => Err(self.mismatch(
                &base,
                "an array, vector, matrix, buffer or texture that can be indexed",
            )),
        }
    }

    fn checked_index(&mut self, index: &Operand, length: u32) -> Lowered<Value> {
        self.vet_index(index, 1);
        let value = self.load_as(index, Numeric::UINT)?.value();
        if let Some([known, ..]) = self.code.constant_of(value)
            && known >= length.into()
        {
            let known = integer_value(ir::Scalar::I32, known);
            self.vet_index_past_end(index.span);
            self.error_if_reached(Diagnostic::error(
                index.span,
                format!("the index {known} is out of range for a length of {length}"),
            ));
            return Ok(self.code.uint(0));
        }
        Ok(value)
    }

    fn texel(
        &mut self,
        texture: &Operand,
        texels: Texels,
        coordinate: &Operand,
        level: Option<Value>,
        span: Span,
    ) -> Lowered<Operand> {
        if matches!(texels.dimension, Dimension::Cube | Dimension::CubeArray) {
            return Err(self.error(
                span,
                "a cube texture cannot be indexed; sample it, or bind it as a 2D array",
            ));
        }
        let has_levels = !texels.writable && texels.dimension != Dimension::Buffer;
        if level.is_some() && !has_levels {
            let message = "only a read-only texture has mips or samples to choose from";
            return Err(self.refuse(span, message));
        }
        let (_, resource) = self.load_object(texture)?;
        self.vet_index(coordinate, texels.dimension.coordinates());
        let coordinate = self
            .load_as(coordinate, Numeric::vector(Base::Uint, texels.dimension.coordinates()))?
            .value();
        let level = has_levels.then(|| level.unwrap_or_else(|| self.code.uint(0)));
        let location = Location::Texel(TexelPlace { resource, texels, coordinate, level });
        let read_only = (!texels.writable).then_some("in a read-only resource");
        Ok(Operand { read_only, ..Operand::place(texels.element.into(), location, span) })
    }
}
