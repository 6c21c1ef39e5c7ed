//! Captures that run for weeks: what fails meanwhile, their parts, and windows of them.

mod cuts;
mod parts;
mod sources;
mod storage;
mod stored;
mod story;
mod windows;

use crate::program::Folder;
use motetrace_lab::Talker;
use serde_json::Value;
use std::io::Write;

fn talker(node: u16) -> Talker {
    Talker::new(&crate::example(), "sample", node).unwrap()
}

/// The lines of JSONL output, but for the summary.
fn items(output: &str) -> Vec<Value> {
    let rows = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row["kind"] != "summary").collect()
}

/// Those in a window of seconds, with the gaps that reach into it.
fn within(items: &[Value], since: f64, until: f64) -> Vec<Value> {
    let is_in = |item: &&Value| {
        let time = item["time_ns"].as_f64().unwrap();
        time < until * 1e9 && item["until_ns"].as_f64().unwrap_or(time) >= since * 1e9
    };
    items.iter().filter(is_in).cloned().collect()
}

#[track_caller]
fn assert_same(got: &[Value], expected: &[Value], context: &str) {
    let at = got.iter().zip(expected).take_while(|(a, b)| a == b).count();
    assert_eq!(got.get(at), expected.get(at), "item {at} of {context}");
}

/// Replaces a file by `NAME.gz`.
fn gzip(folder: &Folder, name: &str) {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packer.write_all(&folder.read(name)).unwrap();
    folder.write(&format!("{name}.gz"), packer.finish().unwrap());
    std::fs::remove_file(folder.path(name)).unwrap();
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = folder.path(".").read_dir().unwrap();
    let mut names = Vec::from_iter(entries.map(|e| e.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// Runs the program with this file as its standard input.
fn piped(folder: &Folder, input: &str, line: &str) -> crate::program::Outcome {
    let input = std::fs::File::open(folder.path(input)).unwrap();
    crate::program::Running::new(folder.command(line).stdin(input)).finish()
}

/// Runs the program on a disk that takes no file of more than a few kB.
fn cramped(folder: &Folder, line: &str) -> crate::program::Running {
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$@\"", "sh"]);
    command.arg(motetrace_lab::program("motetrace").unwrap()).args(line.split_whitespace());
    crate::program::Running::new(command.current_dir(folder.path(".")))
}

/// What Python's `mcap` package makes of a file: its totals, and then its messages.
fn in_python(folder: &Folder, name: &str) -> xtask::Result<Vec<Value>> {
    let mut python = xtask::python::with("tests/requirements.txt").unwrap();
    Ok(items(&xtask::output(python.arg("tests/read_capture.py").arg(folder.path(name)))?))
}
