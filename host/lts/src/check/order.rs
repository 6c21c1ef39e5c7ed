//! The order in which components are composed.

use crate::component::Component;
use crate::error::choices;
use crate::label::dotted;
use crate::{Error, System};

/// `first` names components, processes or prefixes. The rest follow so that as few labels as
/// possible wait for a partner, since only the others can be hidden.
pub fn order(system: &System, first: &[String]) -> Result<Vec<usize>, Error> {
    let components = &system.components;
    let mut given = Vec::new();
    for name in first {
        let (prefix, process) = name.rsplit_once(':').unwrap_or(("", name));
        let (prefix, process) = (dotted(prefix), process.replace([' ', '\''], ""));
        let matches = |it: &Component| {
            let origin = &it.origin;
            let is_process = process == origin.process
                || process == format!("{}{}", origin.process, origin.arguments);
            is_process && (prefix.is_empty() || prefix == origin.prefix)
                || dotted(name) == origin.prefix
        };
        let known = given.len();
        let matching = Vec::from_iter((0..components.len()).filter(|it| matches(&components[*it])));
        given.extend(Vec::from_iter(matching.iter().filter(|it| !given.contains(*it))));
        if given.len() == known {
            let names = Vec::from_iter(components.iter().map(Component::name));
            return Err(match matching.is_empty() {
                true => {
                    let help = choices(name, "components", names.iter().map(String::as_str));
                    Error::Request(format!("{} has no component `{name}`", system.name()), help)
                }
                false => Error::Request(
                    format!("--order has `{name}` twice"),
                    "name each component once".into(),
                ),
            });
        }
    }
    // For each label: whether a component so far has it, and how many others do.
    let mut users = vec![(false, 0); system.labels.count()];
    components.iter().flat_map(|it| &it.lts.alphabet).for_each(|label| users[label.index()].1 += 1);
    let (mut order, mut rest) = (Vec::new(), Vec::from_iter(0..components.len()));
    while !rest.is_empty() {
        let cost = |index: &usize| {
            let labels = components[*index].lts.alphabet.iter().map(|label| users[label.index()]);
            let waiting =
                labels.clone().map(|(is_there, left)| i64::from(left > 1) - i64::from(is_there));
            (!labels.clone().any(|(is_there, _)| is_there), waiting.sum::<i64>())
        };
        let best =
            || if order.is_empty() { Some(0) } else { rest.iter().copied().min_by_key(cost) };
        let next = given.get(order.len()).copied().or_else(best).unwrap_or_default();
        rest.retain(|index| *index != next);
        for label in &components[next].lts.alphabet {
            users[label.index()] = (true, users[label.index()].1 - 1);
        }
        order.push(next);
    }
    Ok(order)
}
