//! `olInit`, `olShutDown`, and the variables that are read at the start.

use super::calls::{Objects, Type, assert_each};
use super::support::{on_threads, set_variable};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::cold("init.counting", counting),
    Case::cold("init.arguments", arguments),
    Case::cold("init.variables", variables),
    Case::per_platform("init.cycles", &[], cycles),
];

fn assert_uninitialized(objects: &Objects) {
    for of in Type::ALL {
        assert_each(
            objects.calls_with(of, objects.handle(of)),
            OL_ERRC_UNINITIALIZED,
            "no olInit",
        );
    }
    assert_each(
        objects.calls_with_null_pointers(),
        OL_ERRC_UNINITIALIZED,
        "no olInit",
    );
    assert_that!(
        ol!(olMemAlloc(null_mut(), 0, 0, null_mut())),
        fails_with(OL_ERRC_UNINITIALIZED)
    );
    assert_that!(ol!(olShutDown()), fails_with(OL_ERRC_UNINITIALIZED));
}

fn counting() {
    assert_uninitialized(&Objects::default());
    ol!(olInit(null())).ok();
    let queue = Device::host().queue();
    on_threads(8, |_| {
        for _ in 0..100 {
            ol!(olInit(null())).ok();
            ol!(olShutDown()).ok();
        }
    });
    ol!(olInitWithCodeLoc(null(), null_mut())).ok();
    ol!(olShutDownWithCodeLoc(null_mut())).ok();
    queue.sync();
    drop(queue);
    ol!(olShutDown()).ok();
    assert_uninitialized(&Objects::default());

    // Here the count passes through zero under contention.
    let only_host = [OL_PLATFORM_BACKEND_HOST];
    on_threads(4, |_| {
        for _ in 0..25 {
            init_with(size_of::<ol_init_args_t>(), 1, only_host.as_ptr()).ok();
            Device::host().queue().sync();
            ol!(olShutDown()).ok();
        }
    });
    assert_uninitialized(&Objects::default());
}

fn init_with(size: usize, count: u32, platforms: *const ol_platform_backend_t) -> Status {
    let arguments = [ol_init_args_t {
        Size: size,
        NumPlatforms: count,
        Platforms: platforms,
    }; 2];
    ol!(olInit(arguments.as_ptr()))
}

fn arguments() {
    let size = size_of::<ol_init_args_t>();
    assert_that!(init_with(0, 0, null()), fails_with(OL_ERRC_INVALID_SIZE));
    assert_that!(
        init_with(23, 0, null()),
        all![fails_with(OL_ERRC_INVALID_SIZE), mentions(23), mentions(24)]
    );
    assert_that!(
        init_with(size, 1, null()),
        fails_with(OL_ERRC_INVALID_NULL_POINTER)
    );
    assert_that!(
        ol!(olShutDown()),
        fails_with(OL_ERRC_UNINITIALIZED),
        "a failed init must not count"
    );

    let backends_then_shut_down = || {
        let backends: Vec<_> = Device::all().into_iter().map(Device::backend).collect();
        ol!(olShutDown()).ok();
        backends
    };
    init_with(size + 8, 0, null()).ok();
    init_with(0, 1, null()).ok();
    ol!(olShutDown()).ok();
    let all = backends_then_shut_down();

    for wanted in [all[0], OL_PLATFORM_BACKEND_LEVEL_ZERO] {
        let mut list = [wanted, 77, wanted];
        init_with(size, 3, list.as_ptr()).ok();
        std::hint::black_box(&mut list).fill(OL_PLATFORM_BACKEND_HOST);
        let mut expected = all.clone();
        expected.retain(|backend| [wanted, OL_PLATFORM_BACKEND_HOST].contains(backend));
        assert_that!(backends_then_shut_down(), eq(&expected));
    }
}

fn variables() {
    let only_host = [OL_PLATFORM_BACKEND_HOST];
    let session = || {
        init_with(size_of::<ol_init_args_t>(), 1, only_host.as_ptr()).ok();
        let host = Device::host().handle;
        let block = output(|out| ol!(olMemAlloc(host, OL_ALLOC_TYPE_MANAGED, 12345, out)));
        assert_that!(
            ol!(olMemAlloc(host, OL_ALLOC_TYPE_MANAGED, 0, null_mut())),
            fails_with(OL_ERRC_INVALID_SIZE)
        );
        let name = c"two\nlines \x1b[31m";
        assert_that!(
            ol!(olGetSymbol(null_mut(), name.as_ptr(), 0, null_mut())),
            fails_with(OL_ERRC_INVALID_NULL_HANDLE)
        );
        ol!(olMemFree(block)).ok();
        ol!(olShutDown()).ok();
    };

    set_variable("OFFLOAD_DISABLE_VALIDATION", Some("1"));
    set_variable("OFFLOAD_TRACE", Some("0"));
    let trace = written_to(libc::STDERR_FILENO, session);
    let lines: Vec<_> = trace.lines().collect();
    let position = |pattern: &str| {
        let found = lines
            .iter()
            .position(|line| verify_that!(*line, matches_regex(pattern)).is_ok());
        found.unwrap_or_else(|| panic!("expected a line like {pattern} in this trace:\n{trace}"))
    };
    position(r"---> olInit\(.*\)-> OL_SUCCESS");
    position(
        r"---> olMemAlloc\(\.Device = .*, \.Type = OL_ALLOC_TYPE_MANAGED, \.Size = 12345, \.AllocationOut = .*\)-> OL_SUCCESS",
    );
    let failure = position(r"---> olMemAlloc\(.*\.Size = 0, .*\)-> OL_ERRC_INVALID_SIZE");
    assert_that!(
        lines[failure + 1],
        all![contains_substring("olMemAlloc"), not(starts_with("--->"))]
    );
    position(r"---> olGetSymbol\(.*two.*lines[^\x1b]*\)-> OL_ERRC_INVALID_NULL_HANDLE");
    position(r"---> olShutDown\(\)-> OL_SUCCESS");

    set_variable("OFFLOAD_TRACE", None::<&str>);
    assert_that!(
        written_to(libc::STDERR_FILENO, session),
        not(contains_substring("--->"))
    );
}

/// Each shutdown finds objects alive and work queued.
fn cycles(mut device: Device) {
    for _ in 0..if device.has(Need::Gpu) { 3 } else { 10 } {
        let objects = Objects::new(device);
        let mut result = [0u32; 4];
        objects.launch().submit(objects.queue).ok();
        ol!(olMemFill(
            objects.queue,
            objects.memory,
            1,
            [7u8].as_ptr().cast(),
            16
        ))
        .ok();
        ol!(olMemcpy(
            objects.queue,
            result.as_mut_ptr().cast(),
            objects.host,
            objects.memory,
            objects.device,
            16
        ))
        .ok();
        device = device.restart(|| assert_uninitialized(&objects));
        assert_that!(result, eq([0x0707_0707; 4]));
        assert_that!(
            ol!(olMemFree(objects.memory)),
            fails_with(OL_ERRC_INVALID_ARGUMENT)
        );
    }
}
