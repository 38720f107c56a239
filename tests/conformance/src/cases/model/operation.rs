//! The operations that sequences are made of.

use proptest::prelude::{Just, Strategy, prop_oneof};

pub const QUEUES: usize = 4;
pub const BUFFERS: usize = 6;
/// Elements in each buffer.
pub const LEN: usize = 256;

/// One step, on a queue and a buffer.
#[derive(Clone, Debug)]
pub struct Operation {
    pub queue: usize,
    pub buffer: usize,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Fills from `start` to the end with as many whole patterns as fit.
    Fill {
        start: usize,
        pattern: Vec<u32>,
    },
    /// Copies the start of another buffer to `start`, up to the end.
    Copy {
        start: usize,
        from: usize,
    },
    Launch {
        add: u32,
    },
    /// Records a launch and a fill, and replays them twice.
    Replay {
        add: u32,
    },
    /// Doubles the first element in a host function.
    HostFunction,
    /// Blocks the queue until the next wait.
    Block,
    SyncQueue,
    /// Frees the buffer without waiting, and allocates another.
    Reallocate,
    /// Destroys the queue without waiting, and makes another.
    Recreate,
    /// Waits for the buffer's last event, and compares it with the model.
    Check,
}

pub fn any() -> impl Strategy<Value = Operation> {
    let pattern = proptest::collection::vec(0..1000u32, 1..4);
    let action = prop_oneof![
        6 => (0..LEN, pattern).prop_map(|(start, pattern)| Action::Fill { start, pattern }),
        8 => (0..LEN, 0..BUFFERS).prop_map(|(start, from)| Action::Copy { start, from }),
        8 => (1..1000u32).prop_map(|add| Action::Launch { add }),
        1 => (1..1000u32).prop_map(|add| Action::Replay { add }),
        2 => Just(Action::HostFunction),
        1 => Just(Action::Block),
        1 => Just(Action::SyncQueue),
        2 => Just(Action::Reallocate),
        1 => Just(Action::Recreate),
        2 => Just(Action::Check),
    ];
    (0..QUEUES, 0..BUFFERS, action).prop_map(|(queue, buffer, action)| Operation {
        queue,
        buffer,
        action,
    })
}
