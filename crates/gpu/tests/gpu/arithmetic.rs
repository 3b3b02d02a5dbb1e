//! The operations whose edge cases Vulkan and Metal leave open.

use bytemuck::Pod;

use crate::support::*;

/// Evaluates expressions of `a` and `b` for every pair of the values.
fn pairs<T: Pod>(
    ty: &str,
    values: &[T],
    result: &str,
    expressions: &[&str],
    same: impl Fn(u32, u32) -> bool,
) {
    let (count, outputs) = (values.len(), expressions.len());
    let stores: String = (expressions.iter().enumerate())
        .map(|(index, expression)| {
            format!("Out[{index} * {count} * {count} + i] = ({result})({expression});\n")
        })
        .collect();
    let text = format!(
        "StructuredBuffer<{ty}> In; RWStructuredBuffer<{result}> Out;
        [numthreads({count}, 1, 1)] void main(uint i : SV_DispatchThreadID) {{
            {ty} a = In[i / {count}], b = In[i % {count}];
            {stores}
        }}"
    );
    let run =
        transform(&text, bytemuck::cast_slice(values), count * count * outputs * 8, count as u32);
    compare_by(&format!("{expressions:?} of {count} {ty}s"), same, run);
}

fn exactly(_: u32, _: u32) -> bool {
    false
}

const INTEGER_OPERATIONS: &[&str] =
    &["a / b", "a % b", "a << b", "a >> b", "-a", "a / 7", "a % 7", "min(a, b)", "a * b", "a < b"];

const FLOATS: [f32; 22] = [
    0.0,
    0.5,
    -0.5,
    1.0,
    1.5,
    2.5,
    -2.5,
    -1e-10,
    1e-6,
    6.1e-5,
    1.0009,
    32767.5,
    65504.0,
    65519.9,
    1e6,
    2147483648.0,
    -3e9,
    4294967296.0,
    2e19,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

#[test]
fn integers_divide_and_shift_as_in_direct3d() {
    let values = [0, 1, -1, 2, 7, -7, 31, 32, 33, 100, i32::MAX, i32::MIN];
    for ty in ["int", "uint"] {
        pairs(ty, &values, ty, INTEGER_OPERATIONS, exactly);
        pairs(
            ty,
            &values,
            ty,
            &["firstbithigh(a)", "firstbitlow(a)", "countbits(a)", "reversebits(a)"],
            exactly,
        );
    }
}

#[test]
fn wide_and_narrow_integers_do_too() {
    if !have(|features| features.int64 && features.int16) {
        return;
    }
    for ty in ["int64_t", "uint64_t"] {
        pairs(
            ty,
            &[0, 1, -1, 7, -7, 63, 64, 1 << 40, i64::MAX, i64::MIN],
            ty,
            INTEGER_OPERATIONS,
            exactly,
        );
    }
    for ty in ["int16_t", "uint16_t"] {
        let values = [0, 1, -1, 7, -7, 15, 16, 300, i16::MAX, i16::MIN];
        pairs(ty, &values, ty, INTEGER_OPERATIONS, exactly);
        pairs(ty, &values, "int64_t", &["a", "(int)a", "(uint)a", "(uint64_t)a"], exactly);
    }
}

#[test]
fn conversions_saturate() {
    pairs(
        "float",
        &FLOATS,
        "uint",
        &["(uint)a", "(int)a", "(bool)a", "a != b", "a == b", "isnan(a)"],
        exactly,
    );
    let is_half_nan = |a: u32, b: u32| [a, b].iter().all(|half| half & 0x7fff > 0x7c00);
    pairs("float", &FLOATS, "uint", &["f32tof16(a)", "f32tof16(-a)"], is_half_nan);
    pairs(
        "uint",
        &[0u32, 1, 0x3ff, 0x8400, 0x7bff, 0x7c00, 0x12343c00],
        "float",
        &["f16tof32(a)"],
        exactly,
    );
    if have(|features| features.doubles && features.int64 && features.int16 && features.float16) {
        let casts = ["(int64_t)a", "(uint64_t)a", "(int16_t)a", "(uint16_t)a", "(int)a", "(uint)a"];
        pairs("float", &FLOATS, "int64_t", &casts, exactly);
        pairs("double", &FLOATS.map(f64::from), "int64_t", &casts, exactly);
        pairs("float16_t", &FLOATS.map(half::f16::from_f32), "int64_t", &casts, exactly);
    }
}

#[test]
fn floats_follow_the_rules_for_nan() {
    let operations = [
        "min(a, b)",
        "max(a, b)",
        "saturate(a)",
        "round(a)",
        "frac(a)",
        "a + 1.#INF",
        "frac(a) < 1",
    ];
    pairs("float", &FLOATS, "float", &operations, floats_within(0.0));
    pairs(
        "float",
        &[0.5f32, 3.0, -2.0, 50.0, -200.0],
        "float",
        &["tanh(a)", "pow(a, b / 50)"],
        floats_within(1e-4),
    );
}

#[test]
fn precise_is_neither_fused_nor_reassociated() {
    let text = "StructuredBuffer<float> In; RWStructuredBuffer<float> Out;
        [numthreads(1, 1, 1)] void main() {
            precise float product = In[0] * In[0] - In[1];
            precise float rounded = (In[2] + 12582912.0) - 12582912.0;
            Out[0] = product;
            Out[1] = rounded;
        }";
    let input = [1.0 + 1.0 / 4096.0, 1.0 + 1.0 / 2048.0, 2.75f32];
    let run = transform(text, bytemuck::cast_slice(&input), 8, 1);
    for gpu in gpus() {
        assert_eq!(bytemuck::pod_collect_to_vec::<_, f32>(&run(gpu)), [0.0, 3.0]);
    }
}
