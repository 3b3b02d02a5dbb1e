//! Decides the same for each class of descriptor in a table.
//!
//! wgpu lets a dispatch use an image for reading or for writing, and cannot know which descriptors a
//! kernel will pick. So whatever a table holds is written in its twin, and only read as an image.

use std::sync::Arc;

use groupshared_backend::{Binding, Error, Result, Roles};
use groupshared_ir::{Resource, ResourceKind};
use groupshared_prelude::{Emulation, TableKey, Treatment};
use rustc_hash::FxHashMap;

use super::{Planner, is_cube, needs_twin};
use crate::buffer::GpuBuffer;
use crate::shader::{Route, Shelf, Shelves};
use crate::table::{Class, Contents, Form, GpuTable};
use crate::texture::GpuTexture;

/// Code is made again when a shelf outgrows its room, which is a power of two.
const LEAST_ROOM: u32 = 64;

/// The table that is bound to one declaration.
pub(crate) struct Listing {
    pub resource: usize,
    pub contents: Arc<Contents>,
    /// For each class that may suit the declaration.
    pub treatments: Vec<(Class, Treatment)>,
}

impl Listing {
    /// They have yet to be given their treatments.
    pub(super) fn all(bindings: &[Binding<'_>]) -> Vec<Self> {
        let listings = bindings.iter().enumerate().filter_map(|(resource, binding)| {
            let Binding::Table(view) = binding else { return None };
            Some(Self {
                resource,
                contents: GpuTable::of(view.table).contents(),
                treatments: Vec::new(),
            })
        });
        listings.collect()
    }

    /// Those that may suit a declaration, and how many descriptors each has.
    fn classes(&self, declared: &Resource) -> impl Iterator<Item = (Class, u32)> {
        let needed = Roles::needed_by(declared);
        let classes = self.contents.classes.iter().map(|(&class, count)| (class, count));
        classes.filter(move |(class, _)| class.roles.covers(needed))
    }
}

impl Planner<'_> {
    /// Whether a table of the dispatch holds what is bound here.
    pub(super) fn is_held(&self, index: usize) -> bool {
        let holds = |id| self.listings.iter().any(|it| it.contents.held.has(&id));
        match self.bindings[index] {
            _ if self.listings.is_empty() => false,
            Binding::Buffer(view) => holds(GpuBuffer::of(view.buffer).identity.id),
            Binding::Texture(view) => holds(GpuTexture::of(view.texture).identity.id),
            _ => false,
        }
    }

    /// If so, every buffer that a table holds is bound for writing, wherever it is bound.
    pub(super) fn writes_held_buffers(&self) -> bool {
        let is_written = |index: usize| match self.bindings[index] {
            Binding::Table(_) => self.usage.resources[index].changes(),
            _ => self.resources[index].is_writable() && self.is_held(index),
        };
        !self.listings.is_empty() && (0..self.bindings.len()).any(is_written)
    }

    /// The forms of the descriptors that may suit a declaration. None if it has no table.
    pub(super) fn forms(&self, index: usize) -> impl Iterator<Item = Form> + use<> {
        let listings = self.listings.iter().filter(|it| it.resource == index);
        let classes = listings.flat_map(|it| it.classes(&self.resources[index]));
        classes.map(|(class, _)| class.form).collect::<Vec<_>>().into_iter()
    }

    pub(super) fn is_in_twin(&self, index: usize, form: Form) -> bool {
        let (resource, used) = (&self.resources[index], &self.usage.resources[index]);
        let (
            Form::Texture { format, has_image, has_cubes, .. },
            ResourceKind::Texels { dimension, texel },
        ) = (form, &resource.kind)
        else {
            return false;
        };
        let is_filtered = used.sampled && texel.scalar().is_float();
        !has_image
            || resource.is_writable()
            || dimension.is_multisampled()
            || needs_twin(resource, used, self.context.target.language)
            || (is_filtered && !self.filters(format))
            || (is_cube(*dimension) && !(has_cubes && self.samples_cubes(*dimension, format)))
    }

    fn treatment(&self, index: usize, form: Form) -> Treatment {
        match form {
            Form::Buffer(None) => Treatment::Native,
            Form::Buffer(Some(format)) => Treatment::Linear { format, one_mip: true },
            Form::Texture { format, one_mip, .. } => match self.choices[index].emulation {
                _ if self.is_in_twin(index, form) => Treatment::Linear { format, one_mip },
                Emulation::None => Treatment::Native,
                _ => Treatment::NativeTexture { format, one_mip },
            },
            Form::Sampler(state, own) => self.choices[index].sampler(state, own),
        }
    }

    /// Gives each listing its treatments.
    pub(super) fn plan_tables(&mut self, routes: &[Route]) -> Result<(Vec<TableKey>, Shelves)> {
        let mut keys = Vec::new();
        // A descriptor takes one place on a shelf, however many declarations see it there.
        let mut counts = FxHashMap::default();
        for (index, route) in routes.iter().enumerate() {
            let Route::Table(own) = *route else { continue };
            let (declared, used) = (&self.resources[index], &self.usage.resources[index]);
            let mut treatments = Vec::new();
            let position = self.listings.iter().position(|it| it.resource == index);
            if let Some(listing) = position.map(|it| &self.listings[it]) {
                for (class, count) in listing.classes(declared) {
                    let treatment = self.treatment(index, class.form);
                    let shelf = own.of_treatment(treatment);
                    self.check_shelf(declared, shelf, class.form)?;
                    let has_second = class.roles.covers(Roles::COUNTED)
                        || used.gradients && shelf == Shelf::Samplers;
                    let place =
                        counts.entry((shelf, Arc::as_ptr(&listing.contents), class)).or_insert(0);
                    *place = (count << u32::from(has_second)).max(*place);
                    treatments.push((class, treatment));
                }
            }
            keys.push(TableKey::new(index, 0, treatments.iter().map(|it| it.1)));
            if let Some(position) = position {
                self.listings[position].treatments = treatments;
            }
        }
        let mut shelves =
            Shelves { rooms: Default::default(), writes_buffers: self.writes_held_buffers };
        for ((shelf, ..), count) in counts {
            // The first buffer stands for none.
            *shelves.rooms.entry(shelf).or_insert(u32::from(shelf == Shelf::Buffers)) += count;
        }
        for (&shelf, room) in &mut shelves.rooms {
            *room = self.room_for(shelf, *room);
        }
        Ok((keys, shelves))
    }

    fn room_for(&self, shelf: Shelf, count: u32) -> u32 {
        let (limits, room) = (&self.context.limits, count.next_power_of_two().max(LEAST_ROOM));
        match shelf {
            // Equal samplers share a place, so these may fit after all.
            Shelf::Samplers => room.min(limits.max_binding_array_sampler_elements_per_shader_stage),
            _ if room > limits.max_binding_array_elements_per_shader_stage / 4 => count,
            _ => room,
        }
    }

    fn check_shelf(&self, declared: &Resource, shelf: Shelf, form: Form) -> Result<()> {
        match form {
            Form::Texture { format, .. }
                if shelf == Shelf::Buffers && !self.context.target.features.buffer_tables =>
            {
                Err(Error::Unsupported(format!(
                    "{} must emulate this use of a {format} texture in `{}`, and lacks the arrays of buffers for that",
                    self.context.info.name, declared.name,
                )))
            }
            _ => Ok(()),
        }
    }
}
