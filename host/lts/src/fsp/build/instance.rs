//! Makes an instance of a definition.

use super::labels::Relation;
use super::network::Network;
use super::values::{Scope, Value};
use super::{Builder, Built, primitive};
use crate::aut;
use crate::budget::TooLarge;
use crate::claim::{Observer, Role};
use crate::component::{Component, Origin};
use crate::error::choices;
use crate::fsp::syntax::{Body, Call, Composite, Definition, Labels, Name, Relabel};
use crate::reduce::{Equivalence, minimise, reduce, subsets};

const MAX_COMPONENTS: usize = 4096;

impl<'a> Builder<'a> {
    pub fn definition(&self, name: &Name) -> Built<&'a Definition> {
        self.definitions.get(&*name.text).copied().ok_or_else(|| {
            let help = match self.file.state_properties.iter().any(|it| it.name.text == name.text) {
                true => {
                    "a state-based property is checked without being composed; leave it out here"
                        .into()
                }
                false => choices(&name.text, "processes", self.definitions.keys().copied()),
            };
            self.error(&name.span, format!("there is no process {}", name.text), help)
        })
    }

    pub fn arguments(&self, call: &'a Call, scope: &Scope<'a>) -> Built<Vec<Value>> {
        let (given, wanted) = (call.arguments.len(), self.definition(&call.name)?.parameters.len());
        if given != 0 && given != wanted {
            let message =
                format!("{} is given {given} arguments, but takes {wanted}", call.name.text);
            return Err(self.error(
                &call.name.span,
                message,
                "give all of them, or none for the defaults",
            ));
        }
        call.arguments.iter().map(|it| self.value(it, scope)).collect()
    }

    fn call(&mut self, call: &'a Call, scope: &Scope<'a>) -> Built<Network> {
        let arguments = self.arguments(call, scope)?;
        self.enter(&call.name)?;
        let network = self.instance(self.definition(&call.name)?, &arguments)?;
        self.leave();
        Ok(network)
    }

    /// For `P; NEXT`.
    pub fn sequential(&mut self, call: &'a Call, scope: &Scope<'a>) -> Built<Component> {
        let network = self.call(call, scope)?;
        let whole = self.as_one(network)?;
        if whole.lts.marked.is_none() {
            let message = format!("{} never reaches END, so nothing can follow it", call.name.text);
            return Err(self.error(&call.name.span, message, "let it end in END, not in STOP"));
        }
        Ok(whole)
    }

    /// With tau for what is hidden.
    fn as_one(&self, network: Network) -> Built<Component> {
        let whole = self.fuse(network)?;
        Ok(whole.with(whole.lts.hiding(|label| self.labels.is_hidden(label))))
    }

    /// Without `arguments`, the defaults count.
    pub fn instance(&mut self, definition: &'a Definition, arguments: &[Value]) -> Built<Network> {
        let (Name { text, span, line }, mut scope) = (&definition.name, Scope::default());
        for (index, (name, default)) in definition.parameters.iter().enumerate() {
            let value =
                arguments.get(index).cloned().map_or_else(|| self.value(default, &scope), Ok)?;
            scope = scope.with(&name.text, value);
        }
        self.spend(20, span)?;
        let origin = Origin {
            prefix: String::new(),
            process: text.clone(),
            arguments: bracketed(arguments),
            line: *line,
        };
        let mut network = self.body(definition, origin.clone(), &scope)?;
        if let Some(hiding) = &definition.hiding {
            if definition.role.is_none() {
                self.settle_ends(&mut network.components);
            }
            let set = self.set(&hiding.labels, &scope)?;
            self.hide(&mut network, set, hiding.keeps, &hiding.labels.span)?;
        }
        if !definition.is_minimal && !definition.is_deterministic && definition.role.is_none() {
            return Ok(network);
        }
        let mut whole = Component { origin: origin.clone(), ..self.as_one(network)? };
        let overflow = |it: TooLarge| it.during(format!("the reduction of {}", origin.name()));
        if definition.is_deterministic {
            let mut lts =
                subsets::determinise(&whole.lts, true, self.budget()).map_err(overflow)?;
            // A process that may go on has not ended.
            let has_ended = Vec::from_iter(
                lts.states().map(|it| lts.is_marked(it) && lts.edges(it).is_empty()),
            );
            lts.marked = lts
                .marked
                .map(|accepts| if definition.role.is_some() { accepts } else { has_ended });
            whole =
                whole.numbered(reduce(&lts, Equivalence::Strong, self.budget()).map_err(overflow)?);
        } else if definition.is_minimal {
            whole = whole.numbered(minimise(&whole.lts, self.budget()).map_err(overflow)?);
        }
        let Some(role) = definition.role else { return Ok(Network::of(whole)) };
        if role == Role::Never && !whole.lts.states().any(|state| whole.lts.is_marked(state)) {
            let help = "end the forbidden behaviour in ACCEPT, or put `accept` before a state";
            return Err(self.error(
                span,
                format!("{text} reaches no accepting state, and so forbids nothing"),
                help,
            ));
        }
        let observer = Observer { automaton: whole, role };
        if role == Role::Never && observer.automaton.lts.transitions().any(|it| it.1.is_fault()) {
            return Err(self.error(
                span,
                format!("{text} leads to ERROR, which in a `never` forbids nothing"),
                "write ACCEPT there",
            ));
        }
        if role == Role::Interface && observer.has_unaccepting_states() {
            return Err(self.error(
                span,
                "an interface has no `accept`",
                "state that in a `property` of its own",
            ));
        }
        self.observers.insert(text);
        Ok(Network { origin, components: Vec::new(), observers: vec![observer] })
    }

    fn body(
        &mut self,
        definition: &'a Definition,
        origin: Origin,
        scope: &Scope<'a>,
    ) -> Built<Network> {
        let span = &definition.name.span;
        match &definition.body {
            Body::Imported(source) => {
                self.spend(source.text.len() / 64, span)?;
                let aut::Aut { lts, states, .. } = aut::read(source, &mut self.labels)?;
                Ok(Network::of(Component { origin, lts: lts.into(), states: states.into() }))
            }
            Body::Primitive { locals, extension, relabelling } => {
                let key = origin.name();
                if let Some(known) = self.primitives.get(&key) {
                    return Ok(known.clone());
                }
                let extension = extension.as_ref().map(|it| self.set(it, scope)).transpose()?;
                let alphabet =
                    extension.iter().flatten().map(|it| self.labels.intern(it)).collect();
                let (lts, states) =
                    primitive::make(self, locals, scope, alphabet, definition.role.is_some())?;
                let mut network =
                    [Network::of(Component { origin, lts: lts.into(), states: states.into() })];
                self.relabel_each(&mut network, relabelling, scope)?;
                let [network] = network;
                self.primitives.insert(key, network.clone());
                Ok(network)
            }
            Body::Composite { parts, priority } => {
                let mut network = Network { origin, ..Network::default() };
                for part in self.parts(parts, scope, &definition.name)? {
                    network.components.extend(part.components);
                    network.observers.extend(part.observers);
                }
                if let Some(priority) = priority {
                    let set = self.set(&priority.labels, scope)?;
                    self.prioritise(&mut network, set, priority.is_high)?;
                }
                Ok(network)
            }
        }
    }

    fn relabel_each(
        &mut self,
        parts: &mut [Network],
        relabels: &'a [Relabel],
        scope: &Scope<'a>,
    ) -> Built<()> {
        let Some(Relabel::Pair { new: first, .. } | Relabel::ForAll(first, _)) = relabels.first()
        else {
            return Ok(());
        };
        let mut relation = Relation::default();
        self.relate(relabels, scope, &mut relation)?;
        parts.iter_mut().try_for_each(|part| self.relabel(part, &relation, &first.span))
    }

    /// One for each process that is named.
    fn parts(
        &mut self,
        composite: &'a Composite,
        scope: &Scope<'a>,
        within: &Name,
    ) -> Built<Vec<Network>> {
        self.enter(within)?;
        let (mut all, mut count) = (Vec::new(), 0);
        let mut add = |builder: &Self, parts: Vec<Network>| {
            count += parts.iter().map(|part| part.len().max(1)).sum::<usize>();
            all.extend(parts);
            if count <= MAX_COMPONENTS {
                return Ok(());
            }
            let message = format!("{} has more than {MAX_COMPONENTS} components", within.text);
            Err(builder.error(&within.span, message, "use smaller ranges"))
        };
        match composite {
            Composite::Call(call) => self.call(call, scope).and_then(|it| add(self, vec![it]))?,
            Composite::Parallel(parts) => {
                for part in parts {
                    self.parts(part, scope, within).and_then(|it| add(self, it))?;
                }
            }
            Composite::If(condition, then, otherwise) => {
                let chosen = if self.number(condition, scope)? != 0 {
                    Some(then)
                } else {
                    otherwise.as_ref()
                };
                if let Some(chosen) = chosen {
                    self.parts(chosen, scope, within).and_then(|it| add(self, it))?;
                }
            }
            Composite::ForAll(labels, inner) | Composite::Labelled(labels, inner) => {
                for (prefix, scope) in self.expand(labels, scope)? {
                    let mut parts = self.parts(inner, &scope, within)?;
                    if matches!(composite, Composite::Labelled(..)) {
                        parts
                            .iter_mut()
                            .try_for_each(|it| self.label(it, &prefix, &labels.span))?;
                    }
                    add(self, parts)?;
                }
            }
            Composite::Shared(users @ Labels { span, .. }, inner) => {
                let (users, mut parts) =
                    (self.set(users, scope)?, self.parts(inner, scope, within)?);
                parts.iter_mut().try_for_each(|part| self.share(part, &users, span))?;
                add(self, parts)?;
            }
            Composite::Relabelled(inner, relabels) => {
                let mut parts = self.parts(inner, scope, within)?;
                self.relabel_each(&mut parts, relabels, scope)?;
                add(self, parts)?;
            }
        }
        self.leave();
        Ok(all)
    }
}

pub fn bracketed(arguments: &[Value]) -> String {
    let all = Vec::from_iter(arguments.iter().map(Value::to_string));
    if all.is_empty() { String::new() } else { format!("({})", all.join(",")) }
}
