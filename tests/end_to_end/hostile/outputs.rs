//! Pipes that close, and disks that fill.

use super::{confined, stocked};
use std::process::Stdio;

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
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = folder.command(line).stdout(writer).stderr(Stdio::piped()).output();
        let (status, errors) = ended.map(|it| (it.status, it.stderr)).unwrap();
        let errors = String::from_utf8(errors).unwrap();
        assert!(matches!(status.code(), Some(0 | 1 | 3)), "{line}: {status}, {errors}");
        assert!(!errors.contains("error") && !errors.contains("pipe"), "{line}: {errors}");
    }
    assert_eq!(untried, [""; 0]);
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
