//! Chooses what is in registers at the start of a block.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::flow::{Flow, Loop};
use super::liveness::Liveness;
use super::{Allocator, State};
use crate::machine::mir::{Bank, End, Function, Opcode, Value};

/// The most values of one bank that are live at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Pressure {
    hot: u32,
    pub anywhere: u32,
}

/// The pressure on each bank from the values that a run of blocks defines.
pub(super) fn pressure(
    function: &Function<impl Opcode>,
    flow: &Flow,
    liveness: &Liveness,
    blocks: RangeInclusive<usize>,
) -> [Pressure; 3] {
    let (start, end) = (flow.starts[*blocks.start()], flow.starts[blocks.end() + 1]);
    let mut changes = vec![[0i32; 3]; (end - start) as usize + 1];
    for block in &function.blocks[blocks.clone()] {
        let results = function.instructions[block.instructions.clone()].iter().map(|it| it.result);
        let defined = block.parameters.iter().copied().chain(results.flatten());
        for value in defined.filter(|value| !value.is_pinned()) {
            let bank = function.banks[value] as usize;
            for range in liveness.ranges(value).iter().take_while(|range| range.start < end) {
                changes[(range.start - start) as usize][bank] += 1;
                changes[(range.end.min(end) - start) as usize][bank] -= 1;
            }
        }
    }
    let (mut live, mut pressures) = ([0; 3], [Pressure::default(); 3]);
    for block in blocks {
        let positions = flow.starts[block] - start..flow.starts[block + 1] - start;
        let mut peaks = [0; 3];
        for change in &changes[positions.start as usize..positions.end as usize] {
            for bank in 0..3 {
                live[bank] += change[bank];
                peaks[bank] = peaks[bank].max(live[bank]);
            }
        }
        for (pressure, peak) in pressures.iter_mut().zip(peaks) {
            pressure.anywhere = pressure.anywhere.max(peak as u32);
            if !function.blocks[block].cold {
                pressure.hot = pressure.hot.max(peak as u32);
            }
        }
    }
    pressures
}

