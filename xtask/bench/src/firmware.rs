//! What a record costs on a simulated MicaZ, with motetrace and with each of its peers.

use crate::footprint;
use crate::report::{Limit, OURS, OURS_IN_C, RATE, Row};
use crate::workload::{CASES, QUIET, Run, Setting, TICKS_A_SECOND, baseline, build, busy_period};
use motetrace_lab::Firmware;
use std::sync::Arc;
use xtask::Result;

const SUBJECTS: [&str; 6] = [OURS, OURS_IN_C, "defmt", "postcard", "ufmt", "printf"];

pub const LIMITS: &[Limit] = &[
    ("call_cycles", "none", 35.0),
    ("call_cycles", "u16", 40.0),
    ("call_cycles", "three", 50.0),
    ("inline_cycles", "none", 25.0),
    ("inline_cycles", "u16", 29.0),
    ("inline_cycles", "three", 39.0),
    ("long_id_call_cycles", "none", 39.0),
    ("long_id_call_cycles", "u16", 44.0),
    ("long_id_call_cycles", "three", 54.0),
    ("total_cycles", "none", 250.0),
    ("total_cycles", "u16", 375.0),
    ("total_cycles", "three", 700.0),
    ("interrupts_off_cycles", "none", 50.0),
    ("interrupts_off_cycles", "u16", 50.0),
    ("interrupts_off_cycles", "three", 50.0),
    ("interrupts_off_cycles", "overload", 50.0),
    (RATE, "57600 baud", 1650.0),
    (RATE, "921600 baud", 18000.0),
    ("wire_bytes", "none", 3.5),
    ("wire_bytes", "u16", 5.8),
    ("wire_bytes", "three", 11.5),
    ("site_flash_bytes", "none", 10.0),
    ("site_flash_bytes", "u16", 10.0),
    ("site_flash_bytes", "three", 10.0),
    ("flash_bytes", "library", 3072.0),
    ("ram_bytes", "library", 400.0),
    ("latency_ms", "lone", 20.0),
];

/// Other settings under which our calls are measured.
const VARIANTS: [(&str, Setting); 3] = [
    ("inline_cycles", ("FORM", "inline")),
    ("long_id_call_cycles", ("IDS", "long")),
    ("crystal_call_cycles", ("CLOCK", "crystal")),
];

pub fn measure() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for subject in SUBJECTS {
        eprintln!("measuring {subject}");
        let mut add = |metric, case, value| rows.push(Row { subject, metric, case, value });
        let bare = baseline(subject)?;
        let bare_stack = Run::new(&bare, 0, QUIET, 0.1)?.stack_bytes();
        let bare = footprint::measure(&bare)?;
        let firmware = build(subject, None)?;
        let is_ours = [OURS, OURS_IN_C].contains(&subject);
        let footprint = footprint::measure(&firmware)?;
        let mut stack = bare_stack;
        for (index, case) in (0..).zip(CASES) {
            let busy = Run::new(&firmware, 2 * index, busy_period(&firmware, 2 * index)?, 10.0)?;
            let call = busy.call_cycles() - loading_cycles(&firmware, index)?;
            add("call_cycles", case, call);
            for (metric, setting) in VARIANTS.into_iter().filter(|_| is_ours) {
                let variant = build(subject, Some(setting))?;
                let call = Run::new(&variant, 2 * index, QUIET, 1.0)?.call_cycles();
                add(metric, case, call - loading_cycles(&variant, index)?);
            }
            add("total_cycles", case, call + busy.handler_cycles());
            add("interrupts_off_cycles", case, busy.longest(|c| c.longest_interrupts_off));
            add("handler_pause_cycles", case, busy.longest(|c| c.longest_in_handlers));
            add("wire_bytes", case, busy.wire_bytes());
            add("site_flash_bytes", case, footprint.sites[usize::from(index)]);
            stack = stack.max(busy.stack_bytes());
        }
        add("flash_bytes", "library", footprint.flash - bare.flash);
        add("ram_bytes", "library", footprint.ram - bare.ram);
        add("stack_bytes", "library", stack - bare_stack);
        if is_ours {
            add("latency_ms", "lone", Run::new(&firmware, 4, QUIET, 20.0)?.latency_ms());
            add("interrupts_off_cycles", "overload", overloaded(&firmware)?);
            add(RATE, "57600 baud", highest_rate(&firmware, 57_600.0, 10.0)?);
            let fastest = build(subject, Some(("BAUD", "921600")))?;
            add(RATE, "921600 baud", highest_rate(&fastest, 921_600.0, 2.0)?);
        }
    }
    rows.extend(crate::power::measure()?);
    Ok(rows)
}

fn loading_cycles(firmware: &Arc<Firmware>, case: u16) -> Result<f64> {
    Ok(Run::new(firmware, 2 * case + 1, QUIET, 0.2)?.call_cycles())
}

/// The longest with interrupts off while the ring overflows again and again.
fn overloaded(firmware: &Arc<Firmware>) -> Result<f64> {
    let run = Run::lossy(firmware, 4, 200, 2.0)?;
    if run.is_whole() {
        return Err("the overload has dropped no record".into());
    }
    Ok(run.longest(|c| c.longest_interrupts_off))
}

/// The most records with no argument that a second has, at a steady rate that loses none.
fn highest_rate(firmware: &Arc<Firmware>, baud: f64, seconds: f64) -> Result<f64> {
    // No link carries records that come faster than their own three bytes.
    let mut too_fast = (3.0 * TICKS_A_SECOND / (baud / 10.0)) as u16;
    let mut period = 2 * too_fast;
    // Short runs come near, and a long one decides.
    while period - too_fast > 1 {
        let middle = period.midpoint(too_fast);
        let is_whole = Run::lossy(firmware, 0, middle, seconds / 10.0)?.is_whole();
        *if is_whole { &mut period } else { &mut too_fast } = middle;
    }
    for period in (period..).step_by(usize::from(period / 100).max(1)).take(10) {
        let run = Run::lossy(firmware, 0, period, seconds)?;
        if run.is_whole() {
            return Ok(run.rate());
        }
    }
    Err(format!("at {baud} baud, no rate near the link's loses nothing").into())
}
