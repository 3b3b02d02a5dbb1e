//! The trait itself.

use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

use groupshared_ir::{Module, ValidModule};

use crate::{
    Buffer, CheckOptions, Command, Error, Finding, Mapping, MappingKind, Result, Source, Table,
    Texture, TextureDesc,
};

/// A device. Commands take effect in the order of the calls, from whichever thread, with no
/// barriers from the caller. Work in flight keeps its resources alive.
pub trait Backend: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// A buffer of zeros. The size may be zero, and need not be a multiple of anything.
    fn create_buffer(&self, size: u64) -> Result<Buffer>;

    /// A texture of zeros.
    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture>;

    fn create_table(&self) -> Table;

    /// A texture with host memory behind it. [`Error::Unsupported`] says why there can be none.
    fn create_mapping(&self, _desc: &TextureDesc, _kind: MappingKind) -> Result<Box<dyn Mapping>> {
        Err(Error::Unsupported("the device cannot map memory".to_owned()))
    }

    /// Where the bytes of a buffer lie for as long as it lives, if that is plain host memory.
    fn host_address(&self, _buffer: &Buffer) -> Option<NonNull<u8>> {
        None
    }

    /// Whether shaders read host memory about as fast as any other.
    fn has_unified_memory(&self) -> bool {
        false
    }

    /// Fails, naming the feature, if the device cannot run the module. Code that depends on formats
    /// or sampler state may be generated at the first dispatch that has them.
    fn create_kernel(&self, module: ValidModule, options: &KernelOptions) -> Result<Kernel>;

    /// Queues a command, or runs it at once. Borrowed bytes are copied before this returns.
    fn submit(&self, command: Command<'_>) -> Result<()>;

    /// Starts the queued commands without waiting for them.
    fn flush(&self) -> Result<()>;

    /// The bytes as they are after every earlier command. Texel rows are tightly packed.
    fn read(&self, source: Source<'_>) -> Result<Box<dyn Pending<Vec<u8>>>>;

    /// Ready when every earlier command has finished.
    fn fence(&self) -> Result<Box<dyn Pending<()>>>;

    /// The device's clock, from an arbitrary start, when every earlier command had finished.
    fn timestamp(&self) -> Result<Box<dyn Pending<Duration>>>;

    /// Limits how long one dispatch may run or, where it cannot be stopped, be waited for.
    fn set_timeout(&self, timeout: Option<Duration>);

    /// The time spent generating code so far, at dispatches too.
    fn compile_time(&self) -> Duration;

    /// Applies to later dispatches. Only the `check` device looks for mistakes.
    fn set_check_options(&self, _options: CheckOptions) {}

    /// What the dispatches since the last call got wrong, in the order of discovery.
    ///
    /// A failed `assert` among them only adds its calls to what the log says.
    fn take_findings(&self) -> Vec<Finding> {
        Vec::new()
    }
}

/// A result that the device has yet to deliver. Asking for it flushes what it depends on.
pub trait Pending<T>: Send + Sync {
    fn is_ready(&self) -> Result<bool>;

    fn wait(self: Box<Self>) -> Result<T>;
}

/// A compiled entry point, which only the device that made it can downcast.
pub type Kernel = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Debug, Default)]
pub struct KernelOptions {
    /// A power of two from 4 to 128. The default is 32 where the device can choose, moved into the
    /// range of the module's `[WaveSize]`.
    pub wave_size: Option<u32>,
}

impl KernelOptions {
    /// The wave size of a module on a device that can run any.
    pub fn wave_size_for(&self, module: &Module) -> Result<u32> {
        let (least, greatest) = module.wave_size.unwrap_or(Limits::DIRECT3D.wave_size);
        match self.wave_size {
            None => Ok(32.clamp(least, greatest)),
            Some(size) if (least..=greatest).contains(&size) => Ok(size),
            Some(size) => Err(Error::Unsupported(format!(
                "`{}` needs a wave size from {least} to {greatest}, not {size}",
                module.name
            ))),
        }
    }
}

#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The adapter or the instruction set.
    pub name: String,
    /// The graphics API and driver, or the thread count.
    pub driver: String,
    /// Whether a graphics driver emulates the GPU on the CPU.
    pub is_software: bool,
    pub limits: Limits,
    pub features: Features,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub buffer_bytes: u64,
    pub buffer_view_bytes: u64,
    pub texture_bytes: u64,
    /// Texels along a side of a 1D, 2D or cube texture.
    pub texture_side: u32,
    pub texture_side_3d: u32,
    pub texture_slices: u32,
    pub threads_per_group: u32,
    pub groupshared_bytes: u32,
    /// Of the local and static arrays of a thread, with any padding that the device gives them.
    pub local_array_bytes: u64,
    /// Those that one kernel uses, other than constant buffers.
    pub buffers: u32,
    /// The read-only ones that one kernel uses.
    pub textures: u32,
    /// The least and greatest wave size.
    pub wave_size: (u32, u32),
}

impl Limits {
    /// Direct3D 11's limits, or the front end's where it allows more. A resource stays under 2 GiB,
    /// so a byte offset fits in an `i32`.
    pub const DIRECT3D: Self = Self {
        buffer_bytes: (1 << 31) - 256,
        buffer_view_bytes: (1 << 31) - 256,
        texture_bytes: (1 << 31) - 256,
        texture_side: 16384,
        texture_side_3d: 2048,
        texture_slices: 2048,
        threads_per_group: 1024,
        groupshared_bytes: 32768,
        local_array_bytes: 256 << 10,
        buffers: 1 << 16,
        textures: 1 << 16,
        wave_size: (4, 128),
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    pub doubles: bool,
    pub int64: bool,
    pub int64_atomics: bool,
    pub float16: bool,
    pub int16: bool,
    pub waves: bool,
    pub timestamps: bool,
    pub precise: bool,
    pub flushed_denormals: bool,
    pub double_denormals: bool,
    pub double_fma: bool,
    /// Tables of read-only textures and of samplers.
    pub texture_tables: bool,
    /// Tables of anything else.
    pub buffer_tables: bool,
}

impl Features {
    pub const ALL: Self = Self {
        doubles: true,
        int64: true,
        int64_atomics: true,
        float16: true,
        int16: true,
        waves: true,
        timestamps: true,
        precise: true,
        flushed_denormals: true,
        double_denormals: true,
        double_fma: true,
        texture_tables: true,
        buffer_tables: true,
    };
}
