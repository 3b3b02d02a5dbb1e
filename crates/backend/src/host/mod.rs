//! A device whose resources are plain host memory, shared by `check` and `cpu`.

mod allocation;
mod dispatch;
mod executor;
mod mapping;
mod table;

use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use groupshared_ir::ValidModule;

pub use self::allocation::Loan;
use self::allocation::{Allocation, foreign, lock};
use self::dispatch::Dispatcher;
pub use self::executor::*;
pub use self::table::{HostTable, Lender};
use crate::{
    Backend, Binding, Buffer, CheckOptions, Command, DeviceInfo, Error, Finding, Groups, Interrupt,
    Kernel, KernelOptions, MAX_GROUPS, Mapping, MappingKind, Pending, Region, Result, Source,
    Table, Texture, TextureDesc, TextureLayout, lock_unless_interrupted,
};

/// Runs each command at once, on the caller's thread. Commands from several threads take turns.
pub struct HostBackend<E: Executor> {
    executor: E,
    /// Held for the whole of each command.
    turn: Mutex<Dispatcher<E::Memory>>,
    timeout: Mutex<Option<Duration>>,
    created: Instant,
}

impl<E: Executor> HostBackend<E> {
    pub fn with_executor(executor: E) -> Self {
        Self {
            executor,
            turn: Mutex::default(),
            timeout: Mutex::default(),
            created: Instant::now(),
        }
    }

    pub fn executor(&self) -> &E {
        &self.executor
    }

    /// A texture of zeros whose rows may be padded.
    pub fn create_texture_with_layout(&self, layout: TextureLayout) -> Result<Texture> {
        let row = layout.mip(0).row_pitch as usize * layout.desc.format.texel_size() as usize;
        let memory = self.executor.allocate_texture(addressable(layout.bytes())?, row)?;
        Ok(Allocation::new(memory, Some(layout)))
    }

    /// Borrows the memory of a buffer or texture, after any command that is using it. Commands on
    /// other resources can run meanwhile; one on this resource fails.
    pub fn lend(&self, resource: &Arc<dyn Any + Send + Sync>) -> Result<Loan<E::Memory>> {
        let _turn = lock(&self.turn);
        Loan::unless_listed(resource)
    }

