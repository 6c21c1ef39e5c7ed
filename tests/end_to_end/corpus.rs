//! Streams from TinyOS motes, against what TinyOS's own tools printed for them.

use crate::program::{Folder, Outcome};
use std::path::PathBuf;

struct Corpus(PathBuf, Folder);

impl Corpus {
    fn find() -> Option<Self> {
        Some(Self(xtask::corpus("tinyos")?, Folder::new()))
    }

    fn replay(&self, name: &str, options: &str) -> Outcome {
        self.1.copy(&self.0.join(name), name);
        self.1.ok(&format!("replay {name} --format jsonl {options}"))
    }

    fn lines(&self, name: &str) -> Vec<String> {
        let text = String::from_utf8_lossy(&std::fs::read(self.0.join(name)).unwrap()).into_owned();
        text.replace('\0', "").lines().map(String::from).collect()
    }
}

fn trace_point(line: &str) -> Option<String> {
    Some(format!("tp{}", line.strip_prefix("Tracepoint reached ID ")?.parse::<u32>().ok()?))
}

#[test]
fn printf_trace_points_are_those_that_the_mote_passed() {
    let Some(corpus) = Corpus::find() else { return };
    let truth = corpus.lines("tos2-tracepoint.truth.txt");
    let ids = truth.iter().filter_map(|line| line.split_whitespace().nth(1)?.parse::<u32>().ok());
    let truth: Vec<String> = ids.map(|id| format!("tp{id}")).collect();
    assert_eq!(truth.len(), 193);
    assert_eq!(corpus.replay("tos2-tracepoint.bin", "").column("event", "name"), truth);
}

#[test]
fn only_well_formed_lines_become_trace_points() {
    let Some(corpus) = Corpus::find() else { return };
    for (input, text) in [
        ("tos2-tracepoint.bin", "tos2-tracepoint.text.txt"),
        ("tos2-tracepoint-overflow.bin", "tos2-tracepoint-overflow.text.txt"),
        ("tos2-serialprintf.txt", "tos2-serialprintf.txt"),
    ] {
        let expected: Vec<String> =
            corpus.lines(text).iter().filter_map(|l| trace_point(l)).collect();
        let mut names = corpus.replay(input, "").column("event", "name");
        names.retain(|name| name.starts_with("tp"));
        assert!(names == expected && names.len() >= 132, "{input}: {names:?}");
    }
}

#[test]
fn printf_text_is_what_printfclient_printed() {
    let Some(corpus) = Corpus::find() else { return };
    let mut expected = corpus.lines("tos2-printf.text.txt");
    expected.retain(|line| !line.is_empty());
    assert_eq!(corpus.replay("tos2-printf.bin", "").column("text", "text"), expected);
}

#[test]
fn packets_are_what_seriallisten_printed() {
    let Some(corpus) = Corpus::find() else { return };
    let old = ["surge", "tosbase", "ack-host2mote"].map(|name| format!("tos1-{name}"));
    let new =
        ["basestation", "ctp", "printf", "tracepoint", "tracepoint-overflow", "ack-host2mote"]
            .map(|name| format!("tos2-{name}"));
    for name in old.into_iter().chain(new) {
        let lines = corpus.lines(&format!("{name}.packets.txt"));
        let expected: Vec<String> =
            lines.iter().map(|l| l.replace(' ', "").to_lowercase()).collect();
        let files = ["bin", "packets.txt", "sf"].map(|extension| format!("{name}.{extension}"));
        for file in files.iter().filter(|file| corpus.0.join(file).exists()) {
            let outcome = corpus.replay(file, "--packets");
            assert_eq!(outcome.column("packet", "hex"), expected, "{file}");
            assert!(outcome.rows("packet").iter().all(|it| it["type"].is_u64()), "{file}");
            // Only garbled text may be missing.
            assert!(outcome.rows("gap").iter().all(|it| it["where"] == "mote"), "{file}");
            assert_eq!(outcome.rows("gap").is_empty(), !name.ends_with("overflow"), "{file}");
        }
    }
    for name in ["tos1-ack-mote2host.bin", "tos2-ack-mote2host.bin"] {
        assert_eq!(corpus.replay(name, "").out.lines().count(), 1, "{name}");
    }
}

#[test]
fn each_garbled_line_is_a_gap() {
    let Some(corpus) = Corpus::find() else { return };
    let lines = corpus.lines("tos2-tracepoint-overflow.text.txt");
    let garbled = lines.iter().filter(|line| trace_point(line).is_none()).count();
    let outcome = corpus.replay("tos2-tracepoint-overflow.bin", "");
    assert_eq!((outcome.rows("gap").len(), outcome.rows("event").len()), (garbled, 132));
    assert!(outcome.err.contains("whole lines may be missing"));
    let truth = corpus.lines("tos2-tracepoint-overflow.truth.txt");
    let mut passed = truth.iter().filter_map(|line| Some(format!("tp{}", line.split_once(' ')?.1)));
    for name in outcome.column("event", "name") {
        assert!(passed.any(|it| it == name), "the mote did not pass {name} here");
    }
}

#[test]
fn a_layout_names_the_fields_of_surges_packets() {
    let Some(corpus) = Corpus::find() else { return };
    let layout = "--layout surge=17:_:2,origin:u16,_:3,type:u8,reading:u16";
    let events = corpus.replay("tos1-surge.bin", layout).rows("event");
    let origins = std::collections::BTreeSet::from_iter(
        events.iter().map(|it| it["args"]["origin"].as_u64().unwrap()),
    );
    assert_eq!((events.len(), origins), (1359, (0..9).collect()));
    assert_eq!(events[0]["args"]["reading"], 0x264);
}
