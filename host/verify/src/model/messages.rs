//! The messages that the intruder can take apart and build.

use super::bounds::listed;
use super::{Builder, Built, numbered, row, unknown};
use crate::annotation::{Content, Field, Message};
use motetrace_nesc::syntax::tree::Name;
use motetrace_nesc::types::Type;
use motetrace_nesc::{Binding, Viewpoint};
use std::ops::Range;

/// The runtime keeps the number of a field in a byte.
const MAX_FIELDS: usize = 250;

pub(super) struct Shape {
    am_type: i64,
    of: Type,
    /// The struct's members, and the message's fields.
    bindings: Vec<Binding>,
    /// The offset and value of each field that has only one.
    constants: Vec<(u32, i64)>,
    /// What the intruder tries, in words.
    pub choices: Vec<String>,
    pub is_computed: bool,
}

struct Placed<'a> {
    field: &'a Field,
    bytes: Range<u32>,
    of: Type,
    /// How many of those that follow are sealed in it.
    inner: usize,
}

impl Shape {
    /// The names in an expression about a packet, which as a whole is called `whole`.
    pub fn bindings(&self, whole: &Name) -> Vec<Binding> {
        let whole = Binding { name: whole.text.clone(), offset: 0, of: self.of.clone() };
        self.bindings.iter().cloned().chain([whole]).collect()
    }

    fn differs_from(&self, other: &Self) -> bool {
        let differs =
            |one: &(u32, i64)| other.constants.iter().any(|it| it.0 == one.0 && it.1 != one.1);
        self.am_type != other.am_type || self.constants.iter().any(differs)
    }
}

