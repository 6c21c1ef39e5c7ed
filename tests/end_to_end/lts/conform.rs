//! Following runs that are written by hand: nodes, arguments, gaps and boots.

use crate::checking::{alarms, expect};
use crate::program::{Folder, Outcome, Running};
use serde_json::{Value, json};
use std::io::Write;

const CYCLE: &str = "P = (a -> b -> c -> d -> P).";

/// Each word is a node's digit and then an event as in `send=3`, `boot`, or a gap as in `-2` or `-`.
/// A span is `f>` and `f<`, and the time of `a~` may be out by two places.
fn follow(model: &str, run: &str, options: &str, verdict: &str) -> Outcome {
    let (folder, mut rows) = (Folder::empty(), String::new());
    for (time, word) in (1..).zip(run.split(' ')) {
        let (node, word) = word.split_at(1);
        let mut row = match (word.strip_prefix('-'), word.split_once('=')) {
            _ if word == "boot" => json!({ "kind": "boot", "boot": time }),
            (Some(lost), _) => {
                json!({ "kind": "gap", "lost": lost.parse::<u32>().ok(), "where": "link" })
            }
            (_, Some((name, value))) => {
                let value = value.parse::<Value>().unwrap_or(value.into());
                json!({ "kind": "event", "name": name, "args": { "value": value } })
            }
            _ => json!({ "kind": "event", "name": word.trim_matches(['>', '<', '~']), "args": {} }),
        };
        match word.chars().last() {
            Some('>') => row["phase"] = "enter".into(),
            Some('<') => row["phase"] = "exit".into(),
            Some('~') => row["error_ns"] = 2_000_000.into(),
            _ => {}
        }
        (row["node"], row["time_ns"]) = (node.parse().unwrap(), json!(time * 1_000_000));
        rows += &format!("{row}\n");
    }
    folder.write("a.lts", model);
    folder.write("run.jsonl", rows);
    expect(&folder, verdict, &format!("lts conform a.lts run.jsonl {options}"))
}

#[test]
fn each_node_has_its_own_copy_unless_the_model_is_of_the_whole() {
    follow(CYCLE, "1a 2a 1b 1other 2b", "", "holds");
    assert_eq!(alarms(&follow(CYCLE, "1a 2b 2d 1c", "", "violated")), ["P 2", "P 1"]);
    follow(CYCLE, "1a 2b 2d 1b", "--node 1", "holds");
    follow(CYCLE, "1a 2b 3c 1d", "--whole", "holds");
    assert_eq!(alarms(&follow(CYCLE, "1a 2a", "--whole", "violated")), ["P 2"]);

    let lock = "LOCK = (node[n:1..2].take -> node[n].give -> LOCK).";
    follow(lock, "1take 1give 2take 2give", "--whole", "holds");
    follow(lock, "1take 2give", "--whole", "violated");
}

#[test]
fn arguments_are_indices() {
    let model = "P = (send[i:0..1] -> ack[i] -> P | light.{dim, bright} -> P | beat -> P).";
    follow(model, "1send=1 1ack=1 1light=Dim 1beat=7 1send=false", "", "holds");
    for (run, reason) in [
        ("1send=1 1ack=0", "ack.0 is forbidden in state P+2; the model allows ack.1"),
        ("1send=1 1ack=2", "ack.2 is no action of the model; the model allows ack.1"),
    ] {
        assert_eq!(follow(model, run, "", "violated").column("alarm", "reason"), [reason]);
    }
}

#[test]
fn a_span_is_its_entry_unless_the_model_names_its_ends() {
    follow("P = (f -> a -> P).", "1f> 1a 1f< 1f>", "", "holds");
    follow("P = (f.enter -> a -> f.exit -> P).", "1f> 1a 1f< 1f>", "", "holds");
    follow("P = (f.enter -> a -> f.exit -> P).", "1f> 1f< 1a", "", "violated");
    follow("P = (a -> f.exit -> P).", "1f> 1a 1f<", "", "holds");
}

#[test]
fn an_alarm_that_rests_on_the_order_of_close_events_is_uncertain() {
    assert_eq!(alarms(&follow(CYCLE, "1a 2c 1b", "--whole", "violated")), ["P 2"]);
    assert_eq!(alarms(&follow(CYCLE, "1a~ 2c~ 1b~", "--whole", "inconclusive")), ["P 2?"]);
    assert_eq!(alarms(&follow(CYCLE, "1a~ 1c~ 1b~", "--whole", "violated")), ["P 1"]);
}

#[test]
fn after_a_gap_it_goes_on_from_each_state_that_is_possible() {
    follow(CYCLE, "1a 1-1 1c 1d", "", "inconclusive");
    follow(CYCLE, "1a 1-1 1c 1d", "--allow-gaps", "holds");
    // The lost record may have been of no concern to the model.
    follow(CYCLE, "1a 1-1 1b", "--allow-gaps", "holds");
    follow(CYCLE, "1a 1-1 1d", "", "violated");
    follow(CYCLE, "1a 1- 1d 1a", "--allow-gaps", "holds");
    follow(CYCLE, "1a 1- 1d 1b", "", "violated");
    // No loss leads back out of this state.
    follow("P = (a -> Q), Q = (b -> Q).", "1a 1- 1a", "", "violated");
}

#[test]
fn a_boot_starts_the_model_again() {
    follow(CYCLE, "1boot 1a 1b 1boot 1a", "", "holds");
    follow(CYCLE, "1boot 1a 1b 1boot 1c", "", "violated");
}

#[test]
fn a_run_with_none_of_the_models_actions_proves_nothing() {
    assert_eq!(follow(CYCLE, "1x 1y", "", "inconclusive").rows("coverage")[0]["ignored"], 2);
}

#[test]
fn later_events_decide_which_transition_was_covered() {
    let model = "P = (a -> b -> P | a -> c -> P).";
    let covered = |run| follow(model, run, "", "holds").column("transition", "covered");
    assert_eq!(covered("1a"), ["perhaps", "perhaps", "no", "no"]);
    assert_eq!(covered("1a 1c"), ["no", "yes", "no", "yes"]);
}

#[test]
fn a_run_that_is_piped_in_is_judged_before_it_ends() {
    let folder = Folder::new();
    folder.write("a.lts", "P = (sample -> STOP).");
    let rows = folder.ok("sim sense.elf --duration 1.1s --format jsonl").out;
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut command = folder.command("lts conform a.lts - --max-wait 0s --fail-fast");
    let mut conform = Running::new(command.stdin(reader));
    writer.write_all(&rows.as_bytes()[..rows.find("{\"kind\":\"summary").unwrap()]).unwrap();
    conform.line_with("ALARM P: sample is forbidden");
    assert_eq!(conform.finish().status, Some(1));
}
