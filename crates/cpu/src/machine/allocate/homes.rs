//! Gives the values that are spilled their homes in the frame.
//!
//! The arguments and parameters through which one variable flows form a web. Its members share a
//! home wherever they are not live together, so that a variable in memory needs no copying.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::flow::Position;
use super::liveness::Liveness;
use crate::machine::mir::{Bank, Function, Opcode, Value, frame};

pub(in crate::machine) struct Homes {
    /// For each spilled value, its home among those of its size.
    numbers: Vec<u32>,
    vector_homes: u32,
    small_homes: u32,
    vector_bytes: u32,
    pub spilled_values: u32,
}

/// The size of a home for a general or mask register.
const SMALL: u32 = 8;

/// The homes of one size.
#[derive(Default)]
struct Pool {
    /// Each with the position from which it is free again.
    homes: BinaryHeap<Reverse<(Position, u32)>>,
}

impl Pool {
    fn take(&mut self, start: Position, end: Position) -> u32 {
        let home = match self.homes.peek() {
            Some(&Reverse((free, home))) if free < start => {
                self.homes.pop();
                home
            }
            _ => self.homes.len() as u32,
        };
        self.homes.push(Reverse((end, home)));
        home
    }
}

#[derive(Default)]
struct Web {
    end: Position,
    home: Option<u32>,
    /// The members in that home that may still be live.
    tenants: SmallVec<[Value; 4]>,
}

impl Homes {
    pub(super) fn assign(
        function: &Function<impl Opcode>,
        liveness: &Liveness,
        has_home: &[bool],
        feeds: &[Option<Value>],
    ) -> Self {
        let values = || (0..has_home.len()).map(Value::new);
        let mut parents: Vec<_> = values().collect();
        for (argument, parameter) in values().zip(feeds) {
            if let Some(parameter) = *parameter {
                let (child, parent) = (root(&mut parents, argument), root(&mut parents, parameter));
                parents[child] = parent;
            }
        }
        let spilled: Vec<_> = values().filter(|value| has_home[value.index()]).collect();
        let mut webs = FxHashMap::<Value, Web>::default();
        for &value in &spilled {
            let web = webs.entry(root(&mut parents, value)).or_default();
            web.end = web.end.max(liveness.end(value));
        }
        let (mut vectors, mut small) = (Pool::default(), Pool::default());
        let mut numbers = vec![0; has_home.len()];
        for &value in &spilled {
            let pool =
                if function.banks[value] == Bank::Vector { &mut vectors } else { &mut small };
            let web = webs.entry(root(&mut parents, value)).or_default();
            let start = liveness.definitions[value];
            web.tenants.retain(|tenant| liveness.end(*tenant) > start);
            // Of two values in SSA form that are live together, one is live where the other starts.
            numbers[value] = if web.tenants.iter().any(|&it| liveness.is_live_after(it, start)) {
                pool.take(start, liveness.end(value))
            } else {
                web.tenants.push(value);
                *web.home.get_or_insert_with(|| pool.take(start, web.end))
            };
        }
        Self {
            numbers,
            vector_homes: vectors.homes.len() as u32,
            small_homes: small.homes.len() as u32,
            vector_bytes: function.registers.vector_bytes.into(),
            spilled_values: spilled.len() as u32,
        }
    }

    /// From the scratch pointer. Vectors come first, where EVEX reaches them with one byte.
    pub fn displacement(&self, value: Value, bank: Bank) -> i32 {
        let count = self.numbers[value] + 1;
        let depth = match bank {
            Bank::Vector => count * self.vector_bytes,
            _ => self.vector_homes * self.vector_bytes + count * SMALL,
        };
        frame::LOWEST - depth as i32
    }

    /// The size of the whole frame: a multiple of 64.
    pub fn frame_bytes(&self) -> u32 {
        let homes = self.vector_homes * self.vector_bytes + self.small_homes * SMALL;
        frame::LOWEST.unsigned_abs() + homes.next_multiple_of(64)
    }
}

#[expect(clippy::ptr_arg, reason = "only a `Vec` is indexed by values")]
fn root(parents: &mut Vec<Value>, mut value: Value) -> Value {
    while parents[value] != value {
        parents[value] = parents[parents[value]];
        value = parents[value];
    }
    value
}
