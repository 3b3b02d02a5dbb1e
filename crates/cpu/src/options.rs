//! What a kernel is compiled for.

use groupshared_ir::{Handle, Resource};
use groupshared_prelude::Member;

use crate::target::Target;

pub(crate) struct Options<'a> {
    pub target: Target,
    pub wave_size: u32,
    /// For each resource, the bytes in a texel if it is a typed buffer.
    pub texel_sizes: &'a [u32],
    /// For each resource, whether it is a texture that the prelude made a typed buffer of.
    pub textures: &'a [bool],
    pub members: &'a [Member],
    /// Whether a read-only resource may change, through a table or because it is in one.
    pub has_aliases: bool,
}

impl Options<'_> {
    /// For a module with no texels and no tables.
    pub fn plain(target: Target, wave_size: u32) -> Self {
        Self {
            target,
            wave_size,
            texel_sizes: &[],
            textures: &[],
            members: &[],
            has_aliases: false,
        }
    }

    pub fn member(&self, resource: Handle<Resource>) -> Option<&Member> {
        Member::among(self.members, resource)
    }

    pub fn is_directory(&self, resource: Handle<Resource>) -> bool {
        self.members.iter().any(|member| member.directory == resource)
    }
}
