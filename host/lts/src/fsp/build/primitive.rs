//! The states and steps of a primitive process. They are the same as LTSA makes: one state for each
//! arrow after each value of an action, one STOP, and ERROR for an index out of range.

use super::values::Scope;
use super::{Builder, Built};
use crate::component::States;
use crate::error::choices;
use crate::fsp::syntax::{Behaviour, Branch, Call, Expr, Local, Name};
use crate::label::Label;
use crate::lts::{ERROR, Edge, Lts, State};
use foldhash::HashMap;
use motetrace_events::Severity;

struct Maker<'a, 'b> {
    builder: &'b mut Builder<'a>,
    locals: &'a [Local],
    /// Whether it is a property, which knows ACCEPT.
    observes: bool,
    names: Vec<String>,
    numbers: HashMap<String, State>,
    /// For a state that only stands for another.
    aliases: HashMap<State, (State, &'a Name)>,
    edges: Vec<(State, Edge)>,
    alphabet: Vec<Label>,
    /// The state whose body is being made, and how many it has so far that have no name.
    owner: (State, u32),
}

pub fn make<'a>(
    builder: &mut Builder<'a>,
    locals: &'a [Local],
    scope: &Scope<'a>,
    alphabet: Vec<Label>,
    observes: bool,
) -> Built<(Lts, States)> {
    let (names, numbers, aliases, edges) = Default::default();
    let mut maker = Maker {
        builder,
        locals,
        observes,
        names,
        numbers,
        aliases,
        edges,
        alphabet,
        owner: (0, 0),
    };
    let mut bodies = Vec::new();
    for local in locals {
        maker.declare(local, scope, &mut bodies)?;
    }
    for (state, (local, scope)) in (0..).zip(&bodies) {
        maker.owner = (state, 0);
        match maker.chosen(&local.behaviour, scope)? {
            Some(Behaviour::Choice(branches)) => maker.branch(state, branches, scope)?,
            _ => {
                let target = maker.target(&local.behaviour, scope)?;
                maker.aliases.insert(state, (target, &local.name));
            }
        }
    }
    let accepting = (0..).zip(&bodies).filter(|it| it.1.0.accepts).map(|it| it.0);
    maker.finish(accepting.collect())
}

