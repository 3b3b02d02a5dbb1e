//! Decides what the hardware serves and what is emulated, for one dispatch.

use std::sync::Arc;

use groupshared_backend::{Binding, BufferView, TextureKind, TextureView};
use groupshared_ir::{Dimension, Encoding, Format, Module, Resource, ResourceKind, TexelLayout};
use groupshared_passes::{ResourceUse, Usage};
use groupshared_prelude::{Emulation, Key, Treatment};
use smallvec::{SmallVec, smallvec};
use wgpu::{StorageTextureAccess, TextureFormatFeatureFlags as Flags, TextureUsages};

use crate::context::Context;
use crate::format;
use crate::quirks::Quirk;
use crate::sampler::HardwareSampler;
use crate::shader::{Fit, Language, Route, Variant, WaveSizes, declared_rows, storage_access};
use crate::texture::{GpuTexture, mip_mask};

pub(crate) fn plan(
    context: &Context,
    module: &Module,
    usage: &Usage,
    bindings: &[Binding<'_>],
    split: bool,
    wave_sizes: Option<WaveSizes>,
) -> Variant {
    let planner = Planner::new(context, module.resources.as_slice(), usage, bindings);
    let (mut routes, mut resources) = (SmallVec::new(), SmallVec::new());
    for index in 0..bindings.len() {
        let (route, treatment) = planner.binding(index);
        routes.push(route);
        resources.push(treatment);
    }
    let prelude =
        Key { transcendentals: context.target.has(Quirk::MakesNoNans), padded: false, resources };
    let measures_all = context.target.has(Quirk::HidesBufferSizes);
    Variant { prelude, routes, split, measures_all, wave_sizes }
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
}

/// What is decided for several bindings together.
#[derive(Clone, Copy, Default)]
struct Choice {
    /// Of a texture, that it is bound as its twin. Of a sampler, that it samples such a texture.
    twin: bool,
    /// Of a texture, that some view of it is writable.
    written: bool,
    /// Of a sampler, what the shader does for it. Of a texture, the most for a sampler that it meets.
    emulation: Emulation,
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
        let mut planner = Self { context, resources, usage, bindings, choices };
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
            let twin = same.iter().any(|&(index, view)| {
                self.is_written_twice(index, view, same) || !self.hardware_serves(index, view)
            });
            let written = same.iter().any(|&(index, _)| self.resources[index].is_writable());
            for &(index, _) in same {
                self.choices[index] = Choice { twin, written, emulation: Emulation::None };
            }
        }
    }

    fn choose_samplers(&mut self) {
        let Self { context, usage, bindings, ref mut choices, .. } = *self;
        for (index, binding) in bindings.iter().enumerate() {
            if let Binding::Sampler(desc) = binding {
                let is_unusual = usage.resources[index].sampled_unusually;
                let least = if is_unusual { Emulation::Partial } else { Emulation::None };
                choices[index].emulation =
                    least.max(HardwareSampler::new(desc, false, context.features).1);
            }
        }
        for &(texture, sampler) in &usage.samplings {
            let Binding::Texture(view) = bindings[texture.index()] else { continue };
            let features = context.format_features(view.format);
            let (twin, sampler) = (choices[texture.index()].twin, &mut choices[sampler.index()]);
            sampler.twin |= twin;
            if features.is_some_and(|it| !it.flags.contains(Flags::FILTERABLE)) {
                sampler.emulation = Emulation::Full;
            }
        }
        for &(texture, sampler) in &usage.samplings {
            let [texture, sampler] = [texture.index(), sampler.index()];
            choices[texture].emulation = choices[texture].emulation.max(choices[sampler].emulation);
        }
    }

    fn binding(&self, index: usize) -> (Route, Treatment) {
        match &self.bindings[index] {
            Binding::Null => match self.resources[index].kind {
                ResourceKind::Texels { .. } => (Route::Null, Treatment::Null),
                _ => (Route::Null, Treatment::Native),
            },
            Binding::Constants(_) => (Route::Uniform, Treatment::Native),
            Binding::Buffer(view) => self.buffer(index, view),
            Binding::Texture(view) => self.texture(index, view),
            Binding::Sampler(desc) => match self.choices[index] {
                // Its state is then no part of the code.
                Choice { twin: false, emulation: Emulation::None, .. } => {
                    (Route::Sampler, Treatment::Native)
                }
                Choice { emulation, .. } => (Route::Sampler, Treatment::sampler(desc, emulation)),
            },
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
        let writable = resource.is_writable();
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
        if needs_twin(resource, used, self.context.target.language) {
            return false;
        }
        if is_cube(dimension) {
            let arrays = self.context.downlevel.contains(wgpu::DownlevelFlags::CUBE_ARRAY_TEXTURES);
            // wgpu lets only such images be cubes.
            return desc.size[2].is_multiple_of(6)
                && (arrays || dimension == Dimension::Cube)
                && features.flags.contains(Flags::FILTERABLE);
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
