//! Pages that are filled, and then made read-only and executable.

pub use memmap2::Mmap as Pages;

pub fn map(code: &[u8]) -> std::io::Result<Pages> {
    let mut pages = memmap2::MmapMut::map_anon(code.len())?;
    pages.copy_from_slice(code);
    let pages = pages.make_exec()?;
    // x86 keeps its instruction caches coherent.
    #[cfg(target_arch = "aarch64")]
    {
        unsafe extern "C" {
            fn __clear_cache(start: *const u8, end: *const u8);
        }
        let range = pages.as_ptr_range();
        // SAFETY: the range is mapped.
        unsafe { __clear_cache(range.start, range.end) }
    }
    Ok(pages)
}
