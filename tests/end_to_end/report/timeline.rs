//! The timeline, the histograms and the plots, of real firmware.

use super::{HEADLINE, Reader, SELECTED};
use crate::program::Folder;
use serde_json::json;

#[test]
fn the_keys_and_the_pointer_move_about_a_run() {
    let (folder, reader) = (Folder::new(), &mut Reader::new());
    folder.ok("sim sense.elf --duration 5s -o run.mcap --quiet");
    std::os::unix::fs::symlink(xtask::root().join("examples/sense"), folder.path("sense")).unwrap();
    folder.ok("report run.mcap --source sense -o a.html");
    reader.open(&folder, "a.html").sees(HEADLINE, "No loss");

    // The keys alone reach the timeline, and there every row that a replay prints.
    let is_there = "document.activeElement.matches('.lanes')";
    assert!((0..20).any(|_| reader.press("Tab").ask(is_there) == true));
    for line in folder.ok("replay run.mcap").out.lines().take(16) {
        let words = Vec::from_iter(line.split_whitespace());
        reader.press("ArrowRight").sees(SELECTED, &format!("{} {}", words[0], words[3]));
    }
    reader.press("Home ArrowRight").sees(".inspector mark", "trace!(start");
    let whole = reader.window();
    let closer = reader.press("+ + +").window();
    assert!(closer.end - closer.start < (whole.end - whole.start) / 4.0, "{closer:?}");
    assert!(reader.press("d").window().start > closer.start);
    assert_eq!(reader.press("0").window(), whole);

    let [left, right] = [0.4, 0.6].map(|across| reader.point(".lanes", [across, 0.5]));
    reader.0.drag(left, right, 8).unwrap();
    let marked = reader.window();
    assert!(marked.start > 1.0 && marked.end < 3.0, "{marked:?}");
    reader.0.drag(right, left, 0).unwrap();
    assert!(reader.window().start > marked.start + 0.1);

    let wheel = json!({
        "type": "mouseWheel", "x": left[0], "y": left[1], "deltaX": 0, "deltaY": -100, "modifiers": 2,
    });
    reader.press("0").0.call("Input.dispatchMouseEvent", wheel).unwrap();
    // The browser hands a wheel's turn to the page in its own time.
    assert!((0..600).any(|_| reader.0.settle().is_ok() && reader.window() != whole));
    assert!(reader.window().start > whole.start && reader.window().end < whole.end);

    let stats = folder.ok("stats run.mcap --format jsonl").rows("point");
    let took = &stats.iter().find(|row| row["name"] == "report").unwrap()["duration"];
    let mean = took["mean_ns"].as_f64().unwrap() / 1e3;
    reader.sees("#timing .card", &format!("report duration mean {mean:.2} µs"));
    reader.sees("#timing .card", "sample period mean 250.0 ms");
    reader.click("#timing .card .ends button").sees(SELECTED, "> report");
    assert!(reader.window().end - reader.window().start < 0.001);
    assert!(
        reader.pixels(".lanes canvas", "series-2") + reader.pixels(".lanes canvas", "series-3")
            > 500
    );

    let readings = folder.ok("replay run.mcap --name sample --format jsonl").rows("event");
    let greatest = readings.iter().filter_map(|row| row["args"]["reading"].as_u64()).max().unwrap();
    reader.press("0").point("#arguments canvas", [0.5, 0.5]);
    reader.0.settle().unwrap();
    assert!(reader.pixels("#arguments canvas", "series-0") > 0);
    reader
        .click("#arguments .card button:last-child")
        .sees(SELECTED, &format!("reading={greatest}"));

    let ground = "getComputedStyle(document.body).backgroundColor";
    let light = reader.ask(ground);
    let dark = json!({ "features": [{ "name": "prefers-color-scheme", "value": "dark" }] });
    reader.0.call("Emulation.setEmulatedMedia", dark).unwrap();
    assert_ne!(reader.open(&folder, "a.html").ask(ground), light);
    assert_eq!(reader.click("#theme").ask(ground), light);
    assert!(reader.pixels(".lanes canvas", "series-0") > 0);
}

#[test]
fn gaps_and_resets_are_told_and_end_the_spans_that_they_cut() {
    let (folder, reader) = (Folder::empty(), &mut Reader::new());
    let build = xtask::c::Build::new("tests/end_to_end/export/story.c");
    folder.copy(&build.run().unwrap_or_else(|error| panic!("{error}")), "a.elf");
    folder.ok("sim a.elf --duration 3s -o run.mcap");
    folder.ok("report run.mcap -o a.html");
    reader.open(&folder, "a.html").sees(HEADLINE, "1 restart on node 0");
    reader.click(".headline button").sees(SELECTED, "after watchdog");
    reader.click(".problem:not(.headline) button").sees(SELECTED, "ring full on the mote");
    let mut timed = reader.texts("#timing h3");
    timed.retain(|title| title.ends_with("duration"));
    timed.sort();
    assert_eq!(timed, ["first duration", "inner duration", "outer duration", "second duration"]);
    reader.press("Home ArrowRight ArrowRight ArrowRight");
    reader.sees(SELECTED, "sample level=-5 volts=0.1 head=0x001e node=9");

    reader.click("#timeline input").press("s a m p");
    assert_eq!(reader.texts("#timeline .card .key > span"), ["sample", "gap", "boot"]);
}
