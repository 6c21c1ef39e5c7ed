//! Ten made-up minutes of a deployment, with all that makes a window hard to get right.
//!
//! | Seconds | What happens |
//! |---|---|
//! | 50 | Node 3 comes, and its table with it |
//! | 95, 315 | Node 1 reboots |
//! | 110 to 400 | Node 2 has no route. Then it sends what it recorded meanwhile |
//! | 150 to 230 | Node 3's port is unplugged |
//! | 200 | The host's clock is set forward by an hour |
//! | 500 | It is set back by 30 s |
//! | All along | Some of node 1's frames are lost, and some damaged |

use super::{items, talker};
use crate::program::Folder;
use crate::{built, example, ms, rig};
use motetrace_bridge::{Content, Control, Entry, Opened, Options};
use motetrace_events::Output;
use motetrace_lab::{Firmware, Talker};
use motetrace_pipeline::{Destination, Rotation, View};
use serde_json::Value;
use std::io;
use std::time::Duration;

/// 2026-12-25T12:00:00Z.
pub const START_NS: u64 = 1_798_200_000_000_000_000;

/// Saves it as `run.mcap`, in parts of this many seconds, and gives the items of the run itself.
pub fn save(folder: &Folder, part_seconds: u64) -> Vec<Value> {
    let rotation = Some(Rotation { period: ms(part_seconds * 1000), ..Rotation::default() });
    let destination = Destination { path: folder.path("run.mcap"), overwrite: false, rotation };
    let run = Control::Run { start_utc_ns: Some(START_NS), options: Options::default() };
    let preamble = [Content::Control(run), opened(0), opened(1), table(&example())];
    let preamble = preamble.map(|content| Entry { time: Duration::ZERO, content });
    let mut motes = [talker(1), talker(2), Talker::new(&built(rig("flood")), "plain", 3).unwrap()];
    let entries = (1..=6000).flat_map(|tenth| {
        let contents = happenings(tenth, &mut motes).into_iter().chain([Content::Tick]);
        contents.map(move |content| Entry { time: ms(tenth * 100), content })
    });
    let mut shown = Jsonl(Vec::new());
    motetrace_pipeline::record(&preamble, entries, &destination, &mut shown).unwrap();
    items(&String::from_utf8(shown.0).unwrap())
}

fn opened(source: u16) -> Content {
    let (name, baud) = (format!("port {source}"), Some(57_600));
    Content::Control(Control::Opened(Opened { source, name, baud, ..Opened::default() }))
}

fn table(firmware: &Firmware) -> Content {
    Content::Table {
        name: "elf".into(),
        bytes: firmware.image.table.as_ref().unwrap().bytes().into(),
    }
}

fn happenings(tenth: u64, motes: &mut [Talker; 3]) -> Vec<Content> {
    let clock = |ahead_s: u64, step_s: i64| {
        let (start_utc_ns, step_ns) = (START_NS + ahead_s * 1_000_000_000, step_s * 1_000_000_000);
        vec![Content::Control(Control::Clock { start_utc_ns, step_ns })]
    };
    let mut all = match tenth {
        500 => vec![opened(2), table(&built(rig("flood")))],
        1500 => vec![Content::Control(Control::Closed { source: 2, reason: "unplugged".into() })],
        2000 => clock(3600, 3600),
        2300 => vec![opened(2)],
        5000 => clock(3570, -30),
        _ => Vec::new(),
    };
    if tenth == 950 || tenth == 3150 {
        motes[0].reboot(ms(tenth * 100 - 90));
    }
    for (source, mote) in (0..).zip(motes).filter(|_| tenth.is_multiple_of(10)) {
        let second = tenth / 10;
        let seconds = match (source, second) {
            (1, 110..400) => continue,
            (1, 400) => 110..=400,
            _ => second..=second,
        };
        let made = |second: u64| ms(second * 1000 - 60 + u64::from(source) * 7);
        let sent = ms(second * 1000 - 10 - second * second % 16);
        let frames = seconds.flat_map(|second| mote.frames([made(second)], sent));
        let frames = Vec::from_iter(frames);
        let mut bytes = [mote.hello(), frames].concat();
        match (source, second) {
            (2, ..50 | 150..230) => continue,
            (0, _) if second % 37 < 2 => continue,
            (0, _) if second.is_multiple_of(53) => *bytes.iter_mut().nth_back(4).unwrap() ^= 0x5A,
            _ => {}
        }
        all.push(Content::Bytes { source, bytes });
    }
    all
}

struct Jsonl(Vec<u8>);

impl View for Jsonl {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        let Output::Item(item) = output else { return Ok(()) };
        motetrace_formats::jsonl::item(&mut self.0, item)
    }
}
