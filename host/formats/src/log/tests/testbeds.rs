use super::{Detection, Format, Testbed, detect, gives};

#[test]
fn iotlab_counts_from_its_first_line_and_a_closed_connection_is_a_gap() {
    gives(
        b"1700000000.1;Aggregator started\n1700000001.5;m3-2;\x02a;\xFF\rGO\n\
          \x1b[32m1700000001.75;node-a8-1;Tracepoint reached ID 23\x1b[0m\r\n\
          1700000002;m3-2;Connection closed\n1700000003;Stopping\n",
        &[r#"0 m3-2 "\u{2}a;ÿ""#, "0 m3-2 GO", "250 node-a8-1 tp23", "500 m3-2 gap None None Link"],
        &[],
    );
    let iotlab = Detection::Log(Format::Testbed(Testbed::IotLab));
    assert_eq!(detect(b"1700000001.5;m3-2;\x02", false), iotlab);
}

#[test]
fn flocklabs_groups_are_merged_however_they_are_saved() {
    for bytes in [
        &b"# timestamp,observer_id,node_id,direction,output\n1700000001.5,9,4,r,a, \xFC\n\
           1700000002,9,4,w,go\n1700000001,8,7,r,ok\0\n"[..],
        b"1700000001.5,  9,4,r,a, \xC3\xBC\r1700000002,9,4,w,go\r1700000001,8,7,r,ok",
        b"\xEF\xBB\xBFTest 12;;;;\r\nTimestamp;Observer ID;Node ID;Direction;Output\r\n;;;;\r\n\
          1700000001,5;9;4;r;a, \xFC\r\n1700000002;9;4;w;go\r\n1700000001;8;7;r;ok\r\n",
        b"\"1700000001.5\",\"9\",\"4\",\"r\",\"a, \xFC\"\n1700000002,9,4,w,go\n1700000001,8,7,r,ok\n",
    ] {
        gives(bytes, &["0 7 ok", "500 4 \"a, ü\"", r#"1000 4 serial_input text=Text("go")"#], &[]);
    }
}

#[test]
fn coojas_times_are_as_exact_as_their_last_digit() {
    for text in [
        "-- Log Listener [a]: Started at noon\n01:07.388\tID:4\ttime\n",
        "0:01:07.388\tID:4\ttime",
        "01:07,388;id:4;time\n",
        "\"01:07.388\",\"ID:4\",\"time\"\n",
        // The tests' clock has 1 kHz.
        "67388\tID:4\ttime\n",
        "Random seed: 1\n67388 4 time\n",
        "Starting COOJA logger\n67388:4:time\n",
    ] {
        gives(text, &["67388±1 4 time"], &[]);
    }
    gives("Random seed: 1\n5 ID:4 a\nTEST OK\n", &["5±1 4 a"], &["f:3: ", "1 in all"]);
}

#[test]
fn a_damaged_line_is_a_gap_even_if_it_is_the_first() {
    gives(
        "00:01.000\tID:1\ta\n00:0\n00:03.000\tID:1\tb\n",
        &["1000±1 1 a", "1000 1 gap Some(3000.0) None Unreadable", "3000±1 1 b"],
        &["f:2: ", "no time and node", "1 line of f"],
    );
    gives(
        "01.5;m3-1;a\n1700000002;m3-1;b\n",
        &["0 m3-1 gap Some(0.0) None Unreadable", "0 m3-1 b"],
        &["f:1: "],
    );
}

#[test]
fn a_table_or_a_motes_text_is_no_testbeds() {
    assert_eq!(detect(b"time;node;event\n1700000000;m3-1;a\n", true), Detection::Log(Format::Csv));
    for text in ["12 ID:4 sent\n", "12;m3-1;a\n", "1700000000;4;5\n"] {
        assert_eq!(detect(text.as_bytes(), true), Detection::Other, "{text}");
    }
}
