//! C as avr-gcc has it, and nesC's components.

use super::{application, expect};
use crate::program::Folder;
use std::process::Command;

/// The goal shows that the boot has come past all its assertions.
const BOOTS: &str = "reachable M.done == 1";

#[test]
fn integers_and_layout_are_avr_gccs() {
    let code = "#define CHECK assert\n#include \"cases.h\"\nbool done; event void Boot.booted() { cases(); done = 1; }";
    let folder = application(BOOTS, code);
    folder.write("cases.h", include_str!("cases.h"));
    expect(&folder, "", "holds holds");

    // The compiler takes each call away whose condition it finds to be true.
    let check = "void wrong(int);\n#define CHECK(it) if (!(it)) wrong(__LINE__)";
    folder.write(
        "a.c",
        format!("#include <stddef.h>\n#include <stdint.h>\n{check}\n#include \"cases.h\""),
    );
    let mut gcc = Command::new("avr-gcc");
    let assembly =
        xtask::output(gcc.args(["-mmcu=atmega128", "-O2", "-S", "-o-"]).arg(folder.path("a.c")))
            .unwrap();
    assert!(assembly.contains("cases:") && !assembly.contains("wrong"), "{assembly}");
}

#[test]
fn network_types_are_big_endian_and_a_pending_task_is_not_posted_again() {
    let code = "typedef nx_struct { nx_uint8_t high : 3, low : 5; nx_int16_t word; nxle_uint16_t little; } wire_t;
        wire_t wire; bool done;
        task void later() {}
        event void Boot.booted() {
          uint8_t *bytes = (uint8_t *)&wire;
          wire.high = 5; wire.low = 1; wire.word = -2; wire.word--; wire.little = 0x0102;
          assert(sizeof wire == 5 && bytes[0] == 0xA1 && bytes[1] == 0xFF && bytes[2] == 0xFD && bytes[3] == 2);
          assert(wire.word == -3 && SUCCESS == 0 && post later() == SUCCESS && post later() != SUCCESS);
          done = 1;
        }";
    expect(&application(BOOTS, code), "", "holds holds");
}

