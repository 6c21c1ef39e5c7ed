//! Names of events, with their indices and the fields that they bind.

use super::{Compiler, Context, Meaning};
use crate::datum::Datum;
use crate::expr::{Expr, Field, Part};
use crate::graph::{Has, Id, Mention, NODES, Op, Primitive, Route, ScopeId, Wants};
use crate::source::{Mistake, Result, Span, did_you_mean};
use crate::syntax::{Argument, Form, Name, Reference, Sort, Tree};

/// Where the events of a name come from.
pub struct Origin {
    pub cell: Id,
    /// What each index that may follow the name picks.
    pub indices: Vec<(String, Has)>,
}

impl Origin {
    pub fn of_trace(cell: Id) -> Self {
        Self { cell, indices: vec![("i".into(), Has::Part(Part::Node))] }
    }
}

impl<'a> Compiler<'a> {
    pub fn mention(&mut self, name: &Name, is_exit: bool, is_probed: bool) {
        self.graph.needs.names.push(Mention { name: name.clone(), is_exit, is_probed });
    }

    pub fn primitive_named(&mut self, name: &Name, is_probed: bool) -> Result<Id> {
        let primitive = match &*name.text {
            "func" => Primitive::Func(None),
            "boot" => Primitive::Boot,
            text => {
                self.mention(name, false, is_probed);
                Primitive::Entry(text.into())
            }
        };
        self.input(primitive, name.span)
    }

    /// A condition of the trace.
    pub fn reported(&mut self, name: &Name, is_probed: bool, context: &Context) -> Result<Expr> {
        self.mention(name, false, is_probed);
        let input = self.input(Primitive::Level(name.text.clone()), name.span)?;
        let report = self.bring(Origin::of_trace(input), context.scope, name.span)?;
        Ok(Expr::Stored(self.derived(Op::Reported(report), &[report], name.span)?))
    }

    pub fn origin(&mut self, reference: &Reference) -> Result<Origin> {
        let name = &reference.name;
        if reference.is_primed {
            return Err(name.span.mistake("only a variable can have a prime", "remove the `'`"));
        }
        let Some(definition) = self.names.get(&name.text) else {
            return Ok(Origin::of_trace(self.primitive_named(name, false)?));
        };
        let (Sort::Event | Sort::Alarm, Meaning::Cell(cell)) =
            (definition.sort, self.define(definition, name.span)?)
        else {
            let help = match definition.sort {
                Sort::Condition | Sort::Property => {
                    format!("`start({0})` and `end({0})` are events", name.text)
                }
                Sort::Watched => format!("`write({})` is an event", name.text),
                _ => format!("`start({} > 0)` would be one", name.text),
            };
            return Err(name.span.mistake(format!("`{}` is not an event", name.text), help));
        };
        if definition.body.is_none() {
            return Ok(Origin::of_trace(cell));
        }
        let scope = &self.graph.scopes[self.graph.cells[cell].scope];
        let has = |index: String| {
            let place = scope.indices.iter().position(|other| *other == index)?;
            Some((index, Has::Index(place)))
        };
        Ok(Origin {
            cell,
            indices: self.names.indices(definition).into_iter().filter_map(has).collect(),
        })
    }

    /// Gives each event to the instance of `scope` that has its indices of the same names.
    pub fn bring(&mut self, origin: Origin, scope: ScopeId, span: Span) -> Result<Id> {
        let test =
            |(name, has): (String, Has)| Some((has, Wants::Index(self.index(&name, scope)?)));
        let tests = origin.indices.into_iter().filter_map(test).collect();
        self.route(Route { source: origin.cell, tests, is_change: false }, scope, span)
    }

    /// The scope in which each occurrence has an instance of its own.
    pub fn home(&self, origin: &Origin) -> ScopeId {
        let is_of_trace = matches!(origin.indices[..], [(_, Has::Part(_))]);
        if is_of_trace { NODES } else { self.graph.cells[origin.cell].scope }
    }

    pub fn index(&self, name: &str, scope: ScopeId) -> Option<usize> {
        self.graph.scopes[scope].indices.iter().position(|index| index == name)
    }

    pub fn check_count(&self, reference: &Reference, declared: &[String]) -> Result<()> {
        let (name, given) = (&reference.name.text, &reference.indices);
        let (Some(first), Some(last)) = (given.first(), given.last()) else { return Ok(()) };
        let (message, help) = match declared {
            _ if declared.len() == given.len() => return Ok(()),
            [] => (format!("`{name}` has no index"), format!("remove it, or declare `{name}[i]`")),
            _ => {
                let message = format!("`{name}` is declared as `{name}[{}]`", declared.join(", "));
                (message, "give as many indices. An event takes `_` for any".into())
            }
        };
        Err(first.span.to(last.span).mistake(message, help))
    }

