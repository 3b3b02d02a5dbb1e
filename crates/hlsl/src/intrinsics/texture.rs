//! Methods of textures and typed buffers.

use std::ops::RangeInclusive;

use groupshared_ir::{
    self as ir, BinaryOp, Dimension, Expression, Sample, SampleMode, Scalar, Value,
};
use groupshared_passes::scalar::integer_value;

use super::buffer::output_length;
use super::call::Call;
use super::derivative::coarse;
use crate::lower::{Location, Lowered, Operand, TexelPlace, Typed};
use crate::shipping::rules;
use crate::term::formula;
use crate::types::{Base, Numeric, Object, Texels};

#[derive(Clone, Copy)]
pub struct Texture {
    pub resource: Value,
    pub texels: Texels,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Load,
    GetDimensions,
    GetSamplePosition,
    /// With whether it compares.
    Filter(Detail, bool),
    /// With the channel, and whether it compares.
    Gather(u8, bool),
    /// With whether it is clamped.
    CalculateLevelOfDetail(bool),
}

/// Where a filtered read gets its level of detail.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Zero,
    Level,
    Gradient,
    Implicit,
    Biased,
}

const METHODS: &[(&str, Method)] = &[
    ("Load", Method::Load),
    ("GetDimensions", Method::GetDimensions),
    ("GetSamplePosition", Method::GetSamplePosition),
    ("SampleLevel", Method::Filter(Detail::Level, false)),
    ("SampleGrad", Method::Filter(Detail::Gradient, false)),
    ("Sample", Method::Filter(Detail::Implicit, false)),
    ("SampleBias", Method::Filter(Detail::Biased, false)),
    ("SampleCmpLevelZero", Method::Filter(Detail::Zero, true)),
    ("SampleCmpLevel", Method::Filter(Detail::Level, true)),
    ("SampleCmpGrad", Method::Filter(Detail::Gradient, true)),
    ("SampleCmp", Method::Filter(Detail::Implicit, true)),
    ("SampleCmpBias", Method::Filter(Detail::Biased, true)),
    ("Gather", Method::Gather(0, false)),
    ("GatherRed", Method::Gather(0, false)),
    ("GatherGreen", Method::Gather(1, false)),
    ("GatherBlue", Method::Gather(2, false)),
    ("GatherAlpha", Method::Gather(3, false)),
    ("GatherCmp", Method::Gather(0, true)),
    ("GatherCmpRed", Method::Gather(0, true)),
    ("GatherCmpGreen", Method::Gather(1, true)),
    ("GatherCmpBlue", Method::Gather(2, true)),
    ("GatherCmpAlpha", Method::Gather(3, true)),
    ("CalculateLevelOfDetail", Method::CalculateLevelOfDetail(true)),
    ("CalculateLevelOfDetailUnclamped", Method::CalculateLevelOfDetail(false)),
];

const OFFSETS: RangeInclusive<i128> = -8..=7;
const GATHER_OFFSETS: RangeInclusive<i128> = -32..=31;

/// Whether an offset is a constant with a component out of range.
fn is_outside(call: &Call, offset: Value, range: RangeInclusive<i128>) -> bool {
    let mut components = call.cx.code.constant_of(offset).into_iter().flatten();
    components.any(|bits| !range.contains(&integer_value(Scalar::I32, bits)))
}

impl Texture {
    pub fn method(self, call: &mut Call) -> Lowered<Operand> {
        let methods = METHODS.iter().filter(|entry| self.has(entry.1));
        let Some(&(_, method)) = methods.clone().find(|entry| entry.0 == call.name) else {
            return Err(
                call.no_such_method(Object::Texels(self.texels), methods.map(|entry| entry.0))
            );
        };
        match method {
            Method::Load => self.load(call),
            Method::GetDimensions => self.get_dimensions(call).and(call.void()),
            Method::Filter(detail, compares) => self.filter(call, detail, compares),
            Method::Gather(channel, compares) => self.gather(call, channel, compares),
            Method::GetSamplePosition => {
                call.check_count(1..=1)?;
                let sample = call.value(0, Base::Uint, 1)?;
                let position = call.cx.code.sample_position(self.resource, sample);
                call.result(Numeric::vector(Base::Float, 2), position)
            }
            Method::CalculateLevelOfDetail(is_clamped) => self.level_of_detail(call, is_clamped),
        }
    }

