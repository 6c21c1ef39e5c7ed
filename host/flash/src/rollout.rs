//! Flashes a deployment: at once the nodes that have a programmer each, and then the others in turn.

use crate::ports::{self, Attached, real_name};
use crate::{Deployment, Error, Flashed, Job, Progress, Remembered, Request};
use motetrace_events::Severity;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;

/// The most avrdudes that run at once, which keeps within any limit on open files.
const AT_ONCE: usize = 32;
const SHELF: &str = "deployments";

/// What has become of a node.
#[derive(Debug)]
pub enum Outcome {
    /// It was flashed and verified.
    Flashed(Flashed),
    /// The run that is resumed had given it this very image.
    AlreadyFlashed,
    /// It was passed over, or the run ended before its turn.
    Skipped,
    /// It was tried in vain.
    Failed(Error),
}

/// The answer to a request for the next board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It is in place.
    Ready,
    /// Leave this one out.
    Skip,
    /// Leave out all that remain.
    Quit,
}

/// Whoever watches, and swaps the boards.
pub trait Operator {
    /// A node gets on.
    fn progress(&mut self, node: u16, progress: Progress);
    /// Asks for a node's board, on this port if one is known.
    fn swap(&mut self, node: u16, port: Option<&str>) -> Answer;
    /// Called once for each node.
    fn outcome(&mut self, node: u16, outcome: Outcome);
}

/// The checked jobs of a deployment.
#[derive(Debug)]
pub struct Rollout {
    jobs: Vec<(u16, Job)>,
    /// The port of each, as far as it is known before any swap.
    ports: Vec<Option<String>>,
    key: String,
}

enum Event {
    Progress(Progress),
    Done(Result<Flashed, Error>),
    Skipped,
}

impl Rollout {
    /// For the nodes in `only`, or for all if that is empty. `given` comes before the settings at the
    /// top of the file; its image and node id are not used.
    pub fn new(
        deployment: &Deployment,
        given: &Request,
        only: &[u16],
        attached: &[Attached],
    ) -> Result<Self, Error> {
        let jobs = deployment.jobs(given, only, attached)?;
        let ports = jobs.iter().map(|(_, job)| Some(job.route(attached).ok()?.port)).collect();
        Ok(Self { jobs, ports, key: real_name(&deployment.path().display().to_string()) })
    }

    /// Each node's id and job, in the order of the file.
    pub fn jobs(&self) -> &[(u16, Job)] {
        &self.jobs
    }

    /// With `resume`, the nodes are left alone that earlier runs have given their present image.
    pub fn run(
        &self,
        resume: bool,
        remembered: &Remembered,
        operator: &mut dyn Operator,
        stop: &AtomicBool,
    ) {
        let mut journal = Journal::read(remembered, &self.key);
        if !resume {
            journal.done.retain(|node, _| self.jobs.iter().all(|(id, _)| id != node));
            // If this fails, so does the first node's entry, which says so.
            let _ = journal.store();
        }
        let mut users = HashMap::<_, usize>::new();
        for port in &self.ports {
            *users.entry(port.as_deref().map(real_name)).or_default() += 1;
        }
        let (mut alone, mut in_turn) = (Vec::new(), Vec::new());
        for (entry @ (node, job), port) in self.jobs.iter().zip(&self.ports) {
            if journal.done.get(node) == Some(&job.fingerprint()) {
                operator.outcome(*node, Outcome::AlreadyFlashed);
            } else if users.get(&port.as_deref().map(real_name)) == Some(&1) {
                alone.push(entry);
            } else {
                in_turn.push((entry, port.as_deref()));
            }
        }
        at_once(&alone, &mut journal, operator, stop);
        let mut quit = false;
        for (entry @ (node, _), port) in in_turn {
            quit |= stop.load(Ordering::Relaxed);
            match if quit { Answer::Quit } else { operator.swap(*node, port) } {
                Answer::Ready => at_once(&[entry], &mut journal, operator, stop),
                answer => {
                    quit = answer == Answer::Quit;
                    operator.outcome(*node, Outcome::Skipped);
                }
            }
        }
    }
}

fn at_once(
    jobs: &[&(u16, Job)],
    journal: &mut Journal<'_>,
    operator: &mut dyn Operator,
    stop: &AtomicBool,
) {
    // A board that has just been plugged in has brought its port with it.
    let (attached, next, remembered) =
        (&ports::attached(), &AtomicUsize::new(0), journal.remembered);
    let (send, events) = mpsc::channel();
    std::thread::scope(|scope| {
        for send in std::iter::repeat_n(send, jobs.len().min(AT_ONCE)) {
            scope.spawn(move || {
                while let Some(&entry) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                    // The receiver outlives this thread.
                    let tell = |event| drop(send.send((entry, event)));
                    if stop.load(Ordering::Relaxed) {
                        tell(Event::Skipped);
                        continue;
                    }
                    let result = entry.1.route(attached).and_then(|route| {
                        entry.1.run(&route, remembered, &mut |p| tell(Event::Progress(p)), stop)
                    });
                    tell(Event::Done(result));
                }
            });
        }
        for ((node, job), event) in events {
            match event {
                Event::Progress(progress) => operator.progress(*node, progress),
                Event::Skipped => operator.outcome(*node, Outcome::Skipped),
                Event::Done(result) => operator.outcome(*node, journal.note(*node, job, result)),
            }
        }
    });
}

/// The fingerprint of what each node of one deployment has been given. It is stored after each node.
struct Journal<'a> {
    remembered: &'a Remembered,
    key: &'a str,
    done: BTreeMap<u16, u64>,
}

impl<'a> Journal<'a> {
    /// A line that is damaged only has its node flashed again.
    fn read(remembered: &'a Remembered, key: &'a str) -> Self {
        let bytes = remembered.read(SHELF, key).unwrap_or_default();
        let entry = |line: &str| {
            let (node, fingerprint) = line.split_once(' ')?;
            node.parse().ok().zip(fingerprint.parse().ok())
        };
        let done = String::from_utf8_lossy(&bytes).lines().filter_map(entry).collect();
        Self { remembered, key, done }
    }

    fn store(&self) -> std::io::Result<()> {
        let lines = self.done.iter().map(|(node, fingerprint)| format!("{node} {fingerprint}\n"));
        self.remembered.write(SHELF, self.key, String::from_iter(lines).as_bytes())
    }

    fn note(&mut self, node: u16, job: &Job, result: Result<Flashed, Error>) -> Outcome {
        match result {
            Ok(_) => self.done.insert(node, job.fingerprint()),
            Err(_) => self.done.remove(&node),
        };
        let stored = self.store();
        result.map_or_else(Outcome::Failed, |mut flashed| {
            let warn = |error| Severity::Warning.notice(format!("--resume will not work: {error}"));
            flashed.notices.extend(stored.err().map(warn));
            Outcome::Flashed(flashed)
        })
    }
}
