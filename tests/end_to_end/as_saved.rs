//! The files that users write or keep, as their editors and tools save them.

use crate::program::Folder;
use serde_json::Value;

const NETWORK: &str = "image = \"sense.elf\"\n[radio]\ntopology = \"line\"\n[[node]]\nid = 7\n";
const DEPLOYMENT: &str = "board = \"uno\"\nimage = \"sense.elf\"\n[[node]]\nid = 7\n";
const BOARD: &str = include_str!("../../boards/boards/micaz.toml");
const MARKS: &str = include_str!("../../host/mine/tests/stored/marks-1.toml");
const MODEL: &str = include_str!("../../host/mine/tests/stored/model-1.json");
const BASELINE: &str = include_str!("stats/baseline-1.jsonl");
const SIM: &str = "sim a.toml --duration 20ms --format jsonl";
const ON_BOARD: &str = "sim sense.elf --board a.toml --duration 20ms --format jsonl";
const MARKED: &str = "mine runs.txt --marks a.toml --format jsonl";
const STATS: &str = "stats beats.csv --baseline a.jsonl --name beat --format jsonl";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("beats.csv", "time,event\n0,beat\n1,beat\n2,beat\n");
    folder.write("runs.txt", "go c c\n".repeat(8) + "go c c tick\ngo d\n");
    folder
}

#[test]
fn each_kind_of_file_gives_the_same_in_each_encoding_and_with_any_line_ends() {
    let folder = folder();
    folder.write("b.medl", "alarm a = pulse;\n");
    for (name, text, line, part) in [
        ("a.toml", NETWORK, SIM, r#""args":{"node":7}"#),
        ("a.toml", BOARD, ON_BOARD, r#""name":"start""#),
        ("a.toml", MARKS, MARKED, r#""harmless":1"#),
        ("a.json", MODEL, "mine runs.txt --model a.json --format jsonl", r#""flagged":10"#),
        ("a.jsonl", BASELINE, STATS, r#""before_ns":100000000"#),
        ("a.medl", "// Köln\nalarm a = beat;\n", "check a.medl beats.csv", "3 alarms"),
        ("a.lts", "// Köln\nP = (beat ->\nP).\n", "lts stats a.lts", "1 state, 1 transition"),
        ("a.aut", "des (0,1,2)\n(0,\"beat\",1)\n", "lts stats a.aut", "2 states, 1 transition"),
        ("b.pedl", "// Köln\nevent pulse = trace(beat);\n", "check b.medl beats.csv", "3 alarms"),
    ] {
        folder.write(name, text);
        let clean = folder.run(line);
        assert!(clean.out.contains(part), "{line}: {clean:?}");
        let windows = format!("\u{feff}{}", text.replace('\n', " \r\n"));
        let little = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let old_mac = text.trim_end().replace('\n', "\r").chars().map(|c| c as u8).collect();
        for bytes in [windows.into_bytes(), little, big, old_mac] {
            folder.write(name, bytes);
            let saved = folder.run(line);
            assert_eq!((saved.status, &saved.out), (clean.status, &clean.out), "{}", saved.err);
        }
    }
}

#[test]
fn a_character_that_looks_right_is_named() {
    let folder = folder();
    for (text, line) in [(NETWORK, SIM), (DEPLOYMENT, "flash a.toml --dry-run"), (MARKS, MARKED)] {
        folder.write("a.toml", text.replacen(" = ", " =\u{a0}", 1));
        folder.refuses(line, &["a.toml:", "U+00A0 here only looks like a space"]);
        folder.write("a.toml", format!("```toml\n{text}```\n"));
        folder.refuses(line, &["a.toml:1:", "a fence from Markdown"]);
    }
    folder.write("a.toml", NETWORK.replace("line", "\u{ff4c}ine"));
    folder.refuses(SIM, &["a.toml:3:12", "U+FF4C here is a full-width character"]);
}

#[test]
fn a_keyword_may_be_in_capitals_and_a_board_from_a_web_page() {
    let folder = folder();
    for (text, typed, line) in [
        (NETWORK, NETWORK.replace("line", "LINE"), SIM),
        (BOARD, BOARD.replace("cc2420", "CC2420").replace(' ', "\u{a0}"), ON_BOARD),
    ] {
        folder.write("a.toml", text);
        let clean = folder.ok(line).out;
        folder.write("a.toml", typed);
        assert_eq!(folder.ok(line).out, clean);
    }
}

#[test]
fn a_baseline_may_have_been_through_other_tools() {
    let folder = folder();
    let rows =
        Vec::from_iter(BASELINE.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    for text in [
        Value::from(rows.clone()).to_string(),
        format!("{:#}", Value::from(rows.clone())),
        String::from_iter(rows.iter().map(|row| format!("{row:#}\n"))),
        format!("```json\n// Of Tuesday\n{BASELINE}```\n"),
        BASELINE.replace("\"node\":0", "\"node\":0.0").replace(":18,", ":18.0,"),
    ] {
        folder.write("a.jsonl", &text);
        let outcome = folder.run(STATS);
        assert_eq!(outcome.column("regression", "before_ns"), ["100000000"], "{}", outcome.err);
    }
    folder.write("a.jsonl", BASELINE.replace("\"name\":\"work\",", ""));
    folder.refuses(STATS, &["a.jsonl:2: missing field `name`"]);
    folder.write("a.jsonl", BASELINE.replace("\"work\",", "\"work\",,"));
    folder.refuses(STATS, &["a.jsonl:2: "]);
}