    fn has(self, method: Method) -> bool {
        match method {
            Method::Load => !self.is_cube(),
            Method::GetDimensions => true,
            Method::GetSamplePosition => self.is_multisampled(),
            Method::Filter(_, true) => self.has_mips() && self.texels.dimension != Dimension::D3,
            Method::Filter(_, false) | Method::CalculateLevelOfDetail(_) => self.has_mips(),
            Method::Gather(..) => self.has_mips() && self.size_axes() == 2,
        }
    }

    fn is_cube(self) -> bool {
        matches!(self.texels.dimension, Dimension::Cube | Dimension::CubeArray)
    }

    fn is_multisampled(self) -> bool {
        self.texels.dimension.is_multisampled()
    }

    fn has_mips(self) -> bool {
        !self.texels.writable
            && !self.is_multisampled()
            && self.texels.dimension != Dimension::Buffer
    }

    fn size_axes(self) -> u8 {
        if self.is_cube() { 2 } else { self.texels.dimension.axes() }
    }

    /// `Load(location, [sample], [offset], [status])`, where a location ends with any mip.
    fn load(self, call: &mut Call) -> Lowered<Operand> {
        let Self { resource, texels } = self;
        let required = 1 + usize::from(self.is_multisampled());
        let takes_offset = !texels.writable && texels.dimension != Dimension::Buffer;
        call.check_count(required..=required + usize::from(takes_offset) + 1)?;
        let count = texels.dimension.coordinates();
        let location = call.value(0, Base::Int, count + u8::from(self.has_mips()))?;
        let location = call.cx.code.bitcast(location, Scalar::U32);
        let mut coordinate = call.cx.code.slice(location, 0, count);
        let level = match self.is_multisampled() {
            true => Some(call.value(1, Base::Uint, 1)?).filter(|_| !texels.writable),
            false => self.has_mips().then(|| call.cx.code.extract(location, count)),
        };
        if takes_offset && let Some(offset) = self.offset(call, required)? {
            let code = &mut call.cx.code;
            let parts = [code.bitcast(offset, Scalar::U32), code.uint(0)];
            let offset = code.compose(&parts[..1 + usize::from(texels.dimension.is_array())]);
            coordinate = code.binary(BinaryOp::Add, coordinate, offset);
        }
        let place = Location::Texel(TexelPlace { resource, texels, coordinate, level });
        let value = call.cx.rvalue(&Operand::place(texels.element.into(), place, call.span))?;
        call.output_status(required + usize::from(takes_offset)).map(|()| value)
    }

    /// `GetDimensions([mip], sizes..., [slices], [mips or samples])`
    fn get_dimensions(self, call: &mut Call) -> Lowered<()> {
        if self.texels.dimension == Dimension::Buffer {
            call.check_count(1..=1)?;
            return output_length(call, self.resource);
        }
        let mut components: Vec<u8> = (0..self.size_axes()).collect();
        components.extend(self.texels.dimension.is_array().then_some(2));
        let (short, given) = (components.len(), call.arguments.len());
        let names_mip = self.has_mips() && given > short;
        components.extend((names_mip || self.is_multisampled()).then_some(3));
        if self.has_mips() && given != short && given != short + 2 {
            let long = short + 2;
            return Err(call.error(format!(
                "`GetDimensions` takes {short} or {long} arguments here, not {given}"
            )));
        }
        let first = usize::from(names_mip);
        call.check_count(first + components.len()..=first + components.len())?;
        let mip = names_mip.then(|| call.value(0, Base::Uint, 1)).transpose()?;
        let size = Expression::TextureSize { resource: self.resource, mip };
        let size = call.cx.code.emit(ir::Type::new(Scalar::U32, 4), size);
        (first..).zip(components).try_for_each(|(position, component)| {
            let value = call.cx.code.extract(size, component);
            call.output(position, Typed::new(Numeric::UINT, value))
        })
    }

