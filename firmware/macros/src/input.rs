//! Reads what stands between a macro's parentheses.

use crate::argument::Argument;
use motetrace_protocol::record::MAX_ARGUMENT_BYTES;
use motetrace_protocol::table::LEVELS;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Expr, Ident, Result, Token};

const INFO: u8 = 2;

pub struct Input {
    pub name: Ident,
    pub arguments: Vec<Argument>,
    pub level: u8,
    pub group: String,
    /// `None` leaves it to the build's setting.
    pub long: Option<bool>,
    /// Likewise.
    pub inline: Option<bool>,
    /// A pin to toggle.
    pub pin: Option<Expr>,
}

impl Input {
    /// `name, argument or option, ...`
    pub fn parse_named(stream: ParseStream) -> Result<Self> {
        let help = "a trace point starts with its name, without quotes: \
                    `trace!(send, seq: u16 = packet.seq)`";
        let name = Ident::parse_any(stream).map_err(|error| Error::new(error.span(), help))?;
        if !stream.is_empty() {
            stream.parse::<Token![,]>().map_err(|error| Error::new(error.span(), help))?;
        }
        Self::parse_list(name, false, stream)
    }

    /// The same without the name, which is `function` unless an option gives another.
    pub fn parse_attribute(function: Ident, stream: ParseStream) -> Result<Self> {
        Self::parse_list(function, true, stream)
    }

    fn parse_list(name: Ident, may_rename: bool, stream: ParseStream) -> Result<Self> {
        let mut input = Self {
            name,
            arguments: Vec::new(),
            level: INFO,
            group: String::new(),
            long: None,
            inline: None,
            pin: None,
        };
        let mut options = Vec::new();
        while !stream.is_empty() {
            let key = Ident::parse_any(stream).map_err(|error| {
                let help = "an argument is written `seq: u16 = packet.seq`";
                Error::new(error.span(), format!("{help}; {}", known_options(may_rename)))
            })?;
            if stream.peek(Token![:]) && !stream.peek(Token![::]) {
                input.add(Argument::parse(key, stream)?)?;
            } else if options.contains(&key) {
                return Err(Error::new(key.span(), format!("`{key}` is set twice; remove one")));
            } else {
                input.set(&key, may_rename, stream)?;
                options.push(key);
            }
            if !stream.is_empty() {
                let help = "write a `,` between arguments and options";
                stream.parse::<Token![,]>().map_err(|error| Error::new(error.span(), help))?;
            }
        }
        Ok(input)
    }

    fn add(&mut self, argument: Argument) -> Result<()> {
        let name = &argument.name;
        if self.arguments.iter().any(|other| other.name.unraw() == name.unraw()) {
            let help = format!("two arguments are called `{}`; rename one", name.unraw());
            return Err(Error::new(name.span(), help));
        }
        let size = self.arguments.iter().chain([&argument]).map(|a| a.size).sum::<usize>();
        if size > MAX_ARGUMENT_BYTES {
            let help = format!(
                "with `{name}` the arguments take {size} bytes, and {MAX_ARGUMENT_BYTES} is the \
                 most; move some to a second trace point"
            );
            return Err(Error::new(name.span(), help));
        }
        self.arguments.push(argument);
        Ok(())
    }

    fn set(&mut self, key: &Ident, may_rename: bool, stream: ParseStream) -> Result<()> {
        if key == "pin" {
            let help = "write `pin = led` to toggle an embedded-hal pin, or `pin: u8 = ...` for an \
                        argument called `pin`";
            let pin = stream.parse::<Token![=]>().and_then(|_| stream.parse());
            self.pin = Some(pin.map_err(|_| Error::new(key.span(), help))?);
            return Ok(());
        }
        let choices = match key.to_string().as_str() {
            "level" => format!("one of {}", LEVELS.join(", ")),
            "id" => "short or long".into(),
            "form" => "call or inline".into(),
            "group" => "one word".into(),
            "name" if may_rename => "one word".into(),
            _ => {
                let help = format!(
                    "an argument needs a type: write `{key}: u16 = ...`, with its own type; {}",
                    known_options(may_rename)
                );
                return Err(Error::new(key.span(), help));
            }
        };
        let wrong = || {
            let help = format!(
                "the option `{key} = ...` takes {choices}, without quotes; for an argument called \
                 `{key}`, write `{key}: u16 = ...`, with its own type"
            );
            Error::new(key.span(), help)
        };
        stream.parse::<Token![=]>().map_err(|_| wrong())?;
        let value = Ident::parse_any(stream).map_err(|_| wrong())?;
        if !stream.is_empty() && !stream.peek(Token![,]) {
            return Err(wrong());
        }
        match (key.to_string().as_str(), value.unraw().to_string().as_str()) {
            ("level", name) => {
                self.level =
                    LEVELS.iter().position(|level| *level == name).ok_or_else(wrong)? as u8;
            }
            ("id", "short") => self.long = Some(false),
            ("id", "long") => self.long = Some(true),
            ("form", "call") => self.inline = Some(false),
            ("form", "inline") => self.inline = Some(true),
            ("group", name) => self.group = name.into(),
            ("name", _) => self.name = value,
            _ => return Err(wrong()),
        }
        Ok(())
    }
}

fn known_options(may_rename: bool) -> String {
    let name = if may_rename { "`name = ...`, " } else { "" };
    format!(
        "the options are {name}`level = ...`, `group = ...`, `id = ...`, `form = ...` and `pin = ...`"
    )
}
