use crate::{cut, mine};
use motetrace_events::{Node, Side};

#[test]
fn an_anomaly_has_its_place_its_transition_its_difference_and_their_lines() {
    let (usual, odd) = ("go lock write unlock ", "go write unlock ");
    let trace = format!("{} @2 {usual} {odd} {usual} {odd} go", usual.repeat(40));
    let first = mine(&trace, cut("marker:go")).anomalies.remove(0);
    assert_eq!((first.count, first.at.node, first.at.index), (2, Some(Node::Id(2)), 2));
    assert_eq!(first.at.times.map(|it| (it.0.as_millis(), it.1.as_millis())), Some((165, 167)));

    let why = first.why.unwrap();
    assert_eq!(Vec::from_iter(why.occurrences.iter().map(|it| it.index)), [2, 4]);
    let step = why.transition.unwrap();
    assert_eq!((&*step.after.join(" "), &*step.event, step.count, step.of), ("go", "write", 2, 43));
    assert_eq!(step.usual, ("lock".into(), 41));
    let nearest = why.nearest.unwrap();
    let changed = Vec::from_iter(nearest.diff.into_iter().filter(|it| it.0 != Side::Both));
    assert_eq!((changed, nearest.count), (vec![(Side::Missing, "lock".into())], 41));
    let lines = Vec::from_iter(why.lines.iter().map(|it| (&*it.event, it.location.1)));
    assert_eq!(lines, [("go", 2), ("write", 5), ("lock", 4)]);
}

#[test]
fn a_sequence_that_stops_short_is_blamed_on_its_end() {
    let trace = format!("{0} go ask {0} go", "go ask answer ".repeat(20));
    let step = mine(&trace, cut("marker:go")).anomalies.remove(0).why.unwrap().transition.unwrap();
    assert_eq!((&*step.after.join(" "), &*step.event, &*step.usual.0), ("ask", "(end)", "answer"));
}

#[test]
fn one_fault_is_not_compared_with_another() {
    let trace = format!("{} go a x y c go a x y y c go", "go a b c ".repeat(40));
    for anomaly in &mine(&trace, cut("marker:go")).anomalies[..2] {
        assert_eq!(anomaly.why.as_ref().unwrap().nearest.as_ref().unwrap().count, 40);
    }
}

#[test]
fn the_nearest_may_be_a_small_share_of_all_and_the_usual_has_nothing_unusual() {
    let trace = format!("{} {} go x z go", "go a a b ".repeat(300), "go x y z ".repeat(20));
    let ranked = mine(&trace, cut("marker:go")).anomalies;
    let why = |count| ranked.iter().find(|it| it.count == count).unwrap().why.clone().unwrap();
    assert_eq!((why(1).nearest.unwrap().count, why(300).transition), (20, None));
}
