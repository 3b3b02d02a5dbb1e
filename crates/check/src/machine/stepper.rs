//! Runs one group a statement at a time, and lets a debugger see all that it holds.

use groupshared_backend::{Finding, FindingKind, HostBinding, Result, ThreadId};
use groupshared_ir::{
    Bits, Handle, Resource, ResourceKind, Scalar, Statement, StatementKind, Type, Value, Variable,
};

use super::observer::{Touch, Touched};
use super::{Flow, Machine, Progress};
use crate::checker::{Poison, component, subscripted};
use crate::crew::Pace;
use crate::scalar;

pub struct Stepper<'a> {
    machine: Machine<'a>,
    flow: Flow<'a>,
    pace: Pace<'a>,
    /// How many of the findings that have been met were told.
    told: usize,
}

/// What one thread's statement has read or written.
pub struct Access {
    /// As the source would spell it, such as `tile[3].x`.
    pub name: String,
    pub variable: Option<Handle<Variable>>,
    pub is_change: bool,
    pub is_in_range: bool,
    pub ty: Type,
    /// What was read or written. For an atomic, what is there once every thread has made its own.
    pub bits: [Bits; 4],
}

impl<'a> Stepper<'a> {
    pub(crate) fn new(
        mut machine: Machine<'a>,
        group: u64,
        pace: Pace<'a>,
        awaited: Vec<Finding>,
    ) -> Self {
        machine.checker.awaited().findings = awaited;
        let mut flow = machine.start_group(group);
        flow.is_stepped = true;
        Self { machine, flow, pace, told: 0 }
    }

