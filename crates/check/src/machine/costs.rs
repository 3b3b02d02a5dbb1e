//! Counts what each statement would cost a plain GPU.
//!
//! That GPU issues one scalar operation at a time to a whole wave. Its groupshared memory has 32 banks
//! of a word, each of which serves one address at a time. It fetches resources in sectors of 32 bytes,
//! which for a texture are small tiles. It has no caches to speak of, and hides all latency.

use std::ops::AddAssign;

use groupshared_ir::{
    BinaryOp, Expression, Place, ResourceKind, Space, Span, Statement, StatementKind, UnaryOp,
    Value,
};
use rustc_hash::FxHashMap;

use super::Machine;
use super::control::Flow;
use super::observer::{Touch, Touched};

const BANKS: u64 = 32;
const SECTOR: u64 = 32;
/// How many operations could be issued in the time of a transcendental, a division, one turn of the
/// banks or a stray sector.
const SLOW: u64 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// On scalars, by running threads.
    pub operations: u64,
    /// The operations that threads sat out, here or elsewhere, because of this.
    pub idle_lanes: u64,
    /// To and from buffers and textures.
    pub bytes: u64,
    /// Turns of the banks beyond the fewest that could serve the accesses.
    pub bank_conflicts: u64,
    /// Sectors beyond those that neighbouring addresses would take.
    pub uncoalesced: u64,
    /// All of it, in the time that one lane takes for one operation.
    pub time: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.operations += other.operations;
        self.idle_lanes += other.idle_lanes;
        self.bytes += other.bytes;
        self.bank_conflicts += other.bank_conflicts;
        self.uncoalesced += other.uncoalesced;
        self.time += other.time;
    }
}

#[derive(Clone, Default)]
pub struct Costs {
    pub by_place: FxHashMap<Span, Cost>,
    /// The lanes that were active last, and how many of their waves' others each statement has parked.
    active: Vec<usize>,
    idle: Vec<(Span, u64)>,
    /// Of one wave's access.
    addresses: Vec<u64>,
}

impl<'a> Machine<'a> {
    pub(super) fn note_costs(&self, costs: &mut Costs, statement: &'a Statement, flow: &Flow<'a>) {
        let (lanes, mut cost) = (&flow.active, Cost::default());
        let (count, weight) = match (self.touch(statement), &statement.kind) {
            (Some(touch), _) if self.note_access(costs, &mut cost, touch, lanes) => (1, 1),
            (None, &StatementKind::Let(value)) => self.operations(value, &mut cost, lanes),
            (None, StatementKind::Barrier(_)) => (1, SLOW),
            _ => (0, 0),
        };
        if count == 0 {
            // The same lanes may be running for another reason by the next operation.
            if matches!(statement.kind, StatementKind::If { .. } | StatementKind::Switch { .. }) {
                costs.active.clear();
            }
            return;
        }
        cost.operations = count * lanes.len() as u64;
        cost.time += cost.operations * weight;
        *costs.by_place.entry(statement.span).or_default() += cost;
        if costs.active != *lanes {
            costs.active.clone_from(lanes);
            self.blame_idle_lanes(&mut costs.idle, flow);
        }
        for &(cause, idle) in &costs.idle {
            let cost = costs.by_place.entry(cause).or_default();
            cost.idle_lanes += count * idle;
            cost.time += count * idle * weight;
        }
    }

    /// Lanes that the group lacks are blamed on the entry point.
    fn blame_idle_lanes(&self, idle: &mut Vec<(Span, u64)>, flow: &Flow<'a>) {
        let (size, threads) = (self.program.wave_size, self.module.threads_per_group() as usize);
        idle.clear();
        for wave in self.waves(&flow.active).filter(|wave| wave.len() < size) {
            let (first, mut active) = (wave[0] - wave[0] % size, wave.iter().peekable());
            for lane in (first..first + size).filter(|lane| active.next_if_eq(&lane).is_none()) {
                let cause = match lane < threads {
                    true => self.departure(lane, flow).0.span,
                    false => self.module.functions[self.module.entry].span,
                };
                match idle.iter_mut().find(|(known, _)| *known == cause) {
                    Some((_, count)) => *count += 1,
                    None => idle.push((cause, 1)),
                }
            }
        }
    }

