//! What scripts mean on whole and exact traces.

use crate::*;

#[test]
fn an_event_exactly_on_its_deadline_is_on_time() {
    let script = "alarm miss = end([s, s + 10));";
    assert_eq!(alarms(script, "0 s; 10 s; 20 s; 25 end"), "");
    assert_eq!(alarms(script, "0 s; 11 s"), "miss 10");
    assert_eq!(alarms(script, "0 s; 100 end"), "miss 10");
    let early = check(script, "0 s; 9 end");
    assert_eq!((early.told(), early.verdict()), ("".into(), Verdict::Holds));
    assert_eq!(early.report().pending, [Pending { name: "miss".into(), node: None, time: ms(10) }]);
}

#[test]
fn table_2_comes_out_of_its_counts() {
    let script = "alarm faulty[i] = miss[i] pr(> 0.1, send[i]);";
    let misses = [0, 5, 0, 0, 19, 0, 0, 0, 13, 12];
    let mut trace = String::new();
    for trial in 0..=80 {
        for (node, misses) in misses.iter().enumerate() {
            trace += &format!("{}@{node} send;", 10 * trial);
            trace +=
                &if trial < *misses { format!("{}@{node} miss;", 10 * trial) } else { "".into() };
        }
    }
    let outcome = check(script, &trace);
    assert_eq!(outcome.told(), "faulty 800@4; faulty 800@8");
    let z = Vec::from_iter(outcome.report().trials.iter().map(|it| format!("{:.4}", it.z)));
    let healthy = "-2.9814";
    assert_eq!(
        z,
        [
            healthy, "-1.1180", healthy, healthy, "4.0995", healthy, healthy, healthy, "1.8634",
            "1.4907"
        ]
    );
    assert_eq!(alarms(&script.replace("0.1", "0.3"), &trace), "");
    assert_eq!(alarms(&script.replace("])", "], confidence = 0.975)"), &trace), "faulty 800@4");
    assert_eq!(check(&script.replace("pr(>", "prob(<"), &trace).alarms.len(), 6);
}

#[test]
fn a_small_window_is_warned_of() {
    let outcome = check("alarm f = m pr(> 0.1, s, window = 20);", "0 s; 1 m");
    assert_eq!(outcome.notices[0].help.as_deref(), Some("add `window = 50`"));
}

#[test]
fn when_takes_the_conditions_that_follow_it_and_no_event() {
    let trace = "1 a x=1; 2 a x=5; 3 a x=9; 4 b";
    assert_eq!(alarms("alarm r = a when a.x > 2 && a.x < 7 || b;", trace), "r 2; r 4");
    assert_eq!(
        alarms("alarm r = b || a when a.x < 2 || value(a, 'x') > 7;", trace),
        "r 1; r 3; r 4"
    );
    assert_eq!(alarms("alarm r = a when false -> false -> false;", "1 a"), "r 1");
    assert_eq!(alarms("alarm r = a when !a.x & 4 == 4;", trace), "r 1; r 3");
}

#[test]
fn undefined_is_no_violation() {
    assert_eq!(alarms("property p = a.x < 5;", "1 b; 2 a x=1; 3 a; 4 a x=7; 5 a x=8"), "p 4");
    assert_eq!(
        alarms("property p = 6 / a.x != 3 && defined(a.x);", "1 a x=0; 2 a x=2"),
        "p 0; p 2"
    );
    assert_eq!(
        alarms("alarm r = a when a.x * 9223372036854775807 > 0;", "1 a x=1; 2 a x=2"),
        "r 1"
    );
}

#[test]
fn a_prime_is_the_value_assigned_so_far() {
    let outcome = check(
        "var int v = 1; var int old = 0; var int new = 0; a -> { v' = v + 1; old = v; new = v'; }",
        "1 a",
    );
    assert_eq!(["v", "old", "new"].map(|name| outcome.variable(name)), ["2", "1", "2"]);
}

