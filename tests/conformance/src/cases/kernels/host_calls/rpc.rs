//! The calls of LLVM's GPU libc.

use std::ffi::c_void;
use std::time::Duration;

use super::super::latch::within;
use super::{NEEDS, TRAPS};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("rpc.output", NEEDS, standard_output),
    Case::per_device("rpc.printf", NEEDS, printf),
    Case::per_device("rpc.files", NEEDS, files),
    Case::per_device("rpc.heap_and_functions", NEEDS, heap_and_functions),
    Case::per_device("rpc.unfinished_call", NEEDS, unfinished_call),
    Case::per_device("rpc.fault_in_a_call", TRAPS, fault_in_a_call),
    Case::per_device(
        "rpc.thread_only_when_needed",
        NEEDS,
        thread_only_when_needed,
    ),
];

const LIBC: u32 = 0x6300_0000;

/// `struct step` of `rpc.c`.
type Step = [u64; 32];
const RECEIVE: Step = step(2);
const RECEIVE_BYTES: Step = step(4);
const TRAP: Step = step(5);

const fn step(kind: u64) -> Step {
    let mut step = [0; 32];
    step[0] = kind;
    step
}

fn send(words: &[u64]) -> Step {
    let mut step = step(1);
    step[2..][..words.len()].copy_from_slice(words);
    step
}

fn bytes(data: impl AsRef<[u8]>) -> Step {
    let (mut step, data) = (step(3), data.as_ref());
    step[1] = data.len() as u64;
    bytemuck::cast_slice_mut(&mut step[2..])[..data.len()].copy_from_slice(data);
    step
}

fn bytes_in(step: &Step) -> &[u8] {
    &bytemuck::cast_slice(&step[2..])[..step[1] as usize]
}

struct Client(Program);

impl Client {
    fn both(device: Device) -> [Self; 2] {
        ["rpc", "rpc_doorbell"].map(|name| Self(device.program(name)))
    }

    fn try_call(&self, number: u32, steps: &[Step]) -> Result<Vec<Step>, Status> {
        let buffer = self.0.device.upload(Kind::Pinned, steps);
        let arguments = args![LIBC + number, buffer.ptr(), steps.len() as u32];
        let status = self.0.kernel("call").launch(1, 1, arguments).blocking();
        if !status.is_ok() {
            // The device may be lost.
            std::mem::forget(buffer);
            return Err(status);
        }
        Ok(buffer.read())
    }

    fn call(&self, number: u32, steps: &[Step]) -> Vec<Step> {
        self.try_call(number, steps).unwrap()
    }

    /// The word that follows these steps.
    fn ask(&self, number: u32, steps: &[Step]) -> u64 {
        self.call(number, &[steps, &[RECEIVE]].concat())[steps.len()][2]
    }
}

fn standard_output(device: Device) {
    for client in Client::both(device) {
        for size in [0, 56, 57, 120, 121, 240] {
            let text = &"0123456789".repeat(24)[..size];
            let write = || assert_that!(client.ask(2, &[bytes(text)]), eq(size as u64));
            assert_that!(printed(write), eq(text));
        }
        assert_that!(
            printed(|| _ = client.ask(5, &[bytes("line")])),
            eq("line\n")
        );
        let errors = written_to(libc::STDERR_FILENO, || {
            client.ask(3, &[bytes("one ")]);
            client.ask(4, &[send(&[3]), bytes("two")]);
        });
        assert_that!(errors, eq("one two"));
    }
}

fn printf(device: Device) {
    let client = Client(device.program("rpc"));
    let words = [7, 0x100, 0, 0x200, 1.5f64.to_bits()];
    let aligned: &[u8] = bytemuck::cast_slice(&words);
    let packed = [&aligned[..4], &aligned[8..]].concat();
    for (number, arguments) in [(21, aligned), (24, &packed)] {
        let format = bytes("%d %s %s %s %g\0");
        let strings = [RECEIVE, bytes("last\0"), RECEIVE, bytes("first\0"), RECEIVE];
        let steps = [&[format, RECEIVE, bytes(arguments)], &strings[..]].concat();
        let mut got = Vec::new();
        let text = printed(|| got = client.call(number, &steps));
        assert_that!(text, eq("7 first (null) last 1.5"));
        let answers = [got[1][2], got[3][3], got[5][3], got[7][2], got[7][3]];
        assert_that!(answers, eq([arguments.len() as u64, 0x200, 0x100, 23, 0]));
    }
}

