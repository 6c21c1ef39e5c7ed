//! Gateways with real spools and a collector, joined by a made-up broker, in made-up time.

use super::merge::Merge;
use crate::gateway::outbox::{Input, Outbox};
use crate::message::{self, Record, Report, Setting};
use crate::spool::Spool;
use crate::{MILLISECOND, Nanos, SECOND, nanos};
use motetrace_bridge::{Content, Control, Entry, Opened};
use std::ops::Range;

const STEP: Nanos = 10 * MILLISECOND;
/// Each gateway's port gives the true time this often.
const PERIOD: Nanos = 100 * MILLISECOND;

struct Gateway {
    outbox: Outbox,
    ppm: Nanos,
    /// When it cannot reach the broker.
    away: Range<Nanos>,
}

/// True time is the collector's. The gateways begin at `-5 s`.
struct Testbed {
    gateways: Vec<Gateway>,
    merge: Merge,
    random: fastrand::Rng,
    /// Each with when it arrives, its gateway, and whether it goes up.
    under_way: Vec<(Nanos, usize, bool, Vec<u8>)>,
    broker_away: Range<Nanos>,
    /// The share of messages in which a byte becomes another, or an extreme number.
    mutated: f64,
    entries: Vec<Entry>,
    _folder: tempfile::TempDir,
}

impl Testbed {
    fn new(seed: u64, spool_bytes: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let gateways = [-150, 0, 150].map(|ppm| {
            let mut spool =
                Spool::open(&folder.path().join(format!("{ppm}")), spool_bytes, 1).unwrap();
            let opened =
                Opened { name: "port".into(), least_delay_ns: Some(0), ..Opened::default() };
            spool.set_setting(Setting(vec![Record::Opened(opened)]));
            Gateway { outbox: Outbox::new(spool), ppm, away: 0..0 }
        });
        Self {
            gateways: gateways.into(),
            merge: Merge::new(1, 20 * SECOND, false),
            random: fastrand::Rng::with_seed(seed),
            under_way: Vec::new(),
            broker_away: 0..0,
            mutated: 0.0,
            entries: Vec::new(),
            _folder: folder,
        }
    }

    /// It loses a tenth of the messages, doubles a tenth, and mixes their order.
    fn send(&mut self, now: Nanos, gateway: usize, is_up: bool, mut bytes: Vec<u8>) {
        if self.mutated > 0.0 && self.random.f64() < self.mutated {
            let extremes = [u64::MAX, u64::MAX - 1, 1 << 63, 1 << 62, u32::MAX.into(), 0, 1, 2];
            let number = self.random.choice(extremes).unwrap();
            let start = self.random.usize(..bytes.len());
            let end = start + bytes[start..].iter().take_while(|&&byte| byte >= 0x80).count();
            bytes.splice(
                start..bytes.len().min(end + 1),
                postcard::to_extend(&number, vec![]).unwrap(),
            );
        }
        let is_away = self.broker_away.contains(&now) || self.gateways[gateway].away.contains(&now);
        let copies = [0, 2].get(self.random.usize(..10)).copied().unwrap_or(1);
        for _ in 0..if is_away { 0 } else { copies } {
            let delay = self.random.i64(0..if is_up { 300 } else { 30 } * MILLISECOND);
            self.under_way.push((now + delay, gateway, is_up, bytes.clone()));
        }
    }

    /// The ports speak until `end`, and the run goes on for a while.
    fn run(&mut self, end: Nanos) {
        let mut has_begun = false;
        for now in (-5 * SECOND..end + 30 * SECOND).step_by(STEP as usize) {
            let own =
                |gateway: &Gateway| (now + 5 * SECOND) / 1_000_000 * (1_000_000 + gateway.ppm);
            for at in (0..self.gateways.len()).filter(|_| now % PERIOD == 0) {
                let (time, outbox) = (own(&self.gateways[at]), &mut self.gateways[at].outbox);
                if now < end {
                    let bytes = now.to_le_bytes().into();
                    outbox.take(Input::Record(time, Record::Bytes { source: 0, bytes }));
                }
                outbox.take(Input::Tick(time));
                if now >= 0 && now % (SECOND / 2) == 0 {
                    let bytes = message::encode(&outbox.announce(time));
                    self.send(now, at, true, bytes);
                }
            }
            for (_, at, is_up, bytes) in
                Vec::from_iter(self.under_way.extract_if(.., |it| it.0 <= now))
            {
                let time = own(&self.gateways[at]);
                if is_up && let Ok(report) = message::decode(&bytes) {
                    self.merge.receive(&at.to_string(), report, now);
                } else if !is_up
                    && let Ok(question) = message::decode(&bytes)
                    && let Some(answer) = self.gateways[at].outbox.answer(question, time)
                {
                    self.send(now, at, true, message::encode(&answer));
                } else {
                    assert!(self.mutated > 0.0);
                }
            }
            if self.broker_away.contains(&now) {
                self.merge.excuse(now);
            }
            let stored = self.entries.last().map_or(0, |entry| nanos(entry.time));
            for (name, question) in self.merge.questions(now, stored) {
                self.send(now, name.parse().unwrap(), false, message::encode(&question));
            }
            if !has_begun && self.merge.has_called_the_roll(&["0", "1", "2"].map(String::from), now)
            {
                has_begun = self.merge.begin(Nanos::MAX).len() == 3;
            }
            if has_begun {
                let horizon = self.merge.horizon(now);
                self.entries.extend(self.merge.release(horizon, now));
            }
        }
        assert!(self.entries.is_sorted_by_key(|entry| entry.time));
    }

