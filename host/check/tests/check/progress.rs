//! Runs that have ticks: how long the checker waits for a node, and what it says meanwhile.

use crate::*;

const MISS: &str = "alarm miss[i] = s[i] + 1000;";

/// Puts a tick after each 100 ms. A step may say when it arrives, as `ARRIVAL: STEP`.
fn arrivals(trace: &str, end: i64) -> Vec<(i64, Output)> {
    let given = trace.split(';').map(|text| {
        let (arrival, text) = text
            .split_once(':')
            .unwrap_or((text.trim().split(['~', '@', ' ']).next().unwrap(), text));
        (arrival.trim().parse().unwrap(), step(text))
    });
    let mut all = Vec::from_iter(
        given
            .chain((1..=end / 100).map(|tick| (100 * tick, step(&format!("{} tick", 100 * tick))))),
    );
    all.sort_by_key(|(arrival, _)| *arrival);
    all
}

fn run(medl: &str, is_prompt: bool, facts: &[Fact], trace: &str, end: i64) -> Outcome {
    let outputs = facts
        .iter()
        .cloned()
        .map(Output::Fact)
        .chain(arrivals(trace, end).into_iter().map(|it| it.1));
    Outcome::of(
        files(medl),
        Settings { is_prompt, ..Settings::default() },
        preamble(false).into_iter().chain(outputs),
    )
}

#[test]
fn a_timer_fires_live_when_every_node_has_gone_quiet() {
    let settings = Settings { is_prompt: true, ..Settings::default() };
    let (mut checker, mut found) =
        (Checker::new(Script::new(files(MISS)).unwrap(), settings), Vec::new());
    preamble(false).iter().for_each(|output| checker.take(output, &mut found));
    let first = arrivals("100@1 s; 100@1 heard", 9000).into_iter().find(|(_, output)| {
        checker.take(output, &mut found);
        !found.is_empty()
    });
    let [Output::Alarm(alarm)] = &found[..] else { panic!("{found:?}") };
    assert_eq!((first.unwrap().0, brief(alarm)), (2700, "miss 1100@1?".into()));
    assert_eq!(alarm.doubt.as_ref().unwrap().text, "node 1 has not been heard since 0.100000");
}

#[test]
fn a_later_frame_confirms_or_withdraws_an_alarm() {
    let both = |trace: &str| {
        [true, false].map(|is_prompt| {
            run(MISS, is_prompt, &[], &format!("100@1 s; 100@1 heard; {trace}"), 5500)
        })
    };
    let [live, stored] = both("5000@1 heard");
    assert_eq!(
        [live.told(), stored.told()],
        ["miss 1100@1?; miss 1100@1 confirmed", "miss 1100@1"]
    );
    assert_eq!(live.report, stored.report);
    let [live, stored] = both("5000: 100@1 gap 5000; 5000@1 heard");
    assert_eq!([live.told(), stored.told()], ["miss 1100@1?", "miss 1100@1?"]);
    let [live, stored] = both(
        &(1..6)
            .map(|n| format!("5000: {}@1 s;", 900 * n))
            .chain(["5000@1 heard".into()])
            .collect::<String>(),
    );
    assert_eq!([live.told(), stored.told()], ["miss 1100@1?; miss 1100@1 withdrawn", ""]);
    assert_eq!([live.verdict(), stored.verdict()], [Verdict::Holds; 2]);
}

#[test]
fn a_pulse_in_time_or_a_lossless_source_makes_it_certain() {
    assert_eq!(
        run(MISS, true, &[], "100@1 s; 100@1 heard; 1000@1 heard; 2000@1 heard", 2500).told(),
        "miss 1100@1"
    );
    let lossless = [Fact::Node { node: Node::Id(1), lossless: true }];
    assert_eq!(run(MISS, false, &lossless, "100@1 s; 100@1 heard", 1400).told(), "miss 1100@1");
    assert_eq!(run(MISS, true, &lossless, "100@1 s; 100@1 heard", 9000).told(), "miss 1100@1");
}

#[test]
fn the_silence_of_a_node_that_never_vouches_is_proved_only_by_its_next_item() {
    let named = [Fact::Node { node: Node::Id(1), lossless: false }];
    for facts in [&[], &named[..]] {
        let both = |trace: &str, end| [true, false].map(|live| run(MISS, live, facts, trace, end));
        for outcome in [1500, 9000, 400_000].into_iter().flat_map(|end| both("100@1 s", end)) {
            assert_eq!(outcome.told(), "miss 1100@1?");
            let doubt = outcome.alarms[0].doubt.as_ref().unwrap();
            assert_eq!(doubt.text, "node 1 has not been heard since 0.100000");
        }
        let [live, stored] = both("100@1 s; 5000@1 \"hello", 9000);
        assert_eq!(
            [live.told(), stored.told()],
            ["miss 1100@1?; miss 1100@1 confirmed", "miss 1100@1"]
        );
        assert_eq!(live.report, stored.report);
        for outcome in both("100@1 s; 4000: 3000@1 gap 4000; 5000@1 other", 9000) {
            assert_eq!(outcome.told(), "miss 1100@1?");
        }
    }
    let lossless = [Fact::Node { node: Node::Id(1), lossless: true }];
    assert_eq!(run(MISS, false, &lossless, "100@1 s", 9000).told(), "miss 1100@1");
}

