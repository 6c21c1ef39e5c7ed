//! Doubt must be there when it is due, and only then.

use crate::*;

const MISS: &str = "alarm miss[i] = end([s[i], s[i] + 10));";
const LOST: &str = "alarm lost[i, seq] = deadline(send[i](seq), arrive[0](origin = i, seq), 50);";

fn hidden(outcome: &Outcome) -> String {
    outcome.report().checks[0].hidden.as_ref().map_or("".into(), |blame| blame.text.clone())
}

#[test]
fn an_alarm_over_a_gap_is_uncertain_and_names_it() {
    let outcome = check(MISS, "0@1 s; 0@1 gap 20; 20@1 s; 25 end");
    assert_eq!((outcome.told(), outcome.verdict()), ("miss 10@1?".into(), Verdict::Inconclusive));
    let blame = outcome.alarms[0].doubt.as_ref().unwrap();
    assert_eq!(blame.text, "node 1 lost 1 record between 0.000000 and 0.020000");
    assert!(matches!(blame.items[..], [Item { kind: Kind::Gap(_), .. }]));
}

#[test]
fn a_gap_elsewhere_or_at_another_time_leaves_an_alarm_certain() {
    assert_eq!(alarms(MISS, "0@1 s; 0@2 gap 20; 15 end"), "miss 10@1");
    assert_eq!(alarms(MISS, "0@1 s; 11@1 gap 20; 25 end"), "miss 10@1");
    assert_eq!(alarms(MISS, "0@1 s; 0@1 gap 50; 50@1 s; 99 end"), "miss 10@1?; miss 60@1");
    assert_eq!(alarms("alarm r = a when a.x > 1;", "0 gap 9; 5@1 a x=2; 9 a x=2"), "r 5@1; r 9");
    let trace = "0@1 gap 10; 0 gap 10; 100@1 send seq=1; 110@2 gap 120; 999 end";
    assert_eq!(alarms(LOST, trace), "lost[1] 150@1");
    assert_eq!(alarms(LOST, &trace.replace("110@2", "110")), "lost[1] 150@1?");
}

#[test]
fn fresh_events_settle_the_state() {
    let script =
        "var int n[i] = 0; a -> { n = n + 1; } reset -> { n = 0; } alarm r[i] = start(n == 2);";
    assert_eq!(alarms(script, "0 gap 5; 6 a; 7 a; 8 reset; 9 a; 10 a"), "r 7?; r 10");
    assert_eq!(alarms("alarm r = b when [a, c);", "0 a; 1 gap 5; 6 b; 7 a; 8 b"), "r 6?; r 8");
    assert_eq!(alarms("alarm r = b when ![a, c)<10;", "0 gap 5; 14 b; 16 b"), "r 14?; r 16");
    let script = "alarm r = m pr(> 0.5, s, window = 2, z = 1);";
    assert_eq!(alarms(script, "0 gap 1; 2 s; 3 m; 4 s; 5 m; 6 s; 7 m"), "r 5?; r 7");
}

#[test]
fn a_property_holds_only_if_no_gap_could_hide_a_violation() {
    let outcome = check("alarm r = bad;", "0 a; 1 gap 5; 5 a");
    assert_eq!(
        (outcome.verdict(), hidden(&outcome)),
        (Verdict::Inconclusive, "node 0 lost 1 record between 0.001000 and 0.005000".into())
    );
    assert_eq!(check("alarm r = bad[1];", "0 a; 1 gap 5; 5 a").verdict(), Verdict::Holds);
    // More sends cannot make one late, but the last could start a wait that runs out.
    assert_eq!(check(MISS, "0 s; 2 gap 5; 9 s; 18 s; 25 end").verdict(), Verdict::Holds);
    assert_eq!(check(MISS, "0 gap 5; 20 s; 25 end").verdict(), Verdict::Inconclusive);
}

