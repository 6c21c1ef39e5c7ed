//! Many nodes from one file.

use super::chip::Chip;
use super::mock::{Cable, Mock};
use super::protocols::Protocol;
use super::remembering::after_a_report;
use super::{assert_is_the_example, example_in};
use crate::example;
use crate::program::{Folder, Running};
use std::io::Write;
use std::process::Stdio;

fn node(id: u16, mock: &Mock, more: &str) -> String {
    format!("[[node]]\nid = {id}\nport = '{}'\n{more}\n", mock.port)
}

#[test]
fn boards_are_flashed_at_once_past_a_dead_one_and_captured_by_the_same_file() {
    let folder = Folder::new();
    let uno = example_in(&folder, "uno");
    let dead = Mock::new(Protocol::Silence, Chip::of("micaz"));
    let mica = Mock::new(Protocol::Mib510, Chip::of("micaz"));
    let arduino = Mock::new(Protocol::Optiboot, Chip::of("uno"));
    let nodes = [node(1, &dead, ""), node(2, &mica, ""), node(3, &arduino, "image = '../uno.elf'")];
    std::fs::create_dir(folder.path("lab")).unwrap();
    folder.write("lab/lab.toml", format!("image = '../sense.elf'\n{}", nodes.concat()));

    let line = "flash lab/lab.toml --timeout 3s --format jsonl";
    let outcome = folder.refuses(line, &["node 1: nothing answered", "node 3: verifying"]);
    let mut results = Vec::from_iter(
        outcome
            .rows("flash")
            .iter()
            .map(|row| format!("{} {}", row["node"], row["result"].as_str().unwrap())),
    );
    results.sort();
    assert_eq!(results, ["1 failed", "2 flashed", "3 flashed"]);
    assert!(
        outcome.err.find("node 3: connecting") < outcome.err.find("node 1: connecting, attempt")
    );
    assert_eq!([&outcome.summary()["flashed"], &outcome.summary()["failed"]], [2, 1]);

    // Since the flashing, one image has gone and the other has changed.
    std::fs::remove_file(folder.path("uno.elf")).unwrap();
    folder.copy(&crate::built(crate::rig("levels")).path, "sense.elf");
    mica.run(&example());
    arduino.run(&uno);
    let live = after_a_report(folder.start("capture lab/lab.toml -o run.mcap --format jsonl"), 2);
    let mut nodes = live.column("event", "node");
    nodes.sort();
    assert_eq!(nodes, [["2"; 12], ["3"; 12]].concat());
    assert!(live.err.contains("none of the deployment's present images"), "{}", live.err);
    assert_eq!(folder.ok("replay run.mcap --format jsonl").out, live.out);
}

