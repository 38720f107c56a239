//! Device, pinned and managed memory, which on the host are all the C heap: valgrind and
//! AddressSanitizer then know each block's exact extent.

use crate::{machine, out_of_resources};
use offload_plugin_sdk::{Error, ErrorCode, Result};

/// A cache line, and the widest vector.
const MIN_ALIGNMENT: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

pub(crate) fn allocate(size: usize, alignment: usize) -> Result<*mut u8> {
    // With overcommit, such a request could succeed here and kill the process when touched.
    if size > HUGE_PAGE && size as u64 > machine::memory_size() {
        let limit = machine::memory_size();
        let message = format!("cannot allocate {size} bytes: the host has {limit}");
        return Err(Error::new(ErrorCode::OutOfResources, message));
    }
    let mut block = std::ptr::null_mut();
    // SAFETY: the output is writable; a bad alignment is an error, not undefined.
    let status = unsafe { libc::posix_memalign(&mut block, alignment.max(MIN_ALIGNMENT), size) };
    if status != 0 {
        let action = format_args!("allocate {size} bytes aligned to {alignment}");
        return Err(out_of_resources(
            action,
            std::io::Error::from_raw_os_error(status),
        ));
    }
    let head = block.addr().next_multiple_of(HUGE_PAGE) - block.addr();
    let huge = size.saturating_sub(head) / HUGE_PAGE * HUGE_PAGE;
    if huge != 0 {
        // SAFETY: the range is inside the block, and the advice, taken or not, changes no content.
        unsafe { libc::madvise(block.byte_add(head), huge, libc::MADV_HUGEPAGE) };
    }
    Ok(block.cast())
}

/// # Safety
/// `block` came from [`allocate`], and nothing uses it.
pub(crate) unsafe fn free(block: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { libc::free(block.cast()) }
}
