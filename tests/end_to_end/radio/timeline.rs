//! The host's timeline against the simulator's list of what each mote emitted, and when.

use super::air::{CUTS, Field, Heard, NODES, decoder, entries};
use super::{HANGS_CUT_OFF, node, run};
use crate::books::integer;
use crate::{built_c, ms};
use motetrace_bridge::{Content, Control, Entry, Opened};
use motetrace_events::{Item, Kind, Node};
use motetrace_lab::Trace;
use motetrace_protocol::frame::{Frame, Part};
use motetrace_protocol::uart;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::time::Duration;

pub static SMALL: LazyLock<Field> = LazyLock::new(|| Field::new(built_c(node(20, 240))));
pub static LARGE: LazyLock<Field> = LazyLock::new(|| Field::new(built_c(node(60, 120))));

fn boot_at(from: usize, time: Duration) -> usize {
    CUTS[from].partition_point(|&cut| cut <= time.as_secs())
}

/// By node and boot, how many records came before the last frame that arrived whole.
fn least_accounted(field: &Field, heard: &[Heard]) -> BTreeMap<(usize, usize), u64> {
    let mut all = BTreeMap::new();
    let arrived = BTreeSet::from_iter(heard.iter().map(|heard| (heard.from, heard.left)));
    let (mut message, mut whole) = (Vec::new(), true);
    for Heard { from, left, packet, .. } in field.lossless() {
        let mut frame = uart::decode_message(&packet).unwrap();
        if let Frame::Part(part) = frame {
            if part.index & !Part::LAST == 0 {
                (message, whole) = (Vec::new(), true);
            }
            message.extend(part.bytes);
            whole &= arrived.contains(&(from, left));
            if part.index < Part::LAST || !whole {
                continue;
            }
            frame = uart::decode_message(&message).unwrap();
        }
        let before = match frame {
            Frame::Pulse(pulse) => pulse.sent + pulse.dropped,
            Frame::Records(records) => records.sent + records.dropped + 1,
            Frame::Short(short) => u32::from(short.sent + short.dropped + 1),
            _ => continue,
        };
        if arrived.contains(&(from, left)) {
            all.insert((from, boot_at(from, left)), before.into());
        }
    }
    all
}

/// Each node's items must be its records in their order, each once as an event or in a gap. Gives
/// each event's true error, and its bound.
#[track_caller]
fn audit(field: &Field, heard: &[Heard], trace: &Trace) -> Vec<(Duration, Duration)> {
    let (mut accounted, mut errors) = (BTreeMap::new(), Vec::new());
    for (from, recording) in field.recordings.iter().enumerate() {
        let mut boot = None::<usize>;
        for item in trace.items.iter().filter(|item| item.node == Node::Id(NODES[from])) {
            if let Kind::Boot(new) = &item.kind {
                boot = Some(boot.map_or(0, |boot| boot + 1));
                assert_eq!(Some(new.number as usize - 1), boot, "{item:?}");
            }
            let boot = boot.unwrap();
            let next = accounted.entry((from, boot)).or_insert(0);
            match &item.kind {
                Kind::Gap(gap) => *next += gap.lost.unwrap(),
                Kind::Event(event) => {
                    assert_eq!(
                        (integer(event, "seq"), event.boot),
                        (*next as i128, Some(boot as u32 + 1))
                    );
                    let times = &recording.emitted_at;
                    let first = times.partition_point(|&time| boot_at(from, time) < boot);
                    let truth = times[first + *next as usize];
                    errors.push((item.time.unwrap().abs_diff(truth), item.error.unwrap()));
                    *next += 1;
                }
                _ => {}
            }
        }
    }
    // The last frame's records after its first are events, whose places have been checked.
    let least = least_accounted(field, heard);
    assert!(least.keys().eq(accounted.keys()));
    assert!(least.iter().all(|(boot, least)| (*least..least + 9).contains(&accounted[boot])));
    let total = trace.summary.total();
    assert_eq!(total.events + total.lost + total.dropped, accounted.values().sum::<u64>());
    assert!(trace.items.iter().filter(|item| !item.late).is_sorted_by_key(|item| item.time));
    assert_eq!((&*trace.notices, trace.summary.undecoded_frames), (&[][..], 0));
    errors
}

/// The base stations' own frames are not simulated here.
fn decode(field: &Field, heard: &[Heard]) -> Trace {
    let mut trace = field.decode(heard);
    trace.notices.retain(|notice| !notice.message.starts_with("no bytes"));
    trace
}

