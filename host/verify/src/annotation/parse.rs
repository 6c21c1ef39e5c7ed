//! The declarations of an annotation.

use super::formula::{self, Form};
use super::{
    Annotation, Content, Demand, Field, Ideal, Key, Message, Node, Objective, Setting, Values,
};
use motetrace_nesc::syntax::tree::Name;
use motetrace_nesc::syntax::{Parser, Stop};

type Parsed<T> = Result<T, Stop>;

const KEYWORDS: &str = "message node protocol key keypair public encrypt decrypt mac captured \
    intruder faults bound sensor random assume check secret objective reachable";

/// Each group, and its settings.
const SETTINGS: [(&str, &[&str]); 3] = [
    ("intruder", &["store", "injections", "mismatches"]),
    ("faults", &["loss", "duplication", "corruption", "crash", "reboot", "capture"]),
    ("bound", &["firings", "preemptions", "slots"]),
];

impl Annotation {
    /// Adds all that the parser has.
    pub fn parse(&mut self, parser: &mut Parser) -> Parsed<()> {
        while !parser.sees("") {
            if !parser.eat(";") {
                self.is_given = true;
                self.item(parser)?;
            }
        }
        Ok(())
    }

    fn item(&mut self, parser: &mut Parser) -> Parsed<()> {
        let word = parser.peek(0).to_string();
        let is_keyword = KEYWORDS.split_whitespace().any(|it| it == word);
        if !is_keyword
            && parser.is_name(0)
            && parser.is_name(1)
            && !["U", "W"].contains(&parser.peek(1))
        {
            let fault = parser.here().fault(format!("an annotation has no `{word}`"));
            let words = Vec::from_iter(KEYWORDS.split_whitespace()).join(", ");
            return Err(fault
                .help(format!("write a formula, or begin with one of: {words}"))
                .into());
        }
        let is_objective = ["secret", "objective", "reachable"].contains(&&*word);
        if !is_keyword || is_objective || parser.sees("captured (") {
            return objective(parser).map(|it| self.objectives.push(it));
        }
        let keyword = parser.word()?;
        match &*word {
            "message" => self.messages.push(message(parser)?),
            "node" => self.nodes.push(node(parser)?),
            "protocol" => self.protocol(parser)?,
            "key" => {
                self.keys.extend(several(parser, Parser::conditional)?.into_iter().map(Key::Own))
            }
            "public" => {
                self.keys.extend(several(parser, Parser::conditional)?.into_iter().map(Key::Public))
            }
            "keypair" => {
                let public = parser.conditional()?;
                parser.expect(",")?;
                self.keys.push(Key::Pair(public, parser.conditional()?));
            }
            "encrypt" | "decrypt" | "mac" => self.ideals.push(ideal(parser, keyword)?),
            "captured" => self.captured.extend(several(parser, Parser::name)?),
            "intruder" if parser.eat("none") => self.has_no_intruder = true,
            "random" if parser.eat("fresh") => self.random = Some(Vec::new()),
            "random" => self.random = Some(values(parser)?),
            "sensor" => self.sensor = Some(values(parser)?),
            "assume" => self.assumptions.push(parser.conditional()?),
            "check" => self.checks_overflow = parser.expect("overflow").map(|()| true)?,
            group => {
                self.has_no_intruder &= group != "intruder";
                match parser.eat("{") {
                    true => self.settings.extend(block(parser, |it| setting(it, group))?),
                    false => self.settings.push(setting(parser, group)?),
                }
            }
        }
        Ok(())
    }

    fn protocol(&mut self, parser: &mut Parser) -> Parsed<()> {
        parser.name()?;
        self.is_ordered |= parser.eat("ordered");
        parser.expect("{")?;
        let lines = block(parser, |parser| {
            let at = parser.here();
            parser.expect("(")?;
            let names = parser.list(")", Parser::name)?.try_into();
            Ok(names.map_err(|_| at.fault("expected a sender, a recipient and a message"))?)
        })?;
        self.protocol.extend::<Vec<[Name; 3]>>(lines);
        Ok(())
    }
}

/// Up to a closing brace.
fn block<T>(parser: &mut Parser, mut item: impl FnMut(&mut Parser) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = Vec::new();
    while !parser.eat("}") {
        if parser.sees("") {
            return Err(parser.expected("`}`").into());
        }
        if !parser.eat(";") && !parser.eat(",") {
            items.push(item(parser)?);
        }
    }
    Ok(items)
}

fn several<'a, T>(
    parser: &mut Parser<'a>,
    item: impl Fn(&mut Parser<'a>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut items = vec![item(parser)?];
    while parser.eat(",") {
        items.push(item(parser)?);
    }
    Ok(items)
}

