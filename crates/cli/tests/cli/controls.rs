//! The keys and widgets with which `view` inspects textures and changes constants.

use std::cell::RefCell;
use std::fs::File;

use crate::support::{Folder, skip};
use crate::xvfb::{Display, Process, wait_until};

/// In a window of 700 x 640 the controls leave 400 x 640, so a square texture lies from y = 120 to
/// 520. Without them it lies from x = 30 to 670.
const JOB: &str = "version = 1
source = '''
RWTexture2D<float4> Picture;
RWTexture3D<float> Volume;
float gain, zero, iZoom;
bool isBlue;
uint side;
[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float4 colour = float4(gain, 0.4 + 0.4 * iZoom, isBlue, 0.6);
    float odd = id.x == 0 ? 1 / zero : id.x == 1 ? -1 / zero : sqrt(zero - 1);
    Picture[id.xy] = id.y == side - 1 && id.x < 3 ? float4(0, odd, 0, 0) : colour;
    if (id.x == 0)
        Volume[uint3(0, 0, id.y % 2)] = 0.2 + 0.6 * (id.y % 2);
}'''
threads = 'Picture'
allow = [{ finding = 'race' }]
[constants]
gain = 0.2
side = 8
[resources]
Picture = { size = ['side', 'side'] }
Layers = { size = [2, 2, 2], mips = 2, format = 'r8_uint', values = [1, 1, 1, 1, 2, 2, 2, 2, 30, 40] }
Volume = { size = [1, 1, 2] }
[[setup]]
repeat = 0
clear = 'Layers'
";

// The middles of the widgets.
const OPENER: [i16; 2] = [655, 19];
const GREEN_CHANNEL: [i16; 2] = [587, 76];
const ALL_CHANNELS: [i16; 2] = [503, 76];
const EXPOSURE_FIELD: [i16; 2] = [660, 100];
const MARKS: [i16; 2] = [415, 196];
const LAYERS: [i16; 2] = [500, 278];
const MIP_END: [i16; 2] = [622, 326];
const SLICE_END: [i16; 2] = [622, 350];
const GAIN_START: [i16; 2] = [500, 432];
const GAIN_FIELD: [i16; 2] = [660, 432];
const GAIN_NAME: [i16; 2] = [415, 432];
const IS_BLUE: [i16; 2] = [490, 480];
const SIDE_FIELD: [i16; 2] = [660, 504];
const CLOSE_TRACE: [i16; 2] = [360, 389];

/// On the picture, with or without the controls.
const PLAIN: [i16; 2] = [210, 290];
const COLOUR: [u8; 3] = [51, 102, 0];

// X keysyms
const ENTER: u32 = 0xff0d;
const HOME: u32 = 0xff50;
const DOWN: u32 = 0xff54;
const PAGE_DOWN: u32 = 0xff56;
const CONTROL: u32 = 0xffe3;

struct Window {
    view: RefCell<Process>,
    display: Display,
    folder: Folder,
}

impl Window {
    /// Paused, so that a busy machine has no more to do than it must.
    fn open(device: &str) -> Option<Self> {
        let display =
            Display::start().map_err(|error| skip("the test of the controls", error)).ok()?;
        let folder = Folder::with(&[("a.toml", JOB)]);
        let mut command =
            folder.command(&format!("view a.toml --window 700x640 --device {device}"));
        let log = File::create(folder.path("log.txt")).unwrap();
        command.stdout(log.try_clone().unwrap()).stderr(log).env("WINIT_X11_SCALE_FACTOR", "1");
        let window = Self { view: display.spawn(&mut command).into(), display, folder };
        window.sees(PLAIN, COLOUR);
        window.types(" ");
        Some(window)
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&self.folder.read("log.txt")).into()
    }

    #[track_caller]
    fn waits(&self, what: &str, is_true: impl Fn() -> bool) {
        wait_until(what, || {
            assert_eq!(self.view.borrow_mut().0.try_wait().unwrap(), None, "{}", self.log());
            is_true()
        });
    }

    #[track_caller]
    fn sees(&self, [x, y]: [i16; 2], colour: [u8; 3]) {
        self.waits(&format!("{colour:?} at ({x}, {y})"), || self.display.pixel(x, y) == colour);
    }

    #[track_caller]
    fn prints(&self, text: &str) {
        self.waits(text, || self.log().contains(text));
    }

    fn types(&self, keys: &str) {
        keys.chars().for_each(|key| self.display.press(key.into()));
    }

    fn enters(&self, field: [i16; 2], number: &str) {
        self.display.click(field);
        self.types(number);
        self.display.press(ENTER);
    }

    fn opens_controls(&self) {
        self.display.click(OPENER);
        self.sees([404, 630], [27; 3]);
    }
}