impl<O: Opcode> Allocator<'_, O> {
    /// Sets the state for the start of the current block.
    pub(super) fn enter(&mut self) {
        let (flow, blocks) = (self.flow, &self.function.blocks);
        self.locked = 0;
        // The path that needs no moves: a hot one, and one that did not just skip the others.
        let leader = flow.forward_predecessors(self.block).max_by_key(|&from| {
            let is_skip = blocks[from].instructions.is_empty() && self.entries[from].is_none();
            (!blocks[from].cold, !is_skip)
        });
        let Some(leader) = leader else {
            self.put(self.function.registers.arguments, Value::ARGUMENTS, false);
            return self.entries.push(None);
        };
        self.state = self.exits[leader].clone();
        for (register, value) in self.exits[leader].contents() {
            if !self.liveness.is_live_after(value, self.position) {
                self.state.release(register);
            }
        }
        if let End::Branch { .. } = blocks[leader].end {
            return self.entries.push(None);
        }
        match flow.loop_headed_by(self.block) {
            Some(entered) => self.enter_loop(entered, leader),
            None => self.merge(leader),
        }
        self.entries.push(Some(Box::new(self.state.clone())));
    }

    fn merge(&mut self, leader: usize) {
        let blocks = &self.function.blocks;
        let is_hot = |from: &usize| !blocks[*from].cold || blocks[leader].cold;
        let others = || self.flow.forward_predecessors(self.block).filter(|&from| from != leader);
        for (register, value) in self.state.clone().contents() {
            for from in others().filter(is_hot) {
                match self.exits[from].find(value, register) {
                    Some(there) if self.exits[from].is_clean(there) => {}
                    Some(_) => self.state.clean &= !register.bit(),
                    // Not worth loading on a guess.
                    None if self.exits[leader].is_clean(register) => self.state.release(register),
                    None => {}
                }
            }
        }
        let mut wanted = self.live_parameters();
        wanted.retain(|&(_, place)| {
            self.flow.forward_predecessors(self.block).filter(is_hot).any(|from| {
                let argument = blocks[from].end.arguments()[place];
                self.is_constant(argument)
                    || self.exits[from].find(argument, self.registers[argument]).is_some()
            })
        });
        self.place_parameters(leader, wanted);
    }

    /// The parameters that something uses, each with its place in the list.
    fn live_parameters(&self) -> Vec<(Value, usize)> {
        let parameters = self.function.blocks[self.block].parameters.iter().copied().zip(0..);
        parameters.filter(|&(value, _)| self.liveness.is_live_after(value, self.position)).collect()
    }

    /// Gives registers to parameters while there are any: if possible, those of their arguments.
    fn place_parameters(&mut self, leader: usize, mut parameters: Vec<(Value, usize)>) {
        let arguments = self.function.blocks[leader].end.arguments();
        parameters.retain(|&(parameter, place)| {
            let (argument, free) = (arguments[place], self.free(self.function.banks[parameter]));
            let inherited = self.exits[leader].find(argument, self.registers[argument]);
            let inherited = inherited.filter(|register| free & register.bit() != 0);
            inherited.inspect(|&register| self.put(register, parameter, false)).is_none()
        });
        for (parameter, _) in parameters {
            self.place_if_room(parameter, false);
        }
    }

    fn place_if_room(&mut self, value: Value, clean: bool) {
        let free = self.free(self.function.banks[value]);
        if free != 0 {
            self.put(self.pick(free, value), value, clean);
        }
    }

    /// A loop's own values come first. The registers that they leave go to the values from outside
    /// that it uses most, and only then to those that merely outlive it.
    fn enter_loop(&mut self, entered: &Loop, leader: usize) {
        let function = self.function;
        let pressures = pressure(function, self.flow, self.liveness, entered.blocks.clone());
        let invariants = self.invariants(entered);
        let mut bystanders: Vec<_> = self.state.contents().map(|(_, value)| value).collect();
        bystanders.retain(|value| !self.is_constant(*value) && !invariants.contains(value));
        bystanders.sort_by_cached_key(|&value| self.next_use_of(value));
        let mut parameters = self.live_parameters();
        parameters.sort_by_cached_key(|&(value, _)| self.next_use_of(value));

        let before = std::mem::replace(&mut self.state, State::EMPTY);
        let (mut placed, mut to_load) = (Vec::new(), Vec::new());
        for bank in Bank::ALL {
            let in_bank = |value: &&Value| function.banks[**value] == bank;
            let registers = function.registers.allocatable[bank as usize].count_ones() as usize;
            let Pressure { hot, anywhere } = pressures[bank as usize];
            let own = if function.blocks[self.block].cold { anywhere } else { hot } as usize;
            let outsiders = || invariants.iter().chain(&bystanders).filter(in_bank);
            // If not all fit, one register is kept for those that have to be loaded.
            let is_tight = own + outsiders().count() >= registers;
            let needs_loads = own + invariants.iter().filter(in_bank).count() > registers;
            let room = registers.saturating_sub(own + usize::from(needs_loads));
            // Storing now saves storing in every iteration.
            let may_be_evicted = is_tight || anywhere as usize + outsiders().count() >= registers;
            for &value in outsiders().take(room) {
                match before.find(value, self.registers[value]) {
                    Some(at) => self.put(at, value, may_be_evicted || before.is_clean(at)),
                    None => to_load.push(value),
                }
            }
            let carried = || parameters.iter().filter(|(value, _)| in_bank(&value));
            // The peak is seldom at the head, and eviction deals with the rest where it is.
            let excess = own.saturating_sub(registers) / 2;
            placed.extend(carried().take(carried().count().saturating_sub(excess)));
        }
        self.place_parameters(leader, placed);
        to_load.into_iter().for_each(|value| self.place_if_room(value, true));
        for (register, value) in self.state.contents() {
            self.preferred[value] = Some(register);
        }
    }

    /// The values from outside that the hot code of a loop uses, the most used first.
    fn invariants(&mut self, entered: &Loop) -> Vec<Value> {
        let (function, mut found) = (self.function, Vec::new());
        for index in entered.blocks.clone() {
            let block = &function.blocks[index];
            if block.cold && !function.blocks[self.block].cold {
                continue;
            }
            let weight =
                if self.flow.innermost[index] == self.flow.innermost[self.block] { 2 } else { 16 };
            for inst in &function.instructions[block.instructions.clone()] {
                inst.for_each_use(|value| {
                    let is_constant = function.constants[value].is_some();
                    if self.liveness.definitions[value] < entered.positions.start
                        && !value.is_pinned()
                        && !(is_constant && entered.has_inner_loops)
                    {
                        if self.weights[value] == 0 {
                            found.push(value);
                        }
                        self.weights[value] += weight >> u8::from(is_constant);
                    }
                });
            }
        }
        found.sort_by_key(|&value| Reverse(self.weights[value]));
        found.iter().for_each(|&value| self.weights[value] = 0);
        found
    }
}