#[test]
fn one_programmer_asks_for_each_board_and_the_run_can_be_resumed() {
    let (folder, mock) = (Folder::new(), Mock::new(Protocol::Stk500v2, Chip::of("micaz")));
    let top = format!("image = 'sense.elf'\nprogrammer = 'avrisp'\nport = '{}'", mock.port);
    folder.write("lab.toml", format!("{top}\nnode = [{{id = 1}}, {{id = 2}}, {{id = 3}}]"));
    let start = |options: &str| {
        let (input, keys) = std::io::pipe().unwrap();
        let mut command = folder.command(&format!("flash lab.toml --format jsonl {options}"));
        (Running::new(command.stdin(Stdio::from(input))), keys)
    };
    let typing = |options: &str, typed: &str| {
        let (flash, mut keys) = start(options);
        keys.write_all(typed.as_bytes()).unwrap();
        drop(keys);
        flash.finish()
    };

    let first = typing("", "what?\n\ns\n");
    assert_eq!(first.column("flash", "result"), ["flashed", "skipped", "skipped"]);
    assert!(first.status == Some(2) && first.err.contains("--resume"), "{first:?}");
    assert_eq!(first.err.matches("attach the board for node 1").count(), 2);

    let (mut flash, mut keys) = start("--resume");
    assert!(flash.line_with(r#""node":1"#).contains("already_flashed"));
    for id in [2, 3] {
        *mock.chip() = Chip::of("micaz");
        writeln!(keys).unwrap();
        flash.line_with(&format!(r#""node":{id}"#));
        assert_is_the_example(&folder, &mock.boot(&example()), "sense.elf", id);
    }
    assert_eq!(flash.finish().status, Some(0));

    assert_eq!(typing("--only 2", "").column("flash", "result"), ["flashed"]);
    assert_eq!(typing("--resume", "").column("flash", "result"), ["already_flashed"; 3]);
    // A new batch begins, though its first board never comes.
    typing("--only 1,3", "q\n");
    let results = typing("--resume", "q\n").column("flash", "result");
    assert_eq!(results, ["already_flashed", "skipped", "skipped"]);
    folder.copy(&crate::built(crate::rig("levels")).path, "sense.elf");
    assert_eq!(typing("--resume", "q\n").column("flash", "result"), ["skipped"; 3]);
}

#[test]
fn a_capture_goes_by_data_ports_and_on_past_a_node_that_is_missing() {
    let (folder, cable) = (Folder::new(), Cable::new());
    let nodes = [
        format!("{{id = 0, programmer = 'avrisp', port = 'isp', data_port = '{}'}}", cable.port),
        "{id = 1, programmer = 'avrisp', port = 'isp'}".into(),
        "{id = 2, port = 'absent'}".into(),
    ];
    folder.write(
        "lab.toml",
        format!("image = 'sense.elf'\nbaud = 9600\nnode = [{}]", nodes.join(",")),
    );
    cable.send(&example().run(0, crate::ms(1200)).unwrap().wire());
    let live = after_a_report(folder.start("capture lab.toml --no-save --format jsonl"), 1);
    assert_eq!((live.status, live.rows("event").len()), (Some(2), 12));
    for part in ["no port carries node 1's data", "cannot open absent", "at 9600 baud"] {
        assert!(live.err.contains(part), "no `{part}` in {}", live.err);
    }
}

#[test]
fn a_mistake_anywhere_is_shown_at_its_place_before_any_board_is_touched() {
    let (folder, mock) = (Folder::new(), Mock::new(Protocol::Mib510, Chip::of("micaz")));
    let good = format!("image = 'sense.elf'\n{}[[node]]\n", node(1, &mock, ""));
    for (rest, cause, place) in [
        ("id = 1", "two nodes have the id 1", "7:6"),
        ("id = 70000", "70000", "7:6"),
        ("id = 2\nprot = 'x'", "unknown field `prot`", "8:1"),
        ("id = 2\nport = ''", "the port's name", "8:8"),
        ("id = 2\nboard = 'telosb'", "there is no board `telosb`", "8:9"),
        ("id = 2\nprogrammer = 'bsl'", "there is no programmer `bsl`", "8:14"),
        ("id = 2\nimage = 'gone.elf'", "cannot read gone.elf", "8:9"),
        ("id = 2\nboard = 'uno'", "built for an atmega128", "7:6"),
    ] {
        folder.write("lab.toml", format!("{good}{rest}"));
        folder.refuses("flash lab.toml", &[cause, &format!("lab.toml:{place}")]);
    }
    folder.refuses("flash lab.toml --only 5", &["has no node 5"]);
    folder.refuses("flash lab.toml --node-id 5", &["--only"]);
    assert!(mock.chip().is_untouched());
}

#[test]
fn an_enter_that_was_typed_before_the_question_does_not_answer_it() {
    let (folder, keyboard) = (Folder::new(), Cable::new());
    folder.write("lab.toml", "image = 'sense.elf'\nport = 'no'\nnode = [{id = 1}, {id = 2}]");
    keyboard.send(b"\n\n");
    let mut command = folder.command("flash lab.toml --format jsonl");
    let flash = Running::new(command.stdin(keyboard.far.try_clone().unwrap()));
    let finished = std::thread::spawn(|| flash.finish());
    while !finished.is_finished() {
        keyboard.send(b"q\n");
        std::thread::sleep(crate::ms(20));
    }
    assert_eq!(finished.join().unwrap().column("flash", "result"), ["skipped"; 2]);
}

#[test]
fn a_board_whose_turn_has_not_come_at_an_interrupt_is_left_alone() {
    use motetrace_flash::{Answer, Deployment, Operator, Outcome, Progress, Remembered, Rollout};
    struct Log(Vec<String>);
    impl Operator for Log {
        fn progress(&mut self, node: u16, progress: Progress) {
            self.0.push(format!("{node} {progress:?}"));
        }
        fn swap(&mut self, _: u16, _: Option<&str>) -> Answer {
            Answer::Quit
        }
        fn outcome(&mut self, node: u16, outcome: Outcome) {
            self.0.push(format!("{node} {outcome:?}"));
        }
    }
    let (folder, mock) = (Folder::new(), Mock::new(Protocol::Mib510, Chip::of("micaz")));
    folder.write("lab.toml", format!("image = 'sense.elf'\n{}", node(7, &mock, "")));
    let deployment = Deployment::load(&folder.path("lab.toml")).unwrap();
    let rollout = Rollout::new(&deployment, &Default::default(), &[], &[]).unwrap();
    let mut log = Log(Vec::new());
    rollout.run(false, &Remembered::at(&folder.path("data")), &mut log, &true.into());
    assert_eq!(log.0, ["7 Skipped"]);
}
