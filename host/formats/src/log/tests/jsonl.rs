use super::{Detection, Format, detect, gives, in_pieces};

#[test]
fn other_peoples_keys_mean_what_columns_do() {
    gives(
        r#"Run 4
           {"Time (ms)": 2.5, "mote": "sink", "event": "rx", "error": "crc", "radio": {"rssi": -70}}

           {"name": "tx", "node_id": 4.0, "time": "0:00:00.001", "args": {"b": [1, 2], "a": NaN}}
           {"t": 3e-3, "node": 4, "msg": "Tracepoint reached ID 23\n"}
           {"kind": "gap", "time_ms": 4, "node": 4, "until": 6, "lost": 2}
           {"cycles": 7, "p": true, "q": null}"#,
        &[
            "1 4 tx b=Bytes([1, 2]) a=F32(NaN)",
            r#"2.5 sink rx error=Text("crc") radio_rssi=Integer(-70)"#,
            "3 4 tp23",
            "4 4 gap Some(6.0) Some(2) Link",
            r#"7 0 row p=Bool(true) q=Text("") #7"#,
        ],
        &[],
    );
}

#[test]
fn unix_times_keep_their_digits_and_kind_may_be_an_argument() {
    gives(
        "[\n{\"time\":1798207500.000000001,\"kind\":\"x\",\"name\":\"a\"},\n\
         {\"time\":\"2026-12-25T14:05:01Z\",\"kind\":\"y\",\"name\":\"b\"}\n]\n",
        &[r#"0 0 a kind=Text("x")"#, r#"999.999999 0 b kind=Text("y")"#],
        &[],
    );
}

#[test]
fn our_rows_keep_their_order_and_what_is_unknown_is_ignored() {
    let long = format!("{{\"kind\":\"summary\",\"x\":\"{}\"}}", "x".repeat(70_000));
    gives(
        r#"{"kind":"future"}
           {"kind":"event","node":2,"time_ns":5000000,"name":"b","args":{"z":1,"a":2},"new":[{}]}
           {"kind":"alarm","node":2,"time_ns":5000000,"name":"x"}
           {"kind":"text","node":1,"time_ns":5000000,"text":"cut"}
           {"kind":"event","node":3,"time_ns":1000000,"name":"c","phase":"exit","late":true}
"#
        .to_owned()
            + &long,
        &["5 2 b z=Integer(1) a=Integer(2)", "5 1 \"cut\"", "1 3 Exit c late"],
        &[],
    );
}

#[test]
fn an_unreadable_line_is_a_gap_of_its_node_or_else_of_all() {
    gives(
        r#"{"kind":"event","node":1,"time_ns":1000000,"name":"a"}
           {"kind":"event","node":1,"time_ns":-2,"name":"a"}
           {"kind":"event","node":1,"time_ns":3000000,"name":"a"}
           {"kind":"event","no"#,
        &["1 1 a", "1 1 gap Some(3.0) Some(1) Unreadable", "3 1 a", "3 1 gap None None Unreadable"],
        &["f:2: ", "`time_ns` is `-2`", "f:4: ", "no JSON object", "2 lines of f"],
    );
    gives("[\n  {\n    \"time\": 1\n  }\n]\n", &[], &["f:2: ", "it has no others"]);
}

#[test]
fn a_summary_shows_missing_events_and_ends_the_run() {
    let run =
        "{\"kind\":\"event\",\"time_ns\":0,\"name\":\"a\"}\n{\"kind\":\"summary\",\"events\":3}\n";
    gives(run, &["0 0 a"], &["f:2: the run had 3 events, but the file has 1"]);
    let error = in_pieces(Format::Jsonl, run.repeat(2).as_bytes(), 9).unwrap_err();
    assert_eq!(error.message, "f:3: a second run begins here");
}

#[test]
fn a_motes_own_json_is_text() {
    for text in ["{\"t\":21.5,\"h\":40}\n", "{\"light\":3}\n", "{time,p}\n"] {
        assert_eq!(detect(text.as_bytes(), true), Detection::Other, "{text}");
    }
}
