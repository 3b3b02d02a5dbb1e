//! Kernels, and their code for each combination of formats and sampler states.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use groupshared_backend::{Result, run_compiler};
use groupshared_ir::{Dimension, Resource, ResourceKind, ValidModule};
use groupshared_prelude::{Expansion, Treatment};

use super::executable::Executable;
use super::key::Key;
use super::lock;
use crate::code::{Details, MachineCode, Settings};
use crate::isa::Isa;
use crate::options::Options;
use crate::pipeline::{Program, generate, vectorise};
use crate::verify::{Output, verify};

/// Beyond this many specialisations of a kernel, the one unused for longest is dropped.
const CACHED: usize = 64;

pub struct Kernel {
    pub(crate) module: ValidModule,
    pub(crate) isa: Isa,
    wave_size: u32,
    verifies: bool,
    only_key: Option<Key>,
    /// The most recently used first.
    specialisations: Mutex<Vec<Arc<Specialisation>>>,
}

/// Code for this processor, with what it was compiled from and for. Only [`Kernel`] can make one.
pub(super) struct Specialisation {
    executable: Executable,
    pub module: ValidModule,
    pub key: Key,
    pub tables: Vec<u32>,
    pub parameter_bytes: usize,
    pub frame_bytes: usize,
    pub scratch_bytes: usize,
    pub groups_per_step: u32,
    pub flush_denormals: bool,
    /// Whether a group might wait for what another one writes.
    pub groups_may_wait: bool,
    /// How long a step took at the last dispatch of several, or zero.
    pub step_nanoseconds: AtomicU64,
}

impl Specialisation {
    pub fn executable(&self) -> &Executable {
        &self.executable
    }
}

/// The bytes in each texel of a resource that is treated so. Zero if it has none.
pub(super) fn texel_size(treatment: Treatment) -> u32 {
    if let Treatment::Linear { format, .. } = treatment { format.texel_size() } else { 0 }
}

/// Whether code takes a resource that is treated so to hold [`TEXTURE_LENGTH`](crate::abi::TEXTURE_LENGTH).
pub(super) fn is_texture(declared: &Resource, treatment: Treatment) -> bool {
    texel_size(treatment) > 0
        && matches!(declared.kind, ResourceKind::Texels { dimension, .. } if dimension != Dimension::Buffer)
}

impl Kernel {
    pub(super) fn new(wave_size: u32, module: ValidModule, isa: Isa, verifies: bool) -> Self {
        let only_key = Key::only(&module);
        Self { module, isa, wave_size, verifies, only_key, specialisations: Mutex::default() }
    }

    /// The key of a kernel whose code does not depend on what is bound.
    pub(super) fn only_key(&self) -> Option<&Key> {
        self.only_key.as_ref()
    }

    pub(crate) fn keys(&self) -> Vec<Key> {
        lock(&self.specialisations).iter().rev().map(|it| it.key.clone()).collect()
    }

    pub(super) fn cached(&self, key: &Key) -> Option<Arc<Specialisation>> {
        let mut specialisations = lock(&self.specialisations);
        let place = specialisations.iter().position(|it| it.key == *key)?;
        specialisations[..=place].rotate_right(1);
        Some(Arc::clone(&specialisations[0]))
    }

    pub(super) fn specialise(&self, key: &Key) -> Result<Arc<Specialisation>> {
        assert!(self.isa.is_available(), "only code for this processor is made executable");
        let (program, code) = self.compile(key, None)?;
        let specialisation = Arc::new(Specialisation {
            module: self.module.clone(),
            key: key.clone(),
            executable: Executable::new(&code.bytes, &self.module.name)?,
            tables: program.tables,
            parameter_bytes: key.prelude.parameter_size(&self.module),
            frame_bytes: code.frame_bytes as usize,
            scratch_bytes: program.scratch_bytes as usize,
            groups_per_step: program.groups_per_step,
            flush_denormals: program.flush_denormals,
            groups_may_wait: self.module.resources.as_slice().iter().any(|it| it.coherent),
            step_nanoseconds: AtomicU64::new(0),
        });
        let mut specialisations = lock(&self.specialisations);
        specialisations.truncate(CACHED - 1);
        specialisations.insert(0, Arc::clone(&specialisation));
        Ok(specialisation)
    }

    pub(crate) fn compile(
        &self,
        key: &Key,
        details: Option<&mut Details>,
    ) -> Result<(Program, MachineCode)> {
        run_compiler(|| self.translate(key, details))
    }

    fn translate(
        &self,
        key: &Key,
        mut details: Option<&mut Details>,
    ) -> Result<(Program, MachineCode)> {
        let Expansion { module, members } =
            groupshared_prelude::expand(&self.module, &key.prelude)?;
        let (mut texel_sizes, mut textures) =
            (vec![0; module.resources.len()], vec![false; module.resources.len()]);
        let declared = self
            .module
            .resources
            .handles()
            .zip(&key.prelude.resources)
            .map(|(it, &treatment)| (it, it, treatment));
        for (resource, declared, treatment) in
            declared.chain(members.iter().map(|it| (it.resource, it.table, it.treatment)))
        {
            texel_sizes[resource.index()] = texel_size(treatment);
            textures[resource.index()] = is_texture(&self.module.resources[declared], treatment);
        }
        let options = Options {
            texel_sizes: &texel_sizes,
            textures: &textures,
            members: &members,
            has_aliases: key.has_aliases,
            ..Options::plain(self.isa.target(), self.wave_size)
        };
        let program = vectorise(&module, &options, &mut |pass, output| {
            if let (Some(details), Output::Split(kernel, ..)) = (&mut details, &output) {
                details.lane_ir = kernel.to_string();
            }
            if self.verifies { verify(pass, output) } else { Ok(()) }
        })?;
        let settings = Settings::for_host(self.isa, program.flush_denormals);
        let code = generate(&program.function, settings, details);
        Ok((program, code))
    }
}
