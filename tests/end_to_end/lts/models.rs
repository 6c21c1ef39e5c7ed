//! Writing, comparing and slicing models, and what the commands refuse.

use super::{folder, size_after, words};
use crate::checking::expect;
use std::process::Command;

#[test]
fn what_is_written_as_aut_can_be_compared_and_imported() {
    let folder = folder();
    folder.ok("lts reduce oven.lts --process FAULTY --keep von,voff --by weak-trace -o bad.aut");
    assert_eq!(size_after(&folder, "stats bad.aut"), "2 (3)");
    let line = "lts compare bad.aut oven.lts --process FAULTY --keep von,voff --by";
    expect(&folder, "holds", &format!("{line} weak-trace"));
    expect(&folder, "violated", &format!("{line} strong"));
    for by in ["strong", "branching", "weak", "trace", "weak-trace", "slices"] {
        let line = format!("lts compare oven.lts bad.aut --process SP2 --by {by}");
        let summary = expect(&folder, "violated", &line).summary();
        assert_eq!(
            (&*words(&summary["trace"]), &summary["only_in"]),
            ("von von", &"bad.aut".into())
        );
    }
    folder.write("a.lts", "import BAD = \"bad.aut\"\nnever TWICE = von while BAD@1.");
    expect(&folder, "violated", "lts check a.lts");

    folder.ok("lts slice oven.lts --encoding binary --reduce -o sliced.aut");
    expect(&folder, "holds", "lts compare oven.lts sliced.aut");
}

#[test]
fn ltsas_minimisation_makes_a_silent_choice_one_step_sooner() {
    let folder = folder();
    folder.write("a.lts", "P = (a -> (x -> b -> P | x -> c -> P))\\{x}.");
    assert_eq!(size_after(&folder, "reduce a.lts --by weak"), "4 (5)");
    assert_eq!(size_after(&folder, "reduce a.lts --by ltsa"), "3 (4)");
}

#[test]
fn graphviz_draws_each_state_and_each_slice() {
    let folder = folder();
    folder.write("odd.aut", "des (0,2,2)\n(0,\"say(\\n, \"hi\")\",1)\n(1,ERROR,1)");
    for (line, nodes, edges) in [
        ("stats oven.lts --process CONTROLLER", 5, 7),
        ("slice oven.lts --process VALVE", 4, 8),
        ("stats odd.aut", 2, 1),
    ] {
        folder.ok(&format!("lts {line} -o a.dot --force"));
        let drawn =
            xtask::output(Command::new("dot").arg("-Tplain").arg(folder.path("a.dot"))).unwrap();
        let count = |start| drawn.lines().filter(|line| line.starts_with(start)).count();
        assert_eq!((count("node "), count("edge ")), (nodes, edges), "{line}");
    }
}

#[test]
fn a_mistake_on_the_command_line_is_refused_with_its_fix() {
    let folder = folder();
    folder.write("a.aut", "des (0,0,1)");
    folder.write("run.mcap", b"\x89MCAP0\r\n\0\0\0");
    for (line, parts) in [
        ("stats none.lts", ["cannot read none.lts", "help:"]),
        ("conform run.mcap oven.lts", ["run.mcap is no model", "comes before a run"]),
        ("stats oven.lts --process FALTY", ["no process `FALTY`", "did you mean `FAULTY`"]),
        ("stats oven.lts --process SP1", ["no process `SP1`", "--property SP1"]),
        ("stats oven.lts --process CONTROLLER(1,2)", ["do not fit", "CONTROLLER(Fixed)"]),
        ("stats oven.lts --keep vonn", ["no action `vonn`", "did you mean `von`"]),
        ("stats scheduler.lts --set M=3", ["no constant `M`", "the constants are N"]),
        ("stats a.aut --process P", ["one process with no name", "leave out --process"]),
        ("stats oven.lts -o a.aut", ["a.aut", "--force"]),
        ("stats oven.lts -o a.png", ["a.png", "dot -Tsvg"]),
        ("stats oven.lts --memory-limit 500", ["--memory-limit", "500MB"]),
        ("check oven.lts --property SP3", ["no property `SP3`", "SP1"]),
        ("check oven.lts --order VALVE,VALVE", ["`VALVE` twice", "once"]),
        ("check oven.lts --process SP2", ["is a property", "--property"]),
        ("compare oven.lts", ["needs two processes", "--process twice"]),
        ("conform oven.lts a.aut --duration 1s", ["for a live run", "--until"]),
        ("conform oven.lts mqtt://localhost/a", ["only `capture`", "MODEL - --max-wait 0s"]),
    ] {
        folder.refuses(&format!("lts {line}"), &parts);
    }
}

#[test]
fn a_name_in_a_list_may_have_commas_of_its_own() {
    let folder = folder();
    folder.write("a.aut", "des (0,3,3)\n(0,\"send(1,2)\",1)\n(1,a,2)\n(2,b,0)");
    assert_eq!(size_after(&folder, "reduce a.aut --by weak --hide send(1,2),a"), "1 (1)");
    assert_eq!(size_after(&folder, "reduce a.aut --by weak --keep send(1,2),a"), "2 (2)");
    let model = "P = (a[1] -> P). property ONLY(A=0,B=0) = (a[A] -> ONLY)+{a[1],a[B]}.
        ||S = (P || ONLY(1,2) || ONLY(2,1)).";
    folder.write("a.lts", model);
    expect(&folder, "holds", "lts check a.lts --property ONLY(1,2),deadlock");
    expect(&folder, "violated", "lts check a.lts --property ONLY(2,1)");
}
