use crate::options::Decoding;
use crate::printer::notice;
use crate::window::Narrowing;
use motetrace_events::{Node, Severity};
use motetrace_pipeline::Cut;
use std::path::PathBuf;
use std::process::ExitCode;

/// Copy a window of a capture or a log into a file that stands alone
///
/// With no window it copies all: it joins parts, or finishes a capture that was killed, for other
/// MCAP tools. A log's window is written as JSONL, or as CSV if the name ends with .csv.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace cut run.mcap --since '2026-12-25 14:05' --until \
                        '2026-12-25 14:06' -o incident.mcap")]
pub struct Arguments {
    /// A capture or its parts, or a log, gzipped or not, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "PART.mcap")]
    output: PathBuf,
    /// Overwrite that file if it exists
    #[arg(long)]
    force: bool,
    /// Keep only these nodes; a capture still holds the others' bytes, but shows nothing of them
    #[arg(long = "node", value_name = "NODE", value_delimiter = ',')]
    nodes: Vec<Node>,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    decoding: Decoding,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { inputs, output, force, nodes, narrowing, decoding } = arguments;
    let replay = decoding.replay(inputs, Vec::new(), narrowing.bounds());
    let cut = Cut { replay, nodes, output, overwrite: force };
    let size = cut.run(&mut |given| notice(&given), &*crate::stop_flag()?)?;
    let (name, size) = (cut.output.display(), indicatif::DecimalBytes(size));
    notice(&Severity::Note.notice(format!("wrote {name}, {size}")));
    Ok(ExitCode::SUCCESS)
}
