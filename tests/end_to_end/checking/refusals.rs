//! Mistakes that are found before a run, and so spoil no file.

use super::folder;
use crate::program::Folder;

/// The command is refused with these words, whether or not its files are there already.
#[track_caller]
fn assert_harmless(folder: &Folder, line: &str, parts: &[&str]) {
    let files = || folder.path(".").read_dir().unwrap().count();
    let (before, line) = (files(), format!("{line} --check a.medl -o run.mcap --junit r.xml"));
    assert_eq!(folder.refuses(&line, parts).out, "");
    assert_eq!(files(), before, "{line}");

    let kept = [("run.mcap", "an earlier run"), ("r.xml", "<earlier/>")];
    kept.iter().for_each(|(name, text)| folder.write(name, text));
    folder.refuses(&format!("{line} --force"), parts);
    for (name, text) in kept {
        assert_eq!(folder.read(name), text.as_bytes(), "{line}");
        std::fs::remove_file(folder.path(name)).unwrap();
    }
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