#[test]
fn the_silence_of_a_node_that_never_vouches_hides_no_violation() {
    let script = "alarm r = bad; alarm slow[i] = deadline(ask[i], answer[i], 1000);";
    let (named, trace) =
        (Fact::Node { node: Node::Id(1), lossless: false }, "100~5@1 ask; 200~5@1 answer");
    for (is_prompt, end) in [(true, 9000), (false, 9000), (true, 400_000), (false, 400_000)] {
        for facts in [&[], std::slice::from_ref(&named)] {
            assert_eq!(run(script, is_prompt, facts, trace, end).verdict(), Verdict::Holds);
        }
        assert_eq!(run(script, is_prompt, &[], "100~5@1 bad", end).told(), "r 100@1");
    }
}

#[test]
fn a_dead_node_holds_up_no_other_for_good() {
    let pulses = String::from_iter((1..400).map(|second| format!("; {second}000@2 heard")));
    let trace = format!("100@1 s; 100@1 heard; 200@2 s; 390000@2 s{pulses}");
    for is_prompt in [true, false] {
        assert_eq!(
            run(MISS, is_prompt, &[], &trace, 400_000).told(),
            "miss 1100@1?; miss 1200@2; miss 391000@2"
        );
    }
}

#[test]
fn what_follows_a_nodes_last_frame_is_beyond_the_run() {
    let outcome = run(MISS, false, &[], "100@1 s; 900@1 heard", 1500);
    assert_eq!(
        (outcome.told(), outcome.verdict(), outcome.report().pending_count),
        ("".into(), Verdict::Holds, 1)
    );
    let counted = format!("{MISS} var int misses = 0; miss -> {{ misses = misses + 1; }}");
    assert_eq!(run(&counted, false, &[], "100@1 s; 900@1 heard", 1500).variable("misses"), "0");
    let silent = run("alarm r = bad;", false, &[], "900@1 heard", 9000);
    assert_eq!(silent.verdict(), Verdict::Inconclusive);
    let unheard = run(
        "alarm r = bad;",
        false,
        &[Fact::Node { node: Node::Id(7), lossless: false }],
        "900@1 heard",
        1000,
    );
    assert_eq!(
        unheard.report().checks[0].hidden.as_ref().unwrap().text,
        "node 7 has not been heard since 0.000000"
    );
}

#[test]
fn a_timer_that_is_left_pending_does_not_run_on() {
    let script = "alarm early[i] = period(s[i], 1000, 50);";
    let outcome = run(script, false, &[], "200~100@1 s; 1200~100@1 s; 1200~100@1 heard", 2000);
    assert!(outcome.alarms.iter().all(|alarm| alarm.doubt.is_some()), "{}", outcome.told());
    let script = "alarm r = b[2] when [a[1], never)<300;";
    assert_eq!(
        run(script, false, &[], "100@1 a; 200@1 heard; 900@2 b; 900@2 heard", 1000).told(),
        ""
    );
}

#[test]
fn a_node_that_the_script_names_cannot_be_left_out() {
    let settings = Settings { nodes: vec![Node::Id(1)], ..Settings::default() };
    let only = |medl: &str| {
        Outcome::of(
            files(medl),
            settings.clone(),
            preamble(true).into_iter().chain(steps("1@1 a; 2 a; 3 b; 20 end")),
        )
    };
    assert_eq!(only("alarm r = a;").told(), "r 1@1");
    assert!(
        only("alarm r[i] = deadline(a[i], b[0], 5);").notices[0]
            .message
            .starts_with("--node leaves out node 0")
    );
}

