//! Keeps a node's steps as far apart as the mote has counted.
//!
//! The host's fit of a mote's clock moves as frames arrive, by radio some milliseconds at a time. A
//! timer would take that for the mote's own lateness. So the checker's time follows the fit slowly,
//! and stays well inside the stated bound.

use crate::engine::{OwnClock, Stamp};
use crate::scale::{LAST_TICK, Ticks};

/// The offset may move by one part in so many of the cycles that have passed.
const SLEW: Ticks = 5000;

#[derive(Default)]
pub struct Pace {
    /// The time that the node's latest step was given.
    time: Ticks,
    /// That of the latest one with cycles, and its clock.
    pub counted: Option<(Ticks, OwnClock)>,
}

impl Pace {
    /// `counted` is the step's boot and its cycles.
    #[inline]
    pub fn steady(&mut self, stamp: &mut Stamp, counted: Option<(u32, u64)>) {
        let counted = counted.filter(|(_, cycles)| *cycles < LAST_TICK as u64);
        let stated = stamp.time;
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
