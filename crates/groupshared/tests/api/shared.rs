use groupshared::{
    ColorSpace, Device, DeviceKind, Error, Format, Kernel, PixelRect, Result, SharePath,
    SharedTexture, SharedTextureDesc, TextureDesc,
};

use crate::{ONE_GROUP, assert_fails, checker, devices, kernel, on_each_device, open};

fn desc(width: u32, height: u32, path: SharePath) -> SharedTextureDesc {
    SharedTextureDesc::new(width, height, ColorSpace::Srgb).with_path(path)
}

/// Only Direct3D 12 and Intel Macs may lack a path.
fn paths(device: &Device) -> impl Iterator<Item = SharePath> {
    [SharePath::Shared, SharePath::Staged, SharePath::Upload].into_iter().filter(|&path| {
        match device.shared_texture(&desc(1, 1, path)) {
            Err(Error::Unsupported(why)) if !cfg!(target_os = "linux") => {
                eprintln!("skipped: {why}");
                false
            }
            _ => true,
        }
    })
}

fn on_each_path(test: impl Fn(&Device, SharePath) -> Result<()>) {
    on_each_device(|device| {
        paths(device).try_for_each(|path| {
            println!("by {path}");
            test(device, path)
        })
    });
}

/// No two pixels, rows, channels or frames look alike.
fn pattern(x: u32, y: u32, frame: u32) -> [u8; 4] {
    (x + 4096 * y + 1 + (frame << 20)).wrapping_mul(0x9e37_79b1).to_le_bytes()
}

fn packed(width: u32, height: u32, frame: u32) -> Vec<[u8; 4]> {
    (0..height).flat_map(|y| (0..width).map(move |x| pattern(x, y, frame))).collect()
}

fn draw(texture: &mut SharedTexture, frame: u32) -> Result<()> {
    let mut pixels = texture.lock()?;
    let ([width, height], pitch) = (pixels.size(), pixels.row_pitch());
    let bytes = pixels.bytes_mut();
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        bytes[y as usize * pitch + 4 * x as usize..][..4].copy_from_slice(&pattern(x, y, frame));
    }
    Ok(())
}

fn reader(device: &Device) -> Kernel {
    let body = "uint2 size; In.GetDimensions(size.x, size.y); uint4 b = In[id.xy] * 255 + 0.5;
        Out[first + id.y * size.x + id.x] = b.r | b.g << 8 | b.b << 16 | b.a << 24;";
    kernel(device, "Texture2D In; RWStructuredBuffer<uint> Out; uint first;", body)
}

fn seen(reader: &Kernel, texture: &SharedTexture) -> Result<Vec<[u8; 4]>> {
    let [width, height] = texture.size();
    let out = reader.device().zeroed_buffer((width * height) as usize)?;
    reader.bind("In", texture).bind("Out", &out).dispatch([width, height, 1])?;
    out.read()
}

#[test]
fn a_shader_reads_every_pixel_at_any_width() {
    on_each_path(|device, path| {
        let reader = reader(device);
        for width in [1, 2, 160, 257, 3840] {
            let mut texture = device.shared_texture(&desc(width, 3, path))?;
            assert_eq!(texture.path(), path);
            assert!(seen(&reader, &texture)?.iter().all(|&pixel| pixel == [0; 4]));
            for frame in 0..2 {
                draw(&mut texture, frame)?;
                assert!(seen(&reader, &texture)? == packed(width, 3, frame), "width {width}");
            }
            let copied = if path == SharePath::Shared { 0 } else { 2 * 4 * 3 * u64::from(width) };
            assert_eq!(texture.bytes_copied(), copied);
        }
        Ok(())
    });
}

#[test]
fn auto_shares_where_shaders_run_in_host_memory() -> Result<()> {
    let in_host_memory =
        |device: &&Device| device.kind() != DeviceKind::Gpu || device.info().is_software();
    for device in
        devices().iter().filter(in_host_memory).filter(|device| paths(device).count() == 3)
    {
        let mut texture = device.shared_texture(&desc(257, 2, SharePath::Auto))?;
        draw(&mut texture, 0)?;
        assert_eq!(seen(&reader(device), &texture)?, packed(257, 2, 0));
        assert_eq!((texture.path(), texture.bytes_copied()), (SharePath::Shared, 0));
    }
    Ok(())
}

