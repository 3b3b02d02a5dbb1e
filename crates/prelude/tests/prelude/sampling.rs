use groupshared_backend::{
    AddressMode, Comparison, Filter, HostTexture, SamplerDesc, TextureDesc, TextureKind,
};
use groupshared_ir::{Encoding, Format, Scalar, TexelLayout};

use crate::harness::{Emulate, Input, Random, compile, element, floats, run, whole};

const POINTS: usize = 32;

#[derive(Clone, Copy)]
struct Subject {
    texture: &'static str,
    kind: TextureKind,
    size: [u32; 3],
    /// Swizzles of a `float4`.
    coordinate: &'static str,
    axes: &'static str,
}

const fn subject(
    texture: &'static str,
    kind: TextureKind,
    size: [u32; 3],
    coordinate: &'static str,
    axes: &'static str,
) -> Subject {
    Subject { texture, kind, size, coordinate, axes }
}

const SUBJECTS: [Subject; 7] = [
    subject("Texture2D", TextureKind::D2, [7, 5, 1], "xy", "xy"),
    subject("Texture2DArray", TextureKind::D2, [4, 6, 3], "xyw", "xy"),
    subject("TextureCube", TextureKind::D2, [5, 5, 6], "xyz", "xyz"),
    subject("TextureCubeArray", TextureKind::D2, [4, 4, 12], "xyzw", "xyz"),
    subject("Texture1D", TextureKind::D1, [7, 1, 1], "x", "x"),
    subject("Texture1DArray", TextureKind::D1, [5, 1, 3], "xw", "x"),
    subject("Texture3D", TextureKind::D3, [5, 3, 6], "xyz", "xyz"),
];
/// The subjects that can be gathered from.
const GATHERED: &[Subject] = SUBJECTS.split_at(4).0;

fn random_sampler(random: &mut Random) -> SamplerDesc {
    use AddressMode::*;
    let [min_filter, mag_filter, mip_filter] =
        [(); 3].map(|()| random.pick(&[Filter::Point, Filter::Linear, Filter::Linear]));
    SamplerDesc {
        min_filter,
        mag_filter,
        mip_filter,
        max_anisotropy: 1,
        address: [(); 3].map(|()| random.pick(&[Wrap, Mirror, Clamp, Border, MirrorOnce])),
        border: [(); 4].map(|()| random.between(-1.5, 1.5)),
        lod_bias: random.pick(&[0.0, -0.6, 0.8]),
        min_lod: random.pick(&[f32::MIN, 0.0, 0.3]),
        max_lod: random.pick(&[f32::MAX, 1.4]),
        compare: None,
    }
}

/// Compares `call`, in which `AT` is the coordinate and `AXES` swizzles `dx`, `dy` or `offset`.
fn compare(
    random: &mut Random,
    subject: Subject,
    format: Format,
    sampler: SamplerDesc,
    call: &str,
) {
    let offset = match subject.texture.contains("Cube") || random.pick(&[true, false]) {
        true => "",
        false => ", offset.AXES",
    };
    let call = (call.replace("OFFSET", offset).replace("AXES", subject.axes))
        .replace("AT", &format!("at.{}", subject.coordinate));
    let state = if sampler.compare.is_some() { "SamplerComparisonState" } else { "SamplerState" };
    let (texture, element) = (subject.texture, element(format));
    let module = compile(&format!(
        "{texture}<{element}> In; {state} S; StructuredBuffer<float4> Points;
        RWStructuredBuffer<float4> Out;
        [numthreads(1, 1, 1)] void main(uint i : SV_GroupID) {{
            float4 at = Points[3 * i];
            float level = Points[3 * i + 1].w + 0.5, reference = Points[3 * i + 2].w * 0.5;
            float3 dx = Points[3 * i + 1].xyz * 0.15, dy = Points[3 * i + 2].xyz * 0.15;
            int3 offset = int3(i, 3 * i, 7 * i) % 16 - 8;
            Out[i] = In.{call};
        }}"
    ));
    let desc = TextureDesc { kind: subject.kind, size: subject.size, mips: 3, format };
    let (first_mip, mips) = random.pick(&[(0, 3), (0, 1), (1, 2)]);
    let points: Vec<f32> = (0..12 * POINTS).map(|_| random.between(-2.2, 2.2)).collect();
    let inputs = [
        ("In", random.texture(HostTexture { first_mip, mips, ..whole(desc) })),
        ("S", Input::Sampler(sampler)),
        ("Points", Input::data(&points)),
        ("Out", Input::data(&[0f32; 4 * POINTS])),
    ];
    // A filter decodes sRGB within 0.06 of a code.
    let tolerance = if format.encoding() == Encoding::Srgb { 5e-4 } else { 1e-4 };
    let expected = floats(&run(&module, &inputs, POINTS, Emulate::Nothing));
    for emulate in
        [Emulate::Everything, Emulate::Unpadded, Emulate::Samplers, Emulate::WhatSamplersLack]
    {
        // A device with such a sampler keeps a cube that is compared in linear memory.
        if emulate == Emulate::WhatSamplersLack
            && texture.contains("Cube")
            && sampler.compare.is_some()
        {
            continue;
        }
        let got = floats(&run(&module, &inputs, POINTS, emulate));
        for (index, (got, expected)) in got.into_iter().zip(&expected).enumerate() {
            assert!(
                (got - expected).abs() < tolerance,
                "{got}, not {expected}, in channel {} of {texture}.{call} at {:?}\n\
                {format}, {mips} mips from {first_mip}, {emulate:?}, {sampler:?}",
                index % 4,
                &points[index / 4 * 12..][..12],
            );
        }
    }
}

