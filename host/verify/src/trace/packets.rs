//! What the runtime shows of a packet.

use motetrace_events::{Stroke, Value};

pub struct Packet<'a> {
    /// What happens to it.
    pub verb: &'a str,
    /// Nodes. The intruder, and the air, have no number.
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub source: u16,
    pub destination: u16,
    /// The message's name, and `field=value` for each. `{field=key` and `}` enclose what is sealed.
    pub content: &'a [&'a str],
}

impl<'a> Packet<'a> {
    pub fn read(words: &'a [&'a str]) -> Option<Self> {
        let [verb, from, to, source, destination, content @ ..] = words else { return None };
        let (source, destination) = (source.parse().ok()?, destination.parse().ok()?);
        Some(Self {
            verb,
            from: from.parse().ok(),
            to: to.parse().ok(),
            source,
            destination,
            content,
        })
    }

    /// As in `Hello {nonce=7 name=A} under key 3`.
    pub fn text(&self) -> String {
        let (mut text, mut keys) = (String::new(), Vec::new());
        for word in self.content {
            if *word != "}" && !text.is_empty() && !text.ends_with('{') {
                text.push(' ');
            }
            match word.strip_prefix('{').and_then(|it| it.split_once('=')) {
                Some((_, key)) => {
                    keys.push(key);
                    text.push('{');
                }
                None if *word == "}" => {
                    text.extend(["} under key ", keys.pop().unwrap_or_default()])
                }
                None => text.push_str(word),
            }
        }
        text
    }

    /// For an event.
    pub fn arguments(&self) -> Vec<(String, Value)> {
        let fields =
            self.content.iter().filter_map(|word| word.split_once('=')).map(|(name, value)| {
                (
                    name.strip_prefix('{').map_or(name.into(), |it| format!("{it}_key")),
                    Value::of_text(value),
                )
            });
        let message = (
            "message".into(),
            Value::Text(self.content.first().copied().unwrap_or_default().into()),
        );
        let addresses = [("am_source", self.source), ("am_destination", self.destination)];
        [message]
            .into_iter()
            .chain(addresses.map(|(name, it)| (name.into(), Value::Integer(it.into()))))
            .chain(fields)
            .collect()
    }

    /// How its arrow is drawn, and what is said of it.
    pub fn fate(&self) -> (Stroke, &'static str) {
        match self.verb {
            "forge" => (Stroke::Hostile, "forged: "),
            "alter" => (Stroke::Hostile, "altered: "),
            "replay" => (Stroke::Hostile, "replayed: "),
            "duplicate" => (Stroke::Hostile, "one of two copies: "),
            "corrupt" => (Stroke::Hostile, "corrupted: "),
            "lose" => (Stroke::Lost, "lost: "),
            "intercept" => (Stroke::Lost, "dropped by the intruder: "),
            "miss" => (Stroke::Lost, "missed, with the radio off: "),
            _ => (Stroke::Plain, ""),
        }
    }
}
