//! FSP's operators, on a list of components. They compose it only where they must.

use super::labels::Relation;
use super::{Builder, Built};
use crate::Error;
use crate::budget::TooLarge;
use crate::claim::{Observer, Role};
use crate::component::{Component, Origin};
use crate::error::choices;
use crate::fsp::syntax::Span;
use crate::label::{Label, LabelSet, prefixes};
use crate::system::alphabet;
use foldhash::{HashMap, HashSet};
use motetrace_events::Severity;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Network {
    pub origin: Origin,
    pub components: Vec<Component>,
    pub observers: Vec<Observer>,
}

/// What each label becomes, if it changes.
pub type Images = HashMap<Label, Vec<Label>>;

impl Network {
    pub fn of(component: Component) -> Self {
        Self {
            origin: component.origin.clone(),
            components: vec![component],
            observers: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.components.len() + self.observers.len()
    }

    fn alphabet(&self) -> Vec<Label> {
        alphabet(self.components.iter().chain(self.observers.iter().map(|it| &it.automaton)))
    }

    fn members(&mut self) -> impl Iterator<Item = &mut Component> {
        self.components.iter_mut().chain(self.observers.iter_mut().map(|it| &mut it.automaton))
    }
}

impl Builder<'_> {
    pub fn rename(&self, component: &mut Component, images: &Images, span: &Span) -> Built<()> {
        let lts = &component.lts;
        if lts.alphabet.iter().any(|label| images.contains_key(label)) {
            let labels = lts.transitions().map(|it| it.1.label).chain(lts.alphabet.iter().copied());
            self.spend(
                lts.len() + labels.map(|it| images.get(&it).map_or(1, Vec::len)).sum::<usize>(),
                span,
            )?;
            let renamed = lts.relabelled(|label| {
                let images = images.get(&label);
                images.into_iter().flatten().copied().chain(images.is_none().then_some(label))
            });
            *component = component.with(renamed);
        }
        Ok(())
    }

    fn rename_all(&self, network: &mut Network, images: &Images, span: &Span) -> Built<()> {
        network.members().try_for_each(|member| self.rename(member, images, span))
    }

    /// `a:P`
    pub fn label(&mut self, network: &mut Network, prefix: &str, span: &Span) -> Built<()> {
        let mut images = Images::default();
        for label in network.alphabet() {
            let name = self.joined(prefix, self.labels.name(label), span)?;
            let is_hidden = self.labels.is_hidden(label);
            let image = if is_hidden {
                self.labels.add_hidden(name.into())
            } else {
                self.labels.intern(&name)
            };
            images.insert(label, vec![image]);
        }
        network.origin = network.origin.under(prefix);
        network.members().for_each(|member| member.origin = member.origin.under(prefix));
        self.rename_all(network, &images, span)
    }

    /// `{a,b}::P`
    pub fn share(&mut self, network: &mut Network, users: &[String], span: &Span) -> Built<()> {
        let mut images = Images::default();
        for label in self.visible(network) {
            for user in users {
                let name = self.joined(user, self.labels.name(label), span)?;
                images.entry(label).or_default().push(self.labels.intern(&name));
            }
        }
        self.rename_all(network, &images, span)
    }

    /// `P/{new/old}`
    pub fn relabel(
        &mut self,
        network: &mut Network,
        relation: &Relation,
        span: &Span,
    ) -> Built<()> {
        let (mut images, mut sources, mut merges) = (Images::default(), HashMap::default(), false);
        for label in self.visible(network) {
            let name = self.labels.name(label).clone();
            if let Some((old, news)) = prefixes(&name).find_map(|it| relation.get_key_value(it)) {
                for new in news {
                    let name = self.joined(new, name[old.len()..].trim_start_matches('.'), span)?;
                    images.entry(label).or_default().push(self.labels.intern(&name));
                }
            }
            for &image in images.get(&label).map_or(&[label][..], Vec::as_slice) {
                merges |= *sources.entry(image).or_insert(label) != label || image == Label::TAU;
            }
        }
        // The parts of a named composite have met under their old labels, and must not meet anew.
        if merges && network.len() > 1 {
            *network = Network::of(self.fuse(std::mem::take(network))?);
        }
        self.rename_all(network, &images, span)
    }

    /// As in LTSA, a composite can end only if the parts that cannot end have no action of their own.
    /// Otherwise such a part may be stuck, and the END of the others must not hide that.
    pub fn settle_ends(&self, parts: &mut [Component]) {
        let can_end = |part: &Component| part.lts.states().any(|state| part.lts.is_marked(state));
        let ending = LabelSet::from_iter(alphabet(parts.iter().filter(|it| can_end(it))));
        let others = alphabet(parts.iter().filter(|it| !can_end(it)));
        let all_end = others.iter().all(|it| ending.has(*it) || *it == Label::TAU);
        for part in
            parts.iter_mut().filter(|it| it.lts.marked.is_some() && !(all_end && can_end(it)))
        {
            Arc::make_mut(&mut part.lts).marked = None;
        }
    }

