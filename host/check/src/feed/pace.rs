//! Keeps a node's steps as far apart as the mote has counted.
//!
//! The host's fit of a mote's clock moves as frames arrive, by radio some milliseconds at a time. A
//! timer would take that for the mote's own lateness. So the checker's time follows the fit slowly,
//! and stays well inside the stated bound.
//!
//! That needs the mote's cycles to be the run's ticks, which they are not on mixed boards or under
//! another `--clock`. Items do not name their clock, so their times have to tell.

use crate::engine::{OwnClock, Stamp};
use crate::scale::{LAST_TICK, Ticks};

/// The offset may move by one part in so many of the cycles that have passed.
const SLEW: Ticks = 5000;
/// Error bounds assume that a clock is within one part in so many of its nominal rate.
const TOLERANCE: Ticks = 50;

#[derive(Default)]
pub struct Pace {
    /// The time that the node's latest step was given.
    time: Ticks,
    /// That of the latest one with cycles, and its clock.
    pub counted: Option<(Ticks, OwnClock)>,
    /// The step from which the mote's rate is measured.
    anchor: Option<Reading>,
    has_other_rate: bool,
}

/// A step by both clocks.
#[derive(Clone, Copy)]
struct Reading {
    boot: u32,
    cycles: Ticks,
    time: Ticks,
    error: Ticks,
}

impl Pace {
    /// The verdict can turn back, since a bound may fail for a while, as after a port's backlog.
    fn measure_rate(&mut self, now: Reading) {
        if let Some(then) = self.anchor.filter(|then| then.boot == now.boot) {
            // Each time has been rounded to a tick.
            let (passed, blur) = (now.time - then.time, now.error + then.error + 2);
            if (now.cycles - then.cycles - passed).abs() > blur + passed / TOLERANCE {
                (self.has_other_rate, self.counted) = (true, None);
            } else if passed / TOLERANCE > blur {
                self.has_other_rate = false;
            } else if then.error <= 4 * now.error {
                // It is too early to tell, and this step would be no better to measure from.
                return;
            }
        }
        self.anchor = Some(now);
    }

    /// `counted` is the step's boot and its cycles.
    #[inline]
    pub fn steady(&mut self, stamp: &mut Stamp, counted: Option<(u32, u64)>) {
        let counted = counted.filter(|(_, cycles)| *cycles < LAST_TICK as u64);
        let stated = stamp.time;
        if let Some((boot, cycles)) = counted {
            let error = stamp.latest - stated;
            self.measure_rate(Reading { boot, cycles: cycles as Ticks, time: stated, error });
        }
        let counted = counted.filter(|_| !self.has_other_rate);
        if let (Some((boot, cycles)), Some((time, clock))) = (counted, self.counted)
            && boot == clock.boot
        {
            let (steady, room) = (cycles as Ticks + clock.offset, (stamp.latest - stated) / 2);
            let slew = (steady - time).abs() / SLEW;
            stamp.time =
                stated.clamp(steady - slew, steady + slew).clamp(stated - room, stated + room);
        }
        stamp.time = stamp.time.max(self.time);
        if stamp.time > stamp.latest {
            (stamp.latest, stamp.is_exact) = (stamp.time, false);
        }
        self.time = stamp.time;
        if let Some((boot, cycles)) = counted {
            stamp.clock = Some(OwnClock { boot, offset: stamp.time - cycles as Ticks });
            self.counted = stamp.clock.map(|clock| (stamp.time, clock));
        }
    }
}
