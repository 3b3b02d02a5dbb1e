//! What code is specialised on.

use groupshared_backend::{AddressMode, Comparison, Filter, HostBinding, SamplerDesc};
use groupshared_ir::{Dimension, Format, Module, Resource, ResourceKind};
use smallvec::SmallVec;

/// Everything that [`expand`](crate::expand) depends on besides the module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    /// Whether to replace `Pow`, `Exp2`, `Log2`, and the inverse and hyperbolic functions.
    pub transcendentals: bool,
    /// Whether each texture in linear memory has room for a row and a texel after its last. Samplers
    /// then read four at once.
    pub padded: bool,
    /// One for each of the module's resources, in order.
    pub resources: SmallVec<[Treatment; 16]>,
    /// One for each resource that is a table.
    pub tables: Vec<TableKey>,
    /// Whether the device can reach only one descriptor at a time, in the lanes that run together.
    pub takes_turns: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableKey {
    /// Its position among the module's resources.
    pub resource: usize,
    /// Which [`Directory`](crate::Directory) has its list, counting from zero.
    pub directory: usize,
    /// The treatments of all the descriptors that may suit it, as their records have them.
    pub(crate) members: Vec<Treatment>,
}

impl TableKey {
    pub fn new(
        resource: usize,
        directory: usize,
        members: impl IntoIterator<Item = Treatment>,
    ) -> Self {
        let mut members: Vec<_> = members.into_iter().collect();
        members.sort_unstable();
        members.dedup();
        Self { resource, directory, members }
    }

    pub fn members(&self) -> &[Treatment] {
        &self.members
    }
}

impl Key {
    /// The key of a device that has no texture hardware and no transcendentals, and pads textures. It
    /// has yet to be given its tables.
    pub fn emulating_all(module: &Module, bindings: &[HostBinding]) -> Self {
        let pairs = module.resources.as_slice().iter().zip(bindings);
        let resources = pairs.map(|(resource, binding)| Treatment::emulating(resource, binding));
        Self::emulating(resources.collect())
    }

    /// The same for these treatments.
    pub fn emulating(resources: SmallVec<[Treatment; 16]>) -> Self {
        Self {
            transcendentals: true,
            padded: true,
            resources,
            tables: Vec::new(),
            takes_turns: true,
        }
    }

    pub fn directory_count(&self) -> usize {
        self.tables.iter().map(|table| table.directory + 1).max().unwrap_or(0)
    }
}

/// What becomes of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Treatment {
    /// It is left to the device.
    Native,
    /// A texture or typed buffer with nothing bound. It is never accessed.
    Null,
    /// A texture or typed buffer in linear memory. It becomes a `Buffer<uint4>` or its `RW` form,
    /// to be viewed as [`raw_format`]: a typed buffer from the start of its view, a texture from the
    /// start of its [`TextureLayout`](groupshared_backend::TextureLayout).
    Linear { format: Format, one_mip: bool },
    /// A texture of the device's own that an emulated sampler may read. That becomes texel loads,
    /// unless the device's sampler is of help.
    NativeTexture { format: Format, one_mip: bool },
    /// Linear memory is always sampled by the shader. `emulation` is for the device's own textures.
    Sampler { state: SamplerState, emulation: Emulation },
    /// It has a [`TableKey`].
    Table,
}

/// From the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Emulation {
    /// The device does all that the shader asks of the sampler.
    #[default]
    None,
    /// The device's sampler has no bias and no comparison, and clamps instead of mirroring once.
    /// Reads use it where the shader can make up for that. It cannot for a comparison on a cube,
    /// which must then be in linear memory.
    Partial,
    /// The device's sampler is used only for cubes.
    Full,
}

impl Treatment {
    /// The treatment that leaves the device only buffers.
    pub fn emulating(resource: &Resource, binding: &HostBinding) -> Self {
        match binding {
            _ if resource.table.is_some() => Self::Table,
            HostBinding::Null if matches!(resource.kind, ResourceKind::Texels { .. }) => Self::Null,
            _ => Self::emulating_view(binding),
        }
    }

    /// The same for a descriptor.
    pub fn emulating_view(binding: &HostBinding) -> Self {
        match binding {
            HostBinding::Null | HostBinding::Table(_) => Self::Native,
            HostBinding::Buffer(view) => {
                view.format.map_or(Self::Native, |format| Self::Linear { format, one_mip: true })
            }
            HostBinding::Texture(view) => {
                Self::Linear { format: view.format, one_mip: view.mips == 1 }
            }
            HostBinding::Sampler(desc) => Self::sampler(desc, Emulation::Full),
        }
    }

    /// What a declaration makes of a descriptor with this treatment.
    pub(crate) fn seen_as(self, declared: &Resource) -> Self {
        match (self, &declared.kind) {
            (Self::Native, ResourceKind::Texels { dimension: Dimension::Buffer, texel }) => {
                Self::Linear { format: texel.default_format(), one_mip: true }
            }
            (Self::Linear { format, .. }, _) if declared.is_writable() => {
                Self::Linear { format, one_mip: true }
            }
            _ => self,
        }
    }

    pub fn sampler(desc: &SamplerDesc, emulation: Emulation) -> Self {
        Self::Sampler { state: SamplerState::of(desc), emulation }
    }
}

/// The discrete part of a [`SamplerDesc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SamplerState {
    pub(crate) min_linear: bool,
    pub(crate) mag_linear: bool,
    pub(crate) mip_linear: bool,
    pub(crate) anisotropic: bool,
    pub(crate) address: [AddressMode; 3],
    pub(crate) compare: Option<Comparison>,
}

impl SamplerState {
    pub fn of(desc: &SamplerDesc) -> Self {
        let anisotropic = desc.max_anisotropy > 1;
        let linear = |filter| anisotropic || filter == Filter::Linear;
        Self {
            min_linear: linear(desc.min_filter),
            mag_linear: linear(desc.mag_filter),
            mip_linear: linear(desc.mip_filter),
            anisotropic,
            address: desc.address,
            compare: desc.compare,
        }
    }
}

/// The format that moves the bits of a `format` texel unchanged, as the first words of a `uint4`.
pub fn raw_format(format: Format) -> Format {
    match format.texel_size() {
        1 => Format::R8Uint,
        2 => Format::R16Uint,
        4 => Format::R32Uint,
        8 => Format::Rg32Uint,
        12 => Format::Rgb32Uint,
        _ => Format::Rgba32Uint,
    }
}
