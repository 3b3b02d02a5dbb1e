//! The values of a job that are words or short texts, for programs that take the same from users.

use std::time::Duration;

use groupshared::{DeviceKind, Dialect, Format, Profile};
use groupshared_files::data::Dimension;

pub use super::sampler::{ADDRESS_MODES, COMPARISONS, FILTERS, sampler};
use crate::{Choices, Fault};

/// The names of the devices.
pub const DEVICES: &[(&str, DeviceKind)] = &[
    ("auto", DeviceKind::Auto),
    ("gpu", DeviceKind::Gpu),
    ("cpu", DeviceKind::Cpu),
    ("check", DeviceKind::Check),
];

/// One of [`DEVICES`], in any letter case.
pub fn device(name: &str) -> Result<DeviceKind, Fault> {
    choose("device", name, DEVICES)
}

/// From `cs_4_0` to `cs_6_8`.
pub fn profile(name: &str) -> Result<Profile, Fault> {
    Profile::from_name(name.trim()).ok_or(Fault::Profile)
}

/// From `2016` to `202x`.
pub fn dialect(year: &str) -> Result<Dialect, Fault> {
    match year.trim() {
        "2016" => Ok(Dialect::Hlsl2016),
        "2017" => Ok(Dialect::Hlsl2017),
        "2018" => Ok(Dialect::Hlsl2018),
        "2021" => Ok(Dialect::Hlsl2021),
        "202x" => Ok(Dialect::Hlsl202x),
        _ => Err(Fault::HlslVersion),
    }
}

/// DXGI's name, in any letter case, with or without `DXGI_FORMAT_`.
pub fn format(name: &str) -> Result<Format, Fault> {
    Format::from_name(name.trim()).ok_or_else(|| {
        let (upper, name) = (name.to_ascii_uppercase(), name.to_owned());
        if upper.contains("BC") {
            return Fault::CompressedFormat { name };
        }
        let known = Format::ALL.iter().map(|format| format.name());
        let choices = Choices::new(upper.trim_start_matches("DXGI_FORMAT_"), known);
        Fault::UnknownFormat { name, choices }
    })
}

/// A power of two from 4 to 128.
pub fn wave_size(size: u32) -> Result<u32, Fault> {
    let is_valid = size.is_power_of_two() && (4..=128).contains(&size);
    is_valid.then_some(size).ok_or(Fault::WaveSize)
}

/// Seconds, above zero.
pub fn timeout(seconds: f64) -> Result<Duration, Fault> {
    let timeout = Duration::try_from_secs_f64(seconds.min(1e9)).ok().filter(|_| seconds > 0.0);
    timeout.ok_or(Fault::Timeout)
}

/// Looks a word up in a table of choices.
pub fn choose<T: Copy>(what: &'static str, word: &str, choices: &[(&str, T)]) -> Result<T, Fault> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
    let unknown = || Fault::unknown(what, word, choices.iter().map(|choice| choice.0));
    found.map(|(_, value)| *value).ok_or_else(unknown)
}

/// The names of the dimensions of textures.
pub const DIMENSIONS: &[(&str, Dimension)] = &[
    ("1d", Dimension::D1),
    ("1d_array", Dimension::D1Array),
    ("2d", Dimension::D2),
    ("2d_array", Dimension::D2Array),
    ("3d", Dimension::D3),
    ("cube", Dimension::Cube),
    ("cube_array", Dimension::CubeArray),
];
