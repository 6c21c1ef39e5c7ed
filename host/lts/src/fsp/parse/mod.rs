//! Turns text into a [`File`].

mod claims;
mod cursor;
mod expression;
mod labels;
mod process;

use super::lexer::Kind;
use super::syntax::{Body, Constant, Definition, Expr, ExprKind, File, Name};
use crate::claim::Role;
use crate::error::choices;
use crate::monitor::Polarity;
use crate::{Error, Importer, Source};
use cursor::{Parsed, Parser};
use foldhash::HashMap;
use motetrace_events::Severity;

/// They begin a declaration. Anywhere else they are names like any other.
const KEYWORDS: [&str; 16] = [
    "const",
    "range",
    "set",
    "progress",
    "import",
    "property",
    "never",
    "interface",
    "minimal",
    "deterministic",
    "compose",
    "menu",
    "animation",
    "fluent",
    "assert",
    "ltl_property",
];

const MAX_PARAMETERS: usize = 50;
const FULL_STOP: &str = "a definition ends with `.`, and commas come between its states";

/// Each of the `constants` is `NAME=VALUE`, and replaces a declaration.
pub fn read(source: &Source, constants: &[String], import: Importer) -> Result<File, Error> {
    let (mut parser, mut file) = (Parser::new(source)?, File::default());
    while parser.peek().kind != Kind::End {
        parser.declaration(&mut file, import)?;
    }
    unique(source, file.constants.iter().map(|it| &it.0))?;
    let others = file.state_properties.iter().map(|it| &it.name);
    unique(source, file.processes.iter().map(|it| &it.name).chain(others))?;
    constants.iter().try_for_each(|setting| set(&mut file, setting))?;
    Ok(file)
}

fn unique<'a>(source: &Source, names: impl Iterator<Item = &'a Name>) -> Result<(), Error> {
    let mut lines = HashMap::default();
    for name in names {
        if let Some(line) = lines.insert(&name.text, name.line) {
            let message = format!("{} is also defined on line {line}", name.text);
            return Err(source.error(name.span.clone(), message, "rename one of them"));
        }
    }
    Ok(())
}

fn set(file: &mut File, setting: &str) -> Result<(), Error> {
    let parts =
        setting.split_once('=').and_then(|(name, it)| Some((name.trim(), it.trim().parse().ok()?)));
    let Some((name, number)) = parts else {
        return Err(Error::Request(
            format!("cannot set `{setting}`"),
            "give a whole number, as in --set N=5".into(),
        ));
    };
    let mut known = Vec::new();
    for (declared, constant) in &mut file.constants {
        match constant {
            Constant::Value(value) if declared.text == name => {
                value.kind = ExprKind::Number(number);
                return Ok(());
            }
            Constant::Value(_) => known.push(&*declared.text),
            _ => {}
        }
    }
    let help =
        choices(name, "constants", known) + " (a parameter is given as in --process 'RING(5)')";
    Err(Error::Request(format!("the model has no constant `{name}`"), help))
}

