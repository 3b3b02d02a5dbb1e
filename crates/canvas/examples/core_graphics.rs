//! On macOS, has Core Graphics draw a blue oval on red into the rows of a shared texture, and
//! checks what a shader reads.
//!
//! `cargo run -p groupshared-canvas --example core_graphics`

#[cfg(not(target_os = "macos"))]
fn main() {
    eprintln!("This example needs macOS. `red_and_blue` draws the same picture anywhere.");
}

#[cfg(target_os = "macos")]
fn main() -> groupshared_canvas::Result<()> {
    use groupshared::{ColorSpace, Device, DeviceKind, SharedTextureDesc};
    use groupshared_canvas::{Image, diagnosis};

    let device = Device::new(DeviceKind::Auto)?;
    let desc = SharedTextureDesc::new(257, 128, ColorSpace::LinearSrgb);
    let mut texture = device.shared_texture(&desc)?;

    let mut pixels = texture.lock()?;
    draw(&mut pixels);
    let drawn = Image::from_pixels(&pixels)?;
    assert_eq!([pixels.row(0)[0], pixels.row(30)[56]], [[255, 0, 0, 255], [0, 0, 255, 255]]);

    let comparison = diagnosis::compare(&drawn, &diagnosis::read_through_shader(&texture)?, None)?;
    println!("path {}, row pitch {}: {comparison:?}", texture.path(), texture.row_pitch());
    drawn.save_png("core_graphics.png")
}

#[cfg(target_os = "macos")]
fn draw(pixels: &mut groupshared::Pixels<'_>) {
    use objc2_core_foundation::{CGPoint, CGRect, CGSize};
    use objc2_core_graphics::{
        CGBitmapContextCreate, CGColor, CGColorSpace, CGContext, CGImageAlphaInfo,
        CGImageByteOrderInfo, kCGColorSpaceLinearSRGB,
    };

    let ([width, height], row_pitch) = (pixels.size(), pixels.row_pitch());
    // SAFETY: Core Graphics sets this constant before any code runs.
    let name = unsafe { kCGColorSpaceLinearSRGB };
    let space = CGColorSpace::with_name(Some(name)).expect("linear sRGB is built in");
    // Red, green, blue and alpha in address order.
    let layout = CGImageAlphaInfo::PremultipliedLast.0 | CGImageByteOrderInfo::Order32Big.0;
    let bytes = pixels.bytes_mut().as_mut_ptr().cast();
    // SAFETY: the bytes are `height` rows of `row_pitch`, and the context is released when this
    // function returns, while they are still borrowed.
    let context = unsafe {
        CGBitmapContextCreate(bytes, width as _, height as _, 8, row_pitch, Some(&space), layout)
    };
    let context = Some(&**context.as_ref().expect("Core Graphics supports this layout"));

    // A colour names its own space. `set_rgb_fill_color` would be converted from DeviceRGB.
    let set_color = |rgba: [f64; 4]| {
        // SAFETY: an RGB space takes three components and alpha.
        let color = unsafe { CGColor::new(Some(&space), rgba.as_ptr()) };
        CGContext::set_fill_color_with_color(context, color.as_deref());
    };
    let rect = |x, y, width, height| CGRect::new(CGPoint::new(x, y), CGSize::new(width, height));

    // Core Graphics counts y upwards from the last row in memory.
    CGContext::translate_ctm(context, 0.0, height.into());
    CGContext::scale_ctm(context, 1.0, -1.0);
    set_color([1.0, 0.0, 0.0, 1.0]);
    CGContext::fill_rect(context, rect(0.0, 0.0, width.into(), height.into()));
    set_color([0.0, 0.0, 1.0, 1.0]);
    CGContext::fill_ellipse_in_rect(context, rect(32.0, 24.0, 48.0, 48.0));
    CGContext::flush(context);
}