    /// `P\{a}`, or `P@{a}` if it `keeps` them.
    pub fn hide(
        &mut self,
        network: &mut Network,
        set: Vec<String>,
        keeps: bool,
        span: &Span,
    ) -> Built<()> {
        let (named, mut images) = (self.named_by(network, set), Images::default());
        for label in self.visible(network).into_iter().filter(|it| named.has(*it) != keeps) {
            images.insert(label, vec![self.labels.add_hidden(self.labels.name(label).clone())]);
        }
        self.rename_all(network, &images, span)
    }

    /// `P<<{a}`, or `P>>{a}`. The observers stay outside, since they disable nothing.
    pub fn prioritise(
        &mut self,
        network: &mut Network,
        set: Vec<String>,
        is_high: bool,
    ) -> Built<()> {
        let names = Vec::from_iter(
            self.visible(network).iter().map(|it| self.labels.name(*it).to_string()),
        );
        self.warn_of_strays(&format!("the priority of {}", network.origin.name()), &set, &names);
        let named = self.named_by(network, set);
        let all = network.alphabet().into_iter().chain([Label::TAU]);
        let urgent = LabelSet::from_iter(all.filter(|label| named.has(*label) == is_high));
        let parts = std::mem::take(&mut network.components);
        network.components.push(self.compose(&network.origin, parts, Some(&urgent))?);
        Ok(())
    }

    /// One component, in which a property's violation is a step to ERROR.
    pub fn fuse(&self, network: Network) -> Built<Component> {
        let Network { origin, mut components, observers } = network;
        let own = LabelSet::from_iter(alphabet(&components));
        let is_alone = components.is_empty();
        for observer in &observers {
            let (lts, name) = (&observer.automaton.lts, observer.automaton.name());
            let foreign = lts.alphabet.iter().find(|it| !is_alone && !own.has(**it));
            let must_complete =
                observer.role == Role::Property && observer.has_unaccepting_states();
            let cause = foreign.map(|it| {
                format!("has the action {}, which the other parts lack", self.labels.name(*it))
            });
            if let Some(cause) =
                cause.or(must_complete.then(|| "has states that do not accept".into()))
            {
                let message =
                    format!("{name} {cause}, and so cannot be merged into {}", origin.name());
                let help = "compose it outside `minimal`, `deterministic`, `;` and a relabelling that merges actions";
                return Err(Error::Request(message, help.into()));
            }
            components
                .push(observer.as_component(self.budget()).map_err(|it| it.during(origin.name()))?);
        }
        match &components[..] {
            [only] => Ok(only.clone()),
            _ => self.compose(&origin, components, None),
        }
    }

    fn compose(
        &self,
        origin: &Origin,
        mut parts: Vec<Component>,
        urgent: Option<&LabelSet>,
    ) -> Built<Component> {
        self.settle_ends(&mut parts);
        let overflow = |it: TooLarge| it.during(format!("the flat product of {}", origin.name()));
        // Its parts have its prefix already.
        let own = Origin { prefix: String::new(), ..origin.clone() };
        let whole = Component::of(own, parts, urgent, self.budget()).map_err(overflow)?;
        self.hold(&whole).map_err(overflow)?;
        Ok(whole)
    }

    /// Warns if one of the `given` names begins none of the `known` actions.
    pub fn warn_of_strays(&mut self, user: &str, given: &[String], known: &[String]) {
        let starts = HashSet::from_iter(known.iter().flat_map(|name| prefixes(name)));
        if let Some(stray) = given.iter().find(|name| !starts.contains(name.as_str())) {
            let warning = Severity::Warning
                .notice(format!("{user} names {stray}, which is no action of the process"));
            let warning = warning.help(choices(stray, "actions", known.iter().map(String::as_str)));
            self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
        }
    }

    fn visible(&self, network: &Network) -> Vec<Label> {
        network.alphabet().into_iter().filter(|label| !self.labels.is_hidden(*label)).collect()
    }

    fn named_by(&self, network: &Network, set: Vec<String>) -> LabelSet {
        let set = HashSet::from_iter(set);
        let is_named =
            |label: &Label| prefixes(self.labels.name(*label)).any(|it| set.contains(it));
        self.visible(network).into_iter().filter(is_named).collect()
    }
}
