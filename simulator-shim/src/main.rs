//! `motetrace-sim` runs AVR firmware on simavr for `motetrace sim`.
//!
//! It is a program of its own because simavr is under the GPL. `motetrace-sim-messages` describes
//! its input and output.

mod clock;
mod crystal;
mod inputs;
mod interrupts;
mod line;
mod lockstep;
mod meter;
mod mote;
mod probes;
mod radio;
mod receiver;
mod simavr;
mod sleep;
mod uart;

use lockstep::Lockstep;
use mote::Mote;
use motetrace_sim_messages::{self as messages, Plan, Reply, Report};
use radio::Air;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;

/// Bytes are reported this often.
const STEP_NS: u64 = 2_000_000;
const PROGRESS_NS: u64 = 100_000_000;

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 || io::stdin().is_terminal() {
        let version = env!("CARGO_PKG_VERSION");
        eprintln!("motetrace-sim {version} is started by motetrace; see `motetrace sim --help`");
        return ExitCode::from(2);
    }
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        // The host has seen enough.
        Err(messages::Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("motetrace-sim: {error}");
            ExitCode::from(2)
        }
    }
}

fn serve() -> Result<(), messages::Error> {
    // simavr prints to standard output, which must carry nothing but reports.
    let mut output = BufWriter::new(File::from(io::stdout().as_fd().try_clone_to_owned()?));
    rustix::stdio::dup2_stdout(io::stderr()).map_err(io::Error::from)?;
    messages::greet(&mut output)?;
    messages::expect_greeting(&mut io::stdin())?;
    let plan: Plan = messages::read(&mut io::stdin())?;

    let mut seeds = fastrand::Rng::with_seed(plan.seed);
    let cut_off_ns = plan.motes.iter().map(|mote| mote.cut_off_ns.clone()).collect();
    let motes = (0..).zip(plan.motes).map(|(index, mote)| Mote::new(index, mote, seeds.fork()));
    let last = match motes.collect::<Result<Vec<_>, _>>() {
        Ok(motes) => {
            let network = Lockstep::new(motes, Air::new(&plan.topology, cut_off_ns, seeds));
            run(network, plan.duration_ns.unwrap_or(u64::MAX), plan.awaits_replies, &mut output)?
        }
        Err(reason) => Report::Refused { reason },
    };
    messages::write(&mut output, &last)?;
    Ok(output.flush()?)
}

fn run(
    mut network: Lockstep,
    end_ns: u64,
    awaits_replies: bool,
    output: &mut impl Write,
) -> Result<Report, messages::Error> {
    let mut reports = Vec::new();
    let mut time_ns = 0;
    while time_ns < end_ns {
        time_ns = end_ns.min(time_ns.saturating_add(STEP_NS));
        network.run_until(time_ns, &mut reports);
        for mote in &mut network.motes {
            mote.report_probes(time_ns, time_ns == end_ns, &mut reports);
        }
        reports.sort_by_key(|report| match report {
            Report::Bytes { time_ns, .. } | Report::Crashed { time_ns, .. } => *time_ns,
            Report::Probe { time_ns, .. } => *time_ns,
            _ => 0,
        });
        reports.drain(..).try_for_each(|report| messages::write(output, &report))?;
        if time_ns.is_multiple_of(PROGRESS_NS) {
            messages::write(output, &Report::Progress { time_ns })?;
            output.flush()?;
            if awaits_replies {
                take_reply(&mut network, time_ns)?;
            }
        }
    }
    network
        .motes
        .iter()
        .filter_map(Mote::totals)
        .try_for_each(|totals| messages::write(output, &totals))?;
    Ok(Report::Finished { time_ns })
}

fn take_reply(network: &mut Lockstep, time_ns: u64) -> Result<(), messages::Error> {
    let Reply(transmissions) = messages::read(&mut io::stdin()).map_err(|error| match error {
        // The host has gone, which a write would find out as well.
        messages::Error::Io(_) => io::Error::from(io::ErrorKind::BrokenPipe).into(),
        other => other,
    })?;
    for transmission in transmissions {
        let mote = network.motes.get_mut(transmission.mote as usize);
        mote.ok_or(messages::Error::Damaged)?.receive(&transmission, time_ns);
    }
    Ok(())
}
