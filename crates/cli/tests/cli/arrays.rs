//! NumPy files, which these tests read and write by the format's specification.

use crate::support::{Folder, bytes};

fn npy(descr: &str, shape: &str, is_fortran: bool, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// The dtype and shape, without spaces or trailing commas, and the data.
fn parts(file: &[u8]) -> (String, Vec<u8>) {
    let (header, data) = file[10..].split_at(u16::from_le_bytes([file[8], file[9]]).into());
    let header = String::from_utf8_lossy(header).replace([' ', '\n', '\''], "");
    let header =
        header.replace(",)", ")").replace(",]", "]").replace(",fortran_order:False,shape:", " ");
    (header.trim_start_matches("{descr:").trim_end_matches([',', '}']).into(), data.into())
}

/// What a resource of this type holds after reading the array, and what it is then saved as.
fn through(ty: &str, array: &[u8]) -> Result<(Vec<u8>, String), String> {
    let folder = Folder::with_shader(&format!("struct S {{ float2 at; int n; }}; {ty} R;"), "");
    folder.write("in.NPY", array);
    let outcome = folder.run("a.hlsl --dispatch 1 --in R=in.NPY --out R=out.bin --out R=out.npy");
    if outcome.status == Some(1) {
        return Err(outcome.stderr);
    }
    outcome.succeeds();
    folder.run("a.hlsl --dispatch 1 --in R=out.npy --out R=again.bin").succeeds();
    assert_eq!(folder.read("again.bin"), folder.read("out.bin"));
    Ok((folder.read("out.bin"), parts(&folder.read("out.npy")).0))
}

#[test]
fn arrays_are_read_by_value() {
    let big_endian = [1.5f64, -2.0].map(f64::to_be_bytes).concat();
    let record = [bytes(&[7i64]), &[0; 4], bytes(&[0.5f64, 2.0])].concat();
    let columns = bytes(&[1i64, 4, 2, 5, 3, 6]);
    for (ty, array, held, saved) in [
        (
            "StructuredBuffer<float>",
            npy("'>f8'", "(2,)", false, &big_endian),
            bytes(&[1.5f32, -2.0]),
            "<f4 (2)",
        ),
        (
            "StructuredBuffer<uint3>",
            npy("'<i8'", "(2, 3)", true, columns),
            bytes(&[1u32, 2, 3, 4, 5, 6]),
            "<u4 (2,3)",
        ),
        (
            "StructuredBuffer<int>",
            npy("'<f8'", "(1, 2)", false, bytes(&[-3.0f64, 4.0])),
            bytes(&[-3i32, 4]),
            "<i4 (2)",
        ),
        (
            "StructuredBuffer<int2x2>",
            npy("'|u1'", "(1, 2, 2)", false, &[1, 2, 3, 4]),
            bytes(&[1i32, 3, 2, 4]),
            "<i4 (1,4)",
        ),
        (
            "StructuredBuffer<bool>",
            npy("'|b1'", "(2,)", false, &[1, 0]),
            bytes(&[1u32, 0]),
            "|b1 (2)",
        ),
        ("StructuredBuffer<uint64_t>", npy("'<u8'", "()", false, &[255; 8]), &[255; 8], "<u8 (1)"),
        ("StructuredBuffer<float4>", npy("'<f8'", "(0, 4)", false, &[]), &[], "<f4 (0,4)"),
        (
            "StructuredBuffer<S>",
            npy("[('n', '<i8'), ('', '|V4'), ('at', '<f8', (2,))]", "(1,)", false, &record),
            bytes(&[0.5f32.to_bits(), 2f32.to_bits(), 7]),
            "[(at,<f4,(2)),(n,<i4)] (1)",
        ),
        (
            "ByteAddressBuffer",
            npy("'<f8'", "(1,)", false, bytes(&[1.0f64])),
            bytes(&[1.0f64]),
            "<u4 (2)",
        ),
        (
            "Buffer<float2>",
            npy("'|u1'", "(1, 2)", false, &[1, 255]),
            bytes(&[1f32, 255.0]),
            "<f4 (1,2)",
        ),
        (
            "Texture2D<float>",
            npy("'<i8'", "(2, 3)", true, columns),
            bytes(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0]),
            "<f4 (2,3)",
        ),
        (
            "Texture2D",
            npy("'|u1'", "(2, 1, 3)", false, &[1, 2, 3, 4, 5, 6]),
            &[1, 2, 3, 255, 4, 5, 6, 255],
            "|u1 (2,1,4)",
        ),
        ("Texture2D<uint>", npy("'|u1'", "(1, 2)", false, &[9, 8]), bytes(&[9u32, 8]), "<u4 (1,2)"),
        (
            "RWTexture2D<unorm float>",
            npy("'<f8'", "(1, 1)", false, bytes(&[0.5f64])),
            &[128],
            "|u1 (1,1)",
        ),
        (
            "Texture3D<int2>",
            npy("'|i1'", "(2, 1, 1, 2)", false, &[1, 2, 3, 255]),
            bytes(&[1i32, 2, 3, -1]),
            "<i4 (2,1,1,2)",
        ),
    ] {
        assert_eq!(through(ty, &array), Ok((held.into(), saved.into())), "{ty}");
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    for (ty, array, message) in [
        (
            "StructuredBuffer<uint>",
            npy("'<i8'", "(2,)", false, bytes(&[0i64, -1])),
            "-1 does not fit in uint (element [1])",
        ),
        (
            "StructuredBuffer<int>",
            npy("'<f8'", "(1,)", false, bytes(&[1.5f64])),
            "1.5 does not fit in int",
        ),
        (
            "StructuredBuffer<float>",
            npy("'<f8'", "(1,)", false, bytes(&[1e300f64])),
            "does not fit in float",
        ),
        (
            "StructuredBuffer<float4>",
            npy("'|u1'", "(4, 3)", false, &[0; 12]),
            "(4, 3), but a buffer of `float4` needs (N, 4)",
        ),
        (
            "StructuredBuffer<S>",
            npy("[('at', '|u1', (2,))]", "(1,)", false, &[0; 2]),
            "`n` is missing",
        ),
        (
            "StructuredBuffer<S>",
            npy("[('at', '|u1'), ('n', '|u1')]", "(1,)", false, &[0; 2]),
            "`S.at` has 2 scalars, not 1",
        ),
        ("Texture2D", npy("'|u1'", "(4,)", false, &[0; 4]), "(H, W)"),
        ("Texture2D", npy("'|u1'", "(1, 1, 5)", false, &[0; 5]), "up to 4 channels"),
        ("ByteAddressBuffer", npy("'|u1'", "(3,)", false, &[0; 3]), "3 bytes"),
        ("StructuredBuffer<float>", npy("'<c8'", "(1,)", false, &[0; 8]), "dtype"),
        ("StructuredBuffer<float>", npy("'|O'", "(1,)", false, &[0; 8]), "Python objects"),
        (
            "StructuredBuffer<float>",
            npy("'<f4'", "(999999999, 999999999)", false, &[]),
            "cut short",
        ),
        ("StructuredBuffer<float>", npy("'<f4'", "(2,)", false, &[0; 7]), "cut short"),
        ("StructuredBuffer<float>", b"1,2,3".into(), "not a valid NumPy array"),
    ] {
        crate::support::assert_has(&through(ty, &array).unwrap_err(), message);
    }
}

#[test]
fn large_arrays_cross_chunk_boundaries_intact() {
    let values: Vec<u32> = (0..1100 * 1000).collect();
    for (ty, shape) in
        [("StructuredBuffer<uint>", "(1100000,)"), ("Texture2D<uint>", "(1100, 1000)")]
    {
        let folder = Folder::with_shader(&format!("{ty} R;"), "");
        folder.write("in.npy", npy("'<u4'", shape, false, bytes(&values)));
        folder.run("a.hlsl --dispatch 1 --in R=in.npy --out R=out.npy").succeeds();
        assert!(parts(&folder.read("out.npy")).1 == bytes(&values), "{ty}");
    }
}

#[test]
fn a_deeply_nested_header_is_refused() {
    let dtype = "[".repeat(40) + &"]".repeat(40);
    let refusal = through("StructuredBuffer<float>", &npy(&dtype, "(1,)", false, &[])).unwrap_err();
    assert!(refusal.contains("brackets deep"), "{refusal}");
}
