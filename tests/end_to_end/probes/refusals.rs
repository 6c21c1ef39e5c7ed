use super::{DWARF, command, folder};
use crate::program::Folder;

fn refuses(folder: &Folder, name: &str, parts: &[&str]) {
    let outcome = folder.refuses(&command("micaz", name), parts);
    assert!(outcome.err.contains("in a.elf") && outcome.out.is_empty(), "{outcome:?}");
}

#[test]
fn a_name_that_cannot_be_probed_gets_its_cause_and_a_remedy() {
    let calls = folder("calls.c", "micaz", &[DWARF]);
    refuses(&calls, "dpeth", &["did you mean `depth`?"]);
    refuses(&calls, "same", &["no instruction", "-fno-inline"]);
    refuses(&calls, "below", &["local variable", "static volatile"]);
    refuses(&calls, "TIMER0_COMPA_vect", &["atmega128 has no such", "`TIMER0_COMP_vect`"]);
    refuses(&calls, "timer0_ovf", &["`TIMER0_OVF_vect`"]);
    refuses(&calls, "depth,", &["the name is empty"]);
    refuses(&calls, "35", &["1 to 34"]);
    refuses(&folder("calls.c", "micaz", &[]), "pulse", &["without DWARF", "-gdwarf-2"]);
    refuses(&folder("calls.c", "micaz", &["-s"]), "depth", &["no symbols", "strip"]);
    let writes = folder("writes.c", "micaz", &[DWARF]);
    refuses(&writes, "Timer.fired", &["`RadioC.Timer.fired`, `SenseC.Timer.fired`"]);
    refuses(&writes, "squares", &["flash"]);
    refuses(&writes, "large", &["300 bytes"]);
}

#[test]
fn a_probe_that_is_never_hit_is_named() {
    let outcome = folder("calls.c", "micaz", &[]).ok(&command("micaz", "ADC_vect,depth"));
    assert_eq!(outcome.err.matches("never hit").count(), 1);
    assert!(outcome.err.contains("`ADC_vect` was placed"), "{}", outcome.err);
}

#[test]
fn damaged_dwarf_is_no_crash() {
    let folder = folder("calls.c", "micaz", &[DWARF]);
    let whole = folder.read("a.elf");
    // The debug sections lie between the compiler's name and the names of the sections.
    let find = |part: &[u8]| whole.windows(part.len()).position(|bytes| bytes == part).unwrap();
    let (start, end) = (find(b"GCC: "), find(b".shstrtab"));
    for round in 0..40 {
        let mut bytes = whole.clone();
        for at in (start + round * 7..end).step_by(311) {
            bytes[at] = [0xFF, 0, 0x80, bytes[at] ^ 1][round % 4];
        }
        folder.write("a.elf", bytes);
        let outcome = folder.run("sim a.elf --board micaz --duration 1ms --probe depth,main,sink");
        assert!(outcome.status == Some(0) || outcome.err.contains("cannot probe"), "{outcome:?}");
    }
}
