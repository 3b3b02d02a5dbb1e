//! What a shader is specialised for, and what it then asks a dispatch to bind.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use groupshared_ir::{Dimension, Format, Resource, ResourceKind, Scalar};
use groupshared_passes::ResourceUse;
use groupshared_prelude::Treatment;
use smallvec::SmallVec;
use wgpu::StorageTextureAccess;

/// The most groups on one axis of a single dispatch.
pub(crate) const MAX_GROUPS: u32 = 65535;

/// Everything about a dispatch that its code depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub prelude: groupshared_prelude::Key,
    /// One for each resource of the kernel.
    pub routes: SmallVec<[Route; 16]>,
    pub shelves: Shelves,
    /// Whether this is a part of a larger dispatch, whose first group is in the parameters.
    pub split: bool,
    /// Whether the parameters say where every storage buffer ends, and not only a measured one.
    pub measures_all: bool,
    /// The sizes that the kernel is right for, if the driver may choose another.
    pub wave_sizes: Option<WaveSizes>,
}

/// The arrays on which the descriptors of all the tables lie.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shelves {
    pub rooms: BTreeMap<Shelf, u32>,
    pub writes_buffers: bool,
}

/// An array of the second bind group. The device's part of a descriptor's record is its place there,
/// and then for a buffer the start and end of the view and the place of the counter, or for an image
/// whether its format lacks alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shelf {
    /// With counters and twins.
    Buffers,
    Samplers,
    Images {
        dimension: Dimension,
        scalar: Scalar,
        is_sampled: bool,
    },
}

impl Shelf {
    /// The shelf of a table's descriptors, unless they are emulated.
    pub fn of(declared: &Resource, used: &ResourceUse) -> Self {
        match declared.kind {
            ResourceKind::Sampler { .. } => Self::Samplers,
            ResourceKind::Texels { dimension, texel }
                if dimension != Dimension::Buffer
                    && !dimension.is_multisampled()
                    && !declared.is_writable() =>
            {
                Self::Images { dimension, scalar: texel.scalar(), is_sampled: used.sampled }
            }
            _ => Self::Buffers,
        }
    }

    pub fn of_treatment(self, treatment: Treatment) -> Self {
        if let Treatment::Linear { .. } = treatment { Self::Buffers } else { self }
    }
}

/// The least and the greatest.
pub(crate) type WaveSizes = (u32, u32);

/// How a resource reaches the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Route {
    Null,
    /// A buffer view of no bytes. Unlike a null one, it may have a counter.
    Empty,
    /// A constant buffer of exactly the declared size.
    Uniform,
    Storage {
        fit: Fit,
        writable: bool,
        /// For a typed buffer or an emulated texture.
        texel_bytes: Option<u8>,
    },
    SampledImage {
        /// The format has no alpha, so a guarded load out of range must supply the 1.
        implied_alpha: bool,
    },
    StorageImage(Format),
    Sampler,
    Table(Shelf),
}

/// How a buffer view lies in the range that is bound for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fit {
    /// The two are the same.
    Exact,
    /// The two are the same, and a raw view is known to be whole rows of 16 bytes.
    Rows,
    /// The driver cannot bind where the view starts or ends, so the parameters say where it does.
    Measured,
}

impl Variant {
    /// Whether a row of the parameters holds the start and end of what is bound this way.
    pub fn measures(&self, route: Route) -> bool {
        matches!(route, Route::Storage { fit, .. } if fit == Fit::Measured || self.measures_all)
    }

    /// That row, for a resource or the directory. Row 0 holds the first group and a zero.
    pub fn parameter_row(&self, resource: usize) -> u32 {
        1 + self.routes.iter().take(resource).filter(|&&route| self.measures(route)).count() as u32
    }

    pub fn parameter_rows(&self) -> u32 {
        let measures_directory = self.measures_all && !self.prelude.tables.is_empty();
        self.parameter_row(self.routes.len()) + u32::from(measures_directory)
    }
}

/// One binding of the shader.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub binding: u32,
    pub content: Content,
    pub ty: wgpu::BindingType,
    /// The length of a shelf.
    pub count: Option<NonZeroU32>,
}

impl Port {
    /// wgpu lets no array share a group with a uniform buffer.
    pub fn group(&self) -> u32 {
        self.count.is_some().into()
    }

    pub fn naga_binding(&self) -> naga::ResourceBinding {
        naga::ResourceBinding { group: self.group(), binding: self.binding }
    }

    pub fn is_writable_buffer(&self) -> bool {
        use wgpu::{BindingType::Buffer, BufferBindingType::Storage};
        matches!(self.ty, Buffer { ty: Storage { read_only: false }, .. })
    }

    pub fn has_dynamic_offset(&self) -> bool {
        matches!(self.ty, wgpu::BindingType::Buffer { has_dynamic_offset: true, .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    /// The index after the kernel's last resource stands for the prelude's constants.
    Resource(usize),
    Counter(usize),
    Parameters,
    /// The constant tables that are too large to be in the code.
    Tables,
    /// See [`Directory`](groupshared_prelude::Directory).
    Directory,
    /// A word for each [`Alarm`](crate::alarm::Alarm).
    Alarms,
    Shelf(Shelf),
}

/// The rows of 16 bytes that a constant buffer is declared with.
pub(crate) fn declared_rows(resource: &Resource) -> u32 {
    match &resource.kind {
        ResourceKind::Constants { layout, .. } => layout.size.div_ceil(16).max(1),
        _ => 0,
    }
}

pub(crate) fn storage_access(used: &ResourceUse) -> StorageTextureAccess {
    match (used.loaded, used.stored) {
        (true, true) => StorageTextureAccess::ReadWrite,
        (true, false) => StorageTextureAccess::ReadOnly,
        (false, _) => StorageTextureAccess::WriteOnly,
    }
}
