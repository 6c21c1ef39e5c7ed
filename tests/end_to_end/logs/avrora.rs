//! The logs that Avrora itself has written.

use super::piped;
use crate::program::Folder;
use serde_json::Value;

#[test]
fn surges_sends_in_avrora_are_in_order_and_at_their_cycles() {
    let Some(corpus) = xtask::corpus("avrora") else { return };
    let folder = Folder::empty();
    for (name, count) in [("surge9-functions", Some(11_136)), ("surge9-calls", None)] {
        folder.copy(&corpus.join(format!("{name}.log")), "log");
        let outcome = folder.ok("replay log --format jsonl");
        let mut events = outcome.rows("event");
        assert!(
            events.is_sorted_by_key(|event| (event["cycles"].as_u64(), event["node"].as_u64()))
        );
        assert!(
            count.is_none_or(|count| events.len() == count) && outcome.err.is_empty(),
            "{name}"
        );
        events.retain(|event| event["phase"] != "exit");
        let truth = std::fs::read_to_string(corpus.join(format!("{name}.truth.txt"))).unwrap();
        for node in 0..9 {
            let sends =
                events.iter().filter(|e| e["node"] == node && e["name"] == "SurgeM$SendData");
            let cycles = Vec::from_iter(sends.map(|send| &send["cycles"]));
            let line =
                format!("\n{node} {} {} {} ", cycles.len(), cycles[0], cycles.last().unwrap());
            assert!(truth.contains(&line), "{line}");
        }
    }
}

/// What Avrora prints for an event, without a call's stack and with single spaces.
fn spelt(row: &Value) -> String {
    let (args, text) = (&row["args"], |value: &Value| value.as_str().unwrap().to_owned());
    let number = |key: &str| args[key].as_u64().unwrap();
    let bytes = |separator| {
        let bytes = args["bytes"].as_array().unwrap().iter();
        Vec::from_iter(bytes.map(|byte| format!("{:02X}", byte.as_u64().unwrap()))).join(separator)
    };
    let packet = || format!("{} {:.3} ms", bytes("."), args["duration_ms"].as_f64().unwrap());
    match (row["name"].as_str().unwrap_or_default(), row["phase"].as_str()) {
        ("", _) => text(&row["text"]),
        ("vector_15", Some("enter")) => format!("@ 0x{:04X} --(#16 )-> #16 0x003C", number("site")),
        ("vector_15", Some(_)) => format!("@ 0x{:04X} <-(RETI)-- #16 0x003C", number("site")),
        (name, Some("enter")) => format!("@ 0x{:04X} --(CALL)-> {name}", number("site")),
        (name, Some(_)) => format!("@ 0x{:04X} <-(RET )-- {name}", number("site")),
        ("leds", _) => ["led0", "led1", "led2"]
            .map(|led| if args[led] == true { "on" } else { "off" })
            .join(" "),
        ("memory_write", _) => {
            format!("SRAM[{:x}] <- {:x} @ {:x}", number("address"), number("value"), number("pc"))
        }
        ("invoke_interrupt", _) => {
            format!("invoke interrupt: #{} ({})", number("number"), text(&args["name"]))
        }
        ("packet_sent", _) => format!("----> {}", packet()),
        ("packet_received", _) => format!("<==== {}", packet()),
        ("serial_packet", _) => format!("UART: received {}:", bytes(":")),
        ("print", _) => text(&args["text"]),
        (name, _) => name.into(),
    }
}

fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn each_line_of_each_monitor_can_be_spelt_again_from_its_event() {
    let Some(corpus) = xtask::corpus("avrora") else { return };
    let (folder, mut files) = (Folder::empty(), 0);
    for path in corpus.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".log") {
            continue;
        }
        files += 1;
        folder.copy(&path, name);
        let coloured = String::from_utf8(folder.read(name)).unwrap();
        let pieces = coloured.split('\x1b').enumerate();
        let text = String::from_iter(
            pieces.map(|(at, it)| if at == 0 { it } else { it.split_once('m').unwrap().1 }),
        );
        let lines = text.lines().skip_while(|line| !line.starts_with("---"));
        let lines = lines.take_while(|line| !line.starts_with("===")).filter_map(|line| {
            let (node, rest) = line.trim().split_once(' ')?;
            let (cycles, rest) = rest.trim().split_once(' ')?;
            let rest = &rest[rest.find("@ 0x").unwrap_or(0)..];
            Some((cycles.parse::<u64>().ok()?, node.parse::<u64>().ok()?, squeezed(rest)))
        });
        let mut lines = Vec::from_iter(lines);
        lines.sort_by_key(|&(cycles, node, _)| (cycles, node));

        let out = folder.ok(&format!("replay {name} --format jsonl")).out;
        assert_eq!(out.lines().count() - 1, lines.len(), "{name}");
        for (row, (cycles, node, text)) in out.lines().zip(lines) {
            let row: Value = serde_json::from_str(row).unwrap();
            assert_eq!(
                (row["node"].as_u64(), squeezed(&spelt(&row))),
                (Some(node), text),
                "{name}"
            );
            let may_be_text = name == "avrora-fork.log" || row["text"] == "Tracepoint reached";
            assert!(row["cycles"] == cycles || may_be_text && row["kind"] == "text", "{row}");
        }
    }
    assert!(files >= 12, "{files}");
}

#[test]
fn the_papers_script_checks_the_calls_monitor_through_a_pipe() {
    let Some(corpus) = xtask::corpus("avrora") else { return };
    let folder = Folder::empty();
    folder.copy(&corpus.join("surge9-calls.log"), "log");
    folder.copy(&xtask::root().join("examples/surge/checks/paper.medl"), "surge.medl");
    for (bound, late) in [(14_745_000, 189), (14_746_000, 9), (14_768_000, 0)] {
        let line = format!("check surge.medl - --set REL={bound} --format jsonl");
        let outcome = piped(&folder, &line, "log");
        let alarms = outcome.column("alarm", "name");
        assert_eq!(alarms.iter().filter(|name| *name == "missRel").count(), late, "{bound}");
        assert_eq!(outcome.summary()["vars"]["avg"], 14_745_637);
        assert_eq!(outcome.status, Some((late > 0).into()));
    }
}
