//! What each construct of FSP and of `.aut` means.

use super::{answers, checked, finding, graph, system};
use crate::Outcome;

/// Each transition, sorted.
fn spelled(text: &str) -> String {
    let graph = graph(text);
    let steps = graph.lts().transitions().map(|(from, edge)| {
        let [from, to] = [from, edge.to].map(|state| graph.whole.state_name(state));
        format!("{from} {} {to}", graph.labels.name(edge.label))
    });
    let mut steps = Vec::from_iter(steps);
    steps.sort();
    steps.join("; ")
}

#[test]
fn primitive_processes_have_these_transitions() {
    for (text, expected) in [
        ("P = (a -> b -> P | c -> STOP).", "P a P+1; P c STOP; P+1 b P"),
        ("P = (in[i:0..1] -> out[i*2] -> P).", "P in.0 P+1; P in.1 P+2; P+1 out.0 P; P+2 out.2 P"),
        ("P = ({a, b}.x -> P).", "P a.x P; P b.x P"),
        (
            "set S = {a, b, c} P = (S\\{b} -> P | n[#S] -> P | [@(S,1)] -> P).",
            "P a P; P b P; P c P; P n.3 P",
        ),
        (
            "P(N=1) = C[0], C[i:0..N] = (when i<N up -> C[i+1] | when (i>0) down -> C[i-1]).",
            "C.0 up C.1; C.1 down C.0",
        ),
        ("range R = 0..0 P = C[0], C[i:R] = (up -> C[i+1]).", "C.0 up ERROR"),
        ("P = (a[i:0..1] -> if i == 0 then P else END).", "P a.0 P; P a.1 END"),
        ("P = (a[c:{red, blue}] -> if c == 'red then P).", "P a.blue STOP; P a.red P"),
        (
            "const N = 1 + 2 * 3 - (7 % 4 << 1) P = (a[N][-N][!N][N < 2 && 5 > 3] -> P).",
            "P a.1.-1.0.1 P",
        ),
        ("P = (a.x -> b -> P)/{c/a, {d, e}/b}.", "P c.x P+1; P+1 d P; P+1 e P"),
        ("P = (a.x -> ab -> P)\\{a}.", "P tau P+1; P+1 ab P"),
        ("P = (a.x -> ab -> P)@{a}.", "P a.x P+1; P+1 tau P"),
        ("Q(I=0) = (q[I] -> END). P = Q(1); Q(2); P.", "Q(1);Q q.1 Q(2);Q; Q(2);Q q.2 Q(1);Q"),
        ("deterministic P = (a -> b -> P | a -> c -> P).", "0 a 1; 1 b 0; 1 c 0"),
        ("minimal P = (a -> b -> a -> b -> P)\\{b}.", "0 a 0"),
        ("minimal P = (a -> (x -> b -> P | x -> c -> P))\\{x}.", "0 a 1; 0 a 2; 1 c 0; 2 b 0"),
        ("import P = \"cycle.aut\"", "0 a 1; 1 b 0"),
        ("/* a */ P = (a -> P). // b\nmenu RUN = {a}", "P a P"),
    ] {
        assert_eq!(spelled(text), expected, "{text}");
    }
}

#[test]
fn composites_have_these_sizes_and_actions() {
    const PARTS: &str = "S = (on -> off -> S). U = (on -> use -> off -> U). B = (x -> B) + {on}.";
    for (text, expected) in [
        ("(S || U)", "3 (3) off on use"),
        ("(S || B)", "1 (1) off on x"),
        ("(a:S || b:S)", "4 (8) a.off a.on b.off b.on"),
        ("(s[1..2]:S)", "4 (8) s.1.off s.1.on s.2.off s.2.on"),
        ("forall[i:1..3] if i != 2 then s[i]:S", "4 (8) s.1.off s.1.on s.3.off s.3.on"),
        ("(a:U || b:U || {a,b}::S)", "5 (6) a.off a.on a.use b.off b.on b.use"),
        ("(a:S || b:S)/{on/{a,b}.on}", "4 (5) a.off b.off on"),
        ("(s[1..2]:S)/{forall[i:1..2]{t[i]/s[i].on}}", "4 (8) s.1.off s.2.off t.1 t.2"),
        ("(a:S || b:S)<<{a}", "2 (2) a.off a.on b.off b.on"),
        ("(a:S || b:S)>>{a.off, b.off}", "4 (6) a.off a.on b.off b.on"),
        ("(S || U)\\{on}. ||D = (C || S)", "6 (8) off on use"),
    ] {
        let graph = graph(&format!("{PARTS} ||C = {text}."));
        assert_eq!(format!("{} {}", graph.size(), graph.alphabet().join(" ")), expected, "{text}");
    }
}

