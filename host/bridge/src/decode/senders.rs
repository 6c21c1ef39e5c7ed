//! Hands what a source's link finds to the node that it is from.

use super::clock::{Arrival, BATCH_NS, Delay, Estimate};
use super::link::{Link, Piece, Span};
use super::motes::Motes;
use super::{Nanos, Run, baud, duration, nanos};
use crate::steer::Way;
use crate::{Format, Opened};
use motetrace_events::{Gap, Kind, Node, Notice, Place, Severity};
use motetrace_formats::lines::Splitter;
use motetrace_formats::tinyos;
use motetrace_protocol::frame::Frame;
use motetrace_protocol::uart;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// The limit on a serial port's least delay: a frame of USB, and the making of a frame on the mote.
pub const SERIAL_DELAY: Duration = Duration::from_micros(1500);
/// The same for the way to a base station: about seven hops with the radio always on.
pub const RADIO_DELAY: Duration = Duration::from_millis(100);
/// In TinyOS a frame can wait for the packet before its own, and for some of the application's.
const TUNNEL_QUEUE: Nanos = 4;

#[derive(Serialize, Deserialize)]
pub struct Senders {
    pub port: Opened,
    /// The motes at the end of the cable, by their id.
    cabled: BTreeMap<u16, Node>,
    /// Those that speak TinyOS or plain text, and the line that each is in.
    others: BTreeMap<Node, Splitter>,
    /// By the sender of the Active Messages that carry our frames.
    tunnels: BTreeMap<u16, Link>,
    /// Whether the last piece was a loss, which the next would only repeat.
    in_gap: bool,
    pub understood: bool,
}

impl Senders {
    pub fn new(port: &Opened) -> Self {
        let (cabled, others, tunnels, in_gap, understood) = Default::default();
        Self { port: port.clone(), cabled, others, tunnels, in_gap, understood }
    }

    /// Nothing has come from it after `since`.
    pub fn reopen(&mut self, port: &Opened, since: Nanos, motes: &mut Motes, run: &mut Run) {
        self.port = port.clone();
        self.cabled.retain(|&id, node| *node != Node::Id(id) || motes.own(id, port.source));
        self.lose_between(since.min(run.now), run.now, motes, run);
        self.tunnels.clear();
    }

    pub fn finish(&mut self, last: Nanos, run: &mut Run) {
        let time = self.timed(last);
        for (node, splitter) in &mut self.others {
            // A file's last line needs no end, but a live one may have been cut.
            let line = if time.is_some() { splitter.interrupt() } else { splitter.finish() };
            run.emit_line(node, line, time);
        }
    }

    fn least_delay(&self) -> Nanos {
        nanos(self.port.least_delay_ns.map_or(SERIAL_DELAY, Duration::from_nanos))
    }

    /// When a byte left the mote that has no time of its own.
    fn timed(&self, time: Nanos) -> Option<Estimate> {
        let error = Some(self.least_delay().saturating_add(BATCH_NS as Nanos));
        self.port.baud.map(|_| Estimate { time, error }.within(0, Nanos::MAX))
    }

    pub fn take(&mut self, piece: Piece<'_>, time: Nanos, motes: &mut Motes, run: &mut Run) {
        let name = &self.port.name;
        match piece {
            Piece::Frame(Frame::Relayed(message), span) => {
                run.options.radio = true;
                match uart::decode_message(message) {
                    Ok(frame) => self.frame(&frame, span, true, motes, run),
                    Err(uart::Error::Damaged) => run.summary.damaged_frames += 1,
                    Err(other) => self.take(Piece::Unsupported(other), time, motes, run),
                }
            }
            Piece::Frame(frame, span) => self.frame(&frame, span, false, motes, run),
            Piece::TinyOs(version, packet, span) => {
                self.tinyos((version, &packet), span, time, motes, run)
            }
            Piece::Ack => {}
            Piece::Text(byte) => {
                let node = self.anonymous(run);
                self.text(node, &[byte], self.timed(time), run);
            }
            Piece::Unsupported(error) => {
                let severity = match error {
                    uart::Error::UnknownVersion { node, .. } => {
                        motes.unsupported.insert(node);
                        Severity::Error
                    }
                    _ => Severity::Warning,
                };
                run.say(
                    severity.notice(format!("on {name}, {error}")).help("use a newer motetrace"),
                );
            }
            Piece::Damaged => {
                run.summary.damaged_frames += 1;
                return self.lose(time, motes, run);
            }
            Piece::Garbage(bytes) => {
                // Zeros are a break on the line, or the hole that a crashed logger leaves. They are
                // also all that a port makes of a mote that is ten times slower.
                let zeros = !bytes.is_empty() && bytes.iter().all(|&byte| byte == 0);
                if zeros && (self.understood || self.port.baud.is_none()) {
                    return;
                }
                let message = match run.options.format {
                    Some(_) => format!("bytes from {name} are not what --from says"),
                    None => format!("bytes from {name} are neither motetrace, TinyOS nor text"),
                };
                if !run.said.contains(&message) {
                    let help = self.port.baud.map(|baud| baud::advice(bytes, baud, &run.catalogue));
                    run.say(Notice { help, ..Severity::Warning.notice(message) });
                }
                return self.lose(time, motes, run);
            }
            // A run stops at any moment, but a file that ends so may have been cut off.
            Piece::Unfinished if self.port.baud.is_some() => return,
            Piece::Unfinished => {
                return run.say(Severity::Note.notice(format!("{name} ends inside a frame")));
            }
        }
        (self.in_gap, self.understood) = (false, true);
    }

