//! Hands batches to another thread, and knows how much that has yet to deal with.
//!
//! It never blocks a sender, since each has its own answer to a receiver that falls behind.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

#[derive(Clone)]
pub struct Sender<T> {
    batches: mpsc::Sender<(Vec<T>, usize)>,
    load: Arc<AtomicUsize>,
}

pub struct Receiver<T> {
    batches: mpsc::Receiver<(Vec<T>, usize)>,
    load: Arc<AtomicUsize>,
}

pub fn queue<T>() -> (Sender<T>, Receiver<T>) {
    let ((sender, receiver), load) = (mpsc::channel(), Arc::<AtomicUsize>::default());
    (Sender { batches: sender, load: load.clone() }, Receiver { batches: receiver, load })
}

impl<T> Sender<T> {
    /// The weight of all that waits.
    pub fn load(&self) -> usize {
        self.load.load(Ordering::Relaxed)
    }

    pub fn send(&self, batch: Vec<T>, weight: usize) {
        if !batch.is_empty() {
            self.load.fetch_add(weight, Ordering::Relaxed);
            // If nobody listens any more, the run is about to be over.
            let _ = self.batches.send((batch, weight));
        }
    }
}

impl<T> Receiver<T> {
    /// Waits for a batch, and gives it and those that follow at once. `None` when no sender is left.
    pub fn burst(&self) -> Option<impl Iterator<Item = T>> {
        let first = self.batches.recv().ok()?;
        Some([first].into_iter().chain(self.batches.try_iter()).flat_map(|(batch, weight)| {
            self.load.fetch_sub(weight, Ordering::Relaxed);
            batch
        }))
    }
}
