//! What an action does, and where.

use super::{Bench, Script, action, at, call, program, set, steered, switch};
use crate::{built, built_c, rig};
use motetrace_events::Value::{Bool, F64, Integer};
use motetrace_lab::Firmware;

/// The C and the Rust firmware have the same controls.
#[track_caller]
fn assert_obeys(firmware: &Firmware) {
    let sets = [
        set("period", Integer(0x1200)),
        set("gain", Integer(-128)),
        set("enabled", Bool(true)),
        set("wide", Integer(u64::MAX.into())),
        set("ratio", F64(0.25)),
    ];
    let calls = [call("mix", &[Integer(200), Integer(-70_000), Bool(true)]), call("count", &[])];
    let shown = Bench::new(firmware, "", 2000).run(Script::at_once([
        action("sets", &sets),
        action("calls", &calls),
        action("quiet", &[switch("chatter", false), call("show", &[])]),
    ]));
    let name = firmware.path.display();
    assert_eq!(
        shown.lines(&["steer", "!"]),
        ["sets", "calls", "quiet"]
            .map(|action| ["sent", "done"].map(|status| format!("steer {action} {status}")))
            .concat(),
        "{name}"
    );
    assert_eq!(shown.lines(&["mixed", "counted"]), ["mixed 200 -70000 true", "counted 1 4608"]);
    assert_eq!(shown.last_state(), format!("4608 -128 true {} 0.25", u64::MAX), "{name}");
    let lines = shown.lines(&["steer quiet done", "chat", "remark"]);
    assert_eq!(lines.last().unwrap(), "steer quiet done", "{name}");
}

#[test]
fn each_kind_of_step_runs_in_c_on_each_chip_and_at_each_optimisation() {
    for board in ["micaz", "iris", "uno", "mega2560"] {
        assert_obeys(&built_c(steered().board(board)));
    }
    assert_obeys(&built_c(steered().flag("-O0")));
    assert_obeys(&built_c(steered().flag("-O3").flag("-flto").flag("-mrelax")));
    assert_obeys(&built_c(program("steered.cpp").with("STEERING", "on")));
}

#[test]
fn each_kind_of_step_runs_in_rust() {
    assert_obeys(&built(rig("steered").with("STEERING", "on")));
}

#[test]
fn each_mode_and_transport_takes_commands() {
    for (setting, value) in [
        ("CLOCK", "crystal"),
        ("TRANSPORT", "polled"),
        ("TRANSPORT", "radio"),
        ("MODE", "recorder"),
    ] {
        let firmware = built_c(steered().with(setting, value).with("RING", 1024));
        let mut bench = Bench::new(&firmware, "", 3000);
        bench.simulation.options.wait_ns = Some(100_000_000);
        let steps = [set("period", Integer(7)), call("count", &[]), call("show", &[])];
        let shown = bench.run(Script::at_once([at("slow", action("fix", &steps))]));
        assert_eq!(shown.lines(&["steer", "!"]), ["steer fix sent", "steer fix done"], "{value}");
        assert_eq!(shown.lines(&["counted"]), ["counted 1 7"], "{value}");
    }
}

#[test]
fn a_safe_point_in_an_interrupt_brings_a_stuck_node_back() {
    let bench = Bench::new(&built_c(program("stuck.c").with("STEERING", "on")), "", 1000);
    let shown =
        bench.run(Script::at_once([at("timer", action("wake", &[set("ready", Integer(1))]))]));
    let lines = shown.lines(&["steer", "recovered"]);
    assert_eq!(lines, ["steer wake sent", "recovered", "steer wake done"]);
}

#[test]
fn a_group_comes_back_on() {
    let script = Script::new([
        (1, action("off", &[switch("chatter", false)])),
        (8, action("on", &[switch("chatter", true)])),
    ]);
    let mut lines = Bench::new(&built_c(steered()), "", 3000).run(script).lines(&["steer", "chat"]);
    lines.dedup();
    let off = lines.iter().position(|line| line == "steer off done").unwrap();
    assert_eq!(lines[off + 1], "steer on sent");
    assert_eq!(lines.last().unwrap(), "chat");
}

#[test]
fn an_action_waits_for_its_safe_point_and_later_ones_wait_for_it() {
    let shown = Bench::new(&built_c(steered()), "", 3000).run(Script::at_once([
        at("slow", action("first", &[set("period", Integer(5)), call("count", &[])])),
        at("idle", action("second", &[call("count", &[])])),
    ]));
    let lines = shown.lines(&["state 20", "state 21", "slow", "counted"]);
    let expected = ["state 20 100 1 false 0 0", "slow", "counted 1 5"];
    assert_eq!(lines[..3], expected);
    assert_eq!(shown.lines(&["counted"]).len(), 2);
}

#[test]
fn a_safe_point_that_never_comes_is_named_and_the_queue_has_a_limit() {
    let stuck = at("never", action("stuck", &[call("count", &[])]));
    let more = std::iter::repeat_n(action("more", &[call("count", &[])]), 40);
    let script = Script::at_once([stuck].into_iter().chain(more));
    let shown = Bench::new(&built_c(steered()), "", 13_000).run(script);
    shown.assert_says("`stuck` has waited 10 s for node 1 to pass `never`");
    shown.assert_says("`more` does not run on node 1: 32 earlier actions still wait");
    shown.assert_says("`stuck` is not confirmed on node 1: the run ended first");
    assert_eq!(shown.lines(&["steer stuck"]), ["steer stuck sent", "steer stuck unanswered"]);
    assert_eq!(shown.lines(&["steer more"]), ["steer more refused"; 40]);
    assert!(shown.lines(&["counted"]).is_empty());
}

#[test]
fn an_action_with_one_bad_step_is_not_sent_and_says_why() {
    let cases = [
        (
            set("gain", Integer(128)),
            "fit `gain`; it takes a whole number from -128 to 127, and was",
        ),
        (set("period", F64(1.5)), "fit `period`; it takes a whole number from 0 to 65535"),
        (
            set("perod", Integer(1)),
            "no variable `perod`; it has enabled, gain, period, ratio, wide",
        ),
        (call("mix", &[Integer(1)]), "`mix` is given 1 values; give it 3"),
        (switch("radio", true), "no group `radio`; it has chatter"),
    ];
    let requests = cases.iter().map(|(step, _)| action("bad", &[call("count", &[]), step.clone()]));
    let others = [
        at("nowhere", action("bad", &[])),
        action("bad", &vec![set("wide", Integer(1)); 5]),
        motetrace_events::Request { node: motetrace_events::Node::Id(9), ..action("bad", &[]) },
    ];
    let script = Script::at_once(requests.chain(others));
    let shown = Bench::new(&built_c(steered()), "", 6000).run(script);
    cases.iter().for_each(|(_, message)| shown.assert_says(message));
    shown.assert_says("no safe point `nowhere`; it has idle, never, slow");
    shown.assert_says("its steps take 50 bytes, and 48 fit");
    shown.assert_says("on node 9: that node has not said hello");
    assert_eq!(shown.lines(&["steer", "counted"]), ["steer bad refused"; 8]);
}
