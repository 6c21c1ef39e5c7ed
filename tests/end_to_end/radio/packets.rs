//! What the firmware puts into packets, read with the protocol's crate alone.

use super::*;
use crate::books::each_frame;
use crate::built_c;
use motetrace_events::Kind;
use motetrace_lab::Trace;
use motetrace_protocol::frame::{Frame, Part, Records};
use motetrace_protocol::record::{Body, Reader};
use motetrace_protocol::table::Entry;
use motetrace_protocol::uart;

struct Sent {
    boot: u8,
    seq: usize,
    ticks: u64,
    left_at: Duration,
    after_reset: bool,
}

/// Checks that postcard gives the same bytes, and that the totals place each record.
fn records(firmware: &Firmware, packets: &[(Duration, Vec<u8>)]) -> Vec<Sent> {
    let size = |id| {
        firmware.image.table.as_ref().unwrap().entries().find_map(|entry| match entry {
            Entry::TracePoint(point) if point.id == id => Some(point.flash[0]),
            _ => None,
        })
    };
    let (mut all, mut message, mut parts) = (Vec::new(), Vec::new(), 0);
    for (left_at, packet) in packets {
        let mut frame = uart::decode_message(packet).unwrap();
        assert_eq!(uart::encode(&frame), uart::encode_message(packet));
        if let Frame::Part(part) = frame {
            assert_eq!(part.index & !Part::LAST, parts);
            message.truncate(if parts == 0 { 0 } else { usize::MAX });
            message.extend(part.bytes);
            parts = if part.index < Part::LAST { parts + 1 } else { 0 };
            if parts > 0 {
                continue;
            }
            assert_eq!(part.message, uart::checksum(&message));
            frame = uart::decode_message(&message).unwrap();
        }
        let (boot, wraps, first, bytes, age) = match &frame {
            Frame::Records(r) => (r.boot as u8, r.wraps, r.sent + r.dropped, r.records, r.age),
            Frame::Short(s) => {
                (s.boot, s.wraps.into(), (s.sent + s.dropped).into(), &s.records[..], 1)
            }
            _ => continue,
        };
        for (seq, record) in (first as usize..).zip(Reader::new(bytes, wraps, size)) {
            let record = record.unwrap();
            assert!(matches!(record.body, Body::TracePoint { arguments, .. }
                if arguments[..2] == (seq as u16).to_le_bytes()));
            let after_reset = age == Records::AFTER_RESET;
            all.push(Sent { boot, seq, ticks: record.time, left_at: *left_at, after_reset });
        }
    }
    all
}

fn have_their_times(sent: &[Sent], recording: &Recording) {
    let offset = |record: &Sent| recording.emitted[record.seq] as i64 - 8 * record.ticks as i64;
    let furthest = sent.iter().map(|record| offset(record).abs_diff(offset(&sent[0]))).max();
    assert!(furthest.unwrap() <= 8 + 2);
}

#[test]
fn records_of_any_size_gather_in_packets_of_any_size() {
    for (payload, ring, least_per_packet) in [(20, 256, 0.5), (40, 64, 1.3), (120, 1024, 3.0)] {
        let firmware = built_c(node(payload, 600).with("RING", ring));
        let recording = run(&firmware, STEADY, 30);
        let packets = sent_packets(&recording);
        assert!(packets.iter().all(|(_, packet)| packet.len() <= payload.into()));
        let sent = records(&firmware, &packets);
        have_their_times(&sent, &recording);
        assert!(sent.iter().map(|record| record.seq).eq(0..sent.len()), "{payload}");
        assert!(recording.emitted_at[sent.len() - 1] > Duration::from_secs(26));
        let per_packet = sent.len() as f64 / packets.len() as f64;
        assert!(per_packet > least_per_packet, "{payload}: {per_packet}");
        for record in &sent {
            assert!(record.left_at - recording.emitted_at[record.seq] < crate::ms(3600));
        }
    }
}

#[test]
fn no_minute_has_more_packets_than_the_budget() {
    for (payload, role) in [(20, FLOODS), (100, FLOODS), (100, RESENDS)] {
        let firmware = built_c(node(payload, 40));
        let recording = run(&firmware, role, 70);
        let packets = sent_packets(&recording);
        assert!(packets.len() >= 45, "{}", packets.len());
        assert!(packets.windows(41).all(|run| run[40].0 - run[0].0 > Duration::from_secs(60)));
        have_their_times(&records(&firmware, &packets), &recording);
    }
}

