//! The sections of a run's page, and the data of each.

use crate::findings::{self, Finding, MAX_ANOMALIES};
use crate::page::embed;
use crate::recording::MAX_ALARMS;
use crate::rows::nanos;
use crate::words::{counted, number};
use crate::{Finder, Page, Recording, Section, problems, sources};
use base64::prelude::{BASE64_STANDARD, Engine};
use motetrace_events::{Mining, NodeTotals, Report, Summary};
use serde_json::{Value, json};

/// What came of a run, besides its stream.
#[derive(Clone, Copy)]
pub struct Results<'a> {
    /// Its totals.
    pub summary: &'a Summary,
    /// What a script says of it.
    pub check: Option<&'a Report>,
    /// What the miner says of it.
    pub mining: Option<&'a Mining>,
}

/// A section whose files are in the folder of `page/` that has its id.
macro_rules! section {
    ($id:literal, $title:literal, [$($module:literal),*], $data:expr) => {
        Section {
            id: $id,
            title: $title,
            modules: embed![$($id / $module),*],
            style: include_str!(concat!("../page/", $id, "/", $id, ".css")),
            data: $data,
        }
    };
}
pub(crate) use section;

impl Recording {
    /// Makes the page.
    pub fn page(&self, results: Results, find: Finder) -> Page {
        let findings = findings::all(self, results.mining);
        let problems = problems::all(self, results, &findings);
        let ((tone, headline), shortfall) =
            (problems::headline(&problems, results), problems::shortfall(self));
        let (sources, missing_sources) = sources::gather(self.lines(&findings), find);
        let summary = json!({
            "tone": tone, "headline": headline, "problems": problems, "shortfall": shortfall,
            "facts": self.facts(results),
        });
        let timeline = json!({ "omissions": self.omissions(results) });
        let sections = vec![
            section!("summary", "Summary", ["summary.js"], summary),
            section!(
                "timeline",
                "Timeline",
                ["timeline.js", "scene.js", "lanes.js", "ruler.js", "input.js", "inspector.js"],
                timeline
            ),
            section!("alarms", "Alarms", ["alarms.js"], self.checks(results.check)),
            section!("anomalies", "Anomalies", ["anomalies.js"], mined(results.mining)),
            section!("timing", "Timing", ["timing.js", "histogram.js"], Value::Null),
            section!("arguments", "Arguments", ["arguments.js", "plot.js"], Value::Null),
            section!("nodes", "Nodes", ["nodes.js"], self.nodes()),
        ];
        let listed = problems.iter().map(|it| format!("{}. {}", it.title, it.text));
        let first = problems.first().is_none_or(|it| it.title != headline).then_some(headline);
        let shared = vec![
            ("trace", self.trace()),
            ("findings", json!(findings)),
            ("source", json!(sources)),
        ];
        let title = match &self.inputs[..] {
            [first, others @ ..] if others.len() > 2 => {
                format!("{first} and {} more", others.len())
            }
            all => all.join(", "),
        };
        let plain = first.into_iter().chain(listed).collect();
        Page { sections, missing_sources, title, plain, shared }
    }

    /// What the timeline does not show.
    fn omissions(&self, results: Results) -> Vec<String> {
        let all = counted(self.kept + self.left_out, "item");
        let items = format!("It has only the first {} of {all}.", number(self.kept));
        let alarms: u64 = self.alarm_counts.values().sum();
        let mined = results.mining.map_or(0, |it| it.anomalies.len().max(it.changes.len()));
        let marked = |most, all, noun| {
            let text =
                format!("Only the first {} of {} are marked.", number(most), counted(all, noun));
            (all > most).then_some(text)
        };
        let parts = [
            (self.left_out > 0).then_some(items),
            marked(self.alarms.len() as u64, alarms, "alarm"),
            marked(MAX_ANOMALIES as u64, mined as u64, "sequence"),
        ];
        parts.into_iter().flatten().collect()
    }

    fn lines<'a>(&'a self, findings: &'a [Finding]) -> impl Iterator<Item = sources::Wanted<'a>> {
        let kinds = self.tables.kinds.iter().filter_map(|kind| {
            // The exit of a span is at the end of its function, far from the name.
            let is_named = matches!(kind.role, "event" | "enter");
            Some((kind.location.as_ref()?, is_named.then_some(&*kind.name)))
        });
        let found = findings.iter().flat_map(|finding| &finding.lines);
        kinds.chain(found.map(|line| (&line.location, None)))
    }

