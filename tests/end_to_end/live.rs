//! `capture` on pseudo-terminals, through the serialport crate.

use crate::program::{Folder, Running};
use crate::{built, rig};
use rustix::process::Signal;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// Two motes with different firmware, and their ports.
fn two_motes(folder: &Folder, options: &str) -> (Running, String) {
    folder.copy(&built(rig("levels")).path, "levels.elf");
    folder.write(
        "two.toml",
        "node = [{id = 3, image = 'sense.elf'}, {id = 4, image = 'levels.elf'}]",
    );
    let mut motes = folder.start(&format!("sim two.toml --pty --wait {options}"));
    let ports = format!("{} {}", motes.port(), motes.port());
    (motes, ports)
}

#[test]
fn several_ports_are_captured_at_once_and_replay_exactly() {
    let folder = Folder::new();
    let (_motes, ports) = two_motes(&folder, "--duration 1200ms");
    let options = "--elf sense.elf --elf levels.elf -o run.mcap --format jsonl";
    let live = folder.ok(&format!("capture {ports} {options}"));
    let totals = |node: usize| {
        let totals = &live.summary()["nodes"][node];
        json!([totals["node"], totals["events"], totals["lost"], totals["boots"]])
    };
    assert_eq!([totals(0), totals(1)], [json!([3, 12, 0, 1]), json!([4, 6, 0, 1])]);
    assert!(live.summary()["start_utc"].is_string());
    assert_eq!(folder.ok("replay run.mcap --format jsonl").out, live.out);
}

#[test]
fn ctrl_c_leaves_a_complete_file_and_a_summary_for_each_node() {
    let folder = Folder::new();
    let (_motes, ports) = two_motes(&folder, "");
    let mut capture =
        folder.start(&format!("capture {ports} --elf sense.elf --elf levels.elf -o run.mcap"));
    capture.line_with("< report");
    capture.signal(Signal::INT);
    let live = capture.finish();
    assert_eq!(live.status, Some(0));
    assert!(
        live.out.ends_with(" 0 lost, 1 boot\nnode 4: 6 events, 0 lost, 1 boot\n"),
        "{}",
        live.out
    );
    assert!(folder.read("run.mcap").ends_with(b"\x89MCAP0\r\n"));
    let replay = folder.ok("replay run.mcap");
    assert!(replay.out == live.out && !replay.err.contains("warning"), "{replay:?}");
}

#[test]
fn closing_the_terminal_ends_a_capture_as_ctrl_c_does_unless_it_runs_under_nohup() {
    let folder = Folder::new();
    let mut mote = folder.start("sim sense.elf --pty --wait");
    let port = mote.port();
    // The tests themselves may run under nohup.
    for (handling, file) in [("--default-signal=HUP", "a.mcap"), ("--ignore-signal=HUP", "b.mcap")]
    {
        let mut command = Command::new("env");
        command.arg(handling).arg(motetrace_lab::program("motetrace").unwrap());
        command.args(["capture", &port, "--elf", "sense.elf", "-o", file]);
        let mut capture = Running::new(command.current_dir(folder.path(".")));
        capture.line_with("verdict");
        capture.signal(Signal::HUP);
        if handling.contains("ignore") {
            (0..2).for_each(|_| drop(capture.line_with("verdict")));
            capture.signal(Signal::TERM);
        }
        let live = capture.finish();
        let replay = folder.ok(&format!("replay {file}"));
        assert_eq!((live.status, &live.out), (Some(0), &replay.out));
        assert!(!replay.err.contains("cut short"), "{}", replay.err);
    }
}

