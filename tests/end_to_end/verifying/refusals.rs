//! What cannot be verified is named, with its line.

use super::{application, assert_has, one_packet};
use crate::program::Running;

#[test]
fn what_has_no_model_is_refused_by_name_and_line() {
    let deep = format!("int x = {}1{};", "(".repeat(5000), ")".repeat(5000));
    let cases = [
        ("asm volatile (\"nop\");", "inline assembly"),
        ("PORTA = 1;", "hardware registers"),
        ("*(volatile uint8_t *)0x3B = 1;", "the hardware register at 0x3b"),
        ("void *it = malloc(4);", "heap allocation"),
        ("float half = 0.5;", "floating point"),
        ("int x = ({ 1; });", "a statement in an expression"),
        ("int grid[2][2] = {[1][0] = 5};", "a designator with several parts"),
        ("void elsewhere(); elsewhere();", "`elsewhere` is declared, but not defined"),
        ("call Boot.booted();", "write `signal`"),
        ("#include <avr/io.h>", "there is no header avr/io.h"),
        ("struct large { struct { char a[30000]; }; struct { char b[30000]; }; };", "32767 bytes"),
        (&deep, "nested more than 250 deep"),
    ];
    for (code, cause) in cases {
        application("", &format!("event void Boot.booted() {{\n{code}\n}}"))
            .refuses("verify App.nc", &[cause, "M.nc:3"]);
    }
}

#[test]
fn the_limit_is_250_levels_of_any_kind() {
    // What is not too deep is translated, up to the name that is not declared.
    let refuses = |code: &str, cause| {
        let code = format!("int a, b[1]; event void Boot.booted() {{\n{code}\nlast = 1; }}");
        application("", &code).refuses("verify App.nc", &[cause]);
    };
    let (translated, too_deep) = ("`last` is not declared", "nested more than 250 deep");
    for (open, inner, close, after) in [
        ("(", "a", ")", ";"),
        ("b[", "a", "]", ";"),
        ("!", "a", "", ";"),
        ("", "a", " + a", ";"),
        ("{", "a;", "}", ""),
        ("if (a) a; else ", "a;", "", ""),
    ] {
        // The outermost statement is the first level.
        let code = |n: usize| [&*open.repeat(n - 1), inner, &close.repeat(n - 1), after].concat();
        refuses(&code(250), translated);
        refuses(&code(251), too_deep);
    }
    // No sum is too long and no bracket too deep, but each sum is at the bottom of the next.
    let sum = format!("{})", " + a".repeat(100));
    refuses(&format!("{}a{};", "(".repeat(100), sum.repeat(100)), too_deep);
}

#[test]
fn a_mistake_in_the_annotation_is_shown_with_its_fix() {
    let message = "message P mapsto packet_t type 6";
    let cases = [
        ("nodes M C {}".into(), "an annotation has no `nodes`"),
        ("node M C { D; }".into(), "there are: A, B, C"),
        ("node N C {}".into(), "the application has no module N"),
        ("[] (count < 3)".into(), "as by `A.` before it"),
        ("[] A.isSet(&B.count)".into(), "an address means nothing on another node"),
        ("A.count < 3".into(), "write `[] (...)` for always"),
        ("[] !A.Led.on()".into(), "there is no command, event or task Led.on"),
        ("[] !Intruder.knowsData".into(), "the intruder has no `knowsData`"),
        ("secret A.cuont;".into(), "`cuont` is not declared"),
        ("faults loss 1;".into(), "--no-intruder"),
        ("faults fire 1;".into(), "it has: loss, duplication"),
        ("mac sign(key, data);".into(), "the application has no function sign"),
        ("message P mapsto packet_t {}".into(), "the AM type of P is not known"),
        (format!("{message} {{ int a mapsto b; }}"), "it has: a"),
        (
            format!("{message} {{ int a mapsto a in {{256}}; }}"),
            "expected -128 to 255, and not 256",
        ),
        (format!("{message} {{}} message Q mapsto packet_t type 6 {{}}"), "nothing tells Q from P"),
    ];
    for (annotation, cause) in cases as [(String, &str); _] {
        let folder = one_packet(
            &annotation,
            "typedef struct { uint8_t a; } packet_t; int count; bool isSet(int *it) { return *it; }",
            "",
            "",
        );
        folder.refuses("verify App.nc", &[cause, "App.nc:1", "^"]);
    }
}

#[test]
fn a_missing_program_is_named_with_the_way_to_get_it() {
    let folder = application("", "event void Boot.booted() {}");
    for (variable, help) in
        [("MOTETRACE_SPIN", "apt-get install spin"), ("CC", "install gcc or clang")]
    {
        let outcome =
            Running::new(folder.command("verify App.nc").env(variable, "absent")).finish();
        assert_eq!(outcome.status, Some(2));
        assert_has(&outcome.err, &["`absent`", help]);
    }
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let folder = application("", "event void Boot.booted() { assert(0); }");
    let source = folder.read("M.nc");
    folder.refuses("verify App.nc -o M.nc", &["M.nc exists, and is no counterexample"]);
    folder.refuses("verify App.nc --report M.nc", &["M.nc exists, and is no report"]);
    folder.refuses("verify App.nc --keep .", &["holds something else"]);
    assert_eq!(folder.read("M.nc"), source);
}
