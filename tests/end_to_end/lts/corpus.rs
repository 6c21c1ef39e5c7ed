//! The sizes that mCRL2's developers give for their test cases.

use super::size_after;
use crate::program::Folder;

#[test]
fn each_reduction_has_mcrl2s_size() {
    let Some(corpus) = xtask::corpus("lts") else { return };
    let (folder, corpus) = (Folder::empty(), corpus.join("mcrl2"));
    let table = std::fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split('\t'))));
    for row in &rows[1..] {
        folder.copy(&corpus.join(format!("{}.aut", row[0])), "a.aut");
        for (line, column) in [
            ("stats a.aut", "plain"),
            ("reduce a.aut --by strong", "bisimulation"),
            ("reduce a.aut --by branching", "branching_bisimulation"),
            ("reduce a.aut --by weak", "weak_bisimulation"),
            ("reduce a.aut --by trace", "trace_equivalence"),
            ("reduce a.aut --by weak-trace", "weak_trace_equivalence"),
        ] {
            let place = rows[0].iter().position(|it| *it == format!("{column}_states")).unwrap();
            let expected = format!("{} ({})", row[place], row[place + 1]);
            assert_eq!(size_after(&folder, line), expected, "{} {column}", row[0]);
        }
    }
    assert_eq!(rows.len(), 18);
}
