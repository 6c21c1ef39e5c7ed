//! Puts into words what a search says besides its verdict.

use crate::model::Model;
use crate::spin::{Question, Search};
use motetrace_events::{Notice, Severity};
use motetrace_nesc::Position;
use motetrace_nesc::syntax::tree::Name;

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
    at.map(|at| format!(" (at {})", model.files.place(*at))).unwrap_or_default()
}

/// A field that no honest packet has as the annotation says. The intruder may then be too weak.
fn misdeclared(model: &Model, is_sealed: bool, name: &Name) -> (String, String) {
    let field = format!("the field at {}", model.files.place(name.at));
    if is_sealed {
        let help = format!("{field} must be just what one call of a declared `encrypt` covers");
        return (format!("no node ever seals `{name}`"), help);
    }
    (
        format!("the annotation computes `{name}` otherwise than any node does"),
        format!("mend {field}"),
    )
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
        "disagrees" | "unsealed" if !search.remarks.contains(&("agrees".into(), *subject)) => {
            Some(misdeclared(model, what == "unsealed", &model.tables.fields.get(*subject)?.0))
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
    let mut remarks = search.remarks.clone();
    // One link says it for all.
    let mut is_told = false;
    remarks.retain(|it| it.0 != "full" || !std::mem::replace(&mut is_told, true));
    remarks.iter().filter_map(|(what, subject)| note(model, lines, what, *subject)).collect()
}

fn note(model: &Model, lines: &[Position], what: &str, subject: usize) -> Option<Notice> {
    let (message, help) = match what {
        "full" => {
            let [from, to] =
                model.tables.links.get(subject)?.map(|it| &model.tables.nodes[it].name);
            let note =
                format!("the link from {from} to {to} can overflow, and then its sender waits");
            let slots = model.bounds.slots + 1;
            let help = format!("to let more packets be under way, write `bound slots {slots};`");
            return Some(Severity::Note.notice(note).help(help));
        }
        "undeclared" => (
            format!("a packet of AM type {subject} is no declared message, and so is never forged"),
            "declare it with `message`, or check the constant fields of one that is",
        ),
        "derived" => (
            "a key is derived from bytes that the intruder has not seen, and nothing else".into(),
            "that is safe only if they are secret; declare what can be guessed as `public`",
        ),
        "clock" => (
            format!("a clock is read{}, and time stands at 0 here", place(model, lines, subject)),
            "what the application does at other times is not verified",
        ),
        _ => return None,
    };
    Some(Severity::Warning.notice(message).help(help))
}
