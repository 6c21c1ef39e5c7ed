//! The objectives, as formulas over numbered facts.

use super::{Builder, Built, row};
use crate::annotation::{Atom, Connective, Demand, Form, Formula, Objective};
use motetrace_nesc::program::{Body, Function};
use motetrace_nesc::syntax::tree::{Expression, Name};
use motetrace_nesc::{Position, Span, Viewpoint};

/// Each is a bit of one word, below the runtime's own.
const MAX_FACTS: usize = 28;

pub struct Claim {
    pub name: String,
    pub text: String,
    pub at: Option<Position>,
    pub kind: Kind,
    /// What every run must satisfy. For a goal, that is never to reach it.
    pub formula: Option<Formula<usize>>,
    pub first_fact: usize,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A finite run violates it.
    Safety,
    /// It waits for something.
    Liveness,
    Goal,
    /// Assertions, bounds and pointers.
    Checks,
}

pub struct Fact {
    pub text: String,
    pub is_event: bool,
    pub is_knowledge: bool,
    /// It is about what the intruder knows or holds.
    pub is_of_intruder: bool,
    /// It is a call that no code makes.
    pub is_dead: bool,
}

impl Builder<'_> {
    pub(super) fn claims(&mut self) -> Built<Vec<Claim>> {
        let mut claims = Vec::<Claim>::new();
        for objective in &self.annotation.objectives {
            let claim = self.claim(objective)?;
            if let Some(name) = objective
                .name
                .as_ref()
                .filter(|_| claim.name == "checks" || claims.iter().any(|it| it.name == claim.name))
            {
                return Err(name.at.fault(format!("there is already an objective `{name}`")));
            }
            claims.push(claim);
        }
        let overflow = if self.annotation.checks_overflow { ", signed overflow" } else { "" };
        let text = format!(
            "assertions, array bounds, pointers, division, shifts, unset variables{overflow}"
        );
        claims.push(Claim {
            name: "checks".into(),
            text,
            at: None,
            kind: Kind::Checks,
            formula: None,
            first_fact: 0,
            facts: vec![],
        });
        Ok(claims)
    }

    fn claim(&mut self, Objective { name, span, demand }: &Objective) -> Built<Claim> {
        let (files, first_fact, mut facts) =
            (self.extractor.files(), self.tables.facts.len(), Vec::<Fact>::new());
        let text = files.quote(span);
        let mut resolve = |atom: &Atom, span: &Span| {
            let text = files.quote(span);
            if let Some(known) = facts.iter().position(|it| it.text == text) {
                return Ok(known);
            }
            let (row, is_dead) = self.fact(atom)?;
            self.tables.facts.push(row);
            let is_knowledge = matches!(atom, Atom::Knows(_) | Atom::KnowsField(_));
            let is_of_intruder = is_knowledge || matches!(atom, Atom::Captured(_));
            facts.push(Fact {
                text,
                is_event: atom.is_event(),
                is_knowledge,
                is_of_intruder,
                is_dead,
            });
            Ok(facts.len() - 1)
        };
        let (kind, formula) = match demand {
            Demand::Holds(formula) => (
                if formula.waits(true) { Kind::Liveness } else { Kind::Safety },
                formula.try_map(&mut resolve)?,
            ),
            Demand::Reachable(goal) => {
                (Kind::Goal, goal.try_map(&mut resolve)?.within(Form::Not).within(Form::Always))
            }
            Demand::Secret(value) => (Kind::Safety, self.secret(value, span, &mut facts)?),
        };
        if facts.len() > MAX_FACTS {
            let fault = span.first.fault(format!("an objective may speak of {MAX_FACTS} things"));
            return Err(
                fault.help("split it, or join comparisons with & and | in place of && and ||")
            );
        }
        let name = name.as_ref().map_or(text.clone(), Name::to_string);
        Ok(Claim {
            name,
            text,
            at: Some(span.first),
            kind,
            formula: Some(formula),
            first_fact,
            facts,
        })
    }

    /// Without a node's name, it is the secret of each node that runs.
    fn secret(
        &mut self,
        value: &Expression,
        span: &Span,
        facts: &mut Vec<Fact>,
    ) -> Built<Formula<usize>> {
        let viewpoints = match self.extractor.observe(value, Viewpoint::Network, &[]) {
            Ok(_) => vec![Viewpoint::Network],
            Err(fault) if self.extractor.is_on_node(value) => return Err(fault),
            Err(_) => (0..self.tables.nodes.len())
                .filter(|&it| !self.tables.nodes[it].is_hostile)
                .map(Viewpoint::Node)
                .collect(),
        };
        let mut known: Option<Formula<usize>> = None;
        for viewpoint in viewpoints {
            for (node, row) in self.knowledge(value, viewpoint, true)? {
                let this = Formula { form: Form::Atom(facts.len()), span: span.clone() };
                known =
                    Some(known.into_iter().fold(this, |this, others| {
                        others.joined(Connective::Or, this, span.clone())
                    }));
                let text = format!("the intruder knows {}'s secret", self.tables.nodes[node].name);
                facts.push(Fact {
                    text,
                    is_event: false,
                    is_knowledge: true,
                    is_of_intruder: true,
                    is_dead: false,
                });
                self.tables.facts.push(row);
            }
        }
        let known = known.ok_or_else(|| span.first.fault("every node is captured"))?;
        Ok(known.within(Form::Not).within(Form::Always))
    }

    /// The node and the fact for each part of a value.
    fn knowledge(
        &mut self,
        value: &Expression,
        viewpoint: Viewpoint,
        remembers: bool,
    ) -> Built<Vec<(usize, String)>> {
        self.require_intruder(value.at)?;
        let observation = self.observe(value, viewpoint, &[])?;
        let (node, data) =
            (observation.node.unwrap_or(0), self.data(&observation, value.at, false)?);
        Ok(data
            .iter()
            .map(|datum| {
                (
                    node,
                    row! {
                        kind: "MT_KNOWS",
                        node: node,
                        subject: remembers,
                        datum: datum,
                    },
                )
            })
            .collect())
    }

    fn require_intruder(&self, at: Position) -> Built<()> {
        match self.annotation.has_no_intruder {
            true => Err(at
                .fault("there is no intruder to know this")
                .help("leave out `intruder none`, or this objective")),
            false => Ok(()),
        }
    }

    /// Its row, and whether it is a call that no code makes.
    fn fact(&mut self, atom: &Atom) -> Built<(String, bool)> {
        let row = match atom {
            Atom::State(expression) => {
                let function = self.condition(expression, Viewpoint::Network, &[])?;
                row! { kind: "MT_STATE", datum: row! { function: function } }
            }
            Atom::Call(path, expression) => return self.call(path, expression),
            Atom::Packet { node, is_sent, message, alias, condition } => {
                let (node, number) =
                    (node.as_ref().map(|it| self.node(it)).transpose()?, self.message(message)?);
                let bindings = self.messages[number].bindings(alias.as_ref().unwrap_or(message));
                let function = condition
                    .as_ref()
                    .map_or(Ok(0), |it| self.condition(it, Viewpoint::Here, &bindings))?;
                let kind = if *is_sent { "MT_SENT" } else { "MT_RECEIVED" };
                row! {
                    kind: kind,
                    node: any_or(node),
                    subject: number,
                    datum: row! { function: function },
                }
            }
            Atom::Knows(value) => match &self.knowledge(value, Viewpoint::Network, false)?[..] {
                [(_, row)] => row.clone(),
                _ => {
                    return Err(value
                        .at
                        .fault("this is several values")
                        .help("name one of them, or write `secret` and the array"));
                }
            },
            Atom::KnowsField(name) => {
                self.require_intruder(name.at)?;
                let plain = |text: &str| text.replace('_', "").to_lowercase();
                let label = self
                    .labels
                    .iter()
                    .position(|it| format!("knows{}", plain(it)) == plain(&name.text));
                let help = format!(
                    "write `knows(value)`, or `knows` and a field of a message: {}",
                    self.labels.join(", ")
                );
                let label = label.ok_or_else(|| {
                    name.at.fault(format!("the intruder has no `{name}`")).help(help)
                })?;
                row! { kind: "MT_KNOWS_FIELD", subject: label }
            }
            Atom::Captured(node) => row! { kind: "MT_IS_CAPTURED", node: self.node(node)? },
            Atom::Crashed(node) => row! { kind: "MT_IS_CRASHED", node: self.node(node)? },
        };
        Ok((row, false))
    }

    fn call(&mut self, path: &[Name], expression: &Expression) -> Built<(String, bool)> {
        let node = self.node(&path[0]).ok().filter(|_| path.len() > 1);
        let path = &path[usize::from(node.is_some())..];
        let (program, files) = (self.extractor.program(), self.extractor.files());
        let name = Vec::from_iter(path.iter().map(|it| &*it.text)).join(".");
        let by_type = |it: &Function| {
            it.interface
                .iter()
                .zip(it.name.split('.').nth(1))
                .any(|(of, own)| format!("{of}.{own}") == name)
        };
        let found = |test: &dyn Fn(&Function) -> bool| {
            let functions = program.functions.iter().enumerate();
            let events = functions
                .filter(|(number, it)| it.interface.is_some() || program.tasks.contains(number));
            Some(Vec::from_iter(events.filter(|(_, it)| test(it)).map(|it| it.0)))
                .filter(|it| !it.is_empty())
        };
        // The application's own name for an interface comes before a model's.
        let own = found(&|it| it.is_called(&name) && !files.is_model(it.at));
        let Some(functions) = own.or_else(|| found(&|it| it.is_called(&name) || by_type(it)))
        else {
            let names = program
                .functions
                .iter()
                .filter(|it| it.interface.is_some() && !files.is_model(it.at));
            let names =
                Vec::from_iter(std::collections::BTreeSet::from_iter(names.map(|it| &*it.name)))
                    .join(", ");
            let lost = path[0]
                .at
                .fault(format!("there is no command, event or task {name}"))
                .help(format!("the application has: {names}"));
            return self
                .fact(&Atom::State(expression.clone()))
                .map_err(|fault| if path.len() > 1 { lost } else { fault });
        };
        let is_dead =
            functions.iter().all(|&it| matches!(program.functions[it].body, Body::Unused));
        for function in functions {
            self.tables.watched.entry(function).or_default().push(self.tables.facts.len());
        }
        Ok((row! { kind: "MT_CALLED", node: any_or(node) }, is_dead))
    }
}

fn any_or(node: Option<usize>) -> i64 {
    node.map_or(-1, |node| node as i64)
}
