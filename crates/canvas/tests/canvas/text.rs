use groupshared_canvas::{Color, Font};

use crate::{area, picture, pixel};

/// Debian's `fonts-dejavu-core`.
const FILE: &str = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";

fn dejavu() -> Option<Font> {
    Font::from_file(FILE).inspect_err(|error| eprintln!("skipped: {error}")).ok()
}

#[test]
fn text_is_shaped() {
    let Some(font) = dejavu() else { return };
    let width = |text| font.shape(text, 100.0).size()[0];
    // The font's advance for H is 1540 of 2048 units.
    assert!((width("H") - 75.195).abs() < 0.01);
    assert!(width("AV") < width("A") + width("V") - 3.0, "no kerning");
    assert!(width("لا") < width("ل") + width("ا") - 10.0, "no Arabic ligature");
    let [_, one_line] = font.shape("a b", 20.0).size();
    assert!(font.shape("a\nb", 20.0).size()[1] > 1.9 * one_line);
    assert!(font.shape_wrapped("a b", 20.0, 15.0).size()[1] > 1.9 * one_line);
}

#[test]
fn glyphs_stand_on_the_baseline() {
    let Some(font) = dejavu() else { return };
    let text = font.shape("I", 64.0);
    let image = picture(|canvas| canvas.text(&text, [20.0, 10.0], Color::RED));
    // I is a bar from 201 to 403 units across and 1493 high, and a unit is 1/32 pixel.
    assert!((area(&image) / (202.0 * 1493.0 / 1024.0) - 1.0).abs() < 0.02);
    let baseline = (10.0 + text.baseline()).round() as usize;
    assert_eq!([pixel(&image, 29, baseline - 2)[3], pixel(&image, 29, baseline + 1)[3]], [255, 0]);
    for size in [0.0, -3.0, f32::NAN] {
        assert_eq!(area(&picture(|c| c.text(&font.shape("I", size), [9.0; 2], Color::RED))), 0.0);
    }
}

#[test]
fn installed_fonts_are_found_and_others_are_errors() {
    if dejavu().is_some() {
        assert_eq!(Font::system("dejavu sans").unwrap().family(), "DejaVu Sans");
        let monospace = Font::system("monospace").unwrap();
        assert_eq!(monospace.shape("iii", 20.0).size(), monospace.shape("WWW", 20.0).size());
    }
    assert!(Font::system("No Such Face").unwrap_err().to_string().contains("No Such Face"));
    assert!(Font::from_file("Cargo.toml").unwrap_err().to_string().contains("no TrueType"));
    assert!(Font::from_file("missing.ttf").unwrap_err().to_string().contains("missing.ttf"));
}
