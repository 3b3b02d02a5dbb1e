//! The rules for reaching variables, buffers and textures.

use super::{Check, Scope};
use crate::{
    Address, AtomicOp, AtomicTarget, Dimension, Expression, Handle, Place, Resource, ResourceKind,
    Sample, SampleMode, Scalar, Space, StructuredAccess, Texel, Type, Value, Variable,
};

impl<'a> Scope<'a> {
    pub(super) fn variable(&self, variable: Handle<Variable>) -> Check<&'a Variable> {
        self.module.variables.get(variable).ok_or_else(|| "no such variable".into())
    }

    pub(super) fn is_table(&self, value: Value) -> bool {
        matches!(self.function.values[value].expression, Expression::Binding(resource)
            if self.module.resources[resource].table.is_some())
    }

    /// Each resource that an operand may be.
    fn choices(&self, value: Value) -> Check<impl Iterator<Item = &'a Resource> + use<'a>> {
        ensure!(self.any_operand(value)? == Type::RESOURCE, "{value:?} is not a resource");
        ensure!(!self.is_table(value), "{value:?} is a whole table");
        let module = self.module;
        Ok(module.choices(self.function, value).iter().map(|&choice| &module.resources[choice]))
    }

    /// One of them, since they are alike.
    fn resource(&self, value: Value) -> Check<&'a Resource> {
        self.choices(value)?.next().ok_or_else(|| "no such resource".into())
    }

    pub(super) fn writable(&self, resource: Value) -> Check {
        let resource = self.resource(resource)?;
        ensure!(resource.is_writable(), "`{}` is read-only", resource.name);
        Ok(())
    }

    /// The type of what the place holds.
    pub(super) fn place(&self, place: &Place) -> Check<Type> {
        let Place { variable, indices, component } = place;
        let Variable { name, ty, dimensions, .. } = self.variable(*variable)?;
        ensure!(indices.len() == dimensions.len(), "{} indices into `{name}`", indices.len());
        indices.iter().chain(component).try_for_each(|&index| self.expect(index, Type::U32))?;
        ensure!(component.is_none() || ty.components > 1, "`{name}` is not a vector");
        Ok(if component.is_some() { ty.with_components(1) } else { *ty })
    }

    pub(super) fn address(&self, address: &Address, accessed: Type) -> Check {
        let Address { resource, element, offset, constant, alignment } = *address;
        let Resource { name, kind, .. } = self.resource(resource)?;
        let stride = match kind {
            ResourceKind::Constants { .. } | ResourceKind::Raw => None,
            ResourceKind::Structured { element, .. } => Some(element.size),
            _ => return Err(format!("`{name}` has no byte addresses")),
        };
        self.expect_optional(element, stride.map(|_| Type::U32), "element index")?;
        offset.map_or(Ok(()), |offset| self.expect(offset, Type::U32))?;
        ensure!(accessed.scalar != Scalar::Bool, "a buffer holds no bools");
        ensure!(alignment.is_power_of_two(), "the alignment is {alignment}");
        let end = constant.saturating_add(accessed.size());
        ensure!(stride.is_none_or(|stride| end <= stride), "it overruns an element of `{name}`");
        Ok(())
    }

    fn texels(&self, resource: Value) -> Check<(Dimension, Texel)> {
        match self.resource(resource)? {
            &Resource { kind: ResourceKind::Texels { dimension, texel }, .. } => {
                Ok((dimension, texel))
            }
            Resource { name, .. } => Err(format!("`{name}` has no texels")),
        }
    }

    pub(super) fn texel(&self, resource: Value, coordinate: Value) -> Check<Texel> {
        let (dimension, texel) = self.texels(resource)?;
        ensure!(!is_cube(dimension), "a cube has no integer coordinates");
        self.expect(coordinate, Type::new(Scalar::U32, dimension.coordinates()))?;
        Ok(texel)
    }

    pub(super) fn atomic(&self, op: AtomicOp, target: &AtomicTarget, value: Value) -> Check<Type> {
        let ty = self.operand(value)?;
        let mut may_be_float = false;
        match *target {
            AtomicTarget::Variable(ref place) => {
                let is_shared = self.variable(place.variable)?.space == Space::GroupShared;
                ensure!(is_shared, "the variable is not groupshared");
                self.expect(value, self.place(place)?)?;
                may_be_float = matches!(op, AtomicOp::Exchange | AtomicOp::CompareExchange(_));
            }
            AtomicTarget::Buffer(ref address) => {
                self.writable(address.resource)?;
                self.address(address, ty)?;
            }
            AtomicTarget::Texel { resource, coordinate } => {
                self.writable(resource)?;
                self.texel(resource, coordinate)?;
            }
        }
        if let AtomicOp::CompareExchange(expected) = op {
            self.expect(expected, ty)?;
        }
        let is_atomic = ty.scalar.is_integer() || (ty.scalar.is_float() && may_be_float);
        ensure!(is_atomic && ty.components == 1 && ty.size() >= 4, "it cannot take {ty}");
        Ok(ty)
    }

    pub(super) fn counter(&self, resource: Value) -> Check<Type> {
        self.writable(resource)?;
        for Resource { name, kind, .. } in self.choices(resource)? {
            let is_counted = matches!(kind, ResourceKind::Structured { access, .. }
                if *access != StructuredAccess::Indexed);
            ensure!(is_counted, "`{name}` has no counter");
        }
        Ok(Type::U32)
    }

    pub(super) fn buffer_length(&self, resource: Value) -> Check<Type> {
        match self.resource(resource)?.kind {
            ResourceKind::Raw
            | ResourceKind::Structured { .. }
            | ResourceKind::Texels { dimension: Dimension::Buffer, .. } => Ok(Type::U32),
            _ => Err("the resource has no length".into()),
        }
    }

    pub(super) fn texel_load(
        &self,
        resource: Value,
        coordinate: Value,
        level: Option<Value>,
    ) -> Check<Type> {
        let texel = self.texel(resource, coordinate)?;
        let has_level = self.texels(resource)?.0 != Dimension::Buffer
            && !self.resource(resource)?.is_writable();
        self.expect_optional(level, has_level.then_some(Type::U32), "level")?;
        Ok(Type::new(texel.scalar(), 4))
    }

    pub(super) fn texture_size(&self, resource: Value, mip: Option<Value>) -> Check<Type> {
        ensure!(self.texels(resource)?.0 != Dimension::Buffer, "a buffer is not a texture");
        mip.map_or(Ok(()), |mip| self.expect(mip, Type::U32))?;
        Ok(Type::new(Scalar::U32, 4))
    }

    pub(super) fn sample(&self, sample: &Sample) -> Check<Type> {
        use Dimension::*;
        let Sample { texture, sampler, coordinate, mode, offset, compare } = *sample;
        let (dimension, texel) = self.texels(texture)?;
        let can_sample = !matches!(dimension, Buffer | D2Multisampled | D2MultisampledArray)
            && !self.resource(texture)?.is_writable();
        ensure!(can_sample, "the resource cannot be sampled");
        let ResourceKind::Sampler { comparison } = self.resource(sampler)?.kind else {
            return Err("the sampler is not one".into());
        };
        let axes = Type::new(Scalar::F32, dimension.axes());
        self.expect(coordinate, axes.with_components(dimension.coordinates()))?;
        let comparison = comparison && !matches!(mode, SampleMode::Detail { .. });
        self.expect_optional(compare, comparison.then_some(Type::F32), "reference value")?;
        if let Some(offset) = offset {
            ensure!(!is_cube(dimension), "a cube takes no offset");
            self.expect(offset, axes.with_scalar(Scalar::I32))?;
        }
        match mode {
            SampleMode::Level(level) => self.expect(level, Type::F32)?,
            SampleMode::Gradient { x, y, bias, least } => {
                self.expect(x, axes).and(self.expect(y, axes))?;
                bias.into_iter().chain(least).try_for_each(|it| self.expect(it, Type::F32))?;
            }
            SampleMode::Detail { x, y } => {
                self.expect(x, axes).and(self.expect(y, axes))?;
                return Ok(Type::F32.with_components(2));
            }
            SampleMode::Gather { channel } => {
                ensure!(channel < 4, "there is no channel {channel}");
                let is_flat = matches!(dimension, D2 | D2Array) || is_cube(dimension);
                ensure!(is_flat, "only 2D textures and cubes can be gathered");
            }
        }
        let is_one = comparison && !matches!(mode, SampleMode::Gather { .. });
        Ok(if is_one { Type::F32 } else { Type::new(texel.scalar(), 4) })
    }
}

fn is_cube(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Cube | Dimension::CubeArray)
}
