//! Fits the properties that stand by themselves to the process that is checked.

use super::instance::bracketed;
use super::network::Images;
use super::values::Scope;
use super::{Builder, Built};
use crate::claim::{Condition, Forbidden, Progress, Role};
use crate::component::{Component, Leaf};
use crate::error::choices;
use crate::fsp::syntax::{self, Body, Call, Composite, Labels, Name};
use crate::label::{Label, prefixes};
use crate::monitor::Polarity;
use crate::system::{Claims, alphabet};
use foldhash::{HashMap, HashSet};

/// A claim, or why it is not about this process.
type Fitted<T> = Built<Result<T, String>>;

struct Fitter<'a, 'b> {
    builder: &'b mut Builder<'a>,
    process: &'b str,
    components: &'b [Component],
    /// A name means a hidden label only if no visible one has it.
    actions: HashMap<String, Vec<Label>>,
}

fn callees<'a>(composite: &'a Composite, found: &mut HashSet<&'a str>) {
    match composite {
        Composite::Call(call) => _ = found.insert(&call.name.text),
        Composite::Parallel(parts) => parts.iter().for_each(|part| callees(part, found)),
        Composite::If(_, then, otherwise) => {
            [then].into_iter().chain(otherwise).for_each(|it| callees(it, found))
        }
        Composite::ForAll(_, inner)
        | Composite::Labelled(_, inner)
        | Composite::Shared(_, inner)
        | Composite::Relabelled(inner, _) => callees(inner, found),
    }
}

pub fn fit(builder: &mut Builder, process: &str, components: &[Component]) -> Built<Claims> {
    let (file, mut all) = (builder.file, alphabet(components));
    all.sort_by_key(|label| builder.labels.is_hidden(*label));
    let mut actions = HashMap::<String, Vec<Label>>::default();
    for label in all {
        let known = actions.entry(builder.labels.name(label).to_string()).or_default();
        if known.first().is_none_or(|first| builder.labels.is_hidden(*first)) {
            known.push(label);
        }
    }
    let mut composed = HashSet::default();
    for definition in &file.processes {
        if let Body::Composite { parts, .. } = &definition.body {
            callees(parts, &mut composed);
        }
    }
    let mut claims = Claims::default();
    for Name { text, .. } in file
        .processes
        .iter()
        .filter(|it| it.role.is_some_and(|it| it != Role::Interface))
        .map(|it| &it.name)
    {
        if composed.contains(&**text) && !builder.observers.contains(&**text) {
            claims.skipped.push((
                text.clone(),
                format!("a composite names it, and it is no part of {process}"),
            ));
        }
    }
    let mut fitter = Fitter { builder, process, components, actions };
    for definition in
        file.processes.iter().filter(|it| it.role.is_some() && !composed.contains(&*it.name.text))
    {
        for mut observer in fitter.builder.instance(definition, &[])?.observers {
            let labels = observer.automaton.lts.alphabet.iter();
            let images = labels.filter_map(|it| {
                Some((*it, fitter.actions.get(&**fitter.builder.labels.name(*it))?.clone()))
            });
            let images = Images::from_iter(images);
            if images.is_empty() {
                claims.skipped.push((
                    definition.name.text.clone(),
                    format!("{process} has none of its actions"),
                ));
                continue;
            }
            let own = observer
                .automaton
                .lts
                .alphabet
                .iter()
                .map(|it| fitter.builder.labels.name(*it).to_string());
            fitter.warn_of_strays(&definition.name.text, &Vec::from_iter(own));
            fitter.builder.rename(&mut observer.automaton, &images, &definition.name.span)?;
            claims.observers.push(observer);
        }
    }
    for property in &file.state_properties {
        match fitter.forbidden(property)? {
            Ok(forbidden) => claims.forbidden.push(forbidden),
            Err(reason) => claims.skipped.push((property.name.text.clone(), reason)),
        }
    }
    file.progress
        .iter()
        .try_for_each(|progress| fitter.progress(progress, &mut claims.progress))?;
    Ok(claims)
}

