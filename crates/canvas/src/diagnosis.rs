//! Tests the way from the CPU's pixels to a shader, and names the contract that is broken.

use std::fmt;

use groupshared::{ColorSpace, Device, Shader, SharePath, SharedTexture, SharedTextureDesc};

use crate::{Canvas, Color, Error, Image, Path, Result};

/// The size of the [test picture](test_picture). Its rows need padding on every device.
pub const TEST_SIZE: [u32; 2] = [257, 128];

/// A way in which pixels go wrong between the CPU and a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The channels arrive in another order.
    SwappedChannels {
        /// For each channel that arrived, which one it really is: `[2, 1, 0, 3]` for BGRA.
        order: [u8; 4],
    },
    /// The writer and the reader disagree on the distance between rows.
    WrongPitch {
        /// How many more bytes the reader takes for a row than the writer did.
        excess: i32,
    },
    /// The rows arrive from the bottom up.
    FlippedRows,
    /// Colours that were already premultiplied were multiplied by alpha again.
    AlphaAppliedTwice,
    /// All or part of the frame before arrived.
    StaleFrame,
    /// None of the others explains it.
    Unexplained,
}

/// How the pixels that arrived differ from those that were drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// How many differ at all.
    pub wrong_pixels: usize,
    /// The column and row of the first of them.
    pub first_wrong: Option<[u32; 2]>,
    /// The cause, if any differ.
    pub fault: Option<Fault>,
}

/// The outcome of a [`self_test`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The path that was tested; never [`SharePath::Auto`].
    pub path: SharePath,
    /// The texture's row pitch in bytes.
    pub row_pitch: usize,
    /// That of the first frame that went wrong, or else of the last.
    pub comparison: Comparison,
}

/// A red picture with a blue oval in the box (32, 24, 48, 48), to draw at [`TEST_SIZE`]. It has no
/// symmetry that could hide a fault of layout.
pub fn test_picture() -> Canvas {
    let mut canvas = Canvas::new();
    canvas.clear(Color::RED).fill(&Path::ellipse(32.0, 24.0, 48.0, 48.0), Color::BLUE);
    canvas
}

/// Opaque pixels cannot show what happens to alpha.
fn translucent_picture() -> Canvas {
    let mut canvas = Canvas::new();
    canvas.clear(Color::rgba(1.0, 0.6, 0.2, 0.5));
    canvas.fill(&Path::ellipse(150.0, 60.0, 70.0, 50.0), Color::GREEN.with_alpha(0.5));
    canvas
}

/// Draws a translucent picture and then the [test picture](test_picture) into one shared texture,
/// reads every pixel of each through a shader, and [compares](compare).
pub fn self_test(device: &Device, path: SharePath) -> Result<Report> {
    let ([width, height], space) = (TEST_SIZE, ColorSpace::LinearSrgb);
    let desc = SharedTextureDesc::new(width, height, space).with_path(path);
    let mut texture = device.shared_texture(&desc)?;
    let mut previous = Canvas::new().draw_to_image(TEST_SIZE, space)?;
    let mut comparison = Comparison { wrong_pixels: 0, first_wrong: None, fault: None };
    for picture in [translucent_picture, test_picture] {
        if comparison.fault.is_none() {
            let expected = picture().draw_to_image(TEST_SIZE, space)?;
            picture().draw(&mut texture)?;
            comparison = compare(&expected, &read_through_shader(&texture)?, Some(&previous))?;
            previous = expected;
        }
    }
    Ok(Report { path: texture.path(), row_pitch: texture.row_pitch(), comparison })
}

/// Every pixel as a shader loads it, in packed rows from the top.
pub fn read_through_shader(texture: &SharedTexture) -> Result<Vec<[u8; 4]>> {
    let (device, [width, height]) = (texture.device(), texture.size());
    let shader = Shader::from_source("read_pixels.hlsl", include_str!("read_pixels.hlsl"));
    let seen = device.zeroed_buffer(width as usize * height as usize)?;
    let pass = device.kernel(&shader, None)?.bind("Picture", texture).bind("Seen", &seen);
    pass.dispatch_threads([width, height, 1])?;
    Ok(seen.read()?)
}

/// Compares the packed, premultiplied pixels that came out of a pipeline with those that went in.
/// A stale frame can only be named if the `previous` one is given.
pub fn compare(expected: &Image, seen: &[[u8; 4]], previous: Option<&Image>) -> Result<Comparison> {
    let (drawn, [width, height]) = (expected.pixels(), expected.size());
    if seen.len() != drawn.len() || previous.is_some_and(|image| image.size() != [width, height]) {
        let why = format!("every picture in this comparison must have {width}x{height} pixels");
        return Err(Error::Invalid(why));
    }
    let wrong = || (0..drawn.len()).filter(|&index| drawn[index] != seen[index]);
    let first_wrong = wrong().next().map(|index| [index as u32 % width, index as u32 / width]);
    let evidence = Evidence { drawn, seen, width: width as usize };
    let fault = first_wrong.map(|_| {
        let is_stale = previous.is_some_and(|old| wrong().all(|i| seen[i] == old.pixels()[i]));
        (is_stale.then_some(Fault::StaleFrame))
            .or_else(|| evidence.is_flipped().then_some(Fault::FlippedRows))
            .or_else(|| evidence.channel_order().map(|order| Fault::SwappedChannels { order }))
            .or_else(|| evidence.has_alpha_twice().then_some(Fault::AlphaAppliedTwice))
            .or_else(|| evidence.pitch_excess().map(|excess| Fault::WrongPitch { excess }))
            .unwrap_or(Fault::Unexplained)
    });
    Ok(Comparison { wrong_pixels: wrong().count(), first_wrong, fault })
}

