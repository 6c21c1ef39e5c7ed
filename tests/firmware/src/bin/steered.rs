//! Has the variables, handlers and group of `end_to_end/steering/steered.c`.
#![no_std]
#![no_main]

use motetrace::{Variable, handler, safe_point, trace, variable};

static PERIOD: Variable<u16> = Variable::new(100);
static GAIN: Variable<i8> = Variable::new(1);
static ENABLED: Variable<bool> = Variable::new(false);
static WIDE: Variable<u64> = Variable::new(0);
static RATIO: Variable<f32> = Variable::new(0.0);
static CALLS: Variable<u16> = Variable::new(0);

fn mix(small: u8, large: i32, flag: bool) {
    trace!(mixed, small: u8, large: i32, flag: bool);
}

fn count() {
    CALLS.set(CALLS.get() + 1);
    trace!(counted, calls: u16 = CALLS.get(), period: u16 = PERIOD.get());
}

fn show() {
    motetrace::trigger();
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    variable!(period: u16 = PERIOD);
    variable!(gain: i8 = GAIN);
    variable!(enabled: bool = ENABLED);
    variable!(wide: u64 = WIDE);
    variable!(ratio: f32 = RATIO);
    handler!(mix, small: u8, large: i32, flag: bool);
    handler!(count);
    handler!(self::show);

    rig::start();
    loop {
        rig::doze(20_000);
        trace!(
            state,
            tick: u16 = 0,
            period: u16 = PERIOD.get(),
            gain: i8 = GAIN.get(),
            enabled: bool = ENABLED.get(),
            wide: u64 = WIDE.get(),
            ratio: f32 = RATIO.get(),
        );
        trace!(chat, group = chatter);
        trace!(remark, group = chatter, id = long);
        safe_point!(idle);
    }
}
