//! What each of the three languages can declare.

use super::parser::Parser;
use super::tokens::Token;
use super::{
    Action, Declarations, Deed, Definition, Form, Name, Sort, Statement, Target, Tree, Type,
};
use crate::datum::Datum;
use crate::source::{Mistake, Result, offer};

const SORTS: [(&str, Sort); 5] = [
    ("event", Sort::Event),
    ("condition", Sort::Condition),
    ("const", Sort::Constant),
    ("alarm", Sort::Alarm),
    ("property", Sort::Property),
];
const TYPES: [(&str, Type); 8] = [
    ("int", Type::Int),
    ("float", Type::Float),
    ("bool", Type::Bool),
    ("string", Type::Text),
    ("time", Type::Time),
    ("long", Type::Int),
    ("double", Type::Float),
    ("boolean", Type::Bool),
];
const TARGETS: [Target; 3] = [Target::Variable, Target::Handler, Target::Group];
const END: &str = "end it with `;`";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Medl,
    Pedl,
    Sadl,
}

/// Adds what a file declares.
pub fn parse(text: &str, file: usize, language: Language, all: &mut Declarations) -> Result<()> {
    let mut parser = Parser::new(text, file)?;
    while *parser.peek(0) != Token::End {
        match language {
            _ if parser.takes(";") => {}
            Language::Medl => parser.medl(all)?,
            Language::Pedl => parser.pedl(all)?,
            Language::Sadl => parser.sadl(all)?,
        }
    }
    Ok(())
}

impl Parser {
    /// These words start a declaration only before a name, so that events may be called like them.
    fn keyword(&mut self, word: &str) -> bool {
        self.sees_name(1) && self.takes(word)
    }

