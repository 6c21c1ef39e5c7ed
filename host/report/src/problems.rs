//! What is wrong with a run, worst first.

use crate::Results;
use crate::findings::Finding;
use crate::recording::{Lane, Moment, Recording, Spot, Tally};
use crate::words::{self, counted, number};
use motetrace_events::{Check, NodeTotals, Severity, Verdict};
use serde::Serialize;
use std::time::Duration;

/// A node has fallen silent if it is not heard for so many times its longest silence,
const SILENT_FACTOR: u32 = 3;
/// and for as long as its records may be under way,
const CABLE_BACKLOG: Duration = Duration::from_secs(2);
const RADIO_BACKLOG: Duration = Duration::from_secs(15);
/// which by radio shows in an error bound above this.
const CABLE_ERROR: Duration = Duration::from_millis(50);
/// Fewer items say nothing about a node's habits.
const MIN_HEARD: u64 = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Bad,
    Doubt,
    Note,
    Good,
}

#[derive(Serialize)]
pub struct Problem {
    pub tone: Tone,
    pub title: String,
    pub text: String,
    /// The index of the finding that shows it best.
    finding: Option<usize>,
    spot: Option<Spot>,
}

fn problem(tone: Tone, title: impl Into<String>, text: impl Into<String>) -> Problem {
    Problem { tone, title: title.into(), text: text.into(), finding: None, spot: None }
}

pub fn all(recording: &Recording, results: Results, findings: &[Finding]) -> Vec<Problem> {
    let checks = results.check.iter().flat_map(|report| &report.checks);
    let mut all = Vec::from_iter(checks.filter_map(|it| check(recording, it, findings)));
    all.extend(mined(results, findings));
    all.extend(tallied(recording, |lane| &lane.errors).map(|(count, it)| Problem {
        tone: Tone::Bad,
        title: format!("{} reported {}", it.title, counted(count, "error")),
        ..it
    }));
    all.extend(silent(recording));
    all.extend(tallied(recording, |lane| &lane.restarts).map(|(count, it)| Problem {
        title: format!("{} on {}", counted(count, "restart"), it.title),
        ..it
    }));
    all.extend(losses(recording));
    let summary = results.summary;
    let frames = [(summary.damaged_frames, "damaged"), (summary.undecoded_frames, "undecoded")];
    all.extend(
        frames.into_iter().filter(|(count, _)| *count > 0).map(|(count, state)| {
            problem(Tone::Doubt, counted(count, &format!("{state} frame")), "")
        }),
    );
    all.extend(unheard(recording, results));
    all.extend(notices(recording));
    all.sort_by_key(|problem| problem.tone);
    all
}

/// What the page says first.
pub fn headline(problems: &[Problem], results: Results) -> (Tone, String) {
    let worst = problems.first().filter(|problem| problem.tone < Tone::Note);
    match (worst, results.check, results.mining) {
        (Some(worst), ..) => (worst.tone, worst.title.clone()),
        (None, Some(check), _) => (Tone::Good, format!("{} holds", check.script)),
        (None, _, Some(mining)) if mining.totals.flagged.is_some() => {
            (Tone::Good, "No sequence is flagged".into())
        }
        (None, _, Some(_)) => {
            let ranked = problems.first().filter(|problem| problem.finding.is_some());
            (Tone::Note, ranked.map_or("No sequence is ranked".into(), |it| it.title.clone()))
        }
        (None, None, None) => (Tone::Good, "No loss and no restart was seen".into()),
    }
}

fn first_of(findings: &[Finding], is_wanted: impl Fn(&Finding) -> bool) -> Option<(usize, String)> {
    let (index, Finding { at, text, .. }) =
        findings.iter().enumerate().find(|(_, it)| is_wanted(it))?;
    Some((index, format!("{}{}{text}", at.text, if text.is_empty() { "" } else { ": " })))
}

