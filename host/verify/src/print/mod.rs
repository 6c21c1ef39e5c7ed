//! Fills the files in `templates/`.

mod code;
mod promela;

use crate::model::{Kind, Model, row};
use motetrace_nesc::program::{Body, INITIALISER};
use motetrace_nesc::{Hook, Position};

pub struct Printed {
    /// The name and the text of each.
    pub files: [(&'static str, String); 3],
    /// The application's lines, which the runtime numbers from 1.
    pub lines: Vec<Position>,
}

/// Puts each text in place of its `{{name}}`.
fn fill(template: &str, slots: &[(&str, String)]) -> String {
    let mut parts = template.split("{{");
    let mut text = parts.next().unwrap_or_default().to_string();
    for part in parts {
        let (name, rest) = part.split_once("}}").unwrap_or((part, ""));
        text.extend(slots.iter().filter(|slot| slot.0 == name).map(|slot| &*slot.1).chain([rest]));
    }
    text
}

/// A table ends with zeros.
fn table<T: std::fmt::Display>(rows: impl IntoIterator<Item = T>, end: &str) -> String {
    String::from_iter(rows.into_iter().map(|row| format!("    {row},\n"))) + &format!("    {end}\n")
}

fn hook_rows(hook: &Hook) -> impl Iterator<Item = String> {
    let Hook { function, kind, is_early, is_timed, guard, count } = hook;
    let kind = format!("MT_{}", kind.to_uppercase());
    (0..*count).map(move |it| {
        row! {
            kind: kind,
            function: function,
            guard: guard,
            argument: it,
            is_early: is_early,
            is_timed: is_timed,
        }
    })
}

pub fn print(model: &Model) -> Printed {
    let Model { program, memory, tables, bounds, .. } = model;
    let mut printer = code::Printer::new(model);
    let used =
        || program.functions.iter().enumerate().filter(|(_, it)| !matches!(it.body, Body::Unused));
    let functions = Vec::from_iter(used().map(|(number, _)| printer.function(number))).join("\n");
    let mut called = printer.pointed_at;
    called.extend(model.hooks.iter().flat_map(|hook| [hook.function, hook.guard]));
    called.extend(program.tasks.iter().chain(&tables.observers).chain([&INITIALISER]));
    let cases = used().filter(|(number, _)| called.contains(number)).map(|(number, function)| {
        let count = function.parameters;
        let arguments = Vec::from_iter((0..count).map(|it| format!("a[{it}]"))).join(", ");
        format!("    case {number}: if (count < 0 || count == {count}) return f{number}({arguments}); break;\n")
    });
    let hooks = Vec::from_iter(model.hooks.iter().flat_map(hook_rows));
    let nodes = tables.nodes.iter().map(|it| {
        row! {
            name: format!("\"{}\"", it.name),
            id: it.id,
            is_hostile: it.is_hostile,
        }
    });
    let claims = model.claims.iter().map(|it| {
        row! {
            first_fact: it.first_fact,
            facts: it.facts.len(),
            is_live: it.kind == Kind::Liveness,
            is_of_checks: it.kind == Kind::Checks,
            times_captures: it.facts.iter().any(|it| it.is_of_intruder),
        }
    });
    let sizes = [
        ("nodes", tables.nodes.len().to_string()),
        ("links", tables.links.len().to_string()),
        ("slots", bounds.slots.to_string()),
        ("page", promela::page(model).to_string()),
        ("hooks", hooks.len().to_string()),
        ("has_interrupts", u8::from(bounds.has_interrupts).to_string()),
        ("queue", bounds.queue.to_string()),
        ("data_bytes", memory.bytes.to_string()),
        ("max_payload", tables.max_payload.to_string()),
    ];
    let slots = [
        ("nodes", table(nodes, "{0}")),
        ("links", table(tables.links.iter().map(|[from, to]| format!("{{{from}, {to}}}")), "{0}")),
        (
            "objects",
            table(
                memory.objects.iter().zip(&program.objects).map(|(at, it)| {
                    format!("{{{}, {}, {}}}", at.start, at.len(), u8::from(it.is_persistent))
                }),
                "{0}",
            ),
        ),
        ("tasks", table(&program.tasks, "0")),
        ("hooks", table(&hooks, "{0}")),
        ("keys", table(&tables.keys, "{0}")),
        ("fields", table(tables.fields.iter().map(|it| &it.1), "{0}")),
        ("messages", table(&tables.messages, "{0}")),
        ("protocol", table(tables.protocol.iter().map(|message| message + 1), "0")),
        ("facts", table(&tables.facts, "{0}")),
        ("objectives", table(claims, "{0}")),
        ("assumptions", table(&tables.assumptions, "0")),
        ("values", table(tables.values.iter().copied().map(code::constant), "0")),
        ("bounds", bounds.row.clone()),
        ("prototypes", used().map(|(number, it)| code::signature(number, it) + ";\n").collect()),
        ("functions", functions),
        ("cases", cases.collect()),
    ];
    let files = [
        ("sizes.h", fill(include_str!("../../templates/sizes.h.in"), &sizes)),
        ("program.c", fill(include_str!("../../templates/program.c.in"), &slots)),
        ("model.pml", promela::print(model)),
    ];
    Printed { files, lines: printer.lines }
}
