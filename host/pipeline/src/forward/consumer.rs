//! One consumer, and what it has missed.

use super::outlet::Outlet;
use super::target::Language;
use motetrace_events::{Gap, Item, Kind, Node, Notice, Output, Place, Severity};
use motetrace_formats::jsonl;
use std::collections::BTreeMap;
use std::process::Child;
use std::time::{Duration, Instant};

pub struct Consumer {
    pub name: String,
    pub language: Language,
    pub outlet: Outlet,
    pub child: Option<Child>,
    /// Rows since it last had room, and a gap for each of their nodes.
    missed: u64,
    gaps: BTreeMap<Node, (Option<Duration>, Gap)>,
    all_missed: u64,
}

impl Consumer {
    pub fn new(name: String, language: Language, outlet: Outlet, child: Option<Child>) -> Self {
        Self { name, language, outlet, child, missed: 0, gaps: BTreeMap::new(), all_missed: 0 }
    }

    /// `bytes` are that output in its language.
    pub fn offer(&mut self, output: &Output, bytes: &[u8], may_wait: bool) {
        if self.outlet.has_room(may_wait) {
            return self.send(bytes);
        }
        (self.missed, self.all_missed) = (self.missed + 1, self.all_missed + 1);
        let Output::Item(Item { node, time, kind, .. }) = output else { return };
        let empty = (*time, Gap { until: *time, lost: Some(0), place: Place::Link });
        let (_, gap) = self.gaps.entry(node.clone()).or_insert(empty);
        let (until, lost) = match kind {
            Kind::Gap(hidden) => (hidden.until.or(*time), None),
            Kind::Boot(_) => (*time, None),
            _ => (*time, gap.lost.map(|count| count + 1)),
        };
        (gap.until, gap.lost) = (gap.until.max(until), lost);
    }

    /// Sends it even if the queue is full, after telling of what was missed.
    pub fn send(&mut self, bytes: &[u8]) {
        let (count, gaps) = (std::mem::take(&mut self.missed), std::mem::take(&mut self.gaps));
        if count > 0 && self.language == Language::Jsonl {
            let mut rows = format!("{{\"kind\":\"missed\",\"count\":{count}}}\n").into_bytes();
            let mut gaps = Vec::from_iter(gaps);
            gaps.sort_by_key(|(_, (time, _))| *time);
            for (node, (time, gap)) in gaps {
                let item = Item {
                    node,
                    time,
                    error: None,
                    late: false,
                    recovered: 0,
                    kind: Kind::Gap(gap),
                };
                // A vector takes anything.
                let _ = jsonl::item(&mut rows, &item);
            }
            self.outlet.send(&rows);
        }
        self.outlet.send(bytes);
    }

    /// Its outlet must be closed. Without a deadline, it may take as long as it likes.
    pub fn finish(mut self, deadline: Option<Instant>) -> Vec<Notice> {
        const POLL: Duration = Duration::from_millis(10);
        let is_late = || deadline.is_some_and(|it| Instant::now() > it);
        let mut troubles = Vec::new();
        if self.all_missed > 0 {
            troubles.push(format!("was too slow, and has missed {} rows", self.all_missed));
        }
        while !self.outlet.wait_for_end(POLL) && !is_late() {}
        if !self.outlet.has_ended() {
            troubles.push("has not taken the last rows".into());
        }
        while let Some(child) = &mut self.child {
            match child.try_wait() {
                Ok(None) if !is_late() => {
                    std::thread::sleep(POLL);
                    continue;
                }
                Ok(None) => troubles.push("is left running".into()),
                Ok(Some(status)) if !status.success() => {
                    troubles.push(format!("has failed ({status})"))
                }
                _ => {}
            }
            break;
        }
        troubles
            .into_iter()
            .map(|it| Severity::Warning.notice(format!("{} {it}", self.name)))
            .collect()
    }
}