#[test]
fn a_block_runs_for_each_node_that_has_its_event() {
    let script = "event late[i] = s[i] + 5; var int n = 0; var int last = 0; var int own[i] = 0;
        late -> { n = n' + 1; last = late.i; own[late.i] = own[i] + 1; }
        alarm two = late when late.i == 2;";
    let outcome = check(script, "0@1 s; 0@2 s; 0@3 s; 1@3 s; 5 end");
    assert_eq!(["n", "last", "own"].map(|name| outcome.variable(name)), ["2", "2", "1:1 2:1 3:0"]);
    assert_eq!(outcome.told(), "two 5@2");
}

#[test]
fn variables_that_never_come_to_rest_are_an_error() {
    let outcome = check("var bool v = false; a || start(v) || end(v) -> { v = !v; }", "3 a");
    assert!(outcome.report.is_none());
    assert_eq!(outcome.notices[1].message, "`v` still changes after 100 steps at 0.003000");
}

#[test]
fn a_timer_of_its_own_ticks() {
    assert_eq!(
        alarms("alarm tick = (start(true) || tick) + 10;", "35 end"),
        "tick 10; tick 20; tick 30"
    );
    assert_eq!(alarms("const P = 4ms; alarm r = a + 2 * P - 1 + 1s;", "0 a; 5000 end"), "r 1007");
}

#[test]
fn a_bounded_interval_is_its_expansion_even_when_timers_coincide() {
    for interval in ["[a + 1, b)<9", "[a + 1, b || (a + 1) + 9)"] {
        assert_eq!(
            alarms(&format!("alarm r = start({interval});"), "0 a; 5 b; 9 a; 30 end"),
            "r 1"
        );
    }
}

#[test]
fn the_short_forms() {
    assert_eq!(
        alarms("alarm r = period(s, 100, 5%);", "0 s; 95 s; 189 s; 294 s; 400 s"),
        "r 189; r 399"
    );
    assert_eq!(
        alarms("alarm r = deadline(a, b, 10);", "0 a; 5 a; 12 a; 22 b; 30 b; 31 a; 50 end"),
        "r 10; r 41"
    );
    assert_eq!(alarms("alarm r = deadline(a, b, 10, 2);", "0 b; 2 a; 20 b; 23 a; 50 end"), "r 33");
    assert_eq!(
        alarms(
            "alarm r = forbid(start(true) || shut, use, open);",
            "1 use; 2 open; 3 use; 4 shut; 5 use"
        ),
        "r 1; r 5"
    );
    assert_eq!(alarms("alarm r = forbid(a, a);", "1 a; 2 a"), "r 2");
    assert_eq!(
        alarms("nodes 1..2; alarm r[i] = silent(func[i], 10);", "8@1 a; 9@3 b; 40 end"),
        "r 10@2; r 18@1; r 19@3"
    );
}

#[test]
fn each_packet_has_an_instance() {
    let script = "alarm lost[i, seq] = deadline(send[i](seq), arrive[0](origin = i, seq), 50); alarm bad[i] = lost[i, _];";
    let trace = "0@1 send seq=1; 0@2 send seq=1; 5@1 send seq=2; 9 arrive origin=1 seq=1; 9@3 arrive origin=2 seq=1; 54 end";
    let outcome = check(script, trace);
    assert_eq!(outcome.told(), "lost[1] 50@2; bad 50@2");
    assert_eq!(
        outcome.alarms[0].reasons,
        ["no arrive[0](origin = i, seq) within 50 ms of send(seq)"]
    );
    assert_eq!(outcome.report().pending_count, 1);
    let rebooted = script.replace(", 50", " || boot[i], 50");
    assert_eq!(
        alarms(&rebooted, "0@1 send seq=1; 1@1 send seq=2; 2@2 send seq=1; 3@1 boot; 99 end"),
        "lost[1] 52@2; bad 52@2"
    );
}

#[test]
fn finished_instances_are_freed_and_others_are_limited() {
    let many = |script: &str| {
        let Output::Item(item) = step("0 ask id=0") else { panic!() };
        let outputs = (0..1_000_001).map(move |id| {
            let mut item = item.clone();
            if let Kind::Event(event) = &mut item.kind {
                (event.values[0], item.time) = (Value::Integer(id), Some(ms(id as i64)));
            }
            Output::Item(item)
        });
        Outcome::of(files(script), Settings::default(), preamble(true).into_iter().chain(outputs))
    };
    assert_eq!(many("alarm r[id] = (ask(id) + 3) when false;").report().pending_count, 3);
    let leak = many("var int n[id] = 0; ask(id) -> { n = 1; }");
    assert_eq!(leak.notices[1].message, "more than a million instances of `[id]` are not at rest");
}

#[test]
fn forget_ends_what_an_instance_remembers() {
    let script = "alarm slow[id] = reply(id) when time(reply) - time(request(id)) > 20;";
    let trace = "0 request id=1; 5 reply id=1; 6 request id=2; 30 reply id=1; 31 reply id=2";
    assert_eq!(alarms(script, trace), "slow[1] 30; slow[2] 31");
    assert_eq!(alarms(&format!("{script} forget reply(id);"), trace), "slow[2] 31");
}

#[test]
fn counts_are_over_nodes_or_keys() {
    let script = "condition lead[i] = [win[i], lose[i]); property one = count(lead) <= 1;
        alarm nobody = end(any(lead)); alarm everyone = start(all(lead) && any(lead)); property few = count([ask(id), done(id))) < 3;";
    let trace = "0@2 lose; 1@1 win; 2@2 win; 3@1 lose; 4@2 lose; 5@1 ask id=1; 6@1 ask id=2; 7@1 done id=1; 8@1 ask id=3; 9@1 ask id=4";
    assert_eq!(alarms(script, trace), "one 2; everyone 2; nobody 4; few 9");
}

#[test]
fn a_field_can_name_a_node_that_is_never_heard() {
    assert_eq!(
        alarms(
            "alarm gone[i] = arrive(origin = i) + 10;",
            "1 arrive origin=7; 5 arrive origin=8; 9 arrive origin=7; 17 end"
        ),
        "gone 15@8"
    );
}

#[test]
fn func_has_the_name_first_and_a_span_is_a_condition() {
    let trace = "1 >f n=3; 2 g; 3 <f; 4 g";
    assert_eq!(
        alarms("alarm r = func when value(func, 0) == 'f' && value(func, 1) == 3;", trace),
        "r 1"
    );
    assert_eq!(
        alarms(
            "import condition f[i]; alarm r[i] = g[i] when f[i]; alarm done = end(f[0]);",
            trace
        ),
        "r 2; done 3"
    );
}

#[test]
fn an_alarm_gives_its_values_and_events() {
    let script = "var int limit = 4; alarm r = b when [a, c) && b.x > limit;";
    let alarm = check(script, "1 a; 2 b x=5").alarms.remove(0);
    assert_eq!(
        Vec::from_iter(
            alarm.values.iter().map(|(name, value)| format!("{name}={}", plain(value.as_ref())))
        ),
        ["b.x=5", "limit=4"]
    );
    assert_eq!(Vec::from_iter(alarm.events.iter().map(|it| it.time)), [Some(ms(1)), Some(ms(2))]);
}

#[test]
fn an_early_event_is_shown_with_the_one_before() {
    for trace in ["0 a; 3 a", "0 a; 1@1 gap 2; 3 a"] {
        let alarm = check("alarm r[i] = period(a[i], 10, 1);", trace).alarms.remove(0);
        assert_eq!((&*alarm.reasons[0], alarm.events.len()), ("it comes 3 ms after a", 2));
    }
}

#[test]
fn pedl_binds_names() {
    let pedl = r"watch parent; event done = exit(f); event hot = trace(s) when v > 9;
        event oops = text('line (?<n>\d+)'); event ready = text('^ok$'); condition orphan = parent == 255; condition busy = inside(f);";
    let medl = "import condition orphan; alarm d = done; alarm h[i] = hot[i] when busy[i]; alarm o = oops when oops.n == 7 || ready; property p = !orphan;";
    let trace = "1 s v=10; 2 >f; 3 s v=9; 4 s v=10; 5 <f; 6 \"at line 6; 7 \"at line 7; 8 parent value=255; 9 ok";
    let files = Files { pedl: Some(source("t.pedl", pedl)), ..files(medl) };
    assert_eq!(Script::new(files.clone()).unwrap().probes(), ["f", "parent"]);
    assert_eq!(check_log(files, steps(trace)).told(), "h 4; d 5; o 7; p 8; o 9");
}

#[test]
fn a_block_invokes_an_action() {
    let sadl = "steer variable period; steer handler rejoin; steer group radio;
        action fix(ms) at idle { period = ms * SCALE; call rejoin(true); trace radio off; }";
    let medl = "const SCALE = 2; alarm stuck[i] = s[i] + 5; stuck -> { invoke fix(stuck.v); }";
    let outcome = check_log(
        Files { sadl: Some(source("t.sadl", sadl)), ..files(medl) },
        steps("0@4 s v=21; 9 end"),
    );
    let steps = vec![
        Step::Set { variable: "period".into(), value: Value::Integer(42) },
        Step::Call { handler: "rejoin".into(), arguments: vec![Value::Bool(true)] },
        Step::Switch { group: "radio".into(), on: false },
    ];
    assert_eq!(
        outcome.requests,
        [Request {
            node: Node::Id(4),
            action: "fix".into(),
            steps,
            safe_point: Some("idle".into())
        }]
    );
}

#[test]
fn a_constant_can_be_replaced() {
    let files =
        Files { constants: vec!["D = 2ms".into()], ..files("const D = 9; alarm r = a + D;") };
    assert_eq!(check_log(files, steps("0 a; 5 end")).told(), "r 2");
}

#[test]
fn what_was_never_put_to_the_test_does_not_hold() {
    let unexercised = |script: &str| {
        check(script, "1 other; 2 b; 99 end").report().checks[0]
            .unexercised
            .clone()
            .unwrap_or_default()
    };
    assert_eq!(unexercised("alarm r = deadline(a, b, 5);"), "a never came");
    assert_eq!(unexercised("alarm r = end([a, a + 5));"), "[a, a + 5) was never true");
    assert_eq!(unexercised("alarm r = a when a.x > 1;"), "a never came");
    assert_eq!(unexercised("property r = [a, b) -> false;"), "[a, b) was never true");
    assert_eq!(unexercised("property r = a.x > 1;"), "a.x > 1 was never defined");
    assert_eq!(unexercised("alarm r = a pr(> 0.1, b);"), "there were never 80 trials");
    assert_eq!(
        unexercised("alarm r = b when b.x > 1;"),
        "the condition of b when b.x > 1 was never defined"
    );
    assert_eq!(check("alarm r = a;", "9 end").verdict(), Verdict::Inconclusive);
    for script in [
        "alarm r = a;",
        "alarm r = forbid(b, a);",
        "alarm r = deadline(b, b, 5);",
        "var int n = 0; a -> { n = 1; } property r = n == 0;",
    ] {
        assert_eq!(unexercised(script), "", "{script}");
    }
    let (script, trace) = ("alarm r = a + 5;", || preamble(true).into_iter().chain(steps("1 b")));
    assert_eq!(
        Outcome::of(files(script), Settings::default(), trace()).verdict(),
        Verdict::Inconclusive
    );
    let allowed = Settings { allow_unexercised: true, ..Settings::default() };
    assert_eq!(Outcome::of(files(script), allowed, trace()).verdict(), Verdict::Holds);
}

#[test]
fn an_alarm_gives_a_variable_of_each_instance_that_it_reads() {
    for (alarm, expected) in [
        ("b[i] when v[i] != v[0]", ["v=2", "v[0]=1"]),
        ("b[i] when v[0] != v[i]", ["v[0]=1", "v=2"]),
        ("b[i] when v[1] != v[0] && v[0] > 0", ["v[1]=2", "v[0]=1"]),
        ("b[i] when is_set[0] && is_set[i]", ["v[0]=1", "v=2"]),
    ] {
        let script = format!(
            "var int v[i] = 0; a[i] -> {{ v[i] = a[i].x; }} condition is_set[i] = v[i] > 0;
             alarm d[i] = {alarm};"
        );
        let values = check(&script, "1 a x=1; 2@1 a x=2; 3@1 b").alarms.remove(0).values;
        let shown = values.iter().map(|(name, value)| format!("{name}={}", plain(value.as_ref())));
        assert_eq!(Vec::from_iter(shown), expected, "{alarm}");
    }
}
