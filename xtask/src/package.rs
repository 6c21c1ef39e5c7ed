//! Packages the crates, and uses the programs that those packages alone give.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use xtask::away::{self, Turn};
use xtask::{Result, cargo, line, output, root, target};

/// Each program, its package, and that package's folder.
const PROGRAMS: [(&str, &str, &str); 2] = [
    ("motetrace", "motetrace-cli", "host/cli"),
    ("motetrace-sim", "motetrace-sim", "simulator-shim"),
];

/// The crates that others may depend on.
const PUBLIC: [&str; 3] = ["motetrace", "motetrace-cli", "motetrace-protocol"];

/// Installs both programs for the user. `options` go to `cargo install`.
pub fn install(options: &[&str]) -> Result {
    PROGRAMS.iter().try_for_each(|(_, _, folder)| {
        xtask::run(cargo(["install", "--locked", "--path", folder]).args(options))
    })
}

pub fn run() -> Result {
    let crates = crates()?;
    eprintln!("packaging {} crates", crates.len());
    let mut package = cargo(["package", "--locked", "--no-verify", "--allow-dirty"]);
    output(package.args(crates.iter().map(|name| format!("--package={name}"))))?;

    let scratch = Scratch::new()?;
    let (sources, bin) = (scratch.0.join("sources"), scratch.0.join("bin"));
    unpack(&crates, &sources)?;
    eprintln!("installing the programs from those packages");
    install_unpacked(&crates, &sources, &bin)?;
    fs::remove_dir_all(sources)?;
    for language in ["c", "rust"] {
        try_project(&bin.join("motetrace"), &scratch.0, language)?;
    }
    try_verifier(&bin.join("motetrace"), &scratch.0)?;
    println!("The packages are in {}.", target().join("package").display());
    Ok(())
}

/// Those of our crates that the programs are made of.
fn crates() -> Result<Vec<String>> {
    let mut tree = cargo(["tree", "--locked", "--edges=no-dev", "--prefix=none"]);
    let tree = output(tree.args(PROGRAMS.map(|(_, package, _)| format!("--package={package}"))))?;
    let ours = tree.lines().filter(|line| line.contains(&format!("({}", root().display())));
    let mut names = Vec::from_iter(ours.filter_map(|l| l.split(' ').next().map(String::from)));
    names.sort();
    names.dedup();
    Ok(names)
}

fn unpack(crates: &[String], sources: &Path) -> Result {
    for name in crates {
        let folder = sources.join(name);
        let file = format!("package/{name}-{}.crate", env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&folder)?;
        // With the archive's old dates, Cargo would take the files as unchanged.
        let mut tar = Command::new("tar");
        output(
            tar.arg("-xzmf")
                .arg(target().join(file))
                .arg("--strip-components=1")
                .current_dir(&folder),
        )?;
        let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
        if manifest.contains("description = \"Internal to motetrace: ") == PUBLIC.contains(&&**name)
        {
            let rule = "must begin with `Internal to motetrace: `, unless it is a public crate";
            return Err(format!("the description of {name} {rule}").into());
        }
    }
    Ok(())
}

/// `cargo install` would choose features for each program alone, and so compile all other people's
/// crates twice more. As one workspace, the packages use what the checkout's build has left.
fn install_unpacked(crates: &[String], sources: &Path, bin: &Path) -> Result {
    let ours = fs::read_to_string(root().join("Cargo.toml"))?;
    let profile = ours.split("\n\n").find_map(|part| part.split_once("[profile.dev]"));
    let (_, profile) = profile.ok_or("Cargo.toml has no [profile.dev]")?;
    let mut manifest = format!("[workspace]\nresolver = \"3\"\nmembers = {crates:?}\n");
    manifest += &format!("[profile.dev]{profile}\n");
    for name in crates {
        manifest += &format!("[patch.crates-io.{name}]\npath = \"{name}\"\n");
        manifest += &format!("[profile.dev.package.{name}]\nopt-level = 0\nincremental = false\n");
    }
    fs::write(sources.join("Cargo.toml"), manifest)?;
    fs::copy(root().join("Cargo.lock"), sources.join("Cargo.lock"))?;
    away::configure(sources, "")?;
    xtask::run(cargo(["build", "--workspace", "--bins"]).current_dir(sources))?;
    fs::create_dir_all(bin)?;
    for (program, ..) in PROGRAMS {
        // Moved, so that nothing later takes it for the checkout's.
        let built = target().join("debug").join(program);
        fs::copy(&built, bin.join(program))?;
        fs::remove_file(built)?;
    }
    Ok(())
}

fn try_project(program: &Path, folder: &Path, language: &str) -> Result {
    let (turn, name) = (Turn::take(folder, "micaz")?, format!("new-{language}"));
    let mut new = Command::new(program);
    new.args(["new", &name, "--board", "micaz", "--lang", language]).current_dir(folder);
    eprintln!("\n$ {}", line(&new));
    output(&mut new)?;
    let mut run = Command::new(program);
    turn.enter(&name, run.args(["run", "--sim", "--duration", "1.2s"]))?;
    eprintln!("$ {}", line(&run));
    let trace = output(&mut run)?;
    print!("{trace}");
    if !trace.contains("tick  count=3") || !trace.contains(" 0 lost") {
        return Err(format!("the new {language} project does not trace three ticks").into());
    }
    Ok(())
}

/// The program carries the verifier's models and its C.
fn try_verifier(program: &Path, folder: &Path) -> Result {
    let mut verify = Command::new(program);
    verify
        .arg("verify")
        .arg(root().join("examples/tally/App.nc"))
        .arg("-DFIXED")
        .current_dir(folder);
    eprintln!("\n$ {}", line(&verify));
    output(&mut verify).map(|printed| print!("{printed}"))
}

/// A folder away from the checkout, for one run.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Result<Self> {
        let path = std::env::temp_dir().join(format!("motetrace-package-{}", std::process::id()));
        fs::create_dir(&path).map_err(|e| format!("cannot create {}: {e}", path.display()))?;
        Ok(Self(path))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What cannot be removed is only clutter.
        let _ = fs::remove_dir_all(&self.0);
    }
}
