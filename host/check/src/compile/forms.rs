//! The built-in forms that are events: `start` and `end`, the short forms, `pr`, and PEDL's.

use super::references::Origin;
use super::{Compiler, Context};
use crate::datum::Datum;
use crate::expr::Expr;
use crate::graph::{Arming, Id, Op, Primitive, Trials};
use crate::scale::Ticks;
use crate::source::{Result, Span, offer};
use crate::syntax::{Argument, Form, Name, Reference, Tree};

const WINDOW: usize = 80;
const MAX_WINDOW: f64 = 1e6;
/// One-sided 95%.
const LIMIT: f64 = 1.6449;

/// The arguments of a form, of which the last `optional` may be missing.
pub fn arguments<'a>(
    reference: &'a Reference,
    usage: &str,
    optional: usize,
) -> Result<Vec<&'a Tree>> {
    let (given, most) =
        (reference.arguments.as_deref().unwrap_or_default(), usage.split(',').count());
    let name = &reference.name;
    let help = format!("write `{0}({usage})`. An event called {0} goes in backticks", name.text);
    if let Some(label) = given.iter().find_map(|argument| argument.label.as_ref()) {
        return Err(label.span.mistake("this form's arguments have no names", help));
    } else if !(most - optional..=most).contains(&given.len()) {
        return Err(name
            .span
            .mistake(format!("`{}` cannot take {} arguments", name.text, given.len()), help));
    }
    Ok(given.iter().map(|argument| &argument.value).collect())
}

/// What a form of PEDL is about.
pub fn subject(reference: &Reference) -> Result<Name> {
    let tree = arguments(reference, "name", 0)?[0];
    match (&tree.form, tree.bare()) {
        (_, Some(name)) => Ok(name.clone()),
        (Form::Literal(Datum::Text(text)), _) => {
            Ok(Name { text: text.to_string(), span: tree.span })
        }
        (Form::Literal(Datum::Int(number)), _) => {
            Ok(Name { text: format!("vector_{number}"), span: tree.span })
        }
        _ => Err(tree
            .span
            .mistake("a name is needed here", "put one with other characters in quotes")),
    }
}

/// The z that a normal variable stays below with this probability.
fn quantile(confidence: f64) -> f64 {
    let (mut low, mut high) = (0.0, 10.0);
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        let is_below = libm::erfc(middle / std::f64::consts::SQRT_2) / 2.0 > 1.0 - confidence;
        if is_below { low = middle } else { high = middle }
    }
    low
}

impl<'a> Compiler<'a> {
    pub fn event_form(
        &mut self,
        form: &str,
        call: &'a Reference,
        span: Span,
        context: &Context,
    ) -> Result<Id> {
        match form {
            "start" | "end" => {
                let tree = arguments(call, "C", 0)?[0];
                let condition = self.value(tree, context)?;
                self.turn(condition, form == "start", context.scope, tree.span)
            }
            "period" => self.period(&arguments(call, "E, period, tolerance", 0)?, span, context),
            "deadline" => self.deadline(&arguments(call, "A, B, d, slack", 1)?, span, context),
            "forbid" => self.forbid(&arguments(call, "A, B, R", 1)?, span, context),
            "silent" => {
                let trees = arguments(call, "E, d", 0)?;
                let delay = self.delay(trees[1])?;
                self.defer(delay, Arming::Latest, (trees[0], None, true), span, context)
            }
            "trace" | "enter" | "exit" | "write" | "interrupt" | "text" => {
                let input = self.pedl_input(form, subject(call)?)?;
                self.bring(Origin::of_trace(input), context.scope, span)
            }
            _ => {
                let help = "`start(C)` and `end(C)` are the events of a condition";
                Err(span.mistake(format!("`{form}` gives no event"), help))
            }
        }
    }

    fn pedl_input(&mut self, form: &str, name: Name) -> Result<Id> {
        let primitive = match form {
            "text" => {
                let pattern = regex::Regex::new(&name.text).map_err(|error| {
                    let cause =
                        error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                    name.span.mistake(
                        format!("this pattern is wrong: {cause}"),
                        "put `\\` before a sign that is meant as it is",
                    )
                })?;
                self.graph.patterns.push(pattern);
                return self.input(Primitive::Text(self.graph.patterns.len() - 1), name.span);
            }
            "exit" => Primitive::Exit(name.text.clone()),
            _ => Primitive::Entry(name.text.clone()),
        };
        self.mention(&name, form == "exit", form != "trace");
        self.input(primitive, name.span)
    }

    /// Whether the event has come in the last `delay`.
    fn recently(&mut self, event: Id, delay: Ticks, span: Span) -> Result<Expr> {
        let timer = self.timer(delay, Arming::Latest, self.graph.cells[event].scope, span)?;
        Ok(Expr::Stored(self.arm(timer, event, None, span)?))
    }

