//! A node with a radio that the test drives. Trace points record into `motetrace::mock`.

use crate::mac::{ATTEMPTS, BROADCAST, MAX_FRAME, Radio};
use crate::packet::Kind::{Beacon, Reading, Trace};
use crate::packet::{Header, Kind};
use crate::tree::Tree;
use crate::{Node, PERIOD, SOON, Time};
use std::collections::VecDeque;

#[derive(Default)]
struct FakeRadio {
    loaded: Vec<u8>,
    sent: Vec<Vec<u8>>,
    incoming: VecDeque<Vec<u8>>,
    is_busy: bool,
    is_unheard: bool,
}

impl Radio for FakeRadio {
    fn load(&mut self, frame: &[u8]) {
        self.loaded = frame.into();
    }

    fn send_if_clear(&mut self) -> bool {
        if !self.is_busy {
            self.sent.push(self.loaded.clone());
            if self.loaded[0] & 0x20 != 0 && !self.is_unheard {
                self.incoming.push_back(vec![0x02, 0x00, self.loaded[2]]);
            }
        }
        !self.is_busy
    }

    fn has_frame(&mut self) -> bool {
        !self.incoming.is_empty()
    }

    fn receive<'a>(&mut self, buffer: &'a mut [u8; MAX_FRAME]) -> Option<&'a [u8]> {
        let frame = self.incoming.pop_front()?;
        buffer[..frame.len()].copy_from_slice(&frame);
        Some(&buffer[..frame.len()])
    }
}

struct Mote {
    node: Node<FakeRadio>,
    now: Time,
}

impl Mote {
    /// Node 4, whose parent is node 1. Its counter is about to wrap.
    fn new() -> Self {
        let now = Time(65_000);
        let mut mote = Self { node: Node::new(4, FakeRadio::default(), now), now };
        mote.hear(Beacon, 1, 0, &[]);
        mote.run(0);
        assert_eq!(traced(), ["join parent=1 depth=2"]);
        mote
    }

    fn radio(&mut self) -> &mut FakeRadio {
        &mut self.node.mac.radio
    }

    fn hear(&mut self, kind: Kind, origin: u16, seq: u16, body: &[u8]) {
        let header = Header { kind, origin, seq, hops: 1 }.to_bytes();
        let frame = [&[0x61, 0x88, 0, 0x22, 0, 4, 0, 7, 0], &header[..], body].concat();
        self.radio().incoming.push_back(frame);
    }

    /// Gives the destination, the kind and the origin of each frame but beacons that left meanwhile.
    fn run(&mut self, ticks: u16) -> Vec<(u16, Kind, u16)> {
        let end = self.now + ticks;
        while let deadline = self.node.step(self.now, || Some(300))
            && end.has_reached(deadline)
        {
            self.now = if self.now.has_reached(deadline) { self.now } else { deadline };
        }
        self.now = end;
        let sent = self.radio().sent.drain(..).map(|frame| {
            let (header, _) = Header::parse(&frame[9..]).unwrap();
            (u16::from_le_bytes([frame[5], frame[6]]), header.kind, header.origin)
        });
        sent.filter(|&(to, ..)| to != BROADCAST).collect()
    }
}

fn traced() -> Vec<String> {
    motetrace::mock::take().iter().map(ToString::to_string).collect()
}

#[test]
fn a_frame_is_as_ieee_802_15_4_has_it() {
    let mut mote = Mote::new();
    mote.hear(Reading, 8, 0x0102, &[0x2C, 0x01]);
    mote.run(0);
    let frame = &mote.radio().loaded;
    assert_eq!(frame[..2], [0x61, 0x88]);
    assert_eq!(frame[3..], [0x22, 0, 1, 0, 4, 0, 1, 8, 0, 0x02, 0x01, 2, 0x2C, 0x01]);
}

