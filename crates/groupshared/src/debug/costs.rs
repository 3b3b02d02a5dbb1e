//! What the lines of a shader cost.

use std::collections::BTreeMap;

use groupshared_check::Cost;
use groupshared_ir::{Module, Span};

use super::Position;

/// What one line would cost a plain GPU, over all the threads of a dispatch.
///
/// These are counts from a model, with waves of the device's [size](crate::DeviceOptions::wave_size),
/// 32 banks of groupshared memory, sectors of 32 bytes and no cache. The shader is not optimised first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCost {
    /// The file's path or name.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// The line, without its indentation.
    pub text: String,
    /// All that follows in one figure, whose unit is one operation by one thread.
    pub cost: u64,
    /// On scalars, by running threads.
    pub operations: u64,
    /// The operations that threads sat out while others of their wave ran, anywhere, because this
    /// line's branch, loop or `return` had parted them. The entry point's line has the lanes that a
    /// group leaves empty.
    pub idle_lanes: u64,
    /// To and from buffers and textures, other than constants.
    pub bytes: u64,
    /// The further turns that waves took because they wanted several words of one bank.
    pub bank_conflicts: u64,
    /// The sectors that waves fetched beyond those that neighbouring addresses would take.
    pub uncoalesced: u64,
}

impl LineCost {
    pub(crate) fn of(costs: Vec<(Span, Cost)>, module: &Module) -> Vec<Self> {
        let line = |(span, cost): (Span, Cost)| {
            let at = Position::of(span, &module.sources);
            let Cost { operations, idle_lanes, bytes, bank_conflicts, uncoalesced, time: cost } =
                cost;
            let (file, line, text) = (at.file.into(), at.line, at.short_text());
            Self {
                file,
                line,
                text,
                cost,
                operations,
                idle_lanes,
                bytes,
                bank_conflicts,
                uncoalesced,
            }
        };
        Self::totals(costs.into_iter().map(line))
    }

    /// Adds up the costs of each line, as from several dispatches. The dearest comes first.
    pub fn totals(costs: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut by_line = BTreeMap::<_, Self>::new();
        for more in costs {
            let (file, line, text) = (more.file, more.line, more.text);
            let total = by_line.entry((file.clone(), line)).or_insert(Self {
                file,
                line,
                text,
                ..Self::default()
            });
            total.cost += more.cost;
            total.operations += more.operations;
            total.idle_lanes += more.idle_lanes;
            total.bytes += more.bytes;
            total.bank_conflicts += more.bank_conflicts;
            total.uncoalesced += more.uncoalesced;
        }
        let mut totals: Vec<_> = by_line.into_values().collect();
        totals.sort_by_key(|total| std::cmp::Reverse(total.cost));
        totals
    }
}
