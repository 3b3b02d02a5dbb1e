//! A program with everything that it needs to run.

use groupshared_backend::{SamplerDesc, TextureDesc};
use groupshared_hlsl::{Dialect, Options, Source};
use groupshared_ir::{Format, ValidModule};

use crate::marked;

#[derive(Clone)]
pub struct Case {
    /// With the [marks](crate::marked) that say how it can be simplified.
    pub(crate) text: String,
    pub(crate) dialect: Dialect,
    pub(crate) groups: [u32; 3],
    /// For a device that can choose.
    pub(crate) wave_size: u32,
    pub(crate) inputs: Vec<(String, Input)>,
}

/// What a resource starts as.
#[derive(Clone)]
pub(crate) enum Input {
    Constants(Vec<u8>),
    Buffer {
        bytes: Vec<u8>,
        format: Option<Format>,
        counter: Option<u32>,
    },
    /// With the bytes of each mip.
    Texture(TextureDesc, Vec<Vec<u8>>),
    Sampler(SamplerDesc),
    /// With the index of each entry.
    Table(Vec<(u32, Input)>),
    /// In a table, the resource of this name.
    Alias(&'static str),
}

impl Case {
    pub fn source(&self) -> String {
        marked::strip(&self.text)
    }

    /// The same inputs for another program, such as an edited copy of this one.
    pub fn with_source(&self, source: String) -> Self {
        Self { text: source, ..self.clone() }
    }

    pub fn compile(&self) -> Result<ValidModule, String> {
        let options =
            Options { dialect: self.dialect, enable_16bit_types: true, ..Options::default() };
        let source = Source::from_text("random.hlsl", self.source());
        let compiled = groupshared_hlsl::compile(&source, &options, None);
        compiled.map(|compiled| compiled.module).map_err(|failure| failure.to_string())
    }

    /// How it is run, in words.
    pub fn settings(&self) -> String {
        let Self { dialect, groups, wave_size, .. } = self;
        format!("{dialect:?}, {groups:?} groups, waves of {wave_size} where the device can choose")
    }
}
