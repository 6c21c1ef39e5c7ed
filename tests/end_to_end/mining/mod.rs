//! `mine`, and `--mine` on a live run.

mod examples;
mod files;
mod live;
mod marking;
mod peers;
mod refusals;

use crate::program::{Folder, Outcome};
use serde_json::Value;

/// `a.txt` has 43 sequences, of which lines 21 and 32 are unlike the rest, and unlike each other.
fn folder() -> Folder {
    let (folder, usual) = (Folder::empty(), "open read read close\n".repeat(10));
    let odd = ["open close read read\n", "open read retry read close\n"];
    folder.write("a.txt", [&usual, &usual, odd[0], &usual, odd[1], &usual, odd[1]].concat());
    folder.write("good.txt", usual.repeat(200));
    folder
}

#[track_caller]
fn mine(folder: &Folder, line: &str) -> Outcome {
    folder.ok(&format!("mine {line} --format jsonl"))
}

fn spelt(row: &Value) -> String {
    Vec::from_iter(row["events"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()))
        .join(" ")
}

/// By rank, as in `40x open read read close`.
fn listing(outcome: &Outcome) -> Vec<String> {
    outcome.rows("sequence").iter().map(|row| format!("{}x {}", row["count"], spelt(row))).collect()
}
