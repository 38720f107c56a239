//! Applies each operation to the device, asynchronously, and to plain arrays, at once.
//!
//! Events order the uses of each buffer and nothing else, so queues overlap wherever they may.

use std::rc::Rc;

use super::operation::{Action, BUFFERS, LEN, Operation, QUEUES};
use crate::cases::support::{List, over};
use crate::prelude::*;

/// This queue is a host device's, and so may be another plugin's. The rest are the device's.
const HOST_QUEUE: usize = QUEUES - 1;

struct Slot {
    buffer: Buffer<u32>,
    model: Vec<u32>,
    /// The queue that used it last, and once that has been needed, an event after that use.
    user: Option<usize>,
    event: Option<Rc<Event>>,
}

pub struct Machine {
    add: Kernel,
    runs_kernels: bool,
    queues: Vec<Queue>,
    slots: Vec<Slot>,
    gates: Vec<Gate>,
}

impl Slot {
    fn is_allocated(&self) -> bool {
        self.buffer.kind.alloc_type().is_some()
    }
}

impl Machine {
    pub fn new(program: &Program) -> Self {
        let device = program.device;
        let kinds = [Kind::Device].into_iter().chain(device.kinds()).cycle();
        let slot = |kind| Slot {
            buffer: device.alloc(kind, LEN),
            model: vec![0; LEN],
            user: None,
            event: None,
        };
        Self {
            add: program.kernel("add"),
            runs_kernels: device.has(Need::Execution),
            queues: (0..QUEUES)
                .map(|index| {
                    if index == HOST_QUEUE {
                        Device::host()
                    } else {
                        device
                    }
                    .queue()
                })
                .collect(),
            slots: kinds.take(BUFFERS).map(slot).collect(),
            gates: Vec::new(),
        }
    }

    /// Replaces each use on this queue by an event.
    fn mark(&mut self, queue: usize) {
        let event = Rc::new(self.queues[queue].event());
        for slot in self
            .slots
            .iter_mut()
            .filter(|slot| slot.user == Some(queue))
        {
            (slot.user, slot.event) = (None, Some(event.clone()));
        }
    }

    /// Orders a queue's next work after the buffer's last use.
    fn acquire(&mut self, queue: usize, buffer: usize) {
        if let Some(user) = self.slots[buffer].user.filter(|user| *user != queue) {
            self.mark(user);
        }
        if let Some(event) = self.slots[buffer].event.take() {
            self.queues[queue].wait(&[&event]);
        }
        self.slots[buffer].user = Some(queue);
    }

    /// The queue that was drawn, or else one that can do the operation.
    fn choose_queue(
        &self,
        Operation {
            queue,
            buffer,
            action,
        }: &Operation,
    ) -> usize {
        let on_device = |index: usize| self.slots[index].buffer.kind.is_device_side();
        match action {
            Action::Copy { from, .. } if !on_device(*buffer) && !on_device(*from) => HOST_QUEUE,
            Action::Fill { .. } if !self.slots[*buffer].is_allocated() => HOST_QUEUE,
            Action::Copy { .. }
            | Action::Fill { .. }
            | Action::Launch { .. }
            | Action::Replay { .. }
            | Action::Reallocate => queue % HOST_QUEUE,
            _ => *queue,
        }
    }

