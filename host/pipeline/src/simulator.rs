//! Runs `motetrace-sim`.

use crate::Error;
use motetrace_sim_messages::{self as messages, Plan, Reply, Report};
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc;

const PROGRAM: &str = "motetrace-sim";

/// A simulation in progress. It gives reports up to [`Report::Finished`], and ends when dropped.
pub struct Simulator {
    child: Child,
    reports: Option<BufReader<ChildStdout>>,
    replies: Option<mpsc::Sender<Reply>>,
}

impl Simulator {
    /// The program that `MOTETRACE_SIM` names, or the one beside this, or the one on the `PATH`.
    pub fn program() -> PathBuf {
        let beside = || Some(std::env::current_exe().ok()?.with_file_name(PROGRAM));
        let named = std::env::var_os("MOTETRACE_SIM").map(PathBuf::from);
        named.or_else(|| beside().filter(|path| path.is_file())).unwrap_or_else(|| PROGRAM.into())
    }

    /// Starts `program` on a plan.
    pub fn start(program: &Path, plan: &Plan) -> Result<Self, Error> {
        let mut command = Command::new(program);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        // Ctrl-C is for us, who must finish the capture first.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let spawned = command.spawn();
        let mut child =
            spawned.map_err(|e| Error::NoSimulator(program.display().to_string(), e))?;
        let (input, reports) = (child.stdin.take(), child.stdout.take().map(BufReader::new));
        let mut simulator = Self { child, reports, replies: None };
        if let (Some(mut input), Some(reports)) = (input, &mut simulator.reports) {
            let sent = messages::expect_greeting(reports).and_then(|()| {
                messages::greet(&mut input)?;
                Ok(messages::write(&mut input, plan)?)
            });
            sent.map_err(|error| simulator.failure(&error))?;
            simulator.replies = plan.awaits_replies.then(|| forward_replies(input));
        }
        Ok(simulator)
    }

    /// Answers a [`Report::Progress`], if the plan awaits that.
    pub fn reply(&self, reply: Reply) {
        // If the simulator has ended, its reports say how.
        self.replies.as_ref().map(|replies| replies.send(reply));
    }

    fn failure(&mut self, error: &messages::Error) -> Error {
        self.reports = None;
        let gone = matches!(error, messages::Error::Io(e) if e.kind() == ErrorKind::UnexpectedEof);
        Error::Simulator(match gone.then(|| self.child.wait()) {
            Some(Ok(status)) => format!("it ended early, with {status}"),
            _ => error.to_string(),
        })
    }
}

/// A simulator that runs ahead may be waiting to write, so the reader must never wait to write too.
fn forward_replies(mut input: ChildStdin) -> mpsc::Sender<Reply> {
    let (sender, replies) = mpsc::channel();
    std::thread::spawn(move || {
        replies.into_iter().try_for_each(|reply: Reply| messages::write(&mut input, &reply))
    });
    sender
}

impl Iterator for Simulator {
    type Item = Result<Report, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let report = messages::read(self.reports.as_mut()?);
        if matches!(report, Ok(Report::Finished { .. } | Report::Refused { .. })) {
            self.reports = None;
        }
        Some(match report {
            Ok(Report::Refused { reason }) => Err(Error::Simulator(reason)),
            other => other.map_err(|error| self.failure(&error)),
        })
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
