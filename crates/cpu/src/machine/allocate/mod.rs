//! Register allocation: one pass over the blocks in order.
//!
//! A live value is in a register, at home in memory, or both. When registers run out, the value
//! whose next use is furthest away gives up its own, and an instruction that can take a memory
//! operand then reads it at home. Constants are always at home. [`entry`] chooses what is in
//! registers where paths meet, and moves on the edges bring each path into line.
//!
//! Before: the function is in SSA form, in reverse postorder with the blocks of a loop together, and
//! only jumps have arguments. After: every operand is a register or a home, and each jump has the
//! moves that make its target's state, which are still to be put in order.

mod entry;
mod flow;
mod homes;
mod liveness;

use std::ops::Range;

pub(super) use self::flow::Flow;
use self::flow::Position;
pub(super) use self::homes::Homes;
use self::liveness::Liveness;
use super::mir::{Address, Bank, End, Function, Inst, Opcode, Register, Rm, Value};

/// A value at home is loaded, rather than read there, if it is used again within this many
/// instructions. A constant stays in its register for as long.
const SOON: Position = 24;

pub(super) struct Allocation<O> {
    pub steps: Vec<Step<O>>,
    pub blocks: Vec<AllocatedBlock>,
    pub homes: Homes,
}

pub(super) struct AllocatedBlock {
    pub steps: Range<usize>,
    /// Moves that all happen at once, before a jump.
    pub edge: Vec<Move>,
    /// Registers that hold nothing on either side of those moves.
    pub spare: u64,
}

pub(super) enum Step<O> {
    Inst(Inst<O, Register>),
    Move(Move),
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub bank: Bank,
    pub from: Location,
    pub to: Location,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    Register(Register),
    Home(Value),
}

/// The most vectors that are live at once, constants aside.
pub(super) fn live_vectors(function: &Function<impl Opcode>, flow: &Flow) -> u32 {
    let liveness = Liveness::new(function, flow);
    entry::pressure(function, flow, &liveness, 0..=function.blocks.len() - 1)[Bank::Vector as usize]
        .anywhere
}

pub(super) fn allocate<O: Opcode>(function: &Function<O>, flow: &Flow) -> Allocation<O> {
    let (count, liveness) = (function.banks.len(), Liveness::new(function, flow));
    let mut allocator = Allocator {
        function,
        flow,
        liveness: &liveness,
        state: State::EMPTY,
        exits: Vec::with_capacity(function.blocks.len()),
        entries: Vec::with_capacity(function.blocks.len()),
        registers: vec![function.registers.accumulator; count],
        preferred: vec![None; count],
        feeds: vec![None; count],
        has_home: vec![false; count],
        weights: vec![0; count],
        next_uses: [0; 64],
        known_next_uses: 0,
        locked: 0,
        reserved: 0,
        block: 0,
        position: 0,
        steps: Vec::with_capacity(function.instructions.len() * 5 / 4),
    };
    allocator.registers[Value::SCRATCH] = function.registers.scratch;
    for block in &function.blocks {
        if let End::Jump { target, arguments } = &block.end {
            for (&argument, &parameter) in
                arguments.iter().zip(&function.blocks[*target].parameters)
            {
                if !liveness.is_live_after(argument, flow.starts[*target]) {
                    allocator.feeds[argument] = Some(parameter);
                }
            }
        }
    }
    let steps: Vec<_> = (0..function.blocks.len()).map(|block| allocator.block(block)).collect();
    let blocks = steps.into_iter().enumerate().map(|(block, steps)| allocator.edge(block, steps));
    let blocks = blocks.collect();
    let homes = Homes::assign(function, &liveness, &allocator.has_home, &allocator.feeds);
    Allocation { steps: allocator.steps, blocks, homes }
}

/// What the registers hold at one point.
#[derive(Clone)]
struct State {
    holders: [Option<Value>; 64],
    occupied: u64,
    /// The registers whose values are at home too.
    clean: u64,
}

impl State {
    const EMPTY: Self = Self { holders: [None; 64], occupied: 0, clean: 0 };

    fn put(&mut self, register: Register, value: Value, clean: bool) {
        self.holders[usize::from(register.0)] = Some(value);
        self.occupied |= register.bit();
        self.clean = self.clean & !register.bit() | u64::from(clean) << register.0;
    }

    fn release(&mut self, register: Register) {
        self.holders[usize::from(register.0)] = None;
        self.occupied &= !register.bit();
    }

    fn holder(&self, register: Register) -> Option<Value> {
        self.holders[usize::from(register.0)]
    }

