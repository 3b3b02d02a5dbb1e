//! Picture and DDS files.

use image::{DynamicImage, ImageBuffer, Luma, LumaA, Rgb, Rgba};

use crate::support::{Folder, bytes};

/// What a shader loads from the first texel of a file.
fn first_texel(folder: &Folder, file: &str, flags: &str) -> Vec<f32> {
    folder
        .run(&format!("a.hlsl --dispatch 1 --in In={file} --new Out=1 --out Out=out.bin {flags}"))
        .succeeds();
    folder.numbers("out.bin")
}

fn reader() -> Folder {
    Folder::with_shader(
        "Texture2D In; RWStructuredBuffer<float4> Out;",
        "Out[0] = In[uint2(0, 0)];",
    )
}

fn one<P: image::Pixel>(pixel: P) -> DynamicImage
where
    DynamicImage: From<ImageBuffer<P, Vec<P::Subpixel>>>,
{
    ImageBuffer::from_pixel(1, 1, pixel).into()
}

#[test]
fn pixel_values_pass_through_unchanged() {
    let folder = reader();
    for (file, picture, wanted) in [
        ("grey.PNG", one(Luma([51u8])), [0.2, 0.2, 0.2, 1.0]),
        ("alpha.png", one(LumaA([255u8, 51])), [1.0, 1.0, 1.0, 0.2]),
        ("deep.png", one(Rgb([1u16, 0, 65535])), [1.0 / 65535.0, 0.0, 1.0, 1.0]),
        ("white.Jpeg", one(Rgb([255u8; 3])), [1.0; 4]),
        ("bright.exr", one(Rgba([100.5f32, -1.0, 0.0, 0.5])), [100.5, -1.0, 0.0, 0.5]),
        ("bright.hdr", one(Rgb([8f32, 4.0, 0.0])), [8.0, 4.0, 0.0, 1.0]),
    ] {
        picture.save(folder.path(file)).unwrap();
        assert_eq!(first_texel(&folder, file, ""), wanted, "{file}");
    }
    let decoded = first_texel(&folder, "grey.PNG", "--format In=DXGI_FORMAT_R8G8B8A8_unorm_srgb");
    assert!((decoded[0] - 0.033105).abs() < 1e-4, "{decoded:?}");
}

#[test]
fn a_picture_in_a_heap_is_a_texture() {
    let folder = Folder::with_shader(
        "RWStructuredBuffer<float4> Out;",
        "Texture2D picture = ResourceDescriptorHeap[7]; Out[0] = picture[uint2(0, 0)];",
    );
    one(Rgba([255u8, 51, 0, 255])).save(folder.path("x.png")).unwrap();
    folder
        .run("a.hlsl --dispatch 1 --in ResourceDescriptorHeap[7]=x.png --new Out=1 --out Out=o.bin")
        .succeeds();
    assert_eq!(folder.numbers::<f32>("o.bin"), [1.0, 0.2, 0.0, 1.0]);
}

#[test]
fn srgb_cannot_be_written() {
    let folder = Folder::with_shader("RWTexture2D<float4> Out;", "Out[id.xy] = 1;");
    folder
        .run("a.hlsl --dispatch 1 --new Out=1x1:r8g8b8a8_unorm_srgb")
        .fails(1, "give it a format");
}

#[test]
fn an_exr_of_one_channel_is_grey() {
    use exr::prelude::*;
    let folder = reader();
    let depth = SpecificChannels::build().with_channel("Z").with_pixel_fn(|_| (2.5f32,));
    Image::from_channels((1, 1), depth).write().to_file(folder.path("depth.exr")).unwrap();
    assert_eq!(first_texel(&folder, "depth.exr", ""), [2.5, 2.5, 2.5, 1.0]);
}

#[test]
fn pictures_are_written_with_the_texture_s_precision() {
    for (ty, format, value, file, wanted) in [
        ("float4", "", "float4(2, 0.2, -1, 1)", "o.png", one(Rgba([255u8, 51, 0, 255]))),
        (
            "float4",
            ":b8g8r8a8_unorm",
            "float4(1, 0.2, 0, 1)",
            "o.png",
            one(Rgba([255u8, 51, 0, 255])),
        ),
        ("float", "", "0.2", "o.png", one(Luma([51u8]))),
        ("float2", ":r16g16_unorm", "float2(1, 0.2)", "o.png", one(Rgb([65535u16, 13107, 0]))),
        ("uint", "", "300", "o.png", one(Luma([300u16]))),
        (
            "float4",
            ":r16g16b16a16_float",
            "float4(2, 0.5, -1, 1)",
            "o.EXR",
            one(Rgba([2f32, 0.5, -1.0, 1.0])),
        ),
    ] {
        let folder = Folder::with_shader(
            &format!("RWTexture2D<{ty}> Out;"),
            &format!("Out[id.xy] = {value};"),
        );
        folder
            .run(&format!("a.hlsl --dispatch 1 --new Out=1x1{format} --out Out={file}"))
            .succeeds();
        assert_eq!(image::open(folder.path(file)).unwrap(), wanted, "{ty}{format}");
    }
}

