//! The bodies of primitive and composite processes.

use super::cursor::{Parsed, Parser};
use crate::fsp::lexer::Kind;
use crate::fsp::syntax::{Behaviour, Body, Branch, Call, Composite, Labels, Local, Name, Priority};

const THEN: &str = "write `if CONDITION then ... else ...`";

impl Parser<'_> {
    pub fn primitive(&mut self, name: Name, accepts: bool) -> Parsed<Body> {
        let indices = Labels { span: name.span.clone(), parts: Vec::new(), except: None };
        let mut locals = vec![Local { name, indices, accepts, behaviour: self.behaviour()? }];
        while self.eat(",") {
            let accepts = self.eat("accept");
            let (name, indices) = (self.upper("the name of a state")?, self.indices()?);
            self.expect("=", "after a comma comes another state, as in `OFF = (on -> ON)`")?;
            locals.push(Local { name, indices, accepts, behaviour: self.behaviour()? });
        }
        let extension = self.eat("+").then(|| self.set()).transpose()?;
        Ok(Body::Primitive { locals, extension, relabelling: self.relabelling()? })
    }

    fn behaviour(&mut self) -> Parsed<Behaviour> {
        self.nested(|parser| match parser.peek().text {
            "if" => parser.conditional(),
            "(" => {
                parser.take();
                let branches = parser.list("|", Self::branch)?;
                let help = match parser.peek().text {
                    "->" => "only an action comes before `->`, and it begins with a small letter",
                    "||" => "`|` is choice; processes are composed in a definition that begins with `||`",
                    _ => "`|` comes between the branches of a choice",
                };
                parser.expect(")", help)?;
                Ok(Behaviour::Choice(branches))
            }
            _ => parser.goto(),
        })
    }

    fn conditional(&mut self) -> Parsed<Behaviour> {
        let mut cases = Vec::new();
        while self.eat("if") {
            let condition = self.expression()?;
            self.expect("then", THEN)?;
            cases.push((condition, self.behaviour()?));
            if !self.eat("else") {
                return Ok(Behaviour::If(cases, None));
            }
        }
        Ok(Behaviour::If(cases, Some(self.behaviour()?.into())))
    }

    fn goto(&mut self) -> Parsed<Behaviour> {
        if self.peek().kind != Kind::Upper {
            return Err(
                self.expected("a state or `(`", "a process is written `P = (a -> b -> P).`")
            );
        }
        let mut first = Vec::new();
        while matches!(self.ahead(1).text, "(" | ";") {
            first.push(self.call()?);
            self.expect(
                ";",
                "a state's index is in square brackets; `P(1); NEXT` runs P to its END first",
            )?;
        }
        let (state, mut indices) = (self.upper("the name of a state")?, Vec::new());
        while self.eat("[") {
            indices.push(self.expression()?);
            self.expect("]", "a step leads to one state, as in COUNT[i+1]")?;
        }
        Ok(Behaviour::Goto { first, state, indices })
    }

    fn branch(&mut self) -> Parsed<Branch> {
        let guard = self.eat("when").then(|| self.expression()).transpose()?;
        let mut actions = Vec::new();
        while actions.is_empty() || self.begins_labels(self.peek()) && !self.is_at("if") {
            actions.push(self.labels()?);
            self.expect(
                "->",
                "each action leads on, in the end to a state such as STOP, which has a capital",
            )?;
        }
        Ok(Branch { guard, actions, then: self.behaviour()? })
    }

    pub fn call(&mut self) -> Parsed<Call> {
        let (name, mut arguments) = (self.upper("the name of a process")?, Vec::new());
        if self.eat("(") {
            arguments = self.list(",", Self::expression)?;
            self.expect(")", "commas separate the arguments")?;
        }
        Ok(Call { name, arguments })
    }

    pub fn composite_body(&mut self) -> Parsed<Body> {
        let (parts, is_high) = (self.composite()?, self.is_at("<<"));
        let labels = (self.eat("<<") || self.eat(">>")).then(|| self.set()).transpose()?;
        Ok(Body::Composite { parts, priority: labels.map(|labels| Priority { is_high, labels }) })
    }

    fn composite(&mut self) -> Parsed<Composite> {
        self.nested(|parser| {
            if parser.eat("forall") {
                return Ok(Composite::ForAll(parser.indices()?, parser.composite()?.into()));
            }
            if parser.eat("if") {
                let condition = parser.expression()?;
                parser.expect("then", THEN)?;
                let then = parser.composite()?.into();
                let otherwise = parser.eat("else").then(|| parser.composite()).transpose()?;
                return Ok(Composite::If(condition, then, otherwise.map(Box::new)));
            }
            let (inner, relabelling) = (parser.prefixed()?, parser.relabelling()?);
            Ok(if relabelling.is_empty() {
                inner
            } else {
                Composite::Relabelled(inner.into(), relabelling)
            })
        })
    }

    fn prefixed(&mut self) -> Parsed<Composite> {
        if self.begins_labels(self.peek()) {
            let (labels, is_shared) = (self.labels()?, self.eat("::"));
            if !is_shared {
                self.expect(":", "a composite has only processes, as in (a:P || b:P || {a,b}::Q)")?;
            }
            let inner = self.nested(Self::prefixed)?.into();
            return Ok(if is_shared {
                Composite::Shared(labels, inner)
            } else {
                Composite::Labelled(labels, inner)
            });
        }
        if !self.eat("(") {
            return Ok(Composite::Call(self.call()?));
        }
        let parts = self.list("||", Self::composite)?;
        self.expect(
            ")",
            "`||` comes between the processes; hiding and priority come after the last bracket",
        )?;
        Ok(Composite::Parallel(parts))
    }
}
