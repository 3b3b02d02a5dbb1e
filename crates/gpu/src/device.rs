//! The device itself.

use std::sync::Arc;
use std::time::Duration;

use groupshared_backend::{
    Backend, Buffer, Command, DeviceInfo, Error, Kernel, KernelOptions, Mapping, MappingKind,
    Pending, Result, Source, Table, Texture, TextureDesc,
};
use groupshared_ir::ValidModule;

use crate::adapter::{self, GpuOptions, Origin};
use crate::buffer::GpuBuffer;
use crate::context::{Context, lock};
use crate::kernel::GpuKernel;
use crate::pending::{Fence, Readback, Timestamp};
use crate::shared;
use crate::table::GpuTable;
use crate::texture::GpuTexture;
use crate::timeline::Timeline;

/// A GPU, or a driver that emulates one.
pub struct Gpu {
    pub(crate) timeline: Timeline,
    /// `None` if the device is an application's own.
    instance: Option<wgpu::Instance>,
}

impl Gpu {
    /// Opens the best adapter that suits the options.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        let (instance, adapter) = adapter::choose(options)?;
        let (device, queue, origin) = adapter::open(&adapter)?;
        let context = Context::new(adapter, device, queue, origin, options)?;
        context.catch_stray_errors();
        Ok(Self { timeline: Timeline::new(context)?, instance: Some(instance) })
    }

    /// Works on an application's device, within the features and limits that it was given. Its
    /// error handlers are left alone. Our commands reach its queue at [`Backend::flush`].
    pub fn from_wgpu(
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: &GpuOptions,
    ) -> Result<Self> {
        let context = Context::new(adapter, device, queue, Origin::Wgpu, options)?;
        Ok(Self { timeline: Timeline::new(context)?, instance: None })
    }

    /// `None` for a device made by [`Self::from_wgpu`].
    pub fn instance(&self) -> Option<&wgpu::Instance> {
        self.instance.as_ref()
    }

    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.context().adapter
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.context().device
    }

    pub fn queue(&self) -> &wgpu::Queue {
        &self.context().queue
    }

    pub(crate) fn context(&self) -> &Context {
        &self.timeline.context
    }

    /// Makes a resource, and tries again once finished work has given back its memory.
    fn allocate<T>(&self, create: impl Fn(&Context) -> Result<T>) -> Result<T> {
        self.timeline.recorder().forget_dropped();
        match create(self.context()) {
            Err(Error::OutOfMemory(_)) => {
                self.fence()?.wait()?;
                self.timeline.recorder().release_spare_memory();
                create(self.context())
            }
            result => result,
        }
    }
}

impl Backend for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.context().info
    }

    fn create_buffer(&self, size: u64) -> Result<Buffer> {
        self.allocate(|context| GpuBuffer::create(context, size))
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        self.allocate(|context| GpuTexture::create(context, desc))
    }

    fn create_table(&self) -> Table {
        Arc::new(GpuTable::default())
    }

    fn create_mapping(&self, desc: &TextureDesc, kind: MappingKind) -> Result<Box<dyn Mapping>> {
        self.allocate(|_| shared::create(&self.timeline, desc, kind))
    }

    fn has_unified_memory(&self) -> bool {
        use wgpu::DeviceType::{Cpu, IntegratedGpu};
        matches!(self.device().adapter_info().device_type, IntegratedGpu | Cpu)
    }

    fn create_kernel(&self, module: ValidModule, options: &KernelOptions) -> Result<Kernel> {
        Ok(Arc::new(GpuKernel::new(&self.timeline.context, module, options)?))
    }

    fn submit(&self, command: Command<'_>) -> Result<()> {
        self.context().check()?;
        let mut recorder;
        if let Command::Dispatch { kernel, bindings, groups } = command {
            // Compiling may be slow, so it comes before the lock.
            let kernel: &GpuKernel =
                kernel.downcast_ref().expect("the kernel came from this device");
            let (pipeline, listings) = kernel.pipeline(bindings, groups)?;
            recorder = self.timeline.recorder();
            recorder.dispatch(kernel, &pipeline, bindings, &listings, groups)?;
        } else {
            recorder = self.timeline.recorder();
            recorder.transfer(command)?;
        }
        recorder.flush_if_due()
    }

    fn flush(&self) -> Result<()> {
        self.timeline.recorder().flush()
    }

    fn read(&self, source: Source<'_>) -> Result<Box<dyn Pending<Vec<u8>>>> {
        let mut recorder = self.timeline.recorder();
        let (download, rows) = match source {
            Source::Buffer(buffer, range) => recorder.read_buffer(buffer, range)?,
            Source::Texture(texture, region) => {
                recorder.read_texture(GpuTexture::of(texture), region)?
            }
        };
        let fence = Fence::new(&self.timeline, &recorder);
        recorder.flush_if_due()?;
        Ok(Box::new(Readback { fence, download, rows }))
    }

    fn fence(&self) -> Result<Box<dyn Pending<()>>> {
        self.context().check()?;
        Ok(Box::new(Fence::new(&self.timeline, &self.timeline.recorder())))
    }

    fn timestamp(&self) -> Result<Box<dyn Pending<Duration>>> {
        if !self.info().features.timestamps {
            return Err(Error::Unsupported(format!("{} lacks timestamps", self.info().name)));
        }
        let mut recorder = self.timeline.recorder();
        let (download, index) = recorder.timestamp()?;
        Ok(Box::new(Timestamp { fence: Fence::new(&self.timeline, &recorder), download, index }))
    }

    fn set_timeout(&self, timeout: Option<Duration>) {
        *lock(&self.context().timeout) = timeout;
    }

    fn compile_time(&self) -> Duration {
        *lock(&self.context().compile_time)
    }
}
