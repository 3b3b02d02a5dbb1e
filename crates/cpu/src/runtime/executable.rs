//! Memory for machine code, which no thread can both write and execute.

use std::io::{self, Write};

use groupshared_backend::{Error, Result};

#[cfg(target_arch = "x86_64")]
type Entry = unsafe extern "sysv64" fn(*const u8, *mut u8);
#[cfg(not(target_arch = "x86_64"))]
type Entry = unsafe extern "C" fn(*const u8, *mut u8);

pub(crate) struct Executable(system::Pages);

impl Executable {
    pub fn new(code: &[u8], name: &str) -> Result<Self> {
        let pages = system::map(code).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => Error::OutOfMemory("no room for machine code".into()),
            _ => Error::Unavailable(format!("the system forbids executable memory: {error}")),
        })?;
        if std::env::var_os("GROUPSHARED_PERF_MAP").is_some_and(|value| value == "1") {
            // A profile without names is no reason to stop.
            _ = append_to_perf_map(pages.as_ptr(), code.len(), name);
        }
        Ok(Self(pages))
    }

    /// # Safety
    /// The code must be a kernel for this processor, and the arguments as [`crate::abi`] describes.
    pub unsafe fn call(&self, arguments: *const u8, scratch: *mut u8) {
        // SAFETY: the pages are executable and start with the kernel's entry point.
        unsafe { std::mem::transmute::<*const u8, Entry>(self.0.as_ptr())(arguments, scratch) }
    }
}

/// Tells Linux's `perf` the name of a stretch of code.
fn append_to_perf_map(start: *const u8, size: usize, name: &str) -> io::Result<()> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let line = format!("{:x} {size:x} groupshared::{}\n", start.addr(), name.escape_debug());
    std::fs::OpenOptions::new().create(true).append(true).open(path)?.write_all(line.as_bytes())
}

/// Pages that are filled and then made read-only and executable.
#[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
mod system {
    pub use memmap2::Mmap as Pages;

    pub fn map(code: &[u8]) -> std::io::Result<Pages> {
        let mut pages = memmap2::MmapMut::map_anon(code.len())?;
        pages.copy_from_slice(code);
        let pages = pages.make_exec()?;
        flush_instruction_cache(&pages);
        Ok(pages)
    }

    #[cfg(windows)]
    fn flush_instruction_cache(code: &[u8]) {
        use std::ffi::c_void;
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentProcess() -> *mut c_void;
            fn FlushInstructionCache(process: *mut c_void, start: *const u8, size: usize) -> i32;
        }
        // SAFETY: the range is mapped in this process.
        unsafe { FlushInstructionCache(GetCurrentProcess(), code.as_ptr(), code.len()) };
    }

    #[cfg(all(not(windows), target_arch = "aarch64"))]
    fn flush_instruction_cache(code: &[u8]) {
        unsafe extern "C" {
            fn __clear_cache(start: *const u8, end: *const u8);
        }
        let range = code.as_ptr_range();
        // SAFETY: the range is mapped.
        unsafe { __clear_cache(range.start, range.end) }
    }

    /// x86 keeps its instruction caches coherent.
    #[cfg(not(any(windows, target_arch = "aarch64")))]
    fn flush_instruction_cache(_code: &[u8]) {}
}

/// `MAP_JIT` pages, which each thread sees as either writable or executable. The hardened runtime
/// allows no others, and these only with the `com.apple.security.cs.allow-jit` entitlement.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
mod system {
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
}
