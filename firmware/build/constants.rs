//! Writes the settings as constants.

use crate::settings::{Clock, Settings, Transport};

pub fn rust(s: &Settings) -> String {
    let constants = [
        ("RING", "usize", s.ring.to_string()),
        ("CLOCK_HZ", "u32", s.board.clock_hz.to_string()),
        ("TIMER_HZ", "u32", s.timer_hz.to_string()),
        // The base-2 logarithm of the prescaler.
        ("SHIFT", "u8", s.prescaler.ilog2().to_string()),
        ("NODE", "u16", s.node.to_string()),
        ("LEVEL", "u8", s.level.to_string()),
        ("GROUPS_OFF", "&[&str]", format!("&{:?}", s.groups_off)),
        ("LONG_IDS", "bool", s.long_ids.to_string()),
        ("INLINE", "bool", s.inline.to_string()),
        ("CAN_INLINE", "bool", s.can_inline().to_string()),
        ("TIMER_COUNT", "u16", s.timer.count.to_string()),
    ];
    constants.map(|(name, ty, value)| format!("pub const {name}: {ty} = {value};\n")).concat()
}

/// The timer's registers, and its vector.
fn timer(s: &Settings) -> (Vec<(&'static str, u16)>, u8) {
    let (own, crystal, unit) = (s.timer, s.chip.crystal_timer, s.compare.unwrap_or(0));
    if s.clock == Clock::Crystal {
        let registers = vec![
            ("TCCRA", crystal.mode.unwrap_or(0)),
            ("TCCRB", crystal.control),
            ("TCNT", crystal.count),
            ("OCR", crystal.compare),
            ("TIMSK", crystal.mask),
            ("OCIE", crystal.compare_bit.into()),
            ("ASSR", crystal.status),
            ("AS", crystal.async_bit.into()),
        ];
        return (registers, crystal.compare_vector);
    }
    let registers = vec![
        ("TCCRA", own.control_a),
        ("TCCRB", own.control_b),
        ("TCNT", own.count),
        ("OCR", own.compares[unit]),
        ("TIMSK", own.mask),
        ("OCIE", own.compare_bits[unit].into()),
    ];
    (registers, own.compare_vectors[unit])
}

/// What `asm/settings.S` expects. For C, `c/motetrace.S` sets the same.
pub fn assembly(s: &Settings) -> String {
    let (uart, eeprom, (timer, timer_vector)) = (s.uart, s.chip.eeprom, timer(s));
    let settings: [(&str, i64); 18] = [
        ("RING", s.ring.into()),
        ("CLOCK_HZ", s.board.clock_hz.get().into()),
        ("TIMER_HZ", s.timer_hz.get().into()),
        ("SHIFT", s.prescaler.ilog2().into()),
        ("BAUD", s.baud.get().into()),
        ("UART", uart.number.into()),
        ("NODE", s.node.into()),
        ("BOOT_COUNTER", s.boot_counter.map_or(-1, i64::from)),
        ("CRYSTAL", (s.clock == Clock::Crystal).into()),
        ("SHARED", (s.clock == Clock::Shared).into()),
        ("ALARM", s.compare.is_some().into()),
        ("POLLED", (s.transport != Transport::Interrupt).into()),
        ("RADIO", (s.transport == Transport::Radio).into()),
        ("BUDGET", s.budget.into()),
        ("ON_TRIGGER", s.recorder.into()),
        ("STEERING", s.steering.into()),
        ("PC_BYTES", if s.chip.flash_bytes > 128 * 1024 { 3 } else { 2 }),
        ("SUM_CODE", s.defmt.into()),
    ];
    let registers = [
        ("UDR", uart.data),
        ("UCSRA", uart.status),
        ("UCSRB", uart.control),
        ("UCSRC", uart.format),
        ("UBRRL", uart.baud_low),
        ("UBRRH", uart.baud_high),
        ("EECR", eeprom.control),
        ("EEDR", eeprom.data),
        ("EEAR", eeprom.address),
        ("MCUSR", s.chip.reset_flags),
    ];
    let registers = registers.into_iter().chain(timer).map(|(name, value)| (name, value.into()));
    let symbols = settings.into_iter().chain(registers);
    let names = format!("{}\0{}\0", s.board.name, s.board.mcu).into_bytes();
    let names = names.iter().map(u8::to_string).collect::<Vec<_>>().join(", ");
    // A vector's number becomes part of a name, so it must reach the assembler as digits.
    let macros = [
        ("board_and_mcu", format!(".byte {names}")),
        ("uart_vector", format!("motetrace_uart_handler __vector_{}", uart.empty_vector)),
        // On each chip the receiver's comes just before that.
        (
            "receiver_vector",
            format!("motetrace_receiver_handler __vector_{}", uart.empty_vector - 1),
        ),
        ("timer_vector", format!("motetrace_timer_handler __vector_{timer_vector}")),
    ];
    let macros = macros.map(|(name, body)| format!(".macro motetrace_{name}\n{body}\n.endm\n"));
    symbols.map(|(name, value)| format!(".set .L{name}, {value}\n")).chain(macros).collect()
}

pub fn peripherals(s: &Settings) -> String {
    let crystal = s.clock == Clock::Crystal;
    let timer = if crystal { s.chip.crystal_timer.number } else { s.timer.number };
    let (chip, uart) = (&s.chip.avr_device, s.uart.number);
    format!("use avr_device::{chip}::{{TC{timer} as Timer, USART{uart} as Usart}};\n")
}
