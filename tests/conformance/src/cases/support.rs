//! Data, threads and measurements that the API cases share.

use std::ffi::OsStr;
use std::sync::Barrier;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::prelude::*;

/// The value that every enum's `FORCE_UINT32` has, and no enum accepts.
pub const BAD_ENUM: u32 = 0x7fff_ffff;
pub const MIB: usize = 1 << 20;
/// Work-items in the groups that these cases launch.
pub const GROUP: u32 = 32;

/// Bytes with no short period, so that a misplaced chunk shows.
pub fn noise(len: usize, seed: u8) -> Vec<u8> {
    const PRIME: usize = 100_003;
    let byte = |index: usize| {
        ((index as u32 + 1).wrapping_mul(index as u32 ^ 0x9e37_79b9) >> 11) as u8 ^ seed
    };
    let mut bytes = (0..len.min(PRIME))
        .map(byte)
        .collect::<Vec<_>>()
        .repeat(len.div_ceil(PRIME));
    bytes.truncate(len);
    bytes
}

/// Compares arrays that are too long to print.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(actual: &[T], expected: &[T], what: &str) {
    assert_that!(actual.len(), eq(expected.len()), "{what}");
    if actual != expected {
        let index = actual
            .iter()
            .zip(expected)
            .take_while(|(a, b)| a == b)
            .count();
        assert_that!(
            &actual[index],
            eq(&expected[index]),
            "{what}: element {index} of {}",
            actual.len()
        );
    }
}

/// A launch of one of `api.c`'s kernels over a whole buffer.
pub fn over(kernel: Kernel, data: &Buffer<u32>, value: u32) -> Launch {
    kernel.launch(data.len() as u32 / GROUP, GROUP, args![data.ptr(), value])
}

/// Rounds of the kernel `churn` that keep a device busy for a while.
pub fn slow_rounds() -> u32 {
    scaled(1_000_000, 2_000)
}

/// A slow launch that changes only the first element.
pub fn slow(program: &Program, data: &Buffer<u32>) -> Launch {
    program
        .kernel("churn")
        .launch(1, 1, args![data.ptr(), slow_rounds()])
}

/// What [`slow`] makes of a value.
pub fn after_slow(value: u32) -> u32 {
    (0..slow_rounds()).fold(value, |x, _| {
        (x ^ (x >> 7)).wrapping_mul(69069).wrapping_add(1)
    })
}

/// Runs `body` on `count` threads that start together, and gives their results.
pub fn on_threads<T: Send>(count: usize, body: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, body) = (&Barrier::new(count), &body);
    thread::scope(|scope| {
        let spawn = |index| {
            scope.spawn(move || {
                start.wait();
                body(index)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

/// Gives work that is wrongly not held back the time to run. No right result depends on it.
pub fn linger() {
    thread::sleep(Duration::from_millis(20));
}

/// Polls until a condition holds, which must need no further call to come about.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "expected that {what}"
        );
        thread::sleep(Duration::from_millis(1));
    }
}

/// A field of a file in `/proc` that counts KiB, in bytes.
pub fn proc_bytes(file: &str, field: &str) -> usize {
    let text = fs::read_to_string(file).unwrap();
    let value = text
        .lines()
        .find_map(|line| line.strip_prefix(field))
        .unwrap();
    value
        .trim_end_matches("kB")
        .trim()
        .parse::<usize>()
        .unwrap()
        * 1024
}

pub fn resident_bytes() -> usize {
    proc_bytes("/proc/self/status", "VmRSS:")
}

/// Sets or removes a variable. Call it only while the library is shut down.
pub fn set_variable(name: &str, value: Option<impl AsRef<OsStr>>) {
    // SAFETY: the library has no threads then, and the case has started none.
    unsafe {
        match value {
            Some(value) => env::set_var(name, value),
            None => env::remove_var(name),
        }
    }
}

/// An address as the details of an error show it.
pub fn hex<T>(pointer: *const T) -> String {
    format!("{:#x}", pointer as usize)
}

/// A device other than this one from each platform that has one.
pub fn partners(device: Device) -> Vec<Device> {
    let mut others = Device::all();
    others.retain(|other| *other != device);
    others.dedup_by_key(|other| other.platform());
    others
}

/// Calls `check` with each destination and source kind, and a queue that accepts such a copy: only
/// a host device's takes two host sides.
pub fn for_each_direction(device: Device, check: impl Fn(&Queue, Kind, Kind)) {
    let (own, host, kinds) = (device.queue(), Device::host().queue(), device.kinds());
    for &to in &kinds {
        for &from in &kinds {
            let uses_device =
                device.has(Need::HostBackend) || to.is_device_side() || from.is_device_side();
            check(if uses_device { &own } else { &host }, to, from);
        }
    }
}

/// A command list.
pub struct List(pub olx_command_list_handle_t);

impl List {
    #[track_caller]
    pub fn new(device: Device) -> Self {
        Self(output(|out| ol!(olxCreateCommandList(device.handle, out))))
    }

    pub fn copy<T>(&self, to: &Buffer<T>, from: &Buffer<T>) -> Status {
        ol!(olxRecordMemcpy(
            self.0,
            to.at(0),
            to.side(),
            from.at(0),
            from.side(),
            from.size()
        ))
    }

    pub fn fill<T>(&self, buffer: &Buffer<T>, value: T) -> Status {
        ol!(olxRecordMemFill(
            self.0,
            buffer.at(0),
            size_of::<T>(),
            (&raw const value).cast(),
            buffer.size()
        ))
    }

    pub fn finish(&self) -> Status {
        ol!(olxFinishCommandList(self.0))
    }

    pub fn replay(&self, queue: &Queue) -> Status {
        ol!(olxReplayCommandList(queue.handle, self.0))
    }
}

impl Drop for List {
    fn drop(&mut self) {
        ol!(olxDestroyCommandList(self.0)).ok();
    }
}