fn values(parser: &mut Parser) -> Parsed<Values> {
    let range = |it: &mut Parser| {
        Ok((it.conditional()?, it.eat("..").then(|| it.conditional()).transpose()?))
    };
    parser.expect("in")?;
    if parser.sees("{ }") {
        return Err(parser.here().fault("this needs at least one value").into());
    }
    if parser.eat("{") { parser.list("}", range) } else { Ok(vec![range(parser)?]) }
}

fn message(parser: &mut Parser) -> Parsed<Message> {
    let name = parser.name()?;
    parser.expect("mapsto")?;
    let _ = parser.eat("struct") || parser.eat("nx_struct");
    let record = parser.name()?;
    let am_type = parser.eat("type").then(|| parser.conditional()).transpose()?;
    parser.expect("{")?;
    let mut lengths = None;
    let fields = block(parser, |parser| {
        if !parser.sees("length in") {
            return field(parser).map(Some);
        }
        parser.word()?;
        lengths = Some(values(parser)?);
        Ok(None)
    })?;
    Ok(Message { name, record, am_type, fields: fields.into_iter().flatten().collect(), lengths })
}

fn field(parser: &mut Parser) -> Parsed<Field> {
    let mut sort = Vec::new();
    while parser.peek(1) != "mapsto" || sort.is_empty() {
        let at = parser.here();
        let word = parser.word().ok().filter(|it| &*it.text != "mapsto");
        let wrong = || at.fault("expected a field").help("write it as in `int data mapsto info;`");
        sort.push(word.ok_or_else(wrong)?.text);
    }
    let (sort, name) = (sort.join(" "), parser.word()?);
    parser.expect("mapsto")?;
    let path = parser.conditional()?;
    let content = if sort == "sealed" {
        let last = parser.eat("..").then(|| parser.conditional()).transpose()?;
        let record = parser.eat("as").then(|| parser.name()).transpose()?;
        parser.expect("{")?;
        Content::Sealed { last, record, fields: parser.nested(|parser| block(parser, field))? }
    } else if parser.eat("=") {
        Content::Equals(parser.conditional()?)
    } else if parser.eat("by") {
        Content::Filled(parser.conditional()?)
    } else {
        Content::Plain(parser.sees("in").then(|| values(parser)).transpose()?)
    };
    Ok(Field { sort, name, path, content })
}

fn node(parser: &mut Parser) -> Parsed<Node> {
    let (module, name) = (parser.name()?, parser.name()?);
    let id = parser.eat("=").then(|| parser.conditional()).transpose()?;
    parser.expect("{")?;
    Ok(Node { module, name, id, neighbours: block(parser, |it| it.name())? })
}

fn ideal(parser: &mut Parser, operation: Name) -> Parsed<Ideal> {
    let (at, mut function) = (parser.here(), parser.name()?.to_string());
    while parser.eat(".") {
        function = format!("{function}.{}", parser.name()?);
    }
    parser.expect("(")?;
    let roles = parser.list(")", |parser| {
        let role = parser.word()?;
        let size = parser.eat("[").then(|| parser.conditional()).transpose()?;
        size.iter().try_for_each(|_| parser.expect("]"))?;
        Ok((role, size))
    })?;
    Ok(Ideal { operation, function, at, roles })
}

fn setting(parser: &mut Parser, group: &str) -> Parsed<Setting> {
    let name = parser.word()?;
    let known = SETTINGS.iter().find(|it| it.0 == group).map_or(&[][..], |it| it.1);
    if !known.contains(&&*name.text) {
        let fault = name.at.fault(format!("`{group}` has no `{name}`"));
        return Err(fault.help(format!("it has: {}", known.join(", "))).into());
    }
    parser.eat("=");
    let amount = (!parser.eat("all")).then(|| parser.conditional()).transpose()?;
    let nodes = (group == "faults" && parser.eat("of")).then(|| several(parser, Parser::name));
    Ok(Setting { name, amount, nodes: nodes.transpose()?.unwrap_or_default() })
}

fn objective(parser: &mut Parser) -> Parsed<Objective> {
    let is_named = parser.eat("objective") && parser.peek(1) == ":";
    let name = is_named.then(|| parser.word()).transpose()?;
    parser.eat(":");
    let (first, start) = (parser.here(), parser.progress());
    let demand = if parser.eat("secret") {
        Demand::Secret(parser.comparison()?)
    } else if parser.eat("reachable") {
        let goal = formula::parse(parser)?;
        if goal.is_temporal() {
            let fault = first.fault("what is reachable is one state");
            return Err(fault.help("leave out `[]`, `<>`, `U` and `W`").into());
        }
        Demand::Reachable(goal)
    } else {
        let formula = formula::parse(parser)?;
        match &formula.form {
            _ if formula.is_temporal() => Demand::Holds(formula),
            Form::Atom(atom) if atom.is_event() => Demand::Reachable(formula),
            _ => {
                let fault = first.fault("this does not say when it is to be true");
                return Err(fault.help("write `[] (...)` for always, or `reachable ...`").into());
            }
        }
    };
    Ok(Objective { name, span: parser.since(start), demand })
}
