//! `motetrace lts`.

mod conform;
mod corpus;
mod models;
mod oven;
mod scheduler;

use crate::program::{Folder, Outcome};
use serde_json::Value;

/// It has `oven.lts` and `scheduler.lts`.
fn folder() -> Folder {
    let folder = Folder::empty();
    for (example, name) in [("gas-oven", "oven.lts"), ("scheduler", "scheduler.lts")] {
        folder.copy(&xtask::root().join("examples").join(example).join(name), name);
    }
    folder
}

fn size(object: &Value) -> String {
    format!("{} ({})", object["states"], object["transitions"])
}

/// Of the result of a command.
#[track_caller]
fn size_after(folder: &Folder, line: &str) -> String {
    size(&folder.ok(&format!("lts {line} --format jsonl")).summary())
}

#[track_caller]
fn property(outcome: &Outcome, name: &str) -> Value {
    outcome.rows("property").into_iter().find(|row| row["name"] == name).unwrap()
}

/// A list of texts, with spaces between them.
fn words(list: &Value) -> String {
    Vec::from_iter(list.as_array().unwrap().iter().map(|it| it.as_str().unwrap())).join(" ")
}
