use std::f64::consts::{FRAC_PI_2, PI};

use groupshared::{ColorSpace, Device, DeviceKind, PixelRect, SharePath, SharedTextureDesc};
use groupshared_canvas::diagnosis::read_through_shader;
use groupshared_canvas::{Canvas, Cap, Color, Font, Image, Join, Paint, Path, Stroke};

use crate::{BLUE, CLEAR, RED, area, picture, pixel};

#[test]
fn half_transparent_red_is_stored_premultiplied_and_exported_straight() {
    let half_red = Color::RED.with_alpha(0.5);
    let filled = picture(|canvas| canvas.fill(&Path::rect(0.0, 0.0, 100.0, 100.0), half_red));
    for image in [filled, picture(|canvas| canvas.clear(half_red))] {
        assert!(image.pixels().iter().all(|&pixel| pixel == [128, 0, 0, 128]));
        let mut png = png::Decoder::new(std::io::Cursor::new(image.to_png())).read_info().unwrap();
        let mut bytes = vec![0; 100 * 100 * 4];
        png.next_frame(&mut bytes).unwrap();
        assert_eq!(bytes[..4], [255, 0, 0, 128]);
        assert!(png.info().srgb.is_some());
    }
}

#[test]
fn only_an_explicit_call_converts_a_colour() {
    let grey = Color::rgba8(188, 188, 188, 255);
    let image = Canvas::new().clear(grey).draw_to_image([1, 1], ColorSpace::LinearSrgb).unwrap();
    assert_eq!(image.pixels(), [[188, 188, 188, 255]]);
    assert_eq!(grey.to_linear().to_pixel(), [128, 128, 128, 255]);
}

#[test]
fn figures_cover_the_area_that_geometry_gives() {
    let square = || Path::rect(20.0, 20.0, 60.0, 60.0);
    let parabola = Path::new().move_to([10.0, 90.0]).quad_to([50.0, -30.0], [90.0, 90.0]).close();
    for (path, expected) in [
        (Path::rect(10.5, 20.0, 30.0, 40.0), 1200.0),
        (Path::ellipse(10.0, 10.0, 80.0, 40.0), PI * 40.0 * 20.0),
        (Path::rounded_rect(10.0, 10.0, 60.0, 50.0, 20.0), 3000.0 - (4.0 - PI) * 400.0),
        (parabola, 2.0 / 3.0 * 80.0 * 60.0),
        (square().append(&Path::rect(40.0, 40.0, 20.0, 20.0)), 3600.0),
        (square().append(&Path::rect(40.0, 40.0, 20.0, 20.0)).even_odd(), 3200.0),
    ] {
        let found = area(&picture(|canvas| canvas.fill(&path, Color::RED)));
        assert!((found / expected - 1.0).abs() < 0.015, "{found} for {expected}");
    }
    let line = Path::new().move_to([20.0, 50.0]).line_to([80.0, 50.0]);
    for (path, stroke, expected) in [
        (&line, Stroke::new(10.0), 600.0),
        (&line, Stroke::new(10.0).with_cap(Cap::Square), 700.0),
        (&line, Stroke::new(10.0).with_cap(Cap::Round), 600.0 + PI * 25.0),
        (&line, Stroke::new(10.0).with_dashes(&[10.0, 10.0], 0.0), 300.0),
        (&square(), Stroke::new(20.0), 4800.0),
        (&square(), Stroke::new(20.0).with_join(Join::Bevel), 4600.0),
    ] {
        let found = area(&picture(|canvas| canvas.stroke(path, stroke, Color::RED)));
        assert!((found / expected - 1.0).abs() < 0.015, "{found} for {expected}");
    }
}

#[test]
fn gradients_and_images_follow_their_geometry() {
    let stops = [(1.0, Color::BLUE), (0.0, Color::RED)];
    let whole = Path::rect(0.0, 0.0, 100.0, 100.0);
    let linear = Paint::linear_gradient([10.5, 0.0], [90.5, 0.0], &stops);
    let radial = Paint::radial_gradient([10.5, 50.5], 80.0, &stops);
    for paint in [linear, radial] {
        let image = picture(|canvas| canvas.fill(&whole, paint));
        assert_eq!((pixel(&image, 10, 50), pixel(&image, 95, 50)), (RED, BLUE));
        let [red, _, blue, _] = pixel(&image, 30, 50);
        assert!(red.abs_diff(191) <= 2 && blue.abs_diff(64) <= 2, "{red} {blue}");
    }
    let source = Image::from_straight([2, 1], ColorSpace::Srgb, &[RED, [0, 0, 255, 128]]).unwrap();
    let image = picture(|canvas| canvas.image(&source, 20.0, 30.0, 40.0, 10.0));
    let row = [19, 22, 58, 60].map(|x| pixel(&image, x, 35));
    assert_eq!(row, [CLEAR, RED, [0, 0, 128, 128], CLEAR]);
}

