//! A safe face on simavr's core. All of this program's `unsafe` is in this folder.

mod clocks;
mod io;
mod pins;
mod reset;

pub use clocks::{Module, Stopped};
pub use pins::Pin;

use simavr_ffi as ffi;
use std::cell::Cell;
use std::ffi::{CStr, CString, c_int};
use std::ptr::NonNull;
use std::rc::Rc;

// SAFETY: these are as in simavr's `sim_core.h`, which the bindings leave out.
unsafe extern "C" {
    fn avr_run_one(avr: *mut ffi::avr_t) -> u32;
    fn _avr_push_addr(avr: *mut ffi::avr_t, address: u32) -> c_int;
}

const SPL: u16 = 0x5D;
/// simavr's `AVR_IOCTL_EEPROM_SET`.
const EEPROM_SET: u32 = u32::from_be_bytes(*b"eesp");

/// One bit of a register.
#[derive(Clone, Copy)]
pub struct Bit {
    pub register: u16,
    pub mask: u8,
}

/// One of the core's interrupts.
#[derive(Clone, Copy)]
pub struct Vector {
    raw: NonNull<ffi::avr_int_vector_t>,
    pub number: u8,
    pub enable: Bit,
    pub flag: Bit,
}

pub struct Core {
    avr: NonNull<ffi::avr_t>,
    /// The last instruction's write to a register that [`Core::intercept`] was given.
    write: Rc<Cell<Option<(u16, u8)>>>,
    /// Whether the register that [`Core::notice_reads`] was given has been read.
    read: Rc<Cell<bool>>,
    /// simavr's handlers of the I/O registers, as they were before any was taken away.
    handlers: Vec<io::Handlers>,
}

impl Core {
    pub fn new(mcu: &str, clock_hz: u32, flash: &[u8], eeprom: &[u8]) -> Result<Self, String> {
        let name = CString::new(mcu).map_err(|error| error.to_string())?;
        // SAFETY: the name is a C string. The core is never freed: it lives as long as the program.
        let avr = NonNull::new(unsafe { ffi::avr_make_mcu_by_name(name.as_ptr()) })
            .ok_or_else(|| format!("simavr has no {mcu}"))?;
        // SAFETY: a fresh core must be initialised once.
        unsafe { ffi::avr_init(avr.as_ptr()) };
        let mut core =
            Self { avr, write: Rc::default(), read: Rc::default(), handlers: Vec::new() };
        let state = core.state_mut();
        (state.frequency, state.run_cycle_limit) = (clock_hz, 1);
        (state.vcc, state.avcc, state.aref) = (3000, 3000, 3000);
        state.set_log(0);
        for (memory, bytes, end) in
            [("flash", flash, state.flashend), ("EEPROM", eeprom, state.e2end)]
        {
            if bytes.len() > end as usize + 1 {
                let (needs, has) = (bytes.len(), end + 1);
                return Err(format!(
                    "the image needs {needs} bytes of {memory}, and the {mcu} has {has}"
                ));
            }
        }
        let size = eeprom.len() as u32;
        let mut eeprom = ffi::avr_eeprom_desc_t { ee: eeprom.as_ptr().cast_mut(), offset: 0, size };
        // SAFETY: both fit, and simavr only copies from them. Each module of the kind "uart" starts
        // an `avr_uart_t`, whose flags would make it print and sleep.
        unsafe {
            ffi::avr_loadcode(avr.as_ptr(), flash.as_ptr().cast_mut(), flash.len() as u32, 0);
            ffi::avr_ioctl(avr.as_ptr(), EEPROM_SET, (&raw mut eeprom).cast());
            core.modules::<ffi::avr_uart_t>(c"uart").for_each(|uart| (*uart).flags = 0);
        }
        core.note_handlers();
        core.mend_watchdog();
        Ok(core)
    }

    fn state(&self) -> &ffi::avr_t {
        // SAFETY: the core is ours, and simavr changes it only in calls that borrow it mutably.
        unsafe { self.avr.as_ref() }
    }

    fn state_mut(&mut self) -> &mut ffi::avr_t {
        // SAFETY: as above.
        unsafe { self.avr.as_mut() }
    }

    /// The peripherals of one kind. `T` must be their type for the pointers to be used.
    fn modules<T>(&self, kind: &CStr) -> impl Iterator<Item = *mut T> {
        // SAFETY: simavr keeps a list of modules, each with a name, for the core's whole life.
        let next = |module: &NonNull<ffi::avr_io_t>| NonNull::new(unsafe { module.as_ref() }.next);
        std::iter::successors(NonNull::new(self.state().io_port), next)
            // SAFETY: as above.
            .filter(move |module| unsafe { CStr::from_ptr(module.as_ref().kind) } == kind)
            .map(|module| module.as_ptr().cast())
    }

    /// The data space: registers, I/O and RAM. Access through it has no side effects.
    pub fn data(&mut self) -> &mut [u8] {
        let state = self.state();
        // SAFETY: simavr has allocated so many bytes.
        unsafe { std::slice::from_raw_parts_mut(state.data, usize::from(state.ramend) + 1) }
    }

    pub fn ram(&mut self) -> &mut [u8] {
        let start = usize::from(self.state().ioend) + 1;
        &mut self.data()[start..]
    }

    pub fn register(&mut self, address: u16) -> &mut u8 {
        &mut self.data()[usize::from(address)]
    }

    pub fn is_set(&mut self, bit: Bit) -> bool {
        *self.register(bit.register) & bit.mask != 0
    }

    pub fn stack_depth(&mut self) -> u16 {
        let pointer = u16::from_le_bytes([*self.register(SPL), *self.register(SPL + 1)]);
        self.state().ramend.saturating_sub(pointer)
    }

