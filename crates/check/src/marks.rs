//! Finds the indices that a `NonUniformResourceIndex` has gone into.
//!
//! It follows arithmetic, variables and calls without regard to the order of statements, so it errs on
//! the side of saying nothing.

use groupshared_ir::{Expression, Module, StatementKind, UnaryOp, Value, walk};

/// By function, and then by value. Empty for a module without tables.
pub fn marked_values(module: &Module) -> Vec<Vec<bool>> {
    let functions = module.functions.as_slice();
    if module.resources.as_slice().iter().all(|resource| resource.table.is_none()) {
        return vec![Vec::new(); functions.len()];
    }
    // The nodes are the variables, and then each function's values and results.
    let mut starts = vec![module.variables.len()];
    for function in functions {
        starts.push(starts[starts.len() - 1] + function.values.len() + function.results.len());
    }
    let result =
        |function: usize, position| starts[function] + functions[function].values.len() + position;
    let (mut users, mut pending) = (vec![Vec::new(); starts[functions.len()]], Vec::new());
    for (index, function) in functions.iter().enumerate() {
        let node = |value: Value| starts[index] + value.index();
        let mut link = |from: usize, to: usize| users[from].push(to);
        walk(&function.body, &mut |statement| match &statement.kind {
            &StatementKind::Let(value) => match &function.values[value].expression {
                Expression::Unary(UnaryOp::NonUniform, _) => pending.push(node(value)),
                Expression::Load(place) => link(place.variable.index(), node(value)),
                other => {
                    let mut is_access = false;
                    other.for_each_resource(|_| is_access = true);
                    if !is_access {
                        other.for_each_operand(|it| link(node(it), node(value)));
                    }
                }
            },
            StatementKind::Store { place, value } => link(node(*value), place.variable.index()),
            StatementKind::Copy { from, to } => link(from.index(), to.index()),
            StatementKind::Call { function: callee, arguments, results } => {
                for (&argument, parameter) in
                    arguments.iter().zip(&module.functions[*callee].parameters)
                {
                    link(node(argument), starts[callee.index()] + parameter.index());
                }
                (0..).zip(results).for_each(|(at, &it)| link(result(callee.index(), at), node(it)));
            }
            StatementKind::Return(values) => {
                (0..).zip(values).for_each(|(at, &it)| link(node(it), result(index, at)));
            }
            _ => {}
        });
    }
    let mut is_marked = vec![false; users.len()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_marked[node], true) {
            pending.extend(&users[node]);
        }
    }
    starts.windows(2).map(|ends| is_marked[ends[0]..ends[1]].to_vec()).collect()
}
