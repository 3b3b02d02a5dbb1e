//! Objects to the declarations that Microsoft's compilers refuse.

use super::Lowerer;
use super::entity::Qualified;
use crate::shipping::{Rule, rules};
use crate::syntax::ast::{self, Expr, ExprKind, Modifiers as M};
use crate::types::{Base, Object, Type};

/// What a type with modifiers is written for.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Global,
    Local,
    Member,
    Parameter,
    Function,
    /// A `typedef`, a cast or the argument of a template.
    Type,
}

const DIRECTION: M = M::IN.with(M::OUT);
const EXTERNAL: M = M::UNIFORM.with(M::EXTERN);

/// The modifiers that each rule forbids, and where.
const MISPLACED: &[(M, &Rule, &[Declared])] = {
    use Declared::*;
    &[
        (DIRECTION, &rules::MISPLACED_DIRECTION, &[Global, Local, Member, Function]),
        (M::STATIC.with(M::EXTERN).with(M::SHARED), &rules::MISPLACED_STORAGE, &[Parameter, Type]),
        (M::UNIFORM.with(M::GROUPSHARED), &rules::MISPLACED_STORAGE, &[Type]),
        (M::INLINE, &rules::MISPLACED_STORAGE, &[Parameter]),
        (M::UNIFORM, &rules::MISPLACED_UNIFORM, &[Local, Member, Function]),
        (M::EXTERN, &rules::MISPLACED_EXTERN, &[Local, Member, Function]),
        (M::SHARED, &rules::MISPLACED_SHARED, &[Local, Member]),
        (M::VOLATILE, &rules::MISPLACED_VOLATILE, &[Global, Member]),
        (M::VOLATILE, &rules::VOLATILE_PARAMETER, &[Parameter]),
        (M::CONST, &rules::MISPLACED_CONST, &[Member]),
        (M::GROUPSHARED, &rules::MISPLACED_GROUPSHARED, &[Member]),
        (M::GROUPSHARED, &rules::GROUPSHARED_FUNCTION, &[Function]),
        (M::INLINE, &rules::MISPLACED_INLINE, &[Global, Local, Member, Type]),
        (M::INTERPOLATED, &rules::MISPLACED_INTERPOLATION, &[Global, Local]),
    ]
};

impl Declared {
    fn noun(self) -> &'static str {
        match self {
            Self::Global => "a global variable",
            Self::Local => "a local variable",
            Self::Member => "a member",
            Self::Parameter => "a parameter",
            Self::Function => "a function",
            Self::Type => "a type",
        }
    }
}

