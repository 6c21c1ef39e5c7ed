//! `cargo xtask fuzz`. libFuzzer owns `main` and takes one target, so this starts itself for each.
#![no_main]

use motetrace_fuzz::{TARGETS, Target};
use std::fs::{self, File};
use std::process::Command;
use std::sync::LazyLock;
use xtask::Result;

const VARIABLE: &str = "MOTETRACE_FUZZ";
const LIMITS: [&str; 3] = ["-timeout=10", "-rss_limit_mb=1024", "-print_final_stats=1"];

static CHOSEN: LazyLock<&Target> = LazyLock::new(|| {
    let outcome = match std::env::var(VARIABLE).map(|name| find(&name)) {
        Ok(Ok(target)) => return target,
        Ok(Err(error)) => Err(error),
        Err(_) => fuzz_each(),
    };
    std::process::exit(outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(2, |()| 0))
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&CHOSEN), |bytes: &[u8]| {
    (CHOSEN.run)(bytes);
});

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, room: usize, seed: u32| {
    if seed.is_multiple_of(2) {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, room);
    }
    let mutant = motetrace_fuzz::mutate(&bytes[..size], seed.into());
    let size = mutant.len().min(room);
    bytes[..size].copy_from_slice(&mutant[..size]);
    size
});

fn find(name: &str) -> Result<&'static Target> {
    TARGETS.iter().find(|target| target.name == name).ok_or_else(|| {
        let names = Vec::from_iter(TARGETS.iter().map(|target| target.name)).join(", ");
        format!("there is no target `{name}`\n  help: choose among {names}").into()
    })
}

fn fuzz_each() -> Result {
    let (mut targets, mut seconds) = (Vec::new(), 60);
    for word in std::env::args().skip(1) {
        match word.parse::<u32>() {
            Ok(number) => seconds = number.max(1),
            Err(_) => targets.push(find(&word)?),
        }
    }
    if targets.is_empty() {
        targets.extend(TARGETS);
    }
    let mut broken = Vec::new();
    for target in targets {
        broken.extend((!survives(target, seconds)?).then_some(target.name));
    }
    if broken.is_empty() { Ok(()) } else { Err(format!("{} broke", broken.join(", ")).into()) }
}

/// Goes on from the inputs that earlier runs have grown.
fn survives(target: &Target, seconds: u32) -> Result<bool> {
    let folder = xtask::target().join("fuzz").join(target.name);
    let (corpus, log) = (folder.join("corpus"), folder.join("log"));
    fs::create_dir_all(&corpus)?;
    for (number, seed) in (target.seeds)()?.into_iter().chain(target.findings()?).enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed)?;
    }
    let mut fuzzer = Command::new(std::env::current_exe()?);
    fuzzer.env(VARIABLE, target.name).current_dir(&folder).stderr(File::create(&log)?);
    fuzzer.args(LIMITS).arg(format!("-max_total_time={seconds}")).arg(corpus);
    let (has_survived, text) = (fuzzer.status()?.success(), fs::read(&log)?);
    let text = String::from_utf8_lossy(&text);
    let last = |label| text.rsplit_once(label).and_then(|it| it.1.split_whitespace().next());
    let [runs, edges] = ["executed_units:", "cov:"].map(|label| last(label).unwrap_or("no"));
    println!("{}: {runs} inputs, {edges} edges", target.name);
    if !has_survived {
        println!("  a finding: {} says what, and names the input beside it", log.display());
    }
    Ok(has_survived)
}
