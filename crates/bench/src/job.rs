//! One dispatch, or a chain of them, with all of its data, in a form that any contender can run.

use std::ops::Range;

use anyhow::Result;
use groupshared::{AddressMode, Format, TextureDesc};

use crate::verify::Verifier;

pub struct Job {
    pub groups: [u32; 3],
    /// The words of `b0`, if the shader has one.
    pub constants: Vec<u32>,
    /// `t0`, `t1` and so on.
    pub inputs: Vec<Resource>,
    /// `s0`, `s1` and so on.
    pub samplers: Vec<Sampling>,
    /// If there are any, these dispatches take the place of the one.
    pub chain: Vec<Step>,
    /// `u0`, `u1` and so on, as they are before the dispatch.
    pub outputs: Vec<Resource>,
    pub check: Check,
}

/// Compares the outputs with a plain reference.
pub type Check = Box<dyn Fn(&Verifier<'_>) -> Result<()>>;

#[derive(Clone, Copy)]
pub enum Sampling {
    Point(AddressMode),
    /// Between mips too. A border is transparent black.
    Linear(AddressMode),
    /// Linear and clamped. It passes a reference that is at most the texel.
    Comparing,
}

/// One dispatch, with what its `t` and `u` registers see.
#[derive(Clone)]
pub struct Step {
    pub groups: [u32; 3],
    pub reads: Vec<View>,
    pub writes: Vec<View>,
}

#[derive(Clone, Copy)]
pub struct View {
    /// Among [`Job::resources`].
    pub resource: usize,
    /// If it sees only one.
    pub mip: Option<u32>,
}

impl Job {
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn steps(&self) -> Vec<Step> {
        if !self.chain.is_empty() {
            return self.chain.clone();
        }
        let whole = (0..self.resources().count()).map(|resource| View { resource, mip: None });
        let (reads, writes) = whole.partition(|view| view.resource < self.inputs.len());
        vec![Step { groups: self.groups, reads, writes }]
    }

    /// The constants, padded to whole rows of 16 bytes.
    pub fn constant_rows(&self) -> Vec<u32> {
        let mut words = self.constants.clone();
        words.resize(words.len().next_multiple_of(4), 0);
        words
    }

    pub fn resource_bytes(&self) -> usize {
        self.resources().map(|resource| resource.words.len() * 4).sum()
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
    /// Mip after mip, with no padding.
    Texture(TextureDesc),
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

    /// It is 3D if its depth is more than 1.
    pub fn texture(self, [width, height, depth]: [u32; 3], format: Format) -> Self {
        let desc = match depth {
            1 => TextureDesc::d2(width, height, format),
            _ => TextureDesc::d3(width, height, depth, format),
        };
        Self { kind: Kind::Texture(desc), ..self }
    }

    /// A square `R8G8B8A8_UNORM` texture.
    pub fn picture(self, side: u32) -> Self {
        self.texture([side, side, 1], Format::Rgba8Unorm)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }
}

/// The number of each mip, and where its bytes are.
pub fn mip_bytes(desc: TextureDesc) -> impl Iterator<Item = (u32, Range<usize>)> {
    (0..desc.mips).scan(0, move |end, mip| {
        let bytes = desc.mip_size(mip).iter().product::<u32>() * desc.format.texel_size();
        let start = std::mem::replace(end, *end + bytes as usize);
        Some((mip, start..*end))
    })
}

/// What an output holds after a dispatch.
pub struct Output {
    pub words: Vec<u32>,
    pub counter: Option<u32>,
}