#[test]
fn a_gap_of_unknown_length_lasts_until_its_node_is_heard() {
    assert_eq!(
        alarms(MISS, "0@1 s; 2@1 gap ?; 30@2 s; 50@1 s; 99 end"),
        "miss 10@1?; miss 40@2; miss 60@1"
    );
}

#[test]
fn a_gap_goes_on_after_a_row_that_lies_in_it() {
    assert_eq!(alarms(MISS, "0 s; 5 gap 15; 10 s; 30 end"), "miss 20?");
}

#[test]
fn events_of_two_nodes_may_be_in_either_order() {
    let script = "property alone = !([enter[1], leave[1]) && [enter[2], leave[2]));";
    let close = check(script, "10~2@1 enter; 50~2@2 enter; 53~2@1 leave; 90~2@2 leave");
    assert_eq!(close.told(), "alone 50?");
    let blame = close.alarms[0].doubt.as_ref().unwrap();
    assert_eq!(
        blame.text,
        "`enter` on node 2 at 0.050000 ± 2 ms and `leave` on node 1 at 0.053000 ± 2 ms may be in either order"
    );
    assert_eq!(blame.items.len(), 2);
    assert_eq!(alarms(script, "10~2@1 enter; 50~2@2 enter; 55~2@1 leave"), "alone 50");
    assert_eq!(
        check(script, "10~2@1 enter; 47~2@1 leave; 50~2@2 enter").verdict(),
        Verdict::Inconclusive
    );
    assert_eq!(check(script, "10~2@1 enter; 45~2@1 leave; 50~2@2 enter").verdict(), Verdict::Holds);
    assert_eq!(
        alarms("alarm r = forbid(a, b);", "10~9@1 a; 11~9@1 b; 12~9@2 b"),
        "r 11@1; r 12@2?"
    );
}

#[test]
fn a_deadline_is_certain_only_beyond_the_errors() {
    assert_eq!(alarms(MISS, "10~1 s; 21~1 s; 25 end"), "miss 20?");
    assert_eq!(alarms(MISS, "10~1 s; 23~1 s; 25 end"), "miss 20");
    assert_eq!(check(MISS, "10~1 s; 19~1 s; 25 end").verdict(), Verdict::Inconclusive);
    assert_eq!(check(MISS, "10~1 s; 18~1 s; 25 end").verdict(), Verdict::Holds);
    assert_eq!(
        alarms("alarm r = b when time(b) - time(a) > 10;", "10~1 a; 22~1 b; 23~1 b"),
        "r 22?; r 23"
    );
}

#[test]
fn a_doubtful_start_does_not_surely_prolong_a_wait() {
    let script = "alarm r = c[0] when [a[0] || b[0] when [on, off), never)<10;";
    assert_eq!(alarms(script, "0@1 on; 0 a; 1@1 gap 2; 5 b; 12 c"), "r 12?");
}

#[test]
fn two_timers_may_share_a_step() {
    assert_eq!(alarms("alarm r = start([a + 10, b + 10));", "5~2@1 b; 6 a; 30 end"), "r 16?");
    assert_eq!(
        check("alarm r = a + 10 && b + 10;", "5~2@1 b; 6 a; 30 end").verdict(),
        Verdict::Inconclusive
    );
}

#[test]
fn the_order_of_two_restarts_or_two_additions_does_not_matter() {
    let trace = "10~2@1 s; 11~2@2 s; 30~2@1 s; 30~2@2 s; 99 end";
    assert_eq!(alarms("alarm r = s + 40;", trace), "r 70@2");
    assert_eq!(check("alarm r = s + 400;", trace).verdict(), Verdict::Holds);
    assert_eq!(alarms("nodes 1; alarm r[i] = silent(s[i], 40);", "1~5@1 s; 99 end"), "r 41@1");
    let counted = |limit| {
        check(&format!("var int n = 0; s -> {{ n = n + 1; }} property p = n < {limit};"), trace)
            .verdict()
    };
    assert_eq!([counted(4), counted(6)], [Verdict::Inconclusive, Verdict::Holds]);
}

