//! What an implicit conversion costs, by which overloads are ranked. FXC and DXC rank alike.

use std::cmp::Ordering;
use std::ops::Add;

use super::Lowerer;
use crate::Dialect;
use crate::types::{Base, Numeric, Object, Texels, Type};

/// How many leading scalars of two aggregates are compared.
const COMPARED_SCALARS: usize = 64;

/// The costs of a call's arguments are added up, and the least sum wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    /// The conversions that are made here, although Microsoft's compilers refuse them.
    liberties: u32,
    /// Counts each kind of [`Step`] in a field of its own.
    steps: u128,
    /// Prefers the plainest reading of a call that Microsoft's compilers find ambiguous.
    oddity: u32,
}

/// What a conversion does. One step outweighs any number of those listed before it.
///
/// A component goes to the type in which an operator would have it meet its target, and from there
/// to the target. So `int` to `uint` changes its sign on the way up, and the reverse on the way down.
#[derive(Clone, Copy)]
enum Step {
    Spread,
    Promotion,
    SignDown,
    SignUp,
    CastDown,
    CastUp,
    Truncation,
}

impl Cost {
    pub const FREE: Self = Self { liberties: 0, steps: 0, oddity: 0 };
    pub const LIBERTY: Self = Self { liberties: 1, ..Self::FREE };

    const fn odd(oddity: u32) -> Self {
        Self { oddity, ..Self::FREE }
    }

    /// Whether Microsoft's compilers make the conversion too.
    pub fn is_standard(self) -> bool {
        self.liberties == 0
    }

    /// Whether Microsoft's compilers cannot choose between the two.
    pub fn ties_with(self, other: Self) -> bool {
        (self.liberties, self.steps) == (other.liberties, other.steps)
    }
}

impl From<Step> for Cost {
    fn from(step: Step) -> Self {
        Self { steps: 1 << (16 * step as u32), ..Self::FREE }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            liberties: self.liberties.saturating_add(other.liberties),
            steps: self.steps.saturating_add(other.steps),
            oddity: self.oddity.saturating_add(other.oddity),
        }
    }
}

fn is_promotion(from: Base, to: Base) -> bool {
    match (from.is_float(), to.is_float()) {
        _ if from.is_literal() || from == Base::Bool => false,
        (true, true) => from < to,
        (false, false) if from.is_minimum_precision() => {
            from.bits() < to.bits() && from.scalar().is_signed() == to.scalar().is_signed()
        }
        (false, false) => from.bits() < to.bits(),
        _ => false,
    }
}

/// One half of the way from a component to its target.
fn leg_cost(from: Base, to: Base, sign_change: Step, cast: Step) -> Cost {
    let is_plain = |base: Base| base != Base::Bool && !base.is_minimum_precision();
    let are_akin = is_plain(from) && is_plain(to) && from.is_float() == to.is_float();
    match () {
        _ if from == to || are_akin && from.is_literal() => Cost::FREE,
        _ if is_promotion(from, to) => Step::Promotion.into(),
        _ if are_akin && from.is_integer() && from.bits() == to.bits() => sign_change.into(),
        _ => cast.into(),
    }
}

fn base_cost(from: Base, to: Base, dialect: Dialect) -> Cost {
    let meeting = from.common(to, dialect);
    let is_odd = match from {
        Base::Bool => !matches!(to, Base::Bool | Base::Int),
        _ => from.is_literal() && !matches!(to, Base::Int | Base::Float),
    };
    leg_cost(from, meeting, Step::SignUp, Step::CastUp)
        + leg_cost(meeting, to, Step::SignDown, Step::CastDown)
        + Cost::odd(is_odd.into())
}

fn size_cost(from: u64, to: u64) -> Cost {
    match from.cmp(&to) {
        Ordering::Less => Step::Spread.into(),
        Ordering::Equal => Cost::odd(1),
        Ordering::Greater => Step::Truncation.into(),
    }
}

fn numeric_cost(from: Numeric, to: Numeric, dialect: Dialect) -> Option<Cost> {
    let shape = match from.shape == to.shape {
        true => Cost::FREE,
        false => size_cost(from.count().into(), to.count().into()),
    };
    from.reshapes_to(to).then(|| shape + base_cost(from.base, to.base, dialect))
}

fn object_cost(from: Object, to: Object) -> Option<Cost> {
    match (from, to) {
        (Object::Texels(from), Object::Texels(to)) => {
            let essence =
                |texels: Texels| (texels.dimension, texels.writable, texels.element.row());
            let cost = if from.element == to.element { Cost::odd(1) } else { Cost::LIBERTY };
            (essence(from) == essence(to)).then_some(cost)
        }
        (Object::HeapEntry { .. }, _) if to.is_resource() => Some(Step::Promotion.into()),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// `None` if there is no implicit conversion.
    pub(super) fn conversion_cost(&self, from: Type, to: Type) -> Option<Cost> {
        let promotion = Cost::from(Step::Promotion);
        match (from, to) {
            _ if from == to => Some(Cost::FREE),
            (Type::Numeric(from), Type::Numeric(to)) => numeric_cost(from, to, self.dialect),
            (Type::Enum(_), Type::Numeric(to)) => {
                Some(numeric_cost(self.types.numeric(from)?, to, self.dialect)? + promotion)
            }
            (Type::Numeric(from), Type::Enum(_)) => {
                (from.count() == 1 && !from.base.is_float()).then_some(Cost::LIBERTY)
            }
            (Type::Object(from), Type::Object(to)) => {
                match (self.types.objects[from], self.types.objects[to]) {
                    (
                        Object::Table { element: from, .. },
                        Object::Table { element: to, length: None },
                    ) => Some(self.conversion_cost(from, to)? + Cost::odd(1)),
                    (from, to) => object_cost(from, to),
                }
            }
            (Type::Struct(_), Type::Object(_)) => self.is_interface(to).then_some(promotion),
            (Type::Object(from), _) => match self.types.objects[from] {
                Object::Constants { element, .. } => {
                    Some(self.conversion_cost(element, to)? + promotion)
                }
                _ => None,
            },
            _ => self.aggregate_cost(from, to),
        }
    }

    fn aggregate_cost(&self, from: Type, to: Type) -> Option<Cost> {
        let (source, target) = (self.types.bulk(from), self.types.bulk(to));
        if let Some(path) = self.types.path_to_base(from, to) {
            return Some(size_cost(source.scalars, target.scalars) + Cost::odd(path.len() as u32));
        }
        if let (Type::Array(from), Type::Array(to)) = (from, to)
            && let (from, to) = (self.types.arrays[from], self.types.arrays[to])
            && from.length == to.length
            && source.has_objects
            && source.scalars == target.scalars
        {
            return self.conversion_cost(from.element, to.element);
        }
        let are_aggregates = from.is_aggregate() && to.is_aggregate();
        let may_rearrange = match self.dialect {
            Dialect::Fxc => from.is_aggregate() || to.is_aggregate(),
            Dialect::Hlsl2016 | Dialect::Hlsl2017 | Dialect::Hlsl2018 => are_aggregates,
            Dialect::Hlsl2021 | Dialect::Hlsl202x => {
                matches!((from, to), (Type::Array(_), Type::Array(_)))
            }
        };
        let fits = source.scalars == target.scalars && !source.has_objects && !target.has_objects;
        let bases = |ty| self.types.leading_bases(ty, COMPARED_SCALARS);
        (may_rearrange && fits && source.scalars > 0).then(|| {
            if are_aggregates && bases(from) == bases(to) { Cost::odd(1) } else { Cost::LIBERTY }
        })
    }
}
