mod jsonl;
mod monitors;
mod testbeds;

use super::*;
use motetrace_events::{Fact, Item, Kind, Progress};

/// Each output as a line, with times in milliseconds.
#[derive(Default)]
struct Lines(Vec<String>);

fn ms(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn describe(item: &Item) -> String {
    let what = match &item.kind {
        Kind::Event(event) => {
            let values = event.arguments().map(|(name, value)| format!(" {name}={value:?}"));
            let cycles = event.cycles.map(|cycles| format!(" #{cycles}"));
            let phase = event.point.phase.map(|phase| format!("{phase:?} ")).unwrap_or_default();
            phase + &event.point.name + &String::from_iter(values.chain(cycles))
        }
        Kind::Gap(gap) => format!("gap {:?} {:?} {:?}", gap.until.map(ms), gap.lost, gap.place),
        Kind::Text(line) => format!("{:?}", line.text),
        other => format!("{other:?}"),
    };
    let error = item.error.filter(|error| !error.is_zero()).map(|error| format!("±{}", ms(error)));
    let (time, late) = (item.time.map_or(f64::NAN, ms), if item.late { " late" } else { "" });
    format!("{time}{} {} {what}{late}", error.unwrap_or_default(), item.node)
}

impl Sink for Lines {
    fn begin(&mut self, _: Start) -> ControlFlow<(), Range<Duration>> {
        ControlFlow::Continue(Duration::ZERO..Duration::MAX)
    }

    fn show(&mut self, output: &Output) -> ControlFlow<()> {
        self.0.extend(match output {
            Output::Item(item) => Some(describe(item)),
            Output::Notice(notice) => Some(format!("! {}", notice.message)),
            Output::Progress(Progress::Tick { now, .. }) => Some(format!("{} tick", ms(*now))),
            Output::Fact(Fact::Catalogue(all)) => Some(format!("{:?}", all.points[0].arguments)),
            _ => None,
        });
        ControlFlow::Continue(())
    }
}

fn in_pieces(format: Format, bytes: &[u8], size: usize) -> Result<Vec<String>, Error> {
    let settings = Settings { name: "f".into(), clock_hz: Some(1000), ..Settings::default() };
    let (mut log, mut lines) = (Log::new(format, settings, Summary::default()), Lines::default());
    for piece in bytes.chunks(size) {
        let _ = log.push(piece, &mut lines)?;
    }
    log.finish(Ending::Whole, &mut lines).map(|()| lines.0)
}

/// The items and the notices, which must not depend on how the bytes arrive.
#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> (Vec<String>, String) {
    let bytes = bytes.as_ref();
    let Detection::Log(format) = detect(bytes, true) else { panic!("not detected") };
    let [whole, cut] = [usize::MAX, 1 + bytes.len() / 200].map(|size| {
        let lines = in_pieces(format, bytes, size).unwrap().into_iter();
        lines.partition::<Vec<_>, _>(|line| !line.starts_with('!'))
    });
    assert!(whole == cut);
    (whole.0, whole.1.join("\n"))
}

#[track_caller]
fn gives(bytes: impl AsRef<[u8]>, items: &[&str], parts: &[&str]) {
    let (read, notices) = read(bytes);
    assert_eq!(read, items, "{notices}");
    assert!(parts.iter().all(|part| notices.contains(part)), "{notices}");
    assert_eq!(parts.is_empty(), notices.is_empty(), "{notices}");
}

const AVRORA: &str = "\x1b[1;34mAvrora \x1b[1;00m[Beta 1.7.117]\n\nLoading a.elf...OK\n\
    =={ Simulation events }====\nNode          Time   Event\n-----------\n\
    \x20  2            30  \x1b[0;32mM$send\x1b[1;00m\n   2            30  M$done\n\
    \x20  1            10  on  off\n   1            30  main\n";

#[test]
fn avroras_lines_come_by_time_then_node_and_end_with_a_tick() {
    gives(
        format!("{AVRORA}==========\nSimulated time: 50 cycles\n   1   242 / 4\n"),
        &[
            "10 1 leds led0=Bool(true) led1=Bool(false) #10",
            "30 1 main #30",
            "30 2 M$send #30",
            "30 2 M$done #30",
            "50 tick",
        ],
        &[],
    );
    gives(
        "Node  Time  Event\n 1  0:00:01.500  f\nSimulated time: 0:00:02\n",
        &["1500±1 1 f #1500", "2000 tick"],
        &[],
    );
}

