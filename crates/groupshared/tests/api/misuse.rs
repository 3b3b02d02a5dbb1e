use groupshared::{Error, Format, Null, Result, Sampler, TextureDesc};

use crate::{ONE_GROUP, assert_fails, checker, kernel, on_each_device};

#[test]
fn a_binding_must_suit_its_variable() -> Result<()> {
    let device = checker();
    let declarations = "StructuredBuffer<float3> Points; ByteAddressBuffer Raw; Buffer<float4> Typed;
        AppendStructuredBuffer<float> List; Texture2D Maps[2]; TextureCube Sky; Texture2DMS<float> Multi;
        RWTexture2D<float4> Target; SamplerState Lookup; float gain;";
    let body = "List.Append(Points[0].x + Raw.Load(0) + Typed[0].x + Multi.Load(0, 0) + gain);
        Target[id.xy] = Maps[1][id.xy] + Sky.SampleLevel(Lookup, 1, 0);";
    let mut pass = kernel(&device, declarations, body).pass();
    let words = device.zeroed_buffer::<u32>(8)?;
    let texture = |format| device.texture(&TextureDesc::d2(4, 2, format));
    let plain = texture(Format::Rgba8Unorm)?;

    assert_fails(
        pass.try_bind("points", &words),
        "no resource named `points`; did you mean `Points`?",
    );
    assert_fails(pass.try_bind("t99", &words), "no resource named `t99`");
    assert_fails(pass.try_bind("gain", &words), "it is a constant, so `set` it");
    assert_fails(pass.try_bind("Maps", &plain), "starting with `Maps[0]`");
    assert_fails(
        pass.try_bind("Points", &plain),
        "`Points`: it is a StructuredBuffer<float3>, but this is a texture",
    );
    assert_fails(
        pass.try_bind("Points", &words),
        "32 bytes are not a whole number of its 12-byte elements",
    );
    assert_fails(pass.try_bind("Raw", &words.slice(1..)?), "multiple of 16 bytes, not at 4");
    assert_fails(pass.try_bind("Raw", &checker().buffer(&[0u32])?), "belongs to another device");
    assert_fails(pass.try_bind("Typed", &words), "`with_format`");
    assert_fails(
        pass.try_bind("Typed", &words.with_format(Format::R32Uint)),
        "R32_UINT holds uint",
    );
    assert_fails(pass.try_bind("List", &words), "`List`: it needs a view made `with_counter`");
    assert_fails(pass.try_bind("Sky", &plain), "it is a TextureCube, but this is a 4x2");
    assert_fails(
        pass.try_bind("Target", &texture(Format::Rgba8UnormSrgb)?),
        "cannot write R8G8B8A8_UNORM_SRGB",
    );
    assert_fails(pass.try_bind("Target", Sampler::default()), "but this is a sampler");
    assert_fails(pass.try_bind("Lookup", Sampler::default().with_anisotropy(0)), "from 1 to 16");
    let mipped = device.texture(&TextureDesc::d2(4, 2, Format::R32Float).with_mips(2))?;
    assert_fails(pass.try_bind("Multi", &mipped), "has no mips");

    pass.try_bind("Maps[1]", &plain)?;
    let Err(Error::Unbound { variables, .. }) = pass.dispatch(ONE_GROUP) else { panic!() };
    assert!(["Points", "Lookup"].iter().all(|name| variables.iter().any(|v| v == name)));
    assert!(!variables.iter().any(|name| name == "Maps[1]" || name == "$Globals"));
    assert_fails(
        pass.set("gian", 1).bind("Raw", &plain).dispatch(ONE_GROUP),
        "did you mean `gain`?",
    );
    Ok(())
}

#[test]
fn atomics_need_a_format_of_one_word() -> Result<()> {
    let device = checker();
    let mut pass = kernel(&device, "RWTexture2D<uint> T;", "InterlockedAdd(T[id.xy], 1);").pass();
    let texture = device.texture(&TextureDesc::d2(1, 1, Format::Rg16Uint))?;
    assert_fails(pass.try_bind("T", &texture), "`T`: the shader has atomics on it");
    pass.try_bind("T", &texture.with_format(Format::R32Uint)?)
}

#[test]
fn registers_are_resolved_for_the_entry_point() -> Result<()> {
    let device = checker();
    let declarations = "Texture2D Other : register(t3); Buffer<uint> In : register(t3);
        RWBuffer<uint> Out : register(u1, space2);";
    let (input, out) = (device.buffer(&[5u32])?, device.buffer(&[0u32])?);
    let pass =
        kernel(&device, declarations, "Out[0] = In[0];").bind("t3", &input).bind("Other", Null);
    assert_fails(pass.clone().try_bind("u1", &out), "no resource named `u1`");
    pass.bind("u1, space2", &out).dispatch(ONE_GROUP)?;
    assert_eq!(out.read()?, [5]);
    Ok(())
}