    /// Runs the next statement and gives it, or nothing at the group's end. For a statement that
    /// holds others or calls them, that is no more than going in.
    pub fn step(&mut self) -> Result<Option<&'a Statement>> {
        let Progress::Stepped(statement) = self.machine.run(&mut self.flow, &mut self.pace)? else {
            let awaited = self.machine.checker.awaited();
            let missed: Vec<_> =
                (0..awaited.findings.len()).filter(|it| !awaited.met.contains(it)).collect();
            awaited.met.extend(missed);
            return Ok(None);
        };
        let awaited = std::mem::take(self.machine.checker.awaited());
        let shown = awaited.at(statement.span).filter(|(_, it)| self.shows(it, statement));
        let shown: Vec<_> = shown.map(|(position, _)| position).collect();
        *self.machine.checker.awaited() = awaited;
        self.machine.checker.awaited().met.extend(shown);
        Ok(Some(statement))
    }

    /// For the findings that one group's checker does not come upon.
    fn shows(&self, finding: &Finding, statement: &'a Statement) -> bool {
        let is_first = |&&lane: &&usize| finding.threads.first() == Some(&self.thread(lane));
        let Some(&lane) = self.lanes().iter().find(is_first) else { return false };
        match (finding.kind, &statement.kind) {
            (FindingKind::Race, _) if finding.threads[0].group != finding.threads[1].group => {
                let element = finding.element.as_deref().unwrap_or_default();
                self.access(statement, lane).is_some_and(|access| element.starts_with(&access.name))
            }
            (FindingKind::NonFinite, &StatementKind::Let(value)) => {
                let (ty, bits) = self.value(value, lane);
                bits.iter().any(|&bits| !scalar::is_finite(ty.scalar, bits))
            }
            (FindingKind::AssertFailed, _) => {
                self.machine.touch(statement).is_some_and(|it| it.is_atomic)
            }
            _ => false,
        }
    }

    /// An awaited finding that has come about and was not told yet. At the group's end, any that is left.
    pub fn take_finding(&mut self) -> Option<Finding> {
        let awaited = self.machine.checker.awaited();
        let finding = awaited.findings[*awaited.met.get(self.told)?].clone();
        self.told += 1;
        Some(finding)
    }

    pub fn has_finding(&mut self) -> bool {
        self.told < self.machine.checker.awaited().met.len()
    }

    /// Those that are running, in ascending order.
    pub fn lanes(&self) -> &[usize] {
        &self.flow.active
    }

    /// How many calls are in progress.
    pub fn depth(&self) -> usize {
        self.flow.depth()
    }

    pub fn thread(&self, lane: usize) -> ThreadId {
        self.machine.checker.scene().thread(lane)
    }

    /// An operand or the result of the last statement, if that made no call.
    pub fn value(&self, value: Value, lane: usize) -> (Type, [Bits; 4]) {
        let (register, mut bits) = (self.machine.register(value), [0; 4]);
        for (bits, scalar) in bits.iter_mut().zip(register.scalars()) {
            *bits = self.machine.registers.get(scalar, lane);
        }
        (register.ty, bits)
    }

    /// One of a variable's scalars, in row-major order, unless it was never written.
    pub fn scalar(&self, variable: Handle<Variable>, position: usize, lane: usize) -> Option<Bits> {
        let word = self.machine.variables[variable.index()].get(position, lane);
        (word.poison != Poison::UNWRITTEN).then_some(word.bits)
    }

    pub fn binding(&self, resource: Handle<Resource>) -> HostBinding {
        self.machine.stage.view(resource).binding
    }

    /// The scalar at a byte of a buffer's view, if that is in range.
    pub fn buffer_scalar(
        &self,
        resource: Handle<Resource>,
        start: u64,
        scalar: Scalar,
    ) -> Option<Bits> {
        let (buffer, size) = (self.machine.buffer(resource)?, scalar.size() as usize);
        let start = usize::try_from(start).ok().filter(|start| start + size <= buffer.size)?
            + buffer.offset;
        Some(self.machine.stage.memories.words(buffer.memory).scalar(start..start + size))
    }

    /// Of a buffer whose counter the kernel steps.
    pub fn counter(&self, resource: Handle<Resource>) -> Option<u32> {
        self.machine.program.footprints[resource.index()].counts.then_some(())?;
        Some(self.machine.stage.memories.words(self.machine.buffer(resource)?.counter?).word(0))
    }

    /// On the axes of a shader's coordinate. Zeros if the resource has no such mip.
    pub fn texture_size(&self, resource: Handle<Resource>, mip: u32) -> [u32; 3] {
        self.machine.image(resource).map_or([0; 3], |image| image.position(image.size(mip)))
    }

    /// The channels that the resource is declared with, if the texel is in range.
    pub fn texel(
        &self,
        resource: Handle<Resource>,
        coordinate: [u32; 3],
        mip: u32,
    ) -> Option<(Type, [Bits; 4])> {
        let image = self.machine.image(resource)?;
        let start = image.bytes(image.position(coordinate), mip)?.start;
        let words = image.load(self.machine.stage.memories.words(image.memory), Some(start));
        Some((self.channels(resource, image.format.scalar()), words.map(Bits::from)))
    }

    fn channels(&self, resource: Handle<Resource>, scalar: Scalar) -> Type {
        let ResourceKind::Texels { texel, .. } = self.machine.stage.declared(resource).kind else {
            return Type::new(scalar, 4);
        };
        let is_split = texel.declared.scalar.size() > scalar.size();
        Type::new(scalar, (texel.declared.components << u8::from(is_split)).min(4))
    }

    /// What the last statement did in one of its lanes. The log of `printf` does not count.
    pub fn access(&self, statement: &'a Statement, lane: usize) -> Option<Access> {
        let machine = &self.machine;
        let Touch { target, value, is_change, is_atomic } = machine.touch(statement)?;
        let ((mut ty, mut bits), mut variable) = (self.value(value, lane), None);
        let (name, now) = match target {
            Touched::Variable(place) => {
                let indices: Vec<_> =
                    machine.axes(place).map(|(it, _)| machine.word_in(it, lane)).collect();
                let index = |axis| {
                    indices.get(axis).map_or_else(String::new, |&it: &u32| (it as i32).to_string())
                };
                let mut name = subscripted(&machine.module.variables[place.variable], index);
                name.extend(
                    place.component.map(|it| component(machine.word_in(it, lane) as usize)),
                );
                variable = Some(place.variable);
                let first = machine.scalar_at(place, lane).ok();
                (name, first.map(|first| self.scalar(place.variable, first, lane).unwrap_or(0)))
            }
            Touched::Buffer(address) => {
                let (resource, start) = machine.byte_in(address, lane)?;
                (!machine.stage.view(resource).footprint.is_hidden).then_some(())?;
                let name = machine.checker.scene().bytes(resource, start, ty.size());
                (name, self.buffer_scalar(resource, start, ty.scalar))
            }
            Touched::Texel { resource, coordinate, level } => {
                let resource = machine.resource_in(resource, lane)?;
                let coordinate = machine.registers.vector(machine.register(coordinate), lane);
                let mip = level.map_or(0, |level| machine.word_in(level, lane));
                ty = if is_atomic { ty } else { self.channels(resource, ty.scalar) };
                let word = |(_, [low, high, ..]): (_, [Bits; 4])| ty.scalar.wrap(low | high << 32);
                let now = self.texel(resource, coordinate, mip).map(word);
                (machine.checker.scene().texel(resource, coordinate), now)
            }
        };
        bits[0] = now.filter(|_| is_atomic).unwrap_or(bits[0]);
        Some(Access { name, variable, is_change, is_in_range: now.is_some(), ty, bits })
    }
}
