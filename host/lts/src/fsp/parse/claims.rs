//! State-based properties, and progress.

use super::cursor::{Parsed, Parser};
use crate::fsp::lexer::Kind;
use crate::fsp::syntax::{Condition, Name, Progress, StateProperty};
use crate::monitor::Polarity;

impl Parser<'_> {
    /// `state CONDITION` or `ACTIONS while CONDITION`.
    pub fn state_property(&mut self, name: Name, polarity: Polarity) -> Parsed<StateProperty> {
        let is_invariant = self.is_at("state") && !matches!(self.ahead(1).text, "while" | ".");
        let events = if is_invariant {
            self.take();
            None
        } else {
            let events = self.labels()?;
            self.expect(
                "while",
                "write `send while RADIO@OFF`, or put a process in brackets: `(send -> P)`",
            )?;
            Some(events)
        };
        Ok(StateProperty { name, polarity, events, condition: self.condition()? })
    }

    fn condition(&mut self) -> Parsed<Condition> {
        let all =
            |parser: &mut Self| parser.list("&&", |it| it.nested(Self::atom)).map(Condition::All);
        self.list("||", all).map(Condition::Any)
    }

    fn atom(&mut self) -> Parsed<Condition> {
        const HELP: &str = "a component's state is written VALVE@OPEN, or p[1]:USER@BUSY";
        if self.eat("!") {
            return Ok(Condition::Not(self.nested(Self::atom)?.into()));
        }
        if self.eat("(") {
            let inner = self.condition()?;
            self.expect(")", "conditions are joined by `&&` and `||`")?;
            return Ok(inner);
        }
        let prefix = self.begins_labels(self.peek()).then(|| self.labels()).transpose()?;
        if prefix.is_some() {
            self.expect(":", HELP)?;
        }
        let process = self.call()?;
        self.expect("@", HELP)?;
        // The states of an imported system have only numbers.
        let is_number = self.peek().kind == Kind::Number;
        let state = if is_number { self.name() } else { self.upper("the name of a state")? };
        Ok(Condition::At { prefix, process, state, indices: self.indices()? })
    }

    pub fn progress(&mut self) -> Parsed<Progress> {
        const HELP: &str = "write `progress NAME = {a, b}`, or `progress NAME = if {a} then {b}`";
        let (name, indices) = (self.upper("a name")?, self.indices()?);
        self.expect("=", HELP)?;
        let given = self.eat("if").then(|| self.labels()).transpose()?;
        if given.is_some() {
            self.expect("then", HELP)?;
        }
        Ok(Progress { name, indices, given, labels: self.labels()? })
    }
}
