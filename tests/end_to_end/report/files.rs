//! Which files are written, replaced and read.

use super::{BEATS, beats};
use crate::program::Folder;
use std::io::Write;

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn a_report_replaces_only_a_report() {
    let folder = beats();
    let wrote = folder.ok("report beats.csv -o a.html");
    assert!(wrote.err.contains("wrote a.html, 5 items") && wrote.out.is_empty(), "{wrote:?}");
    assert_eq!(folder.ok("report beats.csv -o -").out, text(&folder, "a.html"));
    assert_eq!(folder.run("check a.medl beats.csv --report a.html").status, Some(1));
    assert!(text(&folder, "a.html").contains("is violated"));

    folder.write("mine.html", "<!doctype html><p>By hand");
    folder.refuses("report beats.csv -o mine.html", &["is no report", "--force"]);
    folder.refuses("check a.medl beats.csv --report mine.html", &["give --report another name"]);
    folder.refuses("report beats.csv -o ./beats.csv --force", &["is an input"]);
    folder.refuses("report beats.csv --check a.medl -o a.medl --force", &["is an input"]);
    folder.refuses("report beats.csv -o .", &["is a folder"]);
    folder.refuses("mine beats.csv --report -", &["standard output"]);
    folder.refuses("report beats.csv -o b.html --source nowhere", &["nowhere is no folder"]);
    folder.refuses("report beats.csv -o b.html --cut window:2", &["pass --mine too"]);
    let early = folder.refuses("check a.medl beats.csv --report no/a.html", &["cannot write no/"]);
    assert_eq!(early.out, "");
    assert_eq!(text(&folder, "beats.csv"), BEATS);
    folder.ok("report beats.csv -o mine.html --force");
}

#[test]
fn a_command_that_fails_leaves_the_good_report() {
    let folder = beats();
    folder.ok("report beats.csv -o a.html");
    let rows = String::from_iter((0..5000).map(|n| format!("{n},4,beat\n")));
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(packer, "time_ms,node,event\n{rows}").unwrap();
    let packed = packer.finish().unwrap();
    folder.write("cut.csv.gz", &packed[..packed.len() / 2]);
    folder.write("wrong.medl", "alarm = ;");
    let (good, files) = (folder.read("a.html"), folder.path("").read_dir().unwrap().count());
    for line in [
        "report cut.csv.gz -o a.html",
        "report beats.csv missing.csv -o a.html",
        "report beats.csv --check wrong.medl -o a.html",
        "check a.medl cut.csv.gz --report a.html",
        "mine cut.csv.gz --cut window:4 --report a.html",
    ] {
        folder.refuses(line, &["error"]);
        assert!(folder.read("a.html") == good, "{line}");
        assert_eq!(folder.path("").read_dir().unwrap().count(), files, "{line}");
    }
    let rest = folder.refuses("report cut.csv.gz -o -", &["error"]);
    assert!(rest.out.ends_with("</html>\n"));
}

#[test]
fn only_source_files_are_quoted_and_only_around_their_lines() {
    let folder = Folder::empty();
    let event = |file| {
        format!(r#"{{"kind":"event","node":1,"time_ns":1,"name":"a","file":"{file}","line":1}}"#)
    };
    folder.write("run.jsonl", ["notes.txt", "/elsewhere/src/a.c"].map(event).join("\n"));
    folder.write("notes.txt", "private");
    std::fs::create_dir_all(folder.path("mote/src")).unwrap();
    folder.write("mote/src/a.c", format!("MOTETRACE(a);{}far_below();", "\n".repeat(20)));
    let quotes = |options: &str| {
        let outcome = folder.ok(&format!("report run.jsonl -o - {options}"));
        assert!(!outcome.out.contains("private") && !outcome.out.contains("far_below"));
        (outcome.out.contains("MOTETRACE(a);"), outcome.err)
    };
    let (is_quoted, told) = quotes("");
    assert!(!is_quoted && told.contains("2 source files not found"), "{told}");
    assert!(quotes("--source mote").0);
    folder.write("run.jsonl", event("mote/src/a.c"));
    assert!(quotes("").0);
    assert_eq!(quotes("--no-source"), (false, String::new()));
}
