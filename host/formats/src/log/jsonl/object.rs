//! Takes a JSON object apart. Its members keep their order, and its numbers their digits.

use crate::log::line;
use motetrace_events::Value;
use std::borrow::Cow;
use std::str::FromStr;

/// A value, as it is written.
#[derive(Clone, Copy)]
pub struct Json<'a>(pub &'a str);

pub struct Object<'a>(pub Vec<(Cow<'a, str>, Json<'a>)>);

/// That of the string, array or object at the start. What is inside is looked at when it is used.
fn enclosed_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth, mut is_in_string) = (0, 0usize, false);
    loop {
        match (bytes.get(at)?, is_in_string) {
            (b'\\', true) => at += 1,
            (b'"', _) => is_in_string = !is_in_string,
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += 1;
        if depth == 0 && !is_in_string {
            return Some(at);
        }
    }
}

/// Takes a value off `text`. Python's `NaN` and `Infinity` count as numbers.
fn take<'a>(text: &mut &'a str) -> Option<Json<'a>> {
    let all = text.trim_ascii_start();
    let is_enclosed = all.starts_with(['"', '{', '[']);
    let length = match is_enclosed {
        true => enclosed_length(all.as_bytes())?,
        false => all.bytes().position(|byte| matches!(byte, b',' | b'}' | b' ' | b'\t'))?,
    };
    let (value, rest) = all.split_at_checked(length)?;
    *text = rest.trim_ascii_start();
    let is_word = matches!(value, "null" | "true" | "false");
    (is_enclosed || is_word || value.parse::<f64>().is_ok()).then_some(Json(value))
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

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.0 == "true")
    }

    /// A whole number that may be missing. The error is a cause.
    pub fn whole<T: FromStr>(&self, key: &str) -> Result<Option<T>, String> {
        let cause = |value: Json| format!("`{key}` is `{}`", line::excerpt(value.0.as_bytes()));
        self.get(key).map(|value| value.whole().ok_or_else(|| cause(value))).transpose()
    }
}
