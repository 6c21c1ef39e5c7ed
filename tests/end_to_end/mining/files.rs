//! Files of sequences, and logs.

use super::{folder, listing, mine};
use crate::program::Folder;
use serde_json::json;

#[test]
fn a_line_is_a_sequence_and_the_list_points_at_it() {
    let outcome = mine(&folder(), "a.txt --depth 1");
    let expected =
        ["1x open close read read", "2x open read retry read close", "40x open read read close"];
    assert_eq!(listing(&outcome), expected);
    assert_eq!(outcome.column("sequence", "input_line"), ["21", "32", "1"]);
    let second = &outcome.rows("sequence")[1];
    assert_eq!(second["nearest"]["diff"][2], json!(["+", "retry"]));
    assert_eq!(second["occurrences"][1]["input_line"], 43);
    assert_eq!(
        (&outcome.summary()["sequences"], &outcome.summary()["distinct"]),
        (&43.into(), &3.into())
    );
}

#[test]
fn sequences_are_the_same_however_the_file_was_saved() {
    let folder = Folder::empty();
    let utf16 = "\u{feff}1 2 3\r\n1 2 3\r\n1 3\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let files: [(&[u8], &str); 11] = [
        (b"1 2 3\n1 2 3\n1 3", ""),
        (b"\xEF\xBB\xBF1,2,3\r\n\r\n1,2,3\r\n# odd\r\n1,3\r\n", ""),
        (&Vec::from_iter(utf16), ""),
        (b"Run of Tuesday\n1\t2\t3\n1\t2\t3\n1\t3\n", ""),
        (b"blk_7: 1 2 3\nblk_8: 1 2 3\nblk_9: 1 3\n", ""),
        (b"Sequence,label\n1 2 3,0\n1 2 3,0\n1 3,1\n", ""),
        (b"Blocks\n\nID;EVENT SEQUENCE\n7;1 2 3\n;\n8;1 2 3\n9;1 3\n", ""),
        (b"id,Features\n7,\"[1,2,3]\"\n8,\"['1', '2', '3']\"\n9,\"[1,\n3]\"\n", ""),
        (b"id,steps\n7,1 2 3\n8,1 2 3\n9,1 3\n", "--column Steps"),
        (b"7,1 2 3\n8,1 2 3\n9,1 3\n", "--column 2"),
        (b"1, 2 3\n1, 2 3\n1, 3\n", "--lines"),
    ];
    for (number, (contents, options)) in files.into_iter().enumerate() {
        folder.write("file", contents);
        let outcome = mine(&folder, &format!("file {options}"));
        assert_eq!(listing(&outcome), ["1x 1 3", "2x 1 2 3"], "file {number}");
    }
}

#[test]
fn nothing_is_taken_for_a_header_an_event_or_text_without_a_word() {
    let folder = Folder::empty();
    let mined = |contents: &str| {
        folder.write("file", contents);
        mine(&folder, "file")
    };
    assert_eq!(mined("a b\nc d\ntrace\na b\na b\n").summary()["sequences"], 5);
    let long = mined(&format!("id,sequence\n7,{}\n8,1 2\n", "1 2 ".repeat(20_000)));
    assert_eq!(long.summary()["alphabet"], json!({ "1": 1, "2": 2 }));
    let spaced = mined("id,events\n7,\"['radio on', 'send']\"\n8,['radio on']\n");
    assert_eq!(spaced.summary()["alphabet"], json!({ "radio on": 1, "send": 2 }));
    let warning = mined(&("send ack\n".repeat(30) + &"send\n".repeat(70))).err;
    assert!(warning.contains("are not mined: 30") && warning.contains("--lines"), "{warning}");
}

#[test]
fn a_table_of_events_is_cut_by_node_and_its_gaps_are_set_aside() {
    let round = |number: usize| {
        let (time, middle) = (number * 100, if number == 7 { "retry" } else { "send" });
        let gap = if number == 9 { format!("gap,{},2,\n", time + 2) } else { String::new() };
        format!(
            ",{time},1,wake\n,{time},2,wake\n,{},1,{middle}\n{gap},{},2,send\n",
            time + 1,
            time + 3
        )
    };
    let folder = Folder::empty();
    folder.write(
        "a.csv",
        "kind,time_ms,node,event\n".to_owned() + &String::from_iter((0..20).map(round)),
    );
    let outcome = mine(&folder, "a.csv");
    assert!(outcome.err.contains("cutting a.csv by `marker:wake`"), "{}", outcome.err);
    assert_eq!(listing(&outcome), ["1x wake retry", "36x wake send"]);
    let first = &outcome.rows("sequence")[0];
    assert_eq!(
        json!([first["node"], first["time_ns"], first["index"]]),
        json!([1, 700_000_000, 8])
    );
    assert_eq!(outcome.summary()["set_aside"], 1);
    assert_eq!(listing(&mine(&folder, "a.csv --node 2")), ["18x wake send"]);
}

#[test]
fn a_saved_model_flags_as_training_does_and_can_fail_a_build() {
    let folder = folder();
    folder.ok("mine --train good.txt --save-model m.json");
    let trained = mine(&folder, "a.txt --train good.txt");
    assert_eq!((listing(&trained).len(), &trained.summary()["flagged"]), (2, &3.into()));
    assert_eq!(mine(&folder, "a.txt --model m.json").out, trained.out);
    assert_eq!(folder.run("mine a.txt --model m.json --fail-on-anomaly").status, Some(1));
    folder.ok("mine good.txt --model m.json --fail-on-anomaly");
}
