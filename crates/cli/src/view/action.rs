//! What keys and buttons do.

use winit::keyboard::{Key, NamedKey};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Quit,
    Pause,
    Step,
    Restart,
    Save,
    SwitchDevice,
    ToggleOverlay,
    ToggleControls,
    CloseTrace,
    /// The knob at this position has a new value.
    Tune(usize),
    /// Prints the constants that were changed, or all of them if none was.
    PrintConstants,
    Inspect(Inspect),
}

/// What changes the view of the results, and not the results.
#[derive(Clone, Copy, PartialEq)]
pub enum Inspect {
    /// Shows it alone, or all again if it is shown alone.
    Channel(u8),
    /// By so many stops.
    Expose(f64),
    AutoRange,
    ToggleSrgb,
    FindNonFinite,
    Fit,
    ActualSize,
    /// To where values fit into their texels, or back.
    ToggleTexels,
    /// These three step forwards or backwards.
    Texture(i32),
    Mip(i32),
    Slice(i32),
    Reset,
}

impl Action {
    pub fn of_key(key: &Key) -> Option<Self> {
        let inspect = match key {
            Key::Named(NamedKey::Escape) => return Some(Self::Quit),
            Key::Named(NamedKey::Tab) => return Some(Self::ToggleOverlay),
            Key::Named(NamedKey::Space) => return Some(Self::Pause),
            Key::Named(NamedKey::ArrowRight) => return Some(Self::Step),
            Key::Named(NamedKey::PageUp) => Inspect::Mip(-1),
            Key::Named(NamedKey::PageDown) => Inspect::Mip(1),
            Key::Named(NamedKey::ArrowUp) => Inspect::Slice(-1),
            Key::Named(NamedKey::ArrowDown) => Inspect::Slice(1),
            Key::Named(NamedKey::Home) => Inspect::Reset,
            Key::Character(letter) if letter == "T" => Inspect::Texture(-1),
            Key::Character(letter) => match letter.to_lowercase().as_bytes() {
                b"r" => return Some(Self::Restart),
                b"s" => return Some(Self::Save),
                b"d" => return Some(Self::SwitchDevice),
                b"c" => return Some(Self::ToggleControls),
                b"p" => return Some(Self::PrintConstants),
                &[digit @ b'1'..=b'4'] => Inspect::Channel(digit - b'1'),
                b"+" | b"=" => Inspect::Expose(1.0),
                b"-" => Inspect::Expose(-1.0),
                b"a" => Inspect::AutoRange,
                b"g" => Inspect::ToggleSrgb,
                b"n" => Inspect::FindNonFinite,
                b"z" => Inspect::ToggleTexels,
                b"t" => Inspect::Texture(1),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self::Inspect(inspect))
    }
}
