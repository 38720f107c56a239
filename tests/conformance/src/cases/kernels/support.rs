//! What the kernel cases share.

use std::fmt::{Debug, Display};

use crate::prelude::*;

/// `enum way` of `groups.cpp`: how a kernel reaches a getter or barrier.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum Way {
    CFunction,
    Member,
    BaseMember,
    FreeFunction,
}

impl Way {
    pub const ALL: [Self; 4] = [
        Self::CFunction,
        Self::Member,
        Self::BaseMember,
        Self::FreeFunction,
    ];
}

/// Compares arrays that are too long to print, and names the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T], what: impl Display) {
    if actual == expected {
        return;
    }
    assert_that!(actual.len(), eq(expected.len()), "{what}");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert_that!(actual, eq(expected), "element {index} of {what}");
    }
}

/// Checks that element `i` of a buffer is `expected(i)`.
#[track_caller]
pub fn assert_holds(buffer: &Buffer<u32>, expected: impl Fn(u32) -> u32, what: impl Display) {
    let expected: Vec<_> = (0..buffer.len() as u32).map(expected).collect();
    assert_same(&buffer.read(), &expected, what);
}

/// The number of things in a shape.
pub fn volume(shape: impl Extent) -> u32 {
    shape.axes().iter().product()
}

/// Most work-items in a group of this kernel, which its registers may limit.
pub fn largest_group(kernel: Kernel) -> u32 {
    let name = OLX_KERNEL_INFO_MAX_GROUP_SIZE;
    query(|size, value| ol!(olxGetKernelInfo(kernel.handle, name, size, value)))
}

/// Whether the kernel can run in groups of this shape.
pub fn group_fits(kernel: Kernel, shape: impl Extent) -> bool {
    let (shape, limits) = (shape.axes(), kernel.device.max_group_dims());
    volume(shape) <= largest_group(kernel)
        && shape.iter().zip(limits).all(|(&size, limit)| size <= limit)
}

/// The usual size of a group in these cases: 64, on a device that allows as many.
pub fn usual_group(device: Device) -> u32 {
    device.max_group_size().min(64)
}

/// Launches `slow_sum` of `basic.c` so that `*to = *from + slow_total()`.
pub fn slow_sum(program: &Program, from: &Buffer<u32>, to: &Buffer<u32>) -> Launch {
    let rounds = slow_total() / 2;
    program
        .kernel("slow_sum")
        .launch(1, 1, args![rounds, 2, from.ptr(), to.ptr()])
}

/// What [`slow_sum`] adds. It takes milliseconds, far longer than a launch.
pub fn slow_total() -> u32 {
    scaled(2_000_000, 2_000)
}