#[test]
fn a_reset_loses_what_waited_in_the_ring() {
    let run = |medl: &str, lossless: bool| {
        let mut outputs =
            arrivals("100@1 s; 900@1 heard; 1300@1 heard; 2000@1 heard; 3000@1 heard", 3000);
        let boot = Kind::Boot(Boot { number: 2, inferred: false, firmware: None, causes: vec![] });
        let reset = Output::Progress(Progress::Reset { node: Node::Id(1), since: ms(900) });
        outputs.extend([(1299, reset), (1299, item(1, 1200, 0, boot))]);
        outputs.sort_by_key(|(arrival, _)| *arrival);
        let node = Output::Fact(Fact::Node { node: Node::Id(1), lossless });
        let outputs =
            preamble(false).into_iter().chain([node]).chain(outputs.into_iter().map(|it| it.1));
        Outcome::of(files(medl), Settings::default(), outputs).told()
    };
    assert_eq!([run(MISS, false), run(MISS, true)], ["miss 1100@1?", "miss 1100@1"]);
    assert_eq!(run("alarm r[i] = (boot[i] || s[i]) + 1500;", false), "r 2700@1");
}

#[test]
fn an_alarm_is_not_withdrawn_because_the_run_ends() {
    for end in (2000..4000).step_by(100) {
        let told = run(MISS, true, &[], "100@1 s; 900@1 heard", end).told();
        assert!(["", "miss 1100@1?"].contains(&&*told), "{end}: {told}");
    }
}

#[test]
fn what_could_not_be_decoded_does_not_hold() {
    let boot = Kind::Boot(Boot { number: 1, inferred: false, firmware: None, causes: vec![] });
    let outputs = preamble(false).into_iter().chain([item(1, 0, 0, boot), step("9000 tick")]);
    let unknown =
        Outcome::of(files("alarm r[i] = silent(s[i], 1s);"), Settings::default(), outputs);
    assert_eq!(unknown.told(), "r 1000@1?");
    let outputs = [steps("1 a"), vec![Severity::Error.notice("it is cut off").into()]].concat();
    assert_eq!(check_log(files("alarm r = b;"), outputs).verdict(), Verdict::Inconclusive);
}

#[test]
fn a_window_doubts_what_came_before_it_but_can_hold() {
    let window = |medl: &str, trace: &str| {
        let run = Fact::Run(Beginning {
            time: ms(100),
            midway: true,
            is_log: true,
            ..Beginning::default()
        });
        let facts = [run, Fact::Unit(Unit::Time(ms(1)))].map(Output::Fact);
        Outcome::of(files(medl), Settings::default(), facts.into_iter().chain(steps(trace)))
    };
    assert_eq!(
        window("alarm r = use when ![open, shut);", "110 use; 120 shut; 130 use").told(),
        "r 110?; r 130"
    );
    assert_eq!(window("alarm r = s + 50;", "110 s; 150 s; 170 end").verdict(), Verdict::Holds);
}

#[test]
fn a_gap_hides_no_probe() {
    let probe = Point { name: "s".into(), origin: Origin::Probe, ..Point::default() };
    let facts =
        [Fact::Catalogue(Catalogue { points: vec![probe.into()], ..Catalogue::default() }.into())];
    let script =
        "event send[i] = func[i] when value(func, 0) == 's'; alarm miss[i] = send[i] + 1000;";
    assert_eq!(
        run(script, false, &facts, "100@1 s; 100@1 heard; 200@1 gap 3000", 9000).told(),
        "miss 1100@1"
    );
}

#[test]
fn an_action_is_asked_for_once_though_the_silence_is_checked_twice() {
    let sadl = Some(source("t.sadl", "steer handler h; action fix { call h(); }"));
    let files = Files { sadl, ..files(&format!("{MISS} miss -> {{ invoke fix(); }}")) };
    let outputs = arrivals("100@1 s; 100@1 heard; 5000@1 heard", 9000).into_iter().map(|it| it.1);
    let outcome = Outcome::of(
        files,
        Settings { is_prompt: true, ..Settings::default() },
        preamble(false).into_iter().chain(outputs),
    );
    assert_eq!(outcome.requests.len(), 1);
}

#[test]
fn fail_fast_stops_at_the_first_certain_alarm() {
    let settings = Settings { fail_fast: true, ..Settings::default() };
    let outcome = Outcome::of(
        files("alarm r = a; alarm other = b;"),
        settings,
        preamble(true).into_iter().chain(steps("1 a; 2 a; 3 b")),
    );
    assert_eq!(outcome.told(), "r 1");
    assert_eq!(
        Vec::from_iter(outcome.report().checks.iter().map(Check::verdict)),
        [Verdict::Violated, Verdict::Inconclusive]
    );
}

#[test]
fn each_run_is_checked_afresh() {
    let outputs = ["1 a", "1 b; 2 a; 3 b"]
        .into_iter()
        .flat_map(|trace| [preamble(true), steps(trace)].concat());
    assert_eq!(
        Outcome::of(files("alarm r = forbid(a, b);"), Settings::default(), outputs).told(),
        "r 3"
    );
}
