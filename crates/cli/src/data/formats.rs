//! Choosing texel formats.

use groupshared::{Encoding, Format};

use super::Kind;
use crate::error::suggestion;

pub fn parse_format(name: &str) -> Result<Format, String> {
    Format::from_name(name.trim()).ok_or_else(|| {
        let upper = name.to_ascii_uppercase();
        if upper.contains("BC") {
            return format!("`{name}` is block-compressed; such files are decoded when read");
        }
        let known = Format::ALL.iter().map(|format| format.name());
        let hint = suggestion(upper.trim_start_matches("DXGI_FORMAT_"), known);
        let example = "; formats have DXGI's names, such as `r8g8b8a8_unorm`";
        format!("unknown format `{name}`{}", if hint.is_empty() { example } else { &hint })
    })
}

/// The smallest format with at least so many channels of a kind, red first.
pub fn format_of(kind: Kind, channels: usize) -> Option<Format> {
    let suffix = match kind {
        Kind::Unorm8 => "UNORM",
        Kind::Float(_) => "FLOAT",
        Kind::Int(_) => "SINT",
        Kind::Uint(_) | Kind::Bool(_) => "UINT",
        Kind::Channel(..) => return None,
    };
    let bits = kind.size() * 8;
    (channels..=4).find_map(|count| {
        let name: String = "RGBA".chars().take(count).map(|c| format!("{c}{bits}")).collect();
        Format::from_name(&format!("{name}_{suffix}"))
    })
}

/// The format whose values are the stored ones, with no curve applied.
pub fn without_srgb(format: Format) -> Format {
    format.name().strip_suffix("_SRGB").and_then(Format::from_name).unwrap_or(format)
}

pub fn is_integer_format(format: Format) -> bool {
    matches!(format.encoding(), Encoding::Uint | Encoding::Sint)
}