    /// Hands `work` what the executor would get for a dispatch. Other commands wait meanwhile.
    pub fn with_dispatch<T>(
        &self,
        bindings: &[Binding<'_>],
        groups: [u32; 3],
        work: impl FnOnce(Dispatch<'_, E>) -> Result<T>,
    ) -> Result<T> {
        let (timeout, interrupt) = (*lock(&self.timeout), &Interrupt::of_this_thread());
        lock_unless_interrupted(&self.turn)?.run(
            &self.executor,
            bindings,
            groups,
            timeout,
            interrupt,
            work,
        )
    }

    /// The counts of a dispatch, unless it runs nothing.
    fn group_counts(&self, kernel: &E::Kernel, groups: Groups<'_>) -> Result<Option<[u32; 3]>> {
        match groups {
            Groups::Direct(counts) => Ok(Some(counts)),
            Groups::Indirect { buffer, offset } => {
                let memory = Loan::<E::Memory>::of(buffer)?;
                let counts: [u32; 3] =
                    bytemuck::pod_read_unaligned(&memory[indices(offset..offset + 12)]);
                if counts.contains(&0) {
                    return Ok(None);
                }
                let is_allowed = counts.iter().all(|&count| count <= MAX_GROUPS);
                if !is_allowed {
                    self.executor.drop_dispatch(kernel, counts);
                }
                Ok(is_allowed.then_some(counts))
            }
        }
    }

    /// Copies each range to a position, within one resource or between two.
    fn copy(
        from: &Arc<dyn Any + Send + Sync>,
        to: &Arc<dyn Any + Send + Sync>,
        pieces: impl IntoIterator<Item = (Range<usize>, usize)>,
    ) -> Result<()> {
        let mut target = Loan::<E::Memory>::of(to)?;
        let source = (!Arc::ptr_eq(from, to)).then(|| Loan::<E::Memory>::of(from)).transpose()?;
        for (range, start) in pieces {
            match &source {
                Some(source) => target[start..start + range.len()].copy_from_slice(&source[range]),
                None => target.copy_within(range, start),
            }
        }
        Ok(())
    }
}

fn addressable(size: u64) -> Result<usize> {
    size.try_into()
        .map_err(|_| Error::OutOfMemory(format!("{size} bytes exceed the address space")))
}

impl<E: Executor> Backend for HostBackend<E> {
    fn info(&self) -> &DeviceInfo {
        self.executor.info()
    }

    fn create_buffer(&self, size: u64) -> Result<Buffer> {
        Ok(Allocation::new(self.executor.allocate(addressable(size)?)?, None))
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        self.create_texture_with_layout(TextureLayout::packed(*desc))
    }

    fn create_table(&self) -> Table {
        HostTable::<E>::create()
    }

    fn create_mapping(&self, desc: &TextureDesc, kind: MappingKind) -> Result<Box<dyn Mapping>> {
        match kind {
            MappingKind::Shared => mapping::create(self, desc),
            MappingKind::Staged => Err(Error::Unsupported("the device has no copy engine".into())),
        }
    }

    fn host_address(&self, buffer: &Buffer) -> Option<NonNull<u8>> {
        buffer.downcast_ref::<Allocation<E::Memory>>()?.address()
    }

    fn has_unified_memory(&self) -> bool {
        true
    }

    fn create_kernel(&self, module: ValidModule, options: &KernelOptions) -> Result<Kernel> {
        Ok(Arc::new(self.executor.compile(module, options)?))
    }

    fn submit(&self, command: Command<'_>) -> Result<()> {
        let mut dispatcher = lock_unless_interrupted(&self.turn)?;
        let borrow = Loan::<E::Memory>::of;
        match command {
            Command::Dispatch { kernel, bindings, groups } => {
                let kernel = kernel.downcast_ref().ok_or_else(|| foreign("kernel"))?;
                if let Some(groups) = self.group_counts(kernel, groups)? {
                    let (timeout, interrupt) = (*lock(&self.timeout), &Interrupt::of_this_thread());
                    let run = |dispatch: Dispatch<'_, _>| self.executor.dispatch(kernel, dispatch);
                    dispatcher.run(&self.executor, bindings, groups, timeout, interrupt, run)?;
                }
            }
            Command::WriteBuffer { buffer, offset, bytes } => {
                borrow(buffer)?[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            Command::FillBuffer { buffer, range, pattern } => {
                fill(&mut borrow(buffer)?[indices(range)], pattern);
            }
            Command::CopyBuffer { from, range, to, offset } => {
                Self::copy(from, to, [(indices(range), offset as usize)])?;
            }
            Command::WriteTexture { texture, region, mut bytes } => {
                let mut memory = borrow(texture)?;
                for row in memory.layout()?.rows(region) {
                    let (first, rest) = bytes.split_at(row.len());
                    memory[row].copy_from_slice(first);
                    bytes = rest;
                }
            }
            Command::FillTexture { texture, region, texel } => {
                let mut memory = borrow(texture)?;
                memory.layout()?.rows(region).for_each(|row| fill(&mut memory[row], texel));
            }
            Command::WriteTable { table, index, binding, is_read_only } => {
                lock(HostTable::<E>::of(table)?).write(index, binding, is_read_only)?;
            }
            Command::CopyTexture { from, region, to, mip, origin } => {
                let layout = |texture| Allocation::<E::Memory>::of(texture)?.layout();
                let targets = layout(to)?.rows(Region { mip, origin, size: region.size });
                Self::copy(from, to, layout(from)?.rows(region).zip(targets.map(|row| row.start)))?;
            }
        }
        Ok(())
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn read(&self, source: Source<'_>) -> Result<Box<dyn Pending<Vec<u8>>>> {
        let _turn = lock_unless_interrupted(&self.turn)?;
        let bytes = match source {
            Source::Buffer(buffer, range) => {
                concatenate(&Loan::<E::Memory>::of(buffer)?, || [indices(range.clone())])?
            }
            Source::Texture(texture, region) => {
                let memory = Loan::<E::Memory>::of(texture)?;
                let layout = memory.layout()?;
                concatenate(&memory, || layout.rows(region))?
            }
        };
        Ok(Box::new(Ready(bytes)))
    }

    fn fence(&self) -> Result<Box<dyn Pending<()>>> {
        let _turn = lock_unless_interrupted(&self.turn)?;
        Ok(Box::new(Ready(())))
    }

    fn timestamp(&self) -> Result<Box<dyn Pending<Duration>>> {
        let _turn = lock_unless_interrupted(&self.turn)?;
        Ok(Box::new(Ready(self.created.elapsed())))
    }

    fn set_timeout(&self, timeout: Option<Duration>) {
        *lock(&self.timeout) = timeout;
    }

    fn compile_time(&self) -> Duration {
        self.executor.compile_time()
    }

    fn set_check_options(&self, options: CheckOptions) {
        self.executor.set_check_options(options);
    }

    fn take_findings(&self) -> Vec<Finding> {
        self.executor.take_findings()
    }
}

struct Ready<T>(T);

impl<T: Send + Sync> Pending<T> for Ready<T> {
    fn is_ready(&self) -> Result<bool> {
        Ok(true)
    }

    fn wait(self: Box<Self>) -> Result<T> {
        Ok(self.0)
    }
}

fn indices(range: Range<u64>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Doubles the filled part at each step, which runs at the speed of a copy for any pattern.
fn fill(bytes: &mut [u8], pattern: &[u8]) {
    const CACHED: usize = 16 << 10;
    bytes[..pattern.len()].copy_from_slice(pattern);
    let (mut filled, mut step) = (pattern.len(), pattern.len());
    while filled < bytes.len() {
        let length = step.min(bytes.len() - filled);
        bytes.copy_within(..length, filled);
        filled += length;
        if step < CACHED {
            step = filled;
        }
    }
}

fn concatenate<I: IntoIterator<Item = Range<usize>>>(
    memory: &[u8],
    ranges: impl Fn() -> I,
) -> Result<Vec<u8>> {
    let size = ranges().into_iter().map(|range| range.len()).sum();
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size)
        .map_err(|_| Error::OutOfMemory(format!("{size} bytes to read back into")))?;
    ranges().into_iter().for_each(|range| bytes.extend_from_slice(&memory[range]));
    Ok(bytes)
}
