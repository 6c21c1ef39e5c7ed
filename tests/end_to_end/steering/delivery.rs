//! Retries, reboots, and runs that must not steer.

use super::{Bench, Script, Shown, action, at, call, program, steered};
use crate::built_c;
use motetrace_bridge::capture::Reader;
use motetrace_bridge::{Content, Control, Decoder, Entry, Opened};
use motetrace_pipeline::{Replay, Through};
use motetrace_protocol::frame::{Clock, Frame, Hello};
use motetrace_protocol::uart;
use std::time::Duration;

fn counts(times: usize) -> Script {
    Script::at_once(vec![action("count", &[call("count", &[])]); times])
}

/// The attempt of each command in the capture.
fn attempts(bench: &Bench) -> Vec<u32> {
    let file = std::fs::File::open(bench.folder.path("run.mcap")).unwrap();
    let entries = Reader::new(std::io::BufReader::new(file)).unwrap().map(Result::unwrap);
    let attempts = entries.filter_map(|entry| match entry.content {
        Content::Control(Control::Command(sent)) => Some(sent.attempt),
        _ => None,
    });
    attempts.collect()
}

#[test]
fn on_a_noisy_line_each_action_runs_once_and_a_seed_gives_one_run() {
    let bench = Bench::new(&built_c(steered()), "noise = 0.02", 25_000);
    let shown = bench.run(counts(20));
    assert_eq!(shown.lines(&["steer count done"]).len(), 20);
    assert!(attempts(&bench).iter().filter(|&&attempt| attempt > 1).count() >= 10);
    // The noise also takes records, but each `remark` has the count so far.
    assert_eq!(shown.lines(&["remark"]).last().unwrap(), "remark 20");
    assert_eq!(bench.run(counts(20)), shown);
}

#[test]
fn a_replay_shows_the_same_and_a_back_end_cannot_steer_it() {
    let bench = Bench::new(&built_c(steered()), "noise = 0.01", 3000);
    let mut script = counts(3);
    script.planned.push((1, action("bad", &[call("missing", &[])])));
    let live = bench.run(script);
    assert_eq!(live.lines(&["steer"]).len(), 7);

    let (file, mut replayed) = (bench.folder.read("run.mcap"), Shown::default());
    let replay = Replay { inputs: vec![bench.folder.path("run.mcap")], ..Replay::default() };
    replay.run(&mut Through::new(&mut counts(5), &mut replayed)).unwrap();
    assert_eq!(replayed, live);
    assert!(bench.folder.read("run.mcap") == file);
    let printed = bench.folder.ok("replay run.mcap --name steer --format jsonl");
    assert_eq!(printed.column("event", "args")[1], r#"{"action":"count","status":"done"}"#);
}

#[test]
fn an_action_that_resets_the_mote_runs_once_and_the_next_goes_to_the_new_boot() {
    let shown = Bench::new(&built_c(steered()), "", 3000).run(Script::at_once([
        action("restart", &[call("restart", &[])]),
        action("count", &[call("count", &[])]),
    ]));
    let steps = ["restart sent", "restart rebooted", "count sent", "count done"];
    assert_eq!(shown.lines(&["steer"]), steps.map(|step| format!("steer {step}")));
    assert_eq!(shown.lines(&["Boot"]).len(), 2);
}

#[test]
fn an_action_that_waits_does_not_outlast_its_boot() {
    let bench = Bench::new(&built_c(steered()), "power_cuts = ['1s']", 4000);
    let shown = bench.run(Script::at_once([at("slow", action("late", &[call("count", &[])]))]));
    let lines = shown.lines(&["steer", "slow", "counted"]);
    assert_eq!(lines, ["steer late sent", "steer late rebooted", "slow"]);
}

#[test]
fn a_dead_mote_is_given_up() {
    let bench = Bench::new(&built_c(steered()), "dies_at = '60ms'", 6000);
    let shown = bench.run(counts(1));
    assert_eq!(shown.lines(&["steer"]), ["steer count sent", "steer count unanswered"]);
    shown.assert_says("`count` is not confirmed on node 1: the mote has not answered 16 tries");
    assert_eq!(attempts(&bench), Vec::from_iter(1..=16));
}

#[test]
fn nothing_is_sent_unless_both_the_user_and_the_firmware_want_it() {
    let mut bench = Bench::new(&built_c(steered()), "", 1000);
    bench.simulation.steer = false;
    let shown = bench.run(Script::new([1, 5].map(|items| (items, action("fix", &[])))));
    assert_eq!(shown.lines(&["!", "steer"]).len(), 1);
    shown.assert_says("invokes `fix` on node 1; with --steer");
    assert!(attempts(&bench).is_empty());

    let bench = Bench::new(&built_c(program("steered.c")), "", 1000);
    bench.run(counts(1)).assert_says("cannot be steered; build it with MOTETRACE_STEERING=on");
    assert!(attempts(&bench).is_empty());
}

#[test]
fn a_mote_that_is_heard_only_by_radio_gets_no_command() {
    let clock = Clock { cpu: true, hz: 8_000_000, shift: 3 };
    let hello = Frame::Hello(Hello { version: 1, node: 1, boot: 1, identity: 0, clock, reset: 0 });
    let mut message = [0; 17];
    let relayed = Frame::Relayed(postcard::to_slice(&hello, &mut message).unwrap());
    let bytes = uart::encode(&relayed).unwrap().to_vec();
    let mut decoder = Decoder::new(&Default::default(), Default::default());
    let opened = Control::Opened(Opened { baud: Some(57_600), ..Opened::default() });
    for content in [Content::Control(opened), Content::Bytes { source: 0, bytes }] {
        decoder.push(&Entry { time: Duration::ZERO, content });
    }
    let mut commander = motetrace_bridge::steer::Commander::new(1);
    let entries = commander.advance(vec![action("fix", &[])], &decoder, (Duration::ZERO, false));
    let [outcome @ Control::Outcome(_)] = &entries[..] else { panic!("{entries:?}") };
    let shown = Shown(decoder.push(&outcome.clone().at(Duration::ZERO)).to_vec());
    shown.assert_says("`fix` does not run on node 1: that node is heard only by radio");
}
