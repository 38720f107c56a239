//! `printf` and `assert` in kernels compiled as HIP.

use crate::amd_gpus;
use crate::hip::{compile, load, source};
use offload_conformance::prelude::*;
use offload_conformance::support::{List, eventually};
use offload_test_support::run;
use std::collections::BTreeSet;
use std::process::Command;

const NEEDS: &[Need] = &[Need::Execution, Need::HostAtomics];
const COOPERATIVE: &[Need] = &[Need::Execution, Need::HostAtomics, Need::Cooperative];
const MULTI: &[Need] = &[Need::Execution, Need::HostAtomics, Need::MultiDevice];
const TRAPS: &[Need] = &[Need::Execution, Need::HostAtomics, Need::Traps];

pub const CASES: &[Case] = &[
    Case::per_device("gpu.hip_printf_by_hostcall", NEEDS, by_hostcall),
    Case::per_device("gpu.hip_printf_buffered", NEEDS, buffered),
    Case::per_device("gpu.hip_printf_constructors", NEEDS, from_constructors),
    Case::per_device("gpu.hip_printf_full_grid", COOPERATIVE, from_a_full_grid),
    Case::per_device("gpu.hip_printf_list", COOPERATIVE, from_a_list),
    Case::once("gpu.hip_printf_all_gpus", MULTI, from_all_gpus),
    Case::per_device("gpu.hip_printf_beside_calls", NEEDS, beside_other_calls),
    Case::per_device("gpu.hip_assert", TRAPS, failed_assert),
    Case::per_device("gpu.hip_assert_among_calls", TRAPS, assert_among_calls),
];

const SOURCE: &str = "printing.hip";
/// The flags for each form of `printf`.
const HOSTCALL: &[&str] = &[];
const BUFFERED: &[&str] = &["-mprintf-kind=buffered"];
const FORMS: [&[&str]; 2] = [HOSTCALL, BUFFERED];
/// Two groups, each with a wave that is not full.
const GROUP: u32 = 70;
const ITEMS: usize = 2 * GROUP as usize;

fn line(item: usize) -> String {
    let (quarter, parity) = (item as f64 / 4.0, ["even", "odd"][item % 2]);
    match item % 3 {
        0 => format!("item {item}, whose line is longer than one packet holds, has 10000000000"),
        _ => format!("item {item} has {quarter:.2} and {parity:>6}|"),
    }
}

/// `action` must print the lines of that many items, in any order, that many times.
fn assert_prints(items: usize, times: usize, action: impl FnOnce()) {
    let text = printed(action);
    let mut lines: Vec<_> = text.lines().collect();
    let mut expected: Vec<_> = (0..items * times).map(|at| line(at % items)).collect();
    lines.sort_unstable();
    expected.sort_unstable();
    assert_eq!(lines, expected);
}

/// The text of that many waves on both sides of a barrier.
fn around_barrier(waves: u32) -> String {
    "before\n".repeat(waves as usize) + &"after\n".repeat(waves as usize)
}

/// Launches in each way, and gives what `printf` returned.
fn print(gpu: Device, form: &[&str]) -> Vec<i32> {
    let (program, queue) = (load(gpu, SOURCE, form), gpu.queue());
    let results = gpu.alloc::<i32>(Kind::Device, ITEMS);
    let launch = |groups: u32, size: u32| {
        let kernel = program.kernel("print_with_results");
        kernel.launch(groups, size, args![results.ptr()])
    };
    assert_prints(ITEMS, 1, || launch(2, GROUP).blocking().ok());
    // More launches than there are buffers.
    assert_prints(1, 20, || {
        (0..20).for_each(|_| launch(1, 1).on(&queue).ok());
        queue.sync();
    });
    results.read()
}

fn by_hostcall(gpu: Device) {
    let lengths: Vec<_> = (0..ITEMS).map(|item| line(item).len() as i32 + 1).collect();
    assert_eq!(print(gpu, HOSTCALL), lengths);
}

fn buffered(gpu: Device) {
    assert_eq!(print(gpu, BUFFERED), [0; ITEMS]);
}

/// The first load is also the one that starts the server and the heap.
fn from_constructors(gpu: Device) {
    let hooks = tempfile::NamedTempFile::new().unwrap();
    let mut clang = Command::new("clang-22");
    clang.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2"]);
    clang.args(["-emit-llvm", "-c", &source("constructors.c"), "-o"]);
    run(clang.arg(hooks.path()));
    let hooks = hooks.path().to_str().unwrap();
    for form in FORMS {
        let flags = [form, &["-Xclang", "-mlink-bitcode-file", "-Xclang", hooks]].concat();
        let (image, mut loaded) = (compile(gpu, "constructors.hip", &flags), None);
        let text = printed(|| loaded = Some(gpu.load(&image)));
        assert_eq!(text, "constructed 1\n");
        let program = loaded.unwrap();
        program.kernel("add").launch(1, 1, args![6]).blocking().ok();
        assert_eq!(printed(|| drop(program)), "destroyed 7\n");
    }
}

/// Every wave that can be resident calls at once, and a wave never checks for a free packet.
fn from_a_full_grid(gpu: Device) {
    for form in FORMS {
        let (program, size) = (load(gpu, SOURCE, form), 2 * gpu.lanes());
        let kernel = program.kernel("print_around_grid");
        let groups = kernel.max_cooperative_groups(size, 0);
        let launch = kernel.launch(groups, size, args![]).cooperative();
        let text = printed(|| launch.blocking().ok());
        assert_eq!(text, around_barrier(2 * groups));
    }
}

