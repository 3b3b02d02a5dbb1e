//! Replaces the operations on emulated textures, typed buffers and samplers.

use groupshared_ir::{
    AtomicTarget, Dimension, Expression, Handle, Module, Resource, ResourceKind, Sample,
    SampleMode, Scalar, StatementKind, Texel, Type, Value,
};

use crate::rewrite::{Builder, rewrite};
use crate::routine::Routine;
use crate::site::{Sampling, Site};
use crate::{Key, Treatment, parameters};

pub(crate) fn needed(key: &Key) -> bool {
    use Treatment::*;
    key.resources.iter().any(|t| matches!(t, Null | Linear { .. } | NativeTexture { .. }))
}

pub(crate) fn expand(module: &mut Module, key: &Key) {
    let parameter_size = key.parameter_size(module);
    let plans = (module.resources.iter().zip(&key.resources).zip(key.shares(module)))
        .map(|((resource, &treatment), share)| Plan::new(resource, treatment, share.start as u32));
    let plans = Plans(plans.collect());

    rewrite(module, |builder, statement| match statement {
        StatementKind::Let(value) => {
            plans.replace_value(builder, value);
            Some(statement)
        }
        StatementKind::TexelStore { resource, coordinate, value } => match plans.of(resource) {
            Plan::Null => None,
            Plan::Texels(site) if !site.native => {
                store(builder, site, coordinate, value);
                None
            }
            _ => Some(statement),
        },
        _ => Some(statement),
    });

    for (resource, treatment) in module.resources.as_mut_slice().iter_mut().zip(&key.resources) {
        if let Treatment::Linear { .. } = treatment {
            let texel = Texel { declared: Type::new(Scalar::U32, 4), normalized: None };
            resource.kind = ResourceKind::Texels { dimension: Dimension::Buffer, texel };
        }
    }
    if parameter_size > 0 {
        module.resources.push(parameters::resource(parameter_size));
    }
}

/// A [`Treatment`], with what else is known of its resource.
#[derive(Clone, Copy)]
enum Plan {
    Keep,
    Null,
    Texels(Site),
    Sampler { sampling: Sampling, emulated: bool },
}

impl Plan {
    fn new(
        (resource, declared): (Handle<Resource>, &Resource),
        treatment: Treatment,
        share: u32,
    ) -> Self {
        let texels = |format, one_mip, native| match declared.kind {
            ResourceKind::Texels { dimension, .. } => {
                let sampling = None;
                Self::Texels(Site { resource, dimension, format, one_mip, native, share, sampling })
            }
            _ => Self::Keep,
        };
        match treatment {
            Treatment::Native => Self::Keep,
            Treatment::Null => Self::Null,
            Treatment::Linear { format, one_mip } => texels(format, one_mip, false),
            Treatment::NativeTexture { format } => texels(format, false, true),
            Treatment::Sampler { state, emulated } => {
                let sampling = Sampling { state, share, has_offset: false, compares: false };
                Self::Sampler { sampling, emulated }
            }
        }
    }
}

struct Plans(Vec<Plan>);

impl Plans {
    fn of(&self, resource: Handle<Resource>) -> Plan {
        self.0[resource.index()]
    }

    fn replace_value(&self, builder: &mut Builder<'_, '_>, value: Value) {
        let expression = &builder.values[value].expression;
        let resource = match *expression {
            Expression::Sample(ref sample) => sample.texture,
            Expression::TexelLoad { resource, .. }
            | Expression::TextureSize { resource, .. }
            | Expression::BufferLength(resource)
            | Expression::Atomic { target: AtomicTarget::Texel { resource, .. }, .. } => resource,
            _ => return,
        };
        let site = match self.of(resource) {
            Plan::Texels(site) => site,
            Plan::Null => return builder.values[value].expression = Expression::Constant([0; 4]),
            Plan::Keep | Plan::Sampler { .. } => return,
        };
        match expression.clone() {
            Expression::Sample(sample) => self.replace_sample(builder, value, site, *sample),
            _ if site.native => {}
            Expression::TexelLoad { coordinate, level, .. } => {
                let at = position(builder, site, coordinate);
                let mip = or_zero(builder, level, Scalar::U32);
                let texel = builder.evaluate(Routine::LoadTexel, Some(site), &[at, mip]);
                redefine_as_texel(builder, value, texel);
            }
            Expression::TextureSize { mip, .. } => {
                let mip = or_zero(builder, mip, Scalar::U32);
                let size = builder.evaluate(Routine::SizeOf, Some(site), &[mip]);
                builder.redefine(value, size);
            }
            Expression::Atomic { op, target: AtomicTarget::Texel { coordinate, .. }, value: v }
                if site.dimension != Dimension::Buffer =>
            {
                let at = position(builder, site, coordinate);
                let coordinate = builder.evaluate(Routine::AtomicIndex, Some(site), &[at]);
                let target = AtomicTarget::Texel { resource, coordinate };
                builder.values[value].expression = Expression::Atomic { op, target, value: v };
            }
            _ => {}
        }
    }

