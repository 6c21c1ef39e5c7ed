//! The example on each board.

use crate::books::{audit, names};
use crate::{built, ms};
use motetrace_lab::{Firmware, simulate};
use xtask::avr::{self, Build};

const SAMPLE: [&str; 2] = ["timer_fired", "sample"];
const REPORT: [&str; 3] = ["report", "verdict", "report"];

fn example_on(board: &str) -> Build {
    Build::example_on(board).unwrap()
}

fn assert_runs_on_time(firmware: &Firmware) {
    let (name, recording) = (firmware.path.display(), firmware.run(0, ms(2100)).unwrap());
    let trace = audit(firmware, &recording);
    let second = [SAMPLE.repeat(4), REPORT.into()].concat();
    assert_eq!(names(&trace), [vec!["start"], second.repeat(2)].concat(), "{name}");
    let is_tick = |(_, name): &(_, &str)| *name == "timer_fired";
    let ticks = recording.emitted.iter().zip(names(&trace)).filter(is_tick);
    for (count, (&cycle, _)) in (1..).zip(ticks) {
        let time = firmware.time_at(cycle);
        assert!(time.abs_diff(ms(250 * count)) < ms(5), "{name}: sample {count} at {time:?}");
    }
    assert!(recording.end.idle_cycles > recording.end.cycles / 10 * 9, "{name}");
}

#[test]
fn it_samples_on_time_and_lights_the_led_on_each_board() {
    // Each LED's `PORT` register, its pin, and the level at which it shines.
    for (board, port, pin, lit) in [
        ("micaz", 0x3B, 2, 0),
        ("mica2", 0x3B, 2, 0),
        ("mica2dot", 0x3B, 2, 0),
        ("iris", 0x22, 2, 0),
        ("uno", 0x25, 5, 1),
        ("nano", 0x25, 5, 1),
        ("mega2560", 0x25, 7, 1),
    ] {
        let firmware = built(example_on(board));
        assert_runs_on_time(&firmware);

        let mut mote = firmware.mote(0).unwrap();
        mote.instruments.mark_register = Some(port);
        let recording = simulate(vec![mote], ms(10_100)).unwrap().remove(0);
        let trace = audit(&firmware, &recording);
        let verdicts = trace.events().filter(|event| &*event.point.name == "verdict");
        let bright: Vec<_> = verdicts.map(|v| crate::books::integer(v, "mean") >= 512).collect();
        let writes = recording.marks.iter().filter(|m| firmware.time_at(m.1.cycles) > ms(500));
        let shone: Vec<_> = writes.map(|(value, _)| value >> pin & 1 == lit).collect();
        assert!(bright.contains(&true) && bright.contains(&false));
        assert_eq!(shone, bright, "{board}");
    }
}

#[test]
fn it_runs_on_the_last_usart_at_an_eighth_of_the_clock() {
    for (board, uart, baud) in [
        ("mica2dot", 1, 500_000),
        ("iris", 1, 921_600),
        ("uno", 0, 2_000_000),
        ("mega2560", 3, 2_000_000),
    ] {
        assert_runs_on_time(&built(example_on(board).with("UART", uart).with("BAUD", baud)));
    }
}

#[test]
fn it_runs_on_a_users_own_board_and_the_build_warns_of_its_baud_rate() {
    let file = xtask::root().join("tests/end_to_end/boards/homemade.toml");
    let (elf, log) = example_on(file.to_str().unwrap()).run_with_log().unwrap();
    assert!(log.contains("115200 baud is 3.5% off at 8000000 Hz"), "{log}");
    assert_runs_on_time(&Firmware::load(elf).unwrap());
}

#[test]
fn its_logic_is_tested_on_the_host() {
    let results = avr::test_logic("sense").unwrap();
    assert!(results.contains("each_fourth_reading_gives_a_verdict ... ok"), "{results}");
}
