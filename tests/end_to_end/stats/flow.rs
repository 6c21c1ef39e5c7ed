use super::of_table;
use crate::program::{Folder, Outcome};
use serde_json::{Value, json};

const HEADER: &str = "kind,time_ms,node,event,origin,seq,until_ms";

/// Node 2 sends through node 1, each 100 ms, and a hop takes 10 ms. `hops` says how many of its
/// three events each packet has.
fn packets(count: u64, modulus: u64, hops: impl Fn(u64) -> usize) -> Vec<String> {
    let packet = |number: u64| {
        let events = (0..).zip([(2, "send"), (1, "forward"), (0, "arrive")]).take(hops(number));
        events.map(move |(hop, (node, name))| {
            format!(",{},{node},{name},2,{},", number * 100 + hop * 10, number % modulus)
        })
    };
    (0..count).flat_map(packet).collect()
}

fn follow(rows: Vec<String>) -> Outcome {
    of_table(HEADER, rows, "--flow origin,seq")
}

fn fates(row: &Value) -> Value {
    json!([row["delivered"], row["lost"], row["unknown"]])
}

#[test]
fn a_lost_packet_is_told_with_its_last_hop_even_if_its_number_comes_again() {
    for (modulus, option) in [(2, "--wrap 2"), (12, "--wrap 12"), (256, ""), (65_536, "")] {
        let hops = |number| [3, 2, 1][usize::from(number == 5) + 2 * usize::from(number == 300)];
        let outcome =
            of_table(HEADER, packets(600, modulus, hops), &format!("--flow origin,seq {option}"));
        assert_eq!(outcome.err, "");
        let mut lost = outcome.rows("lost_packet");
        lost.sort_by_key(|it| it["time_ns"].as_u64());
        let lost = Value::from_iter(
            lost.iter().map(|it| json!([it["key"][1], it["node"], it["name"], it["time_ns"]])),
        );
        assert_eq!(
            lost,
            json!([
                [(5 % modulus).to_string(), 1, "forward", 510_000_000],
                [(300 % modulus).to_string(), 2, "send", 30_000_000_000_u64]
            ])
        );
        let [flow] = &outcome.rows("flow")[..] else { panic!() };
        assert_eq!((&flow["origin"], fates(flow)), (&2.into(), json!([598, 2, 0])));
        assert_eq!(
            json!([flow["latency"]["min_ns"], flow["latency"]["max_ns"]]),
            json!([20_000_000, 20_000_000])
        );
        let over_time = flow["over_time"].as_array().unwrap();
        assert_eq!(
            Value::from_iter(over_time.iter().map(|it| it["lost"].clone())),
            json!([1, 0, 0, 1, 0, 0])
        );
        assert_eq!(over_time[3]["time_ns"], 30_000_000_000_u64);
    }
}

#[test]
fn a_packet_that_is_sent_again_or_arrives_twice_is_one() {
    let rows = [
        ",0,2,send,2,7,",
        ",50,2,send,2,7,",
        ",60,0,arrive,2,7,",
        ",100,2,send,2,7,",
        ",110,0,arrive,2,7,",
    ];
    let flow = &follow(rows.map(String::from).into()).rows("flow")[0];
    assert_eq!((fates(flow), &flow["latency"]["mean_ns"]), (json!([1, 0, 0]), &60_000_000.into()));
}

#[test]
fn what_a_gap_or_the_end_may_hide_is_not_called_lost() {
    let mut rows =
        packets(100, 256, |number| if [10, 50, 80, 99].contains(&number) { 2 } else { 3 });
    let place = rows.iter().position(|row| row.starts_with(",5010,")).unwrap();
    rows.insert(place + 1, "gap,5015,0,,,,\ngap,5016,0,,,,5025".into());
    // With its start lost, a packet has no latency.
    rows.retain(|row| !row.starts_with(",7000,"));
    let outcome = follow(rows);
    let flow = &outcome.rows("flow")[0];
    assert_eq!((fates(flow), &flow["latency"]["count"]), (json!([96, 2, 2]), &95.into()));
    assert_eq!(outcome.rows("lost_packet")[0]["key"], json!(["2", "10"]));
}

#[test]
fn numbers_wrap_also_if_the_origin_is_an_address_or_its_clock_is_behind() {
    let rows = packets(1000, 256, |number| if number < 300 { 3 } else { 2 });
    let addressed = follow(
        rows.iter()
            .map(|row| row.replace("d,2,", "d,fe80::2,").replace("e,2,", "e,fe80::2,"))
            .collect(),
    );
    assert_eq!(fates(&addressed.rows("flow")[0]), json!([300, 689, 11]));

    let skewed = (0..1000).map(|it| {
        format!(",{},0,arrive,2,{2},\n,{},2,send,2,{2},", it * 100, it * 100 + 3, it % 256)
    });
    for fields in ["origin,seq", "seq"] {
        let outcome = of_table(HEADER, skewed.clone(), &format!("--flow {fields}"));
        let flow = &outcome.rows("flow")[0];
        assert_eq!((&flow["origin"], fates(flow)), (&2.into(), json!([1000, 0, 0])));
        assert!(outcome.err.contains("1000 packets arrive before they start"));
    }
    assert!(follow(packets(100, 8, |_| 3)).err.contains("--wrap 8"));
}

#[test]
fn a_latency_is_as_inexact_as_both_its_ends_and_never_negative() {
    let rows = ["8,0,arrive,2,7,1", "10,2,send,2,7,30"].map(String::from);
    let outcome = of_table("time_ms,node,event,origin,seq,error_ms", rows, "--flow origin,seq");
    let flow = &outcome.rows("flow")[0];
    assert_eq!(json!([flow["latency"]["max_ns"], flow["error_ns"]]), json!([0, 31_000_000]));
}

#[test]
fn a_wrong_field_or_sink_is_refused() {
    let folder = Folder::empty();
    folder.write("a.csv", format!("{HEADER}\n{}\n", packets(3, 256, |_| 3).join("\n")));
    folder
        .refuses("stats a.csv --flow origin,number", &["origin, number", "the fields origin, seq"]);
    folder.refuses("stats a.csv --flow origin,seq --sink 9", &["node 9", "--sink"]);
    folder.write("b.csv", format!("{HEADER}\n,0,2,send,2,1,\n"));
    folder.refuses("stats a.csv b.csv --flow origin,seq", &["a run of its own"]);
    let nearer = folder.ok("stats a.csv --flow seq --sink 1 --format jsonl").rows("flow");
    assert_eq!(
        json!([nearer[0]["origin"], nearer[0]["latency"]["mean_ns"]]),
        json!([2, 10_000_000])
    );
}
