//! Copies and fills by the CPU, on the raw addresses that callers vouched for.

use super::Extent;
use super::end::End;

/// Both ends are checked, within the CPU's reach, and do not overlap.
pub(super) fn copy(destination: &End, source: &End, extent: Extent) {
    for row in extent.rows() {
        let (to, from) = (destination.row_address(row), source.row_address(row));
        // SAFETY: each row lies in memory that the core allocated or its caller vouched for, and
        // that is kept until the copy is done.
        unsafe { std::ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, extent.width) }
    }
}
