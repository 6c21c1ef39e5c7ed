//! TinyOS's packets as its tools save them, and layouts for them.

use crate::program::{Folder, Outcome};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::TcpListener;

/// Of type 6, from node 3, with the data `01 02 ff`.
const NEW: &str = "00 FF FF 00 03 03 22 06 01 02 FF";

fn replay(contents: impl AsRef<[u8]>, options: &str) -> Outcome {
    let folder = Folder::empty();
    folder.write("file", contents);
    folder.ok(&format!("replay file --format jsonl {options}"))
}

fn kinds(outcome: &Outcome) -> Vec<String> {
    let kind =
        |line| serde_json::from_str::<Value>(line).unwrap()["kind"].as_str().unwrap().to_owned();
    outcome.out.lines().map(kind).filter(|kind| kind != "summary").collect()
}

#[test]
fn each_header_gives_its_fields_and_its_order_of_bytes() {
    let (mica2, micaz) = ("7e 00 06 7d 03 01 02 ff", "03 01 08 2a ff ff 7e 00 06 7d 01 02 ff");
    for (line, node, dest, number) in
        [(NEW, 3, 0xffff, 0x102), (mica2, 0, 0x7e, 0x201), (micaz, 0, 0x7e, 0x201)]
    {
        let outcome = replay(line, "--packets --layout count=6:number:u16,level:i8");
        let (packet, event) = (&outcome.rows("packet")[0], &outcome.rows("event")[0]);
        assert_eq!(json!([packet["dest"], packet["type"], packet["length"]]), json!([dest, 6, 3]));
        assert_eq!(
            json!([event["node"], event["args"]]),
            json!([node, { "number": number, "level": -1 }])
        );
    }
    let other = replay(NEW, "--layout a=0x6:n:u32 --layout b=6:n:i16le,rest:1").rows("event");
    assert_eq!(
        json!([other[0]["name"], other[0]["args"]]),
        json!(["b", { "n": 0x201, "rest": [255] }])
    );
    let short = replay(NEW, "--layout a=6:n:u32");
    assert!(kinds(&short) == ["packet"] && short.err.contains("too short for the layout `a`"));
}

#[test]
fn a_dump_is_the_same_however_it_was_saved_and_what_is_unreadable_is_a_gap() {
    let clean = replay(format!("{NEW}\n{NEW}\n"), "");
    assert_eq!(kinds(&clean), ["packet"; 2]);
    let dressed = format!(
        "\u{feff}Run 4 of Tuesday\r\nserial@COM1:57600: resynchronising\r\n{NEW} \r\n\r\n{}",
        NEW.to_lowercase()
    );
    assert_eq!(replay(&dressed, "").out, clean.out);
    assert_eq!(
        replay(Vec::from_iter(dressed.encode_utf16().flat_map(u16::to_le_bytes)), "").out,
        clean.out
    );
    for damage in ["serial@COM1:57600: bad packet", "Note: bad_crc", &NEW[..26], &NEW[3..]] {
        assert_eq!(
            kinds(&replay(format!("{NEW}\n{damage}\n{NEW}\n"), "")),
            ["packet", "gap", "packet"]
        );
    }
    for first in ["Dump", &NEW[9..]] {
        assert_eq!(replay(format!("{first}\n{NEW}\n{NEW}\n"), "").out, clean.out);
    }
    let bytes = Vec::from_iter(NEW.split(' ').map(|it| u8::from_str_radix(it, 16).unwrap()));
    let forwarded = [b"U ", &[11][..], &bytes, &[11], &bytes].concat();
    assert_eq!(replay(&forwarded, "").out, clean.out);
    assert_eq!(kinds(&replay(&forwarded[..20], "")), ["packet", "gap"]);
    assert_eq!(kinds(&replay("U are here\nT! no\n", "")), ["text"; 2]);
}

#[test]
fn a_script_can_speak_of_a_packets_fields_and_a_mistake_in_a_layout_is_named() {
    let folder = Folder::empty();
    folder.write("a.txt", NEW);
    folder.write("a.medl", "alarm low = tank(level = -1);");
    assert_eq!(folder.run("check a.medl a.txt --layout tank=6:_:2,level:i8").status, Some(1));
    assert_eq!(folder.run("check a.medl a.txt --layout tank=6:_:2,level:u8").status, Some(0));
    for (layout, part) in [
        ("6:a:u8", "NAME=TYPE"),
        ("a=256", "`256`"),
        ("a=6:b:u12", "`b:u12`"),
        ("a=6:b:1,b:1", "two fields"),
    ] {
        folder.refuses(&format!("replay a.txt --layout {layout}"), &[part]);
    }
}

