//! defmt, ufmt, panics, pins and other people's serial ports, in Rust firmware.

use crate::books::{integer, names};
use crate::program::Folder;
use crate::{built, ms, rig};
use motetrace_events::Kind;
use motetrace_lab::{Firmware, Trace};
use serde_json::{Value, json};
use std::sync::Arc;

fn logging() -> Arc<Firmware> {
    built(rig("logging").features("logging"))
}

fn line_of(source: &str, part: &str) -> usize {
    source.lines().position(|line| line.contains(part)).unwrap() + 1
}

fn line(part: &str) -> usize {
    line_of(include_str!("../firmware/src/bin/logging.rs"), part)
}

/// Each event's name, each line of text, and `gap` for each stretch of gaps.
fn story(trace: &Trace) -> Vec<String> {
    let mut story = Vec::from_iter(trace.items.iter().filter_map(|item| match &item.kind {
        Kind::Event(event) => Some(event.point.name.clone()),
        Kind::Text(text) => Some(text.text.clone()),
        Kind::Gap(_) => Some("gap".into()),
        _ => None,
    }));
    story.dedup();
    story
}

#[test]
fn defmt_and_ufmt_lines_are_in_one_timeline_with_the_events() {
    let firmware = logging();
    let recording = firmware.run(0, ms(500)).unwrap();
    let trace = Trace::decode(&firmware, &recording.arrivals);
    let place = format!("panicked at src/bin/logging.rs:{}", line("black_box(3)"));
    let expected = [
        "first",
        "battery at 2875 mV",
        "a line of more than 32 bytes, in two records",
        "Route { parent: 4, cost: Some(-3) }",
        "second",
        &format!("[{}]", ["ab"; 70].join(", ")),
        &format!("0 {:?}", [0; 70]),
        &format!("1 {:?}", [1; 70]),
        "gap",
        "after the gap",
        &place,
        "panic",
    ];
    assert_eq!((story(&trace), &*trace.notices), (expected.map(String::from).into(), &[][..]));
    assert!(trace.items.is_sorted_by_key(|item| item.time));
    assert_eq!(integer(trace.events().last().unwrap(), "line"), line("black_box(3)") as i128);
}

#[test]
fn defmt_lines_have_levels_and_source_lines_and_replay_without_the_elf() {
    let folder = Folder::new();
    folder.copy(&logging().path, "logging.elf");
    let live = folder.ok("sim logging.elf --duration 500ms -o run.mcap --format jsonl");
    let fields = |row: &Value| json!([row["level"], row["file"], row["line"]]);
    let texts = live.rows("text");
    assert_eq!(fields(&texts[0]), json!(["info", "src/bin/logging.rs", line("battery")]));
    assert_eq!(fields(&texts[1]), json!([null, null, null]));
    assert_eq!(fields(&texts[2]), json!(["warn", "src/bin/logging.rs", line("warn!")]));
    assert_eq!(live.rows("boot")[0]["reset"], json!(["power-on"]));
    std::fs::remove_file(folder.path("logging.elf")).unwrap();
    assert_eq!(folder.ok("replay run.mcap --format jsonl").out, live.out);
}

#[test]
fn a_panic_through_defmt_sends_its_message() {
    let firmware = logging();
    let story = story(&Trace::decode(&firmware, &firmware.run(1, ms(500)).unwrap().arrivals));
    assert!(story.contains(&"panicked at 'no route'".into()), "{story:?}");
    assert_eq!(story.last().unwrap(), "panic");
}

#[test]
fn a_trace_point_toggles_its_pin_just_before_its_record() {
    let recording = logging().run(0, ms(50)).unwrap();
    let [(1, high), (0, _)] = recording.marks[..] else { panic!("{:?}", recording.marks) };
    assert!(recording.emitted[0] - high.cycles < 31);
}

#[test]
fn a_short_defmt_message_holds_interrupts_off_for_no_longer_than_the_manual_says() {
    // The longest between the pin's two marks is the `Route`.
    let counters = logging().run(0, ms(50)).unwrap().marked(0).next().unwrap();
    assert!(counters.longest_interrupts_off <= 822, "{counters:?}");
}

#[test]
fn any_embedded_hal_nb_or_embedded_io_port_can_be_the_transport() {
    let firmware = built(rig("polled").features("polled").with("TRANSPORT", "polled"));
    let line = line_of(include_str!("../firmware/src/bin/polled.rs"), "    panic!()");
    for (node, blocks) in [(0, false), (1, true), (2, false)] {
        let recording = firmware.run(node, ms(1500)).unwrap();
        let trace = Trace::decode(&firmware, &recording.arrivals);
        assert!(trace.events().take(200).map(|event| integer(event, "seq")).eq(0..200));
        let totals = trace.summary.total();
        assert_eq!((totals.events + totals.dropped, totals.lost), (401, 0));
        assert_eq!(names(&trace).last(), Some(&"panic"));
        assert!(story(&trace).contains(&format!("panicked at src/bin/polled.rs:{line}")));
        let polls = recording.marked(0).zip(recording.marked(1));
        let longest = polls.map(|(before, after)| after.cycles - before.cycles).max().unwrap();
        assert_eq!(firmware.time_at(longest) > ms(3), blocks, "{longest}");
    }
}
