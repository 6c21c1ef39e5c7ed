//! Traces from the main loop and from an interrupt, for about a second. The node id is the pause
//! between two records, in ticks.
#![no_std]
#![no_main]
#![feature(abi_avr_interrupt)]

use motetrace::trace;

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    trace!(too_early);
    rig::start();
    let pause = motetrace::node_id();
    rig::every(pause.saturating_mul(29).max(700));
    for seq in 0..900_000 / (u32::from(pause) + 20) {
        match seq as u8 & 15 {
            0 => trace!(large, seq: u32, check: u32 = !seq, filler: [u8; 12] = [0; 12]),
            1 => trace!(long, seq: u32, check: u32 = !seq, id = long, form = inline),
            2 => trace!(plain, seq: u32, check: u32 = !seq, form = inline),
            _ => trace!(plain, seq: u32, check: u32 = !seq),
        }
        rig::spin(pause.into());
    }
    rig::every(0);
    rig::idle()
}

/// It has nothing but the trace point, so it saves no register for any other reason.
#[unsafe(no_mangle)]
extern "avr-interrupt" fn __vector_26() {
    trace!(tick, form = inline);
}