    fn replace_sample(
        &self,
        builder: &mut Builder<'_, '_>,
        value: Value,
        site: Site,
        read: Sample,
    ) {
        let sampling = match self.of(read.sampler) {
            Plan::Sampler { sampling, emulated } if emulated || !site.native => sampling,
            _ if site.native => return,
            _ => unreachable!("the key lacks the state of a sampler that reads linear memory"),
        };
        let (has_offset, compares) = (read.offset.is_some(), read.compare.is_some());
        let site = Site { sampling: Some(Sampling { has_offset, compares, ..sampling }), ..site };
        if site.native && matches!(site.dimension, Dimension::Cube | Dimension::CubeArray) {
            let mode = biased(builder, site, read.mode);
            builder.values[value].expression =
                Expression::Sample(Box::new(Sample { mode, ..read }));
        } else {
            let texel = sample(builder, site, &read);
            redefine_as_texel(builder, value, texel);
        }
    }
}

fn store(builder: &mut Builder<'_, '_>, site: Site, coordinate: Value, value: Value) {
    let at = position(builder, site, coordinate);
    let texel = if builder.ty(value).scalar.size() == 8 {
        let wide = builder.bitcast(value, Scalar::U64);
        builder.evaluate(Routine::Split, None, &[wide])
    } else {
        builder.bitcast(value, Scalar::U32)
    };
    builder.call(Routine::StoreTexel, Some(site), &[at, texel]);
}

fn sample(builder: &mut Builder<'_, '_>, site: Site, read: &Sample) -> Value {
    let axes = site.dimension.axes();
    let at = spread(builder, read.coordinate, axes, 4);
    let offset = or_zero(builder, read.offset, Scalar::I32);
    let offset = spread(builder, offset, axes, 3);
    let reference = or_zero(builder, read.compare, Scalar::F32);
    let site = Some(site);
    match read.mode {
        SampleMode::Level(level) => {
            builder.evaluate(Routine::SampleAtLevel, site, &[at, level, offset, reference])
        }
        SampleMode::Gradient { x, y } => {
            let [x, y] = [x, y].map(|step| spread(builder, step, axes, 3));
            builder.evaluate(Routine::SampleWithGradients, site, &[at, x, y, offset, reference])
        }
        SampleMode::Gather { channel } => {
            let channel = builder.constant(Scalar::U32, channel.into());
            builder.evaluate(Routine::GatherChannel, site, &[at, channel, offset, reference])
        }
    }
}

fn biased(builder: &mut Builder<'_, '_>, site: Site, mode: SampleMode) -> SampleMode {
    let mut bias = |routine, value| builder.evaluate(routine, Some(site), &[value]);
    match mode {
        SampleMode::Level(level) => SampleMode::Level(bias(Routine::BiasLevel, level)),
        SampleMode::Gradient { x, y } => SampleMode::Gradient {
            x: bias(Routine::BiasGradient, x),
            y: bias(Routine::BiasGradient, y),
        },
        SampleMode::Gather { .. } => mode,
    }
}

/// Defines `value` by the `uint4` in which the prelude returns the bits of every texel.
fn redefine_as_texel(builder: &mut Builder<'_, '_>, value: Value, mut texel: Value) {
    let scalar = builder.ty(value).scalar;
    if scalar.size() == 8 {
        texel = builder.evaluate(Routine::Join, None, &[texel]);
    }
    let texel = builder.bitcast(texel, scalar);
    builder.redefine(value, texel);
}

fn position(builder: &mut Builder<'_, '_>, site: Site, coordinate: Value) -> Value {
    spread(builder, coordinate, site.dimension.axes(), 3)
}

/// Widens a vector with zeros. A component past the first `axes` is a slice, and goes last.
fn spread(builder: &mut Builder<'_, '_>, value: Value, axes: u8, width: u8) -> Value {
    let ty = builder.ty(value);
    if ty.components == width {
        return value;
    }
    let mut parts = vec![builder.constant(ty.scalar, 0); width.into()];
    for index in 0..ty.components {
        let place = if index < axes { index } else { width - 1 };
        parts[usize::from(place)] = builder.component(value, index);
    }
    builder.emit(ty.with_components(width), Expression::Compose(parts))
}

fn or_zero(builder: &mut Builder<'_, '_>, value: Option<Value>, scalar: Scalar) -> Value {
    value.unwrap_or_else(|| builder.constant(scalar, 0))
}
