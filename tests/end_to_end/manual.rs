//! The commands in the manual's `console` blocks print what it shows. `...` stands for any lines.

use crate::program::Folder;

/// A span's duration to the nearest millisecond, since the clock's fit moves it either way.
fn rounded(line: &str) -> Option<String> {
    let (before, after) = line.split_once(" ms)")?;
    let (before, ms) = before.rsplit_once('(')?;
    Some(format!("{before}({:.0} ms){after}", ms.parse::<f64>().ok()?))
}

/// Any change to the library moves the times by a few cycles, and changes the identity.
fn blurred(line: &str) -> String {
    let (mut blurred, mut digits) = (String::new(), 0);
    let line = rounded(line).unwrap_or(line.into());
    for c in line.split("firmware ").next().unwrap().chars() {
        digits = if c.is_ascii_digit() { digits + 1 } else { 0 };
        blurred.push(if digits > 0 && (digits > 3 || blurred.ends_with(['.', '#'])) {
            '#'
        } else {
            c
        });
    }
    blurred
}

fn fits(shown: &[String], printed: &[String]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((any, rest)) if any == "..." => (0..=printed.len()).any(|n| fits(rest, &printed[n..])),
        Some((line, rest)) => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

pub fn shows(block: &str, output: &str) -> bool {
    let [shown, printed] = [block, output].map(|text| Vec::from_iter(text.lines().map(blurred)));
    fits(&shown, &printed)
}

#[test]
fn the_manuals_commands_print_what_it_shows() {
    let (root, folder) = (xtask::root(), Folder::new());
    let examples = [
        "examples/sense",
        "examples/surge",
        "examples/surge/checks",
        "examples/recover",
        "examples/overflow",
        "examples/wrong-ack",
        "examples/refill",
        "examples/gas-oven",
        "examples/race",
        "examples/scheduler",
        "examples/tally",
        "examples/millivolts",
        "examples/needham-schroeder",
        "examples/needham-schroeder-lowe",
    ];
    examples.iter().for_each(|path| crate::checking::mirror(&folder, path));
    std::fs::create_dir_all(folder.path("target/avr")).unwrap();
    folder.copy(&folder.path("sense.elf"), "target/avr/sense.elf");
    folder.copy(&crate::surge::firmware().path, "target/avr/surge.elf");
    for (name, build) in xtask::c::Build::examples().unwrap() {
        folder.copy(&build.run().unwrap(), &format!("target/avr/{name}"));
    }
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|it| it == "md"));
    let mut count = 0;
    let readmes = ["."].iter().chain(&examples).map(|at| root.join(at).join("README.md"));
    for page in pages.chain(readmes) {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```console\n$ motetrace ").skip(1) {
            let (line, shown) = block.split("```").next().unwrap().split_once('\n').unwrap();
            let outcome = folder.run(line);
            let fails = ["violated", "not equivalent"].iter().any(|it| shown.contains(it));
            assert!(
                outcome.status == Some(fails.into()) && shows(shown, &outcome.out),
                "in {}, `{line}` gives {outcome:#?}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count >= 3);
}

#[test]
fn each_commands_help_has_an_example() {
    let (folder, mut open, mut count) = (Folder::empty(), vec![String::new()], 0);
    while let Some(command) = open.pop() {
        let help = folder.ok(&format!("{command} --help")).out;
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        let names = Vec::from_iter(names.filter(|name| !["", "help"].contains(name)));
        assert!(!names.is_empty() || help.contains("\nExample"), "{command}: {help}");
        open.extend(names.iter().map(|name| format!("{command} {name}")));
        count += 1;
    }
    assert!(count > 20);
}