    fn waves<'l>(&self, lanes: &'l [usize]) -> impl Iterator<Item = &'l [usize]> + use<'l> {
        let shift = self.program.wave_size.trailing_zeros();
        lanes.chunk_by(move |a, b| a >> shift == b >> shift)
    }

    /// How many each lane does, and how slow they are.
    fn operations(&self, value: Value, cost: &mut Cost, lanes: &[usize]) -> (u64, u64) {
        use UnaryOp::*;
        let components = |value| u64::from(self.type_of(value).components);
        match self.frame.function.values[value].expression {
            _ if self.frame.homes[value.index()].is_in_place => (0, 0),
            Expression::Builtin(_) | Expression::Unary(Negate | Abs | Saturate, _) => (0, 0),
            Expression::Unary(
                Sqrt | Rsqrt | Exp2 | Log2 | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh
                | Tanh,
                _,
            )
            | Expression::Binary(BinaryOp::Pow, ..)
            | Expression::Wave(_) => (components(value), SLOW),
            // A compiler does without dividing by a constant.
            Expression::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor)
                if self.frame.function.values[divisor].expression.constant().is_none() =>
            {
                (components(value), SLOW)
            }
            Expression::Dot(operand, _) => (components(operand), 1),
            Expression::Sample(ref sample) => {
                let image = |&lane: &usize| self.image(self.resource_in(sample.texture, lane)?);
                cost.bytes =
                    lanes.iter().filter_map(image).map(|it| u64::from(it.format.bytes)).sum();
                cost.time = cost.bytes / SECTOR * self.program.wave_size as u64;
                (1, 2 * SLOW)
            }
            _ => (components(value), 1),
        }
    }

    /// Whether it goes to memory at all, as one to a local or a constant does not.
    fn note_access(
        &self,
        costs: &mut Costs,
        cost: &mut Cost,
        touch: Touch<'a>,
        lanes: &[usize],
    ) -> bool {
        let (size, addresses) = (u64::from(self.type_of(touch.value).size()), &mut costs.addresses);
        let strides = match touch.target {
            Touched::Variable(place) => match self.shared_strides(place) {
                Some(strides) => strides,
                None => return false,
            },
            Touched::Buffer(address) => {
                let resource = self.module.choices(self.frame.function, address.resource)[0];
                let is_constant =
                    matches!(self.module.resources[resource].kind, ResourceKind::Constants { .. });
                if is_constant || self.program.footprints[resource.index()].is_hidden {
                    return false;
                }
                Vec::new()
            }
            Touched::Texel { .. } => Vec::new(),
        };
        for wave in self.waves(lanes) {
            addresses.clear();
            let slots = match touch.target {
                Touched::Variable(place) => {
                    for &lane in wave {
                        let steps = self.axes(place).zip(&strides);
                        let start: u64 = steps
                            .map(|((it, _), &by)| u64::from(self.word_in(it, lane)) * by)
                            .sum();
                        addresses.extend(start / 4..(start + size).div_ceil(4));
                    }
                    bank_time(addresses, touch.is_atomic, cost)
                }
                Touched::Buffer(address) => {
                    for (resource, start) in
                        wave.iter().filter_map(|&lane| self.byte_in(address, lane))
                    {
                        let sectors = start / SECTOR..(start + size).div_ceil(SECTOR);
                        addresses
                            .extend(sectors.map(|sector| sector | (resource.index() as u64) << 48));
                    }
                    // A run that starts within a sector takes one more.
                    sector_time(addresses, size * wave.len() as u64, |fewest| fewest + 1, cost)
                }
                Touched::Texel { resource, coordinate, .. } => {
                    let mut bytes = 0;
                    for &lane in wave {
                        let Some(image) =
                            self.resource_in(resource, lane).and_then(|it| self.image(it))
                        else {
                            continue;
                        };
                        let [x, y, z] =
                            image.position(self.registers.vector(self.register(coordinate), lane));
                        let texels = (SECTOR as u32 / image.format.bytes).ilog2();
                        let down = if image.size(0)[1] > 1 { texels / 2 } else { 0 };
                        let [x, y, z] = [x >> (texels - down), y >> down, z].map(u64::from);
                        addresses.push(x ^ y << 32 ^ z << 48);
                        bytes += u64::from(image.format.bytes);
                    }
                    // A row of texels uses part of each tile, and a block may straddle them.
                    sector_time(addresses, bytes, |fewest| 4 * fewest, cost)
                }
            };
            cost.time += slots * self.program.wave_size as u64;
        }
        true
    }

    /// The bytes that each index of a groupshared place steps, as the source lays the variable out.
    fn shared_strides(&self, place: &Place) -> Option<Vec<u64>> {
        let variable = &self.module.variables[place.variable];
        (variable.space == Space::GroupShared).then(|| {
            let own = (1..=variable.dimensions.len()).map(|inner| {
                variable.ty.size() * variable.dimensions[inner..].iter().product::<u32>()
            });
            let strides =
                variable.part.map_or_else(|| own.collect(), |it| self.module.debug.strides(it));
            strides.into_iter().chain([variable.ty.scalar.size()]).map(u64::from).collect()
        })
    }
}

/// Lanes that read or write one word share a turn, but each atomic takes its own.
fn bank_time(words: &mut Vec<u64>, is_atomic: bool, cost: &mut Cost) -> u64 {
    if !is_atomic {
        words.sort_unstable();
        words.dedup();
    }
    let mut by_bank = [0; BANKS as usize];
    words.iter().for_each(|word| by_bank[(word % BANKS) as usize] += 1);
    let turns = by_bank.into_iter().max().unwrap_or(0);
    cost.bank_conflicts += turns - (words.len() as u64).div_ceil(BANKS);
    turns * SLOW
}

/// `allowed` says how many sectors count as coalesced, given the fewest that could hold the bytes.
fn sector_time(
    sectors: &mut Vec<u64>,
    bytes: u64,
    allowed: fn(u64) -> u64,
    cost: &mut Cost,
) -> u64 {
    sectors.sort_unstable();
    sectors.dedup();
    let stray = (sectors.len() as u64).saturating_sub(allowed(bytes.div_ceil(SECTOR)));
    (cost.bytes, cost.uncoalesced) = (cost.bytes + bytes, cost.uncoalesced + stray);
    sectors.len() as u64 + stray * (SLOW - 1)
}
