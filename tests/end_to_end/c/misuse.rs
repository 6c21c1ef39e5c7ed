//! A mistake stops the build, with an error that says what to write.

use super::program;
use xtask::c::Build;

/// Builds a program whose `main` has `code` on line 4, and gives what the compiler said.
#[track_caller]
fn refusal(file: &str, code: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    let head = "#include \"motetrace.h\"\nvolatile int x;\nint main(void) {";
    std::fs::write(&path, format!("{head}\n{code}\nreturn 0; }}\n")).unwrap();
    Build::new(path.to_str().unwrap()).run().expect_err(code).to_string()
}

#[track_caller]
fn first_error(log: &str) -> &str {
    log.lines().find(|line| line.contains("rror: ")).unwrap_or_else(|| panic!("{log}"))
}

#[test]
fn a_miswritten_trace_point_is_told_what_to_write_and_where() {
    const ARGUMENT: &str = "write each argument as (name, type, value)";
    const OPTIONS: &str = "write the options as (name, level, group, short or long)";
    for (arguments, advice) in [
        ("", "write the name as a bare word"),
        ("\"boot\"", "write the name as a bare word"),
        ("\"x is %d\", x", ARGUMENT),
        ("a, (x, u8, x), (x, x)", ARGUMENT),
        ("a, (x, unsigned int, x)", "the types are u8 to u64, i8 to i64, bool, f32"),
        ("(a, loud)", "the levels are trace, debug, info, warn and error"),
        ("(a, off, radio)", "the levels are"),
        ("(a, info, radio, tiny)", OPTIONS),
        ("(a, info, radio, long, more)", OPTIONS),
        ("a, (x, u8, x), (x, u16, x)", "give_each_argument_its_own_name_x"),
        ("a, (x, u8, x), (y, bytes(32), \"\")", "32 bytes; move some to a second trace point"),
        ("a, (x, enum(mode), x)", "use_MOTETRACE_ENUM_to_name_the_constants_of_mode"),
    ] {
        let log = refusal("wrong.c", &format!("motetrace_init(); MOTETRACE({arguments});"));
        assert!(first_error(&log).contains(advice) && log.contains("wrong.c:4:"), "{log}");
    }
    let log = refusal("wrong.cpp", "MOTETRACE(a, x);");
    assert!(first_error(&log).contains("write_each_argument_as_name_type_value"), "{log}");
}

#[test]
fn an_enum_that_a_byte_cannot_hold_is_refused() {
    let log = refusal("wrong.c", "} enum { BIG = 256 }; MOTETRACE_ENUM(size, BIG); int f(void) {");
    assert!(log.contains("not from 0 to 255; trace this enum as an i16"), "{log}");
}

#[test]
fn more_bytes_than_a_value_has_are_refused() {
    for (file, size) in [("wrong.c", 4), ("wrong.cpp", 12)] {
        let code = format!("static char few[3]; MOTETRACE(a, (head, bytes({size}), few));");
        let log = refusal(file, &format!("motetrace_init(); {code}"));
        assert!(first_error(&log).contains("bytes(N) reads past the end of its value"), "{log}");
        assert!(log.contains(&format!("{file}:4:")), "{log}");
    }
}

#[test]
fn a_scope_cannot_be_all_that_an_if_guards() {
    let log = refusal("wrong.c", "motetrace_init(); if (x) MOTETRACE_SCOPE(a);");
    assert!(first_error(&log).contains("expected expression"), "{log}");
}

#[test]
fn the_linker_says_that_init_is_missing() {
    let log = refusal("wrong.c", "MOTETRACE(a);");
    assert!(log.contains("call_motetrace_init_before_the_first_trace_point"), "{log}");
}

#[test]
fn a_wrong_setting_is_told_its_choices() {
    const TINYOS: &str = "-DMOTETRACE__TINYOS -Ifirmware/tinyos -UMOTETRACE_BOARD";
    for (flags, advice) in [
        ("-UF_CPU", "pass -DF_CPU="),
        ("-UF_CPU -DF_CPU=(8*1000000UL)", "plain decimal numbers"),
        ("-UF_CPU -DF_CPU=0x7A1200", "plain decimal numbers"),
        ("-DMOTETRACE_CLOCK=crystal -DMOTETRACE_CRYSTAL_HZ=0", "the board has none"),
        ("-DMOTETRACE_LEVEL=loud", "must be trace, debug, info, warn, error or off"),
        ("-DMOTETRACE_RING=100", "must be 64, 128, 256"),
        ("-DMOTETRACE_UART=2", "no USART with the number MOTETRACE_UART"),
        ("-DMOTETRACE_TIMER=2", "no 16-bit timer with the number MOTETRACE_TIMER"),
        ("-DMOTETRACE_PRESCALER=3", "must be 1, 8 or 64"),
        ("-DMOTETRACE_CLOCK=function", "set MOTETRACE_CLOCK_HZ"),
        (&format!("{TINYOS} -DPLATFORM_TELOSB"), "micaz, mica2, mica2dot and iris"),
        (&format!("{TINYOS} -DPLATFORM_MICAZ -DMOTETRACE_BAUD=9600"), "define PLATFORM_BAUDRATE"),
        (&format!("{TINYOS} -DPLATFORM_MICAZ -DMOTETRACE_CLOCK=own"), "function or shared"),
        (
            &format!("{TINYOS} -DPLATFORM_MICAZ -DMOTETRACE_TRANSPORT=interrupt"),
            "radio, or left out",
        ),
        (&format!("{TINYOS} -DPLATFORM_MICAZ -DMOTETRACE_COLLECTION_ID=3"), "is for the radio"),
        ("-DMOTETRACE_BUDGET=0", "from 1 to 6000"),
    ] {
        let build = flags.split(' ').fold(program("functions.c"), Build::flag);
        let log = build.run().expect_err(flags).to_string();
        assert!(first_error(&log).contains(advice), "{log}");
    }
}