/// Each method applies one fault to what was drawn, and says whether that gives what was seen.
struct Evidence<'a> {
    drawn: &'a [[u8; 4]],
    seen: &'a [[u8; 4]],
    width: usize,
}

impl Evidence<'_> {
    fn is_flipped(&self) -> bool {
        self.drawn.chunks(self.width).rev().eq(self.seen.chunks(self.width))
    }

    fn channel_order(&self) -> Option<[u8; 4]> {
        let orders = (0..=u8::MAX).map(|code| [6, 4, 2, 0].map(|shift| code >> shift & 3));
        orders.filter(|order| (0..4).all(|channel| order.contains(&channel))).find(|order| {
            self.all(|drawn, seen| order.map(|channel| drawn[usize::from(channel)]) == seen)
        })
    }

    fn has_alpha_twice(&self) -> bool {
        self.all(|drawn, seen| {
            let again = |i: usize| (u32::from(drawn[i]) * u32::from(drawn[3]) + 127) / 255;
            let rounding = u32::from(drawn[3] != 255);
            drawn[3] == seen[3] && (0..3).all(|i| again(i).abs_diff(seen[i].into()) <= rounding)
        })
    }

    /// Tries pitches with up to 4096 bytes of padding. Either side may be the one with packed rows,
    /// or both may have rounded up to a power of two.
    fn pitch_excess(&self) -> Option<i32> {
        let width = self.width;
        let rounded = || (0..=10).map(move |power| width.next_multiple_of(1 << power));
        let one_packed =
            (width + 1..=width + 1024).flat_map(|pitch| [(pitch, width), (width, pitch)]);
        let both_rounded = rounded().flat_map(|written| rounded().map(move |read| (written, read)));
        let (written, read) = (both_rounded.chain(one_packed))
            .find(|&(written, read)| written != read && self.is_explained_by(written, read))?;
        Some(4 * (read as i32 - written as i32))
    }

    /// Whether rows that were written `written` pixels apart were read `read` apart. Padding, and
    /// memory past the end, may hold anything, so some wrong pixel must have come from the picture.
    fn is_explained_by(&self, written: usize, read: usize) -> bool {
        let mut explains_any = false;
        for (index, seen) in self.seen.iter().enumerate() {
            let position = index / self.width * read + index % self.width;
            let (x, y) = (position % written, position / written);
            match self.drawn.get(y * self.width + x).filter(|_| x < self.width) {
                Some(source) if source != seen => return false,
                Some(_) => explains_any |= self.drawn[index] != *seen,
                None => {}
            }
        }
        explains_any
    }

    fn all(&self, agree: impl Fn([u8; 4], [u8; 4]) -> bool) -> bool {
        self.drawn.iter().zip(self.seen).all(|(&drawn, &seen)| agree(drawn, seen))
    }
}

impl Fault {
    /// A short name, such as `wrong-pitch`, for reports that programs read.
    pub fn name(self) -> &'static str {
        match self {
            Self::SwappedChannels { .. } => "swapped-channels",
            Self::WrongPitch { .. } => "wrong-pitch",
            Self::FlippedRows => "flipped-rows",
            Self::AlphaAppliedTwice => "alpha-applied-twice",
            Self::StaleFrame => "stale-frame",
            Self::Unexplained => "unexplained",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SwappedChannels { order } => {
                let letter = |channel| ['R', 'G', 'B', 'A'][usize::from(channel & 3)];
                let order = String::from_iter(order.map(letter));
                write!(f, "swapped channels: the bytes arrive as {order}, not RGBA")
            }
            Self::WrongPitch { excess } => {
                let (bytes, how) =
                    (excess.abs(), if excess > 0 { "farther apart" } else { "closer" });
                write!(f, "wrong pitch: rows are read {bytes} bytes {how} than they were written")
            }
            Self::FlippedRows => f.write_str("flipped rows: the first row must be the top one"),
            Self::AlphaAppliedTwice => {
                f.write_str("alpha applied twice: the colours are already premultiplied")
            }
            Self::StaleFrame => f.write_str("stale frame: pixels of the frame before arrived"),
            Self::Unexplained => f.write_str("the pixels differ in no known way"),
        }
    }
}
