//! `cut`.

use super::windows::WINDOWS;
use super::{assert_same, cramped, files, gzip, in_python, items, piped, story, within};
use crate::program::Folder;

#[test]
fn a_cut_stands_alone_and_decodes_as_its_window_did() {
    let (folder, elsewhere) = (Folder::empty(), Folder::empty());
    let live = story::save(&folder, 130);
    let size: usize = files(&folder).iter().map(|name| folder.read(name).len()).sum();
    gzip(&folder, "run.part0003.mcap");
    for (since, until) in WINDOWS {
        let window = format!("--since {since} --until {until}");
        folder.ok(&format!("cut run.mcap {window} -o cut.mcap --force"));
        elsewhere.copy(&folder.path("cut.mcap"), "cut.mcap");
        let cut = elsewhere.ok("replay cut.mcap --format jsonl");
        assert_same(&items(&cut.out), &within(&live, since, until), &window);
        let original = folder.ok(&format!("replay run.mcap {window} --format jsonl"));
        assert_eq!((cut.summary(), cut.err), (original.summary(), original.err));
        assert!(folder.read("cut.mcap").len() < size / 2, "{window}");
    }
}

#[test]
fn a_cut_can_be_made_from_a_pipe_and_narrowed_again_but_not_widened() {
    let folder = Folder::empty();
    let live = story::save(&folder, 1000);
    let line = "cut - --since 2026-12-25T12:02Z --until 2026-12-25T13:04Z -o wide.mcap";
    assert_eq!(piped(&folder, "run.mcap", line).status, Some(0));
    folder.ok("cut wide.mcap --since 190 --until 500 -o narrow.mcap");
    for line in ["replay narrow.mcap", "replay wide.mcap --since 190"] {
        let window = folder.ok(&format!("{line} --format jsonl"));
        assert_same(&items(&window.out), &within(&live, 190.0, 240.0), line);
    }
    assert_eq!(files(&folder), ["narrow.mcap", "run.mcap", "wide.mcap"]);
    assert!(in_python(&folder, "narrow.mcap").unwrap().len() > 500);
}

#[test]
fn with_no_window_it_joins_parts_or_finishes_one_and_hides_no_damage() {
    let folder = Folder::empty();
    story::save(&folder, 250);
    let mut last = folder.read("run.part0003.mcap");
    let length = last.len();
    last[length / 4..][..1000].fill(0);
    folder.write("run.part0003.mcap", &last[..length / 2]);
    let before = folder.ok("replay run.mcap --format jsonl");
    folder.refuses("cut run.mcap --since 1m -o run.mcap", &["run.mcap is the name of a run"]);
    folder.ok("cut run.mcap -o all.mcap");
    folder.ok("cut run.part0003.mcap -o run.part0003.mcap --force");
    for name in ["all.mcap", "run.mcap"] {
        let after = folder.ok(&format!("replay {name} --format jsonl"));
        assert!(after.out == before.out, "{name}");
        assert!(after.err.contains("damaged") && !after.err.contains("cut short"), "{}", after.err);
    }
}

#[test]
fn a_cut_that_fails_leaves_no_file_and_spoils_none() {
    let folder = Folder::new();
    story::save(&folder, 1000);
    folder.ok("sim sense.elf --duration 1s -o sim.mcap");
    folder.write("old.mcap", "precious");
    let before = files(&folder);
    folder.refuses("cut run.mcap -o old.mcap", &["old.mcap exists", "--force"]);
    folder.refuses("cut run.mcap --since 1h -o new.mcap", &["nothing in that window", "600.0 s"]);
    folder.refuses("cut run.mcap sim.mcap -o new.mcap", &["run.mcap and sim.mcap are not parts"]);
    folder.refuses("cut sense.elf -o new.mcap", &["sense.elf is an ELF file"]);
    folder.refuses("cut run.mcap --packets -o new.mcap", &["leave out the decoding options"]);
    folder.refuses("cut absent.mcap -o new.mcap", &["cannot read absent.mcap"]);
    folder.refuses("cut run.mcap -o nowhere/new.mcap", &["cannot create nowhere/new.mcap"]);
    folder.refuses("cut run.mcap -o . --force", &["no ordinary file"]);
    folder.refuses("cut run.mcap -o -", &["standard output"]);
    folder.refuses("cut run.mcap -o new.csv", &["new.csv is named for", "motetrace export"]);
    folder.refuses("sim sense.elf -o -", &["standard output"]);
    let full = cramped(&folder, "cut run.mcap -o old.mcap --force").finish();
    assert!(full.status == Some(2) && full.err.contains("cannot write old.mcap"), "{full:?}");
    assert_eq!((files(&folder), folder.read("old.mcap")), (before, b"precious".into()));
}

