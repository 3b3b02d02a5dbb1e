//! Sampler state.

use groupshared::{AddressMode, Comparison, Filter, Sampler};

use super::node::{Node, Value};
use super::words::choose;
use crate::error::Context;
use crate::{Fault, Result};

/// The names of the filters.
pub const FILTERS: &[(&str, Filter)] = &[("point", Filter::Point), ("linear", Filter::Linear)];

/// The names of the address modes.
pub const ADDRESS_MODES: &[(&str, AddressMode)] = &[
    ("clamp", AddressMode::Clamp),
    ("wrap", AddressMode::Wrap),
    ("mirror", AddressMode::Mirror),
    ("mirror_once", AddressMode::MirrorOnce),
    ("border", AddressMode::Border),
];

/// The names of the comparisons.
pub const COMPARISONS: &[(&str, Comparison)] = &[
    ("never", Comparison::Never),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("less_equal", Comparison::LessEqual),
    ("greater", Comparison::Greater),
    ("not_equal", Comparison::NotEqual),
    ("greater_equal", Comparison::GreaterEqual),
    ("always", Comparison::Always),
];

/// `FILTER,ADDRESS[,COMPARISON]`, such as `linear,clamp`.
pub fn sampler(text: &str) -> Result<Sampler, Fault> {
    let (filter, address, compare) = match text.split(',').collect::<Vec<_>>()[..] {
        [filter, address] => (filter, address, None),
        [filter, address, compare] => (filter, address, Some(compare)),
        _ => return Err(Fault::SamplerWords),
    };
    let filter = choose("filter", filter, FILTERS)?;
    let sampler = Sampler::new(filter, choose("address mode", address, ADDRESS_MODES)?);
    let compare = compare.map(|word| choose("comparison", word, COMPARISONS)).transpose()?;
    Ok(compare.map_or(sampler, |compare| sampler.with_comparison(compare)))
}

pub fn read_sampler(node: &Node) -> Result<Sampler> {
    if let Value::Text(text) = &node.value {
        return sampler(text).at(&node.place);
    }
    let keys =
        ["filter", "address", "border", "lod_bias", "min_lod", "max_lod", "anisotropy", "compare"];
    let table = node.table(&[&keys])?;
    let float = |node: &Node| Ok(node.number()?.to_f64() as f32);
    let filters = table.optional("filter", |node| spread(node, |n| n.choice("filter", FILTERS)))?;
    let [min, mag, mip] = filters.unwrap_or([Filter::Linear; 3]);
    let mode = |node: &Node| node.choice("address mode", ADDRESS_MODES);
    let modes = table.optional("address", |node| spread(node, mode))?;
    let sampler = Sampler::default()
        .with_filters(min, mag, mip)
        .with_address_modes(modes.unwrap_or([AddressMode::Clamp; 3]))
        .with_border(table.or_default("border", |node| spread(node, float))?)
        .with_lod_bias(table.or_default("lod_bias", float)?)
        .with_lod_range(
            table.optional("min_lod", float)?.unwrap_or(f32::MIN),
            table.optional("max_lod", float)?.unwrap_or(f32::MAX),
        )
        .with_anisotropy(table.optional("anisotropy", Node::integer)?.unwrap_or(1));
    let compare = table.optional("compare", |node| node.choice("comparison", COMPARISONS))?;
    Ok(compare.map_or(sampler, |compare| sampler.with_comparison(compare)))
}

/// A list of up to `N` items, whose last stands for the rest.
fn spread<T: Copy, const N: usize>(
    node: &Node,
    read: impl Fn(&Node) -> Result<T>,
) -> Result<[T; N]> {
    match node.each(read)? {
        items if (1..=N).contains(&items.len()) => {
            Ok(std::array::from_fn(|i| items[i.min(items.len() - 1)]))
        }
        _ => Err(node.place.error(Fault::ItemCount { most: N })),
    }
}
