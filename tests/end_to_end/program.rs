//! Runs `motetrace` as a user does, in a folder of its own.

use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

/// It is killed if a test fails first.
pub struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
    read: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that has the example as `sense.elf`.
    pub fn new() -> Self {
        let folder = Self::empty();
        folder.copy(&crate::example().path, "sense.elf");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn copy(&self, from: &Path, name: &str) {
        std::fs::copy(from, self.path(name)).unwrap();
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `line` is split at its spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(motetrace_lab::program("motetrace").unwrap());
        command.args(line.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command.env_remove("MOTETRACE_SIM").env_remove("CLICOLOR_FORCE");
        command.env_remove("MOTETRACE_AVRDUDE").env("MOTETRACE_DATA_DIR", self.path("data"));
        command
    }

    pub fn start(&self, line: &str) -> Running {
        Running::new(&mut self.command(line))
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.start(line).finish()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.err);
        outcome
    }

    /// Checks that a command is refused with a message that has all these parts.
    #[track_caller]
    pub fn refuses(&self, line: &str, parts: &[&str]) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(2), "{line}: {}", outcome.err);
        for part in parts {
            assert!(outcome.err.contains(part), "{line}: no `{part}` in {}", outcome.err);
        }
        outcome
    }
}

impl Running {
    pub fn new(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child, read: String::new() }
    }

    /// Waits for a line that has `part`.
    pub fn line_with(&mut self, part: &str) -> String {
        loop {
            let mut line = String::new();
            let length = self.output.read_line(&mut line).unwrap();
            assert!(length > 0, "no `{part}` in {}", self.read);
            self.read += &line;
            if line.contains(part) {
                return line.trim_end().into();
            }
        }
    }

    /// Waits until standard error has had `part`. The outcome has only what follows it.
    pub fn notice_with(&mut self, part: &str) {
        let (errors, mut read) = (self.child.stderr.as_mut().unwrap(), Vec::new());
        while !read.ends_with(part.as_bytes()) {
            let length = errors.take(1).read_to_end(&mut read).unwrap();
            assert!(length > 0, "no `{part}` in {}", String::from_utf8_lossy(&read));
        }
    }

    /// Waits for the address that it serves on.
    pub fn address(&mut self) -> String {
        self.notice_with(" on ");
        let bytes = self.child.stderr.as_mut().unwrap();
        let byte = || {
            Some([0]).and_then(|mut it| bytes.read_exact(&mut it).ok().map(|()| char::from(it[0])))
        };
        std::iter::from_fn(byte).take_while(|c| *c != '\n').collect()
    }

    /// The path of the next port that a simulator offers.
    pub fn port(&mut self) -> String {
        self.line_with("/dev/").rsplit(' ').next().unwrap().into()
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }

    pub fn finish(mut self) -> Outcome {
        let (mut out, mut err) = (std::mem::take(&mut self.read), String::new());
        self.output.read_to_string(&mut out).unwrap();
        self.child.stderr.take().unwrap().read_to_string(&mut err).unwrap();
        Outcome { status: self.child.wait().unwrap().code(), out, err }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Outcome {
    /// The JSON lines of one kind.
    pub fn rows(&self, kind: &str) -> Vec<Value> {
        let rows = self.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        rows.filter(|row| row["kind"] == kind).collect()
    }

    /// One field of each of them, as text.
    pub fn column(&self, kind: &str, field: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
        self.rows(kind).iter().map(|row| text(&row[field])).collect()
    }

    pub fn summary(&self) -> Value {
        let last: Value = serde_json::from_str(self.out.lines().last().unwrap()).unwrap();
        assert_eq!(last["kind"], "summary");
        last
    }
}