    fn one_of<T: Copy>(&mut self, words: &[(&str, T)], what: &str) -> Result<T> {
        let names = Vec::from_iter(words.iter().map(|(word, _)| *word));
        let found = words.iter().find(|(word, _)| self.takes(word));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| self.not_among(&names, what))
    }

    fn not_among(&self, words: &[&str], what: &str) -> Mistake {
        let found = if let Token::Word(word) = self.peek(0) { word } else { "" };
        self.unexpected(&format!("a {what}"), &offer(found, words, &format!("{what}s")))
    }

    fn medl(&mut self, all: &mut Declarations) -> Result<()> {
        if let Some((_, sort)) = SORTS.iter().find(|(word, _)| self.keyword(word)) {
            all.definitions.push(self.definition(*sort, false)?);
        } else if self.keyword("import") {
            let sort = self.one_of(&SORTS[..2], "kind")?;
            all.definitions.extend(self.list(";", |parser| parser.head(sort, false))?);
        } else if self.keyword("var") {
            let sort = Sort::Variable(self.one_of(&TYPES, "type")?);
            let mut variable = self.head(sort, false)?;
            variable.body = self.takes("=").then(|| self.expression()).transpose()?;
            self.expect(";", END)?;
            all.definitions.push(variable);
        } else if self.keyword("forget") || self.sees(1, "(") && self.takes("forget") {
            all.forgets.push(self.expression()?);
            self.expect(";", END)?;
        } else if (self.sees_name(1) || matches!(self.peek(1), Token::Literal(_)))
            && self.takes("nodes")
        {
            all.nodes.extend(self.list(";", |parser| {
                let first = parser.expression()?;
                Ok((first, parser.takes("..").then(|| parser.expression()).transpose()?))
            })?);
        } else if self.sees_name(0)
            && self.sees_name(1)
            && !self.sees(1, "pr")
            && !self.sees(1, "prob")
        {
            let words = [
                "import",
                "const",
                "var",
                "event",
                "condition",
                "alarm",
                "property",
                "nodes",
                "forget",
            ];
            return Err(self.not_among(&words, "declaration"));
        } else {
            let guard = self.expression()?;
            let help =
                "a block is `E -> { v = x; }`; anything else starts with a word such as `alarm`";
            self.expect("->", help).map_err(|mistake| Mistake { help: help.into(), ..mistake })?;
            all.blocks.push((guard, self.braces(Self::statement)?));
        }
        Ok(())
    }

    fn head(&mut self, sort: Sort, is_pedl: bool) -> Result<Definition> {
        let name = self.name("give it a name")?;
        let index =
            |parser: &mut Self| parser.name("an index is `i` for the node, or the name of a key");
        let indices = if self.takes("[") { self.list("]", index)? } else { Vec::new() };
        Ok(Definition { sort, name, indices, body: None, is_pedl })
    }

    fn definition(&mut self, sort: Sort, is_pedl: bool) -> Result<Definition> {
        let head = self.head(sort, is_pedl)?;
        self.expect("=", "say what it is, as in `alarm late[i] = send[i] + 2s;`")?;
        let body = Some(self.expression()?);
        self.expect(";", END)?;
        Ok(Definition { body, ..head })
    }

    fn braces<T>(&mut self, statement: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("{", "put the statements in braces")?;
        let mut statements = Vec::new();
        while !self.takes("}") {
            if *self.peek(0) == Token::End {
                return Err(self.unexpected("`}`", "close the block"));
            }
            statements.push(statement(self)?);
            if !self.sees(0, "}") {
                self.expect(";", END)?;
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        if self.keyword("invoke") {
            return Ok(Statement::Invoke(self.reference()?));
        }
        let variable = self.reference()?;
        self.expect("=", "a statement is `v = x;` or `invoke action(x);`")?;
        Ok(Statement::Assign(variable, self.expression()?))
    }

    fn pedl(&mut self, all: &mut Declarations) -> Result<()> {
        if let Some((_, sort)) = SORTS[..3].iter().find(|(word, _)| self.keyword(word)) {
            all.definitions.push(self.definition(*sort, true)?);
        } else if self.takes("watch") {
            all.definitions.extend(self.list(";", |parser| parser.head(Sort::Watched, true))?);
        } else {
            return Err(
                self.not_among(&["event", "condition", "const", "watch"], "PEDL declaration")
            );
        }
        Ok(())
    }

    fn sadl(&mut self, all: &mut Declarations) -> Result<()> {
        let name = |parser: &mut Self| parser.name("give its name");
        if self.takes("steer") {
            let target = self.one_of(&TARGETS.map(|it| (it.word(), it)), "kind")?;
            all.targets.extend(self.list(";", name)?.into_iter().map(|name| (target, name)));
        } else if self.takes("action") {
            let action: Name = name(self)?;
            let has_parameters = self.takes("(") && !self.takes(")");
            let parameters = if has_parameters { self.list(")", name)? } else { Vec::new() };
            let safe_point = self.takes("at").then(|| name(self)).transpose()?;
            let deeds = self.braces(Self::deed)?;
            all.actions.push(Action { name: action, parameters, safe_point, deeds });
        } else {
            return Err(self.not_among(&["steer", "action"], "SADL declaration"));
        }
        Ok(())
    }

    fn deed(&mut self) -> Result<Deed> {
        let help = "a statement is `v = x;`, `call f(x);` or `trace g on;`";
        let (is_call, is_switch) = (self.keyword("call"), self.keyword("trace"));
        let name = self.name(help)?;
        let (target, values) = if is_call {
            let has_arguments = self.takes("(") && !self.takes(")");
            (
                Target::Handler,
                if has_arguments { self.list(")", Self::expression)? } else { Vec::new() },
            )
        } else if is_switch {
            let form = Form::Literal(Datum::Bool(
                self.one_of(&[("on", true), ("off", false)], "setting")?,
            ));
            (Target::Group, vec![Tree { form, span: self.last_span() }])
        } else {
            self.expect("=", help)?;
            (Target::Variable, vec![self.expression()?])
        };
        Ok(Deed { target, name, values })
    }
}