    /// The event as it is present in the instances of the context.
    pub fn refer(
        &mut self,
        origin: Origin,
        reference: &'a Reference,
        span: Span,
        context: &Context,
    ) -> Result<Id> {
        if context.is_pedl && reference.indices.is_empty() && reference.arguments.is_none() {
            return self.bring(origin, context.scope, span);
        }
        let (declared, places): (Vec<_>, Vec<_>) = origin.indices.into_iter().unzip();
        self.check_count(reference, &declared)?;
        let mut tests = Vec::new();
        for ((has, name), index) in places.into_iter().zip(declared).zip(&reference.indices) {
            let wants = self.wants(index, context)?;
            if let (Some(Wants::Constant(node)), "i") = (&wants, &*name) {
                self.graph.needs.nodes.extend(node.node().map(|node| (node, index.span)));
            }
            tests.extend(wants.map(|wants| (has, wants)));
        }
        for Argument { label, value } in reference.arguments.iter().flatten() {
            let field =
                label.as_ref().or(value.bare()).ok_or_else(|| self.no_binding(reference, value))?;
            let name = Field::Named(field.text.as_str().into());
            let wants = self
                .wants(value, context)
                .map_err(|mistake| self.misspelt_form(reference).unwrap_or(mistake))?;
            self.graph.needs.fields.push((origin.cell, name.clone(), field.span));
            tests.extend(wants.map(|wants| (Has::Part(Part::Field(name)), wants)));
        }
        self.route(Route { source: origin.cell, tests, is_change: false }, context.scope, span)
    }

    pub fn misspelt_form(&self, reference: &Reference) -> Option<Mistake> {
        use super::names::{EVENT_FORMS, PEDL_EVENTS, VALUE_FORMS};
        let name = &reference.name;
        let help = match &*name.text {
            _ if reference.arguments.is_none() || self.names.get(&name.text).is_some() => {
                return None;
            }
            text if PEDL_EVENTS.contains(&text) || text == "inside" => {
                "it is PEDL's: define a name for it in a .pedl file".into()
            }
            text => did_you_mean(text, EVENT_FORMS.into_iter().chain(VALUE_FORMS))?,
        };
        Some(name.span.mistake(format!("there is no form `{}`", name.text), help))
    }

    fn no_binding(&self, reference: &Reference, value: &Tree) -> Mistake {
        let help = "write `e(key)`, `e(field = key)` or `e(field = 3)`";
        self.misspelt_form(reference)
            .unwrap_or_else(|| value.span.mistake("this names no field", help))
    }

    fn wants(&mut self, tree: &'a Tree, context: &Context) -> Result<Option<Wants>> {
        match tree.bare() {
            Some(name) if name.text == "_" => return Ok(None),
            Some(name)
                if self.index(&name.text, context.scope).is_none()
                    && self.names.get(&name.text).is_none() =>
            {
                return Err(self.unknown_index(name, context));
            }
            _ => {}
        }
        Ok(Some(match self.value(tree, context)? {
            Expr::Index(index) => Wants::Index(index),
            other => {
                let help = "test it with `when`, as in `e when e.i == leader`";
                let mistake =
                    || tree.span.mistake("an event is picked by an index or a constant", help);
                Wants::Constant(other.constant().ok_or_else(mistake)?.into_key())
            }
        }))
    }

    pub fn unknown_index(&self, name: &Name, context: &Context) -> Mistake {
        let own = &self.graph.scopes[context.scope].indices;
        let help = did_you_mean(&name.text, own.iter().map(String::as_str)).unwrap_or_else(|| {
            let all = Vec::from_iter(own.iter().chain([&name.text]).map(String::as_str));
            format!("declare it, as in `{}[{}] = ...`", self.owner, all.join(", "))
        });
        name.span.mistake(format!("`{}` is no index of this definition", name.text), help)
    }

    /// Whether a tree is `value(func, 0)`, and then its `func`.
    pub fn func_name(&self, tree: &'a Tree) -> Option<&'a Tree> {
        let call =
            tree.reference().filter(|call| super::names::form(call, false) == Some("value"))?;
        let [event, field] = call.arguments.as_deref()? else { return None };
        let is_first = matches!(field.value.form, Form::Literal(Datum::Int(0)));
        (is_first && self.is_func(&event.value)).then_some(&event.value)
    }

    pub fn is_func(&self, tree: &Tree) -> bool {
        let is_imported =
            self.names.get("func").is_none_or(|it| it.body.is_none() && it.sort == Sort::Event);
        is_imported
            && tree.reference().is_some_and(|it| it.name.text == "func" && it.arguments.is_none())
    }
}
