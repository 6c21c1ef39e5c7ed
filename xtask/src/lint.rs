//! Formatters and linters, for each language in the repository.

use std::process::Command;
use xtask::avr::{self, WORKSPACES};
use xtask::{Result, cargo, line, node, python, root, setup, target};

const SCRIPTS: [&str; 3] = [".ci/run", "xtask/cc", "xtask/fuzz/instrument"];
/// What the C files need whose paths start so.
const C_FLAGS: [(&str, &str); 6] = [
    ("", "-Ifirmware/c -DF_CPU=7372800UL"),
    ("examples/recover/", "-DMOTETRACE_STEERING=on"),
    ("tests/end_to_end/boards/", "-DCALL=(void)0"),
    ("tests/end_to_end/c/tunnel.c", "-DMOTETRACE_TRANSPORT=polled"),
    ("tests/end_to_end/network/steady.c", "-DPERIOD=100"),
    ("tests/end_to_end/radio/node.c", "-DMOTETRACE_TRANSPORT=radio -DPAYLOAD=20"),
];
const DENY: [&str; 3] = ["--", "-D", "warnings"];
const PYTHON_TOOLS: &str = "xtask/requirements.txt";
const RUNTIME: &str = "host/verify/runtime/";
const PAGE: &str = "host/report/page";

pub fn run() -> Result {
    setup::cargo_subcommand("fmt", "rustfmt")?;
    setup::cargo_subcommand("clippy", "clippy")?;
    // The AVR's builds seldom use more than one core.
    std::thread::scope(|scope| {
        let firmware = scope.spawn(firmware);
        let others = c().and_then(|()| host()).and_then(|()| scripts()).and_then(|()| page());
        others.and(firmware.join().map_err(|_| "linting the firmware has crashed")?)
    })
}

fn host() -> Result {
    check(&mut cargo(["fmt", "--all", "--check"]))?;
    check(cargo(["clippy", "--locked", "--workspace", "--all-targets"]).args(DENY))?;
    let offered = ["--package", "motetrace", "--package", "motetrace-protocol"];
    check(cargo(["doc", "--locked", "--no-deps"]).args(offered).env("RUSTDOCFLAGS", "-Dwarnings"))
}

fn firmware() -> Result {
    for workspace in WORKSPACES {
        eprintln!("in {workspace}:");
        check(cargo(["fmt", "--check"]).current_dir(root().join(workspace)))?;
        check(avr::cargo_in(workspace, "clippy").args(DENY))?;
    }
    for example in ["sense", "surge"] {
        let (folder, logic) = (format!("examples/{example}"), format!("--package={example}-logic"));
        check(cargo(["fmt", "--check", &logic]).current_dir(root().join(&folder)))?;
        check(avr::cargo_in(&folder, "clippy").arg("--all-targets").args(DENY))?;
    }
    for board in ["iris", "uno", "mega2560"] {
        eprintln!("linting the example for {board}");
        avr::Build::example_on(board)?.lint()?;
    }
    for (feature, transport) in [("logging", "interrupt"), ("polled", "polled")] {
        let mut rig = avr::cargo_in("tests/firmware", "clippy");
        rig.env("MOTETRACE_TRANSPORT", transport).args(["--features", feature, "--bin", feature]);
        check(rig.args(DENY))?;
    }
    // Clippy passes over dependencies, and so over the half of the library that is for the AVR.
    let cases = [("defmt,panic-handler", "interrupt", "off"), ("defmt", "polled", "on")];
    for (features, transport, steering) in cases {
        let mut library = avr::cargo_in(".", "clippy");
        library.args(["--package", "motetrace", "--no-default-features", "--features", features]);
        library.args(["--config", "tests/firmware/.cargo/config.toml"]);
        // With the firmware's profile, `core` is not checked again.
        for setting in ["opt-level='s'", "lto=true", "codegen-units=1", "panic='abort'"] {
            library.arg(format!("--config=profile.release.{setting}"));
        }
        library.env("MOTETRACE_TRANSPORT", transport).env("MOTETRACE_STEERING", steering);
        check(library.args(DENY))?;
    }
    Ok(())
}

