//! Intrinsic functions, and the methods of resources.
//!
//! Each subject has a table that gives a name its number of arguments and its lowering. Most
//! lowerings are formulas over [`Term`](crate::term::Term)s.

mod atomic;
mod barrier;
mod bits;
mod buffer;
mod call;
mod derivative;
mod linear;
mod math;
mod stage;
mod texture;
mod vet;
mod wave;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use call::Call;
use groupshared_ir::Span;
use rustc_hash::FxHashMap;

use crate::lower::{Builtins, Lowered, Lowerer, Method, Operand};
use crate::types::{Base, Numeric, Object, Shape, Types};

/// A name, how many arguments it takes, and its lowering.
type Intrinsic = (&'static str, RangeInclusive<usize>, fn(&mut Call) -> Lowered<Operand>);

static BY_NAME: LazyLock<FxHashMap<&str, &Intrinsic>> =
    LazyLock::new(|| all().map(|entry| (entry.0, entry)).collect());

fn all() -> impl Iterator<Item = &'static Intrinsic> {
    [math::TABLE, linear::TABLE, bits::TABLE, atomic::TABLE, barrier::TABLE]
        .into_iter()
        .chain([wave::TABLE, derivative::TABLE, stage::TABLE])
        .flatten()
}

pub struct Intrinsics;

impl Builtins for Intrinsics {
    fn names(&self) -> Vec<&'static str> {
        all().map(|entry| entry.0).collect()
    }

    fn exists(&self, name: &str) -> bool {
        BY_NAME.contains_key(name)
    }

    fn is_standard_call(&self, types: &Types, name: &str, arguments: &[Operand]) -> bool {
        let numbers = || arguments.iter().filter_map(|argument| types.numeric(argument.ty));
        let all_are = |bases: &[Base]| numbers().all(|ty| bases.contains(&ty.base));
        let has_vectors = numbers().any(|ty| matches!(ty.shape, Shape::Vector(_)));
        let has_matrices = numbers().any(Numeric::is_matrix);
        let is_narrow = |ty: Numeric| ty.base.is_minimum_precision() || ty.base == Base::Bool;
        match name {
            "mul" => true,
            _ if has_vectors && has_matrices => false,
            "fma" => all_are(&[Base::Double, Base::LiteralFloat]),
            "asfloat" | "asint" | "asuint" if arguments.len() == 1 => {
                numbers().all(|ty| !is_narrow(ty) && ty.base.bits() != 16)
            }
            "WaveActiveBitAnd" | "WaveActiveBitOr" | "WaveActiveBitXor" => {
                all_are(&[Base::Uint, Base::Uint64, Base::LiteralInt])
            }
            "select" => !arguments.iter().any(|argument| argument.ty.is_aggregate()),
            "transpose" | "determinant" => !has_vectors,
            _ if linear::TABLE.iter().any(|entry| entry.0 == name) => !has_matrices,
            _ => true,
        }
    }

    fn call(
        &self,
        cx: &mut Lowerer,
        name: &str,
        arguments: &[Operand],
        span: Span,
    ) -> Lowered<Operand> {
        let (_, counts, lower) = BY_NAME[name];
        cx.at(span, |cx| {
            let mut call = Call { cx, name, arguments, span };
            call.check_count(counts.clone())?;
            call.vet_function(self.is_standard_call(&call.cx.types, name, arguments));
            lower(&mut call)
        })
    }

    fn method(
        &self,
        cx: &mut Lowerer,
        method: Method,
        arguments: &[Operand],
        span: Span,
    ) -> Lowered<Operand> {
        let Method { object, resource, name, type_argument } = method;
        cx.at(span, |cx| {
            let mut call = Call { cx, name, arguments, span };
            call.vet_method(object, type_argument.is_some());
            match object {
                Object::Unsupported(feature) => Err(call.cx.refuse(span, feature.refusal())),
                Object::Raw { writable } => {
                    buffer::raw_method(&mut call, resource, writable, type_argument)
                }
                _ if type_argument.is_some() => Err(call.takes_no_type()),
                Object::Structured { element, kind, row_major } => {
                    buffer::Structured { resource, element, kind, row_major }.method(&mut call)
                }
                Object::Texels(texels) => texture::Texture { resource, texels }.method(&mut call),
                _ => Err(call.no_such_method(object, [])),
            }
        })
    }
}
