//! Installs what is missing on Debian, and names it on other systems.

use crate::{Result, output, run, target};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Something that a task needs from the system.
#[derive(Debug)]
pub struct Need {
    /// A shell command that succeeds if it is there.
    probe: &'static str,
    /// Its package, for each of `MANAGERS`.
    packages: [&'static str; 4],
}

const MANAGERS: [&str; 4] = [
    "Debian, Ubuntu: apt-get install",
    "Fedora: dnf install",
    "Arch: pacman -S",
    "macOS: brew install",
];

const fn need(probe: &'static str, packages: [&'static str; 4]) -> Need {
    Need { probe, packages }
}

/// For building firmware and the simulator.
pub const BUILD: &[Need] = &[
    need("command -v avr-gcc", ["gcc-avr", "avr-gcc", "avr-gcc", "osx-cross/avr/avr-gcc"]),
    need(
        "test -f \"$(avr-gcc -mmcu=atmega128 -print-file-name=crtatmega128.o)\"",
        ["avr-libc", "avr-libc", "avr-libc", ""],
    ),
    need("command -v make", ["make"; 4]),
    need("command -v pkg-config", ["pkg-config", "pkgconf", "pkgconf", "pkgconf"]),
    need("pkg-config libelf", ["libelf-dev", "elfutils-libelf-devel", "libelf", "libelf"]),
    need("pkg-config zlib", ["zlib1g-dev", "zlib-devel", "zlib", "zlib"]),
    need("pkg-config libzstd", ["libzstd-dev", "libzstd-devel", "zstd", "zstd"]),
    need(
        "test -n \"$LIBCLANG_PATH\" || command -v clang || dpkg -s libclang-dev",
        ["libclang-dev", "clang-devel", "clang", "llvm"],
    ),
];

/// What the miner is compared with.
const SVM_TRAIN: Need = need("command -v svm-train", ["libsvm-tools", "libsvm", "", "libsvm"]);

/// The model checker.
pub const SPIN: Need = need("command -v spin", ["spin"; 4]);

/// For the benchmarks.
pub const BENCH: &[Need] = &[SVM_TRAIN, SPIN];

/// For building libFuzzer.
pub const FUZZ: &[Need] = &[need("command -v c++", ["g++", "gcc-c++", "gcc", ""])];

/// For the tests.
pub const TEST: &[Need] = &[
    need("python3 -c 'import ensurepip'", ["python3-venv", "python3", "python", "python"]),
    SVM_TRAIN,
    need("command -v dot", ["graphviz"; 4]),
    SPIN,
    need("command -v cc", ["gcc"; 4]),
    need("command -v avrdude", ["avrdude"; 4]),
    need("PATH=$PATH:/usr/sbin:/usr/local/sbin command -v mosquitto", ["mosquitto"; 4]),
    need("command -v openssl", ["openssl"; 4]),
    need(
        "test -n \"$CHROMIUM\" || command -v chromium || command -v chromium-browser",
        ["chromium"; 4],
    ),
    need(
        "command -v arduino-cli || command -v arduino-builder",
        ["arduino-builder", "", "arduino-cli", "arduino-cli"],
    ),
    need(
        "command -v arduino-cli || test -d /usr/share/arduino/hardware/arduino/avr",
        ["arduino-core-avr", "", "", ""],
    ),
];

/// For the linters.
pub const LINT: &[Need] = &[
    need("command -v shellcheck", ["shellcheck", "ShellCheck", "shellcheck", "shellcheck"]),
    need("command -v cppcheck", ["cppcheck"; 4]),
    need("command -v npm", ["npm", "npm", "npm", "node"]),
];

/// Makes sure that all of these are there, and Rust's sources.
pub fn ensure(needs: &[&[Need]]) -> Result {
    let missing: Vec<&Need> =
        needs.iter().copied().flatten().filter(|need| !succeeds(need.probe)).collect();
    if !missing.is_empty() {
        if !succeeds("command -v apt-get") {
            return Err(advice(&missing).into());
        }
        install(&packages(&missing, 0))?;
    }
    rust_sources()
}

