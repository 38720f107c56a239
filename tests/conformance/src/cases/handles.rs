//! Null, stale, mistyped and made-up handles, in every place that takes one.

use super::calls::{Objects, Type, assert_each};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_platform("handles.null", &[], null_arguments),
    Case::per_platform("handles.mistyped", &[], mistyped),
    Case::per_platform("handles.stale", &[], stale),
];

fn assert_usable(objects: &Objects) {
    objects.launch().submit(objects.queue).ok();
    ol!(olSyncQueue(objects.queue)).ok();
    ol!(olSyncEvent(objects.event)).ok();
}

fn null_arguments(device: Device) {
    let good = Objects::new(device);
    for of in Type::ALL {
        assert_each(
            good.calls_with(of, null_mut()),
            OL_ERRC_INVALID_NULL_HANDLE,
            &format!("a null {of:?}"),
        );
    }
    assert_each(
        good.calls_with_null_pointers(),
        OL_ERRC_INVALID_NULL_POINTER,
        "a null pointer",
    );
    ol!(olQueryQueue(good.queue, null_mut())).ok();
    assert_usable(&good);
}

fn mistyped(device: Device) {
    let good = Objects::new(device);
    let mut on_stack = 0u64;
    for expected in Type::ALL {
        for given in Type::ALL.into_iter().filter(|given| *given != expected) {
            let what = format!("a {given:?} for a {expected:?}");
            assert_each(
                good.calls_with(expected, good.handle(given)),
                expected.refusal(),
                &what,
            );
        }
        for made_up in [
            1,
            usize::MAX,
            &raw mut on_stack as usize,
            good.memory as usize,
        ] {
            let what = format!("{made_up:#x} for a {expected:?}");
            assert_each(
                good.calls_with(expected, made_up as *mut _),
                expected.refusal(),
                &what,
            );
        }
    }
    assert_usable(&good);
}

fn stale(device: Device) {
    let refused = |good: &Objects, old: &Objects, types: &[Type], when: &str| {
        for &of in types {
            assert_each(
                good.calls_with(of, old.handle(of)),
                of.refusal(),
                &format!("a {of:?} {when}"),
            );
        }
    };
    let destroyable = [
        Type::Queue,
        Type::Event,
        Type::Program,
        Type::Symbol,
        Type::List,
    ];
    let destroy = |objects: &Objects| {
        ol!(olDestroyQueue(objects.queue)).ok();
        ol!(olDestroyEvent(objects.event)).ok();
        ol!(olDestroyProgram(objects.program)).ok();
        ol!(olxDestroyCommandList(objects.list)).ok();
    };
    let (good, old) = (Objects::new(device), Objects::new(device));
    destroy(&old);
    refused(&good, &old, &destroyable, "that was destroyed");
    for _ in 0..scaled(8, 2) {
        let successor = Objects::new(device);
        refused(&good, &old, &destroyable, "whose slot is in use again");
        assert_usable(&successor);
        destroy(&successor);
    }

    let before = good;
    let good = Objects::new(device.restart(|| ()));
    refused(&good, &before, &Type::ALL, "from before a shutdown");
    assert_usable(&good);
}
