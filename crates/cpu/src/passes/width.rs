//! Chooses how many registers hold each value.
//!
//! More registers hide the latency of dependent arithmetic and share the work that is the same in
//! all lanes. They also cost spills, idle lanes where threads diverge, and compile time.

use super::divergence::{Facts, analyse};
use crate::build::Built;
use crate::lane::{Kernel, Kind, Node, Op, walk};
use crate::options::Options;

const MOST_REGISTERS: u32 = 4;
/// The operations, counted once for each register, past which a kernel is not widened further.
const CODE_BUDGET: u32 = 6000;
/// The same for a kernel with no loop, on AVX2, whose cores mostly have little room for decoded code.
const STRAIGHT_CODE_BUDGET: u32 = 2000;

/// Also gives the facts that the choice rests on, which hold at that width.
pub(crate) fn choose_slice_width(built: &Built, options: &Options<'_>) -> (u32, Facts) {
    let facts = analyse(&built.kernel, widest_slice(built, options));
    (best_width(built, &facts, options), facts)
}

/// A slice is never wider than this, so what is uniform at this width is uniform.
fn widest_slice(built: &Built, options: &Options<'_>) -> u32 {
    let lanes = options.target.lanes;
    if built.uses_waves {
        return options.wave_size.max(lanes);
    }
    built.geometry.threads().next_power_of_two().clamp(lanes, MOST_REGISTERS * lanes)
}

fn best_width(built: &Built, facts: &Facts, options: &Options<'_>) -> u32 {
    if built.uses_waves {
        return facts.width;
    }
    let (lanes, threads) = (options.target.lanes, built.geometry.threads());
    let kernel = &built.kernel;
    let (mut size, mut pressure, mut takes_turns) = (0, None, false);
    walk(&kernel.body, &mut |node| match node {
        Node::Let(value) if kernel[*value].op == Op::ReadLane => {
            takes_turns |= !facts.is_uniform(kernel[*value].operands[0]);
        }
        Node::Let(value) if !facts.is_uniform(*value) => size += 1,
        Node::Access(_) => size += 8,
        Node::Loop { label, body, .. } if !kernel[*label].is_collective && is_innermost(body) => {
            pressure = pressure.max(Some(most_live(kernel, facts, node)));
        }
        _ => {}
    });
    let mut registers = match pressure {
        // Each turn costs the whole slice, and a wider one needs more of them.
        _ if takes_turns => 1,
        Some(live) if 2 * live <= options.target.registers => MOST_REGISTERS,
        _ => 2,
    };
    let budget = if pressure.is_none() && lanes == 8 { STRAIGHT_CODE_BUDGET } else { CODE_BUDGET };
    let is_wasteful =
        |width: u32| 4 * threads.next_multiple_of(width) > 5 * threads.next_multiple_of(lanes);
    while registers > 1 && (size * registers > budget || is_wasteful(registers * lanes)) {
        registers /= 2;
    }
    (registers * lanes).min(facts.width)
}

fn is_innermost(body: &[Node]) -> bool {
    body.iter().all(|node| !matches!(node, Node::Loop { .. }) && is_innermost(node.body()))
}

/// The most varying values that a loop needs at once.
fn most_live(kernel: &Kernel, facts: &Facts, node: &Node) -> u32 {
    let mut nodes = Vec::new();
    walk(node.body(), &mut |node| nodes.push(node));
    let mut live = rustc_hash::FxHashSet::default();
    let mut most = 0;
    // The second round sees what comes from outside as live throughout.
    for node in nodes.iter().rev().chain(nodes.iter().rev()) {
        match node {
            Node::Let(value) => _ = live.remove(value),
            Node::Access(access) => {
                access.results().iter().for_each(|value| _ = live.remove(value))
            }
            Node::Block { label, .. } => {
                kernel[*label].parameters.iter().for_each(|p| _ = live.remove(p))
            }
            Node::Jump(edge) if kernel[kernel[*edge].label].is_loop => {
                kernel[kernel[*edge].label].parameters.iter().for_each(|p| _ = live.remove(p));
            }
            _ => {}
        }
        kernel.for_each_operand(node, |value| {
            if !facts.is_uniform(value) && kernel[value].kind != Kind::Bool {
                live.insert(value);
            }
        });
        most = most.max(live.len());
    }
    most as u32
}
