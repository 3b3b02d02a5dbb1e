//! Decides what the hardware serves and what is emulated, for one dispatch.

mod tables;

use std::sync::Arc;

use groupshared_backend::{Binding, BufferView, Result, TextureKind, TextureView};
use groupshared_ir::{Dimension, Encoding, Format, Module, Resource, ResourceKind, TexelLayout};
use groupshared_passes::{ResourceUse, Usage};
use groupshared_prelude::{Emulation, Key, SamplerState, Treatment};
use smallvec::{SmallVec, smallvec};
use wgpu::{StorageTextureAccess, TextureFormatFeatureFlags as Flags, TextureUsages};

pub(crate) use self::tables::Listing;
use crate::context::Context;
use crate::format;
use crate::quirks::Quirk;
use crate::sampler::HardwareSampler;
use crate::shader::{
    Fit, Language, Route, Shelf, Variant, WaveSizes, declared_rows, storage_access,
};
use crate::table::Form;
use crate::texture::{GpuTexture, mip_mask};

pub(crate) fn plan(
    context: &Context,
    module: &Module,
    usage: &Usage,
    bindings: &[Binding<'_>],
    split: bool,
    wave_sizes: Option<WaveSizes>,
) -> Result<(Variant, Vec<Listing>)> {
    let mut planner = Planner::new(context, module.resources.as_slice(), usage, bindings);
    let (mut routes, mut resources) = (SmallVec::new(), SmallVec::new());
    for index in 0..bindings.len() {
        let (route, treatment) = planner.binding(index);
        routes.push(route);
        resources.push(treatment);
    }
    let (tables, shelves) = planner.plan_tables(&routes)?;
    let transcendentals = context.target.has(Quirk::MakesNoNans);
    let prelude = Key { transcendentals, resources, tables, ..Key::default() };
    let measures_all = context.target.has(Quirk::HidesBufferSizes);
    Ok((Variant { prelude, routes, shelves, split, measures_all, wave_sizes }, planner.listings))
}

/// Whether no hardware texture can do what the shader does with this one, whatever its format.
pub(crate) fn needs_twin(resource: &Resource, used: &ResourceUse, language: Language) -> bool {
    let ResourceKind::Texels { dimension, texel } = resource.kind else { return false };
    // Metal shows a thread its own writes only after a fence that naga cannot write.
    let rereads = used.loaded && used.stored && language == Language::Metal;
    dimension == Dimension::Buffer
        || texel.scalar().size() == 8
        || used.atomic.is_some()
        || (resource.coherent && resource.is_writable())
        || rereads
        // Software cannot sample a cube through the hardware, which has no loads from one.
        || (is_cube(dimension) && used.sampled_unusually)
}

fn is_cube(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Cube | Dimension::CubeArray)
}

pub(crate) fn twin_plan(
    format: Format,
    one_mip: bool,
    fit: Fit,
    writable: bool,
) -> (Route, Treatment) {
    let texel_bytes = Some(format.texel_size() as u8);
    (Route::Storage { fit, writable, texel_bytes }, Treatment::Linear { format, one_mip })
}

pub(crate) fn image_route(resource: &Resource, format: Format, robust: bool) -> Route {
    match resource.is_writable() {
        true => Route::StorageImage(format),
        false => Route::SampledImage { implied_alpha: !robust && !format::has_alpha(format) },
    }
}

struct Planner<'a> {
    context: &'a Context,
    resources: &'a [Resource],
    usage: &'a Usage,
    bindings: &'a [Binding<'a>],
    /// One for each binding.
    choices: SmallVec<[Choice; 16]>,
    listings: Vec<Listing>,
    writes_held_buffers: bool,
}

/// What is decided for several bindings together.
#[derive(Clone, Copy, Default)]
struct Choice {
    /// Of a texture, that it is bound as its twin. Of a sampler, that it samples such a texture.
    twin: bool,
    /// Of a texture, that some view of it is writable.
    written: bool,
    /// Of a sampler, what the shader does for it whatever its state. Of a texture, the most for a
    /// sampler that it meets.
    emulation: Emulation,
}

impl Choice {
    /// `own` is the emulation that the state needs.
    fn sampler(self, state: SamplerState, own: Emulation) -> Treatment {
        match own.max(self.emulation) {
            // Its state is then no part of the code.
            Emulation::None if !self.twin => Treatment::Native,
            emulation => Treatment::Sampler { state, emulation },
        }
    }
}

type Views<'a> = [(usize, &'a TextureView<'a>)];

