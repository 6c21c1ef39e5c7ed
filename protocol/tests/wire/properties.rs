//! What holds for any frames and any bytes. The seed is fixed, so every run tries the same cases.

use crate::examples::ENTRIES;
use crate::{deframe, hex, message};
use motetrace_protocol::frame::{Ack, Clock, Command, Frame, Hello, Part, Pulse, Records, Short};
use motetrace_protocol::record::{Body, Reader, Record};
use motetrace_protocol::table::{Entry, entries};
use motetrace_protocol::uart::{self, Deframer};
use motetrace_protocol::{MAX_RECORD_BYTES, VERSION};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Favours the bytes that mean something to COBS, the table and the records.
fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![0..4u8, 0xf0..=0xffu8, any::<u8>()]
}

/// Gives varints of every length.
fn number() -> impl Strategy<Value = u32> {
    (any::<u32>(), 0..32).prop_map(|(bits, shift)| bits >> shift)
}

/// Owns what a frame of any kind borrows.
#[derive(Debug)]
struct Fields {
    kind: u8,
    numbers: [u32; 6],
    bytes: Vec<u8>,
}

impl Fields {
    fn any(most_bytes: usize) -> impl Strategy<Value = Self> {
        (0..8u8, proptest::array::uniform6(number()), vec(byte(), 0..=most_bytes))
            .prop_map(|(kind, numbers, bytes)| Self { kind, numbers, bytes })
    }

    fn frame(&self) -> Frame<'_> {
        let [node, boot, small, wraps, sent, dropped] = self.numbers;
        let (node, boot, stamp, records) = (node as u16, boot as u16, small as u8, &self.bytes[..]);
        let [a, b, c] = [wraps, sent, dropped].map(|number| number as u16);
        match self.kind {
            0 => {
                let clock = Clock { cpu: a % 2 == 0, hz: sent, shift: c as u8 };
                let (version, identity, reset) = (VERSION, wraps, stamp);
                Frame::Hello(Hello { version, node, boot, identity, clock, reset })
            }
            1 => {
                let ticks = small as u16;
                Frame::Pulse(Pulse { node, boot, stamp, ticks, wraps, sent, dropped })
            }
            2 => Frame::Records(Records {
                node,
                boot,
                stamp,
                wraps,
                sent,
                dropped,
                age: small,
                records,
            }),
            3 => {
                let records = std::array::from_fn(|n| records.get(n).copied().unwrap_or(0xff));
                Frame::Short(Short { node, boot: stamp, wraps: a, sent: b, dropped: c, records })
            }
            4 => {
                let (identity, sequence, steps) = (wraps, sent, records);
                Frame::Command(Command { node, boot, identity, sequence, safe_point: a, steps })
            }
            5 => Frame::Relayed(records),
            6 => {
                Frame::Part(Part { node, boot: stamp, message: a, index: b as u8, bytes: records })
            }
            _ => Frame::Ack(Ack { node, boot, sequence: sent, status: stamp }),
        }
    }

    fn wire(&self) -> Vec<u8> {
        uart::encode(&self.frame()).unwrap().to_vec()
    }
}

