mod tables;

use crate::options::{Decoding, OutputFormat, Showing, Stored};
use crate::printer::{self, notice};
use crate::window::Narrowing;
use anyhow::ensure;
use motetrace_events::{Node, Severity, Summary, Verdict};
use motetrace_formats::filter::Filter;
use motetrace_formats::jsonl;
use motetrace_formats::listing::Listing;
use motetrace_pipeline::Error;
use motetrace_pipeline::statistics::{News, Statistics};
use motetrace_stats::{Comparison, Flow, Flows};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

/// Count and time each trace point, compare that with an earlier run, or follow packets
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace stats run.mcap\n  \
    motetrace stats run.mcap --baseline good.mcap --tolerance 2%\n  \
    motetrace stats run.mcap --flow origin,seq")]
#[command(mut_arg("nodes", |nodes| nodes.help("Show and compare only these nodes")))]
#[command(mut_arg("names", |names| names.help("Show and compare only these names, in which * stands for anything")))]
pub struct Arguments {
    #[command(flatten)]
    stored: Stored,
    /// Exit with status 1 if a span or a period has regressed since this run, or its JSONL from `stats`
    #[arg(long, value_name = "FILE", conflicts_with = "flow")]
    baseline: Option<PathBuf>,
    /// By how much a mean may differ from the baseline's
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = percent, requires = "baseline")]
    tolerance: f64,
    /// Follow the packets that these fields name; of several, the first is the origin and the last its number
    #[arg(long, value_name = "FIELD", value_delimiter = ',', conflicts_with_all = ["nodes", "names"])]
    flow: Vec<String>,
    /// The node at which a packet is delivered
    #[arg(long, value_name = "NODE", default_value = "0", requires = "flow")]
    sink: Node,
    /// A packet that is not seen for so long is over
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = humantime::parse_duration, requires = "flow")]
    timeout: Duration,
    /// How many sequence numbers there are [default: 256, 65536 or 2^32, whichever fits]
    #[arg(long = "wrap", value_name = "N", value_parser = clap::value_parser!(u64).range(2..), requires = "flow")]
    modulus: Option<u64>,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

/// A bare 5 or 0.05 could mean either, so the sign is needed.
fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    number
        .filter(|it| it.is_finite() && *it >= 0.0)
        .map(|it| it / 100.0)
        .ok_or("write a percentage, as in 5%")
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments {
        stored,
        baseline,
        tolerance,
        flow,
        sink,
        timeout,
        modulus,
        narrowing,
        showing,
        decoding,
    } = arguments;
    ensure!(
        baseline.as_deref() != Some(Path::new("-")),
        "the baseline cannot come from standard input\n  help: save it to a file"
    );
    let (replay, format) = (stored.replay(&narrowing, &decoding), showing.format);
    // Only the notices have any.
    printer::has_colours(showing.color);
    let fields = Vec::from_iter(flow.iter().map(|field| field.trim().to_owned()));
    let (mut has_failed, mut has_lost) = (false, false);
    let mut tell = |news: News| match news {
        News::Notice(given) => {
            has_failed |= given.severity == Severity::Error;
            notice(given);
            Ok(())
        }
        News::Lost(lost) => {
            has_lost = true;
            tables::lost(format, &fields, &lost).map_err(|error| match error {
                Error::View(cause) => cause,
                other => io::Error::other(other.to_string()),
            })
        }
    };
    let filter = Filter::new(&showing.nodes, &showing.names)?;
    let flows = (!fields.is_empty())
        .then(|| Flows::new(Flow { fields: fields.clone(), sink, timeout, modulus }));
    let mut statistics = Statistics { filter, flows, tell: &mut tell };
    let baseline = baseline.map(|path| statistics.baseline(&path, &replay)).transpose()?;
    let (rows, mut summary) = statistics.of(&replay)?;
    let Statistics { filter, flows, .. } = statistics;
    filter.unmatched().for_each(|warning| notice(&warning));
    summary.nodes.retain(|node, _| filter.shows_node(node));

    let comparison = baseline.map(|baseline| baseline.compare(&rows, tolerance));
    let notices = flows.as_ref().map(Flows::notices).unwrap_or_default();
    if notices.iter().any(|it| it.severity == Severity::Error) {
        return Err(Error::Objections(notices).into());
    }
    notices.iter().for_each(notice);
    for excused in comparison.iter().flat_map(|it| &it.by_chance) {
        let message = format!("{}, which may be chance", tables::describe(excused));
        notice(&Severity::Note.notice(message).help("longer runs would tell"));
    }
    let printed = match flows {
        Some(flows) => {
            part(format, has_lost).and_then(|()| tables::origins(format, &flows.origins()))
        }
        None => tables::points(format, &rows),
    };
    let printed = printed.and_then(|()| finish(format, &summary, comparison.as_ref()));
    match (comparison, printed) {
        (_, Err(error)) if !printer::is_closed(&error) => Err(error.into()),
        _ if has_failed => Ok(crate::FAILED.into()),
        // A closed pipe must not pass a run that has regressed.
        (Some(comparison), _) if comparison.verdict() != Verdict::Holds => {
            Ok(printer::status(comparison.verdict()))
        }
        (_, printed) => Ok(printed.map(|()| ExitCode::SUCCESS)?),
    }
}

/// Leaves a line between two parts of the text.
fn part(format: OutputFormat, has_earlier: bool) -> Result<(), Error> {
    if format == OutputFormat::Text && has_earlier {
        writeln!(io::stdout()).map_err(Error::View)
    } else {
        Ok(())
    }
}

fn finish(
    format: OutputFormat,
    summary: &Summary,
    comparison: Option<&Comparison>,
) -> Result<(), Error> {
    let differences = comparison.map_or(&[][..], |it| &it.differences);
    part(format, !differences.is_empty())?;
    differences.iter().try_for_each(|it| tables::difference(format, it))?;
    let mut totals = Vec::new();
    match format {
        OutputFormat::Text => Listing::new(false).summary(&mut io::stdout(), summary),
        OutputFormat::Jsonl => jsonl::summary(&mut totals, summary, None, None),
    }
    .map_err(Error::View)?;
    let mut object: serde_json::Value = serde_json::from_slice(&totals).unwrap_or_default();
    let Some(comparison) = comparison else {
        return if totals.is_empty() { Ok(()) } else { printer::row(format, "", &object) };
    };
    let (verdict, compared) = (comparison.verdict().name(), comparison.compared);
    (object["verdict"], object["compared"]) = (verdict.into(), compared.into());
    let text = match (compared, differences.len()) {
        (0, 0) => "the baseline has no span and no regular period".into(),
        (1, 0) => "the baseline's one time has not regressed".into(),
        (_, 1) => "1 of the baseline's times has regressed or is missing".into(),
        (_, 0) => format!("none of the baseline's {compared} times has regressed"),
        (_, count) => format!("{count} of the baseline's times have regressed or are missing"),
    };
    if format == OutputFormat::Text {
        printer::row(format, &text, &object)?;
    }
    printer::row(format, &format!("verdict: {verdict}"), &object)
}
