use crate::checking::{self, LiveChecking};
use crate::forwarding::Patience;
use crate::gateways::Gateways;
use crate::options::{Decoding, Showing};
use crate::printer::{Printer, notice};
use crate::saving::Saving;
use motetrace_bridge::port::Reset;
use motetrace_pipeline::{Capture, Destination, Role, deliver};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

/// Record motes on serial ports, and show their events live
///
/// Without -o, the run is saved under a name made from the time.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace capture /dev/ttyUSB1 --elf sense.elf -o run.mcap")]
pub struct Arguments {
    /// Serial ports such as /dev/ttyUSB1 or COM3, tcp://HOST:PORT, sf://HOST:PORT for a
    /// SerialForwarder, a deployment's .toml file, or mqtt://HOST/TOPIC for all gateways there
    #[arg(value_name = "SOURCE", required_unless_present = "publish")]
    ports: Vec<String>,
    /// Firmware that the motes run; each finds its own among several [default: what has been flashed]
    #[arg(long = "elf", value_name = "ELF")]
    elfs: Vec<PathBuf>,
    /// The ports' baud rate [default: the firmware's, or 57600]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    /// Reset an Arduino by its DTR line, to see it start [default: as the system opens ports]
    #[arg(long)]
    reset: bool,
    /// Keep DTR as it is, so that an Arduino runs on; on Unix, from the second capture on
    #[arg(long, conflicts_with = "reset")]
    no_reset: bool,
    /// Do not answer TinyOS packets that ask for an ack
    #[arg(long)]
    no_acks: bool,
    /// Do not wait for a source that closes, and end when the last has
    #[arg(long)]
    no_reconnect: bool,
    /// The longest that a link's quickest bytes may take to arrive, on which the times' error
    /// bounds rest [default: 1.5ms, or 20ms for tcp://]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    least_delay: Option<Duration>,
    /// Stop after this long, as in 10s or 2h [default: at Ctrl-C]
    #[arg(long, value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    saving: Saving,
    /// Only show the run
    #[arg(long, conflicts_with_all = ["output", "rotate_size", "rotate_every"])]
    no_save: bool,
    /// Show the run full-screen: each node's health, the events with a filter, and the alarms
    #[arg(long)]
    tui: bool,
    #[command(flatten)]
    gateways: Gateways,
    #[command(flatten)]
    live: LiveChecking,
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
    let reset = match (arguments.reset, arguments.no_reset) {
        (true, _) => Reset::Force,
        (_, true) => Reset::Avoid,
        _ => Reset::Usual,
    };
    let Arguments { ports, elfs, baud, least_delay, duration, saving, showing, .. } = arguments;
    let for_ports = [
        ("--baud", baud.is_some()),
        ("--least-delay", least_delay.is_some()),
        ("--reset or --no-reset", reset != Reset::Usual),
        ("--no-acks", arguments.no_acks),
        ("--steer", steer),
    ];
    let for_ports = for_ports.into_iter().find_map(|(option, is_given)| is_given.then_some(option));
    let role = arguments.gateways.role(&ports, for_ports)?;
    if let (Role::Gateway(publishing), []) = (&role, &ports[..]) {
        let is_done = deliver(publishing, duration, &|it| notice(&it), &*crate::stop_flag()?)?;
        return Ok(if is_done { ExitCode::SUCCESS } else { crate::FAILED.into() });
    }
    let watch = mining.load()?;
    let pace = checking::Pace::Running { is_watched: true, steer };
    let check = loaded.begin(pace).watching(watch).forwarding(forwarding.open(Patience::None)?);
    let named_by_time =
        || (!arguments.no_save).then(|| Destination::named_by_time(saving.rotation()));
    let capture = Capture {
        ports,
        elfs,
        baud,
        reset,
        reconnect: !arguments.no_reconnect,
        least_delay,
        duration,
        destination: saving.destination().or_else(named_by_time),
        options,
        steer,
        acks: !arguments.no_acks,
        role,
    };
    let mut check = check.saving(capture.destination.as_ref());
    let mut printer = Printer::new(&showing)?;
    printer.hush(quiet);
    let stop = printer.begin_run(arguments.tui)?;
    let summary = capture.run_through(check.back_end(), &mut printer, &stop);
    let summary = printer.end_run(summary);
    check.finish(printer, summary)
}