/// A DDS header, as Direct3D's documentation lays it out. `rest` starts at the pixel format's flags.
fn dds(size: [u32; 3], mips: u32, rest: &[u32], data: &[u8]) -> Vec<u8> {
    let mut words = [0; 37];
    let flags = 0x2_1007 | if size[2] > 1 { 0x80_0000 } else { 0 };
    words[..8].copy_from_slice(&[
        u32::from_le_bytes(*b"DDS "),
        124,
        flags,
        size[1],
        size[0],
        0,
        size[2],
        mips,
    ]);
    words[19] = 32;
    words[20..][..rest.len()].copy_from_slice(rest);
    [bytes(&words[..32.max(20 + rest.len())]), data].concat()
}

fn dx10(format: u32, dimension: u32, misc: u32, slices: u32) -> Vec<u32> {
    let start = [4, u32::from_le_bytes(*b"DX10"), 0, 0, 0, 0, 0, 0x1000, 0, 0, 0, 0];
    [&start[..], &[format, dimension, misc, slices, 0]].concat()
}

#[test]
fn dds_files_keep_their_mips_and_slices() {
    const R8_UINT: u32 = 62;
    let counting: Vec<u8> = (0..30).collect();
    let faces_by_mip: Vec<u8> = (0..30).filter(|i| i % 5 < 4).chain((4..30).step_by(5)).collect();
    for (ty, size, header, length, held) in [
        (
            "Texture2DArray",
            [2, 2, 1],
            dx10(R8_UINT, 3, 0, 2),
            10,
            &[0, 1, 2, 3, 5, 6, 7, 8, 4, 9][..],
        ),
        ("TextureCube", [2, 2, 1], dx10(R8_UINT, 3, 4, 1), 30, &faces_by_mip),
        ("Texture3D", [2, 2, 2], dx10(R8_UINT, 4, 0, 1), 9, &counting[..9]),
    ] {
        let folder = Folder::with_shader(&format!("{ty}<uint> R;"), "");
        folder.write("in.dds", dds(size, 2, &header, &counting[..length]));
        folder.run("a.hlsl --dispatch 1 --in R=in.dds --out R=out.bin --out R=out.dds").succeeds();
        assert_eq!(folder.read("out.bin"), held, "{ty}");
        assert_eq!(folder.read("out.dds")[128..], folder.read("in.dds")[128..], "{ty}");
        folder.write("in.dds", dds(size, 2, &header, &counting[..2]));
        folder.run("a.hlsl --dispatch 1 --in R=in.dds").fails(1, "cut short");
    }
}

#[test]
fn compressed_and_legacy_dds_files_are_decoded() {
    let folder = reader();
    let four_cc = |name: &[u8; 4]| vec![4, u32::from_le_bytes(*name)];
    for (side, header, data, wanted) in [
        (4, four_cc(b"DXT1"), &[0x00, 0xf8, 0, 0, 0, 0, 0, 0][..], [1.0, 0.0, 0.0, 1.0]),
        (4, four_cc(b"BC4S"), &[0x81, 0, 0, 0, 0, 0, 0, 0], [-1.0, 0.0, 0.0, 1.0]),
        (1, vec![0x40, 0, 24, 0xff_0000, 0xff00, 0xff], &[255, 51, 0], [0.0, 0.2, 1.0, 1.0]),
        (1, vec![0x2_0000, 0, 8, 0xff], &[51], [0.2, 0.2, 0.2, 1.0]),
        (1, vec![0x2_0001, 0, 16, 0xff, 0xff, 0xff, 0xff00_0000], &[51, 0], [0.2, 0.2, 0.2, 0.0]),
    ] {
        folder.write("in.dds", dds([side, side, 1], 1, &header, data));
        assert_eq!(first_texel(&folder, "in.dds", ""), wanted, "{header:x?}");
    }
}

#[test]
fn raw_bytes_fill_a_texture_of_a_given_size() {
    let folder = reader();
    folder.write("in.bin", [255, 51, 0, 0]);
    assert_eq!(first_texel(&folder, "in.bin", "--new In=2x1:r8g8_unorm"), [1.0, 0.2, 0.0, 1.0]);
    folder
        .run("a.hlsl --dispatch 1 --new Out=1 --in In=in.bin --format In=r8_unorm")
        .fails(1, "--new");
    folder
        .run("a.hlsl --dispatch 1 --new Out=1 --in In=in.bin --new In=3x1:r8_unorm")
        .fails(1, "4 texels");
}
