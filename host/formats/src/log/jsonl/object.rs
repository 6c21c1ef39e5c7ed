//! Takes a JSON object apart. Its members keep their order, and its numbers their digits.

use crate::log::line;
use motetrace_events::Value;
use serde::de::IgnoredAny;
use std::borrow::Cow;
use std::str::FromStr;

/// Python writes the last three.
const WORDS: [&str; 6] = ["null", "true", "false", "NaN", "Infinity", "-Infinity"];

/// A value, as it is written.
#[derive(Clone, Copy)]
pub struct Json<'a>(pub &'a str);

pub struct Object<'a>(pub Vec<(Cow<'a, str>, Json<'a>)>);

/// Takes a value off `text`.
fn take<'a>(text: &mut &'a str) -> Option<Json<'a>> {
    let all = text.trim_start();
    let length = match WORDS.iter().find(|word| all.starts_with(**word)) {
        Some(word) => word.len(),
        None => {
            let mut values = serde_json::Deserializer::from_str(all).into_iter::<IgnoredAny>();
            values.next()?.ok()?;
            values.byte_offset()
        }
    };
    let (value, rest) = all.split_at_checked(length)?;
    *text = rest.trim_start();
    Some(Json(value))
}

impl<'a> Json<'a> {
    pub fn string(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        match inner.contains('\\') {
            true => serde_json::from_str::<String>(self.0).ok().map(Cow::Owned),
            false => Some(inner.into()),
        }
    }

    /// A string without its quotes, or anything else as it is.
    pub fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or(self.0.into())
    }

    /// A whole number, also as pandas writes it in a column that has nulls, or in quotes.
    pub fn whole<T: FromStr>(self) -> Option<T> {
        let text = self.text();
        text.strip_suffix(".0").unwrap_or(&text).parse().ok()
    }

    pub fn object(self) -> Option<Object<'a>> {
        let (mut rest, mut members) = (self.0.strip_prefix('{')?.trim_start(), Vec::new());
        while rest != "}" {
            if !members.is_empty() {
                rest = rest.strip_prefix(',')?;
            }
            let key = take(&mut rest)?.string()?;
            rest = rest.strip_prefix(':')?;
            members.push((key, take(&mut rest)?));
        }
        Some(Object(members))
    }

    /// As an argument. What has no type of ours stays text.
    pub fn value(self) -> Value {
        let text = |text: &str| Value::Text(text.into());
        match self.0 {
            "null" => text(""),
            "true" | "false" => Value::Bool(self.0 == "true"),
            "NaN" | "\"NaN\"" => Value::F32(f32::NAN),
            "Infinity" | "\"inf\"" => Value::F32(f32::INFINITY),
            "-Infinity" | "\"-inf\"" => Value::F32(f32::NEG_INFINITY),
            list if list.starts_with('[') => {
                serde_json::from_str(list).map_or_else(|_| text(list), Value::Bytes)
            }
            other => self.string().map_or_else(|| Value::of_text(other), |it| text(&it)),
        }
    }
}

impl<'a> Object<'a> {
    /// The object that a line is, also as a line of an array.
    pub fn of(line: &'a str) -> Option<Self> {
        let line = line.trim().trim_start_matches('[').trim_end_matches([',', ']']);
        Json(line.trim()).object()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(known, _)| known == key)
    }

    /// A member that is not null.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        let member = self.0.iter().find(|(known, _)| known == key);
        member.map(|(_, value)| *value).filter(|value| value.0 != "null")
    }

    pub fn string(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.string()
    }

    /// A whole number that may be missing. The error is a cause.
    pub fn whole<T: FromStr>(&self, key: &str) -> Result<Option<T>, String> {
        let cause = |value: Json| format!("`{key}` is `{}`", line::excerpt(value.0.as_bytes()));
        self.get(key).map(|value| value.whole().ok_or_else(|| cause(value))).transpose()
    }
}
