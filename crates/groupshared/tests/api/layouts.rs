use groupshared::{ConstantBuffer, Data, Error, Result};

use crate::{ONE_GROUP, assert_fails, checker, kernel, on_each_device};

/// Checks a Rust struct with these fields against HLSL members, in a `cbuffer` or structured buffer.
macro_rules! check {
    ($kind:ident $members:literal, { $($field:ident: $ty:ty),* }) => {{
        #[derive(Data, Default)]
        #[repr(C)]
        struct Host {
            $($field: $ty),*
        }
        $kind(Host::default(), $members)
    }};
}

fn constants<T: Data>(value: T, members: &str) -> Result<()> {
    let declarations = format!("cbuffer C {{ {members} }}; RWBuffer<float> Out;");
    let mut pass = kernel(&checker(), &declarations, "Out[0] = b;").pass();
    let bound = pass.clone().try_bind("C", &ConstantBuffer::new(std::slice::from_ref(&value)));
    let set = pass.try_set("C", value);
    assert_eq!(format!("{bound:?}"), format!("{set:?}"));
    set
}

fn structured<T: Data>(value: T, members: &str) -> Result<()> {
    let device = checker();
    let declarations = format!("struct S {{ {members} }}; RWStructuredBuffer<S> Items;");
    let mut pass = kernel(&device, &declarations, "Items[0] = Items[1];").pass();
    pass.try_bind("Items", &device.buffer(&[value])?)
}

#[track_caller]
fn assert_offsets(outcome: Result<()>, name: &str, rust: usize, shader: usize) {
    assert_fails(outcome.clone(), &format!("at offset {rust} in Rust and {shader} in the shader"));
    let Err(Error::Layout { field, offsets, .. }) = outcome else { panic!("{outcome:?}") };
    assert_eq!((&*field, offsets), (name, Some((rust, shader))));
}

#[test]
fn array_elements_open_a_row() {
    assert_offsets(
        check!(constants "float2 a[3]; float b;", { a: [[f32; 2]; 3], b: f32 }),
        "a[1]",
        8,
        16,
    );
    assert_offsets(
        check!(constants "float a[3]; float b;", { a: [f32; 3], b: f32 }),
        "a[1]",
        4,
        16,
    );
    assert_offsets(
        check!(constants "float2 a[3]; float b;", { a: [[f32; 4]; 3], b: f32 }),
        "b",
        48,
        40,
    );
    check!(constants "float2 a[3]; float b;", { a: [f32; 10], b: f32 }).unwrap();
    check!(constants "float b; float2 a[3];", { b: f32, _pad: [f32; 3], a: [[f32; 4]; 3] })
        .unwrap();
}

#[test]
fn the_member_after_a_matrix_shares_its_last_row() {
    assert_offsets(
        check!(constants "float3x3 m; float b;", { m: [[f32; 4]; 3], b: f32 }),
        "b",
        48,
        44,
    );
    assert_offsets(
        check!(constants "float3x3 m; float b;", { m: [[f32; 3]; 3], b: f32 }),
        "m[1]",
        12,
        16,
    );
    check!(constants "float3x3 m; float b;", { m: [f32; 11], b: f32 }).unwrap();
    check!(constants "float4x4 m; float b;", { m: [f32; 16], b: f32 }).unwrap();
}

#[test]
fn a_structured_float3_takes_twelve_bytes() {
    assert_offsets(
        check!(structured "float3 p; float3 v;", { p: [f32; 4], v: [f32; 4] }),
        "v",
        16,
        12,
    );
    assert_offsets(check!(structured "float3 p;", { p: [f32; 3], _pad: f32 }), "", 16, 12);
    assert_offsets(structured([0.0f32; 4], "float3 p;"), "", 16, 12);
    check!(structured "float3 p; float3 v;", { p: [f32; 3], v: [f32; 3] }).unwrap();
}

#[test]
fn matrices_are_compared_as_they_are_stored() {
    assert_offsets(check!(structured "row_major float2x3 m;", { m: [[f32; 2]; 3] }), "m[1]", 8, 12);
    assert_offsets(check!(structured "float2x3 m;", { m: [[f32; 3]; 2] }), "m[1]", 12, 8);
    check!(structured "row_major float2x3 m;", { m: [[f32; 3]; 2] }).unwrap();
    let wrong = check!(constants "row_major float2x4 m; float b;", { m: [[f32; 4]; 4], b: f32 });
    assert_fails(wrong, "`m` is [[f32; 4]; 4] in Rust and row_major float2x4 in the shader");
}

#[test]
fn types_and_names_must_agree() {
    assert_fails(
        check!(constants "bool a; float b;", { a: bool, b: f32 }),
        "`a` is a bool of 1 byte",
    );
    check!(constants "bool a; float b;", { a: u32, b: f32 }).unwrap();
    assert_fails(
        check!(structured "uint n;", { n: f32 }),
        "`n` is f32 in Rust and uint in the shader",
    );
    assert_offsets(check!(structured "float x; float y;", { y: f32, x: f32 }), "y", 0, 4);
    assert_fails(check!(structured "float colour;", { color: f32 }), "did you mean `colour`?");
    assert_fails(
        check!(constants "float b; float c;", { b: f32 }),
        "no field for `c`, at offset 4",
    );
    check!(structured "float maxSpeed; float pad;", { max_speed: f32, _unused: u32 }).unwrap();
    assert_fails(structured(1.0, "float x;"), "f64 (the type of a float literal with no suffix)");
}

#[test]
fn nested_structs_cross_both_ways() {
    #[derive(Data, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Light<T> {
        direction: [f32; 3],
        #[hlsl(name = "m_kind")]
        r#type: T,
    }
    #[derive(Data, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Scene {
        lights: [Light<i32>; 2],
    }
    let declarations =
        "struct Light { float3 direction; int m_kind; }; struct Scene { Light lights[2]; };
        ConstantBuffer<Scene> scene; RWStructuredBuffer<Scene> Out;";
    let light = |n: i32| Light { direction: [n as f32, 0.5, -1.0], r#type: n };
    on_each_device(|device| {
        let out = device.zeroed_buffer::<Scene>(1)?;
        let mut pass = kernel(device, declarations, "Out[0] = scene;").bind("Out", &out);
        pass.try_set("scene", Scene { lights: [light(1), light(2)] })?;
        pass.try_set("scene.lights", &[light(3)][..])?;
        pass.dispatch(ONE_GROUP)?;
        assert_eq!(out.read()?, [Scene { lights: [light(3), light(2)] }]);
        let wrong = [Light { direction: [0.0; 3], r#type: 0.0f32 }; 2];
        assert_fails(pass.try_set("scene.lights", wrong), "`scene.lights[0].m_kind` is f32");
        Ok(())
    });
}