    pub fn apply(&mut self, operation: &Operation) -> std::result::Result<(), String> {
        let (queue, buffer) = (self.choose_queue(operation), operation.buffer);
        let kind = self.slots[buffer].buffer.kind;
        match &operation.action {
            Action::Fill { start, pattern } => self.fill(queue, buffer, *start, pattern),
            Action::Copy { start, from } if *from != buffer => {
                self.copy(queue, buffer, *start, *from)
            }
            Action::Launch { add } if kind != Kind::Pageable => {
                self.acquire(queue, buffer);
                over(self.add, &self.slots[buffer].buffer, *add)
                    .on(&self.queues[queue])
                    .ok();
                self.add_to_model(buffer, *add);
            }
            Action::Replay { add } if self.slots[buffer].is_allocated() => {
                self.replay(queue, buffer, *add)
            }
            Action::HostFunction if !kind.is_device_side() => {
                self.acquire(queue, buffer);
                let slot = &mut self.slots[buffer];
                let address = slot.buffer.host_ptr() as usize;
                // SAFETY: events give the function sole use of the buffer, and a free is deferred.
                self.queues[queue].host_function(move || unsafe {
                    *(address as *mut u32) = (*(address as *mut u32)).wrapping_mul(2)
                });
                slot.model[0] = slot.model[0].wrapping_mul(2);
            }
            Action::Block => self.gates.push(self.queues[queue].block()),
            Action::SyncQueue => {
                self.gates.clear();
                self.queues[queue].sync();
            }
            Action::Reallocate if self.slots[buffer].is_allocated() => {
                let fresh = self.add.device.try_alloc(kind, LEN).unwrap();
                self.slots[buffer] = Slot {
                    buffer: fresh,
                    model: vec![0; LEN],
                    user: None,
                    event: None,
                };
                self.fill(queue, buffer, 0, &[0]);
            }
            Action::Recreate => {
                self.mark(queue);
                self.queues[queue] = self.queues[queue].device.queue();
            }
            Action::Check => return self.check(buffer),
            _ => {}
        }
        Ok(())
    }

    fn fill(&mut self, queue: usize, buffer: usize, start: usize, pattern: &[u32]) {
        self.acquire(queue, buffer);
        let (slot, values) = (
            &mut self.slots[buffer],
            pattern.repeat((LEN - start) / pattern.len()),
        );
        let (address, handle) = (slot.buffer.at(start), self.queues[queue].handle);
        ol!(olMemFill(
            handle,
            address,
            size_of_val(pattern),
            pattern.as_ptr().cast(),
            size_of_val(&*values)
        ))
        .ok();
        slot.model[start..][..values.len()].copy_from_slice(&values);
    }

    fn copy(&mut self, queue: usize, buffer: usize, start: usize, from: usize) {
        self.acquire(queue, buffer);
        self.acquire(queue, from);
        let [to, from] = self.slots.get_disjoint_mut([buffer, from]).unwrap();
        let (handle, len) = (self.queues[queue].handle, LEN - start);
        ol!(olMemcpy(
            handle,
            to.buffer.at(start),
            to.buffer.side(),
            from.buffer.at(0),
            from.buffer.side(),
            4 * len
        ))
        .ok();
        to.model[start..].copy_from_slice(&from.model[..len]);
    }

    fn replay(&mut self, queue: usize, buffer: usize, add: u32) {
        self.acquire(queue, buffer);
        let (list, data) = (List::new(self.add.device), &self.slots[buffer].buffer);
        over(self.add, data, add).record(list.0).ok();
        ol!(olxRecordMemFill(
            list.0,
            data.at(1),
            4,
            (&raw const add).cast(),
            4
        ))
        .ok();
        list.finish().ok();
        (0..2).for_each(|_| list.replay(&self.queues[queue]).ok());
        self.add_to_model(buffer, 2 * add);
        self.slots[buffer].model[1] = add;
    }

    fn add_to_model(&mut self, buffer: usize, add: u32) {
        if self.runs_kernels {
            self.slots[buffer]
                .model
                .iter_mut()
                .for_each(|value| *value = value.wrapping_add(add));
        }
    }

    fn check(&mut self, buffer: usize) -> std::result::Result<(), String> {
        self.gates.clear();
        if let Some(user) = self.slots[buffer].user {
            self.mark(user);
        }
        let slot = &mut self.slots[buffer];
        slot.event.take().inspect(|event| event.sync());
        let actual = slot.buffer.read();
        match (0..LEN).find(|&index| actual[index] != slot.model[index]) {
            None => Ok(()),
            Some(index) => Err(format!(
                "expected {} in element {index} of buffer {buffer} ({:?}), found {}",
                slot.model[index], slot.buffer.kind, actual[index]
            )),
        }
    }

    /// Compares every buffer, and leaves no work queued.
    pub fn check_all(&mut self) -> std::result::Result<(), String> {
        let result = (0..BUFFERS).try_for_each(|buffer| self.check(buffer));
        self.queues
            .iter()
            .for_each(|queue| ol!(olxSyncDevice(queue.device.handle)).ok());
        result
    }
}
