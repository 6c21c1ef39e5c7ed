//! `--forward` and `--speed`.

use crate::program::{Folder, Outcome};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

/// `a.csv` has so many events of two nodes, a microsecond apart, each of about 300 bytes as JSONL.
fn table(count: usize) -> Folder {
    let (folder, name) = (Folder::empty(), "e".repeat(220));
    let rows = (0..count).map(|time| format!("{time},{},{name}\n", time % 2));
    folder.write("a.csv", "time_us,node,event\n".to_owned() + &String::from_iter(rows));
    folder
}

/// Runs a line, and forwards to a command, which has spaces.
fn with_command(folder: &Folder, line: &str, command: &str) -> Outcome {
    let mut motetrace = folder.command(line);
    crate::program::Running::new(motetrace.arg(format!("--forward=exec:{command}"))).finish()
}

fn received(folder: &Folder) -> Outcome {
    Outcome {
        status: None,
        out: String::from_utf8(folder.read("got")).unwrap(),
        err: String::new(),
    }
}

#[test]
fn a_command_gets_what_jsonl_shows_with_the_alarms_and_the_summary() {
    let folder = Folder::new();
    folder.write("a.medl", "alarm a = verdict;");
    let shown = with_command(
        &folder,
        "sim sense.elf --duration 1.1s --check a.medl --format jsonl",
        "cat > got",
    );
    assert_eq!((shown.status, shown.rows("alarm").len()), (Some(1), 1));
    assert_eq!(received(&folder).out, shown.out);
}

#[test]
fn a_slow_consumer_holds_up_a_replay_but_not_a_run_by_the_clock_and_is_told_what_it_missed() {
    const COUNT: usize = 40_000;
    let folder = table(COUNT);
    let patient = with_command(&folder, "replay a.csv --quiet", "sleep 0.3; cat > got");
    assert_eq!((&*patient.err, received(&folder).rows("event").len()), ("", COUNT));

    // It reads nothing until the run has shown its last event.
    let line = "replay a.csv --speed 1000 --format jsonl --node 2";
    folder.write(
        "a.csv",
        [folder.read("a.csv"), b"1000000,2,last\n2000000000,2,end\n".into()].concat(),
    );
    let mut command = folder.command(line);
    command.arg("--forward=exec:until test -e go; do sleep 0.02; done; cat > got");
    let mut run = crate::program::Running::new(&mut command);
    run.line_with("last");
    folder.write("go", "");
    let (hurried, got) = (run.finish(), received(&folder));
    assert!(hurried.status == Some(0) && hurried.err.contains("was too slow"), "{}", hurried.err);
    let sum =
        |kind, field| got.rows(kind).iter().map(|it| it[field].as_u64().unwrap()).sum::<u64>();
    assert!(sum("missed", "count") > 0 && sum("missed", "count") == sum("gap", "lost"));
    assert_eq!(got.rows("event").len() + sum("gap", "lost") as usize, COUNT + 2);
    assert_eq!(got.summary()["events"], COUNT + 2);
}

#[test]
fn a_command_that_dies_costs_the_run_nothing() {
    let outcome = with_command(&table(40_000), "replay a.csv --quiet --format jsonl", "exit 7");
    assert_eq!((outcome.status, &outcome.summary()["events"]), (Some(0), &40_000.into()));
    assert!(
        outcome.err.contains("stopped reading") && outcome.err.contains("7)"),
        "{}",
        outcome.err
    );
}

#[test]
fn a_server_is_on_loopback_and_a_replay_waits_for_its_client_and_keeps_the_speed() {
    let folder = Folder::empty();
    folder.write("a.csv", "time,event\n100,a\n101,b\n");
    let mut run = folder.start("replay a.csv --forward tcp:0 --speed 4 --format jsonl");
    let (address, start) = (run.address(), Instant::now());
    assert!(address.starts_with("127.0.0.1:"), "{address}");
    let got = std::io::read_to_string(TcpStream::connect(address).unwrap()).unwrap();
    assert!(start.elapsed() >= Duration::from_millis(250));
    assert_eq!(got, run.finish().out);

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    folder.refuses(
        &format!("replay a.csv --forward tcp://{}", taken.local_addr().unwrap()),
        &["a free port"],
    );
    folder.refuses("replay a.csv --forward udp:1", &["exec:COMMAND"]);
}

#[test]
fn tinyos_tools_get_the_packets_of_their_version() {
    let folder = Folder::empty();
    let (new, old) = ([0, 255, 255, 0, 3, 1, 0x22, 6, 9], [255, 255, 6, 0x7D, 1, 9]);
    for (scheme, packet, [theirs, ours]) in
        [("sf", &new[..], [b"U "; 2]), ("sf1", &old, [b"T!", b"T "])]
    {
        folder.write("a.txt", String::from_iter(packet.iter().map(|byte| format!("{byte:02x} "))));
        let mut run = folder.start(&format!("replay a.txt --forward {scheme}:0"));
        let (mut client, mut got) = (TcpStream::connect(run.address()).unwrap(), Vec::new());
        client.write_all(theirs).unwrap();
        client.read_to_end(&mut got).unwrap();
        assert_eq!(got, [ours, &[packet.len() as u8][..], packet].concat());
        assert_eq!(run.finish().status, Some(0));
    }
}

/// Serves these lines of Listen's to a client of 2.x. Gives what that got, and the warnings.
fn serve(lines: &str, options: &str) -> (Vec<u8>, String) {
    let folder = Folder::empty();
    folder.write("a.txt", lines);
    let mut run = folder.start(&format!("replay a.txt --forward sf:0 {options}"));
    let (mut client, mut got) = (TcpStream::connect(run.address()).unwrap(), Vec::new());
    client.write_all(b"U ").unwrap();
    client.read_to_end(&mut got).unwrap();
    (got.split_off(2), run.finish().err)
}

#[test]
fn tinyos_tools_also_get_the_packets_that_become_lines_or_events() {
    let lines = "00 ff ff 00 03 02 22 64 61 0a\n00 ff ff 00 03 01 22 06 09\n";
    let (printed, laid_out) =
        (b"\x0a\0\xff\xff\0\x03\x02\x22\x64a\n", b"\x09\0\xff\xff\0\x03\x01\x22\x06\x09");
    assert_eq!(serve(lines, "--layout level=6:x:u8").0, [&printed[..], laid_out].concat());
}

#[test]
fn a_serial_forwarder_says_why_its_clients_get_nothing() {
    for (lines, advice) in
        [("ff ff 06 7d 01 09\n", "--forward sf1:PORT"), ("booted\n", "--forward tcp:PORT")]
    {
        let (got, warnings) = serve(&lines.repeat(2), "");
        assert_eq!((got.len(), warnings.matches(advice).count()), (0, 1), "{warnings}");
    }
}
