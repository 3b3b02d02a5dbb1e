//! Draws a blue oval on red, has a shader read every pixel, and saves what the shader saw.
//!
//! `cargo run -p groupshared-canvas --example red_and_blue [OUTPUT.png]`

use groupshared::{ColorSpace, Device, DeviceKind, SharedTextureDesc};
use groupshared_canvas::{Canvas, Color, Image, Path, Result, diagnosis};

fn main() -> Result<()> {
    let output = std::env::args().nth(1).unwrap_or_else(|| "red_and_blue.png".to_owned());
    let device = Device::new(DeviceKind::Auto)?;
    let space = ColorSpace::LinearSrgb;
    let mut texture = device.shared_texture(&SharedTextureDesc::new(257, 128, space))?;

    Canvas::new()
        .clear(Color::RED)
        .fill(&Path::ellipse(32.0, 24.0, 48.0, 48.0), Color::BLUE)
        .draw(&mut texture)?;

    let seen = diagnosis::read_through_shader(&texture)?;
    Image::from_premultiplied(texture.size(), space, &seen)?.save_png(&output)?;
    println!(
        "{output}: {}, path {}, row pitch {}, {} bytes copied",
        device.info(),
        texture.path(),
        texture.row_pitch(),
        texture.bytes_copied()
    );
    Ok(())
}
