//! What counts as each case's bug. It is judged by values that probes read, never by the trace, and
//! by the same rule in both versions.

use super::Case;
use super::watch::Hit;
use motetrace_events::Phase::{Enter, Exit};
use std::collections::{HashSet, VecDeque};
use xtask::Result;

const RECEIVER: u16 = 0;

pub fn probes(case: Case) -> &'static [&'static str] {
    match case {
        Case::Overflow => &["acknowledge", "handle_ack"],
        Case::WrongAck => &["from_node", "radio_load", "radio_send"],
        Case::Refill => &["take_batch"],
    }
}

/// The hits at which the firmware did the wrong thing.
pub fn wrong_steps(case: Case, hits: &[Hit]) -> Result<Vec<&Hit>> {
    match case {
        Case::Overflow => first_misread_number(hits).map(Vec::from_iter),
        Case::WrongAck => misaddressed_acks(hits),
        Case::Refill => reads_after_refill(hits),
    }
}

/// The sender takes an acknowledgement to have a number that the receiver never put into one.
fn first_misread_number(hits: &[Hit]) -> Result<Option<&Hit>> {
    let mut acknowledged = HashSet::new();
    for hit in hits {
        match hit.place() {
            ("acknowledge", Some(Enter)) => _ = acknowledged.insert(hit.number("number")?),
            ("handle_ack", Some(Enter)) if !acknowledged.contains(&hit.number("number")?) => {
                return Ok(Some(hit));
            }
            _ => {}
        }
    }
    Ok(None)
}

/// Each packet that the receiver takes in is owed one acknowledgement, in the same order.
fn misaddressed_acks(hits: &[Hit]) -> Result<Vec<&Hit>> {
    let (mut owed, mut is_misaddressed, mut wrong) = (VecDeque::new(), false, Vec::new());
    for hit in hits.iter().filter(|hit| hit.node == RECEIVER) {
        match hit.place() {
            // The start-up code writes 0, which is no sender's id.
            ("from_node", _) => owed.extend(Some(hit.number("value")?).filter(|&id| id != 0)),
            ("radio_load", Some(Enter)) => {
                is_misaddressed = owed.pop_front() != Some(hit.number("to")?);
            }
            ("radio_send", Some(Exit)) if is_misaddressed && hit.number("return")? != 0 => {
                wrong.push(hit);
            }
            _ => {}
        }
    }
    Ok(wrong)
}

/// The task finds a later batch in the buffer than the next one.
fn reads_after_refill(hits: &[Hit]) -> Result<Vec<&Hit>> {
    let (mut next, mut wrong) = (0, Vec::new());
    for hit in hits.iter().filter(|hit| hit.place() == ("take_batch", Some(Exit))) {
        let number = hit.number("return")?;
        if number > next {
            wrong.push(hit);
        }
        next = number + 1;
    }
    Ok(wrong)
}
