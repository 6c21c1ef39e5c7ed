use super::{beats, having, read, story};
use crate::program::Folder;
use serde_json::{Value, json};

fn traces<const N: usize>(folder: &Folder, names: [&str; N]) -> [Value; N] {
    read("tests/read_perfetto.py", folder, names)
}

#[test]
fn spans_nest_and_end_where_the_trace_stops_vouching_for_them() {
    let folder = story();
    folder.ok("export run.mcap -o run.pftrace");
    folder.ok("export run.mcap --until 1s -o window.pftrace");
    let [trace, window] = traces(&folder, ["run.pftrace", "window.pftrace"]);
    let slices = having(&trace["slices"], "kind", "event");
    let spans = slices.iter().filter(|slice| slice["until_ns"].is_u64());
    let told = |it: &&Value| json!([it["name"], it["depth"], it["args"]["motetrace.cut"]]);
    let expected = json!([
        ["outer", 0, null],
        ["inner", 1, null],
        ["first", 0, null],
        ["second", 1, "overlap"],
        ["second", 0, null],
        ["flooded", 0, "gap"],
        ["stuck", 0, "boot"],
        ["endless", 0, "end"],
    ]);
    assert_eq!(Value::from_iter(spans.map(told)), expected);

    let named = |name| having(&trace["slices"], "name", name)[0];
    let replay = folder.ok("replay run.mcap --format jsonl");
    let (events, gap) = (Value::from(replay.rows("event")), &replay.rows("gap")[0]);
    let [entry, exit] = having(&events, "name", "outer")[..] else { panic!("{events}") };
    let outer = named("outer");
    assert_eq!([&outer["time_ns"], &outer["until_ns"]], [&entry["time_ns"], &exit["time_ns"]]);
    assert_eq!([&outer["args"]["size"], &outer["args"]["exit_size"]], [3, 4]);
    assert_eq!([&outer["file"], &outer["line"]], [&entry["file"], &entry["line"]]);
    assert_eq!(named("flooded")["until_ns"], gap["time_ns"]);
    assert_eq!(named("flooded (exit)")["depth"], 0);
    assert!(named("stuck")["until_ns"].as_u64() < named("boot 2")["time_ns"].as_u64());
    assert_eq!(named("boot 2")["args"]["motetrace.reset"], "watchdog");
    assert_eq!(named("sample")["args"]["head"], "[00 1e]");
    assert_eq!(named("=1+1\\x1b[2J")["kind"], "text");
    assert_eq!(trace["counters"]["run.mcap/node 0/sample.level"], json!([-5]));
    assert_eq!(trace["counters"]["run.mcap/node 0/sample.volts"], json!([0.1]));
    let endless = having(&window["slices"], "name", "endless")[0];
    assert!(endless["until_ns"].as_u64() < Some(1_000_000_000), "{endless}");
}

#[test]
fn each_run_and_node_has_its_track_with_gaps_alarms_and_counters_below() {
    let folder = beats();
    folder.write("later.csv", "time,node,event\n0,roof,beat\n");
    let outcome = folder.run("export beats.csv later.csv --check a.medl -o a.pftrace");
    assert_eq!(outcome.status, Some(1), "{}", outcome.err);
    folder.ok("export beats.csv --node 9 -o empty.pftrace");
    let [trace, empty] = traces(&folder, ["a.pftrace", "empty.pftrace"]);
    let slices = trace["slices"].as_array().unwrap().iter();
    let told = |it: &Value| json!([it["track"], it["name"], it["time_ns"], it["until_ns"]]);
    let expected = json!([
        ["beats.csv/node 4", "beat", 0, null],
        ["later.csv/node roof", "beat", 0, null],
        ["beats.csv/node 5/gaps", "gap: 2 lost", 50_000_000, 80_000_000],
        ["beats.csv/node 4", "beat", 100_000_000, null],
        ["beats.csv/node 4/alarms", "pause", 350_000_000, null],
        ["beats.csv/node 4", "beat", 500_000_000, null],
    ]);
    assert_eq!(Value::from_iter(slices.map(told)), expected);
    assert_eq!(trace["counters"], json!({ "beats.csv/node 4/beat.seq": [1, 2, 3] }));
    assert_eq!(empty["tracks"], json!(["beats.csv"]));
}

#[test]
fn lines_with_no_time_keep_their_order_with_a_warning() {
    let folder = Folder::empty();
    folder.write("log.txt", "start\nstop\n");
    let outcome = folder.ok("export log.txt --from text -o a.pftrace");
    assert!(outcome.err.contains("2 items have no time"), "{}", outcome.err);
    let [trace] = traces(&folder, ["a.pftrace"]);
    let times = ["start", "stop"].map(|name| &having(&trace["slices"], "name", name)[0]["time_ns"]);
    assert_eq!(times, [1_000_000, 2_000_000]);
}

#[test]
fn a_gap_does_not_cut_a_probes_span() {
    let folder = story();
    folder.ok("sim a.elf --duration 110ms --probe main -o probed.mcap");
    folder.ok("export probed.mcap -o a.pftrace");
    let [trace] = traces(&folder, ["a.pftrace"]);
    let [main] = having(&trace["slices"], "name", "main")[..] else { panic!("{trace}") };
    let gap = having(&trace["slices"], "kind", "gap")[0];
    assert_eq!(
        [&main["track"], &main["args"]["motetrace.cut"]],
        ["probed.mcap/node 0/probes", "end"]
    );
    assert!(main["until_ns"].as_u64() > gap["until_ns"].as_u64(), "{main}");
}