#[test]
fn a_cut_off_log_ends_with_a_gap_for_each_node() {
    let (items, notices) = read(format!("{AVRORA}   1            40  M$se"));
    assert_eq!(
        [&items[2], &items[5]],
        ["30 1 gap None None Unreadable", "30 2 gap None None Unreadable"]
    );
    assert!(items.len() == 6 && notices.contains("f is cut off after line 11"), "{notices}");
}

#[test]
fn a_wide_row_is_one_event() {
    gives(
        "time (ms),p,Q\n0,True,no\n1.5,#,-2\n2,0.5,idle",
        &[
            r#"["p", "Q"]"#,
            "0 0 row p=Bool(true) Q=Bool(false)",
            r#"1.5 0 row p=Text("") Q=Integer(-2)"#,
            r#"2 0 row p=F64(0.5) Q=Text("idle")"#,
        ],
        &[],
    );
}

#[test]
fn a_node_keeps_its_own_order_and_ties_go_by_node() {
    gives(
        "cycles,node,event\n5,sink,a\n5,10,b\n5,10,a\n4,10,c\n1,9,a\n5,9,b\n",
        &["1 9 a #1", "5 9 b #5", "5 10 b #5", "5 10 a #5", "4 10 c #4 late", "5 sink a #5"],
        &["1 line of f came after later ones"],
    );
}

#[test]
fn a_node_may_come_200_000_rows_late() {
    for (ahead, is_late) in [(200_000, false), (300_000, true)] {
        let rows = String::from_iter((1..=ahead).map(|time| format!("{time},1,a\n")));
        let (items, _) = read(format!("time_ms,node,event\n{rows}0,2,b\n"));
        assert_eq!((items[0] != "0 2 b", items.contains(&"0 2 b late".into())), (is_late, is_late));
    }
}

