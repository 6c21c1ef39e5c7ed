//! Steps a mote's CPU, and keeps its peripherals and its instruments in time with it.

use super::Mote;
use crate::sleep::Mode;
use motetrace_sim_messages::Report;

const RETI: u16 = 0x9518;
const WAKE_UP_CYCLES: u64 = 4;
/// The bits of `MCUSR` that only a reset can set.
const RESET_FLAGS: u8 = 0x1F;

impl Mote {
    pub(super) fn run_to_cycle(&mut self, end: u64, reports: &mut Vec<Report>) {
        while self.core.cycle() < end {
            let start = self.core.cycle();
            let in_handler = self.handler_depth > 0;
            let executed = self.asleep.is_none() && !self.halted;
            // After `sei` or `reti`, one more instruction runs before any interrupt.
            let was_enabled = if executed {
                self.execute(end, reports)
            } else {
                self.wait(end);
                self.core.interrupts_enabled()
            };
            self.run_peripherals();
            let open = was_enabled && self.core.interrupts_enabled() && !self.halted;
            let forced = if open && executed { self.count_interruptible() } else { None };
            let vector = forced.or_else(|| self.interrupts.take(&mut self.core, open));
            match (vector, self.asleep) {
                (Some(_), Some(mode)) => self.wake(mode),
                // An interrupt that was waiting ends a sleep before any clock has stopped.
                (None, Some(mode)) if executed => self.fall_asleep(mode),
                _ => {}
            }
            let handled = if in_handler { start } else { self.core.cycle() };
            if let Some(vector) = vector {
                self.enter(vector);
            }
            self.meter.counters.handler_cycles += self.core.cycle() - handled;
            if self.instruments.mark_register.is_some() {
                self.meter.follow(&mut self.core, start, self.handler_depth > 0);
            }
        }
    }

    /// The cycle at which a peripheral has something to do, or `end`.
    fn due_at(&self, end: u64) -> u64 {
        let until = end.min(self.core.next_timer()).min(self.uart.ready_at).min(self.inputs.due_at);
        let until = self.radio.as_ref().map_or(until, |wiring| until.min(wiring.due_at));
        until.min(self.crystal.due_at)
    }

    fn wait(&mut self, end: u64) {
        let cycles = self.due_at(end).saturating_sub(self.core.cycle());
        self.core.wait(cycles);
        match self.asleep {
            Some(Mode::Idle) => self.meter.counters.idle_cycles += cycles,
            Some(_) => self.meter.counters.deep_sleep_cycles += cycles,
            None => {}
        }
    }

    /// Only what still has a clock can raise an interrupt, so nothing else can end the sleep.
    fn fall_asleep(&mut self, mode: Mode) {
        self.crystal.sleep(&mut self.core, mode);
        if mode != Mode::Idle {
            self.stopped = Some(self.core.stop_clocks(&self.sleep_control.running(mode)));
            if let Some(byte) = self.uart.stop(&mut self.core) {
                self.line.carry(byte, self.time_at(self.core.cycle()));
            }
        }
    }

    fn wake(&mut self, mode: Mode) {
        if let Some(stopped) = self.stopped.take() {
            self.core.wait(mode.start_up_cycles());
            self.meter.counters.deep_sleep_cycles += mode.start_up_cycles();
            self.core.resume_clocks(stopped);
            self.uart.resume(&self.core);
        }
        self.crystal.wake(&mut self.core);
    }

    /// Runs one instruction, or if nothing watches them, all up to one that a peripheral could
    /// notice. Says whether interrupts were enabled before the last.
    fn execute(&mut self, end: u64, reports: &mut Vec<Report>) -> bool {
        let (mote, mut address) = (self.index, self.core.pc());
        let mut was_enabled = self.core.interrupts_enabled();
        if self.instruments.hit_addresses.binary_search(&address).is_ok() {
            let cycle = self.core.cycle();
            reports.push(Report::Hit { mote, cycle, time_ns: self.time_at(cycle) });
        }
        if self.core.opcode() == RETI {
            self.handler_depth = self.handler_depth.saturating_sub(1);
        }
        let mut written = match &mut self.prober {
            None => self.core.execute(),
            Some(prober) => prober.execute(&mut self.core),
        };
        if !self.is_watched && self.receiver.is_empty() {
            let until = self.due_at(end);
            while written.is_none()
                && self.core.cycle() < until
                && self.core.is_undisturbed()
                && !(self.interrupts.unsettled && self.core.interrupts_enabled())
            {
                (address, was_enabled) = (self.core.pc(), self.core.interrupts_enabled());
                written = self.core.execute();
            }
        }
        if let Some((register, value)) = written {
            self.write(register, value, reports);
        }
        if self.core.is_asleep() {
            // simavr sleeps whether or not that is enabled, and wakes for any interrupt.
            self.core.wake();
            self.asleep = self.sleep_control.mode(&mut self.core);
        } else if !self.core.is_running() {
            self.halted = true;
            reports.push(Report::Crashed {
                mote,
                time_ns: self.time_at(self.core.cycle()),
                address,
            });
        }
        was_enabled
    }

    fn write(&mut self, register: u16, value: u8, reports: &mut Vec<Report>) {
        if register == self.reset_flags {
            let flags = self.core.register(register);
            *flags = value & (*flags | !RESET_FLAGS);
        } else if !self.uart.write(&mut self.core, register, value)
            && !self.crystal.write(&mut self.core, register, value)
            && !self.interrupts.write(&mut self.core, register, value)
            && !self
                .radio
                .as_mut()
                .is_some_and(|radio| radio.write(&mut self.core, register, value))
        {
            *self.core.register(register) = value;
        }
        self.interrupts.reconsider(&mut self.core);
        if Some(register) == self.instruments.mark_register {
            let counters = self.meter.mark(self.core.cycle());
            reports.push(Report::Mark { mote: self.index, value, counters });
        }
    }

    fn run_peripherals(&mut self) {
        if self.core.next_timer() <= self.core.cycle() && self.core.run_timers() {
            self.after_reset();
        }
        self.receiver.follow(&mut self.core);
        if self.inputs.due_at <= self.core.cycle() {
            let has_clock = self.stopped.is_none();
            self.inputs.catch_up(&mut self.core, has_clock.then_some(&mut self.receiver));
            self.interrupts.reconsider(&mut self.core);
        }
        if self.crystal.due_at <= self.core.cycle() {
            self.crystal.catch_up(&mut self.core);
        }
        if let Some(wiring) =
            self.radio.as_mut().filter(|wiring| wiring.due_at <= self.core.cycle())
        {
            wiring.catch_up(&mut self.core);
        }
        while self.uart.ready_at <= self.core.cycle() {
            let cycle = self.uart.ready_at;
            if let Some(byte) = self.uart.finish_byte(&mut self.core) {
                self.line.carry(byte, self.time_at(cycle));
            }
            self.interrupts.reconsider(&mut self.core);
        }
    }

    fn count_interruptible(&mut self) -> Option<u8> {
        let at = self.meter.counters.interruptible;
        self.meter.counters.interruptible += 1;
        self.instruments.interrupt.filter(|forced| forced.at == at).map(|forced| forced.vector)
    }

    fn enter(&mut self, vector: u8) {
        if self.asleep.take().is_some() {
            self.core.wait(WAKE_UP_CYCLES);
        }
        self.meter.enter_handler(self.core.cycle());
        self.core.enter(vector);
        if let Some(prober) = &mut self.prober {
            prober.interrupt(vector, &mut self.core);
        }
        self.handler_depth += 1;
    }
}
