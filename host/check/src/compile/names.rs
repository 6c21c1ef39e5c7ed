//! What each name stands for, and so how a chain of connectives groups.

use crate::source::{Result, Span};
use crate::syntax::{Connective, Declarations, Definition, Form, Reference, Sort, Tree};
use std::collections::{BTreeSet, HashMap};

pub const EVENT_FORMS: [&str; 6] = ["start", "end", "period", "deadline", "forbid", "silent"];
pub const VALUE_FORMS: [&str; 9] =
    ["time", "value", "defined", "count", "any", "all", "abs", "min", "max"];
pub const PEDL_EVENTS: [&str; 6] = ["trace", "enter", "exit", "write", "interrupt", "text"];

pub struct Names<'a> {
    definitions: HashMap<&'a str, &'a Definition>,
    /// PEDL's definitions that the script imports without an index.
    global: BTreeSet<&'a str>,
}

/// The built-in form that a reference calls.
pub fn form(reference: &Reference, is_pedl: bool) -> Option<&str> {
    let name = &*reference.name.text;
    let of_pedl = is_pedl && (PEDL_EVENTS.contains(&name) || name == "inside");
    let is_call =
        reference.arguments.is_some() && reference.indices.is_empty() && !reference.is_quoted;
    (is_call && (EVENT_FORMS.contains(&name) || VALUE_FORMS.contains(&name) || of_pedl))
        .then_some(name)
}

impl<'a> Names<'a> {
    pub fn new(all: &'a Declarations) -> Result<Self> {
        let mut names = Self { definitions: HashMap::new(), global: BTreeSet::new() };
        let (pedl, medl): (Vec<_>, Vec<_>) = all.definitions.iter().partition(|it| it.is_pedl);
        for definition in pedl.into_iter().chain(medl) {
            check_indices(definition)?;
            let name = &definition.name;
            match names.definitions.get(&*name.text) {
                Some(bound)
                    if bound.is_pedl && is_import(definition) && bound.sort == definition.sort =>
                {
                    names.global.extend(definition.indices.is_empty().then_some(&*name.text));
                }
                Some(other) => {
                    let place =
                        if other.is_pedl && !definition.is_pedl { " in the PEDL file" } else { "" };
                    let message = format!("`{}` is declared{place} already", name.text);
                    return Err(name.span.mistake(message, "give one of them another name"));
                }
                None => drop(names.definitions.insert(&name.text, definition)),
            }
        }
        Ok(names)
    }

    pub fn get(&self, name: &str) -> Option<&'a Definition> {
        self.definitions.get(name).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        self.definitions.keys().copied()
    }

    /// An import that PEDL binds is not.
    pub fn is_in_force(&self, definition: &Definition) -> bool {
        self.get(&definition.name.text).is_some_and(|other| std::ptr::eq(other, definition))
    }

    /// In the order in which they were declared.
    pub fn indices(&self, definition: &Definition) -> Vec<String> {
        let is_per_node = definition.is_pedl && definition.sort != Sort::Constant;
        if is_per_node && !self.global.contains(&*definition.name.text) {
            return vec!["i".into()];
        }
        definition.indices.iter().map(|index| index.text.clone()).filter(|_| !is_per_node).collect()
    }

    /// The indices that a tree uses. With `implied`, also those of state that it names without any.
    pub fn free_indices(
        &self,
        tree: &Tree,
        is_pedl: bool,
        implied: bool,
        found: &mut BTreeSet<String>,
    ) {
        if let Some(reference) = tree.reference() {
            let form = form(reference, is_pedl);
            if matches!(form, Some("count" | "any" | "all")) {
                return;
            }
            let bound =
                reference.arguments.iter().flatten().filter(|_| form.is_none()).map(|it| &it.value);
            let names =
                reference.indices.iter().chain(bound).filter_map(Tree::bare).map(|name| &name.text);
            found.extend(names.filter(|name| *name != "_" && self.get(name).is_none()).cloned());
            let is_state = |it: &&Definition| !matches!(it.sort, Sort::Event | Sort::Alarm);
            let state = self.get(&reference.name.text).filter(is_state);
            let state = state.filter(|_| implied && reference.indices.is_empty() && form.is_none());
            found.extend(state.into_iter().flat_map(|definition| self.indices(definition)));
        }
        tree.children()
            .into_iter()
            .for_each(|child| self.free_indices(child, is_pedl, implied, found));
    }

    pub fn is_event(&self, tree: &Tree, is_pedl: bool) -> bool {
        is_event(tree, is_pedl, &|name| self.get(name).map(|definition| definition.sort))
    }
}

