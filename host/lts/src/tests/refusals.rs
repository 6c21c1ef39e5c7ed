//! Mistakes, limits, and text that is damaged at random.

use super::read;
use crate::{Error, Memory, Settings};
use fastrand::Rng;

fn outcome(name: &str, text: &str) -> Result<(), Error> {
    let system = read(name, text)?.system_with_claims(None, Memory(1 << 20))?;
    crate::check(&system, &Settings::default()).map(drop)
}

#[track_caller]
fn assert_refused(name: &str, text: &str, part: &str) {
    let message = outcome(name, text).expect_err(text).to_string();
    assert!(message.contains(part) && message.contains("help: "), "{message}");
}

#[test]
fn a_mistake_is_shown_with_its_line_and_a_caret() {
    let message = outcome("a.lts", "LAMP = OFF,\nOFF = (on -> OF).").unwrap_err().to_string();
    let lines = Vec::from_iter(message.lines());
    let place = lines.iter().position(|line| line.ends_with("OFF = (on -> OF).")).unwrap();
    assert_eq!(lines[place + 1].find("^^"), lines[place].find("OF)"), "{message}");
    assert!(
        message.contains("a.lts:2:14") && message.ends_with("the states are LAMP, OFF"),
        "{message}"
    );
}

#[test]
fn each_mistake_names_its_cause() {
    for (text, part) in [
        ("", "defines no process"),
        ("P = (a -> P)", "expected `.`, but the file ends"),
        ("P = (a → P).", "write an arrow as `->`"),
        ("p = (a -> p).", "begins with a capital letter"),
        ("P = (a -> P). /* ", "this comment has no end"),
        ("P = (a -> P). P = STOP.", "also defined on line 1"),
        ("P = Q, Q = P.", "stands for itself"),
        ("P = (a -> Q). Q = STOP. ||C = (P).", "Q is another process"),
        ("P = (a[i] -> P).", "`i` is not defined"),
        ("P = (a[1/0] -> P).", "divided by 0"),
        ("P = (a[9223372036854775807 + 1] -> P).", "64 bits"),
        ("P(N=1) = STOP. ||C = P(1, 2).", "given 2 arguments, but takes 1"),
        ("||C = (LAMP).", "there is no process LAMP"),
        ("Q = (a -> STOP). P = Q; P.", "never reaches END"),
        ("P = (a -> P). never N = (a -> N).", "forbids nothing"),
        ("P = (a -> P). never N = a while P@Q.", "P has no state Q"),
        ("P = (a -> P). never N = a while PP@P.", "there is no process PP"),
        ("P = (a -> P). ||C = ({x,y}:P). never N = state P@P.", "2 instances"),
        ("import P = \"none.aut\"", "cannot read none.aut"),
        ("property P = (a -> P).", "is a property, and not a system"),
    ] {
        assert_refused("a.lts", text, part);
    }
    for (text, part) in [
        ("", "expected the header"),
        ("des (0,1)", "expected three numbers"),
        ("des (0,2,1)\n(0,a,0)", "declares 2 transitions, but 1 follow"),
        ("des (0,1,1)\n(0,a,1)", "there is no state 1"),
        ("des (0,1,1)\n(0,\"a,0)", "expected a label"),
        ("des (0,1,2)\n(0,a,0 1/2 1)", "probabilities are not supported"),
    ] {
        assert_refused("a.aut", text, part);
    }
}

#[test]
fn what_is_too_large_or_too_deep_is_refused() {
    let nested = |open: &str, inner, close: &str| open.repeat(5000) + inner + &close.repeat(5000);
    for (text, part) in [
        (format!("P = {}.", nested("(a -> ", "P", ")")), "nested more than 100 deep"),
        (format!("const N = {}", nested("-(", "1", ")")), "nested more than 100 deep"),
        (format!("set S = {}", nested("{", "a", "}")), "nested more than 100 deep"),
        (format!("||C = {}.", nested("a:", "P", "")), "nested more than 100 deep"),
        (format!("never N = state {}.", nested("!", "P@P", "")), "nested more than 100 deep"),
        ("||C = (C).".into(), "part of itself"),
        ("P = P; END.".into(), "part of itself"),
        ("P = (a[0..9999999999] -> P).".into(), "more than 1000000 labels"),
        ("P = STOP. ||C = forall[i:0..5000] P.".into(), "more than 4096 components"),
        (format!("P = ({} -> P).", "a".repeat(2000)), "more than 1000 bytes"),
    ] {
        assert_refused("a.lts", &text, part);
    }
}

#[test]
fn a_hundred_brackets_are_the_limit() {
    for (before, open, inner, close, after) in [
        ("P = ", "(a -> ", "P", ")", "."),
        ("const N = ", "(", "1", ")", " P = (a[N] -> P)."),
        ("P = (a -> P). ||C = ", "(", "P", ")", "."),
        ("P = (a -> P). never N = state ", "(", "P@P", ")", "."),
    ] {
        let text = |n| [before, &open.repeat(n), inner, &close.repeat(n), after].concat();
        outcome("a.lts", &text(100)).unwrap();
        assert_refused("a.lts", &text(101), "nested more than 100 deep");
    }
    outcome("a.lts", &format!("const N = 1{} P = (a[N] -> P).", " + 1".repeat(5000))).unwrap();
}

#[test]
fn damaged_text_never_panics() {
    let samples = [
        "V = V0, V0 = (on -> V1), V1 = ({on, off} -> V0). K(F=1) = (on -> if F then K else STOP).
         ||C = (V || K(0)). never A = on while V@V1 && !K@K. never B = (on -> on -> ACCEPT).
         property D = D0, accept D0 = (on -> off -> D0). property E = state V@V0 || V@V1.",
        "const N = 3 range R = 0..N-1 C(I=0) = S[I == 0], S[i:0..1] = (when !i p[I] -> S[1] |
         when i p[(I+1)%N] -> S[0]). interface T(K=1) = (p[K+1] -> p[0] -> T).
         ||RING = (forall[i:R] C(i) || forall[k:1..N-2] T(k)).",
        "set S = {a, b} Q(I=0) = (q[I] -> END). minimal P = (S -> Q(#S); P)\\{b}.
         ||C = (x:P || {x,y}::Q)/{z/x.a}<<{z}@{z}. progress G[i:0..1] = if {z} then {x.q[i]}",
        "des ( 0 , 4 , 3 )\n( 0 , \"a\" , 1 )\n( 1 , i , 2 )\n( 2 , ERROR , 2 )\n( 1 , b , 0 )",
    ];
    let words = |text: &'static str| text.split_inclusive(|c: char| !c.is_alphanumeric());
    let others = words("STOP END ERROR ACCEPT tau 0 é").chain(samples.into_iter().flat_map(words));
    let (others, mut accepted) = (Vec::from_iter(others), 0);
    for seed in 0..4000 {
        let mut rng = Rng::with_seed(seed);
        let mut text = Vec::from_iter(words(samples[rng.usize(..samples.len())]));
        for _ in 0..rng.usize(1..3) {
            let (place, other) = (rng.usize(..text.len()), others[rng.usize(..others.len())]);
            text.splice(place..place + rng.usize(..2), rng.bool().then_some(other));
        }
        accepted += u32::from(outcome("a", &text.concat()).is_ok());
    }
    assert!((500..3500).contains(&accepted), "{accepted}");
}
