//! The frame of a pass that replaces statements by calls to the prelude.

use groupshared_ir::{
    Arena, Bits, Block, Definition, Expression, Handle, Module, Scalar, Span, Statement,
    StatementKind, Type, Value, walk_mut,
};

use crate::library::Library;
use crate::link::Linker;
use crate::routine::Routine;
use crate::site::Site;

/// Offers `replace` every statement of the module. It may emit code before the statement, redefine
/// a value, and returns the statement to keep, if any.
pub(crate) fn rewrite(
    module: &mut Module,
    mut replace: impl FnMut(&mut Builder<'_, '_>, StatementKind) -> Option<StatementKind>,
) {
    let own = module.functions.len();
    let parameters = Handle::new(module.resources.len());
    let mut linker = Linker::new(own, &mut module.variables, parameters);
    for function in module.functions.as_mut_slice() {
        rewrite_block(&mut function.body, &mut function.values, &mut linker, &mut replace);
    }

    // The linked functions go first, as some devices want callees before their callers.
    let linked = linker.functions.len();
    let moved = |handle: &mut Handle<_>| {
        *handle = Handle::new((handle.index() + linked) % (own + linked));
    };
    let mut functions = linker.functions;
    functions.extend(module.functions.as_mut_slice().iter_mut().map(std::mem::take));
    for function in &mut functions {
        walk_mut(&mut function.body, &mut |statement| {
            if let StatementKind::Call { function, .. } = &mut statement.kind {
                moved(function);
            }
        });
    }
    moved(&mut module.entry);
    module.functions = functions.into_iter().collect();
}

fn rewrite_block(
    block: &mut Block,
    values: &mut Arena<Definition>,
    linker: &mut Linker<'_>,
    replace: &mut impl FnMut(&mut Builder<'_, '_>, StatementKind) -> Option<StatementKind>,
) {
    let original = std::mem::replace(block, Block::with_capacity(block.len()));
    for Statement { mut kind, span } in original {
        kind.blocks_mut().for_each(|nested| rewrite_block(nested, values, linker, replace));
        let kept = replace(&mut Builder { values, block, linker, span }, kind);
        block.extend(kept.map(|kind| Statement { kind, span }));
    }
}

/// Emits code in front of one statement.
pub(crate) struct Builder<'a, 'm> {
    pub values: &'a mut Arena<Definition>,
    block: &'a mut Block,
    linker: &'a mut Linker<'m>,
    span: Span,
}

impl Builder<'_, '_> {
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn emit(&mut self, ty: Type, expression: Expression) -> Value {
        let value = self.values.push(Definition { ty, expression, precise: false });
        self.block.push(Statement { kind: StatementKind::Let(value), span: self.span });
        value
    }

    pub fn constant(&mut self, scalar: Scalar, bits: Bits) -> Value {
        self.emit(Type::new(scalar, 1), Expression::Constant([bits, 0, 0, 0]))
    }

    pub fn component(&mut self, value: Value, index: u8) -> Value {
        match self.ty(value) {
            Type { components: 1, .. } => value,
            ty => self.emit(ty.with_components(1), swizzle(value, [index, 0, 0, 0])),
        }
    }

    pub fn bitcast(&mut self, value: Value, scalar: Scalar) -> Value {
        self.cast(value, scalar, Expression::Bitcast)
    }

    pub fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        self.cast(value, scalar, Expression::Convert)
    }

    fn cast(&mut self, value: Value, scalar: Scalar, cast: fn(Value) -> Expression) -> Value {
        match self.ty(value) {
            ty if ty.scalar == scalar => value,
            ty => self.emit(ty.with_scalar(scalar), cast(value)),
        }
    }

    /// Calls a routine, and returns what it returns.
    pub fn call(
        &mut self,
        routine: Routine,
        site: Option<Site>,
        arguments: &[Value],
    ) -> Option<Value> {
        let built_in = |&value: &Value| match self.values[value] {
            Definition { ty: Type::U32, expression: Expression::Constant(bits), .. } => Some(bits),
            _ => None,
        };
        let function = self.linker.link(routine, site, arguments.iter().map(built_in).collect());
        let arguments = arguments.iter().filter(|v| built_in(v).is_none()).copied().collect();
        let library = Library::get();
        let result = library.function(library.routine(routine)).results.first().map(|&ty| {
            self.values.push(Definition { ty, expression: Expression::CallResult, precise: false })
        });
        let kind = StatementKind::Call { function, arguments, results: Vec::from_iter(result) };
        self.block.push(Statement { kind, span: self.span });
        result
    }

    pub fn evaluate(&mut self, routine: Routine, site: Option<Site>, arguments: &[Value]) -> Value {
        self.call(routine, site, arguments).expect("the routine returns a value")
    }

    /// Makes `value` the first components of `source`.
    pub fn redefine(&mut self, value: Value, source: Value) {
        let pattern = std::array::from_fn(|i| (i as u8).min(self.ty(value).components - 1));
        self.values[value].expression = swizzle(source, pattern);
    }
}

fn swizzle(value: Value, pattern: [u8; 4]) -> Expression {
    Expression::Swizzle { value, pattern }
}