#[test]
fn restore_undoes_transforms_and_clips() {
    let (bar, whole) = (Path::rect(0.0, 0.0, 40.0, 10.0), Path::rect(0.0, 0.0, 100.0, 100.0));
    let image = picture(|canvas| {
        canvas.save().translate(50.0, 50.0).rotate(FRAC_PI_2).clip(&bar);
        // A clear in between makes the rasteriser start a new scene, which must keep the clip.
        canvas.fill(&bar, Color::BLUE).clear(Color::TRANSPARENT).scale(9.0, 9.0);
        canvas.fill(&whole, Color::RED).restore().fill(&bar, Color::BLUE)
    });
    assert_eq!(
        [pixel(&image, 45, 85), pixel(&image, 55, 55), pixel(&image, 5, 5)],
        [RED, CLEAR, BLUE]
    );
    assert_eq!(area(&image), 800.0);
}

#[test]
fn drawing_goes_over_what_is_there_and_copies_only_what_changed() {
    let device = Device::new(DeviceKind::Check).unwrap();
    let desc = SharedTextureDesc::new(100, 100, ColorSpace::Srgb).with_path(SharePath::Upload);
    let mut texture = device.shared_texture(&desc).unwrap();
    let mut canvas = Canvas::new();
    canvas.clear(Color::RED).draw(&mut texture).unwrap();
    read_through_shader(&texture).unwrap();
    canvas.fill(&Path::rect(10.0, 10.0, 5.0, 4.0), Color::BLUE.with_alpha(0.5));
    canvas.clear_rect(PixelRect::new(98, 98, 9, 9), Color::TRANSPARENT).draw(&mut texture).unwrap();
    let seen = read_through_shader(&texture).unwrap();
    assert_eq!([seen[0], seen[1010], seen[9999]], [RED, [127, 0, 128, 255], CLEAR]);
    assert_eq!(texture.bytes_copied(), 4 * (10_000 + 20 + 4));

    let spike = Path::new().move_to([30.0, 70.0]).line_to([50.0, 30.0]).line_to([70.0, 70.0]);
    canvas.rotate(0.2).stroke(&spike, 12.0, Color::GREEN);
    if let Ok(font) = Font::system("serif") {
        canvas.text(&font.shape("fjÅ", 20.0), [5.0, 60.0], Color::WHITE);
    }
    canvas.draw(&mut texture).unwrap();
    let drawn = Image::from_pixels(&texture.lock().unwrap()).unwrap();
    assert!(read_through_shader(&texture).unwrap() == drawn.pixels(), "a change went untracked");
}

#[test]
fn padding_is_left_alone() {
    let device = Device::new(DeviceKind::Check).unwrap();
    let mut texture =
        device.shared_texture(&SharedTextureDesc::new(5, 6, ColorSpace::Srgb)).unwrap();
    texture.lock().unwrap().bytes_mut().fill(7);
    let large = Path::circle([0.0, 0.0], 50.0);
    Canvas::new().clear(Color::RED).fill(&large, Color::BLUE).draw(&mut texture).unwrap();
    let pixels = texture.lock().unwrap();
    assert!(pixels.row_pitch() > 20);
    for row in pixels.bytes().chunks(pixels.row_pitch()) {
        assert!(row[..20] == *[BLUE; 5].as_flattened() && row[20..].iter().all(|&byte| byte == 7));
    }
}

#[test]
fn mistakes_are_errors_and_leave_the_canvas_usable() {
    let circle = Path::circle([50.0, 50.0], 40.0);
    let mut canvas = Canvas::new();
    let fails = |canvas: &mut Canvas, cause: &str| {
        let error = canvas.draw_to_image([9, 9], ColorSpace::Srgb).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    };
    fails(canvas.fill(&Path::rect(f64::NAN, 0.0, 1.0, 1.0), Color::RED), "NaN");
    fails(canvas.fill(&Path::rounded_rect(0.0, 0.0, 1e300, 1e300, 1e300), Color::RED), "origin");
    fails(canvas.scale(1e30, 1.0).fill(&circle, Color::RED), "origin");
    fails(canvas.stroke(&circle, -1.0, Color::RED), "wide");
    fails(canvas.stroke(&circle, Stroke::new(1.0).with_dashes(&[0.0], 0.0), Color::RED), "dashes");
    fails(canvas.stroke(&circle, Stroke::new(1.0).with_dashes(&[1e-9], 0.0), Color::RED), "dashes");
    fails(canvas.restore(), "no `save`");
    assert!(canvas.draw_to_image([0, 9], ColorSpace::Srgb).is_err());
    assert!(Image::from_straight([2, 2], ColorSpace::Srgb, &[RED]).is_err());

    let flat = Paint::linear_gradient([f64::NAN, 1.0], [1.0, 1.0], &[(f32::NAN, Color::RED)]);
    canvas
        .fill(&circle, flat)
        .fill(&Path::new(), Color::RED)
        .fill(&Path::new().close(), Color::RED);
    canvas.save().scale(0.0, 0.0).stroke(&circle, 1.0, Color::RED).restore().clear(Color::BLUE);
    assert_eq!(canvas.draw_to_image([1, 1], ColorSpace::Srgb).unwrap().pixels(), [BLUE]);
}
