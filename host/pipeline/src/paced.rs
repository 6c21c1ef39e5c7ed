//! Plays a stored run at the speed of its times.

use crate::View;
use motetrace_events::{Item, Output};
use std::io;
use std::time::{Duration, Instant};

/// A view that shows each item when it is due.
pub struct Paced<'a> {
    view: &'a mut dyn View,
    speed: f64,
    /// The run's first time, and when that was shown.
    origin: Option<(Duration, Instant)>,
}

impl<'a> Paced<'a> {
    /// At a `speed` of 2 it takes half as long.
    pub fn new(view: &'a mut dyn View, speed: f64) -> Self {
        Self { view, speed, origin: None }
    }
}

impl View for Paced<'_> {
    fn begin_input(&mut self, name: &str) {
        self.origin = None;
        self.view.begin_input(name);
    }

    fn show(&mut self, output: &Output) -> io::Result<()> {
        if let Output::Item(Item { time: Some(time), .. }) = *output {
            let (first, start) = *self.origin.get_or_insert_with(|| (time, Instant::now()));
            let due =
                Duration::try_from_secs_f64(time.saturating_sub(first).as_secs_f64() / self.speed);
            if let Some(early) = due.unwrap_or(Duration::MAX).checked_sub(start.elapsed()) {
                self.view.pause()?;
                std::thread::sleep(early);
            }
        }
        self.view.show(output)
    }

    fn pause(&mut self) -> io::Result<()> {
        self.view.pause()
    }

    fn port(&mut self, node: u16, path: &str) -> io::Result<()> {
        self.view.port(node, path)
    }
}
