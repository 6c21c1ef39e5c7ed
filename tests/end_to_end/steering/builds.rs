//! What steering adds to a firmware, and what it refuses to build.

use super::wire::{Target, wire};
use super::{program, steered};
use crate::program::Folder;
use crate::{built, built_c, ms, rig};
use motetrace_bridge::steer::controls;
use motetrace_events::Controls;
use motetrace_lab::Firmware;
use motetrace_protocol::control::Role;
use motetrace_protocol::frame::{Ack, Command};
use xtask::c::Build;

fn controls_of(firmware: &Firmware) -> Option<Controls> {
    controls(firmware.image.table.as_ref().unwrap())
}

#[test]
fn the_table_lists_the_controls_only_with_steering() {
    let names = |names: &[&str]| Vec::from_iter(names.iter().map(|&name| name.into()));
    let handlers = [("count", 0), ("mix", 3), ("restart", 0), ("show", 0)];
    let expected = Controls {
        variables: names(&["enabled", "gain", "period", "ratio", "wide"]),
        handlers: handlers.map(|(name, arguments)| (name.into(), arguments)).into(),
        groups: names(&["chatter"]),
        safe_points: names(&["idle", "never", "slow"]),
    };
    assert_eq!(controls_of(&built_c(steered())), Some(expected));
    assert_eq!(controls_of(&built_c(program("steered.c"))), None);
    let rust = built(rig("steered"));
    assert_eq!(controls_of(&rust), None);
    assert!(!rust.image.symbols.keys().any(|name| name.contains("obey") || name.contains("_off_")));
}

#[test]
fn without_steering_registrations_and_safe_points_leave_nothing() {
    let flash = |build: Build| built_c(build).image.flash;
    assert!(flash(program("cost.c")) == flash(program("cost.c").flag("-DBARE")));
}

#[test]
fn the_manual_has_the_measured_costs() {
    let [off, on] = ["off", "on"].map(|word| built_c(program("cost.c").with("STEERING", word)));
    let ram = |firmware: &Firmware| firmware.image.symbols["_end"];
    let (flash, ram) = (on.image.flash.len() - off.image.flash.len(), ram(&on) - ram(&off));
    let marks = Vec::from_iter(on.run(1, ms(10)).unwrap().marked(0).map(|at| at.cycles));
    let [nothing, safe_point, plain, grouped] = [0, 1, 2, 3].map(|n| marks[n + 1] - marks[n]);

    let target = Target(on);
    let in_handlers =
        |bytes| target.run(&[vec![0x7f; bytes]], 50 - bytes as u64 / 6).end.handler_cycles;
    let a_byte = (in_handlers(60) - in_handlers(0)) / 60;
    let manual = std::fs::read_to_string(xtask::root().join("docs/steering.md")).unwrap();
    let rows = [
        format!("| Flash | {flash} bytes"),
        format!("| RAM | {ram} bytes"),
        format!("| A safe point, while no action waits | {} cycles", safe_point - nothing),
        format!("| A trace point in a group | {} cycles more", grouped - plain),
        format!("| A byte that is received | {a_byte} cycles"),
    ];
    assert!(rows.iter().all(|row| manual.contains(row)), "{rows:#?}");
}

#[test]
fn a_command_holds_interrupts_off_for_no_more_than_50_cycles() {
    let on = || program("cost.c").with("STEERING", "on");
    for build in [on(), on().board("uno"), on().board("mega2560").with("MODE", "recorder")] {
        let target = Target(built_c(build));
        let (period, _) = target.control(Role::Variable, "period");
        let steps = [&period[..], &[0x11; 8]].concat();
        // The first waits for a safe point that there is not, and the second takes its place.
        let waits = wire(Command { safe_point: 1, ..target.command(1, &steps) });
        let runs = wire(target.command(2, &steps));
        let recording = target.run(&[waits, runs.clone(), runs], 50);
        assert_eq!(target.answers(&recording).0, [(1, Ack::WAITING), (2, Ack::DONE)]);
        assert!(recording.end.longest_interrupts_off <= 50, "{:?}", recording.end);
    }
}

#[test]
fn a_registration_that_could_corrupt_memory_does_not_build() {
    let folder = Folder::empty();
    for (statement, message) in [
        ("MOTETRACE_VARIABLE(byte, u16, byte)", "another size than this type"),
        ("MOTETRACE_VARIABLE(fixed, u8, fixed)", "read-only"),
        ("MOTETRACE_VARIABLE(byte, bytes(1), byte)", "steer_only_integers_bool_and_f32"),
        ("MOTETRACE_HANDLER(two, u8)", "its parameters have the types that follow its name"),
        ("MOTETRACE_HANDLER(two, u64, u8)", "a handler may take 8 bytes"),
        ("MOTETRACE_SAFE_POINT(\"idle\")", "write the name as a bare word"),
    ] {
        let declarations = "uint8_t byte; const uint8_t fixed; void two(uint16_t);";
        let main = format!("int main(void) {{ motetrace_init(); {statement}; }}");
        folder.write("bad.c", format!("#include \"motetrace.h\"\n{declarations}\n{main}\n"));
        let error = Build::new(folder.path("bad.c").to_str().unwrap()).run().unwrap_err();
        assert!(error.to_string().contains(message), "{statement}: {error}");
    }
    let error = steered().with("BOOT_COUNTER", "off").run().unwrap_err();
    assert!(error.to_string().contains("a command could run again after a reset"), "{error}");
}