#[test]
fn only_what_changed_is_copied() {
    on_each_path(|device, path| {
        let (reader, mut texture) = (reader(device), device.shared_texture(&desc(67, 9, path))?);
        let mut model = vec![[0; 4]; 67 * 9];
        let mut pixels = texture.lock()?;
        pixels.rows_mut(PixelRect::new(61, 7, 50, 50)).for_each(|row| row.fill([1, 2, 3, 4]));
        pixels.rows_mut(PixelRect::new(3, 1, 2, 1)).for_each(|row| row.fill([5; 4]));
        texture.lock()?.row_mut(4)[66] = [6; 4];
        [7, 8].iter().for_each(|y| model[y * 67 + 61..][..6].fill([1, 2, 3, 4]));
        model[70..72].fill([5; 4]);
        model[5 * 67 - 1] = [6; 4];
        for _ in 0..2 {
            assert_eq!(seen(&reader, &texture)?, model);
            assert_eq!(texture.lock()?.row(1)[3], [5; 4]);
        }
        assert_eq!(
            texture.bytes_copied(),
            if path == SharePath::Shared { 0 } else { 4 * (12 + 2 + 67) }
        );
        Ok(())
    });
}

#[test]
fn the_cpu_and_shaders_take_turns_to_write() {
    on_each_path(|device, path| {
        let swap = kernel(device, "RWTexture2D<unorm float4> T;", "T[id.xy] = T[id.xy].abgr;");
        let mut texture = device.shared_texture(&desc(257, 2, path))?;
        let mut model = packed(257, 2, 0);
        draw(&mut texture, 0)?;
        for round in 0..3 {
            swap.bind("T", &texture).dispatch([257, 2, 1])?;
            model.iter_mut().for_each(|pixel| pixel.reverse());
            let mut pixels = texture.lock()?;
            assert!([pixels.row(0), pixels.row(1)].concat() == model);
            pixels.row_mut(1)[round] = [9, 8, 7, 6];
            model[257 + round] = [9, 8, 7, 6];
        }
        let copy = device.texture(&TextureDesc::d2(257, 2, Format::Rgba8Unorm))?;
        texture.copy_to(&copy)?;
        drop(texture);
        assert!(copy.read::<[u8; 4]>()? == model);
        Ok(())
    });
}

#[test]
fn a_sampler_filters_a_shared_texture() {
    on_each_path(|device, path| {
        let declarations = "Texture2D T; SamplerState linear_clamp; RWBuffer<float> Out;";
        let sample =
            kernel(device, declarations, "Out[0] = T.SampleLevel(linear_clamp, 0.5, 0).g;");
        let (mut texture, out) =
            (device.shared_texture(&desc(2, 2, path))?, device.buffer(&[0f32])?);
        texture.lock()?.row_mut(1)[1] = [0, 255, 0, 255];
        sample.bind("T", &texture).bind("Out", &out).dispatch(ONE_GROUP)?;
        assert!((out.read()?[0] - 0.25).abs() < 0.01);
        Ok(())
    });
}

#[test]
fn a_pool_rotates_its_frames_and_never_hangs() -> Result<()> {
    let pool = checker().frame_pool(&desc(2, 2, SharePath::Auto), 2)?;
    let (mut first, second) = (pool.acquire()?, pool.try_acquire()?.unwrap());
    assert_eq!((first.age(), second.age()), (None, None));
    assert!(pool.try_acquire()?.is_none());
    assert_fails(pool.acquire(), "every frame of the pool is in use");
    first.lock()?.row_mut(0)[0] = [1; 4];
    drop((first, second));
    let mut again = pool.acquire()?;
    assert_eq!((again.age(), again.lock()?.row(0)[0]), (Some(2), [1; 4]));
    Ok(())
}

