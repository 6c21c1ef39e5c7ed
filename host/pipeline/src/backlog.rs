//! Keeps what a slow terminal has yet to show, up to a limit.

use crate::View;
use crate::queue::Sender;
use motetrace_events::{Fact, Gauge, Item, Kind, Output, Severity, Value};
use std::io;

/// More than a second of 250 full ports, which the decoder may give at once.
pub const MAX_BYTES: usize = 64 << 20;
/// Notices matter more than items and are rare, so they may go past the limit.
const NOTICE_BYTES: usize = 1 << 20;
const BATCH: usize = 512;

/// A view that never waits. What does not fit is left out, and a warning says so at its place.
pub struct Backlog {
    queue: Sender<Output>,
    limit: usize,
    batch: Vec<Output>,
    batch_bytes: usize,
    left_out: u64,
    is_saved: bool,
    /// That of the view behind it.
    pub gauge: Option<Gauge>,
}

impl Backlog {
    pub fn new(queue: Sender<Output>, limit: usize, is_saved: bool) -> Self {
        Self { queue, limit, batch: Vec::new(), batch_bytes: 0, left_out: 0, is_saved, gauge: None }
    }

    fn waiting(&self) -> usize {
        self.queue.load() + self.batch_bytes
    }

    fn push(&mut self, output: Output) {
        self.batch_bytes += size(&output);
        self.batch.push(output);
    }

    fn own_up(&mut self) {
        let count = std::mem::take(&mut self.left_out);
        if count > 0 {
            let message = format!("the output is too slow, so {count} items are not shown");
            let help = match self.is_saved {
                true => "the capture file has them all, for `motetrace replay`",
                false => "save the run with -o, or send the output to a file",
            };
            self.push(Severity::Warning.notice(message).help(help).into());
        }
    }

    fn send(&mut self) {
        self.queue.send(std::mem::take(&mut self.batch), std::mem::take(&mut self.batch_bytes));
    }
}

/// About how much memory it takes.
fn size(output: &Output) -> usize {
    let own = match output {
        Output::Notice(notice) => notice.message.len(),
        Output::Item(Item { kind: Kind::Event(event), .. }) => {
            size_of::<Value>() * event.values.len()
        }
        Output::Item(Item { kind: Kind::Text(text), .. }) => text.text.len(),
        Output::Item(Item { kind: Kind::Packet(packet), .. }) => {
            packet.bytes.len() + size_of_val(&packet.header[..])
        }
        _ => 0,
    };
    size_of::<Output>() + own
}

impl View for Backlog {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        let limit = match output {
            Output::Fact(Fact::Node { .. }) => self.limit,
            Output::Fact(_) | Output::Progress(_) => return Ok(()),
            Output::Notice(_) => self.limit + NOTICE_BYTES,
            // One long hole reads better than many short ones.
            _ if self.left_out > 0 => self.limit / 2,
            _ => self.limit,
        };
        if self.waiting() >= limit {
            self.left_out += 1;
            return Ok(());
        }
        self.own_up();
        self.push(output.clone());
        if self.batch.len() >= BATCH {
            self.send();
        }
        Ok(())
    }

    fn pause(&mut self) -> io::Result<()> {
        if self.waiting() < self.limit / 2 {
            self.own_up();
        }
        self.send();
        Ok(())
    }

    fn gauge(&self) -> Option<Gauge> {
        self.gauge.clone()
    }
}

impl Drop for Backlog {
    fn drop(&mut self) {
        self.own_up();
        self.send();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use motetrace_events::{Node, Text};

    #[test]
    fn what_does_not_fit_is_counted_at_its_place_and_a_notice_still_fits() {
        let line = |node| {
            let (node, kind) = (Node::Id(node), Kind::Text(Text::default()));
            Output::Item(Item::new(node, None, kind))
        };
        let (sender, receiver) = crate::queue::queue();
        let mut backlog = Backlog::new(sender, 3 * size(&line(0)), true);
        let taken = || {
            Vec::from_iter(receiver.burst().unwrap().map(|output| match output {
                Output::Item(item) => item.node.to_string(),
                Output::Notice(notice) => notice.message.replace("the output is too slow, so ", ""),
                other => format!("{other:?}"),
            }))
        };
        let closed = Severity::Note.notice("closed").into();
        for output in (0..10).map(line).chain([closed]).chain((10..12).map(line)) {
            backlog.show(&output).and(backlog.pause()).unwrap();
        }
        assert_eq!(taken(), ["0", "1", "2", "7 items are not shown", "closed"]);
        backlog.show(&line(12)).unwrap();
        drop(backlog);
        assert_eq!(taken(), ["2 items are not shown", "12"]);
    }
}
