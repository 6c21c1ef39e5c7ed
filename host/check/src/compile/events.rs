//! The operators on events.

use super::names::form;
use super::references::Origin;
use super::{Compiler, Context, Deferred, Head};
use crate::datum::{Arithmetic, Datum, Relation};
use crate::expr::Expr;
use crate::graph::{Arming, GLOBAL, Id, Op, Primitive, Route, ScopeId};
use crate::scale::{LAST_TICK, Ticks};
use crate::source::{Result, Span};
use crate::syntax::{Connective, Form, Name, Sort, Tree};

impl<'a> Compiler<'a> {
    pub fn event(&mut self, tree: &'a Tree, context: &Context) -> Result<Id> {
        let context =
            Context { is_lifted: false, heads: Vec::new(), in_block: false, ..context.clone() };
        let is_when = matches!(tree.form, Form::Joined(Connective::When, _));
        match self.lifted_scope(tree, false).filter(|_| is_when && context.scope == GLOBAL) {
            Some(scope) => {
                let (source, _) =
                    self.headed(tree, &Context { scope, is_lifted: true, ..context })?;
                self.route(Route { source, tests: Vec::new(), is_change: false }, GLOBAL, tree.span)
            }
            None => Ok(self.headed(tree, &context)?.0),
        }
    }

    /// The scope of the indexed event that a tree starts from without giving an index. An event of
    /// the trace is on one node at a time, and so need not count.
    pub fn lifted_scope(&mut self, tree: &Tree, of_trace: bool) -> Option<ScopeId> {
        match &tree.form {
            Form::Joined(Connective::When, two) => self.lifted_scope(&two[0], of_trace),
            Form::Joined(Connective::Or, two) => {
                let [a, b] = [&two[0], &two[1]].map(|operand| self.lifted_scope(operand, true));
                let has_own =
                    of_trace || two.iter().any(|it| self.lifted_scope(it, false).is_some());
                a.filter(|_| a == b && has_own)
            }
            _ => {
                let name = tree.bare().filter(|name| name.text != "never")?;
                let indices = match self.names.get(&name.text).filter(|it| it.body.is_some()) {
                    Some(it) if matches!(it.sort, Sort::Event | Sort::Alarm) => {
                        self.names.indices(it)
                    }
                    None if of_trace => vec!["i".into()],
                    _ => return None,
                };
                Some(self.scope(indices)).filter(|scope| *scope != GLOBAL)
            }
        }
    }

