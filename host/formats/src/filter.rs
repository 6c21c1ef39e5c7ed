//! Narrows what is shown to some nodes and some names.

use motetrace_events::{Item, Kind, Node, Notice, Origin, Severity};
use regex::Regex;

/// Lets through what matches any of its nodes and any of its names. An empty list matches all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    nodes: Vec<(Node, bool)>,
    names: Vec<(String, Regex, bool)>,
}

impl Filter {
    /// In a name, `*` stands for any run of characters.
    pub fn new(nodes: &[Node], names: &[String]) -> Result<Self, regex::Error> {
        let names = names.iter().map(|name| {
            let parts: Vec<String> = name.trim().split('*').map(regex::escape).collect();
            Ok((name.clone(), Regex::new(&format!("^{}$", parts.join(".*")))?, false))
        });
        Ok(Self { names: names.collect::<Result<_, regex::Error>>()?, ..Self::of_nodes(nodes) })
    }

    /// One that lets all names through.
    pub fn of_nodes(nodes: &[Node]) -> Self {
        Self { nodes: nodes.iter().map(|node| (node.clone(), false)).collect(), names: Vec::new() }
    }

    /// Whether a node is among those asked for.
    pub fn shows_node(&self, node: &Node) -> bool {
        self.nodes.is_empty() || self.nodes.iter().any(|(wanted, _)| wanted == node)
    }

    /// What it leaves of the nodes that a run was narrowed to. No nodes stand for all.
    pub fn narrow(&self, only: &mut Vec<Node>) {
        match only.is_empty() {
            true => only.extend(self.nodes.iter().map(|(node, _)| node.clone())),
            false => only.retain(|node| self.shows_node(node)),
        }
    }

    /// Whether a name is among those asked for.
    pub fn shows_name(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|(_, wanted, _)| wanted.is_match(name))
    }

    /// Whether to show an item. Gaps and boots pass any name, since they bear on every event. A row
    /// of a wide table also has the names of its columns that are true.
    #[inline]
    pub fn shows(&mut self, item: &Item) -> bool {
        (self.nodes.is_empty() && self.names.is_empty()) || self.matches(item)
    }

    fn matches(&mut self, item: &Item) -> bool {
        self.nodes.iter_mut().for_each(|(node, seen)| *seen |= *node == item.node);
        if !self.shows_node(&item.node) {
            return false;
        }
        let mut shown = self.names.is_empty();
        match &item.kind {
            Kind::Gap(_) | Kind::Boot(_) => shown = true,
            Kind::Text(_) | Kind::Packet(_) => {}
            Kind::Event(event) => {
                let is_named = |name: &Regex| {
                    name.is_match(&event.point.name)
                        || event.point.origin == Origin::Row
                            && event.true_columns().any(|column| name.is_match(column))
                };
                for (_, _, seen) in self.names.iter_mut().filter(|it| is_named(&it.1)) {
                    (*seen, shown) = (true, true);
                }
            }
        }
        shown
    }

    /// A warning for each node and name that nothing has matched, and that may be a typo.
    pub fn unmatched(&self) -> impl Iterator<Item = Notice> {
        let nodes = self.nodes.iter().filter(|(_, seen)| !seen);
        let names = self.names.iter().filter(|(_, _, seen)| !seen);
        nodes
            .map(|(node, _)| format!("nothing came from node {node}"))
            .chain(names.map(|(name, ..)| format!("no event matched the name `{name}`")))
            .map(|message| Severity::Warning.notice(message))
    }
}
