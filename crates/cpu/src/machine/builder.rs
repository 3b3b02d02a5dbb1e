//! Collects machine instructions into blocks, and answers questions about those so far.

use rustc_hash::FxHashMap;

use super::mir::{Bank, Block, Condition, Constant, End, Function, Inst, Opcode, Registers, Value};

/// A block that may not have begun yet.
#[derive(Clone, Copy)]
pub(crate) struct Label(pub usize);

pub(crate) struct Builder<O> {
    function: Function<O>,
    /// For each value, the instruction that defines it.
    definitions: Vec<Option<u32>>,
    constants: FxHashMap<(Bank, Constant), Value>,
    patterns: FxHashMap<Box<[u32]>, u32>,
    /// For each label, its block.
    labels: Vec<usize>,
    /// The first instruction since which the block has not written memory.
    unwritten_since: usize,
}

impl<O: Opcode> Builder<O> {
    /// The first `labels` labels exist already.
    pub fn new(registers: Registers, labels: usize, capacity: usize) -> Self {
        let mut builder = Self {
            function: Function {
                registers,
                banks: Vec::with_capacity(capacity),
                constants: Vec::with_capacity(capacity),
                patterns: Vec::new(),
                instructions: Vec::with_capacity(capacity),
                blocks: Vec::with_capacity(labels),
            },
            definitions: Vec::with_capacity(capacity),
            constants: FxHashMap::default(),
            patterns: FxHashMap::default(),
            labels: vec![0; labels],
            unwritten_since: 0,
        };
        for _ in 0..=Value::ARGUMENTS.index() {
            builder.new_value(Bank::General);
        }
        builder
    }

    fn new_value(&mut self, bank: Bank) -> Value {
        self.function.banks.push(bank);
        self.function.constants.push(None);
        self.definitions.push(None);
        Value::new(self.definitions.len() - 1)
    }

