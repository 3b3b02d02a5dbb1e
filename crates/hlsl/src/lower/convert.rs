//! Implicit conversions and casts.

use groupshared_ir::{Expression, Scalar, Span, Value};
use smallvec::SmallVec;

use super::operand::{Location, Operand, Typed};
use super::{Lowered, Lowerer, Stop};
use crate::Dialect;
use crate::types::{Base, Feature, Numeric, Object, Texels, Type};

/// How far a conversion is from none. Overloads are ranked by the sum over their arguments, so
/// each kind outweighs any number of the kinds before it.
pub type Cost = u64;

const TIE_BREAK: Cost = 1;
const SPREAD: Cost = 1 << 12;
const PROMOTION: Cost = 1 << 20;
const NARROWING: Cost = 1 << 28;
const CHANGE_OF_KIND: Cost = 1 << 36;
const TRUNCATION: Cost = 1 << 44;

/// Whether a cost says that no more happens than a literal taking a type of its own kind.
pub fn is_exact(cost: Cost) -> bool {
    cost < SPREAD
}

fn base_cost(from: Base, to: Base) -> Cost {
    let unusualness = match to {
        Base::Int | Base::Float => 0,
        Base::Uint | Base::Half | Base::Float16 => 1,
        _ => 2,
    } * TIE_BREAK;
    let kind = |base: Base| (base.is_float(), base.is_integer());
    let is_signed = |base: Base| base.scalar().is_signed();
    match () {
        _ if from == to => 0,
        _ if from == Base::Bool && to.is_integer() => NARROWING + unusualness,
        _ if to == Base::Bool => CHANGE_OF_KIND + NARROWING,
        _ if kind(from) != kind(to) => CHANGE_OF_KIND + unusualness,
        _ if from.is_literal() => unusualness,
        _ if from < to && is_signed(from) == is_signed(to) => PROMOTION + unusualness,
        _ => NARROWING + unusualness + Cost::from(from.scalar().size() > to.scalar().size()),
    }
}

fn numeric_cost(from: Numeric, to: Numeric) -> Option<Cost> {
    let shape = match from.count().cmp(&to.count()) {
        _ if from.shape == to.shape => 0,
        _ if !from.reshapes_to(to) => return None,
        std::cmp::Ordering::Equal if from.count() == 1 => TIE_BREAK,
        std::cmp::Ordering::Equal | std::cmp::Ordering::Less => SPREAD,
        std::cmp::Ordering::Greater => TRUNCATION + Cost::from(from.count() - to.count()),
    };
    Some(shape + base_cost(from.base, to.base))
}

fn object_cost(from: Object, to: Object) -> Option<Cost> {
    match (from, to) {
        (Object::Texels(from), Object::Texels(to)) => {
            let essence =
                |texels: Texels| (texels.dimension, texels.writable, texels.element.row());
            let cost = if from.element == to.element { TIE_BREAK } else { PROMOTION };
            (essence(from) == essence(to)).then_some(cost)
        }
        (Object::Unsupported(Feature::DescriptorHeaps | Feature::UnboundedArrays), _) => {
            Some(PROMOTION)
        }
        _ => None,
    }
}

impl Lowerer<'_> {
    /// `None` if there is no implicit conversion.
    pub(super) fn conversion_cost(&self, from: Type, to: Type) -> Option<Cost> {
        if from == to {
            return Some(0);
        }
        match (from, to) {
            (Type::Numeric(from), Type::Numeric(to)) => return numeric_cost(from, to),
            (Type::Enum(_), Type::Numeric(to)) => {
                return Some(numeric_cost(self.types.numeric(from)?, to)? + PROMOTION);
            }
            (Type::Numeric(from), Type::Enum(_)) if from.count() == 1 && !from.base.is_float() => {
                return Some(TRUNCATION);
            }
            (Type::Object(from), Type::Object(to)) => {
                return object_cost(self.types.objects[from], self.types.objects[to]);
            }
            (Type::Struct(_), Type::Object(_)) => {
                return self.is_interface(to).then_some(PROMOTION);
            }
            (Type::Object(from), _) => {
                let Object::Constants { element, .. } = self.types.objects[from] else {
                    return None;
                };
                return Some(self.conversion_cost(element, to)? + PROMOTION);
            }
            (Type::Array(from), Type::Array(to)) => {
                let (from, to) = (self.types.arrays[from], self.types.arrays[to]);
                let scalars = |ty| self.types.bulk(ty).scalars;
                if from.length == to.length && scalars(from.element) == scalars(to.element) {
                    return self.conversion_cost(from.element, to.element);
                }
            }
            _ => {}
        }
        if let Some(path) = self.types.path_to_base(from, to) {
            return Some(PROMOTION + path.len() as Cost);
        }
        let (source, target) = (self.types.bulk(from), self.types.bulk(to));
        let may_rearrange = match self.dialect {
            Dialect::Fxc => from.is_aggregate() || to.is_aggregate(),
            Dialect::Hlsl2018 => from.is_aggregate() && to.is_aggregate(),
            Dialect::Hlsl2021 => matches!((from, to), (Type::Array(_), Type::Array(_))),
        };
        let fits = source.scalars == target.scalars && !source.has_objects && !target.has_objects;
        (may_rearrange && fits && source.scalars > 0).then_some(TRUNCATION)
    }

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
        if self.conversion_cost(operand.ty, to).is_none() {
            return Err(self.cannot_convert(operand, to, "convert"));
        }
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
                Expression::Swizzle { value: inner, pattern } => {
                    let count = self.code.type_of(value).components;
                    let inner = self.convert_row(inner, from, to);
                    return self.code.swizzle(inner, &pattern[..count.into()]);
                }
                _ => {}
            }
        }
        self.code.convert(value, to)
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
        self.rearranged(operand, to)
    }

    /// The operand itself or its part of type `base`, which is still a place.
    pub(super) fn as_base(&mut self, operand: &Operand, base: Type) -> Option<Operand> {
        let path = self.types.path_to_base(operand.ty, base)?;
        Some(path.into_iter().fold(operand.clone(), |part, position| self.field(&part, position)))
    }

    /// The type to which an operator or intrinsic brings two values.
    pub fn common_type(&mut self, left: Numeric, right: Numeric, span: Span) -> Lowered<Numeric> {
        left.common(right).ok_or_else(|| {
            self.error(span, format!("the shapes of `{left}` and `{right}` do not match"))
        })
    }
}