    /// The offset at `position`, if there is an argument and it is not zero.
    fn any_offset(self, call: &mut Call, position: usize) -> Lowered<Option<Value>> {
        if position >= call.arguments.len() {
            return Ok(None);
        }
        let offset = call.value(position, Base::Int, self.texels.dimension.axes())?;
        Ok((call.cx.code.constant_of(offset) != Some([0; 4])).then_some(offset))
    }

    fn offset(self, call: &mut Call, position: usize) -> Lowered<Option<Value>> {
        let offset = self.any_offset(call, position)?;
        if offset.is_some_and(|offset| is_outside(call, offset, OFFSETS)) {
            call.forbid(&format!("takes offsets from {} to {}", OFFSETS.start(), OFFSETS.end()));
        }
        Ok(offset)
    }

    /// Only the low six bits count, as a signed number.
    fn gather_offset(self, call: &mut Call, position: usize) -> Lowered<Option<Value>> {
        let Some(offset) = self.any_offset(call, position)? else { return Ok(None) };
        if is_outside(call, offset, GATHER_OFFSETS) {
            let (least, most) = GATHER_OFFSETS.into_inner();
            let message = format!("this offset wraps round to one from {least} to {most}");
            call.cx.warn(call.arguments[position].span, message);
        }
        Ok(Some(formula(&mut call.cx.code, [offset], |[offset]| (offset << 26) >> 26)))
    }

    /// The first argument. An element of a heap takes the type that is needed.
    fn sampler(call: &mut Call, compares: bool) -> Lowered<Value> {
        let (argument, wanted) = (&call.arguments[0], Object::Sampler { comparison: compares });
        match call.cx.types.as_object(argument.ty) {
            Some(Object::HeapEntry { .. }) => call.object(&rules::NO_DXC_OVERLOAD),
            Some(found) if found == wanted => {}
            _ if compares => return Err(call.cx.mismatch(argument, "a `SamplerComparisonState`")),
            _ => return Err(call.cx.mismatch(argument, "a `SamplerState`")),
        }
        let wanted = call.cx.types.object(wanted);
        let sampler = call.cx.convert(argument, wanted)?;
        Ok(call.cx.load_object(&sampler)?.1)
    }

    /// Reads the sampler, the location and any value to compare with.
    fn sample(self, call: &mut Call, compares: bool, mode: SampleMode) -> Lowered<Sample> {
        Ok(Sample {
            texture: self.resource,
            sampler: Self::sampler(call, compares)?,
            coordinate: call.value(1, Base::Float, self.texels.dimension.coordinates())?,
            compare: compares.then(|| call.value(2, Base::Float, 1)).transpose()?,
            mode,
            offset: None,
        })
    }

    /// The derivatives of a location across and down its quad.
    fn slopes(self, call: &mut Call, location: Value) -> [Value; 2] {
        let code = &mut call.cx.code;
        let axes = code.slice(location, 0, self.texels.dimension.axes());
        [false, true].map(|is_down| formula(code, [axes], |[axes]| coarse(axes, is_down)))
    }

    /// `CalculateLevelOfDetail...(sampler, location)`, where the location has no slice.
    fn level_of_detail(self, call: &mut Call, is_clamped: bool) -> Lowered<Operand> {
        call.check_count(2..=2)?;
        let found = call.cx.types.as_object(call.arguments[0].ty);
        let compares = found == Some(Object::Sampler { comparison: true });
        if compares {
            call.object(&rules::COMPARED_DETAIL);
        }
        let (sampler, dimension) = (Self::sampler(call, compares)?, self.texels.dimension);
        let location = call.value(1, Base::Float, dimension.axes())?;
        let [x, y] = self.slopes(call, location);
        let code = &mut call.cx.code;
        let parts = [location, code.number(ir::Type::F32, 0.0)];
        let coordinate = code.compose(&parts[..1 + usize::from(dimension.is_array())]);
        let (texture, mode) = (self.resource, SampleMode::Detail { x, y });
        let sample = Sample { texture, sampler, coordinate, mode, offset: None, compare: None };
        let levels = code.emit(ir::Type::F32.with_components(2), Expression::Sample(sample.into()));
        let level = code.extract(levels, (!is_clamped).into());
        call.result(Numeric::FLOAT, level)
    }

