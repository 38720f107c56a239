//! `malloc` and `free` in kernels compiled as HIP.

use crate::hip::load;
use offload_conformance::prelude::*;
use offload_conformance::support::{MIB, set_variable};

const NEEDS: &[Need] = &[Need::Execution, Need::HostAtomics];

pub const CASES: &[Case] = &[
    Case::per_device("gpu.hip_heap", NEEDS, blocks_of_each_size),
    Case::per_device("gpu.hip_heap_full", NEEDS, full),
];

const SOURCE: &str = "heap.hip";

fn blocks_of_each_size(gpu: Device) {
    const LANES: u32 = 8;
    let program = load(gpu, SOURCE, &[]);
    let blocks = gpu.alloc::<u64>(Kind::Device, LANES as usize);
    // Of the default 64 MiB, the first size leaves a slab behind and 16 MiB fill the rest.
    let sizes = [40, 5000, 16 * MIB, 16 * MIB, 1 << 60];
    for (size, served) in sizes.into_iter().zip([LANES, LANES, 3, 3, 0]) {
        let intact = gpu.alloc::<u32>(Kind::Device, 1);
        let (allocate, release) = (program.kernel("allocate"), program.kernel("release"));
        let allocate = allocate.launch(1, LANES, args![blocks.ptr(), size]);
        allocate.blocking().ok();
        let release = release.launch(1, LANES, args![blocks.ptr(), size, intact.ptr()]);
        release.blocking().ok();
        assert_eq!(intact.read(), [served], "blocks of {size} bytes");
    }
}

/// Several waves find the heap full at once, and must all get null.
fn full(gpu: Device) {
    const HEAP_MIB: usize = 4;
    const GROUPS: u32 = 4;
    const GROUP: u32 = 20;
    let gpu = gpu.restart(|| set_variable("OFFLOAD_HEAP_MIB", Some(HEAP_MIB.to_string())));
    let program = load(gpu, SOURCE, &[]);
    let chains = gpu.alloc::<u64>(Kind::Device, (GROUPS * GROUP) as usize);
    let bytes_served = |size: usize| {
        let count = gpu.alloc::<u32>(Kind::Device, 1);
        let run = |name, arguments| {
            let kernel = program.kernel(name);
            kernel.launch(GROUPS, GROUP, arguments).blocking().ok();
        };
        run("exhaust", args![chains.ptr(), size]);
        run("release_chains", args![chains.ptr(), count.ptr()]);
        count.read()[0] as usize * size
    };
    let heap = HEAP_MIB * MIB;
    // Large blocks come first, because the allocator keeps its slabs.
    // It leaves gaps in them, but more than half the heap shows that it has used both.
    for (size, least) in [(64 << 10, heap), (3072, heap / 2)] {
        for round in ["first", "second"] {
            let served = bytes_served(size);
            assert_that!(served, all![ge(least), le(heap)], "{size} bytes, {round}");
        }
    }
}
