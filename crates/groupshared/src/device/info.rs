//! What a device is and what it can do.

use std::fmt;

use groupshared_backend as backend;

use crate::{Error, Result};

/// Defines an enum whose variants have names, with `ALL`, `name`, `Display` and `FromStr`.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $ty:ident $what:literal { $($(#[$variant_meta:meta])* $variant:ident $name:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $ty {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $ty {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The lower-case name that `Display` writes and `FromStr` reads.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl std::fmt::Display for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $ty {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let known = Self::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(text));
                known.copied().ok_or_else(|| {
                    let names = [$($name),*].join(", ");
                    Error::Invalid(format!("unknown {} `{text}`; the choices are {names}", $what))
                })
            }
        }
    };
}

pub(crate) use named_enum;

named_enum! {
    /// Where shaders run.
    DeviceKind "device" {
        /// A hardware GPU if there is one that meets the requirements, else [`Cpu`](Self::Cpu).
        Auto "auto",
        /// Vulkan, Metal or Direct3D 12. A software driver is taken if there is no other.
        Gpu "gpu",
        /// Vectorised machine code on all cores. No GPU driver is loaded.
        Cpu "cpu",
        /// An interpreter that reports races and other mistakes.
        Check "check",
    }
}

named_enum! {
    /// The instructions that the `cpu` device generates.
    Isa "instruction set" {
        /// AVX-512, on x86-64.
        Avx512 "avx512",
        /// AVX2 with FMA, on x86-64.
        Avx2 "avx2",
        /// 128-bit vectors, on x86-64 and aarch64.
        Portable "portable",
    }
}

named_enum! {
    /// Something that only some devices can do.
    Feature "feature" {
        /// `double`
        Doubles "doubles",
        /// `int64_t` and `uint64_t`
        Int64 "int64",
        /// Atomics on 64-bit integers.
        Int64Atomics "int64_atomics",
        /// `float16_t`
        Float16 "float16",
        /// `int16_t` and `uint16_t`
        Int16 "int16",
        /// Wave and quad intrinsics.
        Waves "waves",
        /// [`Device::timestamp`](crate::Device::timestamp)
        Timestamps "timestamps",
        /// `precise`
        Precise "precise",
        /// Arithmetic on `float` takes denormals for zero, as in Direct3D.
        FlushedDenormals "flushed_denormals",
        /// Arithmetic on `double` keeps denormals, as in Direct3D.
        DoubleDenormals "double_denormals",
        /// `fma`, `mad` and `mul` on `double`, which round once for each product that they add.
        DoubleFma "double_fma",
        /// Read-only textures and samplers in unbounded arrays and heaps.
        TextureTables "texture_tables",
        /// All else in them: buffers, and textures that are writable, multisampled or emulated.
        BufferTables "buffer_tables",
    }
}

named_enum! {
    /// The most that a device allows of something.
    Limit "limit" {
        /// Bytes in a buffer.
        BufferBytes "buffer_bytes",
        /// Bytes of a buffer that one variable sees.
        BufferViewBytes "buffer_view_bytes",
        /// Bytes in a texture, all mips and slices together.
        TextureBytes "texture_bytes",
        /// Texels along a side of a 1D, 2D or cube texture.
        TextureSide "texture_side",
        /// Texels along a side of a 3D texture.
        TextureSide3d "texture_side_3d",
        /// Slices in a texture array.
        TextureSlices "texture_slices",
        /// Threads in a group.
        ThreadsPerGroup "threads_per_group",
        /// Bytes of `groupshared` memory in a group.
        GroupsharedBytes "groupshared_bytes",
        /// Bytes in the local and static arrays of a thread.
        LocalArrayBytes "local_array_bytes",
        /// Buffers that one kernel uses, other than constant buffers.
        Buffers "buffers",
        /// Read-only textures that one kernel uses.
        Textures "textures",
    }
}

/// A device's name, features and limits.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub(super) kind: DeviceKind,
    pub(super) inner: backend::DeviceInfo,
}

impl DeviceInfo {
    /// The kind of device; never [`DeviceKind::Auto`].
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// The adapter, or the instruction set.
    pub fn name(&self) -> &str {
        &self.inner.name
    }

    /// The graphics API and driver, or the thread count.
    pub fn driver(&self) -> &str {
        &self.inner.driver
    }

    /// Whether a graphics driver emulates this GPU on the CPU.
    pub fn is_software(&self) -> bool {
        self.inner.is_software
    }

    /// Whether the device has a feature.
    pub fn supports(&self, feature: Feature) -> bool {
        let features = &self.inner.features;
        match feature {
            Feature::Doubles => features.doubles,
            Feature::Int64 => features.int64,
            Feature::Int64Atomics => features.int64_atomics,
            Feature::Float16 => features.float16,
            Feature::Int16 => features.int16,
            Feature::Waves => features.waves,
            Feature::Timestamps => features.timestamps,
            Feature::Precise => features.precise,
            Feature::FlushedDenormals => features.flushed_denormals,
            Feature::DoubleDenormals => features.double_denormals,
            Feature::DoubleFma => features.double_fma,
            Feature::TextureTables => features.texture_tables,
            Feature::BufferTables => features.buffer_tables,
        }
    }

    /// The value of a limit.
    pub fn limit(&self, limit: Limit) -> u64 {
        let limits = &self.inner.limits;
        match limit {
            Limit::BufferBytes => limits.buffer_bytes,
            Limit::BufferViewBytes => limits.buffer_view_bytes,
            Limit::TextureBytes => limits.texture_bytes,
            Limit::TextureSide => limits.texture_side.into(),
            Limit::TextureSide3d => limits.texture_side_3d.into(),
            Limit::TextureSlices => limits.texture_slices.into(),
            Limit::ThreadsPerGroup => limits.threads_per_group.into(),
            Limit::GroupsharedBytes => limits.groupshared_bytes.into(),
            Limit::LocalArrayBytes => limits.local_array_bytes,
            Limit::Buffers => limits.buffers.into(),
            Limit::Textures => limits.textures.into(),
        }
    }

    /// The least and greatest wave size.
    pub fn wave_sizes(&self) -> std::ops::RangeInclusive<u32> {
        let (least, greatest) = self.inner.limits.wave_size;
        least..=greatest
    }

    /// Fails if `amount`, which `what` describes, is past a limit.
    pub(crate) fn check_limit(
        &self,
        limit: Limit,
        amount: u128,
        what: fmt::Arguments<'_>,
    ) -> Result<()> {
        let most = self.limit(limit);
        if amount <= most.into() {
            return Ok(());
        }
        let kind = self.kind;
        Err(Error::Unsupported(format!(
            "{what} is past the {kind} device's {limit} limit of {most}"
        )))
    }
}

/// The kind and name, such as `gpu (NVIDIA H100)`.
impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.kind, self.name())
    }
}
