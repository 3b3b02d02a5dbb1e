//! `MAP_JIT` pages, which each thread sees as either writable or executable. The hardened runtime
//! allows no others, and these only with the `com.apple.security.cs.allow-jit` entitlement.

use std::ffi::c_void;
use std::io;

unsafe extern "C" {
    fn sys_icache_invalidate(start: *mut c_void, size: usize);
}

pub struct Pages {
    start: *mut c_void,
    size: usize,
}

// SAFETY: the pages are owned, and never written after they are made.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    pub fn as_ptr(&self) -> *const u8 {
        self.start.cast()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and code runs only while it is borrowed.
        unsafe { libc::munmap(self.start, self.size) };
    }
}

pub fn map(code: &[u8]) -> io::Result<Pages> {
    let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    let (flags, size) = (libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT, code.len());
    // SAFETY: the mapping is new and of the code's size. This thread runs no generated code
    // while it has write access.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), size, protection, flags, -1, 0);
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        libc::pthread_jit_write_protect_np(0);
        start.cast::<u8>().copy_from_nonoverlapping(code.as_ptr(), size);
        libc::pthread_jit_write_protect_np(1);
        sys_icache_invalidate(start, size);
        Ok(Pages { start, size })
    }
}
