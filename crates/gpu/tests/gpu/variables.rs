//! Variables, control flow and waves.

use groupshared_backend::{Backend, Binding, Error};
use groupshared_gpu::GpuOptions;

use crate::support::*;

const HEAD: &str = "StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;";

fn check(what: &str, text: &str) {
    compare(what, transform(&format!("{HEAD} {text}"), &noise(1024, 1), 4096, 3));
}

#[test]
fn groupshared_memory_starts_as_zero_in_every_group() {
    check(
        "zeros",
        "groupshared uint few[5]; groupshared float3 many[300]; groupshared bool flag;
        groupshared uint half_set[128]; groupshared uint read_first[64];
        [numthreads(8, 8, 1)] void main(uint i : SV_GroupIndex, uint group : SV_GroupID) {
            half_set[i] = 1;
            read_first[i] += 2;
            GroupMemoryBarrierWithGroupSync();
            Out[group * 64 + i] = few[i % 5] + many[i * 4 + 47].z + flag + half_set[i * 2] + read_first[63 - i];
            GroupMemoryBarrierWithGroupSync();
            few[i % 5] = 7; many[i * 4 + 47] = 9; flag = true; half_set[i + 64] = 5;
        }",
    );
}

#[test]
fn atomics_reach_components_and_floats() {
    check(
        "atomics",
        "groupshared uint2 sums[3]; groupshared int least; groupshared float last; groupshared uint owner;
        [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex, uint group : SV_GroupID) {
            InterlockedAdd(sums[i % 3][i & 1], In[i]);
            InterlockedMin(least, (int)In[i + group]);
            float old; uint was;
            InterlockedExchange(last, 2.5, old);
            InterlockedCompareExchange(owner, 0, 9, was);
            InterlockedAdd(Out[1000 + group], was + (uint)old);
            GroupMemoryBarrierWithGroupSync();
            Out[group * 32 + i] = sums[i % 3].x ^ sums[i % 3].y ^ least ^ asuint(last);
        }",
    );
}

#[test]
fn wild_indices_stay_in_their_variable() {
    check(
        "wild indices",
        "groupshared uint shared_words[24][3], bystander;
        static const float table[3] = { 1, 1.#INF, 3 };
        [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) {
            uint local_words[5], neighbour[2] = { 3, 4 };
            uint4 v = 0;
            local_words[In[i]] = 1;
            v[In[i]] = local_words[In[i + 1]] + table[In[i + 2]];
            shared_words[In[i]][In[i + 1]] = v[In[i + 3]];
            for (int j = 30; j > -30; --j) shared_words[j * 1000][0] = 1;
            GroupMemoryBarrierWithGroupSync();
            Out[i] = neighbour[i & 1] + bystander + asuint(table[i % 3]);
            Out[2000] = shared_words[In[i + 4]][1];
        }",
    );
}

#[test]
fn arrays_are_cleared_and_copied_whatever_their_size() {
    if !have(|features| features.int16) {
        return;
    }
    for (ty, length) in [("uint", 5), ("uint", 100), ("int16_t", 15)] {
        let text = format!(
            "struct S {{ {ty} a[{length}]; }}; static S kept;
            S Step(S s, uint x) {{ S fresh; fresh.a[x % {length}] = s.a[x / 8 % {length}] + kept.a[1] - x; return fresh; }}
            [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {{
                S s;
                for (uint n = 0; n < 4; ++n) {{ s = Step(s, In[i + n]); kept.a[n] += s.a[In[i + n] % {length}]; }}
                for (uint k = 0; k < {length}; ++k) Out[i] += (int)s.a[k] * 3 + (int)kept.a[k];
            }}"
        );
        check(ty, &text);
    }
}

#[test]
fn a_stack_reads_zero_where_it_has_not_been_written_since_its_declaration() {
    for (ty, length) in [("uint", 12), ("float2", 32), ("bool", 33), ("uint", 64)] {
        let text = format!(
            "[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {{
                for (uint round = 0; round < 3; ++round) {{
                    {ty} stack[{length}];
                    for (uint n = 0; n < 9; ++n) {{
                        uint depth = In[i + n + round];
                        while (depth >= {length}) depth /= 3;
                        stack[depth + In[5000]] = n + 1;
                    }}
                    for (uint k = 0; k < {length}; ++k) Out[i] = Out[i] * 3 + dot(uint2(1, 2), (uint2)stack[k]);
                }}
            }}"
        );
        check(ty, &text);
    }
}

