//! A run in several files.

use super::{assert_same, files, gzip, in_python, items, piped, story, within};
use crate::program::Folder;

fn parts(numbers: &[u32]) -> String {
    Vec::from_iter(numbers.iter().map(|number| format!("run.part{number:04}.mcap"))).join(" ")
}

#[test]
fn the_parts_replay_as_the_run_did_however_they_are_named() {
    let folder = Folder::empty();
    let live = story::save(&folder, 130);
    assert_eq!(files(&folder).join(" "), parts(&[1, 2, 3, 4, 5]));
    let whole = folder.ok("replay run.mcap --format jsonl");
    assert_same(&items(&whole.out), &live, "the run's name");
    assert!(live.len() > 1500 && !whole.err.contains("part"), "{}", whole.err);
    let shuffled = folder.ok(&format!("replay {} --format jsonl", parts(&[4, 1, 5, 3, 2])));
    assert!(shuffled.out == whole.out && shuffled.err == whole.err);
    let joined = Vec::from_iter(files(&folder).iter().flat_map(|name| folder.read(name)));
    folder.write("joined", joined);
    let joined = piped(&folder, "joined", "replay - --format jsonl");
    assert!(joined.out == whole.out && joined.err == whole.err, "{}", joined.err);
    // As while gzip is at work.
    folder.write("run.part0002.mcap.gz", [0x1F, 0x8B, 0x08]);
    assert!(folder.ok("replay run.mcap run.part0003.mcap --format jsonl").out == whole.out);
    gzip(&folder, "run.part0002.mcap");
    assert!(folder.ok("replay run.mcap --format jsonl").out == whole.out);
}

#[test]
fn each_part_stands_alone_also_for_other_tools() {
    let folder = Folder::empty();
    let live = story::save(&folder, 140);
    let alone = folder.ok("replay run.part0004.mcap --format jsonl");
    assert_same(&within(&items(&alone.out), 420.0, 555.0), &within(&live, 420.0, 555.0), "part 4");
    assert!(alone.err.contains("lacks what came before part 4, which begins at 420.0 s"));
    assert!(alone.err.contains("the run goes on after run.part0004.mcap"), "{}", alone.err);

    // The clock was set forward in an earlier part, and is set back in this one.
    let messages = in_python(&folder, "run.part0004.mcap").unwrap();
    let ticks = messages.iter().filter(|message| message["topic"] == "/motetrace/tick");
    for tick in ticks {
        let [log, run] = ["log_time", "publish_time"].map(|field| tick[field].as_u64().unwrap());
        let [log, run] = [log - story::START_NS, run].map(|ns| ns / 1_000_000);
        let expected =
            if run < 500_000 { run + 3_600_000 } else { (run + 3_570_000).max(4_099_900) };
        assert!(log == expected || log == 4_100_000 && run < 530_000, "{tick}");
    }
    assert!(messages.len() > 1400);
}

#[test]
fn a_part_that_is_missing_or_cut_short_is_a_warning_and_a_gap_and_the_rest_is_exact() {
    let folder = Folder::empty();
    let live = story::save(&folder, 110);
    let fifth = folder.read("run.part0005.mcap");
    folder.write("run.part0005.mcap", &fifth[..fifth.len() / 3]);
    let short = folder.ok("replay run.mcap --format jsonl");
    assert!(short.err.contains("part 5 is cut short, so the run lacks 4"), "{}", short.err);
    std::fs::remove_file(folder.path("run.part0005.mcap")).unwrap();
    let missing = folder.ok("replay run.mcap --format jsonl");
    assert!(missing.err.contains("part 5 is missing, so the run lacks 440.0 s to 550.0 s"));
    for outcome in [short, missing] {
        let (gaps, rest): (Vec<_>, Vec<_>) = items(&outcome.out)
            .into_iter()
            .partition(|item| item["until_ns"] == 550_000_000_000u64);
        assert_eq!(Vec::from_iter(gaps.iter().map(|gap| gap["node"].clone())), [1, 2, 3]);
        assert_same(&within(&rest, 550.0, 601.0), &within(&live, 550.0, 601.0), "what follows");
        assert_same(&within(&rest, 0.0, 430.0), &within(&live, 0.0, 430.0), "what came before");
    }
}

#[test]
fn a_run_that_failed_just_as_a_part_began_still_has_windows_and_cuts() {
    let folder = Folder::empty();
    let live = story::save(&folder, 140);
    let fifth = folder.read("run.part0005.mcap");
    // What a window does not need must still go unread.
    let mut first = folder.read("run.part0001.mcap");
    let middle = first.len() / 2;
    first[middle..][..1000].fill(0);
    folder.write("run.part0001.mcap", first);
    let chunks = (0..fifth.len()).filter(|&at| fifth[at..].starts_with(b"zstd"));
    let after_one_chunk = chunks.take(2).last().unwrap();
    for length in [0, 100, after_one_chunk] {
        folder.write("run.part0005.mcap", &fifth[..length]);
        let window = folder.ok("replay run.mcap --since -60s --until 555 --format jsonl");
        assert_same(&items(&window.out), &within(&live, 500.0, 555.0), &window.err);
        assert!(!window.err.contains("damaged"), "{length}: {}", window.err);
        let cut = folder.ok("cut run.mcap -o all.mcap --force");
        assert!(cut.err.contains("warning: run.part0005.mcap is"), "{length}: {}", cut.err);
    }
}

#[test]
fn only_force_replaces_old_parts_and_then_all_of_them() {
    let folder = Folder::new();
    let run = folder.ok("sim sense.elf --duration 8s -o run.mcap --rotate-size 8kB");
    let count = files(&folder).len() - 1;
    assert!((3..8).contains(&count) && run.err.contains("saving to run.part0002.mcap"), "{count}");
    assert_eq!(folder.ok("replay run.mcap").out, run.out);
    folder.refuses("sim sense.elf -o run.mcap", &["run.part0001.mcap exists", "--force"]);
    folder.write("run.2026.mcap", "no part");
    let run = folder.ok("sim sense.elf --duration 3s -o run.mcap --rotate-every 2s --force");
    assert_eq!(files(&folder).join(" "), format!("run.2026.mcap {} sense.elf", parts(&[1, 2])));

    // Another simulation of the same firmware is another run.
    folder.ok("sim sense.elf --duration 5s -o b.mcap --rotate-every 2s");
    let both = folder.ok(&format!("replay {} b.part0003.mcap", parts(&[2, 1])));
    assert!(both.out.starts_with(run.out.split("\n\n").next().unwrap()));
    assert!(both.err.contains("b.part0003.mcap lacks what came before part 3"), "{}", both.err);
    folder.refuses("sim sense.elf -o c.mcap --rotate-size 100", &["as in 100MB"]);
    folder.refuses("sim sense.elf -o c.mcap --rotate-every 0s", &["1s or more"]);
}