    fn is_clean(&self, register: Register) -> bool {
        self.clean & register.bit() != 0
    }

    fn contents(&self) -> impl Iterator<Item = (Register, Value)> {
        Register::each(self.occupied)
            .filter_map(|register| Some((register, self.holder(register)?)))
    }

    /// Looks in the likely register first.
    fn find(&self, value: Value, likely: Register) -> Option<Register> {
        if value.is_pinned() || self.holder(likely) == Some(value) {
            return Some(likely);
        }
        self.holders.iter().position(|&held| held == Some(value)).map(|at| Register(at as u8))
    }
}

struct Allocator<'a, O> {
    function: &'a Function<O>,
    flow: &'a Flow,
    liveness: &'a Liveness,
    state: State,
    /// The state at the end of each block so far.
    exits: Vec<State>,
    /// The state at the start of each block so far that is jumped to.
    entries: Vec<Option<Box<State>>>,
    /// The register that each value had last.
    registers: Vec<Register>,
    /// The register in which a later jump will want a value.
    preferred: Vec<Option<Register>>,
    /// The parameter that a value ends its life as.
    feeds: Vec<Option<Value>>,
    has_home: Vec<bool>,
    /// All zero, but while a loop's uses are being counted.
    weights: Vec<u32>,
    /// The next use of each register's value, for the registers in `known_next_uses`.
    next_uses: [u64; 64],
    known_next_uses: u64,
    /// The registers that the current instruction reads.
    locked: u64,
    /// The registers that the innermost loop needs filled when it goes round.
    reserved: u64,
    block: usize,
    position: Position,
    steps: Vec<Step<O>>,
}

