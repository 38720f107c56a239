//! The runtime's asynchronous copies.

use super::sys::*;
use super::{Agent, Hsa, Signal, call};
use offload_plugin_sdk::Result;

/// One side of a copy.
#[derive(Clone, Copy)]
pub struct Endpoint {
    pub address: usize,
    /// Picks the engine: the source's if it is a GPU, else the destination's.
    pub agent: hsa_agent_t,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// The bytes of a row, the rows of a slice, and the slices.
pub type Extent = hsa_dim3_t;

impl Endpoint {
    /// The engine wants a base aligned to 4 bytes, and the rest as an offset.
    fn pitched(&self) -> (hsa_pitched_ptr_t, hsa_dim3_t) {
        let x = self.address % 4;
        let pointer = hsa_pitched_ptr_t {
            base: (self.address - x) as *mut _,
            pitch: self.row_pitch,
            slice: self.slice_pitch,
        };
        let x = x as u32;
        (pointer, hsa_dim3_t { x, y: 0, z: 0 })
    }
}

/// An empty list must be null, or the runtime refuses it.
fn dependencies(after: Option<&Signal>) -> (u32, *const hsa_signal_t) {
    after.map_or((0, std::ptr::null()), |signal| (1, &signal.raw))
}

impl Hsa {
    /// Copies `size` bytes, not 0, once `after` is 0, then decrements `done`.
    ///
    /// # Safety
    /// The engine can reach both ranges. They and the signals live until the copy is done.
    pub unsafe fn copy(
        &self,
        [to, from]: &[Endpoint; 2],
        size: usize,
        after: Option<&Signal>,
        done: &Signal,
    ) -> Result<()> {
        let (count, list) = dependencies(after);
        let (target, source) = (to.address as *mut _, from.address as *const _);
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                self,
                hsa_amd_memory_async_copy(
                    target, to.agent, source, from.agent, size, count, list, done.raw
                )
            )
        }
    }

    /// As [`copy`](Self::copy), for a box, on an engine of `gpu`.
    ///
    /// # Safety
    /// As for `copy`.
    pub unsafe fn copy_box(
        &self,
        gpu: &Agent,
        [to, from]: &[Endpoint; 2],
        extent: Extent,
        after: Option<&Signal>,
        done: &Signal,
    ) -> Result<()> {
        let (count, list) = dependencies(after);
        let on_gpu = |side: &Endpoint| side.agent.handle == gpu.raw.handle;
        let direction = match (on_gpu(from), on_gpu(to)) {
            (false, _) => hsaHostToDevice,
            (true, false) => hsaDeviceToHost,
            (true, true) => hsaDeviceToDevice,
        };
        let ((to, to_offset), (from, from_offset)) = (to.pitched(), from.pitched());
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                self,
                hsa_amd_memory_async_copy_rect(
                    &to,
                    &to_offset,
                    &from,
                    &from_offset,
                    &extent,
                    gpu.raw,
                    direction,
                    count,
                    list,
                    done.raw
                )
            )
        }
    }
}
