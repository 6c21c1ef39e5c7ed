//! Tells the lines of Avrora's monitors apart, and finds their arguments.

use crate::log::printed::named;
use motetrace_events::{Phase, Point, Value};

/// An event's point, and its arguments.
pub type Report = (Point, Vec<(&'static str, Value)>);

const LEDS: [&str; 8] = ["led0", "led1", "led2", "led3", "led4", "led5", "led6", "led7"];
const INTERRUPT_ACTIONS: [&str; 5] = ["invoke", "post", "unpost", "enable", "disable"];

/// What the line reports, if a known monitor has printed it.
pub fn read(text: &str) -> Option<Report> {
    [call, interrupt, memory, leds, led, packet, serial, number].iter().find_map(|it| it(text))
}

fn hex(digits: &str) -> Option<Value> {
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    u32::from_str_radix(digits, 16).ok().filter(|_| is_plain).map(|it| Value::Integer(it.into()))
}

/// Such as `45:00:FF:`, as two arguments.
fn bytes(text: &str, separator: char) -> Option<Vec<(&'static str, Value)>> {
    let byte = |pair: &str| u8::from_str_radix(pair, 16).ok().filter(|_| pair.len() == 2);
    let bytes: Vec<u8> = text.split_terminator(separator).map(byte).collect::<Option<_>>()?;
    Some(vec![("length", Value::Integer(bytes.len() as i128)), ("bytes", Value::Bytes(bytes))])
}

/// `f:g: @ 0x0118 --(CALL)-> h`. Avrora's options leave out the stack, the site or the edge's kind.
fn call(text: &str) -> Option<Report> {
    let edge = |open, close| {
        let (before, rest) = text.split_once(open)?;
        Some((before, rest.split_once(close)?.1))
    };
    let entry = edge("--(", ")-> ").or_else(|| text.split_once("--> "));
    let exit = || edge("<-(", ")-- ").or_else(|| text.split_once("<-- "));
    let (phase, (before, target)) =
        entry.map(|it| (Phase::Enter, it)).or_else(|| Some((Phase::Exit, exit()?)))?;
    let (stack, mut arguments) = match before.trim_end().rsplit_once("@ 0x") {
        Some((stack, site)) => (stack.trim_end(), vec![("site", hex(site)?)]),
        None => (before.trim_end(), Vec::new()),
    };
    if !stack.is_empty() && !stack.ends_with(':') {
        return None;
    }
    let name = match Vec::from_iter(target.split_whitespace())[..] {
        [function] => function.into(),
        ["RST", _] => "vector_0".into(),
        [number, _] => {
            let number: u8 = number.strip_prefix('#')?.parse().ok()?;
            arguments.push(("number", Value::Integer(number.into())));
            // Avrora counts the reset as 1. avr-libc and our probes count it as 0.
            format!("vector_{}", number.checked_sub(1)?)
        }
        _ => return None,
    };
    Some((Point { phase: Some(phase), ..named(name) }, arguments))
}

/// `invoke interrupt: #16 (TIMER0 COMP)`, or `enable interrupts` for all of them.
fn interrupt(text: &str) -> Option<Report> {
    let (action, rest) = text.split_once(" interrupt")?;
    if !INTERRUPT_ACTIONS.contains(&action) {
        return None;
    } else if rest == "s" || rest.starts_with("s:") {
        return Some((named(format!("{action}_interrupts")), Vec::new()));
    }
    let (number, name) = rest.strip_prefix(": #")?.split_once('(')?;
    let number = Value::Integer(number.trim().parse::<u8>().ok()?.into());
    let arguments = vec![("number", number), ("name", Value::Text(name.strip_suffix(')')?.into()))];
    Some((named(format!("{action}_interrupt")), arguments))
}

/// `SRAM[127] <- a @ 59a`, all in hex.
fn memory(text: &str) -> Option<Report> {
    let (address, rest) = text.strip_prefix("SRAM[")?.split_once("] <- ")?;
    let (value, pc) = rest.split_once(" @ ")?;
    let arguments = vec![("address", hex(address)?), ("value", hex(value)?), ("pc", hex(pc)?)];
    Some((named("memory_write"), arguments))
}

fn is_on(word: &str) -> Option<Value> {
    matches!(word, "on" | "off").then(|| Value::Bool(word == "on"))
}

/// `off on  off`.
fn leds(text: &str) -> Option<Report> {
    let states: Vec<Value> = text.split_whitespace().map(is_on).collect::<Option<_>>()?;
    let is_group = (2..=LEDS.len()).contains(&states.len());
    is_group.then(|| (named("leds"), LEDS.into_iter().zip(states).collect()))
}

/// `Red: on`, from a LED that prints for itself.
fn led(text: &str) -> Option<Report> {
    let (colour, state) = text.split_once(": ")?;
    let state = is_on(state).filter(|_| ["Red", "Green", "Yellow", "Blue"].contains(&colour))?;
    Some((named("led"), vec![("colour", Value::Text(colour.into())), ("on", state)]))
}

/// `----> 00.0F.A7  0.660 ms`.
fn packet(text: &str) -> Option<Report> {
    let sent = text.strip_prefix("----> ").map(|rest| ("packet_sent", rest));
    let (name, rest) = sent.or_else(|| Some(("packet_received", text.strip_prefix("<==== ")?)))?;
    let (content, duration) = rest.split_once(' ').unwrap_or((rest, ""));
    let mut arguments = bytes(content, '.')?;
    if !duration.is_empty() {
        let ms: f64 = duration.strip_suffix("ms")?.trim().parse().ok()?;
        arguments.push(("duration_ms", Value::F64(ms.is_finite().then_some(ms)?)));
    }
    Some((named(name), arguments))
}

/// `UART: received 45:00:FF:`. It is the terminal that has received it, from the mote.
fn serial(text: &str) -> Option<Report> {
    let rest = text.strip_prefix("UART: ")?;
    let sound = rest.strip_prefix("received").map(|rest| ("serial_packet", rest));
    let (name, rest) =
        sound.or_else(|| Some(("serial_bad_packet", rest.strip_prefix("bad packet")?)))?;
    Some((named(name), bytes(rest.trim(), ':')?))
}

/// c-print does not mark hex, but pads it to 4 or 8 digits, and pads no decimal number.
fn number(text: &str) -> Option<Report> {
    let decimal = text.parse::<i64>().ok().filter(|number| number.to_string() == text);
    // Such as `DEAD` is an identifier.
    let is_hex = matches!(text.len(), 4 | 8)
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'))
        && text.bytes().any(|byte| byte.is_ascii_digit());
    let value = decimal.map(|it| Value::Integer(it.into())).or(hex(text).filter(|_| is_hex))?;
    Some((named("print"), vec![("value", value), ("text", Value::Text(text.into()))]))
}