fn from_a_list(gpu: Device) {
    // More replays than there are buffers.
    const REPLAYS: usize = 20;
    for form in FORMS {
        let (program, queue) = (load(gpu, SOURCE, form), gpu.queue());
        let launch = || program.kernel("print").launch(2, 2, args![]);
        for launch in [launch(), launch().cooperative()] {
            let list = List::new(gpu);
            assert_prints(0, 0, || {
                launch.record(list.0).ok();
                list.finish().ok();
            });
            assert_prints(4, REPLAYS, || {
                (0..REPLAYS).for_each(|_| list.replay(&queue).ok());
                queue.sync();
            });
        }
    }
}

fn from_all_gpus(_: Device) {
    let gpus = amd_gpus();
    let queues: Vec<_> = gpus.iter().map(|gpu| gpu.queue()).collect();
    for form in FORMS {
        let programs: Vec<_> = gpus.iter().map(|&gpu| load(gpu, SOURCE, form)).collect();
        assert_prints(ITEMS, gpus.len(), || {
            for (program, queue) in programs.iter().zip(&queues) {
                let launch = program.kernel("print").launch(2, GROUP, args![]);
                launch.on(queue).ok();
            }
            queues.iter().for_each(Queue::sync);
        });

        // Here each GPU waits for the calls of the others.
        let kernels = programs
            .iter()
            .map(|it| it.kernel("print_around_multi_grid"));
        let launches: Vec<_> = kernels.map(|it| it.launch(2, 1, args![])).collect();
        let grids: Vec<_> = queues.iter().zip(&launches).collect();
        let text = printed(|| {
            launch_multi_device(&grids, 0).ok();
            queues.iter().for_each(Queue::sync);
        });
        // Buffers are printed one after the other.
        let expected = match form {
            BUFFERED => around_barrier(2).repeat(gpus.len()),
            _ => around_barrier(2 * gpus.len() as u32),
        };
        assert_eq!(text, expected);
    }
    note(format!("{} GPUs", gpus.len()));
}

/// A driver may wait for the printing kernel in a free, a load or an unload.
fn beside_other_calls(gpu: Device) {
    let (other, rounds) = (compile(gpu, "heap.hip", &[]), scaled(1000, 100));
    for form in FORMS {
        let (program, queue, blocked) = (load(gpu, SOURCE, form), gpu.queue(), gpu.queue());
        let started = gpu.alloc::<i32>(Kind::Pinned, 1);
        let garbage = [Kind::Device, Kind::Pinned].map(|kind| gpu.alloc::<u8>(kind, 64 << 20));
        let gate = blocked.block();
        let held_back = program.kernel("print").launch(1, 2, args![]);
        let kernel = program.kernel("print_rounds");
        let launch = kernel.launch(2, 3, args![started.ptr(), rounds as i32]);
        assert_prints(6, rounds, || {
            held_back.on(&blocked).ok();
            launch.on(&queue).ok();
            // SAFETY: the word is pinned host memory, which only the kernel writes.
            let has_started = || unsafe { started.host_ptr().read_volatile() } != 0;
            eventually("the kernel starts", has_started);
            drop(garbage);
            drop(gpu.load(&other));
            queue.sync();
        });
        assert_prints(2, 1, || {
            gate.open();
            blocked.sync();
        });
    }
}

fn failed_assert(gpu: Device) {
    let program = load(gpu, SOURCE, HOSTCALL);
    let launch = |value: i32| program.kernel("require_zero").launch(1, 1, args![value]);
    let text = written_to(libc::STDERR_FILENO, || {
        launch(0).blocking().ok();
        assert_that!(launch(1).blocking(), mentions("require_zero"));
    });
    let message = r"printing\.hip:\d+: .*require_zero.*`Value == 0' failed";
    assert_that!(text, contains_regex(message));
    assert_eq!(text.matches("Value == 0").count(), 1);
}

/// The trap stops other waves in the middle of their calls.
fn assert_among_calls(gpu: Device) {
    let image = compile(gpu, SOURCE, HOSTCALL);
    let (program, printers) = (gpu.load(&image), gpu.alloc::<u32>(Kind::Device, 1));
    let kernel = program.kernel("fail_among_printers");
    let launch = kernel.launch(4, 2, args![printers.ptr()]);
    let mut restarted = gpu;
    let text = printed(|| {
        let errors = written_to(libc::STDERR_FILENO, || {
            assert_that!(launch.blocking(), mentions("fail_among_printers"));
        });
        assert_that!(errors, contains_substring("`threadIdx.x != 0' failed"));
        std::mem::forget((program, printers));
        // The server may print until it has been shut down.
        restarted = gpu.restart(|| {});
    });
    let whole_lines = (2..8).map(line).collect::<BTreeSet<_>>();
    assert_eq!(
        text.lines().map(String::from).collect::<BTreeSet<_>>(),
        whole_lines
    );

    let program = restarted.load(&image);
    let launch = program.kernel("print").launch(1, 3, args![]);
    assert_prints(3, 1, || launch.blocking().ok());
}
