//! The mark that follows a doubtful value through a kernel.

use bytemuck::Zeroable;

/// Marks a scalar. What it means, and so what its two numbers are, depends on the
/// [`Task`](super::Task): the value is undefined, comes from a read that may race, or is not finite.
#[derive(Clone, Copy, Default, PartialEq, Eq, Zeroable)]
pub struct Poison {
    /// Numbers where it arose, from 1.
    pub(super) source: u32,
    pub(super) detail: u32,
}

impl Poison {
    pub const NONE: Self = Self { source: 0, detail: 0 };
    /// What a variable holds until it is written. Reading it makes real poison.
    pub const UNWRITTEN: Self = Self { source: u32::MAX, detail: 0 };

    pub fn is_some(self) -> bool {
        self.source != 0
    }
}
