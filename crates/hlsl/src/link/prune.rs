//! Drops what no effect depends on, and spreads `precise` to all that feeds a precise value.
//!
//! This is what loads only the members of a struct that are used, and what decides which resources
//! an entry point needs. It also brings the code to the IR's rules, by giving constants their `Let`
//! and handles a real type.

use std::mem;

use groupshared_ir::{
    self as ir, Arena, Block, Definition, Expression, Function, Handle, Resource, Space, Statement,
    StatementKind, Type, Value, Variable,
};
use rustc_hash::FxHashSet;

use super::specialize::Program;
use crate::code::HANDLE;
use crate::limits;

/// Also returns the declared position of each resource that the program now names.
pub fn prune(mut program: Program) -> (Program, Vec<usize>) {
    let graph = Graph::of(&program);
    let mut sweep = Sweep {
        live: graph.reach(&graph.roots),
        precise: graph.reach(&graph.precise_roots),
        graph: &graph,
        old_variables: program.variables.as_mut_slice(),
        variables: Arena::default(),
        variable_map: vec![None; graph.variable_count],
        resources: FxHashSet::default(),
        functions: Vec::new(),
        function: Handle::new(0),
        old_values: Arena::default(),
        values: Arena::default(),
        value_map: Vec::new(),
        constants: Block::new(),
    };
    let mut functions = Arena::default();
    for handle in program.functions.handles() {
        let is_root = handle == program.entry || program.exports.contains(&handle);
        let (function, kept_parameters) =
            sweep.function(handle, mem::take(&mut program.functions[handle]));
        let is_empty = function.results.is_empty() && function.body.is_empty();
        sweep
            .functions
            .push((is_root || !is_empty).then(|| (functions.push(function), kept_parameters)));
    }
    let moved =
        |old: Handle<Function>| sweep.functions[old.index()].as_ref().expect("roots are kept").0;
    let (entry, exports) =
        (moved(program.entry), program.exports.iter().copied().map(moved).collect());

    // Bindings are listed in the order of declaration.
    let mut used: Vec<_> = sweep.resources.iter().map(|resource| resource.index()).collect();
    used.sort_unstable();
    let renumber = |resource: &mut Handle<Resource>| {
        *resource = Handle::new(used.partition_point(|&other| other < resource.index()))
    };
    for function in functions.as_mut_slice() {
        function
            .values
            .as_mut_slice()
            .iter_mut()
            .for_each(|value| value.expression.for_each_resource_mut(renumber));
        ir::walk_mut(&mut function.body, &mut |statement| {
            statement.kind.for_each_resource_mut(renumber)
        });
    }
    (Program { functions, variables: sweep.variables, entry, exports }, used)
}

/// What needs what, among the variables and each function's values and results.
struct Graph {
    variable_count: usize,
    /// By function: the nodes of its first value and its first result.
    starts: Vec<(usize, usize)>,
    /// By node: the last of its edges, plus one.
    heads: Vec<u32>,
    /// The node needed, and the needer's previous edge, plus one.
    edges: Vec<(u32, u32)>,
    roots: Vec<usize>,
    precise_roots: Vec<usize>,
}

impl Graph {
    fn of(program: &Program) -> Self {
        let mut count = program.variables.len();
        let starts = program.functions.as_slice().iter().map(|function| {
            let values = count;
            count += function.values.len() + function.results.len();
            (values, values + function.values.len())
        });
        let starts = starts.collect();
        let shared = program.variables.as_slice().iter().enumerate();
        let shared = shared.filter(|(_, variable)| variable.space == Space::GroupShared);
        // Stores that are never read stay for the checker to see, unless that breaks the limit,
        // which FXC applies once it has dropped them.
        let bytes = shared.clone().map(|(_, it)| it.size()).fold(0, u64::saturating_add);
        let kept = shared.filter(|_| bytes <= limits::GROUPSHARED_BYTES);
        let mut graph = Self {
            variable_count: program.variables.len(),
            starts,
            heads: vec![0; count],
            edges: Vec::with_capacity(2 * count),
            roots: kept.map(|(index, _)| index).collect(),
            precise_roots: Vec::new(),
        };
        for (handle, function) in program.functions.iter() {
            graph.add_function(program, handle, function);
        }
        for &export in &program.exports {
            let ((values, results), function) =
                (graph.starts[export.index()], &program.functions[export]);
            graph
                .roots
                .extend(function.parameters.iter().map(|parameter| values + parameter.index()));
            graph.roots.extend(results..results + function.results.len());
        }
        graph
    }

