use super::*;
use crate::message::Record;

fn batch(number: u8) -> Batch {
    vec![(number.into(), Record::Bytes { source: 0, bytes: vec![number; 100] })]
}

/// The numbers of all batches that can be read, and the position after them.
fn drain(spool: &mut Spool) -> (Vec<i64>, Position) {
    let (mut numbers, mut from) = (Vec::new(), spool.stored);
    while from != spool.next {
        let delivery = spool.read(from, 300, false);
        assert_eq!(delivery.setting.is_some(), delivery.first != from);
        numbers.extend(delivery.batches.iter().map(|batch| batch[0].0));
        from = delivery.first.after(delivery.batches.len());
    }
    (numbers, from)
}

#[test]
fn a_full_spool_loses_its_oldest_and_still_knows_what_they_had_set() {
    let folder = tempfile::tempdir().unwrap();
    let mut spool = Spool::open(folder.path(), 4000, 1).unwrap();
    spool.append(&vec![(0, Record::Node { id: 4 })]).unwrap();
    (1..=200).for_each(|number| spool.append(&batch(number)).unwrap());
    let sizes = folder.path().read_dir().unwrap().map(|it| it.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() <= 4000 && spool.dropped > 15_000);
    let delivery = spool.read(spool.stored, 1, false);
    assert_eq!(delivery.setting, Some(Setting(vec![Record::Node { id: 4 }])));
    assert_eq!(drain(&mut spool).0, Vec::from_iter(delivery.first.batch as i64..=200));

    // The next run's collector can still tell that the start is missing.
    drop(spool);
    assert_eq!(Spool::open(folder.path(), 4000, 9).unwrap().stored, Position { run: 1, batch: 0 });
}

#[test]
fn the_next_run_delivers_what_was_not_stored_even_if_the_clock_has_gone_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("spool");
    let mut spool = Spool::open(&path, 4000, 50).unwrap();
    assert!(matches!(Spool::open(&path, 4000, 50), Err(Error::SpoolInUse(_))));
    (0..10).for_each(|number| spool.append(&batch(number)).unwrap());
    assert!(!spool.acknowledge(Position { run: 50, batch: 11 }));
    assert!(spool.acknowledge(Position { run: 50, batch: 7 }));
    drop(spool);

    let mut spool = Spool::open(&path, 4000, 20).unwrap();
    spool.append(&batch(10)).unwrap();
    let (numbers, end) = drain(&mut spool);
    assert_eq!((numbers, end), (vec![7, 8, 9, 10], Position { run: 51, batch: 1 }));
    spool.acknowledge(end);
    drop(spool);
    assert!(!path.exists());
}

#[test]
fn damage_costs_the_rest_of_one_segment() {
    let folder = tempfile::tempdir().unwrap();
    let mut spool = Spool::open(folder.path(), 4000, 1).unwrap();
    (0..8).for_each(|number| spool.append(&batch(number)).unwrap());
    let path = folder.path().join(spool.segments[0].name());
    let mut bytes = fs::read(&path).unwrap();
    bytes[300] ^= 1;
    fs::write(path, bytes).unwrap();
    assert_eq!(drain(&mut spool).0, [0, 1, 5, 6, 7]);
}

/// What the gateway of each stored spool was given. Of these batches, one has reached a collector.
fn history() -> (Setting, [Batch; 3]) {
    let name = String::from("port");
    let opened = motetrace_bridge::Opened { name, baud: Some(57_600), ..Default::default() };
    let table = Record::Table { name: "a.elf".into(), bytes: vec![1, 2] };
    let last = [
        Record::Node { id: 4 },
        Record::Warning { message: "slow".into() },
        Record::Closed { source: 0, reason: "unplugged".into() },
        Record::End,
    ];
    let last = last.map(|record| (9, record)).into();
    (Setting(vec![Record::Opened(opened), table]), [batch(0), batch(1), last])
}

#[test]
fn a_stored_spool_of_each_version_is_delivered() {
    for version in 1..=crate::message::VERSION {
        let folder = tempfile::tempdir().unwrap();
        let stored = format!("{}/src/spool/version-{version}", env!("CARGO_MANIFEST_DIR"));
        for file in fs::read_dir(&stored).expect(&stored).map(Result::unwrap) {
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        let mut spool = Spool::open(folder.path(), 1 << 20, 99).unwrap();
        let (first, (setting, batches)) = (Position { run: 50, batch: 1 }, history());
        let (setting, batches) = (Some(setting), batches[1..].into());
        let expected = Delivery { first, start_utc_ns: 50, setting, batches };
        assert_eq!(spool.read(spool.stored, 1000, true), expected);
    }
}
