//! The parts of the language that a program may use.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Feature {
    Loops,
    Switches,
    /// `break`, `continue` and early `return`
    Jumps,
    Functions,
    /// Barriers and groupshared memory
    Barriers,
    /// Local arrays and constant tables
    Arrays,
    Vectors,
    /// Structs in buffers
    Structs,
    /// Integer division and remainder
    Division,
    Floats,
    /// NaN, infinity, denormals and the rounding of conversions
    FloatEdges,
    /// Division, roots and transcendentals, on arguments with whole results
    Transcendentals,
    Precise,
    /// Buffer and texture accesses out of range
    OutOfRange,
    Atomics,
    Counters,
    /// Textures and typed buffers
    Textures,
    Waves,
    Int16,
    Float16,
    Int64,
    Doubles,
    /// Unbounded arrays and descriptor heaps
    Tables,
    /// Multisampled textures
    Samples,
    /// Derivatives, and sampling that implies them
    Derivatives,
    /// What FXC refuses. Only programs for FXC go without.
    #[value(skip)]
    Extensions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features(u32);

impl Features {
    pub const ALL: Self = Self(u32::MAX);

    /// What FXC accepts, and computes as the IR defines it. It rearranges addresses as if they
    /// never wrapped.
    pub const FXC: Self = {
        use Feature::*;
        Self::ALL.without(&[
            Extensions,
            OutOfRange,
            Waves,
            Int16,
            Float16,
            Int64,
            Tables,
            Derivatives,
        ])
    };

    const fn without(self, features: &[Feature]) -> Self {
        match features {
            [] => self,
            [first, rest @ ..] => Self(self.0 & !(1 << *first as u32)).without(rest),
        }
    }

    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// The features for which `keep` holds.
    pub fn filter(self, mut keep: impl FnMut(Feature) -> bool) -> Self {
        let dropped = Feature::value_variants().iter().filter(|&&feature| !keep(feature));
        Self(dropped.fold(self.0, |bits, &feature| bits & !(1 << feature as u32)))
    }
}