/// Damages each byte of the stream in turn. All frames but the one that owns it must arrive, and
/// nothing else.
fn only_the_touched_frame_is_lost(frames: &[Fields], damage: impl Fn(&mut Vec<u8>, usize)) {
    let wires: Vec<_> = frames.iter().map(Fields::wire).collect();
    let all: Vec<_> = frames.iter().map(|fields| message(&fields.frame())).collect();
    let owners = wires.iter().enumerate().flat_map(|(index, wire)| wire.iter().map(move |_| index));
    for (offset, touched) in owners.enumerate() {
        let mut stream = wires.concat();
        damage(&mut stream, offset);
        let arrived: Vec<_> = deframe(&stream).into_iter().flatten().collect();
        let others = [&all[..touched], &all[touched + 1..]].concat();
        assert!(arrived == all || arrived == others, "at byte {offset}: {arrived:x?}");
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn a_flipped_byte_costs_only_its_frame(frames in vec(Fields::any(40), 1..5), bits in 1..=255u8) {
        for bits in [bits, 1 << (bits % 8)] {
            only_the_touched_frame_is_lost(&frames, |stream, offset| stream[offset] ^= bits);
        }
    }

    #[test]
    fn a_dropped_byte_costs_only_its_frame(frames in vec(Fields::any(40), 1..5)) {
        only_the_touched_frame_is_lost(&frames, |stream, offset| _ = stream.remove(offset));
    }

    #[test]
    fn an_inserted_byte_costs_only_its_frame(frames in vec(Fields::any(40), 1..5), extra in byte()) {
        only_the_touched_frame_is_lost(&frames, |stream, offset| stream.insert(offset, extra));
    }
}

proptest! {
    #![proptest_config(config(512))]

    #[test]
    fn frames_survive_a_uart(frames in vec(Fields::any(MAX_RECORD_BYTES), 1..4)) {
        let mut deframer = Deframer::default();
        for fields in frames {
            let wire = fields.wire();
            prop_assert_eq!(wire.len(), message(&fields.frame()).len() + 5);
            for &byte in &wire[..wire.len() - 1] {
                prop_assert_eq!(deframer.push(byte), None);
            }
            prop_assert_eq!(deframer.push(0), Some(Ok(fields.frame())));
        }
    }

    #[test]
    fn records_keep_their_ids_times_and_arguments(
        wraps: u32,
        points in vec((prop_oneof![0..0xf0u16, 0xf000..0xfc00u16], any::<u16>(), any::<[u8; 32]>()), 0..8),
    ) {
        let size = |id: u16| (id % 33) as u8;
        let (mut time, mut bytes, mut expected) = (u64::from(wraps) << 16, vec![], vec![]);
        for &(id, ticks_later, ref arguments) in &points {
            let arguments = &arguments[..size(id).into()];
            time += u64::from(ticks_later);
            bytes.extend(&id.to_be_bytes()[usize::from(id < 0xf0)..]);
            bytes.extend((time as u16).to_le_bytes());
            bytes.extend(arguments);
            expected.push(Ok(Record { time, body: Body::TracePoint { id, arguments } }));
        }
        let read: Vec<_> = Reader::new(&bytes, wraps, |id| Some(size(id))).collect();
        prop_assert_eq!(read, expected);
    }

    #[test]
    fn a_frame_gets_through_after_any_noise(
        noise in prop_oneof![vec(byte(), 0..600), vec(1..=255u8, 0..600)],
        fields in Fields::any(40),
    ) {
        let last = deframe(&[noise, fields.wire()].concat()).pop();
        prop_assert_eq!(last, Some(Ok(message(&fields.frame()))));
    }

    /// Noise alone would hardly ever get past the CRC.
    #[test]
    fn any_message_with_a_right_crc_has_one_outcome(kind in 0..10u8, rest in vec(byte(), 0..24)) {
        let wire = uart::encode_message(&[vec![kind], rest].concat()).unwrap();
        let outcomes = deframe(&wire);
        prop_assert_eq!(outcomes.len(), 1);
        prop_assert_eq!(outcomes[0] == Err(uart::Error::UnknownKind(kind)), kind > 7);
    }

    #[test]
    fn any_bytes_give_records_and_at_most_a_last_error(bytes in vec(byte(), 0..256), wraps: u32) {
        let argument_bytes = |id| (id % 16 != 3).then_some((id % 5) as u8);
        let read: Vec<_> = Reader::new(&bytes, wraps, argument_bytes).collect();
        prop_assert!(read.iter().rev().skip(1).all(Result::is_ok));
        prop_assert!(read.iter().flatten().count() <= bytes.len() / 3);
    }

    #[test]
    fn any_bytes_give_entries_and_at_most_a_last_error(
        table in prop_oneof![vec(byte(), 0..200), damaged_table()],
    ) {
        let read: Vec<_> = entries(&table).collect();
        prop_assert!(read.iter().rev().skip(1).all(Result::is_ok));
        for entry in read {
            match entry {
                Ok(Entry::TracePoint(point)) => {
                    let size: u8 = point.arguments().map(|(_, ty)| ty.size()).sum();
                    prop_assert_eq!(size, point.flash[0]);
                }
                Ok(Entry::Enum(names)) => prop_assert!(names.variants().count() < table.len() / 2),
                _ => {}
            }
        }
    }
}

/// Gets further into an entry than noise does.
fn damaged_table() -> impl Strategy<Value = Vec<u8>> {
    vec((any::<Index>(), byte()), 1..4).prop_map(|changes| {
        let mut table = hex(&ENTRIES.join(" "));
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut table) = byte);
        table
    })
}
