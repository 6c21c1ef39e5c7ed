//! Each way in which C inside SPIN can pass for correct, or a search for complete.

use super::{application, assert_has, expect, one_packet};
use crate::program::{Folder, Running};
use std::os::unix::fs::PermissionsExt;

const TICKS: &str = "event void Boot.booted() { call Timer.startPeriodic(1); }";

fn counter(annotation: &str) -> Folder {
    application(
        annotation,
        &format!("uint32_t count; {TICKS} event void Timer.fired() {{ count++; }}"),
    )
}

#[test]
fn all_state_is_tracked_no_name_collides_and_a_claim_sees_calls_within_a_step() {
    let code = format!(
        "enum {{ BAD = 3, VECTORSZ }}; uint8_t now, depth, facts, page, V, f1, mt_next;
        bool isBad() {{ return now == BAD; }}
        {TICKS}
        event void Timer.fired() {{
          static uint8_t hidden;
          if (hidden < BAD) hidden++; else now = hidden;
          depth = facts = page = V = f1 = mt_next = 1;
          call Leds.led0On();
          call Leds.led0Off();
        }}"
    );
    let objectives = "[] (now != BAD) [] !isBad() [] (LedsC.lit == 0) [] !Leds.led0On()";
    let outcome =
        expect(&application(objectives, &code), "", "violated violated holds violated holds");
    assert_eq!(outcome.column("objective", "steps")[..2], ["4", "4"]);
}

#[test]
fn dead_choices_and_buffers_do_not_tell_states_apart() {
    let annotation = "message P mapsto packet_t type 6 { int a mapsto a in 0..50; } intruder store 0; random in 0..50;";
    let take = "uint16_t scratch[2]; scratch[0] = in->a; scratch[1] = call Random.rand16();";
    let outcome = expect(
        &one_packet(annotation, "typedef struct { uint8_t a; } packet_t;", "", take),
        "",
        "holds",
    );
    assert!(outcome.summary()["states"].as_u64().unwrap() < 20, "{}", outcome.out);
}

#[test]
fn no_order_of_two_nodes_steps_is_reduced_away() {
    let code = "uint8_t done; event void Boot.booted() { call Timer.startOneShot(1); } event void Timer.fired() { done = 1; }";
    let annotation = "node M A {} node M B {} [] (A.done >= B.done) [] (A.done <= B.done)";
    expect(&application(annotation, code), "", "violated violated holds");
}

#[test]
fn each_bad_access_is_a_violation_with_its_line_and_never_a_crash() {
    let cases = [
        ("*(uint8_t *)NULL = 1;", "a null pointer is used"),
        ("assert(four ? 0x10000L : table);", "an assertion fails"),
        ("table[four] = 1;", "index 4 is outside an array of 4"),
        ("uint8_t *at = table; at[200] = 1;", "byte 200 of `table`, which has 4"),
        ("memset(table, 0, 5);", "byte 4 of `table`"),
        ("*gone() = 1;", "whose function has returned"),
        ("void (*hook)() = NULL; hook();", "a null pointer is used"),
        ("four = 1 / table[0];", "divided by zero"),
        ("uint8_t unset; four = unset;", "read before it is set"),
        ("four = 1 << (4 * four);", "16 bits is shifted by 16"),
        ("four = four * 10000;", "40000 overflows"),
        ("assert(four == 5);", "an assertion fails"),
        ("four = forgets();", "`forgets` ends without returning a value"),
    ];
    let branches = cases
        .iter()
        .enumerate()
        .map(|(number, case)| format!("if (CASE == {number}) {{ {} }}\n", case.0));
    let code = format!(
        "uint8_t table[4], four = 4; uint8_t *gone() {{ uint8_t local; return &local; }} int forgets() {{}} event void Boot.booted() {{\n{}}}",
        String::from_iter(branches)
    );
    let folder = application("check overflow;", &code);
    for (number, (_, cause)) in cases.iter().enumerate() {
        let outcome = expect(&folder, &format!("-DCASE={number}"), "violated");
        assert_has(
            &outcome.column("objective", "reason")[0],
            &[cause, &format!("at M.nc:{}", number + 3)],
        );
    }
}

#[test]
fn an_objective_does_not_hold_past_a_failed_check_or_a_step_that_never_ends() {
    let code = format!("uint8_t x; {TICKS} event void Timer.fired() {{ FIRST; x = 1; }}");
    let folder = application("[] (x == 0)", &code);
    assert_has(
        &expect(&folder, "-DFIRST=assert(0)", "inconclusive violated").err,
        &["a run fails a check"],
    );
    assert_has(
        &expect(&folder, "-DFIRST=while(!x)", "inconclusive inconclusive").err,
        &["is not decided"],
    );
}

