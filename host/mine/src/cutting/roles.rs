//! What each event means for a cut.

use super::Cut;
use crate::names::{Names, Symbol};
use motetrace_events::Phase;
use wildmatch::WildMatch;

/// What an event means for the cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    /// Whether the filters let it through. A marker cuts either way.
    pub is_kept: bool,
    /// Whether it is a marker, or enters a span that is cut out.
    pub begins: bool,
    /// For the exit of such a span, its entry.
    pub ends: Option<Symbol>,
}

/// The roles of all symbols.
#[derive(Default)]
pub struct Roles(pub Vec<Role>);

impl Roles {
    /// Adds those of the names that are new.
    pub fn update(&mut self, cut: &Cut, names: &mut Names, keeps: impl Fn(&str) -> bool) {
        while self.0.len() < names.len() {
            let symbol = self.0.len() as Symbol;
            let (text, (name, phase)) = (names.text(symbol), names.split(symbol));
            let among =
                |all: &[String], name| all.iter().any(|it| WildMatch::new(it).matches(name));
            let mut role = Role { is_kept: keeps(name), ..Role::default() };
            match (cut, phase) {
                (Cut::Marker(all), Some(Phase::Exit)) => {
                    role.begins = all.iter().any(|it| *it == **text)
                }
                (Cut::Marker(all), _) => role.begins = among(all, name) || among(all, text),
                (Cut::Span(all), Some(Phase::Enter)) => role.begins = among(all, name),
                (Cut::Span(all), Some(Phase::Exit)) if among(all, name) => {
                    role.ends = Some(names.add(&format!(">{name}")));
                }
                _ => {}
            }
            self.0.push(role);
        }
    }
}
