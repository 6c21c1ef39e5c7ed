//! One mote: its parts, its power, and what it reports.

mod step;

use crate::clock::Clock;
use crate::crystal::CrystalTimer;
use crate::inputs::Inputs;
use crate::interrupts::Interrupts;
use crate::line::{Downlink, Line};
use crate::meter::Meter;
use crate::probes::{Hit, Prober};
use crate::radio::{Cc2420, Wiring};
use crate::receiver::Receiver;
use crate::simavr::{Core, Stopped};
use crate::sleep::{self, Mode};
use crate::uart::Transmitter;
use fastrand::Rng;
use motetrace_boards::Chip;
use motetrace_sim_messages::{self as messages, Instruments, Report, Transmission};

pub struct Mote {
    index: u32,
    clock: Clock,
    core: Core,
    uart: Transmitter,
    receiver: Receiver,
    inputs: Inputs,
    crystal: CrystalTimer,
    interrupts: Interrupts,
    radio: Option<Wiring>,
    line: Line,
    downlink: Downlink,
    random: Rng,
    reset_flags: u16,
    sleep_control: sleep::Control,
    asleep: Option<Mode>,
    /// The peripherals that wait for the end of a deep sleep.
    stopped: Option<Stopped>,
    /// When the power comes or goes, latest first.
    power: Vec<(u64, bool)>,
    /// It has crashed, or has no power.
    halted: bool,
    instruments: Instruments,
    meter: Meter,
    prober: Option<Box<Prober>>,
    /// An instrument or a probe must see each instruction. If not, the meter is not kept.
    is_watched: bool,
    handler_depth: u32,
}

impl Mote {
    pub fn new(index: u32, mut plan: messages::Mote, mut random: Rng) -> Result<Self, String> {
        let chip = Chip::find(&plan.mcu).map_err(|error| error.to_string())?;
        // Streams of their own, so that these draws leave the noise and the RAM as they are.
        let mut build = Rng::with_seed(!random.get_seed());
        let downlink = Downlink::new(plan.noise, Rng::with_seed(random.get_seed().rotate_left(32)));
        let clock = Clock::new(plan.clock_hz, plan.drift, &mut build)?;
        let mut core = Core::new(&plan.mcu, plan.clock_hz, &plan.flash, &plan.eeprom)?;
        let registers = chip.uart(plan.uart).map_err(|error| error.to_string())?;
        let uart = Transmitter::new(&mut core, registers)?;
        let receiver = Receiver::new(&mut core, registers)?;
        let inputs = Inputs::new(&core, clock, &plan.inputs)?;
        let crystal = CrystalTimer::new(&mut core, chip.crystal_timer, clock)?;
        core.intercept(chip.reset_flags)?;
        let interrupts = Interrupts::new(&mut core, [uart.empty, receiver.full], uart.done)?;
        plan.instruments.mark_register.map(|register| core.intercept(register)).transpose()?;
        plan.instruments.hit_addresses.sort_unstable();
        let boots = plan.power_cuts_ns.iter().chain([&plan.start_ns]).map(|&time| (time, true));
        let mut power = Vec::from_iter(boots.chain(plan.death_ns.map(|time| (time, false))));
        power.sort_unstable_by(|a, b| b.cmp(a));
        let phase_ns = build.u64(..=plan.latency_ns);
        let radio = plan.has_radio.then(|| Wiring::new(&mut core, clock, build)).transpose()?;
        let prober = Prober::new(std::mem::take(&mut plan.instruments.probes));
        let Instruments { hit_addresses, mark_register, interrupt, .. } = &plan.instruments;
        let is_measured =
            !hit_addresses.is_empty() || mark_register.is_some() || interrupt.is_some();
        let mut mote = Self {
            index,
            clock,
            core,
            uart,
            receiver,
            inputs,
            crystal,
            interrupts,
            radio,
            line: Line::new(plan.noise, plan.latency_ns, phase_ns, random.fork()),
            downlink,
            random,
            reset_flags: chip.reset_flags,
            sleep_control: sleep::Control::new(&chip),
            asleep: None,
            stopped: None,
            power,
            halted: false,
            is_watched: is_measured || prober.is_some(),
            prober,
            instruments: plan.instruments,
            meter: Meter::default(),
            handler_depth: 0,
        };
        mote.switch(false);
        Ok(mote)
    }

    pub fn run_until(&mut self, time_ns: u64, reports: &mut Vec<Report>) {
        // Since its last turn, others may have begun a frame or settled the end of one.
        if let Some(wiring) = self.radio.as_mut().filter(|wiring| wiring.radio.hears_any()) {
            wiring.catch_up(&mut self.core);
        }
        while let Some((at_ns, on)) = self.power.pop_if(|(at_ns, _)| *at_ns <= time_ns) {
            self.run_to_cycle(self.clock.cycle_at(at_ns), reports);
            self.switch(on);
        }
        self.run_to_cycle(self.clock.cycle_at(time_ns), reports);
    }

    /// Reports what has reached the host by `time_ns`, up to which it has run.
    pub fn report_bytes(&mut self, time_ns: u64, reports: &mut Vec<Report>) {
        let (mote, arrivals) = (self.index, self.line.take(time_ns));
        reports.extend(arrivals.map(|(time_ns, bytes)| Report::Bytes { mote, time_ns, bytes }));
    }

    /// The host begins to send bytes at `time_ns`, up to which it has run.
    pub fn receive(&mut self, Transmission { baud, bytes, .. }: &Transmission, time_ns: u64) {
        let arrivals = self.downlink.carry(bytes, *baud, time_ns).into_iter();
        self.inputs.add_bytes(arrivals.map(|(time_ns, byte)| (self.clock.cycle_at(time_ns), byte)));
    }

    pub fn radio(&mut self) -> Option<&mut Cc2420> {
        self.radio.as_mut().map(|wiring| &mut wiring.radio)
    }

    /// Reports what the probes have seen up to a time, which may be the run's end.
    pub fn report_probes(&mut self, time_ns: u64, is_end: bool, reports: &mut Vec<Report>) {
        let (mote, until) = (self.index, self.clock.cycle_at(time_ns));
        let Some(prober) = &mut self.prober else { return };
        if is_end {
            prober.end_writes();
        }
        for Hit { cycle, point, bytes } in prober.take(until) {
            reports.push(Report::Probe { mote, time_ns: self.time_at(cycle), cycle, point, bytes });
        }
    }

    /// The counters, if the plan measures this mote.
    pub fn totals(&self) -> Option<Report> {
        let counters = self.meter.read(self.core.cycle());
        self.instruments.mark_register.map(|_| Report::Totals { mote: self.index, counters })
    }

    fn time_at(&self, cycle: u64) -> u64 {
        self.clock.time_at(cycle)
    }

    /// Either way, all that the chip was doing ends.
    fn switch(&mut self, on: bool) {
        self.core.power_on();
        if on {
            self.random.fill(self.core.ram());
        }
        self.after_reset();
        self.halted = !on;
    }

    fn after_reset(&mut self) {
        self.uart.reset(&mut self.core);
        self.receiver.reset();
        self.inputs.reset(&mut self.core);
        self.crystal.reset(&mut self.core);
        self.radio.iter_mut().for_each(|wiring| wiring.reset(&mut self.core));
        (self.halted, self.handler_depth, self.asleep, self.stopped) = (false, 0, None, None);
    }
}
