//! Update blocks, `forget`, and the actions that blocks invoke.

use super::values::limited;
use super::{Compiler, Context, Meaning};
use crate::datum::{Arithmetic, Datum};
use crate::expr::{Expr, Part};
use crate::graph::{Action, Cell, GLOBAL, Graph, Id, NODES, Op, Statement};
use crate::source::{Result, offer};
use crate::syntax::{self, Deed, Form, Reference, Sort, Tree, Type};
use std::collections::BTreeSet;

impl Type {
    /// The value as a variable of this type holds it.
    #[inline]
    pub fn hold(self, value: Datum) -> Datum {
        match (self, value) {
            (Self::Int | Self::Time, value @ Datum::Int(_))
            | (Self::Time, value @ Datum::Float(_)) => value,
            (Self::Text, value @ Datum::Text(_)) => value,
            (Self::Text, value) if value.is_defined() => Datum::text(&value.to_string()),
            (Self::Int, Datum::Float(value)) if value.abs() < 9e18 => Datum::Int(value as i64),
            (Self::Int | Self::Time, Datum::Bool(value)) => Datum::Int(value.into()),
            (Self::Float, value) => value.number().map_or(Datum::Undefined, Datum::Float),
            (Self::Bool, value) => value.truth().into(),
            _ => Datum::Undefined,
        }
    }
}

impl<'a> Compiler<'a> {
    pub fn initial(&mut self, kind: Type, tree: &'a Tree) -> Result<Datum> {
        let value = kind.hold(self.constant(tree)?);
        let mistake = || {
            tree.span.mistake("a variable of this type cannot hold that", "text needs `var string`")
        };
        value.is_defined().then_some(value).ok_or_else(mistake)
    }

    /// The guard's cell, and the context of what it guards.
    fn guard(&mut self, tree: &'a Tree) -> Result<(Id, Context)> {
        let mut indices = BTreeSet::new();
        self.names.free_indices(tree, false, false, &mut indices);
        let lifted =
            self.lifted_scope(tree, true).filter(|_| indices.iter().all(|index| index == "i"));
        let scope = lifted.unwrap_or_else(|| self.scope(indices.into_iter().collect()));
        let context = Context { scope, is_lifted: lifted.is_some(), ..Context::default() };
        self.owner = self.text(tree.span);
        let (cell, heads) = self.headed(tree, &context)?;
        Ok((cell, Context { heads, in_block: true, ..context }))
    }

    pub fn block(&mut self, guard: &'a Tree, statements: &'a [syntax::Statement]) -> Result<()> {
        let (cell, context) = self.guard(guard)?;
        let compiled = statements.iter().map(|statement| match statement {
            syntax::Statement::Assign(variable, value) => {
                self.assignment(variable, value, &context)
            }
            syntax::Statement::Invoke(call) => self.invocation(call, cell, &context),
        });
        let compiled = compiled.collect::<Result<_>>()?;
        self.derived(Op::Block(cell, compiled), &[cell], guard.span).map(drop)
    }

    pub fn forget(&mut self, event: &'a Tree) -> Result<()> {
        let (cell, context) = self.guard(event)?;
        if matches!(context.scope, GLOBAL | NODES) {
            let help = "bind the keys of the instance, as in `forget reply(id);`";
            return Err(event.span.mistake("only an instance with keys can be forgotten", help));
        }
        self.derived(Op::Forget(cell), &[cell], event.span).map(drop)
    }

    fn assignment(
        &mut self,
        target: &'a Reference,
        value: &'a Tree,
        context: &Context,
    ) -> Result<Statement> {
        let name = &target.name;
        let definition =
            self.names.get(&name.text).filter(|it| matches!(it.sort, Sort::Variable(_)));
        let (Some(definition), Some(&Meaning::Cell(variable))) =
            (definition, self.meanings.get(&*name.text))
        else {
            let labels = self.graph.variables.iter().map(|id| &*self.graph.cells[*id].label);
            let help = crate::source::did_you_mean(&name.text, labels);
            let help =
                help.unwrap_or_else(|| format!("declare it, as in `var int {} = 0;`", name.text));
            return Err(name.span.mistake(format!("`{}` is no variable", name.text), help));
        };
        if target.arguments.is_some() {
            return Err(name
                .span
                .mistake("only an event has fields to bind", "put an index in brackets"));
        }
        if let (Sort::Variable(kind), Form::Literal(_)) = (definition.sort, &value.form) {
            self.initial(kind, value)?;
        }
        let keys = self.keys(definition, target, context)?;
        Ok(Statement::Assign {
            variable,
            keys,
            value: limited(self.value(value, context)?, value.span)?,
        })
    }

