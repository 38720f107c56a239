//! Queues that run their work on a thread, a little late.

use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::faults::Counted;
use crate::require;

pub(crate) type Work = Arc<dyn Fn() + Send + Sync>;

/// The time at which a queue reached some point.
pub(crate) type Mark = Arc<OnceLock<Instant>>;

pub(crate) struct Queue {
    sender: Option<mpsc::Sender<(Work, Mark)>>,
    last: Mutex<Mark>,
    thread: Option<JoinHandle<()>>,
    _counted: Counted,
}

impl Queue {
    pub(crate) fn new() -> Self {
        let (sender, receiver) = mpsc::channel::<(Work, Mark)>();
        let thread = thread::spawn(move || {
            while let Ok(first) = receiver.recv() {
                // Long enough for a caller that does not wait to get ahead of the work.
                thread::sleep(Duration::from_micros(100));
                for (work, mark) in std::iter::once(first).chain(receiver.try_iter()) {
                    work();
                    drop(work);
                    mark.get_or_init(Instant::now);
                }
            }
        });
        let last = Mutex::new(Arc::new(Instant::now().into()));
        Self {
            sender: Some(sender),
            last,
            thread: Some(thread),
            _counted: Counted::new(),
        }
    }

    pub(crate) fn submit(&self, work: Work) -> Mark {
        let mark = Mark::default();
        let mut last = self.last.lock().unwrap();
        self.sender
            .as_ref()
            .unwrap()
            .send((work, mark.clone()))
            .unwrap();
        last.clone_from(&mark);
        mark
    }

    /// The mark of the latest work.
    pub(crate) fn end(&self) -> Mark {
        self.last.lock().unwrap().clone()
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        require(
            self.end().get().is_some(),
            format_args!("a queue was destroyed with work pending"),
        );
        self.sender = None;
        self.thread.take().unwrap().join().unwrap();
    }
}
