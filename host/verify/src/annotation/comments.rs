//! Finds the annotation in a file. All else becomes blank, so that lines keep their numbers.

use crate::Error;
use std::ops::Range;

/// Where each comment lies, with its marks.
fn ranges(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut at, mut found) = (text.as_bytes(), 0, Vec::new());
    while let Some(&first) = bytes.get(at) {
        let end = |mark: &str| text[at + 2..].find(mark).map(|it| at + 2 + it + mark.len());
        let next = match (first, bytes.get(at + 1)) {
            (b'/', Some(b'*')) => end("*/").unwrap_or(text.len()),
            (b'/', Some(b'/')) => end("\n").unwrap_or(text.len()),
            (b'"' | b'\'', _) => {
                at += 1;
                while bytes.get(at).is_some_and(|&it| it != first && it != b'\n') {
                    at += 1 + usize::from(bytes[at] == b'\\');
                }
                at += 1;
                continue;
            }
            _ => {
                at += 1;
                continue;
            }
        };
        found.push(at..next);
        at = next;
    }
    found
}

fn blank(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { c } else { ' ' }).collect()
}

pub fn without_comments(text: &str) -> String {
    let (mut code, mut done) = (String::new(), 0);
    for range in ranges(text) {
        code.extend([&text[done..range.start], " "]);
        done = range.end;
    }
    code + &text[done..]
}

/// What stands between `/*@` and `@*/`, if anything does. `/*@null@*/` and `/*@{*/` are other tools'.
pub fn comments(name: &str, text: &str) -> Result<Option<String>, Error> {
    let (mut part, mut done) = (String::new(), 0);
    for range in ranges(text) {
        let Some(rest) = text[range.clone()].strip_prefix("/*@") else { continue };
        let is_one_word = !rest.contains(|c: char| c.is_whitespace() || "[<(;".contains(c));
        if is_one_word || rest.starts_with(['{', '}']) {
            continue;
        }
        let Some(inside) = rest.strip_suffix("@*/") else {
            let line = 1 + text[..range.start].matches('\n').count();
            return Err(Error::usage(
                format!("the annotation at {name}:{line} does not end with `@*/`"),
                "end it so, and write comments within it with //",
            ));
        };
        part.extend([blank(&text[done..range.start + 3]), bare(inside)]);
        done = range.end - 3;
    }
    Ok((done > 0).then_some(part))
}

/// Drops the `@` at the start of each line. To the preprocessor, `0..LAST` would be one number.
pub fn bare(text: &str) -> String {
    let lines = text.split('\n').map(|line| match line.trim_start().starts_with('@') {
        true => line.replacen('@', " ", 1),
        false => line.into(),
    });
    Vec::from_iter(lines).join("\n").replace("..", " .. ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_annotation_is_taken_and_it_keeps_its_lines() {
        let text =
            "\"/*@ a @*/\" // /*@ b @*/\n/*@null@*/ /*@{ */ é\n/*@\n @ c 0..N\n @*/ d /*@ e @*/";
        let part = comments("A.nc", text).unwrap().unwrap();
        assert_eq!(Vec::from_iter(part.lines().map(str::trim)), ["", "", "", "c 0 .. N", "e"]);
        assert_eq!(comments("A.nc", "/*@[]!x@*/").unwrap().unwrap().trim(), "[]!x");
        assert_eq!(comments("A.nc", "/*@-nullret@*/ /* plain */").unwrap(), None);
        let error = comments("A.nc", "\n/*@ a /* b */").unwrap_err().to_string();
        assert!(error.contains("A.nc:2 does not end"), "{error}");
    }
}