    fn period(&mut self, trees: &[&'a Tree], span: Span, context: &Context) -> Result<Id> {
        let (event, period) = (self.event(trees[0], context)?, self.delay(trees[1])?);
        let tolerance = match &trees[2].form {
            Form::Percent(percent) => {
                (self.number(percent, 0.0..=1000.0)? / 100.0 * period as f64).round() as Ticks
            }
            _ => self.delay(trees[2])?,
        };
        let timer = self.timer(period + tolerance, Arming::Latest, context.scope, span)?;
        self.arm(timer, event, None, trees[0].span)?;
        let late = self.graph.timers[timer].fire;
        if period <= tolerance {
            return Ok(late);
        }
        // A timer runs after the records of its time, and one that comes just then is not early.
        let recent = self.recently(event, period - tolerance - 1, trees[0].span)?;
        let early = self.derived(Op::When(event, Expr::Before(recent.into())), &[event], span)?;
        self.derived(Op::Or(late, early), &[late, early], span)
    }

    fn deadline(&mut self, trees: &[&'a Tree], span: Span, context: &Context) -> Result<Id> {
        let delay = self.delay(trees[2])?;
        let due =
            self.defer(delay, Arming::First, (trees[0], Some(trees[1]), false), span, context)?;
        let Some(slack) = trees.get(3) else { return Ok(due) };
        let (answer, slack) = (self.event(trees[1], context)?, self.delay(slack)?);
        let answered = self.recently(answer, delay + slack + 1, trees[1].span)?;
        self.derived(Op::When(due, answered.negated()), &[due], span)
    }

    fn forbid(&mut self, trees: &[&'a Tree], span: Span, context: &Context) -> Result<Id> {
        let (first, second) = (self.event(trees[0], context)?, self.event(trees[1], context)?);
        let reset = match trees.get(2) {
            Some(reset) => self.event(reset, context)?,
            None => self.add(Op::Never, context.scope, span)?,
        };
        let since = Expr::Stored(self.interval(first, reset, trees[0].span)?);
        let test = Expr::And([Expr::Before(since.clone().into()), since].into());
        self.derived(Op::When(second, test), &[second], span)
    }

    fn number(&mut self, tree: &'a Tree, range: std::ops::RangeInclusive<f64>) -> Result<f64> {
        let number = match &tree.form {
            Form::Percent(percent) => self.constant(percent)?.number().map(|number| number / 100.0),
            _ => self.constant(tree)?.number(),
        };
        let help = format!("give a number from {} to {}", range.start(), range.end());
        number
            .filter(|number| range.contains(number))
            .ok_or_else(|| tree.span.mistake("this is out of range", help))
    }

    pub fn trials(
        &mut self,
        hit: &'a Tree,
        above: bool,
        arguments: &'a [Argument],
        span: Span,
        context: &Context,
    ) -> Result<Id> {
        let usage =
            "write `E pr(> 0.1, E0)`, and then `window =`, `confidence =` or `z =` if you like";
        let [
            Argument { label: None, value: p },
            Argument { label: None, value: trial },
            settings @ ..,
        ] = arguments
        else {
            return Err(
                span.mistake("this needs a probability and the event that starts a trial", usage)
            );
        };
        let chance = self.number(p, 0.0..=1.0).ok().filter(|chance| 0.0 < *chance && *chance < 1.0);
        let chance = chance.ok_or_else(|| {
            p.span.mistake("this is no probability", "give a constant above 0 and below 1")
        })?;
        let (mut window, mut limit) = (WINDOW, LIMIT);
        for Argument { label, value } in settings {
            let label = label
                .as_ref()
                .ok_or_else(|| value.span.mistake("this setting has no name", usage))?;
            match &*label.text {
                "window" => window = self.number(value, 1.0..=MAX_WINDOW)? as usize,
                "confidence" => limit = quantile(self.number(value, 0.5..=0.999_999_999)?),
                "z" => limit = self.number(value, 0.0..=100.0)?,
                other => {
                    let help = offer(other, &["window", "confidence", "z"], "settings");
                    return Err(label.span.mistake(format!("there is no setting `{other}`"), help));
                }
            }
        }
        let enough = (5.0 / chance.min(1.0 - chance) - 1e-9).ceil();
        if (window as f64) < enough {
            let message = format!(
                "{window} trials are too few for the normal approximation at this probability"
            );
            self.warnings.push(p.span.mistake(message, format!("add `window = {enough}`")));
        }
        let (hit, trial) = (self.event(hit, context)?, self.event(trial, context)?);
        self.derived(
            Op::Trials(Trials { hit, trial, above, chance, window, limit }),
            &[hit, trial],
            span,
        )
    }
}