fn files(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::empty();
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[test]
fn generic_components_fan_out_and_combine() {
    let application = format!(
        "/*@ {BOOTS} @*/ configuration App {{}} implementation {{
          components MainC, M, new PairC(uint8_t, 200) as Bytes, new CellP(int32_t, -5, \"other\") as Long, PoolC_;
          M.Boot -> MainC; M.Both -> Bytes; Long <- M.Long; M.Slot[7] -> Long.Init; M.Slot[7] -> Bytes.Init; M.Slot[8] -> Long;
          M.Queue -> PoolC_;
        }}"
    );
    let folder = files(&[
        ("App.nc", &application),
        ("Cell.nc", "interface Cell<t> { command t add(t more); event void added(t sum); }"),
        ("PoolC_.nc", "configuration PoolC_ { provides interface Queue<int>; } implementation { components new QueueC(int, 2); Queue = QueueC; }"),
        (
            "CellP.nc",
            "generic module CellP(typedef t @integer(), long first, char kind[]) @safe() { provides { interface Cell<t>; interface Init; } }
            implementation {
              enum { NUMBER = unique(kind) }; t sum = first;
              command t Cell.add(t more) { signal Cell.added(sum += more); return sum; }
              command error_t Init.init() { return NUMBER == 1 ? EBUSY : SUCCESS; }
            }",
        ),
        (
            "PairC.nc",
            "generic configuration PairC(typedef t @integer(), int first) { provides interface Cell<t>; provides interface Init; }
            implementation {
              components new CellP(t, first, \"pair\") as One, new CellP(t, first + 1, \"pair\") as Two;
              Cell = One; Cell = Two; Init = One; Init = Two;
            }",
        ),
        (
            "M.nc",
            "module M { uses { interface Boot; interface Cell<uint8_t> as Both; interface Cell<int32_t> as Long;
              interface Init as Slot[uint8_t id]; interface Queue<int>; } }
            implementation {
              bool done; int32_t total;
              event void Both.added(uint8_t sum) { total += sum; }
              event void Long.added(int32_t sum) {}
              default command error_t Slot.init[uint8_t id]() { return id; }
              event void Boot.booted() {
                call Both.add(100);
                assert(total == 44 + 45 && call Long.add(100000) == 99995 && uniqueCount(\"pair\") == 2);
                assert(call Slot.init[7]() == FAIL && call Slot.init[8]() == SUCCESS && call Slot.init[9]() == 9);
                assert(call Queue.enqueue(-1) == SUCCESS && call Queue.dequeue() == -1 && call Queue.empty());
                done = 1;
              }
            }",
        ),
    ]);
    expect(&folder, "", "holds holds");
}

#[test]
fn tinyos_1_has_includes_its_own_success_and_a_queue_of_tasks() {
    let folder = files(&[
        ("Limits.h", "#define POSTS 7\nenum { FIRST = unique(\"Timer\") };"),
        ("App.spec", "reachable ran == POSTS\n[] (ran <= POSTS)\nreachable Leds.greenOn()\nbound firings 2"),
        (
            "App.nc",
            "includes Limits; configuration App {} implementation {
              components Main, M, TimerC, Counter, IntToLeds;
              Main.StdControl -> M.StdControl; Main.StdControl -> Counter; M.Inner -> TimerC; M.Inner -> M.Failing;
              Counter.Timer -> TimerC.Timer[FIRST]; IntToLeds <- Counter.IntOutput;
            }",
        ),
        (
            "M.nc",
            "includes Limits; module M { provides interface StdControl; provides interface StdControl as Failing; uses interface StdControl as Inner; }
            implementation {
              uint8_t ran;
              task void run() { ran++; }
              command result_t StdControl.init() { assert(SUCCESS == 1 && call Inner.init() == FAIL && call Inner.start()); return SUCCESS; }
              command result_t StdControl.start() { while (post run()) dbg(DBG_USR1, \"posted\\n\"); return SUCCESS; }
              command result_t StdControl.stop() { return SUCCESS; }
              command result_t Failing.init() { return FAIL; }
              command result_t Failing.start() { return SUCCESS; }
              command result_t Failing.stop() { return SUCCESS; }
            }",
        ),
    ]);
    expect(&folder, "--spec App.spec", "holds holds holds holds");
}

#[test]
fn the_manuals_model_of_a_button_works() {
    let manual = std::fs::read_to_string(xtask::root().join("docs/models.md")).unwrap();
    let model = manual.split("```c\n").nth(1).unwrap().split("```").next().unwrap();
    let folder = files(&[
        (
            "Button.nc",
            "interface Button { command void enable(); async event void pressed(uint8_t which); }",
        ),
        (
            "App.nc",
            "configuration App {} implementation { components MainC, M, ButtonC; M.Boot -> MainC; M.Button -> ButtonC; }",
        ),
        (
            "M.nc",
            "module M { uses interface Boot; uses interface Button; } implementation {
              event void Boot.booted() { call Button.enable(); }
              async event void Button.pressed(uint8_t which) { assert(which == 0); }
            }",
        ),
    ]);
    folder.refuses(
        "verify App.nc",
        &["there is no component ButtonC, and no model of it", "App.nc:1", "--models"],
    );
    std::fs::create_dir(folder.path("models")).unwrap();
    folder.write("models/ButtonC.nc", model);
    expect(&folder, "--models models", "violated");
}

#[test]
fn a_missing_result_may_be_dropped_and_combined_but_not_used() {
    let folder = files(&[
        (
            "App.nc",
            "configuration App {} implementation { components MainC, M; M.Boot -> MainC; M.Both -> M.Lax; M.Both -> M.Proper; }",
        ),
        (
            "M.nc",
            "module M { uses { interface Boot; interface Init as Both; } provides { interface Init as Lax; interface Init as Proper; } }
            implementation {
              bool flag; int bare() { return; }
              command error_t Lax.init() {}
              command error_t Proper.init() { return SUCCESS; }
              event void Boot.booted() {
                for (bare(); !flag; (void)bare()) flag = (bare(), TRUE);
                flag ? call Both.init() : bare();
                if (USES) flag = call Both.init();
              }
            }",
        ),
    ]);
    expect(&folder, "-DUSES=0", "holds");
    let outcome = expect(&folder, "-DUSES=1", "violated");
    assert_eq!(
        outcome.column("objective", "reason"),
        ["`Lax.init` ends without returning a value, and its result is used at M.nc:9"]
    );
}
