//! Data goes to standard output, and notices to standard error.

use crate::options::{OutputFormat, Showing};
use crate::tui::Tui;
use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use motetrace_events::{
    Anomaly, Change, Gauge, Mined, Node, Notice, Output, Report, Severity, Summary, Verdict,
};
use motetrace_formats::filter::Filter;
use motetrace_formats::listing::Listing;
use motetrace_formats::{Printable, jsonl};
use motetrace_pipeline::forward::Forwarder;
use motetrace_pipeline::{Error, View};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Standard output, whose reader may go away.
struct Outlet {
    stream: Box<dyn Write + Send>,
    is_closed: bool,
    /// Whether what nobody reads is dropped with no error.
    outlasts_reader: bool,
}

impl Outlet {
    fn judge<T>(&mut self, outcome: io::Result<T>, if_dropped: T) -> io::Result<T> {
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                self.check().map(|()| if_dropped)
            }
            other => other,
        }
    }

    fn check(&self) -> io::Result<()> {
        if self.is_closed && !self.outlasts_reader {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        Ok(())
    }
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.stream.write(bytes);
        self.judge(written, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.stream.flush();
        self.judge(flushed, ())
    }
}

pub struct Printer {
    output: BufWriter<Outlet>,
    format: OutputFormat,
    filter: Filter,
    nodes: Vec<Node>,
    listing: Listing,
    failed: bool,
    /// Without them, it shows only alarms and notices.
    shows_items: bool,
    has_names: bool,
    /// For the summary.
    pub mined: Option<Mined>,
    /// Whether a sequence's place needs the name of its input.
    pub names_inputs: bool,
    /// Once the run is over, for what is found at its end and for the summary.
    pub forwarder: Option<Forwarder>,
    /// While it is there, nothing is printed.
    tui: Option<Tui>,
}

impl Printer {
    pub fn new(showing: &Showing) -> anyhow::Result<Self> {
        let colours = has_colours(showing.color) && showing.format == OutputFormat::Text;
        let stream: Box<dyn Write + Send> =
            if colours { Box::new(AutoStream::auto(io::stdout())) } else { Box::new(io::stdout()) };
        let output = Outlet { stream, is_closed: false, outlasts_reader: false };
        Ok(Self {
            output: BufWriter::with_capacity(64 * 1024, output),
            format: showing.format,
            filter: Filter::new(&showing.nodes, &showing.names)?,
            nodes: showing.nodes.clone(),
            listing: Listing::new(colours),
            failed: false,
            shows_items: true,
            has_names: !showing.names.is_empty(),
            mined: None,
            names_inputs: false,
            forwarder: None,
            tui: None,
        })
    }

    /// When quiet, it shows no items unless `--name` asks for some.
    pub fn hush(&mut self, is_quiet: bool) {
        self.shows_items = !is_quiet || self.has_names;
    }

    /// From now on a closed output stops nothing, so that a verdict or a file does not depend on it.
    pub fn outlast_reader(&mut self) {
        self.output.get_mut().outlasts_reader = true;
    }

    /// Gives the flag that ends a run. With `is_full_screen`, the run is shown there until then.
    pub fn begin_run(&mut self, is_full_screen: bool) -> anyhow::Result<Arc<AtomicBool>> {
        if !is_full_screen {
            return Ok(crate::stop_flag()?);
        }
        let (tui, stop) = Tui::open(AutoStream::choice(&io::stdout()) != ColorChoice::Never)?;
        self.tui = Some(tui);
        Ok(stop)
    }

    /// Leaves the full screen, and prints its alarms and notices. No item follows them.
    fn leave_screen(&mut self) -> io::Result<()> {
        let Some(tui) = self.tui.take() else { return Ok(()) };
        self.shows_items = false;
        tui.close().try_for_each(|output| self.show(&output)).and(self.output.flush())
    }

    /// Gives the run's outcome, on a terminal that is restored.
    pub fn end_run(&mut self, outcome: Result<Summary, Error>) -> Result<Summary, Error> {
        let left = self.leave_screen().map_err(Error::View);
        outcome.and_then(|summary| left.map(|()| summary))
    }

    pub fn anomaly(&mut self, anomaly: &Anomaly) -> io::Result<()> {
        match self.format {
            OutputFormat::Text => {
                self.listing.anomaly(&mut self.output, anomaly, self.names_inputs)
            }
            OutputFormat::Jsonl => jsonl::anomaly(&mut self.output, anomaly),
        }
    }

    pub fn change(&mut self, change: &Change) -> io::Result<()> {
        match self.format {
            OutputFormat::Text => self.listing.change(&mut self.output, change, self.names_inputs),
            OutputFormat::Jsonl => jsonl::change(&mut self.output, change),
        }
    }

    fn write_summary(&mut self, summary: &Summary, report: Option<&Report>) -> io::Result<()> {
        let Self { listing, output, mined, .. } = self;
        match mined {
            // A file of sequences has no nodes to miss.
            Some(Mined { cut: None, .. }) if summary.nodes.is_empty() => writeln!(output)?,
            _ => listing.summary(output, summary)?,
        }
        mined.iter().try_for_each(|mined| listing.mined(output, mined))?;
        report.map_or(Ok(()), |report| listing.report(output, report))
    }

