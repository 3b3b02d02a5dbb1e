//! Common ways of indexing must not fall back on gathers, scatters or atomics lane by lane.
//! Comparing results would never show that.

use crate::Isa;
use crate::options::Options;
use crate::pipeline::vectorise;
use crate::vector::Op;
use crate::verify::verify;

const DECLARATIONS: &str = "
    struct Record { float3 a; float b; uint2 c; };
    StructuredBuffer<float> In; StructuredBuffer<Record> Records; ByteAddressBuffer Raw;
    StructuredBuffer<uint> Indices; RWStructuredBuffer<float> Out; RWStructuredBuffer<uint> Sums;
    uint pitch, count;
    groupshared float4 tile[10][10];";

/// The operations that go lane by lane outside cold blocks, for each instruction set.
fn lane_by_lane(threads: &str, body: &str) -> Vec<usize> {
    let source = format!(
        "{DECLARATIONS} [numthreads({threads})] void main(uint3 id : SV_DispatchThreadID,
            uint3 local : SV_GroupThreadID, uint index : SV_GroupIndex) {{ {body} }}"
    );
    let module = groupshared_hlsl::compile_text(&source).unwrap();
    let count = |isa: Isa| {
        let options = Options::plain(isa.target(), 32);
        let function = vectorise(&module, &options, &mut verify).unwrap().function;
        let blocks = function.blocks.iter().filter(|block| !block.cold);
        let ops = blocks.flat_map(|block| &block.instructions).map(|instruction| instruction.op);
        ops.filter(|op| matches!(op, Op::Gather { .. } | Op::Scatter { .. } | Op::Atomic { .. }))
            .count()
    };
    Isa::ALL.into_iter().map(count).collect()
}

#[test]
fn regular_accesses_move_whole_vectors() {
    for (threads, body) in [
        ("64, 1, 1", "Out[id.x] = In[id.x + count] + In[count];"),
        ("1, 1, 1", "Out[id.x] = In[id.x];"),
        ("1, 64, 1", "Out[id.y] = In[count - id.y];"),
        ("100, 1, 1", "Record r = Records[id.x]; Out[id.x] = r.a.y * r.b + r.c.x;"),
        ("64, 1, 1", "Out[id.x] = dot(asfloat(Raw.Load3(12 * id.x)), 2.0);"),
        ("64, 1, 1", "for (uint i = index; i < count; i += 64) Out[i] = In[i];"),
        ("8, 8, 1", "Out[id.y * pitch + id.x] = In[id.y] + In[id.y * pitch + id.x];"),
        ("4, 4, 4", "Out[(id.z * pitch + id.y) * pitch + id.x] = 1;"),
        ("96, 1, 1", "Out[index / 24 * pitch + index % 24] = 1;"),
        (
            "8, 8, 1",
            "tile[local.y + 1][local.x + 1] = In[index]; GroupMemoryBarrierWithGroupSync();
             Out[index] = dot(tile[local.y][local.x + 2], tile[count][local.x]);",
        ),
        (
            "64, 1, 1",
            "if (In[id.x] > 0) { uint at; InterlockedAdd(Sums[0], id.x, at); Out[id.x] = at; }",
        ),
        (
            "64, 1, 1",
            "float a[40]; for (uint i = 0; i < count; i++) a[i] = In[id.x + i]; Out[id.x] = a[pitch];",
        ),
    ] {
        assert_eq!(lane_by_lane(threads, body), [0; 3], "[numthreads({threads})] {body}");
    }
}

#[test]
fn an_index_from_memory_is_gathered() {
    assert!(!lane_by_lane("64, 1, 1", "Out[id.x] = In[Indices[id.x]];").contains(&0));
}
