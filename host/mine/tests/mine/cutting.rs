use crate::{cut, listing, mine, outputs, rank, traced};
use motetrace_events::{Fact, Node, Output};
use motetrace_mine::{Collector, Cut, Recipe, Study};

/// The sequences, and how many were set aside and unfinished.
fn pieces(trace: &str, how: &str) -> (Vec<String>, u64, u64) {
    let mining = mine(trace, cut(how));
    (listing(&mining), mining.totals.set_aside, mining.totals.unfinished)
}

#[track_caller]
fn expect(trace: &str, how: &str, sequences: &[&str], set_aside: u64, unfinished: u64) {
    let sequences = sequences.iter().map(ToString::to_string).collect();
    assert_eq!(pieces(trace, how), (sequences, set_aside, unfinished));
}

#[test]
fn a_marker_begins_a_sequence_and_the_ends_of_a_trace_are_unfinished() {
    expect("init go a go a go b go a", "marker:go", &["2x go a", "1x go b"], 0, 2);
    expect("go a run b go a run", "marker:go,run", &["2x go a", "1x run b"], 0, 1);
}

#[test]
fn each_node_is_cut_by_itself() {
    expect("@1 go @2 go @1 a @2 b @1 go @2 go", "marker:go", &["1x go a", "1x go b"], 0, 2);
}

#[test]
fn a_span_has_all_that_happens_within_it() {
    expect("x >f a >g <g <f x >f <f >f", "span:f", &["1x >f a >g <g <f", "1x >f <f"], 0, 1);
    expect(">f a >f b <f <f", "span:f", &["1x >f a >f b <f <f", "1x >f b <f"], 0, 0);
}

#[test]
fn a_span_that_is_never_left_ends_where_it_is_entered_again() {
    for later in [2, 40] {
        let trace = format!(">f a <f >f oops {}", ">f a <f ".repeat(later));
        expect(&trace, "span:f", &[&format!("{}x >f a <f", later + 1), "1x >f oops"], 0, 0);
    }
    expect(&">f a ".repeat(100), "span:f", &["99x >f a"], 0, 1);
    expect(">f >g a <f", "span:f,g", &["1x >f >g a <f", "1x >g a <f"], 0, 0);
}

#[test]
fn a_tail_counts_only_if_nothing_could_make_it_usual() {
    let rounds = "go a b ".repeat(20);
    let tail = |tail: &str| pieces(&format!("{rounds} {tail}"), "marker:go").0[1..].to_vec();
    assert_eq!(tail("go a"), [""; 0]);
    assert_eq!(tail("go a panic"), ["1x go a panic"]);
    assert_eq!(tail("go a b a b a b"), ["1x go a b a b a b"]);
    assert_eq!(tail("go a panic GAP"), [""; 0]);
    // A loop is shown in pieces, so that a live run need not wait for its end.
    let pieces = tail(&format!("go {}", "a ".repeat(3500)));
    assert_eq!(
        Vec::from_iter(pieces.iter().map(|it| (&it[..2], it.split(' ').count() - 1))),
        [("1x", 1000), ("2x", 1000), ("1x", 501)]
    );
}

#[test]
fn a_node_has_stopped_only_if_it_is_silent_for_longer_than_its_backlog_may_take() {
    let run = |silence: usize| {
        let (mut collector, mut notices) = (Collector::default(), Vec::new());
        collector.take(&Output::Fact(Fact::Node { node: Node::Id(1), lossless: true }));
        let trace = format!("{} go a @2 {} go", "go a b ".repeat(20), ". ".repeat(silence));
        outputs(&trace).iter().for_each(|output| collector.take(output));
        let study = Study::new("run", collector, cut("marker:go"), &mut notices).unwrap();
        let has_warned = notices.iter().any(|it| it.message.contains("on node 1 at 0.062000"));
        (listing(&rank(&study, &Default::default())).len(), has_warned)
    };
    assert_eq!([run(2), run(3)], [(1, false), (2, true)]);
}

#[test]
fn pauses_and_windows_cut_too() {
    expect("a . a b . a b . c . a", "idle:50ms", &["2x a b", "1x c"], 0, 2);
    expect("a b a b a c a", "window:2", &["2x a b", "1x a c"], 0, 1);
    expect("x . a b . a b . c . x", "window:100ms", &["2x a b", "1x c"], 0, 2);
}

