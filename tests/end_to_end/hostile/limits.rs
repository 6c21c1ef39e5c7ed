//! `docs/limits.md`. A command that needs more memory or time than it is given here is killed.

use super::{confined, stocked};
use crate::program::{Folder, Outcome};
use motetrace_protocol::frame::{Frame, Records};
use motetrace_protocol::uart;
use std::io::Write;

fn capped(folder: &Folder, mebibytes: u64, line: &str) -> Outcome {
    confined(folder, &format!("ulimit -d {} && ulimit -t 30", mebibytes << 10), line)
}

/// The message must have this part, and fit a screen.
#[track_caller]
fn refuses(folder: &Folder, mebibytes: u64, line: &str, part: &str) {
    let Outcome { status, err, .. } = capped(folder, mebibytes, line);
    assert!(err.len() < 2000, "{line}: {} bytes of message", err.len());
    assert!(status == Some(2) && err.contains(part), "{line}: {status:?}, {err}");
}

/// A gzip file of `start`, and then so many MiB of one byte.
fn bomb(start: &[u8], byte: u8, mebibytes: usize) -> Vec<u8> {
    let packed = |bytes: &[u8]| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(bytes).unwrap();
        packer.finish().unwrap()
    };
    [packed(start), packed(&vec![byte; 1 << 20]).repeat(mebibytes)].concat()
}

#[test]
fn a_file_that_never_ends_or_is_too_large_is_refused() {
    let folder = stocked();
    std::os::unix::fs::symlink("/dev/zero", folder.path("endless.toml")).unwrap();
    std::fs::File::create(folder.path("large")).unwrap().set_len(2 << 30).unwrap();
    folder.write("long.toml", "#".repeat(9 << 20));
    for (line, part) in [
        ("sim /dev/zero", "over 64 MiB, the limit for an image"),
        ("replay run.mcap --elf large", "over 64 MiB, the limit for an image"),
        ("flash /dev/zero --board micaz --dry-run", "over 64 MiB, the limit for an image"),
        ("flash endless.toml --dry-run", "over 8 MiB, the limit for a network"),
        ("sim long.toml", "over 8 MiB, the limit for a network"),
        ("sim sense.elf --board endless.toml", "over 1 MiB, the limit for a board"),
        ("check /dev/zero run.mcap", "too large: it has over 1 MiB, the limit for a script"),
        (
            "capture mqtt://me@127.0.0.1:1/a --password-file large",
            "over 8 MiB, the limit for a pass",
        ),
        ("lts stats large", "over 1024 MiB, the limit for a transition system"),
        ("lts stats /dev/zero", "is no model"),
        ("verify /dev/zero", "over 4 MiB, the limit for a source file"),
    ] {
        refuses(&folder, 200, line, part);
    }
}

#[test]
fn a_gzip_bomb_is_refused_by_all_that_reads_a_file_whole() {
    let folder = stocked();
    let baseline = folder.ok("stats run.mcap --format jsonl").out;
    folder.write("bomb.gz", bomb(baseline.as_bytes(), b' ', 2000));
    refuses(&folder, 100, "mine run.mcap --marks bomb.gz", "over 8 MiB, the limit for a file of");
    refuses(&folder, 200, "stats run.mcap --baseline bomb.gz", "over 64 MiB, the limit for a base");
    refuses(&folder, 600, "mine run.mcap --model bomb.gz", "over 256 MiB, the limit for a miner");
    refuses(&folder, 100, "mine bomb.gz --lines", "16 MiB");
}

#[test]
fn a_frame_a_chunk_or_a_line_that_never_ends_takes_no_memory() {
    let folder = stocked();
    let run = folder.read("run.mcap");
    for (options, start) in [
        ("--from motetrace", &b"\0"[..]),
        ("--from tinyos2", b"\x7E"),
        ("", &run[..run.len() / 2]),
        ("", b"time,event\n1,a\n"),
        ("", b"time,event\n1,a\n2,\""),
        ("", b"{\"time\":1,\"event\":\"a\"}\n{\"time\":2,\"event\":\"a\"}\n"),
    ] {
        folder.write("bomb.gz", bomb(start, 1, 20));
        let outcome = capped(&folder, 16, &format!("replay bomb.gz {options} --format jsonl"));
        assert!(matches!(outcome.status, Some(0 | 2)), "{options}: {outcome:?}");
        assert!(!outcome.err.contains("memory") && !outcome.err.is_empty(), "{outcome:?}");
        outcome.summary();
    }
}

