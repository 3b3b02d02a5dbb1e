use groupshared::{ColorSpace, Device, DeviceKind, SharePath};
use groupshared_canvas::diagnosis::{Fault, TEST_SIZE, compare, self_test, test_picture};
use groupshared_canvas::{Color, Image};

use crate::{BLUE, RED, pixel};

const WIDTH: usize = TEST_SIZE[0] as usize;

fn red_and_blue() -> Image {
    test_picture().draw_to_image(TEST_SIZE, ColorSpace::Srgb).unwrap()
}

fn fault(expected: &Image, seen: &[[u8; 4]], previous: Option<&Image>) -> Option<Fault> {
    compare(expected, seen, previous).unwrap().fault
}

/// The picture as seen by a reader that disagrees with the writer on the pixels in a row.
fn misread(image: &Image, written: usize, read: usize) -> Vec<[u8; 4]> {
    let mut memory = vec![[9; 4]; written.max(read) * 128];
    for (row, pixels) in memory.chunks_mut(written).zip(image.pixels().chunks(WIDTH)) {
        row[..WIDTH].copy_from_slice(pixels);
    }
    memory.chunks(read).take(128).flat_map(|row| row[..WIDTH].to_vec()).collect()
}

#[test]
fn the_test_picture_is_red_with_a_blue_oval() {
    let image = red_and_blue();
    for (x, y) in (0..WIDTH).flat_map(|x| (0..128).map(move |y| (x, y))) {
        match (x as f64 + 0.5 - 56.0).hypot(y as f64 + 0.5 - 48.0) {
            ..23.0 => assert_eq!(pixel(&image, x, y), BLUE),
            25.0.. => assert_eq!(pixel(&image, x, y), RED),
            _ => {}
        }
    }
}

#[test]
fn each_fault_is_named() {
    let image = red_and_blue();
    let pixels = image.pixels();
    assert_eq!(fault(&image, pixels, None), None);

    let bgra: Vec<_> = pixels.iter().map(|&[r, g, b, a]| [b, g, r, a]).collect();
    assert_eq!(fault(&image, &bgra, None), Some(Fault::SwappedChannels { order: [2, 1, 0, 3] }));
    let abgr: Vec<_> = pixels.iter().map(|&[r, g, b, a]| [a, b, g, r]).collect();
    assert_eq!(fault(&image, &abgr, None), Some(Fault::SwappedChannels { order: [3, 2, 1, 0] }));

    let flipped: Vec<_> = pixels.chunks(WIDTH).rev().flatten().copied().collect();
    assert_eq!(fault(&image, &flipped, None), Some(Fault::FlippedRows));

    for (written, read) in [(257, 320), (320, 257), (288, 272), (257, 258), (300, 257)] {
        let excess = 4 * (read as i32 - written as i32);
        let seen = misread(&image, written, read);
        assert_eq!(fault(&image, &seen, None), Some(Fault::WrongPitch { excess }));
    }

    let mut canvas = test_picture();
    let pale = canvas.clear(Color::RED.with_alpha(0.5)).draw_to_image(TEST_SIZE, ColorSpace::Srgb);
    let pale = pale.unwrap();
    let twice = vec![[64, 0, 0, 128]; pixels.len()];
    assert_eq!(fault(&pale, &twice, None), Some(Fault::AlphaAppliedTwice));

    let torn = [&pixels[..5000], &pale.pixels()[5000..]].concat();
    assert_eq!(fault(&image, pale.pixels(), Some(&pale)), Some(Fault::StaleFrame));
    assert_eq!(fault(&image, &torn, Some(&pale)), Some(Fault::StaleFrame));

    let mut speck = pixels.to_vec();
    speck[3 * WIDTH + 7][1] = 1;
    let comparison = compare(&image, &speck, Some(&pale)).unwrap();
    assert_eq!((comparison.wrong_pixels, comparison.first_wrong), (1, Some([7, 3])));
    assert_eq!(comparison.fault, Some(Fault::Unexplained));
    assert_eq!(fault(&image, &vec![[0; 4]; pixels.len()], None), Some(Fault::Unexplained));
    assert!(compare(&image, &speck[1..], None).is_err());
}

#[test]
fn every_device_passes_on_every_path() {
    for kind in [DeviceKind::Check, DeviceKind::Cpu, DeviceKind::Gpu] {
        let device = match Device::new(kind) {
            Err(why) if kind == DeviceKind::Gpu => {
                assert!(std::env::var_os("GROUPSHARED_REQUIRE_GPU").is_none_or(|on| on != "1"));
                return eprintln!("skipped the gpu: {why}");
            }
            device => device.unwrap(),
        };
        for &path in SharePath::ALL {
            match self_test(&device, path) {
                Ok(report) => assert_eq!(report.comparison.wrong_pixels, 0, "{kind} {report:?}"),
                Err(why) => assert!(kind == DeviceKind::Gpu && !cfg!(target_os = "linux"), "{why}"),
            }
        }
    }
}
