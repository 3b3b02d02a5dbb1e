//! `printf` and `assert`.

use groupshared_ir::Span;

use super::{Lowered, Lowerer, Operand};
use crate::syntax::ast::Expr;

impl<'a> Lowerer<'a> {
    pub(super) fn log_call(
        &mut self,
        name: &str,
        _arguments: &'a [Expr],
        span: Span,
    ) -> Option<Lowered<Operand>> {
        matches!(name, "printf" | "errorf" | "assert")
            .then(|| Err(self.refuse(span, format!("`{name}` is not supported"))))
    }
}
