//! Declarations, types and attributes.

use super::expressions::{ASSEMBLY, NEEDS_MODEL, NO_FLOATS};
use super::parser::{Parsed, Parser};
use super::tree::{
    Attribute, Base, Declaration, Declarator, Derived, Designator, Initializer, Qualified,
    Specifiers, TypeName,
};
use std::rc::Rc;

const STORAGE: &str = "typedef static extern task command event default async";
const ARITHMETIC: &str = "void char short int long signed unsigned";
/// They change nothing that the verifier sees.
const QUALIFIERS: &str = "const volatile restrict __restrict register auto inline __inline \
    __inline__ __volatile__ __extension__ norace";
const TAGGED: &str = "struct union nx_struct nx_union enum";
const OTHERS: &str = "typeof __typeof__ float double __attribute__ __attribute";

/// The attributes whose arguments are read.
const WITH_ARGUMENTS: &str = "combine happens interrupts receives each";
/// A handler with one of these would be started by hardware that has no model.
const OF_HARDWARE: &str = "hwevent atomic_hwevent signal interrupt";
const OF_LAYOUT: &str = "aligned mode vector_size cleanup constructor";

fn among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

impl Parser<'_> {
    pub(super) fn starts_declaration(&self, ahead: usize) -> bool {
        let word = self.peek(ahead);
        let mut keywords = [STORAGE, ARITHMETIC, QUALIFIERS, TAGGED, OTHERS].into_iter();
        (keywords.any(|words| among(words, word)) || self.is_type_name(word))
            && self.peek(ahead + 1) != ":"
    }

    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        loop {
            if self.eat("@") {
                attributes.push(self.attribute()?);
            } else if self.eat_one_of("__attribute__ __attribute").is_some() {
                self.expect("(").and_then(|()| self.expect("("))?;
                attributes.extend(self.list(")", Self::attribute)?);
                self.expect(")")?;
            } else {
                return Ok(());
            }
        }
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let mut name = self.word()?;
        name.text = name.text.trim_matches('_').into();
        if among(OF_HARDWARE, &name.text) {
            return Err(name.at.refusal("a handler of a hardware interrupt", NEEDS_MODEL).into());
        }
        if among(OF_LAYOUT, &name.text) {
            return Err(name.at.refusal(&format!("the attribute `{name}`"), "leave it out").into());
        }
        let mut arguments = Vec::new();
        match self.eat("(") {
            true if among(WITH_ARGUMENTS, &name.text) => {
                arguments = self.list(")", Self::assignment)?
            }
            true => self.skip_parenthesis()?,
            false => {}
        }
        Ok(Attribute { name, arguments })
    }

    fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut it = Specifiers { at: self.here(), words: vec![], base: None, attributes: vec![] };
        loop {
            self.attributes(&mut it.attributes)?;
            let has_type = it.base.is_some() || it.words.iter().any(|word| among(ARITHMETIC, word));
            if let Some(word) = self.eat_one_of(STORAGE).or_else(|| self.eat_one_of(ARITHMETIC)) {
                it.words.push(word);
            } else if self.eat_one_of("float double").is_some() {
                return Err(self.last().refusal("floating point", NO_FLOATS).into());
            } else if self.eat_one_of(QUALIFIERS).is_some() {
                continue;
            } else if has_type {
                return Ok(it);
            } else if let Some(keyword) = self.eat_one_of(TAGGED) {
                it.base = Some(self.nested(|parser| parser.tagged(keyword, &mut it.attributes))?);
            } else if self.eat_one_of("typeof __typeof__").is_some() {
                it.base = Some(Base::TypeOf(Box::new(self.nested(Self::parenthesised_argument)?)));
            } else if self.is_type_name(self.peek(0)) {
                it.base = Some(Base::Named(self.name()?));
            } else if self.is_name(0) {
                let fault = self.here().fault(format!("there is no type `{}`", self.peek(0)));
                return Err(fault.help("include the header that defines it").into());
            } else {
                return Err(self.expected("a type").into());
            }
        }
    }

    fn tagged(&mut self, keyword: &str, attributes: &mut Vec<Attribute>) -> Parsed<Base> {
        // `struct @name {...}` declares an attribute.
        if self.sees("@") && self.peek(2) == "{" {
            self.take();
            self.word()?;
        }
        self.attributes(attributes)?;
        let tag = self.is_name(0).then(|| self.name()).transpose()?;
        self.attributes(attributes)?;
        let has_body = self.eat("{");
        if keyword == "enum" {
            let constant = |parser: &mut Self| {
                let name = parser.name()?;
                parser.define(&name, false);
                parser.attributes(&mut Vec::new())?;
                Ok((name, parser.eat("=").then(|| parser.conditional()).transpose()?))
            };
            return Ok(Base::Enum {
                tag,
                constants: has_body.then(|| self.list("}", constant)).transpose()?,
            });
        }
        let members = has_body.then(|| self.scoped(Self::declarations)).transpose()?;
        Ok(Base::Record { is_union: keyword.ends_with("union"), tag, members })
    }

    /// Up to a closing brace.
    pub(super) fn declarations(&mut self) -> Parsed<Vec<Declaration>> {
        let mut declarations = Vec::new();
        while !self.eat("}") {
            if !self.eat(";") {
                declarations.push(self.declaration()?);
            }
        }
        Ok(declarations)
    }

    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        if self.eat_one_of(ASSEMBLY).is_some() {
            return Err(self.last().refusal("inline assembly", NEEDS_MODEL).into());
        }
        let specifiers = self.specifiers()?;
        let is_wired = specifiers.has("command") || specifiers.has("event");
        let mut declarators = Vec::new();
        while !self.eat(";") {
            if !declarators.is_empty() && !self.eat(",") {
                return Err(self.last().fault("expected `;` after this").into());
            }
            let mut declarator = self.nested(|parser| parser.declarator(is_wired))?;
            declarator.bits = self.eat(":").then(|| self.conditional()).transpose()?;
            match &declarator.name {
                Some(name) if !is_wired => self.define(&name.first, specifiers.has("typedef")),
                None if declarator.bits.is_none() => return Err(self.expected("a name").into()),
                _ => {}
            }
            self.attributes(&mut declarator.attributes)?;
            if self.eat_one_of(ASSEMBLY).is_some() {
                return Err(self.last().refusal("inline assembly", NEEDS_MODEL).into());
            }
            if let Some(Derived::Function { parameters, .. }) = declarator.derived.first()
                && declarators.is_empty()
                && self.eat("{")
            {
                let body = self.scoped(|parser| {
                    let named = declarator.selectors.iter().chain(parameters);
                    for name in named.filter_map(|it| it.declarator.name.as_ref()) {
                        parser.define(&name.first, false);
                    }
                    parser.statements()
                })?;
                return Ok(Declaration {
                    specifiers,
                    declarators: vec![declarator],
                    body: Some(Rc::new(body)),
                });
            }
            declarator.initializer = self.eat("=").then(|| self.initializer()).transpose()?;
            declarators.push(declarator);
        }
        Ok(Declaration { specifiers, declarators, body: None })
    }

    fn declarator(&mut self, is_wired: bool) -> Parsed<Declarator> {
        let (mut pointers, mut attributes) = (0, Vec::new());
        while self.eat("*") {
            self.deepen()?;
            pointers += 1;
            while self.eat_one_of(QUALIFIERS).is_some() {}
            self.attributes(&mut attributes)?;
        }
        let mut it = Declarator::default();
        if self.is_name(0) {
            it.name = Some(match is_wired {
                true => self.qualified()?,
                false => Qualified { first: self.name()?, second: None },
            });
            if is_wired && self.eat("[") {
                it.selectors = self.list("]", Self::type_name)?;
            }
        } else if self.sees("(") && !self.starts_declaration(1) && self.peek(1) != ")" {
            self.take();
            it = self.nested(|parser| parser.declarator(false))?;
            self.expect(")")?;
        }
        while let Some(mark) = self.eat_one_of("[ (") {
            self.deepen()?;
            it.derived.push(match mark {
                "(" => self.scoped(Self::parameters)?,
                _ if self.eat("]") => Derived::Array(None),
                _ => {
                    let length = self.assignment()?;
                    self.expect("]").map(|()| Derived::Array(Some(length)))?
                }
            });
        }
        it.derived.extend(std::iter::repeat_n(Derived::Pointer, pointers));
        self.attributes(&mut attributes)?;
        it.attributes.extend(attributes);
        Ok(it)
    }

    fn parameters(&mut self) -> Parsed<Derived> {
        if self.eat("void )") {
            return Ok(Derived::Function { parameters: vec![], is_variadic: false });
        }
        let list =
            self.list(")", |parser| (!parser.eat("...")).then(|| parser.type_name()).transpose())?;
        let is_variadic = list.iter().any(Option::is_none);
        Ok(Derived::Function { parameters: list.into_iter().flatten().collect(), is_variadic })
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        self.nested(|parser| {
            let specifiers = parser.specifiers()?;
            Ok(TypeName { specifiers, declarator: Box::new(parser.declarator(false)?) })
        })
    }

    fn plain_designator(&mut self) -> Parsed<()> {
        let Some(_) = self.eat_one_of(". [ ...") else { return Ok(()) };
        let help = "write braces for each level, and name each element";
        Err(self.last().refusal("a designator with several parts or a range", help).into())
    }

    fn initializer(&mut self) -> Parsed<Initializer> {
        if !self.eat("{") {
            return self.assignment().map(Initializer::Value);
        }
        let at = self.last();
        let item = |parser: &mut Self| {
            let designator = if parser.eat("[") {
                let index = parser.conditional()?;
                parser.plain_designator()?;
                parser.expect("]").and_then(|()| parser.plain_designator())?;
                parser.expect("=")?;
                Some(Designator::Index(index))
            } else if parser.eat(".") || (parser.is_name(0) && parser.peek(1) == ":") {
                let name = parser.name()?;
                parser.plain_designator()?;
                parser.eat_one_of("= :").ok_or_else(|| parser.expected("`=`"))?;
                Some(Designator::Member(name))
            } else {
                None
            };
            Ok((designator, parser.nested(Self::initializer)?))
        };
        Ok(Initializer::List(at, self.list("}", item)?))
    }
}
