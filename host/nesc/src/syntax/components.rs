//! Files: interfaces, modules and configurations, and the C ahead of them.

use super::parser::{Parsed, Parser};
use super::tokens::{Kind, Token};
use super::tree::{Component, Endpoint, Name, Parameter, Part, Unit};

/// The headers that a file of nesC 1.1 names at its start.
pub(crate) fn includes(tokens: &[Token]) -> Vec<Name> {
    let lists = tokens.split(|token| &*token.text == ";");
    let lists = lists.filter_map(|list| list.split_first()).filter(|it| &*it.0.text == "includes");
    let words = lists.flat_map(|(_, list)| list).filter(|token| token.kind == Kind::Word);
    words.map(|token| Name { text: token.text.clone(), at: token.at }).collect()
}

impl Parser<'_> {
    /// Hands on the C declarations, and gives what follows them.
    pub(crate) fn file(mut self) -> Parsed<Option<Unit>> {
        let unit = loop {
            if self.sees("") {
                return Ok(None);
            } else if self.eat("includes") {
                self.list(";", Self::name)?;
            } else if self.eat("interface") {
                break self.interface()?;
            } else if self.sees("component") {
                let help = "name the folder of its source with -I, or write a model of it";
                return Err(self.here().refusal("a binary component", help).into());
            } else if ["generic", "module", "configuration"].contains(&self.peek(0)) {
                break Unit::Component(self.component()?);
            } else if !self.eat(";") {
                let declaration = self.declaration()?;
                let types =
                    self.scopes[0].drain().filter_map(|(name, is_type)| is_type.then_some(name));
                self.dependencies.declare(declaration, types.collect());
            }
        };
        while self.eat(";") {}
        if self.sees("") {
            Ok(Some(unit))
        } else {
            Err(self.expected("the end of the file").into())
        }
    }

    fn skip_attributes(&mut self) -> Parsed<()> {
        self.attributes(&mut Vec::new())
    }

    fn type_parameter(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        self.define(&name, true);
        self.skip_attributes().map(|()| name)
    }

    fn interface(&mut self) -> Parsed<Unit> {
        let name = self.name()?;
        let parameters = if self.eat("<") { self.list(">", Self::type_parameter)? } else { vec![] };
        self.skip_attributes()?;
        self.expect("{")?;
        Ok(Unit::Interface { name, parameters, functions: self.declarations()? })
    }

    fn component(&mut self) -> Parsed<Component> {
        let is_generic = self.eat("generic");
        let kind = self.eat_one_of("module configuration");
        let is_module =
            kind.ok_or_else(|| self.expected("`module` or `configuration`"))? == "module";
        let name = self.name()?;
        let parameter = |parser: &mut Self| match parser.eat("typedef") {
            true => parser.type_parameter().map(Parameter::Type),
            false => parser.type_name().map(Parameter::Value),
        };
        let parameters =
            is_generic.then(|| self.expect("(").and_then(|()| self.list(")", parameter)));
        let (parameters, mut parts) = (parameters.transpose()?, Vec::new());
        self.skip_attributes()?;
        self.expect("{")?;
        while !self.eat("}") {
            self.specification(&mut parts)?;
        }
        self.expect("implementation").and_then(|()| self.expect("{"))?;
        if is_module {
            parts.extend(self.declarations()?.into_iter().map(Part::Declaration));
        }
        while !is_module && !self.eat("}") {
            self.configuration(&mut parts)?;
        }
        Ok(Component { name, is_module, parameters, parts })
    }

    fn specification(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        match self.eat_one_of("provides uses ;") {
            Some(";") => {}
            Some(side) if self.eat("{") => {
                while !self.eat("}") {
                    parts.push(self.element(side == "provides")?);
                }
            }
            Some(side) => parts.push(self.element(side == "provides")?),
            None if self.starts_declaration(0) => {
                parts.push(Part::Declaration(self.declaration()?))
            }
            None => return Err(self.expected("`provides` or `uses`").into()),
        }
        Ok(())
    }

    fn element(&mut self, provides: bool) -> Parsed<Part> {
        if !self.eat("interface") {
            return Ok(Part::Function { provides, declaration: self.declaration()? });
        }
        let interface = self.name()?;
        self.dependencies.need("interface", &interface)?;
        let types = if self.eat("<") { self.list(">", Self::type_name)? } else { vec![] };
        let alias = if self.eat("as") { self.name()? } else { interface.clone() };
        let selectors = if self.eat("[") { self.list("]", Self::type_name)? } else { vec![] };
        self.skip_attributes()?;
        self.expect(";").map(|()| Part::Interface { provides, interface, types, alias, selectors })
    }

    fn configuration(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        if self.eat("components") {
            parts.extend(self.list(";", Self::component_reference)?);
        } else if self.starts_declaration(0) {
            parts.push(Part::Declaration(self.declaration()?));
        } else if !self.eat(";") {
            let left = self.endpoint()?;
            let arrow = ["->", "< -", "="].into_iter().find(|arrow| self.eat(arrow));
            let arrow = arrow.ok_or_else(|| self.expected("`->`, `<-` or `=`"))?;
            let right = self.endpoint()?;
            self.expect(";")?;
            let (from, to) = if arrow == "< -" { (right, left) } else { (left, right) };
            parts.push(Part::Wire { from, to, equates: arrow == "=" });
        }
        Ok(())
    }

    fn component_reference(&mut self) -> Parsed<Part> {
        let (is_new, name) = (self.eat("new"), self.name()?);
        self.dependencies.need("component", &name)?;
        let arguments =
            is_new.then(|| self.expect("(").and_then(|()| self.list(")", Self::argument)));
        let arguments = arguments.transpose()?;
        let alias = if self.eat("as") { self.name()? } else { name.clone() };
        self.skip_attributes().map(|()| Part::Component { name, arguments, alias })
    }

    fn endpoint(&mut self) -> Parsed<Endpoint> {
        let path = self.qualified()?;
        let selectors = self.eat("[").then(|| self.list("]", Self::assignment)).transpose()?;
        Ok(Endpoint { path, selectors })
    }
}
