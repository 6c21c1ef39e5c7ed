//! Gateways and their collector, through a real mosquitto.

mod access;
mod broker;

use crate::flashing::mock::Cable;
use crate::ms;
use crate::program::{Folder, Outcome, Running};
use broker::{Broker, OPEN, PASSWORD, TLS};
use motetrace_bridge::capture::Reader;
use motetrace_bridge::{Content, Control, Entry};
use motetrace_lab::Talker;
use rustix::process::Signal;
use std::time::{Duration, SystemTime};

fn entries(folder: &Folder, file: &str) -> Vec<Entry> {
    Reader::new(&folder.read(file)[..]).unwrap().map(Result::unwrap).collect()
}

fn start_of(folder: &Folder, file: &str) -> SystemTime {
    match entries(folder, file)[0].content {
        Content::Control(Control::Run { start_utc_ns: Some(ns), .. }) => {
            SystemTime::UNIX_EPOCH + Duration::from_nanos(ns)
        }
        _ => panic!("{file} has no start"),
    }
}

/// Each event of a node: its cycles and its arguments, and its time and bound in seconds of UTC.
fn events(outcome: &Outcome, start: SystemTime, node: usize) -> Vec<(String, f64, f64)> {
    let start = start.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs_f64();
    let own = outcome.rows("event").into_iter().filter(|row| row["node"] == node);
    Vec::from_iter(own.map(|row| {
        let [time, error] = ["time_ns", "error_ns"].map(|key| row[key].as_f64().unwrap() / 1e9);
        (format!("{} {} {}", row["name"], row["cycles"], row["args"]), start + time, error)
    }))
}

/// The collector has the gateway's own events, at the same times within both bounds.
#[track_caller]
fn assert_same(merged: &[(String, f64, f64)], own: &[(String, f64, f64)]) {
    assert_eq!(merged.len(), own.len());
    for (merged, own) in merged.iter().zip(own) {
        let is_near = (merged.1 - own.1).abs() <= merged.2 + own.2;
        assert!(merged.0 == own.0 && is_near, "{merged:?} is not {own:?}");
    }
}

fn end(running: Running) -> Outcome {
    running.signal(Signal::INT);
    let outcome = running.finish();
    assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    outcome
}