#[test]
fn frames_of_ever_new_nodes_wait_for_their_hellos_in_a_shared_room() {
    let (folder, mut wire) = (Folder::empty(), Vec::new());
    let (nodes, rounds) = (2000, 400);
    for sent in 0..rounds {
        for node in 0..nodes {
            let (records, [wraps, dropped, age]) = (&[0, 1, 0][..], [0; 3]);
            let frame = Records { node, boot: 1, stamp: 0, wraps, sent, dropped, age, records };
            wire.extend(uart::encode(&Frame::Records(frame)).unwrap());
        }
    }
    folder.write("wire", wire);
    let outcome = confined(&folder, "ulimit -d 100000 && exec 2>&-", "replay wire --format jsonl");
    assert_eq!(outcome.summary()["undecoded_frames"], u32::from(nodes) * rounds);
}

#[test]
fn a_long_preamble_is_read_and_an_endless_one_refused() {
    use motetrace_bridge::{Content, Control, Entry, Moment, Window, capture::Writer};
    let (folder, time) = (Folder::empty(), std::time::Duration::ZERO);
    let save = |name: &str, preamble: Vec<Entry>| {
        let file = std::fs::File::create(folder.path(name)).unwrap();
        let mut writer = Writer::new(file, &preamble).unwrap();
        writer.write(&Control::End.at(time)).unwrap();
        writer.finish().unwrap();
    };
    let cut = |ns| Control::Cut(Window { since: Some(Moment::Offset(ns)), until: None }).at(time);
    save("long.mcap", (0..100_000).map(cut).collect());
    let long = capped(&folder, 300, "replay long.mcap");
    assert_eq!(long.status, Some(0), "{long:?}");
    let table = |n| Content::Table { name: "a".into(), bytes: vec![n; 1 << 20] };
    save("endless.mcap", (0..40).map(|n| Entry { time, content: table(n) }).collect());
    refuses(&folder, 300, "replay endless.mcap", "begins with over 32 MiB");
}

#[test]
fn an_elf_file_whose_segments_or_names_all_share_their_bytes_is_refused() {
    let folder = Folder::new();
    let elf = folder.read("sense.elf");
    let word = |at: usize| u32::from_le_bytes(elf[at..at + 4].try_into().unwrap()) as usize;
    let words =
        |all: &[usize]| Vec::from_iter(all.iter().flat_map(|&it| (it as u32).to_le_bytes()));
    let (size, count) = (4 << 20, 60_000);
    let (long, after) = ([&elf[..], &vec![b'a'; size - 1], &[0]].concat(), elf.len() + size);

    let segment = words(&[1, elf.len(), 0, 0, size, size, 5, 1]);
    let mut segments = [long.clone(), segment.repeat(count)].concat();
    segments[28..32].copy_from_slice(&words(&[after]));
    segments[44..46].copy_from_slice(&(count as u16).to_le_bytes());
    folder.write("segments.elf", segments);
    refuses(&folder, 100, "sim segments.elf", "its segments are larger than the file");

    let section = |number: usize| word(32) + 40 * number;
    let table = (0..).map(section).find(|at| word(at + 4) == 2).unwrap();
    let symbols = (0..count).flat_map(|name| words(&[name, 0, 0, 0]));
    let mut names = Vec::from_iter(long.into_iter().chain(symbols));
    names[table + 16..][..8].copy_from_slice(&words(&[after, 16 * count]));
    names[section(word(table + 24)) + 16..][..8].copy_from_slice(&words(&[elf.len(), size]));
    folder.write("names.elf", names);
    refuses(&folder, 100, "sim names.elf", "names are longer than the file");
}

#[test]
fn what_nests_too_deeply_or_has_too_many_nodes_is_refused() {
    let (folder, deep) = (stocked(), "(".repeat(100_000));
    folder.write("deep.medl", format!("alarm a = {deep}"));
    folder.write("deep.lts", format!("const N = {deep}"));
    folder.write("deep.toml", format!("a = {}", "[".repeat(100_000)));
    folder.write("Deep.nc", format!("module Deep {{}} implementation {{ int a = {deep} }}"));
    let doubles = String::from_iter((0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)));
    folder.write("Macros.nc", format!("#define M0 {}\n{doubles}M40", "a".repeat(1000)));
    let nodes = String::from_iter((0..10_001).map(|id| format!("[[node]]\nid = {id}\n")));
    folder.write("many.toml", format!("image = 'sense.elf'\n{nodes}"));
    let nodes = &nodes[..nodes.rfind("[[node]]").unwrap()];
    folder.write("most.toml", format!("image = 'sense.elf'\n{nodes}"));
    for (line, part) in [
        ("check deep.medl run.mcap", "nested more than 64 deep"),
        ("lts stats deep.lts", "deep.lts:1:"),
        ("sim deep.toml", "deep.toml:1:"),
        ("mine run.mcap --marks deep.toml", "deep.toml:1:"),
        ("verify Deep.nc", "nested more than 250 deep"),
        ("verify Macros.nc", "Macros.nc: it has over 16 MiB"),
        ("sim many.toml", "at most 10000 nodes"),
        ("sim most.toml", "there is memory for only 1"),
    ] {
        refuses(&folder, 300, line, part);
    }
}