#[test]
fn an_end_is_no_deadlock_unless_another_part_may_be_stuck() {
    for (other, expected) in [
        ("(b -> END)", "yes"),
        ("(a -> Q)", "yes"),
        ("(b -> STOP)", "a b"),
        ("(a -> b -> STOP)", "a b"),
        ("(a -> a -> END)", "a"),
    ] {
        let text = format!("P = (a -> END). Q = {other}. ||C = (P || Q).");
        assert_eq!(answers(&text, "deadlock"), [expected], "{other}");
    }
}

#[test]
fn claims_can_name_instances_indices_and_parts_under_a_priority() {
    let users = "USER = (enter -> IN[1]), IN[i:1..1] = (leave -> USER). ||ALL = (p[1..2]:USER)";
    for (claim, expected) in [
        (". never X = state p[1]:USER@IN && p[2]:USER@IN[1].", "p.1.enter p.2.enter"),
        (
            ">>{p[1].leave}. never X = p[2].leave while p[1]:USER@IN.",
            "p.1.enter p.2.enter p.2.leave",
        ),
        (". property X = p[1].leave while p[1]:USER@IN.", "yes"),
        (". never X = ({p[1..2].enter} -> {p[1..2].enter} -> ACCEPT).", "p.1.enter p.2.enter"),
        ("<<{p[1]}. progress X = {p[2]}", ""),
    ] {
        assert_eq!(answers(&format!("{users}{claim}"), "X"), [expected], "{claim}");
    }
}

#[test]
fn a_property_in_a_composite_is_labelled_with_it() {
    let text = "P = (on -> on -> P) + {off}. property SAFE = (on -> off -> SAFE).
                ||ONE = (P || SAFE). ||ALL = (a:ONE).";
    assert_eq!(answers(text, "a:SAFE")[0], "a.on a.on");
}

#[test]
fn what_is_not_checked_is_said() {
    let text = "P = (a -> P).\nfluent F = <a, b>\nassert A = []F\nproperty Q = (z -> Q).";
    assert_eq!(
        system(text, None).warnings()[0].message,
        "a.lts:3: A is in temporal logic, and is not checked"
    );
    assert_eq!(checked(text).notices[0].message, "Q is not checked: P has none of its actions");
}

#[test]
fn a_wrong_interface_is_a_violation_and_hides_nothing() {
    let text = "P = (a -> a -> b -> STOP). Q = (a -> Q | b -> Q). ||C = (P || Q).
                interface TURNS = (a -> b -> TURNS).";
    assert_eq!(answers(text, "TURNS"), ["a a"]);
    let report = checked(text);
    let Outcome::Violated(trace) = &finding(&report, "deadlock").aspects[0].outcome else {
        panic!()
    };
    assert_eq!(trace.steps.len(), 3);
}

#[test]
fn aut_files_are_read_as_their_tools_write_them() {
    for (text, expected) in [
        ("des (1, 2, 3)\n(1, \"send(1, 2)\", 2)\n(0, lost, 1)", "1 send(1, 2) 2"),
        ("des(0,2,2)   \n\n( 0 , i , 1 )\n(1,\"G !1\",0)\n", "0 tau 1; 1 G !1 0"),
        ("des (0,2,2)\n(0,i,1)\n(1,tau,0)", "0 i 1; 1 tau 0"),
        ("des (0,0,4000000000000)", ""),
    ] {
        assert_eq!(spelled(text), expected, "{text}");
    }
}

#[test]
fn the_error_state_survives_being_written_and_read() {
    let written = graph("P = (a -> P | b -> ERROR).").to_aut();
    assert_eq!(written, "des (0,3,2)\n(0,\"a\",0)\n(0,\"b\",1)\n(1,\"ERROR\",1)\n");
    assert_eq!(answers(&written, "error"), ["b"]);
}

#[test]
fn a_never_by_itself_has_only_the_states_that_it_can_reach() {
    let size = |text| graph(text).size().to_string();
    assert_eq!(size("never N = (a -> a -> ACCEPT)."), "2 (2)");
    // After `b`, or `a a`, it can no longer be violated.
    assert_eq!(size("never N = (a -> b -> ACCEPT)."), "3 (6)");
}