    fn trace(&self) -> Value {
        let lanes = self.lanes().map(|(run, node, lane)| {
            json!({
                "run": (self.runs.len() > 1).then(|| &self.runs[run].name),
                "node": node.to_string(),
                "timed": self.runs[run].times.is_some(),
                "heard": self.runs[run].last_heard(lane).filter(|_| self.left_out == 0).map_or(0, nanos),
                "count": lane.rows.count,
                "rows": BASE64_STANDARD.encode(&lane.rows.bytes),
            })
        });
        let strings = Vec::from_iter(self.tables.strings.iter().map(|text| &**text));
        json!({ "kinds": self.tables.kinds, "strings": strings, "lanes": Vec::from_iter(lanes) })
    }

    fn facts(&self, results: Results) -> Vec<(&'static str, String)> {
        let sum = |part: fn(NodeTotals) -> u64| {
            self.runs.iter().map(|run| part(run.totals.total())).fold(0, u64::saturating_add)
        };
        let lengths = self.runs.iter().filter_map(|run| run.times.map(|(from, to)| to - from));
        let length = lengths.reduce(std::time::Duration::saturating_add).map(|length| match length
            .as_secs()
        {
            seconds @ 3600.. => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
            _ => format!("{:.3} s", length.as_secs_f64()),
        });
        let unless_none = |count: u64| (count > 0).then(|| number(count));
        // The formatter takes only the years from 1970 to 9999.
        let seconds = |start: &std::time::SystemTime| start.duration_since(std::time::UNIX_EPOCH);
        let start =
            results.summary.start.filter(|it| seconds(it).is_ok_and(|s| s.as_secs() < 1 << 37));
        let has_lanes = self.lanes().next().is_some();
        let lost = match (sum(|it| it.lost.saturating_add(it.dropped)), sum(|it| it.unknown_gaps)) {
            (count, 0) => number(count),
            (0, _) => "some".into(),
            (count, _) => format!("at least {}", number(count)),
        };
        let facts = [
            ("verdict", results.check.map(|check| check.verdict().name().into())),
            ("runs", (self.runs.len() > 1).then(|| self.runs.len().to_string())),
            ("nodes", unless_none(self.lanes().count() as u64)),
            ("length", length),
            ("events", has_lanes.then(|| number(sum(|it| it.events)))),
            ("lines of text", unless_none(sum(|it| it.texts))),
            ("packets", unless_none(sum(|it| it.packets))),
            ("lost", has_lanes.then_some(lost)),
            ("sequences", results.mining.map(|mining| number(mining.totals.sequences))),
            ("start", start.map(|start| humantime::format_rfc3339_seconds(start).to_string())),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }

    fn checks(&self, report: Option<&Report>) -> Value {
        let Some(report) = report else { return Value::Null };
        let checks = report.checks.iter().map(|check| {
            let is_cut = check.certain.max(check.uncertain) > MAX_ALARMS;
            json!({
                "name": check.name,
                "verdict": check.verdict().name(),
                "certain": check.certain,
                "uncertain": check.uncertain,
                "reservation": problems::reservation(check),
                "listed": is_cut.then_some(MAX_ALARMS),
            })
        });
        json!({ "script": report.script, "checks": Vec::from_iter(checks) })
    }

    fn nodes(&self) -> Value {
        Value::from_iter(self.lanes().map(|(run, node, lane)| {
            let totals = self.runs[run].totals.nodes.get(node).copied().unwrap_or_default();
            let NodeTotals { events, texts, packets, dropped, lost, boots, late, .. } = totals;
            json!({
                "events": events, "texts": texts, "packets": packets, "dropped": dropped,
                "lost": lost, "gaps": lane.gaps.count, "boots": boots, "late": late,
                "last": self.runs[run].last_heard(lane).map(nanos), "error": nanos(lane.greatest_error),
            })
        }))
    }
}

fn mined(mining: Option<&Mining>) -> Value {
    let Some(Mining { totals, anomalies, changes }) = mining else { return Value::Null };
    let mut methods = Vec::from_iter(totals.scorings.iter().map(|scoring| scoring.method));
    methods.dedup();
    let aside = totals.set_aside + totals.unfinished + totals.harmless;
    let parts = [
        Some(counted(totals.sequences, "sequence")),
        totals.cut.as_ref().map(|cut| format!("cut by {cut}")),
        totals.distinct.map(|count| format!("{} distinct", number(count))),
        totals.flagged.map(|count| format!("{} flagged", number(count))),
        (aside > 0).then(|| format!("{} set aside", number(aside))),
        (!methods.is_empty()).then(|| format!("scored by {}", methods.join(" and "))),
    ];
    let is_cut = anomalies.len().max(changes.len()) > MAX_ANOMALIES;
    json!({
        "totals": Vec::from_iter(parts.into_iter().flatten()).join(", "),
        "trained": totals.flagged.is_some(),
        "listed": is_cut.then_some(MAX_ANOMALIES),
    })
}