impl Builder<'_> {
    pub(super) fn messages(&mut self) -> Built<()> {
        let annotation = self.annotation;
        let mut recipients = vec![
            if annotation.protocol.is_empty() { u32::MAX } else { 0 };
            annotation.messages.len()
        ];
        for [sender, recipient, message] in &annotation.protocol {
            self.nodes_called(sender)?;
            let message = self.message(message)?;
            recipients[message] |= self.nodes_called(recipient)?;
            self.tables.protocol.push(message);
        }
        for (number, message) in annotation.messages.iter().enumerate() {
            let line = self.tables.protocol.iter().position(|&it| it == number);
            let shape = self.add_message(
                message,
                recipients[number],
                line.filter(|_| annotation.is_ordered).unwrap_or(0),
            )?;
            let mut earlier = annotation.messages.iter().zip(&self.messages);
            if let Some((other, _)) = earlier
                .find(|(it, known)| it.name.text == message.name.text || !shape.differs_from(known))
            {
                return Err(message.name.at.fault(format!("nothing tells {} from {}", message.name, other.name)).help(
                    "give each its own name and AM type, or a constant field such as `int kind mapsto kind = PING;`",
                ));
            }
            self.messages.push(shape);
        }
        Ok(())
    }

    /// By its name, or by that of its struct.
    pub(super) fn message(&self, name: &Name) -> Built<usize> {
        let messages = &self.annotation.messages;
        let by_struct =
            Vec::from_iter((0..messages.len()).filter(|&it| messages[it].record.text == name.text));
        match (messages.iter().position(|it| it.name.text == name.text), &by_struct[..]) {
            (Some(message), _) | (None, &[message]) => Ok(message),
            (None, []) => Err(unknown(name, "message", messages.iter().map(|it| &*it.name.text))),
            (None, _) => Err(name
                .at
                .fault(format!("several messages map to {name}"))
                .help("name one of them")),
        }
    }

    fn am_type(&mut self, Message { name, record, am_type, .. }: &Message) -> Built<i64> {
        if let Some(given) = am_type {
            return self.number(given, 0..=255);
        }
        let stems = [&*name.text, record.text.trim_end_matches("_t")];
        let names = stems
            .map(|stem| [stem.into(), snake(stem)].map(|it| format!("AM_{}", it.to_uppercase())));
        let mut names =
            names.iter().flatten().map(|it| Name { text: it.as_str().into(), at: name.at });
        names.find_map(|it| self.extractor.constant_named(&it)).ok_or_else(|| {
            let help = format!("write `message {name} mapsto {record} type 6 {{ ... }}`, with its number or constant");
            name.at.fault(format!("the AM type of {name} is not known")).help(help)
        })
    }

    fn add_message(&mut self, message: &Message, recipients: u32, line: usize) -> Built<Shape> {
        let (of, am_type) = (self.extractor.record_named(&message.record)?, self.am_type(message)?);
        let (size, most) = (self.size(&of), self.tables.max_payload);
        if size > most {
            return Err(message
                .record
                .at
                .fault(format!("this has {size} bytes, and a packet has room for {most}")));
        }
        let (mut placed, first_field) = (Vec::new(), self.tables.fields.len());
        self.place(&message.fields, (&of, 0), &(0..size), &mut placed)?;
        let named = placed.iter().map(|it| Binding {
            name: it.field.name.text.clone(),
            offset: it.bytes.start,
            of: it.of.clone(),
        });
        let bindings = self.extractor.members_of(&of).into_iter().chain(named).collect();
        let mut shape = Shape {
            am_type,
            of,
            bindings,
            constants: Vec::new(),
            choices: Vec::new(),
            is_computed: false,
        };
        for field in &placed {
            self.add_field(field, &message.name, &mut shape)?;
        }
        let lengths = message
            .lengths
            .as_ref()
            .map_or(Ok(vec![size.into()]), |it| self.values(it, 0..=most.into()))?;
        shape.choices.push(format!("length in {}", listed(&lengths)));
        let is_covered =
            |byte: u32| placed.iter().any(|it| it.inner == 0 && it.bytes.contains(&byte));
        let row = row! {
            name: format!("\"{}\"", message.name),
            type: am_type,
            size: size,
            first_field: first_field,
            fields: placed.len(),
            first_length: self.keep(&lengths),
            lengths: lengths.len(),
            has_gaps: !(0..size).all(is_covered),
            recipients: format!("{recipients:#x}"),
            line: line,
        };
        self.tables.messages.push(row);
        Ok(shape)
    }

    pub(super) fn size(&self, of: &Type) -> u32 {
        of.size(&self.extractor.program().records).unwrap_or(0)
    }

    /// The paths are in the struct `of`, which begins at `base`.
    fn place<'f>(
        &mut self,
        fields: &'f [Field],
        (of, base): (&Type, u32),
        within: &Range<u32>,
        placed: &mut Vec<Placed<'f>>,
    ) -> Built<()> {
        let mut taken = Vec::<Range<u32>>::new();
        for field in fields {
            let (offset, own) = self.extractor.locate(of, &field.path)?;
            let mut bytes = base + offset..base + offset + self.size(&own);
            if let Content::Sealed { last: Some(last), .. } = &field.content {
                let (offset, of) = self.extractor.locate(of, last)?;
                bytes.end = base + offset + self.size(&of);
            }
            let at = field.path.at;
            if own.storage().is_some_and(|it| it.bits.is_some()) {
                return Err(at
                    .fault("a bit-field cannot be a field of a message")
                    .help("put it in a struct, and name that"));
            }
            if bytes.is_empty() || bytes.start < within.start || bytes.end > within.end {
                return Err(at.fault("this is empty, or not within what holds it"));
            }
            if taken.iter().any(|it| it.start < bytes.end && bytes.start < it.end) {
                return Err(at.fault("this overlaps an earlier field"));
            }
            taken.push(bytes.clone());
            let index = placed.len();
            placed.push(Placed { field, bytes: bytes.clone(), of: own, inner: 0 });
            if let Content::Sealed { record, fields, .. } = &field.content {
                let record =
                    record.as_ref().map(|it| self.extractor.record_named(it)).transpose()?;
                self.place(
                    fields,
                    record.as_ref().map_or((of, base), |it| (it, bytes.start)),
                    &bytes,
                    placed,
                )?;
                placed[index].inner = placed.len() - index - 1;
            }
        }
        Ok(())
    }

    fn add_field(
        &mut self,
        Placed { field, bytes, of, inner }: &Placed,
        message: &Name,
        shape: &mut Shape,
    ) -> Built<()> {
        let Field { name, content, .. } = field;
        if self.tables.fields.len() == MAX_FIELDS {
            return Err(name
                .at
                .fault(format!("all messages together may have {MAX_FIELDS} fields")));
        }
        let is_node = ["sender", "receiver"].contains(&&*name.text) || field.sort == "node";
        let sort = numbered(&mut self.sorts, if is_node { "node" } else { &field.sort });
        let bits = 8 * bytes.len().min(8) as u32;
        let range =
            if bits == 64 { i64::MIN..=i64::MAX } else { -(1 << (bits - 1))..=(1 << bits) - 1 };
        let (form, values, function) = match content {
            Content::Plain(Some(values)) => ("MT_PLAIN", self.values(values, range)?, 0),
            Content::Plain(None) if is_node => {
                ("MT_PLAIN", self.tables.nodes.iter().map(|it| it.id.into()).collect(), 0)
            }
            Content::Plain(None) => ("MT_PLAIN", vec![0, 1, *range.end()], 0),
            Content::Equals(value)
                if self.extractor.is_constant(value, &shape.bindings(message)) =>
            {
                let value = self.number(value, range)?;
                shape.constants.push((bytes.start, value));
                ("MT_CONSTANT", vec![value], 0)
            }
            Content::Equals(value) => (
                "MT_COMPUTED",
                vec![],
                self.condition(value, Viewpoint::Here, &shape.bindings(message))?,
            ),
            Content::Filled(call) => (
                "MT_FILLED",
                vec![],
                self.observe(call, Viewpoint::Here, &shape.bindings(message))?.function,
            ),
            Content::Sealed { .. } => ("MT_SEALED", vec![], 0),
        };
        shape
            .choices
            .extend((form == "MT_PLAIN").then(|| format!("{name} in {}", listed(&values))));
        shape.is_computed |= function > 0;
        let storage = of.storage().filter(|_| form != "MT_SEALED");
        let row = row! {
            name: format!("\"{name}\""),
            label: numbered(&mut self.labels, &name.text),
            form: form,
            sort: sort,
            offset: bytes.start,
            size: bytes.len(),
            is_number: storage.is_some(),
            is_big_endian: storage.is_some_and(|it| it.is_big_endian),
            first: self.keep(&values),
            count: values.len(),
            function: function,
            inner: inner,
        };
        self.tables.fields.push((name.clone(), row));
        Ok(())
    }
}

/// `RadioCount` as `Radio_Count`.
fn snake(name: &str) -> String {
    let before = std::iter::once('_').chain(name.chars());
    let starts = |(before, letter): (char, char)| before.is_lowercase() && letter.is_uppercase();
    before
        .zip(name.chars())
        .flat_map(|pair| starts(pair).then_some('_').into_iter().chain([pair.1]))
        .collect()
}
