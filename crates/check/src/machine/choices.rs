//! Works out which resource each lane's access goes to. A resource in a register is its number.

use groupshared_backend::{Result, Roles};
use groupshared_ir::{Expression, Handle, Resource, ResourceArray, StatementKind, Value};

use super::{Machine, Register};
use crate::checker::Origin;

impl Machine<'_> {
    pub(super) fn element(
        &mut self,
        out: Register,
        array: Handle<ResourceArray>,
        index: Value,
        lanes: &[usize],
    ) {
        let (elements, index) =
            (&self.module.resource_arrays[array].elements, self.register(index));
        for &lane in lanes {
            let index = self.registers.get(index, lane);
            match elements.get(index as usize) {
                Some(&element) => self.registers.set(out, lane, Resource::number(element)),
                None => self.undefined(out, Origin::BadElement(array), index as u32, lane),
            }
        }
    }

    #[inline(never)]
    pub(super) fn descriptor(
        &mut self,
        out: Register,
        table: Value,
        index: Value,
        lanes: &[usize],
    ) -> Result<()> {
        let (table, size) =
            (self.module.choices(self.frame.function, table)[0], self.program.wave_size);
        let (is_marked, index) = (self.frame.marks[index.index()], self.register(index));
        let mut last = None;
        for &lane in lanes {
            let index = self.registers.get(index, lane) as u32;
            let picked = match last {
                Some((_, before, picked)) if before == index => picked,
                Some((other, before, _)) if other / size == lane / size && !is_marked => {
                    self.checker.non_uniform_index(table, [(other, before), (lane, index)]);
                    self.pick(table, index)?
                }
                _ => self.pick(table, index)?,
            };
            last = Some((lane, index, picked));
            self.registers.set(out, lane, picked.map_or(0, Resource::number));
            if picked.is_none() {
                self.checker.bad_descriptor(table, index, Roles::default(), lane);
            }
        }
        Ok(())
    }

    fn pick(&mut self, table: Handle<Resource>, index: u32) -> Result<Option<Handle<Resource>>> {
        if let Some(&known) = self.picked.get(&(table, index)) {
            return Ok(Some(known));
        }
        let picked = self.stage.pick(table, index)?;
        if let Some(resource) = picked {
            self.checker.admit(resource)?;
            self.picked.insert((table, index), resource);
        }
        Ok(picked)
    }

    /// Runs `access` on each run of lanes that agree on the resource, in the order of the lanes.
    /// Where there is no resource it is not run, and `out` gets zeros.
    fn for_each_resource(
        &mut self,
        operand: Value,
        out: Option<Register>,
        mut lanes: &[usize],
        mut access: impl FnMut(&mut Self, Handle<Resource>, &[usize]) -> Result<()>,
    ) -> Result<()> {
        if let Expression::Binding(resource) = self.frame.function.values[operand].expression {
            return access(self, resource, lanes);
        }
        let operand = self.register(operand);
        let was_in_parts = std::mem::replace(&mut self.registers.is_in_parts, true);
        while let Some(&first) = lanes.first() {
            let number = self.registers.get(operand, first);
            let alike =
                lanes.iter().take_while(|&&lane| self.registers.get(operand, lane) == number);
            let run;
            (run, lanes) = lanes.split_at(alike.count());
            match Resource::numbered(number) {
                Some(resource) => access(self, resource, run)?,
                None => out.into_iter().for_each(|out| self.registers.zero(out, run)),
            }
        }
        self.registers.is_in_parts = was_in_parts;
        Ok(())
    }

    /// Evaluates an expression that is an access to a resource, or an atomic of any kind.
    #[inline(never)]
    pub(super) fn access(&mut self, value: Value, lanes: &[usize]) -> Result<()> {
        let (expression, out) =
            (&self.frame.function.values[value].expression, self.register(value));
        let mut first = None;
        expression.for_each_resource(|resource| first = first.or(Some(resource)));
        match first {
            Some(operand) => {
                self.for_each_resource(operand, Some(out), lanes, |this, resource, lanes| {
                    this.access_to(Some(resource), value, lanes)
                })
            }
            None => self.access_to(None, value, lanes),
        }
    }

    fn access_to(
        &mut self,
        resource: Option<Handle<Resource>>,
        value: Value,
        lanes: &[usize],
    ) -> Result<()> {
        let (out, is_heeded) = (self.register(value), self.frame.homes[value.index()].is_used);
        let (chosen, function) = (resource, self.frame.function);
        let resource = || chosen.expect("only an atomic on a variable has no resource");
        if let Some(view) = chosen.map(|it| self.stage.view(it))
            && let Some((index, roles)) = view.index
            && let needed = Roles::needed_for(&function.values[value].expression, out.ty.scalar)
            && !roles.covers(needed)
        {
            lanes
                .iter()
                .for_each(|&lane| self.checker.bad_descriptor(view.declared, index, needed, lane));
            self.registers.clear(out, lanes);
            return Ok(());
        }
        match function.values[value].expression {
            Expression::BufferLoad(address) => {
                self.buffer_load(out, &address.on(resource()), lanes)?
            }
            Expression::Atomic { op, ref target, value: operand } => {
                self.atomic(out, op, (target, chosen), operand, is_heeded, lanes)?;
            }
            Expression::Counter { step, .. } => {
                self.counter(out, resource(), step, is_heeded, lanes)
            }
            Expression::BufferLength(_) => {
                let length = self.buffer_length(resource());
                self.registers.fill(out, lanes, length);
            }
            Expression::TexelLoad { coordinate, level, .. } => {
                self.texel_load(out, resource(), coordinate, level, lanes)?
            }
            Expression::TextureSize { mip, .. } => self.texture_size(out, resource(), mip, lanes),
            Expression::Sample(ref sample) => {
                self.for_each_resource(
                    sample.sampler,
                    Some(out),
                    lanes,
                    |this, sampler, lanes| {
                        let resolve = |it| if it == sample.sampler { sampler } else { resource() };
                        this.sample(out, &sample.resolved(resolve), lanes)
                    },
                )?;
            }
            _ => unreachable!("it is an access"),
        }
        Ok(())
    }

    /// Runs a statement that stores to the resource `operand`.
    #[inline(never)]
    pub(super) fn store_to(
        &mut self,
        operand: Value,
        statement: &StatementKind,
        lanes: &[usize],
    ) -> Result<()> {
        self.for_each_resource(operand, None, lanes, |this, resource, lanes| match *statement {
            StatementKind::BufferStore { address, value } => {
                this.buffer_store(&address.on(resource), value, lanes)
            }
            StatementKind::TexelStore { coordinate, value, .. } => {
                this.use_channels(resource, value, lanes);
                this.texel_store(resource, coordinate, value, lanes)
            }
            _ => unreachable!("it is a store"),
        })
    }
}