fn is_import(definition: &Definition) -> bool {
    definition.body.is_none() && matches!(definition.sort, Sort::Event | Sort::Condition)
}

fn check_indices(definition: &Definition) -> Result<()> {
    let indices = &definition.indices;
    for (place, index) in indices.iter().enumerate() {
        let is_only_node = is_import(definition) || definition.is_pedl;
        let (message, help) = match &*index.text {
            _ if definition.sort == Sort::Constant => ("a constant has no index", "use a variable"),
            name if is_only_node && name != "i" => (
                "the trace's events belong to nodes",
                "write `[i]`, and bind keys where it is used, as in `send(seq)`",
            ),
            name if name == "_" || indices[..place].iter().any(|other| other.text == name) => {
                ("this index needs a name of its own", "rename it")
            }
            _ => continue,
        };
        return Err(index.span.mistake(message, help));
    }
    Ok(())
}

fn is_event(tree: &Tree, is_pedl: bool, sort: &dyn Fn(&str) -> Option<Sort>) -> bool {
    match &tree.form {
        Form::Reference(reference) => {
            match (form(reference, is_pedl), sort(&reference.name.text)) {
                (Some(form), _) => EVENT_FORMS.contains(&form) || PEDL_EVENTS.contains(&form),
                (None, Some(sort)) => matches!(sort, Sort::Event | Sort::Alarm),
                (None, None) => !is_pedl,
            }
        }
        Form::Probability { .. } | Form::Joined(Connective::When, _) => true,
        Form::Arithmetic(_, two) | Form::Joined(Connective::And | Connective::Or, two) => {
            is_event(&two[0], is_pedl, sort)
        }
        _ => false,
    }
}

/// Turns each chain into a tree. `e when a && b` is one condition if `b` is none of the events.
pub fn regroup(all: &mut Declarations) {
    let sorts: HashMap<_, _> =
        all.definitions.iter().map(|it| (it.name.text.clone(), it.sort)).collect();
    for (tree, is_pedl) in all.trees_mut() {
        regroup_tree(tree, &|tree| is_event(tree, is_pedl, &|name| sorts.get(name).copied()));
    }
}

fn regroup_tree(tree: &mut Tree, is_event: &dyn Fn(&Tree) -> bool) {
    tree.children_mut().into_iter().for_each(|child| regroup_tree(child, is_event));
    let Form::Chain(first, rest) = &mut tree.form else { return };
    let (mut operands, mut connectives) = (vec![(**first).clone()], Vec::new());
    let mut rest = std::mem::take(rest).into_iter().peekable();
    while let Some((connective, operand)) = rest.next() {
        if connective == Connective::When
            && let Some(event) = operands.pop()
        {
            let goes_on =
                |(next, operand): &(_, _)| *next != Connective::When && !is_event(operand);
            let (between, others): (Vec<_>, Vec<_>) =
                std::iter::from_fn(|| rest.next_if(goes_on)).unzip();
            let condition = group(&[vec![operand], others].concat(), &between);
            operands.push(join(connective, event, condition));
        } else {
            connectives.push(connective);
            operands.push(operand);
        }
    }
    tree.form = group(&operands, &connectives).form;
}

fn join(connective: Connective, left: Tree, right: Tree) -> Tree {
    let span: Span = left.span.to(right.span);
    Tree { form: Form::Joined(connective, [left, right].into()), span }
}

/// Splits at the loosest connective: at the first `->`, or in the middle, which keeps the tree low.
fn group(operands: &[Tree], connectives: &[Connective]) -> Tree {
    for loosest in [Connective::Implies, Connective::Or, Connective::And] {
        let places =
            Vec::from_iter((0..connectives.len()).filter(|at| connectives[*at] == loosest));
        let middle = if loosest == Connective::Implies { 0 } else { places.len() / 2 };
        if let Some(&at) = places.get(middle) {
            let left = group(&operands[..=at], &connectives[..at]);
            return join(loosest, left, group(&operands[at + 1..], &connectives[at + 1..]));
        }
    }
    operands[0].clone()
}
