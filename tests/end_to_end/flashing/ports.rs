//! Finding ports, and opening them.

use super::chip::Chip;
use super::mock::{Cable, Mock};
use super::protocols::Protocol;
use super::remembering::after_a_report;
use crate::program::Folder;
use crate::{example, ms};
use motetrace_flash::ports::{Attached, Usb};
use motetrace_flash::{Job, Remembered, Request};
use rustix::termios::{self, ControlModes, OptionalActions};
use std::io::Write;

fn first_second() -> Vec<u8> {
    example().run(0, ms(1200)).unwrap().wire()
}

/// No system lists a pty, so this goes through the library.
#[test]
fn a_mib520_is_found_and_programmed_on_its_first_port_whichever_is_named() {
    let (folder, mock) = (Folder::new(), Mock::new(Protocol::Mib510, Chip::of("micaz")));
    let data = Cable::new();
    let attached = [(&data.port, 1), (&mock.port, 0)].map(|(name, interface)| {
        let (id, socket) = ("0403:6010".to_owned().try_into().unwrap(), Some("1-2".into()));
        let usb = Usb { id, product: None, serial: None, socket, interface: Some(interface) };
        Attached { name: name.clone(), usb: Some(usb) }
    });
    std::os::unix::fs::symlink(&data.port, folder.path("by-id")).unwrap();
    for (node, port) in [(1, None), (2, Some(folder.path("by-id").display().to_string()))] {
        let image = folder.path("sense.elf");
        let job = Job::new(&Request { image, port, node_id: Some(node), ..Request::default() });
        let (job, store) = (job.unwrap(), Remembered::at(&folder.path("data")));
        let flashed = job.run(&job.route(&attached).unwrap(), &store, &mut drop, &false.into());
        assert_eq!(flashed.unwrap().data_port.as_ref(), Some(&data.port));
        super::assert_is_the_example(&folder, &mock.boot(&example()), "sense.elf", node);
    }
}

#[test]
fn a_mib600s_data_is_captured_over_tcp() {
    let (folder, (mock, data)) = (Folder::new(), Mock::on_network(Chip::of("micaz")));
    let line = format!("flash sense.elf --port tcp://{} --node-id 4 --format jsonl", mock.port);
    let source = folder.ok(&line).column("flash", "data_port").remove(0);
    let capture =
        folder.start(&format!("capture {source} --no-reconnect -o run.mcap --format jsonl"));
    data.accept().unwrap().0.write_all(&mock.boot(&example())).unwrap();
    let live = capture.finish();
    assert_eq!(live.column("event", "node"), ["4"; 12]);
    assert_eq!(folder.ok("replay run.mcap --format jsonl").out, live.out);
    folder.refuses("capture tcp://127.0.0.1 --no-save", &["tcp://HOST:PORT", "10002"]);
}

#[test]
fn a_reset_that_a_pty_refuses_and_three_seconds_of_silence_are_no_error() {
    let (folder, cable) = (Folder::new(), Cable::new());
    let options = "--elf sense.elf --reset --no-save --format jsonl";
    let capture = folder.start(&format!("capture {} {options}", cable.port));
    std::thread::sleep(ms(3200));
    cable.send(&first_second());
    let live = after_a_report(capture, 1);
    assert_eq!((live.status, live.rows("event").len()), (Some(0), 12));
    let warnings = Vec::from_iter(live.err.lines().filter(|line| !line.starts_with("note")));
    assert!(matches!(warnings[..], [only] if only.contains("has no DTR line")), "{}", live.err);
}

#[test]
fn no_reset_keeps_dtr_up_after_the_port_is_closed() {
    let (folder, cable) = (Folder::new(), Cable::new());
    let mut settings = termios::tcgetattr(&cable.far).unwrap();
    settings.control_modes.insert(ControlModes::HUPCL);
    termios::tcsetattr(&cable.far, OptionalActions::Now, &settings).unwrap();
    for (option, lowers_dtr) in [("", true), ("--no-reset", false)] {
        folder.ok(&format!("capture {} --no-save --duration 1ms {option}", cable.port));
        let modes = termios::tcgetattr(&cable.far).unwrap().control_modes;
        assert_eq!(modes.contains(ControlModes::HUPCL), lowers_dtr);
    }
}

#[test]
fn an_error_lists_the_ports_that_ports_lists() {
    let folder = Folder::new();
    let mut listed = folder.ok("ports --format jsonl").column("port", "path");
    if listed.is_empty() {
        listed.push("no serial port was found".into());
    }
    let listed = Vec::from_iter(listed.iter().map(String::as_str));
    folder.refuses("capture absent --no-save", &listed);
    folder.refuses("flash sense.elf --port absent", &listed);
    folder.refuses("flash sense.elf --programmer avrisp --dry-run", &listed);
}

#[test]
fn boards_lists_the_built_in_boards_and_checks_a_file() {
    let folder = Folder::new();
    let names = folder.ok("boards --format jsonl").column("board", "name");
    assert_eq!(names, ["iris", "mega2560", "mica2", "mica2dot", "micaz", "nano", "uno"]);
    let board = include_str!("../boards/homemade.toml");
    folder.write("MINE.TOML", board);
    assert_eq!(folder.ok("boards MINE.TOML --format jsonl").column("board", "uart"), ["1"]);
    folder.write("mine.toml", format!("{board}programmers = ['mib500']"));
    folder.refuses("boards mine.toml", &["`mib500`", "mib510"]);
}
