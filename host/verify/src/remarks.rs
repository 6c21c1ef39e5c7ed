//! Puts into words what a search says besides its verdict.

use crate::model::Model;
use crate::spin::{Question, Search};
use motetrace_events::{Notice, Severity};
use motetrace_nesc::Position;

const NARROW: &str =
    "narrow the search: fewer `bound firings`, `intruder injections`, nodes or values";

/// Each way in which the runtime gives up a run: its word, the cause and the fix.
const CUTS: [(&str, &str, &str); 14] = [
    (
        "broken",
        "a run fails a check, and is not followed from there",
        "mend what `checks` shows first",
    ),
    (
        "held",
        "`bound firings` or `assume` ends runs that would go on",
        "an objective that waits for something needs endless runs; leave those out",
    ),
    (
        "stack",
        "calls nest more than 200 deep, or their variables take more than 8 kB",
        "look for a recursion that does not end",
    ),
    (
        "endless",
        "a step does not end within 2,000,000 rounds and calls",
        "look for a loop that waits; one that waits for an interrupt needs a model",
    ),
    (
        "choices",
        "one step makes more than 4,096 choices",
        "look for a loop that waits for an interrupt, which needs a model, or for a random number",
    ),
    (
        "steps",
        "more than 30,000 steps lead on from one state",
        "give fields, `sensor` and `random` fewer values",
    ),
    (
        "knowledge",
        "the intruder knows more than 16 kB",
        "bound the runs, as with `bound firings 2;`",
    ),
    (
        "names",
        "ciphers or MACs are too short to stay different",
        "give them more bytes, for the verifier at least",
    ),
    (
        "long",
        "a key, a MAC's input or a cipher has more than 255 bytes",
        "check the roles of the function's parameters",
    ),
    ("traffic", "one step sends and receives more than 16 packets", "send fewer at once"),
    (
        "fresh",
        "a node takes more than 255 fresh random numbers",
        "bound the runs, as with `bound firings 2;`",
    ),
    ("guard", "the condition of a model's function fails a check", "mend the model"),
    (
        "formula",
        "SPIN cannot translate the formula within --time",
        "split it into several objectives",
    ),
    ("interrupted", "it was interrupted", "to bound it beforehand, give --time"),
];

fn place(model: &Model, lines: &[Position], line: usize) -> String {
    let at = lines.get(line.wrapping_sub(1));
    at.map(|at| format!(" (at {}:{})", model.files.name(*at), at.line)).unwrap_or_default()
}

/// Why a search that has found nothing proves nothing, and what to do about it.
pub fn doubt(
    model: &Model,
    lines: &[Position],
    search: &Search,
    question: &Question,
    memory: u64,
) -> Option<(String, String)> {
    let limit = |what: String, option: &str| {
        Some((
            format!("the search has reached its limit of {what}"),
            format!("raise {option}, or {NARROW}"),
        ))
    };
    let told = search.remarks.iter().find_map(|(what, subject)| match &**what {
        "time" => limit(format!("{} s", question.time.as_secs_f64()), "--time"),
        "memory" => limit(format!("{memory} MB"), "--memory"),
        "depth" => limit(format!("{} steps", question.depth), "--depth"),
        "disagrees" if !search.remarks.contains(&("agrees".into(), *subject)) => {
            let (name, _) = model.tables.fields.get(*subject)?;
            let cause = format!("the annotation computes `{name}` otherwise than any node does, so the intruder may be too weak");
            Some((cause, format!("mend the field at {}:{}", model.files.name(name.at), name.at.line)))
        }
        "unsealed" if !search.remarks.contains(&("agrees".into(), *subject)) => {
            let (name, _) = model.tables.fields.get(*subject)?;
            let help = format!("the field at {}:{} must be just what one call of a declared `encrypt` covers", model.files.name(name.at), name.at.line);
            Some((format!("no node ever seals `{name}`"), help))
        }
        what => {
            let (_, cause, help) = CUTS.iter().find(|cut| cut.0 == what)?;
            Some((format!("{cause}{}", place(model, lines, *subject)), (*help).into()))
        }
    });
    let untold = || {
        (
            "SPIN says that the search is not complete".into(),
            "--keep leaves the model to look at".into(),
        )
    };
    let unborn = || {
        ("no state is left after the boot".into(), "an `assume` must be true from the start".into())
    };
    told.or_else(|| search.is_incomplete.then(untold))
        .or_else(|| search.combinations.is_empty().then(unborn))
}

/// What the user should know of the bounds, whatever the verdict.
pub fn notes(model: &Model, lines: &[Position], search: &Search) -> Vec<Notice> {
    let mut is_told = false;
    let notes = search.remarks.iter().filter_map(|(what, subject)| match &**what {
        "full" if !std::mem::replace(&mut is_told, true) => {
            let [from, to] = model.tables.links.get(*subject)?.map(|node| &model.tables.nodes[node].name);
            let note = Severity::Note.notice(format!("the link from {from} to {to} can overflow, and then its sender waits"));
            Some(note.help(format!("to let more packets be under way, write `bound slots {};`", model.bounds.slots + 1)))
        }
        "undeclared" => {
            let message = format!("a packet of AM type {subject} is no declared message, so the intruder can only drop and replay it");
            Some(Severity::Warning.notice(message).help("declare it with `message`, check the constant fields of one that is, or write `intruder none;`"))
        }
        "derived" => {
            let message = "the application derives a key from bytes that the intruder has not seen, and under no key that it lacks";
            Some(Severity::Warning.notice(message).help("that is safe only if they are secret; declare those that can be guessed as `public`"))
        }
        "clock" => {
            let message = format!("the application reads a clock{}, and time stands at 0 here", place(model, lines, *subject));
            Some(Severity::Warning.notice(message).help("what it does at other times is not verified"))
        }
        _ => None,
    });
    notes.collect()
}
