//! Error objects, the order of checks, and what details say.

use super::calls::assert_each;
use super::support::{BAD_ENUM, hex};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::once("errors.objects", &[], objects),
    Case::once("errors.order_of_checks", &[], order_of_checks),
];

fn objects(device: Device) {
    let mut unknown = 0u8;
    let address = (&raw mut unknown).cast();
    let first = ol!(olMemFree(address));
    assert_that!(
        first,
        all![fails_with(OL_ERRC_INVALID_ARGUMENT), mentions(hex(address))]
    );
    assert_that!(ol!(olMemFree(address)).address(), eq(first.address()));

    let mut location = ol_code_location_t {
        FunctionName: c"caller".as_ptr(),
        SourceFile: null(),
        LineNumber: 1,
        ColumnNumber: 2,
    };
    for location in [null_mut(), &raw mut location] {
        assert_that!(
            ol!(olMemFreeWithCodeLoc(address, location)).address(),
            eq(first.address())
        );
        let queue = output(|out| ol!(olCreateQueueWithCodeLoc(device.handle, out, location)));
        ol!(olDestroyQueueWithCodeLoc(queue, location)).ok();
    }

    let details = first.details().to_owned();
    device.restart(|| assert_that!(first.details(), eq(&details)));
    assert_that!(first.details(), eq(&details));
}

/// Values are checked before handles, and handles before pointers.
fn order_of_checks(_: Device) {
    let mut word = 0usize;
    let some = (&raw mut word).cast();
    let kind = OL_ALLOC_TYPE_DEVICE;
    let sizes = vec![
        ol!(olGetPlatformInfo(null_mut(), 0, 0, null_mut())),
        ol!(olGetDeviceInfo(null_mut(), 0, 0, null_mut())),
        ol!(olGetQueueInfo(null_mut(), 0, 0, null_mut())),
        ol!(olGetEventInfo(null_mut(), 0, 0, null_mut())),
        ol!(olGetSymbolInfo(null_mut(), 0, 0, null_mut())),
        ol!(olGetMemInfo(null(), 0, 0, null_mut())),
        ol!(olMemAlloc(null_mut(), kind, 0, null_mut())),
        ol!(olMemAllocAligned(null_mut(), kind, 0, 3, null_mut())),
        ol!(olMemFill(null_mut(), null_mut(), 4, null(), 6)),
        ol!(olMemRegister(null_mut(), null_mut(), 0, 1, null_mut())),
    ];
    assert_each(sizes, OL_ERRC_INVALID_SIZE, "a bad size among nulls");
    let arguments = vec![
        ol!(olMemAllocAligned(null_mut(), kind, 8, 3, null_mut())),
        ol!(olLaunchKernel(
            null_mut(),
            null_mut(),
            null_mut(),
            null(),
            null(),
            0,
            some,
            null()
        )),
    ];
    assert_each(
        arguments,
        OL_ERRC_INVALID_ARGUMENT,
        "a bad argument among nulls",
    );
    assert_that!(
        ol!(olMemPrefetch(null_mut(), 1, null_mut(), null(), 4)),
        fails_with(OL_ERRC_INVALID_NULL_POINTER)
    );
    assert_that!(
        ol!(olMemPrefetch(null_mut(), 0, null_mut(), null(), 4)),
        fails_with(OL_ERRC_INVALID_ENUMERATION)
    );
    let handles = vec![
        ol!(olGetDeviceInfo(null_mut(), BAD_ENUM, 4, null_mut())),
        ol!(olMemAlloc(null_mut(), kind, 8, null_mut())),
        ol!(olMemcpy(
            null_mut(),
            null_mut(),
            null_mut(),
            null(),
            null_mut(),
            8
        )),
        ol!(olCreateQueue(null_mut(), null_mut())),
        ol!(olWaitEvents(null_mut(), null_mut(), 1)),
        ol!(olGetSymbol(null_mut(), null(), BAD_ENUM, null_mut())),
        ol!(olLaunchKernel(
            null_mut(),
            null_mut(),
            null_mut(),
            null(),
            null(),
            0,
            null_mut(),
            null()
        )),
    ];
    assert_each(
        handles,
        OL_ERRC_INVALID_NULL_HANDLE,
        "null handles and null pointers",
    );
    let host = Device::host().handle;
    assert_that!(
        ol!(olGetDeviceInfo(host, BAD_ENUM, 4, null_mut())),
        fails_with(OL_ERRC_INVALID_NULL_POINTER)
    );
}
