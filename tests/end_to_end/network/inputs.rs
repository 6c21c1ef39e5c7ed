//! Scheduled input, and a run that ends at an event.

use super::{built, describe, network, record};
use crate::program::Folder;
use xtask::c::Build;

fn values(folder: &Folder) -> Vec<u8> {
    record(folder, 0, 50)[&1].marks.iter().map(|mark| mark.0).collect()
}

#[test]
fn voltages_edges_and_bytes_reach_each_chip_and_levels_outlast_a_reset() {
    for (board, pin) in [("micaz", "PD0"), ("iris", "PD0"), ("uno", "pd2"), ("mega2560", "PD0")] {
        let folder = built(Build::new("tests/end_to_end/network/inputs.c").board(board));
        let node = format!(
            "[[node]]\nid = 1\nboard = '{board}'\npower_cuts = ['30ms']\ninput = [
                {{ at = '0s', adc = 3, millivolts = 1510 }},
                {{ at = '0s', pin = '{pin}', level = 'low' }},
                {{ at = '5ms', uart = 'a' }},
                {{ at = '10ms', pin = '{pin}', level = 'high' }},
                {{ at = '15ms', pin = '{pin}', level = 'low' }},
                {{ at = '20ms', pin = '{pin}', level = 'high' }},
                {{ at = '40ms', uart = [0, 0x61] }},
                {{ at = '25ms', adc = 3, millivolts = 760 }},
            ]"
        );
        describe(&folder, &node);
        let expected = [200, b'a', 128, 101, 100, 101, 201, 0, b'a', 64];
        assert_eq!(values(&folder), expected, "{board}");
    }
}

#[test]
fn bytes_come_at_the_baud_rate_and_overrun_a_slow_reader() {
    let input = "[{ at = '10ms', uart = 'xy' }, { at = '10ms', uart = 'w12345' }]";
    let folder = network("inputs.c", &format!("[[node]]\nid = 1\ninput = {input}"));
    assert_eq!(values(&folder)[1..], *b"xyw12!5");
    let marks = &record(&folder, 0, 50)[&1].marks;
    for (count, (_, counters)) in (1..).zip(&marks[1..4]) {
        // Ten bits at 57,600 baud are 1,280 cycles, and the handler needs a few more.
        assert!((0..60).contains(&(counters.cycles - 73_728 - count * 1280)), "{counters:?}");
    }
}

#[test]
fn a_run_ends_at_its_event_or_says_that_it_never_came() {
    let folder = Folder::new();
    folder.write("net.toml", "image = 'sense.elf'\nend_on = 'verdict'\n[[node]]\nid = 1");
    let live = folder.ok("sim net.toml --format jsonl -o run.mcap");
    let names = live.column("event", "name");
    assert_eq!(names.iter().filter(|name| *name == "verdict").count(), 1);
    assert_eq!(folder.ok("replay run.mcap --format jsonl").out, live.out);
    assert!(!live.err.contains("ended before"));

    let sooner = folder.ok("sim net.toml --end-on sample --format jsonl").column("event", "name");
    assert_eq!(sooner.iter().filter(|name| *name == "sample").count(), 1);
    let never = folder.ok("sim sense.elf --end-on verdikt --duration 2s");
    assert!(never.err.contains("the run ended before any event `verdikt`"), "{}", never.err);
}

#[test]
fn a_mistake_in_an_input_is_shown_at_its_place() {
    let folder = network("inputs.c", "");
    for (keys, cause) in [
        ("adc = 8, millivolts = 1", "no ADC8"),
        ("adc = 1", "needs `adc` and `millivolts`"),
        ("uart = 'a', pin = 'PD0', level = 'low'", "needs `adc` and `millivolts`"),
        ("pin = 'D13', level = 'low'", "`D13` is no pin"),
        ("pin = 'PH0', level = 'low'", "no port H"),
        ("pin = 'PD0', level = 'on'", "`high`"),
        ("uart = [256]", "a list of bytes"),
    ] {
        describe(&folder, &format!("[[node]]\nid = 1\ninput = [\n{{ at = '1s', {keys} }}]"));
        folder.refuses("sim net.toml", &["net.toml:6:", cause]);
    }
}
