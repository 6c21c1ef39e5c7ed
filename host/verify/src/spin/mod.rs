//! Has SPIN make a verifier, compiles that, and runs it.

mod claims;
mod output;

pub use output::Search;

use crate::folder::Folder;
use crate::model::{Claim, Kind};
use crate::{Error, Job};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const GET_SPIN: &str =
    "install SPIN, as with `apt-get install spin`, or name the program in MOTETRACE_SPIN";
const GET_COMPILER: &str = "install gcc or clang, or name a compiler in CC";
const COMPLAINTS: &str = "stderr.txt";
/// Most searches are over sooner than the compiler could optimise them. The others begin again.
const PATIENCE: Duration = Duration::from_millis(700);
const TRAIL: &str = "model.pml.trail";

/// Partial-order reduction cannot see into C, and the runtime sees to fairness.
const FLAGS: [&str; 3] = ["-DNOREDUCE", "-DNOFAIR", "-DNOBOUNDCHECK"];

pub struct Spin<'a> {
    job: &'a Job,
    folder: &'a Path,
    vector_bytes: usize,
    built: Vec<PathBuf>,
    is_optimised: bool,
    /// The claims that SPIN has not translated in time.
    untranslated: Vec<usize>,
    /// Those whose search, if it is complete, has seen every state.
    pub exhaustive: Vec<usize>,
}

/// One search.
#[derive(Clone, Copy)]
pub struct Question {
    pub claim: usize,
    /// It looks for a cycle, depth first. Any other search is breadth first, for the shortest run.
    pub is_live: bool,
    pub most_faults: u32,
    pub time: Duration,
    /// In steps.
    pub depth: u32,
    /// Whether to end at the first run that is too long, since a deeper search is to follow.
    pub is_tentative: bool,
}

