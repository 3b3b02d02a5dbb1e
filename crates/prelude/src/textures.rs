//! Replaces the operations on emulated textures, typed buffers and samplers.

use groupshared_ir::{
    AtomicTarget, Builder, Dimension, Expression, Handle, Module, Resource, ResourceKind, Sample,
    SampleMode, Scalar, Space, Span, StatementKind, Texel, Type, Value, Variable,
};

use crate::link::{Linker, link};
use crate::routine::Routine;
use crate::site::{Origin, Sampling, Site};
use crate::{Emulation, Key, Treatment, parameters};

pub(crate) fn needed(key: &Key) -> bool {
    use Treatment::*;
    key.resources.iter().any(|t| matches!(t, Null | Linear { .. } | NativeTexture { .. }))
}

/// The elements of each of the module's arrays have one treatment, and are indexed within range.
pub(crate) fn expand(module: &mut Module, key: &Key) {
    let parameter_size = key.parameter_size(module);
    let plans = Plans::new(module, key);
    link(module, |linker, statement| match statement {
        StatementKind::Let(value) => {
            plans.replace_value(linker, value);
            Some(statement)
        }
        StatementKind::TexelStore { resource, coordinate, value } => {
            match plans.prepare(linker.code(), resource) {
                Plan::Null => None,
                Plan::Texels(site) if !site.native => {
                    store(linker, site, coordinate, value);
                    None
                }
                _ => Some(statement),
            }
        }
        _ => Some(statement),
    });

    for (resource, treatment) in module.resources.as_mut_slice().iter_mut().zip(&key.resources) {
        if let Treatment::Linear { .. } = treatment {
            let texel = Texel { declared: Type::new(Scalar::U32, 4), normalized: None };
            resource.kind = ResourceKind::Texels { dimension: Dimension::Buffer, texel };
        }
        if let Treatment::Sampler { emulation: Emulation::Partial, .. } = treatment {
            resource.kind = ResourceKind::Sampler { comparison: false };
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
    Sampler { sampling: Sampling, emulation: Emulation },
}

impl Plan {
    fn new(declared: &Resource, treatment: Treatment, origin: Origin, padded: bool) -> Self {
        let texels = |format, one_mip, native: bool| match declared.kind {
            ResourceKind::Texels { dimension, .. } => {
                let (padded, sampling) = (padded && !native, None);
                Self::Texels(Site { origin, dimension, format, one_mip, native, padded, sampling })
            }
            _ => Self::Keep,
        };
        match treatment {
            Treatment::Native => Self::Keep,
            Treatment::Null => Self::Null,
            Treatment::Linear { format, one_mip } => texels(format, one_mip, false),
            Treatment::NativeTexture { format, one_mip } => texels(format, one_mip, true),
            Treatment::Sampler { state, emulation } => {
                let sampling = Sampling { state, origin, has_offset: false, compares: false };
                Self::Sampler { sampling, emulation }
            }
        }
    }
}

struct Plans {
    bindings: Vec<Plan>,
    /// Each with the variable in which routines expect the index.
    arrays: Vec<(Plan, Handle<Variable>)>,
}

impl Plans {
    fn new(module: &mut Module, key: &Key) -> Self {
        let shares: Vec<_> = key.shares(module).map(|share| share.start as u32).collect();
        let plan = |resource: Handle<Resource>, origin| {
            Plan::new(
                &module.resources[resource],
                key.resources[resource.index()],
                origin,
                key.padded,
            )
        };
        let bindings = module.resources.handles().zip(&shares);
        let bindings =
            bindings.map(|(resource, &share)| plan(resource, Origin::Binding { resource, share }));
        let arrays = module.resource_arrays.iter().map(|(array, declared)| {
            let table = declared.elements.iter().map(|element| shares[element.index()]);
            let index = Variable::temporary(Type::U32, Vec::new(), Space::Static, Span::default());
            let [index, shares] =
                [index, Variable::table(table)].map(|it| module.variables.push(it));
            (plan(declared.elements[0], Origin::Element { array, index, shares }), index)
        });
        Self { bindings: bindings.collect(), arrays: arrays.collect() }
    }

    /// The plan for an operand, which routines can reach once this has run.
    fn prepare(&self, code: &mut Builder, resource: Value) -> Plan {
        match *code.expression_of(resource) {
            Expression::Binding(resource) => self.bindings[resource.index()],
            Expression::Element { array, index } => {
                let (plan, variable) = self.arrays[array.index()];
                code.store(variable.into(), index);
                plan
            }
            _ => unreachable!("the module was valid"),
        }
    }

    fn replace_value(&self, linker: &mut Linker, value: Value) {
        let resource = match *linker.code().expression_of(value) {
            Expression::Sample(ref sample) => sample.texture,
            Expression::TexelLoad { resource, .. }
            | Expression::TextureSize { resource, .. }
            | Expression::BufferLength(resource)
            | Expression::Atomic { target: AtomicTarget::Texel { resource, .. }, .. } => resource,
            _ => return,
        };
        let site = match self.prepare(linker.code(), resource) {
            Plan::Texels(site) => site,
            Plan::Null => return linker.redefine(value, Expression::Constant([0; 4])),
            Plan::Keep | Plan::Sampler { .. } => return,
        };
        match linker.code().expression_of(value).clone() {
            Expression::Sample(sample) => self.replace_sample(linker, value, site, *sample),
            _ if site.native => {}
            Expression::TexelLoad { coordinate, level, .. } => {
                let at = position(linker, site, coordinate);
                let mip = or_zero(linker, level, Scalar::U32);
                let texel = linker.evaluate(Routine::LoadTexel, Some(site), &[at, mip]);
                redefine_as_texel(linker, value, texel);
            }
            Expression::TextureSize { mip, .. } => {
                let mip = or_zero(linker, mip, Scalar::U32);
                let size = linker.evaluate(Routine::SizeOf, Some(site), &[mip]);
                linker.take_from(value, size);
            }
            Expression::Atomic { op, target: AtomicTarget::Texel { coordinate, .. }, value: v }
                if site.dimension != Dimension::Buffer =>
            {
                let at = position(linker, site, coordinate);
                let coordinate = linker.evaluate(Routine::AtomicIndex, Some(site), &[at]);
                let target = AtomicTarget::Texel { resource, coordinate };
                linker.redefine(value, Expression::Atomic { op, target, value: v });
            }
            _ => {}
        }
    }

    fn replace_sample(&self, linker: &mut Linker, value: Value, site: Site, read: Sample) {
        let (sampling, emulation) = match self.prepare(linker.code(), read.sampler) {
            Plan::Sampler { sampling, emulation }
                if emulation != Emulation::None || !site.native =>
            {
                (sampling, emulation)
            }
            _ if site.native => return,
            _ => unreachable!("the key lacks the state of a sampler that reads linear memory"),
        };
        let (has_offset, compares) = (read.offset.is_some(), read.compare.is_some());
        let site = Site { sampling: Some(Sampling { has_offset, compares, ..sampling }), ..site };
        let is_helped = site.native && emulation == Emulation::Partial;
        if site.native && site.is_cube() || is_helped && can_adjust(linker.code(), site, &read) {
            let adjusted = adjusted(linker, site, read);
            linker.redefine(value, Expression::Sample(Box::new(adjusted)));
        } else {
            let texel =
                sample(linker, site, &read, is_helped && can_compare_by_gathering(site, &read));
            redefine_as_texel(linker, value, texel);
        }
    }
}

/// Whether the device's sampler gives the right result once the shader has added the bias and
/// mirrored the coordinate.
fn can_adjust(code: &Builder, site: Site, read: &Sample) -> bool {
    let is_gather = matches!(read.mode, SampleMode::Gather { .. });
    let fits = |offset| {
        let axes = code.expression_of(offset).constant();
        axes.is_some_and(|axes| {
            axes.iter().all(|&axis| Sample::IMMEDIATE_OFFSETS.contains(&(axis as i32)))
        })
    };
    // Mirroring would turn an offset round, and the order of gathered texels.
    let is_symmetric = !site.mirrors_once() || read.offset.is_none() && !is_gather;
    // Scaled gradients would spread its samples further.
    let is_anisotropic =
        site.sampling().state.anisotropic && matches!(read.mode, SampleMode::Gradient { .. });
    site.has_floats()
        && read.compare.is_none()
        && read.offset.is_none_or(fits)
        && is_symmetric
        && !is_anisotropic
}

/// Whether one gather fetches all that a comparison needs.
fn can_compare_by_gathering(site: Site, read: &Sample) -> bool {
    let state = site.sampling().state;
    read.compare.is_some()
        && matches!(read.mode, SampleMode::Level(_))
        && matches!(site.dimension, Dimension::D2 | Dimension::D2Array)
        && site.one_mip
        && site.has_floats()
        && state.min_linear
        && state.mag_linear
        && !site.mirrors_once()
}

fn store(linker: &mut Linker, site: Site, coordinate: Value, value: Value) {
    let at = position(linker, site, coordinate);
    let texel = if linker.code().type_of(value).scalar.size() == 8 {
        let wide = linker.code().bitcast(value, Scalar::U64);
        linker.evaluate(Routine::Split, None, &[wide])
    } else {
        linker.code().bitcast(value, Scalar::U32)
    };
    linker.call(Routine::StoreTexel, Some(site), &[at, texel]);
}

fn sample(linker: &mut Linker, site: Site, read: &Sample, by_gathering: bool) -> Value {
    let axes = site.dimension.axes();
    let at = spread(linker, read.coordinate, axes, 4);
    let offset = or_zero(linker, read.offset, Scalar::I32);
    let offset = spread(linker, offset, axes, 3);
    let reference = or_zero(linker, read.compare, Scalar::F32);
    let site = Some(site);
    match read.mode {
        _ if by_gathering => {
            linker.evaluate(Routine::CompareByGathering, site, &[at, offset, reference])
        }
        SampleMode::Level(level) => {
            linker.evaluate(Routine::SampleAtLevel, site, &[at, level, offset, reference])
        }
        SampleMode::Gradient { x, y } => {
            let [x, y] = [x, y].map(|step| spread(linker, step, axes, 3));
            linker.evaluate(Routine::SampleWithGradients, site, &[at, x, y, offset, reference])
        }
        SampleMode::Gather { channel } => {
            let channel = linker.code().uint(channel.into());
            linker.evaluate(Routine::GatherChannel, site, &[at, channel, offset, reference])
        }
    }
}

fn adjusted(linker: &mut Linker, site: Site, read: Sample) -> Sample {
    let mut apply = |routine, value, axes, width| {
        let components = linker.code().type_of(value).components;
        let wide = spread(linker, value, axes, width);
        let result = linker.evaluate(routine, Some(site), &[wide]);
        let places = (0..components).map(|index| if index < axes { index } else { width - 1 });
        linker.code().swizzle(result, &places.collect::<Vec<_>>())
    };
    let axes = site.dimension.axes();
    let mode = match read.mode {
        SampleMode::Level(level) => SampleMode::Level(apply(Routine::BiasLevel, level, 1, 1)),
        SampleMode::Gradient { x, y } => {
            let [x, y] = [x, y].map(|step| apply(Routine::BiasGradient, step, axes, 3));
            SampleMode::Gradient { x, y }
        }
        SampleMode::Gather { .. } => read.mode,
    };
    let coordinate = match site.mirrors_once() {
        true => apply(Routine::MirrorOnce, read.coordinate, axes, 4),
        false => read.coordinate,
    };
    Sample { mode, coordinate, ..read }
}

/// Defines `value` by the `uint4` in which the prelude returns the bits of every texel.
fn redefine_as_texel(linker: &mut Linker, value: Value, mut texel: Value) {
    let scalar = linker.code().type_of(value).scalar;
    if scalar.size() == 8 {
        texel = linker.evaluate(Routine::Join, None, &[texel]);
    }
    let texel = linker.code().bitcast(texel, scalar);
    linker.take_from(value, texel);
}

fn position(linker: &mut Linker, site: Site, coordinate: Value) -> Value {
    spread(linker, coordinate, site.dimension.axes(), 3)
}

/// Widens a vector with zeros. A component past the first `axes` is a slice, and goes last.
fn spread(linker: &mut Linker, value: Value, axes: u8, width: u8) -> Value {
    let ty = linker.code().type_of(value);
    if ty.components == width {
        return value;
    }
    let mut parts = vec![linker.code().uniform_bits(ty.with_components(1), 0); width.into()];
    for index in 0..ty.components {
        let place = if index < axes { index } else { width - 1 };
        parts[usize::from(place)] = linker.code().extract(value, index);
    }
    linker.code().compose(&parts)
}

fn or_zero(linker: &mut Linker, value: Option<Value>, scalar: Scalar) -> Value {
    value.unwrap_or_else(|| linker.code().uniform_bits(Type::new(scalar, 1), 0))
}
