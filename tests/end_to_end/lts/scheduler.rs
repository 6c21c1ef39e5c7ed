//! Milner's scheduler, whose sizes are known, and state spaces that are too large.

use super::{folder, property, size_after, words};
use crate::checking::expect;
use crate::program::{Folder, Outcome};

fn reduced_states(outcome: &Outcome) -> Vec<u64> {
    let steps = outcome.rows("step").into_iter().filter(|row| row["property"] == "IN_TURN");
    steps.map(|row| row["reduced"]["states"].as_u64().unwrap()).collect()
}

/// Writes `changed.lts`.
fn change(folder: &Folder, old: &str, new: &str) {
    let text = String::from_utf8(folder.read("scheduler.lts")).unwrap();
    assert!(text.contains(old));
    folder.write("changed.lts", text.replace(old, new));
}

#[test]
fn its_sizes_are_those_of_the_formula() {
    let folder = folder();
    for n in [2, 3, 7, 10] {
        let (states, transitions) = ((3 * n) << (n - 1), (3 * n * (n + 1)) << (n - 2));
        let model = format!("scheduler.lts --set N={n}");
        assert_eq!(
            size_after(&folder, &format!("stats {model}")),
            format!("{states} ({transitions})")
        );
        let reduce = format!("reduce {model} --keep start --by branching");
        assert_eq!(size_after(&folder, &reduce), format!("{n} ({n})"));
    }
}

#[test]
fn a_hundred_cyclers_are_proven_with_the_interface() {
    let outcome = expect(&folder(), "holds", "lts check scheduler.lts --set N=100");
    assert_eq!(outcome.column("property", "name"), ["deadlock", "IN_TURN", "TOKEN"]);
    assert_eq!(reduced_states(&outcome).into_iter().max(), Some(101));
}

#[test]
fn a_fault_among_forty_cyclers_comes_with_a_whole_trace() {
    let folder = folder();
    change(
        &folder,
        "(start[I] -> RUNNING)",
        "(start[I] -> RUNNING | when I == 38 skip -> RUNNING)",
    );
    let outcome =
        expect(&folder, "violated", "lts check changed.lts --set N=40 --memory-limit 30MB");
    let in_turn = property(&outcome, "IN_TURN");
    assert!(words(&in_turn["trace"]).ends_with("pass.38 skip pass.39 start.39"), "{in_turn}");
    assert_eq!(in_turn["shortest"], false);
}

#[test]
fn without_the_interface_a_step_blows_up_and_is_named() {
    let folder = folder();
    change(&folder, " || forall[k:1..N-2] TOKEN(k)", "");
    let text = String::from_utf8(folder.read("changed.lts")).unwrap();
    folder.write("changed.lts", text.replace("interface TOKEN", "TOKEN"));
    let small = expect(&folder, "holds", "lts check changed.lts --set N=8 --steps");
    assert_eq!(reduced_states(&small), [8, 21, 55, 144, 377, 987, 8]);

    // A chain of 12 has more states than the ring of 13, which is then searched instead.
    let middling = expect(&folder, "holds", "lts check changed.lts --set N=13 --property IN_TURN");
    assert_eq!(middling.rows("lts")[0]["states"], 159_744);

    let line = "lts check changed.lts --set N=40 --memory-limit 4MB --property IN_TURN";
    let large = expect(&folder, "inconclusive", line);
    let step = property(&large, "IN_TURN")["overflow"]["step"].to_string();
    let done = reduced_states(&large).len();
    assert_eq!(step, format!("\"step C{0}, which adds CYCLER({0})\"", done + 1));
    assert!(large.err.contains("`interface`"), "{}", large.err);
}

#[test]
fn each_command_ends_as_inconclusive_at_the_memory_limit() {
    let folder = folder();
    folder.write("run.csv", "time,event\n0,start\n");
    for line in ["stats", "reduce", "slice", "check --flat", "compare scheduler.lts"] {
        let line = format!("lts {line} scheduler.lts --set N=30 --memory-limit 1MB");
        assert!(expect(&folder, "inconclusive", &line).out.contains("the flat product"), "{line}");
    }
    expect(
        &folder,
        "inconclusive",
        "lts conform scheduler.lts run.csv --set N=30 --memory-limit 1MB",
    );
}
