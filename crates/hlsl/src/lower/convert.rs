//! Implicit conversions and casts.

use groupshared_ir::{Expression, Scalar, Span, Value};
use smallvec::SmallVec;

use super::operand::{Location, Operand, Typed};
use super::{Lowered, Lowerer, Stop};
use crate::shipping::rules;
use crate::types::{Base, Feature, Numeric, Object, Type};

impl Lowerer<'_> {
    pub(super) fn is_interface(&self, ty: Type) -> bool {
        self.types.as_object(ty) == Some(Object::Unsupported(Feature::Interfaces))
    }

    /// The implicit conversion. A scalar, vector or matrix is also read.
    pub fn convert(&mut self, operand: &Operand, to: Type) -> Lowered<Operand> {
        if let Type::Numeric(to) = to
            && self.types.numeric(operand.ty).is_some()
        {
            return Ok(self.load_as(operand, to)?.at(operand.span));
        }
        let Some(cost) = self.conversion_cost(operand.ty, to) else {
            return Err(self.cannot_convert(operand, to, "convert"));
        };
        self.vet_conversion(operand, to, cost.is_standard());
        self.cast(operand, to)
    }

    /// Reads an operand and converts it implicitly.
    pub fn load_as(&mut self, operand: &Operand, to: Numeric) -> Lowered<Typed> {
        let Some(from) = self.types.numeric(operand.ty) else {
            let converted = self.convert(operand, to.into())?;
            return self.load(&converted);
        };
        if !from.reshapes_to(to) {
            return Err(self.cannot_convert(operand, to.into(), "convert"));
        }
        if from.count() > to.count() {
            let to = to.with_base(to.base.concrete());
            self.warn(operand.span, format!("implicit truncation from `{from}` to `{to}`"));
        }
        self.warn_of_wrapped_literal(operand, to.base);
        let value = self.load(operand)?;
        Ok(self.reshape(value, to))
    }

    fn cannot_convert(&mut self, operand: &Operand, to: Type, verb: &str) -> Stop {
        for ty in [operand.ty, to] {
            if let Err(stop) = self.require_supported(ty, operand.span) {
                return stop;
            }
        }
        let (from, to) = (self.types.name(operand.ty), self.types.name(to));
        self.error(operand.span, format!("cannot {verb} `{from}` to `{to}`"))
    }

    /// Converts without complaint. The shapes must satisfy [`Numeric::reshapes_to`].
    pub fn reshape(&mut self, from: Typed, to: Numeric) -> Typed {
        if from.ty.count() == 1 {
            let scalar = self.convert_row(from.value(), from.ty.base, to.base.scalar());
            return Typed::new(to, self.code.spread(scalar, to.columns()));
        }
        let keeps_rows = to.rows() <= from.ty.rows() && to.columns() <= from.ty.columns();
        Typed::from_rows(to, |row| {
            let kept = if keeps_rows {
                self.code.slice(from.rows()[row], 0, to.columns())
            } else {
                let first = row as u8 * to.columns();
                let parts =
                    (first..first + to.columns()).map(|position| self.component(from, position));
                let parts: SmallVec<[Value; 4]> = parts.collect();
                self.code.compose(&parts)
            };
            self.convert_row(kept, from.ty.base, to.base.scalar())
        })
    }

    /// One scalar, counting row by row.
    pub fn component(&mut self, value: Typed, position: u8) -> Value {
        let columns = value.ty.columns();
        self.code.extract(value.rows()[usize::from(position / columns)], position % columns)
    }

    pub(super) fn convert_row(&mut self, value: Value, from: Base, to: Scalar) -> Value {
        // A choice between literals is still a literal. Converting the choices instead keeps the
        // 64-bit types, in which literals are held, out of the code.
        if from.is_literal() && from.scalar() != to {
            match *self.code.expression_of(value) {
                Expression::Select { condition, accept, reject } => {
                    let [accept, reject] =
                        [accept, reject].map(|arm| self.convert_row(arm, from, to));
                    return self.code.select(condition, accept, reject);
                }
                Expression::Convert(flags) if self.flags_of(value).is_some() => {
                    return self.code.convert(flags, to);
                }
                Expression::Swizzle { value: inner, pattern } => {
                    let count = self.code.type_of(value).components;
                    let inner = self.convert_row(inner, from, to);
                    return self.code.swizzle(inner, &pattern[..count.into()]);
                }
                _ => {}
            }
        }
        match self.flags_of(value) {
            Some(flags) if to == Scalar::Bool => flags,
            _ => self.code.convert(value, to),
        }
    }

    /// The bools that a value was converted from, if it was.
    pub(super) fn flags_of(&self, value: Value) -> Option<Value> {
        match *self.code.expression_of(value) {
            Expression::Convert(inner) if self.code.type_of(inner).scalar == Scalar::Bool => {
                Some(inner)
            }
            _ => None,
        }
    }

    /// Gives a literal the type that it has when nothing else decides.
    pub fn concrete(&mut self, value: Typed) -> Typed {
        match value.ty.base.is_literal() {
            true => self.reshape(value, value.ty.with_base(value.ty.base.concrete())),
            false => value,
        }
    }

    /// The explicit conversion.
    pub fn cast(&mut self, operand: &Operand, to: Type) -> Lowered<Operand> {
        let span = operand.span;
        if let (Some(from), Some(target)) = (self.types.numeric(operand.ty), self.types.numeric(to))
        {
            if !from.reshapes_to(target) {
                return Err(self.cannot_convert(operand, to, "cast"));
            }
            self.warn_of_wrapped_literal(operand, target.base);
            let value = self.load(operand)?;
            return Ok(Operand { ty: to, ..self.reshape(value, target).at(span) });
        }
        if let Some(base) = self.as_base(operand, to) {
            return Ok(base);
        }
        self.require_supported(to, span)?;
        match (self.types.as_object(operand.ty), to) {
            (_, Type::Void) => return Ok(Operand::void(span)),
            (Some(Object::Unsupported(feature)), _) => {
                return Err(self.refuse(span, feature.refusal()));
            }
            (Some(Object::HeapEntry { .. }), _)
                if self.types.as_object(to).is_some_and(Object::is_resource) =>
            {
                return self.typed_entry(operand, to);
            }
            (Some(_), Type::Object(_)) if self.conversion_cost(operand.ty, to).is_some() => {
                return Ok(Operand::temporary(to, Location::Handle(self.handle(operand)), span));
            }
            (Some(Object::Constants { .. }), _) => {
                let contents = self.contents(operand.clone())?;
                return self.cast(&contents, to);
            }
            _ => {}
        }
        if let Some(converted) = self.call_conversion_operator(operand, to)? {
            return Ok(converted);
        }
        let (source, target) = (self.types.bulk(operand.ty), self.types.bulk(to));
        if source.scalars == 1
            && source.has_numbers
            && !matches!(to, Type::Object(_))
            && !operand.ty.is_aggregate()
        {
            let scalar = self.load(operand)?;
            return self.filled(to, scalar, span);
        }
        if source.scalars < target.scalars
            || operand.ty == Type::Void
            || source.has_objects != target.has_objects
        {
            return Err(self.cannot_convert(operand, to, "cast"));
        }
        let is_matrix =
            |ty| self.types.numeric(ty).is_some_and(|it| it.rows().min(it.columns()) > 1);
        if source.scalars > target.scalars && (is_matrix(operand.ty) || is_matrix(to)) {
            self.object(&rules::SHORTENED_MATRIX_CAST, span, "");
        }
        self.rearranged(operand, to)
    }

    /// The operand itself or its part of type `base`, which is still a place.
    pub(super) fn as_base(&mut self, operand: &Operand, base: Type) -> Option<Operand> {
        let path = self.types.path_to_base(operand.ty, base)?;
        Some(path.into_iter().fold(operand.clone(), |part, position| self.field(&part, position)))
    }

    /// The type to which an operator or intrinsic brings two values.
    pub fn common_type(&mut self, left: Numeric, right: Numeric, span: Span) -> Lowered<Numeric> {
        left.common(right, self.dialect).ok_or_else(|| {
            self.error(span, format!("the shapes of `{left}` and `{right}` do not match"))
        })
    }
}
