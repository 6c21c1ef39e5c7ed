//! Inputs that are empty, untimed, wide, long or odd.

use super::{HEADLINE, Reader, SELECTED};
use crate::program::Folder;
use serde_json::json;

#[test]
fn runs_of_any_shape_make_a_page() {
    let (folder, reader) = (Folder::empty(), &mut Reader::new());
    folder.write("empty.csv", "time_ms,node,event\n");
    folder.ok("report empty.csv -o a.html");
    reader.open(&folder, "a.html").sees(HEADLINE, "No node was heard");
    assert_eq!(reader.texts("nav a"), ["Summary"]);

    folder.write("plain.txt", "start\nsome words\nfail\nstop\n");
    folder.write("a.medl", "alarm failed = fail;\n");
    folder.run("report plain.txt --check a.medl -o a.html");
    reader.open(&folder, "a.html").sees("#timeline", "has no times").click(".headline button");
    reader.sees(SELECTED, "#3 fail").press("ArrowLeft").sees(SELECTED, "#2 some words");

    // The node m3-007 stops after 20 s of 60.
    let all = (0..60).flat_map(|second| (0..250).map(move |node| (second, node)));
    let rows = all.filter(|&(second, node)| node != 7 || second <= 20);
    let rows = rows.map(|(second, node)| format!("{second},m3-{node:03},beat,{node}\n"));
    folder.write("many.csv", format!("time_s,node,event,id\n{}", String::from_iter(rows)));
    folder.ok("report many.csv -o a.html");
    reader.open(&folder, "a.html").sees(HEADLINE, "Nothing more from node m3-007");
    assert_eq!(reader.texts("#nodes tbody tr").len(), 250);
    reader.click("#nodes tbody tr:last-child button").sees(SELECTED, "beat id=249");
    assert_eq!(reader.ask("document.querySelector('.lanes').scrollTop > 4000"), true);
    reader.0.resize(400, 800).unwrap();
    reader.0.settle().unwrap();
    assert_eq!(reader.ask("document.documentElement.scrollWidth <= 400"), true);

    let limited = folder.ok("report many.csv --max-items 1000 -o a.html");
    assert!(limited.err.contains("only the first 1000 of 14961 items"), "{}", limited.err);
    reader.open(&folder, "a.html").sees("#timeline .banner", "first 1,000 of 14,961 items");
    reader.sees("#summary .banner", "--since 4000ms").sees(".totals", "events 14,961");

    folder.write("a.medl", "alarm each[i] = beat[i];\n");
    folder.run("report many.csv --check a.medl --max-items 100 --until 4s -o a.html");
    reader.open(&folder, "a.html").sees(HEADLINE, "1,000 alarms").sees("#alarms", "first 500");
    reader.sees("#timeline .banner", "Only the first 500 of 1,000 alarms are marked");

    folder.ok("report many.csv --node m3-003 --since 10s --until 20s -o a.html");
    reader.open(&folder, "a.html").sees(".totals", "nodes 1 length 10.000 s events 10");
}

#[test]
fn text_from_a_mote_stays_text_and_numbers_stay_exact() {
    let (folder, reader) = (Folder::empty(), &mut Reader::new());
    let markup = "</script><!--<script><img src=x onerror=document.title=1>@@script@@&lt;\"'";
    let arguments = json!({ markup: markup, "big": u64::MAX, "low": -(1i64 << 49), "half": -0.5 });
    let event = |time_ns: u64| {
        json!({
            "kind": "event", "node": markup, "time_ns": time_ns, "name": markup, "args": arguments,
            "file": "<u>.c", "line": 1,
        })
    };
    let text = format!("\x1b[2J\u{202e}{markup}");
    let text = json!({ "kind": "text", "node": markup, "time_ns": 3000, "text": text });
    folder.write("<i>.jsonl", format!("{}\n{}\n{text}\n", event(1000), event(2000)));
    folder.write("<u>.c", markup);
    folder.ok("report <i>.jsonl -o a.html");

    reader.open(&folder, "a.html").click("#nodes tbody button").sees("#nodes", markup);
    reader.sees(SELECTED, &format!("{markup}={markup}")).sees(".inspector mark", markup);
    for number in ["big=18446744073709551615", "low=-562949953421312", "half=-0.5"] {
        reader.sees(SELECTED, number);
    }
    reader.press("End").sees(SELECTED, &format!(r"\u202e{markup}"));
    reader.sees("#timing h3", markup).sees("#arguments h3", markup).sees("h1", "<i>.jsonl");
    assert_eq!(reader.ask("document.title"), "<i>.jsonl · motetrace");
    assert_eq!(reader.ask("document.querySelectorAll('img, i, u').length"), 0);
    assert_eq!(reader.ask("document.scripts.length"), 1);
}
