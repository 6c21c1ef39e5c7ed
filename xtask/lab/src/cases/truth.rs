//! What counts as each case's bug. It is judged by values that probes read, never by the trace, and
//! by the same rule in both versions.

use super::Case;
use super::watch::Hit;
use motetrace_events::Phase::{Enter, Exit};
use std::collections::{HashMap, HashSet, VecDeque};
use xtask::Result;

const RECEIVER: u16 = 0;

pub fn probes(case: Case) -> &'static [&'static str] {
    match case {
        Case::Overflow => &["acknowledge", "handle_ack"],
        Case::WrongAck => &["from_node", "radio_load", "radio_send"],
        Case::Refill => &["batches_filled", "take_batch"],
    }
}

/// For each bug, the hit at which it began, and that at which the firmware did the wrong thing.
pub fn wrong_steps(case: Case, hits: &[Hit]) -> Result<Vec<[&Hit; 2]>> {
    match case {
        Case::Overflow => Ok(Vec::from_iter(first_misread_number(hits)?.map(|hit| [hit; 2]))),
        Case::WrongAck => Ok(misaddressed_acks(hits)?.into_iter().map(|hit| [hit; 2]).collect()),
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

/// The task finds a later batch in the buffer than the next one. That began when the lost batch
/// was put there.
fn reads_after_refill(hits: &[Hit]) -> Result<Vec<[&Hit; 2]>> {
    let (mut next, mut fills, mut wrong) = (0, HashMap::new(), Vec::new());
    for hit in hits {
        match hit.place() {
            ("batches_filled", _) => _ = fills.insert(hit.number("value")? - 1, hit),
            ("take_batch", Some(Exit)) => {
                let number = hit.number("return")?;
                if number > next {
                    wrong.push([*fills.get(&next).ok_or("a lost batch was never filled")?, hit]);
                }
                next = number + 1;
            }
            _ => {}
        }
    }
    Ok(wrong)
}