/// Whether a constant is taken out of a vector or an array, which DXC's parser cannot follow.
fn takes_part(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Member(..) | ExprKind::Index(..) => true,
        ExprKind::Binary(_, left, right) => takes_part(left) || takes_part(right),
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn vet_modifiers(&mut self, written: &ast::Type, declared: Declared) {
        let (has, span) = (|modifier| written.modifiers.has(modifier), written.span);
        for &(modifiers, rule, places) in MISPLACED {
            if has(modifiers) && places.contains(&declared) {
                self.object(rule, span, declared.noun());
            }
        }
        match declared {
            Declared::Global if has(M::STATIC) && has(EXTERNAL) => {
                self.object(&rules::STATIC_UNIFORM, span, "")
            }
            Declared::Global if has(M::GROUPSHARED) && has(EXTERNAL) => {
                self.object(&rules::GROUPSHARED_UNIFORM, span, "")
            }
            Declared::Parameter if has(M::GROUPSHARED) => {
                self.object(&rules::DXC_SYNTAX, span, "`groupshared` parameters")
            }
            Declared::Parameter if has(M::UNIFORM) && has(M::OUT) => {
                self.object(&rules::UNIFORM_OUTPUT, span, "")
            }
            Declared::Parameter if has(M::CONST) && has(M::OUT) && !has(M::IN) => {
                self.object(&rules::CONST_OUTPUT, span, "")
            }
            _ => {}
        }
    }

    /// The modifiers that suit only some types.
    pub(super) fn vet_qualified(&mut self, written: &ast::Type, Qualified { ty, .. }: Qualified) {
        let (has, span) = (|modifier| written.modifiers.has(modifier), written.span);
        let ty = self.types.innermost(ty);
        let numeric = self.types.numeric(ty);
        if has(M::ROW_MAJOR) && has(M::COLUMN_MAJOR) {
            self.object(&rules::BOTH_MAJORS, span, "");
        }
        if has(M::ROW_MAJOR.with(M::COLUMN_MAJOR)) && !numeric.is_some_and(|ty| ty.is_matrix()) {
            self.object(&rules::MISPLACED_MAJOR, span, "");
        }
        if has(M::UNORM.with(M::SNORM)) && !numeric.is_some_and(|ty| ty.base.is_float()) {
            self.object(&rules::MISPLACED_NORM, span, "");
        }
    }

    pub(super) fn vet_global(&mut self, ty: Type, modifiers: M, declarator: &ast::Declarator) {
        let name = declarator.name;
        let may_write = |it: Object| it.is_writable() || matches!(it, Object::Unsupported(_));
        if modifiers.has(M::GLOBALLY_COHERENT)
            && !self.types.as_object(self.table_shape(ty).0).is_some_and(may_write)
        {
            self.object(&rules::MISPLACED_COHERENT, name.span, "");
        }
        if self.types.numeric(ty).is_some_and(|ty| ty.base == Base::Half)
            && declarator.dimensions.is_empty()
        {
            self.object(&rules::HALF_GLOBAL, name.span, "");
        }
    }

    pub(super) fn vet_variables(
        &mut self,
        written: &ast::Variables,
        is_local: bool,
        is_loose: bool,
    ) {
        self.vet_modifiers(&written.ty, if is_local { Declared::Local } else { Declared::Global });
        let has = |modifier| written.ty.modifiers.has(modifier);
        let needs_value = has(M::CONST) && !has(M::STATIC) && (is_local || has(M::GROUPSHARED));
        for ast::Declarator { name, bindings, initializer, .. } in &written.declarators {
            if needs_value && initializer.is_none() {
                self.object(&rules::UNSET_CONST, name.span, self.text(name.symbol));
            }
            if let Some(semantic) = bindings.semantic.filter(|_| is_local) {
                self.object(&rules::LOCAL_SEMANTIC, semantic.span, "");
            }
            if let Some(offset) = bindings.pack_offset.filter(|_| is_loose) {
                self.object(&rules::LOOSE_PACKOFFSET, offset.span, "");
            }
        }
    }

    pub(super) fn vet_member(&mut self, member: &ast::Item) {
        match member {
            // With `using`, the name comes first.
            ast::Item::Typedef(alias)
                if alias.declarators.iter().any(|it| it.name.span > alias.ty.span) =>
            {
                self.object(&rules::MEMBER_TYPEDEF, alias.ty.span, "")
            }
            ast::Item::Variables(ast::Variables { ty, .. }) if matches!(&ty.kind, ast::TypeKind::Struct(it) if it.name.is_some()) => {
                self.object(&rules::DXC_SYNTAX, ty.span, "named structs within structs")
            }
            _ => {}
        }
    }

    pub(super) fn vet_function(&mut self, written: &ast::Function, is_member: bool) {
        self.vet_modifiers(&written.result, Declared::Function);
        let name = written.name.last.name;
        if let Some(semantic) = written.semantic
            && matches!(written.result.kind, ast::TypeKind::Void)
        {
            self.object(&rules::VOID_SEMANTIC, semantic.span, "");
        }
        let text = self.text(name.symbol);
        if let Some(operator) = text.strip_prefix("operator")
            && operator.starts_with(|c: char| c.is_ascii_punctuation() && c != '_')
        {
            let assigns = operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">=");
            if !is_member || assigns || matches!(operator, "++" | "--") {
                self.object(&rules::FORBIDDEN_OPERATOR, name.span, text);
            }
        }
        let mut follows_default = false;
        for ast::Parameter { ty, declarator } in &written.parameters {
            self.vet_modifiers(ty, Declared::Parameter);
            let name = declarator.name;
            match &declarator.initializer {
                Some(default) if ty.modifiers.has(M::OUT) => {
                    self.object(&rules::OUTPUT_DEFAULT, default.span, "")
                }
                None if follows_default => {
                    self.object(&rules::MISSING_DEFAULT, name.span, self.text(name.symbol))
                }
                _ => {}
            }
            follows_default |= declarator.initializer.is_some();
        }
        self.vet_hiding(&rules::HIDDEN_PARAMETER, written.body.as_ref(), |symbol| {
            written.parameters.iter().any(|parameter| parameter.declarator.name.symbol == symbol)
        });
    }

    pub(super) fn vet_redeclaration(&mut self, first: &ast::Function, again: &ast::Function) {
        for (first, again) in first.parameters.iter().zip(&again.parameters) {
            let Some(default) = &again.declarator.initializer else { continue };
            self.object(&rules::LATE_DEFAULT, default.span, "");
            if first.declarator.initializer.is_some() {
                let name = self.text(again.declarator.name.symbol);
                self.object(&rules::REPEATED_DEFAULT, default.span, name);
            }
        }
    }

    /// Objects to the variables of a body's own scope that have the name of one of its header.
    pub(super) fn vet_hiding(
        &mut self,
        rule: &'static Rule,
        body: Option<&ast::Block>,
        is_in_header: impl Fn(crate::syntax::Symbol) -> bool,
    ) {
        let statements = body.iter().flat_map(|body| &body.statements);
        for name in statements.flat_map(ast::Stmt::declarators).map(|it| it.name) {
            if self.check_work().is_ok() && is_in_header(name.symbol) {
                self.object(rule, name.span, self.text(name.symbol));
            }
        }
    }

    pub(super) fn vet_length(&mut self, length: &Expr, is_float: bool) {
        if is_float {
            self.object(&rules::FLOAT_LENGTH, length.span, "");
        } else if takes_part(length) {
            self.object(&rules::COMPUTED_LENGTH, length.span, "");
        }
    }

    /// `name` is that of a built-in type.
    pub(super) fn vet_built_in(&mut self, name: &str, path: &ast::Path, ty: Type) {
        let given = path.last.arguments.as_deref().unwrap_or_default();
        let (span, count) = (path.span, given.len());
        let is_multisampled = name.contains("2DMS");
        let counts = match self.types.as_object(ty) {
            None if count != 0 && count != if name == "vector" { 2 } else { 3 } => {
                return self.object(
                    &rules::DXC_SYNTAX,
                    span,
                    "default sizes of vectors and matrices",
                );
            }
            Some(Object::Constants { .. }) => {
                return self.object(&rules::BUFFER_TEMPLATE, span, name);
            }
            Some(Object::Raw { .. } | Object::Sampler { .. }) if count > 0 => {
                return self.object(&rules::FOREIGN_SYNTAX, span, "arguments for this type");
            }
            Some(Object::Texels(texels)) => {
                if texels.writable && is_multisampled {
                    self.object(&rules::WRITABLE_MULTISAMPLED, span, "");
                } else if name.starts_with('t') {
                    self.object(&rules::FXC_TYPE_NAME, span, name);
                }
                usize::from(texels.writable || is_multisampled)..=1 + usize::from(is_multisampled)
            }
            _ => 0..=usize::MAX,
        };
        if !counts.contains(&count) {
            self.object(&rules::ELEMENT_TYPE, span, name);
        }
        if matches!(given, [ast::TemplateArgument::Type(it)] if !it.dimensions.is_empty()) {
            self.object(&rules::DXC_SYNTAX, span, "an array between `<` and `>`");
        }
    }
}
