//! A private X server, to see what `view` shows and to press its keys. The reload benchmark uses
//! this too.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt, ImageFormat, InputFocus};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

/// A child that does not outlive a failed test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Display {
    pub connection: RustConnection,
    root: u32,
    name: String,
    _server: Process,
}

impl Display {
    pub fn start() -> std::io::Result<Self> {
        // `-r`: a key that a slow test holds for long must not repeat.
        let arguments = "-displayfd 1 -screen 0 1024x768x24 -nolisten tcp -r".split(' ');
        let mut server = Command::new("Xvfb");
        let mut server =
            Process(server.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number)?;
        let name = format!(":{}", number.trim());
        let (connection, screen) = x11rb::connect(Some(&name)).map_err(std::io::Error::other)?;
        let root = connection.setup().roots[screen].root;
        Ok(Self { connection, root, name, _server: server })
    }

    /// With no window manager, its window opens in the top left corner.
    pub fn spawn(&self, command: &mut Command) -> Process {
        Process(command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").spawn().unwrap())
    }

    pub fn window(&self) -> u32 {
        let windows = self.connection.query_tree(self.root).unwrap().reply().unwrap().children;
        *windows.last().expect("a window")
    }

    /// Red, green and blue of a pixel of the screen.
    pub fn pixel(&self, x: i16, y: i16) -> [u8; 3] {
        self.pixels([x, y], [1, 1])[0]
    }

    /// A box of them, row by row.
    pub fn pixels(&self, [x, y]: [i16; 2], [width, height]: [u16; 2]) -> Vec<[u8; 3]> {
        let image =
            self.connection.get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width, height, !0);
        let data = image.unwrap().reply().unwrap().data;
        data.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect()
    }

    pub fn point_at(&self, position: [i16; 2]) {
        self.fake(xproto::MOTION_NOTIFY_EVENT, 0, position);
    }

    /// Holds a button down on the way from the first position to the last. The left one is 1, and
    /// 4 and 5 are the wheel.
    pub fn drag(&self, button: u8, way: &[[i16; 2]]) {
        self.point_at(way[0]);
        self.fake(xproto::BUTTON_PRESS_EVENT, button, [0; 2]);
        way[1..].iter().for_each(|&position| self.point_at(position));
        self.fake(xproto::BUTTON_RELEASE_EVENT, button, [0; 2]);
    }

    pub fn click(&self, position: [i16; 2]) {
        self.drag(1, &[position]);
    }

    /// Presses and releases the key with this X keysym.
    pub fn press(&self, keysym: u32) {
        self.holding(keysym, || {});
    }

    pub fn holding(&self, keysym: u32, meanwhile: impl FnOnce()) {
        let (connection, setup) = (&self.connection, self.connection.setup());
        let mapping = connection
            .get_keyboard_mapping(setup.min_keycode, setup.max_keycode - setup.min_keycode);
        let mapping = mapping.unwrap().reply().unwrap();
        let mut keys = mapping.keysyms.chunks(mapping.keysyms_per_keycode.into());
        let code = setup.min_keycode + keys.position(|symbols| symbols[0] == keysym).unwrap() as u8;
        connection.set_input_focus(InputFocus::PARENT, self.window(), x11rb::CURRENT_TIME).unwrap();
        self.fake(xproto::KEY_PRESS_EVENT, code, [0; 2]);
        meanwhile();
        self.fake(xproto::KEY_RELEASE_EVENT, code, [0; 2]);
    }

    fn fake(&self, event: u8, detail: u8, [x, y]: [i16; 2]) {
        let request = self.connection.xtest_fake_input(event, detail, 0, self.root, x, y, 0);
        request.unwrap().check().unwrap();
    }
}

/// The limit only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut is_true: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_true() {
        assert!(start.elapsed() < Duration::from_secs(120), "never saw {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}
