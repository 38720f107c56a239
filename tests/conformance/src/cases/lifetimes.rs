//! Objects that are released while queued work still needs them.

use super::support::{MIB, after_slow, assert_same, over, partners, set_variable, slow};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("lifetime.freed_memory", &[], freed_memory),
    Case::per_platform(
        "lifetime.running_kernel",
        &[Need::Execution],
        running_kernel,
    ),
    Case::per_platform("lifetime.cache", &[], cache),
];

/// Frees a block that `queue` has yet to write and read, then allocates others of its size.
fn check_free_behind_gate(queue: &Queue, owner: Device, kind: Kind, len: usize) {
    let block = owner.upload(kind, &vec![1u32; len]);
    let [before, after] = [(); 2].map(|()| queue.device.alloc::<u32>(Kind::Device, len));
    let gate = queue.block();
    queue.copy(&before, &block).ok();
    queue.fill(&after, 2).ok();
    queue.copy(&block, &after).ok();
    queue.fill(&after, 0).ok();
    queue.copy(&after, &block).ok();
    let address = block.at(0);
    drop(block);

    let successors: Vec<_> = (0..3)
        .map(|_| owner.upload(kind, &vec![3u32; len]))
        .collect();
    successors.iter().for_each(|successor| {
        assert_that!(successor.at(0), ne(address), "{kind:?} memory still in use")
    });
    ol!(olxTrimMemoryCache(owner.handle)).ok();
    gate.open();
    queue.sync();
    for (buffer, value) in [(&before, 1), (&after, 2)]
        .into_iter()
        .chain(successors.iter().zip([3; 3]))
    {
        assert_same(
            &buffer.read(),
            &vec![value; len],
            &format!("around a freed {kind:?} block"),
        );
    }
}

fn freed_memory(device: Device) {
    let queue = device.queue();
    for kind in device
        .kinds()
        .into_iter()
        .filter(|kind| kind.alloc_type().is_some())
    {
        for len in [16, scaled(MIB, 10_000)] {
            check_free_behind_gate(&queue, device, kind, len);
        }
    }
    for other in partners(device) {
        check_free_behind_gate(&queue, other, Kind::Device, 1000);
    }
}

/// The runtime cannot see which memory a kernel uses.
fn running_kernel(device: Device) {
    let expected = after_slow(after_slow(1)).wrapping_add(10);
    for blocked in [false, true] {
        let (queue, program) = (device.queue(), device.program("api"));
        let data = device.upload(Kind::Device, &[1u32; 64]);
        let result = device.alloc::<u32>(Kind::Device, 64);
        let gate = blocked.then(|| queue.block());
        (0..2).for_each(|_| slow(&program, &data).on(&queue).ok());
        over(program.kernel("add"), &data, 10).on(&queue).ok();
        queue.copy(&result, &data).ok();
        let done = queue.event();
        drop((program, data, queue));

        let successor = device.upload(Kind::Device, &[3u32; 64]);
        let _next_program = device.program("api");
        drop(gate);
        done.sync();
        assert_that!(result.read()[..2], eq(&[expected, 11]));
        assert_same(&successor.read(), &[3; 64], "a block allocated meanwhile");
    }
}

/// Freed memory never makes an allocation fail, and the cache can be turned off.
fn cache(device: Device) {
    let total = device
        .try_info::<usize>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)
        .unwrap_or(usize::MAX);
    // Only a small device is used up: other cases and programs share a large one.
    if total <= 1024 * MIB && !device.has(Need::HostBackend) {
        let queue = device.queue();
        for parts in [16, 2, 8, 1] {
            let size = total / 4 * 3 / parts;
            let blocks: Vec<_> = (0..parts)
                .map(|_| device.try_alloc::<u8>(Kind::Device, size).unwrap())
                .collect();
            assert_that!(
                device.try_alloc::<u8>(Kind::Device, total / 2).err(),
                some(fails_with(OL_ERRC_OUT_OF_RESOURCES))
            );
            ol!(olMemFill(
                queue.handle,
                blocks[0].at(0),
                1,
                [1u8].as_ptr().cast(),
                64
            ))
            .ok();
        }
    }

    let device = device.restart(|| {
        set_variable("OFFLOAD_CACHE_MIB", Some("lots"));
        assert_that!(
            ol!(olInit(null())),
            all![
                fails_with(OL_ERRC_INVALID_VALUE),
                mentions("OFFLOAD_CACHE_MIB"),
                mentions("lots")
            ]
        );
        set_variable("OFFLOAD_CACHE_MIB", Some("0"));
    });
    check_free_behind_gate(&device.queue(), device, Kind::Device, 1000);
}
