//! Cuts that earlier releases wrote, one for each version of the checkpoint. They are never made again.
//!
//! Each is from Surge in `network.toml`, and has beside it what its own release showed:
//!
//! ```sh
//! motetrace sim network.toml --duration 15s -o run.mcap
//! motetrace cut run.mcap --since 11.1s -o checkpoint-1.mcap
//! motetrace replay checkpoint-1.mcap --format jsonl > checkpoint-1.jsonl
//! ```

use super::items;
use crate::program::Folder;
use motetrace_bridge::{Decoder, Options};
use motetrace_events::Summary;
use serde_json::Value;

/// What no better clock fit or longer output can change.
const EXACT: [&str; 7] = ["kind", "node", "boot", "name", "args", "cycles", "lost"];

fn by_node(output: &str) -> Vec<Value> {
    let mut items = items(output);
    items.sort_by_key(|item| item["node"].as_u64());
    items
}

#[test]
fn a_cut_of_each_version_opens_whole() {
    let (folder, stored) = (Folder::empty(), xtask::root().join("tests/end_to_end/long/stored"));
    let present = Decoder::new(&Options::default(), Summary::default()).checkpoint()[0];
    for version in 1..=present {
        let path = stored.join(format!("checkpoint-{version}.mcap"));
        assert!(path.exists(), "store a cut of this version as {}", path.display());
        folder.copy(&path, "cut.mcap");
        let replay = folder.ok("replay cut.mcap --format jsonl");
        assert!(!replay.err.contains("warning"), "version {version}: {}", replay.err);

        let then = by_node(&std::fs::read_to_string(path.with_extension("jsonl")).unwrap());
        let now = by_node(&replay.out);
        assert_eq!(now.len(), then.len(), "version {version}");
        for (now, then) in now.iter().zip(&then) {
            assert_eq!(EXACT.map(|key| &now[key]), EXACT.map(|key| &then[key]));
            let [time, old] = [now, then].map(|item| item["time_ns"].as_u64().unwrap());
            let bound = then["error_ns"].as_u64().unwrap_or(u64::MAX);
            assert!(time.abs_diff(old) <= bound, "{now} was {then}");
        }
    }
}
