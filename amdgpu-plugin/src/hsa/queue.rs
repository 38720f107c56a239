//! AQL packets and the hardware queues that take them.

use super::sys::*;
use super::{Agent, Hsa, Signal, call};
use offload_plugin_sdk::Result;
use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

/// What the runtime calls, on a thread of its own, when a queue stops with an error.
pub type QueueCallback = unsafe extern "C" fn(hsa_status_t, *mut hsa_queue_t, *mut c_void);

/// One packet. All have the barrier bit, so each starts after the one before it has ended.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Packet([u32; 16]);

const fn header(kind: hsa_packet_type_t, acquire: u32, release: u32) -> u16 {
    (kind << HSA_PACKET_HEADER_TYPE
        | 1 << HSA_PACKET_HEADER_BARRIER
        | acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
        | release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE) as u16
}

impl Packet {
    /// A dispatch. It sees what the host and copy engines wrote; its own writes leave the device
    /// at the next [`barrier`](Self::barrier), which saves a cache write-back for each kernel.
    pub fn dispatch(mut packet: hsa_kernel_dispatch_packet_t) -> Self {
        let kind = HSA_PACKET_TYPE_KERNEL_DISPATCH;
        packet.header = header(kind, HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_AGENT);
        // SAFETY: both are 64 bytes without padding.
        Self(unsafe { std::mem::transmute::<hsa_kernel_dispatch_packet_t, [u32; 16]>(packet) })
    }

    /// Waits until `after` is 0, fences at system scope, then decrements `completion`.
    pub fn barrier(after: Option<&Signal>, completion: &Signal) -> Self {
        let kind = HSA_PACKET_TYPE_BARRIER_AND;
        let mut packet = hsa_barrier_and_packet_t {
            header: header(kind, HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_SYSTEM),
            completion_signal: completion.raw,
            ..Default::default()
        };
        packet.dep_signal[0] = after.map(|signal| signal.raw).unwrap_or_default();
        // SAFETY: both are 64 bytes without padding.
        Self(unsafe { std::mem::transmute::<hsa_barrier_and_packet_t, [u32; 16]>(packet) })
    }
}

/// A hardware queue. The cooperative one is shared with other users of the runtime.
pub struct AqlQueue {
    hsa: Hsa,
    raw: NonNull<hsa_queue_t>,
    slots: *mut Packet,
    doorbell: hsa_signal_t,
    size: u64,
    /// A read index seen earlier; the real one is fetched only when this shows no room.
    read_index: u64,
    /// One past the last slot reserved here.
    end: u64,
}

// SAFETY: HSA queues may be used from any thread.
unsafe impl Send for AqlQueue {}

impl AqlQueue {
    /// Creates a queue that records timestamps. `on_error` gets `tag` as its last argument.
    pub fn new(
        agent: &Agent,
        kind: hsa_queue_type32_t,
        size: u32,
        on_error: QueueCallback,
        tag: usize,
    ) -> Result<Self> {
        let (hsa, tag, any) = (&agent.hsa, tag as *mut c_void, u32::MAX);
        let mut raw = null_mut();
        // SAFETY: on success `raw` is a live queue, whose fields never change.
        unsafe {
            call!(
                hsa,
                hsa_queue_create(
                    agent.raw,
                    size,
                    kind,
                    Some(on_error),
                    tag,
                    any,
                    any,
                    &mut raw
                )
            )?;
            let queue = Self {
                hsa: hsa.clone(),
                raw: NonNull::new_unchecked(raw),
                slots: (*raw).base_address.cast(),
                doorbell: (*raw).doorbell_signal,
                size: (*raw).size.into(),
                read_index: 0,
                end: 0,
            };
            call!(hsa, hsa_amd_profiling_set_profiler_enabled(raw, 1))?;
            Ok(queue)
        }
    }

    /// The address of its `hsa_queue_t`.
    pub fn address(&self) -> u64 {
        self.raw.as_ptr() as u64
    }

    /// One past the index of the last packet submitted here.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The index of the first packet that the GPU has not taken.
    pub fn read_index(&self) -> u64 {
        // SAFETY: the queue is live.
        unsafe {
            self.hsa
                .hsa_queue_load_read_index_scacquire(self.raw.as_ptr())
        }
    }

    /// Whether slots up to `end` may be written. Like HIP, it keeps one slot free.
    #[inline]
    pub fn has_room_until(&mut self, end: u64) -> bool {
        if !self.had_room_until(end) {
            self.read_index = self.read_index();
        }
        self.had_room_until(end)
    }

    #[inline]
    fn had_room_until(&self, end: u64) -> bool {
        end < self.read_index + self.size
    }

    #[cold]
    #[inline(never)]
    fn await_room(&mut self, end: u64, mut wait: impl FnMut() -> Result<()>) -> Result<()> {
        while !self.has_room_until(end) {
            wait()?;
        }
        Ok(())
    }

    /// Submits adjacent packets with one doorbell, calling `wait` while the queue is full. If that
    /// fails the queue is left stalled, so it may fail only for a queue that is lost anyway.
    ///
    /// # Safety
    /// There are some packets, fewer than slots, and what they refer to lives
    /// until they have completed.
    #[inline(always)]
    pub unsafe fn submit(
        &mut self,
        packets: &[Packet],
        wait: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        let count = packets.len() as u64;
        // SAFETY: the queue is live.
        let first = unsafe {
            self.hsa
                .hsa_queue_add_write_index_relaxed(self.raw.as_ptr(), count)
        };
        if !self.had_room_until(first + count) {
            self.await_room(first + count, wait)?;
        }
        self.end = first + count;
        for (index, Packet(words)) in (first..).zip(packets) {
            let slot = self.slot(index).cast::<u32>();
            // SAFETY: the slot is ours and free. The GPU may take it once its first word is valid,
            // so that goes last, with release order.
            unsafe {
                slot.add(1)
                    .copy_from_nonoverlapping(words[1..].as_ptr(), 15);
                AtomicU32::from_ptr(slot).store(words[0], Ordering::Release);
            }
        }
        // SAFETY: the doorbell lives as long as the queue.
        unsafe {
            self.hsa
                .hsa_signal_store_screlease(self.doorbell, (self.end - 1) as i64)
        };
        Ok(())
    }

    /// The kernel object in a slot, which is 0 in our barriers.
    pub fn kernel_at(&self, index: u64) -> u64 {
        let packet = self.slot(index).cast::<hsa_kernel_dispatch_packet_t>();
        // SAFETY: the slot is mapped, and the GPU changes only headers.
        unsafe { (&raw const (*packet).kernel_object).read_volatile() }
    }

    /// Ends its running work, and all that would follow.
    pub fn inactivate(&self) {
        // SAFETY: the queue is live.
        unsafe { self.hsa.hsa_queue_inactivate(self.raw.as_ptr()) };
    }

    fn slot(&self, index: u64) -> *mut Packet {
        self.slots.wrapping_add((index & (self.size - 1)) as usize)
    }
}

impl Drop for AqlQueue {
    fn drop(&mut self) {
        // SAFETY: the queue is live and released once.
        unsafe { self.hsa.hsa_queue_destroy(self.raw.as_ptr()) };
    }
}
