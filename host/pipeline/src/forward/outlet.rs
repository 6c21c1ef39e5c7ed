//! A queue and a thread for one consumer, so that the run need not wait for it.

use std::io::Write;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// So much may wait, and as much again may be being written.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    is_closed: bool,
    has_ended: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, condition: impl Fn(&Queue) -> bool) -> MutexGuard<'_, Queue> {
        self.changed
            .wait_while(self.lock(), |it| condition(it))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it lets the consumer have the rest, and then the end.
pub struct Outlet(Arc<Shared>);

impl Outlet {
    pub fn new(mut consumer: impl Write + Send + 'static) -> std::io::Result<Self> {
        let outlet = Self(Arc::default());
        let shared = outlet.0.clone();
        std::thread::Builder::new().spawn(move || {
            loop {
                let bytes = std::mem::take(
                    &mut shared.wait_while(|it| it.bytes.is_empty() && !it.is_closed).bytes,
                );
                shared.changed.notify_all();
                if bytes.is_empty() || consumer.write_all(&bytes).is_err() {
                    break;
                }
            }
            drop(consumer);
            shared.lock().has_ended = true;
            shared.changed.notify_all();
        })?;
        Ok(outlet)
    }

    /// Whether the consumer is gone.
    pub fn has_ended(&self) -> bool {
        self.0.lock().has_ended
    }

    /// If it `may_wait`, there always is in the end.
    pub fn has_room(&self, may_wait: bool) -> bool {
        let is_full = |queue: &Queue| queue.bytes.len() >= MAX_BYTES && !queue.has_ended;
        !is_full(&self.0.wait_while(|it| may_wait && is_full(it)))
    }

    pub fn send(&self, bytes: &[u8]) {
        let mut queue = self.0.lock();
        if queue.bytes.is_empty() {
            self.0.changed.notify_all();
        }
        queue.bytes.extend(bytes);
    }

    pub fn close(&self) {
        self.0.lock().is_closed = true;
        self.0.changed.notify_all();
    }

    /// Gives whether all was written in that time, or the consumer is gone.
    pub fn wait_for_end(&self, patience: Duration) -> bool {
        let waited = self.0.changed.wait_timeout_while(self.0.lock(), patience, |it| !it.has_ended);
        waited.is_ok_and(|(queue, _)| queue.has_ended)
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        self.close();
    }
}
