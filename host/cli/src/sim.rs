use crate::checking::{self, LiveChecking};
use crate::forwarding::Patience;
use crate::options::{Decoding, Showing};
use crate::printer::Printer;
use crate::saving::Saving;
use motetrace_pipeline::{Network, Pace, Simulation};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

pub const DEFAULT_DURATION: Duration = Duration::from_secs(10);

/// Run firmware on simulated motes, and capture them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace sim sense.elf --duration 2s -o run.mcap")]
pub struct Arguments {
    /// One mote's firmware, or a network file for several
    #[arg(value_name = "NETWORK.toml|ELF")]
    network: PathBuf,
    /// A board's name or file [default: the one that the firmware was built for]
    #[arg(long)]
    board: Option<String>,
    /// Simulated time to run for [default: 10s, or in real time until Ctrl-C]
    #[arg(long, value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// End sooner, once an event with this name has reached the host
    #[arg(long, value_name = "EVENT")]
    end_on: Option<String>,
    /// Decides the noise, the faults, the spread of drift, and what RAM holds at power-up
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Show a function's calls, a variable's writes or an interrupt (TIMER0_OVF_vect, or its number)
    #[arg(long = "probe", value_name = "NAME", value_delimiter = ',')]
    probes: Vec<String>,
    /// Run no faster than real motes
    #[arg(long, alias = "real-time")]
    realtime: bool,
    /// Run in real time, full-screen: each node's health, the events with a filter, and the alarms
    #[arg(long, conflicts_with = "pty")]
    tui: bool,
    /// Run in real time, and offer each mote as a serial port instead of showing its events
    #[arg(long, conflicts_with_all = ["check", "mine"])]
    pty: bool,
    /// Switch the motes on only once each port has been opened
    #[arg(long, requires = "pty")]
    wait: bool,
    #[command(flatten)]
    live: LiveChecking,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let LiveChecking { check, steer, quiet, checking, mining, forwarding } = arguments.live;
    let loaded = checking.load(check)?;
    crate::tui::check(arguments.tui)?;
    let options = forwarding.adapt(arguments.decoding.live_options()?);
    let pace = match (arguments.pty, arguments.realtime || arguments.tui) {
        (true, _) => Pace::Pty { wait: arguments.wait },
        (false, true) => Pace::RealTime,
        (false, false) => Pace::Fast,
    };
    let watch = mining.load()?;
    let mut network = Network::load(&arguments.network, arguments.board.as_deref())?;
    network.end_on = arguments.end_on.or(network.end_on);
    network.probe_for(&arguments.probes, loaded.script.as_ref())?;
    let is_watched = pace != Pace::Fast;
    let forwarder = forwarding.open(if is_watched { Patience::None } else { Patience::All })?;
    let check = loaded.begin(checking::Pace::Running { is_watched, steer });
    let destination = arguments.saving.destination();
    let mut check = check.watching(watch).forwarding(forwarder).saving(destination.as_ref());
    let simulation = Simulation {
        network,
        duration: arguments.duration.or((pace == Pace::Fast).then_some(DEFAULT_DURATION)),
        seed: arguments.seed,
        pace,
        destination,
        options,
        steer,
    };
    let mut printer = Printer::new(&arguments.showing)?;
    let stop = printer.begin_run(arguments.tui)?;
    printer.hush(quiet);
    let summary = check.around(&mut printer, |view| simulation.run(view, &stop));
    let summary = printer.end_run(summary);
    check.finish(printer, summary)
}
