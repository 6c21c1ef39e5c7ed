//! Conditions and values.

use super::forms::{arguments, subject};
use super::names::form;
use super::references::Origin;
use super::{Compiler, Context, Meaning};
use crate::datum::{Arithmetic, Datum, Relation};
use crate::expr::{Expr, Field, Part};
use crate::graph::{GLOBAL, Op, ScopeId};
use crate::source::{Mistake, Result, Span, did_you_mean};
use crate::syntax::{Connective, Definition, Form, Name, Reference, Sort, Tree};
use std::collections::BTreeSet;

/// A named condition is copied into each use, so a short script could make a huge one.
const MAX_SIZE: usize = 10_000;
const MAX_HEIGHT: usize = 160;

pub fn limited(expr: Expr, span: Span) -> Result<Expr> {
    let (mut open, mut size) = (vec![(&expr, 0)], 0);
    while let Some((part, height)) = open.pop() {
        size += 1;
        if size > MAX_SIZE || height > MAX_HEIGHT {
            let message = "this is too large, with the conditions that it names";
            return Err(span.mistake(message, "keep a part of it in a variable"));
        }
        open.extend(part.children().into_iter().map(|child| (child, height + 1)));
    }
    Ok(expr)
}

fn integer(value: i64) -> Expr {
    Expr::Constant(Datum::Int(value))
}

impl<'a> Compiler<'a> {
    pub fn constant(&mut self, tree: &'a Tree) -> Result<Datum> {
        let mistake =
            |message| tree.span.mistake(message, "use numbers, durations and names from `const`");
        match self.value(tree, &Context::default())?.constant() {
            Some(Datum::Undefined) => {
                Err(mistake("this is undefined, as after a division by zero or an overflow"))
            }
            Some(value) => Ok(value),
            None => Err(mistake("this must be constant")),
        }
    }