    fn value(&self, function: Handle<Function>, value: Value) -> usize {
        self.starts[function.index()].0 + value.index()
    }

    fn result(&self, function: Handle<Function>, position: usize) -> usize {
        self.starts[function.index()].1 + position
    }

    fn add(&mut self, needer: usize, needed: usize) {
        self.edges.push((needed as u32, self.heads[needer]));
        self.heads[needer] = self.edges.len() as u32;
    }

    fn add_function(&mut self, program: &Program, handle: Handle<Function>, function: &Function) {
        let start = self.starts[handle.index()].0;
        let node = |value: Value| start + value.index();
        for (value, Definition { expression, precise, .. }) in function.values.iter() {
            expression.for_each_operand(|operand| self.add(node(value), node(operand)));
            expression.for_each_variable(|variable| self.add(node(value), variable.index()));
            self.precise_roots.extend(precise.then_some(node(value)));
        }
        ir::walk(&function.body, &mut |statement| match &statement.kind {
            StatementKind::Let(value) => {
                let has_effect = matches!(
                    function.values[*value].expression,
                    Expression::Atomic { .. } | Expression::Counter { .. }
                );
                self.roots.extend(has_effect.then_some(node(*value)));
            }
            kind @ StatementKind::Store { place, .. } => {
                kind.for_each_operand(|operand| self.add(place.variable.index(), node(operand)))
            }
            StatementKind::Copy { from, to } => self.add(to.index(), from.index()),
            StatementKind::Call { function: callee, arguments, results } => {
                for (&parameter, &argument) in
                    program.functions[*callee].parameters.iter().zip(arguments)
                {
                    self.add(self.value(*callee, parameter), node(argument));
                }
                for (position, &result) in results.iter().enumerate() {
                    self.add(node(result), self.result(*callee, position));
                }
            }
            StatementKind::Return(values) => {
                for (position, &value) in values.iter().enumerate() {
                    self.add(self.result(handle, position), node(value));
                }
            }
            kind => kind.for_each_operand(|operand| self.roots.push(node(operand))),
        });
    }

    fn reach(&self, roots: &[usize]) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.heads.len()], roots.to_vec());
        while let Some(node) = pending.pop() {
            let mut edge =
                if mem::replace(&mut reached[node], true) { 0 } else { self.heads[node] };
            while let Some(position) = edge.checked_sub(1) {
                let (needed, previous) = self.edges[position as usize];
                pending.push(needed as usize);
                edge = previous;
            }
        }
        reached
    }
}

fn real_type(ty: Type) -> Type {
    if ty == HANDLE { Type::U32 } else { ty }
}

struct Sweep<'s> {
    graph: &'s Graph,
    live: Vec<bool>,
    precise: Vec<bool>,
    old_variables: &'s mut [Variable],
    variables: Arena<Variable>,
    variable_map: Vec<Option<Handle<Variable>>>,
    resources: FxHashSet<Handle<Resource>>,
    /// By old function: the new one and which parameters it kept, unless it does nothing.
    functions: Vec<Option<(Handle<Function>, Vec<bool>)>>,
    // The function at hand.
    function: Handle<Function>,
    old_values: Arena<Definition>,
    values: Arena<Definition>,
    value_map: Vec<Option<Value>>,
    constants: Block,
}

