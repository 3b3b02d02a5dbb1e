//! A fault planted in what a pass makes is caught there, and blamed on that pass.

use groupshared_passes::Interval;

use crate::isa::Isa;
use crate::lane::{Action, IntOp, Kernel, Kind, Node, Op, Value};
use crate::options::Options;
use crate::pipeline::vectorise;
use crate::target::Target;
use crate::vector::{self, End, Function};
use crate::verify::{Output, verify};

const SOURCE: &str = "
    RWStructuredBuffer<float> Data; groupshared float tile[256]; uint count;
    [numthreads(256, 1, 1)] void main(uint i : SV_GroupIndex) {
        float x = Data[i];
        for (uint j = 0; j < count; j++) {
            if (x > 1) { Data[i + 256] = x; x = sin(x) * x + 2; }
            tile[i] = x;
            GroupMemoryBarrierWithGroupSync();
            x += tile[(i + j) % 256];
        }
        Data[i] = x;
    }";

fn assert_blames(culprit: &str, cause: &str, plant: impl Fn(&mut Output<'_>)) {
    let module = groupshared_hlsl::compile_text(SOURCE).unwrap();
    let target = Target { has_fma: true, ..Isa::Avx2.target() };
    let options = Options::plain(target, 32);
    let result = vectorise(&module, &options, &mut |pass, mut output| {
        if pass == culprit {
            plant(&mut output);
        }
        verify(pass, output)
    });
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    let is_blamed = message.contains(&format!("`{culprit}` is at fault"));
    assert!(is_blamed && message.contains(cause), "{cause:?} in {culprit} gives {message:?}");
}

fn assert_blames_lane_pass(culprit: &str, cause: &str, plant: impl Fn(&mut Kernel)) {
    assert_blames(culprit, cause, |output| match output {
        Output::Threads(kernel) | Output::Masked(kernel, _) | Output::Split(kernel, ..) => {
            plant(kernel);
        }
        _ => panic!("{culprit} makes vector IR"),
    });
}

/// Edits each region in turn, until an edit says that it is done.
fn edit(region: &mut Vec<Node>, change: &mut impl FnMut(&mut Vec<Node>) -> bool) -> bool {
    change(region)
        || region.iter_mut().any(|node| match node {
            Node::Block { body, .. }
            | Node::Loop { body, .. }
            | Node::If { body, .. }
            | Node::Slices { body, .. } => edit(body, change),
            _ => false,
        })
}

fn remove_first(kernel: &mut Kernel, is_it: impl Fn(&Node) -> bool) {
    edit(&mut kernel.body, &mut |region| {
        region.iter().position(&is_it).map(|position| region.remove(position)).is_some()
    });
}

fn find(kernel: &Kernel, op: Op) -> Value {
    Value(kernel.values.iter().rposition(|definition| definition.op == op).unwrap() as u32)
}

fn is_load(node: &Node) -> bool {
    matches!(node, Node::Access(access) if matches!(access.action, Action::Load(_)))
}

#[test]
fn what_holds_at_every_stage_is_checked_after_each_lane_pass() {
    let dead = ["dead, after build", "dead, after fuse", "dead, after mask"];
    for pass in ["build", "fuse", "mask", "split"].into_iter().chain(dead) {
        assert_blames_lane_pass(pass, "not defined", |kernel| remove_first(kernel, is_load));
        assert_blames_lane_pass(pass, "falls out", |kernel| {
            remove_first(kernel, |node| matches!(node, Node::Jump(_)));
        });
        assert_blames_lane_pass(pass, "number of arguments", |kernel| {
            kernel.edges.iter_mut().for_each(|edge| edge.arguments.clear());
        });
        assert_blames_lane_pass(pass, "is not a word", |kernel| {
            let angle = find(kernel, Op::WrapAngle);
            let bool = kernel
                .values
                .iter()
                .position(|it| it.kind == Kind::Bool && matches!(it.op, Op::Constant(_)));
            kernel.values[angle.index()].operands[0] = Value(bool.unwrap() as u32);
        });
        assert_blames_lane_pass(pass, "bounds", |kernel| {
            let index = find(kernel, Op::Int(IntOp::And));
            kernel.values[index.index()].bounds = Interval::up_to(0);
        });
    }
}

#[test]
fn each_stage_keeps_its_promises() {
    assert_blames_lane_pass("build", "not collective", |kernel| {
        kernel.labels.iter_mut().for_each(|label| label.is_collective = false);
    });
    assert_blames_lane_pass("mask", "lanes may part", |kernel| {
        // Which makes the count of the loop differ from lane to lane.
        let count = kernel.values.iter().position(|it| matches!(it.op, Op::Uniform { .. }));
        kernel.values[count.unwrap()].op = Op::ThreadIndex;
    });
    assert_blames_lane_pass("split", "needs a slice", |kernel| {
        kernel.body.insert(0, Node::Barrier)
    });
    assert_blames_lane_pass("split", "a barrier has lost", |kernel| {
        // Each node of a loop over slices gets one of its own.
        edit(&mut kernel.body, &mut |region| {
            for node in std::mem::take(region) {
                match node {
                    Node::Slices { body, vote: None } => region.extend(
                        body.into_iter().map(|node| Node::Slices { body: vec![node], vote: None }),
                    ),
                    other => region.push(other),
                }
            }
            false
        });
    });
}

#[test]
fn the_vector_passes_are_checked_too() {
    type Plant = fn(&mut Function);
    let faults: [(&str, Plant); 4] = [
        ("not defined", |function| function.blocks[0].instructions.clear()),
        ("does not take", |function| function.blocks[0].instructions[0].op = vector::Op::Select),
        ("no earlier block", |function| function.blocks[0].end = End::Return),
        ("not defined", |function| {
            // From one arm of a branch, so that it does not dominate the last block.
            let arm = function.blocks.iter().find(|it| it.cold && !it.instructions.is_empty());
            let mut instruction = arm.unwrap().instructions.last().unwrap().clone();
            instruction.operands = std::mem::take(&mut instruction.results);
            function.blocks.last_mut().unwrap().instructions.push(instruction);
        }),
    ];
    for (pass, faults) in [("widen", &faults[..3]), ("unused", &faults[..3]), ("angles", &faults)] {
        for (cause, plant) in faults {
            assert_blames(pass, cause, |output| match output {
                Output::Widened(function, _) | Output::Final(function, _) => plant(function),
                _ => panic!("{pass} makes lane IR"),
            });
        }
    }
}
