//! The fuzzer's targets, without the fuzzer.

use motetrace_fuzz::{TARGETS, mutate, rounds};

#[test]
fn each_seed_is_accepted_and_a_mutated_one_causes_no_panic() {
    for target in TARGETS {
        let seeds = (target.seeds)().unwrap();
        assert!(!seeds.is_empty(), "{}", target.name);
        for (number, seed) in seeds.iter().enumerate() {
            assert!((target.run)(seed), "seed {number} of {} is refused", target.name);
        }
        for number in rounds().flat_map(|round| round * 8..(round + 1) * 8) {
            let mutant = mutate(&seeds[number as usize % seeds.len()], number);
            let outcome = std::panic::catch_unwind(|| (target.run)(&mutant));
            assert!(outcome.is_ok(), "{}: {}", target.name, mutant.escape_ascii());
        }
    }
}

#[test]
fn no_finding_comes_back() {
    for target in TARGETS {
        for finding in target.findings().unwrap() {
            let outcome = std::panic::catch_unwind(|| (target.run)(&finding));
            assert!(outcome.is_ok(), "{}: {}", target.name, finding.escape_ascii());
        }
    }
}
