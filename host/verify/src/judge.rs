//! Runs the searches, and says what each comes to.

use crate::folder::Folder;
use crate::model::{Claim, Kind, Model};
use crate::spin::{Question, Search, Spin};
use crate::trace::{self, Trace};
use crate::{Error, Job, Limits, load, print, remarks, vacuity};
use motetrace_events::{Effort, Objective, Severity, Verdict, Verification};
use motetrace_nesc::{Compiler, Position};
use std::io;
use std::time::Duration;

const FIRST_DEPTH: u32 = 100_000;
const STEPS_A_MEGABYTE: u64 = 2000;
const MAX_DEPTH: u64 = 100_000_000;

/// Is told of the work as it goes.
pub trait Observer {
    /// The model is made. It has no objectives yet.
    fn begin(&mut self, verification: &Verification) -> io::Result<()>;
    /// A search has come so far. Gives whether to go on.
    fn progress(&mut self, objective: &str, states: u64) -> bool;
    /// One is decided.
    fn objective(&mut self, objective: &Objective) -> io::Result<()>;
}

/// Verifies an application. Deeply nested source needs some megabytes of stack.
pub fn verify(job: &Job, observer: &mut dyn Observer) -> Result<Verification, Error> {
    let folder = Folder::new(job.keep.as_deref())?;
    let verified = verify_in(&folder, job, observer);
    verified.map_err(|error| match error {
        // The folder is about to go.
        Error::Source(motetrace_nesc::Error::Source(text)) if job.keep.is_none() => {
            motetrace_nesc::Error::Source(
                text.replace(&*folder.path().to_string_lossy(), "<built in>"),
            )
            .into()
        }
        // Ctrl-C also ends the tool that runs.
        Error::Tool { .. } if !observer.progress("", 0) => Error::Interrupted,
        other => other,
    })
}

fn verify_in(
    folder: &Folder,
    job: &Job,
    observer: &mut dyn Observer,
) -> Result<Verification, Error> {
    let loaded = load::load(job, folder.path(), &|folders| {
        Ok(Box::new(Compiler::new(&job.compiler, folders, &folder.path().join("headers"))?))
    })?;
    let model = Model::new(&loaded, job)?;
    if let Some(name) =
        job.objectives.iter().find(|name| model.claims.iter().all(|it| it.name != **name))
    {
        let names = Vec::from_iter(model.claims.iter().map(|it| &*it.name)).join(", ");
        return Err(Error::usage(
            format!("there is no objective `{name}`"),
            format!("there are: {names}"),
        ));
    }
    if job.sweeps && model.bounds.faults == 0 {
        return Err(Error::usage(
            "there are no faults to sweep",
            "give the most that may happen, as in --faults reboot=2",
        ));
    }
    let printed = print::print(&model);
    printed.files.iter().try_for_each(|(name, text)| folder.write(name, text))?;
    let slots = model.tables.nodes.len() + model.tables.links.len() * model.bounds.slots as usize;
    let is_wanted = |it: &Claim| {
        job.objectives.is_empty() || job.objectives.contains(&it.name) || it.kind == Kind::Checks
    };
    let claims = Vec::from_iter(model.claims.iter().enumerate().filter(|(_, it)| is_wanted(it)));
    let spin =
        Spin::new(job, folder, 4 * slots + 256, &claims, &mut |name| observer.progress(name, 0))?;
    let mut verification = Verification {
        application: job.application.display().to_string(),
        lines: model.files.own_lines(),
        bounds: model.bounds.words.clone(),
        objectives: Vec::new(),
    };
    observer.begin(&verification).map_err(Error::Output)?;
    let mut judge =
        Judge { job, model: &model, lines: &printed.lines, spin, observer, exhausted: None };
    for (number, claim) in claims {
        let mut objective = judge.decide(number, claim)?;
        if claim.kind == Kind::Checks {
            add_overflows(&model, loaded.annotation.checks_overflow, &mut objective);
        }
        let earlier = Vec::from_iter(verification.objectives.iter().flat_map(|it| &it.notices));
        objective.notices.retain(|it| !earlier.contains(&it));
        judge.observer.objective(&objective).map_err(Error::Output)?;
        verification.objectives.push(objective);
    }
    Ok(verification)
}

/// Constants overflow as the program is compiled, and so in no run.
fn add_overflows(model: &Model, is_checked: bool, checks: &mut Objective) {
    for &at in &model.program.overflows {
        let cause = format!("arithmetic on constants overflows at {}", model.files.place(at));
        let warning = Severity::Warning
            .notice(&cause)
            .help("an `int` has 16 bits; write the first as in 60L");
        checks.notices.extend((!checks.notices.contains(&warning)).then_some(warning));
        if is_checked && checks.verdict != Verdict::Violated {
            (checks.verdict, checks.reason) = (Verdict::Violated, cause);
        }
    }
}

