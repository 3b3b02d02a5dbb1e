//! Animates text and shapes through a pool of frames, blurs each with a compute shader, and saves
//! every twentieth.
//!
//! `cargo run --release -p groupshared-canvas --example blurred_text [FONT.ttf]`

use groupshared::{ColorSpace, Device, DeviceKind, Format, Shader, SharedTextureDesc, TextureDesc};
use groupshared_canvas::{Canvas, Cap, Color, Font, Image, Paint, Path, Result, Stroke, Text};

const WIDTH: u32 = 640;
const HEIGHT: u32 = 360;

fn main() -> Result<()> {
    let font =
        std::env::args().nth(1).map_or_else(|| Font::system("sans-serif"), Font::from_file)?;
    let title = font.shape("groupshared", 72.0);

    let device = Device::new(DeviceKind::Auto)?;
    let shader = Shader::from_source("blurred_text.hlsl", include_str!("blurred_text.hlsl"));
    let blur = device.kernel(&shader, "main")?;
    let pool = device.frame_pool(&SharedTextureDesc::new(WIDTH, HEIGHT, ColorSpace::Srgb), 3)?;
    let output = device.texture(&TextureDesc::d2(WIDTH, HEIGHT, Format::Rgba8Unorm))?;

    let mut canvas = Canvas::new();
    let mut to_save = Vec::new();
    for number in 0..60 {
        let time = f64::from(number) / 60.0;
        record(&mut canvas, &title, &font.shape(&format!("frame {number}"), 20.0), time);

        // This waits only if the device is three frames behind.
        let mut frame = pool.acquire()?;
        canvas.draw(&mut frame)?;
        blur.bind("Input", &frame)
            .bind("Output", &output)
            .set("focus", time * f64::from(WIDTH))
            .dispatch_threads([WIDTH, HEIGHT, 1])?;
        if number % 20 == 10 {
            to_save.push((format!("blurred_text_{number}.png"), output.read_async()?));
        }
    }
    for (name, pixels) in to_save {
        Image::from_premultiplied([WIDTH, HEIGHT], ColorSpace::Srgb, &pixels.wait()?)?
            .save_png(&name)?;
        println!("{name}");
    }
    Ok(())
}

fn record(canvas: &mut Canvas, title: &Text, caption: &Text, time: f64) {
    let (width, height) = (f64::from(WIDTH), f64::from(HEIGHT));
    let (amber, teal) = (Color::rgb(1.0, 0.7, 0.2), Color::rgb(0.2, 0.85, 0.8));
    let night = [(0.0, Color::rgb(0.05, 0.06, 0.16)), (1.0, Color::rgb(0.25, 0.08, 0.3))];
    let sky = Paint::linear_gradient([0.0, 0.0], [0.0, height], &night);
    canvas.fill(&Path::rect(0.0, 0.0, width, height), sky);

    for index in 0..8 {
        let place = f64::from(index);
        canvas.save().translate(40.0 + 80.0 * place, 70.0).rotate(3.0 * time + 0.3 * place);
        canvas.fill(&Path::rounded_rect(-22.0, -22.0, 44.0, 44.0, 9.0), teal.with_alpha(0.7));
        canvas.fill(&Path::circle([14.0, 0.0], 12.0), amber).restore();
    }

    let swing = 120.0 * (6.0 * time).cos();
    let wave = Path::new().move_to([30.0, 280.0]);
    let wave = wave.cubic_to([230.0, 280.0 - swing], [410.0, 280.0 + swing], [610.0, 280.0]);
    let dashes = Stroke::new(6.0).with_cap(Cap::Round).with_dashes(&[18.0, 14.0], -200.0 * time);
    canvas.stroke(&wave, dashes, amber);

    let shine =
        Paint::linear_gradient([100.0, 0.0], [540.0, 0.0], &[(0.0, Color::WHITE), (1.0, teal)]);
    canvas.text(title, [(width - title.size()[0]) / 2.0, 130.0], shine);
    canvas.text(caption, [(width - caption.size()[0]) / 2.0, 325.0], Color::WHITE);
}
