//! The CUDA ports, which nvcc builds into a library that is loaded into this process.

use std::ffi::{CStr, CString, c_char};
use std::fs;
use std::mem::ManuallyDrop;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use groupshared::{AddressMode, TextureDesc};
use libloading::Library;

use super::{Contender, Loaded, output_of};
use crate::job::{Job, Kind, Output, Resource, Sampling};
use crate::workloads::Workload;

const SOURCES: [(&str, &str); 3] = [
    ("runner.cu", include_str!("../../cuda/runner.cu")),
    ("kernels.cuh", include_str!("../../cuda/kernels.cuh")),
    ("hlsl.cuh", include_str!("../../cuda/hlsl.cuh")),
];

/// Calls a function of `runner.cu`. Each returns a message if it fails.
macro_rules! call {
    ($cuda:expr, $name:literal $(, $argument:expr => $ty:ty)*) => {
        // SAFETY: the types are those that `runner.cu` declares, every pointer is to as many words
        // as the call says, and a message is a static C string.
        unsafe {
            type Function = unsafe extern "C" fn($($ty),*) -> *const c_char;
            let message = $cuda.library.get::<Function>($name.as_bytes())?($($argument),*);
            if !message.is_null() {
                bail!("CUDA: {}: {}", $name, CStr::from_ptr(message).to_string_lossy());
            }
        }
    };
}

/// Holds one job at a time.
pub struct Cuda {
    /// Never unloaded, as the CUDA runtime inside it runs handlers at exit.
    library: ManuallyDrop<Library>,
    version: String,
}

impl Cuda {
    pub fn build() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        for (name, text) in SOURCES {
            fs::write(folder.path().join(name), text)?;
        }
        let options =
            "-O3 --use_fast_math -arch=native -shared -Xcompiler -fPIC runner.cu -o runner.so";
        output_of(Command::new("nvcc").args(options.split(' ')).current_dir(&folder))?;
        let version = output_of(Command::new("nvcc").arg("--version"))?;
        let version = version.lines().find(|line| line.contains("release")).unwrap_or("").into();
        // SAFETY: the library was just built from our source, whose initialisers are CUDA's own.
        let library = unsafe { Library::new(folder.path().join("runner.so")) }?;
        Ok(Self { library: ManuallyDrop::new(library), version })
    }

    fn add(&self, resource: &Resource, writable: bool, sampler: Option<&Sampling>) -> Result<()> {
        let (words, length) = (resource.words.as_ptr(), resource.words.len());
        if let Kind::Texture(TextureDesc { size: [width, height, _], .. }) = resource.kind {
            let filtered = sampler.is_some();
            let wraps = matches!(sampler, Some(Sampling::Linear(AddressMode::Wrap)));
            call!(self, "add_picture", words => *const u32, width => u32, height => u32,
                writable => bool, filtered => bool, wraps => bool);
        } else {
            call!(self, "add_buffer", words => *const u32, length => usize);
        }
        if let Kind::Counted(count) = resource.kind {
            call!(self, "add_counter", count => u32);
        }
        Ok(())
    }
}

impl Contender for Cuda {
    fn name(&self) -> String {
        "CUDA".into()
    }

    fn description(&self) -> String {
        format!("{}, -O3 --use_fast_math", self.version)
    }

    fn load(&self, workload: &Workload, job: &Job) -> Result<Box<dyn Loaded + '_>> {
        let (name, constants) = (CString::new(workload.name)?, job.constant_rows());
        let block = workload.shader().compile("main")?.group_size();
        call!(self, "begin_job", name.as_ptr() => *const c_char, &job.groups => &[u32; 3],
            &block => &[u32; 3], constants.as_ptr() => *const u32, constants.len() => usize);
        job.inputs.iter().try_for_each(|input| self.add(input, false, job.samplers.first()))?;
        job.outputs.iter().try_for_each(|output| self.add(output, true, None))?;
        let outputs = job.outputs.iter().map(|output| (output.words.len(), output.kind)).collect();
        Ok(Box::new(Ready { cuda: self, inputs: job.inputs.len(), outputs }))
    }
}

struct Ready<'c> {
    cuda: &'c Cuda,
    inputs: usize,
    outputs: Vec<(usize, Kind)>,
}

impl Loaded for Ready<'_> {
    fn dispatch(&mut self) -> Result<()> {
        call!(self.cuda, "dispatch");
        Ok(())
    }

    fn wall_time(&mut self) -> Result<Duration> {
        let start = Instant::now();
        self.dispatch()?;
        call!(self.cuda, "finish");
        Ok(start.elapsed())
    }

    fn chain_time(&mut self, length: u32) -> Result<Duration> {
        call!(self.cuda, "record_graph", length => u32);
        let start = Instant::now();
        call!(self.cuda, "run_graph");
        Ok(start.elapsed())
    }

    fn gpu_time(&mut self) -> Result<Duration> {
        let mut milliseconds = 0f32;
        call!(self.cuda, "time_dispatch", &mut milliseconds => &mut f32);
        Ok(Duration::from_secs_f32(milliseconds / 1000.0))
    }

    fn read(&mut self) -> Result<Vec<Output>> {
        let mut outputs = Vec::new();
        for (&(length, kind), index) in self.outputs.iter().zip(self.inputs..) {
            let (mut words, mut count) = (vec![0; length], 0);
            call!(self.cuda, "read_resource", index => usize, words.as_mut_ptr() => *mut u32,
                length => usize, &mut count => &mut u32);
            outputs
                .push(Output { words, counter: matches!(kind, Kind::Counted(_)).then_some(count) });
        }
        Ok(outputs)
    }
}
