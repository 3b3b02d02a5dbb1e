//! groupshared itself, through its public API.

use std::time::{Duration, Instant};

use anyhow::Result;
use groupshared::{
    Buffer, Comparison, ConstantBuffer, Device, DeviceKind, DeviceOptions, Filter, Isa, Kernel,
    Pass, Sampler, Shader, Texture,
};

use super::{Contender, Loaded};
use crate::job::{Job, Kind, Output, Resource, Sampling, Step, mip_bytes};
use crate::workloads::Workload;

pub struct Ours {
    pub name: String,
    pub device: Device,
}

impl Ours {
    pub fn open(kind: DeviceKind) -> Result<Self> {
        Ok(Self { name: kind.to_string(), device: Device::new(kind)? })
    }

    /// `cpu` with each instruction set that this processor has.
    pub fn each_isa() -> Vec<Self> {
        Isa::ALL.iter().filter_map(|&isa| Self::with_isa(isa).ok()).collect()
    }

    pub fn with_isa(isa: Isa) -> Result<Self> {
        let device = DeviceOptions::new(DeviceKind::Cpu).isa(isa).open()?;
        Ok(Self { name: isa.to_string(), device })
    }

    pub fn upload(&self, job: &Job) -> Result<Uploaded> {
        let sampler = |sampling: &Sampling| match *sampling {
            Sampling::Point(address) => Sampler::new(Filter::Point, address),
            Sampling::Linear(address) => Sampler::new(Filter::Linear, address),
            Sampling::Comparing => Sampler::default().with_comparison(Comparison::LessEqual),
        };
        Ok(Uploaded {
            device: self.device.clone(),
            steps: job.steps(),
            constants: job.constant_rows(),
            samplers: job.samplers.iter().map(sampler).collect(),
            objects: job.resources().map(|it| self.object(it)).collect::<Result<_>>()?,
            first_output: job.inputs.len(),
        })
    }

    fn object(&self, resource: &Resource) -> Result<Object> {
        let buffer = || self.device.buffer(resource.bytes());
        Ok(match resource.kind {
            Kind::Buffer => Object::Buffer(buffer()?, None),
            Kind::Counted(count) => Object::Buffer(buffer()?.with_counter()?, Some(count)),
            Kind::Texture(desc) => {
                let texture = self.device.texture(&desc)?;
                for (mip, bytes) in mip_bytes(desc) {
                    texture.mip(mip)?.write(&resource.bytes()[bytes])?;
                }
                Object::Texture(texture)
            }
        })
    }
}

impl Contender for Ours {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn description(&self) -> String {
        self.device.info().to_string()
    }

    fn load(&self, workload: &Workload, job: &Job) -> Result<Box<dyn Loaded + '_>> {
        Ok(Box::new(self.upload(job)?.compile(workload)?))
    }
}

enum Object {
    /// With the value that its counter starts at.
    Buffer(Buffer, Option<u32>),
    Texture(Texture),
}

/// A job's resources on a device.
pub struct Uploaded {
    device: Device,
    steps: Vec<Step>,
    constants: Vec<u32>,
    samplers: Vec<Sampler>,
    objects: Vec<Object>,
    first_output: usize,
}

impl Uploaded {
    pub fn compile(self, workload: &Workload) -> Result<Ready> {
        self.bind_to(&workload.shader())
    }

    pub fn bind_to(self, shader: &Shader) -> Result<Ready> {
        let kernel = self.device.kernel(shader, "main")?;
        let passes = self.steps.iter().map(|step| self.pass(&kernel, step));
        Ok(Ready { passes: passes.collect::<Result<_>>()?, job: self })
    }

    fn pass(&self, kernel: &Kernel, step: &Step) -> Result<Pass<'static>> {
        let mut pass = kernel.pass();
        if !self.constants.is_empty() {
            pass.try_bind("b0", &ConstantBuffer::<u8>::new(bytemuck::cast_slice(&self.constants)))?;
        }
        for (index, &sampler) in self.samplers.iter().enumerate() {
            pass.try_bind(&format!("s{index}"), sampler)?;
        }
        for (class, views) in [('t', &step.reads), ('u', &step.writes)] {
            for (index, view) in views.iter().enumerate() {
                let register = format!("{class}{index}");
                match (&self.objects[view.resource], view.mip) {
                    (Object::Buffer(buffer, _), _) => pass.try_bind(&register, buffer)?,
                    (Object::Texture(texture), None) => pass.try_bind(&register, texture)?,
                    (Object::Texture(all), Some(mip)) => {
                        pass.try_bind(&register, &all.mip(mip)?)?
                    }
                }
            }
        }
        Ok(pass)
    }
}

pub struct Ready {
    passes: Vec<Pass<'static>>,
    job: Uploaded,
}

impl Ready {
    fn run_steps(&mut self) -> Result<()> {
        let mut steps = self.passes.iter_mut().zip(&self.job.steps);
        Ok(steps.try_for_each(|(pass, step)| pass.dispatch(step.groups))?)
    }

    fn set_counters(&self) -> Result<()> {
        for object in &self.job.objects {
            if let Object::Buffer(buffer, Some(count)) = object {
                buffer.set_count(*count)?;
            }
        }
        Ok(())
    }
}

impl Loaded for Ready {
    fn dispatch(&mut self) -> Result<()> {
        self.set_counters()?;
        self.run_steps()
    }

    fn wall_time(&mut self) -> Result<Duration> {
        let start = Instant::now();
        self.dispatch()?;
        self.job.device.wait()?;
        Ok(start.elapsed())
    }

    fn gpu_time(&mut self) -> Result<Duration> {
        self.dispatch()?;
        self.set_counters()?;
        let start = self.job.device.timestamp()?;
        self.run_steps()?;
        let end = self.job.device.timestamp()?;
        Ok(end.wait()? - start.wait()?)
    }

    fn read(&mut self) -> Result<Vec<Output>> {
        let read = |object: &Object| {
            let (bytes, counter) = match object {
                Object::Buffer(buffer, count) => {
                    (buffer.read()?, count.map(|_| buffer.count()).transpose()?)
                }
                Object::Texture(texture) => {
                    let mips = (0..texture.desc().mips).map(|mip| texture.mip(mip)?.read::<u8>());
                    (mips.collect::<Result<Vec<_>, _>>()?.concat(), None)
                }
            };
            Ok(Output { words: bytemuck::pod_collect_to_vec(&bytes), counter })
        };
        self.job.objects[self.job.first_output..].iter().map(read).collect()
    }
}
