//! `lts slice`.

use super::model::Choice;
use super::output::{self, Format, Notation, Page, Writing, counted, joined};
use super::sizes::{describe, name, row};
use motetrace_lts::Encoding;
use serde_json::json;
use std::process::ExitCode;

/// Show a process as slice models: what each action does to each bit of its state
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  motetrace lts slice oven.lts --process VALVE --reduce -o valve.dot"
)]
#[command(mut_arg("output", |it| it.help("Also write a .dot file with their picture, or an .aut file with their product")))]
pub struct Arguments {
    /// How a state becomes bits
    #[arg(long, value_enum, default_value_t = Code::OneHot)]
    encoding: Code,
    /// Leave out of each slice the actions that do not concern it
    #[arg(long)]
    reduce: bool,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    writing: Writing,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Code {
    /// A bit for each state
    OneHot,
    /// The bits of each state's number
    Binary,
}

impl From<Code> for Encoding {
    fn from(code: Code) -> Self {
        match code {
            Code::OneHot => Self::OneHot,
            Code::Binary => Self::Binary,
        }
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { encoding, reduce, format, choice, writing } = arguments;
    let (notation, graph) = (writing.notation()?, choice.system()?.graph()?);
    let mut model = graph.slices(encoding.into())?;
    if reduce {
        model = model.reduce()?;
    }
    let is_printed = match notation {
        Some(Notation::Dot) => writing.write(&model.to_dot())?,
        Some(Notation::Aut) => writing.write(&model.compose()?.to_aut())?,
        None => false,
    };
    if is_printed {
        return Ok(ExitCode::SUCCESS);
    }
    let (mut page, count) = (Page::new(format.format), model.slices.len());
    page.text(format!("{}: {}, {}", graph.name(), describe(graph.size()), counted(count, "slice")));
    page.object(row(&graph, graph.size()));
    let mut rows = vec![["slice", "starts", "00", "01", "10", "11"].map(String::from)];
    for slice in &model.slices {
        let sets = slice
            .sets
            .each_ref()
            .map(|set| Vec::from_iter(set.iter().map(|it| &*model.names[*it as usize])));
        let (initial, [a, b, c, d]) = (u8::from(slice.initial), &sets);
        page.object(json!({ "kind": "slice", "name": slice.name, "initial": initial, "00": a, "01": b, "10": c, "11": d }));
        let [a, b, c, d] = sets.map(|set| if set.is_empty() { "-".into() } else { set.join(" ") });
        rows.push([slice.name.clone(), initial.to_string(), a, b, c, d]);
    }
    page.table("", &[], &rows);
    let unconstrained = model.unconstrained();
    if !unconstrained.is_empty() {
        page.text(format!("always possible, and in no slice: {}", unconstrained.join(" ")));
    }
    let fields =
        json!({ "slices": count, "encoding": name(encoding), "unconstrained": unconstrained });
    page.finish(None, joined(output::size(graph.size()), fields))
}