impl<'a> Planner<'a> {
    fn new(
        context: &'a Context,
        resources: &'a [Resource],
        usage: &'a Usage,
        bindings: &'a [Binding<'a>],
    ) -> Self {
        let choices = smallvec![Choice::default(); bindings.len()];
        let (listings, writes_held_buffers) = (Listing::all(bindings), false);
        let mut planner =
            Self { context, resources, usage, bindings, choices, listings, writes_held_buffers };
        planner.writes_held_buffers = planner.writes_held_buffers();
        planner.choose_twins();
        planner.choose_samplers();
        planner
    }

    /// All views of a texture go the same way, so that only one side of it changes at a time.
    fn choose_twins(&mut self) {
        let views = self.bindings.iter().enumerate().filter_map(|(index, binding)| match binding {
            Binding::Texture(view) => Some((index, view)),
            _ => None,
        });
        let mut views: SmallVec<[_; 16]> = views.collect();
        views.sort_unstable_by_key(|(_, view)| GpuTexture::of(view.texture).identity.id);
        for same in views.chunk_by(|a, b| Arc::ptr_eq(a.1.texture, b.1.texture)) {
            let is_held = self.is_held(same[0].0);
            let written = same.iter().any(|&(index, _)| self.resources[index].is_writable());
            let twin = (is_held && written)
                || same.iter().any(|&(index, view)| {
                    self.is_written_twice(index, view, same) || !self.hardware_serves(index, view)
                });
            let written = written || (is_held && self.writes_held_buffers);
            for &(index, _) in same {
                self.choices[index] = Choice { twin, written, emulation: Emulation::None };
            }
        }
    }

    fn choose_samplers(&mut self) {
        let pairs = || {
            self.usage.samplings.iter().map(|(texture, sampler)| (texture.index(), sampler.index()))
        };
        for (texture, sampler) in pairs() {
            let used = &self.usage.resources[sampler];
            let emulation = match self.bindings[texture] {
                Binding::Texture(view) if !self.filters(view.format) => Emulation::Full,
                _ if used.sampled_unusually || used.has_own_detail => Emulation::Partial,
                _ => Emulation::None,
            };
            let twin = self.choices[texture].twin
                || self.forms(texture).any(|it| self.is_in_twin(texture, it));
            let sampler = &mut self.choices[sampler];
            (sampler.twin, sampler.emulation) =
                (sampler.twin | twin, sampler.emulation.max(emulation));
        }
        for (texture, sampler) in pairs() {
            let of_form =
                |form| if let Form::Sampler(_, own) = form { own } else { Emulation::None };
            let own = match self.bindings[sampler] {
                Binding::Sampler(desc) => {
                    HardwareSampler::new(desc, false, self.context.features).1
                }
                _ => self.forms(sampler).map(of_form).max().unwrap_or_default(),
            };
            let most = own.max(self.choices[sampler].emulation);
            self.choices[texture].emulation = self.choices[texture].emulation.max(most);
        }
    }

    /// A format that the device lacks is in a twin, so its sampler makes no difference.
    fn filters(&self, format: Format) -> bool {
        self.context.format_features(format).is_none_or(|it| it.flags.contains(Flags::FILTERABLE))
    }

    fn samples_cubes(&self, dimension: Dimension, format: Format) -> bool {
        let arrays = self.context.downlevel.contains(wgpu::DownlevelFlags::CUBE_ARRAY_TEXTURES);
        (arrays || dimension == Dimension::Cube) && self.filters(format)
    }

    fn binding(&self, index: usize) -> (Route, Treatment) {
        let resource = &self.resources[index];
        match &self.bindings[index] {
            Binding::Null if resource.table.is_none() => match resource.kind {
                ResourceKind::Texels { .. } => (Route::Null, Treatment::Null),
                _ => (Route::Null, Treatment::Native),
            },
            Binding::Null | Binding::Table(_) => {
                (Route::Table(Shelf::of(resource, &self.usage.resources[index])), Treatment::Table)
            }
            Binding::Constants(_) => (Route::Uniform, Treatment::Native),
            Binding::Buffer(view) => self.buffer(index, view),
            Binding::Texture(view) => self.texture(index, view),
            Binding::Sampler(desc) => {
                let (_, own) = HardwareSampler::new(desc, false, self.context.features);
                (Route::Sampler, self.choices[index].sampler(SamplerState::of(desc), own))
            }
        }
    }

    fn buffer(&self, index: usize, view: &BufferView<'_>) -> (Route, Treatment) {
        let resource = &self.resources[index];
        let alignment = self.context.limits.min_storage_buffer_offset_alignment.into();
        let fit = match resource.kind {
            _ if !view.offset.is_multiple_of(alignment) || !view.size.is_multiple_of(4) => {
                Fit::Measured
            }
            ResourceKind::Raw | ResourceKind::Constants { .. } if view.size.is_multiple_of(16) => {
                Fit::Rows
            }
            _ => Fit::Exact,
        };
        let writable = resource.is_writable() || (self.writes_held_buffers && self.is_held(index));
        let (route, treatment) = match view.format {
            Some(format) => twin_plan(format, true, fit, writable),
            None => (Route::Storage { fit, writable, texel_bytes: None }, Treatment::Native),
        };
        // A uniform buffer has a fixed size. A view whose own size matters is bound as storage.
        let declared = u64::from(declared_rows(resource)) * 16;
        let may_overrun = self.usage.resources[index].indexed;
        let least = match &resource.kind {
            ResourceKind::Structured { element, .. } => element.size,
            _ => view.format.map_or(4, Format::texel_size),
        };
        let route = match view.size {
            // A guarded access falls back on the first element, so there must be one.
            size if size < least.max(1).into() => Route::Empty,
            _ if writable => route,
            size if size == declared || (declared > 0 && size > declared && !may_overrun) => {
                Route::Uniform
            }
            _ => route,
        };
        (route, treatment)
    }

    fn texture(&self, index: usize, view: &TextureView<'_>) -> (Route, Treatment) {
        let Choice { twin, written, emulation } = self.choices[index];
        if twin {
            // wgpu lets a dispatch bind one buffer for reading or for writing, but not for both.
            return twin_plan(view.format, view.mips == 1, Fit::Exact, written);
        }
        let treatment = match emulation {
            Emulation::None => Treatment::Native,
            _ => Treatment::NativeTexture { format: view.format, one_mip: view.mips == 1 },
        };
        let robust = self.context.target.robust_textures;
        (image_route(&self.resources[index], view.format, robust), treatment)
    }

    /// `same` holds every view in the dispatch of this one's texture.
    fn is_written_twice(&self, index: usize, view: &TextureView<'_>, same: &Views<'_>) -> bool {
        let slices = view.first_slice..view.first_slice + view.slices;
        let collides = |&(other_index, other): &(usize, &TextureView<'_>)| {
            other_index != index
                && mip_mask(view.first_mip, view.mips) & mip_mask(other.first_mip, other.mips) != 0
                && slices.contains(&other.first_slice)
        };
        self.resources[index].is_writable() && same.iter().any(collides)
    }

    fn hardware_serves(&self, index: usize, view: &TextureView<'_>) -> bool {
        let (resource, used) = (&self.resources[index], &self.usage.resources[index]);
        let ResourceKind::Texels { dimension, .. } = resource.kind else { return false };
        let texture = GpuTexture::of(view.texture);
        let desc = &texture.layout.desc;
        let (Some(image), Some(features)) =
            (texture.image_as(view.format), self.context.format_features(view.format))
        else {
            return false;
        };
        if dimension.is_multisampled() || needs_twin(resource, used, self.context.target.language) {
            return false;
        }
        if is_cube(dimension) {
            // wgpu lets only such images be cubes.
            return desc.size[2].is_multiple_of(6) && self.samples_cubes(dimension, view.format);
        }
        if !resource.is_writable() {
            return true;
        }
        let TexelLayout { encoding, channels, .. } = TexelLayout::of(view.format);
        let has_small_floats = encoding == Encoding::Float && channels[0].bits < 32;
        if has_small_floats && self.context.target.has(Quirk::StoresInfinityAsNan) {
            return false;
        }
        let needed = match storage_access(used) {
            StorageTextureAccess::WriteOnly => Flags::STORAGE_WRITE_ONLY,
            // SPIR-V has no name for this format, and naga only arranges for it to be written.
            _ if view.format == Format::Bgra8Unorm => return false,
            StorageTextureAccess::ReadOnly => Flags::STORAGE_READ_ONLY,
            _ => Flags::STORAGE_READ_WRITE,
        };
        let is_whole =
            desc.kind != TextureKind::D3 || view.slices >= desc.mip_size(view.first_mip)[2];
        is_whole
            && features.flags.contains(needed)
            && format::storage(view.format).is_some()
            && image.usage().contains(TextureUsages::STORAGE_BINDING)
    }
}
