//! Queues and host functions.

use std::sync::{Arc, Mutex, mpsc};

use super::calls::do_nothing;
use super::support::{GROUP, assert_same, eventually, linger, over};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("queue.order", &[], order),
    Case::per_platform("queue.blocked", &[], blocked),
    Case::per_device("queue.sync_device", &[], sync_device),
    Case::per_platform(
        "queue.host_function_calls_api",
        &[],
        host_function_calls_api,
    ),
];

fn is_empty(queue: &Queue) -> bool {
    query(|size, out| ol!(olGetQueueInfo(queue.handle, OL_QUEUE_INFO_EMPTY, size, out)))
}

/// Host functions see the work before them, and the work after them sees theirs.
fn order(device: Device) {
    let queue = device.queue();
    let owner: ol_device_handle_t = query(|size, out| {
        ol!(olGetQueueInfo(
            queue.handle,
            OL_QUEUE_INFO_DEVICE,
            size,
            out
        ))
    });
    assert_that!(owner, eq(device.handle));
    assert_that!(queue.is_done(), is_true());
    queue.sync();

    let rounds = scaled(200, 10);
    for kind in device
        .kinds()
        .into_iter()
        .filter(|kind| *kind != Kind::Device)
    {
        let (on_host, on_device) = (
            Arc::new(device.alloc::<u32>(kind, 1)),
            device.alloc::<u32>(Kind::Device, 1),
        );
        for _ in 0..rounds {
            queue.copy(&on_host, &on_device).ok();
            let counter = on_host.clone();
            // SAFETY: the queue's order gives the host function sole use of the buffer.
            queue.host_function(move || unsafe { *counter.host_ptr() += 1 });
            queue.copy(&on_device, &on_host).ok();
        }
        eventually("the queue finishes without a sync", || queue.is_done());
        assert_that!(is_empty(&queue), is_true());
        assert_that!(on_device.read()[0], eq(rounds), "through {kind:?} memory");
    }
}

/// While a host function blocks a queue, calls return and other queues run.
fn blocked(device: Device) {
    let (queue, program) = (device.queue(), device.program("api"));
    let [data, copy] = [(); 2].map(|()| device.alloc::<u32>(Kind::Device, GROUP as usize));
    let gate = queue.block();
    over(program.kernel("iota"), &data, 100).on(&queue).ok();
    queue.fill(&data, 7).ok();
    ol!(olMemFill(
        queue.handle,
        data.at(0),
        12,
        [1u32, 2, 3].as_ptr().cast(),
        24
    ))
    .ok();
    queue.copy(&copy, &data).ok();
    let event = queue.event();

    for kind in device.kinds() {
        assert_that!(device.upload(kind, &[5u8]).read(), eq(&[5]));
    }
    let others: Vec<_> = (0..scaled(40, 6)).map(|_| device.queue()).collect();
    let gates: Vec<_> = others[1..].iter().map(Queue::block).collect();
    others[0].fill(&copy, 9).ok();
    others[0].host_function(|| ());
    others[0].sync();
    drop((gates, device.program("api")));

    linger();
    assert_that!(
        [queue.is_done(), is_empty(&queue), event.is_done()],
        eq([false; 3])
    );
    assert_same(
        &data.read(),
        &[0; GROUP as usize],
        "work behind a host function ran",
    );
    let handle = queue.handle;
    drop(queue);
    gate.open();
    event.sync();
    assert_that!(event.is_done(), is_true());
    let creator: ol_queue_handle_t =
        query(|size, out| ol!(olGetEventInfo(event.handle, OL_EVENT_INFO_QUEUE, size, out)));
    assert_that!(creator, eq(handle));
    assert_that!(copy.read()[..8], eq(&[1, 2, 3, 1, 2, 3, 7, 7]));
}