    fn emit(self, call: &mut Call, sample: Sample) -> Value {
        let ty = match (sample.compare, sample.mode) {
            (Some(_), SampleMode::Gather { .. }) => ir::Type::new(Scalar::F32, 4),
            (Some(_), _) => ir::Type::F32,
            (None, _) => ir::Type::new(self.texels.texel().scalar(), 4),
        };
        call.cx.code.emit(ty, Expression::Sample(sample.into()))
    }

    fn require_floats(self, call: &mut Call) {
        if self.texels.texel().scalar() != Scalar::F32 {
            call.forbid(&format!(
                "needs a texture of floats, not of `{}`; use `Load`",
                self.texels.element
            ));
        }
    }

    /// `Sample...(sampler, location, [compare], detail..., [offset], [clamp], [status])`
    fn filter(self, call: &mut Call, detail: Detail, compares: bool) -> Lowered<Operand> {
        let first = 2 + usize::from(compares);
        let (detail_count, takes_clamp) = match detail {
            Detail::Zero => (0, false),
            Detail::Level => (1, false),
            Detail::Implicit => (0, true),
            Detail::Biased => (1, true),
            Detail::Gradient => (2, true),
        };
        let required = first + detail_count;
        let clamp = required + usize::from(!self.is_cube());
        let status = clamp + usize::from(takes_clamp);
        call.check_count(required..=status + 1)?;
        self.require_floats(call);
        let zero = SampleMode::Level(call.cx.code.number(ir::Type::F32, 0.0));
        let mut sample = self.sample(call, compares, zero)?;
        if !self.is_cube() {
            sample.offset = self.offset(call, required)?;
        }
        let has_clamp = takes_clamp && clamp < call.arguments.len();
        let least = has_clamp.then(|| call.value(clamp, Base::Float, 1)).transpose()?;
        // No level below zero is read anyway, and shaders pass that to reach the status.
        let least = least.filter(|&it| call.cx.code.constant_of(it) != Some([0; 4]));
        let axes = self.texels.dimension.axes();
        sample.mode = match detail {
            Detail::Zero => zero,
            Detail::Level => SampleMode::Level(call.value(first, Base::Float, 1)?),
            Detail::Gradient => SampleMode::Gradient {
                x: call.value(first, Base::Float, axes)?,
                y: call.value(first + 1, Base::Float, axes)?,
                bias: None,
                least,
            },
            Detail::Implicit | Detail::Biased => {
                let bias = (detail == Detail::Biased).then(|| call.value(first, Base::Float, 1));
                let [x, y] = self.slopes(call, sample.coordinate);
                SampleMode::Gradient { x, y, bias: bias.transpose()?, least }
            }
        };
        let value = self.emit(call, sample);
        call.output_status(status)?;
        match compares {
            true => call.result(Numeric::FLOAT, value),
            false => Ok(call.cx.texel_from_channels(self.texels, value).at(call.span)),
        }
    }

    /// `Gather...(sampler, location, [compare], [one offset or four], [status])`
    fn gather(self, call: &mut Call, channel: u8, compares: bool) -> Lowered<Operand> {
        let first = 2 + usize::from(compares);
        let offsets = match call.arguments.len().saturating_sub(first) {
            _ if self.is_cube() => 0,
            0..=2 => 1,
            _ => 4,
        };
        call.check_count(first + if offsets == 4 { 4 } else { 0 }..=first + offsets + 1)?;
        if compares {
            self.require_floats(call);
        }
        let sample = self.sample(call, compares, SampleMode::Gather { channel })?;
        let mut parts = Vec::new();
        for index in 0..offsets.max(1) {
            let offset = if offsets > 0 { self.gather_offset(call, first + index)? } else { None };
            let four = self.emit(call, Sample { offset, ..sample });
            parts.push(if offsets == 4 { call.cx.code.extract(four, index as u8) } else { four });
        }
        call.output_status(first + offsets)?;
        let base = if compares { Base::Float } else { self.texels.element.base };
        let gathered = call.cx.code.compose(&parts);
        let gathered = call.cx.code.convert(gathered, base.scalar());
        call.result(Numeric::vector(base, 4), gathered)
    }
}
