//! Conditions and values. They hold no state, and are evaluated only when something asks.

use crate::datum::{Arithmetic, Datum, Relation};
use crate::graph::{Id, ScopeId};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    At(usize),
    Named(Arc<str>),
}

/// What can be asked of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Field(Field),
    Node,
    Time,
}

/// The labels are the script's own words, for an alarm's values.
#[derive(Clone, Debug)]
pub enum Expr {
    Constant(Datum),
    /// An index of this instance, or a parameter of an action.
    Index(usize),
    Stored(Id),
    /// What a block has assigned so far.
    Assigned(Id),
    /// Of an event that is present.
    Current(Id, Part, Arc<str>),
    /// Of the event that a cell remembers.
    Latest(Id, Part, Arc<str>),
    Count(Id),
    /// In another instance.
    At(ScopeId, Vec<Expr>, Arc<Expr>),
    /// As it was before this step.
    Before(Arc<Expr>),
    Not(Arc<Expr>),
    Defined(Arc<Expr>),
    And(Arc<[Expr; 2]>),
    Or(Arc<[Expr; 2]>),
    Implies(Arc<[Expr; 2]>),
    Compare(Relation, Arc<[Expr; 2]>),
    Arithmetic(Arithmetic, Arc<[Expr; 2]>),
    Choose(Arc<[Expr; 3]>),
}

/// Kleene's `&&` if `decisive` is false, and `||` if it is true.
#[inline]
pub fn connect(decisive: bool, a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(decisive) || b == Some(decisive) { Some(decisive) } else { a.and(b) }
}

impl Expr {
    pub fn negated(self) -> Self {
        Self::Not(self.into())
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::At(_, keys, inner) => keys.iter().chain([&**inner]).collect(),
            Self::Before(one) | Self::Not(one) | Self::Defined(one) => vec![one],
            Self::And(two) | Self::Or(two) | Self::Implies(two) => two.iter().collect(),
            Self::Compare(_, two) | Self::Arithmetic(_, two) => two.iter().collect(),
            Self::Choose(three) => three.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The cell that this very expression reads.
    pub fn cell(&self) -> Option<Id> {
        match self {
            Self::Stored(id) | Self::Assigned(id) | Self::Latest(id, ..) | Self::Count(id) => {
                Some(*id)
            }
            _ => None,
        }
    }

    /// Whether this or a part of it passes the test.
    pub fn contains(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.contains(test))
    }

    /// Its value, if the leaves that `known` knows decide it.
    pub fn guess(&self, known: &dyn Fn(&Self) -> Option<Datum>) -> Option<Datum> {
        let truth = |expr: &Self| expr.guess(known).map(|value| value.truth());
        let either = |decisive: bool, a: Option<Option<bool>>, b: Option<Option<bool>>| {
            let is_decided = [a, b].contains(&Some(Some(decisive)));
            Some(if is_decided { Some(decisive) } else { connect(decisive, a?, b?) })
        };
        let not = |truth: Option<bool>| truth.map(|truth| !truth);
        Some(match self {
            Self::Constant(value) => value.clone(),
            Self::Not(inner) => not(truth(inner)?).into(),
            Self::Defined(inner) => Datum::Bool(inner.guess(known)?.is_defined()),
            Self::And(two) => either(false, truth(&two[0]), truth(&two[1]))?.into(),
            Self::Or(two) => either(true, truth(&two[0]), truth(&two[1]))?.into(),
            Self::Implies(two) => either(true, truth(&two[0]).map(not), truth(&two[1]))?.into(),
            Self::Compare(relation, two) => {
                two[0].guess(known)?.compare(*relation, &two[1].guess(known)?).into()
            }
            Self::Arithmetic(operator, two) => {
                two[0].guess(known)?.apply(*operator, &two[1].guess(known)?)
            }
            Self::Choose(three) => match truth(&three[0])? {
                Some(truth) => three[if truth { 1 } else { 2 }].guess(known)?,
                None => Datum::Undefined,
            },
            leaf => known(leaf)?,
        })
    }

    pub fn constant(&self) -> Option<Datum> {
        self.guess(&|_| None)
    }
}