    /// The true times of a source's bytes, and how many were late. Each must be within its bound.
    fn arrivals(&self, source: u16) -> (Vec<Nanos>, usize) {
        let (mut times, mut late) = (Vec::new(), 0);
        for entry in &self.entries {
            let Content::Relayed(relayed) = &entry.content else { continue };
            let truth = Nanos::from_le_bytes(relayed.bytes[..].try_into().unwrap());
            let error = (relayed.arrived_ns - self.merge.lead).abs_diff(truth);
            assert!(error <= relayed.least_delay_ns, "{error} {relayed:?}");
            assert!(relayed.least_delay_ns < SECOND as u64 / 2, "{relayed:?}");
            if relayed.source == source {
                times.push(truth);
                late += usize::from(relayed.arrived_ns < nanos(entry.time));
            }
        }
        (times, late)
    }

    fn warnings(&self) -> String {
        String::from_iter(self.entries.iter().filter_map(|entry| match &entry.content {
            Content::Control(Control::Warning { message }) => Some(&**message),
            _ => None,
        }))
    }
}

fn all_until(end: Nanos) -> Vec<Nanos> {
    (-5 * SECOND..end).step_by(PERIOD as usize).collect()
}

#[test]
fn a_bad_broker_and_a_long_outage_lose_nothing_double_nothing_and_make_nothing_late() {
    for seed in 0..10 {
        let mut testbed = Testbed::new(seed, 1 << 20);
        testbed.broker_away = 10 * SECOND..70 * SECOND;
        testbed.run(80 * SECOND);
        for source in 0..3 {
            assert_eq!(testbed.arrivals(source), (all_until(80 * SECOND), 0), "seed {seed}");
        }
        assert_eq!(testbed.warnings(), "");
        assert!(testbed.gateways.iter().all(|gateway| gateway.outbox.spool.is_delivered()));
    }
}

#[test]
fn a_gateway_that_is_away_for_too_long_comes_late_with_its_true_times() {
    let mut testbed = Testbed::new(1, 1 << 20);
    testbed.gateways[2].away = 10 * SECOND..60 * SECOND;
    testbed.run(70 * SECOND);
    let [first, second, third] = [0, 1, 2].map(|source| testbed.arrivals(source));
    assert!([first.0, second.0, third.0].iter().all(|times| *times == all_until(70 * SECOND)));
    assert!(first.1 + second.1 == 0 && third.1 > 400, "{}", third.1);
    assert!(testbed.warnings().contains("gateway 2 is silent, and the run goes on without it"));
}

#[test]
fn a_full_spool_is_told_and_closes_the_port_for_the_length_of_the_gap() {
    let mut testbed = Testbed::new(2, 8000);
    testbed.broker_away = 10 * SECOND..70 * SECOND;
    testbed.run(80 * SECOND);
    let (times, late) = testbed.arrivals(0);
    let missing = all_until(80 * SECOND).len() - times.len();
    assert!(missing > 100 && late == 0 && times.is_sorted_by(|a, b| a < b));
    assert!(testbed.warnings().contains(&format!("gateway 0 has lost {missing} batches")));
    let changes = Vec::from_iter(testbed.entries.iter().filter(|entry| {
        use Control::{Closed, Opened as Open};
        matches!(
            entry.content,
            Content::Control(Closed { source: 0, .. } | Open(Opened { source: 0, .. }))
        )
    }));
    let length = nanos(changes[1].time - changes[0].time);
    assert!(length.abs_diff(missing as Nanos * PERIOD) < SECOND as u64, "{changes:?}");
    assert!(testbed.gateways[0].outbox.notices[0].message.ends_with("is full"));
}

#[test]
fn no_numbers_in_a_report_upset_the_collector() {
    let mut testbed = Testbed::new(3, 1 << 20);
    let Testbed { gateways, merge, random, .. } = &mut testbed;
    let mut extreme = || [Nanos::MIN, -1, 0, 1, Nanos::MAX][random.usize(..5)];
    let mut count = 0;
    for now in (0..200).map(|round| round * SECOND) {
        let outbox = &mut gateways[0].outbox;
        outbox.take(Input::Record(extreme(), Record::Bytes { source: 0, bytes: vec![1] }));
        outbox.take(Input::Tick(extreme()));
        outbox.take(Input::Start(extreme() as u64));
        merge.receive("a", outbox.announce(extreme()), now);
        for (name, question) in merge.questions(now, now) {
            let answer: Report = outbox.answer(question, extreme()).unwrap();
            merge.receive(&name, answer, now);
        }
        if now == 0 {
            merge.begin(3600 * SECOND);
        }
        let horizon = merge.horizon(now);
        let entries = merge.release(horizon, now);
        count +=
            entries.iter().filter(|entry| matches!(entry.content, Content::Relayed(_))).count();
    }
    assert!(count > 150, "{count}");
}

#[test]
fn mutated_messages_leave_the_entries_in_order() {
    let rounds = std::env::var("MOTETRACE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let delivered = (0..10 * rounds).map(|seed| {
        let mut testbed = Testbed { mutated: 0.1, ..Testbed::new(seed, 1 << 20) };
        testbed.run(10 * SECOND);
        testbed.entries.len()
    });
    assert!(delivered.sum::<usize>() > 100);
}
