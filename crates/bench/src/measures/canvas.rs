//! The cost of getting a frame that the CPU drew to a shader, by each path.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use groupshared::wgpu_31::{self as interop, wgpu};
use groupshared::{
    Buffer, ColorSpace, Device, DeviceKind, Format, Kernel, PixelRect, Shader, SharePath,
    SharedTexture, SharedTextureDesc, Texture, TextureDesc,
};

use super::Options;
use crate::table::{figure, line, print_markdown};
use crate::workloads::Scale;

const WARM_UP: usize = 5;

/// Reads every pixel, and adds them up in a way that depends on where each is.
const SOURCE: &str = "
    Texture2D Picture;
    RWStructuredBuffer<uint> Sum;
    groupshared uint groupSum;
    [numthreads(16, 16, 1)]
    void main(uint2 at : SV_DispatchThreadID, uint index : SV_GroupIndex)
    {
        if (index == 0) groupSum = 0;
        GroupMemoryBarrierWithGroupSync();
        uint4 b = Picture[at] * 255 + 0.5;
        InterlockedAdd(groupSum, (b.r | b.g << 8 | b.b << 16 | b.a << 24) * (at.x + 4096 * at.y + 1));
        GroupMemoryBarrierWithGroupSync();
        if (index == 0) InterlockedAdd(Sum[0], groupSum);
    }";

/// Times what follows the drawing: any copies, a dispatch that reads the whole frame, and the wait
/// until the CPU may draw again. The contenders take turns, and every frame is checked.
pub fn paths(options: &Options) -> Result<()> {
    let device = Device::new(DeviceKind::Gpu)?;
    let kernel = device.kernel(&Shader::from_source("sum.hlsl", SOURCE), "main")?;
    let race = options.race(Scale::Gpu);
    let auto = device.shared_texture(&SharedTextureDesc::new(1, 1, ColorSpace::Srgb))?.path();
    println!("- gpu: {}, {}; auto is {auto}\n", device.info(), device.info().driver());

    let names = SharePath::ALL.iter().map(|path| format!("{path}, ms"));
    let headings = ["write_texture, ms".to_owned()].into_iter().chain(names);
    let mut lines = vec![line("Frame", headings.chain(["write_texture / auto".to_owned()]))];
    for (name, size) in [("1080p", [1920, 1080]), ("4K", [3840, 2160])] {
        let whole = PixelRect::new(0, 0, size[0], size[1]);
        for (part, changed) in [("whole", whole), ("256x256", PixelRect::new(500, 300, 256, 256))] {
            let mut contenders = vec![Contender::plain(&device, size)?];
            for &path in SharePath::ALL {
                let desc = SharedTextureDesc::new(size[0], size[1], ColorSpace::Srgb);
                contenders.push(Contender::Ours(device.shared_texture(&desc.with_path(path))?));
            }
            let mut times = vec![Vec::new(); contenders.len()];
            for frame in 1..=WARM_UP + race.runs {
                for (contender, times) in contenders.iter_mut().zip(&mut times) {
                    times.push(contender.time_frame(&kernel, changed, frame as u32)?);
                }
            }
            let summary = |times: Vec<Duration>| race.summary(times[WARM_UP..].to_vec());
            let mut figures: Vec<_> =
                times.into_iter().map(|t| summary(t).as_secs_f64() * 1e3).collect();
            figures.push(figures[0] / figures[1]);
            lines.push(line(&format!("{name}, {part}"), figures.into_iter().map(Some).map(figure)));
        }
    }
    print_markdown(&lines);
    Ok(())
}

enum Contender {
    /// wgpu's `write_texture` of the whole frame.
    Plain {
        pixels: Vec<[u8; 4]>,
        texture: Texture,
        raw: wgpu::Texture,
    },
    Ours(SharedTexture),
}

impl Contender {
    fn plain(device: &Device, [width, height]: [u32; 2]) -> Result<Self> {
        let texture = device.texture(&TextureDesc::d2(width, height, Format::Rgba8Unorm))?;
        let pixels = vec![[0; 4]; (width * height) as usize];
        Ok(Self::Plain { pixels, raw: interop::unwrap_texture(&texture)?, texture })
    }

    fn time_frame(&mut self, kernel: &Kernel, changed: PixelRect, frame: u32) -> Result<Duration> {
        let device = kernel.device();
        let sum: Buffer<u32> = device.buffer(&[0])?;
        let pass = kernel.bind("Sum", &sum);
        device.wait()?;
        let (expected, start);
        match self {
            Self::Plain { pixels, texture, raw } => {
                let rows = pixels.chunks_mut(raw.width() as usize).skip(changed.y as usize);
                let rows = rows.map(|row| &mut row[changed.x as usize..][..changed.width as usize]);
                (expected, start) = (draw(rows, changed, frame), Instant::now());
                let bytes_per_row = Some(4 * raw.width());
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
                let (_, _, queue) = interop::unwrap_device(device)?;
                queue.write_texture(raw.as_image_copy(), pixels.as_flattened(), layout, raw.size());
                pass.bind("Picture", &*texture).dispatch_threads(texture.size())?;
                device.wait()?;
            }
            Self::Ours(texture) => {
                let [width, height] = texture.size();
                expected = draw(texture.lock()?.rows_mut(changed), changed, frame);
                start = Instant::now();
                pass.bind("Picture", &*texture).dispatch_threads([width, height, 1])?;
                texture.lock()?;
            }
        }
        let time = start.elapsed();
        ensure!(sum.read()? == [expected], "the shader saw other pixels than were drawn");
        Ok(time)
    }
}

/// Fills the rows of a rectangle, and returns the sum that the shader should find.
fn draw<'a>(rows: impl Iterator<Item = &'a mut [[u8; 4]]>, rect: PixelRect, frame: u32) -> u32 {
    let mut sum = 0u32;
    for (row, y) in rows.zip(rect.y..rect.y + rect.height) {
        for (pixel, x) in row.iter_mut().zip(rect.x..) {
            let place = x + 4096 * y + 1;
            let value = (place ^ frame).wrapping_mul(0x9e37_79b1);
            *pixel = value.to_le_bytes();
            sum = sum.wrapping_add(value.wrapping_mul(place));
        }
    }
    sum
}
