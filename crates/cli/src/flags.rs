//! Making a job of flags, or changing one with them.

use groupshared_files as files;
use groupshared_jobs::{Job, Language};

use crate::args::{JobFlags, ShaderFlags};
use crate::error::{Error, Result, fail};

impl JobFlags {
    /// A job file with the flags applied, or else a job that has the file as its shader.
    pub fn job(&self) -> Result<Job> {
        let mut job = match files::extension(&self.file).as_str() {
            _ if self.file.is_dir() => {
                fail!("{} is a folder; name a shader or a job in it", self.file.display())
            }
            "toml" => Job::from_file(&self.file)?,
            _ => Job::of_shader(&self.file),
        };
        self.shader.apply(&mut job);
        self.allow.iter().try_for_each(|path| job.allowed.add_file(path))?;
        job.device = self.device.or(job.device);
        job.timeout = self.timeout.or(job.timeout);
        job.wave_sizes = self.wave_size.map_or(job.wave_sizes, |size| vec![size]);
        self.set.iter().for_each(|(name, numbers)| job.set_constant(name, numbers.clone()));
        self.apply_to_resources(&mut job)?;
        self.sampler.iter().for_each(|(name, sampler)| job.set_sampler(name, *sampler));
        self.dispatch.iter().try_for_each(|counts| job.set_groups(&counts.0))?;
        self.threads.iter().try_for_each(|counts| job.set_threads(&counts.0))?;
        Ok(job)
    }

    fn apply_to_resources(&self, job: &mut Job) -> Result<()> {
        refuse_repeats("--in", &self.input)?;
        refuse_repeats("--new", &self.new)?;
        self.input.iter().for_each(|(name, path)| job.set_file(name, path));
        for (name, (size, format)) in &self.new {
            match self.input.iter().any(|(other, _)| other == name) {
                true => job.set_size(name, size),
                false => job.set_zeros(name, size),
            }
            format.iter().for_each(|format| job.set_format(name, *format));
        }
        self.layer.iter().try_for_each(|(name, layer)| job.set_layer(name, layer))?;
        self.format.iter().for_each(|(name, format)| job.set_format(name, *format));
        self.counter.iter().for_each(|(name, count)| job.set_counter(name, *count));
        Ok(())
    }
}

impl ShaderFlags {
    pub fn apply(&self, job: &mut Job) {
        self.apply_to_language(&mut job.language);
        self.entry.iter().for_each(|entry| job.set_entry(entry));
    }

    pub fn apply_to_language(&self, language: &mut Language) {
        language.include_dirs.splice(0..0, self.include.iter().cloned());
        language.dialect = self.hlsl_version.unwrap_or(language.dialect);
        language.enable_16bit_types |= self.enable_16bit_types;
        language.row_major = (language.row_major || self.row_major) && !self.column_major;
        language.profile = self.profile.or(language.profile);
        language.ieee_strict |= self.ieee_strict;
        language.defines = self.define.clone();
    }
}

fn refuse_repeats<T>(flag: &str, pairs: &[(String, T)]) -> Result<()> {
    let is_repeat =
        |(index, (name, _)): &(usize, &(String, T))| pairs[..*index].iter().any(|p| p.0 == *name);
    match pairs.iter().enumerate().find(is_repeat) {
        Some((_, (name, _))) => Err(Error::WrongFlags(format!("{flag} names `{name}` twice"))),
        None => Ok(()),
    }
}
