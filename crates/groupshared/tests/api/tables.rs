use groupshared::{Device, Error, Feature, Format, Null, Result, Sampler, Texture, reflect};

use crate::{ONE_GROUP, assert_fails, checker, kernel, on_each_device, shader};

const READER: (&str, &str) = (
    "Texture2D<float> Maps[] : register(t0); RWStructuredBuffer<float> Out;",
    "Out[id.x] = Maps[id.x][uint2(0, 0)];",
);

fn with_tables(test: impl Fn(&Device) -> Result<()>) {
    on_each_device(|device| match device.info().supports(Feature::BufferTables) {
        true => test(device),
        false => {
            let loaded = device.kernel(&shader("RWBuffer<uint> B[];", "B[0][0] = 1;"), "main");
            assert!(
                matches!(loaded, Err(Error::Unsupported(why)) if why.contains("unbounded array"))
            );
            Ok(())
        }
    });
}

fn texel(device: &Device, value: f32) -> Result<Texture> {
    device.texture_2d(1, 1, Format::R32Float, &[value])
}

#[test]
fn a_change_shows_in_later_dispatches_alone() {
    with_tables(|device| {
        let (table, out) = (device.table(), device.zeroed_buffer::<f32>(3)?);
        let pass = kernel(device, READER.0, READER.1).bind("Maps", &table).bind("Out", &out);
        let run = || pass.dispatch([3, 1, 1]).and_then(|()| out.read_async());
        let empty = run()?;
        table.set(0, &texel(device, 1.0)?)?;
        table.set(2, &texel(device, 2.0)?)?;
        let filled = run()?;
        table.remove(0)?;
        table.set(1, &device.texture_2d(1, 1, Format::R8Unorm, &[255u8])?)?;
        table.set(2, Sampler::default())?;
        let changed = run()?;
        assert_eq!(
            [empty.wait()?, filled.wait()?, changed.wait()?],
            [[0.0; 3], [1.0, 0.0, 2.0], [0.0, 1.0, 0.0]]
        );
        Ok(())
    });
}

#[test]
fn a_table_grows_past_any_room_that_it_had() {
    with_tables(|device| {
        let (table, out) = (device.table(), device.zeroed_buffer::<f32>(300)?);
        let pass = kernel(device, READER.0, READER.1).bind("Maps", &table).bind("Out", &out);
        for end in [10, 300] {
            (0..end).try_for_each(|index| table.set(index, &texel(device, index as f32)?))?;
            pass.dispatch([end, 1, 1])?;
            assert!(
                out.read()?.into_iter().zip(0..end).all(|(found, index)| found == index as f32)
            );
        }
        Ok(())
    });
}

#[test]
fn a_view_and_an_overlapping_array_start_further_in() {
    with_tables(|device| {
        let (table, out) = (device.table(), device.zeroed_buffer::<f32>(2)?);
        (0..6).try_for_each(|index| {
            table.starting_at(100).set(index, &texel(device, index as f32)?)
        })?;
        let declarations = format!("{} Texture2D<float> Later[] : register(t3);", READER.0);
        let kernel =
            kernel(device, &declarations, "Out[0] = Maps[0][id.xy]; Out[1] = Later[1][id.xy];");
        let pass = kernel.bind("t0", &table.starting_at(101)).bind("Out", &out);
        pass.dispatch(ONE_GROUP)?;
        assert_eq!(out.read()?, [1.0, 5.0]);
        pass.bind("Later", &table.starting_at(101)).bind("Maps", Null).dispatch(ONE_GROUP)?;
        assert_eq!(out.read()?, [0.0, 2.0]);
        Ok(())
    });
}

#[test]
fn the_elements_of_a_pass_are_its_own() {
    with_tables(|device| {
        let out = device.zeroed_buffer::<f32>(1)?;
        let first = kernel(device, READER.0, READER.1)
            .bind("Out", &out)
            .bind("Maps[0]", &texel(device, 1.0)?);
        first.dispatch(ONE_GROUP)?;
        let second = first.clone().bind("Maps[0]", &texel(device, 2.0)?);
        for (pass, expected) in [(&second, 2.0), (&first, 1.0)] {
            pass.dispatch(ONE_GROUP)?;
            assert_eq!(out.read()?, [expected]);
        }
        Ok(())
    });
}