#[test]
fn control_flow_keeps_its_meaning() {
    check(
        "control flow",
        "static uint calls;
        uint Split(uint x, out float3 parts, inout uint total[2]) {
            ++calls;
            total[x & 1] += x;
            parts = float3(x & 3, x >> 30, 1);
            if (x & 16) return 1;
            return 2;
        }
        [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {
            uint sum = 0, n = 0, total[2] = { 0, 0 };
            do {
                uint fresh[2];
                fresh[n & 1] += n;
                switch (In[i + n] % 7) {
                    case 0: sum += 1;
                    case 1: case 2: sum *= 3; if (n == 1) break;
                    default: sum += 5; continue;
                    case 5: sum ^= 77;
                }
                switch (n) { case 1: case 3: sum += 9; break; }
                float3 parts;
                sum += Split(In[i + n], parts, total) + dot(parts, 1) + fresh[0] + fresh[1];
            } while (n++ < In[i] % 5);
            Out[i] = sum + calls + total[0] - total[1];
        }",
    );
}

#[test]
fn waves_follow_the_group_index() {
    if !have(|features| features.waves) {
        return;
    }
    let text = format!(
        "{HEAD} [numthreads(16, 4, 2)] void main(uint i : SV_GroupIndex, uint3 t : SV_GroupThreadID) {{
            Out[i] = WaveGetLaneCount();
            Out[128 + i] = t.x + 16 * t.y + 64 * t.z - WaveGetLaneIndex();
            if (i % 3 != 0) Out[256 + i] = WavePrefixSum(In[i]) + WaveReadLaneFirst(i);
            Out[384 + i] = WaveActiveMax(In[i]) + WaveActiveAllTrue(i > 0);
        }}"
    );
    let input: Vec<u32> = bytemuck::pod_collect_to_vec(&noise(512, 2));
    for gpu in gpus() {
        let run = transform(&text, bytemuck::cast_slice(&input), 2048, 1);
        let out: Vec<u32> = bytemuck::pod_collect_to_vec(&run(gpu));
        let (least, greatest) = gpu.info().limits.wave_size;
        assert!((least..=greatest).contains(&out[0]));
        for i in 0..128 {
            let first = i / out[0] as usize * out[0] as usize;
            let wave = first..first + out[0] as usize;
            assert_eq!(out[128 + i] as usize, first);
            let mut active = wave.clone().filter(|lane| lane % 3 != 0).peekable();
            let leader = *active.peek().unwrap() as u32;
            let sum = active
                .take_while(|&lane| lane < i)
                .fold(leader, |sum, lane| sum.wrapping_add(input[lane]));
            assert_eq!(out[256 + i], if i % 3 == 0 { 0 } else { sum });
            assert_eq!(
                out[384 + i],
                input[wave].iter().max().unwrap().wrapping_add((first > 0).into())
            );
        }
    }
}

#[test]
fn a_kernel_checks_the_wave_size_that_it_gets() {
    let sized = |size: u32| {
        compile(&format!(
            "RWStructuredBuffer<uint> Out;
            [WaveSize({size})] [numthreads(128, 1, 1)] void main() {{ Out[0] = WaveActiveSum(1); }}"
        ))
    };
    // With guards no size is refused beforehand, as on an adapter that reports a range.
    let Some(gpu) = open(GpuOptions { force_guards: true, ..GpuOptions::default() }) else {
        return;
    };
    if !gpu.info().features.waves {
        return;
    }
    let mut sizes_that_ran = 0;
    for size in [4, 8, 16, 32, 64, 128] {
        let out = buffer(&gpu, &[0; 4]);
        dispatch(&gpu, &sized(size), &[("Out", Binding::Buffer(view(&out, 0..4)))], [1; 3]);
        let outcome = gpu.fence().unwrap().wait();
        assert_eq!(read_words(&gpu, &out, 1), [if outcome.is_ok() { size } else { 0 }]);
        match outcome {
            Ok(()) => sizes_that_ran += 1,
            Err(Error::Unavailable(why)) => {
                assert!(why.contains(&format!("size of {size} and")), "{why}")
            }
            Err(other) => panic!("{other}"),
        }
    }
    assert!(sizes_that_ran > 0);
}
