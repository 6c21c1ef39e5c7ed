//! One seed of each example with a bug. `cargo xtask bench bugs` has ten others.

use super::{mine, spelt};
use crate::program::Folder;
use motetrace_lab::cases::{Case, Run};

fn run(case: Case) -> (Folder, Run, String) {
    let folder = Folder::empty();
    let run = case.run(0, false, &folder.path("")).unwrap();
    (folder, run, format!("{}-0.mcap", case.name()))
}

#[test]
fn the_overflow_is_located_where_it_starts_and_a_good_run_flags_all_that_follows() {
    let (folder, run, capture) = run(Case::Overflow);
    let changes = mine(&folder, &capture).rows("change");
    let [change] = &Vec::from_iter(changes.iter().filter(|it| it["node"] == 1))[..] else {
        panic!("{changes:?}")
    };
    assert!(run.has_bug_at(change) && spelt(change).contains("old_ack"), "{change}");
    let line =
        change["lines"].as_array().unwrap().iter().find(|it| it["name"] == "old_ack").unwrap();
    let source =
        std::fs::read_to_string(xtask::root().join(line["file"].as_str().unwrap())).unwrap();
    let number = line["line"].as_u64().unwrap() as usize;
    assert!(source.lines().nth(number - 1).unwrap().contains("MOTETRACE(old_ack)"));

    Case::Overflow.run(1, true, &folder.path("")).unwrap();
    assert!(mine(&folder, "overflow-1-fixed.mcap").rows("change").is_empty());
    let trained = mine(&folder, &format!("{capture} --node 1 --train overflow-1-fixed.mcap"));
    assert!(trained.summary()["flagged"].as_u64() > Some(350), "{}", trained.summary());
}

#[test]
fn the_race_and_the_refilled_buffer_are_among_the_first_three() {
    for case in [Case::WrongAck, Case::Refill] {
        let (folder, run, capture) = run(case);
        let listed = mine(&folder, &capture).rows("sequence");
        assert_eq!(listed.len(), 10);
        assert!(listed[..3].iter().any(|row| run.has_bug_at(row)), "{case:?}: {listed:?}");
    }
}
