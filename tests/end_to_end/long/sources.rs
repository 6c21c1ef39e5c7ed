//! Sources that go and return.

use super::talker;
use crate::flashing::mock::Cable;
use crate::ms;
use crate::program::{Folder, Outcome, Running};
use motetrace_bridge::capture::Reader;
use motetrace_bridge::{Content, Control, Opened};
use motetrace_lab::Talker;
use rustix::process::Signal;
use std::io::Write;
use std::net::TcpListener;
use std::time::{Duration, Instant};

const OPTIONS: &str = "--elf sense.elf -o run.mcap --format jsonl";

/// A hello and one record.
fn say(mote: &mut Talker, start: Instant) -> Vec<u8> {
    [mote.hello(), mote.frames([start.elapsed()], start.elapsed())].concat()
}

/// A new pty behind a link, as udev or socat makes one.
fn plug(folder: &Folder, link: &str) -> Cable {
    let cable = Cable::new();
    let _ = std::fs::remove_file(folder.path(link));
    std::os::unix::fs::symlink(&cable.port, folder.path(link)).unwrap();
    cable
}

fn events(capture: &mut Running, count: usize) {
    (0..count).for_each(|_| drop(capture.line_with(r#""kind":"event""#)));
}

/// Ends a capture, and checks that it replays exactly.
fn end(folder: &Folder, capture: Running) -> Outcome {
    capture.signal(Signal::INT);
    let live = capture.finish();
    assert_eq!(live.status, Some(0), "{}", live.err);
    assert_eq!(folder.ok("replay run.mcap --format jsonl").out, live.out);
    live
}

/// Each node's events, lost records and boots.
fn totals(outcome: &Outcome) -> Vec<[u64; 3]> {
    let nodes = outcome.summary()["nodes"].as_array().unwrap().clone();
    nodes
        .iter()
        .map(|node| ["events", "lost", "boots"].map(|n| node[n].as_u64().unwrap()))
        .collect()
}

fn openings(folder: &Folder) -> Vec<Opened> {
    let reader = Reader::new(std::fs::File::open(folder.path("run.mcap")).unwrap()).unwrap();
    let opened = reader.filter_map(|entry| match entry.unwrap().content {
        Content::Control(Control::Opened(opened)) => Some(opened),
        _ => None,
    });
    opened.collect()
}

/// The time that the capture that has `folder` as its own has spent on a CPU.
fn cpu_time(folder: &Folder) -> Duration {
    let here = folder.path(".").canonicalize().unwrap();
    let mut processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let ours = processes.find(|path| path.join("cwd").read_link().is_ok_and(|cwd| cwd == here));
    let stat = std::fs::read_to_string(ours.unwrap().join("stat")).unwrap();
    let fields = stat.rsplit(')').next().unwrap().split_whitespace();
    ms(10 * fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>())
}

#[test]
fn one_port_of_eight_is_unplugged_and_returns_under_another_name() {
    let (folder, start) = (Folder::new(), Instant::now());
    let mut cables = Vec::from_iter((0..8).map(|n| plug(&folder, &format!("port{n}"))));
    let mut motes = Vec::from_iter((0..8).map(talker));
    let links = "port0 port1 port2 port3 port4 port5 port6 port7";
    let mut capture = folder.start(&format!("capture {links} {OPTIONS}"));
    let mut all_speak = |cables: &[Cable], capture: &mut Running| {
        let said = Vec::from_iter(motes.iter_mut().map(|mote| say(mote, start)));
        cables.iter().zip(said).for_each(|(cable, bytes)| cable.send(&bytes));
        events(capture, cables.len());
    };
    all_speak(&cables, &mut capture);
    cables.pop();
    capture.notice_with("port7 has closed");
    all_speak(&cables, &mut capture);

    // The link dangles, or leads to one of these, which are none of the capture's business.
    let strangers = [(); 4].map(|()| Cable::new());
    strangers.iter().for_each(|cable| cable.send(&say(&mut talker(9), start)));
    let before = cfg!(target_os = "linux").then(|| cpu_time(&folder));
    std::thread::sleep(ms(1200));
    // Whoever kept reading the dead port would take all the time that it could get.
    assert!(before.is_none_or(|before| cpu_time(&folder) - before < ms(200)));

    cables.push(plug(&folder, "port7"));
    all_speak(&cables, &mut capture);
    let expected = [vec![[3, 0, 1]; 7], vec![[2, 1, 1]]].concat();
    assert_eq!(totals(&end(&folder, capture)), expected);
}

#[test]
fn a_connection_that_drops_is_made_again_however_long_it_is_refused() {
    let (folder, start, mut mote) = (Folder::new(), Instant::now(), talker(1));
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let mut capture = folder.start(&format!("capture tcp://{address} {OPTIONS}"));
    let mut connection = server.accept().unwrap().0;
    connection.write_all(&say(&mut mote, start)).unwrap();
    // It drops in the middle of a frame.
    let torn = say(&mut mote, start);
    connection.write_all(&torn[..torn.len() - 6]).unwrap();
    drop((server, connection));
    capture.notice_with("has closed");
    std::thread::sleep(ms(700));
    let mut connection = TcpListener::bind(address).unwrap().accept().unwrap().0;
    connection.write_all(&say(&mut mote, start)).unwrap();
    events(&mut capture, 2);
    assert_eq!(totals(&end(&folder, capture)), [[2, 1, 1]]);
    assert!(openings(&folder).iter().all(|opened| opened.least_delay_ns == Some(20_000_000)));
}

#[test]
fn a_deployments_board_may_come_after_the_start() {
    let (folder, start) = (Folder::new(), Instant::now());
    let nodes = "{id = 1, data_port = './early'}, {id = 2, data_port = './late'}";
    folder.write("lab.toml", format!("image = 'sense.elf'\nnode = [{nodes}]"));
    let early = plug(&folder, "early");
    let mut capture = folder.start(&format!("capture lab.toml --least-delay 3ms {OPTIONS}"));
    capture.notice_with("cannot open ./late");
    let late = plug(&folder, "late");
    [(1, &early), (2, &late)]
        .iter()
        .for_each(|(node, cable)| cable.send(&say(&mut talker(*node), start)));
    events(&mut capture, 2);
    assert_eq!(totals(&end(&folder, capture)), [[1, 0, 1]; 2]);
    assert!(openings(&folder).iter().all(|opened| opened.least_delay_ns == Some(3_000_000)));
}

#[test]
fn a_capture_ends_with_its_last_port_only_if_told_to_or_if_that_cannot_return() {
    let folder = Folder::new();
    for by_link in [true, false] {
        let cable = plug(&folder, "link");
        let source = if by_link { "link --no-reconnect" } else { &cable.port };
        let mut capture = folder.start(&format!("capture {source} --no-save"));
        capture.notice_with("Ctrl-C");
        drop(cable);
        assert_eq!(capture.finish().status, Some(0));
    }
}
