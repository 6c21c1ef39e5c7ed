use crate::{ALL, cut, listing, study, traced};
use motetrace_events::Mining;
use motetrace_mine::{Basis, Mark, Marks, Recipe, Settings};

const TRACE: &str = "go a b go a b go a b go c c tick go d go";

fn marked(marks: &Marks, trace: &str, recipe: Recipe) -> Mining {
    let basis = Basis::Themselves(&Settings::default());
    study(traced(trace), recipe).rank(basis, marks, ALL, &mut Vec::new())
}

fn add(marks: &mut Marks, mark: Mark, events: &str) {
    let study = study(traced(&format!("{events} go")), cut("marker:go"));
    marks.add(mark, &study, &events.split(' ').map(Into::into).collect());
}

fn marks(all: &[(Mark, &str)]) -> Marks {
    let mut marks = Marks::default();
    all.iter().for_each(|&(mark, events)| add(&mut marks, mark, events));
    Marks::read("marks.toml", marks.text()).unwrap()
}

#[test]
fn what_is_harmless_is_left_out_as_if_it_had_never_been() {
    let marks = marks(&[(Mark::Harmless, "go c c tick"), (Mark::Bug, "go d")]);
    let round = marked(&marks, TRACE, cut("marker:go"));
    assert_eq!(
        (listing(&round), round.totals.harmless),
        (vec!["3x go a b".into(), "1x go d".into()], 1)
    );
    let without = marked(&marks, &TRACE.replace("go c c tick", ""), cut("marker:go"));
    for (one, other) in round.anomalies.iter().zip(&without.anomalies) {
        assert_eq!((one.score, one.is_bug), (other.score, one.count == 1));
    }
}

#[test]
fn the_last_mark_counts() {
    let marks = marks(&[(Mark::Harmless, "go d"), (Mark::Bug, "go d")]);
    assert_eq!(marked(&marks, TRACE, cut("marker:go")).totals.harmless, 0);
}

#[test]
fn a_mark_is_for_exactly_its_events_merged_or_not() {
    let other = Recipe { collapse: true, merge: true, ..cut("marker:go") };
    let marks = marks(&[(Mark::Harmless, "go a b"), (Mark::Harmless, "go d d")]);
    assert_eq!(listing(&marked(&marks, TRACE, other)), ["1x go c tick", "1x go d"]);
}

#[test]
fn the_cut_of_the_marks_is_chosen_where_it_fits() {
    let recipe = Recipe { cut_of_marks: marks(&[(Mark::Bug, "go d")]).cut(), ..Recipe::default() };
    let chosen = |round: &str| {
        marked(&Marks::default(), &round.repeat(30), recipe.clone()).totals.cut.unwrap()
    };
    assert_eq!([chosen("wake go a . "), chosen("wake a . ")], ["marker:go", "marker:wake"]);
}

#[test]
fn a_change_stays_when_the_old_sequences_are_harmless() {
    let trace = "go a ".repeat(30) + &"go b ".repeat(90);
    let changes = marked(&marks(&[(Mark::Harmless, "go a")]), &trace, cut("marker:go")).changes;
    assert_eq!((changes[0].at.index, changes[0].former.count), (31, 30));
}

#[test]
fn all_may_be_harmless() {
    let round = marked(&marks(&[(Mark::Harmless, "go a")]), "go a go a go", cut("marker:go"));
    assert_eq!((round.anomalies.len(), round.totals.sequences, round.totals.harmless), (0, 0, 2));
}

#[test]
fn a_file_of_version_1_opens_and_keeps_its_comments() {
    let stored = include_str!("../stored/marks-1.toml");
    let mut marks = Marks::read("marks.toml", stored).unwrap();
    add(&mut marks, Mark::Harmless, "go a\"\\");
    assert!(marks.text().starts_with(stored));
    let marks = Marks::read("marks.toml", marks.text()).unwrap();
    let round = marked(&marks, &format!("go a\"\\ {TRACE}"), cut("marker:go"));
    assert_eq!(listing(&round), ["3x go a b", "1x go d"]);
    assert!(round.anomalies.iter().all(|it| it.is_bug == (it.count == 1)));
}

#[test]
fn a_mistake_in_the_file_is_shown_at_its_place() {
    let refusal = |text| Marks::read("marks.toml", text).err().unwrap().to_string();
    assert!(refusal("[[mark]]\nis = \"fine\"\nevents = []").contains("marks.toml:2"));
    assert!(refusal("[[mark]]\nis = \"bug\"\nevent = []").contains("marks.toml:3"));
    assert!(refusal("[[mark]]\nis = \"bug\"\nevents = []\ncut = \"go\"").contains("marks.toml:4"));
    assert!(refusal("version = 2\nmore = 1").contains("update motetrace"));
}

#[test]
fn a_list_that_a_new_mark_would_spoil_is_refused() {
    let error = Marks::read("a.toml", "mark = [{ is = 'bug', events = ['a'] }]").err().unwrap();
    assert!(error.to_string().contains("under a line `[[mark]]`"), "{error}");
}