impl<'a> Maker<'a, '_> {
    fn declare(
        &mut self,
        local: &'a Local,
        scope: &Scope<'a>,
        bodies: &mut Vec<(&'a Local, Scope<'a>)>,
    ) -> Built<()> {
        let Name { text, span, .. } = &local.name;
        if matches!(&**text, "STOP" | "END" | "ERROR") {
            return Err(self.builder.error(
                span,
                format!("{text} is built in"),
                "choose another name",
            ));
        }
        if local.accepts && !self.observes {
            let help = "put `property` or `never` before the process, or leave out `accept`";
            return Err(self.builder.error(span, "only a property has accepting states", help));
        }
        for (indices, scope) in self.builder.expand(&local.indices, scope)? {
            let name = self.builder.joined(text, &indices, span)?;
            if self.numbers.contains_key(&name) {
                let help = "rename one of them, or keep their ranges apart";
                return Err(self.builder.error(span, format!("{name} is defined twice"), help));
            }
            self.named(name)?;
            bodies.push((local, scope));
        }
        Ok(())
    }

    fn add(&mut self, name: String) -> Built<State> {
        let span = &self.locals[0].name.span;
        self.builder.fits(self.names.len() as u128 + 1, span)?;
        self.builder.spend(4 + name.len() / 8, span)?;
        self.names.push(name);
        Ok(self.names.len() as State - 1)
    }

    fn named(&mut self, name: String) -> Built<State> {
        if let Some(&state) = self.numbers.get(&name) {
            return Ok(state);
        }
        let state = self.add(name.clone())?;
        self.numbers.insert(name, state);
        Ok(state)
    }

    fn unnamed(&mut self) -> Built<State> {
        self.owner.1 += 1;
        self.add(format!("{}+{}", self.names[self.owner.0 as usize], self.owner.1))
    }

    /// Decides the conditions. Nothing stands for STOP.
    fn chosen(
        &self,
        mut behaviour: &'a Behaviour,
        scope: &Scope<'a>,
    ) -> Built<Option<&'a Behaviour>> {
        'conditions: while let Behaviour::If(cases, otherwise) = behaviour {
            for (condition, then) in cases {
                if self.builder.number(condition, scope)? != 0 {
                    behaviour = then;
                    continue 'conditions;
                }
            }
            let Some(otherwise) = otherwise else { return Ok(None) };
            behaviour = otherwise;
        }
        Ok(Some(behaviour))
    }

    fn target(&mut self, behaviour: &'a Behaviour, scope: &Scope<'a>) -> Built<State> {
        match self.chosen(behaviour, scope)? {
            Some(Behaviour::Choice(branches)) => {
                let state = self.unnamed()?;
                self.builder.enter(&self.locals[0].name)?;
                self.branch(state, branches, scope)?;
                self.builder.leave();
                Ok(state)
            }
            Some(Behaviour::Goto { first, state, indices }) => {
                let last = self.look_up(state, indices, scope)?;
                first.iter().rev().try_fold(last, |next, call| self.insert(call, next, scope))
            }
            _ => self.named("STOP".into()),
        }
    }

    fn branch(&mut self, state: State, branches: &'a [Branch], scope: &Scope<'a>) -> Built<()> {
        for Branch { guard, actions, then } in branches {
            if guard.as_ref().map(|it| self.builder.number(it, scope)).transpose()? == Some(0) {
                continue;
            }
            let mut ends = vec![(state, scope.clone())];
            for (index, action) in actions.iter().enumerate() {
                for (from, scope) in std::mem::take(&mut ends) {
                    for (name, scope) in self.builder.expand(action, &scope)? {
                        let (label, is_last) =
                            (self.builder.labels.intern(&name), index + 1 == actions.len());
                        let to = if is_last { self.target(then, &scope)? } else { self.unnamed()? };
                        self.edges.push((from, Edge { label, to }));
                        ends.extend((!is_last).then_some((to, scope)));
                    }
                }
            }
        }
        Ok(())
    }

    fn look_up(&mut self, state: &'a Name, indices: &'a [Expr], scope: &Scope<'a>) -> Built<State> {
        let mut name = state.text.clone();
        for index in indices {
            name = self.builder.joined(
                &name,
                &self.builder.value(index, scope)?.to_string(),
                &index.span,
            )?;
        }
        match (&*name, self.numbers.get(&name)) {
            (_, Some(state)) => return Ok(*state),
            ("STOP" | "END", _) => return self.named(name),
            ("ACCEPT", _) if self.observes => return self.named(name),
            ("ERROR", _) => return Ok(ERROR),
            _ => {}
        }
        if !self.builder.warned.insert(state.span.start) {
            return Ok(ERROR);
        }
        let has_indices = |local: &&Local| local.indices.parts.is_empty() == indices.is_empty();
        let mut namesakes =
            self.locals.iter().filter(|local| local.name.text == state.text).peekable();
        let help = match (namesakes.peek().is_some(), namesakes.any(|it| has_indices(&it))) {
            (_, true) => {
                let place = format!("{}:{}", self.builder.source.name, state.line);
                let message =
                    format!("{place}: {name} is out of range, so a step to it is one to ERROR");
                self.builder.warnings.push(Severity::Note.notice(message));
                return Ok(ERROR);
            }
            (true, _) => format!("give {} as many indices as its definition has", state.text),
            _ if self.builder.definitions.contains_key(&*state.text) => {
                format!(
                    "{} is another process; to make it a state of this one, put `,` before it",
                    state.text
                )
            }
            _ => choices(&state.text, "states", self.locals.iter().map(|local| &*local.name.text)),
        };
        Err(self.builder.error(
            &state.span,
            format!("{} has no state {name}", self.locals[0].name.text),
            help,
        ))
    }

    /// A copy of a process, whose END is `next`.
    fn insert(&mut self, call: &'a Call, next: State, scope: &Scope<'a>) -> Built<State> {
        let inner = self.builder.sequential(call, scope)?;
        self.builder.spend(4 * inner.lts.size().transitions, &call.name.span)?;
        let copy = |state| match inner.lts.is_marked(state) {
            true => Ok(next),
            false => self.add(format!("{};{}", inner.name(), inner.state_name(state))),
        };
        let numbers = inner.lts.states().map(copy).collect::<Built<Vec<State>>>()?;
        let edges = inner
            .lts
            .transitions()
            .map(|(from, edge)| (numbers[from as usize], edge.renumbered(&numbers)));
        self.edges.extend(edges);
        self.alphabet.extend(&inner.lts.alphabet);
        Ok(numbers[0])
    }

    /// The state that each stands for in the end.
    fn resolved(&self) -> Built<Vec<State>> {
        let mut all = Vec::from_iter(
            (0..self.names.len() as State).map(|it| (it, !self.aliases.contains_key(&it))),
        );
        for start in 0..all.len() as State {
            let (mut chain, mut state) = (Vec::new(), start);
            while let Some((_, false)) = all.get(state as usize) {
                let (target, name) = self.aliases[&state];
                if chain.len() > self.aliases.len() {
                    let message =
                        format!("{} stands for itself, with no action in between", name.text);
                    return Err(self.builder.error(
                        &name.span,
                        message,
                        "put an action first, as in `P = (a -> P)`",
                    ));
                }
                chain.push(state);
                state = target;
            }
            let end = all.get(state as usize).map_or(ERROR, |it| it.0);
            chain.into_iter().for_each(|state| all[state as usize] = (end, true));
        }
        Ok(all.into_iter().map(|it| it.0).collect())
    }

    fn finish(mut self, mut marked: Vec<State>) -> Built<(Lts, States)> {
        let mut resolved = self.resolved()?;
        if resolved[0] == ERROR {
            resolved[0] = 0;
            self.edges.push((0, Edge { label: Label::TAU, to: ERROR }));
        }
        self.edges.iter_mut().for_each(|(_, edge)| *edge = edge.renumbered(&resolved));
        self.alphabet.extend(self.edges.iter().map(|(_, edge)| edge.label));
        let mut all = Lts::over(self.alphabet).with(self.names.len(), self.edges);
        marked.extend(self.numbers.get(if self.observes { "ACCEPT" } else { "END" }));
        if !marked.is_empty() {
            let flags = all.marked.insert(vec![false; self.names.len()]);
            let states =
                marked.iter().map(|state| resolved[*state as usize]).filter(|it| *it != ERROR);
            states.for_each(|state| flags[state as usize] = true);
        }
        let (lts, order) = all.reachable(resolved[0]);
        let mut numbers = vec![None; self.names.len()];
        (0..).zip(&order).for_each(|(new, old)| numbers[*old as usize] = Some(new));
        let others =
            self.numbers.into_iter().filter(|(_, state)| numbers[*state as usize].is_none());
        let number = |state: State| *numbers.get(resolved[state as usize] as usize)?;
        let others = others.map(|(name, state)| (name, number(state))).collect();
        let names =
            order.iter().map(|old| std::mem::take(&mut self.names[*old as usize])).collect();
        Ok((lts, States::Named { names, others }))
    }
}
