use groupshared_backend::{HostTexture, TextureDesc, TextureKind};
use groupshared_ir::{Encoding, Format, Scalar, TexelLayout};
use groupshared_prelude::{Key, Treatment, expand};

use crate::harness::{Emulate, Input, Random, compile, element, floats, run, whole};

const COPY: &str = "[numthreads(1, 1, 1)] void main(uint i : SV_GroupID) { Out[i] = In[i]; }";

fn assert_same(source: &str, inputs: &[(&str, Input)]) {
    let module = compile(source);
    let expected = run(&module, inputs, 1, Emulate::Nothing);
    assert!(expected.iter().any(|&byte| byte != 0), "{source}");
    assert_eq!(run(&module, inputs, 1, Emulate::Everything), expected, "{source}");
}

#[test]
fn every_format_loads() {
    for &format in Format::ALL {
        let (layout, element) = (TexelLayout::of(format), element(format));
        let size = layout.bytes as usize;
        // Every code of a byte, random texels, and one read past the end.
        let mut bytes: Vec<u8> = (0..=255).flat_map(|code| vec![code; size]).collect();
        bytes.extend(Random(1).bytes(255 * size));
        let source = format!("Buffer<{element}> In; RWStructuredBuffer<{element}> Out; {COPY}");
        let inputs = [
            ("In", Input::Buffer(bytes.clone(), Some(format))),
            ("Out", Input::data(&[[7u32; 4]; 512])),
        ];
        let loaded = floats(&run(&compile(&source), &inputs, 512, Emulate::Everything));
        bytes.extend(vec![0; size]);
        let expected = bytes.chunks(size).flat_map(|texel| layout.load(texel).map(f32::from_bits));
        for (got, expected) in loaded.into_iter().zip(expected) {
            let agrees = match layout.encoding {
                Encoding::Srgb if expected < 1.0 => (got - expected).abs() <= 5e-6 * expected,
                Encoding::Float if expected.is_nan() => got.is_nan(),
                _ => got.to_bits() == expected.to_bits(),
            };
            assert!(agrees, "{format}: {got:e}, not {expected:e}");
        }
    }
}

#[test]
fn every_format_stores() {
    let mut random = Random(2);
    for &format in Format::ALL {
        let (layout, element) = (TexelLayout::of(format), element(format));
        if layout.encoding == Encoding::Srgb {
            continue;
        }
        let special =
            [0.0, 0.5, -0.5, 1.0, -1.0, 1.9995, 1e-6, 65504.0, 1e9, f32::INFINITY, f32::NAN];
        let mut word = || match (layout.scalar(), random.bits() % 3) {
            (Scalar::F32, 0) => random.pick(&special).to_bits(),
            // With few bits, scaling is exact and no rounding is left to the device.
            (Scalar::F32, _) => random.between(-1.2, 1.2).to_bits() & !0xFFFF,
            _ => (random.bits() as i32 >> (random.bits() % 32)) as u32,
        };
        let texels: Vec<[u32; 4]> = (0..256).map(|_| [(); 4].map(|()| word())).collect();
        let source = format!("StructuredBuffer<{element}> In; RWBuffer<{element}> Out; {COPY}");
        let size = layout.bytes as usize;
        let inputs = [
            ("In", Input::data(&texels)),
            ("Out", Input::Buffer(vec![0; 255 * size], Some(format))),
        ];
        let stored = run(&compile(&source), &inputs, 256, Emulate::Everything);
        for (got, texel) in stored.chunks(size).zip(texels) {
            let mut expected = vec![0; size];
            layout.store(texel, &mut expected);
            // Formats with NaN have several codes for it.
            let [got, expected] =
                [got, &expected].map(|bytes| format!("{:?}", layout.decode(bytes)));
            assert_eq!(got, expected, "{format} from {texel:x?}");
        }
    }
}

/// The type, a coordinate from `uint4 c`, and a view that is not the whole texture.
fn shapes(format: Format) -> [(&'static str, &'static str, HostTexture); 5] {
    let view = |kind, size: [u32; 3], first_slice, slices| HostTexture {
        first_mip: 1,
        mips: 2,
        first_slice,
        slices,
        ..whole(TextureDesc { kind, size, mips: 4, format })
    };
    [
        ("Texture1D", "c.x", view(TextureKind::D1, [11, 1, 1], 0, 1)),
        ("Texture1DArray", "c.xz", view(TextureKind::D1, [11, 1, 4], 1, 2)),
        ("Texture2D", "c.xy", view(TextureKind::D2, [11, 6, 3], 2, 1)),
        ("Texture2DArray", "c.xyz", view(TextureKind::D2, [11, 6, 4], 1, 2)),
        ("Texture3D", "c.xyz", view(TextureKind::D3, [11, 6, 7], 0, 7)),
    ]
}