impl Parser<'_> {
    fn declaration(&mut self, file: &mut File, import: Importer) -> Parsed<()> {
        match self.peek().text {
            "const" | "range" | "set" => file.constants.push(self.constant()?),
            "progress" => {
                self.take();
                file.progress.push(self.progress()?);
            }
            "import" => file.processes.push(self.import(import)?),
            "menu" | "animation" | "fluent" => self.skip(),
            "assert" | "ltl_property" => {
                let (line, name) = (self.peek().line, self.ahead(1).text);
                let message = format!(
                    "{}:{line}: {name} is in temporal logic, and is not checked",
                    self.source.name
                );
                let help = "write it as a `property`, a `never` or a `progress`";
                file.unchecked.push(Severity::Warning.notice(message).help(help));
                self.skip();
            }
            _ => return self.definition(file),
        }
        self.eat(".");
        Ok(())
    }

    /// These declarations have no end of their own, so they last until a line that begins another.
    fn skip(&mut self) {
        let mut depth = 0;
        loop {
            match self.take().text {
                "(" | "{" => depth += 1,
                ")" | "}" => depth -= 1,
                _ => {}
            }
            let at = usize::from(self.is_at("||"));
            let defines =
                self.ahead(at).kind == Kind::Upper && matches!(self.ahead(at + 1).text, "=" | "(");
            let begins = defines || KEYWORDS.contains(&self.peek().text);
            if self.peek().kind == Kind::End || depth <= 0 && self.peek().begins_line && begins {
                return;
            }
        }
    }

    fn constant(&mut self) -> Parsed<(Name, Constant)> {
        const HELP: &str = "write `const N = 3`, `range R = 0..N` or `set S = {a, b}`";
        let (keyword, name) = (self.take().text, self.upper("a name")?);
        self.expect("=", HELP)?;
        let constant = match keyword {
            "const" => Constant::Value(self.expression_without_or()?),
            "set" => Constant::Set(self.labels()?),
            _ => {
                let low = self.expression_without_or()?;
                self.expect("..", HELP)?;
                Constant::Range(low, self.expression_without_or()?)
            }
        };
        Ok((name, constant))
    }

    fn import(&mut self, import: Importer) -> Parsed<Definition> {
        const HELP: &str =
            "write `import NAME = \"file.aut\"`, with a path from the model's folder";
        self.take();
        let name = self.upper("a name")?;
        self.expect("=", HELP)?;
        if self.peek().kind != Kind::Quoted {
            return Err(self.expected("the name of a file", HELP));
        }
        let path = self.take();
        let source = import(path.text.trim_matches('"'))
            .map_err(|it| self.source.error(path.span(), it, HELP))?;
        let (parameters, body) = (Vec::new(), Body::Imported(source));
        Ok(Definition {
            name,
            parameters,
            role: None,
            is_minimal: false,
            is_deterministic: false,
            body,
            hiding: None,
        })
    }

    fn definition(&mut self, file: &mut File) -> Parsed<()> {
        let (mut role, mut is_minimal, mut is_deterministic, mut accepts) =
            (None, false, false, false);
        while self.peek().kind != Kind::Upper && !self.is_at("||") {
            match (self.peek().text, role) {
                ("property", None) => role = Some(Role::Property),
                ("never", None) => role = Some(Role::Never),
                ("interface", None) => role = Some(Role::Interface),
                ("minimal", _) => is_minimal = true,
                ("deterministic", _) => is_deterministic = true,
                ("accept", Some(_)) => accepts = true,
                // It tells LTSA when to compose, and changes no behaviour.
                ("compose", _) => {}
                _ => {
                    let help = "a process's name begins with a capital letter, as in `LAMP = (on -> off -> LAMP).`";
                    return Err(self.expected("a definition", help));
                }
            }
            self.take();
        }
        let is_composite = self.eat("||");
        let (name, parameters) = (self.upper("the name of a process")?, self.parameters()?);
        self.expect(
            "=",
            "only a state after a comma has indices, as in `P = P[0], P[i:0..3] = ...`",
        )?;
        let is_about_states = !is_composite && self.begins_labels(self.peek()) && !self.is_at("if");
        if let (true, true, Some(Role::Property | Role::Never)) =
            (is_about_states, parameters.is_empty(), role)
        {
            let polarity =
                if role == Some(Role::Never) { Polarity::Negative } else { Polarity::Positive };
            file.state_properties.push(self.state_property(name, polarity)?);
            return self.expect(".", FULL_STOP);
        }
        let body = if is_composite {
            self.composite_body()?
        } else {
            self.primitive(name.clone(), accepts)?
        };
        let hiding = self.hiding()?;
        file.processes.push(Definition {
            name,
            parameters,
            role,
            is_minimal,
            is_deterministic,
            body,
            hiding,
        });
        self.expect(".", FULL_STOP)
    }

    fn parameters(&mut self) -> Parsed<Vec<(Name, Expr)>> {
        const HELP: &str = "each parameter has a default, as in BUFFER(N=3)";
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let all = self.list(",", |parser| {
            let name = parser.upper("the name of a parameter")?;
            parser.expect("=", HELP)?;
            Ok((name, parser.expression()?))
        })?;
        if let Some((name, _)) = all.get(MAX_PARAMETERS) {
            let message = format!("a process has at most {MAX_PARAMETERS} parameters");
            return Err(self.source.error(
                name.span.clone(),
                message,
                "make some of them constants",
            ));
        }
        self.expect(")", HELP)?;
        Ok(all)
    }
}
