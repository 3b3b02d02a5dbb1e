use groupshared::{
    AddressMode, Comparison, Filter, Format, MipGenerator, Sampler, Shader, TextureDesc,
};

use crate::{ONE_GROUP, assert_fails, kernel, on_each_device};

#[test]
fn a_picture_goes_in_and_out_with_no_pitch_or_padding() {
    let source = "Texture2D Input; RWTexture2D<unorm float4> Output; uint radius;
        [numthreads(8, 8, 1)] void main(uint2 at : SV_DispatchThreadID) {
            Output[at] = Input[uint2(at.x + radius, at.y)];
        }";
    let (width, height) = (13, 5);
    let pixels: Vec<[u8; 4]> = (0..65).map(|i| [i, 255 - i, 3 * i, 7]).collect();
    on_each_device(|device| {
        let kernel = device.kernel(&Shader::from_source("shift.hlsl", source), "main")?;
        let input = device.texture_2d(width, height, Format::Rgba8Unorm, &pixels)?;
        let output = device.empty_like(&input)?;
        kernel
            .bind("Input", &input)
            .bind("Output", &output)
            .set("radius", 8u32)
            .dispatch_threads([width, height, 1])?;
        let shifted: Vec<[u8; 4]> = output.read()?;
        let expected = pixels.chunks(13).flat_map(|row| [&row[8..], &[[0; 4]; 8]].concat());
        assert_eq!(shifted, expected.collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn every_format_keeps_its_bits_through_regions() {
    on_each_device(|device| {
        for &format in Format::ALL {
            let size = format.texel_size() as usize;
            let texels =
                |values: &[u8]| values.iter().flat_map(|&v| vec![v; size]).collect::<Vec<_>>();
            let texture = device.texture_2d(3, 2, format, &texels(&[1, 2, 3, 4, 5, 6]))?;
            texture.region([1, 0, 0], [1, 2, 1])?.write(&texels(&[0x81, 0xff]))?;
            texture.region([0, 0, 0], [2, 1, 1])?.copy_to(&texture, [1, 1, 0])?;
            texture.region([2, 0, 0], [1, 1, 1])?.clear()?;
            assert_eq!(texture.read::<u8>()?, texels(&[1, 0x81, 0, 4, 1, 0x81]), "{format}");
            assert_eq!(texture.region([2, 0, 0], [1, 2, 1])?.read::<u8>()?, texels(&[0, 0x81]));
        }
        Ok(())
    });
}

#[test]
fn a_colour_is_converted_to_the_format() {
    on_each_device(|device| {
        let texture = device.texture(&TextureDesc::d1(2, Format::Bgra8Unorm))?;
        texture.fill_color([1.0, 0.5, -1.0, 2.0])?;
        assert_eq!(texture.read::<[u8; 4]>()?, [[0, 128, 255, 255]; 2]);
        Ok(())
    });
}

#[test]
fn views_reach_their_own_mips_and_slices() {
    on_each_device(|device| {
        let desc = TextureDesc::d2(4, 2, Format::R32Uint).with_slices(3).with_all_mips();
        let array = device.texture(&desc)?;
        array.fill(1u32)?;
        array.mips(1..)?.slices(1..)?.fill(2u32)?;
        array.slice(2)?.mip(1)?.write(&[3u32, 4])?;
        let copy = device.empty_like(&array)?;
        array.copy_to(&copy)?;
        assert_eq!(copy.mip(1)?.read::<u32>()?, [1, 1, 2, 2, 3, 4]);
        assert_eq!(copy.mip(2)?.read::<u32>()?, [1, 2, 2]);

        let volume = device.texture(&TextureDesc::d3(2, 2, 4, Format::R32Uint).with_mips(2))?;
        let stamp = kernel(device, "RWTexture3D<uint> V;", "V[id] = 5 + id.z;");
        stamp.bind("V", &volume.slices(1..3)?).dispatch([1, 1, 4])?;
        stamp.bind("V", &volume.mip(1)?).dispatch([1, 1, 4])?;
        assert_eq!(volume.region([0; 3], [1, 1, 4])?.read::<u32>()?, [0, 5, 6, 0]);
        assert_eq!(volume.mip(1)?.read::<u32>()?, [5, 6]);
        Ok(())
    });
}

#[test]
fn one_mip_or_slice_can_be_written_while_another_is_read() {
    on_each_device(|device| {
        let body = "To[id.xy] = From[2 * id.xy] + From[2 * id.xy + uint2(1, 0)];";
        let halve = kernel(device, "Texture2D<float> From; RWTexture2D<float> To;", body);
        let chain =
            device.texture(&TextureDesc::d2(4, 1, Format::R32Float).with_slices(2).with_mips(3))?;
        let (first, second) = (chain.slice(0)?, chain.slice(1)?);
        first.write(&[1.0f32, 2.0, 4.0, 8.0])?;
        for mip in 0..2 {
            halve
                .bind("From", &first.mip(mip)?)
                .bind("To", &first.mip(mip + 1)?)
                .dispatch([2, 1, 1])?;
        }
        halve.bind("From", &first).bind("To", &second).dispatch([2, 1, 1])?;
        assert_eq!(first.mip(2)?.read::<f32>()?, [15.0]);
        assert_eq!(second.read::<f32>()?, [3.0, 12.0, 0.0, 0.0]);
        Ok(())
    });
}

#[test]
fn a_view_in_another_format_reinterprets_the_bits() {
    on_each_device(|device| {
        let texture = device.texture(&TextureDesc::d2(1, 1, Format::Rgba8UnormSrgb))?;
        let poke = kernel(device, "RWTexture2D<uint> T;", "T[id.xy] = 0xff0000bc;");
        poke.bind("T", &texture.with_format(Format::R32Uint)?).dispatch(ONE_GROUP)?;
        let peek = kernel(device, "Texture2D T; RWBuffer<float> Out;", "Out[0] = T[id.xy].r;");
        let out = device.zeroed_buffer::<f32>(1)?;
        for (format, red) in [(Format::Rgba8UnormSrgb, 0.5029), (Format::Rgba8Unorm, 0.7373)] {
            peek.bind("T", &texture.with_format(format)?).bind("Out", &out).dispatch(ONE_GROUP)?;
            assert!((out.read()?[0] - red).abs() < 0.003);
        }
        Ok(())
    });
}

#[test]
fn a_sampler_follows_its_name_until_one_is_bound() {
    on_each_device(|device| {
        let declarations =
            "Texture2D<float> T; SamplerState sampler_PointRepeat; RWBuffer<float> Out;";
        let body = "Out[0] = T.SampleLevel(sampler_PointRepeat, float2(1.25, 0.5), 0);";
        let (texture, out) =
            (device.texture_2d(2, 1, Format::R32Float, &[3.0f32, 4.0])?, device.buffer(&[0.0f32])?);
        let pass = kernel(device, declarations, body).bind("T", &texture).bind("Out", &out);
        pass.dispatch(ONE_GROUP)?;
        assert_eq!(out.read()?, [3.0]);
        let border = Sampler::new(Filter::Point, AddressMode::Border).with_border([0.25; 4]);
        pass.bind("s0", border).dispatch(ONE_GROUP)?;
        assert_eq!(out.read()?, [0.25]);
        Ok(())
    });
}

#[test]
fn unity_names_imply_sampler_state() {
    use AddressMode::{Clamp, Mirror, MirrorOnce, Wrap};
    use Filter::{Linear, Point};
    let bilinear = |mode| Sampler::new(Linear, mode).with_filters(Linear, Linear, Point);
    for (name, expected) in [
        ("my_point_clamp_sampler", Some(Sampler::new(Point, Clamp))),
        ("samplerLinearRepeat", Some(bilinear(Wrap))),
        ("TrilinearMirrorAniso16", Some(Sampler::new(Linear, Mirror).with_anisotropy(16))),
        ("linear_mirroronce", Some(bilinear(MirrorOnce))),
        ("Linear_ClampU_RepeatV", Some(bilinear(Wrap).with_address_modes([Clamp, Wrap, Wrap]))),
        ("linear_clamp_compare", Some(bilinear(Clamp).with_comparison(Comparison::LessEqual))),
        ("sampler_MainTex", None),
        ("samLinear", None),
    ] {
        assert_eq!(Sampler::from_name(name), expected, "{name}");
    }
}

#[test]
fn generated_mips_are_means_in_each_slice_and_through_depth() {
    let ramp: Vec<f32> = (0..16u8).map(f32::from).collect();
    let cases: [(TextureDesc, &[f32]); 3] = [
        (
            TextureDesc::d1(4, Format::R32Float).with_slices(4),
            &[0.5, 2.5, 4.5, 6.5, 8.5, 10.5, 12.5, 14.5],
        ),
        (TextureDesc::d2(4, 2, Format::R32Float).with_slices(2), &[2.5, 4.5, 10.5, 12.5]),
        (TextureDesc::d3(4, 2, 2, Format::R32Float), &[6.5, 8.5]),
    ];
    on_each_device(|device| {
        let mut generator = MipGenerator::new(device);
        for (desc, second) in cases {
            let texture = device.texture(&desc.with_all_mips())?;
            texture.write(&ramp)?;
            generator.generate(&texture)?;
            assert_eq!(texture.mip(1)?.read::<f32>()?, second, "{desc}");
            let third: Vec<_> = second.chunks(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
            assert_eq!(texture.mip(2)?.read::<f32>()?, third, "{desc}");
        }
        let integers = device.texture(&TextureDesc::d2(2, 2, Format::R8Uint).with_all_mips())?;
        assert_fails(generator.generate(&integers), "integers cannot be filtered");
        Ok(())
    });
}

#[test]
fn the_samples_of_a_texel_lie_together_in_every_transfer() {
    on_each_device(|device| {
        let desc = TextureDesc::d2(3, 2, Format::R16Uint).with_samples(2);
        let (texture, copy) = (device.texture(&desc)?, device.texture(&desc)?);
        texture.write(&(0..12).collect::<Vec<u16>>())?;
        assert_eq!(texture.region([1, 1, 0], [2, 1, 1])?.read::<u16>()?, [8, 9, 10, 11]);
        texture.region([2, 0, 0], [1, 2, 1])?.copy_to(&copy, [1, 0, 0])?;
        copy.region([0, 1, 0], [1, 1, 1])?.fill(7u16)?;
        assert_eq!(copy.read::<u16>()?, [0, 0, 4, 5, 0, 0, 7, 7, 10, 11, 0, 0]);

        assert_fails(texture.copy_to(&device.texture(&desc.with_samples(1))?), "differ in samples");
        assert_fails(device.texture(&desc.with_samples(3)), "1, 2, 4, 8 or 16");
        assert_fails(device.texture(&desc.with_mips(2)), "one mip");
        Ok(())
    });
}