const SWEPT: usize = 700;

/// An entry point whose one thread runs `body` at every coordinate and mip from -1 to past the end.
fn sweep(body: &str) -> String {
    format!(
        "[numthreads(1, 1, 1)] void main() {{ for (uint i = 0; i < {SWEPT}; ++i) {{
            uint4 c = uint4(i % 7, i / 7 % 5, i / 35 % 5, i / 175) - 1; {body};
        }} }}"
    )
}

#[test]
fn loads_follow_the_view() {
    for (texture, at, view) in shapes(Format::Rg8Snorm) {
        let main = sweep(&format!("Out[i] = In.mips[c.w][{at}]"));
        let source = format!("{texture}<float4> In; RWStructuredBuffer<float4> Out; {main}");
        for view in [view, HostTexture { mips: 1, ..view }] {
            let inputs = [("In", Random(3).texture(view)), ("Out", Input::data(&[[0; 4]; SWEPT]))];
            assert_same(&source, &inputs);
        }
    }
}

#[test]
fn stores_and_atomics_stay_inside_the_view() {
    for (texture, at, view) in shapes(Format::R32Sint) {
        let inputs = [("Out", Random(4).texture(HostTexture { mips: 1, ..view }))];
        for statement in ["Out[AT] += int(i)", "InterlockedMin(Out[AT], 300 - int(i))"] {
            let main = sweep(&statement.replace("AT", at));
            assert_same(&format!("RW{texture}<int> Out; {main}"), &inputs);
        }
    }
}

#[test]
fn wide_texels_are_two_channels() {
    let desc =
        TextureDesc { kind: TextureKind::D2, size: [5, 3, 1], mips: 1, format: Format::Rg32Uint };
    let main = sweep("Out[c.xy] = Out[c.xy] * 3 + i; InterlockedMax(Out[c.yx], int64_t(i) << 40)");
    let source = format!("RWTexture2D<int64_t> Out; {main}");
    assert_same(&source, &[("Out", Random(5).texture(whole(desc)))]);
}

#[test]
fn sizes_are_those_of_the_view() {
    let sizes = |texture: &str, input| {
        let module = compile(&format!(
            "{texture} In; RWStructuredBuffer<uint4> Out;
            [numthreads(1, 1, 1)] void main(uint i : SV_GroupID) {{
                uint4 size; In.GetDimensions(i, size.x, size.y, size.z, size.w); Out[i] = size;
            }}"
        ));
        let inputs = [("In", input), ("Out", Input::data(&[[9u32; 4]; 3]))];
        bytemuck::pod_collect_to_vec::<u8, [u32; 4]>(&run(&module, &inputs, 3, Emulate::Everything))
    };
    let [.., array, volume] = shapes(Format::R8Unorm).map(|shape| Random(6).texture(shape.2));
    let desc =
        TextureDesc { kind: TextureKind::D2, size: [4, 4, 12], mips: 1, format: Format::R8Unorm };
    let cubes = Random(6).texture(whole(desc));
    assert_eq!(sizes("Texture2DArray", array), [[5, 3, 2, 2], [2, 1, 2, 2], [0, 0, 0, 2]]);
    assert_eq!(sizes("Texture3D", volume), [[5, 3, 3, 2], [2, 1, 1, 2], [0, 0, 0, 2]]);
    assert_eq!(sizes("TextureCubeArray", cubes), [[4, 4, 2, 1], [0, 0, 0, 1], [0, 0, 0, 1]]);
    assert_eq!(sizes("Texture3D", Input::Null), [[0; 4]; 3]);
}

#[test]
fn null_reads_zero_in_every_channel() {
    let module = compile(&format!("Buffer<float4> In; RWStructuredBuffer<float4> Out; {COPY}"));
    let inputs = [("In", Input::Null), ("Out", Input::data(&[9f32; 4]))];
    assert_eq!(run(&module, &inputs, 1, Emulate::Everything), [0; 16]);
}

#[test]
fn a_module_that_needs_nothing_is_not_copied() {
    let module = compile(&format!("StructuredBuffer<int> In; RWStructuredBuffer<int> Out; {COPY}"));
    let key = Key::emulating([Treatment::Native; 2][..].into());
    assert!(expand(&module, &key).unwrap().module.is(&module));
}
