//! Against LIBSVM, and on the labelled HDFS sequences.

use super::{mine, spelt};
use crate::program::Folder;
use std::collections::HashSet;
use std::process::Command;

#[test]
fn scores_are_those_of_svm_train() {
    let (folder, mut rng) = (Folder::empty(), fastrand::Rng::with_seed(1));
    let mut line = || {
        let events = (0..rng.usize(2..9)).map(|_| format!("{} ", rng.u8(1..7).min(rng.u8(1..7))));
        String::from_iter(events) + "\n"
    };
    let lines = Vec::from_iter((0..250).map(|_| line()));
    // The first are drawn most often.
    let drawn = (0..800).map(|_| &*lines[rng.usize(..250).min(rng.usize(..250))]);
    folder.write("a.txt", String::from_iter(drawn));
    for (ours, theirs) in [
        ("", ""),
        ("--depth 0", ""),
        ("--depth 1 --nu 0.05", "-n 0.05"),
        ("--depth 3 --nu 0.1 --gamma 0.2", "-n 0.1 -g 0.2"),
        ("--depth 5", ""),
    ] {
        let rows = mine(&folder, &format!("a.txt --all --vectors a.svm {ours}")).rows("sequence");
        let mut train = Command::new("svm-train");
        train.args(["-s", "2"]).args(theirs.split_whitespace()).args(["a.svm", "a.model"]);
        xtask::output(train.current_dir(folder.path(""))).unwrap();
        let both =
            motetrace_lab::libsvm::scores(&rows, &folder.path("a.svm"), &folder.path("a.model"));
        let both = both.unwrap();
        assert!(both.len() > 100 && both[0].0 < -0.01, "{ours}: {both:?}");
        assert!(both.iter().all(|(a, b)| (a - b).abs() < 0.001), "{ours}: {both:?}");
    }
}

#[test]
fn a_model_of_hdfs_finds_what_is_abnormal_with_few_false_alarms() {
    let Some(corpus) = xtask::corpus("hdfs") else { return };
    let folder = Folder::empty();
    let [train, labelled] = ["normal-train.txt.gz", "labelled.csv.gz"].map(|name| {
        folder.copy(&corpus.join(name), name);
        std::io::read_to_string(flate2::read::GzDecoder::new(&folder.read(name)[..])).unwrap()
    });
    let outcome = mine(&folder, "labelled.csv.gz --train normal-train.txt.gz");
    let flagged: HashSet<String> = outcome.rows("sequence").iter().map(spelt).collect();
    let known: HashSet<&str> = train.lines().map(str::trim).collect();
    let count = |label: &str, only_new: bool| {
        let all = labelled.lines().filter_map(|row| row.trim().strip_suffix(label));
        let all = Vec::from_iter(all.filter(|events| !(only_new && known.contains(events))));
        (all.iter().filter(|events| flagged.contains(**events)).count(), all.len())
    };
    let figures = [count(",1", false), count(",0", false), count(",0", true)];
    assert_eq!(figures, [(6000, 6000), (3, 6000), (3, 624)]);
    assert_eq!(outcome.summary()["flagged"], 6003);
}
