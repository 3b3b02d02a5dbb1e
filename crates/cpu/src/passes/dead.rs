//! Removes values, loads and parameters that no effect depends on.

use crate::lane::{Action, Kernel, Label, Node, Region, Value, walk};

/// What else a value keeps alive, beyond its operands.
#[derive(Clone, Copy)]
enum Source<'a> {
    Operands,
    Parameter(Label, usize),
    Load(&'a Node),
}

pub(crate) fn remove_dead_code(kernel: &mut Kernel) {
    let is_live = live_values(kernel);
    for label in &mut kernel.labels {
        for edge in &label.edges {
            let mut parameters = label.parameters.iter();
            let arguments = &mut kernel.edges[edge.index()].arguments;
            arguments.retain(|_| parameters.next().is_some_and(|p| is_live[p.index()]));
        }
        label.parameters.retain(|parameter| is_live[parameter.index()]);
    }
    let mut body = std::mem::take(&mut kernel.body);
    sweep(kernel, &mut body, &is_live);
    kernel.body = body;
}

fn live_values(kernel: &Kernel) -> Vec<bool> {
    let mut sources = vec![Source::Operands; kernel.values.len()];
    let mut pending: Vec<Value> = Vec::new();
    walk(&kernel.body, &mut |node| match node {
        Node::Block { label, .. } | Node::Loop { label, .. } => {
            for (place, parameter) in kernel[*label].parameters.iter().enumerate() {
                sources[parameter.index()] = Source::Parameter(*label, place);
            }
        }
        Node::Access(access) if matches!(access.action, Action::Load(_)) => {
            access.results().iter().for_each(|value| sources[value.index()] = Source::Load(node));
        }
        Node::Let(_) | Node::Jump(_) => {}
        _ => kernel.for_each_operand(node, |value| pending.push(value)),
    });

    let mut is_live = vec![false; kernel.values.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        match sources[value.index()] {
            Source::Operands => pending.extend(&kernel[value].operands),
            Source::Parameter(label, place) => {
                pending
                    .extend(kernel[label].edges.iter().map(|&edge| kernel[edge].arguments[place]));
            }
            Source::Load(node) => kernel.for_each_operand(node, |value| pending.push(value)),
        }
    }
    is_live
}

fn sweep(kernel: &Kernel, region: &mut Region, is_live: &[bool]) {
    region.retain_mut(|node| match node {
        Node::Let(value) => is_live[value.index()],
        Node::Access(access) => match &mut access.action {
            Action::Load(items) => {
                items.retain(|item| is_live[item.value.index()]);
                !items.is_empty()
            }
            Action::Store(_) => true,
            Action::Atomic(atomic) => {
                if !atomic.prior.iter().any(|value| is_live[value.index()]) {
                    atomic.prior.clear();
                }
                true
            }
        },
        Node::Block { label, body } => {
            sweep(kernel, body, is_live);
            !kernel[*label].parameters.is_empty() || !only_leaves(kernel, body, *label)
        }
        Node::Loop { body, .. } | Node::If { body, .. } => {
            sweep(kernel, body, is_live);
            true
        }
        _ => true,
    });
}

/// Whether a region does nothing but jump to the label.
fn only_leaves(kernel: &Kernel, region: &[Node], label: Label) -> bool {
    region.iter().all(|node| match node {
        Node::Let(_) => true,
        Node::Jump(edge) => kernel[*edge].label == label,
        Node::If { body, .. } => only_leaves(kernel, body, label),
        _ => false,
    })
}
