//! What a resource handle stands for while a kernel runs.
//!
//! The first handles are the module's own. Each descriptor that a declaration picks gets a further one,
//! and from then on is treated like any binding.

use std::ops::Range;

use groupshared_backend::{HostBinding, Roles};
use groupshared_ir::{Handle, Resource, ResourceKind};

use crate::Program;
use crate::program::Footprint;
use crate::texture::Image;

pub struct View {
    pub declared: Handle<Resource>,
    /// Of a descriptor, with all that it can serve as.
    pub index: Option<(u32, Roles)>,
    pub binding: HostBinding,
    /// Present if it has texels and is bound.
    pub image: Option<Image>,
    pub footprint: Footprint,
    /// How many cells it has, if it is bound and the kernel may change it.
    pub cells: Option<usize>,
}

impl View {
    pub fn new(
        program: &Program,
        declared: Handle<Resource>,
        index: Option<(u32, Roles)>,
        binding: HostBinding,
    ) -> Self {
        let footprint = program.footprints[declared.index()];
        let image = match program.module.resources[declared].kind {
            ResourceKind::Texels { dimension, .. } => Image::new(&binding, dimension),
            _ => None,
        };
        let cells = match (&image, binding) {
            _ if !footprint.changes() || footprint.is_hidden => None,
            (Some(image), _) => Some(image.texel_count()),
            (None, HostBinding::Buffer(view)) => Some(view.size.div_ceil(footprint.grain as usize)),
            _ => None,
        };
        Self { declared, index, binding, image, footprint, cells }
    }

    /// Its memory, and from its first byte there to its last.
    pub fn extent(&self) -> Option<(usize, Range<usize>)> {
        match (&self.image, self.binding) {
            (Some(image), _) => Some((image.memory, image.extent())),
            (None, HostBinding::Buffer(view)) => {
                Some((view.memory, view.offset..view.offset + view.size))
            }
            _ => None,
        }
    }

    /// The bytes that are always accessed together.
    pub fn grain(&self) -> u32 {
        self.image.as_ref().map_or(self.footprint.grain, |image| image.format.bytes)
    }
}
