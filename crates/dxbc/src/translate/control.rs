//! Branches, loops, switches and subroutines.
//!
//! A subroutine is inlined. If it returns early it goes inside a switch with only a default case,
//! which a `ret` leaves by setting a flag and breaking out of one loop or switch after another.

use groupshared_ir::{
    self as ir, BinaryOp, Block, Case, LoopHint, Place, Space, StatementKind, Type, Value, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use crate::fault::Result;
use crate::limits;
use crate::opcode::{Kind, Opcode};
use crate::program::{File, Instruction, Operand, Program};

/// A routine that is being translated.
#[derive(Default)]
pub struct Frame {
    /// Absent for the main program.
    label: Option<u32>,
    /// The position of the next instruction.
    next: usize,
    /// How many of each it is in.
    loops: u32,
    switches: u32,
    /// Set to one by a `ret` that must leave loops or switches.
    has_returned: Option<Place>,
    /// How many such there have been.
    returns: u32,
}

/// The position of each subroutine's first instruction.
pub fn labels(program: &Program) -> Result<FxHashMap<u32, usize>> {
    let mut labels = FxHashMap::default();
    for (position, Instruction { opcode, sources, offset, .. }) in
        program.instructions.iter().enumerate()
    {
        if *opcode == Opcode::Label {
            let label = label_of(&sources[0], *offset)?;
            ensure!(
                labels.insert(label, position + 1).is_none(),
                *offset,
                "label{label} is here twice"
            );
        }
    }
    Ok(labels)
}

fn label_of(operand: &Operand, offset: usize) -> Result<u32> {
    ensure!(operand.file == File::Label, offset, "an operand is no label, where one is needed");
    Ok(operand.number())
}

impl<'a> Translator<'a> {
    pub(super) fn main(&mut self) -> Result {
        self.code.draft.block = self.routine(Frame::default())?;
        Ok(())
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a routine is being translated")
    }

    fn routine(&mut self, frame: Frame) -> Result<Block> {
        self.frames.push(frame);
        let (block, end) = self.block()?;
        if let Some(Instruction { opcode, offset, .. }) =
            end.filter(|end| end.opcode != Opcode::Label)
        {
            return Err(fault!(*offset, "this `{}` belongs to nothing", opcode.name()));
        }
        Ok(block)
    }

    /// Translates up to an instruction that ends a block, and returns that too.
    fn block(&mut self) -> Result<(Block, Option<&'a Instruction>)> {
        use Opcode::*;
        let most = limits::INLINED_DEPTH;
        ensure!(self.depth < most, self.offset, "blocks and calls nest more than {most} deep");
        self.depth += 1;
        let (enclosing, outer) = (self.code.open(), (self.offset, self.code.span));
        let end = loop {
            let Some(instruction) = self.program.instructions.get(self.frame().next) else {
                break None;
            };
            self.advance(instruction)?;
            match instruction.opcode {
                Else | EndIf | EndLoop | Case | Default | EndSwitch | Label => {
                    break Some(instruction);
                }
                _ => {
                    self.marker
                        .into_iter()
                        .for_each(|it| self.code.push(StatementKind::Declare(it)));
                    self.statement(instruction)?;
                }
            }
        };
        (self.offset, self.code.span) = outer;
        self.depth -= 1;
        Ok((self.code.close(enclosing), end))
    }

    /// Makes the next instruction the one at hand.
    fn advance(&mut self, instruction: &Instruction) -> Result {
        self.frame().next += 1;
        (self.offset, self.code.span) =
            (instruction.offset, self.listing.span_at(instruction.offset));
        self.code.work += 1;
        ensure!(
            self.code.work <= limits::WORK,
            self.offset,
            "the shader is too large, with its calls inlined"
        );
        Ok(())
    }

    fn require_end(&self, end: Option<&Instruction>, expected: Opcode) -> Result {
        let is_there = end.is_some_and(|end| end.opcode == expected);
        ensure!(is_there, self.offset, "this has no `{}`", expected.name());
        Ok(())
    }

    fn statement(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        match instruction.opcode {
            If => self.branch(instruction),
            Loop => self.breakable(Self::repeat),
            Switch => self.breakable(|this| this.switch(instruction)),
            Break | Continue | Ret | Call | Abort => self.jump(instruction),
            BreakC | ContinueC | RetC | CallC => {
                let (condition, enclosing) = (self.condition(instruction)?, self.code.open());
                self.jump(instruction)?;
                let accept = self.code.close(enclosing);
                self.code.push(StatementKind::If { condition, accept, reject: Block::new() });
                Ok(())
            }
            _ => self.operation(instruction),
        }
    }

    fn condition(&mut self, instruction: &Instruction) -> Result<Value> {
        let word = self.scalar(&instruction.sources[0], Kind::Unsigned)?;
        let test = if instruction.tests_nonzero() { BinaryOp::NotEqual } else { BinaryOp::Equal };
        Ok(self.code.binary_bits(test, word, 0))
    }

    fn branch(&mut self, instruction: &Instruction) -> Result {
        let (condition, start) = (self.condition(instruction)?, self.frame().next);
        let (mut accept, mut reject) = self.arms()?;
        let span = self.code.span;
        // FXC makes `if (c) return a; return b;` into two tests of `c`, and registers that seem to
        // keep their old values if both fail.
        if let Some(opposite) = self.opposite_test(instruction, start).filter(|_| reject.is_empty())
        {
            self.advance(opposite)?;
            let rest;
            (reject, rest) = self.arms()?;
            let enclosing = std::mem::replace(&mut self.code.draft.block, accept);
            self.code.append(rest);
            accept = self.code.close(enclosing);
        }
        self.code.span = span;
        self.code.push(StatementKind::If { condition, accept, reject });
        Ok(())
    }

    fn arms(&mut self) -> Result<(Block, Block)> {
        let (accept, end) = self.block()?;
        let has_else = end.is_some_and(|end| end.opcode == Opcode::Else);
        let (reject, end) = if has_else { self.block()? } else { (Block::new(), end) };
        self.require_end(end, Opcode::EndIf).map(|()| (accept, reject))
    }

    /// The next instruction, if it is an `if` that is sure to go the other way than `first` did
    /// before the position `start`.
    fn opposite_test(&mut self, first: &Instruction, start: usize) -> Option<&'a Instruction> {
        let (before, after) = self.program.instructions.split_at(self.frame().next);
        let tested = |Instruction { opcode, sources, .. }: &Instruction| {
            let source =
                sources.first().filter(|it| *opcode == Opcode::If && it.file == File::Temporary)?;
            Some((source.number(), source.swizzle()[0]))
                .filter(|_| !source.negate && !source.absolute)
        };
        let (next, (number, component)) = (after.first()?, tested(first)?);
        if tested(next)? != (number, component) || next.tests_nonzero() == first.tests_nonzero() {
            return None;
        }
        let may_write = |it: &Instruction| {
            let mut written = it.destinations.iter().filter(|it| it.file == File::Temporary);
            matches!(it.opcode, Opcode::Call | Opcode::CallC)
                || written.any(|it| it.number() == number && it.mask() >> component & 1 != 0)
        };
        self.code.work += (before.len() - start) as u64 / 16;
        (!before[start..].iter().any(may_write)).then_some(next)
    }

    /// Makes a loop or a switch, and passes on any `ret` that leaves it.
    fn breakable(&mut self, make: impl FnOnce(&mut Self) -> Result<StatementKind>) -> Result {
        let before = self.frame().returns;
        let statement = make(self)?;
        self.code.push(statement);
        let Frame { has_returned, returns, .. } = self.frame();
        if let Some(flag) = has_returned.clone().filter(|_| *returns > before) {
            let flag = self.code.load(flag);
            let has_returned = self.code.binary_bits(BinaryOp::NotEqual, flag, 0);
            self.code.break_if(has_returned);
        }
        Ok(())
    }

    fn repeat(&mut self) -> Result<StatementKind> {
        self.frame().loops += 1;
        let (body, end) = self.block()?;
        self.frame().loops -= 1;
        self.require_end(end, Opcode::EndLoop)?;
        Ok(StatementKind::Loop { body, continuing: Block::new(), hint: LoopHint::None })
    }

    fn switch(&mut self, instruction: &Instruction) -> Result<StatementKind> {
        let selector = self.scalar(&instruction.sources[0], Kind::Unsigned)?;
        self.frame().switches += 1;
        let (mut cases, mut seen) = (Vec::<Case>::new(), FxHashSet::default());
        // Nothing before the first case can run.
        let mut end = self.block()?.1;
        while let Some(label) = end.filter(|it| matches!(it.opcode, Opcode::Case | Opcode::Default))
        {
            let value = match label.sources.first().map(|it| it.file) {
                Some(File::Immediate([value, ..])) => Some(ir::Bits::from(value)),
                Some(_) => return Err(fault!(label.offset, "a case must be a constant")),
                None => None,
            };
            ensure!(seen.insert(value), label.offset, "the switch has this case already");
            let shared = cases.pop_if(|last| last.falls_through && last.body.is_empty());
            let (mut values, was_default) =
                shared.map(|it| (it.values, it.is_default)).unwrap_or_default();
            values.extend(value);
            let mut body;
            (body, end) = self.block()?;
            let falls_through = body.pop_if(|last| last.kind == StatementKind::Break).is_none()
                && !matches!(
                    body.last().map(|last| &last.kind),
                    Some(StatementKind::Continue | StatementKind::Return(_))
                );
            cases.push(Case {
                values,
                is_default: was_default || value.is_none(),
                body,
                falls_through,
            });
        }
        cases.last_mut().into_iter().for_each(|last| last.falls_through = false);
        self.frame().switches -= 1;
        self.require_end(end, Opcode::EndSwitch)?;
        Ok(StatementKind::Switch { selector, cases })
    }

    fn jump(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        let &mut Frame { label, loops, switches, .. } = self.frame();
        let jump = match instruction.opcode {
            Call | CallC => return self.call(instruction.sources.last().expect("it has a label")),
            Break | BreakC => {
                ensure!(loops + switches > 0, self.offset, "this is in no loop or switch");
                StatementKind::Break
            }
            Continue | ContinueC => {
                ensure!(loops > 0, self.offset, "this is in no loop");
                StatementKind::Continue
            }
            Abort => {
                self.report_abort();
                StatementKind::Return(Vec::new())
            }
            _ if label.is_none() => StatementKind::Return(Vec::new()),
            _ => {
                if loops + switches > 0 {
                    self.note_return();
                }
                StatementKind::Break
            }
        };
        self.code.push(jump);
        Ok(())
    }

    fn note_return(&mut self) {
        let flag = self.frame().has_returned.clone().unwrap_or_else(|| {
            let flag = Variable::temporary(Type::U32, Vec::new(), Space::Local, self.code.span);
            self.code.variables.push(Variable { name: "(temporary)".into(), ..flag }).into()
        });
        self.frame().has_returned = Some(flag.clone());
        self.frame().returns += 1;
        let one = self.code.uint(1);
        self.code.store(flag, one);
    }

    fn call(&mut self, operand: &Operand) -> Result {
        let (label, most) = (label_of(operand, self.offset)?, limits::CALL_DEPTH);
        let next = self.labels.get(&label).copied();
        let next = next.ok_or_else(|| fault!(self.offset, "there is no label{label}"))?;
        let recurses = self.frames.iter().any(|frame| frame.label == Some(label));
        ensure!(!recurses, self.offset, "label{label} calls itself");
        ensure!(self.frames.len() <= most, self.offset, "calls nest more than {most} deep");

        let mut body = self.routine(Frame { label: Some(label), next, ..Frame::default() })?;
        if let Some(flag) = self.frames.pop().and_then(|frame| frame.has_returned) {
            let zero = self.code.uint(0);
            self.code.store(flag, zero);
        }
        body.pop_if(|last| last.kind == StatementKind::Break);
        if breaks(&body) {
            let cases =
                vec![Case { values: Vec::new(), is_default: true, body, falls_through: false }];
            let selector = self.code.uint(0);
            self.code.push(StatementKind::Switch { selector, cases });
        } else {
            self.code.append(body);
        }
        Ok(())
    }
}

/// Whether a block may break out of what it is in.
fn breaks(block: &Block) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StatementKind::If { accept, reject, .. } => breaks(accept) || breaks(reject),
        other => *other == StatementKind::Break,
    })
}
