//! `Capture` as the one who steers.

use super::{Script, Shown, action, call, steered};
use crate::program::Folder;
use crate::{built_c, ms};
use motetrace_lab::Firmware;
use motetrace_pipeline::Capture;
use motetrace_protocol::frame::Frame;
use motetrace_protocol::uart::Deframer;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::atomic::AtomicBool;

fn capture(port: &str, firmware: &Firmware, steer: bool, until: &'static str) -> Shown {
    let (ports, elfs) = (vec![port.into()], vec![firmware.path.clone()]);
    let capture = Capture { ports, elfs, steer, duration: Some(ms(60_000)), ..Capture::default() };
    let mut script = Script::at_once([action("count", &[call("count", &[])])]);
    script.until = Some(until);
    let mut shown = Shown::default();
    capture.run_through(Some(&mut script), &mut shown, &AtomicBool::new(false)).unwrap();
    shown
}

#[test]
fn two_captures_in_turn_steer_one_boot_through_a_pseudo_terminal() {
    let (firmware, folder) = (built_c(steered().with("NODE", 1)), Folder::empty());
    folder.copy(&firmware.path, "mote.elf");
    let mut mote = folder.start("sim mote.elf --pty --wait");
    let port = mote.port();
    for (counted, until) in [("counted 1 100", "counted 1"), ("counted 2 100", "counted 2")] {
        let shown = capture(&port, &firmware, true, until);
        assert_eq!(shown.lines(&["counted"]), [counted]);
        assert_eq!(shown.lines(&["steer"]), ["steer count sent", "steer count done"]);
    }
}

#[test]
fn a_gateway_gets_commands_only_if_the_user_asks() {
    let firmware = built_c(steered());
    let trace = firmware.run(1, ms(300)).unwrap().wire();
    for steer in [false, true] {
        let gateway = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("tcp://{}", gateway.local_addr().unwrap());
        let received = std::thread::scope(|scope| {
            let serving = scope.spawn(|| {
                let (mut stream, mut received) = (gateway.accept().unwrap().0, Vec::new());
                stream.write_all(&trace).unwrap();
                // A command has 24 bytes, so this is one and its retry.
                stream.take(48).read_to_end(&mut received).unwrap();
                received
            });
            capture(&address, &firmware, steer, if steer { "has closed" } else { "state 2" });
            serving.join().unwrap()
        });
        let mut deframer = Deframer::default();
        let commands = received.iter().filter(|&&byte| {
            matches!(deframer.push(byte), Some(Ok(Frame::Command(command))) if command.node == 1)
        });
        assert_eq!((commands.count(), received.is_empty()), (2 * usize::from(steer), !steer));
    }
}