fn check(recording: &Recording, check: &Check, findings: &[Finding]) -> Option<Problem> {
    let (tone, role, count, noun) = match check.verdict() {
        Verdict::Holds => return None,
        Verdict::Violated => (Tone::Bad, "alarm", check.certain, "alarm"),
        Verdict::Inconclusive => (Tone::Doubt, "doubt", check.uncertain, "uncertain alarm"),
    };
    let title = format!("“{}” is {}", check.name, check.verdict().name());
    let is_its = |it: &Finding| it.role == role && it.check.as_ref() == Some(&check.name);
    let Some((index, first)) = first_of(findings, is_its) else {
        return Some(problem(tone, title, reservation(check)));
    };
    let listed = recording.alarms.iter().zip(findings).filter(|(_, it)| is_its(it));
    let nodes = Vec::from_iter(listed.filter_map(|((_, _, alarm), _)| alarm.node.as_ref()));
    // Of alarms that were only counted, the nodes are not known.
    let place = (nodes.len() as u64 == count).then(|| format!(" on {}", words::nodes(nodes)));
    let title = format!("{title}: {}{}", counted(count, noun), place.unwrap_or_default());
    let text = if count > 1 { format!("First on {first}") } else { format!("On {first}") };
    Some(Problem { finding: Some(index), ..problem(tone, title, text) })
}

/// What, besides alarms, keeps a check from holding.
pub fn reservation(check: &Check) -> String {
    let cut_short = check.cut_short.then(|| "It was not checked to the end".into());
    let hidden = check.hidden.as_ref().map(|it| format!("A violation may be hidden: {}", it.text));
    let unexercised = check.unexercised.as_ref().map(|why| format!("Never exercised: {why}"));
    cut_short.or(hidden).or(unexercised).unwrap_or_default()
}

fn mined(results: Results, findings: &[Finding]) -> Vec<Problem> {
    let Some(mining) = results.mining else { return Vec::new() };
    let flagged = match mining.totals.flagged {
        Some(count @ 1..) => format!("{} unlike the good run", counted(count, "sequence")),
        _ => "A sequence that is marked as a bug".into(),
    };
    let changes = format!("{} of behaviour", counted(mining.changes.len() as u64, "change"));
    let kinds = [
        ("flagged", Tone::Bad, flagged),
        ("change", Tone::Doubt, changes),
        (
            "ranked",
            Tone::Note,
            format!("The most unusual of {}", counted(mining.totals.sequences, "sequence")),
        ),
    ];
    let is_trained = mining.totals.flagged.is_some();
    let kinds = kinds.into_iter().filter(|(role, ..)| *role != "ranked" || !is_trained);
    Vec::from_iter(kinds.filter_map(|(role, tone, title)| {
        let (index, first) = first_of(findings, |it| it.role == role)?;
        Some(Problem { finding: Some(index), ..problem(tone, title, format!("On {first}")) })
    }))
}

/// How often it happened, and a problem whose title names the nodes.
fn tallied(recording: &Recording, tally: fn(&Lane) -> &Tally) -> Option<(u64, Problem)> {
    let lanes = || recording.lanes().filter(|(_, _, lane)| tally(lane).count > 0);
    let firsts = lanes().filter_map(|(run, _, lane)| Some((run, tally(lane).first.as_ref()?)));
    let (run, (moment, item)) = firsts.min_by_key(|(run, (at, _))| (*run, at.number))?;
    let (count, node) = (lanes().map(|(_, _, lane)| tally(lane).count).sum(), Some(&item.node));
    let (word, place) =
        (if count > 1 { "First on" } else { "On" }, recording.describe(run, node, *moment));
    let text = format!("{word} {place}: {}", words::item(item));
    let nodes = words::nodes(lanes().map(|(_, node, _)| node));
    let spot = recording.spot(run, node, *moment).map(|spot| spot.naming(item));
    Some((count, Problem { spot, ..problem(Tone::Doubt, nodes, text) }))
}