fn keys_inspect(device: &str) {
    let Some(window) = Window::open(device) else { return };
    for (keys, colour) in [
        ("=", [102, 204, 0]),
        ("-4", [153; 3]),
        ("1", [51; 3]),
        // sRGB encodes 0.2 as 0.4845 and 0.4 as 0.6652.
        ("1g", [124, 170, 0]),
        ("ga", [128, 255, 0]),
    ] {
        window.types(keys);
        // Half of 255 may be rounded either way.
        let is_near = |seen: [u8; 3]| (0..3).all(|i| seen[i].abs_diff(colour[i]) <= 1);
        window.waits(keys, || is_near(window.display.pixel(PLAIN[0], PLAIN[1])));
    }
    window.display.press(HOME);
    window.sees(PLAIN, COLOUR);
    for (x, colour) in [(70, [255, 255, 0]), (150, [0, 255, 255]), (230, [255, 0, 255])] {
        window.sees([x, 600], colour);
    }

    // Each of the three comes to the middle in turn, with its values written in it.
    for colour in [[255, 255, 0], [0, 255, 255], [255, 0, 255]] {
        window.types("n");
        window.sees([310, 280], colour);
    }
    let is_green_text = |&[r, g, b]: &[u8; 3]| g > r.max(b);
    window
        .waits("a value", || window.display.pixels([320, 295], [60, 50]).iter().any(is_green_text));
    window.types("z");
    window.sees([70, 600], [255, 255, 0]);

    window.types("t");
    window.sees(PLAIN, [1; 3]);
    window.display.press(DOWN);
    window.sees(PLAIN, [2; 3]);
    window.display.press(PAGE_DOWN);
    window.sees(PLAIN, [40; 3]);
    window.types("t");
    window.sees(PLAIN, [204; 3]);
    window.types("s");
    window.prints("saved a-1.png");
    assert_eq!(image::image_dimensions(window.folder.path("a-1.png")).unwrap(), (1, 1));
}

#[test]
fn keys_inspect_on_cpu() {
    keys_inspect("cpu");
}

#[test]
fn keys_inspect_on_check() {
    keys_inspect("check");
}

#[test]
#[cfg(feature = "gpu")]
fn keys_inspect_on_gpu() {
    if crate::support::has_gpu("the test of the controls on `gpu`") {
        keys_inspect("gpu");
    }
}

#[test]
fn widgets_inspect() {
    let Some(window) = Window::open("cpu") else { return };
    window.opens_controls();
    window.sees([25, 495], [255, 255, 0]);
    window.display.click(MARKS);
    window.sees([25, 495], [0, 255, 0]);
    window.display.click(GREEN_CHANNEL);
    window.sees(PLAIN, [102; 3]);
    window.display.click(ALL_CHANNELS);
    // Were the key to reach the window too, it would show one channel.
    window.enters(EXPOSURE_FIELD, "1");
    window.sees(PLAIN, [102, 204, 0]);
    window.display.click(LAYERS);
    window.display.click(MIP_END);
    window.sees(PLAIN, [60; 3]);
    window.display.click(SLICE_END);
    window.sees(PLAIN, [80; 3]);
}

#[test]
fn the_mouse_moves_the_picture_or_the_camera() {
    let Some(window) = Window::open("cpu") else { return };
    // winit takes the press and the release of a faked wheel for a notch each.
    window.display.drag(4, &[PLAIN]);
    window.types(" ");
    window.sees(PLAIN, [51, 153, 0]);
    window.types(" ");
    window.opens_controls();

    // Two notches make the texels 100 pixels wide, about the corner of the infinite one.
    window.display.drag(4, &[[0, 470]]);
    window.sees([90, 560], [255, 255, 0]);
    window.display.drag(1, &[[200, 400], [200, 300], [200, 200]]);
    window.sees([90, 360], [255, 255, 0]);
    window.sees([10, 180], [51, 153, 0]);
    window.display.holding(CONTROL, || window.display.drag(4, &[PLAIN]));
    window.types(" ");
    window.sees([10, 180], [51, 204, 0]);
    window.sees([90, 360], [255, 255, 0]);
}

fn a_click_traces(device: &str) {
    let Some(window) = Window::open(device) else { return };
    window.opens_controls();
    window.enters(GAIN_FIELD, "0.8");
    window.sees(PLAIN, [204, 102, 0]);
    window.display.click([125, 495]);
    for text in ["(2, 7) of Picture", "thread (2, 7, 0)", "0.8, 0.4", "odd = NaN"] {
        window.prints(text);
    }
    // The trace has the lower part of the window, until it is closed.
    window.sees([3, 630], [27; 3]);
    window.display.click(CLOSE_TRACE);
    window.sees([25, 495], [255, 255, 0]);

    window.types("ct");
    window.sees(PLAIN, [1; 3]);
    window.display.holding(CONTROL, || window.display.click(PLAIN));
    window.prints("(0, 0) of Layers, mip 0, slice 0");
    window.prints("no thread of this frame wrote it");
}

#[test]
fn a_click_traces_on_cpu() {
    a_click_traces("cpu");
}

#[test]
#[cfg(feature = "gpu")]
fn a_click_traces_on_gpu() {
    if crate::support::has_gpu("the test of tracing on `gpu`") {
        a_click_traces("gpu");
    }
}

#[test]
fn constants_are_tuned_printed_and_kept() {
    let Some(window) = Window::open("cpu") else { return };
    window.opens_controls();
    window.display.drag(1, &[GAIN_START, [560, 436], [690, 440]]);
    window.sees(PLAIN, [255, 102, 0]);
    window.display.click(IS_BLUE);
    window.sees(PLAIN, [255, 102, 255]);
    window.prints("[constants]\ngain = 1.0\nisBlue = true\n");

    // This one sizes a texture, whose last row moves up.
    window.enters(SIDE_FIELD, "4");
    window.sees([40, 430], [255, 255, 0]);
    window.enters(SIDE_FIELD, "0");
    window.prints("error");
    window.enters(SIDE_FIELD, "8");
    window.sees([40, 430], [255, 102, 255]);

    window.folder.write("a.toml", JOB.replace("0.4 +", "0.8 +"));
    window.sees(PLAIN, [255, 204, 255]);
    window.display.click(GAIN_NAME);
    window.sees(PLAIN, [51, 204, 255]);
}
