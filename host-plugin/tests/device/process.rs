//! What the plugin takes from its process, and what it leaves behind.

use crate::support::*;
use googletest::prelude::*;
use offload::ErrorCode;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static BYTES_IN_USE: AtomicUsize = AtomicUsize::new(0);
static LARGEST_BLOCK: AtomicUsize = AtomicUsize::new(usize::MAX);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call on, or refuses it.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST_BLOCK.load(Ordering::Relaxed) {
            return std::ptr::null_mut();
        }
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        BYTES_IN_USE.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES_IN_USE.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Starts the plugin, uses workers, fibers and group threads, fails a kernel, and stops it.
fn cycle() {
    let rig = Rig::new("groups.c");
    let values = rig.device.buffer_from(&[1u32; 256]).unwrap();
    let sums = rig.device.buffer::<u32>(4).unwrap();
    rig.launch("rotate", shape(4, 64).cooperative(), &[&values, &2u32]);
    rig.launch("survivors", shape(4, 64), &[&values]);
    rig.run("reduce", shape(4, 64), &[&values, &sums]).unwrap();
    assert_that!(sums.to_vec().unwrap(), each(eq(&(32 * 33))));
    assert_that!(
        rig.run("rotate", shape(4, 64), &[&values, &1u32]),
        err(anything())
    );
}

fn maps() -> String {
    std::fs::read_to_string("/proc/self/maps").unwrap()
}

/// Mappings as large as a kernel's stack. `MALLOC_ARENA_MAX=1` leaves no others.
fn large_mappings() -> usize {
    let is_large = |line: &&str| {
        let mut bounds = line
            .split([' ', '-'])
            .map(|bound| u64::from_str_radix(bound, 16).unwrap());
        let (start, end) = (bounds.next().unwrap(), bounds.next().unwrap());
        end - start >= 8 << 20
    };
    maps().lines().filter(is_large).count()
}

/// Waits for what settles by itself, such as a joined thread leaving `/proc`.
fn settles(holds: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| holds() || (std::thread::sleep(Duration::from_millis(10)), false).1)
}

/// `parking_lot` keeps a table for good, sized by the most threads that have slept on its locks at
/// once. Timing would else decide which cycle allocates it.
fn size_the_parking_table() {
    let threads = std::thread::available_parallelism().unwrap().get() + 16;
    let all_have_slept = std::sync::Barrier::new(threads);
    let sleep = || {
        let (lock, never) = (parking_lot::Mutex::new(()), parking_lot::Condvar::new());
        never.wait_for(&mut lock.lock(), Duration::from_millis(1));
        all_have_slept.wait();
    };
    std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(sleep)));
}

#[test]
fn a_hundred_cycles_leave_nothing_behind() {
    alone(&["MALLOC_ARENA_MAX=1"], || {
        let has_image = || maps().contains("ol-host-image");
        let resources = || {
            (
                count_of("task"),
                count_of("fd"),
                large_mappings(),
                has_image(),
            )
        };
        let before = resources();
        size_the_parking_table();
        cycle();
        let heap = BYTES_IN_USE.load(Ordering::Relaxed);
        (0..100).for_each(|_| cycle());
        assert_that!(BYTES_IN_USE.load(Ordering::Relaxed), le(heap + 1024));
        settles(|| resources() == before);
        assert_that!(resources(), eq(before));
    });
}

#[test]
fn an_idle_device_gives_its_stacks_back() {
    alone(&["MALLOC_ARENA_MAX=1"], || {
        let before = large_mappings();
        let rig = Rig::new("groups.c");
        let values = rig.device.buffer_from(&[0u32; 512]).unwrap();
        for _ in 0..2 {
            rig.run("rotate", shape(4, 128).cooperative(), &[&values, &1u32])
                .unwrap();
            assert_that!(settles(|| large_mappings() == before), is_true());
        }
    });
}

#[test]
fn valgrind_finds_no_error_or_leak() {
    let options = "--quiet --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite";
    let wrapper: Vec<&str> = ["valgrind"].into_iter().chain(options.split(' ')).collect();
    alone(&wrapper, || (0..2).for_each(|_| cycle()));
}

