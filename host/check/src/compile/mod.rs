//! Turns declarations into a graph, and finds the mistakes that need no trace.

mod blocks;
mod cells;
mod events;
mod forms;
mod names;
mod references;
mod values;

pub use names::regroup;

use crate::datum::Datum;
use crate::expr::Expr;
use crate::graph::{Check, GLOBAL, Graph, Id, NODES, Needs, Op, ScopeId};
use crate::scale::Scale;
use crate::source::{Mistake, Result, Source, Span};
use crate::syntax::{Declarations, Definition, Form, Sort, Tree};
use names::Names;
use std::collections::HashMap;

/// Of expressions and definitions in one another, so that the stack suffices.
const MAX_DEPTH: usize = 160;
const MAX_NODES: i64 = 65_536;

/// Where an expression stands.
#[derive(Clone, Default)]
struct Context {
    scope: ScopeId,
    /// Whether it is global, and only tried for each instance in which its event is present.
    is_lifted: bool,
    /// The events that are sure to be present.
    heads: Vec<Head>,
    is_pedl: bool,
    in_block: bool,
}

#[derive(Clone)]
struct Head {
    name: String,
    text: String,
    cell: Id,
}

#[derive(Clone)]
enum Meaning {
    /// It is being compiled.
    Open,
    Cell(Id),
    Condition(Expr),
    /// And whether it has a unit.
    Constant(Datum, bool),
}

/// A timer whose events are compiled last, since they may depend on it.
struct Deferred<'a> {
    timer: usize,
    arm: &'a Tree,
    cancel: Option<&'a Tree>,
    from_start: bool,
    context: Context,
}

struct Compiler<'a> {
    sources: &'a [Source],
    names: Names<'a>,
    meanings: HashMap<&'a str, Meaning>,
    graph: Graph,
    deferred: Vec<Deferred<'a>>,
    timer_spans: Vec<Span>,
    warnings: Vec<Mistake>,
    owner: String,
    depth: usize,
    /// How many durations with a unit have been read.
    units: usize,
}

/// Gives the graph and its warnings. The chains must have been regrouped.
pub fn compile(
    all: &Declarations,
    sources: &[Source],
    scale: Scale,
) -> Result<(Graph, Vec<Mistake>)> {
    let (scopes, cells, inputs, patterns, timers, checks, variables, actions, nodes) =
        Default::default();
    let needs = Needs { targets: all.targets.clone(), ..Needs::default() };
    let file = sources[0].name.clone();
    let graph = Graph {
        file,
        scale,
        scopes,
        cells,
        inputs,
        patterns,
        timers,
        checks,
        variables,
        counters: Vec::new(),
        actions,
        nodes,
        needs,
    };
    let (meanings, deferred, timer_spans, warnings, owner) = Default::default();
    let names = Names::new(all)?;
    let mut compiler = Compiler {
        sources,
        names,
        meanings,
        graph,
        deferred,
        timer_spans,
        warnings,
        owner,
        depth: 0,
        units: 0,
    };
    compiler.all(all)?;
    Ok((compiler.graph, compiler.warnings))
}

impl<'a> Compiler<'a> {
    fn all(&mut self, all: &'a Declarations) -> Result<()> {
        for (scope, indices) in [(GLOBAL, vec![]), (NODES, vec!["i".into()])] {
            self.scope(indices);
            self.graph.scopes[scope].exists = Some(self.add(Op::Exists, scope, Span::default())?);
        }
        let definitions =
            Vec::from_iter(all.definitions.iter().filter(|it| self.names.is_in_force(it)));
        for definition in definitions.iter().filter(|it| matches!(it.sort, Sort::Variable(_))) {
            self.define(definition, definition.name.span)?;
        }
        for definition in definitions {
            let meaning = self.define(definition, definition.name.span)?;
            self.owner.clone_from(&definition.name.text);
            self.check(definition, meaning)?;
        }
        all.actions.iter().try_for_each(|action| self.action(action))?;
        all.blocks.iter().try_for_each(|(guard, statements)| self.block(guard, statements))?;
        all.forgets.iter().try_for_each(|event| self.forget(event))?;
        all.nodes.iter().try_for_each(|(first, last)| self.nodes(first, last.as_ref()))?;
        while let Some(deferred) = self.deferred.pop() {
            self.arm_deferred(deferred)?;
        }
        self.graph.counters = blocks::counters(&self.graph);
        self.graph.needs.has_units = self.units > 0;
        self.refuse_instant_cycles()
    }

    /// Through a variable, a timer with no delay could start itself, and time would stand still.
    fn refuse_instant_cycles(&self) -> Result<()> {
        let graph = &self.graph;
        let next = |id: Id| {
            let instant = graph.timers.iter().filter(|timer| timer.delay == 0 && timer.arm == id);
            graph.followers(id).into_iter().chain(instant.map(|timer| timer.fire)).collect()
        };
        for (timer, span) in graph.timers.iter().zip(&self.timer_spans) {
            if timer.delay == 0 && graph.closure([timer.fire], next)[timer.arm] {
                let help = "a cycle needs a delay above 0";
                return Err(span.mistake("this can start itself with no time between", help));
            }
        }
        Ok(())
    }

