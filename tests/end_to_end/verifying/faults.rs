//! Faults, sweeps, and what can come between two statements.

use super::{application, assert_has, events, expect, one_packet};
use crate::program::Folder;

fn counting(objectives: &str) -> Folder {
    let declarations = "typedef struct { uint8_t value; } packet_t; uint8_t count, last;";
    one_packet(
        &format!("intruder none; {objectives}"),
        declarations,
        "out->value = 5;",
        "count++; last = in->value;",
    )
}

#[test]
fn each_fault_breaks_only_what_it_should() {
    let folder = counting(
        "<> (B.count > 0); [] (B.count < 2); [] (B.count > 0 -> B.last == 5); [] (B.count > 0 -> [] B.count > 0)",
    );
    let cases = [
        ("", "holds holds holds holds", ""),
        ("--faults loss=1", "violated holds holds holds", "B lose packet"),
        ("--faults duplication=1", "holds violated holds holds", "B duplicate packet"),
        ("--faults corruption=1", "holds holds violated holds", "B corrupt packet"),
        ("--faults crash=1", "violated holds holds holds", "crash"),
        ("--faults reboot=1", "holds violated holds violated", "A reboot"),
    ];
    for (option, verdicts, first) in cases {
        let outcome = expect(&folder, option, &format!("{verdicts} holds"));
        let faults = events(&outcome, &["lose", "duplicate", "corrupt", "crash", "reboot"]);
        assert!(faults.first().map_or("", |it| it).ends_with(first), "{faults:?}");
    }
}

#[test]
fn a_sweep_finds_the_fewest_faults_within_the_budgets_and_targets() {
    let folder = counting(
        "faults { duplication 2; reboot 1 of B; } [] (B.count < 1); [] (B.count < 3); [] (B.count < 4)",
    );
    let outcome = expect(&folder, "--sweep", "violated violated holds holds");
    assert_eq!(outcome.column("objective", "fewest_faults"), ["0", "2", "null", "null"]);
    counting("").refuses("verify App.nc --sweep", &["no faults to sweep", "--faults"]);
}

#[test]
fn an_interrupt_can_tear_a_word_unless_it_is_read_in_atomic() {
    let code = "norace uint16_t shared = 0x00FF; uint16_t copy;
        task void read() { GUARD copy = shared; }
        event void Boot.booted() { call Alarm.start(1); post read(); }
        async event void Alarm.fired() { shared++; }";
    let folder = application("[] (copy != 0x01FF)", code);
    expect(&folder, "-DGUARD=", "violated holds");
    expect(&folder, "-DGUARD=atomic", "holds holds");
}

#[test]
fn only_the_statement_level_lets_a_timer_into_a_task() {
    let code = "bool inside;
        task void work() {\n inside = TRUE;\n inside = FALSE;\n }
        event void Boot.booted() { call Timer.startOneShot(1); post work(); }
        event void Timer.fired() { assert(!inside); }";
    expect(&application("", code), "", "holds");
    expect(&application("", code), "--statements", "violated");
}

#[test]
fn a_full_link_loses_nothing_and_is_told_of() {
    let code = "message_t buffer; uint8_t sent, got;
        void send() { if (TOS_NODE_ID == 1 && sent < 3) call Sender.send(2, &buffer, 0); }
        event void Boot.booted() { call Radio.start(); }
        event void Radio.startDone(error_t error) { send(); }
        event void Radio.stopDone(error_t error) {}
        event void Sender.sendDone(message_t *message, error_t error) { sent++; send(); }
        event message_t *Receiver.receive(message_t *message, void *payload, uint8_t length) { got++; return message; }";
    let annotation = "node M A {} node M B { A; } node M C { B; } intruder none; <> (B.got == 3); [] (C.got == 0)";
    let outcome = expect(&application(annotation, code), "", "holds holds holds");
    assert_has(&outcome.err, &["the link from A to B can overflow", "bound slots 3"]);
}

#[test]
fn a_reboot_keeps_only_what_is_persistent_and_repeats_no_fresh_number() {
    let code = "uint8_t boots @persistent(), since; uint16_t last @persistent();
        event void Boot.booted() { uint16_t fresh = call Random.rand16(); assert(fresh != last); last = fresh; boots++; since++; }";
    expect(
        &application("faults reboot 2; random fresh; reachable boots == 3; [] (since == 1)", code),
        "",
        "holds holds holds",
    );
}

#[test]
fn an_interrupt_comes_within_a_library_call_and_at_a_shared_local() {
    let code = "norace uint8_t pair[2], wanted[2] = {0, 1}, *shared; bool torn, changed;
        task void compare() { torn = !memcmp(pair, wanted, 2); }
        task void lend() { uint8_t local = 0; atomic shared = &local; local = 0; changed = local; atomic shared = NULL; }
        event void Boot.booted() { call Alarm.start(1); post compare(); post lend(); }
        async event void Alarm.fired() { pair[0] = pair[1] = 1; if (shared) *shared = 1; }";
    expect(&application("[] !torn; [] !changed", code), "", "violated violated holds");
}

#[test]
fn the_radio_is_off_until_it_has_started_and_owns_the_buffer_that_it_gets_back() {
    let code = "message_t buffer; error_t result;
        task void send() { result = call Sender.send(2, &buffer, 0); }
        event void Boot.booted() { call Radio.start(); post send(); }
        event void Radio.startDone(error_t error) {}
        event void Radio.stopDone(error_t error) {}
        event void Sender.sendDone(message_t *message, error_t error) {}";
    expect(&application("intruder none; [] (result != EOFF)", code), "", "violated holds");

    let declarations = "typedef struct { uint8_t a; } packet_t; packet_t *kept; uint8_t got; task void late() { got = kept->a; }";
    let outcome = expect(
        &one_packet("intruder none;", declarations, "", "kept = in; post late();"),
        "",
        "violated",
    );
    assert_has(
        &outcome.column("objective", "reason")[0],
        &["given it back to the radio at M.nc:2"],
    );
}