#[test]
fn rows_state_gaps_and_errors() {
    gives(
        "kind,time_ms,node,event,until,lost,where,error_us,n\n\
         event,1,1,a,,,,250,7\ngap,2,1,,5,3,mote\n,6,1,a\ngap,7,2,,,,,,\n",
        &[
            "1±0.25 1 a n=Integer(7)",
            "2 1 gap Some(5.0) Some(3) Mote",
            r#"6 1 a n=Text("")"#,
            "7 2 gap None None Link",
        ],
        &[],
    );
    gives("time,event,kind\n0,a,beacon\n", &[r#"0 0 a kind=Text("beacon")"#], &[]);
    gives("time,event,error\n0,a,1\n", &["0±1000 0 a"], &["the error of each time"]);
}

#[test]
fn an_unreadable_row_is_a_gap_of_its_node_or_else_of_all() {
    gives(
        "time_ms,node,event\n1,1,a\n2,2,a\n#REF!,1,a\n4,1,a\n5,2,\"a\n6,2,a\n",
        &[
            "1 1 a",
            "1 1 gap Some(4.0) Some(1) Unreadable",
            "2 2 a",
            "2 2 gap Some(6.0) None Unreadable",
            "4 1 a",
            "4 1 gap None None Unreadable",
            "6 2 a",
        ],
        &["f:4: ", "`#REF!` is not understood", "f:6: ", "quote is not closed", "2 lines of f"],
    );
    gives(
        format!("time_ms,event\n1,a\n2,{}\r\n3,a\n?,a\n", "x".repeat(200_000)),
        &[
            "1 0 a",
            "1 0 gap Some(3.0) Some(1) Unreadable",
            "3 0 a",
            "3 0 gap None Some(1) Unreadable",
        ],
        &["f:3: ", "longer than 64 KiB", "f:5: "],
    );
}

#[test]
fn each_way_to_save_a_table_gives_the_same_items() {
    for bytes in [
        &b"time,node,event,v\n0.5,1,gr\xC3\xBCn,1.5\n2,3,b,YES\n"[..],
        b"\xEF\xBB\xBFTime;NODE;Event;v\r\n0,5;1;gr\xFCn;1,5\r\n;;;\r\n2;3;b;true",
        b"Run 4\r\rDate,2026-12-25\r# time [s]\tnode\tevent\tv\r5e-1\t1.0\tgr\xFCn\t1.5\r2\t3\tb\tTRUE\t\r",
        b",\"time\",\"node\",\"event\",\"v\"\n0,\"0,5\",\"1\",\"gr\xFCn\n\",1.5\n# note\n1, 2 , 3 , b , True\n",
        b"time,node,event,v\n0:00:00.5,1,gr\xFCn,1.5\ntime,node,event,v\n0:00:02,3,b,yes\n",
    ] {
        gives(bytes, &["500 1 grün v=F64(1.5)", "2000 3 b v=Bool(true)"], &[]);
    }
}

#[test]
fn dates_and_unix_times_count_from_the_earliest_row() {
    for [later, first] in [
        ["1798207501.000000001", "1798207500"],
        ["2026-12-25T15:05:01.000000001+01:00", "25.12.2026 14:05:00"],
    ] {
        gives(
            format!("time,node,event\n{later},1,b\n{first},2,a\n"),
            &["0 2 a", "1000.000001 1 b"],
            &[],
        );
    }
}

#[test]
fn a_node_id_may_be_written_as_a_float() {
    for (written, node) in [("1.0", "1"), ("1,00", "1"), ("1E+00", "1"), ("1.2e+01", "12")] {
        gives(format!("time;node;event\n0;{written};a\n"), &[&format!("0 {node} a")], &[]);
    }
    for name in ["1E3", "1.5", "1,000", "7E+04"] {
        gives(format!("time;node;event\n0;{name};a\n"), &[&format!("0 {name} a")], &[]);
    }
}

#[test]
fn what_is_ambiguous_is_said() {
    gives("time,event\n46381.5,a\n", &["46381500 0 a"], &["`46381.5`", "spreadsheet's date"]);
    gives("time_s,event\n46381.5,a\n", &["46381500 0 a"], &[]);
    gives("time_ms;event\n1.500;a\n", &["1.5 0 a"], &["f:2: `1.500`", "not as thousands"]);
    gives("time,event,n\n0,a,\"1,200\"\n", &[r#"0 0 a n=Text("1,200")"#], &["f:2: `1,200`"]);
    gives("time,event\n\"1,200\",a\n", &["0 0 gap None Some(1) Unreadable"], &["decimal comma"]);
    for (text, cause) in [
        ("\ntime (min),p\n1,1\n", "f:2: the unit of `time (min)`"),
        ("time,p,p\n", "f:1: two columns are called `p`"),
        ("when,p\n1,1\n", "no header"),
    ] {
        let error = in_pieces(Format::Csv, text.as_bytes(), 9).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn a_motes_bytes_are_no_log() {
    for text in ["time: 5, light: 3\n", "time,5\n", "1 2 three\n", "\x7e\x45\0time,p\n", ""] {
        assert_eq!(detect(text.as_bytes(), true), Detection::Other, "{text}");
    }
    assert_eq!(detect(b"Run 4\ntime,no", false), Detection::Undecided);
    assert_eq!(detect(b"\x7e\x45\0", false), Detection::Other);
    assert_eq!(detect(b"   8       2667937  main\n", false), Detection::Log(Format::Avrora));
}

#[test]
fn no_bytes_cause_a_panic_or_depend_on_their_pieces() {
    let plain =
        ",|,|,|\n|\n|\r|\"|1|2|99999999999999999999|.|e|-|:|#| |gap|é|\u{feff}|\x1b[|\n 1 2 ";
    let more = "|\t|;|ID:|\n1700000000;m3-1;|\n1700000001,1,1,r,|--(|)-> |@ 0x|{|}|[|\\|null|\
                \n{\"t\":1,\"event\":|\n{\"kind\":\"gap\",\"time_ns\":";
    let words = Vec::from_iter(plain.split('|').chain(more.split('|')));
    let starts = [
        (Format::Csv, "time,node,p\n"),
        (Format::Csv, "time,event,kind,until\n"),
        (Format::Avrora, AVRORA),
        (Format::Jsonl, "{\"t\":1,\"event\":\"a\"}\n"),
        (Format::Jsonl, "{\"kind\":\"boot\",\"time_ns\":1,\"boot\":1}\n"),
        (Format::Testbed(Testbed::IotLab), "1700000000;m3-1;a\n"),
        (Format::Testbed(Testbed::FlockLab), "1700000000,1,1,r,a\n"),
        (Format::Testbed(Testbed::Cooja), "1\tID:1\ta\n"),
    ];
    let mut state = 1u64;
    for (format, start) in starts.into_iter().cycle().take(3000) {
        let mut word = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            words[(state >> 33) as usize % words.len()]
        };
        let text = String::from(start) + &String::from_iter((0..60).map(|_| word()));
        let [whole, cut] = [usize::MAX, 3].map(|size| {
            let mut lines = in_pieces(format, text.as_bytes(), size).unwrap();
            // A notice comes as soon as it can.
            lines.sort_by_key(|line| line.starts_with('!'));
            lines
        });
        assert_eq!(whole, cut, "{text:?}");
    }
}
