//! What each name stands for.

use super::{Extractor, Lowered};
use crate::program::Value;
use crate::source::Fault;
use crate::syntax::tree::Name;
use crate::types::Type;
use std::collections::HashMap;
use std::rc::Rc;

pub(super) const GLOBAL: usize = 0;

#[derive(Clone, Debug)]
pub(super) enum Symbol {
    Type(Type),
    Constant(i64, Type),
    /// A string that is a generic component's argument.
    Text(Vec<u8>),
    Object(usize),
    Local(usize),
    Function(usize),
    /// What lies at an address.
    Field(Value, Type),
}

#[derive(Debug, Default)]
pub(super) struct Scope {
    pub parent: Option<usize>,
    /// The component that it is in.
    pub instance: Option<usize>,
    pub names: HashMap<Rc<str>, Symbol>,
    pub tags: HashMap<Rc<str>, Type>,
}

const HEAP: [&str; 4] = ["malloc", "calloc", "realloc", "free"];

impl Extractor<'_> {
    pub(super) fn new_scope(&mut self, parent: usize) -> usize {
        let instance = self.scopes[parent].instance;
        self.scopes.push(Scope { parent: Some(parent), instance, ..Scope::default() });
        self.scopes.len() - 1
    }

    pub(super) fn within<T>(&mut self, scope: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    pub(super) fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(self.scope);
        self.within(scope, work)
    }

    pub(super) fn define(&mut self, name: &Name, symbol: Symbol) {
        self.scopes[self.scope].names.insert(name.text.clone(), symbol);
    }

    /// From the current scope outwards.
    pub(super) fn open_scopes(&self) -> impl Iterator<Item = &Scope> {
        let numbers = std::iter::successors(Some(self.scope), |&scope| self.scopes[scope].parent);
        numbers.map(|scope| &self.scopes[scope])
    }

    pub(super) fn symbol(&self, name: &Name) -> Lowered<Symbol> {
        let in_scope = |scope: &Scope| scope.names.get(&name.text).cloned();
        let mut scopes = self.open_scopes().filter(|scope| scope.parent.is_some());
        let found = match scopes.find_map(in_scope) {
            None if self.frame.viewpoint.is_some() => self.in_a_module(name)?,
            found => found,
        };
        found.or_else(|| in_scope(&self.scopes[GLOBAL])).ok_or_else(|| unknown(name))
    }
}

fn unknown(name: &Name) -> Fault {
    let is_register = ["PORT", "DDR", "PIN", "SREG", "TCCR", "TCNT", "TIMSK", "OCR", "UDR", "UCSR"]
        .into_iter()
        .chain([
            "ADC", "ADMUX", "SPDR", "SPCR", "EECR", "MCUCR", "TOSH_", "sbi", "cbi", "outp", "inp",
        ])
        .any(|start| name.text.starts_with(start));
    if HEAP.contains(&&*name.text) {
        name.at.refusal(&format!("heap allocation (`{name}`)"), "use a static array, or a PoolC")
    } else if is_register {
        name.at
            .fault(format!("`{name}` is not declared, and hardware registers cannot be verified"))
            .help(crate::syntax::NEEDS_MODEL)
    } else {
        name.at.fault(format!("`{name}` is not declared"))
    }
}