#[test]
fn impossible_sizes_are_errors() {
    on_each_path(|device, path| {
        assert_fails(device.shared_texture(&desc(0, 1, path)), "has no texels");
        assert_fails(device.shared_texture(&desc(u32::MAX, u32::MAX, path)), "texture_side limit");
        assert_fails(device.frame_pool(&desc(1, 1, path), 0), "1 to 64 frames");
        Ok(())
    });
}

/// Each frame stamps its number on one row, so a frame also shows the stamps of its earlier uses.
/// Nothing waits but the pool.
fn run_frames(
    device: &Device,
    path: SharePath,
    frames: u32,
    mut on_frame: impl FnMut(u32),
) -> Result<()> {
    let (reader, pool) = (reader(device), device.frame_pool(&desc(5, 2, path), 3)?);
    let out = device.zeroed_buffer::<[[u32; 5]; 2]>(frames as usize)?;
    for number in 1..=frames {
        let mut frame = pool.acquire()?;
        frame.lock()?.row_mut(number % 2).fill(number.to_le_bytes());
        let pass = reader.bind("In", &frame).bind("Out", &out).set("first", 10 * (number - 1));
        pass.dispatch([5, 2, 1])?;
        on_frame(number);
    }
    for (rows, number) in out.read()?.into_iter().zip(1u32..) {
        let (new, old) = (rows[number as usize % 2], rows[1 - number as usize % 2]);
        assert_eq!((new, old), ([number; 5], [number.saturating_sub(3); 5]));
    }
    Ok(())
}

#[test]
fn no_frame_is_torn_or_stale() {
    on_each_path(|device, path| run_frames(device, path, 300, |_| ()));
}

#[test]
#[ignore = "measures the whole process, so it must run alone"]
fn ten_thousand_frames_take_no_more_memory_than_one_thousand() -> Result<()> {
    let resident_kib = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<i64>().unwrap()
    };
    for device in [DeviceKind::Check, DeviceKind::Cpu, DeviceKind::Gpu].into_iter().filter_map(open)
    {
        for path in paths(&device) {
            let mut growth = 0;
            run_frames(&device, path, 10_000, |number| match number {
                1_000 => growth -= resident_kib(),
                10_000 => growth += resident_kib(),
                _ => {}
            })?;
            println!("{} by {path}: {growth} KiB", device.info());
            // The results alone touch 352 KiB of new pages.
            assert!(growth < 1024);
        }
    }
    Ok(())
}

/// The layer writes to standard output, so this module runs again in a process of its own.
#[test]
fn the_vulkan_validation_layer_has_no_complaint() {
    let has_gpu = devices().iter().any(|device| device.kind() == DeviceKind::Gpu);
    let Some(folder) = std::env::var_os("VK_ADD_LAYER_PATH").filter(|_| has_gpu) else {
        return eprintln!("skipped: there is no GPU, or no layer in VK_ADD_LAYER_PATH");
    };
    let run = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["shared::", "wgpu_31::", "--skip", "validation_layer"])
        .env("LD_LIBRARY_PATH", std::path::Path::new(&folder).join("../../../lib"))
        .envs([("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), ("VK_LOADER_DEBUG", "layer")])
        .env("VK_LAYER_VALIDATE_SYNC", "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&run.stdout) + String::from_utf8_lossy(&run.stderr);
    assert!(said.contains(r#"Insert instance layer "VK_LAYER_KHRONOS_validation""#));
    assert!(run.status.success() && !said.contains("Validation "), "{said}");
}

#[test]
fn pixels_keep_their_address_when_a_shader_writes_them() {
    on_each_path(|device, path| {
        let mut texture = device.shared_texture(&desc(3, 2, path))?;
        let address = texture.lock()?.bytes().as_ptr();
        let whiten = kernel(device, "RWTexture2D<unorm float4> Image;", "Image[id.xy] = 1;");
        whiten.bind("Image", &texture).dispatch(ONE_GROUP)?;
        let pixels = texture.lock()?;
        assert_eq!((pixels.bytes().as_ptr(), pixels.row(0)[0]), (address, [255; 4]));
        Ok(())
    });
}
