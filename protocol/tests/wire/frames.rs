//! Each kind of frame, as a postcard message.

use crate::examples::FRAMES;
use crate::{deframe, hex, message};
use motetrace_protocol::frame::{Frame, Records, Short};
use motetrace_protocol::record::{Body, Reader, Record};
use motetrace_protocol::{MAX_RECORD_BYTES, tag, uart};

#[test]
fn each_frame_has_its_exact_bytes() {
    for example in FRAMES {
        assert_eq!(message(&example.frame), hex(example.message), "{}", example.name);
    }
}

#[test]
fn stock_postcard_reads_each_frame() {
    for example in FRAMES {
        assert_eq!(postcard::from_bytes(&hex(example.message)), Ok(example.frame));
    }
}

#[test]
fn the_tags_are_the_first_bytes() {
    let tags = [
        tag::HELLO,
        tag::PULSE,
        tag::RECORDS,
        tag::SHORT,
        tag::COMMAND,
        tag::ACK,
        tag::RELAYED,
        tag::PART,
    ];
    assert_eq!(FRAMES.map(|example| hex(example.message)[0]), tags);
}

#[test]
fn the_fullest_records_frame_fits_a_uart_frame() {
    let records = &[0x55; MAX_RECORD_BYTES];
    let (node, boot, stamp, wraps, sent, dropped) = (!0, !0, !0, !0, !0, !0);
    let frame =
        Frame::Records(Records { node, boot, stamp, wraps, sent, dropped, age: !0, records });
    let header = hex(&format!("02 ff ff 03 ff ff 03 ff {} dc 01", "ff ff ff ff 0f ".repeat(4)));
    assert_eq!(deframe(&uart::encode(&frame).unwrap()), [Ok([&header, &records[..]].concat())]);
}

#[test]
fn a_varint_need_not_be_the_shortest_but_must_fit() {
    let relayed = Frame::Relayed(&[7]);
    assert_eq!(postcard::from_bytes(&hex("06 81 80 00 07")), Ok(relayed));
    let records = |node: &str| hex(&format!("02 {node} 00 00 00 00 00 00 00"));
    assert!(postcard::from_bytes::<Frame>(&records("81 80 00")).is_ok());
    for too_much in ["81 80 80 00", "80 80 04"] {
        assert!(postcard::from_bytes::<Frame>(&records(too_much)).is_err(), "{too_much}");
    }
}

#[test]
fn a_short_frame_has_20_bytes_whatever_its_numbers() {
    for n in [0, 127, 128, u16::MAX] {
        let records = [n as u8; 10];
        let short = Short { node: n, boot: n as u8, wraps: n, sent: n, dropped: n, records };
        assert_eq!(message(&Frame::Short(short)).len(), 20);
    }
}

#[test]
fn a_short_frame_holds_a_record_with_7_argument_bytes() {
    let payload = hex("03 2c 01 02 0f 00 ca 00 03 00 09 00 20 44 33 22 11 66 55 77");
    assert_eq!(payload.len(), 20);
    let Ok(Frame::Short(short)) = postcard::from_bytes(&payload) else { panic!("not short") };
    let records: Vec<_> = Reader::new(&short.records, short.wraps.into(), |_| Some(7)).collect();
    let body = Body::TracePoint { id: 9, arguments: &hex("44 33 22 11 66 55 77") };
    assert_eq!(records, [Ok(Record { time: 0x0f_2000, body })]);
}
