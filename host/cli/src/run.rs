use crate::checking::{self, LiveChecking};
use crate::flash::report::Report;
use crate::forwarding::Patience;
use crate::options::{Decoding, Showing};
use crate::printer::{Printer, notice};
use crate::saving::Saving;
use anyhow::Context;
use motetrace_bridge::port::Reset;
use motetrace_events::Severity;
use motetrace_flash::{Job, Remembered, Request, ports};
use motetrace_pipeline::{Capture, Destination, Network, Pace, Simulation};
use motetrace_project::{Selection, board_file, build};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Build the project in this folder, flash it and capture it, or simulate it
///
/// A Rust project is built with Cargo, also on stable Rust, and any other with make. Given an ELF
/// file it builds nothing, and so it serves as Cargo's runner.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace run --sim\n  motetrace run --port /dev/ttyUSB0")]
pub struct Arguments {
    /// Firmware that is built already
    #[arg(conflicts_with_all = ["bin", "profile"])]
    elf: Option<PathBuf>,
    /// Run it on a simulated mote
    #[arg(long, conflicts_with_all = ["programmer", "port", "data_port", "node_id", "write_fuses"])]
    sim: bool,
    /// A board's name or file [default: the one that the firmware was built for]
    #[arg(long)]
    board: Option<String>,
    /// Stop after this long, as in 10s or 2h [default: at Ctrl-C, or 10s with --sim]
    #[arg(long, value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// The program to build, in a Rust project that has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Cargo's profile to build with [default: release]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    flashing: Flashing,
    #[command(flatten)]
    live: LiveChecking,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Flashing")]
struct Flashing {
    /// mib510, mib520, mib600, avrisp, arduino or wiring [default: the board's]
    #[arg(long)]
    programmer: Option<String>,
    /// Its serial port, or a MIB600's address [default: the only port whose USB id fits]
    #[arg(long)]
    port: Option<String>,
    /// Where the trace arrives [default: the programmer's own port for that]
    #[arg(long, value_name = "SOURCE")]
    data_port: Option<String>,
    /// Give the firmware this node id; the file stays as it is
    #[arg(long, value_name = "N")]
    node_id: Option<u16>,
    /// Also set the fuses to the board's
    #[arg(long)]
    write_fuses: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let LiveChecking { check, steer, quiet, checking, mining, forwarding } = arguments.live;
    let loaded = checking.load(check)?;
    let Arguments { elf, sim, board, duration, bin, profile, flashing, showing, .. } = arguments;
    let (destination, options) =
        (arguments.saving.destination(), forwarding.adapt(arguments.decoding.live_options()?));
    destination.iter().try_for_each(Destination::check)?;
    let mut printer = Printer::new(&showing)?;
    let watch = mining.load()?;
    printer.hush(quiet);
    let folder = std::env::current_dir()?;
    let elf = elf.map_or_else(|| build(&folder, &Selection { bin, profile }), Ok)?;
    // Until the run begins, Ctrl-C must end a wait for a client.
    let forwarder = forwarding.open(if sim { Patience::All } else { Patience::None })?;
    let stop = crate::stop_flag()?;
    let pace = checking::Pace::Running { is_watched: !sim, steer };
    if sim {
        let mut network = Network::load(&elf, board.as_deref())?;
        network.probe_for(&[], loaded.script.as_ref())?;
        let mut check =
            loaded.begin(pace).watching(watch).forwarding(forwarder).saving(destination.as_ref());
        let (duration, pace) = (duration.or(Some(crate::sim::DEFAULT_DURATION)), Pace::Fast);
        let simulation =
            Simulation { network, duration, seed: 0, pace, destination, options, steer };
        let summary = check.around(&mut printer, |view| simulation.run(view, &stop));
        return check.finish(printer, summary);
    }
    let mut check =
        loaded.begin(pace).watching(watch).forwarding(forwarder).saving(destination.as_ref());
    let board = board.or_else(|| board_file(&elf, &folder));
    let (port, baud) = flashing.flash(elf.clone(), board, &Report::new(showing.format), &stop)?;
    let (ports, elfs, baud, reset) = (vec![port], vec![elf], Some(baud), Reset::Usual);
    let capture = Capture {
        ports,
        elfs,
        baud,
        reset,
        duration,
        destination,
        options,
        steer,
        acks: true,
        ..Capture::default()
    };
    let summary = capture.run_through(check.back_end(), &mut printer, &stop);
    check.finish(printer, summary)
}

impl Flashing {
    /// Gives the source to capture, and its baud rate.
    fn flash(
        self,
        image: PathBuf,
        board: Option<String>,
        report: &Report,
        stop: &AtomicBool,
    ) -> anyhow::Result<(String, u32)> {
        let Self { programmer, port, data_port, node_id, write_fuses } = self;
        let timeout = None;
        let job =
            Job::new(&Request { image, board, programmer, port, node_id, write_fuses, timeout })?;
        let route = job.route(&ports::attached())?;
        let source = data_port.or(route.data_port.clone()).with_context(|| {
            let problem = format!("no port is known to carry the trace beside {}", route.port);
            format!("{problem}\n  help: name one with --data-port, or use `motetrace flash`")
        })?;
        job.cautions(&route).iter().for_each(notice);
        let mut bar = report.bar(route.port.clone());
        let flashed = job.run(&route, &Remembered::of_user(), &mut |step| bar.show(step), stop)?;
        drop(bar);
        flashed.notices.iter().for_each(notice);
        notice(&Severity::Note.notice(format!("flashed and verified {} bytes", flashed.bytes)));
        Ok((source, flashed.baud))
    }
}