    pub fn cycle(&self) -> u64 {
        self.state().cycle
    }

    pub fn wait(&mut self, cycles: u64) {
        self.state_mut().cycle += cycles;
    }

    pub fn pc(&self) -> u32 {
        self.state().pc
    }

    pub fn opcode(&self) -> u16 {
        self.flash_word(self.pc())
    }

    pub fn flash_word(&self, address: u32) -> u16 {
        let state = self.state();
        let at = address.min(state.flashend - 1) as usize;
        // SAFETY: both bytes are in the flash.
        u16::from_le_bytes(unsafe { state.flash.add(at).cast::<[u8; 2]>().read() })
    }

    pub fn interrupts_enabled(&self) -> bool {
        self.state().sreg[ffi::S_I as usize] != 0
    }

    pub fn is_running(&self) -> bool {
        self.state().state == ffi::cpu_Running as c_int
    }

    pub fn is_asleep(&self) -> bool {
        self.state().state == ffi::cpu_Sleeping as c_int
    }

    pub fn wake(&mut self) {
        self.state_mut().state = ffi::cpu_Running as c_int;
    }

    /// Runs one instruction. Returns its write to an intercepted register, which has not been made.
    pub fn execute(&mut self) -> Option<(u16, u8)> {
        self.state_mut().run_cycle_count = 1;
        // SAFETY: the core is initialised.
        self.state_mut().pc = unsafe { avr_run_one(self.avr.as_ptr()) };
        self.write.take()
    }

    /// Whether the next instruction can follow the last at once: that has neither stopped the CPU nor
    /// raised an interrupt, and no peripheral has anything to do yet.
    pub fn is_undisturbed(&self) -> bool {
        let queue = &self.state().interrupts.pending;
        self.is_running() && queue.read == queue.write && self.cycle() < self.next_timer()
    }

    /// The cycle at which a peripheral next has something to do.
    pub fn next_timer(&self) -> u64 {
        // SAFETY: this is null or the head of simavr's list of timers.
        unsafe { self.state().cycle_timers.timer.as_ref() }.map_or(u64::MAX, |timer| timer.when)
    }

    /// Lets the peripherals catch up. Says whether the watchdog has reset the chip.
    pub fn run_timers(&mut self) -> bool {
        let now = self.cycle();
        let mut reset = false;
        while self.next_timer() <= now {
            // Run late, simavr's timers miss a compare match that closely follows an overflow.
            self.state_mut().cycle = self.next_timer();
            let due = self.cycle();
            // SAFETY: the core is initialised.
            unsafe { ffi::avr_cycle_timer_process(self.avr.as_ptr()) };
            reset |= self.cycle() < due;
        }
        self.state_mut().cycle = now;
        if reset {
            self.finish_watchdog_reset();
        }
        reset
    }

    /// All vectors, most urgent first.
    pub fn vectors(&self) -> Vec<Vector> {
        let table = &self.state().interrupts;
        let raw = table.vector.iter().take(table.vector_count.into());
        let mut vectors: Vec<Vector> = raw.filter_map(|&raw| vector(raw)).collect();
        vectors.sort_by_key(|vector| vector.number);
        vectors
    }

    pub fn timer_vectors(&self) -> Vec<Vector> {
        // SAFETY: each module of the kind "timer" starts an `avr_timer_t`.
        let of_timer = |timer: *mut ffi::avr_timer_t| unsafe {
            let compares = (*timer).comp.iter_mut().map(|compare| &raw mut compare.interrupt);
            compares.chain([&raw mut (*timer).overflow, &raw mut (*timer).icr])
        };
        self.modules(c"timer").flat_map(of_timer).filter_map(vector).collect()
    }

    /// Whether a peripheral has raised an interrupt since the last call.
    pub fn take_raised(&mut self) -> bool {
        let queue = &mut self.state_mut().interrupts.pending;
        std::mem::replace(&mut queue.read, queue.write) != queue.write
    }

    pub fn is_pending(&self, vector: Vector) -> bool {
        // SAFETY: a vector lives as long as its core.
        unsafe { vector.raw.as_ref() }.pending() != 0
    }

    /// Sets the vector's flag, and makes it pending if it is enabled.
    pub fn raise(&mut self, vector: Vector) {
        // SAFETY: the vector is this core's.
        unsafe { ffi::avr_raise_interrupt(self.avr.as_ptr(), vector.raw.as_ptr()) };
    }

    pub fn acknowledge(&mut self, vector: Vector) {
        // SAFETY: the vector is this core's.
        unsafe { ffi::avr_clear_interrupt(self.avr.as_ptr(), vector.raw.as_ptr()) };
    }

    /// Calls a vector as the chip does. Unlike simavr's own entry, this takes its cycles.
    pub fn enter(&mut self, number: u8) {
        // SAFETY: the core is initialised.
        unsafe { _avr_push_addr(self.avr.as_ptr(), self.pc()) };
        let state = self.state_mut();
        state.sreg[ffi::S_I as usize] = 0;
        state.pc = u32::from(number) * u32::from(state.vector_size);
        state.cycle += 2 + u64::from(state.address_size);
    }
}

fn bit(bit: ffi::avr_regbit_t) -> Bit {
    Bit { register: bit.reg() as u16, mask: (bit.mask() << bit.bit()) as u8 }
}

fn vector(raw: *mut ffi::avr_int_vector_t) -> Option<Vector> {
    let raw = NonNull::new(raw)?;
    // SAFETY: each caller passes a vector of a live core.
    let vector = unsafe { raw.as_ref() };
    let (number, enable, flag) = (vector.vector, bit(vector.enable), bit(vector.raised));
    (number != 0).then_some(Vector { raw, number, enable, flag })
}
