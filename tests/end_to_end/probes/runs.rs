use super::{DWARF, folder, spelled};
use crate::program::Folder;

#[test]
fn probes_leave_the_firmwares_own_events_as_they_were() {
    let folder = Folder::new();
    let line = "sim sense.elf --duration 1.1s --format jsonl";
    let plain = folder.ok(line).rows("event");
    let probed = folder.ok(&format!("{line} --probe SAMPLE_DUE,USART0_UDRE_vect,__vector_26"));
    let due = spelled(&probed).iter().filter(|event| *event == "SAMPLE_DUE value=1").count();
    assert_eq!(due, plain.iter().filter(|event| event["name"] == "timer_fired").count());
    let mut own = probed.rows("event");
    own.retain(|event| !event["boot"].is_null());
    assert!(due == 4 && own == plain);
}

#[test]
fn a_network_is_probed_where_it_has_the_name_and_replays_with_no_elf() {
    let network = folder("calls.c", "micaz", &[DWARF]);
    network.write("b.elf", folder("writes.c", "micaz", &[DWARF]).read("a.elf"));
    network.write(
        "net.toml",
        "board = 'micaz'\nimage = 'a.elf'\n\
         [[node]]\nid = 3\npower_cuts = ['5ms']\n[[node]]\nid = 8\nimage = 'b.elf'\n",
    );
    let probes = "--probe main --probe mixed,pulse,total --duration 10ms --force -o run.mcap";
    let [jsonl, text] = ["jsonl", "text"]
        .map(|format| network.ok(&format!("sim net.toml {probes} --format {format}")));
    let events = Vec::from_iter(jsonl.column("event", "node").into_iter().zip(spelled(&jsonl)));
    let nodes = |start: &str| {
        Vec::from_iter(events.iter().filter(|e| e.1.starts_with(start)).map(|(node, _)| &**node))
    };
    assert_eq!((nodes(">main"), nodes("<main")), (vec!["3", "8", "3"], vec![]));
    assert_eq!((nodes(">mixed"), nodes("total value=7")), (vec!["3", "3"], vec!["8"]));
    assert!(text.err.contains("`total` is not probed in a.elf"), "{}", text.err);
    network.refuses("sim net.toml --probe large", &["in b.elf", "300 bytes"]);
    network.refuses("sim net.toml --probe nowhere", &["cannot probe `nowhere`"]);

    let elsewhere = Folder::empty();
    elsewhere.copy(&network.path("run.mcap"), "run.mcap");
    assert_eq!(elsewhere.ok("replay run.mcap --format jsonl").out, jsonl.out);
    let replay = elsewhere.ok("replay run.mcap");
    assert_eq!((replay.out, replay.err), (text.out, text.err));
}
