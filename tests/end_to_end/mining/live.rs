//! `--mine`, in the simulator and on a pseudo-terminal.

use super::{mine, spelt};
use crate::program::Folder;
use motetrace_lab::cases::Case;
use rustix::process::Signal;
use serde_json::Value;

/// It has both versions of the example, and `m.json`, a model of the fixed one.
fn trained() -> Folder {
    let folder = Folder::empty();
    crate::checking::mirror(&folder, "examples/overflow");
    std::fs::create_dir_all(folder.path("target/avr")).unwrap();
    for (is_fixed, name) in [(false, "overflow.elf"), (true, "overflow-fixed.elf")] {
        let image = xtask::c::Build::case(Case::Overflow.name(), is_fixed).unwrap().run().unwrap();
        folder.copy(&image, &format!("target/avr/{name}"));
    }
    folder.ok("sim examples/overflow/fixed.toml --duration 10s --seed 1 -o good.mcap");
    folder.ok("mine --train good.mcap --cut marker:round,received --save-model m.json");
    folder
}

#[test]
fn a_run_is_flagged_as_it_goes_and_as_its_capture_is() {
    let folder = trained();
    let sim = "sim examples/overflow/network.toml";
    let live = folder.ok(&format!("{sim} --duration 2s --mine m.json -o run.mcap --format jsonl"));
    let stored = mine(&folder, "run.mcap --model m.json");
    assert!(live.rows("sequence").len() > 20);
    assert_eq!(live.summary()["flagged"], live.rows("sequence").len());
    for total in ["sequences", "flagged", "set_aside", "unfinished"] {
        assert_eq!(live.summary()[total], stored.summary()[total], "{total}");
    }

    let both = mine(&folder, "good.mcap run.mcap --model m.json");
    assert!(both.column("sequence", "input").iter().all(|name| name == "run.mcap"));
    assert_eq!(both.summary()["flagged"], stored.summary()["flagged"]);

    let mut motes = folder.start(&format!("{sim} --pty --wait"));
    let ports = [motes.port(), motes.port()].join(" ");
    let options = "--elf target/avr/overflow.elf --mine m.json --quiet --no-save --format jsonl";
    let mut capture = folder.start(&format!("capture {ports} {options} --duration 60s"));
    let flagged: Value =
        serde_json::from_str(&capture.line_with(r#""resend","sent","reply","old_ack""#)).unwrap();
    assert_eq!(spelt(&flagged), "round resend sent reply old_ack timeout");
    capture.signal(Signal::INT);
    let outcome = capture.finish();
    assert!(outcome.summary()["sequences"].as_u64() < Some(3000), "it came only with the end");
    assert!(outcome.status == Some(0) && outcome.rows("event").is_empty());
}

#[test]
fn a_model_that_cannot_cut_is_refused_before_the_run() {
    let folder = super::folder();
    folder.copy(&crate::example().path, "a.elf");
    folder.refuses("sim a.elf --duration 1s --mine good.txt -o run.mcap", &["--cut"]);
    folder.refuses("sim a.elf --duration 1s --mine none.json -o run.mcap", &["none.json"]);
    assert!(!folder.path("run.mcap").exists());
}
