//! The instruction sets that kernels are compiled to.

use std::fmt;
use std::str::FromStr;

use groupshared_backend::{Error, Result};

use crate::target::Target;

/// Whether this is an x86-64 processor with all of the named features.
macro_rules! is_x86_with {
    ($($feature:tt),+) => {{
        #[cfg(target_arch = "x86_64")]
        let found = $(std::arch::is_x86_feature_detected!($feature))&&+;
        #[cfg(not(target_arch = "x86_64"))]
        let found = false;
        found
    }};
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isa {
    /// With its VL, BW, DQ and CD extensions.
    Avx512,
    /// With FMA, F16C, BMI1, BMI2 and LZCNT.
    Avx2,
    /// Vectors of 128 bits: NEON on aarch64, and at least SSE4.2 on x86-64.
    Portable,
}

const VARIABLE: &str = "GROUPSHARED_ISA";

impl Isa {
    /// The best first.
    pub const ALL: [Self; 3] = [Self::Avx512, Self::Avx2, Self::Portable];

    pub fn is_available(self) -> bool {
        match self {
            Self::Avx512 => {
                Self::Avx2.is_available()
                    && is_x86_with!("avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd")
            }
            Self::Avx2 => is_x86_with!("avx2", "fma", "f16c", "bmi1", "bmi2", "lzcnt", "popcnt"),
            Self::Portable => {
                cfg!(all(target_arch = "aarch64", target_endian = "little"))
                    || is_x86_with!("ssse3", "sse4.1", "sse4.2", "popcnt")
            }
        }
    }

    pub(crate) fn choose(wanted: Option<Self>) -> Result<Self> {
        let named = || {
            let name = std::env::var_os(VARIABLE).filter(|name| !name.is_empty())?;
            let unknown = |cause| Error::Unavailable(format!("{VARIABLE}: {cause}"));
            Some(name.to_string_lossy().parse().map_err(unknown))
        };
        match wanted.map(Ok).or_else(named).transpose()? {
            Some(isa) if isa.is_available() => Ok(isa),
            Some(isa) => Err(Error::Unavailable(format!("this processor cannot run {isa} code"))),
            None => Self::ALL.into_iter().find(|isa| isa.is_available()).ok_or_else(|| {
                Error::Unavailable("the cpu device needs aarch64, or x86-64 with SSE4.2".into())
            }),
        }
    }

    pub(crate) fn target(self) -> Target {
        self.target_for(is_baseline())
    }

    pub(crate) fn target_for(self, is_baseline: bool) -> Target {
        let (is_avx512, is_arm) = (self == Self::Avx512, cfg!(target_arch = "aarch64"));
        Target {
            lanes: match self {
                Self::Avx512 => 16,
                Self::Avx2 => 8,
                Self::Portable => 4,
            },
            registers: if is_avx512 || is_arm { 32 } else { 16 },
            has_fma: is_arm || !is_baseline,
            has_half_conversions: is_arm || !is_baseline,
            has_leading_zeros: is_arm || is_avx512,
            has_count_bits: is_arm || is_avx512 && is_x86_with!("avx512vpopcntdq"),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Portable => "portable",
        }
    }
}

/// Whether this processor lacks AVX2 and what comes with it, or the atomics of Armv8.1.
pub(crate) fn is_baseline() -> bool {
    #[cfg(target_arch = "aarch64")]
    return !std::arch::is_aarch64_feature_detected!("lse");
    #[cfg(not(target_arch = "aarch64"))]
    !Isa::Avx2.is_available()
}

/// Gathers are slow on AMD before Zen 5, and on Intel before Alder Lake with the microcode against
/// Downfall. AVX-VNNI came with just those two.
pub(crate) fn has_quick_gathers() -> bool {
    is_x86_with!("avxvnni")
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Isa {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|isa| isa.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| format!("`{name}` is none of `avx512`, `avx2` and `portable`"))
    }
}
