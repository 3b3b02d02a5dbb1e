//! Replaces the operations on emulated textures, typed buffers and samplers.

use groupshared_ir::{
    AtomicTarget, Builder, Dimension, Expression, Handle, Module, Resource, ResourceKind, Sample,
    SampleMode, Scalar, Space, Span, StatementKind, Texel, TexelLayout, Type, Value, Variable,
};

use crate::link::{Linker, link};
use crate::routine::Routine;
use crate::site::{Origin, Sampling, Site};
use crate::traits::{ANISOTROPIC, MAG_LINEAR, MIN_LINEAR, ONE_MIP, Traits};
use crate::{Emulation, Key, Member, Treatment, directory, tables};

pub(crate) fn needed(key: &Key) -> bool {
    use Treatment::*;
    key.resources.iter().any(|t| matches!(t, Null | Linear { .. } | NativeTexture { .. } | Table))
}

/// The elements of each of the module's arrays have one treatment, and are indexed within range.
/// Each descriptor is of one of the `members`.
pub(crate) fn expand(module: &mut Module, key: &Key, members: &[Member]) {
    let plans = Plans::new(module, key, members);
    link(module, Handle::new(key.resources.len()), |linker, statement| match statement {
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

    let declared = module.resources.handles().zip(key.resources.iter().copied());
    for (resource, treatment) in
        declared.chain(members.iter().map(|it| (it.resource, it.treatment)))
    {
        let resource = &mut module.resources[resource];
        if let Treatment::Linear { .. } = treatment {
            let texel = Texel { declared: Type::new(Scalar::U32, 4), normalized: None };
            resource.kind = ResourceKind::Texels { dimension: Dimension::Buffer, texel };
        }
        if let Treatment::Sampler { emulation: Emulation::Partial, .. } = treatment {
            resource.kind = ResourceKind::Sampler { comparison: false };
        }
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
    fn new(
        declared: &Resource,
        treatment: Treatment,
        traits: Traits,
        origin: Origin,
        padded: bool,
    ) -> Self {
        let texels = |format, native: bool| match declared.kind {
            ResourceKind::Texels { dimension, .. } => {
                let (scalar, padded) = (TexelLayout::of(format).scalar(), padded && !native);
                Self::Texels(Site {
                    origin,
                    dimension,
                    scalar,
                    traits,
                    native,
                    padded,
                    sampling: None,
                })
            }
            _ => Self::Keep,
        };
        match treatment {
            Treatment::Native | Treatment::Table => Self::Keep,
            Treatment::Null => Self::Null,
            Treatment::Linear { format, .. } => texels(format, false),
            Treatment::NativeTexture { format, .. } => texels(format, true),
            Treatment::Sampler { emulation, .. } => {
                let [has_offset, compares, has_own_detail] = [false; 3];
                let sampling = Sampling { traits, origin, has_offset, compares, has_own_detail };
                Self::Sampler { sampling, emulation }
            }
        }
    }
}

struct Plans {
    bindings: Vec<Plan>,
    /// Each with the variable in which routines expect the index.
    arrays: Vec<(Plan, Handle<Variable>)>,
    /// Likewise, for their state.
    members: Vec<(Member, Plan, Handle<Variable>)>,
}

impl Plans {
    fn new(module: &mut Module, key: &Key, members: &[Member]) -> Self {
        let shares: Vec<_> = key.shares(module).map(|share| share.start as u32).collect();
        let plan = |resource: Handle<Resource>, origin| {
            let treatment = key.resources[resource.index()];
            Plan::new(
                &module.resources[resource],
                treatment,
                Traits::of(treatment),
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
        let (bindings, arrays) = (bindings.collect(), arrays.collect());
        let members = members.iter().map(|&it| {
            let ty = Type::U32.with_components(3);
            let state = module.variables.push(Variable::temporary(
                ty,
                Vec::new(),
                Space::Static,
                Span::default(),
            ));
            let origin = Origin::Record { member: it.resource, directory: it.directory, state };
            (
                it,
                Plan::new(
                    &module.resources[it.resource],
                    it.treatment,
                    it.traits,
                    origin,
                    key.padded,
                ),
                state,
            )
        });
        Self { bindings, arrays, members: members.collect() }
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
            Expression::Descriptor { table, index: record } => {
                let is_it = |it: &&(Member, _, _)| {
                    *code.expression_of(table) == Expression::Binding(it.0.resource)
                };
                let &(member, plan, state) =
                    self.members.iter().find(is_it).expect("it is a member's");
                let traits = match member.traits.varying {
                    0 => code.uniform_bits(Type::U32.with_components(2), 0),
                    _ => tables::load(code, member.directory, Some(record), directory::TRAITS, 2),
                };
                if !matches!(plan, Plan::Keep) {
                    let both = code.compose(&[record, traits]);
                    code.store(state.into(), both);
                }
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
        let has_own_detail = own_detail(&read).iter().any(Option::is_some);
        let sampling = Some(Sampling { has_offset, compares, has_own_detail, ..sampling });
        let (site, is_helped) =
            (Site { sampling, ..site }, site.native && emulation == Emulation::Partial);
        let reads_texels = !matches!(read.mode, SampleMode::Detail { .. });
        if reads_texels
            && (site.native && site.is_cube()
                || is_helped && can_adjust(linker.code(), site, &read))
        {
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
    let is_symmetric = !site.may_mirror_once() || read.offset.is_none() && !is_gather;
    // Scaled gradients would spread its samples further.
    let is_anisotropic = site.sampling().traits.may_be(ANISOTROPIC, 1)
        && matches!(read.mode, SampleMode::Gradient { .. });
    site.scalar == Scalar::F32
        && read.compare.is_none()
        && read.offset.is_none_or(fits)
        && is_symmetric
        && !is_anisotropic
}

/// Whether one gather fetches all that a comparison needs.
fn can_compare_by_gathering(site: Site, read: &Sample) -> bool {
    let sampler = site.sampling().traits;
    read.compare.is_some()
        && matches!(read.mode, SampleMode::Level(_))
        && matches!(site.dimension, Dimension::D2 | Dimension::D2Array)
        && site.traits.is(ONE_MIP, 1)
        && site.scalar == Scalar::F32
        && sampler.is(MIN_LINEAR, 1)
        && sampler.is(MAG_LINEAR, 1)
        && !site.may_mirror_once()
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
        SampleMode::Gradient { x, y, .. } => {
            let [x, y] = [x, y].map(|step| spread(linker, step, axes, 3));
            let own = bias_and_least(linker, read);
            linker.evaluate(Routine::SampleWithGradients, site, &[at, x, y, own, offset, reference])
        }
        SampleMode::Detail { x, y } => {
            let [x, y] = [x, y].map(|step| spread(linker, step, axes, 3));
            linker.evaluate(Routine::DetailOf, site, &[at, x, y])
        }
        SampleMode::Gather { channel } => {
            let channel = linker.code().uint(channel.into());
            linker.evaluate(Routine::GatherChannel, site, &[at, channel, offset, reference])
        }
    }
}

/// The read's own bias and least level.
fn own_detail(read: &Sample) -> [Option<Value>; 2] {
    match read.mode {
        SampleMode::Gradient { bias, least, .. } => [bias, least],
        _ => [None; 2],
    }
}

fn bias_and_least(linker: &mut Linker, read: &Sample) -> Value {
    let [bias, least] = own_detail(read);
    let least = least.unwrap_or_else(|| linker.code().number(Type::F32, f32::MIN.into()));
    let parts = [or_zero(linker, bias, Scalar::F32), least];
    linker.code().compose(&parts)
}

fn adjusted(linker: &mut Linker, site: Site, read: Sample) -> Sample {
    let axes = site.dimension.axes();
    // A device's sampler takes no bias or clamp together with gradients.
    let own_level = match read.mode {
        SampleMode::Gradient { x, y, .. } if site.sampling().has_own_detail => {
            let [x, y] = [x, y].map(|step| spread(linker, step, axes, 3));
            let (at, own) =
                (spread(linker, read.coordinate, axes, 4), bias_and_least(linker, &read));
            Some(linker.evaluate(Routine::LevelOfGradients, Some(site), &[at, x, y, own]))
        }
        _ => None,
    };
    let mut apply = |routine, value, axes, width| {
        let components = linker.code().type_of(value).components;
        let wide = spread(linker, value, axes, width);
        let result = linker.evaluate(routine, Some(site), &[wide]);
        let places = (0..components).map(|index| if index < axes { index } else { width - 1 });
        linker.code().swizzle(result, &places.collect::<Vec<_>>())
    };
    let mode = match (read.mode, own_level) {
        (_, Some(level)) => SampleMode::Level(level),
        (SampleMode::Level(level), _) => SampleMode::Level(apply(Routine::BiasLevel, level, 1, 1)),
        (SampleMode::Gradient { x, y, .. }, _) => {
            let [x, y] = [x, y].map(|step| apply(Routine::BiasGradient, step, axes, 3));
            SampleMode::Gradient { x, y, bias: None, least: None }
        }
        _ => read.mode,
    };
    let coordinate = match site.may_mirror_once() {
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