    fn values<const N: usize>(
        &mut self,
        trees: [&'a Tree; N],
        context: &Context,
    ) -> Result<[Expr; N]> {
        let mut values = [const { Expr::Constant(Datum::Undefined) }; N];
        for (value, tree) in values.iter_mut().zip(trees) {
            *value = self.value(tree, context)?;
        }
        Ok(values)
    }

    pub fn value(&mut self, tree: &'a Tree, context: &Context) -> Result<Expr> {
        let expr = self.nested(tree.span, |this| this.unfolded(tree, context))?;
        let is_constant = |child: &&Expr| matches!(child, Expr::Constant(_));
        let folded = expr.children().iter().all(is_constant).then(|| expr.constant()).flatten();
        Ok(folded.map_or(expr, Expr::Constant))
    }

    fn unfolded(&mut self, tree: &'a Tree, context: &Context) -> Result<Expr> {
        Ok(match &tree.form {
            Form::Literal(value) => Expr::Constant(value.clone()),
            Form::Duration(duration) => {
                self.units += 1;
                Expr::Constant(self.graph.scale.literal(*duration))
            }
            Form::Reference(reference) => match form(reference, context.is_pedl) {
                Some(form) => self.value_form(form, reference, tree.span, context)?,
                None => self.named_value(reference, context)?,
            },
            Form::Field(event, name) => {
                let part = if name.text == "i" {
                    Part::Node
                } else {
                    Part::Field(Field::Named(name.text.as_str().into()))
                };
                self.part(event, part, [tree.span, name.span], context)?
            }
            Form::Not(inner) => self.value(inner, context)?.negated(),
            Form::Negative(inner) => Expr::Arithmetic(
                Arithmetic::Subtract,
                [integer(0), self.value(inner, context)?].into(),
            ),
            Form::Arithmetic(operator, two) => {
                Expr::Arithmetic(*operator, self.values(two.each_ref(), context)?.into())
            }
            Form::Compare(relation, two) => {
                let values = self.values(two.each_ref(), context)?;
                for (asked, other) in [(0, 1), (1, 0)] {
                    if let (Some(_), Expr::Constant(Datum::Text(name))) =
                        (self.func_name(&two[asked]), &values[other])
                    {
                        self.mention(
                            &Name { text: name.to_string(), span: two[other].span },
                            false,
                            false,
                        );
                    }
                }
                Expr::Compare(*relation, values.into())
            }
            Form::Choose(three) => Expr::Choose(self.values(three.each_ref(), context)?.into()),
            Form::Joined(Connective::And, two) => {
                Expr::And(self.values(two.each_ref(), context)?.into())
            }
            Form::Joined(Connective::Or, two) => {
                Expr::Or(self.values(two.each_ref(), context)?.into())
            }
            Form::Joined(Connective::Implies, two) => {
                Expr::Implies(self.values(two.each_ref(), context)?.into())
            }
            Form::Interval { ends, bound } => {
                let context = self.own_state(tree, context);
                let (open, close) =
                    (self.event(&ends[0], &context)?, self.event(&ends[1], &context)?);
                Expr::Stored(match bound {
                    Some(bound) => {
                        let delay = self.delay(bound)?;
                        self.bounded_interval(open, close, delay, tree.span)?
                    }
                    None => self.interval(open, close, tree.span)?,
                })
            }
            Form::Percent(_) => {
                return Err(tree.span.mistake(
                    "only a tolerance or a probability can be in percent",
                    "write a fraction, as in 0.05",
                ));
            }
            _ => return Err(not_a_value(tree.span, "this", "E")),
        })
    }

    /// State inside a global definition is global, even where that is tried for each node.
    fn own_state(&self, tree: &Tree, context: &Context) -> Context {
        let mut indices = BTreeSet::new();
        self.names.free_indices(tree, context.is_pedl, false, &mut indices);
        let scope = if context.is_lifted && indices.is_empty() { GLOBAL } else { context.scope };
        Context { scope, is_pedl: context.is_pedl, ..Context::default() }
    }

    fn named_value(&mut self, reference: &'a Reference, context: &Context) -> Result<Expr> {
        let name = &reference.name;
        let is_bare = reference.indices.is_empty() && reference.arguments.is_none();
        if let Some(index) = self.index(&name.text, context.scope).filter(|_| is_bare) {
            return Ok(Expr::Index(index));
        }
        let Some(definition) = self.names.get(&name.text) else {
            if let Some(head) = context.heads.first().filter(|_| context.is_pedl && is_bare) {
                let field = Field::Named(name.text.as_str().into());
                self.graph.needs.fields.push((head.cell, field.clone(), name.span));
                return Ok(Expr::Current(head.cell, Part::Field(field), name.text.as_str().into()));
            }
            return Err(self
                .misspelt_form(reference)
                .unwrap_or_else(|| self.unknown_value(name, context)));
        };
        let is_variable = matches!(definition.sort, Sort::Variable(_));
        if matches!(definition.sort, Sort::Event | Sort::Alarm) {
            return Err(not_a_value(name.span, &format!("`{}`", name.text), &name.text));
        } else if reference.is_primed && !(is_variable && context.in_block) {
            return Err(name
                .span
                .mistake("a prime is for variables, and only in a block", "remove the `'`"));
        } else if reference.arguments.is_some() {
            return Err(name
                .span
                .mistake("only an event has fields to bind", "put an index in brackets"));
        }
        let expr = match self.define(definition, name.span)? {
            Meaning::Constant(value, has_unit) => {
                self.units += usize::from(has_unit);
                Expr::Constant(value)
            }
            Meaning::Cell(cell) if definition.sort == Sort::Watched => {
                let write = self.bring(Origin::of_trace(cell), context.scope, name.span)?;
                return Ok(Expr::Latest(
                    self.latest(write, name.span)?,
                    Part::Field(Field::At(0)),
                    name.text.as_str().into(),
                ));
            }
            Meaning::Cell(cell) if reference.is_primed => Expr::Assigned(cell),
            Meaning::Cell(cell) => Expr::Stored(cell),
            Meaning::Condition(condition) => condition,
            Meaning::Open => Expr::Constant(Datum::Undefined),
        };
        let scope = self.scope_of(definition);
        Ok(match self.keys(definition, reference, context)? {
            Some(keys) => Expr::At(scope, keys, expr.into()),
            None => expr,
        })
    }

    fn unknown_value(&self, name: &Name, context: &Context) -> Mistake {
        let text = &name.text;
        if text == "i" {
            return self.unknown_index(name, context);
        }
        let own = self.graph.scopes[context.scope].indices.iter().map(String::as_str);
        let mut known = Vec::from_iter(own);
        self.names.all().for_each(|name| known.push(name));
        let help = did_you_mean(text, known).unwrap_or_else(|| match context.heads.first() {
            _ if context.is_pedl => format!("if it is a variable of the firmware, add `watch {text};`"),
            Some(head) => format!("a field is `{}.{text}`, and a condition of the trace needs `import condition {text};`", head.name),
            None => format!("declare it with `var` or `const`, or add `import condition {text};`"),
        });
        name.span.mistake(format!("there is no condition or value `{text}`"), help)
    }

    /// Which instance of a definition is meant, unless it is the global one or this one.
    pub fn keys(
        &mut self,
        definition: &Definition,
        reference: &'a Reference,
        context: &Context,
    ) -> Result<Option<Vec<Expr>>> {
        let (declared, scope) = (self.names.indices(definition), self.scope_of(definition));
        self.keys_in(scope, &declared, reference, context)
    }

    fn keys_in(
        &mut self,
        scope: ScopeId,
        declared: &[String],
        reference: &'a Reference,
        context: &Context,
    ) -> Result<Option<Vec<Expr>>> {
        self.check_count(reference, declared)?;
        let mut keys = Vec::new();
        for (place, index) in declared.iter().enumerate() {
            let key = match (reference.indices.get(place), self.index(index, context.scope)) {
                (Some(tree), _) => self.value(tree, context)?,
                (None, Some(own)) => Expr::Index(own),
                (None, None) => {
                    let (name, all) = (&reference.name, declared.join(", "));
                    let help = format!(
                        "pick one as in `{0}[3]`, use `count`, `any` or `all`, or give this definition `[{all}]`",
                        name.text
                    );
                    return Err(name
                        .span
                        .mistake(format!("there is one `{}` for each `{all}`", name.text), help));
                }
            };
            keys.push((index, key));
        }
        keys.sort_by_key(|(index, _)| *index);
        let is_own = |(place, (_, key)): (usize, &(_, Expr))| matches!(key, Expr::Index(own) if *own == place);
        let is_here =
            scope == GLOBAL || scope == context.scope && keys.iter().enumerate().all(is_own);
        Ok((!is_here).then(|| keys.into_iter().map(|(_, key)| key).collect()))
    }

    /// `spans` are the whole expression's and the field's.
    fn part(
        &mut self,
        event: &'a Tree,
        part: Part,
        spans: [Span; 2],
        context: &Context,
    ) -> Result<Expr> {
        let (text, label) = (self.text(event.span), self.text(spans[0]).into());
        let bare = event.bare().map(|name| &name.text);
        let head = context.heads.iter().find(|head| head.text == text || Some(&head.name) == bare);
        let (cell, expr) = if let Some(head) = head {
            let index = match &part {
                Part::Node => self.index("i", context.scope),
                Part::Field(Field::Named(name)) => self.index(name, context.scope),
                _ => None,
            };
            match index.filter(|_| context.is_lifted) {
                Some(index) => return Ok(Expr::Index(index)),
                None => (head.cell, Expr::Current(head.cell, part.clone(), label)),
            }
        } else if let Some(reference) = event.reference().filter(|it| is_picked(it)) {
            let origin = self.origin(reference)?;
            let (scope, declared) =
                (self.home(&origin), Vec::from_iter(origin.indices.iter().map(|it| it.0.clone())));
            let keys = self.keys_in(scope, &declared, reference, context)?;
            let own = self.bring(origin, scope, event.span)?;
            let latest = Expr::Latest(self.latest(own, event.span)?, part.clone(), label);
            (
                own,
                keys.into_iter().fold(latest, |latest, keys| Expr::At(scope, keys, latest.into())),
            )
        } else {
            let mut context = self.own_state(event, context);
            if bare.is_some() && !context.is_pedl {
                context.scope = GLOBAL;
            }
            let cell = self.event(event, &context)?;
            (cell, Expr::Latest(self.latest(cell, event.span)?, part.clone(), label))
        };
        if let Part::Field(field) = part {
            self.graph.needs.fields.push((cell, field, spans[1]));
        }
        Ok(expr)
    }

    fn value_form(
        &mut self,
        form: &str,
        call: &'a Reference,
        span: Span,
        context: &Context,
    ) -> Result<Expr> {
        Ok(match form {
            "time" => {
                self.graph.needs.time_value.get_or_insert(span);
                self.part(arguments(call, "e", 0)?[0], Part::Time, [span; 2], context)?
            }
            "value" => {
                let trees = arguments(call, "e, field", 0)?;
                let field = self.field(trees[1])?;
                self.part(trees[0], Part::Field(field), [span, trees[1].span], context)?
            }
            "defined" => Expr::Defined(self.value(arguments(call, "x", 0)?[0], context)?.into()),
            "abs" => {
                let value = self.value(arguments(call, "x", 0)?[0], context)?;
                let negative =
                    Expr::Arithmetic(Arithmetic::Subtract, [integer(0), value.clone()].into());
                limited(Expr::Arithmetic(Arithmetic::Max, [value, negative].into()), span)?
            }
            "min" | "max" => {
                let trees = arguments(call, "x, y", 0)?;
                let operator = if form == "min" { Arithmetic::Min } else { Arithmetic::Max };
                Expr::Arithmetic(operator, self.values([trees[0], trees[1]], context)?.into())
            }
            "count" | "any" | "all" => {
                let count =
                    self.count(arguments(call, "C", 0)?[0], form == "all", span, context)?;
                match form {
                    "count" => count,
                    "any" => Expr::Compare(Relation::Greater, [count, integer(0)].into()),
                    _ => Expr::Compare(Relation::Less, [count, integer(1)].into()),
                }
            }
            "inside" => self.reported(&subject(call)?, true, context)?,
            _ => return Err(not_a_value(span, "this", "E")),
        })
    }

    fn field(&mut self, tree: &'a Tree) -> Result<Field> {
        if let Some(name) = tree
            .bare()
            .filter(|name| self.names.get(&name.text).is_none_or(|it| it.sort != Sort::Constant))
        {
            return Ok(Field::Named(name.text.as_str().into()));
        }
        match self.constant(tree)? {
            Datum::Text(name) => Ok(Field::Named(name.as_str().into())),
            Datum::Int(place @ 0..=0xffff) => Ok(Field::At(place as usize)),
            _ => Err(tree.span.mistake("this is no field", "give its name, or its place from 0")),
        }
    }

    fn count(
        &mut self,
        tree: &'a Tree,
        negated: bool,
        span: Span,
        context: &Context,
    ) -> Result<Expr> {
        let mut indices = BTreeSet::new();
        self.names.free_indices(tree, context.is_pedl, true, &mut indices);
        if indices.is_empty() {
            let help = "count the nodes of which a condition is true, as in `count(leader[i])`. To count events, use a variable";
            return Err(tree.span.mistake("there is no index to count over", help));
        }
        let scope = self.scope(indices.into_iter().collect());
        let condition =
            self.value(tree, &Context { scope, is_pedl: context.is_pedl, ..Context::default() })?;
        let condition = if negated { condition.negated() } else { condition };
        let span = if negated { tree.span } else { span };
        let member = self.watcher(condition, scope, span, Op::Member)?;
        if negated {
            let label = &mut self.graph.cells[member].label;
            *label = format!("count(!({label}))");
        }
        Ok(Expr::Count(member))
    }
}

/// Whether each index is given, and nothing else.
fn is_picked(reference: &Reference) -> bool {
    let is_any = |index: &Tree| index.bare().is_some_and(|name| name.text == "_");
    !reference.indices.is_empty()
        && reference.arguments.is_none()
        && !reference.indices.iter().any(is_any)
}

fn not_a_value(span: Span, what: &str, name: &str) -> Mistake {
    let help = format!(
        "`[{name}, E2)` is a condition, `{name}.field` a value, and `{name} when C` an event with a test"
    );
    span.mistake(format!("{what} is an event, where a condition or a value is needed"), help)
}
