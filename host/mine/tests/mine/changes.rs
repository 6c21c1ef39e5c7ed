use crate::{cut, mine};

/// So many rounds, of which this share are retries.
fn rounds(rng: &mut fastrand::Rng, count: usize, share: f64) -> String {
    (0..count).map(|_| if rng.f64() < share { "go retry " } else { "go send done " }).collect()
}

fn places(trace: &str) -> Vec<u64> {
    let mut places =
        Vec::from_iter(mine(trace, cut("marker:go")).changes.iter().map(|it| it.at.index));
    places.sort_unstable();
    places
}

#[test]
fn a_fault_that_becomes_the_majority_is_found_where_it_starts() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let trace = [rounds(rng, 70, 0.1), rounds(rng, 8, 0.0), rounds(rng, 423, 1.0)].concat();
    let changes = mine(&trace, cut("marker:go")).changes;
    let [change] = &changes[..] else { panic!("{changes:?}") };
    assert_eq!((change.at.index, change.after.1, change.before.1), (79, 422, 78));
    assert_eq!((change.typical.0.join(" "), change.typical.1), ("go retry".into(), 422));
    assert_eq!(change.former.events.join(" "), "go send done");
}

#[test]
fn a_fault_that_strikes_in_the_middle_of_a_round_starts_there() {
    let [old, new] = ["go fresh send done ", "go again send fail "].map(|round| round.repeat(50));
    let noisy = "go fresh send ".repeat(3);
    assert_eq!(
        places(&format!("{noisy} {old} go fresh send fail {new} go again send {new}")),
        [54]
    );
}

#[test]
fn what_happens_before_and_after_alike_is_not_the_start() {
    let [old, new] =
        ["done", "fail"].map(|end| (format!("go send {end} ").repeat(9) + "go lost ").repeat(6));
    assert_eq!(places(&format!("{old} go lost {new}")), [62]);
}

#[test]
fn a_fault_that_passes_has_two_changes() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let trace = [rounds(rng, 100, 0.0), rounds(rng, 40, 1.0), rounds(rng, 100, 0.0)].concat();
    assert_eq!(places(&trace), [101, 141]);
}

#[test]
fn chance_makes_no_change_and_nor_do_nodes_that_differ() {
    for seed in 0..100 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (one, other) = (rounds(rng, 300, 0.1), rounds(rng, 300, 0.6));
        assert_eq!(places(&format!("@1 {one} @2 {other}")), [0; 0], "{seed}");
    }
}