impl<O: Opcode> Allocator<'_, O> {
    fn block(&mut self, index: usize) -> Range<usize> {
        let (function, first_step) = (self.function, self.steps.len());
        let block = &function.blocks[index];
        (self.block, self.position, self.known_next_uses) = (index, self.flow.starts[index], 0);
        self.enter();
        for (register, value) in self.state.contents() {
            self.registers[value] = register;
        }
        self.reserved = self.loop_state().map_or(0, |state| state.occupied);
        for inst in &function.instructions[block.instructions.clone()] {
            self.position += 1;
            self.instruction(*inst);
        }
        if let End::Jump { target, arguments } = &block.end {
            for (&argument, &parameter) in
                arguments.iter().zip(&function.blocks[*target].parameters)
            {
                self.preferred[parameter] = self.hint(parameter).or(self.register(argument));
            }
        }
        self.exits.push(self.state.clone());
        first_step..self.steps.len()
    }

    /// The state at the head of the innermost loop.
    fn loop_state(&self) -> Option<&State> {
        let around = self.flow.loops_around(self.block).next()?;
        self.entries[*around.blocks.start()].as_deref()
    }

    fn instruction(&mut self, mut inst: Inst<O>) {
        self.commute(&mut inst);
        self.locked = 0;
        let is_copy = inst.opcode.is_copy() && inst.mask.is_none();
        if let (true, Rm::Register(source)) = (is_copy, inst.rm) {
            // Tying the source copies it only if it is still needed.
            (inst.tied, inst.rm) = (Some(source), Rm::None);
        }
        inst.for_each_use(|value| self.locked |= self.register(value).map_or(0, Register::bit));
        let first = inst.first.map(|value| self.load(value));
        let mask = inst.mask.map(|value| self.load(value));
        let rm = match inst.rm {
            Rm::None => Rm::None,
            Rm::Memory(address) => Rm::Memory(self.load_address(address)),
            Rm::Broadcast(address) => Rm::Broadcast(self.load_address(address)),
            Rm::Register(value) | Rm::Home(value) => {
                if !inst.opcode.reads_homes() || self.is_worth_a_register(value) {
                    Rm::Register(self.load(value))
                } else {
                    Rm::Home(value)
                }
            }
        };
        let tied = inst.tied.zip(inst.result).map(|(tied, result)| self.load_tied(tied, result));
        self.known_next_uses &= !self.locked;
        inst.for_each_use(|value| {
            if let Some(register) = self.expiring(value) {
                self.state.release(register);
            }
        });
        self.locked = 0;
        let result = inst.result.map(|result| {
            if result.is_pinned() {
                return self.registers[result];
            }
            let register = tied.unwrap_or_else(|| self.take_register(result));
            if self.liveness.is_live_after(result, self.position) {
                self.put(register, result, false);
            }
            register
        });
        if is_copy {
            return;
        }
        let Inst { opcode, length, immediate, .. } = inst;
        self.steps.push(Step::Inst(Inst {
            opcode,
            length,
            result,
            tied,
            first,
            rm,
            mask,
            immediate,
        }));
    }

    /// Reorders operands so that one which expires is overwritten, and one at home is read there.
    fn commute(&self, inst: &mut Inst<O>) {
        let rotates = inst.opcode.rotates();
        if !rotates && !inst.opcode.commutes() {
            return;
        }
        // Zero if overwriting it needs a copy, and the most if it also lands where it is wanted.
        let hint = inst.result.and_then(|result| self.hint(result));
        let fitness = |value| match self.expiring(value) {
            Some(register) => 2 + u8::from(Some(register) == hint),
            None => u8::from(self.register(value).is_none()),
        };
        let is_home = |value| self.register(value).is_none();
        let Rm::Register(rm) = &mut inst.rm else {
            if let (true, None, Some(tied), Some(first)) =
                (rotates, inst.mask, &mut inst.tied, &mut inst.first)
                && fitness(*first) > fitness(*tied)
            {
                std::mem::swap(tied, first);
                inst.opcode = inst.opcode.with_tied_from(1);
            }
            return;
        };
        match (&mut inst.tied, &mut inst.first) {
            (Some(tied), Some(first)) if rotates && inst.mask.is_none() => {
                // The new place of the tied operand decides the form.
                let operands = [*tied, *first, *rm];
                let mut order = [0, 1, 2];
                let best = order.into_iter().rev().max_by_key(|&place| fitness(operands[place]));
                order.swap(0, best.unwrap_or(0));
                if inst.opcode.reads_homes()
                    && is_home(operands[order[1]])
                    && !is_home(operands[order[2]])
                {
                    order.swap(1, 2);
                }
                [*tied, *first, *rm] = order.map(|place| operands[place]);
                let place = order.iter().position(|&operand| operand == 0).unwrap_or(0);
                inst.opcode = inst.opcode.with_tied_from(place);
            }
            (_, Some(first)) if is_home(*first) && !is_home(*rm) => std::mem::swap(first, rm),
            (Some(tied), None) if fitness(*rm) > fitness(*tied) => std::mem::swap(tied, rm),
            _ => {}
        }
    }

    fn register(&self, value: Value) -> Option<Register> {
        let last = self.registers[value];
        (self.state.holder(last) == Some(value) || value.is_pinned()).then_some(last)
    }

    fn is_constant(&self, value: Value) -> bool {
        self.function.constants[value].is_some()
    }

    /// The register of a value, if it is not wanted there after this instruction.
    fn expiring(&self, value: Value) -> Option<Register> {
        self.register(value).filter(|&register| {
            if self.is_constant(value) {
                self.loop_state().is_none_or(|state| state.holder(register) != Some(value))
                    && !self.liveness.is_used_within(value, self.position, SOON)
            } else {
                !self.liveness.is_live_after(value, self.position)
            }
        })
    }

    fn free(&self, bank: Bank) -> u64 {
        self.function.registers.allocatable[bank as usize] & !self.state.occupied & !self.locked
    }

    fn is_worth_a_register(&self, value: Value) -> bool {
        let bank = self.function.banks[value];
        self.register(value).is_some()
            || (bank == Bank::General && self.is_constant(value))
            || (self.free(bank).count_ones() > 2
                && self.liveness.is_used_within(value, self.position, SOON))
    }

    fn put(&mut self, register: Register, value: Value, clean: bool) {
        self.state.put(register, value, clean);
        self.registers[value] = register;
        self.known_next_uses &= !register.bit();
    }

    /// Brings a value into a register for the current instruction.
    fn load(&mut self, value: Value) -> Register {
        let register = self.register(value).unwrap_or_else(|| {
            let register = self.take_register(value);
            self.copy(value, Location::Home(value), Location::Register(register));
            self.put(register, value, true);
            register
        });
        self.locked |= register.bit();
        register
    }

    fn load_address(&mut self, address: Address) -> Address<Register> {
        let Address { base, index, scale, displacement } = address;
        let (base, index) = (self.load(base), index.map(|index| self.load(index)));
        Address { base, index, scale, displacement }
    }

    /// A register that holds `tied` now and may be overwritten with `result`.
    fn load_tied(&mut self, tied: Value, result: Value) -> Register {
        if let Some(register) = self.expiring(tied) {
            return register;
        }
        // If the tied value is the one to be evicted, it need not be copied.
        let source = self.register(tied);
        self.locked &= !source.map_or(0, Register::bit);
        self.known_next_uses &= !source.map_or(0, Register::bit);
        let register = self.take_register(result);
        if source != Some(register) {
            let from = source.map_or(Location::Home(tied), Location::Register);
            self.copy(tied, from, Location::Register(register));
        }
        register
    }

    fn copy(&mut self, value: Value, from: Location, to: Location) {
        self.steps.push(Step::Move(Move { bank: self.function.banks[value], from, to }));
    }

    /// The register that would save a move later.
    fn hint(&self, value: Value) -> Option<Register> {
        const REACH: usize = 8;
        std::iter::successors(Some(value), |&value| self.feeds[value])
            .take(REACH)
            .find_map(|value| self.preferred[value])
    }

    /// One of a set of registers, not empty, for a value.
    fn pick(&self, set: u64, value: Value) -> Register {
        let hinted = self.hint(value).map_or(0, Register::bit);
        let choices = [set & hinted, set & !self.reserved].into_iter().find(|&set| set != 0);
        Register(choices.unwrap_or(set).trailing_zeros() as u8)
    }

    /// An empty register for a value, by eviction if need be.
    fn take_register(&mut self, value: Value) -> Register {
        let bank = self.function.banks[value];
        let free = self.free(bank);
        if free != 0 {
            return self.pick(free, value);
        }
        let (mut victim, mut furthest) = (None, 0);
        for register in
            Register::each(self.function.registers.allocatable[bank as usize] & !self.locked)
        {
            let distance = self.next_use(register).saturating_sub(self.position.into());
            // Evicting a clean value takes a load, where another takes a store too.
            let score = (distance + 1) << u8::from(self.state.is_clean(register));
            if score > furthest {
                (victim, furthest) = (Some(register), score);
            }
        }
        let register = victim.expect("no instruction needs a whole bank");
        if let Some(evicted) =
            self.state.holder(register).filter(|_| !self.state.is_clean(register))
        {
            self.has_home[evicted] = true;
            self.copy(evicted, Location::Register(register), Location::Home(evicted));
        }
        self.state.release(register);
        register
    }

    fn next_use(&mut self, register: Register) -> u64 {
        if self.known_next_uses & register.bit() == 0 {
            self.known_next_uses |= register.bit();
            let next = self.state.holder(register).map(|value| self.next_use_of(value));
            self.next_uses[usize::from(register.0)] = next.unwrap_or(0);
        }
        self.next_uses[usize::from(register.0)]
    }

    fn next_use_of(&self, value: Value) -> u64 {
        let cold = self.function.blocks[self.block].cold;
        self.liveness.next_use(self.flow, value, (self.block, self.position), cold)
    }

    /// Completes a block with the moves that its jump needs.
    fn edge(&mut self, block: usize, steps: Range<usize>) -> AllocatedBlock {
        let End::Jump { target, ref arguments } = self.function.blocks[block].end else {
            return AllocatedBlock { steps, edge: Vec::new(), spare: 0 };
        };
        let exit = &self.exits[block];
        let entry = self.entries[target].as_deref().expect("the block is jumped to");
        let start = self.flow.starts[target];
        let is_parameter = |value| self.liveness.definitions[value] == start;
        let locate = |state: &State, value, likely| {
            state.find(value, likely).map_or(Location::Home(value), Location::Register)
        };
        let mut edge = Vec::new();
        let mut add = |value: Value, from, to| {
            if from != to {
                if let Location::Home(owner) = to {
                    self.has_home[owner] = true;
                }
                edge.push(Move { bank: self.function.banks[value], from, to });
            }
        };
        for (&argument, &parameter) in
            arguments.iter().zip(&self.function.blocks[target].parameters)
        {
            if self.liveness.is_live_after(parameter, start) {
                let from = locate(exit, argument, self.registers[argument]);
                add(parameter, from, locate(entry, parameter, self.registers[parameter]));
            }
        }
        for (register, value) in entry.contents().filter(|&(_, value)| !is_parameter(value)) {
            add(value, locate(exit, value, register), Location::Register(register));
        }
        for (register, value) in exit.contents() {
            if !exit.is_clean(register)
                && !is_parameter(value)
                && self.liveness.is_live_after(value, start)
                && entry.find(value, register).is_none_or(|there| entry.is_clean(there))
            {
                add(value, Location::Register(register), Location::Home(value));
            }
        }
        AllocatedBlock { steps, edge, spare: !(exit.occupied | entry.occupied) }
    }
}