#[test]
fn what_touches_a_gap_or_a_reset_is_set_aside() {
    expect("go a go GAP b go a go", "marker:go", &["2x go a"], 1, 1);
    expect("go a go BOOT go a go", "marker:go", &["2x go a"], 1, 1);
    expect("@1 go @2 GAP @1 a go", "marker:go", &["1x go a"], 0, 1);
    expect(">f a <f >f GAP <f GAP a <f >f a <f", "span:f", &["2x >f a <f"], 2, 0);
    // The gap may hold the end of one and the start of the next.
    expect("x . a b . a GAP . b . a b . x", "idle:50ms", &["2x a b"], 2, 2);
    expect("a b a GAP b a b", "window:2", &["2x a b"], 1, 0);
}

#[test]
fn however_records_are_lost_no_sequence_is_made_up() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut words, mut left) = (Vec::new(), 0);
        for word in ">f a b <f . ".repeat(60).split_whitespace() {
            left = if left == 0 && rng.u8(..20) == 0 { rng.u8(1..9) } else { left.max(1) - 1 };
            words.push(if left > 0 && word != "." { "GAP" } else { word }.to_owned());
        }
        for how in ["marker:f", "span:f", "idle:50ms"] {
            let (sequences, set_aside, _) = pieces(&words.join(" "), how);
            assert!(set_aside > 0);
            assert!(matches!(&sequences[..], [only] if only.ends_with("x >f a b <f")), "{how}");
        }
    }
}

#[test]
fn filters_leave_events_out_but_a_marker_still_cuts() {
    let trace = "go tick a go a tock go";
    let ignored = |names: &[&str]| Recipe {
        ignored: names.iter().map(ToString::to_string).collect(),
        ..cut("marker:go")
    };
    assert_eq!(listing(&mine(trace, ignored(&["t*ck"]))), ["2x go a"]);
    assert_eq!(listing(&mine(trace, ignored(&["go", "tick"]))), ["1x a", "1x a tock"]);
    let only = Recipe { names: vec!["a".into()], ..cut("marker:go") };
    assert_eq!(listing(&mine(trace, only)), ["2x a"]);
}

#[test]
fn repeats_collapse_and_companions_merge_only_on_request() {
    let trace = "go a b a b c go a b c c go";
    let shaped =
        |collapse, merge| listing(&mine(trace, Recipe { collapse, merge, ..cut("marker:go") }));
    assert_eq!(shaped(false, false), ["1x go a b a b c", "1x go a b c c"]);
    assert_eq!(shaped(true, false), ["1x go a b a b c", "1x go a b c"]);
    assert_eq!(shaped(false, true), ["1x go a+b a+b c", "1x go a+b c c"]);
    assert_eq!(shaped(true, true), ["2x go a+b c"]);
}

#[test]
fn the_chosen_cut_is_where_rounds_begin() {
    let chosen = |trace: String| mine(&trace, Recipe::default()).totals.cut.unwrap();
    assert_eq!(chosen("wake read send . ".repeat(50)), "marker:wake");
    assert_eq!(chosen("send . wake read read ".repeat(50)), "marker:wake");
    let two = chosen("@1 wake read send @2 listen got got ack . ".repeat(50));
    assert!(two.contains("wake") && two.contains("listen"), "{two}");
    // No one event begins a round here.
    let mut rng = fastrand::Rng::with_seed(1);
    let jobs = ["a b c . ", "d e . ", "f g h i . ", "j k . ", "l m . ", "n o p . "];
    let by_pauses = chosen((0..600).map(|_| jobs[rng.usize(..jobs.len())]).collect());
    assert!(by_pauses.starts_with("idle:"), "{by_pauses}");
}

#[test]
fn a_cut_reads_back_as_it_is_written() {
    for text in ["marker:a,b", "span:f", "idle:1ms500us", "window:20", "window:2s"] {
        assert_eq!(text.parse::<Cut>().unwrap().to_string(), text);
    }
    for text in ["", "go", "marker:", "idle:5", "idle:0s", "window:0", "window:-1", "pause:1s"] {
        assert!(text.parse::<Cut>().is_err(), "{text}");
    }
}

#[test]
fn a_cut_that_gives_nothing_says_why() {
    let refusal = |trace, how| {
        Study::new("run", traced(trace), cut(how), &mut Vec::new()).err().unwrap().to_string()
    };
    assert!(refusal("round a round a", "marker:ruond").contains("did you mean `round`?"));
    assert!(refusal("round a round a", "span:round").contains("it has no spans"));
    assert!(refusal("go GAP go", "marker:go").contains("1 touch a gap, and 1 are unfinished"));
    assert!(refusal("BOOT", "marker:go").contains("has no events"));
}
