//! The mote by itself, with bytes that no commander would send.

use super::{program, steered};
use crate::{built_c, ms};
use motetrace_lab::{Firmware, Recording, simulate};
use motetrace_protocol::control::Role;
use motetrace_protocol::frame::{Ack, Command, Frame};
use motetrace_protocol::record::{Body, Reader};
use motetrace_protocol::table::Entry;
use motetrace_protocol::uart::{self, Deframer};
use motetrace_sim_messages::Input;

const BYTE_NS: u64 = 10_000_000_000 / 57_600;
const REFUSED: u8 = 0;

pub struct Target(pub Firmware);

impl Target {
    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.0.image.table.as_ref().unwrap().entries()
    }

    /// A control's id, as a step has it, and its address.
    pub fn control(&self, role: Role, name: &str) -> ([u8; 2], u16) {
        let found = self.entries().find_map(|entry| match entry {
            Entry::Control(own) if (own.role, own.name) == (role, name) => Some(own),
            _ => None,
        });
        found.map(|control| (control.id.to_le_bytes(), control.address())).unwrap()
    }

    pub fn command<'a>(&self, sequence: u32, steps: &'a [u8]) -> Command<'a> {
        let identity = self.0.image.table.as_ref().unwrap().identity().0;
        Command { node: 1, boot: 1, identity, sequence, safe_point: 0, steps }
    }

    /// Sends each run of bytes, 30 ms after the one before has ended.
    pub fn run(&self, runs: &[Vec<u8>], then_ms: u64) -> Recording {
        let (mut mote, mut time_ns) = (self.0.mote(1).unwrap(), 0);
        for run in runs {
            time_ns += 30_000_000;
            for &byte in run {
                time_ns += BYTE_NS;
                mote.inputs.push((time_ns, Input::Byte(byte)));
            }
        }
        simulate(vec![mote], ms(time_ns / 1_000_000 + then_ms)).unwrap().remove(0)
    }

    /// The last status of each sequence in turn, and how often the handler `count` has run.
    pub fn answers(&self, recording: &Recording) -> (Vec<(u32, u8)>, usize) {
        let point = |id| {
            self.entries().find_map(|entry| match entry {
                Entry::TracePoint(point) if point.id == id => Some(point),
                _ => None,
            })
        };
        let (mut deframer, mut acks, mut calls) = (Deframer::default(), Vec::new(), 0);
        for byte in recording.wire() {
            match deframer.push(byte).map(Result::unwrap) {
                Some(Frame::Ack(Ack { sequence, status, .. })) => {
                    acks.pop_if(|last: &mut (u32, u8)| *last == (sequence, Ack::WAITING));
                    acks.push((sequence, status));
                }
                Some(Frame::Records(frame)) => {
                    for record in Reader::new(frame.records, 0, |id| Some(point(id)?.flash[0])) {
                        let Body::TracePoint { id, .. } = record.unwrap().body else { continue };
                        calls += usize::from(point(id).unwrap().name == "counted");
                    }
                }
                _ => {}
            }
        }
        (acks, calls)
    }
}

pub fn wire(command: Command<'_>) -> Vec<u8> {
    uart::encode(&Frame::Command(command)).unwrap().to_vec()
}

#[test]
fn a_retry_is_answered_and_does_not_run_again() {
    let target = Target(built_c(steered()));
    let (count, _) = target.control(Role::Handler, "count");
    let runs = [7, 7, 7, 8].map(|sequence| wire(target.command(sequence, &count)));
    let acks = [7, 7, 7, 8].map(|sequence| (sequence, Ack::DONE));
    assert_eq!(target.answers(&target.run(&runs, 50)), (acks.into(), 2));
}

