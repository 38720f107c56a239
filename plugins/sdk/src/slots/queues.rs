//! Slots for queues and events.

use super::{call, into_handle};
use crate::Plugin;
use crate::abi::*;

pub(super) unsafe extern "C" fn create<P: Plugin>(
    instance: *mut olp_instance_t,
    device: u32,
    handle: *mut *mut olp_queue_t,
    native_handle: *mut u64,
) -> olp_status_t {
    // SAFETY: the instance is live and the outputs writable.
    unsafe {
        call::<P>(instance, |plugin| {
            let queue = plugin.create_queue(device)?;
            native_handle.write(plugin.native_queue_handle(&queue));
            handle.write(into_handle(queue));
            Ok(())
        })
    }
}

pub(super) unsafe extern "C" fn sync<P: Plugin>(
    instance: *mut olp_instance_t,
    queue: *mut olp_queue_t,
) -> olp_status_t {
    // SAFETY: the queue is the box from `create`.
    unsafe { call::<P>(instance, |plugin| plugin.sync_queue(&*queue.cast())) }
}

pub(super) unsafe extern "C" fn query<P: Plugin>(
    instance: *mut olp_instance_t,
    queue: *mut olp_queue_t,
    done: *mut bool,
) -> olp_status_t {
    // SAFETY: the queue is the box from `create`, and the output is writable.
    unsafe {
        call::<P>(instance, |plugin| {
            plugin.query_queue(&*queue.cast()).map(|is| done.write(is))
        })
    }
}

pub(super) unsafe extern "C" fn record_event<P: Plugin>(
    instance: *mut olp_instance_t,
    queue: *mut olp_queue_t,
    timed: bool,
    event: *mut *mut olp_event_t,
) -> olp_status_t {
    // SAFETY: the queue is the box from `create`, and the output is writable.
    unsafe {
        call::<P>(instance, |plugin| {
            event.write(into_handle(plugin.record_event(&*queue.cast(), timed)?));
            Ok(())
        })
    }
}

pub(super) unsafe extern "C" fn sync_event<P: Plugin>(
    instance: *mut olp_instance_t,
    event: *mut olp_event_t,
) -> olp_status_t {
    // SAFETY: the event is the box from `record_event`.
    unsafe { call::<P>(instance, |plugin| plugin.sync_event(&*event.cast())) }
}

pub(super) unsafe extern "C" fn query_event<P: Plugin>(
    instance: *mut olp_instance_t,
    event: *mut olp_event_t,
    done: *mut bool,
) -> olp_status_t {
    // SAFETY: the event is the box from `record_event`, and the output is writable.
    unsafe {
        call::<P>(instance, |plugin| {
            plugin.query_event(&*event.cast()).map(|is| done.write(is))
        })
    }
}

pub(super) unsafe extern "C" fn wait_event<P: Plugin>(
    instance: *mut olp_instance_t,
    queue: *mut olp_queue_t,
    event: *mut olp_event_t,
) -> olp_status_t {
    // SAFETY: the handles are the boxes from `create` and `record_event`.
    unsafe {
        call::<P>(instance, |plugin| {
            plugin.wait_event(&*queue.cast(), &*event.cast())
        })
    }
}

pub(super) unsafe extern "C" fn elapsed<P: Plugin>(
    instance: *mut olp_instance_t,
    start: *mut olp_event_t,
    end: *mut olp_event_t,
    nanoseconds: *mut i64,
) -> olp_status_t {
    // SAFETY: the events are boxes from `record_event`, and the output is writable.
    unsafe {
        call::<P>(instance, |plugin| {
            nanoseconds.write(plugin.elapsed_nanoseconds(&*start.cast(), &*end.cast())?);
            Ok(())
        })
    }
}
