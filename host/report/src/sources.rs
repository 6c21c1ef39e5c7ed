//! Takes the lines around each place that the page points at.

use serde::Serialize;
use std::collections::BTreeMap;

/// So many lines stand before one, and so many after it.
const AROUND: usize = 6;
const MAX_LINE_CHARS: usize = 240;

/// Gives the text of each file that a name in a trace may stand for, the likeliest first.
pub type Finder<'a> = &'a mut dyn FnMut(&str) -> Vec<String>;

/// Part of one file.
#[derive(Debug, Default, Serialize)]
pub struct Excerpts {
    /// By number, from 1.
    lines: BTreeMap<usize, String>,
    /// Those near which the trace point's name is not written.
    doubtful: Vec<u32>,
}

/// A line, and the name that should stand near it, if any.
pub type Wanted<'a> = (&'a (String, u32), Option<&'a str>);

/// By file. Beside them are the names of the files that were not found.
pub fn gather<'a>(
    wanted: impl Iterator<Item = Wanted<'a>>,
    find: Finder,
) -> (BTreeMap<String, Excerpts>, Vec<String>) {
    let mut by_file = BTreeMap::<_, BTreeMap<_, _>>::new();
    for ((file, line), name) in wanted {
        by_file.entry(file).or_default().entry(*line).or_insert(name);
    }
    let (mut found, mut missing) = (BTreeMap::new(), Vec::new());
    for (file, lines) in by_file {
        // Many a project has a `src/main.rs`, so the names decide which is meant.
        let candidates = find(file).into_iter().map(|text| excerpts(&text, &lines));
        match candidates.filter(|it| !it.lines.is_empty()).min_by_key(|it| it.doubtful.len()) {
            Some(best) => _ = found.insert(file.clone(), best),
            None => missing.push(file.clone()),
        }
    }
    (found, missing)
}

fn excerpts(text: &str, wanted: &BTreeMap<u32, Option<&str>>) -> Excerpts {
    let (all, mut excerpts) = (Vec::from_iter(text.lines()), Excerpts::default());
    for (&line, name) in wanted {
        let first = (line as usize).saturating_sub(AROUND + 1);
        let near = all.get(first..all.len().min(line as usize + AROUND)).unwrap_or_default();
        // A probe's name can have a path in front, and the miner's an arrow.
        let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
        let word = name.and_then(|name| name.rsplit(is_apart).find(|word| !word.is_empty()));
        if word.is_some_and(|word| !near.iter().any(|text| text.contains(word))) {
            excerpts.doubtful.push(line);
        }
        let shortened = near.iter().map(|text| text.chars().take(MAX_LINE_CHARS).collect());
        excerpts.lines.extend((first + 1..).zip(shortened));
    }
    excerpts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_files_the_one_with_the_trace_point_is_taken() {
        let (ours, gone) = (("main.c".to_string(), 20), ("gone.c".to_string(), 1));
        let text = |word: &str| format!("{}{word}\n{}", "before\n".repeat(19), "after\n".repeat(9));
        let mut find = |file: &str| match file {
            "main.c" => vec![text("other();"), text("MOTETRACE(send);")],
            _ => Vec::new(),
        };
        let (found, missing) =
            gather([(&ours, Some(">send")), (&gone, None)].into_iter(), &mut find);
        let Excerpts { lines, doubtful } = &found["main.c"];
        assert_eq!((&*lines[&20], lines.len()), ("MOTETRACE(send);", 2 * AROUND + 1));
        assert!(doubtful.is_empty());
        assert_eq!(missing, ["gone.c"]);
    }
}
