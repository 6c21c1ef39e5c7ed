//! The options that several subcommands share.

use crate::window::Narrowing;
use clap::{Args, ColorChoice, ValueEnum};
use motetrace_bridge::{Format, Options};
use motetrace_events::{Node, nanos};
use motetrace_formats::filter::Filter;
use motetrace_formats::log;
use motetrace_formats::patterns::Pattern;
use motetrace_formats::tinyos::Layout;
use motetrace_pipeline::{Bounds, Replay};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Stored {
    /// Files, gzipped or not, or - for standard input; a long run's name stands for all its parts
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Firmware whose table the input does not hold
    #[arg(long = "elf", value_name = "ELF")]
    elfs: Vec<PathBuf>,
}

impl Stored {
    pub fn replay(self, narrowing: &Narrowing, decoding: &Decoding) -> Replay {
        decoding.replay(self.inputs, self.elfs, narrowing.bounds())
    }
}

/// For a subcommand that writes a run to a file.
#[derive(Args)]
pub struct Choosing {
    /// Write and examine only these nodes
    #[arg(long = "node", value_name = "NODE", value_delimiter = ',')]
    pub nodes: Vec<Node>,
    /// Write only events with these names, in which * stands for anything; gaps, boots and alarms stay
    #[arg(long = "name", value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
}

impl Choosing {
    pub fn filter(&self) -> anyhow::Result<Filter> {
        Ok(Filter::new(&self.nodes, &self.names)?)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Showing")]
pub struct Showing {
    /// Print lines for people, or one JSON object a line
    #[arg(long, value_enum, default_value_t = OutputFormat::Text)]
    pub format: OutputFormat,
    /// Show only these nodes; the capture still gets all
    #[arg(long = "node", value_name = "NODE", value_delimiter = ',')]
    pub nodes: Vec<Node>,
    /// Show only events with these names, in which * stands for anything; gaps and boots stay
    #[arg(long = "name", value_name = "NAME", value_delimiter = ',')]
    pub names: Vec<String>,
    /// When to use colours
    #[arg(long, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Jsonl,
}

#[derive(Args)]
#[command(next_help_heading = "Decoding")]
pub struct Decoding {
    /// What the bytes are, if that is not to be detected
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<From>,
    /// Also show TinyOS printf's packets as packets
    #[arg(long)]
    packets: bool,
    /// Make each line of text that matches an event, with the named groups as its arguments
    #[arg(long = "pattern", value_name = "NAME=REGEX")]
    patterns: Vec<Pattern>,
    /// Make an event of each TinyOS packet of this type, as in 'reading=6:node:u16,level:u8'
    #[arg(long = "layout", value_name = "NAME=TYPE:FIELDS")]
    layouts: Vec<Layout>,
    /// How long an event waits for earlier ones [default: none for one mote, 0.5s on cables, 12s by radio]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    max_wait: Option<Duration>,
    /// The longest that a node's quickest packets take to a base station; error bounds rest on it [default: 100ms]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    radio_delay: Option<Duration>,
    /// The clock that cycles count, as in 8MHz [default for a log: 7.3728MHz]
    #[arg(long = "clock", value_name = "FREQUENCY", value_parser = hertz)]
    pub clock_hz: Option<u32>,
}

fn hertz(text: &str) -> Result<u32, String> {
    let text = text.to_ascii_lowercase().replace([' ', '_'], "");
    let number = text.strip_suffix("hz").unwrap_or(&text);
    let prefixed = |(prefix, factor)| Some((number.strip_suffix(prefix)?, factor));
    let prefixes = [('k', 1e3), ('m', 1e6), ('g', 1e9)];
    let (number, factor) = prefixes.into_iter().find_map(prefixed).unwrap_or((number, 1.0));
    let hz = number.parse::<f64>().map(|number| (number * factor).round());
    // A bare 8 is far more likely meant as megahertz.
    let hz = hz.ok().filter(|hz| (1e3..=log::MAX_CLOCK_HZ.into()).contains(hz));
    hz.map(|hz| hz as u32).ok_or("write 1kHz to 1GHz, as in 8MHz, 7.3728MHz or 7372800".into())
}

#[derive(Clone, Copy, ValueEnum)]
enum From {
    Motetrace,
    #[value(alias = "tinyos1", alias = "tinyos2")]
    Tinyos,
    Text,
    Mcap,
    Avrora,
    Csv,
    #[value(alias = "json", alias = "ndjson")]
    Jsonl,
    #[value(alias = "iot-lab")]
    Iotlab,
    Flocklab,
    Cooja,
}

impl Decoding {
    /// For stored runs.
    pub fn replay(&self, inputs: Vec<PathBuf>, elfs: Vec<PathBuf>, bounds: Bounds) -> Replay {
        let as_captures = matches!(self.from, Some(From::Mcap));
        Replay { inputs, elfs, as_captures, options: self.options(), bounds }
    }

    /// For motes that are running, which send none of the formats of files.
    pub fn live_options(&self) -> anyhow::Result<Options> {
        let name = match self.from {
            Some(From::Mcap) => "mcap",
            Some(From::Avrora) => "avrora",
            Some(From::Csv) => "csv",
            Some(From::Jsonl) => "jsonl",
            Some(From::Iotlab) => "iotlab",
            Some(From::Flocklab) => "flocklab",
            Some(From::Cooja) => "cooja",
            Some(From::Motetrace | From::Tinyos | From::Text) | None => return Ok(self.options()),
        };
        anyhow::bail!(
            "--from {name} is for files, and not for a running mote\n  \
             help: read a file with `motetrace replay`; here --from may be motetrace, tinyos or text"
        )
    }

    pub fn options(&self) -> Options {
        let format = self.from.and_then(|from| match from {
            From::Motetrace => Some(Format::Motetrace),
            From::Tinyos => Some(Format::TinyOs2),
            From::Text => Some(Format::Text),
            _ => None,
        });
        let log = match self.from {
            Some(From::Avrora) => Some(log::Format::Avrora),
            Some(From::Csv) => Some(log::Format::Csv),
            Some(From::Jsonl) => Some(log::Format::Jsonl),
            Some(From::Iotlab) => Some(log::Format::Testbed(log::Testbed::IotLab)),
            Some(From::Flocklab) => Some(log::Format::Testbed(log::Testbed::FlockLab)),
            Some(From::Cooja) => Some(log::Format::Testbed(log::Testbed::Cooja)),
            _ => None,
        };
        let patterns = self.patterns.iter().map(Pattern::to_string).collect();
        let layouts = self.layouts.iter().map(Layout::to_string).collect();
        let (wait_ns, radio_delay_ns) = (self.max_wait.map(nanos), self.radio_delay.map(nanos));
        let Self { packets, clock_hz, .. } = *self;
        Options {
            format,
            packets,
            patterns,
            layouts,
            wait_ns,
            radio_delay_ns,
            radio: false,
            clock_hz,
            log,
        }
    }
}
