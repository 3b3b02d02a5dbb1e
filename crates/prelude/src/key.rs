//! What code is specialised on.

use groupshared_backend::{AddressMode, Comparison, Filter, HostBinding, SamplerDesc};
use groupshared_ir::{Format, Module, Resource, ResourceKind};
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
}

impl Key {
    /// The key of a device that has no texture hardware and no transcendentals, and pads textures.
    pub fn emulating_all(module: &Module, bindings: &[HostBinding]) -> Self {
        let pairs = module.resources.as_slice().iter().zip(bindings);
        let resources = pairs.map(|(resource, binding)| Treatment::emulating(resource, binding));
        Self { transcendentals: true, padded: true, resources: resources.collect() }
    }
}

/// What becomes of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
            HostBinding::Null if matches!(resource.kind, ResourceKind::Texels { .. }) => Self::Null,
            HostBinding::Null => Self::Native,
            HostBinding::Buffer(view) => {
                view.format.map_or(Self::Native, |format| Self::Linear { format, one_mip: true })
            }
            HostBinding::Texture(view) => {
                Self::Linear { format: view.format, one_mip: view.mips == 1 }
            }
            HostBinding::Sampler(desc) => Self::sampler(desc, Emulation::Full),
        }
    }

    pub fn sampler(desc: &SamplerDesc, emulation: Emulation) -> Self {
        Self::Sampler { state: SamplerState::of(desc), emulation }
    }
}

/// The discrete part of a [`SamplerDesc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
