use super::{beats, having, read, story};
use crate::program::{Folder, Outcome};
use serde_json::{Value, json};

fn tables<const N: usize>(folder: &Folder, names: [&str; N]) -> [Value; N] {
    read("tests/read_table.py", folder, names)
}

fn fields<'a>(rows: impl IntoIterator<Item = &'a Value>, names: &[&str]) -> Vec<Value> {
    let picked = |row: &Value| Value::from_iter(names.iter().map(|name| row[name].clone()));
    rows.into_iter().map(picked).collect()
}

fn items(outcome: &Outcome) -> Vec<Value> {
    let rows = outcome.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row["kind"] != "summary").collect()
}

#[test]
fn a_csv_reads_back_as_the_same_items() {
    let folder = story();
    folder.ok("export run.mcap -o run.csv");
    let [run, back] =
        ["mcap", "csv"].map(|end| folder.ok(&format!("replay run.{end} --format jsonl")));
    assert_eq!(back.err, "");
    let mut expected = items(&run);
    let text = expected.iter_mut().find(|row| row["kind"] == "text").unwrap();
    text["text"] = "'=1+1\\x1b[2J".into();
    assert_eq!(items(&back), expected);

    // As earlier releases wrote it, and as someone may leave it who has removed the first row.
    let table = String::from_utf8(folder.read("run.csv")).unwrap();
    let is_item = |line: &&str| {
        !["run,", "member,", "heard,", "summary,"].iter().any(|it| line.starts_with(it))
    };
    let old = String::from_iter(table.split_inclusive('\n').filter(is_item));
    let old = old.replace("\nboot,", "\n# boot,").replace("\ntext,", "\n# text,");
    let headless =
        String::from_iter(table.split_inclusive('\n').filter(|it| !it.starts_with("run,")));
    expected.retain(|row| row["kind"] == "event" || row["kind"] == "gap");
    let names = ["kind", "node", "time_ns", "error_ns", "name", "until_ns", "lost", "where"];
    for table in [old, headless] {
        folder.write("plain.csv", table);
        let plain = folder.ok("replay plain.csv --format jsonl");
        assert_eq!((fields(&items(&plain), &names), &*plain.err), (fields(&expected, &names), ""));
    }
}

#[test]
fn duckdb_finds_every_item_in_both_tables() {
    let folder = story();
    folder.ok("export run.mcap -o run.csv");
    folder.ok("export run.mcap -o run.parquet");
    let replay = folder.ok("replay run.mcap --format jsonl");
    let [csv, parquet] = tables(&folder, ["run.csv", "run.parquet"]);
    let names = ["node", "time_ns", "error_ns", "until_ns", "lost", "phase", "cycles", "line"];
    for table in [&csv, &parquet] {
        let is_item = |row: &&Value| row.get("about").is_none();
        let rows = table["rows"].as_array().unwrap().iter().filter(is_item);
        assert_eq!(fields(rows, &names), fields(&items(&replay), &names));
        assert_eq!(having(&table["rows"], "event", "sample")[0]["volts"], 0.1);
    }
    assert_eq!(having(&csv["rows"], "kind", "text")[0]["text"], "'=1+1\\x1b[2J");
    assert_eq!(having(&parquet["rows"], "kind", "text")[0]["text"], "=1+1\x1b[2J");
    assert_eq!(having(&parquet["rows"], "event", "sample")[0]["head"], json!([0, 30]));
    let types = fields([&parquet["types"]], &["node", "event", "volts", "head"]);
    assert_eq!(types, [json!(["BIGINT", "VARCHAR", "DOUBLE", "BLOB"])]);
    assert_eq!(parquet["summary"], replay.summary());
}

