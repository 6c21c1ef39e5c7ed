//! Frames on a UART: delimiters, COBS, the CRC and the limits.

use crate::examples::{ACK, FRAMES, HELLO, PULSE};
use crate::{deframe, hex};
use motetrace_protocol::frame::{Frame, Records};
use motetrace_protocol::uart::{self, Deframer, Error};

fn framed(message: &[u8]) -> Vec<u8> {
    uart::encode_message(message).unwrap().to_vec()
}

/// Its message has 10 bytes more than a long run of `records`, and no zero.
fn records(records: &[u8]) -> Frame<'_> {
    let [wraps, sent, dropped, age] = [1; 4];
    Frame::Records(Records { node: 1, boot: 1, stamp: 1, wraps, sent, dropped, age, records })
}

#[test]
fn each_frame_has_its_exact_bytes_on_a_uart() {
    for example in FRAMES {
        assert_eq!(uart::encode(&example.frame).unwrap()[..], hex(example.uart));
        assert_eq!(deframe(&hex(example.uart)), [Ok(hex(example.message))]);
    }
}

#[test]
fn the_crc_has_the_check_value_of_mcrf4xx() {
    assert_eq!(framed(b"123456789"), hex("00 0c 31 32 33 34 35 36 37 38 39 91 6f 00"));
}

#[test]
fn the_longest_message_takes_256_bytes_and_one_cobs_piece() {
    let wire = uart::encode(&records(&[1; 241])).unwrap();
    assert_eq!((wire.len(), wire[1]), (256, 0xfe));
    assert_eq!(deframe(&wire), [Ok(wire[2..253].to_vec())]);
}

#[test]
fn a_longer_message_is_refused() {
    assert_eq!(uart::encode(&records(&[1; 242])), Err(Error::TooLong));
    assert_eq!(uart::encode_message(&[1; 252]), Err(Error::TooLong));
}

#[test]
fn a_run_that_is_too_long_is_damaged_even_if_it_starts_with_a_frame() {
    let mut stream = uart::encode(&records(&[1; 241])).unwrap().to_vec();
    stream.insert(255, 0x55);
    stream.extend(hex(ACK.uart));
    assert_eq!(deframe(&stream), [Err(Error::Damaged), Ok(hex(ACK.message))]);
}

#[test]
fn a_frame_can_be_filled_in_at_once_and_an_overlong_one_is_still_damaged() {
    let (frame, mut deframer) = (records(&[1, 0, 2]), uart::Deframer::default());
    let wire = uart::encode(&frame).unwrap();
    let inner = &wire[1..wire.len() - 1];
    for (more, expected) in [(0, Ok(frame)), (300, Err(uart::Error::Damaged)), (0, Ok(frame))] {
        deframer.fill(inner);
        deframer.fill(&vec![1; more]);
        assert_eq!(deframer.push(0), Some(expected));
    }
}

#[test]
fn empty_runs_are_ignored() {
    assert_eq!(deframe(&hex(&format!("00 00 {} 00 00", ACK.uart))), [Ok(hex(ACK.message))]);
}

#[test]
fn a_reader_can_start_at_any_byte() {
    let stream = [hex(PULSE.uart), hex(ACK.uart)].concat();
    for start in 2..=hex(PULSE.uart).len() {
        let frames: Vec<_> = deframe(&stream[start..]).into_iter().flatten().collect();
        assert_eq!(frames, [hex(ACK.message)], "from byte {start}");
    }
}

#[test]
fn a_wrong_crc_an_overrun_or_an_empty_message_is_damage() {
    for run in ["07 05 ac 02 02 81 01 03 0c 53", "07 05 ac 02 02 81 01 04 0c 52", "03 ff ff", "01"]
    {
        assert_eq!(deframe(&hex(&format!("00 {run} 00"))), [Err(Error::Damaged)], "{run}");
    }
}

#[test]
fn fields_must_fill_the_message_exactly() {
    for example in FRAMES {
        let message = hex(example.message);
        for wrong in [&message[..message.len() - 1], &[&message[..], &[0]].concat()] {
            assert_eq!(deframe(&framed(wrong)), [Err(Error::Damaged)], "{}", example.name);
        }
    }
}

#[test]
fn a_closing_delimiter_that_becomes_01_is_damage_though_the_crc_matches() {
    let damaged = hex("00 05 05 2c 01 02 02 81 01 01 04 02 2d a3 01 00");
    assert_eq!(framed(&hex(&format!("{} 2d", ACK.message))), damaged);
    assert_eq!(deframe(&damaged), [Err(Error::Damaged)]);
}

#[test]
fn a_cpu_flag_other_than_0_or_1_is_damage() {
    let mut hello = hex(HELLO.message);
    hello[10] = 2;
    assert_eq!(deframe(&framed(&hello)), [Err(Error::Damaged)]);
}

#[test]
fn a_later_kind_of_frame_is_not_damage() {
    let stream = [framed(&hex("08 01 02")), hex(ACK.uart)].concat();
    assert_eq!(deframe(&stream), [Err(Error::UnknownKind(8)), Ok(hex(ACK.message))]);
}

#[test]
fn a_hello_of_another_version_needs_only_its_first_four_bytes() {
    let error = Error::UnknownVersion { version: 2, node: 300 };
    assert_eq!(deframe(&framed(&hex("00 02 2c 01"))), [Err(error)]);
}

#[test]
fn only_an_unfinished_frame_is_pending() {
    let mut deframer = Deframer::default();
    let pending = hex(ACK.uart).into_iter().map(|byte| {
        deframer.push(byte);
        deframer.pending()
    });
    assert_eq!(pending.collect::<Vec<_>>(), Vec::from_iter((0..=13).chain([0])));
}