#[test]
fn launches_allocate_nothing() {
    alone(&[], || {
        let counter = Word::default();
        let rig = Rig::new("queues.c");
        let kernel = rig.program.kernel("count").unwrap();
        let allocations_in_burst = || {
            let before = ALLOCATIONS.load(Ordering::Relaxed);
            for launch in 0..1000 {
                // SAFETY: the kernel takes a counter.
                unsafe {
                    rig.queue
                        .launch(&kernel, shape(4, 4), &[&counter.address()])
                }
                .unwrap();
                if launch >= 900 {
                    rig.queue.sync().unwrap();
                }
            }
            ALLOCATIONS.load(Ordering::Relaxed) - before
        };
        // Buffers and threads come on first need, which depends on timing.
        assert_that!((0..50).map(|_| allocations_in_burst()).min(), some(eq(0)));
    });
}

#[test]
fn a_queue_that_cannot_grow_refuses_the_command_and_keeps_the_rest() {
    alone(&[], || {
        let (gate, counter) = (Word::default(), Word::default());
        let rig = Rig::new("queues.c");
        let kernel = rig.program.kernel("count").unwrap();
        rig.launch("await", single(), &[&gate.address(), &1u32]);
        LARGEST_BLOCK.store(512 << 10, Ordering::Relaxed);
        // SAFETY: the kernel takes a counter.
        let launch = || unsafe { rig.queue.launch(&kernel, single(), &[&counter.address()]) };
        let refused = (0..100_000).find_map(|accepted| Some((accepted, launch().err()?)));
        LARGEST_BLOCK.store(usize::MAX, Ordering::Relaxed);
        gate.set(1);
        rig.queue.sync().unwrap();
        let (accepted, error) = refused.unwrap();
        assert_that!(error.code(), eq(ErrorCode::OutOfResources));
        assert_that!(counter.get(), eq(accepted));
    });
}

#[test]
fn many_busy_queues_share_a_bounded_number_of_threads() {
    alone(&[], || {
        let (gate, counter) = (Word::default(), Word::default());
        let rig = Rig::new("queues.c");
        let before = count_of("task");
        rig.launch("await", single(), &[&gate.address(), &1u32]);
        let opened = rig.queue.record_event().unwrap();
        let busy_queue = |_| {
            let queue = rig.device.create_queue().unwrap();
            queue.wait_for(&opened).unwrap();
            rig.launch_on(&queue, "count", single(), &[&counter.address()]);
            queue
        };
        let queues: Vec<_> = (0..20_000).map(busy_queue).collect();
        gate.set(1);
        drop(queues);
        assert_that!(settles(|| counter.get() == 20_000), is_true());
        let cores = rig.device.info().compute_units.unwrap() as usize;
        assert_that!(count_of("task") - before, le(cores + 130));
    });
}

#[test]
fn one_allowed_core_is_one_compute_unit_and_still_runs_everything() {
    // SAFETY: `sched_getcpu` has no preconditions.
    let core = unsafe { libc::sched_getcpu() }.to_string();
    alone(&["taskset", "--cpu-list", &core], || {
        assert_that!(device().info().compute_units, some(eq(1)));
        cycle();
    });
}

#[test]
fn devices_have_distinct_identifiers() {
    alone(&["OFFLOAD_HOST_DEVICES= 2\r"], || {
        let uids: Vec<_> = runtime()
            .devices()
            .iter()
            .map(|device| device.info().uid.clone())
            .collect();
        assert_that!(uids, elements_are![some(eq("HOST-0")), some(eq("HOST-1"))]);
    });
}

#[test]
fn a_bad_device_count_is_named() {
    alone(&["OFFLOAD_HOST_DEVICES=two"], || {
        use offload_plugin_sdk::Plugin;
        let error = offload_host_plugin::HostPlugin::start().err().unwrap();
        assert_that!(
            error.to_string(),
            eq("OFFLOAD_HOST_DEVICES is \"two\", but must be a whole number from 1 to 64")
        );
    });
}
