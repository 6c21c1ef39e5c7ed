//! Code that can be steered runs on the host, where no command ever comes.

use motetrace::{Variable, handler, safe_point, trace, variable};

static PERIOD: Variable<u16> = Variable::new(1000);

mod radio {
    pub static MUTED: motetrace::Variable<bool> = motetrace::Variable::new(false);

    pub fn restart(hard: bool, delay: usize) {
        motetrace::trace!(restart, hard: bool, delay: usize);
    }
}

#[test]
fn registrations_and_safe_points_do_nothing_and_a_test_can_set_a_variable() {
    variable!(period: u16 = PERIOD);
    variable!(muted: bool = radio::MUTED);
    handler!(radio::restart, hard: bool, delay: usize);
    motetrace::receive(0);
    safe_point!(idle);
    radio::MUTED.set(true);
    trace!(state, period: u16 = PERIOD.get(), muted: bool = radio::MUTED.get(), group = radio);
    assert_eq!(crate::lines(), ["state period=1000 muted=true"]);
}
