//! Textures and typed buffers.

use groupshared_ir::{
    BinaryOp, Bits, Dimension, Expression, Resource, ResourceKind, Sample, SampleMode, Scalar,
    StatementKind, Texel, Type, Value,
};

use super::Translator;
use super::operand::swizzled;
use crate::fault::Result;
use crate::opcode::{Kind, Opcode};
use crate::program::{Instruction, Operand, SizeFormat};

#[derive(Clone, Copy)]
struct Texture<'a> {
    resource: Value,
    declared: &'a Resource,
    dimension: Dimension,
    texel: Texel,
}

impl Texture<'_> {
    fn is_cube(self) -> bool {
        matches!(self.dimension, Dimension::Cube | Dimension::CubeArray)
    }

    fn is_multisampled(self) -> bool {
        self.dimension.is_multisampled()
    }

    fn has_mips(self) -> bool {
        !self.declared.is_writable()
            && !self.is_multisampled()
            && self.dimension != Dimension::Buffer
    }

    fn size_axes(self) -> u8 {
        if self.is_cube() { 2 } else { self.dimension.axes() }
    }
}

impl<'a> Translator<'a> {
    /// The texture that an operand names, which must be one that `suits` the instruction.
    fn texture(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        suits: impl Fn(Texture) -> bool,
    ) -> Result<Texture<'a>> {
        let (resource, declared) = self.resource(operand)?;
        let texture = match declared.kind {
            ResourceKind::Texels { dimension, texel } => {
                Some(Texture { resource, declared, dimension, texel })
            }
            _ => None,
        };
        texture.filter(|&texture| suits(texture)).ok_or_else(|| {
            fault!(self.offset, "`{}` cannot take `{}`", instruction.opcode.name(), declared.name)
        })
    }

    /// Writes the components of a vector as the resource's operand swizzles them. A scalar is in all.
    fn write_channels(
        &mut self,
        instruction: &Instruction,
        view: &Operand,
        channels: Value,
    ) -> Result {
        let channels = self.code.spread(channels, 4);
        let lanes = view.swizzle().map(|channel| Some(self.code.extract(channels, channel)));
        self.write_result(instruction, lanes)
    }

    /// The instruction's offset for `axes`, and zeros for the type's other components.
    fn texel_offset(&mut self, instruction: &Instruction, axes: u8, ty: Type) -> Option<Value> {
        let offset = &instruction.texel_offset[..axes.into()];
        let bits =
            std::array::from_fn(|axis| offset.get(axis).map_or(0, |&it| Bits::from(it as u32)));
        (bits != [0; 4]).then(|| self.code.constant(ty, bits))
    }

    pub(super) fn texel_load(&mut self, instruction: &Instruction) -> Result {
        let Instruction { opcode, sources, .. } = instruction;
        let (location, view) = (&sources[0], &sources[1]);
        if let (resource, Resource { kind: ResourceKind::Constants { .. }, .. }) =
            self.resource(view)?
        {
            let row = self.scalar(location, Kind::Unsigned)?;
            let (row, mask) =
                (self.constant_row(resource, row), instruction.destinations[0].mask());
            let lanes = swizzled(view, mask, |wanted| Ok(self.load_words(row, wanted)))?;
            return self.write_result(instruction, lanes);
        }
        let texture = self.texture(instruction, view, |it| {
            !it.is_cube()
                && it.is_multisampled() == (*opcode == Opcode::LdMs)
                && it.declared.is_writable() == (*opcode == Opcode::LdUavTyped)
        })?;
        let Texture { resource, dimension, texel, .. } = texture;
        let mut coordinate = self.vector(location, Kind::Unsigned, dimension.coordinates())?;
        if let Some(offset) =
            self.texel_offset(instruction, dimension.axes(), self.code.type_of(coordinate))
        {
            coordinate = self.code.binary(BinaryOp::Add, coordinate, offset);
        }
        let level = match sources.get(2) {
            Some(sample) => Some(self.scalar(sample, Kind::Unsigned)?),
            None if texture.has_mips() => self.read(location, Kind::Unsigned, 0b1000)?[3],
            None => None,
        };
        let load = Expression::TexelLoad { resource, coordinate, level };
        let channels = self.code.emit(Type::new(texel.scalar(), 4), load);
        self.write_channels(instruction, view, channels)
    }

    pub(super) fn texel_store(&mut self, instruction: &Instruction) -> Result {
        let Texture { resource, dimension, texel, .. } =
            self.texture(instruction, &instruction.destinations[0], |it| {
                it.declared.is_writable()
            })?;
        let coordinate =
            self.vector(&instruction.sources[0], Kind::Unsigned, dimension.coordinates())?;
        let words = self.vector(&instruction.sources[1], Kind::Bits, 4)?;
        let value = self.code.bitcast(words, texel.scalar());
        self.code.push(StatementKind::TexelStore { resource, coordinate, value });
        Ok(())
    }

    pub(super) fn texture_size(&mut self, instruction: &Instruction) -> Result {
        let view = &instruction.sources[1];
        let texture = self.texture(instruction, view, |it| it.dimension != Dimension::Buffer)?;
        let mip = self.scalar(&instruction.sources[0], Kind::Unsigned)?;
        let is_top = self.code.binary_bits(BinaryOp::Equal, mip, 0);
        let mip = Some(mip)
            .filter(|&mip| texture.has_mips() && self.code.constant_of(mip) != Some([0; 4]));
        let size = Expression::TextureSize { resource: texture.resource, mip };
        let size = self.code.emit(Type::new(Scalar::U32, 4), size);

        let (axes, zero) = (texture.size_axes(), self.code.uint(0));
        let mut parts = [zero; 4];
        let slices = texture.dimension.is_array().then_some(2);
        for (part, component) in parts.iter_mut().zip((0..axes).chain(slices)) {
            *part = self.code.extract(size, component);
            if !texture.has_mips() {
                *part = self.code.select(is_top, *part, zero);
            }
        }
        parts[3] = self.code.extract(size, 3);
        if texture.is_multisampled() {
            parts[3] = self.code.binary_bits(BinaryOp::Min, parts[3], 1);
        }
        self.write_sizes(instruction, view, parts, axes)
    }

    pub(super) fn sample_count(&mut self, instruction: &Instruction) -> Result {
        let view = &instruction.sources[0];
        let resource = self.texture(instruction, view, |it| it.is_multisampled())?.resource;
        let size = Expression::TextureSize { resource, mip: None };
        let size = self.code.emit(Type::new(Scalar::U32, 4), size);
        let zero = self.code.uint(0);
        let parts = [self.code.extract(size, 3), zero, zero, zero];
        self.write_sizes(instruction, view, parts, 0)
    }

    pub(super) fn sample_position(&mut self, instruction: &Instruction) -> Result {
        let view = &instruction.sources[0];
        let resource = self.texture(instruction, view, |it| it.is_multisampled())?.resource;
        let sample = self.scalar(&instruction.sources[1], Kind::Unsigned)?;
        let zeros = self.code.uniform_bits(Type::F32.with_components(2), 0);
        let parts = [self.code.sample_position(resource, sample), zeros];
        let position = self.code.compose(&parts);
        self.write_channels(instruction, view, position)
    }

    /// Only the sizes along the `axes` have reciprocals.
    fn write_sizes(
        &mut self,
        instruction: &Instruction,
        view: &Operand,
        mut parts: [Value; 4],
        axes: u8,
    ) -> Result {
        let format = instruction.size_format();
        if format != SizeFormat::Uint {
            parts = parts.map(|part| self.code.convert(part, Scalar::F32));
        }
        if format == SizeFormat::Reciprocal {
            let one = self.code.number(Type::F32, 1.0);
            for part in &mut parts[..axes.into()] {
                *part = self.code.binary(BinaryOp::Divide, one, *part);
            }
        }
        self.write_result(instruction, view.swizzle().map(|it| Some(parts[usize::from(it)])))
    }

    pub(super) fn sample(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        let Instruction { opcode, sources, .. } = instruction;
        let has_offset = matches!(opcode, Gather4Po | Gather4PoC);
        let gathers = has_offset || matches!(opcode, Gather4 | Gather4C);
        let compares = matches!(opcode, SampleCLz | Gather4C | Gather4PoC);
        let [view, sampler, rest @ ..] = &sources[1 + usize::from(has_offset)..] else {
            unreachable!("a sample has a texture and a sampler")
        };
        let texture = self.texture(instruction, view, |it| {
            it.has_mips()
                && (it.texel.scalar() == Scalar::F32 || gathers && !compares)
                && (it.size_axes() == 2 || !gathers)
                && (it.dimension != Dimension::D3 || !compares)
                && (!it.is_cube() || !has_offset)
        })?;
        let axes = texture.dimension.axes();
        let mode = match opcode {
            SampleL => SampleMode::Level(self.scalar(&rest[0], Kind::Float)?),
            SampleCLz => SampleMode::Level(self.code.number(Type::F32, 0.0)),
            SampleD => SampleMode::Gradient {
                x: self.vector(&rest[0], Kind::Float, axes)?,
                y: self.vector(&rest[1], Kind::Float, axes)?,
                bias: None,
                least: rest.get(2).map(|it| self.scalar(it, Kind::Float)).transpose()?,
            },
            _ => SampleMode::Gather { channel: sampler.swizzle()[0] },
        };
        let sample = Sample {
            texture: texture.resource,
            sampler: self.sampler(sampler, compares)?,
            coordinate: self.vector(&sources[0], Kind::Float, texture.dimension.coordinates())?,
            mode,
            offset: match has_offset {
                true => Some(self.gather_offset(&sources[1])?),
                false if texture.is_cube() => None,
                false => self.texel_offset(instruction, axes, Type::new(Scalar::I32, axes)),
            },
            compare: compares.then(|| self.scalar(&rest[0], Kind::Float)).transpose()?,
        };
        // Analyses look at each texture with each sampler.
        self.code.work += self.choices(sample.texture) * self.choices(sample.sampler) / 16;
        let ty = Type::new(texture.texel.scalar(), if *opcode == SampleCLz { 1 } else { 4 });
        let channels = self.code.emit(ty, Expression::Sample(sample.into()));
        self.write_channels(instruction, view, channels)
    }

    fn sampler(&mut self, operand: &Operand, comparison: bool) -> Result<Value> {
        let (sampler, Resource { name, kind, .. }) = self.resource(operand)?;
        let needed = if comparison { "a comparison sampler" } else { "a plain sampler" };
        ensure!(
            *kind == ResourceKind::Sampler { comparison },
            self.offset,
            "`{name}` is not {needed}"
        );
        Ok(sampler)
    }

    /// The low six bits of each component, with their sign.
    fn gather_offset(&mut self, operand: &Operand) -> Result<Value> {
        let offset = self.vector(operand, Kind::Signed, 2)?;
        let raised = self.code.binary_bits(BinaryOp::ShiftLeft, offset, 26);
        Ok(self.code.binary_bits(BinaryOp::ShiftRight, raised, 26))
    }
}