#[test]
fn writes_through_a_heap_reach_the_host_and_spare_what_is_read_only() {
    with_tables(|device| {
        let (heap, open, shut) = (device.table(), texel(device, 1.0)?, texel(device, 5.0)?);
        let words = device.buffer(&[7u32; 70])?;
        heap.set(0, &open)?;
        heap.set_read_only(1, &shut)?;
        heap.set(2, &words.slice(68..69)?)?;
        let body = "RWTexture2D<float> target = ResourceDescriptorHeap[id.x];
            Texture2D<float> source = ResourceDescriptorHeap[1];
            RWStructuredBuffer<uint> list = ResourceDescriptorHeap[2];
            target[uint2(0, 0)] += source[uint2(0, 0)];
            list[id.x] = 9;";
        let pass = kernel(device, "", body).bind("ResourceDescriptorHeap", &heap);
        pass.dispatch([2, 1, 1])?;
        shut.write(&[10.0f32])?;
        pass.dispatch([2, 1, 1])?;
        assert_eq!((open.read::<f32>()?, shut.read::<f32>()?), (vec![16.0], vec![10.0]));
        assert_eq!(words.slice(67..)?.read()?, [7, 9, 7]);
        Ok(())
    });
}

#[test]
fn a_reader_sees_each_write_that_comes_between_its_dispatches() {
    with_tables(|device| {
        let (heap, image, out) = (device.table(), texel(device, 1.0)?, device.buffer(&[0f32])?);
        heap.set(0, &image)?;
        let body = "RWTexture2D<float> image = ResourceDescriptorHeap[0]; image[uint2(0, 0)] *= 3;";
        let writer = kernel(device, "", body).bind("ResourceDescriptorHeap", &heap);
        let reader = kernel(device, READER.0, READER.1).bind("Maps", &heap).bind("Out", &out);
        for wanted in [1.0, 3.0, 9.0] {
            reader.dispatch(ONE_GROUP)?;
            assert_eq!(out.read()?, [wanted]);
            writer.dispatch(ONE_GROUP)?;
        }
        Ok(())
    });
}

#[test]
fn mistakes_are_named() -> Result<()> {
    let device = checker();
    let (table, map) = (device.table(), texel(&device, 1.0)?);
    let mut pass = kernel(&device, READER.0, READER.1).pass();
    assert_fails(table.set(1_000_000, &map), "below 1000000");
    assert_fails(table.set(0, &texel(&checker(), 1.0)?), "another device");
    assert_fails(table.set(0, &table), "holds only");
    assert_fails(
        table.set(0, &device.buffer(&[0u8; 6])?.with_format(Format::R32Uint)),
        "whole texels",
    );
    assert_fails(pass.try_bind("Maps", &map), "bind a table, or one such as `Maps[0]`");
    assert_fails(pass.try_bind("Maps", &checker().table()), "another device");
    assert_fails(pass.try_bind("Out", &table), "this is a table");
    assert_fails(
        pass.try_bind("Maps[3]", &device.buffer(&[0u32])?),
        "`Maps[3]`: it is a Texture2D<float>",
    );
    assert_fails(pass.try_bind("Maps[99999999999]", &map), "room for 1000000");
    assert_fails(pass.try_bind("Maps[-1]", &map), "no resource named");
    pass.try_bind("ResourceDescriptorHeap", &table)?;
    pass.try_bind("Maps", &table)?;
    assert_fails(pass.try_bind("Maps[3]", &map), "set the element there");
    Ok(())
}

#[test]
fn reflection_tells_tables_and_their_elements() -> Result<()> {
    let body = "Buffer<uint> b = ResourceDescriptorHeap[0]; Grid[1][2][0] = b[0];";
    let program = shader("RWBuffer<uint> Grid[][3] : register(u4);", body).compile("main")?;
    let table = |name| program.resource(name).and_then(|it| it.table.clone());
    assert_eq!(table("Grid").map(|it| it.to_string()).as_deref(), Some("[][3]"));
    assert_eq!(table("ResourceDescriptorHeap"), Some(reflect::Table::Heap));
    let index = |name| program.element(name).map(|it| it.1);
    assert_eq!(["Grid[1][2]", "u9", "u3", "Grid[1]"].map(index), [Some(5), Some(5), None, None]);
    Ok(())
}