struct Judge<'a> {
    job: &'a Job,
    model: &'a Model<'a>,
    lines: &'a [Position],
    spin: Spin<'a>,
    observer: &'a mut dyn Observer,
    /// A search that has seen every state, and no failed check.
    exhausted: Option<Effort>,
}

impl Judge<'_> {
    fn decide(&mut self, number: usize, claim: &Claim) -> Result<Objective, Error> {
        let location = claim.at.map(|at| self.model.files.location(at));
        let location = location.filter(|(file, _)| !file.starts_with('<'));
        let mut objective = Objective {
            name: claim.name.clone(),
            formula: claim.text.clone(),
            location,
            ..Objective::default()
        };
        if let (Kind::Checks, Some(effort)) = (claim.kind, self.exhausted) {
            return Ok(Objective {
                reason: "no run within the bounds fails one".into(),
                effort,
                ..objective
            });
        }
        let (all, is_live) = (self.model.bounds.faults, claim.kind == Kind::Liveness);
        let Limits { time, memory, depth } = self.job.limits;
        // Depth first, SPIN takes the memory for its stack beforehand.
        let deepest = depth.unwrap_or(if is_live {
            (memory * STEPS_A_MEGABYTE).min(MAX_DEPTH)
        } else {
            MAX_DEPTH
        } as u32);
        let depth = if is_live { deepest.min(FIRST_DEPTH) } else { deepest };
        let most_faults = if self.job.sweeps { 0 } else { all };
        let mut question = Question {
            claim: number,
            is_live,
            most_faults,
            time,
            depth,
            is_tentative: depth < deepest,
        };
        let (search, doubt) = loop {
            let search = self.search(&claim.name, &question)?;
            let doubt = remarks::doubt(self.model, self.lines, &search, &question, memory);
            if !search.has_trail && question.is_tentative && search.has_remark("depth") {
                (question.depth, question.is_tentative) = (deepest, false);
            } else if search.has_trail || doubt.is_some() || question.most_faults == all {
                break (search, doubt);
            } else {
                question.most_faults += 1;
            }
        };
        objective.effort = search.effort;
        objective.notices = remarks::notes(self.model, self.lines, &search);
        objective.notices.extend(vacuity::by_form(self.model, claim));
        let is_goal = claim.kind == Kind::Goal;
        (objective.verdict, objective.reason) = if search.has_trail {
            let Trace { scenario, reason } = self.trace(claim, &question)?;
            objective.scenario = Some(scenario);
            objective.fewest_faults = self.job.sweeps.then_some(question.most_faults);
            (if is_goal { Verdict::Holds } else { Verdict::Violated }, reason)
        } else if let Some((reason, help)) = doubt {
            objective.notices.push(
                Severity::Warning
                    .notice(format!("{} is not decided: {reason}", claim.name))
                    .help(help),
            );
            (Verdict::Inconclusive, reason)
        } else {
            objective.notices.extend(vacuity::by_search(self.model, claim, &search));
            let sees_all = !is_live && self.spin.exhaustive.contains(&number);
            self.exhausted = self.exhausted.or(sees_all.then_some(search.effort));
            match claim.kind {
                Kind::Goal => (Verdict::Violated, "no run within the bounds reaches it".into()),
                Kind::Checks => (Verdict::Holds, "no run within the bounds fails one".into()),
                Kind::Safety => (Verdict::Holds, "in every run within the bounds".into()),
                Kind::Liveness => (Verdict::Holds, "in every fair run within the bounds".into()),
            }
        };
        Ok(objective)
    }

    fn search(&mut self, name: &str, question: &Question) -> Result<Search, Error> {
        if !self.observer.progress(name, 0) {
            return Ok(Search::only("interrupted"));
        }
        self.spin.search(question, &mut |states| self.observer.progress(name, states))
    }

    /// The run that the last search has found. Depth first, that may be long, so shallow searches follow.
    fn trace(&mut self, claim: &Claim, question: &Question) -> Result<Trace, Error> {
        let found = trace::read(self.model, self.lines, claim, &self.spin.replay(question)?);
        let depths = (2..12)
            .map(|power| 1 << power)
            .filter(|&it| question.is_live && 2 * it <= found.scenario.moves.len());
        for depth in depths {
            let shallow = Question {
                depth: depth as u32,
                time: Duration::from_secs(2),
                is_tentative: false,
                ..*question
            };
            if self.search(&claim.name, &shallow)?.has_trail {
                return Ok(trace::read(
                    self.model,
                    self.lines,
                    claim,
                    &self.spin.replay(question)?,
                ));
            }
        }
        Ok(found)
    }
}
