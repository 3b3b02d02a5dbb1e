//! The memory of resources, and the scratch memory of workers.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};

use groupshared_backend::{Error, Result};
use memmap2::{MmapMut, MmapRaw};

use crate::abi::TEXTURE_LENGTH;

const ALIGNMENT: usize = 64;
/// From this size memory comes straight from the system, which zeroes each page at its first use.
const MAPPED: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// Bytes that start as zeros, at a multiple of 64.
pub struct Memory {
    start: NonNull<u8>,
    size: usize,
    /// How many of them, at the end, only kernels see.
    padding: usize,
    owner: Owner,
}

enum Owner {
    Heap(Layout),
    Mapping { _pages: MmapRaw },
}

// SAFETY: the bytes are owned, as those of a `Box<[u8]>` are.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    pub(crate) fn zeroed(size: usize, guard_pages: bool) -> Result<Self> {
        let memory = match size {
            _ if guard_pages => Self::guarded(size),
            MAPPED.. => Self::mapped(size),
            _ => Self::on_heap(size),
        };
        memory.ok_or_else(|| Error::OutOfMemory(format!("{size} bytes could not be allocated")))
    }

    /// With room after `size` bytes for a row, and [`TEXTURE_LENGTH`] of the largest texels.
    pub(crate) fn padded(size: usize, row: usize, guard_pages: bool) -> Result<Self> {
        let padding = row + 16 * TEXTURE_LENGTH as usize;
        let mut memory = Self::zeroed(size.saturating_add(padding), guard_pages)?;
        memory.padding = padding;
        Ok(memory)
    }

    fn on_heap(size: usize) -> Option<Self> {
        // Whole cache lines, so that no two allocations share one.
        let layout = Layout::from_size_align(size.max(1), ALIGNMENT).ok()?.pad_to_align();
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc_zeroed(layout) })?;
        Some(Self { start, size, padding: 0, owner: Owner::Heap(layout) })
    }

    fn mapped(size: usize) -> Option<Self> {
        // Buffers that a kernel walks side by side should not compete for the same cache sets.
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let stagger = COUNT.fetch_add(1, Ordering::Relaxed) % 16 * 19 * ALIGNMENT;
        let slack = if size >= HUGE_PAGE { HUGE_PAGE } else { 0 };
        let pages = MmapRaw::from(MmapMut::map_anon(size.checked_add(stagger + slack)?).ok()?);
        let skipped = if slack > 0 { pages.as_ptr().align_offset(HUGE_PAGE) } else { 0 };
        #[cfg(target_os = "linux")]
        if slack > 0 {
            // Only whole huge pages, so that none is mostly wasted. Small ones will do too.
            let whole = (size + stagger) / HUGE_PAGE * HUGE_PAGE;
            _ = pages.advise_range(memmap2::Advice::HugePage, skipped, whole);
        }
        Self::within(pages, skipped + stagger, size)
    }

    #[cfg(all(unix, target_pointer_width = "64"))]
    fn guarded(size: usize) -> Option<Self> {
        /// Further than any 32-bit index reaches, even scaled by eight. But qemu spends memory on
        /// every page that is reserved.
        const GUARD: usize =
            if option_env!("GROUPSHARED_UNDER_QEMU").is_some() { 16 << 20 } else { 32 << 30 };
        // SAFETY: this only reads a setting.
        let page = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?;
        let open = size.checked_next_multiple_of(page)?;
        let mut options = memmap2::MmapOptions::new();
        let pages = options.len(open.checked_add(2 * GUARD)?).no_reserve_swap().map_anon().ok()?;
        let pages = MmapRaw::from(pages);
        for offset in [0, GUARD + open] {
            let guard = pages.as_mut_ptr().wrapping_add(offset);
            // SAFETY: the range lies in our own mapping, and nothing refers to it.
            (unsafe { libc::mprotect(guard.cast(), GUARD, libc::PROT_NONE) } == 0).then_some(())?;
        }
        Self::within(pages, GUARD + open - size.next_multiple_of(ALIGNMENT), size)
    }

    #[cfg(not(all(unix, target_pointer_width = "64")))]
    fn guarded(size: usize) -> Option<Self> {
        Self::on_heap(size)
    }

    fn within(pages: MmapRaw, offset: usize, size: usize) -> Option<Self> {
        assert!(offset <= pages.len() && size <= pages.len() - offset, "the bytes are mapped");
        let start = NonNull::new(pages.as_mut_ptr().wrapping_add(offset))?;
        Some(Self { start, size, padding: 0, owner: Owner::Mapping { _pages: pages } })
    }

    /// With any padding.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// The start of a range, for a kernel to read and write. Panics unless it is in bounds.
    pub(crate) fn pointer(&self, offset: usize, size: usize) -> *mut u8 {
        assert!(offset <= self.size && size <= self.size - offset, "a view lies in its resource");
        self.start.as_ptr().wrapping_add(offset)
    }
}

impl Deref for Memory {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are initialised and ours, and kernels write them only while the memory
        // is borrowed exclusively.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.size - self.padding) }
    }
}

impl DerefMut for Memory {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised and ours.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.size - self.padding) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Owner::Heap(layout) = self.owner {
            // SAFETY: it was allocated with this layout.
            unsafe { dealloc(self.start.as_ptr(), layout) }
        }
    }
}

/// One worker's memory, which grows to fit the largest kernel so far.
#[derive(Default)]
pub(super) struct Scratch(Option<Memory>);

impl Scratch {
    /// Room for `below` bytes before a point and `above` from it on, both multiples of 64.
    pub fn reserve(
        &mut self,
        below: usize,
        above: usize,
        guard_pages: bool,
    ) -> Result<Reserved<'_>> {
        let memory = match self.0.take().filter(|memory| memory.size() >= below + above) {
            Some(memory) => memory,
            None => Memory::zeroed(below + above, guard_pages)?,
        };
        Ok(Reserved(self.0.insert(memory)))
    }
}

pub(super) struct Reserved<'a>(&'a mut Memory);

impl Reserved<'_> {
    /// A pointer with `below` bytes before it and `above` from it on. Panics unless there is room.
    pub fn pointer(&mut self, below: usize, above: usize) -> *mut u8 {
        // At the very end, where a guard page would catch an overrun.
        let start = self.0.size().saturating_sub(below + above);
        assert!((start + below).is_multiple_of(ALIGNMENT), "scratch memory is aligned");
        self.0.pointer(start, below + above).wrapping_add(below)
    }
}
