//! `doctor` and `completions`.

use super::ends_with;
use crate::program::{Folder, Outcome};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

/// The doctor's findings on a machine that has only these shell scripts as its programs.
fn doctor_with(programs: &[(&str, &str)], options: &str) -> Outcome {
    let folder = Folder::empty();
    for (name, script) in programs {
        // A file that this process had open for writing could be busy in another test's child.
        let mut sh = Command::new("sh");
        sh.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#]).arg(folder.path(name));
        ends_with(0, sh.arg(script));
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut doctor = folder.command(&format!("doctor {options}"));
    ends_with(1, doctor.env("PATH", folder.path("")).env("MOTETRACE_SIM", folder.path("sim")))
}

#[track_caller]
fn assert_says(outcome: &Outcome, parts: &[&str]) {
    for part in parts {
        assert!(outcome.out.contains(part), "no `{part}` in {}", outcome.out);
    }
}

#[test]
fn the_doctor_finds_the_tools_that_these_tests_use() {
    let outcome = Folder::empty().run("doctor --format jsonl");
    let missing = outcome.rows("tool").into_iter().filter(|tool| tool["found"] == false);
    let missing = missing.filter(|tool| tool["optional"] == false);
    // Whoever runs the tests need not have the right to open ports.
    let missing = Vec::from_iter(missing.map(|tool| tool["purpose"].clone()));
    assert!(missing.iter().all(|purpose| purpose == "open serial ports"), "{}", outcome.out);
    assert_eq!(outcome.status, Some(missing.len() as i32));
    assert_says(&outcome, &["avr-gcc (", "avrdude version"]);
}

#[test]
fn the_doctor_names_each_missing_tool_and_this_systems_package() {
    let debian = doctor_with(&[("apt-get", "echo apt")], "");
    assert_says(
        &debian,
        &["install gcc-avr`", "install avr-libc`", "install avrdude`", "install spin`"],
    );
    assert_says(&debian, &["component add rust-src", "cargo xtask install", "-aG dialout"]);
    assert_says(&doctor_with(&[("pacman", "echo 6")], ""), &["pacman -S avr-gcc`", "-aG uucp"]);
    assert_eq!(doctor_with(&[], "--format jsonl").summary()["missing"], 10);
}

#[test]
fn the_doctor_sees_through_half_an_installation() {
    let joined = r#"case "$*" in -u) echo 1000;; -un|-Gn) echo ann;; *) echo ann dialout;; esac"#;
    let programs = [("avr-gcc", "echo libc.a"), ("rustc", "echo /"), ("sim", ""), ("id", joined)];
    let outcome = doctor_with(&programs, "");
    assert_says(&outcome, &["ok        avr-gcc", "missing   avr-libc", "missing   rust-src"]);
    assert_says(&outcome, &["is not this version's", "ports, log in again"]);
    assert_says(&doctor_with(&[("nescc", "echo nescc: 1.3.5")], ""), &["1.3.5 fails on any input"]);
}

#[test]
fn bash_completes_commands_and_their_values() {
    let folder = Folder::empty();
    folder.write("script", folder.ok("completions bash").out);
    for (words, offer) in [("doc", "doctor\n"), ("new --lang ard", "arduino\n")] {
        let script = format!(
            "source ./script; COMP_WORDS=(motetrace {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _motetrace motetrace ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        let mut bash = Command::new("bash");
        assert_eq!(
            ends_with(0, bash.args(["-c", &script]).current_dir(folder.path(""))).out,
            offer
        );
    }
    for shell in ["zsh", "fish", "powershell"] {
        assert!(folder.ok(&format!("completions {shell}")).out.contains("vendor"));
    }
}