#[test]
fn a_columns_type_fits_all_its_values_and_alarms_are_rows() {
    let folder = beats();
    let header = "time,node,event,on,big,mixed,Kind";
    folder.write(
        "a.csv",
        format!("{header}\n1,4,a,true,18446744073709551615,1,x\n2,roof,a,,1,b,y\n"),
    );
    folder.ok("export a.csv -o a.parquet");
    folder.ok("export a.csv --node 9 -o empty.parquet");
    let outcome = folder.run("export beats.csv beats.csv --check a.medl -o beats.parquet");
    assert_eq!(outcome.status, Some(1), "{}", outcome.err);
    let [a, empty, beats] = tables(&folder, ["a.parquet", "empty.parquet", "beats.parquet"]);
    let rows = fields(a["rows"].as_array().unwrap(), &["node", "on", "big", "mixed", "arg_Kind"]);
    assert_eq!(rows, [json!(["4", true, u64::MAX, "1", "x"]), json!(["roof", null, 1, "b", "y"])]);
    assert_eq!((&empty["rows"], &empty["types"]["time_ns"]), (&json!([]), &json!("BIGINT")));
    let names = ["run", "event", "node", "time_ns", "certain", "file"];
    let expected = [1, 2].map(|run| json!([run, "pause", 4, 350_000_000, true, "a.medl"]));
    assert_eq!(fields(having(&beats["rows"], "kind", "alarm"), &names), expected);
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_a_terminal() {
    let folder = Folder::empty();
    let cells = [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("-2", "-2"),
        ("a#b", "\"a#b\""),
        ("\"a;=1\t+b\"", "\"a;'=1\t'+b\""),
        ("\"a\n=\"\"b\"\",\"", "\"a\\x0a=\"\"b\"\",\""),
        ("a\u{9b}2J\x1b[2J", "a\\x9b2J\\x1b[2J"),
    ];
    let rows = String::from_iter(cells.map(|(cell, _)| format!("0,+n,=e,{cell}\n")));
    folder.write("a.csv", format!("time,node,event,=x\n{rows}"));
    let rows = String::from_iter(cells.map(|(_, cell)| format!("event,0,'+n,'=e,,,,0,{cell}\n")));
    let expected = format!("kind,time_ns,node,event,until_ns,lost,where,error_ns,arg_=x\n{rows}");
    assert_eq!(folder.ok("export a.csv -o - --format csv").out, expected);
    let jsonl = folder.ok("export a.csv -o - --format jsonl");
    assert!(!jsonl.out.contains(['\u{9b}', '\x1b']));
    assert_eq!(items(&jsonl), items(&folder.ok("replay a.csv --format jsonl")));
}

#[test]
fn jsonl_is_what_replay_and_check_print() {
    let folder = beats();
    let narrowed = [
        r#"{"kind":"run","time_ns":50000000,"captured":false,"midway":true}"#,
        r#"{"kind":"only","node":4}"#,
        r#"{"kind":"end"}"#,
    ];
    for (options, outline) in
        [("", &[][..]), ("--node 4 --since 50ms", &narrowed), ("--name none", &[])]
    {
        let printed = folder.ok(&format!("replay beats.csv --format jsonl {options}"));
        let exported = folder.ok(&format!("export beats.csv -o - --format jsonl {options}"));
        let (added, rest): (Vec<_>, Vec<_>) =
            exported.out.lines().partition(|row| outline.contains(row));
        assert_eq!((&added[..], rest), (outline, printed.out.lines().collect()));
        assert_eq!(exported.err, printed.err);
    }
    let checked = folder.run("check a.medl beats.csv --name * --format jsonl");
    assert_eq!(folder.run("export beats.csv --check a.medl -o a.jsonl").status, Some(1));
    assert_eq!(String::from_utf8(folder.read("a.jsonl")).unwrap(), checked.out);
    assert_eq!(checked.column("alarm", "name"), ["pause"]);
}

#[test]
fn a_table_that_would_be_too_wide_is_refused() {
    let folder = Folder::empty();
    let names = String::from_iter((0..4097).map(|n| format!(",a{n}")));
    folder.write("a.csv", format!("time{names}\n0{}\n", ",1".repeat(4097)));
    folder.refuses("export a.csv -o a.parquet", &["`a4096`", "help: ", "JSONL"]);
}
