//! `examples/race`: printf hides the bug, and trace points catch it.

use crate::checking::{expect, mirror};
use crate::program::Folder;
use xtask::c::Build;

const PACKETS: usize = 100;

fn folder(build: Build) -> Folder {
    let folder = Folder::empty();
    mirror(&folder, "examples/race");
    folder.copy(&build.run().unwrap(), "a.elf");
    folder
}

/// The packets that left before their conversion had ended, by probes, which take no cycles.
fn stale_packets(folder: &Folder) -> Vec<usize> {
    let line = "sim a.elf --board micaz --duration 2.5s --probe ADC_vect,broadcast --format jsonl";
    let (mut conversions, mut packets, mut stale) = (0, 0, Vec::new());
    for event in folder.ok(line).rows("event").iter().filter(|event| event["phase"] == "enter") {
        if event["name"] == "ADC_vect" {
            conversions += 1;
        } else {
            packets += 1;
            stale.extend((conversions < packets).then_some(packets));
        }
    }
    assert_eq!((conversions, packets), (PACKETS, PACKETS));
    stale
}

/// The packets for which the script raises its alarm.
fn alarmed_packets(folder: &Folder, verdict: &str) -> Vec<usize> {
    folder.ok("sim a.elf --board micaz --duration 2.5s -o a.mcap");
    let events = folder.ok("replay a.mcap --format jsonl").rows("event");
    let sent = Vec::from_iter(events.iter().filter(|event| event["name"] == "sent"));
    assert_eq!((events.len(), sent.len()), (3 * PACKETS, PACKETS));
    let alarms = expect(folder, verdict, "check examples/race/race.medl a.mcap").rows("alarm");
    let packet = |alarm: &serde_json::Value| {
        1 + sent.iter().position(|event| event["time_ns"] == alarm["time_ns"]).unwrap()
    };
    alarms.iter().map(packet).collect()
}

#[test]
fn printf_hides_the_race_and_trace_points_catch_it() {
    let untraced = stale_packets(&folder(Build::race().flag("-DUNTRACED").without_library()));

    let printing = folder(Build::race_with_printf());
    assert_eq!((stale_packets(&printing), alarmed_packets(&printing, "holds")), (vec![], vec![]));

    let traced = folder(Build::race());
    let (stale, alarmed) = (stale_packets(&traced), alarmed_packets(&traced, "violated"));
    assert!(alarmed.iter().all(|packet| stale.contains(packet) && untraced.contains(packet)));
    assert_eq!((untraced.len(), stale.len(), alarmed.len()), (33, 33, 33));
}

#[test]
fn the_fix_ends_the_race() {
    let fixed = folder(Build::race().flag("-DFIXED"));
    assert_eq!((stale_packets(&fixed), alarmed_packets(&fixed, "holds")), (vec![], vec![]));
}