#[test]
fn hazards_name_both_variables() {
    on_each_device(|device| {
        let declarations = "Buffer<uint> A; RWBuffer<uint> B; RWBuffer<uint> C;";
        let add = kernel(device, declarations, "B[0] = A[0]; C[0] = 1;");
        let (one, two) = (device.zeroed_buffer::<u32>(8)?, device.zeroed_buffer::<u32>(8)?);
        let pass = add.bind("A", &one.slice(..4)?).bind("B", &two).bind("C", Null);
        pass.dispatch(ONE_GROUP)?;
        let disjoint = pass.clone().bind("B", &one.slice(4..)?);
        assert_fails(
            disjoint.dispatch(ONE_GROUP),
            "`B` is writable and shares its buffer with `A`",
        );
        assert!(matches!(pass.bind("C", &two).dispatch(ONE_GROUP), Err(Error::Hazard { .. })));

        let copy = kernel(
            device,
            "Texture2D<float> In; RWTexture2D<float> Out;",
            "Out[id.xy] = In[id.xy];",
        );
        let chain = device.texture(&TextureDesc::d2(4, 4, Format::R32Float).with_all_mips())?;
        let pass = copy.bind("In", &chain).bind("Out", &chain.mip(2)?);
        assert_fails(pass.dispatch(ONE_GROUP), "`Out` is writable and shares its mip 2 with `In`");
        Ok(())
    });
}

#[test]
fn sizes_and_ranges_are_checked() {
    on_each_device(|device| {
        let (buffer, format) = (device.zeroed_buffer::<u32>(4)?, Format::R32Float);
        assert_fails(device.zeroed_buffer::<[u64; 9]>(usize::MAX), "buffer_bytes limit");
        assert_fails(buffer.slice(2..5), "elements 2..5 are out of range: there are 4");
        assert_fails(buffer.slice(..=usize::MAX), "out of range");
        assert_fails(buffer.write(&[0; 5]), "cannot write 5 elements to a buffer of 4");
        assert_fails(buffer.cast::<[f32; 3]>(), "16 bytes are not a whole number of `[f32; 3]`");
        assert_fails(buffer.copy_to(&buffer.slice(1..)?), "cannot copy 16 bytes to a buffer of 12");
        assert_fails(buffer.slice(..2)?.copy_to(&buffer.slice(1..)?), "overlap");
        assert_fails(buffer.copy_to(&checker().buffer(&[0u32; 4])?), "between devices");
        assert_fails(buffer.count(), "no counter");

        assert_fails(device.texture(&TextureDesc::d2(0, 4, format)), "has no texels");
        assert_fails(
            device.texture(&TextureDesc::d2(u32::MAX, u32::MAX, format)),
            "texture_side limit",
        );
        assert_fails(device.texture(&TextureDesc::d3(2048, 2048, 2048, format)), "limit");
        assert_fails(
            device.texture(&TextureDesc::d2(4, 4, format).with_mips(4)),
            "1 to 3 mips, not 4",
        );
        assert_fails(
            device.texture_2d(2, 2, format, &[0.0f32; 3]),
            "take 16 bytes, but 12 were given",
        );
        assert_fails(
            device.texture_2d(2, 1, format, &[0.0]),
            "`f64` is neither a texel of R32_FLOAT",
        );
        let texture = device.texture(&TextureDesc::d2(4, 4, format))?;
        assert_fails(texture.mip(1), "mips 1..2 are out of range");
        assert_fails(texture.region([u32::MAX, 0, 0], [2, 1, 1]), "does not fit");
        assert_fails(texture.with_format(Format::R8Uint), "their texels take 4 and 1 bytes");
        assert_fails(texture.region([0; 3], [2, 2, 1])?.copy_to(&texture, [1, 1, 0]), "overlap");
        assert_fails(texture.fill(0u8), "takes 4 bytes, but 1 were given");

        let source = "[numthreads(64, 1, 1)] void main() {}";
        let pass = device.kernel(&groupshared::Shader::from_source("a.hlsl", source), None)?.pass();
        assert_fails(pass.dispatch([u32::MAX, 1, 1]), "overflow SV_DispatchThreadID");
        assert_fails(
            pass.dispatch_indirect(&buffer.slice(2..)?),
            "take 12 bytes, but the view has 8",
        );
        assert_fails(
            pass.dispatch_indirect(&buffer.cast::<u8>()?.slice(2..)?),
            "multiple of 4 bytes",
        );
        Ok(())
    });
}
