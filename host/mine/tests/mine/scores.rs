use crate::{of_lines, once_each, random_lines, rank, spelt};
use motetrace_mine::{Marks, Method, Settings, Study};

/// Each line of the vectors, as indices from 1 with their values.
fn vectors(study: &Study, depth: usize) -> Vec<Vec<(usize, f64)>> {
    let mut text = Vec::new();
    study.write_vectors(depth, &Marks::default(), &mut text, &mut Vec::new()).unwrap();
    let entry = |word: &str| {
        let (index, value) = word.split_once(':').unwrap();
        (index.parse().unwrap(), value.parse().unwrap())
    };
    let line = |line: &str| line.split(' ').skip(1).map(entry).collect();
    String::from_utf8(text).unwrap().lines().map(line).collect()
}

fn dense(sparse: &[(usize, f64)], length: usize) -> Vec<f64> {
    let mut dense = vec![0.0; length];
    sparse.iter().for_each(|&(index, value)| dense[index - 1] = value);
    dense
}

fn by(method: Method, depth: usize) -> Settings {
    Settings { methods: vec![method], depths: vec![depth], ..Settings::default() }
}

#[test]
fn the_papers_example_has_its_39_entries() {
    let (none, third, half) = ([0.0; 3], 1.0 / 3.0, 0.5);
    let by_context = [
        [2.0 / 7.0, 3.0 / 7.0, 2.0 / 7.0],
        [0.0, 0.0, 1.0],
        [third; 3],
        [0.0, 1.0, 0.0],
        none,
        none,
        none,
        none,
        [0.0, 0.0, 1.0],
        [half, half, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 1.0, 0.0],
        none,
    ];
    let sparse = vectors(&of_lines(&[(1, "1 3 2 2 3 2 1")]), 2);
    assert_eq!(dense(&sparse[0], 39), by_context.concat());
}

#[test]
fn vectors_are_what_counting_each_context_gives() {
    let lines = random_lines(1, 30, 3);
    for depth in 0..=5 {
        let contexts = (0..=depth as u32).flat_map(|length| {
            let digit = |number: usize, place| (number / 3_usize.pow(place) % 3 + 1).to_string();
            (0..3_usize.pow(length))
                .map(move |it| Vec::from_iter((0..length).map(|p| digit(it, p))))
        });
        let contexts = Vec::from_iter(contexts);
        for (line, sparse) in lines.iter().zip(vectors(&of_lines(&once_each(&lines)), depth)) {
            let events = Vec::from_iter(line.split(' '));
            let block = |context: &Vec<String>| {
                let runs = events.windows(context.len() + 1);
                let next = Vec::from_iter(runs.filter(|run| run[..context.len()] == **context));
                let times = |x| next.iter().filter(|run| run[context.len()] == x).count() as f64;
                ["1", "2", "3"].map(|x| times(x) / next.len().max(1) as f64)
            };
            let expected = Vec::from_iter(contexts.iter().flat_map(block));
            assert_eq!(dense(&sparse, expected.len()), expected, "{line} at {depth}");
        }
    }
}

#[test]
fn a_depth_that_libsvm_cannot_number_is_still_mined() {
    let study =
        of_lines(&[(50, "a b c d e f g h i j k l m n"), (1, "a b c d e f g h i j k m l n")]);
    let refusal = study.write_vectors(12, &Marks::default(), &mut Vec::new(), &mut Vec::new());
    assert!(refusal.unwrap_err().to_string().contains("smaller --depth"));
    let ranked = rank(&study, &by(Method::Svm, 32)).anomalies;
    assert!(ranked[0].count == 1 && ranked[0].score < ranked[1].score);
}

#[test]
fn two_kinds_of_sequence_score_as_worked_out_by_hand() {
    // With nu = 0.5 the alphas add up to 50: the rare kind's are at their bound, and so are 2 of them.
    let study = of_lines(&[(98, "a"), (2, "b")]);
    for gamma in [1e-9, 0.004, 0.5, 20.0] {
        let ranked = rank(&study, &Settings { gamma: Some(gamma), ..by(Method::Svm, 0) }).anomalies;
        let expected = (48.0 - 2.0) * (-2.0 * gamma).exp_m1();
        assert!((ranked[0].score / expected - 1.0).abs() < 1e-4, "{gamma}: {}", ranked[0].score);
        assert_eq!((spelt(&ranked[0]), ranked[1].score), ("b".into(), 0.0));
    }
}

#[test]
fn nu_bounds_the_share_outside_the_boundary_from_both_sides() {
    for (seed, nu, gamma) in
        [(1, 0.5, None), (2, 0.1, None), (3, 0.3, Some(0.5)), (4, 0.9, Some(0.01))]
    {
        let settings = Settings { nu: Some(nu), gamma, ..by(Method::Svm, 2) };
        let ranked = rank(&of_lines(&once_each(&random_lines(seed, 300, 4))), &settings).anomalies;
        let share = |is_in: fn(f64) -> bool| {
            ranked.iter().filter(|it| is_in(it.score)).map(|it| it.count).sum::<u64>() as f64
                / 300.0
        };
        assert!(share(|score| score < 0.0) <= nu && nu <= share(|score| score <= 0.0), "{seed}");
    }
}

#[test]
fn depth_0_sees_no_order() {
    let study = of_lines(&[(100, "a b c d"), (1, "a c b d")]);
    for method in [Method::Svm, Method::Neighbours, Method::Surprisal] {
        let flat = rank(&study, &by(method, 0)).anomalies;
        assert_eq!(flat[0].score, flat[1].score);
        // Of those that tie, the earlier comes first.
        assert_eq!(spelt(&flat[0]), "a b c d");
        assert_eq!(spelt(&rank(&study, &by(method, 1)).anomalies[0]), "a c b d");
    }
}

#[test]
fn with_several_depths_each_ones_most_suspect_is_near_the_top() {
    let study = of_lines(&once_each(&random_lines(5, 200, 5)));
    let at =
        |depths: Vec<usize>| rank(&study, &Settings { depths, ..Settings::default() }).anomalies;
    let together = at(vec![0, 2, 4]);
    for (place, depth) in [0, 2, 4].into_iter().enumerate() {
        let alone = &at(vec![depth])[0];
        let same = together[..9].iter().find(|it| it.events == alone.events).unwrap();
        assert_eq!(same.scores[place], alone.score);
    }
}

#[test]
fn by_default_an_oddity_that_recurs_is_above_one_that_may_be_chance() {
    let study = of_lines(&[(200, "a b c"), (1, "a x b c"), (4, "a y b c")]);
    assert_eq!(rank(&study, &by(Method::Svm, 4)).anomalies[0].count, 1);
    assert_eq!(rank(&study, &Settings::default()).anomalies[0].count, 4);
}

#[test]
fn two_events_in_the_wrong_order_rank_above_a_coincidence() {
    let study = of_lines(&[
        (900, "lock read write unlock"),
        (60, "lock retry wait read write unlock"),
        (60, "lock read write flush log unlock"),
        (2, "lock retry wait read write flush log unlock"),
        (4, "lock read unlock write"),
    ]);
    let first = |settings| rank(&study, &settings).anomalies.remove(0);
    let by_svm = first(Settings { methods: vec![Method::Svm], ..Settings::default() });
    assert_eq!(by_svm.count, 2);
    assert_eq!(spelt(&first(Settings::default())), "lock read unlock write");
    assert_eq!(first(by(Method::Order, 0)).score, (4.0_f64 / 1023.0).ln());
}
