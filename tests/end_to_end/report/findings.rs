//! The summary, and the way from an alarm or an anomaly to its place and its source line.

use super::{HEADLINE, Reader, SELECTED, beats};
use crate::program::Folder;

#[test]
fn an_alarm_comes_first_and_leads_to_its_place() {
    let (folder, reader) = (beats(), &mut Reader::new());
    assert_eq!(folder.run("report beats.csv --check a.medl -o a.html").status, Some(1));
    let checked = folder.run("check a.medl beats.csv --report b.html");
    assert_eq!(checked.out, folder.run("check a.medl beats.csv").out);
    assert!(folder.read("a.html") == folder.read("b.html"));

    reader.open(&folder, "a.html").sees(HEADLINE, "“pause” is violated: 1 alarm on node 4");
    reader.sees(".problem", "2 records lost on node 5").sees("#alarms summary", "at 0.350000 s");
    assert!(reader.pixels(".lanes canvas", "bad") > 0 && reader.pixels(".lanes canvas", "gap") > 0);
    reader.click("#alarms .finding > button").sees(SELECTED, "0.100000 beat seq=2");
    reader.sees(".inspector mark", "alarm pause[i] = beat[i] + 250ms;");
    assert!(reader.window().contains(&0.35));

    // Each run has its own lanes, and an alarm at the very end of one stays with it.
    folder.write("calm.csv", "time_ms,node,event\n0,4,beat\n100,4,beat\n");
    folder.run("report calm.csv beats.csv calm.csv --check a.medl --node 4 -o a.html");
    reader.open(&folder, "a.html").click(".headline button");
    reader.sees(".inspector", "node 4 of beats.csv").sees(SELECTED, "seq=2");
    assert_eq!(reader.texts("#nodes tbody tr").len(), 3);

    folder.ok("report calm.csv --check a.medl --allow-unexercised -o a.html");
    reader.open(&folder, "a.html").sees(HEADLINE, "a.medl holds");
}

#[test]
fn an_anomaly_leads_to_its_place_and_its_line() {
    let (folder, reader) = (Folder::empty(), &mut Reader::new());
    let run = |odd: u64| {
        let rounds = (0..200).flat_map(|round| {
            let steps =
                [("open", 1), (if round == odd { "retry" } else { "read" }, 2), ("close", 3)];
            steps.map(|(name, line)| {
                let time = round * 1_000_000_000 + line * 1_000_000;
                let place = format!(r#""node":2,"time_ns":{time},"file":"a.c","line":{line}"#);
                format!("{{\"kind\":\"event\",\"name\":\"{name}\",{place}}}\n")
            })
        });
        String::from_iter(rounds)
    };
    folder.write("run.jsonl", run(120));
    folder.write("good.jsonl", run(200));
    folder.write("a.c", "TRACE(open);\nif (busy) TRACE(retry); else TRACE(read);\nTRACE(close);\n");

    folder.ok("mine run.jsonl --cut marker:open --report a.html");
    folder.ok("report run.jsonl --mine --cut marker:open -o b.html");
    assert!(folder.read("a.html") == folder.read("b.html"));
    reader.open(&folder, "a.html").sees(HEADLINE, "The most unusual of");
    reader.sees("#anomalies ins", "retry").sees("#anomalies del", "read");
    reader.click("#anomalies .finding > button").sees(SELECTED, "120.001000 open");
    reader.sees(".inspector mark", "TRACE(");
    let window = reader.window();
    assert!(window.contains(&120.002) && window.end - window.start < 1.0, "{window:?}");

    folder.ok("report run.jsonl --mine -o a.html");
    reader.open(&folder, "a.html").sees(".problem", "cutting run.jsonl by");

    folder.ok("report run.jsonl --train good.jsonl --cut marker:open -o a.html");
    reader.open(&folder, "a.html").sees(HEADLINE, "1 sequence unlike the good run");

    folder.write("lines.txt", "open read close\n".repeat(40) + "open close read\n");
    folder.ok("mine lines.txt --report a.html");
    reader.open(&folder, "a.html").sees("#anomalies summary", "lines.txt:41");
    assert_eq!(reader.texts("nav a"), ["Summary", "Anomalies"]);
}