#[test]
fn a_late_record_takes_back_the_certainty_of_what_it_could_undo() {
    let outcome = check("alarm r = a + 5; alarm seen = b;", "0 a; 10 b; 4 a; 9 b");
    assert_eq!(
        Vec::from_iter(outcome.report().checks.iter().map(|it| (it.certain, it.uncertain))),
        [(0, 1), (2, 0)]
    );
    assert_eq!(outcome.notices[0].message, "the alarms of `r` so far are not certain after all");
}

#[test]
fn nodes_whose_deadlines_coincide_do_not_doubt_each_other() {
    assert_eq!(alarms(MISS, "10~1@1 s; 10~1@2 s; 30 end"), "miss 20@1; miss 20@2");
}

#[test]
fn slack_lets_an_answer_be_quicker_than_the_times_are_exact() {
    let trace = "100~9@1 send seq=1; 103~1 arrive origin=1 seq=1; 197~1 arrive origin=1 seq=2; 200~9@1 send seq=2; 999 end";
    assert_eq!(alarms(LOST, trace), "lost[2] 250@1?");
    assert_eq!(check(&LOST.replace("50", "50, 20"), trace).verdict(), Verdict::Holds);
}

#[test]
fn a_count_is_certain_while_its_doubts_cannot_reach_the_limit() {
    let script = "alarm r = ask when count([on[i], off[i])) >= 2;";
    assert_eq!(
        alarms(script, "0@1 on; 0@2 on; 1@3 on; 2@3 gap 4; 5 ask; 6@2 gap 7; 8 ask"),
        "r 5; r 8?"
    );
}

#[test]
fn on_one_boot_the_motes_own_count_decides() {
    // At 1 MHz, with each time known to 100 ms.
    let run = |medl: &str, gap_us: u64, jitter_us: u64| {
        let send = |time: u64, jitter_us: u64| {
            let Output::Item(mut item) = step("0~100 s") else { panic!() };
            item.time = Some(Duration::from_micros(1_000_000 + time + jitter_us));
            if let Kind::Event(event) = &mut item.kind {
                (event.boot, event.cycles) = (Some(1), Some(time));
            }
            Output::Item(item)
        };
        let facts = [
            Fact::Run(Beginning { is_log: true, ..Beginning::default() }),
            Fact::Unit(Unit::Cycle { hz: 1_000_000 }),
            Fact::Inexact,
        ];
        let outputs =
            facts.map(Output::Fact).into_iter().chain([send(0, 0), send(gap_us, jitter_us)]);
        Outcome::of(files(medl), Settings::default(), outputs)
    };
    let measure = "var time last; var int took; s -> { took = time(s) - last; last = time(s); }";
    assert_eq!(run(measure, 2_000_000, 7000).variable("took"), "2000000");
    assert_eq!(run("alarm r = s + 2s;", 1_997_000, 7000).verdict(), Verdict::Holds);
    assert_eq!(run("alarm r = s + 2s;", 1_997_000, 70_000).verdict(), Verdict::Inconclusive);
    let run = |gap_us| run("alarm r = s + 2s;", gap_us, 0).verdict();
    assert_eq!(
        [1_997_000, 1_999_900, 2_000_100, 2_003_000].map(run),
        [Verdict::Holds, Verdict::Inconclusive, Verdict::Inconclusive, Verdict::Violated]
    );
}

#[test]
fn a_record_that_comes_after_its_turn_is_still_checked() {
    let outcome = check("alarm p = panic; alarm r = forbid(a, panic);", "10 a; 20 a; 5@1 panic");
    assert_eq!(outcome.told(), "p 20@1; r 20@1?");
    assert_eq!(
        outcome.alarms[1].doubt.as_ref().unwrap().text,
        "`panic` on node 1 at 0.005000 came too late to be checked in its place"
    );
}
