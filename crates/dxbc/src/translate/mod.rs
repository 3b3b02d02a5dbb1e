//! Turns instructions into IR, one by one and with no regard for speed.
//!
//! The result is one function, since subroutines are inlined. Each component of a temporary register
//! is a `uint` variable, which every instruction loads, casts, and stores again. Groupshared memory,
//! indexable temporaries and immediate constants are [`Memory`]s, which are accessed as if they were
//! buffers, so the code is no valid IR until `recover` has made variables of them.

mod arithmetic;
mod buffer;
mod control;
mod declarations;
mod message;
mod operand;
mod texture;

use groupshared_ir::{
    Builder, CounterStep, Handle, Message, RegisterClass, Resource, ResourceArray, Space, Span,
    Type, Value, Variable,
};
use groupshared_passes::fold;
use rustc_hash::FxHashMap;

use crate::fault::Result;
use crate::interface::Interface;
use crate::listing::Listing;
use crate::opcode::Opcode;
use crate::program::{Instruction, Program};
use crate::recover::Memories;
use control::Frame;
use declarations::Storage;

pub struct Translation {
    pub code: Builder,
    pub memories: Memories,
    pub messages: Vec<Message>,
}

struct Translator<'a> {
    program: &'a Program,
    interface: &'a Interface,
    listing: &'a Listing,
    storage: Storage,
    code: Builder,
    /// By register and component.
    temporaries: FxHashMap<(u32, usize), Handle<Variable>>,
    /// The ranges that are indexed at run time, by class and id.
    arrays: FxHashMap<(RegisterClass, u32), Handle<ResourceArray>>,
    /// The way in which each range's counters are stepped, by id.
    steps: FxHashMap<u32, CounterStep>,
    /// The position of each subroutine's first instruction.
    labels: FxHashMap<u32, usize>,
    /// The routines that are being inlined, the main program first.
    frames: Vec<Frame>,
    depth: u32,
    log: Option<Handle<Resource>>,
    messages: Vec<Message>,
    /// Its `Declare` comes before each instruction, for a debugger.
    marker: Option<Handle<Variable>>,
    /// That of the instruction at hand.
    offset: usize,
}

/// Something for each component of a register that is wanted.
type Lanes = [Option<Value>; 4];

/// Adds the log to the resources if the program writes messages.
pub fn translate(
    program: &Program,
    interface: &mut Interface,
    listing: &Listing,
    marks_steps: bool,
) -> Result<Translation> {
    let log = message::declare_log(program, interface);
    let mut translator = Translator {
        program,
        interface,
        listing,
        storage: Storage::declare(program, interface.resources.len(), listing)?,
        code: Builder::new(fold),
        temporaries: FxHashMap::default(),
        arrays: FxHashMap::default(),
        steps: FxHashMap::default(),
        labels: control::labels(program)?,
        frames: Vec::new(),
        depth: 0,
        log,
        messages: Vec::new(),
        marker: None,
        offset: program.offset,
    };
    translator.marker = marks_steps.then(|| {
        let marker = Variable::temporary(Type::U32, Vec::new(), Space::Local, Span::default());
        translator.code.variables.push(Variable { name: crate::debug::MARKER.into(), ..marker })
    });
    translator.main()?;
    let Translator { code, storage, messages, .. } = translator;
    Ok(Translation { code, memories: storage.memories, messages })
}

impl Translator<'_> {
    /// Any instruction but those that steer control.
    fn operation(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        match instruction.opcode {
            Nop | DebugBreak => Ok(()),
            Message => self.message(instruction),
            Sync => self.sync(instruction),
            LdRaw | LdStructured => self.buffer_load(instruction),
            StoreRaw | StoreStructured => self.buffer_store(instruction),
            BufInfo => self.buffer_length(instruction),
            ImmAtomicAlloc => self.counter(instruction, CounterStep::Increment),
            ImmAtomicConsume => self.counter(instruction, CounterStep::Decrement),
            Ld | LdMs | LdUavTyped => self.texel_load(instruction),
            StoreUavTyped => self.texel_store(instruction),
            ResInfo => self.texture_size(instruction),
            SampleInfo => self.sample_count(instruction),
            SamplePos => self.sample_position(instruction),
            SampleL | SampleD | SampleCLz | Gather4 | Gather4C | Gather4Po | Gather4PoC => {
                self.sample(instruction)
            }
            Dp2 => self.dot(instruction, 2),
            Dp3 => self.dot(instruction, 3),
            Dp4 => self.dot(instruction, 4),
            opcode => match buffer::atomic_operation(opcode) {
                Some((op, is_signed)) => self.atomic(instruction, op, is_signed),
                None => self.componentwise(instruction),
            },
        }?;
        if instruction.has_status() {
            // No resource is tiled, so every access is fully mapped.
            let mapped = self.code.uint(1);
            self.write(&instruction.destinations[1], [Some(mapped); 4])?;
        }
        Ok(())
    }
}