fn float_formats() -> Vec<Format> {
    let formats = Format::ALL.iter().copied();
    formats.filter(|&format| TexelLayout::of(format).scalar() == Scalar::F32).collect()
}

fn compare_often(seed: u64, subjects: &[Subject], formats: &[Format], calls: &[&str]) {
    let mut random = Random(seed);
    for (index, &format) in formats.iter().chain(&formats[..8]).enumerate() {
        let (sampler, call) = (random_sampler(&mut random), random.pick(calls));
        compare(&mut random, subjects[index % subjects.len()], format, sampler, call);
    }
}

#[test]
fn levels_match_the_interpreter() {
    compare_often(1, &SUBJECTS, &float_formats(), &["SampleLevel(S, AT, level OFFSET)"]);
}

#[test]
fn gradients_match_the_interpreter() {
    compare_often(2, &SUBJECTS, &float_formats(), &["SampleGrad(S, AT, dx.AXES, dy.AXES OFFSET)"]);
}

#[test]
fn gathers_match_the_interpreter() {
    let calls = ["Red", "Green", "Blue", "Alpha"].map(|c| format!("Gather{c}(S, AT OFFSET)"));
    let calls = calls.each_ref().map(String::as_str);
    // Integers have no mean to put at the corner of a cube.
    compare_often(3, &GATHERED[..2], Format::ALL, &calls);
    compare_often(6, &GATHERED[2..], &float_formats()[..8], &calls);
}

#[test]
fn linear_comparisons_match_the_interpreter_in_every_address_mode() {
    let mut random = Random(9);
    for round in 0..60 {
        let (min_filter, mag_filter) = (Filter::Linear, Filter::Linear);
        let sampler = SamplerDesc {
            min_filter,
            mag_filter,
            compare: Some(Comparison::Less),
            ..random_sampler(&mut random)
        };
        let call = "SampleCmpLevelZero(S, AT, reference OFFSET)";
        compare(&mut random, GATHERED[round % 2], Format::R16Unorm, sampler, call);
    }
}

#[test]
fn comparisons_match_the_interpreter() {
    use Comparison::*;
    let mut random = Random(4);
    for test in [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always] {
        for &subject in GATHERED {
            for method in ["SampleCmpLevelZero", "GatherCmp"] {
                let sampler = SamplerDesc { compare: Some(test), ..random_sampler(&mut random) };
                let format =
                    random.pick(&[Format::R32Float, Format::R16Unorm, Format::Bgr5a1Unorm]);
                let call = format!("{method}(S, AT, reference OFFSET)");
                compare(&mut random, subject, format, sampler, &call);
            }
        }
    }
}

#[test]
fn anisotropy_matches_the_interpreter() {
    let mut random = Random(5);
    // How the samples spread over a cube is left open.
    for subject in SUBJECTS.into_iter().filter(|subject| !subject.texture.contains("Cube")) {
        let (min_filter, mag_filter, mip_filter) = (Filter::Linear, Filter::Linear, Filter::Linear);
        let other = random_sampler(&mut random);
        let sampler =
            SamplerDesc { max_anisotropy: 4, min_filter, mag_filter, mip_filter, ..other };
        let call = "SampleGrad(S, AT, 3 * dx.AXES, dy.AXES OFFSET)";
        compare(&mut random, subject, Format::Rgba8Unorm, sampler, call);
    }
}
