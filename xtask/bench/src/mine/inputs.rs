//! Files with one sequence a line.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;
use xtask::Result;

/// As many as HDFS has.
const EVENTS: usize = 28;
/// So many events may follow each one, the first most often.
const FOLLOWERS: usize = 6;
/// HDFS's mean is 19.
const LENGTHS: std::ops::RangeInclusive<usize> = 10..=30;

/// Draws from all normal and abnormal sequences of the corpus, with replacement.
pub fn hdfs(corpus: &Path, count: usize) -> Result<String> {
    let unpack = |name: &str| {
        let path = corpus.join(name);
        let text =
            File::open(&path).and_then(|it| io::read_to_string(flate2::read::GzDecoder::new(it)));
        text.map_err(|error| format!("{}: {error}", path.display()))
    };
    let (normal, labelled) = (unpack("normal-train.txt.gz")?, unpack("labelled.csv.gz")?);
    let cells = labelled.lines().skip(1).filter_map(|row| row.split(',').next());
    let (all, mut rng) = (Vec::from_iter(normal.lines().chain(cells)), fastrand::Rng::with_seed(1));
    Ok((0..count).filter_map(|_| rng.choice(&all)).flat_map(|line| [*line, "\n"]).collect())
}

/// Walks of a Markov chain, no two of which are equal.
pub fn distinct(count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let followers = [(); EVENTS].map(|()| [(); FOLLOWERS].map(|()| rng.usize(..EVENTS)));
    let (mut seen, mut text) = (HashSet::new(), String::new());
    while seen.len() < count {
        let (length, first) = (rng.usize(LENGTHS), rng.usize(..EVENTS));
        let next = |&last: &usize| {
            Some(followers[last][rng.usize(..FOLLOWERS).min(rng.usize(..FOLLOWERS))])
        };
        let walk = std::iter::successors(Some(first), next).take(length);
        let line = Vec::from_iter(walk.map(|event| (event + 1).to_string())).join(" ") + "\n";
        if seen.insert(line.clone()) {
            text += &line;
        }
    }
    text
}
