//! The nodes, and the links between them.

use super::{Builder, Built, unknown};
use motetrace_nesc::Observer;
use motetrace_nesc::syntax::tree::Name;

/// A set of nodes is a word of 32 bits.
const MAX_NODES: usize = 32;

pub struct Node {
    pub name: String,
    pub id: u16,
    /// It is the intruder's from the start, and does not run.
    pub is_hostile: bool,
}

impl Builder<'_> {
    /// Without a declaration there is one node, which has the application's name.
    pub(super) fn network(&mut self, top: &Name) -> Built<()> {
        let mut observers = Vec::<Observer>::new();
        for node in &self.annotation.nodes {
            let (name, next) =
                (node.name.clone(), observers.last().map_or(1, |it| i64::from(it.id) + 1));
            let id = node.id.as_ref().map_or(Ok(next), |id| self.number(id, 0..=0xFF00))? as u16;
            if let Some(other) =
                observers.iter().find(|it| it.id == id || it.name.text == name.text)
            {
                return Err(name
                    .at
                    .fault(format!("this has the name or the id of node {}", other.name)));
            }
            if observers.len() == MAX_NODES || &*name.text == "Intruder" {
                return Err(name.at.fault(format!(
                    "there may be {MAX_NODES} nodes, and none is called Intruder"
                )));
            }
            observers.push(Observer { name, id, module: Some(node.module.clone()) });
        }
        if observers.is_empty() {
            observers.push(Observer { name: top.clone(), id: 1, module: None });
        }
        let nodes = observers.iter().map(|it| Node {
            name: it.name.to_string(),
            id: it.id,
            is_hostile: false,
        });
        self.tables.nodes = nodes.collect();
        self.extractor.name_nodes(observers)?;
        for (one, node) in self.annotation.nodes.iter().enumerate() {
            for neighbour in &node.neighbours {
                let other = self.node(neighbour)?;
                if one == other {
                    return Err(neighbour.at.fault("a node does not hear itself"));
                }
                self.tables.links.extend([[one, other], [other, one]]);
            }
        }
        self.tables.links.sort_unstable();
        self.tables.links.dedup();
        for name in &self.annotation.captured {
            let node = self.node(name)?;
            self.tables.nodes[node].is_hostile = true;
        }
        // Only the intruder, who hears all, would be at the other end.
        let nodes = &self.tables.nodes;
        self.tables.links.retain(|link| link.iter().all(|&node| !nodes[node].is_hostile));
        Ok(())
    }

    pub(super) fn node(&self, name: &Name) -> Built<usize> {
        let names = self.tables.nodes.iter().map(|node| &*node.name);
        names.clone().position(|it| it == &*name.text).ok_or_else(|| unknown(name, "node", names))
    }

    /// The set of the nodes with this name or module.
    pub(super) fn nodes_called(&self, name: &Name) -> Built<u32> {
        let nodes = self.annotation.nodes.iter().enumerate();
        let called =
            nodes.filter(|(_, it)| it.module.text == name.text || it.name.text == name.text);
        match called.fold(0, |set, (node, _)| set | 1 << node) {
            0 => self.node(name).map(|node| 1 << node),
            set => Ok(set),
        }
    }
}