fn files(device: Device) {
    let (client, folder) = (Client(device.program("rpc")), tempfile::tempdir().unwrap());
    let path = |name: &str| bytes(format!("{}/{name}\0", folder.path().display()));
    let file = client.ask(
        8,
        &[path("a"), send(&[u64::from_le_bytes(*b"w+\0\0\0\0\0\0")])],
    );
    let (long, stream) = ("x".repeat(150), [send(&[file])]);
    client.ask(4, &[stream[0], bytes(format!("first\n{long}"))]);
    assert_that!(
        [19, 18].map(|call| client.ask(call, &stream)),
        eq([0, 156]),
        "fflush, ftell"
    );
    assert_that!(client.ask(17, &[send(&[file, 1, 0])]), eq(0), "fseek");
    client.ask(20, &[send(&[b'F'.into(), file])]);
    let line = client.call(7, &[send(&[99, file]), RECEIVE_BYTES]);
    assert_that!(bytes_in(&line[1]), eq(b"First\n\0"));
    let rest = client.call(6, &[send(&[200, file]), RECEIVE_BYTES, RECEIVE]);
    assert_that!((bytes_in(&rest[1]), rest[2][2]), eq((long.as_bytes(), 150)));
    let states = [14, 15, 16, 14, 9].map(|call| client.ask(call, &stream));
    assert_that!(
        states,
        eq([1, 0, 0, 0, 0]),
        "feof, ferror, clearerr, feof, fclose"
    );
    assert_that!(client.ask(28, &[path("a"), path("b")]), eq(0), "rename");
    let removals = ["a", "b"].map(|name| client.ask(27, &[path(name)]) as i32);
    assert_that!(removals, eq([-1, 0]));
    assert_that!(client.ask(29, &[bytes("exit 3\0")]), eq(3 << 8), "system");
}

fn heap_and_functions(device: Device) {
    unsafe extern "C" fn double(data: *mut c_void) -> u64 {
        // SAFETY: the case sends one word.
        2 * unsafe { *data.cast::<u64>() }
    }
    let client = Client(device.program("rpc"));
    let function = send(&[double as *const () as u64]);
    assert_that!(
        client.ask(12, &[bytes(21u64.to_le_bytes()), function]),
        eq(42)
    );
    let slab = client.ask(10, &[send(&[2 << 20])]);
    assert_that!((slab != 0, slab % (2 << 20)), eq((true, 0)));
    assert_that!(client.ask(10, &[send(&[u64::MAX])]), eq(0));
    client.ask(11, &[send(&[slab])]);
    assert_that!(client.ask(10, &[send(&[2 << 20])]), eq(slab));
}

/// The server does not wait for the rest of a call.
fn unfinished_call(device: Device) {
    let [first, second] = Client::both(device);
    first.call(2, &[send(&[1000])]);
    assert_that!(
        printed(|| _ = second.ask(2, &[bytes("served")])),
        eq("served")
    );
}

fn fault_in_a_call(device: Device) {
    let client = Client(device.program("rpc"));
    let failure = client
        .try_call(21, &[bytes("%d\0"), RECEIVE, TRAP])
        .unwrap_err();
    assert_that!(failure, fails());
    std::mem::forget(client);
    ol!(olShutDown()).ok();
    assert_that!(server_switches(), none());
}

/// How often the server threads have been descheduled; `None` if there are none.
fn server_switches() -> Option<u64> {
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    let texts = tasks.filter_map(|task| std::fs::read_to_string(task.path().join("status")).ok());
    let count = |text: String| {
        let counts = text
            .lines()
            .filter_map(|line| line.split_once("ctxt_switches:"));
        counts
            .map(|(_, count)| count.trim().parse::<u64>().unwrap())
            .sum::<u64>()
    };
    texts
        .filter(|text| text.contains("offload-rpc"))
        .map(count)
        .reduce(|a, b| a + b)
}

fn thread_only_when_needed(device: Device) {
    let _plain = device.program("seeded");
    assert_that!(server_switches(), none());
    let client = Client(device.program("rpc"));
    client.ask(0, &[send(&[])]);
    let is_asleep = || {
        let before = server_switches();
        std::thread::sleep(Duration::from_millis(200));
        before.is_some() && before == server_switches()
    };
    assert_that!(within(Duration::from_secs(20), is_asleep), is_true());
    assert_that!(client.ask(10, &[send(&[1])]), gt(0), "after waking");
}