#[test]
fn an_output_that_closes_as_after_head_leaves_a_complete_file() {
    let folder = Folder::new();
    let mut mote = folder.start("sim sense.elf --pty --wait");
    let mut command =
        folder.command(&format!("capture {} --elf sense.elf -o run.mcap", mote.port()));
    let mut capture = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let first = BufReader::new(capture.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(capture.wait().unwrap().success());
    assert!(folder.read("run.mcap").ends_with(b"\x89MCAP0\r\n"));
    let replay = folder.ok("replay run.mcap");
    assert!(replay.out.starts_with(&first) && !replay.err.contains("cut short"), "{replay:?}");
}

#[test]
fn a_node_that_was_not_heard_is_not_taken_for_silence_of_all() {
    let folder = Folder::new();
    let (_motes, ports) = two_motes(&folder, "--duration 300ms");
    let live = folder.ok(&format!("capture {ports} --elf sense.elf --elf levels.elf --node 7"));
    assert_eq!(live.out.trim(), "node 7: 0 events, 0 lost, 0 boots");
    assert!(live.err.contains("the nodes heard were 3, 4"), "{}", live.err);
}

#[test]
fn a_capture_that_is_killed_keeps_what_it_had_shown_a_second_before() {
    let folder = Folder::new();
    let mut mote = folder.start("sim sense.elf --pty --wait");
    let mut capture = folder.start(&format!("capture {} --elf sense.elf -o run.mcap", mote.port()));
    let first = capture.line_with("verdict");
    capture.line_with("verdict");
    capture.signal(Signal::KILL);
    capture.finish();
    let replay = folder.ok("replay run.mcap");
    assert!(replay.out.contains(&first) && replay.err.contains("cut short"), "{replay:?}");
}

#[test]
fn the_wrong_elf_names_both_identities_decodes_nothing_and_keeps_the_bytes() {
    let folder = Folder::new();
    let wrong = built(rig("levels"));
    folder.copy(&wrong.path, "wrong.elf");
    let [runs, given] =
        [crate::example(), wrong].map(|f| f.image.table.as_ref().unwrap().identity());
    let mut mote = folder.start("sim sense.elf --pty --wait --duration 1200ms");
    let line = format!("capture {} --elf wrong.elf -o run.mcap --format jsonl", mote.port());
    let message = format!("node 0 runs firmware {runs}, but wrong.elf is {given}");
    assert_eq!(folder.refuses(&line, &[&message]).rows("event").len(), 0);
    assert_eq!(folder.ok("replay run.mcap --elf sense.elf --format jsonl").rows("event").len(), 12);
}

#[test]
fn filters_narrow_the_view_and_not_the_file() {
    let folder = Folder::new();
    let (_motes, ports) = two_motes(&folder, "--duration 1200ms");
    let options = "--elf sense.elf --elf levels.elf --node 3 --name v*,start,typo --format jsonl";
    let live = folder.ok(&format!("capture {ports} {options}"));
    assert_eq!(live.column("event", "name"), ["start", "verdict"]);
    assert!(live.err.contains("no event matched the name `typo`"), "{}", live.err);
    let name = live.err.split([' ', ';']).find(|word| word.ends_with(".mcap")).unwrap();
    assert_eq!(folder.ok(&format!("replay {name} --format jsonl")).rows("event").len(), 18);
}

#[test]
fn two_boards_with_one_node_id_are_kept_apart() {
    let folder = Folder::new();
    let mut motes = [(); 2].map(|()| folder.start("sim sense.elf --pty --wait --duration 1200ms"));
    let [a, b] = motes.each_mut().map(Running::port);
    let live = folder.ok(&format!("capture {a} {b} --elf sense.elf --no-save --format jsonl"));
    let nodes = &live.summary()["nodes"];
    assert_eq!([&nodes[0]["events"], &nodes[1]["events"], &nodes[1]["boots"]], [12, 12, 1]);
    assert!(live.err.contains("node id 0 is on more than one port"), "{}", live.err);
}

#[test]
fn tinyos_printf_and_plain_text_are_recognised_live() {
    let folder = Folder::new();
    for program in ["tinyos_printf", "plain_text"] {
        folder.copy(&built(rig(program)).path, "foreign.elf");
        let mut mote = folder.start("sim foreign.elf --board micaz --pty --wait --duration 500ms");
        let live = folder.ok(&format!("capture {} -o {program} --format jsonl", mote.port()));
        assert_eq!(live.column("event", "name"), ["tp23", "booted"]);
        assert_eq!(live.column("text", "text"), ["T: 21 ~C"]);
        assert!(live.rows("event")[0]["time_ns"].is_u64());
        assert_eq!(folder.ok(&format!("replay {program} --format jsonl")).out, live.out);
    }
}

#[test]
fn a_run_warns_of_a_pattern_that_matched_nothing_and_names_no_baud_rate_for_a_socket() {
    let (folder, server) = (Folder::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let (source, pattern) =
        (format!("tcp://{}", server.local_addr().unwrap()), "--pattern up=^up$");
    let capture = folder.start(&format!("capture {source} --no-save --no-reconnect {pattern}"));
    std::io::Write::write_all(&mut server.accept().unwrap().0, b"it is down\nit is down\n")
        .unwrap();
    let captured = capture.finish().err;
    assert!(captured.contains(&format!("capturing {source}; Ctrl-C")), "{captured}");
    for warnings in [captured, folder.ok(&format!("sim sense.elf --duration 0.1s {pattern}")).err] {
        assert!(warnings.contains("the pattern `up` matched no line"), "{warnings}");
    }
}
