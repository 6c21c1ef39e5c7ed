//! Logs and tables as input.

mod avrora;
mod jsonl;
mod testbeds;
mod verdicts;

use crate::ms;
use crate::program::{Folder, Outcome, Running};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use motetrace_events::{Beginning, Fact, Output, Progress, Unit};
use motetrace_pipeline::{Bounds, Replay, View};
use std::io::{self, Read, Write};

const TABLE: &str = "time_ms,node,event,seq\n30,1,send,1\n10,2,send,1\n20,2,done,\n40,1,done,\n";

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_table_is_found_gzipped_in_utf_16_and_in_a_pipe() {
    let folder = Folder::empty();
    folder.write("plain", TABLE);
    let utf16 = format!("\u{feff}{TABLE}");
    folder
        .write("packed", gzipped(&Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes))));
    let plain = folder.ok("replay plain --format jsonl");
    assert_eq!(plain.column("event", "node"), ["2", "2", "1", "1"]);
    assert_eq!(plain.summary()["events"], 4);
    let piped = piped(&folder, "replay - --format jsonl", "packed");
    assert_eq!((piped.out, piped.err), (plain.out, String::new()));
    assert_eq!(folder.ok("replay plain --from text --format jsonl").summary()["texts"], 5);
    folder.refuses("replay plain --from avrora", &["plain has no line of Avrora's"]);
    folder.write("other.csv", "when,what\n1,a\n");
    folder.refuses("replay other.csv", &["other.csv has no header", "time,node,event"]);
}

#[test]
fn the_formats_of_files_are_refused_for_running_motes() {
    let folder = Folder::empty();
    for (command, format) in
        [("capture port", "csv"), ("sim a.elf", "avrora"), ("run a.elf", "mcap")]
    {
        let from = format!("--from {format}");
        folder.refuses(&format!("{command} {from}"), &[&from, "for files", "motetrace replay"]);
    }
}

#[test]
fn an_unreadable_row_is_not_blamed_on_the_link() {
    let folder = Folder::empty();
    folder.write("a.csv", "time,event\n1,a\nsoon,a\n3,a\n");
    let out = folder.run("replay a.csv").out;
    assert!(out.contains("lost 1 record (unreadable in the file)"), "{out}");
    assert!(out.contains("2 events, 1 unreadable") && !out.contains("link"), "{out}");
}

#[test]
fn a_log_is_narrowed_by_node_and_time() {
    let folder = Folder::empty();
    folder.write("a.csv", TABLE);
    folder.write("b.csv", "time,event\n2026-12-25 14:05:00,a\n2026-12-25 14:05:02,b\n");
    let times =
        |line: &str| folder.ok(&format!("replay {line} --format jsonl")).column("event", "time_ns");
    assert_eq!(times("a.csv --since 20ms --until 40ms"), ["20000000", "30000000"]);
    assert_eq!(times("a.csv --since -20ms --node 1"), ["30000000", "40000000"]);
    assert_eq!(times("b.csv --since 2026-12-25T14:05:01Z"), ["2000000000"]);
    assert!(folder.ok("replay a.csv --since 1s").err.contains("nothing in that window"));
}

#[test]
fn the_clock_gives_cycles_their_times() {
    let folder = Folder::empty();
    folder.write("log", "   3       7372800  main\n");
    let time = |options: &str| {
        folder.ok(&format!("replay log --format jsonl {options}")).column("event", "time_ns")
    };
    assert_eq!([time(""), time("--clock 8MHz")], [["1000000000"], ["921600000"]]);
    folder.refuses("replay log --clock 8", &["as in 8MHz"]);
}

#[test]
fn a_cut_off_gzip_fails_after_its_rows_and_a_gap() {
    let folder = Folder::empty();
    let rows = String::from_iter((0..50_000).map(|time| format!("{time},True\n")));
    let packed = gzipped(format!("time,p\n{rows}").as_bytes());
    folder.write("cut.gz", &packed[..packed.len() / 2]);
    let outcome = folder.refuses("replay cut.gz --format jsonl", &["cut.gz is cut off"]);
    assert!(outcome.rows("event").len() > 10_000);
    assert_eq!(outcome.column("gap", "until_ns"), ["null"]);
}

/// Runs a command with this file for its standard input.
fn piped(folder: &Folder, line: &str, input: &str) -> Outcome {
    let input = std::fs::File::open(folder.path(input)).unwrap();
    Running::new(folder.command(line).stdin(input)).finish()
}

/// Has seen enough after so many outputs.
struct Few(Vec<Output>, usize);

impl View for Few {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.0.push(output.clone());
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.0.len() >= self.1
    }
}

#[test]
fn a_back_end_learns_how_a_log_begins_and_ends_and_can_stop_it() {
    let folder = Folder::empty();
    folder.write("a.csv", TABLE);
    let bounds = Bounds { since: "20ms".parse().ok(), until: "35ms".parse().ok() };
    let replay = Replay { inputs: vec![folder.path("a.csv")], bounds, ..Replay::default() };
    let (mut all, mut few) = (Few(Vec::new(), 99), Few(Vec::new(), 3));
    let events = [&mut all, &mut few].map(|view| replay.run(view).unwrap().total().events);
    assert_eq!((events, all.0.len(), &few.0[..]), ([2, 1], 5, &all.0[..3]));
    let name = folder.path("a.csv").display().to_string();
    let beginning = Beginning { name, time: ms(20), midway: true, is_log: true, only: Vec::new() };
    assert_eq!(all.0[..2], [Fact::Run(beginning), Fact::Unit(Unit::Time(ms(1)))].map(Output::Fact));
    let now = ms(35) - std::time::Duration::from_nanos(1);
    assert_eq!(all.0[4], Output::Progress(Progress::Tick { now, released: now }));
}

#[test]
fn the_timescales_traces_come_back_cell_for_cell() {
    let Some(corpus) = xtask::corpus("timescales") else { return };
    let folder = Folder::empty();
    let names = corpus.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let names = Vec::from_iter(names.filter(|name| name.ends_with(".csv.gz")));
    assert!(names.len() >= 20, "{names:?}");
    for name in &names {
        folder.copy(&corpus.join(name), name);
        let mut text = String::new();
        GzDecoder::new(&folder.read(name)[..]).read_to_string(&mut text).unwrap();
        let columns = Vec::from_iter(text.lines().next().unwrap().split(',').skip(1));
        let out = folder.ok(&format!("replay {name} --format jsonl")).out;
        assert_eq!(out.lines().count(), text.lines().count(), "{name}");
        // As text, since parsing so many rows would take seconds.
        for (row, line) in out.lines().zip(text.to_lowercase().lines().skip(1)) {
            let (time, cells) = line.split_once(',').unwrap();
            let ns = time.parse::<u64>().unwrap() * 1_000_000_000;
            let cells =
                columns.iter().zip(cells.split(',')).map(|(it, cell)| format!("\"{it}\":{cell}"));
            let args = Vec::from_iter(cells).join(",");
            let part = format!(r#""time_ns":{ns},"name":"row","args":{{{args}}}"#);
            assert!(row.contains(&part), "{name}: {row} for {line}");
        }
    }
}
