//! Alarms and a check's report, for people.

use crate::listing::{Listing, counted, write_value};
use crate::pen::{BOLD, DIM, GREEN, Pen, RED, Style, YELLOW};
use motetrace_events::{Alarm, Check, Report, Standing, Value, Variable, Verdict};
use std::io::{self, Write};

/// An alarm's details stand so far in.
const INDENT: &str = "             | ";
/// Of the instances of a variable.
const MAX_LISTED: usize = 16;

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Holds => GREEN,
        Verdict::Inconclusive => YELLOW,
        Verdict::Violated => RED,
    }
}

fn write_optional<'a>(pen: &'a mut Pen, value: Option<&Value>) -> &'a mut Pen {
    match value {
        Some(value) => write_value(pen, value),
        None => pen.text("undefined"),
    }
}

/// As a listing shows it, without colours.
pub fn describe_alarm(alarm: &Alarm) -> String {
    let mut text = Vec::new();
    // A vector takes anything.
    let _ = Listing::new(false).alarm(&mut text, alarm);
    String::from_utf8_lossy(&text).into()
}

/// Why a check has its verdict. For one that simply holds, this is empty.
pub fn describe_check(check: &Check) -> String {
    let alarms = match (check.certain, check.uncertain) {
        (0, 0) => None,
        (certain, 0) => Some(counted(certain, "alarm")),
        (0, uncertain) => Some(counted(uncertain, "uncertain alarm")),
        (certain, uncertain) => {
            Some(format!("{}, and {uncertain} uncertain", counted(certain, "alarm")))
        }
    };
    let cut_short = check.cut_short.then(|| "not checked to the end".into());
    let hidden =
        check.hidden.as_ref().map(|blame| format!("a violation may be hidden: {}", blame.text));
    let unexercised = check.unexercised.as_ref().map(|reason| format!("never exercised: {reason}"));
    alarms.or(cut_short).or(hidden).or(unexercised).unwrap_or_default()
}

impl Listing {
    /// Writes an alarm, and below it its values, its events and its doubt.
    pub fn alarm(&mut self, output: &mut impl Write, alarm: &Alarm) -> io::Result<()> {
        let (word, style) = match (alarm.standing, &alarm.doubt) {
            (Standing::New, None) => ("ALARM", RED),
            (Standing::New, Some(_)) => ("ALARM (uncertain)", YELLOW),
            (Standing::Confirmed, _) => ("CONFIRMED", RED),
            (Standing::Withdrawn, _) => ("WITHDRAWN", GREEN),
        };
        let pen = &mut self.pen;
        pen.styled(DIM, |pen| pen.seconds(alarm.time)).text("  ");
        alarm.node.iter().for_each(|node| _ = pen.node(node).text("  "));
        pen.styled(style, |pen| pen.text(word).text(" ").foreign(&alarm.name));
        for (key, value) in &alarm.keys {
            write_value(pen.text(" ").foreign(key).text("="), value);
        }
        if !alarm.reasons.is_empty() {
            pen.text(": ").foreign(&alarm.reasons.join("; "));
        }
        let (file, line) = &alarm.location;
        pen.text("  ")
            .styled(DIM, |pen| pen.foreign(file).text(":").number(*line))
            .end_line(output)?;
        if alarm.standing != Standing::New {
            return Ok(());
        }
        for (name, value) in &alarm.values {
            write_optional(pen.text(INDENT).foreign(name).text(" = "), value.as_ref())
                .end_line(output)?;
        }
        for event in &alarm.events {
            self.pen.text(INDENT);
            self.write_item(output, event, None)?;
        }
        match &alarm.doubt {
            Some(doubt) => self
                .pen
                .text(INDENT)
                .styled(YELLOW, |pen| pen.text("but ").foreign(&doubt.text))
                .end_line(output),
            None => Ok(()),
        }
    }

    /// Writes the state at the end, a line for each check, and the verdict.
    pub fn report(&mut self, output: &mut impl Write, report: &Report) -> io::Result<()> {
        let pen = &mut self.pen;
        pen.end_line(output)?;
        let mut variables = report.variables.iter().filter(|variable| !variable.values.is_empty());
        variables.try_for_each(|variable| write_variable(pen, variable).end_line(output))?;
        for trials in &report.trials {
            pen.foreign(&trials.name);
            trials.node.iter().for_each(|node| _ = pen.text(" on ").node(node));
            let (hits, all) =
                (counted(trials.hits.into(), "hit"), counted(trials.trials.into(), "trial"));
            pen.show(format_args!(": {hits} in {all}, z = {:.4}", trials.z)).end_line(output)?;
        }
        if let Some(first) = report.pending.first() {
            pen.text(&counted(report.pending_count, "timer"))
                .text(" pending at the end, first ")
                .foreign(&first.name);
            first.node.iter().for_each(|node| _ = pen.text(" on ").node(node));
            pen.show(format_args!(" at {:.6}", first.time.as_secs_f64())).end_line(output)?;
        }
        for check in &report.checks {
            let (verdict, reason) = (check.verdict(), describe_check(check));
            pen.foreign(&check.name)
                .text(": ")
                .styled(style(verdict), |pen| pen.text(verdict.name()));
            if !reason.is_empty() {
                pen.text(" (").foreign(&reason).text(")");
            }
            pen.end_line(output)?;
        }
        let verdict = report.verdict();
        pen.styled(BOLD, |pen| pen.text("verdict: "))
            .styled(style(verdict), |pen| pen.text(verdict.name()))
            .end_line(output)
    }
}

fn write_variable<'a>(pen: &'a mut Pen, variable: &Variable) -> &'a mut Pen {
    pen.foreign(&variable.name).text(" =");
    for (place, (key, value)) in variable.values.iter().take(MAX_LISTED).enumerate() {
        pen.text(if place > 0 { ", " } else { " " });
        if variable.is_indexed {
            pen.text("[").foreign(key).text("] ");
        }
        write_optional(pen, value.as_ref());
    }
    match variable.values.len() {
        all if all > MAX_LISTED => pen.text(" and ").number(all - MAX_LISTED).text(" more"),
        _ => pen,
    }
}
