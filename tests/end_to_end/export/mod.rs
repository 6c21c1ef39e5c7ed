//! `export`, with each format read by other people's code.

mod files;
mod perfetto;
mod tables;
mod verdicts;

use crate::program::Folder;
use serde_json::Value;

/// Node 4 pauses for too long once, and node 5 loses two records.
const BEATS: &str = "kind,time_ms,node,event,until_ms,lost,where,error_us,seq\n\
                     event,0,4,beat,,,,250,1\n\
                     gap,50,5,,80,2,mote,,\n\
                     event,100,4,beat,,,,,2\n\
                     event,500,4,beat,,,,,3\n";

/// It has `BEATS` as `beats.csv`, and a script that it violates as `a.medl`.
fn beats() -> Folder {
    let folder = Folder::empty();
    folder.write("beats.csv", BEATS);
    folder.write("a.medl", "alarm pause[i] = beat[i] + 250ms;\n");
    folder
}

/// It has a run of `story.c` as `run.mcap`.
fn story() -> Folder {
    let (folder, build) =
        (Folder::empty(), xtask::c::Build::new("tests/end_to_end/export/story.c"));
    folder.copy(&build.run().unwrap_or_else(|error| panic!("{error}")), "a.elf");
    folder.ok("sim a.elf --duration 3s -o run.mcap");
    folder
}

/// What one of our Python scripts makes of each file.
fn read<const N: usize>(script: &str, folder: &Folder, names: [&str; N]) -> [Value; N] {
    let mut python = xtask::python::with("tests/requirements.txt").unwrap();
    let output = xtask::output(python.arg(script).args(names.map(|name| folder.path(name))));
    let output = output.unwrap_or_else(|error| panic!("{error}"));
    let files = output.lines().map(|line| serde_json::from_str(line).unwrap());
    Vec::from_iter(files).try_into().unwrap()
}

/// The objects of a list that have this text in this field.
fn having<'a>(list: &'a Value, field: &str, text: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().filter(|row| row[field] == text).collect()
}
