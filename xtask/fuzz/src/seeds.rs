//! Good inputs: the examples, the stored files of the tests, and those in `seeds/`.

use crate::entries::spell;
use crate::languages::NEXT;
use motetrace_bridge::capture::Reader;
use motetrace_bridge::{Content, Entry, Relayed};
use motetrace_formats::tinyos;
use motetrace_protocol::uart;
use std::fs;
use std::time::Duration;
use xtask::{Result, root};

type Seeds = Result<Vec<Vec<u8>>>;

pub const INTEL_HEX: &str = ":020000020000FC\n:02000000FFCF30\n:00000001FF\n";
const S_RECORDS: &str = "S1050000FFCF2C\nS9030000FC\n";
/// Of TinyOS 2, with the type 6.
pub const ACTIVE_MESSAGE: &[u8] = b"\x45\0\xFF\xFF\0\x01\x04\x22\x06\0\x01\0\x02";
const PRINTF: &[u8] = b"\x45\0\xFF\xFF\0\x01\x04\x22\x64tp1\n";
const TINYOS_1: &[u8] = b"\x42\x7E\0\x11\x7D\x02\x01\x02";
const PROBE: &[u8] = br#"{"kind":"probe","id":0,"name":"f","phase":"enter",
    "args":[{"name":"a","type":"signed","size":2,"variants":{"On":1}}],"file":"a.c","line":1}"#;

/// The files with this extension, at any depth of a folder that need not be there.
pub fn kept(folder: &str, extension: &str) -> Seeds {
    let entries = root().join(folder).read_dir().into_iter().flatten().flatten();
    let (mut paths, mut seeds) = (Vec::from_iter(entries.map(|it| it.path())), Vec::new());
    paths.sort();
    for path in paths {
        if path.is_dir() && !path.ends_with("target") {
            seeds.extend(kept(&path.to_string_lossy(), extension)?);
        } else if path.extension().is_some_and(|it| it == extension) {
            seeds.push(fs::read(path)?);
        }
    }
    Ok(seeds)
}

/// Those in one file of `seeds/`, with a line `====` between two.
pub fn written(name: &str) -> Seeds {
    let text = fs::read_to_string(root().join(format!("xtask/fuzz/seeds/{name}.txt")))?;
    Ok(text.split("====\n").map(Vec::from).collect())
}

/// Adds bytes to the wire, and takes the messages of its whole frames out.
fn messages(wire: &mut Vec<u8>, bytes: Vec<u8>) -> Vec<Vec<u8>> {
    wire.extend(bytes);
    let end = wire.iter().rposition(|&byte| byte == 0).unwrap_or(0);
    let unstuff = |mut run: &[u8]| {
        let mut pieces = Vec::new();
        while let Some(&length) = run.first() {
            pieces.push(run.get(1..length.into())?);
            run = &run[length.into()..];
        }
        let message = pieces.join(&0).split_last_chunk::<2>()?.0.to_vec();
        uart::decode_message(&message).is_ok().then_some(message)
    };
    wire.drain(..end).as_slice().split(|&byte| byte == 0).filter_map(unstuff).collect()
}

pub fn entries() -> Seeds {
    let mut seeds = Vec::new();
    for capture in kept("tests/end_to_end", "mcap")? {
        let (mut seed, mut wire, mut seen) = (Vec::new(), Vec::new(), Vec::new());
        for entry in Reader::new(&capture[..])? {
            let entry = entry?;
            // The preamble is stored twice.
            if seen.contains(&entry) {
                continue;
            }
            let Entry { time, content } = seen.push_mut(entry).clone();
            match content {
                Content::Control(it) => seed.extend(spell(b'c', time, &serde_json::to_vec(&it)?)),
                Content::Table { bytes, .. } => seed.extend(spell(b'e', time, &bytes)),
                Content::Checkpoint(state) => seed.extend(spell(b'k', time, &state)),
                Content::Bytes { bytes, .. } => {
                    let whole = messages(&mut wire, bytes);
                    seed.extend(whole.iter().flat_map(|message| spell(b'm', time, message)));
                }
                Content::Relayed(Relayed { arrived_ns, least_delay_ns, bytes, .. }) => {
                    let head = [arrived_ns.to_le_bytes(), least_delay_ns.to_le_bytes()].concat();
                    for message in messages(&mut wire, bytes) {
                        seed.extend(spell(b'r', time, &[&head[..], &message].concat()));
                    }
                }
                _ => seed.extend(spell(b't', time, &[])),
            }
        }
        seeds.push(seed);
    }
    let others: [(u8, &[u8]); 9] = [
        (b'c', PROBE),
        (b'p', &[1, 0]),
        (b'a', ACTIVE_MESSAGE),
        (b'a', PRINTF),
        (b'a', TINYOS_1),
        (b'b', b"Tracepoint reached ID 23\n"),
        (b'r', b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\x01\0\x02\0\0\0\0\0\x01\0\x80\x70\0\x03\0"),
        (b'h', &[]),
        (b't', &[]),
    ];
    let spelt =
        (0..).zip(others).map(|(n, (kind, data))| spell(kind, Duration::from_secs(n), data));
    seeds.push(spelt.flatten().collect());
    Ok(seeds)
}

pub fn streams() -> Seeds {
    let tinyos = [ACTIVE_MESSAGE, PRINTF, TINYOS_1].map(tinyos::enframe).concat();
    let forwarded = [b"U \x0C", &ACTIVE_MESSAGE[1..], b"\x0C", &PRINTF[1..]].concat();
    let stored = [kept("tests/end_to_end", "mcap")?, kept("tests/end_to_end", "wire")?];
    Ok([stored.concat(), vec![tinyos, forwarded]].concat())
}

pub fn images() -> Seeds {
    let elf = xtask::c::Build::recover().flag("-gdwarf-2").run()?;
    Ok(vec![fs::read(elf)?, INTEL_HEX.into(), S_RECORDS.into()])
}

/// The examples' own, but with an image that is there.
pub fn networks() -> Seeds {
    let files = kept("examples", "toml")?.into_iter().filter_map(|it| String::from_utf8(it).ok());
    let line = |line: &str| match line.starts_with("image") || line.starts_with("elf") {
        true => "image = \"a.hex\"\n".into(),
        false => format!("{line}\n"),
    };
    let networks = files.filter(|text| text.contains("[[node]]"));
    let examples = networks.map(|text| String::from_iter(text.lines().map(line)).into_bytes());
    Ok(examples.chain(written("networks")?).collect())
}

pub fn scripts() -> Seeds {
    let [medl, sadl] = ["medl", "sadl"].map(|end| kept("examples/recover", end));
    let steering = [medl?.concat(), Vec::new(), sadl?.concat()].join(NEXT.as_bytes());
    let examples = [kept("examples/cookbook", "medl")?, kept("examples/surge", "medl")?];
    Ok([examples.concat(), vec![steering], written("scripts")?].concat())
}

pub fn transition_systems() -> Seeds {
    Ok([kept("examples/gas-oven", "lts")?, written("lts")?].concat())
}

pub fn marks() -> Seeds {
    kept("host/mine/tests", "toml")
}

pub fn baselines() -> Seeds {
    kept("tests/end_to_end/stats", "jsonl")
}
