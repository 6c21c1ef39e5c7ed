//! PEDL on firmware that has no trace points.

use super::{add, alarms, expect};
use crate::program::Folder;
use serde_json::json;
use xtask::c::Build;

const SIM: &str = "sim a.elf --board micaz --duration 100ms --check a.medl";

fn folder(pedl: &str, medl: &str) -> Folder {
    let (folder, build) = (Folder::empty(), Build::new("tests/end_to_end/checking/plain.c"));
    add(&folder, "a.elf", build.without_library().flag("-gdwarf-2"));
    folder.write("a.pedl", pedl);
    folder.write("a.medl", medl);
    folder
}

#[test]
fn a_functions_arguments_and_results_are_fields() {
    let pedl = "event called = enter(doubled);
                event large = exit(doubled) when return > 6;
                condition busy = inside(doubled);";
    let medl = "var int sum = 0; called -> { sum = sum + called.x; }
                var int spans = 0; end(busy[0]) -> { spans = spans + 1; }
                alarm too_large[i] = large[i];";
    let outcome = expect(&folder(pedl, medl), "violated", SIM);
    assert_eq!(alarms(&outcome), ["too_large 0"; 2]);
    assert_eq!(outcome.summary()["vars"], json!({ "sum": 15, "spans": 5 }));
}

#[test]
fn a_variable_is_watched_and_the_capture_keeps_its_writes() {
    let pedl = "watch level; condition low = level < 7; event written = write(level);";
    let medl = "property stays_low[i] = low[i];
                var int last; written -> { last = written.value; }";
    let folder = folder(pedl, medl);
    let outcome = expect(&folder, "violated", &format!("{SIM} -o run.mcap"));
    assert_eq!(alarms(&outcome), ["stays_low 0"]);
    assert_eq!(outcome.rows("alarm")[0]["events"][0]["args"]["value"], 8);
    assert_eq!(outcome.summary()["vars"]["last"], 10);
    let stored = expect(&folder, "violated", "check a.medl run.mcap");
    assert_eq!(stored.rows("alarm"), outcome.rows("alarm"));
}

#[test]
fn a_printed_line_is_an_event_with_its_groups_as_fields() {
    let pedl = r"event oops = text('assert failed: line (?<line>\d+)');";
    let folder = folder(pedl, "const LINE = 42; alarm failed[i] = oops[i] when oops.line == LINE;");
    assert_eq!(alarms(&expect(&folder, "violated", SIM)), ["failed 0"]);
    expect(&folder, "holds", &format!("{SIM} --set LINE=43"));
}