#[test]
fn a_serial_forwarder_of_either_version_is_greeted_and_captured() {
    let new: (&[u8], &[u8], &[u8]) = (b"U ", b"U ", &[9, 0, 255, 255, 0, 3, 1, 0x22, 6, 0x7E]);
    let old: (&[u8], &[u8], &[u8]) =
        (b"T!\x01\0\0\0", b"T!\0\0\0\0", &[6, 255, 255, 6, 0x7D, 1, 0x7E]);
    for (greeting, answer, packet) in [new, old] {
        let (folder, server) = (Folder::empty(), TcpListener::bind("127.0.0.1:0").unwrap());
        let options = "--layout a=6:n:u8 --no-reconnect -o run.mcap --format jsonl";
        let capture =
            folder.start(&format!("capture sf://{} {options}", server.local_addr().unwrap()));
        let (mut stream, mut heard) = (server.accept().unwrap().0, vec![0; answer.len()]);
        stream.write_all(&greeting[..2]).unwrap();
        stream.read_exact(&mut heard).unwrap();
        assert_eq!(heard, answer);
        [&greeting[2..], packet, packet]
            .concat()
            .chunks(3)
            .for_each(|it| stream.write_all(it).unwrap());
        drop(stream);
        let live = capture.finish();
        assert_eq!(live.column("event", "args"), [r#"{"n":126}"#; 2], "{}", live.err);
        assert_eq!(folder.ok("replay run.mcap --format jsonl").rows("event"), live.rows("event"));
    }

    let (folder, server) = (Folder::empty(), TcpListener::bind("127.0.0.1:0").unwrap());
    let capture = folder.start(&format!("capture sf://{} --no-save", server.local_addr().unwrap()));
    server.accept().unwrap().0.write_all(b"~E").unwrap();
    let refused = capture.finish();
    assert!(refused.status == Some(2) && refused.err.contains("does not greet"), "{refused:?}");
}

#[test]
fn a_motes_control_characters_are_escaped_in_jsonl_too() {
    let outcome = replay("a \u{9b}2J \x7f \u{e9}\n", "--from text");
    assert!(outcome.out.contains("a \\u009b2J \\u007f \u{e9}"), "{}", outcome.out);
}

#[test]
fn the_first_unreadable_lines_of_a_dump_are_shown_and_all_are_counted() {
    let rest = "oops\n".repeat(6);
    let outcome = replay(format!("Dump\n{NEW}\n\n{}\n{rest}{NEW}\n", &NEW[..26]), "");
    for part in [
        "file:4: cannot read this line, as it has not the length that its header states\n  00 FF",
        "file:8: cannot read this line, as it is not pairs of hex digits\n  oops\n  help: ",
        "7 lines of file could not be read",
    ] {
        assert!(outcome.err.contains(part), "no `{part}` in {}", outcome.err);
    }
    assert!(!outcome.err.contains("file:9") && outcome.rows("packet").len() == 2, "{outcome:?}");
}

#[test]
fn a_layout_makes_the_same_of_a_dump_and_of_its_jsonl() {
    let dump = format!("{NEW}\n00 FF FF 00 03 01 22 07 09\n");
    for dump in [&dump, "7e 00 06 7d 03 01 02 ff"] {
        let rows = replay(dump, "").out;
        for options in ["--layout a=6:n:u16", "--layout a=6:n:u16 --packets"] {
            let (direct, back) = (replay(dump, options), replay(&rows, options));
            assert_eq!(direct.rows("event").len(), 1);
            assert_eq!((back.out, back.err), (direct.out, direct.err));
        }
        assert!(replay(&rows, "--layout a=6:n:u32").err.contains("too short for the layout `a`"));
    }
}

#[test]
fn a_layout_or_a_pattern_that_matches_nothing_says_what_there_was() {
    let (dump, text) = (format!("{NEW}\n{NEW}\n"), "T: 21\nT: 21\nT: 22\n");
    let packets = "seen instead: 2 packets of type 6 with 3 bytes\n";
    for (contents, options, expected) in [
        (&*dump, "--layout a=7:n:u8", format!("the layout `a` matched no packet; {packets}")),
        (&*dump, "--pattern a=T", format!("the pattern `a` matched no line; {packets}")),
        (text, "--pattern a=t: --pattern b=X", "3 lines, such as `T: 21`, `T: 22`\n".into()),
        ("time,event\n1,go\n", "--layout a=6", "seen instead: 1 event, such as `go`\n".into()),
    ] {
        let outcome = replay(contents, options);
        assert!(outcome.err.contains(&expected), "{options}: {}", outcome.err);
    }
    assert_eq!(replay(text, "--pattern a=22").err, "");
}
