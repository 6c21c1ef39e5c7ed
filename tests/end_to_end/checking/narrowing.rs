//! Checking a part of a run, and runs whose clocks differ.

use super::{add, alarms, beats, expect, folder, milliseconds};
use crate::program::Folder;

/// Node 1 is a MicaZ that keeps its beat, and node 2 is this board, which pauses at 0.4 s.
fn two_nodes(board: &str) -> Folder {
    let folder = folder(&[]);
    add(&folder, "b.elf", beats(&["SKIPS"]).board(board));
    folder.write("net.toml", "node = [{ id = 1, image = 'a.elf' }, { id = 2, image = 'b.elf' }]");
    folder.ok("sim net.toml --duration 4s -o run.mcap");
    folder
}

#[test]
fn a_window_and_its_cut_have_only_their_own_alarms() {
    let folder = two_nodes("micaz");
    let windows: [(_, _, &[&str]); 4] = [
        ("--until 350ms", "holds", &[]),
        ("--until 2s", "violated", &["pause 2"]),
        ("--since 250ms --until 2s", "violated", &["pause 2"]),
        ("--since 1s", "holds", &[]),
    ];
    for (window, verdict, expected) in windows {
        let narrowed = expect(&folder, verdict, &format!("check a.medl run.mcap {window}"));
        assert_eq!(alarms(&narrowed), expected, "{window}");
        folder.ok(&format!("cut run.mcap {window} -o cut.mcap --force"));
        let cut = expect(&folder, verdict, "check a.medl cut.mcap");
        assert_eq!(cut.rows("alarm"), narrowed.rows("alarm"), "{window}");
    }
}

#[test]
fn only_the_named_nodes_are_checked() {
    let folder = two_nodes("micaz");
    assert_eq!(expect(&folder, "holds", "check a.medl run.mcap --node 1").err, "");
    assert_eq!(alarms(&expect(&folder, "violated", "check a.medl run.mcap --node 2")), ["pause 2"]);
    let absent = expect(&folder, "inconclusive", "check a.medl run.mcap --node 7");
    assert!(absent.err.contains("nothing came from node 7"), "{}", absent.err);
}

#[test]
fn on_mixed_boards_units_work_and_cycles_need_a_clock() {
    let folder = two_nodes("uno");
    let by_unit = expect(&folder, "violated", "check a.medl run.mcap");
    assert_eq!(alarms(&by_unit), ["pause 2"]);

    let in_cycles = "check a.medl run.mcap --set LIMIT=4000000";
    folder.refuses(in_cycles, &["--clock"]);
    let by_cycles = expect(&folder, "violated", &format!("{in_cycles} --clock 16MHz"));
    let times = [by_unit, by_cycles].map(|outcome| milliseconds(&outcome.rows("alarm")[0]));
    // Beat 3 is at 399.8 ms, though the first run's ticks are the MicaZ's and not this board's.
    assert_eq!(times, [649; 2]);
    // On a MicaZ's clock that is 543 ms, which outlasts the pause.
    expect(&folder, "holds", &format!("{in_cycles} --clock 7.3728MHz"));
}

#[test]
fn a_node_that_a_file_was_written_without_cannot_be_asked_for() {
    let folder = two_nodes("micaz");
    folder.write("run.csv", "time_ms,node,event\n1,1,beat\n2,2,beat\n3,1,beat\n");
    folder.write("one.medl", "alarm a = beat[1];");
    folder.write("two.medl", "alarm a = beat[2];");
    folder.write("both.lts", "P = (node[1].beat -> node[2].beat -> P).");
    let lacks = ["the file was written without node 2"];
    for (line, file) in [
        ("cut run.mcap --node 1", "a.mcap"),
        ("cut a.mcap --node 1,2", "b.mcap"),
        ("export run.mcap --node 1", "a.jsonl"),
        ("export run.mcap --node 1", "a.csv"),
        ("export a.mcap", "b.csv"),
        ("export a.csv --node 1,2", "b.jsonl"),
        ("cut run.csv --node 1", "c.jsonl"),
        ("cut run.csv --node 1", "c.csv"),
    ] {
        folder.ok(&format!("{line} -o {file}"));
        expect(&folder, "violated", &format!("check one.medl {file}"));
        folder.refuses(&format!("check two.medl {file}"), &lacks);
    }
    folder.refuses("report a.mcap --check two.medl -o a.html", &lacks);
    folder.refuses("export a.mcap --check two.medl -o a.pftrace", &lacks);
    folder.refuses("lts conform both.lts c.csv --whole", &lacks);
    folder.refuses("lts conform both.lts run.csv --whole --node 1", &["--node leaves out node 2"]);
    folder.ok("lts conform both.lts c.csv --whole --hide node.2");
}

#[test]
fn a_cut_lacks_the_start_of_its_run_only_if_its_window_does() {
    let folder = two_nodes("micaz");
    folder.write("run.csv", "time_ms,event\n100,beat\n200,beat\n300,beat\n400,beat\n");
    let count = "var int n[i] = 0; beat[i] -> { n[i] = n[i] + 1; }";
    folder.write("n.medl", format!("{count} alarm a[i] = beat[i] when n[i] == 2;"));
    for (kind, narrowing, verdict) in [
        ("mcap", "", "violated"),
        ("mcap", "--until 3s", "violated"),
        ("mcap", "--since 0s", "violated"),
        ("mcap", "--node 1", "violated"),
        ("mcap", "--since 1s", "inconclusive"),
        ("csv", "--until 350ms", "violated"),
        ("csv", "--since 150ms", "inconclusive"),
    ] {
        expect(&folder, verdict, &format!("check n.medl run.{kind} {narrowing}"));
        folder.ok(&format!("cut run.{kind} {narrowing} -o cut.{kind} --force"));
        expect(&folder, verdict, &format!("check n.medl cut.{kind}"));
    }
}
