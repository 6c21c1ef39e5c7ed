use super::captures;
use crate::program::Folder;

/// The exit status, and what differs.
fn compare(folder: &Folder, line: &str) -> (i32, Vec<String>) {
    let outcome = folder.run(&format!("stats {line} --format jsonl"));
    let (status, differences) = (outcome.status.unwrap(), outcome.rows("regression"));
    assert_eq!(
        outcome.summary()["verdict"],
        ["holds", "violated", "", "inconclusive"][status as usize]
    );
    let spell =
        |it: &serde_json::Value| format!("{} {}", it["name"], it["measure"]).replace('"', "");
    (status, differences.iter().map(spell).collect())
}

#[test]
fn a_span_may_not_get_longer_and_a_period_may_not_change() {
    let folder =
        captures(&[("a", "-DUSUAL"), ("slow", "-DWORK_US=1100"), ("rare", "-DPERIOD_TICKS=11")]);
    folder.write("a.jsonl", folder.ok("stats a.mcap --format jsonl").out);
    folder.write("1.jsonl", include_str!("baseline-1.jsonl"));
    for baseline in ["a.mcap", "a.jsonl", "1.jsonl"] {
        let against = |run: &str| compare(&folder, &format!("{run} --baseline {baseline}"));
        assert_eq!(against("a.mcap"), (0, vec![]));
        assert_eq!(against("slow.mcap"), (1, vec!["work duration".into()]));
        assert_eq!(against("slow.mcap --tolerance 12%"), (0, vec![]));
        assert_eq!(against("slow.mcap --name beat"), (0, vec![]));
        assert_eq!(against("rare.mcap"), (1, vec!["work period".into(), "beat period".into()]));
    }
    assert_eq!(compare(&folder, "a.mcap --baseline slow.mcap").0, 0);
    assert_eq!(compare(&folder, "a.mcap --baseline rare.mcap").0, 1);
    folder.write("typed.jsonl", include_str!("baseline-1.jsonl").replacen("point", "Point", 1));
    folder.refuses("stats a.mcap --baseline typed.jsonl", &["typed.jsonl:1", r#"is "Point""#]);
    let text = folder.run("stats slow.mcap --baseline a.mcap").out;
    assert!(text.contains("REGRESSED  node 0  work: the duration was 1.0"), "{text}");
    assert!(text.ends_with(" has regressed or is missing\nverdict: violated\n"), "{text}");
}

#[test]
fn chance_is_no_regression_and_what_cannot_be_compared_does_not_hold() {
    let folder = Folder::empty();
    let table = |name: &str, times: &[u32], event: &str| {
        let rows = times.iter().map(|time| format!("{time},{event}\n"));
        folder.write(name, "time_ms,event\n".to_owned() + &String::from_iter(rows));
    };
    table("shaky.csv", &[0, 90, 200, 290, 400], "a");
    table("later.csv", &[0, 100, 220, 320, 440], "a");
    table("wild.csv", &[0, 10, 900, 910, 1800], "a");
    table("other.csv", &[0, 100, 200], "b");
    assert_eq!(compare(&folder, "later.csv --baseline shaky.csv").0, 0);
    assert_eq!(compare(&folder, "wild.csv --baseline shaky.csv").0, 1);
    assert_eq!(compare(&folder, "other.csv --baseline shaky.csv"), (3, vec!["a period".into()]));
    // An irregular period can fail and so can hold, but may be absent by chance.
    table("slow.csv", &[0, 5000, 10_000, 15_000, 20_000], "a");
    assert_eq!(compare(&folder, "slow.csv --baseline wild.csv").0, 1);
    assert_eq!(compare(&folder, "wild.csv --baseline wild.csv"), (0, vec![]));
    assert_eq!(compare(&folder, "other.csv --baseline wild.csv"), (3, vec![]));
    assert!(folder.ok("stats shaky.csv --baseline wild.csv").err.contains("may be chance"));

    assert!(
        folder
            .run("stats later.csv --baseline shaky.csv")
            .err
            .contains("(+10.0%), which may be chance")
    );
    // It stops, while another event goes on.
    folder.write("hang.csv", "time_ms,event\n0,a\n100,a\n200,a\n5000,b\n");
    assert_eq!(compare(&folder, "hang.csv --baseline shaky.csv"), (3, vec!["a period".into()]));
    assert_eq!(compare(&folder, "hang.csv --baseline hang.csv").0, 0);

    folder.write("table.txt", folder.ok("stats shaky.csv").out);
    folder.refuses("stats shaky.csv --baseline table.txt", &["--format jsonl"]);
    folder.write("bad.jsonl", "\n{\"kind\":\"point\",\"node\":0}");
    folder.refuses("stats shaky.csv --baseline bad.jsonl", &["bad.jsonl:2", "save it again"]);
    folder.refuses("stats shaky.csv --baseline none.mcap", &["none.mcap"]);
    folder.refuses("stats shaky.csv --baseline later.csv --tolerance 5", &["as in 5%"]);
}

#[test]
fn what_is_wrong_with_a_baseline_is_named() {
    let folder = Folder::empty();
    folder.write("a.csv", "time,event\n0,a\n1,a\n2,a\n");
    let saved = folder.ok("stats a.csv --format jsonl").out;
    folder.write("whole.jsonl", &saved);
    let whole = folder.ok("stats a.csv --baseline whole.jsonl");
    assert!(whole.out.contains("the baseline's one time has not regressed"), "{whole:?}");
    assert!(!whole.err.contains("cut off"), "{whole:?}");
    folder.write("short.jsonl", saved.lines().next().unwrap());
    let told = folder.ok("stats a.csv --baseline short.jsonl").err;
    assert!(told.contains("warning: short.jsonl has no `summary` row"), "{told}");
    for rest in ["whole.jsonl --name b", "a.csv --name b", "whole.jsonl --node 9"] {
        let line = format!("stats a.csv --baseline {rest}");
        folder.refuses(&line, &["its names: a;", "help: correct --name or --node"]);
    }
    for (name, status) in [("whole.jsonl", 0), ("a.csv", 2)] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, &folder.read(name)).unwrap();
        drop(writer);
        let mut command = folder.command("stats a.csv --baseline /dev/stdin");
        let ended = command.stdin(reader).output().unwrap();
        let told = String::from_utf8(ended.stderr).unwrap();
        assert_eq!(
            (ended.status.code(), told.contains("from a pipe")),
            (Some(status), status == 2)
        );
    }
}
