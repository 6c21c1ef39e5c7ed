//! Where the method of Lee, Kim and Chae, taken as it is written, gives a wrong answer. Each test
//! first shows the trap, and then the right answer.

use super::slices::table;
use super::{answers, graph, system};
use crate::Encoding::{Binary, OneHot};
use crate::Equivalence::WeakTrace;
use crate::Graph;
use crate::lts::Lts;

/// The gas oven's controller, which leaves the valve open if the gas does not ignite.
const FAULTY: &str = "FAULTY = (con -> von -> LIT | coff -> FAULTY),
    LIT = (flame -> {coff, noflame} -> voff -> FAULTY | noflame -> FAULTY).";
const CYCLE: &str = "CYCLE = (von -> voff -> CYCLE).";
const CLOSES: &str = "property accept CLOSES = (von -> voff -> CLOSES).";

#[test]
fn a_bare_property_blocks_the_steps_that_violate_it() {
    let blocked = graph(&format!("{FAULTY} {CYCLE} ||BLOCKED = (FAULTY || CYCLE)@{{von, voff}}."));
    assert!(blocked.compare(&graph(CYCLE), WeakTrace).unwrap().is_equivalent);

    let watched = format!("{FAULTY} {CLOSES} ||WATCHED = (FAULTY || CLOSES)@{{von, voff}}.");
    assert_eq!(answers(&watched, "CLOSES")[0], "con von noflame con von");
    assert!(system(&watched, None).graph().unwrap().reaches_error());
}

/// A system of four states in a row, with the codes 00, 01, 11 and 10.
fn in_gray_code(text: &str) -> Graph {
    let (graph, code) = (graph(text), [0, 1, 3, 2]);
    let edges =
        graph.lts().transitions().map(|(from, it)| (code[from as usize], it.renumbered(&code)));
    let coded = Lts::over(graph.lts().alphabet.clone()).with(4, edges.collect());
    Graph { whole: graph.whole.numbered(coded), ..graph }
}

#[test]
fn slices_without_their_numbers_lose_the_link_between_bits() {
    let [one, other] = ["(0,a,0)\n(2,a,2)", "(1,a,1)\n(3,a,3)"]
        .map(|loops| in_gray_code(&format!("des (0,5,4)\n(0,x,1)\n(1,y,2)\n(2,z,3)\n{loops}")));
    let unnumbered = |graph: &Graph| {
        let rows = table(&graph.slices(Binary).unwrap());
        let sorted = |set: &str| {
            let mut names = Vec::from_iter(set.split(' ').map(|it| it.replace(['1', '2'], "")));
            names.sort();
            names
        };
        Vec::from_iter(rows.iter().flat_map(|row| row[3..].split('|').map(sorted)))
    };
    assert_eq!(unnumbered(&one), unnumbered(&other));

    for encoding in [OneHot, Binary] {
        let comparison = one.compare_slices(&other, encoding).unwrap();
        assert!(!comparison.is_equivalent);
        assert_eq!(comparison.distinction.unwrap().labels, ["a"]);
    }
}

#[test]
fn the_slices_of_one_behaviour_differ_with_its_code() {
    let [plain, gray] = [graph, in_gray_code].map(|build| build("P = (a -> b -> c -> d -> P)."));
    assert_ne!(table(&plain.slices(Binary).unwrap()), table(&gray.slices(Binary).unwrap()));

    for encoding in [OneHot, Binary] {
        assert!(plain.compare_slices(&gray, encoding).unwrap().is_equivalent);
    }
}

#[test]
fn eliminating_silent_steps_loses_a_deadlock() {
    let sticks = "VALVE = (von -> (voff -> VALVE | jam -> STOP))\\{jam}.";
    assert!(graph(sticks).compare(&graph(CYCLE), WeakTrace).unwrap().is_equivalent);

    let text = format!("{sticks} {CLOSES}");
    assert_eq!(answers(&text, "CLOSES"), ["yes", "yes", "von jam"]);
    assert_eq!(answers(&text, "deadlock"), ["von jam"]);
}

#[test]
fn a_valve_that_never_opens_is_safe_though_it_is_not_equivalent() {
    let text = format!("SHUT = (idle -> SHUT) + {{von, voff}}. {CLOSES}");
    assert_eq!(answers(&text, "CLOSES"), ["yes", "lacks von", "yes"]);
}

#[test]
fn hiding_does_not_make_an_end_of_a_deadlock() {
    let text = "INIT = (boot -> END). X = (l -> r -> X). Y = (r -> l -> Y). ||H = (X || Y)\\{l, r}. ||C = (INIT || H).";
    assert_eq!(super::answers(text, "deadlock"), ["boot"]);
}

#[test]
fn a_property_is_not_merged_where_that_would_change_what_it_says() {
    let cases = [
        (
            "property P = A, accept A = (on -> B), B = (off -> A). minimal ||M = (S || P).",
            "states that do not accept",
        ),
        ("property P = (on -> P | zap -> P). deterministic ||M = (S || P).", "has the action zap"),
        ("never P = (on -> off -> ACCEPT | on -> on -> ERROR).", "write ACCEPT there"),
        (
            "interface I = A, accept A = (on -> B), B = (off -> A). ||C = (S || I).",
            "an interface has no `accept`",
        ),
    ];
    for (text, cause) in cases {
        let model = super::read("a.lts", &format!("S = (on -> on -> off -> S). {text}")).unwrap();
        let error =
            model.system_with_claims(None, crate::Memory::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let text =
        "S = (on -> on -> off -> S). interface I = (on -> off -> I). minimal ||M = (S || I).";
    assert!(super::graph(text).lts().transitions().any(|it| it.1.is_fault()));
}

#[test]
fn an_action_that_is_misspelt_and_a_property_that_is_skipped_are_named() {
    let text =
        "S = (on -> off -> S). property P = (on -> P). ||OTHER = (S || P). ||C = (S) << {of}.
        never N = {onn, off} while S@S.
        progress G = if {aa} then {on}";
    let system = super::system(text, None);
    let warnings = Vec::from_iter(system.warnings().iter().map(|it| &*it.message)).join("; ");
    for part in ["priority of C names of,", "N names onn", "G names aa"] {
        assert!(warnings.contains(part), "{warnings}");
    }
    assert_eq!(system.claims.skipped[0].0, "P");
}