#[test]
fn the_latest_records_are_kept_until_a_route_returns() {
    let firmware = built_c(node(100, 120));
    let recording = run(&firmware, LOSES_ITS_ROUTE, 55);
    let sent = records(&firmware, &sent_packets(&recording));
    have_their_times(&sent, &recording);
    let after = &sent[sent.partition_point(|record| record.left_at.as_secs() < 45)..];
    assert!(after.windows(2).all(|pair| pair[1].seq == pair[0].seq + 1));
    let oldest = recording.emitted_at[after[0].seq].as_secs();
    assert!((30..42).contains(&oldest), "{oldest}");
}

#[test]
fn the_next_boot_sends_what_a_watchdog_has_cut_short() {
    for payload in [20, 100] {
        let firmware = built_c(node(payload, 600));
        let recording = run(&firmware, HANGS, 30);
        let sent = records(&firmware, &sent_packets(&recording));
        let (first, second) = sent.split_at(sent.partition_point(|record| record.boot == 1));
        let emitted = recording.emitted_at.partition_point(|time| time.as_secs() < 21);
        assert!(first.iter().map(|record| record.seq).eq(0..emitted));
        assert!(first[emitted - 10..].iter().all(|record| record.after_reset));
        assert!(second.len() > 5 && second.iter().all(|record| !record.after_reset));
    }
}

#[test]
fn a_flight_recorder_sends_records_only_at_its_trigger() {
    let firmware = built_c(node(100, 120).with("MODE", "recorder"));
    let recording = run(&firmware, TRIGGERS, 65);
    let packets = sent_packets(&recording);
    assert!(packets[2..].iter().all(|(time, _)| (50..56).contains(&time.as_secs())));
    let sent = records(&firmware, &packets);
    have_their_times(&sent, &recording);
    let times = [&sent[0], sent.last().unwrap()].map(|r| recording.emitted_at[r.seq].as_secs());
    assert!(times[0] < 47 && times[1] >= 49, "{times:?}");
}

#[test]
fn frequent_triggers_leave_turns_for_records() {
    for mode in ["stream", "recorder"] {
        let firmware = built_c(node(100, 60).with("MODE", mode));
        let sent = records(&firmware, &sent_packets(&run(&firmware, KEEPS_TRIGGERING, 20)));
        assert!(sent.len() > 25, "{mode}: {}", sent.len());
    }
}

#[test]
fn a_base_station_frames_the_packets_of_others_and_its_own() {
    let firmware = built_c(node(20, 1));
    let recording = run(&firmware, RELAYS, 3);
    let (wire, mut relayed, mut own) = (recording.wire(), Vec::new(), Vec::new());
    each_frame(&wire, |frame, place| {
        assert_eq!(uart::encode(&frame).unwrap()[..], wire[place]);
        match frame {
            Frame::Relayed(packet) => relayed.push(packet.to_vec()),
            _ => own.push((
                Duration::ZERO,
                postcard::to_slice(&frame, &mut [0; 120]).unwrap().to_vec(),
            )),
        }
    });
    assert_eq!(relayed, Vec::from_iter((1..=120).map(|length| Vec::from_iter((0..length).rev()))));
    let sent = records(&firmware, &own);
    have_their_times(&sent, &recording);
    assert!(sent.last().unwrap().seq + 2 >= recording.emitted.len());
}

#[test]
fn a_base_stations_own_trace_is_a_cables_also_as_a_recorder_and_across_a_watchdog() {
    for (mode, role, seconds, boots) in [("stream", HANGS, 25, 2), ("recorder", TRIGGERS, 50, 1)] {
        let firmware = built_c(node(20, 30).with("MODE", mode).with("BAUD", 230_400));
        let recording = firmware.run(CABLED | role, crate::ms(seconds * 1000 + 100)).unwrap();
        let trace = Trace::decode(&firmware, &recording.arrivals);
        let total = trace.summary.total();
        assert_eq!((total.boots, total.lost, &*trace.notices), (boots, 0, &[][..]), "{mode}");
        assert_eq!(total.events + total.dropped, recording.emitted.len() as u64);
        let events = trace.items.iter().filter(|item| matches!(item.kind, Kind::Event(_)));
        for (item, truth) in events.rev().zip(recording.emitted_at.iter().rev()) {
            assert!(item.time.unwrap().abs_diff(*truth) <= item.error.unwrap(), "{item:?}");
        }
    }
}
