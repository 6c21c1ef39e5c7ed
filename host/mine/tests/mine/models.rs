use crate::{ALL, cut, judge, of_lines, once_each, outputs, random_lines, spelt, study, traced};
use motetrace_events::{Mining, Output};
use motetrace_mine::{Basis, Marks, Method, Model, Recipe, Settings, Study, Watch};

const STORED: &str = include_str!("../stored/model-1.json");

fn train(study: Study, settings: &Settings) -> Model {
    Model::train(study, settings, &mut Vec::new()).unwrap()
}

fn read(text: &str) -> Result<Model, String> {
    Model::read("model.json", text, &mut Vec::new()).map_err(|error| error.to_string())
}

fn flagged(mining: &Mining) -> Vec<String> {
    let mut all = Vec::from_iter(mining.anomalies.iter().filter(|it| it.flagged).map(spelt));
    all.sort();
    all
}

fn judge_trace(model: &mut Model, trace: &str) -> Mining {
    let mut collector = model.collector(Vec::new());
    outputs(trace).iter().for_each(|output| collector.take(output));
    let study = study(collector, model.recipe());
    study.rank(Basis::Model(model), &Marks::default(), ALL, &mut Vec::new())
}

#[test]
fn the_default_flags_a_wrong_count_a_wrong_order_a_new_event_and_an_early_end() {
    let good = [(900, "a b b c"), (99, "a b b b c"), (1, "a c")];
    let mut model = train(of_lines(&good[..2]), &Settings::default());
    let bad = ["a b b", "a b b b b b b c", "a b b c x", "b a b c"];
    let lines = [&good[..2], &bad.map(|line| (1, line))].concat();
    assert_eq!(flagged(&judge(&mut model, &lines)), bad);
    // Even the rarest sequence of the good run is good.
    let mut model =
        train(of_lines(&good), &Settings { false_alarms: Some(0.5), ..Settings::default() });
    assert_eq!(judge(&mut model, &good).totals.flagged, Some(0));
}

#[test]
fn about_as_many_new_good_sequences_are_flagged_as_was_asked_for() {
    let (good, new) = (random_lines(1, 1000, 8), random_lines(2, 2000, 8));
    let each = [Method::Svm, Method::Neighbours, Method::Surprisal, Method::Order];
    for methods in each.map(|it| vec![it]).into_iter().chain([vec![]]) {
        let settings = Settings { methods, false_alarms: Some(0.05), ..Settings::default() };
        let mut model = train(of_lines(&once_each(&good)), &settings);
        let count = judge(&mut model, &once_each(&new)).totals.flagged.unwrap();
        // Both samples' chance gives a standard deviation of 17.
        assert!((50..=150).contains(&count), "{:?} flags {count}", settings.methods);
    }
}

#[test]
fn a_short_good_run_says_what_it_cannot_promise() {
    let mut notices = Vec::new();
    Model::train(of_lines(&[(99, "a b")]), &Settings::default(), &mut notices).unwrap();
    assert!(notices[0].message.contains("up to 2.00% of good ones"), "{notices:?}");
    assert!(Model::train(of_lines(&[(1, "a b")]), &Settings::default(), &mut notices).is_err());
}

#[test]
fn a_saved_model_judges_as_it_did() {
    let methods = vec![Method::Svm, Method::Neighbours, Method::Surprisal, Method::Order];
    let settings = Settings { methods, depths: vec![1, 3], ..Settings::default() };
    let mut model = train(of_lines(&once_each(&random_lines(1, 200, 4))), &settings);
    let (mut text, new) = (Vec::new(), random_lines(2, 200, 6));
    model.write(&mut text).unwrap();
    let mut saved = read(str::from_utf8(&text).unwrap()).unwrap();
    let expected = judge(&mut model, &once_each(&new));
    assert!(expected.totals.flagged > Some(0));
    assert_eq!(judge(&mut saved, &once_each(&new)), expected);
}

#[test]
fn a_model_of_version_1_opens_with_its_recipe_and_its_scores() {
    let trace = "go read tick send done go read read send done go send done read go";
    let mining = judge_trace(&mut read(STORED).unwrap(), trace);
    assert_eq!((flagged(&mining), mining.totals.sequences), (vec!["go send+done read".into()], 3));
    let scores = Vec::from_iter(mining.anomalies[0].scores.iter().map(|it| format!("{it:.4}")));
    assert_eq!(scores, ["-8.4616", "-1.3863", "-5.5998"]);
}

#[test]
fn a_damaged_model_is_refused() {
    for (from, to, cause) in [
        ("\"version\":1", "\"version\":2", "update motetrace"),
        ("motetrace-model", "other", "another format"),
        ("marker:go", "go", "for its cut"),
        ("\"depth\":1", "\"depth\":99", "out of range"),
        ("\"sequences\":[", "\"sequences\":[[1,[99]],", "sequence 1 is damaged"),
        ("\"sequences\":[", "\"sequences\":[[18446744073709551615,[0]],", "is damaged"),
    ] {
        let refusal = read(&STORED.replace(from, to)).err().unwrap();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!((0..STORED.trim().len()).all(|end| read(&STORED[..end]).is_err()));
}

#[test]
fn a_live_run_is_flagged_as_each_sequence_ends_and_as_its_replay_is() {
    let recipe = Recipe { ignored: vec!["tick".into()], ..cut("marker:go") };
    let model =
        || train(study(traced(&"go a b ".repeat(50)), recipe.clone()), &Settings::default());
    let trace = "go a tick b go b a go a GAP go b a go a b b b go";
    let (mut watch, mut found) = (Watch::new(model(), &Marks::default()).unwrap(), Vec::new());
    for (place, output) in outputs(trace).iter().enumerate() {
        let mut new = Vec::new();
        watch.take(output, &mut new);
        found.extend(new.into_iter().map(|output| match output {
            Output::Anomaly(it) => (place, spelt(&it), it.count, it.why.is_some()),
            other => panic!("{other:?}"),
        }));
    }
    let expected = [(7, "go b a", 1, true), (13, "go b a", 2, false), (18, "go a b b b", 1, true)];
    assert_eq!(
        found,
        expected.map(|(place, events, count, why)| (place, events.into(), count, why))
    );
    let (live, stored) = (watch.finish(&mut Vec::new()), judge_trace(&mut model(), trace).totals);
    for totals in [live, stored] {
        assert_eq!((totals.sequences, totals.flagged, totals.set_aside), (4, Some(3), 1));
    }
}
