//! Copies functions from the prelude into a module, specialised on their site and on constant
//! arguments. Branches that those decide are pruned, so only the code that can run is copied.

use groupshared_ir::{
    Arena, Bits, Block, Definition, Expression, Function, Handle, Resource, Scalar, Space, Span,
    Statement, StatementKind, TexelLayout, Type, Value, Variable,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::fold::{Constant, Folded, fold};
use crate::library::Library;
use crate::routine::Routine;
use crate::site::Site;

/// For each parameter, its value if that is built into the copy instead of passed.
pub(crate) type Arguments = SmallVec<[Option<[Bits; 4]>; 8]>;

pub(crate) struct Linker<'m> {
    /// The copies, callees first. Their handles continue from those of the module's own functions.
    pub functions: Vec<Function>,
    first_handle: usize,
    variables: &'m mut Arena<Variable>,
    parameters: Handle<Resource>,
    copies: FxHashMap<(Option<Site>, Handle<Function>, Arguments), Handle<Function>>,
}

impl<'m> Linker<'m> {
    pub fn new(
        first_handle: usize,
        variables: &'m mut Arena<Variable>,
        parameters: Handle<Resource>,
    ) -> Self {
        let (functions, copies) = Default::default();
        Self { functions, first_handle, variables, parameters, copies }
    }

    /// A copy of the routine that takes only the arguments that are `None`.
    pub fn link(
        &mut self,
        routine: Routine,
        site: Option<Site>,
        arguments: Arguments,
    ) -> Handle<Function> {
        self.copy(site, Library::get().routine(routine), arguments)
    }

    fn copy(
        &mut self,
        site: Option<Site>,
        function: Handle<Function>,
        arguments: Arguments,
    ) -> Handle<Function> {
        let key = (site, function, arguments);
        if let Some(&handle) = self.copies.get(&key) {
            return handle;
        }
        let library = Library::get();
        let original = library.function(function);
        let copier = Copier {
            linker: self,
            site,
            library,
            original,
            copy: Function::default(),
            values: vec![Slot::Unreached; original.values.len()],
            constants: Vec::new(),
            variables: Vec::new(),
        };
        let copy = copier.function(&key.2);
        let handle = Handle::new(self.first_handle + self.functions.len());
        self.functions.push(copy);
        self.copies.insert(key, handle);
        handle
    }
}

/// What a value of the original has become.
#[derive(Clone, Copy)]
enum Slot {
    Unreached,
    Known([Bits; 4]),
    Copied(Value),
}

struct Copier<'l, 'm> {
    linker: &'l mut Linker<'m>,
    site: Option<Site>,
    library: &'static Library,
    original: &'static Function,
    copy: Function,
    values: Vec<Slot>,
    /// The known values that code uses. They are defined at the top of the copy.
    constants: Vec<(Constant, Value)>,
    /// Each local of the original, and that of the copy.
    variables: Vec<(Handle<Variable>, Handle<Variable>)>,
}

impl Copier<'_, '_> {
    fn function(mut self, arguments: &Arguments) -> Function {
        for (&parameter, argument) in self.original.parameters.iter().zip(arguments) {
            match *argument {
                Some(bits) => self.values[parameter.index()] = Slot::Known(bits),
                None => {
                    let value = self.define(parameter, Expression::Parameter);
                    self.copy.parameters.push(value);
                }
            }
        }
        let code = self.block(&self.original.body);
        let constants =
            self.constants.iter().map(|&(_, value)| statement(StatementKind::Let(value)));
        Function {
            name: self.original.name.clone(),
            results: self.original.results.clone(),
            body: constants.chain(code).collect(),
            ..self.copy
        }
    }

    fn block(&mut self, original: &Block) -> Block {
        let mut block = Block::with_capacity(original.len());
        self.extend(&mut block, original);
        block
    }

