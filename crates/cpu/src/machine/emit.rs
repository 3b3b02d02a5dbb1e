//! Lays the blocks out, and has an assembler write them.

use super::allocate::{Allocation, Flow, Location, Move, Step};
use super::mir::{Condition, End, Function, Inst, Opcode, Register, Rm, Value};
use super::moves::{Place, Transfer, sequence};
use crate::code::MachineCode;

/// Writes one processor's machine code.
pub(crate) trait Assembler<O> {
    /// Starts a kernel that uses so many bytes below its scratch pointer, in about so many steps.
    fn enter(&mut self, frame_bytes: u32, steps: usize);

    /// `home` stands for an [`Rm::Home`].
    fn instruction(&mut self, inst: Inst<O, Register>, home: Option<Place>);

    /// A move with a register at one end. It leaves the flags alone.
    fn transfer(&mut self, transfer: Transfer);

    /// A jump whose `target` is unknown gives a place for [`Self::link`].
    fn jump(&mut self, condition: Option<Condition>, target: Option<usize>) -> Option<usize>;

    fn link(&mut self, jump: usize, target: usize);

    fn align_loop(&mut self);

    fn leave(&mut self);

    fn position(&self) -> usize;

    /// The instructions, then their constants.
    fn finish(self) -> Vec<u8>;
}

pub(super) fn emit<O: Opcode>(
    function: &Function<O>,
    flow: &Flow,
    allocation: &Allocation<O>,
    assembler: impl Assembler<O>,
) -> MachineCode {
    let mut emitter = Emitter {
        function,
        allocation,
        assembler,
        edges: Vec::new(),
        offsets: vec![None; function.blocks.len()],
        forward_jumps: Vec::new(),
    };
    emitter.edges = (0..function.blocks.len()).map(|block| emitter.edge(block)).collect();
    let destinations = emitter.destinations();
    let mut order: Vec<_> =
        (0..function.blocks.len()).filter(|&block| destinations[block] == block).collect();
    order.sort_by_cached_key(|&block| block != 0 && is_out_of_line(function, flow, block));

    let frame_bytes = allocation.homes.frame_bytes();
    let moves: usize = emitter.edges.iter().map(Vec::len).sum();
    emitter.assembler.enter(frame_bytes, allocation.steps.len() + moves + order.len());
    for (place, &block) in order.iter().enumerate() {
        if flow.loop_headed_by(block).is_some_and(|it| !it.has_inner_loops)
            && !function.blocks[block].cold
        {
            emitter.assembler.align_loop();
        }
        emitter.body(block);
        emitter.end(&function.blocks[block].end, &destinations, order.get(place + 1).copied());
    }
    let Emitter { mut assembler, offsets, forward_jumps, .. } = emitter;
    for (jump, block) in forward_jumps {
        assembler.link(jump, offsets[block].expect("every destination is emitted"));
    }
    MachineCode { instruction_bytes: assembler.position(), bytes: assembler.finish(), frame_bytes }
}

/// Whether a block is cold, or only holds the moves for a branch that skips other code.
fn is_out_of_line(function: &Function<impl Opcode>, flow: &Flow, index: usize) -> bool {
    let block = &function.blocks[index];
    let (&End::Jump { target, .. }, &[source]) = (&block.end, &flow.predecessors[index][..]) else {
        return block.cold;
    };
    let is_skip = block.instructions.is_empty()
        && target > index
        && matches!(function.blocks[source].end, End::Branch { .. })
        && flow.innermost[source] == flow.innermost[target]
        && flow.predecessors[target]
            .iter()
            .any(|&from| from != index && !function.blocks[from].cold);
    block.cold || is_skip
}

struct Emitter<'a, O, A> {
    function: &'a Function<O>,
    allocation: &'a Allocation<O>,
    assembler: A,
    /// The moves at the end of each block.
    edges: Vec<Vec<Transfer>>,
    /// Where each block so far starts.
    offsets: Vec<Option<usize>>,
    /// Jumps that still lack the offset of a block.
    forward_jumps: Vec<(usize, usize)>,
}

impl<O: Opcode, A: Assembler<O>> Emitter<'_, O, A> {
    fn edge(&self, block: usize) -> Vec<Transfer> {
        let block = &self.allocation.blocks[block];
        let moves = block.edge.iter().map(|&it| self.resolve(it)).collect();
        let registers = self.function.registers;
        sequence(
            moves,
            |bank| block.spare & registers.allocatable[bank as usize],
            registers.accumulator,
        )
    }

    /// For each block, the first with any code that control reaches from it.
    fn destinations(&self) -> Vec<usize> {
        let onward = |block: usize| match self.function.blocks[block].end {
            End::Jump { target, .. }
                if block != 0
                    && self.allocation.blocks[block].steps.is_empty()
                    && self.edges[block].is_empty() =>
            {
                Some(target)
            }
            _ => None,
        };
        let mut destinations: Vec<_> = (0..self.function.blocks.len()).collect();
        for block in (0..destinations.len()).rev() {
            // An empty loop header stays, in case the whole loop is empty.
            destinations[block] = match onward(block) {
                Some(target) if target > block => destinations[target],
                Some(target) if onward(target).is_none() => target,
                _ => block,
            };
        }
        destinations
    }

    fn body(&mut self, block: usize) {
        self.offsets[block] = Some(self.assembler.position());
        for step in &self.allocation.steps[self.allocation.blocks[block].steps.clone()] {
            match *step {
                Step::Inst(inst @ Inst { rm: Rm::Home(value), .. }) => {
                    self.assembler.instruction(inst, Some(self.home(value)));
                }
                Step::Inst(inst) => self.assembler.instruction(inst, None),
                Step::Move(it) => self.assembler.transfer(self.resolve(it)),
            }
        }
        for transfer in std::mem::take(&mut self.edges[block]) {
            self.assembler.transfer(transfer);
        }
    }

    fn end(&mut self, end: &End, destinations: &[usize], next: Option<usize>) {
        let last = match *end {
            End::Jump { target, .. } => destinations[target],
            End::Branch { condition, taken, otherwise } => {
                let (taken, otherwise) = (destinations[taken], destinations[otherwise]);
                let goes_back = self.offsets[otherwise].is_some() && Some(otherwise) != next;
                if Some(taken) == next || goes_back {
                    self.jump(Some(condition.negated()), otherwise);
                    taken
                } else {
                    self.jump(Some(condition), taken);
                    otherwise
                }
            }
            End::Return => return self.assembler.leave(),
        };
        if Some(last) != next {
            self.jump(None, last);
        }
    }

    fn jump(&mut self, condition: Option<Condition>, target: usize) {
        let unlinked = self.assembler.jump(condition, self.offsets[target]);
        self.forward_jumps.extend(unlinked.map(|jump| (jump, target)));
    }

    fn home(&self, value: Value) -> Place {
        match self.function.constants[value] {
            Some(constant) => Place::Constant(constant),
            None => {
                Place::Frame(self.allocation.homes.displacement(value, self.function.banks[value]))
            }
        }
    }

    fn resolve(&self, Move { bank, from, to }: Move) -> Transfer {
        let [from, to] = [from, to].map(|location| match location {
            Location::Register(register) => Place::Register(register),
            Location::Home(value) => self.home(value),
        });
        Transfer { bank, from, to }
    }
}
