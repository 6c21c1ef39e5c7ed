//! Turns what the runtime shows of a trail into the user's own terms.

mod failures;
mod packets;

use crate::model::{Claim, FAULTS, Kind, Model};
use motetrace_events::{Event, Executed, Item, Mark, Move, Node, Point, Scenario, Stroke, Value};
use motetrace_nesc::Position;
use packets::Packet;
use std::sync::Arc;

/// So many lead up to the end, whatever they do.
const LAST_STATEMENTS: usize = 12;
const BOOTS: &str = "boots";

pub struct Trace {
    pub scenario: Scenario,
    /// What the run comes to.
    pub reason: String,
}

struct Reader<'a> {
    model: &'a Model<'a>,
    lines: &'a [Position],
    claim: &'a Claim,
    scenario: Scenario,
    /// The move that is being read.
    now: Move,
    /// The line that runs.
    line: Option<Position>,
    interrupts: usize,
    /// What the environment has started, until that comes to the application.
    started: Option<String>,
    /// Each packet that was sent and has not arrived: its sender, its text, and the number of its move.
    under_way: Vec<(usize, String, usize)>,
    facts: Option<u32>,
    failure: Option<String>,
}

pub fn read(model: &Model, lines: &[Position], claim: &Claim, shown: &str) -> Trace {
    let nodes = model.tables.nodes.iter().filter(|it| !it.is_hostile).map(|it| it.name.clone());
    let actors = nodes.chain(model.bounds.has_intruder.then(|| "Intruder".into())).collect();
    let scenario = Scenario { actors, ..Scenario::default() };
    let (now, under_way) = (Move::default(), Vec::new());
    let mut reader = Reader {
        model,
        lines,
        claim,
        scenario,
        now,
        line: None,
        interrupts: 0,
        started: None,
        under_way,
        facts: None,
        failure: None,
    };
    for line in shown.lines() {
        if line.contains("START OF CYCLE") {
            reader.end_move();
            reader.scenario.cycle = Some(reader.number());
        }
        reader.take(&Vec::from_iter(line.split(' ')));
    }
    reader.finish()
}

