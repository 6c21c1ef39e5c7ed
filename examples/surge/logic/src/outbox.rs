//! The packets that wait for the parent. Readings go first, and traces fill the time between.

use crate::packet::{Header, Kind};
use crate::tree::BASE;
use heapless::{Deque, HistoryBuf, Vec};
use motetrace::{radio, trace};

const TRACE_BYTES: usize = 96;
/// A packet comes again within so many periods, or not at all. Later, its origin has restarted.
const DUPLICATE_PERIODS: u16 = 2;

pub struct Outbox {
    node: u16,
    readings: Deque<(Header, [u8; 2]), 24>,
    traces: Deque<(Header, Vec<u8, TRACE_BYTES>), 6>,
    trace_seq: u16,
    /// The first trace is this node's own, and no parent has answered it.
    must_resend: bool,
    /// The latest packets that came, each with its period.
    seen: HistoryBuf<(Header, u16), 16>,
    period: u16,
}

impl Outbox {
    pub fn new(node: u16) -> Self {
        let (readings, traces, seen) = (Deque::new(), Deque::new(), HistoryBuf::new());
        Self { node, readings, traces, trace_seq: 0, must_resend: false, seen, period: 0 }
    }

    /// Call it once a period.
    pub fn tick(&mut self) {
        self.period = self.period.wrapping_add(1);
    }

    /// Takes a child's packet, unless it is a repeat after a lost acknowledgement.
    pub fn receive(&mut self, header: Header, body: &[u8]) {
        let is_recent = |period| self.period.wrapping_sub(period) <= DUPLICATE_PERIODS;
        if self.seen.iter().any(|&(seen, period)| seen == header && is_recent(period)) {
            return;
        }
        self.seen.write((header, self.period));
        let Some(hops) = header.hops.checked_add(1) else { return };
        let header = Header { hops, ..header };
        if let (Kind::Reading, &[low, high]) = (header.kind, body) {
            self.add_reading(header, u16::from_le_bytes([low, high]));
        } else if let (Kind::Trace, Ok(body)) = (header.kind, Vec::from_slice(body)) {
            // A trace point here would make traces of traces. The host counts what finds no room.
            let _ = self.traces.push_back((header, body));
        }
    }

    pub fn add_reading(&mut self, header: Header, reading: u16) {
        let Header { origin, seq, hops, .. } = header;
        if self.node == BASE {
            trace!(arrive, origin: u16, seq: u16, reading: u16, hops: u8);
        } else if self.readings.push_back((header, reading.to_le_bytes())).is_err() {
            trace!(discard, origin: u16, seq: u16, level = warn);
        } else if hops > 0 {
            trace!(forward, origin: u16, seq: u16);
        }
    }

    /// The packet to send now. Ask only with a route: until then motetrace keeps the records.
    pub fn next(&mut self) -> Option<(Header, &[u8])> {
        if let Some((header, reading)) = self.readings.front() {
            return Some((*header, reading));
        }
        if self.traces.is_empty()
            && let Some(packet) = radio::next_packet(&mut [0; TRACE_BYTES])
        {
            self.trace_seq = self.trace_seq.wrapping_add(1);
            let header =
                Header { kind: Kind::Trace, origin: self.node, seq: self.trace_seq, hops: 0 };
            self.traces.push_back((header, Vec::from_slice(packet).ok()?)).ok()?;
        }
        self.must_resend = self.must_resend && !radio::may_resend();
        let first = self.traces.front().filter(|_| !self.must_resend);
        first.map(|(header, packet)| (*header, packet.as_slice()))
    }

    /// The parent has the first packet of this kind.
    pub fn remove(&mut self, kind: Kind) {
        match kind {
            Kind::Reading => drop(self.readings.pop_front()),
            Kind::Trace => drop(self.traces.pop_front()),
            Kind::Beacon => {}
        }
    }

    /// The parent has not answered the first packet of this kind, so it waits for another.
    pub fn keep(&mut self, kind: Kind) {
        let is_own = self.traces.front().is_some_and(|(header, _)| header.hops == 0);
        self.must_resend |= kind == Kind::Trace && is_own;
    }

    /// On the base station, passes a trace on to the UART if that has room.
    pub fn relay_trace(&mut self) {
        if self.traces.front().is_some_and(|(_, packet)| radio::relay(packet)) {
            self.traces.pop_front();
        }
    }
}
