//! Fetches ahead for the groups that this core will run next.
//!
//! A processor follows a few long streams by itself. It does not follow a tile's rows, each of which
//! moves on by less than a cache line, nor a thread that strides through its group's share.

use rustc_hash::FxHashSet;

use super::Widener;
use crate::lane::{Access, Action, IntOp, Kernel, Memory, Op as LaneOp, Value};
use crate::vector::{Op, Reg};

const CACHE_LINE: i32 = 64;
/// How many groups ahead to fetch, unless that is further than [`FURTHEST_BYTES`].
const GROUPS_AHEAD: i32 = 8;
const FURTHEST_BYTES: i32 = 2048;
/// A group with more memory than this is a stream in itself.
const LARGEST_GROUP_BYTES: i32 = 32 << 10;

pub(super) struct Prefetcher {
    /// Roughly how much each value grows from one group to the next along X.
    growth: Vec<i32>,
    fetched: FxHashSet<(Reg, i32)>,
}

impl Prefetcher {
    pub fn new(kernel: &Kernel, groups_per_step: u32) -> Self {
        let mut first_arguments = vec![None; kernel.values.len()];
        for label in &kernel.labels {
            let arguments = label.edges.iter().take(1).flat_map(|&edge| &kernel[edge].arguments);
            for (parameter, &argument) in label.parameters.iter().zip(arguments) {
                first_arguments[parameter.index()] = Some(argument);
            }
        }
        let mut growth = vec![0i32; kernel.values.len()];
        for (number, definition) in kernel.values.iter().enumerate() {
            let of = |value: &Value| growth[value.index()];
            let operands = &definition.operands;
            let constant = operands.get(1).and_then(|&operand| kernel.constant(operand));
            growth[number] = match (definition.op, constant) {
                (LaneOp::GroupId(0), _) => groups_per_step as i32,
                (LaneOp::Parameter, _) => first_arguments[number].as_ref().map_or(0, of),
                (LaneOp::Int(op @ (IntOp::Add | IntOp::Sub)), _) => {
                    op.apply(of(&operands[0]) as u32, of(&operands[1]) as u32) as i32
                }
                (LaneOp::Int(op @ (IntOp::Mul | IntOp::ShrU | IntOp::ShrS)), Some(constant)) => {
                    op.apply(of(&operands[0]) as u32, constant) as i32
                }
                (LaneOp::Int(IntOp::Mul) | LaneOp::CompareInt(_) | LaneOp::CompareFloat(_), _) => 0,
                _ => operands.iter().map(of).find(|&growth| growth != 0).unwrap_or(0),
            };
        }
        Self { growth, fetched: FxHashSet::default() }
    }
}

impl Widener<'_> {
    /// Fetches what a later group will access where this one accesses `pieces`.
    pub(super) fn prefetch(&mut self, access: &Access, pieces: &[(Reg, i32)]) {
        // A store that finds its line shared with another core holds up every spill behind it.
        let (location, is_for_store) = (access.location, matches!(access.action, Action::Store(_)));
        let growth = self.prefetcher.growth[location.index.index()];
        let bytes = growth.saturating_mul(location.stride as i32);
        if !matches!(location.memory, Memory::Buffer { .. })
            || !(1..=LARGEST_GROUP_BYTES).contains(&bytes)
        {
            return;
        }
        let distance = bytes * (FURTHEST_BYTES / bytes).clamp(1, GROUPS_AHEAD);
        for &(pointer, displacement) in pieces {
            if self.prefetcher.fetched.insert((pointer, displacement.div_euclid(CACHE_LINE))) {
                self.b.emit(
                    Op::Prefetch { displacement: displacement + distance, is_for_store },
                    &[pointer],
                    &[],
                );
            }
        }
    }
}