    fn text(&self, span: Span) -> String {
        span.text(self.sources)
    }

    fn nested<T>(&mut self, span: Span, part: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            let help = "put each definition before those that use it";
            return Err(span.mistake("the definitions are nested too deeply here", help));
        }
        self.depth += 1;
        let result = part(self);
        self.depth -= 1;
        result
    }

    fn scope_of(&mut self, definition: &Definition) -> ScopeId {
        self.scope(self.names.indices(definition))
    }

    /// Compiles a definition once. `used` is where it is asked for.
    fn define(&mut self, definition: &'a Definition, used: Span) -> Result<Meaning> {
        let name = &definition.name.text;
        match self.meanings.get(&**name) {
            Some(Meaning::Open) => {
                let help = "a cycle must pass through `E + d` or a variable. If an event of the \
                            trace is meant, give the definition another name";
                return Err(used.mistake(format!("`{name}` is defined by itself"), help));
            }
            Some(meaning) => return Ok(meaning.clone()),
            None => self.meanings.insert(name, Meaning::Open),
        };
        let outer = std::mem::replace(&mut self.owner, name.clone());
        let meaning = self.meaning(definition)?;
        self.owner = outer;
        self.meanings.insert(name, meaning.clone());
        Ok(meaning)
    }

    fn meaning(&mut self, definition: &'a Definition) -> Result<Meaning> {
        let (scope, name) = (self.scope_of(definition), &definition.name);
        let context = Context { scope, is_pedl: definition.is_pedl, ..Context::default() };
        Ok(match (definition.sort, &definition.body) {
            (Sort::Constant, Some(body)) => {
                let units = self.units;
                Meaning::Constant(self.constant(body)?, self.units > units)
            }
            (Sort::Variable(kind), body) => {
                let initial = match body {
                    Some(body) => self.initial(kind, body)?,
                    None => Datum::Undefined,
                };
                let variable = self.add(Op::Variable(kind, initial), scope, name.span)?;
                self.graph.variables.push(variable);
                Meaning::Cell(variable)
            }
            (Sort::Event | Sort::Alarm, Some(body)) => Meaning::Cell(self.event(body, &context)?),
            (Sort::Condition | Sort::Property, Some(body)) => {
                let condition = self.value(body, &context)?;
                Meaning::Condition(values::limited(condition, body.span)?)
            }
            (Sort::Condition, None) => Meaning::Condition(self.reported(name, false, &context)?),
            (_, _) => Meaning::Cell(self.primitive_named(name, definition.sort == Sort::Watched)?),
        })
    }

    fn check(&mut self, definition: &'a Definition, meaning: Meaning) -> Result<()> {
        let (scope, name) = (self.scope_of(definition), &definition.name);
        let Some(body) = &definition.body else { return Ok(()) };
        let (event, premise) = match (definition.sort, meaning) {
            (Sort::Alarm, Meaning::Cell(event)) => (event, None),
            (Sort::Property, Meaning::Condition(condition)) => {
                let premise = match (&condition, &body.form) {
                    (Expr::Implies(two), Form::Joined(_, trees)) => {
                        Some((two[0].clone(), trees[0].span))
                    }
                    (Expr::Implies(two), _) => Some((two[0].clone(), body.span)),
                    _ => None,
                };
                let premise = premise.map(|(premise, span)| self.turn(premise, true, scope, span));
                (self.turn(condition.negated(), true, scope, body.span)?, premise.transpose()?)
            }
            _ => return Ok(()),
        };
        let alarm = self.add(Op::Alarm(self.graph.checks.len()), scope, name.span)?;
        self.operands(alarm, &[event]);
        let line = name.span.line(self.sources);
        self.graph.checks.push(Check { name: name.text.clone(), line, event, premise });
        Ok(())
    }

    fn nodes(&mut self, first: &'a Tree, last: Option<&'a Tree>) -> Result<()> {
        let (from, span) = (self.constant(first)?, first.span.to(last.unwrap_or(first).span));
        let to = last.map(|last| self.constant(last)).transpose()?;
        let room = MAX_NODES - self.graph.nodes.len() as i64;
        match (&from, to.as_ref().unwrap_or(&from)) {
            (Datum::Text(_), _) if to.is_none() => self.graph.nodes.push(from),
            (&Datum::Int(from), &Datum::Int(to))
                if 0 <= from && from <= to && to < MAX_NODES && to - from < room =>
            {
                self.graph.nodes.extend((from..=to).map(Datum::Int));
            }
            _ => {
                let help =
                    "a node is a name in quotes or an id up to 65535, as in `nodes 0..8, 'gate';`";
                return Err(span.mistake("these are no nodes", help));
            }
        }
        Ok(())
    }
}
