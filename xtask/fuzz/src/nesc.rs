//! An application and its annotation, up to the model that SPIN would search.

use crate::accepted;
use motetrace_events::{Objective, Verification};
use motetrace_verify::{Error, Job, Limits, Observer, verify};
use std::time::Duration;
use std::{fs, io};
use xtask::{Result, root};

/// Before each file, with its name on the rest of the line.
const FILE: &str = "\n//// ";
/// As the program has.
const STACK_BYTES: usize = 64 << 20;

struct Unseen;

impl Observer for Unseen {
    fn begin(&mut self, _: &Verification) -> io::Result<()> {
        Ok(())
    }

    fn progress(&mut self, _: &str, _: u64) -> bool {
        true
    }

    fn objective(&mut self, _: &Objective) -> io::Result<()> {
        Ok(())
    }
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    let seed = |example| {
        let files = root().join("examples").join(example).read_dir()?.flatten();
        let mut paths = Vec::from_iter(files.map(|file| file.path()));
        paths.retain(|path| path.extension().is_some_and(|it| it == "nc" || it == "h"));
        paths.sort();
        let mut seed = String::new();
        for path in paths {
            let name = path.file_name().unwrap_or_default().display();
            seed += &format!("{FILE}{name}\n{}", fs::read_to_string(&path)?);
        }
        Ok(seed.into())
    };
    ["tally", "millivolts", "ping-ack", "needham-schroeder", "hop-by-hop"]
        .map(seed)
        .into_iter()
        .collect()
}

pub fn application(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    for file in String::from_utf8_lossy(bytes).split(FILE) {
        let (name, text) = file.split_once('\n').unwrap_or_default();
        if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.') {
            // Some such names are no file's.
            let _ = fs::write(folder.path().join(name), text);
        }
    }
    let job = Job {
        application: folder.path().join("App.nc"),
        spec: None,
        additions: Vec::new(),
        includes: Vec::new(),
        models: Vec::new(),
        defines: Vec::new(),
        tinyos: None,
        objectives: Vec::new(),
        between_statements: false,
        sweeps: false,
        keep: None,
        limits: Limits { time: Duration::ZERO, memory: 8, depth: None },
        // It ends where it misses this.
        spin: folder.path().join("no-spin").display().to_string(),
        compiler: "cc".into(),
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let outcome = thread.spawn(move || verify(&job, &mut Unseen)).unwrap().join().unwrap();
    matches!(outcome, Err(Error::Missing { .. })) || accepted(outcome).is_some()
}
