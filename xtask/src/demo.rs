//! The main job from end to end, by the commands that a user would type.

use std::io::IsTerminal;
use std::path::Path;
use std::process::Command;
use xtask::avr::{Build, EXAMPLE, SURGE};
use xtask::{Result, line, output, root, target};

const NETWORK: &str = "examples/surge/network.toml";
const DELIVERY: &str = "examples/surge/checks/delivery.medl";
const INTRODUCTION: &str = "
Nine simulated MicaZ motes run Surge. Each takes a reading every 2 s and sends it to node 0.
Only node 0 has a cable: the others' traces ride the radio too.

    host ── 0 ── 1 ── 2
            │    │    │
            3 ── 4 ── 5
            │    │    │
            6 ── 7 ── 8";

pub fn run() -> Result {
    eprintln!("building motetrace and the simulator; the first time takes a few minutes");
    let program = xtask::programs()?.join("motetrace");
    eprintln!("building the examples for a MicaZ");
    // The manual's commands use this image.
    Build::new(EXAMPLE, "sense").run()?;
    let mut images = vec![("surge.elf".into(), Build::new(SURGE, "surge").run()?)];
    for (name, build) in xtask::c::Build::examples()? {
        images.push((name, build.run()?));
    }
    // The network files name the usual target folder, whatever `CARGO_TARGET_DIR` says.
    let usual = root().join("target/avr");
    std::fs::create_dir_all(&usual)?;
    for (name, image) in images {
        std::fs::write(usual.join(name), std::fs::read(image)?)?;
    }
    let capture = target().join("demo.mcap");
    let capture = capture.strip_prefix(root()).unwrap_or(&capture).to_string_lossy();
    let joins = ["--name", "join"];
    println!("{INTRODUCTION}");

    println!("\n1. Capture 30 s of that, and watch each mote boot and choose its parent.");
    let sim = ["sim", NETWORK, "--duration", "30s", "-o", &capture, "--force"];
    let live = motetrace(&program, &[&sim[..], &joins].concat(), "")?;
    print!("{live}");

    println!("\n2. The capture has every event. Node 5 is three hops from the cable.");
    let one = motetrace(&program, &["replay", &capture, "--node", "5"], " | head")?;
    one.lines().take(10).for_each(|line| println!("{line}"));
    if !one.contains("send") {
        return Err("node 5's trace did not arrive".into());
    }

    println!("\n3. A replay needs no ELF file, and gives exactly what the live run gave.");
    let replayed = motetrace(&program, &[&["replay", &capture][..], &joins].concat(), "")?;
    if replayed != live {
        return Err(format!("the replay differs from the live run:\n{replayed}").into());
    }
    println!("This prints the same {} lines as in 1.", live.lines().count());

    println!("\n4. Check that each reading is delivered, and draw the run.");
    let page = target().join("demo.html");
    let name = page.strip_prefix(root()).unwrap_or(&page).to_string_lossy();
    let mut report = Command::new(&program);
    report.args([
        "report",
        &capture,
        "--check",
        DELIVERY,
        "--source",
        "examples/surge",
        "-o",
        &name,
    ]);
    println!("\n$ {}", line(&report));
    xtask::run(report.current_dir(root()))?;
    println!("\nOpen {} in a browser.", page.display());
    println!("examples/surge/README.md goes on from here.");
    Ok(())
}

/// Shows the command, with the `pipe` that the caller stands in for, and gives its output.
fn motetrace(program: &Path, arguments: &[&str], pipe: &str) -> Result<String> {
    let mut command = Command::new(program);
    command.current_dir(root()).args(arguments);
    println!("\n$ {}{pipe}", line(&command));
    let colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    output(command.args(["--color", if colour { "always" } else { "never" }]))
}
