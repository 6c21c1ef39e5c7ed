//! Finds out which tools are missing, and how to get them on this system.

use crate::tool::answer;
use serde::Serialize;
use std::fmt;
use std::path::Path;
use std::process::Command;

/// One thing that motetrace needs, and whether it is there.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename = "tool")]
pub struct Check {
    /// The program, package or group.
    pub name: &'static str,
    /// What cannot be done without it.
    pub purpose: &'static str,
    /// Whether it is there.
    pub found: bool,
    /// Whether most users can do without it.
    pub optional: bool,
    /// Its version or place, if it is there.
    pub detail: Option<String>,
    /// How to get it, if it is not.
    pub fix: Option<String>,
}

/// Each package manager, and how to install with it.
const MANAGERS: [(&str, &str); 4] = [
    ("apt-get", "sudo apt-get install"),
    ("dnf", "sudo dnf install"),
    ("pacman", "sudo pacman -S"),
    ("brew", "brew install"),
];

// The packages, for each of those. Homebrew's compiler includes the C library.
const AVR_GCC: [&str; 4] = ["gcc-avr", "avr-gcc", "avr-gcc", "osx-cross/avr/avr-gcc"];
const AVR_LIBC: [&str; 4] = ["avr-libc", "avr-libc", "avr-libc", AVR_GCC[3]];
const ARDUINO: [&str; 4] = ["arduino-builder arduino-core-avr", "", "arduino-cli", "arduino-cli"];

/// Checks all, given the programs that motetrace would start as the simulator, avrdude, SPIN and the
/// host's C compiler.
pub fn examine(simulator: &Path, avrdude: &str, spin: &str, compiler: &str) -> Vec<Check> {
    let manager = MANAGERS.iter().position(|(program, _)| version(program).is_some());
    let or_install = |found: Option<String>, name: &str, packages: [&str; 4]| {
        found.ok_or_else(|| match manager.filter(|&manager| !packages[manager].is_empty()) {
            Some(manager) => format!("run `{} {}`", MANAGERS[manager].1, packages[manager]),
            None => format!("install {name}, and put its programs on the PATH"),
        })
    };
    let packaged = |name, purpose, found, packages| {
        Check::new(name, purpose, or_install(found, name, packages))
    };
    let cargo = version("cargo").ok_or_else(|| "install Rust from https://rustup.rs".into());
    let arduino = ask("arduino-cli", &["version"]).or_else(|| version("arduino-builder"));
    let arduino = or_install(arduino, "arduino-cli", ARDUINO);
    let mut checks = vec![
        packaged("avr-gcc", "build any firmware", version("avr-gcc"), AVR_GCC),
        packaged("avr-libc", "build any firmware", avr_libc(), AVR_LIBC),
        packaged("make", "build C projects", version("make"), ["make"; 4]),
        Check::new("cargo", "build Rust projects", cargo),
        Check::new("rust-src", "build Rust projects", rust_sources()),
        Check {
            optional: true,
            ..Check::new("arduino", "build sketches outside the IDE", arduino)
        },
        Check { optional: true, ..Check::new("tinyos", "build TinyOS projects", tinyos()) },
        packaged("avrdude", "flash boards", avrdude_version(avrdude), ["avrdude"; 4]),
        Check::new("motetrace-sim", "simulate motes", simulator_answers(simulator)),
        packaged("spin", "verify nesC", ask(spin, &["-V"]), ["spin", "spin", "", "spin"]),
        packaged("cc", "verify nesC", version(compiler), ["gcc"; 4]),
    ];
    if cfg!(target_os = "linux") {
        let on_arch = manager.is_some_and(|manager| MANAGERS[manager].0 == "pacman");
        let group = if on_arch { "uucp" } else { "dialout" };
        checks.push(Check::new(group, "open serial ports", membership(group)));
    }
    checks
}

impl Check {
    fn new(name: &'static str, purpose: &'static str, state: Result<String, String>) -> Self {
        let (found, detail, fix) = (state.is_ok(), state.clone().ok(), state.err());
        Self { name, purpose, found, optional: false, detail, fix }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, purpose, detail, .. } = self;
        let state = if self.optional { "optional" } else { "missing" };
        match &self.fix {
            Some(fix) => write!(f, "{state:8}  {name:13}  to {purpose}, {fix}"),
            None => write!(f, "{:8}  {name:13}  {}", "ok", detail.as_deref().unwrap_or_default()),
        }
    }
}

fn ask(program: &str, arguments: &[&str]) -> Option<String> {
    answer(Command::new(program).args(arguments))
}

fn version(program: &str) -> Option<String> {
    Some(ask(program, &["--version"])?.lines().next()?.into())
}

/// It states its version at the end of its usage.
fn avrdude_version(program: &str) -> Option<String> {
    Some(ask(program, &["-?"])?.lines().last()?.split(',').next()?.into())
}

/// If the compiler cannot find a file, it gives back the bare name.
fn avr_libc() -> Option<String> {
    let file = ask("avr-gcc", &["-mmcu=atmega128", "-print-file-name=libc.a"])?;
    let file = Some(Path::new(&file)).filter(|file| file.is_absolute())?.canonicalize().ok()?;
    Some(file.display().to_string())
}

fn tinyos() -> Result<String, String> {
    let nesc =
        version("nescc").ok_or("build nesC 1.4 and TinyOS's tools, and put them on the PATH")?;
    if nesc.ends_with("1.3.5") {
        return Err("build nesC 1.4, since Debian's 1.3.5 fails on any input".into());
    }
    let root = std::env::var("TINYOS_ROOT_DIR").or_else(|_| std::env::var("TOSROOT"));
    Ok(format!("{nesc}, {}", root.map_err(|_| "set TINYOS_ROOT_DIR to TinyOS's folder")?))
}

fn rust_sources() -> Result<String, String> {
    let sysroot = ask("rustc", &["--print", "sysroot"]);
    let sources = sysroot.map(|sysroot| Path::new(&sysroot).join("lib/rustlib/src/rust"));
    match sources.filter(|sources| sources.join("library/core").is_dir()) {
        Some(sources) => Ok(sources.display().to_string()),
        None => Err("run `rustup component add rust-src`".into()),
    }
}

fn simulator_answers(program: &Path) -> Result<String, String> {
    let (name, install) = (program.display(), "run `cargo xtask install` in motetrace's sources");
    match Command::new(program).output() {
        Ok(output) if motetrace_sim_messages::expect_greeting(&mut &*output.stdout).is_ok() => {
            Ok(name.to_string())
        }
        Ok(_) => Err(format!("{install}, since {name} is not this version's")),
        Err(_) => Err(format!("{install}, or name the program in MOTETRACE_SIM")),
    }
}

/// A session keeps the groups that its user had at login.
fn membership(group: &str) -> Result<String, String> {
    let among = |groups: Option<String>| groups.is_some_and(|g| g.split(' ').any(|g| g == group));
    let user = ask("id", &["-un"]).unwrap_or_default();
    if ask("id", &["-u"]).is_some_and(|id| id == "0") {
        Ok("root needs no group".into())
    } else if among(ask("id", &["-Gn"])) {
        Ok(format!("{user} is in this group"))
    } else if among(ask("id", &["-Gn", &user])) {
        Err("log in again, since you joined this group after you last did".into())
    } else {
        Err(format!("run `sudo usermod -aG {group} $USER`, and log in again"))
    }
}
