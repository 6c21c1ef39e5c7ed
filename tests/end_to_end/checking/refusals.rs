//! Mistakes that are found before a run, and so spoil no capture.

use super::folder;
use crate::program::Folder;

fn junit(folder: &Folder) -> String {
    String::from_utf8(folder.read("r.xml")).unwrap()
}

/// The command is refused with these words, whether or not its files are there already.
#[track_caller]
fn assert_harmless(folder: &Folder, line: &str, parts: &[&str]) {
    let files = || folder.path(".").read_dir().unwrap().count();
    let (before, line) = (files(), format!("{line} --check a.medl -o run.mcap --junit r.xml"));
    assert_eq!(folder.refuses(&line, parts).out, "");
    std::fs::remove_file(folder.path("r.xml")).unwrap();
    assert_eq!(files(), before, "{line}");

    folder.write("run.mcap", "an earlier run");
    folder.write("r.xml", "<earlier/>");
    folder.refuses(&format!("{line} --force"), parts);
    assert_eq!(folder.read("run.mcap"), b"an earlier run", "{line}");
    assert!(junit(folder).contains(r#"tests="1" failures="0" errors="1""#), "{line}");
    ["run.mcap", "r.xml"].iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
}

#[test]
fn a_name_or_a_field_that_the_table_lacks_is_shown_with_the_nearest() {
    let folder = folder(&[]);
    let mut mote = folder.start("sim a.elf --pty --wait");
    let capture = format!("capture {} --elf a.elf --duration 2s", mote.port());
    folder.ok("sim a.elf --duration 300ms -o stored.mcap");
    for (script, parts) in [
        ("alarm a[i] = baet[i] + 1s;", ["a.medl:1:14", "`baet`", "`beat`"]),
        ("alarm a[i] = beat[i] when beat.sqe > 1;", ["a.medl:1:", "`sqe`", "`seq`"]),
    ] {
        folder.write("a.medl", script);
        assert_harmless(&folder, "sim a.elf", &parts);
        assert_harmless(&folder, &capture, &parts);
        folder.refuses("check a.medl stored.mcap", &parts);
    }
}

#[test]
fn a_probe_that_cannot_be_placed_is_shown_at_its_line() {
    let folder = folder(&[]);
    folder.write("a.medl", "alarm a[i] = seen[i];");
    // With no DWARF, nothing is left of a function that was inlined.
    for (form, name) in [("enter", "troubled_beat"), ("write", "tciks")] {
        folder.write("a.pedl", format!("\nevent seen = {form}({name});"));
        assert_harmless(&folder, "sim a.elf", &["a.pedl:2:", name]);
    }
}

#[test]
fn bad_syntax_and_actions_that_the_firmware_lacks_are_refused() {
    let folder = folder(&[]);
    folder.write("a.medl", "alarm a[i] = beat[i] +;");
    assert_harmless(&folder, "sim a.elf", &["a.medl:1:23", "^"]);
    folder.write("a.medl", "alarm a[i] = beat[i]; a -> { invoke fix(); }");
    folder.write("a.sadl", "steer handler mend; action fix() { call mend(); }");
    assert_harmless(&folder, "sim a.elf --steer", &["a.sadl:1:", "mend"]);
}

#[test]
fn a_check_that_fails_leaves_a_junit_file_that_says_so() {
    use std::io::Write;
    let folder = Folder::empty();
    folder.write("a.medl", "alarm a = beat when beat.n < 0;");
    folder.write("wrong.medl", "alarm a = ;");
    let rows = String::from_iter((0..5000).map(|n| format!("{n},beat,{n}\n")));
    folder.write("a.csv", format!("time,event,n\n{rows}"));
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&folder.read("a.csv")).unwrap();
    let packed = packer.finish().unwrap();
    folder.write("cut.csv.gz", &packed[..packed.len() / 2]);
    for (line, cause) in [
        ("a.medl absent.csv", "before its end"),
        ("wrong.medl a.csv", "before its end"),
        ("a.medl a.csv --report .", "before its end"),
        ("a.medl cut.csv.gz", "the run had errors"),
    ] {
        folder.ok("check a.medl a.csv --junit r.xml");
        assert!(junit(&folder).contains(r#"tests="1" failures="0" errors="0""#));
        folder.refuses(&format!("check {line} --junit r.xml"), &[]);
        let text = junit(&folder);
        assert!(text.contains(cause) && text.ends_with("</testsuites>\n"), "{line}: {text}");
    }
}