impl Sweep<'_> {
    fn is_live(&self, value: Value) -> bool {
        self.live[self.graph.value(self.function, value)]
    }

    fn keeps_result(&self, function: Handle<Function>, position: usize) -> bool {
        self.live[self.graph.result(function, position)]
    }

    fn function(&mut self, handle: Handle<Function>, old: Function) -> (Function, Vec<bool>) {
        (self.function, self.value_map) = (handle, vec![None; old.values.len()]);
        self.old_values = old.values;
        let kept: Vec<_> =
            old.parameters.iter().map(|&parameter| self.is_live(parameter)).collect();
        let parameters = old
            .parameters
            .iter()
            .zip(&kept)
            .filter(|pair| *pair.1)
            .map(|pair| self.value(*pair.0))
            .collect();
        let results =
            old.results.iter().enumerate().filter(|result| self.keeps_result(handle, result.0));
        let results = results.map(|result| real_type(*result.1)).collect();
        let mut body = old.body;
        self.block(&mut body);
        body.pop_if(
            |last| matches!(&last.kind, StatementKind::Return(values) if values.is_empty()),
        );
        let mut constants = mem::take(&mut self.constants);
        constants.iter_mut().for_each(|constant| constant.span = old.span);
        body.splice(..0, constants);
        (
            Function {
                name: old.name,
                parameters,
                results,
                values: mem::take(&mut self.values),
                body,
                span: old.span,
            },
            kept,
        )
    }

    /// Moves a definition over when it is first met, which for all but constants is at its `Let`.
    fn value(&mut self, old: Value) -> Value {
        if let Some(moved) = self.value_map[old.index()] {
            return moved;
        }
        let ty = real_type(self.old_values[old].ty);
        let mut expression =
            mem::replace(&mut self.old_values[old].expression, Expression::Parameter);
        expression.for_each_operand_mut(|operand| *operand = self.value(*operand));
        expression.for_each_variable_mut(|variable| *variable = self.variable(*variable));
        expression.for_each_resource(|resource| self.resources.extend([resource]));
        let is_constant = matches!(expression, Expression::Constant(_));
        let precise = self.precise[self.graph.value(self.function, old)]
            && ty.scalar.is_float()
            && !is_constant;
        let value = self.values.push(Definition { ty, expression, precise });
        if is_constant {
            self.constants
                .push(Statement { kind: StatementKind::Let(value), span: ir::Span::default() });
        }
        self.value_map[old.index()] = Some(value);
        value
    }

    fn variable(&mut self, old: Handle<Variable>) -> Handle<Variable> {
        *self.variable_map[old.index()].get_or_insert_with(|| {
            let old = &mut self.old_variables[old.index()];
            let name = Some(mem::take(&mut old.name))
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| "(temporary)".into());
            self.variables.push(Variable { name, ty: real_type(old.ty), ..old.clone() })
        })
    }

    fn block(&mut self, block: &mut Block) {
        block.retain_mut(|statement| self.statement(&mut statement.kind));
    }

    /// Whether the statement stays.
    fn statement(&mut self, kind: &mut StatementKind) -> bool {
        kind.blocks_mut().for_each(|block| self.block(block));
        match kind {
            StatementKind::Let(value) if !self.is_live(*value) => return false,
            StatementKind::Let(value) => *value = self.value(*value),
            StatementKind::Declare(variable)
            | StatementKind::Store { place: ir::Place { variable, .. }, .. }
            | StatementKind::Copy { to: variable, .. }
                if !self.live[variable.index()] =>
            {
                return false;
            }
            StatementKind::If { accept, reject, .. } if accept.is_empty() && reject.is_empty() => {
                return false;
            }
            StatementKind::Call { function, arguments, results } => {
                let Some((moved, kept)) = &self.functions[function.index()] else { return false };
                let (callee, mut kept) = (mem::replace(function, *moved), kept.iter());
                arguments.retain(|_| kept.next() == Some(&true));
                let live =
                    results.iter().enumerate().filter(|result| self.keeps_result(callee, result.0));
                *results = live.map(|result| *result.1).collect();
                results.iter_mut().for_each(|result| *result = self.value(*result));
            }
            StatementKind::Return(values) => {
                let mut positions = 0..;
                values.retain(|_| {
                    positions
                        .next()
                        .is_some_and(|position| self.keeps_result(self.function, position))
                });
            }
            _ => {}
        }
        kind.for_each_operand_mut(|operand| *operand = self.value(*operand));
        kind.for_each_variable_mut(|variable| *variable = self.variable(*variable));
        kind.for_each_resource(|resource| self.resources.extend([resource]));
        true
    }
}
