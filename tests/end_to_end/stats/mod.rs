//! `stats`: counts and times, baselines, and packets.

mod baseline;
mod flow;
mod points;

use crate::program::{Folder, Outcome};
use xtask::c::Build;

/// A folder with a capture of `work.c` for each name, built with these flags.
fn captures(versions: &[(&str, &str)]) -> Folder {
    let folder = Folder::empty();
    for (name, flag) in versions {
        let build = Build::new("tests/end_to_end/stats/work.c").flag(flag);
        folder.copy(&build.run().unwrap_or_else(|error| panic!("{error}")), "a.elf");
        folder.ok(&format!("sim a.elf --duration 2s -o {name}.mcap --quiet"));
    }
    folder
}

/// Of a table with these rows.
#[track_caller]
fn of_table(header: &str, rows: impl IntoIterator<Item = String>, options: &str) -> Outcome {
    let folder = Folder::empty();
    folder.write("a.csv", format!("{header}\n{}\n", Vec::from_iter(rows).join("\n")));
    folder.ok(&format!("stats a.csv --format jsonl {options}"))
}