    /// Whether any notice was an error.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    /// Prints the summary, and gives the exit status.
    pub fn finish(
        mut self,
        mut summary: Summary,
        report: Option<&Report>,
    ) -> Result<ExitCode, Error> {
        if let Some(forwarder) = self.forwarder.take() {
            let mut row = Vec::new();
            jsonl::summary(&mut row, &summary, report, self.mined.as_ref()).map_err(Error::View)?;
            forwarder.finish(&row).iter().for_each(notice);
        }
        let heard = Vec::from_iter(summary.nodes.keys().map(Node::to_string));
        summary.nodes.retain(|node, _| self.filter.shows_node(node));
        // Others were heard, which a summary with no node would deny.
        let only_others = summary.nodes.is_empty() && !heard.is_empty();
        if only_others && self.format == OutputFormat::Text {
            summary.nodes.extend(self.nodes.iter().map(|node| (node.clone(), Default::default())));
        }
        let written = match self.format {
            OutputFormat::Text => self.write_summary(&summary, report),
            OutputFormat::Jsonl => {
                jsonl::summary(&mut self.output, &summary, report, self.mined.as_ref())
            }
        };
        written.and_then(|()| self.output.flush()).map_err(Error::View)?;
        self.filter.unmatched().for_each(|warning| notice(&warning));
        if only_others {
            notice(&Severity::Note.notice(format!("the nodes heard were {}", heard.join(", "))));
        }
        let verdict = report.map(Report::verdict).unwrap_or_default();
        Ok(if self.failed { crate::FAILED.into() } else { status(verdict) })
    }
}

/// Makes this the choice for all output, and says what it comes to for standard output.
pub fn has_colours(choice: clap::ColorChoice) -> bool {
    match choice {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => ColorChoice::Never.write_global(),
    }
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Whether whoever reads the output has gone.
pub fn is_closed(error: &Error) -> bool {
    matches!(error, Error::View(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
}

pub fn status(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Holds => 0,
        Verdict::Violated => 1,
        Verdict::Inconclusive => 3,
    })
}

impl View for Printer {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.forwarder.iter_mut().flat_map(|it| it.take(output)).for_each(|it| notice(&it));
        self.failed |= matches!(output, Output::Notice(it) if it.severity == Severity::Error);
        if let Some(tui) = self.tui.as_mut().filter(|tui| !tui.screen.is_over()) {
            match output {
                Output::Item(item) if !self.filter.shows(item) || !self.shows_items => {
                    tui.screen.hear(item);
                }
                _ => tui.show(output),
            }
            return Ok(());
        } else if self.tui.is_some() {
            self.leave_screen()?;
        }
        // A back end takes only what was shown, and must not go on after a hole in its stream.
        let open = self.output.get_ref().check();
        match (output, self.format) {
            (Output::Notice(given), _) => {
                let flushed = open.and_then(|()| self.output.flush());
                notice(given);
                flushed
            }
            _ if open.is_err() => open,
            // The filter comes first, since it notes which nodes were heard.
            (Output::Item(item), _) if !self.filter.shows(item) || !self.shows_items => Ok(()),
            (Output::Alarm(alarm), OutputFormat::Text) => {
                self.listing.alarm(&mut self.output, alarm)
            }
            (Output::Alarm(alarm), OutputFormat::Jsonl) => jsonl::alarm(&mut self.output, alarm),
            (Output::Item(item), OutputFormat::Text) => self.listing.item(&mut self.output, item),
            (Output::Item(item), OutputFormat::Jsonl) => jsonl::item(&mut self.output, item),
            (Output::Anomaly(anomaly), _) => self.anomaly(anomaly),
            (Output::Fact(_) | Output::Progress(_), _) => Ok(()),
        }
    }

    fn pause(&mut self) -> io::Result<()> {
        // Even a flush of nothing would wait for the screen's thread, in its write to a slow terminal.
        if self.tui.is_some() { Ok(()) } else { self.output.flush() }
    }

    fn gauge(&self) -> Option<Gauge> {
        self.tui.as_ref().map(|tui| tui.screen.gauge())
    }

    fn port(&mut self, node: u16, path: &str) -> io::Result<()> {
        match self.format {
            OutputFormat::Text => writeln!(self.output, "node {node} {path}"),
            OutputFormat::Jsonl => jsonl::port(&mut self.output, node, path),
        }
    }
}

pub fn notice(notice: &Notice) {
    let (label, colour) = match notice.severity {
        Severity::Note => ("note", AnsiColor::Cyan),
        Severity::Warning => ("warning", AnsiColor::Yellow),
        Severity::Error => ("error", AnsiColor::Red),
    };
    let style = colour.on_default().bold();
    let help = notice.help.as_ref().map(|help| format!("\n  help: {help}")).unwrap_or_default();
    // Names in a notice can come from a file that someone else made.
    let lines: Vec<String> =
        notice.message.lines().map(|line| Printable(line).to_string()).collect();
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {}{help}", lines.join("\n"));
}

/// Prints one result of a command that shows no trace.
pub fn row(format: OutputFormat, text: &str, object: &serde_json::Value) -> Result<(), Error> {
    match format {
        OutputFormat::Text => writeln!(io::stdout(), "{}", Printable(text.trim_end())),
        OutputFormat::Jsonl => jsonl::line(&mut io::stdout().lock(), object),
    }
    .map_err(Error::View)
}

/// Prints rows, which in text stand in columns under a header.
pub fn table<const N: usize>(
    format: OutputFormat,
    header: [&str; N],
    rows: Vec<([String; N], serde_json::Value)>,
) -> Result<(), Error> {
    let header = (format == OutputFormat::Text && !rows.is_empty())
        .then(|| (header.map(String::from), serde_json::Value::Null));
    let rows = Vec::from_iter(header.into_iter().chain(rows));
    let width = |column: usize| rows.iter().map(|(cells, _)| cells[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or_default());
    rows.iter().try_for_each(|(cells, object)| {
        let padded = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        row(format, &String::from_iter(padded), object)
    })
}
