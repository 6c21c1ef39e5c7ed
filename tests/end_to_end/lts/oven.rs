//! `examples/gas-oven`, as a model and as firmware.

use super::{folder, property, size, words};
use crate::checking::{expect, mirror};
use crate::program::{Folder, Outcome};
use serde_json::json;

fn table(outcome: &Outcome) -> Vec<String> {
    let steps = outcome.rows("step").into_iter().filter(|row| row["property"] == "SP2");
    steps.map(|row| ["flat", "composed", "reduced"].map(|it| size(&row[it])).join(" ")).collect()
}

#[test]
fn the_faulty_oven_has_these_sizes_and_violates_both_properties() {
    let folder = folder();
    let outcome = expect(&folder, "violated", "lts check oven.lts --process FAULTY -o bad.jsonl");
    let sizes =
        ["3 (4) 3 (4) 1 (2)", "15 (28) 5 (8) 4 (6)", "15 (28) 4 (6) 2 (3)", "21 (37) 2 (3) 2 (3)"];
    assert_eq!(table(&outcome), sizes);
    assert_eq!(words(&property(&outcome, "SP1")["trace"]), "gon con gon von noflame con");
    assert_eq!(words(&property(&outcome, "SP2")["trace"]), "gon con gon von noflame con von");
    assert_eq!(property(&outcome, "deadlock")["verdict"], "holds");

    // The traces are runs like any other: of the faulty oven, and not of the fixed one.
    let replayed = folder.ok("replay bad.jsonl --node SP1 --format jsonl");
    assert_eq!(replayed.column("event", "name").join(" "), "gon con gon von noflame con");
    assert_eq!(replayed.rows("event")[3]["args"], json!({ "CONTROLLER(0)": "O2", "VALVE": "V1" }));
    folder.ok("report bad.jsonl -o bad.html");
    expect(&folder, "holds", "lts conform oven.lts bad.jsonl --process FAULTY");
    expect(&folder, "violated", "lts conform oven.lts bad.jsonl --process FIXED");
}

#[test]
fn the_fixed_oven_has_these_sizes_and_holds_in_any_order() {
    let folder = folder();
    let outcome = expect(&folder, "holds", "lts check oven.lts --process FIXED --require-covered");
    let sizes =
        ["3 (4) 3 (4) 1 (2)", "15 (28) 5 (8) 4 (6)", "15 (28) 4 (6) 2 (2)", "15 (28) 2 (2) 2 (2)"];
    assert_eq!(table(&outcome), sizes);
    assert_eq!(outcome.column("property", "name"), ["deadlock", "SP2", "SP1"]);

    let ordered = expect(&folder, "holds", "lts check oven.lts --order VALVE,SENSOR,MOBILE,MEDIA");
    assert_eq!(words(&ordered.summary()["order"]), "VALVE SENSOR MOBILE MEDIA CONTROLLER(1)");
    assert_eq!(table(&ordered)[0], "2 (8) 2 (8) 1 (4)");
    let flat = expect(&folder, "holds", "lts check oven.lts --flat");
    assert_eq!(size(&flat.rows("lts")[0]), "15 (28)");
}

fn with_firmware() -> Folder {
    let folder = folder();
    mirror(&folder, "examples/gas-oven");
    std::fs::create_dir_all(folder.path("target/avr")).unwrap();
    for (name, build) in xtask::c::Build::examples().unwrap() {
        if name.starts_with("gas-oven") {
            folder.copy(&build.run().unwrap(), &format!("target/avr/{name}"));
        }
    }
    folder
}

#[track_caller]
fn assert_caught(outcome: &Outcome) {
    let [alarm] = &outcome.rows("alarm")[..] else { panic!("{outcome:#?}") };
    let event = alarm["events"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&event["name"], &event["file"]),
        (&json!("con"), &json!("examples/gas-oven/main.c"))
    );
    let source = include_str!("../../../examples/gas-oven/main.c");
    let line = source.lines().nth(event["line"].as_u64().unwrap() as usize - 1);
    assert_eq!(line.unwrap().trim(), "MOTETRACE(con);");
    assert!(alarm["reason"].as_str().unwrap().ends_with("the model allows voff"), "{alarm}");
    assert_eq!(outcome.rows("coverage")[0]["followed"], 12);
}

#[test]
fn the_faulty_firmware_is_caught_in_a_capture_and_the_fixed_one_conforms() {
    let folder = with_firmware();
    folder.ok("sim examples/gas-oven/network.toml --duration 2s -o faulty.mcap");
    assert_caught(&expect(&folder, "violated", "lts conform oven.lts faulty.mcap --process FIXED"));
    expect(&folder, "holds", "lts conform oven.lts faulty.mcap --process FAULTY");
    // A window begins in any state, and this one has only what the fixed oven can do too.
    expect(&folder, "holds", "lts conform oven.lts faulty.mcap --process FIXED --since 1.55s");

    folder.ok("sim examples/gas-oven/fixed.toml --duration 2s -o fixed.mcap");
    let fixed = expect(&folder, "holds", "lts conform oven.lts fixed.mcap --process FIXED");
    let missed = fixed.rows("transition").into_iter().filter(|it| it["covered"] != "yes");
    let missed = missed.map(|it| json!([it["from"], it["label"], it["to"]]));
    assert_eq!(Vec::from_iter(missed), [json!(["O0", "coff", "O0"])]);
}

#[test]
fn the_faulty_firmware_is_caught_live_on_a_port() {
    let folder = with_firmware();
    let mut mote = folder.start("sim examples/gas-oven/network.toml --pty --wait");
    let line = format!("lts conform oven.lts {} --elf target/avr/gas-oven.elf", mote.port());
    assert_caught(&expect(&folder, "violated", &format!("{line} --fail-fast --duration 60s")));
}