    fn block(&mut self) -> &mut Block {
        self.function.blocks.last_mut().expect("a block has begun")
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() - 1)
    }

    pub fn begin(&mut self, label: Label, cold: bool) {
        let start = self.function.instructions.len();
        self.labels[label.0] = self.function.blocks.len();
        self.unwritten_since = start;
        let (parameters, instructions) = (Vec::new(), start..start);
        self.function.blocks.push(Block { parameters, instructions, end: End::Return, cold });
    }

    pub fn is_cold(&self) -> bool {
        self.function.blocks.last().is_some_and(|block| block.cold)
    }

    pub fn parameter(&mut self, bank: Bank) -> Value {
        let value = self.new_value(bank);
        self.block().parameters.push(value);
        value
    }

    pub fn jump(&mut self, target: Label, arguments: impl Into<Vec<Value>>) {
        self.block().end = End::Jump { target: target.0, arguments: arguments.into() };
    }

    pub fn branch(&mut self, condition: Condition, taken: Label, otherwise: Label) {
        self.block().end = End::Branch { condition, taken: taken.0, otherwise: otherwise.0 };
    }

    /// Ends the block with a branch, and begins the block for when the condition holds. Returns
    /// the label of the other.
    pub fn begin_if(&mut self, condition: Condition) -> Label {
        let (taken, otherwise) = (self.label(), self.label());
        self.branch(condition, taken, otherwise);
        self.begin(taken, self.is_cold());
        otherwise
    }

    /// Generates `body` for when a condition holds and, out of the way, for when it does not. Both
    /// may yield a vector.
    pub fn either<S: AsMut<Self>>(
        selector: &mut S,
        condition: Condition,
        body: impl Fn(&mut S, bool) -> Option<Value>,
    ) -> Option<Value> {
        let code = selector.as_mut();
        let (cold, join, rare) = (code.is_cold(), code.label(), code.begin_if(condition));
        let usual = body(selector, true);
        selector.as_mut().jump(join, usual.as_slice());
        selector.as_mut().begin(rare, true);
        let result = body(selector, false);
        let code = selector.as_mut();
        code.jump(join, result.as_slice());
        code.begin(join, cold);
        result.map(|_| code.parameter(Bank::Vector))
    }

    /// Adds an instruction that has no result, or whose result is pinned.
    pub fn effect(&mut self, inst: Inst<O>) {
        let length =
            if inst.length == 0 { self.function.registers.vector_bytes } else { inst.length };
        self.function.instructions.push(inst.length(length));
        self.block().instructions.end += 1;
        if inst.has_effect() && inst.touches_memory() && !inst.opcode.is_hint() {
            self.unwritten_since = self.function.instructions.len();
        }
    }

    pub fn define(&mut self, bank: Bank, inst: Inst<O>) -> Value {
        let value = self.new_value(bank);
        self.definitions[value] = Some(self.function.instructions.len() as u32);
        self.effect(inst.result(value));
        value
    }

    pub fn general(&mut self, inst: Inst<O>) -> Value {
        self.define(Bank::General, inst)
    }

    pub fn vector(&mut self, inst: Inst<O>) -> Value {
        self.define(Bank::Vector, inst)
    }

    pub fn constant(&mut self, bank: Bank, word: u32) -> Value {
        self.intern(bank, Constant::Word(word))
    }

    pub fn splat(&mut self, word: u32) -> Value {
        self.constant(Bank::Vector, word)
    }

    /// A constant vector with a word for each lane.
    pub fn lanes(&mut self, word: impl FnMut(u32) -> u32) -> Value {
        let words: Box<[u32]> =
            (0..u32::from(self.function.registers.vector_bytes) / 4).map(word).collect();
        if words.iter().all(|&word| word == words[0]) {
            return self.splat(words[0]);
        }
        let patterns = &mut self.function.patterns;
        let pattern = *self.patterns.entry(words).or_insert_with_key(|words| {
            patterns.push(words.clone());
            patterns.len() as u32 - 1
        });
        self.intern(Bank::Vector, Constant::Lanes(pattern))
    }

    fn intern(&mut self, bank: Bank, constant: Constant) -> Value {
        if let Some(&value) = self.constants.get(&(bank, constant)) {
            return value;
        }
        let value = self.new_value(bank);
        self.function.constants[value] = Some(constant);
        self.constants.insert((bank, constant), value);
        value
    }

    /// The word of a constant that has just one.
    pub fn word(&self, value: Value) -> Option<u32> {
        match self.function.constants[value]? {
            Constant::Word(word) => Some(word),
            Constant::Lanes(_) => None,
        }
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.function.constants[value].is_some()
    }

    pub fn definition(&self, value: Value) -> Option<&Inst<O>> {
        Some(&self.function.instructions[self.definitions[value]? as usize])
    }

    pub fn is_in_block(&self, value: Value) -> bool {
        let start = self.function.blocks.last().map_or(0, |block| block.instructions.start);
        self.definitions[value].is_some_and(|index| index as usize >= start)
    }

    /// The definition of a value, if it is in this block and would give the same result here.
    pub fn repeatable(&self, value: Value) -> Option<Inst<O>> {
        let index = self.definitions[value]? as usize;
        let inst = self.function.instructions[index];
        let block_start = self.function.blocks.last()?.instructions.start;
        let earliest = if inst.touches_memory() { self.unwritten_since } else { block_start };
        (index >= earliest && !inst.has_effect()).then_some(inst)
    }

    /// Goes on at `done`, to which labels lead with nothing in between.
    pub fn meet(&mut self, exits: impl IntoIterator<Item = Label>, done: Label, cold: bool) {
        for exit in exits {
            self.begin(exit, cold);
            self.jump(done, []);
        }
        self.begin(done, cold);
    }

    /// Resolves labels, and drops the instructions that others have absorbed.
    pub fn finish(self) -> Function<O> {
        let Self { mut function, labels, .. } = self;
        let mut used = vec![false; function.banks.len()];
        for block in &mut function.blocks {
            match &mut block.end {
                End::Jump { target, arguments } => {
                    *target = labels[*target];
                    arguments.iter().for_each(|&argument| used[argument] = true);
                }
                End::Branch { taken, otherwise, .. } => {
                    (*taken, *otherwise) = (labels[*taken], labels[*otherwise]);
                }
                End::Return => {}
            }
        }
        let is_needed = |inst: &Inst<O>, used: &Vec<bool>| {
            inst.has_effect() || inst.result.is_some_and(|result| used[result])
        };
        for inst in function.instructions.iter().rev() {
            if is_needed(inst, &used) {
                inst.for_each_use(|value| used[value] = true);
            }
        }
        let mut kept = 0;
        for block in &mut function.blocks {
            let start = kept;
            for index in block.instructions.clone() {
                if is_needed(&function.instructions[index], &used) {
                    function.instructions[kept] = function.instructions[index];
                    kept += 1;
                }
            }
            block.instructions = start..kept;
        }
        function.instructions.truncate(kept);
        function
    }
}
