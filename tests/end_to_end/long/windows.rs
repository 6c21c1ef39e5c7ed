//! `--since` and `--until`.

use super::{assert_same, gzip, items, piped, story, within};
use crate::program::Folder;
use motetrace_bridge::capture::Reader;

/// Around each thing that happens in the story, and around checkpoints and the ends of parts.
pub const WINDOWS: [(f64, f64); 11] = [
    (0.0, 5.0),
    (45.0, 56.5),
    (70.0, 72.0),
    (94.0, 112.0),
    (129.95, 131.0),
    (180.0, 185.0),
    (225.0, 262.0),
    (316.0, 330.0),
    (395.0, 410.0),
    (521.0, 531.0),
    (590.0, 700.0),
];

#[test]
fn a_window_has_exactly_the_runs_items_even_those_that_came_minutes_later() {
    for part_seconds in [1000, 130] {
        let folder = Folder::empty();
        let live = story::save(&folder, part_seconds);
        if part_seconds == 130 {
            ["run.part0002.mcap", "run.part0005.mcap"].iter().for_each(|name| gzip(&folder, name));
        }
        let recorded = within(&live, 180.0, 185.0).into_iter().filter(|item| item["node"] == 2);
        assert_eq!(recorded.count(), 5);
        for (since, until) in WINDOWS {
            let line = format!("replay run.mcap --since {since} --until {until} --format jsonl");
            let window = folder.ok(&line);
            assert_same(&items(&window.out), &within(&live, since, until), &line);
            assert_eq!(window.summary()["events"], window.rows("event").len());
            assert!(!window.err.contains("part") && !window.err.contains("no bytes"), "{window:?}");
        }
    }
}

#[test]
fn a_window_is_found_without_reading_the_rest_and_without_a_footer() {
    let folder = Folder::empty();
    let (live, mut capture) = (story::save(&folder, 1000), folder.read("run.mcap"));
    let line = "--since 180 --until 185 --format jsonl";
    assert!(
        piped(&folder, "run.mcap", &format!("replay - {line}")).out
            == folder.ok(&format!("replay run.mcap {line}")).out
    );
    let [early, killed, late] = [5, 450, 550].map(|seconds| {
        let mut reader = Reader::new(&capture[..]).unwrap();
        reader.find(|entry| entry.as_ref().unwrap().time.as_secs() == seconds);
        reader.chunk_offset() as usize
    });
    // Whoever decoded these places would warn of them.
    [early, late].iter().for_each(|&at| capture[at..at + 1000].fill(0x55));
    for (length, damages) in [(capture.len(), 2), (killed + 50, 1)] {
        folder.write("run.mcap", &capture[..length]);
        assert_eq!(folder.ok("replay run.mcap").err.matches("damaged after byte").count(), damages);
        let window = folder.ok(&format!("replay run.mcap {line}"));
        assert_same(&items(&window.out), &within(&live, 180.0, 185.0), "the window");
        assert!(!window.err.contains("damaged"), "{}", window.err);
    }
}

#[test]
fn utc_is_what_the_hosts_clock_showed_at_the_time() {
    let folder = Folder::empty();
    let live = story::save(&folder, 1000);
    for (window, expected) in [
        ("--since 2026-12-25T12:01 --until 2026-12-25T12:01:10Z", within(&live, 60.0, 70.0)),
        (
            "--since 2026-12-25T12:03:15Z --until 2026-12-25T14:03:25+01",
            within(&live, 195.0, 205.0),
        ),
        ("--since 2026-12-25T13:07:00Z --until 425", within(&live, 420.0, 425.0)),
        (
            "--since 2026-12-25T13:08:00Z --until 2026-12-25T13:08:05Z",
            [within(&live, 480.0, 485.0), within(&live, 510.0, 515.0)].concat(),
        ),
    ] {
        let sought = folder.ok(&format!("replay run.mcap {window} --format jsonl"));
        assert_same(&items(&sought.out), &expected, window);
        let read = piped(&folder, "run.mcap", &format!("replay - {window} --format jsonl"));
        assert!(read.out == sought.out, "{window}");
    }
    let last = folder.ok("replay run.mcap --since -2m --format jsonl");
    assert_same(&items(&last.out), &within(&live, 480.0, 601.0), "the last minutes");
    assert!(
        last.err.contains("the host's clock was set back by 30.000 s, at 500.0 s"),
        "{}",
        last.err
    );
}

#[test]
fn a_window_that_cannot_be_meant_is_explained() {
    let folder = Folder::new();
    story::save(&folder, 1000);
    let range = "from 0.0 s to 600.0 s, which is 2026-12-25T12:00:00Z to 2026-12-25T13:09:30Z";
    for window in ["--since 2h", "--until 2026-12-24", "--since 2026-12-25T12:30 --until 200"] {
        let empty = folder.ok(&format!("replay run.mcap {window} --format jsonl"));
        assert!(items(&empty.out).is_empty() && empty.err.contains(range), "{empty:?}");
    }
    folder.refuses("replay run.mcap --since 5m --until 60s", &["--until is not after --since"]);
    folder.refuses("replay run.mcap --since 2026-12-25T12:02 --until 60s", &["the run's start"]);
    folder.refuses("replay run.mcap --since 14:05", &["any day", "2026-12-25T14:05:00Z"]);
    assert!(piped(&folder, "run.mcap", "replay - --since -1m").err.contains("is not known"));
    folder.ok("sim sense.elf --duration 1s -o sim.mcap");
    folder.refuses("replay sim.mcap --since 2026-12-25", &["sim.mcap has no times in UTC"]);
    folder.write("log.txt", "one line\nand another\n");
    assert!(folder.ok("replay log.txt --since 1").err.contains("2 items of log.txt have no time"));
}