/// It covers destroyed queues too, and no other device.
fn sync_device(device: Device) {
    ol!(olxSyncDevice(device.handle)).ok();
    let elsewhere = Device::all()
        .into_iter()
        .find(|other| *other != device)
        .map(Device::queue);
    let _unrelated = elsewhere.as_ref().map(Queue::block);
    let mut queues: Vec<_> = (0..4).map(|_| device.queue()).collect();
    let results: Vec<_> = (0..4)
        .map(|_| device.alloc::<u32>(Kind::Pageable, 1000))
        .collect();
    let sources: Vec<_> = (0..4)
        .map(|_| device.alloc::<u32>(Kind::Device, 1000))
        .collect();
    for (index, queue) in queues.iter().enumerate() {
        (0..index).for_each(|_| queue.host_function(linger));
        queue.fill(&sources[index], 1 + index as u32).ok();
        queue.copy(&results[index], &sources[index]).ok();
    }
    queues.pop();
    ol!(olxSyncDevice(device.handle)).ok();
    for (index, result) in results.iter().enumerate() {
        assert_same(
            &result.read(),
            &[1 + index as u32; 1000],
            "work before a device sync",
        );
    }
    queues
        .iter()
        .for_each(|queue| assert_that!(queue.is_done(), is_true()));
}

/// Each call works or gives an error; one that would wait for its own caller must be the latter.
fn host_function_calls_api(device: Device) {
    let queues = Arc::new([device.queue(), device.queue()]);
    let image = device.image("api");
    let (send_event, later_event) = mpsc::channel::<Event>();
    let own = queues.clone();
    queues[0].host_function(move || {
        let (queue, event) = (&own[0], later_event.recv().unwrap());
        for status in [
            queue.try_sync(),
            event.try_sync(),
            ol!(olxSyncDevice(queue.device.handle)),
        ] {
            assert_that!(status, fails(), "a wait for the host function itself");
        }
        assert_that!(queue.is_done(), is_false());
        let buffer = device.try_alloc::<u32>(Kind::Device, 64).unwrap();
        let mut program = null_mut();
        let others = [
            ol!(olMemFill(
                null_mut(),
                buffer.at(0),
                1,
                [1u8].as_ptr().cast(),
                4
            )),
            queue.fill(&buffer, 2),
            ol!(olLaunchHostFunction(
                queue.handle,
                Some(do_nothing as _),
                null_mut()
            )),
            ol!(olCreateProgram(
                queue.device.handle,
                image.as_ptr().cast(),
                image.len(),
                &mut program
            )),
            ol!(olDestroyProgram(program)),
            ol!(olxTrimMemoryCache(queue.device.handle)),
            ol!(olInit(null())),
            ol!(olShutDown()),
        ];
        others
            .into_iter()
            .for_each(|status| assert_that!(status, any![succeeds(), fails()]));
        drop((buffer, device.queue()));
    });
    send_event.send(queues[0].event()).unwrap();
    queues[0].sync();

    let both_running = Arc::new(std::sync::Barrier::new(2));
    let results = Arc::new(Mutex::new(Vec::new()));
    for index in 0..2 {
        let (own, both_running, results) = (queues.clone(), both_running.clone(), results.clone());
        queues[index].host_function(move || {
            both_running.wait();
            let status = own[1 - index].try_sync();
            results.lock().unwrap().push(status);
        });
    }
    queues.iter().for_each(Queue::sync);
    assert_that!(
        results.lock().unwrap().iter().any(|status| !status.is_ok()),
        is_true(),
        "two waits for each other"
    );

    // The last shutdown would wait for the host function that calls it.
    let (send_status, status) = mpsc::channel();
    let queue = std::mem::ManuallyDrop::new(device.queue());
    drop(queues);
    let gate = queue.block();
    queue.host_function(move || send_status.send(ol!(olShutDown())).unwrap());
    gate.open();
    if status.recv().unwrap().is_ok() {
        ol!(olInit(null())).ok();
    }
}
