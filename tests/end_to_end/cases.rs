//! The examples with bugs to mine for: each bug strikes by itself, and each fix cures it.

use crate::program::Folder;
use motetrace_lab::cases::Case;
use serde_json::Value;
use std::collections::BTreeSet;

/// A run's events as `replay` gives them, and the place among them of each bug.
struct Replayed {
    events: Vec<Value>,
    bugs: Vec<usize>,
}

impl Replayed {
    fn new(case: Case, fixed: bool) -> Self {
        let folder = Folder::empty();
        let run = case.run(0, fixed, &folder.path("")).unwrap();
        let name = run.capture.file_name().unwrap().display();
        let outcome = folder.ok(&format!("replay {name} --format jsonl"));
        for total in ["dropped", "lost", "unknown_gaps"] {
            assert_eq!(outcome.summary()[total], 0, "{total}");
        }
        let events = outcome.rows("event");
        // A probe's event has no boot.
        assert!(events.iter().all(|event| event["boot"] == 1));
        let bugs = run.bugs.iter().map(|bug| {
            let time = bug.time.as_nanos() as u64;
            events.iter().position(|e| e["node"] == bug.node && e["time_ns"] == time).unwrap()
        });
        Self { bugs: bugs.collect(), events }
    }
}

fn named<'a>(events: &'a [Value], name: &'a str) -> impl Iterator<Item = &'a Value> {
    events.iter().filter(move |event| event["name"] == name)
}

#[track_caller]
fn assert_count(events: &[Value], name: &str, range: std::ops::RangeInclusive<usize>) {
    let count = named(events, name).count();
    assert!(range.contains(&count), "`{name}` comes {count} times");
}

#[test]
fn an_overflow_has_the_sender_repeat_one_packet_for_ever() {
    let Replayed { events, bugs } = Replayed::new(Case::Overflow, false);
    assert_count(&events, "round", 495..=500);
    assert_eq!(bugs.len(), 1);
    let (before, after) = events.split_at(bugs[0]);
    assert_eq!((&after[0]["node"], &after[0]["name"]), (&1.into(), &"reply".into()));
    assert_count(before, "round", 57..=105);
    assert_count(before, "resend", 1..=20);
    assert_count(after, "delivered", 0..=0);
    assert!(named(after, "sent").all(|event| event["args"]["number"] == 128));

    let fixed = Replayed::new(Case::Overflow, true);
    assert!(fixed.bugs.is_empty());
    assert_count(&fixed.events, "delivered", 420..=500);
}

#[test]
fn a_race_of_two_threads_sends_a_few_acknowledgements_to_the_wrong_node() {
    let Replayed { events, bugs } = Replayed::new(Case::WrongAck, false);
    let names = BTreeSet::from_iter(events.iter().map(|event| event["name"].as_str()));
    assert_eq!(names.len(), 15);
    assert_count(&events, "round", 1600..=1750);
    assert_count(&events, "listen", 1650..=1850);
    // It strikes by chance, about 12 times in a run.
    assert!((3..=22).contains(&bugs.len()), "{bugs:?}");
    for bug in bugs {
        // The listener has taken a packet while this acknowledgement was under way.
        let own = events[..=bug].iter().rev().filter(|event| event["node"] == 0);
        let since = Vec::from_iter(own.take_while(|event| event["name"] != "ack_sent").cloned());
        assert_count(&since, "measure_battery", 1..=1);
        assert!(
            since.iter().take_while(|e| e["name"] != "ack_due").any(|e| e["name"] == "received")
        );
    }

    let fixed = Replayed::new(Case::WrongAck, true);
    assert!(fixed.bugs.is_empty());
    assert_count(&fixed.events, "delivered", 1600..=1750);
}

#[test]
fn a_late_task_now_and_then_finds_its_buffer_refilled() {
    let missing = |events: &[Value]| {
        let sent = named(events, "sent").map(|event| event["args"]["number"].as_u64().unwrap());
        let sent = BTreeSet::from_iter(sent);
        *sent.last().unwrap() as usize + 1 - sent.len()
    };
    let Replayed { events, bugs } = Replayed::new(Case::Refill, false);
    assert_count(&events, "batch_full", 1980..=2020);
    assert!((3..=15).contains(&bugs.len()), "{bugs:?}");
    assert_eq!(missing(&events), bugs.len());
    assert!(bugs.iter().all(|&bug| events[bug]["name"] == "report"));

    let fixed = Replayed::new(Case::Refill, true);
    assert!(fixed.bugs.is_empty());
    assert_count(&fixed.events, "sent", 1980..=2020);
    assert_eq!(missing(&fixed.events), 0);
}

#[test]
fn each_fixed_network_differs_only_in_its_image() {
    for name in Case::ALL.map(Case::name) {
        let [faulty, fixed] = ["network.toml", "fixed.toml"].map(|file| {
            let path = xtask::root().join("examples").join(name).join(file);
            // The first line is a comment.
            std::fs::read_to_string(path).unwrap().split_once('\n').unwrap().1.to_owned()
        });
        assert_eq!(faulty.replace(".elf", "-fixed.elf"), fixed);
    }
}
