//! Memory for machine code, which no thread can both write and execute.

#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(all(target_os = "macos", target_arch = "aarch64"), path = "apple.rs")]
mod system;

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
