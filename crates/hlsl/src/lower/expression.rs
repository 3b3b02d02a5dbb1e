//! Expressions: the dispatch on their kinds, literals and names.

use groupshared_ir::{self as ir, Diagnostic, Scalar, Space, Span};
use groupshared_passes::scalar::{float_bits, float_value, integer_value};

use super::entity::Entity;
use super::scope::Role;
use super::{Location, Lowered, Lowerer, Operand, Typed, access};
use crate::Dialect;
use crate::shipping::rules;
use crate::syntax::ast::{Expr, ExprKind, FloatSuffix, IntegerLiteral, Name, TemplateArgument};
use crate::types::{Base, Feature, Numeric, Object, Packing, Type, heap_name};

/// The feature that a built-in value belongs to, if it is out of scope.
fn unsupported_name(name: &str) -> Option<Feature> {
    const RAY_PREFIXES: [&str; 5] =
        ["RAY_FLAG_", "COMMITTED_", "CANDIDATE_", "HIT_KIND_", "RAYTRACING_"];
    RAY_PREFIXES.iter().any(|prefix| name.starts_with(prefix)).then_some(Feature::RayQueries)
}

impl<'a> Lowerer<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Lowered<Operand> {
        let mut operand = self.at(expr.span, |this| this.descend(|this| this.evaluate(expr)))?;
        operand.span = expr.span;
        Ok(operand)
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Lowered<Operand> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bool(value) => Ok(self.scalar(Base::Bool, (*value).into(), span)),
            ExprKind::Integer(literal) => Ok(self.integer_literal(*literal, span)),
            ExprKind::Float(value, suffix) => Ok(self.float_literal(*value, *suffix, span)),
            ExprKind::String(_) => {
                Err(self.refuse(span, "a string can only be the format of `printf`"))
            }
            ExprKind::Name(symbol) => {
                let found = self.find(*symbol, Role::Value);
                if self.frame.has_leftovers && self.is_only_leftover(*symbol) {
                    self.object(&rules::OUTLIVED_LOOP, span, self.text(*symbol));
                }
                self.named_value(found, Name { symbol: *symbol, span })
            }
            ExprKind::Path(path) => {
                let found = self.find_path(path, Role::Value)?;
                self.named_value(found, path.last.name)
            }
            ExprKind::This => self.this(span),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span),
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value, span),
            ExprKind::Conditional { condition, accept, reject } => {
                self.conditional(condition, accept, reject, span)
            }
            ExprKind::Comma(first, second) => {
                self.expression(first).and_then(|_| self.expression(second))
            }
            ExprKind::Cast(ty, operand) => {
                let ty = self.resolve_type_id(ty)?.ty;
                if ty == Type::Void {
                    self.object(&rules::VOID_CAST, span, "");
                }
                let operand = self.expression(operand)?;
                self.cast_keeping_place(operand, ty)
            }
            ExprKind::Construct(ty, arguments) => {
                let ty = self.resolve_type(ty)?.ty;
                self.construct(ty, arguments, span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Member(object, path) => {
                self.expression(object).and_then(|object| self.member(object, path))
            }
            ExprKind::Index(base, index) => self.index(base, index, span),
            ExprKind::List(_) => {
                Err(self.error(span, "a list in braces can only initialise a variable"))
            }
            ExprKind::SizeOf(subject) => self.size_of(subject, span),
        }
    }

    pub(super) fn scalar(&mut self, base: Base, bits: u64, span: Span) -> Operand {
        let ty = Numeric::scalar(base);
        Typed::new(ty, self.code.uniform_bits(ty.row(), bits)).at(span)
    }

    fn integer_literal(&mut self, literal: IntegerLiteral, span: Span) -> Operand {
        let IntegerLiteral { value, is_decimal, is_unsigned, longs } = literal;
        let (is_fxc, is_large) = (self.dialect == Dialect::Fxc, value > u32::MAX.into());
        // Only `ll` means 64 bits. The other suffixes mean 32, whatever the value.
        let has_narrow_suffix = longs == 1 || is_unsigned && longs == 0;
        if is_large && has_narrow_suffix {
            let message = format!("this suffix cuts {value} to 32 bits");
            self.report(Diagnostic::warning(span, message).with_note("`ll` and `ull` keep 64"));
        }
        let base = match longs == 2 || is_large && !has_narrow_suffix {
            true if is_unsigned || value > i64::MAX as u64 => Base::Uint64,
            true => Base::Int64,
            false if is_unsigned || is_fxc && !is_decimal => Base::Uint,
            false if longs == 1 && !is_decimal && value as u32 > i32::MAX as u32 => Base::Uint,
            false if longs == 1 && !is_fxc => Base::Int,
            // HLSL 202x gives a literal the first type that holds it, as C does.
            false if self.dialect == Dialect::Hlsl202x => match value > i32::MAX as u64 {
                true if is_decimal => Base::Int64,
                true => Base::Uint,
                false => Base::Int,
            },
            false => Base::LiteralInt,
        };
        if is_fxc && base == Base::LiteralInt && value > i32::MAX as u64 {
            self.wrapped_literals.insert(span);
            return self.scalar(Base::Int, value as u32 as u64, span);
        }
        self.scalar(base, value, span)
    }

    /// Where such a literal becomes a 32-bit integer, as in a hash, it has the bits that were meant.
    pub(super) fn warn_of_wrapped_literal(&mut self, operand: &Operand, to: Base) {
        if self.wrapped_literals.contains(&operand.span)
            && !matches!(to.scalar(), Scalar::I32 | Scalar::U32)
        {
            let message = "to FXC this literal is an `int`, and so it is negative";
            let warning = Diagnostic::warning(operand.span, message);
            self.report(warning.with_note("the suffix `u` makes it a `uint`"));
        }
    }

    fn float_literal(&mut self, value: f64, suffix: FloatSuffix, span: Span) -> Operand {
        let (base, value) = match suffix {
            FloatSuffix::None if self.dialect == Dialect::Fxc => {
                (Base::LiteralFloat, (value as f32).into())
            }
            FloatSuffix::None if self.dialect == Dialect::Hlsl202x => (Base::Float, value),
            FloatSuffix::None => (Base::LiteralFloat, value),
            FloatSuffix::Half if self.has_16bit_types => (Base::Float16, value),
            FloatSuffix::Half => (Base::Half, value),
            FloatSuffix::Float => (Base::Float, value),
            FloatSuffix::Double => (Base::Double, value),
        };
        self.scalar(base, float_bits(base.scalar(), value), span)
    }

    fn size_of(&mut self, subject: &'a TemplateArgument, span: Span) -> Lowered<Operand> {
        let ty = match subject {
            TemplateArgument::Type(ty) => self.resolve_type_id(ty)?.ty,
            TemplateArgument::Value(value) => match self.block(|this| this.expression(value)).1?.ty
            {
                Type::Numeric(ty) => ty.with_base(ty.base.concrete()).into(),
                other => other,
            },
        };
        self.require_complete(ty, span)?;
        Ok(self.scalar(Base::Uint, self.types.size(ty, false, Packing::Natural).into(), span))
    }

    pub(super) fn this(&mut self, span: Span) -> Lowered<Operand> {
        match &self.frame.this {
            Some(this) => Ok(Operand { span, ..this.clone() }),
            None => {
                Err(self
                    .error(span, "this needs an object, and is not inside a method that has one"))
            }
        }
    }

    fn named_value(&mut self, found: Option<Entity>, name: Name) -> Lowered<Operand> {
        match (found, unsupported_name(self.text(name.symbol))) {
            (Some(entity), _) => self.entity_operand(entity, name),
            (None, Some(feature)) => Err(self.refuse(name.span, feature.refusal())),
            (None, None) => match self.unborn_local(name).or_else(|| self.predefined(name)) {
                Some(local) => Ok(local),
                None => Err(self.unknown_name(None, name, Role::Value, "name")),
            },
        }
    }

    /// The heaps, and the flags of `Barrier`.
    fn predefined(&mut self, Name { symbol, span }: Name) -> Option<Operand> {
        let flag = match self.text(symbol) {
            name @ (ir::Table::RESOURCE_HEAP | ir::Table::SAMPLER_HEAP) => {
                self.object(&rules::HEAP, span, name);
                let ty = self.types.object(Object::Heap { samplers: name == heap_name(true) });
                return Some(Operand::temporary(ty, Location::Nowhere, span));
            }
            "UAV_MEMORY" | "GROUP_SYNC" => 1,
            "GROUP_SHARED_MEMORY" | "GROUP_SCOPE" => 2,
            "NODE_INPUT_MEMORY" | "DEVICE_SCOPE" => 4,
            "NODE_OUTPUT_MEMORY" => 8,
            "ALL_MEMORY" => 15,
            _ => return None,
        };
        Some(self.scalar(Base::Uint, flag, span))
    }

    /// A local may be named in its own initialiser. Since that then overwrites it, another variable
    /// can stand in.
    fn unborn_local(&mut self, name: Name) -> Option<Operand> {
        let (declared, ty, stand_in) =
            self.frame.unborn.clone().filter(|unborn| unborn.0.symbol == name.symbol)?;
        let stand_in = stand_in.unwrap_or_else(|| {
            let first = self.allocate(self.text(name.symbol), ty, Space::Local, declared.span);
            Operand::variable(ty, first, name.span)
        });
        self.frame.unborn = Some((declared, ty, Some(stand_in.clone())));
        Some(stand_in)
    }

    pub(super) fn entity_operand(&mut self, entity: Entity, name: Name) -> Lowered<Operand> {
        let span = name.span;
        match self.usable(entity, span)? {
            Entity::Constant(constant) => {
                let location = match self.types.numeric(constant.ty) {
                    Some(ty) => Location::Computed(Typed::from_rows(ty, |row| {
                        self.code.constant(ty.row(), constant.rows[row])
                    })),
                    None => {
                        Location::Handle(self.code.constant(ir::Type::RESOURCE, constant.rows[0]))
                    }
                };
                Ok(Operand {
                    read_only: Some("a constant"),
                    ..Operand::place(constant.ty, location, span)
                })
            }
            Entity::Global { ty, first, is_const } => Ok(Operand {
                read_only: is_const.then_some("a constant"),
                ..Operand::variable(ty, first, span)
            }),
            Entity::Local(local, block) if block >= self.frame.first_block => {
                Ok(Operand { span, ..(*local).clone() })
            }
            Entity::Local(..) => {
                Err(self.error(span, "this variable belongs to the enclosing function"))
            }
            Entity::Uniform { handle, offset, ty, row_major } => {
                let resource = self.code.uniform_bits(ir::Type::RESOURCE, handle);
                Ok(access::in_constants(resource, offset, ty, row_major, span))
            }
            Entity::Field { owner, position } => {
                let this = self.this(span)?;
                self.field_of(&this, owner, position, span)
            }
            Entity::Functions(_) => Err(self.error(
                span,
                format!("`{}` is a function, and must be called", self.text(name.symbol)),
            )),
            _ => Err(self.error(span, format!("`{}` is not a value", self.text(name.symbol)))),
        }
    }

    /// The value of an array length, case label or the like. FXC truncates a float.
    pub(super) fn constant_integer(&mut self, expr: &'a Expr) -> Lowered<i128> {
        Ok(self.constant_number(expr)?.0)
    }

    /// The same, and whether it was a float.
    pub(super) fn constant_number(&mut self, expr: &'a Expr) -> Lowered<(i128, bool)> {
        let (code, value) =
            self.block(|this| this.expression(expr).and_then(|operand| this.load(&operand)));
        let value = value?;
        if let Some(refusal) = self.first_refusal(&code) {
            return Err(self.report(refusal));
        }
        let known = self.code.constant_of(value.value()).filter(|_| value.ty.count() == 1);
        match (known, value.ty.base.scalar()) {
            (Some([bits, ..]), float @ (Scalar::F16 | Scalar::F32 | Scalar::F64))
                if self.dialect == Dialect::Fxc || float_value(float, bits).fract() == 0.0 =>
            {
                Ok((float_value(float, bits) as i64 as i128, true))
            }
            (Some([bits, ..]), scalar) if !scalar.is_float() => {
                Ok((integer_value(scalar, bits), false))
            }
            _ => Err(self.error(expr.span, "expected an integer that is known while compiling")),
        }
    }
}
