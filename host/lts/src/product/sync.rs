//! The steps that the parts of a product can take together.

use super::store::Field;
use crate::label::Label;
use crate::lts::{ERROR, Edge, Lts, State};
use std::ops::Range;

/// One part looks for a label's steps, and asks the others that have it.
#[derive(Clone, Default)]
struct Role {
    leader: usize,
    partners: Range<usize>,
}

pub struct Synchroniser<'a> {
    parts: Vec<(&'a Lts, Field)>,
    /// By label.
    roles: Vec<Role>,
    partners: Vec<(&'a Lts, Field)>,
}

/// The steps from one state.
#[derive(Default)]
pub struct Successors {
    /// The target of each is a fault, or else 0.
    pub edges: Vec<Edge>,
    /// One for each edge.
    pub vectors: Vec<u64>,
}

impl Successors {
    #[inline]
    fn set(&mut self, index: usize, width: usize, field: Field, to: State) {
        if to >= ERROR {
            self.edges[index].to = self.edges[index].to.max(to);
        } else {
            field.set(&mut self.vectors[index * width..], to);
        }
    }
}

impl<'a> Synchroniser<'a> {
    pub fn new(parts: &[&'a Lts], fields: &[Field]) -> Self {
        let parts = Vec::from_iter(parts.iter().copied().zip(fields.iter().copied()));
        let alphabets = parts.iter().enumerate();
        let mut users = Vec::from_iter(
            alphabets.flat_map(|(part, (lts, _))| lts.alphabet.iter().map(move |it| (*it, part))),
        );
        users.sort_unstable();
        let count = users.last().map_or(0, |(label, _)| label.index()) + 1;
        let (mut roles, mut partners) = (vec![Role::default(); count], Vec::new());
        for users in users.chunk_by(|a, b| a.0 == b.0) {
            let start = partners.len();
            partners.extend(users[1..].iter().map(|(_, part)| parts[*part]));
            roles[users[0].0.index()] =
                Role { leader: users[0].1, partners: start..partners.len() };
        }
        Self { parts, roles, partners }
    }

    /// Gives up if there are more than `most`: the choices of the partners multiply.
    #[inline]
    pub fn successors(&self, vector: &[u64], most: usize, found: &mut Successors) -> Option<()> {
        found.edges.clear();
        found.vectors.clear();
        let width = vector.len();
        for (part, &(lts, field)) in self.parts.iter().enumerate() {
            'edges: for &Edge { label, to } in lts.edges(field.get(vector)) {
                let role = &self.roles[label.index()];
                if role.leader != part && label != Label::TAU {
                    continue;
                }
                let partners = &self.partners[role.partners.clone()];
                for (lts, field) in partners {
                    if lts.on(field.get(vector), label).is_empty() {
                        continue 'edges;
                    }
                }
                let first = found.edges.len();
                found.edges.push(Edge { label, to: 0 });
                found.vectors.extend(vector.iter().copied());
                found.set(first, width, field, to);
                for &(lts, field) in partners {
                    let (choices, end) = (lts.on(field.get(vector), label), found.edges.len());
                    if first + (end - first) * choices.len() > most {
                        return None;
                    }
                    for choice in &choices[1..] {
                        for index in first..end {
                            found.edges.push(found.edges[index]);
                            found.vectors.extend_from_within(index * width..(index + 1) * width);
                            found.set(found.edges.len() - 1, width, field, choice.to);
                        }
                    }
                    (first..end).for_each(|index| found.set(index, width, field, choices[0].to));
                }
            }
        }
        Some(())
    }
}
