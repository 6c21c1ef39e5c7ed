//! Which action of a model an event is.

use crate::label::{Label, Labels, prefixes};
use foldhash::HashMap;
use motetrace_events::{Event, Node, Phase, Value};

#[derive(Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The model is not about it.
    Foreign,
    Action(Label),
    /// The model has such actions, but not with these arguments.
    OutOfRange(String),
}

const ANY_NODE: &str = "node.*";

/// Each visible label, and each beginning of one.
pub struct Names(HashMap<String, Option<Label>>);

/// mCRL2 writes `send(1, 2)` for `send.1.2`.
fn key(label: &str) -> String {
    label.replace([')', ' '], "").replace(['(', ','], ".")
}

impl Names {
    pub fn new(alphabet: &[Label], labels: &Labels) -> Self {
        let mut all = HashMap::default();
        for &label in alphabet.iter().filter(|label| !labels.is_hidden(**label)) {
            let key = key(labels.name(label));
            prefixes(&key).for_each(|prefix| _ = all.entry(prefix.into()).or_insert(None));
            let of_a_node = key.strip_prefix("node.").and_then(|rest| rest.split('.').nth(1));
            all.extend(of_a_node.map(|event| (format!("{ANY_NODE}.{event}"), None)));
            all.insert(labels.name(label).to_string(), Some(label));
            all.insert(key, Some(label));
        }
        Self(all)
    }

    /// Adds a part to `name`, and says whether an action begins so. In FSP none has a capital first.
    fn extend(&self, name: &mut String, part: &str) -> bool {
        name.extend((!name.is_empty()).then_some('.'));
        let start = name.len();
        name.push_str(part);
        self.0.contains_key(name) || {
            name.get_mut(start..=start).into_iter().for_each(str::make_ascii_lowercase);
            self.0.contains_key(name)
        }
    }

    /// The name of an event, after `node.N` if the model has that.
    pub fn head(&self, node: Option<&Node>, event: &str) -> Option<String> {
        let with_node = node.and_then(|node| {
            let mut name = "node".into();
            (self.extend(&mut name, &node.to_string()) && self.extend(&mut name, event))
                .then_some(name)
        });
        let mut name = String::new();
        with_node.or_else(|| self.extend(&mut name, event).then_some(name))
    }

    /// The numbered nodes that have actions of their own.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let id = |name: &String| name.strip_prefix("node.")?.split_once('.')?.0.parse().ok();
        self.0.keys().filter_map(id).map(Node::Id)
    }

    pub fn exactly(&self, name: &str) -> Option<Label> {
        *self.0.get(name)?
    }

    /// The longest action that the event's name and its first arguments make.
    pub fn meaning(&self, node: Option<&Node>, event: &Event) -> Meaning {
        let Some(mut name) = self.head(node, &event.point.name) else {
            let stranger = node.filter(|_| self.extend(&mut ANY_NODE.into(), &event.point.name));
            return stranger.map_or(Meaning::Foreign, |node| {
                Meaning::OutOfRange(format!("node.{node}.{}", event.point.name))
            });
        };
        let length = name.len();
        match event.point.phase {
            Some(Phase::Exit) if !self.extend(&mut name, "exit") => return Meaning::Foreign,
            Some(Phase::Enter) if !self.extend(&mut name, "enter") => {
                name.truncate(length);
                // A model may have only a span's exit.
                if self.exactly(&name).is_none() && self.0.contains_key(&format!("{name}.exit")) {
                    return Meaning::Foreign;
                }
            }
            _ => {}
        }
        let mut found = self.exactly(&name);
        for value in &event.values {
            let text = match value {
                Value::Integer(number) => number.to_string(),
                Value::Bool(truth) => u8::from(*truth).to_string(),
                Value::Text(text) => text.to_string(),
                Value::F32(number) => number.to_string(),
                Value::F64(number) => number.to_string(),
                Value::Bytes(_) => break,
            };
            if !self.extend(&mut name, &text) {
                break;
            }
            found = self.exactly(&name).or(found);
        }
        found.map_or(Meaning::OutOfRange(name), Meaning::Action)
    }
}