/// Adds a component of the toolchain, unless `cargo <subcommand>` works.
pub fn cargo_subcommand(subcommand: &str, component: &str) -> Result {
    match output(&mut crate::cargo([subcommand, "--version"])) {
        Ok(_) => Ok(()),
        Err(_) => add_component(component),
    }
}

/// The program of a crate, at this version, which is built into the target folder if it is not there.
pub fn crate_program(name: &str, version: &str) -> Result<PathBuf> {
    let folder = target().join(format!("{name}-{version}"));
    let (_lock, program) = (crate::lock(&folder)?, folder.join("bin").join(name));
    if !program.exists() {
        eprintln!("installing {name} {version} into {}; that takes some minutes", folder.display());
        let mut install = crate::cargo(["install", "--locked", name, "--version", version]);
        output(install.arg("--root").arg(&folder).env_remove("CARGO_TARGET_DIR"))?;
    }
    Ok(program)
}

fn succeeds(script: &str) -> bool {
    output(Command::new("sh").args(["-c", script])).is_ok()
}

fn packages(needs: &[&Need], manager: usize) -> Vec<&'static str> {
    needs.iter().map(|need| need.packages[manager]).filter(|name| !name.is_empty()).collect()
}

fn advice(missing: &[&Need]) -> String {
    let commands = MANAGERS.iter().enumerate().map(|(manager, command)| {
        format!("\n  {command} {}", packages(missing, manager).join(" "))
    });
    format!("some packages are missing; install them, and try again{}", String::from_iter(commands))
}

fn install(packages: &[&str]) -> Result {
    let sudo: &[&str] = if succeeds("test \"$(id -u)\" = 0") { &[] } else { &["sudo"] };
    let words = [sudo, &["apt-get"]].concat();
    eprintln!("installing {} with {}", packages.join(", "), words.join(" "));
    let apt = |arguments: &[&str]| {
        let mut command = Command::new(words[0]);
        output(command.args(&words[1..]).args(arguments).env("DEBIAN_FRONTEND", "noninteractive"))
    };
    // One stale source fails the update, yet the others may have all that we need.
    let updated = apt(&["update"]);
    let installed = apt(&[&["install", "--yes", "--no-install-recommends"], packages].concat());
    installed.map(drop).map_err(|error| {
        let cause = updated.err().map(|error| format!("{error}\n")).unwrap_or_default();
        format!("{cause}{error}\n  help: as root, run `apt-get install {}`", packages.join(" "))
            .into()
    })
}

fn add_component(component: &str) -> Result {
    eprintln!("installing {component} with rustup");
    output(Command::new("rustup").args(["component", "add", component])).map(drop)
}

/// `core` for the AVR is built from these.
fn rust_sources() -> Result {
    const SOURCES: &str = "lib/rustlib/src";
    let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]))?;
    let sources = Path::new(sysroot.trim()).join(SOURCES);
    if sources.join("rust/library/core").is_dir() {
        return Ok(());
    }
    let Err(error) = add_component("rust-src") else { return Ok(()) };
    if !succeeds("command -v micromamba") {
        return Err(format!("{error}\n  help: install your toolchain's rust-src package").into());
    }
    let version = output(Command::new("rustc").arg("--version"))?;
    let package = format!("rust-src={}", version.split(' ').nth(1).unwrap_or_default());
    eprintln!("rustup cannot; installing {package} from conda-forge");
    let prefix = target().join("rust-src");
    let create = ["create", "--yes", "--no-deps", "--channel", "conda-forge", &package, "--prefix"];
    output(Command::new("micromamba").args(create).arg(&prefix))?;
    std::fs::create_dir_all(&sources)?;
    run(Command::new("cp").arg("-RL").arg(prefix.join(SOURCES).join("rust")).arg(sources))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_systems_are_told_their_own_packages() {
        let advice = advice(&[&BUILD[0], &BUILD[1], &BUILD[4]]);
        assert!(
            advice.contains("dnf install avr-gcc avr-libc elfutils-libelf-devel\n"),
            "{advice}"
        );
        assert!(advice.ends_with("brew install osx-cross/avr/avr-gcc libelf"), "{advice}");
    }
}
