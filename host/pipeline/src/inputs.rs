//! Turns a node's `input` into the simulator's timed changes.

use crate::Error;
use motetrace_boards::Chip;
use motetrace_flash::Deployment;
use motetrace_flash::deployment::{Section, Stimulus};
use motetrace_sim_messages::{Input, Mote};

/// A start bit, eight of data and a stop bit, at one baud.
const BYTE_NS: u64 = 10_000_000_000;

/// Bytes follow each other at `baud`, and wait for those of an earlier entry.
pub fn read(
    deployment: &Deployment,
    node: &Section,
    mote: &Mote,
    baud: u32,
) -> Result<Vec<(u64, Input)>, Error> {
    if node.input.is_empty() {
        return Ok(Vec::new());
    }
    let chip = Chip::find(&mote.mcu)?;
    let mut entries = Vec::from_iter(&node.input);
    entries.sort_by_key(|entry| entry.get_ref().at);
    let (mut inputs, mut line_free_ns) = (Vec::new(), 0);
    for entry in entries {
        let (at_ns, stimulus) = (entry.get_ref().at.ns, deployment.stimulus(entry)?);
        if let Some(message) = objection(&stimulus, &mote.mcu, &chip) {
            return Err(deployment.at(entry.span(), message).into());
        }
        match stimulus {
            Stimulus::Voltage { channel, millivolts } => {
                inputs.push((at_ns, Input::Voltage { channel, millivolts }));
            }
            Stimulus::Level { port, bit, high } => {
                inputs.push((at_ns, Input::Level { port, bit, high }))
            }
            Stimulus::Bytes(bytes) => {
                line_free_ns = at_ns.max(line_free_ns);
                for &byte in bytes {
                    line_free_ns = line_free_ns.saturating_add(BYTE_NS / u64::from(baud.max(1)));
                    inputs.push((line_free_ns, Input::Byte(byte)));
                }
            }
        }
    }
    Ok(inputs)
}

fn objection(stimulus: &Stimulus, mcu: &str, chip: &Chip) -> Option<String> {
    let (ports, channels) = (&chip.ports, chip.adc_inputs);
    match *stimulus {
        Stimulus::Voltage { channel, .. } if channel >= channels => {
            Some(format!("the {mcu} has no ADC{channel}; write `adc` from 0 to {}", channels - 1))
        }
        Stimulus::Level { port, .. } if !ports.contains(port) => {
            Some(format!("the {mcu} has no port {port}; use a pin of one of the ports {ports}"))
        }
        _ => None,
    }
}