#[test]
fn a_cut_of_a_log_replays_as_its_window_did() {
    let folder = Folder::empty();
    folder.write("a.log", "00:01.000\tID:4\tearly\n00:02.000\tID:5\tsent\n00:03.000\tID:4\tlate\n");
    let window = "--since 1.5s --until 2.5s";
    let expected = folder.ok(&format!("replay a.log {window} --format jsonl")).rows("event");
    assert_eq!(expected.len(), 1);
    for (name, is_misnamed) in [("part.jsonl", false), ("part.mcap", true)] {
        let cut = piped(&folder, "a.log", &format!("cut - {window} -o {name}"));
        assert_eq!((cut.status, cut.err.contains("is JSONL")), (Some(0), is_misnamed), "{cut:?}");
        assert_eq!(folder.ok(&format!("replay {name} --format jsonl")).rows("event"), expected);
    }
    folder.refuses("cut a.log -o part.parquet", &["motetrace export"]);
    folder.ok(&format!("cut a.log {window} -o part.csv"));
    assert!(folder.read("part.csv").starts_with(b"kind,time_ns,"));
}

#[test]
fn a_capture_whose_first_bytes_are_damaged_is_not_taken_for_a_log() {
    let folder = Folder::empty();
    let live = story::save(&folder, 1000);
    folder.write("run.mcap", [&[0; 8], &folder.read("run.mcap")[8..]].concat());
    folder.ok("cut run.mcap --since 190 --until 240 -o part.mcap");
    let part = folder.ok("replay part.mcap --format jsonl");
    assert_same(&items(&part.out), &within(&live, 190.0, 240.0), "part.mcap");
}

#[test]
fn a_cut_to_some_nodes_replays_and_is_checked_as_if_there_were_no_others() {
    let folder = Folder::new();
    folder.write("a.toml", "image = 'sense.elf'\nnode = [{ id = 1 }, { id = 2 }, { id = 3 }]");
    folder.write("a.medl", "alarm a[i] = verdict[i];");
    folder.ok("sim a.toml --duration 3s -o run.mcap");
    folder.ok("export run.mcap -o run.jsonl");
    for kind in ["mcap", "jsonl"] {
        folder.ok(&format!("cut run.{kind} --node 1,2 -o two.{kind}"));
        folder.ok(&format!("cut two.{kind} --node 2,3 --since 1.5s -o one.{kind}"));
        for (cut, narrowing) in [("two", "--node 1,2"), ("one", "--node 2 --since 1.5s")] {
            for (command, row) in [("replay", "event"), ("check a.medl", "alarm")] {
                let [found, expected] =
                    [format!("{cut}.{kind}"), format!("run.{kind} {narrowing}")]
                        .map(|input| folder.run(&format!("{command} {input} --format jsonl")));
                assert!(!expected.rows(row).is_empty());
                assert_eq!(found.rows(row), expected.rows(row), "{command} {cut}.{kind}");
                assert_eq!(found.summary()["nodes"], expected.summary()["nodes"]);
            }
        }
    }
}

#[test]
fn a_cut_that_lacks_what_was_asked_for_says_so() {
    let folder = Folder::new();
    folder.write("a.toml", "image = 'sense.elf'\nnode = [{ id = 1 }, { id = 2 }]");
    folder.ok("sim a.toml --duration 3s -o run.mcap");
    let cut = folder.ok("cut run.mcap --node 1 --since 1s --until 2s -o one.mcap");
    assert!(!cut.err.contains("warning"), "{}", cut.err);
    for (input, warning) in [
        ("run.mcap --node 1,9", "nothing came from node 9"),
        ("run.mcap --node foo", "nothing came from node foo"),
        ("one.mcap --node 2", "nothing came from node 2"),
        ("run.mcap --since 1s --until 1000001us", "run.mcap has nothing in that window"),
    ] {
        let err = folder.ok(&format!("cut {input} -o new.mcap --force")).err;
        assert!(err.contains(warning) && err.matches("warning").count() == 1, "{input}: {err}");
    }
    let extent = "it runs from 1.0 s to 2.0 s";
    folder.refuses("cut one.mcap --since 2.5s -o late.mcap", &[extent]);
    folder.ok("export one.mcap -o one.jsonl");
    for file in ["one.mcap", "one.jsonl"] {
        let err = folder.ok(&format!("replay {file} --since 2.5s")).err;
        assert!(err.contains(extent), "{file}: {err}");
    }
}