#[test]
fn each_period_a_reading_goes_to_the_parent() {
    let mut mote = Mote::new();
    mote.run(PERIOD * 3 / 2);
    traced();
    for _ in 0..3 {
        assert_eq!(mote.run(PERIOD), [(1, Reading, 4)]);
    }
    assert_eq!(traced()[2], "send origin=4 seq=3 reading=300");
}

#[test]
fn a_repeat_is_not_forwarded_but_a_restarted_nodes_packet_is() {
    let mut mote = Mote::new();
    for seq in [0, 1, 0] {
        mote.hear(Reading, 8, seq, &[0, 0]);
    }
    mote.run(SOON);
    assert_eq!(traced(), ["forward origin=8 seq=0", "forward origin=8 seq=1"]);
    (0..4).for_each(|_| drop(mote.run(PERIOD)));
    mote.hear(Reading, 8, 0, &[0, 0]);
    assert!(mote.run(SOON).contains(&(1, Reading, 8)));
}

#[test]
fn nothing_leaves_on_a_busy_channel_and_then_readings_pass_traces() {
    let mut mote = Mote::new();
    mote.radio().is_busy = true;
    for (kind, origin) in [(Reading, 5), (Trace, 6), (Trace, 7), (Reading, 8)] {
        mote.hear(kind, origin, 0, &[0, 0]);
    }
    assert_eq!(mote.run(SOON), []);
    mote.radio().is_busy = false;
    assert_eq!(mote.run(SOON), [(1, Reading, 5), (1, Reading, 8), (1, Trace, 6), (1, Trace, 7)]);
}

#[test]
fn a_packet_that_the_parent_never_answers_waits_for_another() {
    let mut mote = Mote::new();
    mote.radio().is_unheard = true;
    mote.hear(Reading, 8, 0, &[0, 0]);
    assert_eq!(mote.run(3 * SOON), [(1, Reading, 8); ATTEMPTS as usize]);
    mote.radio().is_unheard = false;
    mote.hear(Beacon, 3, 0, &[]);
    assert_eq!(mote.run(SOON / 2), [(3, Reading, 8)]);
    assert_eq!(traced()[1..], ["leave parent=1", "join parent=3 depth=2"]);
}

#[test]
fn a_frame_that_is_cut_short_or_foreign_is_ignored() {
    let mut mote = Mote::new();
    mote.hear(Reading, 8, 0, &[0, 0]);
    let whole = mote.radio().incoming.pop_back().unwrap();
    mote.radio().incoming.extend((0..whole.len()).map(|length| whole[..length].to_vec()));
    mote.radio().incoming.push_back(vec![0xFF; MAX_FRAME]);
    mote.hear(Trace, 8, 0, &[0; 110]);
    assert_eq!(mote.run(SOON), []);
}

#[test]
fn a_parent_is_given_up_only_for_a_nearer_one() {
    let mut tree = Tree::new(4);
    for (neighbour, round, depth) in [(7, 1, 3), (1, 1, 1), (3, 2, 1), (5, 3, 3)] {
        tree.hear(neighbour, round, depth);
    }
    assert_eq!(traced(), ["join parent=7 depth=4", "join parent=1 depth=2"]);
}

#[test]
fn an_orphan_takes_a_deeper_parent_only_if_that_cannot_be_its_descendant() {
    let mut tree = Tree::new(4);
    tree.hear(1, 10, 1);
    tree.hear(1, 10, u8::MAX);
    tree.hear(7, 10, 3);
    assert_eq!((tree.parent(), tree.beacon()), (None, (10, u8::MAX)));
    tree.hear(5, 11, 3);
    assert_eq!((tree.parent(), tree.beacon()), (Some(5), (11, 4)));
}

#[test]
fn the_tree_forms_again_when_the_base_station_restarts() {
    let mut tree = Tree::new(1);
    tree.hear(0, 500, 0);
    for round in 0..12 {
        tree.tick();
        tree.hear(0, round, 0);
    }
    assert_eq!(traced(), ["join parent=0 depth=1", "leave parent=0", "join parent=0 depth=1"]);
}