fn over_many_seeds(field: &Field) {
    let (mut errors, mut totals) = (Vec::new(), [0; 4]);
    for seed in 0..200 {
        let heard = field.lossy(seed);
        let trace = decode(field, &heard);
        println!("seed {seed}");
        errors.extend(audit(field, &heard, &trace));
        let total = trace.summary.total();
        let counts = [total.events, total.lost, total.late, trace.summary.duplicate_frames];
        totals.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    let beyond = errors.iter().filter(|(error, bound)| error > bound).count();
    let [events, lost, late, duplicates] = totals;
    println!("{events} events, {lost} lost, {late} late, {beyond} beyond their bound");
    assert!(lost > events / 5 && duplicates > 1000 && late < events / 20);
    assert!(beyond * 1000 <= errors.len());
}

#[test]
fn loss_duplicates_reordering_and_reboots_leave_each_node_true_in_small_packets() {
    over_many_seeds(&SMALL);
}

#[test]
fn loss_duplicates_reordering_and_reboots_leave_each_node_true_in_large_packets() {
    over_many_seeds(&LARGE);
}

#[test]
fn boots_are_kept_apart_with_no_counter() {
    let field = Field::new(built_c(node(60, 120).with("BOOT_COUNTER", "off")));
    over_many_seeds(&field);
}

#[test]
fn with_no_faults_nothing_is_lost_or_late() {
    for field in [&*SMALL, &*LARGE] {
        let trace = decode(field, &field.lossless());
        let errors = audit(field, &field.lossless(), &trace);
        assert!(errors.iter().all(|&(error, _)| error < ms(30)));
        assert!(trace.gaps().count() == 0 && trace.items.iter().all(|item| !item.late));
    }
}

fn is_records(heard: &Heard) -> bool {
    matches!(uart::decode_message(&heard.packet), Ok(Frame::Records(_)))
}

#[test]
fn a_frame_from_before_a_reboot_stays_in_its_boot_and_is_late_only_after_the_wait() {
    for (delay, is_late) in [(ms(6000), false), (ms(25_000), true)] {
        let mut heard = LARGE.lossless();
        let before = |h: &&mut Heard| h.from == 1 && boot_at(1, h.left) == 0 && is_records(h);
        heard.iter_mut().rfind(before).unwrap().time += delay;
        let (trace, whole) = (decode(&LARGE, &heard), decode(&LARGE, &LARGE.lossless()));
        let late = Vec::from_iter(trace.items.iter().filter(|item| item.late));
        assert_eq!(late.is_empty(), !is_late);
        assert!(late.iter().all(|item| match &item.kind {
            Kind::Event(event) => event.boot == Some(1),
            other => matches!(other, Kind::Gap(_)),
        }));
        let [total, expected] = [trace, whole].map(|trace| trace.summary.total());
        assert_eq!((total.events, total.lost, total.boots), (expected.events, 0, 6));
    }
}

#[test]
fn a_frame_that_comes_after_its_gap_is_shown_late_and_once_and_is_lost_no_more() {
    let mut heard = LARGE.lossless();
    let slow = heard.iter_mut().filter(|heard| is_records(heard)).nth(5).unwrap();
    slow.time += ms(40_000);
    let again = Heard { time: slow.time + ms(30_000), station: 1, ..slow.clone() };
    heard.push(again);
    let (trace, whole) = (decode(&LARGE, &heard), decode(&LARGE, &LARGE.lossless()));
    let recovered = Vec::from_iter(trace.items.iter().filter(|item| item.recovered == 1));
    assert_eq!(Vec::from_iter(trace.gaps().map(|gap| gap.lost)), [Some(recovered.len() as u64)]);
    for item in recovered {
        let same =
            whole.items.iter().find(|other| (&other.node, &other.kind) == (&item.node, &item.kind));
        assert!(item.late && same.unwrap().time.unwrap().abs_diff(item.time.unwrap()) < ms(5));
    }
    let total = trace.summary.total();
    assert_eq!((total.events, total.lost), (whole.summary.total().events, 0));
    assert_eq!(trace.summary.duplicate_frames, 1);
}

#[test]
fn one_very_late_packet_from_a_boots_start_is_no_new_boot() {
    for (field, place, is_copy) in [(&*LARGE, 1, true), (&*LARGE, 1, false), (&*SMALL, 2, false)] {
        let mut heard = field.lossless();
        let late = if is_copy { heard[place].clone() } else { heard.remove(place) };
        heard.push(Heard { time: late.time + ms(95_000), ..late });
        let [total, whole] =
            [heard, field.lossless()].map(|all| decode(field, &all).summary.total());
        assert_eq!((total.boots, total.events, total.lost), (6, whole.events, 0));
    }
}

#[test]
fn a_boot_whose_first_packets_waited_for_a_route_is_placed_by_later_ones() {
    let mut heard = LARGE.lossless();
    heard.retain(|heard| heard.from != 0 || !(9..50).contains(&heard.left.as_secs()));
    for (place, heard) in (0..).zip(heard.iter_mut().filter(|h| h.from == 0 && h.left < ms(9000))) {
        heard.time = ms(40_000 + 10 * place);
    }
    let errors = audit(&LARGE, &heard, &decode(&LARGE, &heard));
    assert!(errors.iter().all(|&(error, bound)| error <= bound && error < ms(50)));
}

#[test]
fn a_boot_that_had_no_route_is_dated_at_its_reset() {
    for clock in ["own", "crystal"] {
        let firmware = built_c(node(60, 120).with("CLOCK", clock));
        let field = Field { recordings: vec![run(&firmware, HANGS_CUT_OFF, 50)], firmware };
        let trace = decode(&field, &field.lossless());
        let second = |item: &&Item| matches!(&item.kind, Kind::Boot(boot) if boot.number == 2);
        let boot = trace.items.iter().find(second).unwrap();
        assert!((ms(21_500)..ms(22_500)).contains(&boot.time.unwrap()), "{boot:?}");
        let gap = trace.gaps().last().unwrap();
        assert!(gap.lost > Some(25) && gap.until > Some(ms(36_500)), "{gap:?}");
        assert_eq!(trace.summary.total().boots, 2);
    }
}

#[test]
fn the_bound_reaches_back_if_a_dead_nodes_packets_all_waited() {
    let mut heard = LARGE.lossless();
    heard.retain(|heard| heard.from != 0 || heard.left < ms(9000));
    for (place, heard) in (0..).zip(heard.iter_mut().filter(|heard| heard.from == 0)) {
        heard.time = ms(40_000 + 10 * place);
    }
    let errors = audit(&LARGE, &heard, &decode(&LARGE, &heard));
    assert!(errors.iter().all(|&(error, bound)| error <= bound));
}

#[test]
fn a_boot_with_no_pulse_is_a_gap_before_the_next() {
    let mut heard = SMALL.lossless();
    heard.retain(|heard| heard.from != 2 || boot_at(2, heard.left) != 1 || heard.packet[0] == 3);
    let trace = decode(&SMALL, &heard);
    let own = trace.items.iter().filter(|item| item.node == Node::Id(NODES[2]));
    let outline = own.filter_map(|item| match &item.kind {
        Kind::Boot(boot) => Some(Some(boot.number)),
        Kind::Gap(gap) if gap.lost.is_none() => Some(None),
        _ => None,
    });
    assert_eq!(Vec::from_iter(outline), [Some(1), None, Some(3)]);
    assert!(trace.notices[0].message.contains("no pulse") && trace.summary.undecoded_frames > 20);
}

#[test]
fn motes_that_share_an_id_are_named() {
    let mut heard = SMALL.lossless();
    let twin = heard.iter().filter(|heard| heard.from == 2 && boot_at(2, heard.left) == 2);
    let twin =
        Vec::from_iter(twin.map(|heard| Heard { time: heard.time - ms(69_000), ..heard.clone() }));
    heard.retain(|heard| heard.from == 2 && boot_at(2, heard.left) == 0);
    let notices = decode(&SMALL, &[heard, twin].concat()).notices;
    assert!(notices[0].message.contains("several motes"), "{notices:?}");
}

#[test]
fn a_node_that_falls_silent_holds_no_other_up() {
    let mut heard = SMALL.lossless();
    heard.retain(|heard| heard.from != 0 || heard.left < ms(20_000) || heard.left.as_secs() == 30);
    let trace = decode(&SMALL, &heard);
    let waits = trace.items.iter().zip(&trace.shown_at).filter(|(item, _)| !item.late);
    assert!(waits.clone().count() > 400);
    assert!(waits.into_iter().all(|(item, shown)| *shown - item.time.unwrap() < ms(12_200)));
}

#[test]
fn firmware_that_is_flashed_again_begins_a_boot_though_its_counter_repeats() {
    let first = Vec::from_iter(LARGE.lossless().into_iter().filter(|heard| heard.from == 0));
    let again = first.iter().map(|heard| Heard { time: heard.time + ms(115_000), ..heard.clone() });
    let heard = Vec::from_iter(first.iter().cloned().chain(again));
    let (trace, once) = (decode(&LARGE, &heard), decode(&LARGE, &first).summary.total());
    let total = trace.summary.total();
    assert_eq!((total.boots, total.events, total.lost), (2, 2 * once.events, 0));
}

#[test]
fn a_raw_file_from_a_base_station_has_each_node_in_order() {
    let heard =
        Vec::from_iter(SMALL.lossy(1).into_iter().map(|heard| Heard { station: 0, ..heard }));
    let untimed = |entry: Entry| Entry { time: Duration::ZERO, ..entry };
    let bytes = entries(&heard).into_iter().filter(|entry| entry.content != Content::Tick);
    let opened = Control::Opened(Opened::default()).at(Duration::ZERO);
    let all = [SMALL.preamble().pop().unwrap(), opened].into_iter().chain(bytes.map(untimed));
    let (raw, timed) = (Trace::of(decoder(), all), decode(&SMALL, &heard));
    for node in NODES.map(Node::Id) {
        let events = |trace: &Trace| {
            let own = |item: &&Item| item.node == node && matches!(item.kind, Kind::Event(_));
            Vec::from_iter(trace.items.iter().filter(own).map(|item| item.kind.clone()))
        };
        assert!(events(&raw) == events(&timed) && events(&raw).len() > 100);
    }
}
