//! [`Materials`] on bare wgpu, with a binding array.

use std::time::{Duration, Instant};

use anyhow::Result;
use groupshared::{AddressMode, Format, TextureDesc};
use wgpu::BufferUsages;

use super::{Object, Ready, Target, Vulkan, spirv};
use crate::contenders::Loaded;
use crate::job::{Kind, Resource, Sampling};
use crate::materials::{Access, Materials, Prepared};

impl Vulkan {
    pub fn prepare(&self, job: &Materials) -> Result<Box<dyn Prepared + '_>> {
        let map = |index| {
            let kind = Kind::Texture(TextureDesc::d2(job.side, job.side, Format::Rgba8Unorm));
            self.object(&Resource { kind, words: job.texels(index) }, false).bound(None, false)
        };
        let mut maps = map(job.first());
        if job.access != Access::Plain {
            let view = |index| match map(index).target {
                Target::Texture(view) => view,
                _ => unreachable!("a map is a texture"),
            };
            maps.target = Target::Textures((0..job.textures).map(view).collect());
        }
        let [settings, out] = [&job.settings()[..], &vec![0; job.pixels()]]
            .map(|words| Object::Buffer(self.buffer(words, BufferUsages::STORAGE)));
        let sampler = self.sampler(Sampling::Linear(AddressMode::Wrap));
        let bindings = vec![settings.bound(None, false), maps, sampler, out.bound(None, true)];
        let words =
            spirv::load(job.access.name(), &job.access.glsl(), self.spirv_folder.as_deref())?;
        let (pipeline, groups) = self.pipeline(&self.module(words, None, [8, 8, 1]), &[bindings]);
        let steps = groups.into_iter().map(|group| (group, job.groups())).collect();
        Ok(Box::new(Ready { vulkan: self, pipeline, steps, outputs: vec![(out, None)] }))
    }
}

impl Prepared for Ready<'_> {
    /// Recording counts, since that is where wgpu goes through a binding array.
    fn time(&mut self, dispatches: u32) -> Result<Duration> {
        let start = Instant::now();
        self.vulkan.queue.submit([self.record(dispatches, None)]);
        self.vulkan.wait()?;
        Ok(start.elapsed())
    }

    fn read(&mut self) -> Result<Vec<f32>> {
        Ok(bytemuck::pod_collect_to_vec(&Loaded::read(self)?[0].words))
    }
}
