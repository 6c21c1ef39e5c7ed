//! What the miner finds, for people.

use crate::listing::{Listing, counted};
use crate::pen::{BOLD, DIM, GREEN, Pen, RED, YELLOW};
use motetrace_events::{
    Anomaly, Change, Mined, Nearest, Occurrence, Scoring, Side, SourceLine, Why,
};
use std::io::{self, Write};
use std::sync::Arc;

/// Of a sequence, or of one stretch of a difference.
const MAX_EVENTS: usize = 40;
/// Of a difference.
const MAX_STRETCHES: usize = 15;
/// In a long sequence, so many events stand on each side of a difference.
const AROUND: usize = 4;

/// Four digits, however small it is.
fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e6 => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

fn label<'a>(pen: &'a mut Pen, text: &str) -> &'a mut Pen {
    pen.spaces(6).styled(DIM, |pen| pen.text(text)).spaces(9 - text.len())
}

/// With more than `most`, the middle is left out.
fn events<'a>(pen: &'a mut Pen, names: &[Arc<str>], most: usize) -> &'a mut Pen {
    if names.len() > most + 2 {
        events(pen, &names[..most / 2], most)
            .show(format_args!(" ...{} more... ", names.len() - most));
        return events(pen, &names[names.len() - most / 2..], most);
    }
    names
        .iter()
        .enumerate()
        .fold(pen, |pen, (place, name)| pen.text(if place > 0 { " " } else { "" }).foreign(name))
}

fn place<'a>(pen: &'a mut Pen, at: &Occurrence, with_input: bool) -> &'a mut Pen {
    let Some(node) = &at.node else {
        return pen.text("at ").foreign(&at.input).text(":").number(at.line.unwrap_or(at.index));
    };
    at.times.iter().for_each(|(time, _)| {
        _ = pen.show(format_args!("at {}.{:06} ", time.as_secs(), time.subsec_micros()))
    });
    pen.text("on ").node(node).text(" (sequence ").number(at.index);
    if with_input {
        pen.text(" of ").foreign(&at.input);
    }
    pen.text(")")
}

fn diff<'a>(pen: &'a mut Pen, nearest: &Nearest) -> &'a mut Pen {
    let mut stretches = nearest.diff.chunk_by(|a, b| a.0 == b.0);
    for stretch in stretches.by_ref().take(MAX_STRETCHES) {
        let names = Vec::from_iter(stretch.iter().map(|(_, name)| name.clone()));
        match stretch[0].0 {
            Side::Both => events(
                pen,
                &names,
                if nearest.diff.len() > MAX_EVENTS { 2 * AROUND } else { MAX_EVENTS },
            ),
            Side::Extra => {
                pen.styled(RED, |pen| events(pen.text("[+"), &names, MAX_EVENTS).text("]"))
            }
            Side::Missing => {
                pen.styled(GREEN, |pen| events(pen.text("[-"), &names, MAX_EVENTS).text("]"))
            }
        }
        .text(" ");
    }
    pen.text(if stretches.next().is_some() { "... " } else { "" })
}

fn lines(pen: &mut Pen, output: &mut impl Write, lines: &[SourceLine]) -> io::Result<()> {
    let width = lines.iter().map(|line| line.event.len()).max().unwrap_or(0);
    lines.iter().enumerate().try_for_each(
        |(place, SourceLine { event, location: (file, line) })| {
            label(pen, if place == 0 { "source" } else { "" })
                .foreign(event)
                .spaces(width - event.len() + 2);
            pen.foreign(file).text(":").number(*line).end_line(output)
        },
    )
}

fn explain(pen: &mut Pen, output: &mut impl Write, why: &Why) -> io::Result<()> {
    if let Some(step) = &why.transition {
        events(label(pen, "unusual"), &step.after, MAX_EVENTS)
            .text(" -> ")
            .styled(BOLD, |pen| pen.foreign(&step.event));
        pen.text(", ").number(step.count).text(" in ").number(step.of).text(" times; usually ");
        pen.foreign(&step.usual.0)
            .text(", ")
            .text(&counted(step.usual.1, "time"))
            .end_line(output)?;
    }
    if let Some(nearest) = &why.nearest {
        diff(label(pen, "diff"), nearest).text(" against one seen ");
        let seen = if nearest.count == 1 { "once".into() } else { counted(nearest.count, "time") };
        pen.text(&seen).end_line(output)?;
    }
    lines(pen, output, &why.lines)
}

