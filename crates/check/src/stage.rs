//! A dispatch with its resources: all that its runs, and their cores, have in common.

use std::ops::Range;

use groupshared_backend::{HostBinding, Interrupt};
use groupshared_ir::ResourceKind;

use crate::Program;
use crate::memory::{Memories, Words};
use crate::texture::Image;

pub struct Stage<'a> {
    pub program: &'a Program,
    pub groups: [u32; 3],
    pub bindings: &'a [HostBinding],
    /// For each resource that has texels and is bound.
    pub images: Vec<Option<Image>>,
    /// For each resource that is bound and that the kernel may change, how many cells it has.
    pub cells: Vec<Option<usize>>,
    pub memories: Memories<'a>,
    pub interrupt: &'a Interrupt,
}

impl<'a> Stage<'a> {
    /// Undoing leads back to the memories as they are now.
    pub fn new(
        program: &'a Program,
        groups: [u32; 3],
        bindings: &'a [HostBinding],
        memories: Vec<Words<'a>>,
        interrupt: &'a Interrupt,
    ) -> Self {
        let resources = program.module.resources.as_slice().iter().zip(bindings);
        let images: Vec<_> = resources
            .map(|(resource, binding)| match resource.kind {
                ResourceKind::Texels { dimension, .. } => Image::new(binding, dimension),
                _ => None,
            })
            .collect();
        let cells = (program.footprints.iter().zip(&images).zip(bindings))
            .map(|((footprint, image), binding)| match (image, binding) {
                _ if !footprint.changes() || footprint.is_hidden => None,
                (Some(image), _) => Some(image.texel_count()),
                (None, HostBinding::Buffer(view)) => {
                    Some(view.size.div_ceil(footprint.grain as usize))
                }
                _ => None,
            })
            .collect();
        let memories = Memories::new(memories);
        Self { program, groups, bindings, images, cells, memories, interrupt }
    }

    pub fn group_count(&self) -> u64 {
        self.groups.iter().fold(1, |count, &along| count.saturating_mul(along.into()))
    }

    /// Groups are numbered along x, then y, then z.
    pub fn group(&self, number: u64) -> [u32; 3] {
        let [columns, rows, _] = self.groups.map(u64::from);
        [number % columns, number / columns % rows, number / columns / rows].map(|at| at as u32)
    }

    /// Whether what one group does can show in another's values.
    pub fn may_carry_between_groups(&self) -> bool {
        let mut footprints = self.program.footprints.iter().filter(|it| !it.is_hidden);
        footprints.any(|it| it.counts || it.atomics || it.stores && it.loads) || self.has_aliases()
    }

    /// Whether the kernel may change bytes that it also reaches through another binding.
    pub fn has_aliases(&self) -> bool {
        let mut extents: Vec<_> = (0..self.bindings.len())
            .filter_map(|at| Some((self.extent(at)?, self.program.footprints[at].changes())))
            .map(|((memory, bytes), changes)| ((memory, bytes.start), (memory, bytes.end), changes))
            .collect();
        extents.sort_unstable();
        let (mut reached, mut changed) = ((0, 0), (0, 0));
        extents.into_iter().any(|(start, end, changes)| {
            let overlaps = start < if changes { reached } else { changed };
            (reached, changed) =
                (reached.max(end), if changes { changed.max(end) } else { changed });
            overlaps
        })
    }

    fn extent(&self, resource: usize) -> Option<(usize, Range<usize>)> {
        match (&self.images[resource], &self.bindings[resource]) {
            (Some(image), _) => Some((image.memory, image.extent())),
            (None, HostBinding::Buffer(view)) => {
                Some((view.memory, view.offset..view.offset + view.size))
            }
            _ => None,
        }
    }
}
