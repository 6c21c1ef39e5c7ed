use super::{captures, of_table};
use serde_json::json;

#[test]
fn each_name_has_its_count_its_bytes_and_its_times_by_the_motes_own_clock() {
    let folder = captures(&[("a", "-DUSUAL")]);
    let outcome = folder.ok("stats a.mcap --format jsonl");
    assert_eq!(outcome.column("point", "name"), ["sample", "work", "beat"]);
    let [sample, work, beat] = &outcome.rows("point")[..] else { panic!() };
    let number = |value: &serde_json::Value| value.as_u64().unwrap();
    // An id, two bytes of time, and the arguments; a span has two records.
    for (row, bytes) in [(sample, 7), (work, 6), (beat, 3)] {
        assert_eq!(number(&row["bytes"]), bytes * number(&row["count"]), "{row}");
    }
    assert_eq!(number(&sample["count"]), 3 * number(&beat["count"]));
    assert!((sample["share"].as_f64().unwrap() - 0.7).abs() < 1e-9);
    assert!(number(&beat["period"]["mean_ns"]).abs_diff(100_000_000) < 10_000, "{beat}");
    assert!((1_000_000..1_030_000).contains(&number(&work["duration"]["min_ns"])), "{work}");
    assert_eq!(beat["duration"], json!(null));

    // What is not shown still has its share.
    let narrowed = folder.ok("stats a.mcap --name beat --format jsonl");
    assert_eq!(narrowed.rows("point"), std::slice::from_ref(beat));
}

#[test]
fn no_period_is_measured_across_a_gap_or_between_nodes() {
    let rows = [",0,1,a", ",5,2,a", ",10,1,a", ",40,1,a", "gap,41,1,", ",900,1,a", ",920,1,a"];
    let rows = of_table("kind,time_ms,node,event", rows.map(String::from), "").rows("point");
    let period = json!({ "count": 3, "mean_ns": 20_000_000, "jitter_ns": 8_164_966, "min_ns": 10_000_000, "max_ns": 30_000_000 });
    assert_eq!(
        json!([rows[0]["count"], rows[0]["period"], rows[0]["bytes"]]),
        json!([5, period, null])
    );
    assert_eq!(
        json!([rows[1]["node"], rows[1]["period"], rows[1]["share"]]),
        json!([2, null, 1.0])
    );
}

#[test]
fn each_column_of_a_wide_table_is_a_name() {
    let rows = (0..8).map(|time| format!("{time},{},{}", time % 2 == 0, time % 4 == 0));
    let only = of_table("time,p,q", rows.clone(), "--name q");
    assert_eq!((only.column("point", "name"), &*only.err), (vec!["q".into()], ""));
    let outcome = of_table("time,p,q", rows, "");
    assert_eq!(
        (outcome.column("point", "name"), outcome.column("point", "count")),
        (vec!["p".into(), "q".into()], vec!["4".to_owned(), "2".into()])
    );
}
