//! Pages from `VirtualAlloc`. Those of `memmap2` start out both writable and executable.

use std::ffi::c_void;
use std::io;
use std::ptr::{NonNull, null_mut};

const MEM_COMMIT_AND_RESERVE: u32 = 0x3000;
const MEM_RELEASE: u32 = 0x8000;
const PAGE_READWRITE: u32 = 0x04;
const PAGE_EXECUTE_READ: u32 = 0x20;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn VirtualAlloc(start: *mut u8, size: usize, kind: u32, protection: u32) -> *mut u8;
    fn VirtualProtect(start: *mut u8, size: usize, protection: u32, previous: *mut u32) -> i32;
    fn VirtualFree(start: *mut u8, size: usize, kind: u32) -> i32;
    fn FlushInstructionCache(process: *mut c_void, start: *const u8, size: usize) -> i32;
    fn GetCurrentProcess() -> *mut c_void;
}

pub struct Pages(NonNull<u8>);

// SAFETY: the pages are owned, and never written after they are made.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    pub fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the allocation is ours, and code runs only while it is borrowed.
        unsafe { VirtualFree(self.0.as_ptr(), 0, MEM_RELEASE) };
    }
}

pub fn map(code: &[u8]) -> io::Result<Pages> {
    let (size, mut previous) = (code.len(), 0);
    // SAFETY: the allocation is new and of the code's size.
    unsafe {
        let start = VirtualAlloc(null_mut(), size, MEM_COMMIT_AND_RESERVE, PAGE_READWRITE);
        let pages = Pages(NonNull::new(start).ok_or_else(io::Error::last_os_error)?);
        start.copy_from_nonoverlapping(code.as_ptr(), size);
        if VirtualProtect(start, size, PAGE_EXECUTE_READ, &raw mut previous) == 0
            || FlushInstructionCache(GetCurrentProcess(), start, size) == 0
        {
            return Err(io::Error::last_os_error());
        }
        Ok(pages)
    }
}