impl<'a> Fitter<'a, '_> {
    fn warn_of_strays(&mut self, user: &str, given: &[String]) {
        let mut known = Vec::from_iter(self.actions.keys().cloned());
        known.sort_unstable();
        self.builder.warn_of_strays(user, given, &known);
    }

    /// The process's actions that begin with one of these, which `user` names.
    fn actions(&mut self, user: &str, labels: &'a Labels, scope: &Scope<'a>) -> Built<Vec<Label>> {
        let given = self.builder.set(labels, scope)?;
        self.warn_of_strays(user, &given);
        let set = HashSet::from_iter(given);
        self.builder.spend(self.actions.len(), &labels.span)?;
        let named =
            self.actions.iter().filter(|(name, _)| prefixes(name).any(|it| set.contains(it)));
        let mut found = Vec::from_iter(named.flat_map(|(_, labels)| labels).copied());
        found.sort_unstable();
        Ok(found)
    }

    fn progress(&mut self, progress: &'a syntax::Progress, all: &mut Vec<Progress>) -> Built<()> {
        let Name { text, span, line } = &progress.name;
        for (indices, scope) in self.builder.expand(&progress.indices, &Scope::default())? {
            let name = self.builder.joined(text, &indices, span)?;
            let labels = self.actions(&name, &progress.labels, &scope)?;
            let given =
                progress.given.as_ref().map(|it| self.actions(&name, it, &scope)).transpose()?;
            all.push(Progress { name, line: *line, labels, given });
        }
        Ok(())
    }

    fn forbidden(&mut self, property: &'a syntax::StateProperty) -> Fitted<Forbidden> {
        let events = property
            .events
            .as_ref()
            .map(|it| self.actions(&property.name.text, it, &Scope::default()))
            .transpose()?;
        let condition = self.condition(&property.condition)?;
        if events.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Err(format!("{} has none of its actions", self.process)));
        }
        let (name, line, polarity) =
            (property.name.text.clone(), property.name.line, property.polarity);
        let condition =
            condition.map(|it| if polarity == Polarity::Positive { it.negated() } else { it });
        Ok(condition.map(|condition| Forbidden { name, line, polarity, condition, events }))
    }

    fn condition(&self, condition: &'a syntax::Condition) -> Fitted<Condition> {
        let each = |all: &'a [syntax::Condition]| -> Fitted<Vec<Condition>> {
            Ok(all
                .iter()
                .map(|it| self.condition(it))
                .collect::<Built<Vec<_>>>()?
                .into_iter()
                .collect())
        };
        Ok(match condition {
            syntax::Condition::Not(inner) => self.condition(inner)?.map(Condition::negated),
            syntax::Condition::All(all) => each(all)?.map(Condition::All),
            syntax::Condition::Any(any) => each(any)?.map(Condition::Any),
            syntax::Condition::At { prefix, process, state, indices } => {
                let mut any = Vec::new();
                let instances = match prefix {
                    Some(prefix) => self
                        .builder
                        .expand(prefix, &Scope::default())?
                        .into_iter()
                        .map(|it| (Some(it.0), it.1))
                        .collect(),
                    None => vec![(None, Scope::default())],
                };
                for (prefix, scope) in instances {
                    let (index, leaf) = match self.instance(prefix, process, &scope)? {
                        Ok(found) => found,
                        Err(reason) => return Ok(Err(reason)),
                    };
                    any.push(Condition::In(index, self.states(&leaf, state, indices, &scope)?));
                }
                Ok(Condition::Any(any))
            }
        })
    }

    fn instance(
        &self,
        prefix: Option<String>,
        call: &'a Call,
        scope: &Scope<'a>,
    ) -> Fitted<(usize, Leaf<'_>)> {
        let arguments = bracketed(&self.builder.arguments(call, scope)?);
        self.builder.spend(self.components.len(), &call.name.span)?;
        let all = self.components.iter().enumerate();
        let mut found = Vec::from_iter(all.flat_map(|(index, it)| {
            it.leaves(&call.name.text).into_iter().map(move |it| (index, it))
        }));
        let names = Vec::from_iter(found.iter().take(5).map(|it| it.1.origin.name())).join(", ");
        found.retain(|(_, Leaf { origin, .. })| {
            prefix.as_ref().is_none_or(|it| *it == origin.prefix)
                && (arguments.is_empty() || arguments == origin.arguments)
        });
        if found.len() > 1 {
            let message = format!("{} has {} instances of this", self.process, found.len());
            return Err(self.builder.error(
                &call.name.span,
                message,
                format!("name one, such as {names}"),
            ));
        }
        let prefix = prefix.map(|it| it + ":").unwrap_or_default();
        Ok(found.pop().ok_or_else(|| {
            format!("{} has no component {prefix}{}{arguments}", self.process, call.name.text)
        }))
    }

    fn states(
        &self,
        leaf: &Leaf,
        state: &Name,
        indices: &'a Labels,
        scope: &Scope<'a>,
    ) -> Built<Vec<bool>> {
        let known = leaf.component.named_states();
        let mut is_meant = vec![false; leaf.component.lts.len()];
        for indices in self.builder.set(indices, scope)? {
            let name = self.builder.joined(&state.text, &indices, &state.span)?;
            self.builder.spend(known.len(), &state.span)?;
            // Fewer indices than a state has stand for any value of the others.
            let meant = Vec::from_iter(
                known
                    .iter()
                    .filter(|it| !it.0.contains('+') && prefixes(&it.0).any(|it| it == name)),
            );
            if meant.is_empty() {
                let help = choices(
                    &name,
                    "states",
                    known.iter().map(|it| &*it.0).filter(|it| !it.contains('+')),
                );
                return Err(self.builder.error(
                    &state.span,
                    format!("{} has no state {name}", leaf.origin.name()),
                    help,
                ));
            }
            meant.iter().filter_map(|it| it.1).for_each(|state| is_meant[state as usize] = true);
        }
        Ok(leaf.states.iter().map(|state| is_meant[*state as usize]).collect())
    }
}
