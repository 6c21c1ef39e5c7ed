//! The examples give the results that their papers and their comments claim.

use super::{assert_has, events, example, expect};

#[test]
fn needham_schroeder_falls_to_lowes_attack_and_his_fix_holds() {
    let outcome = expect(&example("needham-schroeder"), "", "violated holds holds");
    let attack = [
        "A send Opening",
        "B forge Opening",
        "B send Answer",
        "A deliver Answer",
        "A send Closing",
        "B forge Closing",
    ];
    assert_eq!(events(&outcome, &["send", "forge", "deliver", "replay"]), attack);
    let first = outcome.rows("event").into_iter().find(|row| row["name"] == "send").unwrap();
    assert_eq!(first["args"]["am_destination"], 3);

    let outcome = expect(&example("needham-schroeder-lowe"), "", "holds holds holds");
    assert_eq!(outcome.err, "");
}

#[test]
fn hop_by_hop_accepts_an_honest_report_and_no_false_one_with_three_captured() {
    assert_eq!(expect(&example("hop-by-hop"), "", "holds holds holds").err, "");
}

#[test]
fn hop_by_hop_falls_to_the_whole_cluster_and_to_a_lax_base_station() {
    let (folder, options) = (example("hop-by-hop"), "--objective filtered");
    // Trying every set of forwarders again would only take time.
    let top = String::from_utf8(folder.read("App.nc")).unwrap();
    folder.write("App.nc", top.replace("U1, U2, U3, U4, U5, U6, U7, U8;", "U1;"));
    let outcome = expect(&folder, &format!("{options} -DCAPTURES=4"), "violated holds");
    assert_eq!(
        events(&outcome, &["capture", "forge"]),
        ["V1 capture", "V2 capture", "V3 capture", "CH capture", "BS forge Data"]
    );
    let call = outcome.rows("event").into_iter().rfind(|row| row["name"] == "call").unwrap();
    let source = String::from_utf8(folder.read("SensorM.nc")).unwrap();
    assert_has(
        source.lines().nth(call["line"].as_u64().unwrap() as usize - 1).unwrap(),
        &["call Leds.greenOn()"],
    );

    let outcome = expect(&folder, &format!("{options} -DLAX"), "violated holds");
    assert_eq!(events(&outcome, &["capture"]), ["V1 capture", "V2 capture", "V3 capture"]);

    // The code changes, and the annotation does not.
    folder
        .write("SensorM.nc", source.replace("for (i = 0; i < CHECKED", "for (i = 2; i < CHECKED"));
    let outcome = expect(&folder, &format!("{options} --sweep"), "violated holds");
    assert_eq!(events(&outcome, &["capture"]), ["V3 capture", "CH capture"]);
}

#[test]
fn the_papers_annotation_is_read_as_printed_and_its_objective_is_warned_of() {
    let folder = example("ping-ack");
    let meant = "--with [](A.snd(Ping)->[]!Intruder.knowsData)";
    let outcome = expect(&folder, meant, "holds violated holds");
    assert_has(
        &outcome.err,
        &["can hold although the secret leaks", "[] !Intruder.knowsData", "is vacuous"],
    );
}

#[test]
fn an_overflow_and_a_race_are_found_and_their_fixes_hold() {
    let outcome = expect(&example("millivolts"), "", "violated holds");
    assert_has(&outcome.out, &["millivolts = value * FULL_SCALE_MV / 1024;"]);
    expect(&example("millivolts"), "-DFIXED", "holds holds");

    let outcome = expect(&example("tally"), "", "violated holds");
    assert_eq!(
        events(&outcome, &["Pulse.fired", "collect"]),
        ["App Pulse.fired", "App collect", "App Pulse.fired"]
    );
    expect(&example("tally"), "-DFIXED", "holds holds");
}

#[test]
fn a_protocol_of_over_a_thousand_lines_holds_and_its_planted_bug_is_found() {
    let folder = example("dissemination");
    let outcome = expect(&folder, "--objective monotonic", "holds holds");
    assert!(
        outcome.summary()["lines"].as_u64().unwrap() > 1000 && !outcome.err.contains("warning"),
        "{}",
        outcome.err
    );
    let outcome = expect(&folder, "--objective monotonic -DROLLBACK", "violated holds");
    assert_eq!(events(&outcome, &["capture", "forge"]), ["Relay capture", "Far forge Manifest"]);
}