    /// Also gives the named events that are present whenever it is.
    pub fn headed(&mut self, tree: &'a Tree, context: &Context) -> Result<(Id, Vec<Head>)> {
        self.nested(tree.span, |this| match &tree.form {
            Form::Reference(reference) => {
                let name = &reference.name.text;
                let cell = match form(reference, context.is_pedl) {
                    Some(form) => this.event_form(form, reference, tree.span, context)?,
                    None if name == "never" && !reference.is_quoted && this.names.get(name).is_none() => {
                        this.add(Op::Never, context.scope, tree.span)?
                    }
                    None => {
                        let origin = this.origin(reference)?;
                        this.named(origin, tree, context)?
                    }
                };
                Ok((cell, vec![Head { name: name.clone(), text: this.text(tree.span), cell }]))
            }
            Form::Joined(Connective::When, two) => this.when(two, tree.span, context),
            Form::Joined(connective @ (Connective::And | Connective::Or), two) => {
                let ((a, left), (b, right)) = (this.operand(&two[0], context)?, this.operand(&two[1], context)?);
                let (op, heads) = match connective {
                    Connective::And => (Op::And(a, b), [left, right].concat()),
                    _ => (Op::Or(a, b), Vec::new()),
                };
                Ok((this.derived(op, &[a, b], tree.span)?, heads))
            }
            Form::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, _) if this.names.is_event(tree, context.is_pedl) => {
                Ok((this.delayed(tree, context)?, Vec::new()))
            }
            Form::Probability { event, above, arguments } => {
                Ok((this.trials(event, *above, arguments, tree.span, context)?, Vec::new()))
            }
            Form::Choose(_) => Err(tree.span.mistake("an event is needed here", "`? :` binds loosest of all, so put it in parentheses")),
            _ => {
                let help = "`start(C)` and `end(C)` are the events of a condition, and `E when C` tests one";
                Err(tree.span.mistake("an event is needed here", help))
            }
        })
    }

    fn operand(&mut self, tree: &'a Tree, context: &Context) -> Result<(Id, Vec<Head>)> {
        if !context.is_lifted
            && context.scope == GLOBAL
            && self.lifted_scope(tree, false).is_some()
            && tree.bare().is_none()
        {
            return Ok((self.event(tree, context)?, Vec::new()));
        }
        self.headed(tree, context)
    }

    fn named(&mut self, origin: Origin, tree: &'a Tree, context: &Context) -> Result<Id> {
        match tree.reference() {
            Some(reference) if !context.is_lifted => {
                self.refer(origin, reference, tree.span, context)
            }
            _ => self.bring(origin, context.scope, tree.span),
        }
    }

    fn when(
        &mut self,
        [event, condition]: &'a [Tree; 2],
        span: Span,
        context: &Context,
    ) -> Result<(Id, Vec<Head>)> {
        if let Some(name) = self.function_called(event, condition) {
            self.mention(&name, false, false);
            let input = self.input(Primitive::Func(Some(name.text.clone())), name.span)?;
            let cell = self.named(Origin::of_trace(input), event, context)?;
            return Ok((
                cell,
                vec![Head { name: "func".into(), text: self.text(event.span), cell }],
            ));
        }
        let (source, heads) = self.headed(event, context)?;
        let inner = Context { heads: heads.clone(), ..context.clone() };
        let test = super::values::limited(self.value(condition, &inner)?, condition.span)?;
        Ok((self.derived(Op::When(source, test), &[source], span)?, heads))
    }

    /// `func when value(func, 0) == 'f'` is the event `f`. So it costs nothing on other events, and
    /// a lost one cannot be taken for a probe.
    fn function_called(&self, event: &Tree, condition: &'a Tree) -> Option<Name> {
        let Form::Compare(Relation::Equal, two) = &condition.form else { return None };
        let Form::Literal(Datum::Text(name)) = &two[1].form else { return None };
        let asked = self.func_name(&two[0])?;
        let is_same = asked.bare().is_some() || self.text(asked.span) == self.text(event.span);
        (self.is_func(event) && is_same).then(|| Name { text: name.to_string(), span: two[1].span })
    }

    fn delayed(&mut self, tree: &'a Tree, context: &Context) -> Result<Id> {
        // In `E + a - b` the wait is `a - b`.
        let (mut rest, mut less) = (tree, 0);
        while let Form::Arithmetic(Arithmetic::Subtract, two) = &rest.form {
            (rest, less) = (&two[0], Ticks::saturating_add(less, self.delay(&two[1])?));
        }
        let Form::Arithmetic(Arithmetic::Add, two) = &rest.form else {
            return Err(tree.span.mistake("an event can only be put off", "write `E + d`"));
        };
        let delay = self.delay(&two[1])? - less;
        if delay < 0 {
            return Err(tree
                .span
                .mistake("this delay is negative", "an event can only be put off"));
        }
        self.defer(delay, Arming::Latest, (&two[0], None, false), tree.span, context)
    }

    /// Gives the event of a timer, which the first tree starts and the second stops. With the flag,
    /// it also runs from the start.
    pub fn defer(
        &mut self,
        delay: Ticks,
        arming: Arming,
        (arm, cancel, from_start): (&'a Tree, Option<&'a Tree>, bool),
        span: Span,
        context: &Context,
    ) -> Result<Id> {
        let timer = self.timer(delay, arming, context.scope, span)?;
        let deferred = Deferred { timer, arm, cancel, from_start, context: context.clone() };
        // With no delay, a cycle would never end, and compiling it now finds one.
        if delay == 0 {
            self.arm_deferred(deferred)?
        } else {
            self.deferred.push(deferred)
        }
        Ok(self.graph.timers[timer].fire)
    }

    pub fn arm_deferred(&mut self, deferred: Deferred<'a>) -> Result<()> {
        let Deferred { timer, arm: tree, cancel, from_start, context } = deferred;
        self.owner.clone_from(&self.graph.cells[self.graph.timers[timer].fire].owner);
        let mut arm = self.event(tree, &context)?;
        if from_start {
            let start =
                self.turn(Expr::Constant(Datum::Bool(true)), true, context.scope, tree.span)?;
            arm = self.derived(Op::Or(arm, start), &[arm, start], tree.span)?;
        }
        let cancel = cancel.map(|cancel| self.event(cancel, &context)).transpose()?;
        self.arm(timer, arm, cancel, tree.span).map(drop)
    }

    pub fn delay(&mut self, tree: &'a Tree) -> Result<Ticks> {
        let units = self.units;
        let delay = self.constant(tree).map(|value| self.graph.scale.delay(&value))?;
        let help = "a delay is a constant, such as 2s or 14745600, from 0 to 4 years";
        let delay = delay.filter(|delay| (0..LAST_TICK / 8).contains(delay));
        let delay = delay.ok_or_else(|| tree.span.mistake("this is no delay", help))?;
        if self.units == units && delay != 0 {
            self.graph.needs.bare_delay.get_or_insert(tree.span);
        }
        Ok(delay)
    }
}
