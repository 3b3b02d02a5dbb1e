//! The vector IR: what one core does, as a graph of basic blocks in SSA form.
//!
//! Every register has the target's width, all control flow is real, and every access is already
//! known to be safe. Code generators only select instructions and allocate registers.

mod angles;
mod builder;
mod evaluate;
mod fold;
mod op;
mod print;
mod unused;

use smallvec::SmallVec;

pub(crate) use self::angles::expand_angles;
pub(crate) use self::builder::Builder;
pub(crate) use self::evaluate::fold_fma;
pub(crate) use self::op::*;
pub(crate) use self::unused::remove_unused;

/// A virtual register, defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reg(pub u32);

impl Reg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// 32 bits.
    Scalar,
    Pointer,
    /// 32-bit lanes with no type of their own.
    Vector,
    /// One bool for each lane.
    Mask,
}

pub(crate) type Regs = SmallVec<[Reg; 4]>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    /// Indexed by [`Reg`]. Some registers are never defined or used.
    pub classes: Vec<Class>,
    /// Every block is reachable. They stand in reverse postorder, the blocks of a loop together.
    /// The first has two parameters: the arguments and the scratch memory.
    pub blocks: Vec<Block>,
    /// What [`Op::Lanes`] and [`Op::Shuffle`] refer to: one word for each lane.
    pub patterns: Vec<Box<[u32]>>,
}

impl Function {
    /// In instructions.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.instructions.len()).sum()
    }

    /// How often each register is used, up to 255.
    pub fn use_counts(&self) -> Vec<u8> {
        let mut uses = vec![0u8; self.classes.len()];
        let mut count = |reg: &Reg| uses[reg.index()] = uses[reg.index()].saturating_add(1);
        for block in &self.blocks {
            block.instructions.iter().flat_map(|inst| &inst.operands).for_each(&mut count);
            match &block.end {
                End::Jump { arguments, .. } => arguments.iter().for_each(&mut count),
                End::Branch { test: Test::Compare(_, a, b), .. } => {
                    [a, b].into_iter().for_each(&mut count);
                }
                End::Branch { test: Test::Any(mask), .. } => count(mask),
                End::Return => {}
            }
        }
        uses
    }

    fn reg(&mut self, class: Class) -> Reg {
        self.classes.push(class);
        Reg(self.classes.len() as u32 - 1)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub parameters: Vec<Reg>,
    pub instructions: Vec<Instruction>,
    pub end: End,
    pub loop_depth: u32,
    /// Rarely run, so best kept out of the way.
    pub cold: bool,
}

/// Constants all stand in the first block, however far away they are used. They are meant to
/// become immediates and memory operands, not to hold a register.
#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub operands: Regs,
    pub results: Regs,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum End {
    Jump {
        target: usize,
        arguments: Vec<Reg>,
    },
    /// Each target has no parameters and no other predecessor. Often it only jumps on.
    Branch {
        test: Test,
        taken: usize,
        otherwise: usize,
    },
    #[default]
    Return,
}

impl End {
    pub fn successors(&self) -> impl Iterator<Item = usize> + use<> {
        let targets = match *self {
            Self::Jump { target, .. } => [Some(target), None],
            Self::Branch { taken, otherwise, .. } => [Some(taken), Some(otherwise)],
            Self::Return => [None; 2],
        };
        targets.into_iter().flatten()
    }

    fn renumber(&mut self, number: impl Fn(usize) -> usize) {
        match self {
            Self::Jump { target, .. } => *target = number(*target),
            Self::Branch { taken, otherwise, .. } => {
                (*taken, *otherwise) = (number(*taken), number(*otherwise));
            }
            Self::Return => {}
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    /// Of two scalars.
    Compare(IntCondition, Reg, Reg),
    /// Whether any lane of a mask is on.
    Any(Reg),
}