    fn extend(&mut self, block: &mut Block, original: &Block) {
        use StatementKind::*;
        for Statement { kind, .. } in original {
            let kind = match kind {
                Let(value) => match self.expression(*value, block) {
                    Some(expression) => Let(self.define(*value, expression)),
                    None => continue,
                },
                If { condition, accept, reject } => match self.known(*condition) {
                    Some((_, [taken, ..])) => {
                        self.extend(block, if taken != 0 { accept } else { reject });
                        match block.last() {
                            Some(Statement { kind: Return(_) | Break | Continue, .. }) => return,
                            _ => continue,
                        }
                    }
                    None => If {
                        condition: self.operand(*condition),
                        accept: self.block(accept),
                        reject: self.block(reject),
                    },
                },
                Loop { body, continuing, hint } => {
                    Loop { body: self.block(body), continuing: self.block(continuing), hint: *hint }
                }
                Call { function, arguments, results } => self.call(*function, arguments, results),
                _ => {
                    let mut kind = kind.clone();
                    kind.for_each_operand_mut(|value| *value = self.operand(*value));
                    kind.for_each_variable_mut(|variable| *variable = self.variable(*variable));
                    kind.for_each_resource_mut(|resource| *resource = self.site().resource);
                    kind
                }
            };
            block.push(statement(kind));
        }
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Value],
        results: &[Value],
    ) -> StatementKind {
        // Floats and signed integers never decide a branch, so copies for them would only add code.
        let built_in: Arguments = (arguments.iter())
            .map(|&argument| self.known(argument))
            .map(|known| known.filter(|(ty, _)| matches!(ty.scalar, Scalar::Bool | Scalar::U32)))
            .map(|known| known.map(|(_, bits)| bits))
            .collect();
        let passed = arguments.iter().zip(&built_in).filter(|(_, bits)| bits.is_none());
        StatementKind::Call {
            arguments: passed.map(|(&argument, _)| self.operand(argument)).collect(),
            results: results.iter().map(|&r| self.define(r, Expression::CallResult)).collect(),
            function: self.linker.copy(self.site, function, built_in),
        }
    }

    /// The expression that computes a value in the copy, or `None` if none is needed.
    fn expression(&mut self, value: Value, block: &mut Block) -> Option<Expression> {
        let definition = &self.original.values[value];
        let folded = match &definition.expression {
            Expression::Load(place) => self.load_static(place.variable, place.component),
            _ => fold(definition, |operand| self.known(operand)),
        };
        if let Some(folded) = folded {
            self.values[value.index()] = match folded {
                Folded::Constant(bits) => Slot::Known(bits),
                Folded::Operand(operand) => self.values[operand.index()],
            };
            return None;
        }
        let mut expression = definition.expression.clone();
        expression.for_each_operand_mut(|value| *value = self.operand(*value));
        expression.for_each_variable_mut(|variable| *variable = self.variable(*variable));
        match &mut expression {
            Expression::BufferLoad(address) => {
                let name = &self.library.index.resource_names[address.resource.index()];
                address.constant += self.site().share_of(name);
                address.resource = self.linker.parameters;
            }
            Expression::TexelLoad { coordinate, level: Some(level), .. } => {
                return Some(self.native_load(*coordinate, *level, block));
            }
            _ => expression.for_each_resource_mut(|resource| *resource = self.site().resource),
        }
        Some(expression)
    }

    fn load_static(&self, variable: Handle<Variable>, component: Option<Value>) -> Option<Folded> {
        let variable = &self.library.index.variables[variable];
        let bits =
            (variable.space == Space::Static).then(|| self.site().constant(&variable.name))?;
        Some(Folded::Constant(match component.and_then(|index| self.known(index)) {
            Some((_, [index, ..])) => [bits[index as usize], 0, 0, 0],
            None => bits,
        }))
    }

    /// A load of `Native`, which the source declares as a 3D texture of `uint4`.
    fn native_load(&mut self, position: Value, level: Value, block: &mut Block) -> Expression {
        let Site { resource, dimension, format, .. } = self.site();
        let mut emit = |ty, expression| {
            let value = self.copy.values.push(Definition { ty, expression, precise: false });
            block.push(statement(StatementKind::Let(value)));
            value
        };
        let pattern = if dimension.axes() == 1 { [0, 2, 0, 0] } else { [0, 1, 2, 0] };
        let ty = Type::new(Scalar::U32, dimension.coordinates());
        let coordinate = emit(ty, Expression::Swizzle { value: position, pattern });
        let load = Expression::TexelLoad { resource, coordinate, level: Some(level) };
        match TexelLayout::of(format).scalar() {
            Scalar::U32 => load,
            scalar => Expression::Bitcast(emit(Type::new(scalar, 4), load)),
        }
    }

    fn site(&self) -> Site {
        self.site.expect("routines that use statics or resources are linked with a site")
    }

    fn known(&self, value: Value) -> Option<Constant> {
        match self.values[value.index()] {
            Slot::Known(bits) => Some((self.original.values[value].ty, bits)),
            _ => None,
        }
    }

    fn define(&mut self, original: Value, expression: Expression) -> Value {
        let Definition { ty, precise, .. } = self.original.values[original];
        let value = self.copy.values.push(Definition { ty, expression, precise });
        self.values[original.index()] = Slot::Copied(value);
        value
    }

    fn operand(&mut self, original: Value) -> Value {
        let constant = match self.values[original.index()] {
            Slot::Copied(value) => return value,
            Slot::Known(bits) => (self.original.values[original].ty, bits),
            Slot::Unreached => unreachable!("a value is defined before it is used"),
        };
        if let Some(&(_, value)) = self.constants.iter().find(|(known, _)| *known == constant) {
            return value;
        }
        let expression = Expression::Constant(constant.1);
        let value =
            self.copy.values.push(Definition { ty: constant.0, expression, precise: false });
        self.constants.push((constant, value));
        value
    }

    fn variable(&mut self, original: Handle<Variable>) -> Handle<Variable> {
        if let Some(&(_, copy)) = self.variables.iter().find(|(from, _)| *from == original) {
            return copy;
        }
        let variable = self.library.index.variables[original].clone();
        let copy = self.linker.variables.push(variable);
        self.variables.push((original, copy));
        copy
    }
}

fn statement(kind: StatementKind) -> Statement {
    Statement { kind, span: Span::default() }
}
