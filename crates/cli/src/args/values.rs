//! Reading the values of flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use groupshared::{DeviceKind, Format, Number, Sampler};
use groupshared_jobs::words::{self, DEVICES};

/// A list that is one value to `clap`.
#[derive(Clone)]
pub struct Counts(pub Vec<u32>);

/// What stands between the axes of a size.
const BY: &[char] = &['x', 'X', ','];

type Parsed<T> = Result<T, String>;

pub fn named<T>(value: fn(&str) -> Parsed<T>) -> impl Fn(&str) -> Parsed<(String, T)> + Clone {
    move |text| match text.split_once('=') {
        Some((name, rest)) if !name.trim().is_empty() && !rest.is_empty() => {
            Ok((name.trim().into(), value(rest)?))
        }
        _ => Err("expected a name, `=` and a value".into()),
    }
}

pub fn define(text: &str) -> Parsed<(String, String)> {
    match text.split_once('=').unwrap_or((text, "1")) {
        ("", _) => Err("expected the name of a macro".into()),
        (name, value) => Ok((name.trim().into(), value.into())),
    }
}

/// Shells other than bash leave a `~` after `=` alone.
pub fn path(text: &str) -> Parsed<PathBuf> {
    let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok(in_home.unwrap_or_else(|| text.into()))
}

pub fn numbers(text: &str) -> Parsed<Vec<Number>> {
    text.split(',').map(|text| text.parse::<Number>().map_err(|error| error.to_string())).collect()
}

pub fn whole(text: &str) -> Parsed<u32> {
    let value = text.parse::<Number>().ok().and_then(Number::to_integer);
    let value = value.and_then(|value| value.try_into().ok());
    value.ok_or_else(|| format!("`{text}` is not a whole number from 0 to {}", u32::MAX))
}

pub fn at_least_one(text: &str) -> Parsed<u32> {
    Some(whole(text)?).filter(|&count| count > 0).ok_or_else(|| "expected 1 or more".into())
}

pub fn axes(text: &str, separators: &[char]) -> Parsed<Vec<u32>> {
    let parts: Vec<_> = text.split(separators).collect();
    let is_thousands =
        |part: &&str| part.len() == 3 && part.starts_with('0') && !part.contains('x');
    match parts.len() {
        _ if parts[1..].iter().any(is_thousands) => {
            Err("commas separate axes, not thousands".into())
        }
        1..=3 => parts.into_iter().map(whole).collect(),
        _ => Err("expected at most three numbers".into()),
    }
}

pub fn counts(text: &str) -> Parsed<Counts> {
    // `640x480` has two axes, but `0x10` has one.
    let is_hexadecimal = text.starts_with("0x") || text.contains(',');
    axes(text, if is_hexadecimal { &[','] } else { BY }).map(Counts)
}

pub fn window(text: &str) -> Parsed<[u32; 2]> {
    match axes(text, BY)?[..] {
        [width @ 1..=16384, height @ 1..=16384] => Ok([width, height]),
        _ => Err("expected a width and a height, each from 1 to 16384".into()),
    }
}

pub fn size(text: &str) -> Parsed<(Vec<u32>, Option<Format>)> {
    let (size, format) =
        text.split_once(':').map_or((text, None), |(size, format)| (size, Some(format)));
    Ok((axes(size, BY)?, format.map(self::format).transpose()?))
}

pub fn format(text: &str) -> Parsed<Format> {
    words::format(text).map_err(|fault| fault.to_string())
}

pub fn sampler(text: &str) -> Parsed<Sampler> {
    words::sampler(text).map_err(|fault| fault.to_string())
}

pub fn device() -> impl TypedValueParser<Value = DeviceKind> {
    PossibleValuesParser::new(DEVICES.iter().map(|(name, _)| *name))
        .try_map(|name| words::device(&name))
}

pub fn wave_size(text: &str) -> Parsed<u32> {
    words::wave_size(whole(text)?).map_err(|fault| fault.to_string())
}

pub fn wave_sizes(text: &str) -> Parsed<Counts> {
    let text = if text == "all" { "32,4,8,16,64,128" } else { text };
    text.split(',').map(wave_size).collect::<Parsed<_>>().map(Counts)
}

pub fn timeout(text: &str) -> Parsed<Duration> {
    words::timeout(text.trim().parse().unwrap_or(f64::NAN)).map_err(|fault| fault.to_string())
}
