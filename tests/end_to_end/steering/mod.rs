//! From a back end's request to the action on the mote, and back.

mod actions;
mod builds;
mod delivery;
mod ports;
mod wire;

use crate::program::Folder;
use motetrace_events::{Kind, Node, Output, Request, Step, Value};
use motetrace_lab::Firmware;
use motetrace_pipeline::{BackEnd, Destination, Network, Pace, Simulation, Through, View};
use std::io;
use std::sync::atomic::AtomicBool;
use xtask::c::Build;

fn program(file: &str) -> Build {
    Build::new(&format!("tests/end_to_end/steering/{file}"))
}

fn steered() -> Build {
    program("steered.c").with("STEERING", "on")
}

fn set(variable: &str, value: Value) -> Step {
    Step::Set { variable: variable.into(), value }
}

fn call(handler: &str, arguments: &[Value]) -> Step {
    Step::Call { handler: handler.into(), arguments: arguments.into() }
}

fn switch(group: &str, on: bool) -> Step {
    Step::Switch { group: group.into(), on }
}

/// For node 1, at any safe point.
fn action(name: &str, steps: &[Step]) -> Request {
    Request { node: Node::Id(1), action: name.into(), steps: steps.into(), safe_point: None }
}

fn at(safe_point: &str, request: Request) -> Request {
    Request { safe_point: Some(safe_point.into()), ..request }
}

/// A back end that makes each request once it has seen so many items.
#[derive(Default)]
struct Script {
    planned: Vec<(usize, Request)>,
    items: usize,
    /// It is done at a line that has this.
    until: Option<&'static str>,
    is_done: bool,
}

impl Script {
    /// All at the first item, which is the boot.
    fn at_once(requests: impl IntoIterator<Item = Request>) -> Self {
        Self::new(requests.into_iter().map(|request| (1, request)))
    }

    fn new(planned: impl IntoIterator<Item = (usize, Request)>) -> Self {
        Self { planned: planned.into_iter().collect(), ..Self::default() }
    }
}

impl BackEnd for Script {
    fn take(&mut self, output: &Output, _: &mut Vec<Output>) {
        self.items += usize::from(matches!(output, Output::Item(_)));
        self.is_done |=
            self.until.zip(line(output)).is_some_and(|(part, line)| line.contains(part));
    }

    fn requests(&mut self) -> Vec<Request> {
        let due = self.planned.extract_if(.., |(items, _)| *items <= self.items);
        due.map(|(_, request)| request).collect()
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}

/// The items and notices of a run.
#[derive(Debug, Default, PartialEq)]
struct Shown(Vec<Output>);

impl View for Shown {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.0.extend(line(output).map(|_| output.clone()));
        Ok(())
    }
}

/// As in `steer fix done` or `! the message; its help`.
fn line(output: &Output) -> Option<String> {
    let spelled = |value: &Value| match value {
        Value::Integer(value) => format!(" {value}"),
        Value::Bool(value) => format!(" {value}"),
        Value::F32(value) => format!(" {value}"),
        Value::Text(value) => format!(" {value}"),
        other => format!(" {other:?}"),
    };
    match output {
        Output::Item(item) => Some(match &item.kind {
            Kind::Event(event) => {
                event.point.name.clone() + &String::from_iter(event.values.iter().map(spelled))
            }
            other => format!("{other:?}"),
        }),
        Output::Notice(notice) => {
            Some(format!("! {}; {}", notice.message, notice.help.as_deref().unwrap_or_default()))
        }
        _ => None,
    }
}

impl Shown {
    /// The lines that start with one of these.
    fn lines(&self, starts: &[&str]) -> Vec<String> {
        let is_wanted = |line: &String| starts.iter().any(|start| line.starts_with(start));
        self.0.iter().filter_map(line).filter(is_wanted).collect()
    }

    /// The values of the last `state`, after its tick.
    fn last_state(&self) -> String {
        self.lines(&["state"]).last().unwrap().splitn(3, ' ').nth(2).unwrap().into()
    }

    #[track_caller]
    fn assert_says(&self, part: &str) {
        let notices = self.lines(&["!"]);
        assert!(notices.iter().any(|line| line.contains(part)), "no `{part}` in {notices:#?}");
    }
}

/// A simulation of node 1, which is saved as `run.mcap`.
struct Bench {
    folder: Folder,
    simulation: Simulation,
}

impl Bench {
    /// `keys` go into the node's section.
    fn new(firmware: &Firmware, keys: &str, milliseconds: u64) -> Self {
        let folder = Folder::empty();
        folder.copy(&firmware.path, "mote.elf");
        folder.write("net.toml", format!("image = 'mote.elf'\n[[node]]\nid = 1\n{keys}"));
        let path = folder.path("run.mcap");
        let simulation = Simulation {
            network: Network::load(&folder.path("net.toml"), None).unwrap(),
            duration: Some(crate::ms(milliseconds)),
            seed: 0,
            pace: Pace::Fast,
            destination: Some(Destination { path, overwrite: true, rotation: None }),
            options: Default::default(),
            steer: true,
        };
        Self { folder, simulation }
    }

    fn run(&self, mut script: Script) -> Shown {
        let (mut shown, program) = (Shown::default(), motetrace_lab::program("motetrace-sim"));
        let view = &mut Through::new(&mut script, &mut shown);
        self.simulation.run_on(&program.unwrap(), view, &AtomicBool::new(false)).unwrap();
        shown
    }
}
