//! An application and its annotation, up to the model that SPIN would search.

use crate::accepted;
use motetrace_events::{Objective, Verification};
use motetrace_nesc::{Folder, Preprocessor};
use motetrace_verify::{Error, Job, Limits, Observer, translate, verify};
use std::path::Path;
use std::time::Duration;
use std::{fs, io};
use xtask::root;

/// Before each file, with its name on the rest of the line.
const FILE: &str = "\n//// ";
/// As the program has.
const STACK_BYTES: usize = 64 << 20;

/// The least that an application needs. The built-in models have macros.
const MODELS: [(&str, &str); 2] = [
    (
        "tos.h",
        "typedef unsigned char uint8_t; typedef unsigned uint16_t; enum { VERIFY_MAX_PAYLOAD = 28 };
        void verify_assert(uint8_t); uint16_t verify_choose(uint16_t), verify_reading();
        void verify_send(uint16_t, uint8_t, void *, uint8_t), *memcpy(void *, void *, unsigned);",
    ),
    ("MainC.nc", "module MainC {} implementation {}"),
];

/// Stands in for the compiler, which takes far longer to start than an input does to read.
struct Verbatim;

impl Preprocessor for Verbatim {
    fn expand(
        &self,
        name: &str,
        input: &str,
    ) -> Result<Result<String, String>, motetrace_nesc::Error> {
        let lines = input.lines().skip_while(|line| !line.starts_with("#line 1 ")).skip(1);
        let lines = lines.map(|line| if line.starts_with('#') { "" } else { line });
        Ok(Ok(format!("# 1 \"{name}\"\n{}", Vec::from_iter(lines).join("\n"))))
    }

    fn home_of<'p>(&self, _: &'p Path) -> Option<(&Folder, &'p Path)> {
        None
    }
}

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

pub fn seeds() -> xtask::Result<Vec<Vec<u8>>> {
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

/// Writes the input's files to the folder. Its annotation is in `App.spec`, if it has one.
fn job(bytes: &[u8], folder: &Path) -> Job {
    for file in String::from_utf8_lossy(bytes).split(FILE) {
        let (name, text) = file.split_once('\n').unwrap_or_default();
        if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.') {
            // Some such names are no file's.
            let _ = fs::write(folder.join(name), text);
        }
    }
    Job {
        application: folder.join("App.nc"),
        spec: Some(folder.join("App.spec")).filter(|it| it.exists()),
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
        spin: folder.join("no-spin").display().to_string(),
        compiler: "cc".into(),
    }
}

fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// With the real preprocessor and the built-in models.
pub fn application(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let job = job(bytes, folder.path());
    let outcome = with_stack(|| verify(&job, &mut Unseen));
    matches!(outcome, Err(Error::Missing { .. })) || accepted(outcome).is_some()
}

/// One with no macros and no comments, so that no process is needed.
pub fn plain_application(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (folder, models) = (folder.path(), folder.path().join("models"));
    fs::create_dir(&models).unwrap();
    MODELS.iter().for_each(|(name, text)| fs::write(models.join(name), text).unwrap());
    let job = Job { models: vec![models], ..job(bytes, folder) };
    accepted(with_stack(|| translate(&job, folder, &|_| Ok(Box::new(Verbatim))))).is_some()
}