    fn invocation(
        &mut self,
        call: &'a Reference,
        guard: Id,
        context: &Context,
    ) -> Result<Statement> {
        let (name, actions) = (&call.name, &self.graph.actions);
        let action =
            actions.iter().position(|action| action.name == name.text).ok_or_else(|| {
                let help = match Vec::from_iter(actions.iter().map(|action| &*action.name))[..] {
                    [] => {
                        "define it in a .sadl file with the script's name, or pass one with --sadl"
                            .into()
                    }
                    ref known => offer(&name.text, known, "actions"),
                };
                name.span.mistake(format!("there is no action `{}`", name.text), help)
            })?;
        let (given, wanted) =
            (call.arguments.as_deref().unwrap_or_default(), actions[action].parameters);
        if given.len() != wanted || given.iter().any(|argument| argument.label.is_some()) {
            let help = "give a value for each parameter, without its name";
            return Err(name.span.mistake(
                format!(
                    "`{}` has {wanted} parameter{}",
                    name.text,
                    if wanted == 1 { "" } else { "s" }
                ),
                help,
            ));
        }
        self.check_count(call, &["node".into()])?;
        let node = match (call.indices.first(), self.index("i", context.scope)) {
            (Some(tree), _) => self.value(tree, context)?,
            (None, Some(index)) => Expr::Index(index),
            (None, None) => Expr::Current(guard, Part::Node, "".into()),
        };
        let arguments =
            given.iter().map(|it| limited(self.value(&it.value, context)?, it.value.span));
        Ok(Statement::Invoke { action, node, arguments: arguments.collect::<Result<_>>()? })
    }

    pub fn action(&mut self, action: &'a syntax::Action) -> Result<()> {
        let syntax::Action { name, parameters, safe_point, deeds } = action;
        if self.graph.actions.iter().any(|other| other.name == name.text) {
            return Err(name.span.mistake(
                format!("`{}` is declared already", name.text),
                "give one of them another name",
            ));
        } else if deeds.is_empty() {
            return Err(name.span.mistake(
                "this action does nothing",
                "add `v = x;`, `call f();` or `trace g on;`",
            ));
        }
        // The parameters are indices of a scope that has no cells, in their own order.
        let indices = parameters.iter().map(|parameter| parameter.text.clone()).collect();
        self.graph.scopes.push(crate::graph::Scope { indices, ..Default::default() });
        let context = Context { scope: self.graph.scopes.len() - 1, ..Context::default() };
        self.owner.clone_from(&name.text);
        let deeds = deeds
            .iter()
            .map(|deed| Ok((deed.target, deed.name.clone(), self.deed(deed, &context)?)));
        let deeds = deeds.collect::<Result<_>>()?;
        self.graph.scopes[context.scope].indices.push(String::new());
        let (name, parameters) = (name.text.clone(), parameters.len());
        self.graph.actions.push(Action { name, parameters, safe_point: safe_point.clone(), deeds });
        Ok(())
    }

    fn deed(
        &mut self,
        Deed { target, name, values }: &'a Deed,
        context: &Context,
    ) -> Result<Vec<Expr>> {
        if !self
            .graph
            .needs
            .targets
            .iter()
            .any(|(kind, other)| kind == target && other.text == name.text)
        {
            let help = format!("add `steer {} {};`", target.word(), name.text);
            return Err(name
                .span
                .mistake(format!("`{}` is not among what may be steered", name.text), help));
        }
        let value = |tree: &'a Tree| {
            if let Some(span) = find_duration(tree) {
                return Err(span.mistake(
                    "the firmware's unit of time is not known",
                    "write a number in that unit",
                ));
            }
            let value = self.value(tree, context)?;
            if value.contains(&mut |part| part.cell().is_some()) {
                let help = "pass it as an argument of `invoke`";
                return Err(tree
                    .span
                    .mistake("an action can use only its parameters and constants", help));
            }
            Ok(value)
        };
        values.iter().map(value).collect()
    }
}

/// Finds the variables whose value does not depend on the order of the records.
pub fn counters(graph: &Graph) -> Vec<Option<f64>> {
    let can_count =
        |cell: &Cell| matches!(cell.op, Op::Variable(Type::Int, _)) && cell.scope <= NODES;
    let mut counters =
        Vec::from_iter(graph.cells.iter().map(|cell| can_count(cell).then_some(0.0)));
    let mut guards = vec![0; graph.cells.len()];
    for cell in &graph.cells {
        let Op::Block(guard, statements) = &cell.op else { continue };
        for statement in statements {
            let Statement::Assign { variable, keys, value } = statement else { continue };
            let step = match value {
                Expr::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, two) => match &**two {
                    [Expr::Stored(old), Expr::Constant(Datum::Int(step))] if old == variable => {
                        Some(step.unsigned_abs() as f64)
                    }
                    _ => None,
                },
                _ => None,
            };
            guards[*variable] += 1;
            let step = step.filter(|_| keys.is_none() && graph.comes_of_records(*guard));
            counters[*variable] = counters[*variable].zip(step).map(|(most, step)| step.max(most));
        }
    }
    counters.into_iter().zip(guards).map(|(most, guards)| most.filter(|_| guards > 0)).collect()
}

fn find_duration(tree: &Tree) -> Option<crate::source::Span> {
    let own = matches!(tree.form, Form::Duration(_)).then_some(tree.span);
    own.or_else(|| tree.children().into_iter().find_map(find_duration))
}
