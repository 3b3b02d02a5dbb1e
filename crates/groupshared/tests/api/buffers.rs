use groupshared::{Format, Null};

use crate::{ONE_GROUP, kernel, on_each_device};

#[test]
fn a_pattern_of_any_length_fills_a_buffer() {
    on_each_device(|device| {
        let buffer = device.zeroed_buffer::<u8>(8)?;
        buffer.slice(1..7)?.fill_bytes(&[1, 2, 3])?;
        assert_eq!(buffer.read()?, [0, 1, 2, 3, 1, 2, 3, 0]);
        assert!(buffer.fill_bytes(&[1, 2, 3]).is_err() && buffer.fill_bytes(&[]).is_err());
        Ok(())
    });
}

#[test]
fn transfers_work_at_any_byte() {
    on_each_device(|device| {
        let mut model: Vec<u8> = (0..37).collect();
        let buffer = device.buffer(&model)?;
        buffer.slice(3..)?.write(&[100, 101, 102])?;
        model[3..6].copy_from_slice(&[100, 101, 102]);
        buffer.slice(9..18)?.cast::<[u8; 3]>()?.fill([7, 8, 9])?;
        model[9..18].copy_from_slice([[7, 8, 9]; 3].as_flattened());
        buffer.slice(1..12)?.copy_to(&buffer.slice(26..)?)?;
        model.copy_within(1..12, 26);
        buffer.slice(21..=22)?.clear()?;
        model[21..23].fill(0);
        assert_eq!(buffer.read()?, model);
        assert_eq!(buffer.slice(5..30)?.slice(2..9)?.read()?, model[7..14]);
        Ok(())
    });
}

#[test]
fn a_read_sees_earlier_commands_and_no_later_ones() {
    on_each_device(|device| {
        let double = kernel(device, "RWStructuredBuffer<uint> V;", "V[0] *= 2;");
        let value = device.buffer(&[1u32])?;
        let mut reads = Vec::new();
        for step in 0..4 {
            double.bind("V", &value).dispatch(ONE_GROUP)?;
            reads.push(value.read_async()?);
            value.write(&[10 + step])?;
        }
        device.wait()?;
        for (read, expected) in reads.into_iter().zip([2, 20, 22, 24]).rev() {
            assert!(read.is_ready()?);
            assert_eq!(read.wait()?, [expected]);
        }
        Ok(())
    });
}

#[test]
fn a_view_bounds_the_shader_at_any_offset() {
    on_each_device(|device| {
        let body = "uint n, stride; In.GetDimensions(n, stride); Out[id.x] = In[id.x] + n;";
        let add =
            kernel(device, "StructuredBuffer<uint3> In; RWStructuredBuffer<uint3> Out;", body);
        let input = device.buffer(&[[1u32; 3], [20; 3], [30; 3], [4; 3]])?;
        let output = device.zeroed_buffer::<[u32; 3]>(6)?;
        add.bind("t0", &input.slice(1..3)?).bind("u0", &output.slice(1..4)?).dispatch([5, 1, 1])?;
        assert_eq!(output.read()?, [0, 22, 32, 2, 0, 0].map(|value| [value; 3]));
        Ok(())
    });
}

#[test]
fn typed_views_convert_by_their_format() {
    on_each_device(|device| {
        let copy =
            kernel(device, "Buffer<float4> In; RWBuffer<float4> Out;", "Out[id.x] = In[id.x];");
        let input = device.buffer(&[[9u8; 4], [255, 0, 0, 255]])?.with_format(Format::Bgra8Unorm);
        let output = device.zeroed_buffer::<[f32; 4]>(1)?;
        copy.bind("In", &input.slice(1..)?).bind("Out", &output).dispatch(ONE_GROUP)?;
        assert_eq!(output.read()?, [[0.0, 0.0, 1.0, 1.0]]);
        Ok(())
    });
}

