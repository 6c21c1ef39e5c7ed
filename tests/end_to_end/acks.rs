//! A live TinyOS mote: its acks, and its packets forwarded.

use crate::flashing::mock::Cable;
use crate::ms;
use crate::program::Folder;
use motetrace_formats::tinyos::enframe;
use rustix::process::Signal;
use std::io::{Read, Write};
use std::net::TcpStream;

const NEW: [u8; 9] = [0, 255, 255, 0, 3, 1, 0x22, 6, 9];
const OLD: [u8; 6] = [255, 255, 6, 0x7D, 1, 9];

#[test]
fn a_packet_that_asks_for_an_ack_gets_that_of_its_version_unless_acks_are_off() {
    // The CRCs are from Python's `binascii.crc_hqx`.
    let acks = [0x7E, 0x43, 0x7D, 0x5E, 0xC6, 0xC7, 0x7E, 0x7E, 0x40, 7, 0x2B, 0x7D, 0x5D, 0x7E];
    for (option, expected) in [("", &acks[..]), ("--no-acks", &[])] {
        let (folder, mote) = (Folder::empty(), Cable::new());
        let mut capture = folder.start(&format!("capture {} --no-save {option}", mote.port));
        capture.notice_with("Ctrl-C");
        for (start, packet) in [(&[0x45][..], &NEW[..]), (&[0x44, 0x7E], &NEW), (&[0x41, 7], &OLD)]
        {
            mote.send(&enframe(&[start, packet].concat()));
            capture.line_with("packet");
        }
        // An ack is written before its packet is shown.
        let answers = std::iter::repeat_with(|| mote.receive(ms(200)));
        assert_eq!(Vec::from_iter(answers.take_while(|it| !it.is_empty()).flatten()), expected);
    }
}

#[test]
fn a_live_port_is_forwarded_to_a_command_and_to_tinyos_tools() {
    let (folder, mote) = (Folder::empty(), Cable::new());
    let mut command =
        folder.command(&format!("capture {} --format jsonl --forward sf:0", mote.port));
    let mut capture = crate::program::Running::new(command.arg("--forward=exec:cat > got"));
    let mut client = TcpStream::connect(capture.address()).unwrap();
    capture.notice_with("Ctrl-C");
    client.write_all(b"U ").unwrap();
    // A client gets what comes after the server has taken it on.
    client.set_read_timeout(Some(ms(100))).unwrap();
    let mut got = Vec::new();
    while got.len() < 3 + NEW.len() {
        mote.send(&enframe(&[&[0x45], &NEW[..]].concat()));
        capture.line_with("packet");
        let _ = client.read_to_end(&mut got);
    }
    assert!(got.starts_with(&[&b"U \x09"[..], &NEW].concat()), "{got:?}");
    capture.signal(Signal::INT);
    let live = capture.finish();
    assert_eq!((live.status, live.out.into_bytes()), (Some(0), folder.read("got")));
}

#[test]
fn a_client_that_sends_packets_or_greets_wrongly_gets_the_user_a_warning() {
    let (folder, mote) = (Folder::empty(), Cable::new());
    let mut capture = folder.start(&format!("capture {} --no-save --forward sf:0", mote.port));
    let address = capture.address();
    for (bytes, warning) in [(&b"U \x01\x00"[..], "reach no mote"), (b"T!", "sf1:PORT for 1.x")] {
        let mut client = TcpStream::connect(&address).unwrap();
        client.write_all(bytes).unwrap();
        capture.notice_with(warning);
    }
}
