use motetrace::{Variable, handler, safe_point, variable};

static PERIOD: Variable<u8> = Variable::new(1);

fn restart(_: u16) {}

fn main() {
    variable!(PERIOD);
    variable!(period: u16 = PERIOD);
    variable!(period: u8 = PERIOD.get());
    variable!(key: [u8; 4] = PERIOD);
    handler!(restart, delay: u16 = 5);
    handler!(restart, a: u32, b: u8, c: u8, d: u8);
    safe_point!("idle");
    restart(0);
}