#[test]
fn null_and_empty_bindings_read_zeros() {
    on_each_device(|device| {
        let declarations =
            "StructuredBuffer<float> A; Texture2D B; SamplerState S; RWBuffer<float> Lost;
            cbuffer C { float c = 5; }; RWStructuredBuffer<float> Out;";
        let body = "Lost[0] = 1; Out[0] = 1 + A[0] + B[id.xy].a + B.SampleLevel(S, 0.5, 0).a + c;";
        let out = device.zeroed_buffer::<f32>(1)?;
        let empty = device.zeroed_buffer::<f32>(0)?;
        let pass = ["A", "B", "S", "Lost", "C"]
            .into_iter()
            .fold(kernel(device, declarations, body).bind("Out", &out), |p, name| {
                p.bind(name, Null)
            });
        pass.dispatch(ONE_GROUP)?;
        assert_eq!(out.read()?, [1.0]);
        out.clear()?;
        pass.bind("A", &empty).dispatch(ONE_GROUP)?;
        assert_eq!((out.read()?, empty.read()?), (vec![1.0], vec![]));
        Ok(())
    });
}

#[test]
fn a_counter_belongs_to_its_view_and_is_never_clamped() {
    on_each_device(|device| {
        let append = kernel(device, "AppendStructuredBuffer<uint> Out;", "Out.Append(7);");
        let buffer = device.zeroed_buffer::<u32>(4)?;
        let (first, second) = (buffer.with_counter()?, buffer.with_counter()?);
        second.set_count(2)?;
        append.bind("Out", &second).dispatch([5, 1, 1])?;
        assert_eq!((first.count()?, second.count()?, buffer.read()?), (0, 7, vec![0, 0, 7, 7]));
        second.copy_count_to(&buffer.slice(1..)?)?;
        assert_eq!(buffer.read()?, [0, 7, 7, 7]);
        Ok(())
    });
}

#[test]
fn a_copied_count_drives_an_indirect_dispatch_and_a_constant() {
    on_each_device(|device| {
        let select =
            kernel(device, "AppendStructuredBuffer<uint> L;", "if (id.x % 3 == 0) L.Append(id.x);");
        let declarations =
            "ConsumeStructuredBuffer<uint> L; RWBuffer<uint> Sum; cbuffer C { uint count; };";
        let sum = kernel(device, declarations, "InterlockedAdd(Sum[0], L.Consume() * count);");
        let list = device.zeroed_buffer::<u32>(10)?.with_counter()?;
        let (arguments, constants) = (device.buffer(&[9u32, 0, 1, 1])?, device.buffer(&[0u32; 4])?);
        let total = device.buffer(&[0u32])?;
        select.bind("L", &list).dispatch([10, 1, 1])?;
        list.copy_count_to(&arguments.slice(1..)?)?;
        list.copy_count_to(&constants)?;
        let pass = sum.bind("L", &list).bind("Sum", &total).bind("C", &constants);
        pass.dispatch_indirect(&arguments.slice(1..)?)?;
        assert_eq!((total.read()?, list.count()?), (vec![(3 + 6 + 9) * 4], 0));
        Ok(())
    });
}

#[test]
fn a_dispatch_may_write_its_own_arguments() {
    on_each_device(|device| {
        let grow =
            kernel(device, "RWByteAddressBuffer A;", "uint old; A.InterlockedAdd(0, 1, old);");
        let arguments = device.buffer(&[3u32, 1, 1])?;
        let pass = grow.bind("A", &arguments);
        pass.dispatch_indirect(&arguments)?;
        pass.dispatch_indirect(&arguments)?;
        pass.dispatch([5, 0, 1])?;
        assert_eq!(arguments.read()?, [12, 1, 1]);
        Ok(())
    });
}

#[test]
fn work_in_flight_outlives_its_handles() {
    on_each_device(|device| {
        let out = device.buffer(&[0u32])?;
        kernel(device, "Buffer<uint> In; RWBuffer<uint> Out;", "Out[0] = In[0];")
            .bind("In", &device.buffer(&[42u32])?)
            .bind("Out", &out)
            .dispatch(ONE_GROUP)?;
        let read = out.read_async()?;
        drop(out);
        assert_eq!(read.wait()?, [42]);
        Ok(())
    });
}
