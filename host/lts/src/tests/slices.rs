use super::graph;
use super::random::{ACTIONS, Automaton};
use crate::Encoding::{Binary, OneHot};
use crate::{Equivalence, Slices};
use fastrand::Rng;

/// Each slice's first bit, and its sets 00, 01, 10 and 11.
pub fn table(slices: &Slices) -> Vec<String> {
    let set = |set: &Vec<u32>| {
        Vec::from_iter(set.iter().map(|it| &*slices.names[*it as usize])).join(" ")
    };
    let rows = slices.slices.iter().map(|it| (u8::from(it.initial), it.sets.each_ref().map(set)));
    rows.map(|(initial, sets)| format!("{initial}: {}", sets.join("|"))).collect()
}

#[test]
fn a_move_is_10_in_the_slice_that_it_leaves_and_01_in_the_one_that_it_enters() {
    let valve = graph("V0 = (von -> V1 | voff -> V0), V1 = (voff -> V0).");
    let one_hot = ["1: |voff2|von|voff1", "0: voff1|von|voff2|"];
    assert_eq!(table(&valve.slices(OneHot).unwrap()), one_hot);
    assert_eq!(table(&valve.slices(Binary).unwrap()), one_hot[1..]);
}

#[test]
fn composing_the_slices_gives_the_original_back() {
    let mut shrunk = 0;
    for seed in 0..1000 {
        let original = graph(&Automaton::new(&mut Rng::with_seed(seed), 9, &ACTIONS, 0.2).to_aut());
        for encoding in [OneHot, Binary] {
            let slices = original.slices(encoding).unwrap();
            let reduced = slices.reduce().unwrap();
            shrunk += u32::from(reduced.names.len() < slices.names.len());
            for composed in [&slices, &reduced].map(|it| it.compose().unwrap()) {
                assert_eq!(composed.size(), original.size(), "{seed} {encoding:?}");
                let comparison = composed.compare(&original, Equivalence::Strong).unwrap();
                assert!(comparison.is_equivalent, "{seed} {encoding:?}");
            }
        }
    }
    assert!(shrunk > 100, "{shrunk}");
}

#[test]
fn reduction_drops_a_label_that_never_changes_a_bit_and_keeps_one_that_does() {
    let lamp = graph("OFF = (look -> OFF | flip -> ON), ON = (look -> ON | flip -> OFF).");
    let reduced = lamp.slices(Binary).unwrap().reduce().unwrap();
    assert_eq!(table(&reduced), ["0: |flip|flip|"]);
    assert_eq!(reduced.unconstrained(), ["look"]);
}
