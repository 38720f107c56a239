//! In-order queues and their events.

mod command;
mod event;
mod progress;
mod spans;
mod state;
mod worker;

pub(crate) use command::{Command, Step};
pub use event::Event;
pub(crate) use event::EventState;
pub(crate) use progress::{Fence, Tracker};
pub(crate) use state::{QueueState, Submission};

use crate::error::ensure;
use crate::transfer::{Fill, Transfer};
use crate::{Buffer, Context, Device, Extent, Location, MemoryKind, Pod, Result, process};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// An in-order stream of work on one device. Dropping it neither waits for nor cancels its work.
pub struct Queue {
    pub(crate) state: Arc<QueueState>,
    device: Device,
    context: Context,
}

impl Queue {
    pub(crate) fn new(context: Context, device: Device) -> Result<Self> {
        process::check_not_forked()?;
        device.state.services.reaper.catch_up();
        Ok(Self {
            state: QueueState::new(&device.state)?,
            device,
            context,
        })
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The context that it was created in.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Blocks until all that has been queued is done, and reports a failure among it.
    #[inline]
    pub fn sync(&self) -> Result<()> {
        self.state.sync()
    }

    /// Whether all that has been queued is done. Never blocks.
    pub fn is_idle(&self) -> Result<bool> {
        self.state.is_done()
    }

    /// The driver's own handle, such as a `CUstream`.
    ///
    /// It first waits until the driver has all that was queued, so that work put on the handle
    /// next comes after it. Memory and programs are not kept alive for such work.
    pub fn native_handle(&self) -> Result<u64> {
        let handle = self
            .state
            .native
            .as_ref()
            .map_or(0, |native| native.native_handle);
        ensure!(
            handle != 0,
            Unsupported,
            "the queues of {} have no native handle",
            self.device
        );
        self.state.is_exported.store(true, Relaxed);
        self.state.flush().map(|_| handle)
    }

    /// Marks its present end.
    pub fn record_event(&self) -> Result<Event> {
        self.record(false)
    }

    /// Marks its present end with an event that can be [timed](Event::elapsed_since).
    pub fn record_timed_event(&self) -> Result<Event> {
        self.record(true)
    }

    fn record(&self, timed: bool) -> Result<Event> {
        let state = self.state.submit()?.record_alone(timed)?;
        Ok(Event {
            state,
            runtime: self.device.runtime().clone(),
        })
    }

    /// Holds back its later work until an event of any device is complete. Does not block.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        ensure!(
            event.runtime == *self.device.runtime(),
            InvalidEvent,
            "the event is of another runtime"
        );
        self.state
            .submit()?
            .push(Command::Wait(event.state.clone()))
    }

    /// Runs `function` on a thread of the runtime, after earlier work and before later work.
    ///
    /// It may use the runtime, but a wait that could be for itself is refused. A panic in it
    /// comes back from [`sync`](Self::sync).
    pub fn call(&self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        self.state.submit()?.push(Command::Call(Box::new(function)))
    }

    /// Queues a copy between buffers of equal length, on any devices.
    pub fn copy<T: Pod>(&self, destination: &Buffer<T>, source: &Buffer<T>) -> Result<()> {
        destination.check_length(source.len())?;
        // SAFETY: both are the runtime's own blocks, which it keeps until the copy is done.
        unsafe { self.copy_raw(destination.location(), source.location(), source.size()) }
    }

    /// Queues setting every element of a buffer.
    pub fn fill<T: Pod>(&self, buffer: &Buffer<T>, value: T) -> Result<()> {
        buffer.check_runtime(self.device.runtime())?;
        // SAFETY: it is the runtime's own block, which it keeps until the fill is done.
        unsafe {
            self.fill_raw(
                buffer.as_ptr().cast(),
                bytemuck::bytes_of(&value),
                buffer.size(),
            )
        }
    }

    /// Waits for its work, then copies a buffer's content out.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        self.sync()?;
        buffer.load()
    }

    /// Waits for its work, then replaces a buffer's content with as many values.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, values: &[T]) -> Result<()> {
        self.sync()?;
        buffer.store(values)
    }

    /// Queues a copy of a number of bytes or an [`Extent`].
    ///
    /// # Safety
    /// Until the copy is done, memory that the runtime did not allocate must stay valid for the
    /// whole extent, and the destination must be free to be written.
    pub unsafe fn copy_raw(
        &self,
        destination: Location,
        source: Location,
        extent: impl Into<Extent>,
    ) -> Result<()> {
        let mut submission = self.state.submit()?;
        let copy = Transfer::check(self.device.runtime(), destination, source, extent.into())?;
        copy.map_or(Ok(()), |copy| {
            submission.push(Command::Step(Step::Copy(copy)))
        })
    }

    /// Queues a fill of `size` bytes, a multiple of the pattern's length.
    ///
    /// # Safety
    /// As for the destination of [`copy_raw`](Self::copy_raw).
    pub unsafe fn fill_raw(&self, address: *mut u8, pattern: &[u8], size: usize) -> Result<()> {
        let mut submission = self.state.submit()?;
        let fill = Fill::check(
            self.device.runtime(),
            Some(&self.device.state),
            address,
            pattern,
            size,
        )?;
        fill.map_or(Ok(()), |fill| {
            submission.push(Command::Step(Step::Fill(fill)))
        })
    }

    /// Queues a hint to move managed memory to the host or to its device. Other memory, and any
    /// part of the range beyond its block, is left alone.
    pub fn prefetch(&self, address: *const u8, size: usize, to_host: bool) -> Result<()> {
        let (address, device) = (address as usize, &self.device.state);
        let mut submission = self.state.submit()?;
        let block = device.services.allocator.find(address)?.filter(|block| {
            block.kind == MemoryKind::Managed
                && block.context().is_some()
                && block.device.shares_driver(device)
        });
        match block.map(|block| size.min(block.size.saturating_sub(address - block.base))) {
            None | Some(0) => Ok(()),
            Some(size) => submission.push(Command::Prefetch {
                address,
                size,
                to_host,
            }),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let queue = self.state.clone();
        if process::is_forked() {
            return std::mem::forget(queue);
        }
        if queue.is_exported.load(Relaxed) {
            // A fresh ticket makes the fence cover work that was put on the native handle.
            drop(queue.submit());
        }
        let mut fence = Fence::default();
        fence.add(&queue.progress);
        self.device
            .state
            .services
            .release_after(fence, move || drop(queue));
    }
}

impl std::fmt::Debug for Queue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Queue on {}", self.device)
    }
}
