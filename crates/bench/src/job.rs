//! One dispatch with all of its data, in a form that any contender can run.

use anyhow::Result;
use groupshared::{AddressMode, Format};

use crate::verify::Verifier;

pub struct Job {
    pub groups: [u32; 3],
    /// The words of `b0`, if the shader has one.
    pub constants: Vec<u32>,
    /// `t0`, `t1` and so on.
    pub inputs: Vec<Resource>,
    /// The address mode of `s0`, which filters linearly.
    pub sampler: Option<AddressMode>,
    /// `u0`, `u1` and so on, as they are before the dispatch.
    pub outputs: Vec<Resource>,
    pub check: Check,
}

/// Compares the outputs with a plain reference.
pub type Check = Box<dyn Fn(&Verifier<'_>) -> Result<()>>;

impl Job {
    /// The constants, padded to whole rows of 16 bytes.
    pub fn constant_rows(&self) -> Vec<u32> {
        let mut words = self.constants.clone();
        words.resize(words.len().next_multiple_of(4), 0);
        words
    }

    pub fn resource_bytes(&self) -> usize {
        self.inputs.iter().chain(&self.outputs).map(|resource| resource.words.len() * 4).sum()
    }
}

pub struct Resource {
    pub words: Vec<u32>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Buffer,
    /// An append or consume buffer, whose counter is set to this before every dispatch.
    Counted(u32),
    /// One word a texel. It is 3D if its depth is more than 1.
    Texture([u32; 3], Format),
}

impl Resource {
    pub fn words(count: u32, word: impl Fn(u32) -> u32) -> Self {
        Self { words: (0..count).map(word).collect(), kind: Kind::Buffer }
    }

    pub fn floats(count: u32, float: impl Fn(u32) -> f32) -> Self {
        Self::words(count, |index| float(index).to_bits())
    }

    pub fn zeros(count: u32) -> Self {
        Self { words: vec![0; count as usize], kind: Kind::Buffer }
    }

    pub fn counted(self, counter: u32) -> Self {
        Self { kind: Kind::Counted(counter), ..self }
    }

    pub fn texture(self, size: [u32; 3], format: Format) -> Self {
        Self { kind: Kind::Texture(size, format), ..self }
    }

    /// A square `R8G8B8A8_UNORM` texture.
    pub fn picture(self, side: u32) -> Self {
        self.texture([side, side, 1], Format::Rgba8Unorm)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }
}

/// What an output holds after a dispatch.
pub struct Output {
    pub words: Vec<u32>,
    pub counter: Option<u32>,
}