fn scripts() -> Result {
    check(Command::new("shellcheck").args(SCRIPTS).current_dir(root()))?;
    let cache = target().join("python/cache");
    for ruff in [&["check"][..], &["format", "--check"]] {
        check(
            python::with(PYTHON_TOOLS)?
                .args(["-m", "ruff"])
                .args(ruff)
                .env("RUFF_CACHE_DIR", &cache),
        )?;
    }
    Ok(())
}

/// The JavaScript and the CSS of the report.
fn page() -> Result {
    let folder = root().join(PAGE);
    check(node::program("biome")?.args(["ci", "--error-on-warnings"]).current_dir(&folder))?;
    check(node::program("tsc")?.args(["--project", PAGE]))
}

/// Headers are checked with the files that include them.
fn c() -> Result {
    let mut find = Command::new("find");
    find.args(". -name target -prune -o ( -name *.c -o -name *.cpp ) -print".split(' '));
    let files = xtask::output(find.current_dir(root()))?;
    let files = files.lines().map(|path| path.trim_start_matches("./"));
    for file in files.filter(|file| !file.starts_with(RUNTIME)) {
        let own = C_FLAGS.iter().filter(|(start, _)| file.starts_with(start));
        let flags = Vec::from_iter(own.flat_map(|(_, flags)| flags.split(' ')));
        c_file(file, &flags)?;
        // An example with a bug has a second version.
        if std::fs::read_to_string(root().join(file))?.contains("def FIXED") {
            c_file(file, &[&flags[..], &["-DFIXED"]].concat())?;
        }
    }
    runtime()
}

/// The verifier's C runs on the host, as one unit, with sizes that each model gives it.
fn runtime() -> Result {
    let folder = target().join("lint");
    let sizes = std::fs::read_to_string(root().join("host/verify/templates/sizes.h.in"))?;
    let parts = sizes.split("{{").map(|part| part.split_once("}}").map_or(part, |it| it.1));
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("sizes.h"), Vec::from_iter(parts).join("SIZE"))?;
    let (include, unit) = (format!("-I{}", folder.display()), format!("{RUNTIME}runtime.c"));
    let mut cc = Command::new("cc");
    cc.args(["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-DSIZE=28"]);
    check(cc.args([&include, &unit]).current_dir(root()))?;
    let mut cppcheck = Command::new("cppcheck");
    cppcheck.args(["--quiet", "--error-exitcode=1", "--inline-suppr", "-DSIZE=28"]);
    cppcheck.args(["--enable=warning,performance,portability", &include, &unit]);
    check(cppcheck.current_dir(root()))
}

fn c_file(file: &str, flags: &[&str]) -> Result {
    let mut gcc = Command::new("avr-gcc");
    gcc.args(["-mmcu=atmega128", "-Os", "-Wall", "-Wextra", "-Werror", "-c", "-o/dev/null"]);
    check(gcc.args(flags).arg(file).current_dir(root()))?;
    let mut cppcheck = Command::new("cppcheck");
    cppcheck.args(["--quiet", "--error-exitcode=1", "--platform=avr8", "--inline-suppr"]);
    cppcheck.args(["--enable=warning,performance,portability", "-D__AVR__", "-D__CPPCHECK__"]);
    check(cppcheck.args(flags).arg(file).current_dir(root()))
}

fn check(command: &mut Command) -> Result {
    eprintln!("$ {}", line(command));
    // What it prints is held back, since another may be printing too.
    let ended =
        command.output().map_err(|error| format!("cannot run `{}`: {error}", line(command)))?;
    let printed = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
    if ended.status.success() {
        Ok(())
    } else {
        Err(format!("`{}` failed:\n{printed}", line(command)).into())
    }
}