#[test]
fn a_search_that_reaches_a_limit_is_inconclusive() {
    let folder = counter("[] (count < 4000000000) reachable count == 4000000000");
    for (option, limit) in
        [("--depth 50", "50 steps"), ("--memory 12MiB", "12 MB"), ("--time 300ms", "0.3 s")]
    {
        let outcome = expect(&folder, option, "inconclusive inconclusive inconclusive");
        assert_has(&outcome.err, &[&format!("its limit of {limit}"), "bound firings"]);
    }
    let outcome = expect(&counter("[] <> (count != 7)"), "--depth 50", "inconclusive inconclusive");
    assert_has(&outcome.err, &["its limit of 50 steps"]);
    let outcome = expect(&counter("bound firings 2; <> (count == 9)"), "", "inconclusive holds");
    assert_has(&outcome.err, &["ends runs that would go on"]);
}

#[test]
fn an_interrupted_search_is_inconclusive() {
    let folder = counter("reachable count == 1; [] (count < 4000000000)");
    let mut running = folder.start("verify App.nc --format jsonl");
    running.line_with("\"holds\"");
    running.signal(rustix::process::Signal::TERM);
    let outcome = running.finish();
    assert_eq!(
        (outcome.status, &*outcome.column("objective", "reason")[1]),
        (Some(3), "it was interrupted")
    );
}

#[test]
fn a_verifier_that_dies_or_says_nothing_is_no_pass() {
    let folder = counter("bound firings 1;");
    for ending in ["kill -SEGV $$", "exit 0"] {
        // This compiler makes a verifier that only ends.
        let script = format!(
            "#!/bin/sh\ncase \"$*\" in *-E*) exec cc \"$@\";; esac\nprintf '#!/bin/sh\\n%s' '{ending}' > pan\nchmod +x pan\n"
        );
        folder.write("compiler", script);
        std::fs::set_permissions(folder.path("compiler"), PermissionsExt::from_mode(0o755))
            .unwrap();
        let outcome =
            Running::new(folder.command("verify App.nc").env("CC", folder.path("compiler")))
                .finish();
        assert_eq!(outcome.status, Some(2), "{outcome:?}");
        assert_has(&outcome.err, &["the search has failed, so nothing is known"]);
    }
}

#[test]
fn what_waits_is_judged_on_fair_runs() {
    let code = "uint8_t x, y; task void spin() { post spin(); } task void set() { y = 1; }
        event void Boot.booted() { post spin(); call Timer.startPeriodic(1); }
        event void Timer.fired() { x = !x; post set(); }";
    let objectives = "[] <> x; <> y; <> [] x; (!y U x); (!x U y); (!y W x); (!x W y); (y < 2) W (y == 5); (y < 2) U (y == 5)";
    let verdicts = "holds holds violated holds violated holds violated holds violated holds";
    let outcome = expect(&application(objectives, code), "", verdicts);
    assert!(outcome.rows("objective")[2]["cycle"].is_number());
}

#[test]
fn an_objective_that_says_nothing_is_warned_of() {
    let code =
        format!("uint8_t x; task void never() {{}} {TICKS} event void Timer.fired() {{ x = 1; }}");
    let objectives = "objective idle: [] (x == 2 -> x == 3) objective dead: [] !never() objective loose: [] x < 2 && x == 0 objective fine: [] (x == 1 -> x > 0)";
    let outcome = expect(&application(objectives, &code), "", "holds holds holds holds holds");
    assert_has(&outcome.err, &["`loose` asks about `x == 0` only right after the boot"]);
    assert_has(
        &outcome.err,
        &["`idle` is vacuous: `x == 2` is true in no state", "`dead` is vacuous: no code"],
    );
    assert!(!outcome.err.contains("fine"), "{}", outcome.err);
}

#[test]
fn an_assumption_that_leaves_no_state_and_a_constant_that_overflows_are_no_pass() {
    let folder = application(
        "",
        "uint32_t ms; event void Boot.booted() { verify_assume(0x100); ms = 60 * 1000; }",
    );
    assert_has(&expect(&folder, "", "holds").err, &["arithmetic on constants overflows at M.nc:2"]);
    assert_has(
        &expect(&folder, "--with assume(ms==1)", "inconclusive").err,
        &["no state is left after the boot"],
    );
    folder.write("a.spec", "check overflow;");
    expect(&folder, "--spec a.spec", "violated");
    folder.refuses("verify M.nc", &["nothing in M is ever run", "top-level configuration"]);
}

#[test]
fn an_objective_that_no_run_can_violate_does_not_vouch_for_the_checks() {
    let code = format!("uint8_t x; {TICKS} event void Timer.fired() {{ assert(++x < 3); }}");
    expect(&application("[] (x == 1 <-> x == 1)", &code), "", "holds violated");
}

#[test]
fn generated_source_is_interrupted_like_any_other() {
    let code = "#line 2000000000 \"absent.template\"
        uint8_t x; event void Boot.booted() { call Alarm.start(1); x = 1; assert(x == 1); MORE }
        async event void Alarm.fired() { x = 2; }";
    let folder = application("", code);
    let reason = &expect(&folder, "-DMORE=", "violated").column("objective", "reason")[0];
    assert_eq!(reason, "an assertion fails at absent.template:2000000000");
    folder.refuses("verify App.nc -DMORE=y;", &["`y` is not declared", "template:2000000000:"]);
}