impl<'a> Spin<'a> {
    /// The folder has the model, whose state takes at most `vector_bytes`.
    pub fn new(
        job: &'a Job,
        folder: &'a Folder,
        vector_bytes: usize,
        claims: &[(usize, &Claim)],
        goes_on: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Self, Error> {
        let mut spin = Self {
            job,
            folder: folder.path(),
            vector_bytes,
            built: Vec::new(),
            is_optimised: false,
            untranslated: Vec::new(),
            exhaustive: Vec::new(),
        };
        let mut text = String::new();
        for &(number, claim) in claims {
            let formula = claim.formula.as_ref().map_or("<> fact_failed".into(), claims::negation);
            let Some(printed) = spin.translate(&formula, &mut || goes_on(&claim.name))? else {
                spin.untranslated.push(number);
                continue;
            };
            spin.exhaustive.extend(claims::follows_all(&printed).then_some(number));
            let body = claims::body(&printed, claim.kind == Kind::Liveness);
            let body = body.ok_or(Error::Tool { program: job.spin.clone(), output: printed })?;
            text += &format!("never objective_{number} {{\n{body}}}\n\n");
        }
        folder.write("claims.pml", &text)?;
        let preprocessor = format!("-P{} -E -x c", located(&job.compiler).display());
        spin.tool(&job.spin, GET_SPIN, &[&preprocessor, "-a", "model.pml"])?;
        Ok(spin)
    }

    /// Gives nothing if the time runs out.
    fn translate(
        &self,
        formula: &str,
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<Option<String>, Error> {
        let (path, start) = (self.folder.join("automaton.txt"), Instant::now());
        let file = std::fs::File::create(&path)
            .map_err(|cause| Error::Write { path: path.clone(), cause })?;
        let missing =
            |cause| Error::Missing { program: self.job.spin.clone(), cause, help: GET_SPIN };
        let mut child = Command::new(located(&self.job.spin))
            .args(["-f", formula])
            .stdin(Stdio::null())
            .stdout(file)
            .spawn()
            .map_err(missing)?;
        while child.try_wait().map_err(missing)?.is_none() {
            // On a busy machine, even a start takes a while.
            if start.elapsed() > self.job.limits.time.max(Duration::from_secs(5)) || !goes_on() {
                return child.kill().and_then(|()| child.wait()).map(|_| None).map_err(missing);
            }
            std::thread::sleep(
                (start.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(100)),
            );
        }
        std::fs::read_to_string(&path).map(Some).map_err(missing)
    }

    fn tool(&self, program: &str, help: &'static str, arguments: &[&str]) -> Result<(), Error> {
        let ended = Command::new(located(program))
            .args(arguments)
            .current_dir(self.folder)
            .stdin(Stdio::null())
            .output();
        let ended =
            ended.map_err(|cause| Error::Missing { program: program.into(), cause, help })?;
        let output = String::from_utf8_lossy(&[ended.stderr, ended.stdout].concat()).into_owned();
        let output = Vec::from_iter(output.lines().take(12)).join("\n");
        if ended.status.success() {
            Ok(())
        } else {
            Err(Error::Tool { program: program.into(), output })
        }
    }

    fn verifier(&mut self, is_live: bool) -> Result<PathBuf, Error> {
        let name = if is_live { "pan-cycles" } else { "pan" };
        let path = self.folder.join(name);
        if self.built.contains(&path) {
            return Ok(path);
        }
        let compile = |arguments: &[&str]| {
            self.tool(
                &self.job.compiler,
                GET_COMPILER,
                &[&["-w", "-I.", "-Iruntime"], arguments].concat(),
            )
        };
        let level = if self.is_optimised { "-O2" } else { "-O0" };
        if self.built.is_empty() {
            compile(&["-std=gnu11", level, "-c", "program.c"])?;
        }
        let sizes = [
            format!("-DVECTORSZ={}", self.vector_bytes),
            format!("-DMEMLIM={}", self.job.limits.memory),
        ];
        let order: &[&str] = if is_live { &[] } else { &["-DBFS", "-DSAFETY", "-DNOCOMP"] };
        let level = if self.is_optimised { "-O1" } else { "-O0" };
        compile(
            &[
                &FLAGS[..],
                order,
                &[&sizes[0], &sizes[1], "-std=gnu99", level, "-o", name, "pan.c", "program.o"],
            ]
            .concat(),
        )?;
        self.built.push(path.clone());
        Ok(path)
    }

    fn command(&mut self, question: &Question) -> Result<Command, Error> {
        let Question { claim, is_live, most_faults, time, depth, .. } = *question;
        let mut command = Command::new(self.verifier(is_live)?);
        // The table takes 8 bytes a slot, and grows when it is full.
        let slots = (self.job.limits.memory.max(1).ilog2() + 13).min(20);
        // A step of the claim comes before each step of the network.
        let depth = format!("-m{}", 2 * u64::from(depth));
        command
            .args(["-N", &format!("objective_{claim}"), "-E", "-n", &format!("-w{slots}"), &depth])
            .args(is_live.then_some("-a"));
        let settings = [
            ("MT_OBJECTIVE", claim as u64),
            ("MT_MOST_FAULTS", most_faults.into()),
            ("MT_MILLISECONDS", time.as_millis().min(i32::MAX as u128) as u64),
        ];
        command
            .envs(settings.map(|(name, value)| (name, value.to_string())))
            .env_remove("MT_REPLAY");
        command.current_dir(self.folder).stdin(Stdio::null());
        Ok(command)
    }

    /// `progress` is given the number of states, and says whether to go on.
    pub fn search(
        &mut self,
        question: &Question,
        progress: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Search, Error> {
        if self.untranslated.contains(&question.claim) {
            return Ok(Search::only("formula"));
        }
        if !self.is_optimised {
            let search =
                self.run(&Question { time: question.time.min(PATIENCE), ..*question }, progress)?;
            if !search.has_remark("time") || question.time <= PATIENCE {
                return Ok(search);
            }
            (self.built, self.is_optimised) = (Vec::new(), true);
        }
        self.run(question, progress)
    }

    fn run(
        &mut self,
        question: &Question,
        progress: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Search, Error> {
        let mut command = self.command(question)?;
        for stale in [TRAIL, "collisions.txt"] {
            // Most often there is none.
            let _ = std::fs::remove_file(self.folder.join(stale));
        }
        let (start, mut search) = (Instant::now(), Search::default());
        let mut child = std::fs::File::create(self.folder.join(COMPLAINTS))
            .and_then(|file| command.stdout(Stdio::piped()).stderr(file).spawn())
            .map_err(|cause| failed(cause.to_string()))?;
        for line in child
            .stdout
            .take()
            .into_iter()
            .flat_map(|it| BufReader::new(it).lines().map_while(Result::ok))
        {
            let Some(states) = search.read(&line) else { continue };
            if !progress(states) {
                search.remark("interrupted", 0);
            }
            if search.has_remark("interrupted")
                || (question.is_tentative && search.has_remark("depth"))
            {
                (search.effort.states, search.has_trail) = (states, false);
                // It may have ended already.
                let _ = child.kill();
                break;
            }
        }
        let status = child.wait().map_err(|cause| failed(cause.to_string()))?;
        search.effort.time = start.elapsed();
        std::fs::read_to_string(self.folder.join(COMPLAINTS))
            .unwrap_or_default()
            .lines()
            .for_each(|line| _ = search.read(line));
        let is_stopped = ["interrupted", "memory", "depth"].iter().any(|it| search.has_remark(it));
        let is_sound = match search.errors {
            Some(0) => status.code().is_some(),
            Some(_) => search.has_trail,
            None => false,
        };
        if is_sound || is_stopped {
            Ok(search)
        } else {
            Err(failed(format!("{}\n({status})", search.tail.join("\n"))))
        }
    }

    /// What the runtime shows of the trail that the last search has left.
    pub fn replay(&mut self, question: &Question) -> Result<String, Error> {
        let ended = self.command(question)?.args(["-r", "-S"]).env("MT_REPLAY", "1").output();
        let shown =
            String::from_utf8_lossy(&ended.map_err(|cause| failed(cause.to_string()))?.stdout)
                .into_owned();
        if shown.contains("@step") && !shown.contains("transition failed") {
            Ok(shown)
        } else {
            Err(failed(shown))
        }
    }
}

fn failed(output: String) -> Error {
    Error::Tool { program: "the search".into(), output }
}

/// It is run in another folder than ours.
fn located(program: &str) -> PathBuf {
    let is_path = program.contains(std::path::is_separator);
    std::path::absolute(program).ok().filter(|_| is_path).unwrap_or(program.into())
}