impl Reader<'_> {
    /// A node that is the intruder's has no place of its own.
    fn actor(&self, node: Option<usize>) -> usize {
        let (actors, name) = (
            &self.scenario.actors,
            node.and_then(|it| self.model.tables.nodes.get(it)).map(|it| &it.name),
        );
        actors.iter().position(|it| Some(it) == name).unwrap_or(actors.len().saturating_sub(1))
    }

    fn take(&mut self, words: &[&str]) -> Option<()> {
        let number = |place: usize| words.get(place)?.parse::<usize>().ok();
        let (model, lines) = (self.model, self.lines);
        let (function, line) = (
            || model.program.functions.get(number(1)?),
            |place| lines.get(number(place)?.wrapping_sub(1)).copied(),
        );
        match *words.first()? {
            "@step" => self.end_move(),
            "@on" => self.now.actor = self.actor(number(1)),
            "@boot" if self.now.title != "reboots" => {
                self.begin(number(1), BOOTS, "boot");
            }
            "@fault" => {
                let verbs =
                    [("crash", "crashes"), ("reboot", "reboots"), ("capture", "is captured")];
                let (fault, verb) = verbs
                    .into_iter()
                    .find(|it| number(2).and_then(|fault| FAULTS.get(fault)) == Some(&it.0))?;
                self.begin(number(1), verb, fault);
                self.note(Stroke::Hostile, verb.into());
            }
            "@rest" => {
                self.now.title = "nothing more happens".into();
                self.note(Stroke::Outcome, "nothing more happens anywhere".into());
            }
            "@changed" => self.statement()?.matters = true,
            "@hook" => {
                self.started = function().map(|it| {
                    format!("{}: {}", it.component.as_deref().unwrap_or_default(), it.name)
                })
            }
            "@task" => {
                if self.now.title.is_empty() {
                    self.now.title = format!("task {}", function()?.name);
                    self.note(Stroke::Plain, self.now.title.clone());
                }
                self.event(&function()?.name, Some(function()?.at), vec![]);
            }
            "@enter" => self.enter(&function()?.name, function()?.at),
            "@act" => {
                self.statement()?.matters |= !function()?.is_wiring;
                let verb = if function()?.is_wiring { "call" } else { "post" };
                self.event(
                    verb,
                    self.line,
                    vec![("name".into(), Value::Text(function()?.name.as_str().into()))],
                );
            }
            "@line" => {
                self.line = line(1);
                self.push()?;
            }
            "@back" => self.line = line(1),
            "@wrote" => {
                let hex = words.get(2)?;
                let bytes = (0..hex.len())
                    .step_by(2)
                    .filter_map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok());
                self.effect(model.memory.written(
                    &model.program,
                    number(1)? as u32,
                    &Vec::from_iter(bytes),
                )?);
            }
            "@interrupt" => {
                self.effect("interrupted".into());
                (self.interrupts, self.line) = (self.interrupts + 1, None);
            }
            "@resume" => {
                (self.interrupts, self.line) = (self.interrupts.saturating_sub(1), line(1))
            }
            "@packet" => self.packet(&Packet::read(&words[1..])?),
            "@fail" => {
                let cause = failures::failure(
                    model,
                    words.get(1)?,
                    words.get(3)?.parse().ok()?,
                    words.get(4)?.parse().ok()?,
                );
                self.line = line(2);
                self.effect(cause.clone());
                self.note(Stroke::Outcome, cause.clone());
                let place = self.line.map_or("in a model or in the annotation".into(), |at| {
                    format!("at {}", model.files.place(at))
                });
                self.failure = Some(format!("{cause} {place}"));
            }
            "@facts" => self.facts(number(1)? as u32),
            _ => {}
        }
        None
    }

    fn begin(&mut self, node: Option<usize>, verb: &str, event: &str) {
        self.end_move();
        (self.now.actor, self.now.title) = (self.actor(node), verb.into());
        self.event(event, None, vec![]);
    }

    /// That of the move that is being read.
    fn number(&self) -> usize {
        if self.now.title == BOOTS {
            0
        } else {
            self.scenario.moves.last().map_or(0, |it| it.number) + 1
        }
    }

    fn end_move(&mut self) {
        if let Some(started) = self.started.take().filter(|_| self.now.title.is_empty()) {
            self.now.marks.insert(
                0,
                Mark {
                    from: self.now.actor,
                    to: self.now.actor,
                    stroke: Stroke::Plain,
                    text: started.clone(),
                },
            );
            self.now.title = started;
        }
        let mut done = Move { number: self.number(), ..std::mem::take(&mut self.now) };
        if done.title == BOOTS && done.marks.is_empty() {
            done.statements.iter_mut().for_each(|it| it.matters = false);
        }
        self.scenario.moves.extend((!done.title.is_empty()).then_some(done));
        (self.line, self.interrupts) = (None, 0);
    }

    fn note(&mut self, stroke: Stroke, text: String) {
        self.now.marks.push(Mark { from: self.now.actor, to: self.now.actor, stroke, text });
    }

    fn enter(&mut self, name: &str, at: Position) {
        match self.started.take() {
            Some(_) if self.interrupts > 0 => {
                self.note(Stroke::Plain, format!("interrupted by {name}"))
            }
            Some(_) if self.now.title.is_empty() => {
                self.now.title = name.into();
                self.note(Stroke::Plain, name.into());
            }
            _ => {}
        }
        self.event(name, Some(at), vec![]);
    }

    fn push(&mut self) -> Option<()> {
        let (files, at) = (self.model.files, self.line?);
        let (location, text) = (files.location(at), files.line(at).trim().to_string());
        // The parts of one line, and the rounds of a loop on it, are shown as one.
        if self
            .now
            .statements
            .last()
            .is_none_or(|it| it.location != location || it.depth != self.interrupts)
        {
            self.event(
                "statement",
                Some(at),
                vec![("text".into(), Value::Text(text.as_str().into()))],
            );
            self.now.statements.push(Executed {
                location,
                text,
                depth: self.interrupts,
                ..Executed::default()
            });
        }
        Some(())
    }

    /// The one that runs. It is listed again if others have come since.
    fn statement(&mut self) -> Option<&mut Executed> {
        self.push()?;
        self.now.statements.last_mut()
    }

    fn effect(&mut self, text: String) {
        if let Some(statement) = self.statement() {
            statement.matters = true;
            statement.effects.push(text);
        }
    }

    fn packet(&mut self, packet: &Packet) {
        let (text, (stroke, fate)) = (packet.text(), packet.fate());
        let (from, to, name) = (
            self.actor(packet.from),
            self.actor(packet.to),
            packet.content.first().copied().unwrap_or_default(),
        );
        if packet.verb == "send" {
            let target = self
                .model
                .tables
                .nodes
                .iter()
                .find(|it| it.id == packet.destination)
                .map(|it| it.name.clone());
            let target = target.unwrap_or(if packet.destination == 0xFFFF {
                "all".into()
            } else {
                packet.destination.to_string()
            });
            self.now.title = format!("sends {name} to {target}");
            self.note(Stroke::Plain, format!("to {target}: {text}"));
            self.under_way.push((from, text, self.scenario.moves.len()));
        } else {
            // Its arrow says all that the row of its sending would.
            let sent = self
                .under_way
                .iter()
                .position(|it| it.0 == from && (it.1 == text || packet.verb == "corrupt"));
            if let Some((_, _, earlier)) = sent.map(|it| self.under_way.remove(it))
                && let Some(earlier) = self.scenario.moves.get_mut(earlier)
                && let Some(mark) = earlier.marks.iter_mut().find(|it| it.text.starts_with("to "))
            {
                mark.text.clone_from(&earlier.title);
            }
            if self.now.title.is_empty() {
                let verb = if stroke == Stroke::Lost { "does not get" } else { "receives" };
                (self.now.actor, self.now.title) =
                    (to, format!("{verb} {name} from {}", self.scenario.actors[from]));
            }
            self.now.marks.push(Mark { from, to, stroke, text: format!("{fate}{text}") });
        }
        self.event(packet.verb, None, packet.arguments());
    }

    /// Notes those of the objective's facts that have changed.
    fn facts(&mut self, facts: u32) {
        if self.failure.is_some() {
            return;
        }
        let before = self.facts.replace(facts).unwrap_or(facts);
        for (bit, fact) in self.claim.facts.iter().enumerate() {
            match (before >> bit & 1 == 1 && !fact.is_event, facts >> bit & 1 == 1) {
                (false, true) => self.note(Stroke::Outcome, format!("now {}", fact.text)),
                (true, false) => self.note(Stroke::Outcome, format!("no longer {}", fact.text)),
                _ => {}
            }
        }
    }

    fn event(&mut self, name: &str, at: Option<Position>, arguments: Vec<(String, Value)>) {
        let step = ("step".into(), Value::Integer(self.number() as i128));
        let (arguments, values) = [step].into_iter().chain(arguments).unzip();
        let point = Point {
            name: name.into(),
            arguments,
            location: at.map(|at| self.model.files.location(at)),
            ..Point::default()
        };
        let kind = motetrace_events::Kind::Event(Event {
            point: Arc::new(point),
            values,
            boot: None,
            cycles: None,
        });
        let node = Node::Name(self.scenario.actors.get(self.now.actor).map_or("", |it| it).into());
        self.scenario.items.push(Item {
            node,
            time: None,
            error: None,
            late: false,
            recovered: 0,
            kind,
        });
    }

    fn finish(mut self) -> Trace {
        let steps = self.number();
        let steps = if steps == 1 { "1 step".into() } else { format!("{steps} steps") };
        let reason = match (self.failure.take(), self.claim.kind) {
            (Some(failure), _) => failure,
            (None, Kind::Goal) => format!("a run of {steps} reaches it"),
            (None, _) if self.scenario.cycle.is_some() => {
                "by a run that goes round for ever".into()
            }
            (None, _) => format!("by a run of {steps}"),
        };
        let arguments = [("objective", &self.claim.name), ("reason", &reason)]
            .map(|(name, it)| (name.into(), Value::Text(it.as_str().into())));
        let at = self.line.filter(|_| self.claim.kind == Kind::Checks).or(self.claim.at);
        self.event(
            if self.claim.kind == Kind::Goal { "reached" } else { "violation" },
            at,
            arguments.into(),
        );
        if self.now.marks.is_empty() {
            self.note(Stroke::Outcome, "all have booted".into());
        }
        self.now.statements.iter_mut().rev().take(LAST_STATEMENTS).for_each(|it| it.matters = true);
        self.end_move();
        // What no node gets, the intruder has heard.
        let intruder = self.model.bounds.has_intruder.then(|| self.actor(None));
        for (_, text, number) in &self.under_way {
            let marks =
                self.scenario.moves.get_mut(*number).into_iter().flat_map(|it| &mut it.marks);
            marks
                .filter(|it| it.text.ends_with(text))
                .for_each(|it| it.to = intruder.unwrap_or(it.to));
        }
        Trace { scenario: self.scenario, reason }
    }
}