#[test]
fn three_gateways_and_a_broker_that_is_killed_lose_nothing_and_double_nothing() {
    let folder = Folder::new();
    broker::credentials(&folder);
    folder.write("a.medl", "alarm a = verdict;");
    let mut broker = Broker::new(&folder, TLS);
    let address = format!("mqtts://lab@127.0.0.1:{}/lab/a", broker.port);
    let options = "--ca-file ca.pem --password-file password --format jsonl";
    let (start, cables) = (std::time::Instant::now(), [(); 3].map(|()| Cable::new()));
    let mut gateways = [0, 1, 2].map(|n| {
        let publish = format!("--publish {address} --gateway g{n} --linger 60s {options}");
        folder.start(&format!("capture {} --elf sense.elf -o g{n}.mcap {publish}", cables[n].port))
    });
    gateways.iter_mut().for_each(|gateway| gateway.notice_with("publishing to"));
    let mut motes = [0, 1, 2].map(|node| Talker::new(&crate::example(), "sample", node).unwrap());
    let mut speak = || {
        for _ in 0..8 {
            for (cable, mote) in cables.iter().zip(&mut motes) {
                cable.send(
                    &[mote.hello(), mote.frames([start.elapsed()], start.elapsed())].concat(),
                );
            }
            std::thread::sleep(ms(50));
        }
    };
    speak();

    // It starts late, and has no ELF file.
    let checks = "--check a.medl --expect g0,g1,g2 --no-reconnect";
    let mut collector = folder.start(&format!("capture {address} -o all.mcap {checks} {options}"));
    collector.notice_with("capturing g0, g1, g2");
    speak();
    // What it is sent now dies with it.
    broker.signal(Signal::STOP);
    speak();
    broker.kill();
    collector.notice_with("is away");
    speak();
    // The gateways are back before the collector is.
    collector.signal(Signal::STOP);
    broker.start_again();
    gateways.iter_mut().for_each(|gateway| gateway.notice_with("is back"));
    speak();
    collector.signal(Signal::CONT);

    for gateway in &mut gateways {
        (0..40).for_each(|_| drop(gateway.line_with(r#""kind":"event""#)));
        gateway.signal(Signal::INT);
    }
    let (own, merged) = (gateways.map(Running::finish), collector.finish());
    let summary = merged.summary();
    assert_eq!([&summary["events"], &summary["lost"]], [120, 0], "{}", merged.err);
    assert_eq!((merged.status, &summary["verdict"]), (Some(0), &"holds".into()), "{}", merged.err);
    assert!(!merged.out.contains(r#""late":true"#) && merged.rows("gap").is_empty());
    for (node, own) in own.iter().enumerate() {
        assert!(own.status == Some(0) && own.err.contains("has stored the run"), "{}", own.err);
        assert!(!folder.path(&format!("g{node}.spool")).exists());
        let own = events(own, start_of(&folder, &format!("g{node}.mcap")), node);
        assert_same(&events(&merged, start_of(&folder, "all.mcap"), node), &own);
    }

    let replay = folder.ok("replay all.mcap --format jsonl");
    assert_eq!(replay.rows("event"), merged.rows("event"));
    assert_eq!(folder.ok("check a.medl all.mcap --format jsonl").summary(), summary);
    let stored = format!("{:?} {:?}", entries(&folder, "all.mcap"), entries(&folder, "g0.mcap"));
    assert!(![stored, merged.err, replay.err].concat().contains(PASSWORD));
}

#[test]
fn runs_that_end_or_are_killed_while_the_broker_is_away_are_delivered_later_and_once() {
    let folder = Folder::empty();
    let mut broker = Broker::new(&folder, OPEN);
    broker.kill();
    let address = format!("mqtt://127.0.0.1:{}/lab", broker.port);
    let publish = format!("--publish {address} --gateway g --linger 0s --format jsonl");
    let cable = Cable::new();
    let run = |file: &str, line: &str| {
        let mut gateway = folder.start(&format!("capture {} -o {file} {publish}", cable.port));
        gateway.notice_with("spooling, since the broker is away");
        // The first line after a gap may lack its start, and so is no event.
        cable.send(format!("\n{line}\n").as_bytes());
        gateway.line_with(line);
        gateway
    };
    let first = end(run("first.mcap", "one"));
    assert!(first.err.contains("it stays in g.spool"), "{}", first.err);
    let killed = run("killed.mcap", "second");
    folder.refuses(&format!("capture {publish}"), &["another capture uses the spool g.spool"]);
    let files = || folder.path("g.spool").read_dir().unwrap().map(|it| it.unwrap().path());
    while !files().any(|it| String::from_utf8_lossy(&std::fs::read(it).unwrap()).contains("second"))
    {
        std::thread::sleep(ms(20));
    }
    drop(killed);

    broker.start_again();
    let delivery = folder.start(&format!("capture {publish}"));
    let merged = folder.ok(&format!("capture {address} -o all.mcap --no-reconnect --format jsonl"));
    assert_eq!(merged.column("event", "name"), ["one", "second"]);
    for warning in ["dated by its wall clock", "a run of gateway g lacks its end"] {
        assert!(merged.err.contains(warning), "{}", merged.err);
    }
    let all = events(&merged, start_of(&folder, "all.mcap"), 0);
    assert_same(&all[..1], &events(&first, start_of(&folder, "first.mcap"), 0));
    // Nobody listened between the runs.
    let (gap, event) = (&merged.rows("gap")[0], &merged.rows("event")[0]);
    assert!(
        gap["time_ns"] == event["time_ns"] && gap["until_ns"].as_u64() > gap["time_ns"].as_u64()
    );
    assert_eq!(folder.ok("replay all.mcap --format jsonl").out, merged.out);
    assert_eq!(delivery.finish().status, Some(0));
    assert!(folder.ok(&format!("capture {publish}")).err.contains("holds nothing"));
}

#[test]
fn a_gateway_that_is_given_up_comes_late_with_its_true_times_and_one_that_never_comes_fails() {
    let folder = Folder::new();
    let broker = Broker::new(&folder, OPEN);
    let address = format!("mqtt://127.0.0.1:{}/lab --format jsonl", broker.port);
    let (start, cable) = (std::time::Instant::now(), Cable::new());
    let options = "--gateway-wait 1s --expect g,other -o all.mcap";
    let mut collector = folder.start(&format!("capture {address} {options}"));
    collector.notice_with("waiting for gateways");
    broker.publish("lab/new/up", b"MT\x02");
    collector.notice_with("gateway new speaks version 2");
    let line = format!("capture {} --elf sense.elf -o g.mcap --gateway g", cable.port);
    let mut gateway = folder.start(&format!("{line} --linger 60s --publish {address}"));
    collector.notice_with("capturing g");

    broker.signal(Signal::STOP);
    let mut mote = Talker::new(&crate::example(), "sample", 3).unwrap();
    for _ in 0..5 {
        cable.send(&[mote.hello(), mote.frames([start.elapsed()], start.elapsed())].concat());
        gateway.line_with(r#""kind":"event""#);
    }
    collector.notice_with("the run goes on without it");
    std::thread::sleep(ms(600));
    broker.signal(Signal::CONT);
    let own = end(gateway);
    collector.signal(Signal::INT);
    let merged = collector.finish();
    assert!(merged.status == Some(2) && merged.err.contains("other was missing"), "{}", merged.err);
    let own = events(&own, start_of(&folder, "g.mcap"), 3);
    assert_same(&events(&merged, start_of(&folder, "all.mcap"), 3), &own);
    assert_eq!(folder.ok("replay all.mcap --format jsonl").out, merged.out);
}
