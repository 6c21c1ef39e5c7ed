//! The options that several subcommands share.

use clap::{Args, ColorChoice, ValueEnum};
use motetrace_bridge::{Format, Options};
use motetrace_events::Node;
use motetrace_formats::patterns::Pattern;
use std::time::Duration;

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
    /// How long an event waits for earlier ones [default: none for one mote, 0.5s on cables, 12s by radio]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    max_wait: Option<Duration>,
    /// The longest that a node's quickest packets take to a base station; error bounds rest on it [default: 100ms]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    radio_delay: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum From {
    Motetrace,
    #[value(alias = "tinyos")]
    Tinyos2,
    Text,
    Mcap,
}

impl Decoding {
    pub fn as_captures(&self) -> bool {
        matches!(self.from, Some(From::Mcap))
    }

    pub fn options(&self) -> Options {
        let format = self.from.and_then(|from| match from {
            From::Motetrace => Some(Format::Motetrace),
            From::Tinyos2 => Some(Format::TinyOs2),
            From::Text => Some(Format::Text),
            From::Mcap => None,
        });
        let patterns = self.patterns.iter().map(Pattern::to_string).collect();
        let nanos = |time: Duration| time.as_nanos().try_into().unwrap_or(u64::MAX);
        let (wait_ns, radio_delay_ns) = (self.max_wait.map(nanos), self.radio_delay.map(nanos));
        Options { format, packets: self.packets, patterns, wait_ns, radio_delay_ns, radio: false }
    }
}
