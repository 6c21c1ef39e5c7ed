//! Pipes that close, and disks that fill.

use super::{confined, stocked};
use crate::program::Folder;
use std::process::Stdio;

/// The status and the notices of a command whose output nobody reads.
fn unread(folder: &Folder, line: &str) -> (Option<i32>, String) {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ended = folder.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    (ended.status.code(), String::from_utf8(ended.stderr).unwrap())
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let folder = stocked();
    let application = xtask::root().join("examples/tally");
    ["App.nc", "TallyC.nc"].iter().for_each(|name| folder.copy(&application.join(name), name));
    let help = folder.ok("--help").out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let mut untried = Vec::from_iter(listed.filter_map(|line| line.split_whitespace().next()));
    let mut mote = folder.start("sim sense.elf --pty --wait");
    let capture = format!("capture {} --elf sense.elf", mote.port());
    std::fs::create_dir(folder.path("mine")).unwrap();
    for line in [
        "help",
        &capture,
        "cut run.mcap -o part.mcap",
        "new blink --board micaz --lang c",
        "vendor mine --board micaz --lang c",
        "sim sense.elf --pty",
        "sim sense.elf --check a.medl",
        "stats run.mcap --baseline run.mcap",
        "boards",
        "ports",
        "doctor",
        "completions bash",
        "sim sense.elf",
        "run sense.elf --sim",
        "flash sense.elf --board micaz --port /dev/null --dry-run",
        "replay run.mcap",
        "replay run.mcap --format jsonl",
        "check a.medl run.mcap",
        "check a.medl run.mcap --junit /dev/stdout",
        "stats run.mcap",
        "mine run.mcap",
        "mine run.mcap --vectors /dev/stdout",
        "mine --train run.mcap --save-model /dev/stdout",
        "verify App.nc -o /dev/stdout --report /dev/stdout",
        "lts stats a.lts",
        "lts reduce a.lts --by weak --to aut -o -",
        "lts reduce a.lts --by weak --to dot -o /dev/stdout",
        "lts compare a.lts a.lts --by weak",
        "lts slice a.lts",
        "lts check a.lts",
        "lts conform a.lts run.mcap",
        "export run.mcap -o - --format parquet",
        "export run.mcap -o /dev/stdout --format csv",
        "report run.mcap -o -",
        "report run.mcap -o /dev/stdout",
    ] {
        untried.retain(|name| !line.starts_with(name));
        let (status, errors) = unread(&folder, line);
        assert!(matches!(status, Some(0 | 1 | 3)), "{line}: {status:?}, {errors}");
        assert!(!errors.contains("error") && !errors.contains("pipe"), "{line}: {errors}");
    }
    assert_eq!(untried, [""; 0]);
}

#[test]
fn a_closed_pipe_changes_no_result_of_a_stored_run() {
    let folder = Folder::empty();
    folder.write("good.txt", "a b c\n".repeat(50));
    folder.write("odd.txt", "a b c\nc c x a\n");
    for (input, status) in [("good.txt", 0), ("odd.txt", 1)] {
        let line = format!("mine {input} --train good.txt --fail-on-anomaly");
        assert_eq!(unread(&folder, &line).0, Some(status), "{line}");
    }
    // More than any buffer holds comes before the event that decides.
    let beats = String::from_iter((0..5000).map(|time| format!("{time},beat,1\n")));
    folder.write("a.csv", format!("time,event,n\n{beats}5000,beat,2\n"));
    for (n, status) in [(2, 1), (3, 0)] {
        folder.write("a.medl", format!("alarm a = beat(n = {n});"));
        for names in ["", "--name *"] {
            let line = format!("check a.medl a.csv --allow-unexercised --junit a.xml {names}");
            assert_eq!(folder.run(&line).status, Some(status), "{line}");
            let whole = folder.read("a.xml");
            assert_eq!(unread(&folder, &line).0, Some(status), "{line}");
            assert_eq!(folder.read("a.xml"), whole, "{line}");
        }
    }
    assert_eq!(unread(&folder, "check a.medl a.csv --name *").0, Some(3));
}

#[test]
fn a_run_that_a_closed_pipe_stops_says_so_and_does_not_pass() {
    let folder = Folder::new();
    for line in ["sim sense.elf", "run sense.elf --sim"] {
        let line = format!("{line} --duration 1h --force -o a.mcap");
        let (status, told) = unread(&folder, &line);
        assert!(status == Some(0) && told.contains("early, and the capture a.mcap ends"), "{told}");
    }
    assert!(!unread(&folder, "sim sense.elf -q --duration 1s -o b.mcap").1.contains("early"));
    folder.write("a.medl", "alarm a = sample + 1000s;");
    let line = "sim sense.elf --duration 1h --check a.medl --allow-unexercised --junit a.xml";
    assert_eq!(unread(&folder, line).0, Some(3));
    let results = String::from_utf8(folder.read("a.xml")).unwrap();
    assert!(results.contains(r#"<testcase name="a""#) && results.contains("<error"), "{results}");
}

#[test]
fn no_file_is_named_after_standard_output() {
    let folder = stocked();
    for line in [
        "check a.medl run.mcap --junit -",
        "mine run.mcap --vectors -",
        "mine --train run.mcap --save-model -",
        "sim sense.elf -o -",
    ] {
        folder.refuses(line, &["standard output"]);
        assert!(!folder.path("-").exists(), "{line}");
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let folder = stocked();
    let files = || folder.path(".").read_dir().unwrap().count();
    folder.write("stuck.lts", "P = (a -> STOP).");
    for (line, name) in [
        ("export run.mcap --force -o", "a.csv"),
        ("export run.mcap --force -o", "a.jsonl"),
        ("export run.mcap --force -o", "a.parquet"),
        ("export run.mcap --force -o", "a.pftrace"),
        ("report run.mcap --force -o", "a.html"),
        ("cut run.mcap --force -o", "a.mcap"),
        ("check a.medl run.mcap --junit", "a.xml"),
        ("mine run.mcap --vectors", "a.txt"),
        ("mine --train run.mcap --save-model", "a.json"),
        ("mine run.mcap --harmless 1 --marks", "a.toml"),
        ("lts reduce a.lts --by weak --force -o", "a.aut"),
        ("lts slice a.lts --force -o", "a.dot"),
        ("lts check stuck.lts --force -o", "b.jsonl"),
    ] {
        let line = format!("{line} {name}");
        let first = folder.run(&line);
        assert!(matches!(first.status, Some(0 | 1)), "{line}: {first:?}");
        let before = (folder.read(name), files());
        let second = confined(&folder, "trap '' XFSZ && ulimit -f 0", &line);
        assert!(second.status == Some(2) && second.err.contains("too large"), "{line}: {second:?}");
        assert!((folder.read(name), files()) == before, "{line}");
    }
}