fn losses(recording: &Recording) -> Option<Problem> {
    let (_, first) = tallied(recording, |lane| &lane.gaps)?;
    let sum = |part: fn(NodeTotals) -> u64| {
        recording.runs.iter().map(|run| part(run.totals.total())).fold(0, u64::saturating_add)
    };
    let lost = sum(|it| it.lost.saturating_add(it.dropped));
    let amount = match (lost, sum(|it| it.unknown_gaps)) {
        // Each came late after all.
        (0, 0) => return None,
        (0, _) => "An unknown number of records".into(),
        (_, 0) => counted(lost, "record"),
        _ => format!("At least {}", counted(lost, "record")),
    };
    Some(Problem { title: format!("{amount} lost on {}", first.title), ..first })
}

fn silent(recording: &Recording) -> Option<Problem> {
    let silent = Vec::from_iter(recording.lanes().filter_map(|(run, node, lane)| {
        let ((_, end), last) = (recording.runs[run].times?, lane.last?);
        let backlog = if lane.greatest_error > CABLE_ERROR { RADIO_BACKLOG } else { CABLE_BACKLOG };
        let usual = lane.longest_silence.saturating_mul(SILENT_FACTOR).saturating_add(backlog);
        (lane.heard >= MIN_HEARD && end.saturating_sub(last) > usual).then_some((run, last, node))
    }));
    let (run, last, node) = *silent.iter().min()?;
    let (moment, node) = (Moment { time: Some(last), number: 0 }, Some(node));
    let title = format!("Nothing more from {}", words::nodes(silent.iter().map(|it| it.2)));
    let text = format!("Last heard: {}", recording.describe(run, node, moment));
    Some(Problem { spot: recording.spot(run, node, moment), ..problem(Tone::Doubt, title, text) })
}

fn unheard(recording: &Recording, results: Results) -> Option<Problem> {
    let unheard = recording.lanes().filter(|(_, _, lane)| lane.heard == 0);
    let nodes = Vec::from_iter(unheard.map(|(_, node, _)| node));
    // A file of sequences has no nodes to miss.
    let has_sequences = results.mining.is_some_and(|mining| mining.totals.sequences > 0);
    if recording.lanes().count() == nodes.len() && !has_sequences {
        let text = "The input has no events, or the options leave none.";
        return Some(problem(Tone::Doubt, "No node was heard", text));
    }
    let title = format!("Nothing came from {}", words::nodes(nodes.iter().copied()));
    (!nodes.is_empty()).then(|| problem(Tone::Doubt, title, ""))
}

fn notices(recording: &Recording) -> impl Iterator<Item = Problem> {
    let given = recording.notices.iter().map(|notice| {
        let tone = match notice.severity {
            Severity::Error => Tone::Bad,
            Severity::Warning => Tone::Doubt,
            Severity::Note => Tone::Note,
        };
        problem(tone, &notice.message, notice.help.clone().unwrap_or_default())
    });
    let more = format!("{} more messages were only printed", number(recording.more_notices));
    given.chain((recording.more_notices > 0).then(|| problem(Tone::Note, more, "")))
}

/// What the timeline lacks, and how to get that.
pub fn shortfall(recording: &Recording) -> Option<String> {
    let (run, full) = recording.runs.iter().find_map(|run| Some((run, run.full_at?)))?;
    let (kept, all) = (number(recording.kept), number(recording.kept + recording.left_out));
    let (end, since) = match full.time {
        Some(time) => (words::time(time), format!("--since {}ms, ", time.as_millis())),
        None => (format!("item {}", full.number), String::new()),
    };
    Some(format!(
        "The timeline, the histograms and the plots have only the first {kept} of {all} items, up \
         to {end} of {}. The verdict and the totals are of all. For the rest, make a report with \
         {since}--node or --name.",
        run.name
    ))
}