/// One method. Each depth has a gamma of its own, so that of several is left out.
fn describe(depths: &[Scoring]) -> String {
    let Some(Scoring { method, svm, threshold, .. }) = depths.first() else { return String::new() };
    let gamma = svm.filter(|_| depths.len() == 1).map(|(_, it)| format!("gamma {}", number(it)));
    let threshold = threshold.map(|it| format!("threshold {}", number(it)));
    let details = [svm.map(|(nu, _)| format!("nu {nu}")), gamma, threshold];
    let details = String::from_iter(details.iter().flatten().map(|it| format!(", {it}")));
    let list = Vec::from_iter(depths.iter().filter_map(|it| Some(it.depth?.to_string()))).join(",");
    let depth = if list.is_empty() { String::new() } else { format!(" at depth {list}") };
    format!("{method}{depth}{details}")
}

impl Listing {
    /// Writes a sequence, and below it why it is unusual.
    pub fn anomaly(
        &mut self,
        output: &mut impl Write,
        anomaly: &Anomaly,
        with_input: bool,
    ) -> io::Result<()> {
        let Anomaly { rank, score, count, at, .. } = anomaly;
        let pen = &mut self.pen;
        let word = match (anomaly.is_bug, anomaly.flagged) {
            (true, _) => "BUG  ",
            (_, true) => "ANOMALY  ",
            _ => "",
        };
        match (rank, &at.node) {
            (None, Some(node)) => {
                pen.styled(DIM, |pen| pen.seconds(at.times.map(|it| it.0))).text("  ").node(node)
            }
            _ => pen.styled(BOLD, |pen| pen.show(format_args!("{:>4}", rank.unwrap_or(0)))),
        };
        pen.text("  ").styled(RED, |pen| pen.text(word)).text("score ").text(&number(*score));
        match (rank, count) {
            (None, 1) => pen.text(", sequence ").number(at.index),
            (None, _) => pen
                .text(", sequence ")
                .number(at.index)
                .text(", now ")
                .text(&counted(*count, "time")),
            (_, 1) => place(pen.text(", once, "), at, with_input),
            _ => place(pen.text(", ").number(*count).text(" times, first "), at, with_input),
        };
        let Some(why) = &anomaly.why else {
            return events(pen.text(": "), &anomaly.events, MAX_EVENTS).end_line(output);
        };
        pen.end_line(output)?;
        events(label(pen, "events"), &anomaly.events, MAX_EVENTS).end_line(output)?;
        explain(pen, output, why)
    }

    /// Writes where a node's behaviour changes, and how.
    pub fn change(
        &mut self,
        output: &mut impl Write,
        change: &Change,
        with_input: bool,
    ) -> io::Result<()> {
        let Change { at, sign, before, after, typical, former, .. } = change;
        let pen = &mut self.pen;
        place(pen.styled(YELLOW, |pen| pen.text("CHANGE")).text(" of behaviour "), at, with_input)
            .end_line(output)?;
        match &sign[..] {
            [first, second] => label(pen, "sign").foreign(first).text(" -> ").foreign(second),
            _ => label(pen, "sign").text(if before.0 * after.1 < after.0 * before.1 {
                "exactly the new events"
            } else {
                "exactly the old events"
            }),
        };
        pen.show(format_args!(
            ", in {} of {} sequences before and {} of {} from then on",
            before.0, before.1, after.0, after.1
        ));
        pen.end_line(output)?;
        for (word, (names, count)) in
            [("old", (&former.events, former.count)), ("new", (&typical.0, typical.1))]
        {
            events(label(pen, word), names, MAX_EVENTS)
                .text("  (")
                .text(&counted(count, "time"))
                .text(")")
                .end_line(output)?;
        }
        diff(label(pen, "diff"), former).trim().end_line(output)?;
        lines(pen, output, &change.lines)
    }

    /// Writes what was mined, and how.
    pub fn mined(&mut self, output: &mut impl Write, totals: &Mined) -> io::Result<()> {
        let mut parts = vec![counted(totals.sequences, "sequence")];
        parts.extend(totals.cut.as_ref().map(|cut| format!("cut by {cut}")));
        parts.extend(totals.distinct.map(|count| format!("{count} distinct")));
        parts.extend(totals.flagged.map(|count| format!("{count} flagged")));
        self.pen.foreign(&parts.join(", ")).end_line(output)?;
        let others = [
            (totals.set_aside, "at gaps"),
            (totals.unfinished, "unfinished"),
            (totals.harmless, "marked harmless"),
        ];
        let others = Vec::from_iter(
            others.iter().filter(|it| it.0 > 0).map(|(count, why)| format!("{count} {why}")),
        );
        if !others.is_empty() {
            self.pen.text("set aside: ").text(&others.join(", ")).end_line(output)?;
        }
        totals
            .scorings
            .chunk_by(|a, b| a.method == b.method && a.threshold.is_none())
            .try_for_each(|it| self.pen.text("scored by ").text(&describe(it)).end_line(output))
    }
}
