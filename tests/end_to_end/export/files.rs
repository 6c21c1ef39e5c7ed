//! What an export may overwrite, and what it leaves when it fails.

use super::{BEATS, beats};
use crate::program::{Folder, Running};
use std::io::Write;
use std::process::{Command, Stdio};

const FORMATS: [&str; 4] = ["pftrace", "csv", "jsonl", "parquet"];

fn drafts(folder: &Folder) -> usize {
    let names = folder.path(".").read_dir().unwrap().map(|file| file.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with('.')).count()
}

fn many_rows() -> String {
    let rows = (0..3000).map(|n| format!("{n},e,{}\n", fastrand::u32(..)));
    format!("time,event,x\n{}", String::from_iter(rows))
}

#[test]
fn the_format_comes_from_the_flag_or_else_the_extension() {
    let folder = beats();
    folder.ok("export beats.csv -o A.PARQUET");
    folder.ok("export beats.csv -o b.csv --format parquet");
    assert!(folder.read("A.PARQUET").starts_with(b"PAR1"));
    let piped = folder.command("export beats.csv -o - --format parquet").output().unwrap();
    assert_eq!([folder.read("b.csv"), piped.stdout], [(); 2].map(|()| folder.read("A.PARQUET")));
    folder.refuses("export beats.csv -o a.txt", &["a.txt", "help: ", "--format"]);
    folder.refuses("export beats.csv -o -", &["--format"]);
    folder.refuses("export beats.csv -o . --format csv", &["is a folder"]);
    folder.refuses("export beats.csv -o no/a.csv", &["cannot write no/a.csv", "help: "]);
}

#[test]
fn a_file_is_replaced_only_by_force_and_an_input_never() {
    let folder = beats();
    folder.write("old.csv", "good");
    folder.refuses("export beats.csv -o old.csv", &["old.csv exists", "--force"]);
    assert_eq!(folder.read("old.csv"), b"good");
    folder.ok("export beats.csv -o old.csv --force");
    assert!(folder.read("old.csv").starts_with(b"kind,"));
    std::os::unix::fs::symlink("beats.csv", folder.path("link.csv")).unwrap();
    for output in ["beats.csv", "./link.csv", "a.medl --check a.medl --format csv"] {
        folder.refuses(&format!("export beats.csv --force -o {output}"), &["is an input"]);
    }
    let input = std::fs::File::open(folder.path("beats.csv")).unwrap();
    let piped = Running::new(folder.command("export - --force -o beats.csv").stdin(input)).finish();
    assert!(piped.err.contains("is an input"), "{piped:?}");
    assert_eq!(folder.read("beats.csv"), BEATS.as_bytes());
}

#[test]
fn bad_input_or_a_full_disk_leaves_the_old_file() {
    let folder = Folder::empty();
    folder.write("many.csv", many_rows());
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&folder.read("many.csv")).unwrap();
    folder.write("cut.csv.gz", &packed.finish().unwrap()[..9000]);
    for name in FORMATS.map(|format| format!("old.{format}")) {
        folder.write(&name, "good");
        folder.refuses(&format!("export cut.csv.gz --force -o {name}"), &["was not written"]);
        let mut cramped = Command::new("sh");
        cramped.args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$@\"", "sh"]);
        cramped.arg(motetrace_lab::program("motetrace").unwrap()).current_dir(folder.path("."));
        let full =
            Running::new(cramped.args(["export", "many.csv", "--force", "-o", &name])).finish();
        assert!(full.status == Some(2) && full.err.contains("help: make room"), "{full:?}");
        assert_eq!((folder.read(&name), drafts(&folder)), (b"good".into(), 0));
    }
    let partial = folder.refuses("export cut.csv.gz -o - --format csv", &["cut.csv.gz"]);
    assert!(partial.out.lines().last().unwrap().starts_with("gap,"), "{}", partial.err);
}

#[test]
fn an_interrupted_export_leaves_nothing() {
    let folder = Folder::empty();
    let (reader, mut writer) = std::io::pipe().unwrap();
    let running = Running::new(folder.command("export - -o a.parquet").stdin(Stdio::from(reader)));
    // More than a pipe holds, so the program is reading by the time that this returns.
    writer.write_all(many_rows().repeat(3).as_bytes()).unwrap();
    running.signal(rustix::process::Signal::TERM);
    drop(writer);
    let outcome = running.finish();
    assert!(outcome.status == Some(2) && outcome.err.contains("interrupted"), "{outcome:?}");
    assert_eq!((folder.path("a.parquet").exists(), drafts(&folder)), (false, 0));
}

#[test]
fn jsonl_comes_while_the_input_is_still_open() {
    let (folder, (reader, mut writer)) = (Folder::empty(), std::io::pipe().unwrap());
    let mut command = folder.command("export - --from csv --max-wait 0s -o - --format jsonl");
    let mut running = Running::new(command.stdin(reader));
    writer.write_all(b"time,event\n1,first\n2,second\n3,third\n").unwrap();
    running.line_with("first");
    drop(writer);
    assert_eq!(running.finish().summary()["events"], 3);
}