#[test]
fn a_command_for_another_node_boot_or_firmware_or_with_a_changed_bit_is_ignored() {
    let target = Target(built_c(steered()));
    let (count, _) = target.control(Role::Handler, "count");
    let good = target.command(1, &count);
    let others = [
        Command { node: 0x101, ..good },
        Command { boot: 2, ..good },
        Command { identity: good.identity ^ 1 << 31, ..good },
        Command { steps: &count.repeat(25), ..good },
    ];
    let flipped = (8..(wire(good).len() - 1) * 8).flat_map(|bit| {
        let mut bytes = wire(good);
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let mut stretched = wire(good);
    stretched.insert(stretched.len() - 1, 1);
    let runs = [others.map(wire).concat(), flipped.collect(), stretched];
    assert_eq!(target.answers(&target.run(&runs, 50)), (vec![], 0));

    let longest = wire(Command { steps: &count.repeat(24), ..good });
    assert_eq!(target.answers(&target.run(&[longest], 100)), (vec![(1, Ack::DONE)], 24));
    let unsteered = Target(built_c(program("steered.c")));
    let command = wire(unsteered.command(1, &count));
    assert_eq!(unsteered.answers(&unsteered.run(&[command], 50)), (vec![], 0));
}

#[test]
fn after_one_bad_step_none_runs() {
    let target = Target(built_c(steered()));
    let (count, _) = target.control(Role::Handler, "count");
    let (period, _) = target.control(Role::Variable, "period");
    let (safe_point, _) = target.control(Role::SafePoint, "idle");
    let (second_half, cut) = ([period[0] + 1, period[1], 0, 0], [period[0], period[1], 0]);
    let bad: [&[u8]; 6] = [&safe_point, &second_half, &cut, &[0], &[0, 0], &[0xff, 0xfb]];
    let runs = (1..).zip(bad).map(|(n, step)| wire(target.command(n, &[&count, step].concat())));
    let refusals = Vec::from_iter((1..=6).map(|sequence| (sequence, REFUSED)));
    assert_eq!(target.answers(&target.run(&Vec::from_iter(runs), 50)), (refusals, 0));
}

#[test]
fn garbage_leaves_a_waiting_action_alone_and_a_new_command_drops_it() {
    let target = Target(built_c(steered()));
    let (count, _) = target.control(Role::Handler, "count");
    let (_, slow) = target.control(Role::SafePoint, "slow");
    let waits = wire(Command { safe_point: slow, ..target.command(1, &count) });
    let mut random = fastrand::Rng::with_seed(1);
    let garbage = Vec::from_iter((0..5000).map(|_| random.u8(..)));
    let answers = target.answers(&target.run(&[waits.clone(), garbage], 1500));
    assert_eq!(answers, (vec![(1, Ack::DONE)], 1));

    let new = wire(target.command(2, &[]));
    let answers = target.answers(&target.run(&[waits, new.clone(), new], 2500));
    assert_eq!(answers, (vec![(1, Ack::WAITING), (2, Ack::DONE)], 0));
}

#[test]
fn random_steps_with_a_right_crc_cannot_crash_the_mote() {
    let target = Target(built_c(steered()));
    let (restart, _) = target.control(Role::Handler, "restart");
    let mut random = fastrand::Rng::with_seed(2);
    let runs = (1..=200).map(|sequence| {
        let mut steps = Vec::new();
        for _ in 0..random.usize(1..4) {
            steps.extend([random.u8(..40), 0xf0]);
            steps.extend((0..random.choice([0, 1, 2, 4, 8]).unwrap()).map(|_| random.u8(..)));
        }
        let resets = steps.windows(2).any(|id| id == restart);
        wire(target.command(sequence, if resets { &[] } else { &steps }))
    });
    let (acks, _) = target.answers(&target.run(&Vec::from_iter(runs), 100));
    assert_eq!(Vec::from_iter(acks.iter().map(|ack| ack.0)), Vec::from_iter(1..=200));
    assert!([REFUSED, Ack::DONE].iter().all(|&status| acks.iter().any(|ack| ack.1 == status)));
}

#[test]
fn mutated_commands_leave_the_mote_able_to_take_a_good_one() {
    let target = Target(built_c(steered()));
    let (count, _) = target.control(Role::Handler, "count");
    let (restart, _) = target.control(Role::Handler, "restart");
    for round in motetrace_fuzz::rounds() {
        let runs = (1..=100).filter_map(|sequence| {
            let (steps, seed) = (count.repeat(sequence as usize % 25), round * 100 + sequence);
            let command = Frame::Command(target.command(sequence as u32, &steps));
            let message = postcard::to_extend(&command, Vec::new()).unwrap();
            let mutant = motetrace_fuzz::mutate(&message, seed);
            let framed = uart::encode_message(&mutant).ok()?.to_vec();
            let resets = mutant.windows(2).any(|id| id == restart);
            (!resets)
                .then(|| if seed % 4 == 0 { motetrace_fuzz::mutate(&framed, seed) } else { framed })
        });
        let good = wire(target.command(0x5eed_5eed, &count));
        let runs = Vec::from_iter(runs.chain([good.clone(), good]));
        let (acks, _) = target.answers(&target.run(&runs, 100));
        assert_eq!(acks.last(), Some(&(0x5eed_5eed, Ack::DONE)), "round {round}");
    }
}
