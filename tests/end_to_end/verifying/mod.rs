//! `verify`, with the real SPIN.

mod examples;
mod false_passes;
mod faults;
mod intruder;
mod language;
mod outputs;
mod refusals;

use crate::program::{Folder, Outcome};

fn example(name: &str) -> Folder {
    let folder = Folder::empty();
    for file in xtask::root().join("examples").join(name).read_dir().unwrap().map(Result::unwrap) {
        folder.copy(&file.path(), file.file_name().to_str().unwrap());
    }
    folder
}

/// An application of TinyOS 2.x whose module `M` has this code. It gets the interfaces that the code names.
fn application(annotation: &str, code: &str) -> Folder {
    let offered = [
        ("Boot", "Boot", "MainC"),
        ("Leds", "Leds", "LedsC"),
        ("Random", "Random", "RandomC"),
        ("Radio", "SplitControl", "ActiveMessageC"),
        ("Timer", "Timer<TMilli>", "new TimerMilliC()"),
        ("Alarm", "Alarm<TMicro, uint32_t>", "new AlarmMicro32C()"),
        ("Sender", "AMSend", "new AMSenderC(6)"),
        ("Receiver", "Receive", "new AMReceiverC(6)"),
    ];
    let used = || offered.iter().filter(|it| code.contains(&format!("{}.", it.0)));
    let uses =
        String::from_iter(used().map(|(name, of, _)| format!("uses interface {of} as {name}; ")));
    let wires = String::from_iter(
        used().map(|(name, _, to)| format!("components {to} as {name}C; M.{name} -> {name}C; ")),
    );
    let folder = Folder::empty();
    folder.write("M.nc", format!("module M {{ {uses}}} implementation {{\n{code}\n}}"));
    folder.write(
        "App.nc",
        format!(
            "/*@ {annotation} @*/\nconfiguration App {{}} implementation {{ components M; {wires}}}"
        ),
    );
    folder
}

/// Node 1 fills `packet_t *out` as `fill` says, and sends it to node 2, where `take` gets `packet_t *in`.
fn one_packet(annotation: &str, declarations: &str, fill: &str, take: &str) -> Folder {
    let code = format!(
        "{declarations}
        message_t buffer;
        event void Boot.booted() {{ call Radio.start(); }}
        event void Radio.startDone(error_t error) {{
          packet_t *out = call Sender.getPayload(&buffer, sizeof(packet_t));
          if (TOS_NODE_ID != 1) return;
          {fill}
          call Sender.send(2, &buffer, sizeof(packet_t));
        }}
        event message_t *Receiver.receive(message_t *message, void *payload, uint8_t length) {{
          packet_t *in = payload;
          if (TOS_NODE_ID == 2) {{ {take} }}
          return message;
        }}
        event void Radio.stopDone(error_t error) {{}}
        event void Sender.sendDone(message_t *message, error_t error) {{}}"
    );
    application(&format!("node M A {{}} node M B {{ A; }} {annotation}"), &code)
}

/// The verdict on each objective, and last on the checks, must be as `verdicts` lists them.
#[track_caller]
fn expect(folder: &Folder, options: &str, verdicts: &str) -> Outcome {
    let outcome = folder.run(&format!("verify App.nc --format jsonl {options}"));
    let found = outcome.column("objective", "verdict").join(" ");
    assert_eq!(found, verdicts, "{options}: {:#?}\n{}", outcome.rows("objective"), outcome.err);
    let worst = [("violated", 1), ("inconclusive", 3), ("holds", 0)]
        .into_iter()
        .find(|it| verdicts.contains(it.0))
        .unwrap();
    assert_eq!(
        (outcome.summary()["verdict"].as_str(), outcome.status),
        (Some(worst.0), Some(worst.1))
    );
    outcome
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in {text}"));
}

/// `node name message` for each of these events of a counterexample.
fn events(outcome: &Outcome, names: &[&str]) -> Vec<String> {
    let rows = outcome
        .rows("event")
        .into_iter()
        .filter(|row| names.iter().any(|name| row["name"] == *name));
    let words = |row: serde_json::Value| {
        [&row["node"], &row["name"], &row["args"]["message"]]
            .map(|it| it.as_str().unwrap_or_default().to_string())
    };
    rows.map(|row| words(row).join(" ").trim().into()).collect()
}