    /// Our motes' totals will say what was lost. For the others, nothing can.
    pub fn lose(&mut self, time: Nanos, motes: &mut Motes, run: &mut Run) {
        self.lose_between(time, time, motes, run);
    }

    fn lose_between(&mut self, time: Nanos, until: Nanos, motes: &mut Motes, run: &mut Run) {
        if std::mem::replace(&mut self.in_gap, true) {
            return;
        }
        self.cabled.values().for_each(|node| motes.suspect_loss(node));
        let (until, time) = (self.port.baud.map(|_| duration(until)), self.timed(time));
        // Beside our frames there is only a banner, unless both travel in TinyOS's.
        let affected = self.cabled.is_empty() || !self.tunnels.is_empty();
        for (node, splitter) in self.others.iter_mut().filter(|_| affected) {
            run.emit_line(node, splitter.interrupt(), time);
            run.emit(node, time, Kind::Gap(Gap { until, lost: None, place: Place::Link }));
        }
    }

    fn frame(
        &mut self,
        frame: &Frame<'_>,
        span: Span,
        radio: bool,
        motes: &mut Motes,
        run: &mut Run,
    ) {
        let Some(id) = motes.sender(frame, run) else { return };
        let over_the_air = run.options.radio_delay_ns.map_or(RADIO_DELAY, Duration::from_nanos);
        let least_ns =
            self.least_delay().saturating_add(if radio { nanos(over_the_air) } else { 0 });
        let Span { began, length, tunnelled } = span;
        let queue_ns = if tunnelled { length.saturating_mul(TUNNEL_QUEUE) } else { 0 };
        let link = Delay { least_ns, queue_ns, radio };
        let arrival = self.port.baud.map(|_| Arrival { began, length, link });
        let Opened { source, name, .. } = &self.port;
        let claim = || motes.claim(id, *source, name, run);
        let node = if radio { &Node::Id(id) } else { self.cabled.entry(id).or_insert_with(claim) };
        run.contacts.hear(node, frame, Way::new(*source, tunnelled, radio));
        motes.receive(node, frame, arrival, radio, run);
    }

    /// The sender of bytes that name none.
    fn anonymous(&self, run: &Run) -> Node {
        // It keeps its name if its port returns under another.
        let known = self.others.keys().next_back().filter(|node| matches!(node, Node::Name(_)));
        match (self.port.node, known) {
            (None, Some(node)) => node.clone(),
            (None, None) if run.source_count > 1 => Node::Name(self.port.name.as_str().into()),
            (node, _) => Node::Id(node.unwrap_or(0)),
        }
    }

    fn tinyos(
        &mut self,
        (version, packet): (tinyos::Version, &[u8]),
        span: Span,
        time: Nanos,
        motes: &mut Motes,
        run: &mut Run,
    ) {
        let message = tinyos::Message::parse(version, packet);
        let node = match message.map(|message| message.source) {
            // Without a radio, TinyOS leaves the sender out, but our frames name it.
            None | Some(0) => match Vec::from_iter(self.cabled.values().take(2))[..] {
                [only] => only.clone(),
                _ => match Vec::from_iter(self.tunnels.keys().take(2))[..] {
                    [&only] => Node::Id(only),
                    _ => self.anonymous(run),
                },
            },
            Some(source) => Node::Id(source),
        };
        let printed = message.and_then(|message| message.printed());
        let tunnelled = message.and_then(|message| Some((message.source, message.tunnelled()?)));
        let event = message.and_then(|message| run.lay_out(&message));
        if run.options.packets || printed.is_none() && tunnelled.is_none() && event.is_none() {
            self.splitter(&node, run);
            run.emit(&node, self.timed(time), Kind::Packet(tinyos::describe(version, packet)));
        }
        if let Some(event) = event {
            self.splitter(&node, run);
            return run.emit(&node, self.timed(time), Kind::Event(event));
        }
        let Some((sender, bytes)) = tunnelled else {
            return self.text(node, printed.unwrap_or_default(), self.timed(time), run);
        };
        let tunnel = self.tunnels.remove(&sender);
        let mut tunnel = tunnel.unwrap_or_else(|| Link::new(Some(Format::Motetrace), 0));
        // They were all ready when the packet began.
        for &byte in bytes {
            tunnel.push(byte, span.began, &mut |piece, _| match piece {
                Piece::Frame(frame, Span { began, .. }) => {
                    self.take(
                        Piece::Frame(frame, Span { began, tunnelled: true, ..span }),
                        time,
                        motes,
                        run,
                    );
                }
                other => self.take(other, time, motes, run),
            });
        }
        self.tunnels.insert(sender, tunnel);
    }

    fn splitter(&mut self, node: &Node, run: &mut Run) -> &mut Splitter {
        // Those of one source all have their times of arrival, and so are in order.
        run.senders = run.senders.saturating_add(self.others.is_empty().into());
        self.others.entry(node.clone()).or_default()
    }

    fn text(&mut self, node: Node, bytes: &[u8], time: Option<Estimate>, run: &mut Run) {
        let splitter = self.splitter(&node, run);
        bytes.iter().for_each(|&byte| run.emit_line(&node, splitter.push(byte), time));
    }
}
